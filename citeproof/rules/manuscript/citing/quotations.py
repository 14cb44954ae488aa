"""Find the words that a draft puts in quotation marks."""

import re
from collections.abc import Iterator

from citeproof.rules.manuscript.citation_syntax import Span

_QUOTATION = re.compile(
    r"""
      “ ([^“”]{1,3000}) ”
    | „ ([^„“]{1,3000}) “
    | « \s* ([^«»]{1,3000}?) \s* »
    | (?<![\w"]) " (?=\S) ([^"]{1,3000}) "
    | (?<!\w) [‘'] (?=[^\W\d]) ((?: [^‘’'] | [’'](?=\w) ){1,3000}+) [’']   # An apostrophe does not end it.
    """,
    re.VERBOSE,
)
_INSERTION = re.compile(r"\[[^\[\]]{1,60}\]")
_CHANGED_CAPITAL = re.compile(r"\[([^\W\d_])\](?=\w)")


def quotations_in(text: str) -> Iterator[Span]:
    """Yield the place of each quotation, without its marks and the author's own comma or full stop inside them."""
    for found in _QUOTATION.finditer(text):
        group = found.lastindex or 0
        start = found.start(group)
        yield start, start + len(found[group].rstrip(".,; "))


def without_insertions(quotation: str) -> str:
    """Return a quotation with an ellipsis for what its author has added in brackets. `[T]he` becomes `The`."""
    return _INSERTION.sub("…", _CHANGED_CAPITAL.sub(r"\1", quotation))
