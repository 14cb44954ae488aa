"""Give each result of a sentence or a table the words that say what it is of. Drafts and papers are read alike."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from citeproof.rules.binding.phrases import Phrase, Run, has_words, listed_after, runs
from citeproof.rules.binding.sentences import Result, Sentence
from citeproof.rules.manuscript.numbers.words import Words, label_words, terms_in_order, with_roles, words_in_order
from citeproof.rules.numbers import Reading, Role
from citeproof.rules.numbers.results import FIRST_ENDS
from citeproof.rules.numbers.terms import UNIT
from citeproof.rules.tables.model import Cell

Kind = Literal["share", "estimate", "size", "setting", "p", "statistic", "amount"]
"""Only results of one kind can be mistaken for each other."""

_KINDS: dict[str, Kind] = {
    "count": "share",
    "percent": "share",
    "estimate": "estimate",
    "n": "size",
    "denominator": "size",
    "time": "setting",
    "dose": "setting",
    "p": "p",
    "statistic": "statistic",
}
_NAMES_ONLY = ("year", "citation", "label", "level")
NAMING_ROLES: tuple[Role, ...] = ("time", "dose", "label")
_NEIGHBOURS = 3
_REACH = 60
"""How many characters beside a result hold its neighbours and its unit."""
_TOKEN = re.compile(r"[^\W\d_]+|[<>]")
_NOUN = re.compile(r" [a-z]+")
_LAST_ARM = re.compile(r"(?:er|\bless|\bmore)\b.*? (?:with|in|among|for|on|after) (.*)")
"""The words for the first of two compared arms: `was lower with tea`."""
_LEADS_TO_VALUES = re.compile(r"(?<=\w) with\b.* of\W*$")
"""The end of `moths and beetles with lethal doses of`, which holds for each item."""
_TAG = re.compile(r"</?[a-z]+>")
_UNIT = re.compile(rf"[ -]?({UNIT})")
_FRONTED = re.compile(r"(?i)(?:^|(?<=[,;]))\W*(?:(?:as |when )?compared (?:with|to)|relative to|versus) ([^,]{1,60}),")
"""`Compared with placebo, tea ...` names the arms in the other order than their values."""
_YEAR = re.compile(r"(?:19|20)\d\d")


@dataclass(eq=False)
class Finding:
    """One result, with the words that go with it."""

    readings: tuple[Reading, ...]
    value: Reading
    label: Words = frozenset()
    """The words that tell it from the other results of its sentence or table."""
    lead: Words = frozenset()
    """The words with which its sentence opens, which may hold for all its results."""
    own: Words = frozenset()
    """Those of its label that surely hold for it alone."""
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    """The next few words on either side, the nearest first."""
    units: dict[Reading, str] = field(default_factory=dict)
    cell: Cell | None = None
    """For a paper's result, its cell."""
    is_in_table: bool = False
    """For a draft's result, whether it is in a cell."""

    @property
    def kind(self) -> Kind:
        return _kind(self.value)

    @property
    def has_interval(self) -> bool:
        return any(reading.role in FIRST_ENDS for reading in self.readings)


def _kind(value: Reading) -> Kind:
    return _KINDS.get(value.role, "amount")


def findings_in(sentence: Sentence) -> list[Finding]:
    """Return the findings of a sentence in their order."""
    results = [result for result in sentence.results if result.value.role not in _NAMES_ONLY]
    by_kind: dict[Kind, list[Result]] = defaultdict(list)
    for result in results:
        by_kind[_kind(result.value)].append(result)
    labels = {result: label for alike in by_kind.values() for result, label in _labels(sentence, alike)}

    values = [result.value.span[0] for result in results if _kind(result.value) != "setting"]
    opening = sentence.between(sentence.start, min(values, default=sentence.end))
    lead = label_words(_FRONTED.sub("", opening))
    return [_finding(sentence, result, labels[result], lead) for result in results]


def named_in_order(sentence: Sentence, naming: tuple[Role, ...] = NAMING_ROLES) -> list[str]:
    """Return a sentence's words in the order in which its values follow them, with its numbers in these roles."""
    text = sentence.words
    for result in sentence.results:
        for reading in result.readings:
            if reading.role not in naming and not _YEAR.fullmatch(sentence.between(*reading.span)):
                start, end = (edge - sentence.start for edge in reading.span)
                text = text[:start] + " " * (end - start) + text[end:]
    if fronted := _FRONTED.search(text):
        text = f"{text[: fronted.start()]} {text[fronted.end() :]} {fronted[1]}"
    return with_roles(terms_in_order(text))


