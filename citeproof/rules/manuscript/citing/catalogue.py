"""The library's papers, by all that a draft may call them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol

from rapidfuzz import fuzz

from citeproof.model.draft import Cited
from citeproof.rules.manuscript.citation_syntax import dois_in
from citeproof.rules.paper_ref import MAIN_TITLE_LETTERS, PaperRef, Record
from citeproof_shared.folding import normal_title, title_key

_SAME_TITLE_SCORE = 96
"""From 0 to 100. It allows for a typing slip or British spelling, but not for another word."""
_LONGEST_ENTRY = 2000
_MOST_PIECES_IN_A_TITLE = 10
_PUNCTUATION = re.compile(r"""([.?!,;:"“”‘()\[\]]|['’](?!\w))""")
_NOTICE = re.compile(
    r"\b(?:correction|corrigendum|erratum|retraction(?: note)?|comment|reply|response|re)(?: to| on| for)?\W*$",
    re.IGNORECASE,
)
_SUBTITLE = re.compile(r": |\? | [-–—] ")
_YEAR = re.compile(r"\b(?:1[6-9]|20)\d\d(?!\d)")
_PMID = re.compile(r"PMID:? ?(\d{1,12})")


class LibraryItem(Record, Protocol):
    """Zotero's record of one PDF. A missing value is empty."""

    @property
    def attachment_key(self) -> str: ...
    @property
    def parent_key(self) -> str: ...
    @property
    def group_id(self) -> int | None: ...
    @property
    def citation_key(self) -> str: ...
    @property
    def retracted(self) -> bool: ...


@dataclass(eq=False)
class LibraryPaper:
    """One paper, which the library may hold as several items and PDFs."""

    items: list[LibraryItem] = field(default_factory=list)

    @property
    def record(self) -> LibraryItem:
        """The item that stands for it, which has a DOI if any has."""
        return self.items[0]

    @property
    def first_author(self) -> str:
        """The folded surname of its first author."""
        return normal_title(self.record.surnames[0]) if self.record.surnames else ""

    @property
    def is_retracted(self) -> bool:
        """Whether Zotero marks it as retracted."""
        return any(item.retracted for item in self.items)

    @property
    def ref_by_title(self) -> PaperRef:
        """Its reference by title, year and authors."""
        record = self.record
        titled = PaperRef("title", normal_title(record.title), record.year or "nd")
        return replace(titled, forms=(titled,), surnames=tuple(record.surnames))

    def is_by_author_and_year_of(self, entry: str) -> bool:
        """Return whether a reference has this paper's first author and year."""
        return _has_author(entry, self) and self.record.year in _YEAR.findall(entry)

    def __str__(self) -> str:
        record = self.record
        return f"{' '.join([*record.surnames[:1], record.year]).strip()}: {record.title}".removeprefix(": ")


class Catalogue:
    """Finds the papers that fit a citation. Several come back where nothing tells them apart."""

    def __init__(self, items: Iterable[LibraryItem]) -> None:
        self.papers: list[LibraryPaper] = []
        self._index: defaultdict[tuple[object, ...], list[LibraryPaper]] = defaultdict(list)
        for item in sorted(items, key=lambda item: (not item.doi, item.attachment_key)):
            self._add(item)

    def _add(self, item: LibraryItem) -> None:
        title = title_key(item.title)
        paper = LibraryPaper([item])
        same = [
            other for other in self._find("doi", item.doi.lower()) if _is_same_title(other.record.title, item.title)
        ]
        if not item.doi:
            same = [other for other in self._find("title", title) if _is_copy(paper, other)]
        if len(same) == 1:
            paper = same[0]
            paper.items.append(item)
        else:
            self.papers.append(paper)
        names = [
            *(("item", (item.group_id, key)) for key in (item.parent_key, item.attachment_key.partition("-")[0])),
            *(("doi", item.doi.lower()), ("pmid", item.pmid), ("title", title)),
            *(("key", item.citation_key), ("folded key", item.citation_key.casefold())),
        ]
        for name in names:
            if name[1] and paper not in self._index[name]:
                self._index[name].append(paper)

    def _find(self, kind: str, value: object) -> list[LibraryPaper]:
        return self._index.get((kind, value), [])

    def with_key(self, key: str) -> list[LibraryPaper]:
        """Return the papers that have this citation key."""
        return self._find("key", key) or self._find("folded key", key.casefold())

    def described(self, cited: Cited) -> list[LibraryPaper]:
        """Return the papers that fit a field code or a record: by Zotero's key, else by DOI, PMID or title.

        Keys repeat between libraries, so a key counts only where the rest does not contradict it.
        """
        keyed = [paper for item in cited.items for paper in self._find("item", item)] or self.with_key(cited.key)
        if agreeing := [paper for paper in dict.fromkeys(keyed) if _agrees(cited, paper)]:
            return agreeing
        if identified := self._find("doi", cited.doi) or self._find("pmid", cited.pmid):
            titled = [paper for paper in identified if _is_same_title(cited.title, paper.record.title)]
            return titled or identified
        titled = [
            paper
            for paper in self._find("title", title_key(cited.title))
            if not (cited.doi and paper.record.doi) and _has_author(" ".join(cited.surnames), paper)
        ]
        return _of_year(titled, [cited.year] if cited.year else [])

    def referenced(self, entry: str) -> list[LibraryPaper]:
        """Return the papers that an entry of a reference list names, by DOI or PMID, or by title, author and year."""
        entry = entry[:_LONGEST_ENTRY]
        dois = [doi for _, doi in dois_in(entry)]
        identified = [paper for doi in dois[:1] for paper in self._find("doi", doi)]
        identified = identified or [paper for pmid in _PMID.findall(entry)[:1] for paper in self._find("pmid", pmid)]
        if len(identified) == 1:
            return identified

        stretches = set(_possible_titles(entry))
        titled = [paper for stretch in sorted(stretches) for paper in self._find("title", stretch)]
        titled = [paper for paper in titled if _has_author(entry, paper)] or self._nearly_titled(entry, stretches)
        if identified:
            return [paper for paper in identified if paper in titled] or identified
        without_conflict = [paper for paper in dict.fromkeys(titled) if not _has_other_doi(paper, dois)]
        return _of_year(without_conflict, _YEAR.findall(entry))

    def _nearly_titled(self, entry: str, stretches: set[str]) -> list[LibraryPaper]:
        """Return the papers of the entry's author and year whose title it has with a slip, or without its subtitle."""
        words = set(normal_title(entry).split())
        papers = [
            paper for word in sorted(words) for paper in self._by_author.get(word, ()) if paper.record.year in words
        ]
        found = []
        for paper in papers:
            whole = title_key(paper.record.title)
            main = title_key(_SUBTITLE.split(paper.record.title)[0])
            if (len(main) >= MAIN_TITLE_LETTERS and main in stretches) or any(
                _is_near(whole, each) for each in stretches
            ):
                found.append(paper)
        return found

    @cached_property
    def _by_author(self) -> dict[str, list[LibraryPaper]]:
        papers = defaultdict(list)
        for paper in self.papers:
            if paper.first_author:
                papers[paper.first_author.split()[-1]].append(paper)
        return papers


def _is_copy(paper: LibraryPaper, other: LibraryPaper) -> bool:
    return (paper.first_author, paper.record.year) == (other.first_author, other.record.year)


def _is_near(key: str, other: str) -> bool:
    """Return whether two title keys differ by a slip at most. Part 1 is not part 2, nor phase II phase III."""
    if not fuzz.ratio(key, other, score_cutoff=_SAME_TITLE_SCORE):
        return False
    numerals = r"\d+|i{2,}|(?<=part)[iv]+|(?<=phase)[iv]+"
    return re.findall(numerals, key) == re.findall(numerals, other)


def _is_same_title(title: str, other: str) -> bool:
    """Return whether two titles are one, but for a slip or a subtitle."""
    short, long = sorted((title_key(title), title_key(other)), key=len)
    return _is_near(short, long) or (len(short) >= MAIN_TITLE_LETTERS and long.startswith(short))


def _agrees(cited: Cited, paper: LibraryPaper) -> bool:
    if cited.doi and cited.doi == paper.record.doi.lower():
        return True
    if cited.title and paper.record.title:
        return _is_same_title(cited.title, paper.record.title)
    return not (cited.doi and paper.record.doi)


def _has_author(text: str, paper: LibraryPaper) -> bool:
    """Return whether the text names the paper's first author. Where either has none, a long title must suffice."""
    if not text or not paper.first_author:
        return len(title_key(paper.record.title)) >= MAIN_TITLE_LETTERS
    return paper.first_author.split()[-1] in normal_title(text).split()


def _has_other_doi(paper: LibraryPaper, dois: list[str]) -> bool:
    """Return whether an entry's DOI rules the paper out. One that a line break has cut does not."""
    return bool(dois and paper.record.doi) and not paper.record.doi.lower().startswith(dois[0])


def _of_year(papers: list[LibraryPaper], years: Sequence[str]) -> list[LibraryPaper]:
    """Keep the papers of one of these years, or else those a year off, as a paper that was first online is."""
    if not years:
        return papers
    near = {str(int(year) + step) for year in years for step in (-1, 1)}
    exact = [paper for paper in papers if paper.record.year in years]
    return exact or [paper for paper in papers if paper.record.year in near or not paper.record.year]


def _possible_titles(entry: str) -> Iterator[str]:
    """Yield the key of each stretch between two punctuation marks. `A trial` is not in `A trial: its protocol`."""
    parts = _PUNCTUATION.split(entry)
    pieces = parts[::2]
    marks = [*parts[1::2], ""]
    keys = [title_key(piece) for piece in pieces]
    for first in range(len(pieces)):
        before = "".join(parts[max(2 * first - 4, 0) : 2 * first])
        if not keys[first] or _NOTICE.search(before):
            continue
        for last in range(first, min(first + _MOST_PIECES_IN_A_TITLE, len(pieces))):
            if keys[last] and marks[last] != ":":
                yield "".join(keys[first : last + 1])
