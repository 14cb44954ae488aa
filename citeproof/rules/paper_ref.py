"""How a paper is named, and whether a name and a bibliographic record mean the same paper."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from rapidfuzz import fuzz

from citeproof.model.states import Identity
from citeproof.rules.title_signs import SignDifference, read_signs, sign_difference, signed_title
from citeproof_shared.authorship import is_any_named, name_words
from citeproof_shared.errors import UserError
from citeproof_shared.folding import bare_doi, normal_title, title_key

MAIN_TITLE_LETTERS = 20
"""A title may be given without its subtitle if it is at least this long."""
_RELATED_TITLE_SCORE = 80
"""Titles whose partial ratio, from 0 to 100, is below this are taken for different titles."""
_NO_YEAR = "nd"
_MAX_SHOWN = 80
"""How many characters of a wrong argument an error repeats."""
_SPACE_NOT_BETWEEN_DIGITS = re.compile(r"(?<!\d) | (?!\d)")
_SUBTITLE = re.compile(r"[:?：—]|\. | [-–] ")
_PMID = re.compile(r"pmid\s*:\s*0*([1-9][0-9]{0,11})", re.IGNORECASE)
_RECORD = re.compile(r"record\s*:\s*0*([1-9][0-9]{0,11})", re.IGNORECASE)
_TITLE = re.compile(r"title\s*:(.+)\|\s*([0-9]{4}|nd)", re.IGNORECASE | re.DOTALL)


class Record(Protocol):
    """What a reference is compared with. A missing value is empty."""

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
    """A reference to a paper: by its DOI, its PMID, its title and year, or the number of its imported record."""

    kind: Literal["doi", "pmid", "title", "record"]
    value: str
    year: str = ""
    forms: tuple["PaperRef", ...] = ()
    """Every name that the paper's imported records give it, the surest kind first."""
    surnames: tuple[str, ...] = ()
    is_shared: bool = False
    """Whether several papers have this reference, so that it can rule a paper out but cannot confirm one."""
    written: str = field(default="", compare=False, repr=False)
    """The title as it was given. It still has the hyphens that may be meant as a minus."""

    @classmethod
    def of_title(cls, title: str, year: int | None) -> "PaperRef | None":
        """Return the reference by title and year, or None if the title has no words."""
        words = signed_title(title)
        if not words:
            return None
        return cls("title", words, str(year) if year else _NO_YEAR, written=title)

    @classmethod
    def parse(cls, text: str, argument: str = "paper_ref") -> "PaperRef":
        """Read a reference as a caller writes it. `argument` is what an error calls it."""
        text = text.strip()
        if doi := bare_doi(text):
            return cls("doi", doi.lower())
        if pmid := _PMID.fullmatch(text):
            return cls("pmid", pmid[1])
        if record := _RECORD.fullmatch(text):
            return cls("record", record[1])
        if titled := _TITLE.fullmatch(text):
            title = signed_title(titled[1])
            if title:
                return cls("title", title, titled[2].lower(), written=titled[1])
        shown = text[:_MAX_SHOWN]
        raise UserError(
            "invalid_paper_ref",
            f"{argument} must be a DOI, pmid:<digits>, title:<title>|<year or nd> or record:<id>; got {shown!r}.",
        )

    def __str__(self) -> str:
        if self.kind == "doi":
            return self.value
        if self.kind == "title":
            return f"title:{self.value}|{self.year}"
        return f"{self.kind}:{self.value}"

    @property
    def alias(self) -> str:
        """A key for every spelling: `COVID-19` and `COVID19` in a title are one paper; `1.5` and `15` are not.

        It leaves out a title's signs, as the keys in stored reviews do. `sign_difference` compares those.
        """
        name = f"title:{normal_title(self.value)}|{self.year}" if self.kind == "title" else str(self)
        return _SPACE_NOT_BETWEEN_DIGITS.sub("", name)

    @property
    def has_signs(self) -> bool:
        """Whether it is a title with a sign such as `+` or `<`."""
        return self.kind == "title" and self.value != normal_title(self.value)

    def sign_difference(self, title: str) -> SignDifference:
        """Return how far a title's signs differ from those of this reference, which must be by title."""
        return sign_difference(read_signs(self.written or self.value), read_signs(title))

    def compare(self, record: Record) -> Identity:
        """Return whether the record is this paper. It is `unconfirmed` if it lacks what this reference goes by."""
        if self.forms:
            return self._compare_forms(record)
        identity = self._compare_value(record)
        if self.is_shared and identity == "confirmed":
            return "unconfirmed"
        return identity

    def _compare_forms(self, record: Record) -> Identity:
        """Compare every name of the paper. A DOI or a PMID decides, and failing those the titles and authors."""
        for kind in ("doi", "pmid"):
            identities = {form.compare(record) for form in self._forms_of(kind)}
            if identities == {"mismatch"}:
                return "mismatch"
            if "confirmed" in identities:
                return self._compare_with_same_identifier(record)
        return self._compare_titles_and_authors(record)

    def _compare_titles_and_authors(self, record: Record) -> Identity:
        """Compare a record that has none of the paper's identifiers, or only one that covers several papers."""
        titles = self._forms_of("title")
        identities = {title.compare(record) for title in titles}
        # Editorials, letters and yearly reports share their titles, so a title and a year do not suffice.
        has_identifier = any(form._compare_value(record) == "confirmed" for form in self.forms if form.kind != "title")
        if titles and not has_identifier and _are_other_authors(self.surnames, record.surnames):
            return "mismatch"
        if "confirmed" in identities:
            return "confirmed" if has_identifier or _share_an_author(self.surnames, record.surnames) else "unconfirmed"
        if identities != {"mismatch"}:
            return "unconfirmed"
        # Databases add notes to a title, and drop its subtitle.
        if any(_differ_only_at_end(title.value, record.title) for title in titles):
            return "unconfirmed"
        return "mismatch"

    def _forms_of(self, kind: str) -> list["PaperRef"]:
        return [form for form in self.forms if form.kind == kind]

    def _compare_with_same_identifier(self, record: Record) -> Identity:
        """Confirm the record, unless the titles show that the identifier covers several papers, as a supplement's."""
        titles = self._forms_of("title")
        if not titles or not record.title:
            return "confirmed"
        if all(title.sign_difference(record.title) is SignDifference.OPPOSITE for title in titles):
            return "unconfirmed"
        if any(_are_related(title.value, record.title) for title in titles):
            return "confirmed"
        return "mismatch" if _are_other_authors(self.surnames, record.surnames) else "unconfirmed"

    def _compare_value(self, record: Record) -> Identity:
        """Compare this reference alone, without its other forms."""
        if self.kind == "record":
            return "unconfirmed"
        if self.kind == "title":
            return self._compare_title(record)
        identifier = record.doi.lower() if self.kind == "doi" else record.pmid
        if not identifier:
            return "unconfirmed"
        return "confirmed" if identifier == self.value else "mismatch"

    def _compare_title(self, record: Record) -> Identity:
        ours = title_key(self.value)
        theirs = title_key(record.title)
        if ours != theirs and not _is_main_title(ours, record.title):
            return "mismatch" if theirs else "unconfirmed"
        signs = self.sign_difference(record.title)
        if signs is SignDifference.OPPOSITE:
            return "mismatch"
        if self.year == _NO_YEAR or not record.year or self.year == record.year:
            return "confirmed" if ours == theirs and signs <= SignDifference.LOST else "unconfirmed"
        # A paper is often online in the year before it is printed.
        years_apart = abs(int(self.year) - int(record.year))
        return "unconfirmed" if years_apart == 1 else "mismatch"


