"""How a paper is named, and whether a name and a bibliographic record mean the same paper."""

import re
from dataclasses import dataclass
from typing import Literal, Protocol

from citeproof_shared.errors import UserError
from citeproof_shared.folding import bare_doi, normal_title, title_key

Identity = Literal["confirmed", "unconfirmed", "mismatch"]
MAIN_TITLE_LETTERS = 20
"""A title may be given without its subtitle if it is at least this long."""
_SUBTITLE = re.compile(r"[:?：—]|\. | [-–] ")
_PMID = re.compile(r"pmid\s*:\s*0*([1-9][0-9]{0,11})", re.IGNORECASE)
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


@dataclass(frozen=True)
class PaperRef:
    kind: Literal["doi", "pmid", "title"]
    value: str
    year: str = ""

    @classmethod
    def parse(cls, text: str, argument: str = "paper_ref") -> "PaperRef":
        text = text.strip()
        if doi := bare_doi(text):
            return cls("doi", doi.lower())
        if pmid := _PMID.fullmatch(text):
            return cls("pmid", pmid[1])
        if (titled := _TITLE.fullmatch(text)) and (title := normal_title(titled[1])):
            return cls("title", title, titled[2].lower())
        raise UserError(
            "invalid_paper_ref",
            f"{argument} must be a DOI, pmid:<digits> or title:<title>|<year or nd>; got {text[:80]!r}.",
        )

    def __str__(self) -> str:
        return {"doi": self.value, "pmid": f"pmid:{self.value}", "title": f"title:{self.value}|{self.year}"}[self.kind]

    @property
    def alias(self) -> str:
        """The same for every spelling: `COVID-19` and `COVID19` in a title are one paper; `1.5` and `15` are not."""
        return re.sub(r"(?<!\d) | (?!\d)", "", str(self))

    def compare(self, record: Record) -> Identity:
        """`unconfirmed` when the record lacks what this reference goes by."""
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
