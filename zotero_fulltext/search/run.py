"""Find the papers in the index, then their best passages in the text."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice

import numpy as np

from citeproof_shared.errors import UserError
from zotero_fulltext.index.document import Document
from zotero_fulltext.index.generation import Generation
from zotero_fulltext.index.tokens import stream
from zotero_fulltext.search.filters import Filters, SectionFilter
from zotero_fulltext.search.passages import Passage, Reading
from zotero_fulltext.search.query import Mode, Query, Term
from zotero_fulltext.search.ranking import FIELD_WEIGHTS, Ranked, Ranker
from zotero_fulltext.search.snippets import snippet

MAX_OFFSET = 100_000
_REREAD = 10
"""So many of the best papers are ordered by their best passages too. It is fixed, so that pages never overlap."""
_PASSAGE_WEIGHT = 2.0


@dataclass(frozen=True)
class Search:
    query: Query | None
    mode: Mode
    filters: Filters
    section: SectionFilter | None

    @classmethod
    def parse(
        cls,
        query: str = "",
        mode: Mode = "all_terms",
        filters: Filters | None = None,
        *,
        stemming: bool = False,
        section: str = "",
    ) -> "Search":
        filters = filters or Filters()
        if not query.strip() and (section.strip() or not (filters.by_field or filters.labels())):
            raise UserError(
                "invalid_query",
                "Give a query. Only author, title, citation_key, collection, tag and library can do without one.",
            )
        parsed = Query.parse(query, mode, stemming=stemming) if query.strip() else None
        return cls(parsed, mode, filters, SectionFilter.parse(section) if section.strip() else None)

    @property
    def is_for_text_alone(self) -> bool:
        return bool(self.section or self.filters.by_field)

    def reading(self, document: Document, query: Query) -> Reading | None:
        """None if the section that was asked for does not match."""
        reading = Reading(document, query, self.section.stretches(document.outline) if self.section else None)
        return reading if not self.section or reading.matches() else None


@dataclass(frozen=True)
class Hit:
    document: Document
    chunk_index: int
    score: float
    """Lower is better."""
    matched_fields: list[str]
    snippet: str
    focus: int
    """The offset of the best match in the paper's text."""


@dataclass(frozen=True)
class Page:
    hits: list[Hit]
    total: int | None
    """None with a section filter, under which papers are read only as far as this page."""
    next_offset: int | None
    notices: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Candidate:
    row_id: int
    score: float
    document: Document | None = None
    """None until it is read."""
    passage: Passage | None = None


def search(generation: Generation, request: Search, limit: int, offset: int = 0) -> Page:
    """One hit for each of the best attachments."""
    run = _Run(generation, request)
    candidates = list(islice(run.candidates(offset), limit + 1))
    hits = [hit for candidate in candidates[:limit] if (hit := run.hit(candidate))]
    notices = generation.notices()
    if not generation.has_our_tokens():
        notices.append(
            "Another version made this index, so a few words may not be found. Run `zotero-fulltext convert-new`."
        )
    if run.lost:
        notices.append(
            f"The converted text of {', '.join(sorted(run.lost)[:20])} is missing or was edited, so matches in "
            f"{len(run.lost)} PDFs cannot be shown. Run `zotero-fulltext convert-new --keys` with these keys."
        )
        if not hits:
            raise UserError("index_unavailable", notices[-1])
    total = None if request.section else int(run.ranked.matches.sum())
    if not hits:
        notices += request.filters.unknown_labels(generation.db) or [_advice(request, offset, run.ranked.absent)]
    if run.without_section:
        notices.append(
            f"{run.without_section} PDFs match elsewhere, and have no heading that was taken for this section."
        )
    notices += generation.gaps(always=not hits)
    return Page(hits, total, offset + limit if len(candidates) > limit else None, notices)


def search_within(document: Document, request: Search, limit: int, offset: int = 0) -> Page:
    reading = request.query and request.reading(document, request.query)
    passages = reading.passages() if reading else []
    hits = [_hit(document, request, passage, passage.relevance, []) for passage in passages[offset : offset + limit]]
    notices = list(document.notices)
    if request.section and not request.section.stretches(document.outline):
        notices.append("This paper has no such section. get_outline lists those that it has.")
    elif not hits:
        notices.append(_advice(request, offset, []))
    return Page(hits, len(passages), offset + limit if len(passages) > offset + limit else None, notices)


