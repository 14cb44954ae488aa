"""What narrows a search: fields, years, Zotero's collections, tags and libraries, and a section of the text."""

import sqlite3
from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, cached_property, reduce
from operator import and_, or_

from citeproof_shared.errors import UserError
from zotero_fulltext.index.fts_tables import part_token
from zotero_fulltext.index.labels import LabelKind, label_key
from zotero_fulltext.index.parts import SHORT_PARTS, Parts, word_tokens
from zotero_fulltext.search.query import Query
from zotero_fulltext.search.ranking import Mask, Ranker
from zotero_fulltext.text.chunks import Span
from zotero_fulltext.text.outline import Outline, parts_named

_FIRST_YEAR = 1
_LAST_YEAR = 9999
_MAX_SUGGESTIONS = 5


@dataclass(frozen=True)
class SectionFilter:
    """Selects the sections whose heading, or a heading above it, has these words.

    One of a paper's usual parts, such as its methods, is selected by any of its names.
    """

    heading: Query
    part: str | None

    @classmethod
    def parse(cls, text: str) -> "SectionFilter":
        """Read the `section` argument of a search."""
        heading = Query.parse(text, stemming=True, argument="section")
        parts = parts_named(text.strip())
        # `Materials and methods` names a whole part, and `statistical methods` only a heading.
        key_terms = [term for term in heading.telling if not term.words[0].startswith("material")]
        if len(parts) == 1 and len(key_terms) == 1:
            (part,) = parts
            return cls(heading, part)
        return cls(heading, None)

    @property
    def expression(self) -> str:
        """The FTS5 query on `fields` for the papers that may have such a section."""
        if self.part:
            return f'headings : "{part_token(self.part)}"'
        return self.heading.expression("headings")

    def may_have(self, query: Query, ranker: Ranker) -> Mask:
        """Return which papers may match the query in this section, as far as `part_words` tells."""
        everything = ranker.selected("select id from papers")
        if self.part is None or self.part not in SHORT_PARTS:
            return everything
        with_each_term = []
        for term in query.terms:
            expressions = [" AND ".join(word_tokens(self.part, spelling.words)) for spelling in term.spellings]
            if all(expressions):
                with_each_term.append(ranker.matching("part_words", " OR ".join(expressions)))
            else:
                with_each_term.append(everything)  # Numbers and stop words have no tokens.
        return reduce(and_ if query.needs_all else or_, with_each_term)

    def stretches(self, outline: Outline | Parts) -> list[Span]:
        """Return the spans of a paper's text that lie in the selected sections."""
        if self.part:
            return outline.part(self.part)
        return outline.section_map.stretches(self._is_selected)

    @cached_property
    def _is_selected(self) -> Callable[[str], bool]:
        """The test of a section's name. It is made once for each name, since papers share many."""
        return cache(self.heading.matches)


@dataclass(frozen=True)
class Filters:
    """The conditions on a paper's metadata. One that is blank is ignored."""

    author: str = ""
    title: str = ""
    citation_key: str = ""
    year_from: int | None = None
    year_to: int | None = None
    collection: str = ""
    tag: str = ""
    library: str = ""

    def __post_init__(self) -> None:
        for name, year in (("year_from", self.year_from), ("year_to", self.year_to)):
            if year is not None and not _FIRST_YEAR <= year <= _LAST_YEAR:
                raise UserError(f"invalid_{name}", f"{name} must be from {_FIRST_YEAR} to {_LAST_YEAR}.")
        if self.year_from and self.year_to and self.year_from > self.year_to:
            raise UserError("invalid_year_range", "year_from must not be later than year_to.")

    @cached_property
    def by_field(self) -> dict[str, Query]:
        """The queries on author, title and citation key, by their column in `fields`."""
        queries = {}
        if self.author.strip():
            queries["creators"] = Query.parse(self.author, argument="author")
        if self.title.strip():
            queries["title"] = Query.parse(self.title, argument="title")
        if self.citation_key.strip():
            queries["citation_key"] = Query.parse(self.citation_key, argument="citation_key")
        return queries

    def labels(self) -> dict[LabelKind, str]:
        """Return the collection, tag and library that were asked for."""
        given: dict[LabelKind, str] = {"collection": self.collection, "tag": self.tag, "library": self.library}
        return {kind: name for kind, name in given.items() if name.strip()}

    def passing(self, ranker: Ranker) -> Mask:
        """Return which papers meet every condition."""
        passing = ranker.selected("select id from papers")
        if self.year_from or self.year_to:
            first = self.year_from or _FIRST_YEAR
            last = self.year_to or _LAST_YEAR
            passing &= ranker.selected("select id from papers where year between ? and ?", first, last)
        for column, query in self.by_field.items():
            passing &= ranker.matching("fields", query.expression(column))
        for kind, name in self.labels().items():
            passing &= ranker.selected("select id from labels where kind = ? and name = ?", kind, label_key(kind, name))
        return passing

    def unknown_labels(self, db: sqlite3.Connection) -> list[str]:
        """Return a notice on each collection, tag or library that no indexed paper has."""
        notices = []
        for kind, name in self.labels().items():
            rows = db.execute("select distinct name from labels where kind = ?", (kind,))
            known_keys = [known for (known,) in rows]
            notices += unknown_label(label_key(kind, name), known_keys, f"No indexed paper has that {kind}.")
        return notices


def unknown_label(key: str, known_keys: list[str], notice: str) -> list[str]:
    """Return the notice with the keys that may have been meant, or nothing if the key is known."""
    if key in known_keys:
        return []
    if suggestions := _similar_keys(key, known_keys):
        notice += f" Did you mean: {'; '.join(suggestions)}?"
    return [notice]


def _similar_keys(key: str, known_keys: list[str]) -> list[str]:
    """Return a few keys that contain this one, or failing that a few that are spelled like it."""
    containing = [known for known in known_keys if key in known]
    if containing:
        return containing[:_MAX_SUGGESTIONS]
    return get_close_matches(key, known_keys, _MAX_SUGGESTIONS)
