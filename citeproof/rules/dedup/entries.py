"""Read a record into the form in which it is compared, and compare its identifiers, year and authors.

A comparison that can return None does so when either record does not say.
"""

import re
from dataclasses import dataclass, fields

from rapidfuzz.distance import OSA

from citeproof.rules.dedup.records import Record
from citeproof.rules.dedup.sources import Source, read_source
from citeproof.rules.dedup.titles import Likeness, Title, likeness, read_title
from citeproof.rules.names import surnames
from citeproof_shared.folding import bare_doi, normal_title

_PMID = re.compile(
    r"""
    (?:pmid\s*:?\s*|\S{0,40}pubmed\S{0,40}/)?  # A label or an address
    0*([1-9][0-9]*)
    (?:\.0|/)?                                 # A spreadsheet may write 123.0.
    """,
    re.VERBOSE | re.IGNORECASE,
)
_YEAR = re.compile(r"(?<!\d)[12]\d{3}(?!\d)")
_NEXT_AUTHOR = re.compile(r";| and |&")
_NO_AUTHOR = frozenset(["anonymous", "anon", "unknown", "listed", "available", "n a", "none"])
"""What is read as the surname in a placeholder such as `No authors listed`."""
_MAX_NAME_LENGTH = 100
_MIN_MISSPELLED_SURNAME = 6
"""The letters that a surname needs to be still recognised when one of them is lost."""


@dataclass(frozen=True, slots=True)
class Entry:
    """A record in the form in which it is compared. A missing value is empty, or zero."""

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
        """Return a key that sorts by content alone, with the likeliest duplicates side by side."""
        title = self.title
        return (
            title.letters,
            title.key,
            self.year,
            self.author,
            self.source,
            self.doi,
            self.pmid,
            self.authors,
            self.name,
            title.words,
            sorted(title.kinds),
            title.long,
            title.translated,
            title.decimal,
            title.signs,
            title.recurring,
        )


def read_entry(record: Record) -> Entry:
    """Return the record in the form in which it is compared."""
    doi = bare_doi(record.doi)
    pmid = _PMID.fullmatch(record.pmid.strip())
    year = _YEAR.search(record.year)
    authors = surnames(record.first_author)[:1] + surnames(record.authors)
    return Entry(
        doi=doi.lower() if doi else "",
        pmid=pmid[1] if pmid else "",
        title=read_title(record.title),
        year=int(year[0]) if year else 0,
        authors=tuple(name for name in dict.fromkeys(authors) if name not in _NO_AUTHOR),
        source=read_source(record),
        name=_two_word_name(record),
    )


def _two_word_name(record: Record) -> tuple[str, ...]:
    """Return the words of the first author's name if it has just two, and otherwise none."""
    if record.first_author:
        names = record.first_author
    elif isinstance(record.authors, str):
        names = record.authors
    else:
        names = next(iter(record.authors), "")
    first_name = _NEXT_AUTHOR.split(names[:_MAX_NAME_LENGTH], maxsplit=1)[0]
    words = normal_title(first_name).split()
    return tuple(words) if len(words) == 2 else ()


def completeness(record: Record) -> int:
    """Count the fields that are filled. A first author adds nothing to a list of authors."""
    filled = sum(_is_filled(getattr(record, field.name)) for field in fields(record))
    if _is_filled(record.first_author) and _is_filled(record.authors):
        return filled - 1
    return filled


def _is_filled(value: str | tuple[str, ...]) -> bool:
    text = value if isinstance(value, str) else "".join(value)
    return bool(text.strip())


def same_doi(a: Entry, b: Entry) -> bool | None:
    """Return whether the DOIs agree."""
    return a.doi == b.doi if a.doi and b.doi else None


def same_pmid(a: Entry, b: Entry) -> bool | None:
    """Return whether the PMIDs agree."""
    return a.pmid == b.pmid if a.pmid and b.pmid else None


def same_year(a: Entry, b: Entry) -> bool | None:
    """Return whether the years agree."""
    return a.year == b.year if a.year and b.year else None


def title_likeness(a: Entry, b: Entry) -> Likeness | None:
    """Return how far the titles agree."""
    return likeness(a.title, b.title) if a.title.key and b.title.key else None


def same_first_author(a: Entry, b: Entry) -> bool | None:
    """Return whether the first authors agree.

    It allows for a typing error, a transliterated umlaut, and a lost particle or half of a double name.
    """
    if not a.authors or not b.authors:
        return None
    if a.author == b.author:
        return True
    our_words = set(a.authors[0].split())
    their_words = set(b.authors[0].split())
    if our_words <= their_words or their_words <= our_words or _is_name_reversed(a.name, b.name):
        return True
    short, long = sorted((a.author, b.author), key=len)
    if len(long) < _MIN_MISSPELLED_SURNAME or len(long) != len(short) + 1:
        return False
    return OSA.distance(short, long, score_cutoff=1) <= 1


def _is_name_reversed(a: tuple[str, ...], b: tuple[str, ...]) -> bool:
    """Return whether one database took the given name for the surname, as in `Wang, X.` and `Xiaoming, Wang`."""
    for shared in set(a) & set(b):
        our_other_word = a[1 - a.index(shared)]
        their_other_word = b[1 - b.index(shared)]
        is_initial = our_other_word == their_other_word[0] or their_other_word == our_other_word[0]
        if len(shared) > 1 and (our_other_word == their_other_word or is_initial):
            return True
    return False


def same_team(a: Entry, b: Entry) -> bool | None:
    """Return whether the first authors agree, or failing that most of the shorter list."""
    first_author = same_first_author(a, b)
    if first_author is not False:
        return first_author
    if a.author.isascii() != b.author.isascii():
        return None  # One may be a transliteration.
    shared = set(a.authors) & set(b.authors)
    return 2 * len(shared) > min(len(a.authors), len(b.authors))
