"""Find the papers in the index, then their best passages in the text."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice

import numpy as np

from citeproof_shared.errors import UserError
from zotero_fulltext.index.document import Document
from zotero_fulltext.index.generation import Generation
from zotero_fulltext.index.parts import glance_at
from zotero_fulltext.index.tokens import stream
from zotero_fulltext.search.filters import Filters, SectionFilter
from zotero_fulltext.search.meaning import Closeness
from zotero_fulltext.search.notices import beside_the_text, lost_text_notice, no_hits_advice, unmatched_notice
from zotero_fulltext.search.passages import Passage, Reading
from zotero_fulltext.search.query import LibraryMode, Query
from zotero_fulltext.search.ranking import FIELD_WEIGHTS, Ranked, Ranker
from zotero_fulltext.search.snippets import brief_snippet, snippet

_RERANKED_PAPERS = 10
"""So many of the best papers are ordered by their best passages too. It is fixed, so that pages never overlap."""
_PASSAGE_WEIGHT = 2.0
_MAX_QUESTION_HITS = 5


@dataclass(frozen=True)
class Search:
    """A checked request to search. Without a query, it lists the papers that pass the filters."""

    query: Query | None
    mode: LibraryMode
    filters: Filters
    section: SectionFilter | None
    text: str = ""
    """The query as it was typed."""
    passages: int = 0
    """How many passages each hit lists."""
    is_brief: bool = False
    similar_to: str = ""
    """The key of the item or file whose meaning stands in for a query."""

    @classmethod
    def parse(
        cls,
        query: str = "",
        mode: LibraryMode = "all_terms",
        filters: Filters | None = None,
        *,
        stemming: bool = False,
        section: str = "",
        passages: int = 0,
        is_brief: bool = False,
        similar_to: str = "",
    ) -> "Search":
        """Read the arguments of a search, or raise a `UserError` that names the faulty one."""
        if filters is None:
            filters = Filters()
        if section.strip() and (mode == "meaning" or similar_to.strip()):
            raise UserError("invalid_section", "A search by meaning compares whole items. Leave out section.")
        if similar_to.strip():
            if query.strip():
                raise UserError("invalid_similar_to", "Give a query or similar_to, not both.")
            return cls(None, "meaning", filters, None, query, passages, is_brief, similar_to.strip())
        if not query.strip():
            if section.strip() or not (filters.by_field or filters.labels()):
                raise UserError(
                    "invalid_query",
                    "Give a query. Only author, title, citation_key, collection, tag and library can do without one.",
                )
            return cls(None, mode, filters, None, query, passages, is_brief)
        parsed_query = Query.parse(query, "question" if mode == "meaning" else mode, stemming=stemming)
        section_filter = SectionFilter.parse(section) if section.strip() else None
        return cls(parsed_query, mode, filters, section_filter, query, passages, is_brief)

    def as_question(self) -> "Search":
        """Return the same search in `question` mode, for brief hits."""
        return replace(self, query=Query.parse(self.text, "question"), mode="question", is_brief=True)

    @property
    def is_by_meaning(self) -> bool:
        """Whether vectors rank the papers. The query's words then only choose the passages."""
        return self.mode == "meaning" and bool(self.query or self.similar_to)

    @property
    def is_for_text_alone(self) -> bool:
        """Whether the query must match in the text, and not in the title, creators or citation key."""
        return bool(self.section or self.filters.by_field)

    def reading(self, document: Document, query: Query) -> Reading | None:
        """Find the query's terms in a paper. Return None if the section that was asked for does not match."""
        if self.section is None:
            return Reading(document, query)
        reading = Reading(document, query, self.section.stretches(document.parts))
        return reading if reading.matches() else None


@dataclass(frozen=True)
class Excerpt:
    """What is shown of one passage."""

    chunk_index: int
    snippet: str
    focus: int
    """The offset of the best match in the paper's text."""


@dataclass(frozen=True)
class Hit:
    """One result: a paper, and its passage that matches."""

    document: Document
    chunk_index: int
    score: float
    """Lower is better."""
    matched_fields: list[str]
    snippet: str
    focus: int
    """The offset of the best match in the paper's text."""
    passages: list[Excerpt] | None = None
    """None unless they were asked for."""


@dataclass(frozen=True)
class Page:
    """One page of results."""

    hits: list[Hit]
    total: int | None
    """None with a section filter, under which papers are read only as far as this page."""
    next_offset: int | None
    notices: list[str] = field(default_factory=list)
    question_hits: list[Hit] = field(default_factory=list)
    """The best hits of `question` mode, where `all_terms` finds nothing."""


