"""Tell two columns apart by their very headings, where a draft copies them.

Single words cannot tell `Drug + usual care` from `Usual care`, `Overall` from `Treated`, or `Model 1` from `Model 2`.
"""

import re
from functools import lru_cache

from citeproof.rules.binding.terms import plain
from citeproof.rules.manuscript.numbers.model import Span

_TOKEN = re.compile(r"[^\W\d_]+|\d+|[+<>≤≥]")
_SIZE_OR_SHARE = re.compile(r"\b[nN] ?= ?[\d,]+|\b[nN] ?\(%\)")
_BETWEEN_TOKENS = r"[^\w+<>≤≥]{0,4}_?"


def places_of(own: str, rival: str, text: str) -> tuple[list[int], list[int]]:
    """Return where a text has each of two headings. One that is only a part of the other does not count."""
    own_spans = _spans(own, text)
    rival_spans = _spans(rival, text)
    return _starts_outside(own_spans, rival_spans), _starts_outside(rival_spans, own_spans)


@lru_cache(maxsize=256)
def _spans(heading: str, text: str) -> list[Span]:
    tokens = _TOKEN.findall(_SIZE_OR_SHARE.sub("", plain(heading)))
    if not any(map(str.isalpha, tokens)):
        return []
    pattern = _BETWEEN_TOKENS.join(map(re.escape, tokens))
    return [found.span() for found in re.finditer(rf"(?i)(?<!\w){pattern}(?!\w)", text)]


def _starts_outside(spans: list[Span], others: list[Span]) -> list[int]:
    return [start for start, end in spans if not any(first <= start and end <= last for first, last in others)]
