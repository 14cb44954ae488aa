"""The `zotero-fulltext-mcp` program."""

from pathlib import Path
from typing import Annotated

import typer

from citeproof_shared.commands import ConfigOption, VersionOption, program, run
from zotero_fulltext.config import output_root

app = program("zotero-fulltext-mcp")
DatabaseOption = Annotated[
    Path | None, typer.Option("--db", help="The output folder, its index folder, or any file name in the latter.")
]


@app.command()
def serve(config: ConfigOption = None, db: DatabaseOption = None, _: VersionOption = False) -> None:
    """Serve full-text search over a converted Zotero library to an MCP client on stdio."""
    root = output_root(config, db)
    from zotero_fulltext.server.tools import build_server  # The SDK takes a second to load; --help need not wait.

    build_server(root).run()


def main() -> None:
    run(app)
