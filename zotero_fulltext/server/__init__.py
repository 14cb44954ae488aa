"""The `zotero-fulltext-mcp` program."""

import gc
import os
from pathlib import Path
from typing import Annotated

import typer

from citeproof_shared.commands import ConfigOption, VersionOption, program, run
from citeproof_shared.errors import UserError
from zotero_fulltext.config import load_config, output_root

app = program("zotero-fulltext-mcp")
DatabaseOption = Annotated[
    Path | None, typer.Option("--db", help="The output folder, its index folder, or any file name in the latter.")
]
RetryOption = Annotated[
    bool, typer.Option("--enable-retry-timeout", help="Offer the tools that skip or retry a timed-out PDF.")
]


@app.command()
def serve(
    config: ConfigOption = None,
    db: DatabaseOption = None,
    enable_retry_timeout: RetryOption = False,
    _: VersionOption = False,
) -> None:
    """Serve full-text search over a converted Zotero library to an MCP client on stdio."""
    root = output_root(config, db)
    retrying = load_config(config) if enable_retry_timeout else None
    if retrying and os.path.realpath(retrying.output_root) != os.path.realpath(root):
        raise UserError("config_required", "--enable-retry-timeout needs the --config file that this index is made by.")
    from zotero_fulltext.server.tools import build_server  # The SDK takes a second to load; --help need not wait.

    server = build_server(root, config, retrying)
    gc.freeze()  # Going through the SDK's objects would now and then double the time of a search.
    server.run()


def main() -> None:
    run(app)
