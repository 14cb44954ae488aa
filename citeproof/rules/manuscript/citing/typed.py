"""Find the citations that are typed as keys or DOIs, and join neighbouring citations into one."""

import re
from collections.abc import Iterable, Iterator

from citeproof.model.draft import Citation, Cited
from citeproof.rules.manuscript.citation_syntax import PLAIN_KEY, dois_in
from citeproof_shared.folding import bare_doi

_KEY = re.compile(
    rf"""
      (?<![\w./]) -?@ (?: (?P<plain>(?!\d+(?:\.\d+)?\b){PLAIN_KEY}) | \{{(?P<braced>[^{{}}]{{1,200}})\}} )
    | \\(?:paren|auto|text)?cite[tp]?\*? (?:\[[^\[\]]{{0,80}}\]){{0,2}} \{{(?P<listed>[^{{}}]{{1,2000}})\}}
    """,
    re.VERBOSE,
)
_BEFORE_DOI = re.compile(r"(?:https?://(?:dx\.)?doi\.org/|doi:? ?)$", re.IGNORECASE)
_LOCATOR = re.compile(
    r"""
    (?: ,?\ \[? (?i: pp?\.|pages?|ch(?:ap)?\.|chapter|sec\.|section|para\.|tables?|fig\.|figures? ) \ ?
      | [:,]\ ? (?=[\d–-]+[)\];])
    )
    [A-Z]?\d+ (?: (?:[-–]{1,2}|,\ ) \d+ (?![\w%.]) )*
    """,
    re.VERBOSE,
)
_BETWEEN_CITATIONS = re.compile(r"[\s;,]*(?:(?:and|see|see also|cf\.) )?")
_OPENING = re.compile(r"[(\[]\s*(?:(?:see also|see|e\.g\.|cf\.|but see|as in|reviewed in),? )*$", re.IGNORECASE)
_LOOKBACK = 40


def key_citations(text: str) -> Iterator[Citation]:
    """Yield each `@key` and `\\cite{key}`."""
    for found in _KEY.finditer(text):
        keys = (found["listed"] or "").split(",") if found["listed"] else [found["plain"] or found["braced"]]
        works = [Cited(f"@{key}", key=key, doi=(bare_doi(key) or "").lower()) for key in map(str.strip, keys) if key]
        yield Citation(found.start(), found.end(), tuple(works))


def doi_citations(text: str) -> Iterator[Citation]:
    """Yield each DOI, with the address or label before it."""
    for (start, end), doi in dois_in(text):
        label = _BEFORE_DOI.search(text, max(start - _LOOKBACK, 0), start)
        yield Citation(label.start() if label else start, end, (Cited(doi, doi=doi),))


def joined(text: str, citations: Iterable[Citation]) -> list[Citation]:
    """Return the citations in order, each with its page numbers and its brackets. Those of one list become one."""
    lists: list[Citation] = []
    for citation in sorted(citations, key=lambda each: (each.start, each.end)):
        locator = _LOCATOR.match(text, citation.end)
        end = locator.end() if locator else citation.end
        if lists and _are_neighbours(text, lists[-1], citation):
            earlier = lists.pop()
            lists.append(Citation(earlier.start, max(end, earlier.end), earlier.works + citation.works))
        else:
            lists.append(Citation(citation.start, end, citation.works))
    return [_with_brackets(text, citation) for citation in lists]


def _are_neighbours(text: str, first: Citation, second: Citation) -> bool:
    return second.start < first.end or bool(_BETWEEN_CITATIONS.fullmatch(text, first.end, second.start))


def _with_brackets(text: str, citation: Citation) -> Citation:
    """Take in the brackets that hold nothing else, and the one that closes `Smith (2020)`."""
    if not text.startswith((")", "]"), citation.end):
        return citation
    written = text[citation.start : citation.end]
    if written.count("(") + written.count("[") > written.count(")") + written.count("]"):
        return Citation(citation.start, citation.end + 1, citation.works)
    if opening := _OPENING.search(text, max(citation.start - _LOOKBACK, 0), citation.start):
        return Citation(opening.start(), citation.end + 1, citation.works)
    return citation
