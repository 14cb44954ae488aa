"""Find the citations in a draft: author and year, DOI, or number."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from citeproof_shared.folding import DOI_PREFIX, bare_doi

Span = tuple[int, int]

PARTICLES = frozenset(
    [
        *("van", "von", "der", "den", "de", "del", "della", "di", "da", "das", "do", "dos", "du", "la", "le", "el"),
        *("al", "bin", "ibn", "ben", "ter", "ten", "te", "zu", "zur", "af", "av", "het", "op"),
    ]
)
"""The words in lower case that a surname may begin with."""

PLAIN_KEY = r"\w(?:\w|[:.#$%&+?<>~/-](?=\w))*"
"""A citation key that Pandoc reads without braces around it."""

_AUTHORS_LOOKBACK = 200
"""How many characters before a year are searched for its authors."""
_LONGEST_INITIAL = 3
"""In characters, with the full stop. A longer word that ends in one ends a sentence."""

_YEAR = r"(?:1[6-9]|20)\d\d"
_YEARS = re.compile(
    rf"""
    (?<![\w./–-])
    (?:{_YEAR}[a-z]?|n\.d\.)              # 2020, 2020a or n.d.
    (?:
        (?:[,;]\ ?|\ and\ |\ &\ )
        (?:{_YEAR}[a-z]?|[a-z](?=[,;)\]]))  # More of the same authors: 2011, 2020 or 2016a,b
    )*
    (?![\w%/–-]|\.\d)
    """,
    re.VERBOSE,
)
_YEAR_OR_LETTER = re.compile(r"n\.d\.|\b(?:\d{4}[a-z]?|[a-z])\b")
_AFTER_YEAR = re.compile(r" ?[,;:)\]]| (?:and|&|pp?\.?|for) ")
_DOI_START = rf"\b{DOI_PREFIX}/"
_URL_OR_DOI = re.compile(rf"https?://|www\.|{_DOI_START}")
_DOI = re.compile(
    rf"""
    {_DOI_START}
    (?:[^\s()\[\]"|]|\([^\s()]{{0,40}}\)){{1,300}}  # Parentheses come in pairs: S0140-6736(17)31869-X
    """,
    re.VERBOSE,
)
_MARKDOWN_LINK = re.compile(rf"\[[^\[\]]{{0,300}}\]\((?:{_URL_OR_DOI.pattern})")
_IN_BRACKETS = re.compile(
    r"""
    \((?:[^()]|\([^()]{0,80}\)){1,1500}\)         # (see Smith (2020))
    |\[(?:[^\[\]]|\[[^\[\]]{0,80}\]){1,1500}\]    # [see Smith [2020]]
    """,
    re.VERBOSE,
)
_NUMERIC = re.compile(r"\[\^?[1-9]\d{0,2}(?: ?[,;–-] ?[1-9]\d{0,2})*\](?!:)")  # [2, 4–6] or [^1]
_REFERENCE_LIST = re.compile(
    r"""
    ^[#*\d. ]{0,12}(?:references|bibliography|works\ cited|reference\ list)[*: \r]*$  # ## 7. References
    .*?(?=^\#|\Z)                                                                     # Up to the next heading
    """,
    re.VERBOSE | re.IGNORECASE | re.MULTILINE | re.DOTALL,
)
_PLACE_IN_A_JOURNAL = re.compile(
    rf"""
      {_DOI_START}
    | \b{_YEAR} (?:\ [A-Z][a-z]{{2}}(?:\ \d\d?)?)? ;\ ?\d            # 2020 Mar;12:34
    | \b\d+\ ?\(\d+\)[:,]\ ?e?\d+(?:[-–]\d+)?\.?\s*$                  # 12(3), 34-56.
    | \b\d+\ \({_YEAR}\):\ ?\d                                       # 12 (2020): 34
    | \b[A-Z]\.,?\ (?:et\ al\.\ )?\({_YEAR}[a-z]?\)[.,]\ \w           # Smith, J. (2020). Title
    | ^\W*\d*\W*[A-Z][\w'’-]+\ [A-Z]{{1,3}}(?:,\ [A-Z][\w'’-]+\ [A-Z]{{1,3}})*(?:,?\ et\ al)?\.\ .*\b{_YEAR}\b
    """,
    re.VERBOSE,
)
_HEADING_OR_BLANK_LINE = re.compile(r"^#.*|^[ \t\r]*$", re.MULTILINE)
_POSSESSIVE = re.compile(r"['’]s?$")
_ET_AL = re.compile(r",? (?:et\.? al\.?|(?:and|&) (?:colleagues|co-?workers|others))$")
_AFTER_A_PARTICLE = re.compile(rf"\b(?:{'|'.join(sorted(map(str.title, PARTICLES)))}) [a-z]+$")  # Al kamaly
_TOKEN = re.compile(
    r"""
    \([A-Z]{2,9}\)|\[[A-Z]{2,9}\]  # An acronym: (WHO)
    |[^\W\d_][\w'’‐-]*\.?          # A word
    |\S
    """,
    re.VERBOSE,
)
_JOINING_WORDS = frozenset(("and", "&", ",", "of", "for", "on", "the", "y", "e", "und", "et"))
_SIGNAL_WORDS = re.compile(r"^(?:See(?: also)?|Cf\.?|E\.g\.,?) ")
_NOT_A_NAME = re.compile(
    r"""
    (?:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\.?
    |january|february|march|april|may|june|july|august|september|october|november|december
    |spring|summer|autumn|winter|fall
    |since|from|until|before|after|in|by|between|during
    |years?|version|prisma|consort|table|figure|published|accessed|updated
    """,
    re.VERBOSE | re.IGNORECASE,
)


@dataclass(frozen=True)
class Mention:
    """One author-year citation."""

    authors: str
    """As written. In running text, it may start with words that are not part of a name."""
    et_al: bool
    year: str
    letter: str
    is_bracketed: bool
    """Whether the names stand inside the brackets."""
    is_certain: bool
    """`May 2020`, or `Smith 2020` with no brackets, is a citation only if there is such a paper."""

    def __str__(self) -> str:
        authors = f"{self.authors} et al." if self.et_al else self.authors
        return f"{authors} {self.year}{self.letter}"


@dataclass(frozen=True)
class Mentions:
    """All the citations of a draft."""

    author_year: list[Mention]
    dois: list[str]
    numeric: int
    """How many citations by number there are."""


class _Place(Enum):
    """Where a character of the draft stands."""

    RUNNING_TEXT = auto()
    BRACKETS = auto()
    LINK = auto()


def find_mentions(draft: str) -> Mentions:
    """Return the citations in a draft. Its own reference list cites nothing."""
    text = _REFERENCE_LIST.sub("", unicodedata.normalize("NFKC", draft))
    dois = [doi for _, doi in dois_in(text)]

    # A name does not reach back into the heading or the paragraph before it.
    text = _HEADING_OR_BLANK_LINE.sub(r"\g<0> ¶ ", text)
    without_emphasis = re.sub(r"[*_]", "", text)
    text = " ".join(without_emphasis.split())
    return Mentions([mention for _, mention in author_year_citations(text)], dois, len(_NUMERIC.findall(text)))


def dois_in(text: str) -> Iterator[tuple[Span, str]]:
    """Yield each DOI in lower case, with its place."""
    for match in _DOI.finditer(text):
        if doi := bare_doi(match[0].rstrip(":>*_")):
            yield (match.start(), match.start() + len(match[0].rstrip(".,;:>*_"))), doi.lower()


def looks_like_reference(text: str) -> bool:
    """Return whether a text has a DOI, a volume with its pages, or authors as only a reference writes them."""
    return bool(_PLACE_IN_A_JOURNAL.search(text))


def author_year_citations(text: str) -> Iterator[tuple[Span, Mention]]:
    """Yield each author-year citation of a plain text, with the place of its names and years."""
    places = _places(text)
    for years in _YEARS.finditer(text):
        place = places[years.start()]
        if place is _Place.LINK:
            continue
        earliest = max(years.start() - _AUTHORS_LOOKBACK, 0)
        before = text[earliest : years.start()].rstrip()
        is_narrative = before.endswith(("(", "["))  # Smith (2020)
        if is_narrative:
            before = before[:-1]
        authors, et_al = _authors_ending(before)
        if not authors:
            continue

        is_bracketed = place is _Place.BRACKETS and not is_narrative
        is_set_off = (is_narrative or is_bracketed) and bool(_AFTER_YEAR.match(text, years.end()))
        last_word = authors.split()[-1]
        is_certain = et_al or (is_set_off and not _NOT_A_NAME.fullmatch(last_word))
        span = (earliest + before.rindex(authors), years.end())
        for year, letter in _split_years(years[0]):
            yield span, Mention(authors, et_al, year, letter, is_bracketed, is_certain)


def _places(text: str) -> list[_Place]:
    """Return where each character of the text stands. Brackets that hold an address count as a link."""
    places = [_Place.RUNNING_TEXT] * len(text)
    for brackets in _IN_BRACKETS.finditer(text):
        start, end = brackets.span()
        is_link = _URL_OR_DOI.search(brackets[0]) or _MARKDOWN_LINK.match(text, start)
        place = _Place.LINK if is_link else _Place.BRACKETS
        places[start:end] = [place] * (end - start)
    return places


def _split_years(years: str) -> Iterator[tuple[str, str]]:
    """Yield each year with its letter. A letter alone, as in `2016a,b`, takes the year before it."""
    year = ""
    for written in _YEAR_OR_LETTER.findall(years):
        if len(written) == 1:
            yield year, written
        else:
            year = written[:4]
            yield year, written[4:]


def _authors_ending(text: str) -> tuple[str, bool]:
    """Return the authors that the text ends with, and whether `et al.` or the like follows them."""
    text = _POSSESSIVE.sub("", text.rstrip(" ,"))
    text, et_al_count = _ET_AL.subn("", text)
    names = text[_start_of_names(text) :]
    if not names and et_al_count and (name := _AFTER_A_PARTICLE.search(text)):
        names = name[0]
    return _SIGNAL_WORDS.sub("", names), et_al_count > 0


def _start_of_names(text: str) -> int:
    """Return where the run of names, particles and joining words at the end of the text starts."""
    start = len(text)
    for token in reversed(list(_TOKEN.finditer(text))):
        word = token[0]
        is_last = token.end() == len(text)
        is_acronym = len(word) > 1 and word[0] in "(["
        if _is_part_of_name(word, is_last):
            start = token.start()
        elif not is_acronym and (is_last or word not in _JOINING_WORDS):
            break
    return start


def _is_part_of_name(word: str, is_last: bool) -> bool:
    is_capitalised = word[0].isalpha() and not word.islower()
    if is_last:
        return is_capitalised
    ends_sentence = word.endswith(".") and len(word) > _LONGEST_INITIAL
    return word in PARTICLES or (is_capitalised and not ends_sentence)
