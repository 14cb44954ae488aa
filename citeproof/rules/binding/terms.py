"""Reduce a name or a label to the terms that tell it from others: words, numbers and points in time."""

import html
import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

_MAX_CHARACTERS = 400
"""The rest of a longer name is not read, since each term of a name is compared with each of a label."""
_DAYS = {"min": 1 / 1440, "h": 1 / 24, "d": 1.0, "w": 7.0, "m": 30.44, "y": 365.25}
_SHORTEST_STEM = 4
"""In letters."""

_MARKUP = re.compile(r"<sup>(?![-+−]<)[^<]{0,40}</sup>|</?(?:sub|sup|b|i|em|strong)>|[*\\`]")
_GROUP_SIZE = re.compile(r"\b[nN] ?[=:] ?\d+(?:[, ]\d{3}\b)*")
_UNIT_OF_TIME = r"(?:minutes?|mins?|hours?|hrs?|days?|weeks?|wks?|months?|mos?|mths?|years?|yrs?)"
_TERM = re.compile(
    rf"""
    (?P<baseline>\bBL\b | (?i:\b(?:base-?line|pre-?[ ]?(?:test|treatment|intervention|op(?:erative)?))\b)
        | (?:^|(?<=/\ ))(?i:pre|before)(?=$|\ /))                                            # A label of one word
    |(?P<after>(?i:\bpost-?[ ]?(?:test|treatment|intervention)\b))
    |(?P<count>\d+(?:\.\d+)?)(?:st|nd|rd|th)?[- ]?(?P<unit>(?i:{_UNIT_OF_TIME})|[hdwy])\b  # 12 weeks
    |\b(?P<unit_first>(?i:{_UNIT_OF_TIME})[- ]?|[WDM](?=\d))(?P<count_last>\d+(?:\.\d+)?)\b  # week 12
    |(?P<number>\d+(?:\.\d+)?)
    |(?P<sign>[<>≤≥+])
    |(?P<word>[^\W\d_]+(?:\d[a-z]\b)?)  # The digit of HbA1c is no number.
    """,
    re.VERBOSE,
)
_ENDING = re.compile(r"(?:ies|ied|ing|ed|(?<=[sxh])es|(?<![su])s|e|y)$")
_SPELLING = re.compile(r"[ao](?=e)|(?<=o)u(?=r)")  # anaemia, oedema, tumour
_FILLERS = re.compile(
    r"""
    an?|the|of|in|on|at|to|for|from|by|with|and|or|as|per|was|were|who|s
    |groups?|arms?|cohorts?|patients?|participants?|subjects?|alone|only
    """,
    re.VERBOSE,
)
_SPELLINGS = {
    "no": "non not without",
    "mortality": "death deaths died dead",
    "female": "woman women",
    "male": "man men",
    "before": "pre",
    "after": "post",
    "+": "plus",
    "<": "≤ below",
    ">": "≥ above",
    "μg": "mcg ug",
    "1": "i one",
    "2": "ii two",
    "3": "iii three",
    "4": "iv four",
    "6": "six",
    "12": "twelve",
}
_SAME_AS = {other: word for word, others in _SPELLINGS.items() for other in others.split()}
_TIME_IN_WORDS = re.compile(rf"(?i)\b(one|two|three|four|six|twelve)(?=[- ]{_UNIT_OF_TIME}\b)")


@dataclass(frozen=True)
class Term:
    """One word, number or point in time."""

    text: str
    """A word's stem in lower case, a number's digits, or the unit of a time."""
    days: float | None = None
    """For a point in time, how long after the baseline it is."""
    is_capitals: bool = False
    """Whether it is written as initials are."""
    is_filler: bool = False
    """Whether it tells nothing apart, as `of` and `group` do. It may still give its letter to initials."""

    @property
    def is_number(self) -> bool:
        return self.text[0].isdigit()


def plain(label: str) -> str:
    """Return a label without its markup and footnote marks, on one line."""
    label = re.sub(r"<br ?/?>", " ", label)
    return " ".join(html.unescape(_MARKUP.sub("", label)).split())


@lru_cache(maxsize=2048)
def terms(name: str) -> tuple[Term, ...]:
    """Return the terms of a name in their order. A group's size, such as `n = 54`, is none."""
    text = unicodedata.normalize("NFKD", plain(name[:_MAX_CHARACTERS]))
    if not text.isascii():
        text = "".join(character for character in text if not unicodedata.combining(character))
    text = _GROUP_SIZE.sub(" ", text)
    text = _TIME_IN_WORDS.sub(lambda word: _SAME_AS[word[0].lower()], text)
    return tuple(_term(match) for match in _TERM.finditer(text))


def without_times(label: str) -> str:
    """Return a label without its points in time."""
    return _TERM.sub(lambda match: match[0] if _term(match).days is None else " ", label)


def _term(match: re.Match[str]) -> Term:
    if match["baseline"]:
        return Term("baseline", days=0)
    if match["after"]:
        return Term("after")
    if count := match["count"] or match["count_last"]:
        written_unit = (match["unit"] or match["unit_first"]).lower()
        unit = "min" if written_unit.startswith("min") else written_unit[0]
        return Term(unit, days=float(count) * _DAYS[unit])
    if match["number"]:
        return Term(f"{float(match['number']):g}")
    return _word_term(match[0])


@lru_cache(maxsize=8192)
def _word_term(word: str) -> Term:
    lower = word.casefold()
    is_capitals = sum(letter.isupper() for letter in word) > len(word) / 2
    if _FILLERS.fullmatch(lower) and word not in ("A", "S"):
        return Term(lower, is_filler=True)
    if is_capitals and len(word) <= _SHORTEST_STEM + 1 and lower not in _SAME_AS:
        return Term(word.removesuffix("s").casefold(), is_capitals=True)
    return Term(stem_of(lower), is_capitals=is_capitals)


def stem_of(word: str) -> str:
    """Return the text of the term for a word in lower case."""
    return _stem(_SAME_AS.get(word, word))


def _stem(word: str) -> str:
    """Return a word without its ending, and in one spelling."""
    if len(word) <= _SHORTEST_STEM:
        return word
    stem = _ENDING.sub("", _SPELLING.sub("", word).replace("z", "s"))
    return stem if len(stem) >= _SHORTEST_STEM - 1 else word
