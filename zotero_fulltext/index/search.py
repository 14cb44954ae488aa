"""Find papers with FTS5, then their best passages."""

import heapq
from dataclasses import dataclass, field

from citeproof_shared.errors import UserError
from zotero_fulltext.index.document import Document
from zotero_fulltext.index.generation import Generation
from zotero_fulltext.index.passages import Passage, rank_passages, snippet
from zotero_fulltext.index.query import Mode, Query
from zotero_fulltext.index.tokens import stream

_FIELD_WEIGHTS = {"title": 8, "creators": 1, "citation_key": 6}
_FIELD_SCORE = f"bm25(fields, {', '.join(map(str, _FIELD_WEIGHTS.values()))})"


@dataclass(frozen=True)
class Search:
    query: Query | None
    filters: dict[str, Query] = field(default_factory=dict)
    """By field. With any filter, the query is for the body alone."""
    years: tuple[int, int] | None = None

    @classmethod
    def parse(
        cls,
        query: str = "",
        mode: Mode = "all_terms",
        *,
        author: str = "",
        title: str = "",
        citation_key: str = "",
        year_from: int | None = None,
        year_to: int | None = None,
    ) -> "Search":
        given = {
            "creators": ("author", author),
            "title": ("title", title),
            "citation_key": ("citation_key", citation_key),
        }
        filters = {
            name: Query.parse(text, argument=argument) for name, (argument, text) in given.items() if text.strip()
        }
        if year_from and year_to and year_from > year_to:
            raise UserError("invalid_year_range", "year_from must not be later than year_to.")
        if not query.strip() and not filters:
            raise UserError("invalid_query", "Give a query, or one of the filters author, title and citation_key.")
        years = (year_from or 1, year_to or 9999) if year_from or year_to else None
        return cls(Query.parse(query, mode) if query.strip() else None, filters, years)


@dataclass(frozen=True)
class Hit:
    document: Document
    chunk_index: int
    score: float
    """Lower is better."""
    matched_fields: list[str]
    snippet: str
    focus: int
    """The offset of the snippet's first match in the paper's text."""


def search(generation: Generation, request: Search, limit: int) -> list[Hit]:
    """One hit for each of the best attachments."""
    scores = _scores(generation, request)
    hits = []
    for row_id in heapq.nsmallest(limit, scores, key=lambda row_id: (scores[row_id], row_id)):
        document = generation.document(generation.papers("id", row_id)[0])
        passages = rank_passages(document, request.query) if request.query else []
        fields = [name for name in _FIELD_WEIGHTS if _field_matches(document, name, request)]
        # Reference lists aside, a chunk with every term beats one that repeats a rare term.
        best = next((p for p in passages[:3] if p.has_all_terms), passages[0] if passages else None)
        hits.append(_hit(document, best, scores[row_id], fields + (["text"] if best else [])))
    return hits


def search_within(document: Document, query: Query, limit: int) -> list[Hit]:
    passages = [passage for passage in rank_passages(document, query) if passage.has_all_terms or not query.needs_all]
    return [_hit(document, passage, -passage.relevance, ["text"]) for passage in passages[:limit]]


def _scores(generation: Generation, request: Search) -> dict[int, float]:
    def rows(sql: str, expression: str) -> dict[int, float]:
        return dict(generation.db.execute(sql, (expression,)))

    in_words = "select rowid, bm25(words) from words where words match ?"
    in_fields = f"select rowid, {_FIELD_SCORE} from fields where fields match ?"
    if request.filters:
        scores = rows(in_fields, " AND ".join(query.expression(name) for name, query in request.filters.items()))
        if request.query and scores:
            scores = {row: s for row, s in rows(in_words, request.query.expression("text")).items() if row in scores}
    elif request.query:
        bonus = rows(in_fields, request.query.expression(loosely=True))
        scores = {row: s + bonus.get(row, 0) for row, s in rows(in_words, request.query.expression()).items()}
    else:
        scores = {}
    if request.years:
        dated = generation.db.execute("select id from papers where year between ? and ?", request.years)
        scores = {row: scores[row] for (row,) in dated if row in scores}
    return scores


def _field_matches(document: Document, name: str, request: Search) -> bool:
    if request.filters or not request.query:
        return name in request.filters
    return any(request.query.find(stream(getattr(document.paper.item, name))))


def _hit(document: Document, passage: Passage | None, score: float, matched_fields: list[str]) -> Hit:
    """A match in the metadata alone points at the paper's beginning."""
    chunk_index = passage.chunk_index if passage else 0
    start, end = document.chunks[chunk_index]
    text, focus = snippet(document.text[start:end], passage.matches if passage else [])
    return Hit(document, chunk_index, score, matched_fields, text, start + focus)