@dataclass(frozen=True)
class _Candidate:
    """A paper that matches in the index. Here a higher score is better."""

    row_id: int
    score: float
    document: Document | None = None
    """None until it is read."""
    passage: Passage | None = None
    reading: Reading | None = None


def search(generation: Generation, request: Search, limit: int, offset: int = 0) -> Page:
    """Search the library, and return one hit for each of the best attachments."""
    run = _SearchRun(generation, request)
    # One more than the page holds shows whether there is a next page.
    candidates = list(islice(run.candidates(offset), limit + 1))
    hits = []
    for candidate in candidates[:limit]:
        if hit := run.hit(candidate):
            hits.append(hit)
    if run.keys_without_text and not hits:
        raise UserError("index_unavailable", lost_text_notice(run.keys_without_text))
    least_score = candidates[limit - 1].score if len(candidates) > limit else -np.inf
    return Page(
        hits=hits,
        total=None if request.section else int(run.ranked.matches.sum()),
        next_offset=offset + limit if len(candidates) > limit else None,
        notices=run.notices(offset, has_hits=bool(hits), least_score=least_score),
        question_hits=[] if hits or offset else _question_hits(partial(search, generation), request, limit),
    )


def search_within(document: Document, request: Search, limit: int, offset: int = 0) -> Page:
    """Search one paper, and return one hit for each of its best chunks."""
    reading = request.reading(document, request.query) if request.query else None
    passages = reading.passages() if reading else []
    end = offset + limit
    hits = [_make_hit(document, request, passage, passage.relevance, []) for passage in passages[offset:end]]
    notices = list(document.notices)
    if request.section and not request.section.stretches(document.outline):
        notices.append("This paper has no such section. get_outline lists those that it has.")
    elif not hits:
        notices.append(no_hits_advice(request, offset, []))
    elif reading and (missing := reading.missing()):
        notices.append(unmatched_notice("Not in the searched text", missing))
    next_offset = end if len(passages) > end else None
    question_hits = [] if hits or offset else _question_hits(partial(search_within, document), request, limit)
    return Page(hits, len(passages), next_offset, notices, question_hits)


def _question_hits(run: Callable[[Search, int], Page], request: Search, limit: int) -> list[Hit]:
    """Return the best hits of `question` mode, if the search that found nothing was for all of its words."""
    if request.mode == "all_terms" and request.query:
        # The search that was asked for has its answer, which a failure of this further one must not take away.
        with suppress(UserError):
            return run(request.as_question(), min(limit, _MAX_QUESTION_HITS)).hits
    return []


