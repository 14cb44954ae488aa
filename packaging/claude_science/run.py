"""Start CiteProof's review server from this folder alone. Set CITEPROOF_MCP_HOME to a folder outside it."""

import json
import site
import sys
import sysconfig
from pathlib import Path

HERE = Path(__file__).resolve().parent


def main() -> None:
    built = json.loads((HERE / "build.json").read_bytes())
    python, machine = "{}.{}".format(*sys.version_info), sysconfig.get_platform().lower()
    is_arm = machine.endswith(("arm64", "aarch64"))
    fits = machine.endswith("universal2") or is_arm == (built["processor"] == "arm64")
    if (python, sys.platform) != (built["python"], built["system"]) or not fits:
        sys.exit(
            f"This folder was built for Python {built['python']} on {built['platform']}, but this is {python} on "
            f"{machine}. Build it again with --python-version {python} and the right --platform."
        )
    # The host may have other versions of the same packages, and ours must come first.
    hosts = list(sys.path)
    site.addsitedir(str(HERE / "lib"))
    sys.path.sort(key=hosts.__contains__)
    from citeproof import server

    server.main()


if __name__ == "__main__":
    main()
