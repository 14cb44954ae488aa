"""Find the citations in a draft: author and year, DOI, or number."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from citeproof_shared.folding import bare_doi

_WINDOW = 200
_YEAR = r"(?:1[6-9]|20)\d\d"
_YEARS = re.compile(
    rf"(?<![\w./–-])(?:{_YEAR}[a-z]?|n\.d\.)(?:(?:[,;] ?| and | & )(?:{_YEAR}[a-z]?|[a-z](?=[,;)\]])))*"
    r"(?![\w%/–-]|\.\d)"
)
_AFTER_YEAR = re.compile(r" ?[,;:)\]]| (?:and|&|pp?\.?|for) ")
_URL_OR_DOI = r"(?:https?://|www\.|\b10\.\d{4,9}/)"
_DOI = re.compile(r"\b10\.\d{4,9}/(?:[^\s()\[\]\"|]|\([^\s()]{0,40}\)){1,300}")
_LINK = re.compile(rf"\[[^\[\]]{{0,300}}\]\({_URL_OR_DOI}")
_GROUP = re.compile(r"\((?:[^()]|\([^()]{0,80}\)){1,1500}\)|\[(?:[^\[\]]|\[[^\[\]]{0,80}\]){1,1500}\]")
_NUMERIC = re.compile(r"\[\^?[1-9]\d{0,2}(?: ?[,;–-] ?[1-9]\d{0,2})*\](?!:)")
_REFERENCE_LIST = re.compile(
    r"^[#*\d. ]{0,12}(?:references|bibliography|works cited|reference list)[*: \r]*$.*?(?=^#|\Z)",
    re.IGNORECASE | re.MULTILINE | re.DOTALL,
)
_OTHERS = re.compile(r",? (?:et\.? al\.?|(?:and|&) (?:colleagues|co-?workers|others))$")
_TOKEN = re.compile(r"\([A-Z]{2,9}\)|\[[A-Z]{2,9}\]|[^\W\d_][\w'’‐-]*\.?|\S")
PARTICLES = frozenset(
    [
        *("van", "von", "der", "den", "de", "del", "della", "di", "da", "das", "do", "dos", "du", "la", "le", "el"),
        *("al", "bin", "ibn", "ben", "ter", "ten", "te", "zu", "zur", "af", "av", "het", "op"),
    ]
)
_JOINING = frozenset(("and", "&", ",", "of", "for", "on", "the", "y", "e", "und", "et"))
_NOT_A_NAME = re.compile(
    r"(?:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\.?|january|february|march|april|may|june|july|august|september"
    r"|october|november|december|spring|summer|autumn|winter|fall|since|from|until|before|after|in|by|between|during"
    r"|years?|version|prisma|consort|table|figure|published|accessed|updated",
    re.IGNORECASE,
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
        return f"{self.authors}{' et al.' * self.et_al} {self.year}{self.letter}"


@dataclass(frozen=True)
class Mentions:
    author_year: list[Mention]
    dois: list[str]
    numeric: int


def find_mentions(draft: str) -> Mentions:
    """The draft's own reference list cites nothing."""
    text = _REFERENCE_LIST.sub("", unicodedata.normalize("NFKC", draft))
    dois = [doi.lower() for match in _DOI.finditer(text) if (doi := bare_doi(match[0].rstrip(":>*_")))]
    # A name does not reach back into the heading or the paragraph before it.
    text = re.sub(r"(?m)^#.*|^[ \t\r]*$", r"\g<0> ¶ ", text)
    text = " ".join(re.sub(r"[*_]", "", text).split())
    return Mentions(list(_author_year(text)), dois, len(_NUMERIC.findall(text)))


def _author_year(text: str) -> Iterator[Mention]:
    inside = bytearray(len(text))
    plain, linked = 1, 2
    for group in _GROUP.finditer(text):
        is_linked = re.search(_URL_OR_DOI, group[0]) or _LINK.match(text, group.start())
        inside[group.start() : group.end()] = bytes([linked if is_linked else plain]) * len(group[0])
    for years in _YEARS.finditer(text):
        if inside[years.start()] == linked:
            continue
        before = text[max(years.start() - _WINDOW, 0) : years.start()].rstrip()
        is_narrative = before.endswith(("(", "["))
        before = re.sub(r"['’]s?$", "", before[: len(before) - is_narrative].rstrip(" ,"))
        before, et_al = _OTHERS.subn("", before)
        if not (authors := _names_ending(before)):
            continue
        is_bracketed = inside[years.start()] == plain and not is_narrative
        is_set_off = (is_narrative or is_bracketed) and _AFTER_YEAR.match(text, years.end())
        is_certain = bool(et_al or (is_set_off and not _NOT_A_NAME.fullmatch(authors.split()[-1])))
        year = ""
        for written in re.findall(r"n\.d\.|\b(?:\d{4}[a-z]?|[a-z])\b", years[0]):
            year, letter = (year, written) if len(written) == 1 else (written[:4], written[4:])
            yield Mention(authors, bool(et_al), year, letter, is_bracketed, is_certain)


def _names_ending(text: str) -> str:
    """The run of names, particles and joining words at the end of the text."""
    start = len(text)
    for token in reversed(list(_TOKEN.finditer(text))):
        word = token[0]
        is_last = token.end() == len(text)
        is_name = word[0].isalpha() and not word.islower() and (is_last or word[-1] != "." or len(word) < 4)
        if is_name or (word in PARTICLES and not is_last):
            start = token.start()
        elif (is_last or word not in _JOINING) and not (word[0] in "([" and len(word) > 1):
            break
    return re.sub(r"^(?:See(?: also)?|Cf\.?|E\.g\.,?) ", "", text[start:])
