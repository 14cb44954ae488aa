"""Write the reference pages from the code, and add what is new to the record of the programs' surface.

python3 bootstrap.py python docs/reference.py
"""

import json

from reference_pages import pages
from surface import SURFACE, surface


def main() -> None:
    """Write the pages and the record. A statement that is recorded is never removed."""
    for path, text in pages().items():
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode("utf-8"))
    earlier = json.loads(SURFACE.read_bytes()) if SURFACE.exists() else []
    statements = list(dict.fromkeys([*earlier, *surface()]))
    SURFACE.write_bytes(json.dumps(statements, indent=0).encode("ascii") + b"\n")


if __name__ == "__main__":
    main()
