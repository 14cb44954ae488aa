"""The `zotero-fulltext` command."""


def main() -> None:
    # Every worker process imports this module again, and needs none of the command line's libraries.
    try:
        from citeproof_shared.commands import run
        from zotero_fulltext.cli.app import app
    except KeyboardInterrupt:
        raise SystemExit(130) from None
    run(app)
