"""Find the words of a sentence that go with each of its values, as a table's labels go with its cells.

In `12 of 150 in the drug group and 31 of 148 with placebo`, `in the drug group` follows the first value. In
`death (RR 0.9) and infection (RR 0.3)`, `infection` comes before the second.
"""

import re
from dataclasses import dataclass
from itertools import pairwise

from citeproof.rules.binding.sentences import Result, Sentence
from citeproof.rules.binding.terms import plain
from citeproof.rules.numbers import Role
from citeproof.rules.numbers.terms import CI, IQR, MEASURES, RANGE, SD, SE, UNIT, P

_NAMING_ROLES: tuple[Role, ...] = ("time", "dose", "label", "quantity", "unknown")
"""A number in one of these roles may be part of a name: `60 mg group`, `type 2 diabetes`."""
_HIDDEN = "¤"

_STATISTIC = re.compile("|".join([CI, IQR, RANGE, SD, SE, P, *MEASURES.values(), r"\b[nN](?= ?=)"]))
_BRACKETS_OF_NUMBERS = re.compile(rf"[(\[][^()\[\]{_HIDDEN}]{{0,40}}(?:{_HIDDEN}[^()\[\]]{{0,160}})[)\]]|[(\[] *[)\]]")
_NUMBERS_WITH_THEIR_SIGNS = re.compile(rf"(?:[ ,;:=<>±/%–−-]|\b(?:to|of|out)\b){{0,12}}{_HIDDEN} ?%?")
_OWN_UNIT = re.compile(rf"^(?: ?%| ?{UNIT})")
_RESPECTIVELY = re.compile(r"\bresp(?:ectively\b|\.)")
_COMPARED = r"\b(?:vs?\b\.?|versus|than|against|(?:relative|(?:as\s)?compared|in\scomparison)\s(?:with|to))"
_SEPARATOR = re.compile(
    rf"""(
        [,;] | {_COMPARED} | ^or\b | \b(?:but|whereas|while|whilst|followed\ by|as\ well\ as)\b
        | (?<!group\ )(?<!arm\ ) \band\b (?!\ (?!in|the)\w+\ (?:group|arm)\b)  # But not `diet and exercise group`
        | (?:(?<=group\ )|(?<=arm\ )) and\b
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_CLOSES_AN_ASIDE = re.compile(rf"^ ?, (?=(?:in|with|for|among) [^,;()]{{1,60}}?(?: {_COMPARED}| and$|\)|\.$))")
"""The last comma of `51 days, IQR 28-69, in the drug group versus`."""
_WORD = re.compile(r"[^\W_]")


@dataclass(frozen=True)
class Phrase:
    """The words between two separators, such as commas, `and` or `versus`."""

    words: str
    separator: str
    """What comes before it, or nothing for the first of a stretch."""

    @property
    def is_compared(self) -> bool:
        """Whether it follows `versus`, `than` or the like."""
        return bool(re.match(_COMPARED, self.separator))


@dataclass(frozen=True)
class Run:
    """Values that follow one another with only a separator between them, as in `12% vs 31%`. Most are alone."""

    values: tuple[Result, ...]
    before: tuple[Phrase, ...]
    """The phrases since the run before, without the one that goes with that run."""
    after: tuple[Phrase, ...]
    """The phrases up to the next run. The first goes with this one, and may have no words."""
    is_compared: bool
    """Whether `versus` or the like joins its values."""
    is_respective: bool
    """Whether `respectively` is said of it."""


def runs(sentence: Sentence, values: list[Result]) -> list[Run]:
    """Return these values of a sentence in runs, each with the phrases around it."""
    edges = [sentence.start, *(edge for value in values for edge in value.value.span), sentence.end]
    hidden = _with_numbers_hidden(sentence)
    gaps = [
        _words(hidden[start - sentence.start : end - sentence.start])
        for start, end in zip(edges[::2], edges[1::2], strict=True)
    ]
    starts = [index for index in range(len(values)) if not index or not _only_joins(gaps[index])]

    found = []
    for first, last in pairwise([*starts, len(values)]):
        before = _phrases(gaps[first])
        after = _phrases(gaps[last])
        if first and len(before) > 1:
            before = before[1:]
        if last < len(values) and len(after) == 1:
            after = [Phrase("", "")]  # With no separator, the words lead up to the next value.
        joins = " ".join(gaps[first + 1 : last])
        is_respective = bool(_RESPECTIVELY.search(sentence.between(edges[2 * first], sentence.end)))
        is_compared = bool(re.search(_COMPARED, joins))
        found.append(Run(tuple(values[first:last]), tuple(before), tuple(after), is_compared, is_respective))
    return found


def listed_after(run: Run) -> list[str]:
    """Return a phrase for each value, if they follow the run in its order: `in the drug and placebo groups`."""
    items: list[str] = []
    for phrase in run.after:
        words, *rest = _RESPECTIVELY.split(phrase.words)
        if phrase.separator == ";":
            break
        if _WORD.search(words):
            items += re.split(r" and ", words)
        if items and (rest or re.search(r"\b(?:groups|arms)\b", words)):
            return items if len(items) == len(run.values) > 1 else []
    return items if run.is_respective and len(items) == len(run.values) > 1 else []


def has_words(phrase: Phrase) -> bool:
    """Return whether a phrase has a letter or a digit."""
    return bool(_WORD.search(phrase.words))


def _with_numbers_hidden(sentence: Sentence) -> str:
    characters = list(sentence.words)
    for result in sentence.results:
        for reading in result.readings:
            if reading.role in _NAMING_ROLES:
                continue
            for index in range(reading.span[0], min(reading.span[1], sentence.end)):
                characters[index - sentence.start] = _HIDDEN
    return "".join(characters)


def _words(gap: str) -> str:
    """Return the text between two values without the statistics in it."""
    gap = re.sub(f"{_HIDDEN}+", _HIDDEN, plain(gap))
    gap = _STATISTIC.sub("", _OWN_UNIT.sub("", gap))
    for _ in ("inner brackets", "outer brackets"):
        gap = _BRACKETS_OF_NUMBERS.sub("", gap)
    gap = _NUMBERS_WITH_THEIR_SIGNS.sub(" ", gap)
    return " ".join(_OWN_UNIT.sub("", gap).split())


def _only_joins(gap: str) -> bool:
    return bool(_SEPARATOR.search(gap)) and ";" not in gap and not _WORD.search(_SEPARATOR.sub("", gap))


def _phrases(gap: str) -> list[Phrase]:
    first, *rest = _SEPARATOR.split(_CLOSES_AN_ASIDE.sub("", gap))
    phrases = [Phrase(first.strip(), "")]
    for separator, words in zip(rest[::2], rest[1::2], strict=True):
        phrases.append(Phrase(words.strip(), separator.lower()))
    return phrases
