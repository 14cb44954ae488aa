"""Put the page together from the files in `page/`. It is one document, and loads nothing."""

import base64
import hashlib
import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from citeproof.formats.report import style_sheet

_SCRIPTS = (
    "dom.js",
    "shelf.js",
    "shell.js",
    "files.js",
    "connection.js",
    "outbox.js",
    "packet.js",
    "record.js",
    "reasons.js",
    "pager.js",
    "stepper.js",
    "overview.js",
    "duplicates.js",
    "queue.js",
    "decided.js",
    "screening.js",
    "conflicts.js",
    "correction.js",
    "check.js",
    "results.js",
    "main.js",
)
"""They become one module in this order, so each may use what the others declare."""


class Page(NamedTuple):
    """The page, with the content security policy that it states."""

    html: str
    policy: str


def assemble(given: Mapping[str, object], *, is_served: bool) -> Page:
    """Return the page, which reads `given` as it starts. Only a served page may connect, and only to its server."""
    style, script = _style_and_script()
    policy = "; ".join(
        [
            "default-src 'none'",
            f"script-src '{_hash_source(script)}'",
            f"style-src '{_hash_source(style)}'",
            "style-src-attr 'unsafe-inline'",  # A card places the marks on its picture that way.
            "img-src data:",
            "connect-src 'self'" if is_served else "connect-src 'none'",
            "base-uri 'none'",
            "form-action 'none'",
        ]
    )
    # Without a `<`, no text of a user's can end the element that holds the data.
    data = json.dumps(given, separators=(",", ":")).replace("<", "\\u003c")
    return Page(_read("index.html").format(policy=policy, style=style, given=data, script=script), policy)


@cache
def _style_and_script() -> tuple[str, str]:
    return style_sheet() + _read("workbench.css"), "\n".join(map(_read, _SCRIPTS))


def _read(name: str) -> str:
    return files(__package__).joinpath("page", name).read_text("utf-8")


def _hash_source(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode("utf-8")).digest()).decode("ascii")
