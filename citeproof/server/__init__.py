"""The `citeproof-mcp` program."""

from citeproof_shared.commands import ConfigOption, VersionOption, loading_for_good, program, run

app = program("citeproof-mcp")


@app.command()
def serve(config: ConfigOption = None, _: VersionOption = False) -> None:
    """Serve the review record to an MCP client on stdio. Reviews are kept in CITEPROOF_MCP_HOME."""
    with loading_for_good():
        # These take a second to load, and --help need not wait.
        from citeproof.library import Library
        from citeproof.server.tools import build_server

        server = build_server(Library.checked(config))
    server.run()


def main() -> None:
    """Run the program."""
    run(app)
