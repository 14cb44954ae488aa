"""How a paper is named, and whether a name and a bibliographic record mean the same paper."""

import re
from dataclasses import dataclass
from typing import Literal, Protocol

from rapidfuzz import fuzz

from citeproof.model.states import Identity
from citeproof_shared.errors import UserError
from citeproof_shared.folding import bare_doi, normal_title, title_key

MAIN_TITLE_LETTERS = 20
"""A title may be given without its subtitle if it is at least this long."""
_RELATED = 80
_SUBTITLE = re.compile(r"[:?：—]|\. | [-–] ")
_PMID = re.compile(r"pmid\s*:\s*0*([1-9][0-9]{0,11})", re.IGNORECASE)
_RECORD = re.compile(r"record\s*:\s*0*([1-9][0-9]{0,11})", re.IGNORECASE)
_TITLE = re.compile(r"title\s*:(.+)\|\s*([0-9]{4}|nd)", re.IGNORECASE | re.DOTALL)


class Record(Protocol):
    @property
    def doi(self) -> str: ...
    @property
    def pmid(self) -> str: ...
    @property
    def title(self) -> str: ...
    @property
    def year(self) -> str: ...
    @property
    def surnames(self) -> list[str]: ...


@dataclass(frozen=True)
class PaperRef:
    kind: Literal["doi", "pmid", "title", "record"]
    value: str
    year: str = ""
    forms: tuple["PaperRef", ...] = ()
    """Every name that the paper's imported records give it, the surest kind first."""
    surnames: tuple[str, ...] = ()
    is_shared: bool = False
    """Several papers have it, so it can tell a paper apart from others but cannot confirm it."""

    @classmethod
    def of_title(cls, title: str, year: int | None) -> "PaperRef | None":
        words = normal_title(title)
        return cls("title", words, str(year or "nd")) if words else None

    @classmethod
    def parse(cls, text: str, argument: str = "paper_ref") -> "PaperRef":
        text = text.strip()
        if doi := bare_doi(text):
            return cls("doi", doi.lower())
        if pmid := _PMID.fullmatch(text):
            return cls("pmid", pmid[1])
        if record := _RECORD.fullmatch(text):
            return cls("record", record[1])
        if (titled := _TITLE.fullmatch(text)) and (title := normal_title(titled[1])):
            return cls("title", title, titled[2].lower())
        raise UserError(
            "invalid_paper_ref",
            f"{argument} must be a DOI, pmid:<digits>, title:<title>|<year or nd> or record:<id>; got {text[:80]!r}.",
        )

    def __str__(self) -> str:
        return {"doi": self.value, "title": f"title:{self.value}|{self.year}"}.get(
            self.kind, f"{self.kind}:{self.value}"
        )

    @property
    def alias(self) -> str:
        """The same for every spelling: `COVID-19` and `COVID19` in a title are one paper; `1.5` and `15` are not."""
        return re.sub(r"(?<!\d) | (?!\d)", "", str(self))

    def compare(self, record: Record) -> Identity:
        """`unconfirmed` when the record lacks what this reference goes by."""
        if self.forms:
            return self._compare_forms(record)
        verdict = self._compare_own(record)
        return "unconfirmed" if self.is_shared and verdict == "confirmed" else verdict

    def _compare_forms(self, record: Record) -> Identity:
        """A DOI or PMID decides, unless the titles show that it covers several papers, as a supplement's DOI does."""
        likeness = max((form._likeness(record) for form in self.forms if form.kind == "title"), default=None)
        titled = {form.compare(record) for form in self.forms if form.kind == "title"}
        for kind in ("doi", "pmid"):
            verdicts = {form.compare(record) for form in self.forms if form.kind == kind}
            if verdicts == {"mismatch"}:
                return "mismatch"
            if "confirmed" in verdicts:
                if likeness is None or not record.title or likeness >= _RELATED:
                    return "confirmed"
                return "mismatch" if self._has_other_authors(record) else "unconfirmed"
        if "confirmed" in titled:
            return "confirmed"
        if titled != {"mismatch"}:
            return "unconfirmed"
        # Databases add notes to a title, and drop its subtitle.
        return "unconfirmed" if any(form._is_same_but_for_its_end(record) for form in self.forms) else "mismatch"

    def _likeness(self, record: Record) -> float:
        return fuzz.partial_ratio(title_key(self.value), title_key(record.title))

    def _is_same_but_for_its_end(self, record: Record) -> bool:
        short, long = sorted((title_key(self.value), title_key(record.title)), key=len)
        return self.kind == "title" and MAIN_TITLE_LETTERS <= len(short) < len(long) and long.startswith(short)

    def _has_other_authors(self, record: Record) -> bool:
        """A translated title has the same authors, though perhaps in another script."""
        ours, theirs = (
            {word for name in names for word in normal_title(name).split()}
            for names in (self.surnames, record.surnames)
        )
        return (
            bool(ours and theirs) and ours.isdisjoint(theirs) and "".join(ours).isascii() == "".join(theirs).isascii()
        )

    def _compare_own(self, record: Record) -> Identity:
        if self.kind == "record":
            return "unconfirmed"
        if self.kind != "title":
            theirs = record.doi.lower() if self.kind == "doi" else record.pmid
            return "unconfirmed" if not theirs else "confirmed" if theirs == self.value else "mismatch"
        mine, theirs = title_key(self.value), title_key(record.title)
        main_titles = {title_key(record.title[: end.start()]) for end in _SUBTITLE.finditer(record.title)}
        if mine != theirs and not (len(mine) >= MAIN_TITLE_LETTERS and mine in main_titles):
            return "mismatch" if theirs else "unconfirmed"
        if self.year == "nd" or not record.year or self.year == record.year:
            return "confirmed" if mine == theirs else "unconfirmed"
        # A paper is often online in the year before it is printed.
        return "unconfirmed" if abs(int(self.year) - int(record.year)) == 1 else "mismatch"