def is_fronted(text: str) -> bool:
    """Return whether a sentence names its arms in the other order than their values."""
    return bool(_FRONTED.search(text))


def _finding(sentence: Sentence, result: Result, label: tuple[Words, Words], lead: Words) -> Finding:
    subject, own = label
    start, end = result.value.span
    before = _TOKEN.findall(_TAG.sub("", sentence.between(start - _REACH, start)).lower())
    after = _TOKEN.findall(_TAG.sub("", sentence.between(end, end + _REACH)).lower())
    if result.value.role in ("n", "unknown") and (noun := _NOUN.match(sentence.between(end, end + _REACH))):
        own |= label_words(noun[0])
    units = {}
    for reading in result.readings:
        if unit := _UNIT.match(sentence.between(reading.span[1], reading.span[1] + _REACH)):
            units[reading] = unit[1]
    nearest_first = tuple(reversed(before[-_NEIGHBOURS:]))
    return Finding(
        readings=result.readings,
        value=result.value,
        label=subject | own,
        lead=lead,
        own=own,
        before=nearest_first,
        after=tuple(after[:_NEIGHBOURS]),
        units=units,
    )


def _labels(sentence: Sentence, alike: list[Result]) -> Iterator[tuple[Result, tuple[Words, Words]]]:
    """Yield each result's subject and own words. One that has no words before it goes on with the last subject."""
    subject: Words = frozenset()
    for position, run in enumerate(runs(sentence, alike)):
        shared, own = _shared_and_own(run, is_first=not position)
        if any(words_in_order(phrase.words) for phrase in run.before) or not position:
            subject = shared
        for result, words in zip(run.values, own, strict=True):
            yield result, (subject, words)


def _shared_and_own(run: Run, *, is_first: bool) -> tuple[Words, list[Words]]:
    """Return the words that hold for all values of a run, and those of each."""
    count = len(run.values)
    before = [phrase for phrase in run.before if has_words(phrase)]
    after = label_words(run.after[0].words)
    uncompared = [phrase for phrase in before if not phrase.is_compared]
    if count == 1:
        # In `more with tea (12%) than with placebo (31%)`, the comparison leads up to the second value.
        return _joined(uncompared if is_first else uncompared + before[-1:]), [after]
    if listed := listed_after(run):
        return _joined(before), [label_words(item) for item in listed]

    compared = [phrase for phrase in before if phrase.is_compared]
    ends = [end for end, phrase in enumerate(before, 1) if phrase.separator == "and" and end >= count]
    # `active against moths and beetles at 56 and 97, respectively` compares nothing.
    is_list = run.is_respective and ends and not any(phrase.is_compared for phrase in before[ends[-1] - 1 :])
    if compared and uncompared and count == len(("one", "other")) and not is_list:
        # `lower with tea than with placebo (12% vs 31%)`
        preceding = before[max(before.index(compared[-1]) - 1, 0)]
        arm = _LAST_ARM.search(preceding.words) if not preceding.is_compared else None
        first = (label_words(arm[1]) if arm else None) or _joined(uncompared)
        return _joined(uncompared) - first, [first, label_words(compared[-1].words)]
    if ends and (run.is_respective or (ends[-1] == len(before) and not after)):
        # `The rates with tea and placebo were 12% and 31%`
        start = ends[-1] - count
        items = [each.words for each in before[start : ends[-1]]]
        tail = _LEADS_TO_VALUES.search(items[-1])
        of_all = label_words(tail[0] if tail else "")
        items[-1] = _LEADS_TO_VALUES.sub("", items[-1])
        return _joined(before[:start] + before[ends[-1] :]) | of_all, [label_words(item) for item in items]
    following = [phrase for phrase in run.after if label_words(phrase.words)][:count]
    if len(following) == count and following[-1].is_compared:
        # `12% vs 31% with tea versus placebo`
        return _joined(before), [label_words(phrase.words) for phrase in following]
    return _joined(before) | after, [frozenset()] * count


def _joined(phrases: list[Phrase]) -> Words:
    return frozenset().union(*(label_words(phrase.words) for phrase in phrases))
