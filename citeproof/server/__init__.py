"""The `citeproof-mcp` program."""

from citeproof.library import Library
from citeproof_shared.commands import ConfigOption, VersionOption, program, run

app = program("citeproof-mcp")


@app.command()
def serve(config: ConfigOption = None, _: VersionOption = False) -> None:
    """Serve the review record to an MCP client on stdio. Reviews are kept in CITEPROOF_MCP_HOME."""
    library = Library.checked(config)
    from citeproof.server.tools import build_server  # The SDK takes a second to load; --help need not wait.

    build_server(library).run()


def main() -> None:
    """Run the program."""
    run(app)