class _Run:
    def __init__(self, generation: Generation, request: Search) -> None:
        self._generation, self._request = generation, request
        self.lost: set[str] = set()
        ranker = Ranker(generation.db, generation.sha256)
        among = request.filters.passing(ranker)
        if request.query:
            self.ranked = ranker.rank(request.query, among, with_fields=not request.is_for_text_alone)
        else:
            self.ranked = Ranked(among, np.ones(len(among)), {}, [])
        self.without_section = 0
        if request.section:
            having = self.ranked.matches & ranker.matching("fields", request.section.expression)
            self.without_section = int(self.ranked.matches.sum() - having.sum())
            self.ranked = replace(self.ranked, matches=having)

    def candidates(self, offset: int) -> Iterator[_Candidate]:
        """Best first. A paper is read only when its place or its section depends on it."""
        rows = np.flatnonzero(self.ranked.matches)
        ordered = rows[np.argsort(-self.ranked.scores[rows], kind="stable")]
        found: Iterator[_Candidate] = (_Candidate(int(row), float(self.ranked.scores[row])) for row in ordered)
        if self._request.section:
            found = filter(None, map(self._read, found))
        if offset >= _REREAD:
            return islice(found, offset, None)
        best = [self._reread(self._read(candidate) or candidate) for candidate in islice(found, _REREAD)]
        return chain(sorted(best, key=lambda candidate: -candidate.score)[offset:], found)

    def hit(self, candidate: _Candidate) -> Hit | None:
        read = self._read(candidate)
        if read is None or read.document is None:
            return None
        return _hit(read.document, self._request, read.passage, read.score, self._matched_fields(read.document))

    def _read(self, candidate: _Candidate) -> _Candidate | None:
        if candidate.document:
            return candidate
        document, query = (
            self._generation.document(self._generation.papers("id", candidate.row_id)[0]),
            self._request.query,
        )
        if not document.has_text:
            self.lost.add(document.paper.item.attachment_key)
            return None
        if query is None:
            return replace(candidate, document=document)
        reading = self._request.reading(document, query)
        return replace(candidate, document=document, passage=reading.best(self.ranked.weights)) if reading else None

    @staticmethod
    def _reread(candidate: _Candidate) -> _Candidate:
        bonus = _PASSAGE_WEIGHT * candidate.passage.relevance if candidate.passage else 0
        return replace(candidate, score=candidate.score + bonus)

    def _matched_fields(self, document: Document) -> list[str]:
        query = self._request.query
        if query is None or self._request.is_for_text_alone:
            return [name for name in FIELD_WEIGHTS if name in self._request.filters.by_field]
        streams = {name: stream(getattr(document.paper.item, name)) for name in FIELD_WEIGHTS}
        return [name for name, tokens in streams.items() if any(term.find(tokens) for term in query.terms)]


def _hit(document: Document, request: Search, passage: Passage | None, score: float, fields: list[str]) -> Hit:
    """A match in the metadata alone points at the paper's beginning."""
    start, end = passage.span if passage else document.chunks[0]
    terms = request.query.terms if request.query and passage else ()
    text, focus = snippet(document.text[start:end], terms, passage.core if passage else None)
    chunk_index = passage.chunk_index if passage else 0
    return Hit(document, chunk_index, -score, fields + ["text"] * bool(passage), text, start + focus)


def _advice(request: Search, offset: int, absent: list[Term]) -> str:
    if offset:
        return "There are no hits at this offset. Try a smaller one."
    terms = request.query.terms if request.query else ()
    tries = {
        "another spelling or a synonym": True,
        "stemming=true for other word forms": terms and not terms[0].stemmed,
        'search_mode="all_terms"': request.mode == "phrase",
        'fewer words, or search_mode="any_terms" or "question"': request.mode == "all_terms" and len(terms) > 1,
        "leaving out a filter": request.section or request.filters != Filters(),
    }
    nowhere = (
        f"Found nowhere: {', '.join(' '.join(term.words).replace('_', '.') for term in absent)}. " if absent else ""
    )
    return f"{nowhere}Try {'; '.join(what for what, applies in tries.items() if applies)}."
