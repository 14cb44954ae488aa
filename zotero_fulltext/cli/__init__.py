"""The `zotero-fulltext` command."""

import gc


def main() -> None:
    # A large library is a million small objects without cycles, which the collector would go through over and over.
    gc.set_threshold(200_000)
    # Every worker process imports this module again, and needs none of the command line's libraries.
    try:
        from citeproof_shared.commands import run
        from zotero_fulltext.cli.app import app
    except KeyboardInterrupt:
        raise SystemExit(130) from None
    run(app)