class _SearchRun:
    """One search of the library: the index's ranking, and what is learnt as papers are read."""

    def __init__(self, generation: Generation, request: Search) -> None:
        self._generation = generation
        self._request = request
        self._has_parts = generation.has_our_tokens()
        self._papers_without_section = 0
        self.keys_without_text: set[str] = set()
        ranker = Ranker(generation.db, generation.sha256)
        among = request.filters.passing(ranker)
        self._closeness = Closeness(generation, request.text, request.similar_to) if request.is_by_meaning else None
        if self._closeness:
            self.ranked = self._closeness.rank(among)
        elif request.query:
            self.ranked = ranker.rank(request.query, among, with_fields=not request.is_for_text_alone)
        else:
            self.ranked = Ranked(matches=among, scores=np.ones(len(among)), weights={}, absent=[])
        if request.section:
            with_section = self.ranked.matches & ranker.matching("fields", request.section.expression)
            self._papers_without_section = int(self.ranked.matches.sum() - with_section.sum())
            if request.query and self._has_parts:
                with_section &= request.section.may_have(request.query, ranker)
            self.ranked = replace(self.ranked, matches=with_section)

    def candidates(self, offset: int) -> Iterator[_Candidate]:
        """Return the matching papers from `offset` on, best first.

        A paper is read only when its place or its section depends on it.
        """
        scores = self.ranked.scores
        rows = np.flatnonzero(self.ranked.matches)
        best_first = rows[np.argsort(-scores[rows], kind="stable")]
        found: Iterator[_Candidate] = (_Candidate(int(row), float(scores[row])) for row in best_first)
        if self._request.section:
            found = filter(None, map(self._read, filter(self._may_match_in_section, found)))
        if offset >= _RERANKED_PAPERS or self._closeness:
            return islice(found, offset, None)
        reranked = [self._add_passage_score(candidate) for candidate in islice(found, _RERANKED_PAPERS)]
        reranked.sort(key=lambda candidate: -candidate.score)
        return chain(reranked[offset:], found)

    def hit(self, candidate: _Candidate) -> Hit | None:
        """Return the candidate as a hit, or None if its text is lost."""
        read = self._read(candidate)
        if read is None or read.document is None:
            return None
        fields = self._matched_fields(read.document)
        hit = _make_hit(read.document, self._request, read.passage, read.score, fields)
        if not self._request.passages:
            return hit
        answers = read.reading.answers(self._request.passages) if read.reading else []
        return replace(hit, passages=[_excerpt(read.document, self._request, answer) for answer in answers])

    def notices(self, offset: int, *, has_hits: bool, least_score: float) -> list[str]:
        """Return what the user should know about this page. Call it after the page's papers have been read.

        `least_score` is what a paper needs to be on the page.
        """
        notices = self._generation.notices()
        if not self._generation.is_searchable():
            notices.append(
                "Another version made this index, so a few words may not be found. Run `zotero-fulltext convert-new`."
            )
        if self.keys_without_text:
            notices.append(lost_text_notice(self.keys_without_text))
        if not has_hits:
            if unknown_labels := self._request.filters.unknown_labels(self._generation.db):
                notices += unknown_labels
            else:
                notices.append(no_hits_advice(self._request, offset, self.ranked.absent))
        else:
            if self.ranked.absent:
                notices.append(unmatched_notice("Found nowhere", self.ranked.absent))
            if self.ranked.filtered_out:
                notices.append(unmatched_notice("In no paper that passes the filters", self.ranked.filtered_out))
        if self._closeness and not offset:
            notices += self._closeness.notices(self._request.filters, least_score)
        elif not offset:
            notices += beside_the_text(self._generation.db, self._request, has_hits=has_hits)
        if count := self._papers_without_section:
            notices.append(f"{count} PDFs match elsewhere, and have no heading that was taken for this section.")
        return notices + self._generation.gaps(always=not has_hits)

    def _may_match_in_section(self, candidate: _Candidate) -> bool:
        """Return False if a glance rules the paper out. In a short section, it does so for hundreds."""
        section = self._request.section
        query = self._request.query
        if not (query and section and self._has_parts):
            return True
        text = glance_at(self._generation.db, self._generation.store, candidate.row_id, section.stretches)
        return text is None or query.may_match(text)

    def _read(self, candidate: _Candidate) -> _Candidate | None:
        """Return the candidate with its document and best passage.

        Return None if its text is lost, or if the section that was asked for does not match.
        """
        if candidate.document:
            return candidate
        paper = self._generation.papers("id", candidate.row_id)[0]
        document = self._generation.document_to_search(paper)
        if not document.has_text:
            self.keys_without_text.add(paper.item.attachment_key)
            return None
        query = self._request.query
        if query is None:
            return replace(candidate, document=document)
        reading = self._request.reading(document, query)
        if reading is None:
            return None
        return replace(candidate, document=document, passage=reading.best(self.ranked.weights), reading=reading)

    def _add_passage_score(self, candidate: _Candidate) -> _Candidate:
        """Read the paper, and raise its score by the relevance of its best passage."""
        read = self._read(candidate)
        if read is None:
            return candidate
        if read.passage is None:
            return read
        return replace(read, score=read.score + _PASSAGE_WEIGHT * read.passage.relevance)

    def _matched_fields(self, document: Document) -> list[str]:
        """Return the fields of the paper's metadata in which the filters, or else the query, matched."""
        if self._closeness:
            return ["meaning"]
        query = self._request.query
        if query is None or self._request.is_for_text_alone:
            return [name for name in FIELD_WEIGHTS if name in self._request.filters.by_field]
        matched = []
        for name in FIELD_WEIGHTS:
            tokens = stream(getattr(document.paper.item, name))
            if any(term.find(tokens) for term in query.terms):
                matched.append(name)
        return matched


def _make_hit(document: Document, request: Search, passage: Passage | None, score: float, fields: list[str]) -> Hit:
    """Return a hit with its snippet. A match in the metadata alone points at the paper's beginning."""
    if passage:
        fields = [*fields, "text"]
    excerpt = _excerpt(document, request, passage)
    return Hit(document, excerpt.chunk_index, -score, fields, excerpt.snippet, excerpt.focus)


def _excerpt(document: Document, request: Search, passage: Passage | None) -> Excerpt:
    """Return what is shown of a passage, or without one of the paper's beginning."""
    make_snippet = brief_snippet if request.is_brief else snippet
    if passage and request.query:
        chunk_index = passage.chunk_index
        start, end = passage.span
        shown, focus = make_snippet(document.text[start:end], request.query.terms, passage.core)
    else:
        chunk_index = 0
        start, end = document.chunks[0]
        shown, focus = make_snippet(document.text[start:end], (), None)
    return Excerpt(chunk_index, shown, start + focus)
