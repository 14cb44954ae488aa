"""Struck-out text, which Markdown puts between double tildes: `we enrolled ~~48~~ 52 patients`.

A paper's own double tilde is written `~\\~`, and so marks nothing.
"""

import re

_STRUCK = re.compile(
    r"""
    ~~ (?=\S)
    (?: (?!~~|\n\s*\n) . )++  # It stays within its paragraph.
    (?<=\S) ~~ (?:~(?!~))?    # The struck text may itself end with a tilde.
    """,
    re.VERBOSE | re.DOTALL,
)
_TAG = re.compile(r"(</?su[bp]>)")
_EMPTY_TAGS = re.compile(r"<(su[bp])> *</\1>")


def struck_spans(text: str) -> list[tuple[int, int]]:
    """Return the start and end of each struck stretch, with its tildes."""
    return [struck.span() for struck in _STRUCK.finditer(text)]


def touches_struck(text: str, start: int, end: int) -> bool:
    """Return whether any of `text[start:end]` is struck out."""
    return any(first < end and start < last for first, last in struck_spans(text))


def without_struck(text: str) -> str:
    """Return the text with spaces in place of what is struck out, so that every offset stays the same."""
    blanked, count = _STRUCK.subn(_spaces_and_tags, text)
    return _EMPTY_TAGS.sub(lambda tags: " " * len(tags[0]), blanked) if count else text


def _spaces_and_tags(struck: re.Match[str]) -> str:
    """Keep the tags, since one may also raise or lower text that is not struck out."""
    pieces = _TAG.split(struck[0])
    return "".join(piece if _TAG.fullmatch(piece) else " " * len(piece) for piece in pieces)
