"""The `zotero-fulltext-mcp` program."""

from pathlib import Path
from typing import Annotated

import typer

from citeproof_shared.commands import ConfigOption, VersionOption, loading_for_good, program, run
from citeproof_shared.errors import UserError
from citeproof_shared.files import is_same_place
from zotero_fulltext.config import load_config, output_root
from zotero_fulltext.optional_tools import OptIns

app = program("zotero-fulltext-mcp")
DatabaseOption = Annotated[
    Path | None, typer.Option("--db", help="The output folder, its index folder, or any file name in the latter.")
]
RetryOption = Annotated[
    bool, typer.Option("--enable-retry-timeout", help="Offer the tools that skip or retry a timed-out PDF.")
]
ReconvertOption = Annotated[
    bool, typer.Option("--enable-reconvert", help="Offer the tool that reads a PDF with marker.")
]
BibtexOption = Annotated[bool, typer.Option("--enable-bibtex", help="Offer the tool that asks Better BibTeX.")]
SyncOption = Annotated[bool, typer.Option("--enable-sync", help="Offer the tool that runs convert-new.")]
BibtexEndpointOption = Annotated[
    str | None, typer.Option("--bibtex-endpoint", metavar="URL", help="[default: on Zotero's own server]")
]


@app.command()
def serve(
    config: ConfigOption = None,
    db: DatabaseOption = None,
    retry_timeout: RetryOption = False,
    reconvert: ReconvertOption = False,
    bibtex: BibtexOption = False,
    bibtex_endpoint: BibtexEndpointOption = None,
    sync: SyncOption = False,
    _: VersionOption = False,
) -> None:
    """Serve full-text search over a converted library to an MCP client on stdio."""
    root = output_root(config, db)
    opt_ins = OptIns(retry_timeout, reconvert, bibtex, bibtex_endpoint, sync)
    if opt_ins.changes_index and not is_same_place(load_config(config).output_root, root):
        raise UserError("config_required", "Tools that change the index need the --config file that it is made by.")
    opt_ins.check()
    with loading_for_good():
        from zotero_fulltext.server.tools import build_server  # The SDK takes a second to load; --help need not wait.

        server = build_server(root, config, opt_ins)
    server.run()


def main() -> None:
    """Run the server with the arguments of this process."""
    run(app)