def _is_main_title(key: str, title: str) -> bool:
    """Return whether the key is that of the title without its subtitle, and long enough to stand for it."""
    if len(key) < MAIN_TITLE_LETTERS:
        return False
    return any(key == title_key(title[: end.start()]) for end in _SUBTITLE.finditer(title))


def _are_related(title: str, other: str) -> bool:
    return fuzz.partial_ratio(title_key(title), title_key(other)) >= _RELATED_TITLE_SCORE


def _differ_only_at_end(title: str, other: str) -> bool:
    """Return whether one title is the other with something added."""
    short, long = sorted((title_key(title), title_key(other)), key=len)
    return MAIN_TITLE_LETTERS <= len(short) < len(long) and long.startswith(short)


def _are_other_authors(surnames: Sequence[str], others: Sequence[str]) -> bool:
    """Return whether two lists of people in one script share no name.

    A translated title has the same authors, though perhaps in another script.
    """
    ours = name_words(surnames)
    theirs = name_words(others)
    if not ours or not theirs:
        return False
    is_same_script = "".join(ours).isascii() == "".join(theirs).isascii()
    return is_same_script and not _share_an_author(surnames, others)


def _share_an_author(surnames: Sequence[str], others: Sequence[str]) -> bool:
    """Return whether a person or an organisation is in both lists."""
    if not set(map(title_key, surnames)).isdisjoint(map(title_key, others)):
        return True
    ours = name_words(surnames)
    theirs = name_words(others)
    return is_any_named(ours, theirs) or is_any_named(theirs, ours)
