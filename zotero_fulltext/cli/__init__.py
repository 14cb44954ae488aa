"""The `zotero-fulltext` command."""

import gc


def main() -> None:
    """Run the command with the arguments of this process."""
    # A large library is a million small objects without cycles, which the collector would go through over and over.
    gc.set_threshold(1_000_000)
    # Loading takes a moment, in which Ctrl+C must not print a traceback.
    try:
        from citeproof_shared.commands import run
        from zotero_fulltext.cli.app import app
    except KeyboardInterrupt:
        raise SystemExit(130) from None
    gc.freeze()  # What is loaded lives until the end, and the last collection would go through it for nothing.
    run(app)
