"""Find the few passages of a paper that may be the source of a statement, and weigh what they share with it."""

import heapq
import re
from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import product

from citeproof.rules.manuscript.numbers.findings import NAMING_ROLES, findings_in, named_in_order
from citeproof.rules.manuscript.numbers.listing import NEVER_LISTED, read_statement
from citeproof.rules.manuscript.numbers.model import Span, Statement
from citeproof.rules.manuscript.numbers.paper import Entry, Paper
from citeproof.rules.manuscript.numbers.passages import Passage
from citeproof.rules.manuscript.numbers.values import is_rounding, last_place
from citeproof.rules.manuscript.numbers.words import (
    ABBREVIATION,
    ROLES,
    Words,
    label_words,
    subject_words,
    words_abbreviated,
    words_in_order,
)
from citeproof.rules.numbers import Reading

_CLOSEST = 5
"""How many passages are read for the statement as a whole."""
_CLOSEST_WITH_A_NUMBER = 3
"""How many more are read for each of its numbers, and for the words that the best lacks."""
_SHARE_OF_BEST = 0.55
"""A passage that shares less than this part of what the best does is not read."""
WORDS_OF_ANOTHER_SUBJECT = 0.4
"""The weight of words from which a statement may be about another result than its numbers are."""
_SHARE_OF_SETTING = 0.5
"""What a word counts for that stands only in a heading, a caption, the title or the sentence before."""
_FEWEST_WORDS_OF_A_TOPIC = 3
_USUAL_SHARE_KNOWN = 0.55
"""The share of a sentence's words that any paper of its field has."""
_MOST_FOR_TOPIC = 0.5
_WORDS_REACH = 40
_USUAL_VALUES = frozenset({"0.05", "0.01", "0.001", "0.0001", "100", "0"})
_RARITY_BY_DIGITS = (0.5, 1.0, 2.0, 3.25, 4.5)
_FLOAT_MARGIN = 1.000001
_HEADS_A_SIZE = re.compile(
    r"(?i)\W*(?:(?:total|n|no|number|of|sample|size|participants|patients|subjects|randomi[sz]ed|enrolled)\b\W*)+"
)
_SAYS_A_SIZE = "participants enrolled randomised"
"""The words with which a paper gives what a draft's table heads `N` or `Sample size`."""


@lru_cache(maxsize=1024)
def rarity(reading: Reading) -> float:
    """Return how unlikely it is that a passage has a number by chance. Each digit makes it less likely."""
    if f"{abs(reading.value):f}" in _USUAL_VALUES:
        return _RARITY_BY_DIGITS[1]
    value = reading.value.normalize() if reading.value.as_tuple().exponent == 0 else reading.value
    digits = len(value.as_tuple().digits)
    zeros = len(reading.value.as_tuple().digits) - digits
    by_digits = _RARITY_BY_DIGITS[min(digits, len(_RARITY_BY_DIGITS) - 1)]
    return by_digits + min(zeros, 2) / 2


class Draft:
    """One statement, read once for all the papers that it cites."""

    def __init__(self, statement: Statement) -> None:
        self.statement = statement
        self.sentence = read_statement(statement)
        column = _SAYS_A_SIZE if _HEADS_A_SIZE.fullmatch(statement.column) else statement.column
        self.text = " ".join([statement.row, column, self.sentence.words])
        self.findings = findings_in(self.sentence)
        for finding in self.findings:
            finding.label |= label_words(statement.row) | label_words(column)
            finding.is_in_table = statement.is_cell
        self.readings = [each for found in self.findings for each in found.readings if each.role not in NEVER_LISTED]
        self.order = named_in_order(self.sentence)
        self.order_with_doses = named_in_order(self.sentence, (*NAMING_ROLES, "quantity"))
        self.terms = label_words(self.text).union(self.order)
        self.words = frozenset(word for word in self.terms if not word[0].isdigit()) - ROLES
        # The cited paper may be a review, with a row for the `Ding et al. (2013)` that the sentence is about.
        cited = (statement.text[slice(*span)] for span in statement.citations)
        self.terms = self.terms.union(*(label_words(each) for each in cited if each[:1].isalpha()))

    def before(self, reading: Reading) -> str:
        """Return the words that lead up to a number."""
        return self.sentence.between(reading.span[0] - _WORDS_REACH, reading.span[0])


