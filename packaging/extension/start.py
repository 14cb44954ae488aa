"""Start the server that the manifest names. The extension's settings come as variables."""

import os
import sys


def main() -> None:
    for name, value in list(os.environ.items()):
        # A setting that was left empty can arrive as its own placeholder.
        if name.startswith("CITEPROOF_") and value.startswith("${user_config."):
            del os.environ[name]
    if sys.argv.pop(1) == "citeproof":
        from citeproof import server as review_server

        review_server.main()
    else:
        from zotero_fulltext import server

        sys.argv += ["--enable-sync"] * (os.environ.get("CITEPROOF_ENABLE_SYNC", "").lower() in ("true", "1"))
        server.main()


if __name__ == "__main__":
    main()
