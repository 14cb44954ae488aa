"""A record in the form in which it is compared."""

import re
from dataclasses import astuple, dataclass

from rapidfuzz.distance import OSA

from citeproof.rules.dedup.records import Record
from citeproof.rules.dedup.sources import Source, read_source
from citeproof.rules.dedup.titles import Title, read_title
from citeproof.rules.names import surnames
from citeproof_shared.folding import bare_doi, normal_title

_PMID = re.compile(r"(?:pmid\s*:?\s*|\S{0,40}pubmed\S{0,40}/)?0*([1-9][0-9]*)(?:\.0|/)?", re.IGNORECASE)
_YEAR = re.compile(r"(?<!\d)[12]\d{3}(?!\d)")
_NEXT_AUTHOR = re.compile(r";| and |&")
_NOBODY = frozenset(["anonymous", "anon", "unknown", "listed", "available", "n a", "none"])


@dataclass(frozen=True, slots=True)
class Entry:
    doi: str
    pmid: str
    title: Title
    year: int
    authors: tuple[str, ...]
    source: Source
    name: tuple[str, ...]
    """The words of the first author's whole name, when it has just two."""

    @property
    def author(self) -> str:
        """The first author's surname, without spaces so that `O'Brien` is `OBrien`."""
        return self.authors[0].replace(" ", "") if self.authors else ""

    def order(self) -> tuple[object, ...]:
        """Sorts by content alone, with the likeliest duplicates side by side."""
        title = self.title
        head = (title.letters, title.key, self.year, self.author, self.source, self.doi, self.pmid)
        flags = (title.long, title.translated, title.decimal, title.recurring)
        return (*head, self.authors, self.name, title.words, sorted(title.kinds), flags)


def read_entry(record: Record) -> Entry:
    authors = surnames(record.authors)
    first = surnames(record.first_author)[:1]
    pmid, year = _PMID.fullmatch(record.pmid.strip()), _YEAR.search(record.year)
    return Entry(
        doi=(bare_doi(record.doi) or "").lower(),
        pmid=pmid[1] if pmid else "",
        title=read_title(record.title),
        year=int(year[0]) if year else 0,
        authors=tuple(name for name in dict.fromkeys(first + authors) if name not in _NOBODY),
        source=read_source(record),
        name=_first_name_words(record),
    )


def _first_name_words(record: Record) -> tuple[str, ...]:
    listed = record.authors if isinstance(record.authors, str) else next(iter(record.authors), "")
    words = normal_title(_NEXT_AUTHOR.split((record.first_author or listed)[:100], 1)[0]).split()
    return tuple(words) if len(words) == 2 else ()


def completeness(record: Record) -> int:
    """How many fields are filled. A first author adds nothing to a list of authors."""
    named = record.first_author.strip() and "".join(record.authors).strip()
    return sum(bool("".join(value).strip()) for value in astuple(record)) - bool(named)


def same_year(a: Entry, b: Entry) -> bool | None:
    return a.year == b.year if a.year and b.year else None


def same_first_author(a: Entry, b: Entry) -> bool | None:
    """Allows for a slip, a transliterated umlaut, and a lost particle or half of a double name."""
    if not a.authors or not b.authors:
        return None
    if a.author == b.author:
        return True
    ours, theirs = (set(entry.authors[0].split()) for entry in (a, b))
    if ours <= theirs or theirs <= ours or _turned_round(a.name, b.name):
        return True
    short, long = sorted((a.author, b.author), key=len)
    return len(short) >= 5 and OSA.distance(short, long, score_cutoff=1) <= 1 and (len(long) > max(len(short), 5))


def _turned_round(a: tuple[str, ...], b: tuple[str, ...]) -> bool:
    """`Wang, X.` and `Xiaoming, Wang`: one database took the given name for the surname."""
    for shared in set(a) & set(b):
        ours, theirs = a[1 - a.index(shared)], b[1 - b.index(shared)]
        if len(shared) > 1 and (ours == theirs or ours == theirs[0] or theirs == ours[0]):
            return True
    return False


def same_team(a: Entry, b: Entry) -> bool | None:
    """Whether the first authors agree, or failing that most of the shorter list."""
    first = same_first_author(a, b)
    if first is not False:
        return first
    if a.author.isascii() != b.author.isascii():
        return None  # One may be a transliteration.
    return 2 * len(set(a.authors) & set(b.authors)) > min(len(a.authors), len(b.authors))