class Search:
    """One statement beside one paper."""

    def __init__(self, draft: Draft, paper: Paper) -> None:
        self.draft = draft
        self.paper = paper
        self._own_meanings = paper.abbreviations(draft.text)
        self._shared: dict[tuple[Entry, Words], tuple[float, float]] = {}
        self._numbers: dict[Passage, list[tuple[Reading, Reading]]] = {}
        self._meanings: dict[str, dict[str, Words]] = {}
        self._credits: dict[Entry, dict[str, float]] = {}

    @cached_property
    def candidates(self) -> list[Entry]:
        """The passages that share most with the statement, and the best that have each of its numbers."""
        scores = self._word_scores.copy()
        holders = []
        for reading in self.draft.readings:
            size = float(abs(reading.value))
            margin = float(last_place(reading.value, self.draft.before(reading))) / 2 * _FLOAT_MARGIN
            rounded = self.paper.entries_with(size - margin, size + margin)
            exact = self.paper.entries_with(size / _FLOAT_MARGIN, size * _FLOAT_MARGIN)
            holders.append(rounded)
            for entry in rounded:
                scores[entry] = scores.get(entry, 0) + rarity(reading) / (1 if entry in exact else 2)

        def best(count: int, entries: Iterable[Entry]) -> list[Entry]:
            return heapq.nlargest(count, entries, key=lambda entry: (scores[entry], -entry.span[0]))

        found = best(_CLOSEST, scores)
        if not found:
            return []
        least = scores[found[0]] * _SHARE_OF_BEST
        found = [entry for entry in found if scores[entry] >= least]
        for entries in holders:
            ranked = best(_CLOSEST_WITH_A_NUMBER, entries)
            found += [entry for entry in ranked if scores[entry] >= scores[ranked[0]] * _SHARE_OF_BEST]
        return list(dict.fromkeys(found + self._of_other_subjects(found[0])))

    def _of_other_subjects(self, best: Entry) -> list[Entry]:
        """Return the results that have most of the statement's words that the best passage lacks."""
        lacking = subject_words(self._indexed_words - best.words)
        weights = {
            entry: weight
            for entry in self._word_scores
            if (weight := self.paper.weight_of(entry.words & lacking)) >= WORDS_OF_ANOTHER_SUBJECT
            and self.paper.has_result(entry)
        }
        return heapq.nlargest(_CLOSEST_WITH_A_NUMBER, weights, key=lambda each: weights[each] + self._word_scores[each])

    @cached_property
    def topic(self) -> float:
        """The evidence, for or against, that the statement is about this paper at all: whether it has its words."""
        words = subject_words(self.draft.words)
        if len(words) < _FEWEST_WORDS_OF_A_TOPIC:
            return 0
        evidence = 2 * (self.paper.share_known(words) - _USUAL_SHARE_KNOWN)
        return max(-_MOST_FOR_TOPIC, min(evidence, _MOST_FOR_TOPIC))

    def closest(self) -> Span | None:
        """Return the sentence or row that shares most words with the statement."""
        scores = self._word_scores
        entries = [entry for entry in scores if not entry.is_heading and entry.words & self._indexed_words]
        # A long passage shares more by chance.
        best = max(entries, key=lambda entry: scores[entry] / (len(entry.words) + 20) ** 0.25, default=None)
        return best.span if best else None

    @cached_property
    def _indexed_words(self) -> Words:
        return frozenset(words_in_order(self.draft.text)).union(*self._own_meanings.values())

    @cached_property
    def _word_scores(self) -> dict[Entry, float]:
        scores: dict[Entry, float] = {}
        for entry in self.paper.entries:
            if shared := entry.words & self._indexed_words:
                in_setting = (entry.setting & self._indexed_words) - shared
                scores[entry] = self.paper.weight_of(shared) + _SHARE_OF_SETTING * self.paper.weight_of(in_setting)
        return scores

    def shared(self, entry: Entry, words: Words) -> tuple[float, float]:
        """Return the weight of those of the statement's words that a passage has, and its share of them all."""
        if (entry, words) not in self._shared:
            credit = self._credit(entry)
            known = sorted(words & self.draft.words)
            weight = sum(self.paper.weight(word) * credit[word] for word in known)
            whole = sum(map(self.paper.weight, known))
            self._shared[entry, words] = (weight, weight / whole if whole else 0)
        return self._shared[entry, words]

    def _credit(self, entry: Entry) -> dict[str, float]:
        """Return how far a passage has each of the statement's words, from 0 to 1."""
        if entry not in self._credits:
            passage = self.paper.passage(entry)
            own = self.spelt_out(passage.words, passage.text)
            credit = dict.fromkeys(self.draft.words, 0.0)
            credit.update(dict.fromkeys(self.draft.words & (entry.setting | self.paper.title), _SHARE_OF_SETTING))
            credit.update(dict.fromkeys(self.draft.words & own, 1.0))
            self._credits[entry] = credit
        return self._credits[entry]

    def shared_numbers(self, passage: Passage) -> list[tuple[Reading, Reading]]:
        """Return each number of the statement with each of a passage that it rounds, whatever their roles."""
        if passage not in self._numbers:
            printed = [each for finding in passage.findings for each in finding.readings if each.role != "level"]
            pairs = product(self.draft.readings, printed)
            self._numbers[passage] = [pair for pair in pairs if is_rounding(abs(pair[0].value), abs(pair[1].value))]
        return self._numbers[passage]

    def names(self, words: Words, word: str, text: str) -> bool:
        """Return whether some of the statement's words name a word of the paper's text, in full or abbreviated."""
        if word in words or any(
            short in words and word in meaning for short, meaning in self._meanings_in(text).items()
        ):
            return True
        meaning = self.paper.abbreviations(text).get(word, frozenset())
        return 2 * len(meaning & words) > len(meaning)

    def spelt_out(self, words: Words, text: str) -> Words:
        """Return the paper's words for something, with the long form of each abbreviation and the draft's short one."""
        meanings = self.paper.abbreviations(text)
        words = words.union(*(meanings[word] for word in words if word in meanings))
        return words | {short for short, meaning in self._meanings_in(text).items() if meaning <= words}

    def _meanings_in(self, text: str) -> dict[str, Words]:
        """Return what the statement's abbreviations stand for, by the paper's definition or by this text's initials."""
        if text not in self._meanings:
            by_initials = {
                word: meaning
                for short in ABBREVIATION.findall(self.draft.text)
                if (meaning := words_abbreviated(short, text))
                for word in label_words(short)
                if word.isalpha()
            }
            self._meanings[text] = by_initials | self._own_meanings
        return self._meanings[text]
