"""What narrows a search: fields, years, Zotero's collections, tags and libraries, and a section of the text."""

import sqlite3
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property

from citeproof_shared.errors import UserError
from zotero_fulltext.index.fts_tables import part_token
from zotero_fulltext.index.labels import LabelKind, label_key
from zotero_fulltext.search.query import Query
from zotero_fulltext.search.ranking import Mask, Ranker
from zotero_fulltext.text.chunks import Span
from zotero_fulltext.text.outline import Outline, parts_named


@dataclass(frozen=True)
class SectionFilter:
    """Sections whose heading, or one above it, has these words. One of a paper's usual parts goes by any name."""

    heading: Query
    part: str | None

    @classmethod
    def parse(cls, text: str) -> "SectionFilter":
        heading = Query.parse(text, stemming=True, argument="section")
        parts = parts_named(text.strip())
        is_bare_name = len([term for term in heading.telling if not term.words[0].startswith("material")]) == 1
        return cls(heading, next(iter(parts)) if len(parts) == 1 and is_bare_name else None)

    @property
    def expression(self) -> str:
        return f'headings : "{part_token(self.part)}"' if self.part else self.heading.expression("headings")

    def stretches(self, outline: Outline) -> list[Span]:
        if self.part:
            return outline.part(self.part)
        return outline.stretches([self.heading.matches(" ".join(section.path)) for section in outline.sections])


@dataclass(frozen=True)
class Filters:
    """A blank one does not count."""

    author: str = ""
    title: str = ""
    citation_key: str = ""
    year_from: int | None = None
    year_to: int | None = None
    collection: str = ""
    tag: str = ""
    library: str = ""

    @cached_property
    def by_field(self) -> dict[str, Query]:
        given = {"creators": "author", "title": "title", "citation_key": "citation_key"}
        texts = {column: (argument, getattr(self, argument)) for column, argument in given.items()}
        return {column: Query.parse(text, argument=name) for column, (name, text) in texts.items() if text.strip()}

    def labels(self) -> dict[LabelKind, str]:
        given: dict[LabelKind, str] = {"collection": self.collection, "tag": self.tag, "library": self.library}
        return {kind: name for kind, name in given.items() if name.strip()}

    def __post_init__(self) -> None:
        for name, year in (("year_from", self.year_from), ("year_to", self.year_to)):
            if year is not None and not 1 <= year <= 9999:
                raise UserError(f"invalid_{name}", f"{name} must be from 1 to 9999.")
        if self.year_from and self.year_to and self.year_from > self.year_to:
            raise UserError("invalid_year_range", "year_from must not be later than year_to.")

    def passing(self, ranker: Ranker) -> Mask:
        among = ranker.selected("select id from papers")
        if self.year_from or self.year_to:
            years = (self.year_from or 1, self.year_to or 9999)
            among &= ranker.selected("select id from papers where year between ? and ?", *years)
        for column, query in self.by_field.items():
            among &= ranker.matching("fields", query.expression(column))
        for kind, name in self.labels().items():
            among &= ranker.selected("select id from labels where kind = ? and name = ?", kind, label_key(kind, name))
        return among

    def unknown_labels(self, db: sqlite3.Connection) -> list[str]:
        """A sentence on each that no indexed paper has."""
        sentences = []
        for kind, name in self.labels().items():
            known = [known for (known,) in db.execute("select distinct name from labels where kind = ?", (kind,))]
            if (key := label_key(kind, name)) not in known:
                close = [other for other in known if key in other][:5] or get_close_matches(key, known, 5)
                offer = f" Did you mean: {'; '.join(close)}?" if close else ""
                sentences.append(f"No indexed paper has that {kind}.{offer}")
        return sentences
