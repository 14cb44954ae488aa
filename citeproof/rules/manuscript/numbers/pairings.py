"""Weigh the evidence that a result of a draft is a particular result of a paper.

Evidence is counted in one unit. A word that only this passage has gives 1, and so does each digit of a number.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from citeproof.rules.manuscript.numbers.findings import Finding
from citeproof.rules.manuscript.numbers.links import Links, link
from citeproof.rules.manuscript.numbers.paper import Entry
from citeproof.rules.manuscript.numbers.passages import Passage
from citeproof.rules.manuscript.numbers.rivals import Objection, Standing, standing
from citeproof.rules.manuscript.numbers.search import Search, rarity
from citeproof.rules.manuscript.numbers.values import WHOLE, is_other_unit, is_rounding, is_whole, may_be_one_part
from citeproof.rules.manuscript.numbers.words import ROLES, Words, label_words, subject_words
from citeproof.rules.numbers import Reading

_FOR_ROUNDED = 0.8
"""The share that a number counts for if the paper has more places."""
_FOR_COMPANION = 0.6
"""The share that a number of the statement's other results counts for."""
_MOST_FOR_COMPANIONS = 5.0
_MOST_FOR_WORDS = 7.0
_FOR_LABEL = 0.4
"""What each word adds that goes with this very result on both sides."""
_MOST_FOR_LABEL = 2.0
_FOR_NEIGHBOUR = 0.3
_FOR_WHOLE_ROW_LABEL = 0.75
_FOR_SAME_ROLE = 0.5
_AGAINST_OTHER_VALUE = 1.0
_UNNAMED = ("unknown", "quantity")


@dataclass(eq=False)
class Pairing:
    """One result of a draft beside one of a paper."""

    search: Search
    source: int
    entry: Entry
    ours: Finding
    theirs: Finding
    links: Links
    companions: float
    """The evidence of the statement's other numbers that the passage has too."""

    @property
    def passage(self) -> Passage:
        return self.search.paper.passage(self.entry)

    @cached_property
    def numbers(self) -> float:
        """The evidence of the result's own numbers."""
        return sum(self.evidence_of(reading) for reading in self.links)

    def evidence_of(self, reading: Reading) -> float:
        """Return what one number adds. It adds as much with a wrong sign or role, which shows a slip and no chance."""
        printed, agreement = self.links[reading]
        if agreement == "other_value":
            is_misplaced = any(each.value == reading.value for each in self.theirs.readings)
            return rarity(reading) / 2 if is_misplaced and len(self.links) == 1 else 0
        if abs(printed.value) == abs(reading.value):
            return min(rarity(reading), rarity(printed))
        return 0 if agreement == "doubtful" else rarity(reading) * _FOR_ROUNDED

    @cached_property
    def _shared(self) -> tuple[float, float]:
        weight, share = self.search.shared(self.entry, self.search.draft.words)
        own_weight, own_share = self.search.shared(self.entry, self.ours.label)
        # A sentence may draw on several passages, each for one of its clauses.
        return weight, max(share, own_share * min(own_weight / 2, 1))

    @property
    def coverage(self) -> float:
        """The share of the draft's words that the passage has."""
        return self._shared[1]

    @property
    def words(self) -> float:
        """The evidence of the shared words. They count for less where the draft has many others."""
        return min(self._shared[0] * (0.5 + self.coverage), _MOST_FOR_WORDS * (0.5 + self.coverage / 2))

    @cached_property
    def place(self) -> float:
        """The evidence that it is this result of the passage, and no other."""
        return self.place_of(self.ours)

    def place_of(self, ours: Finding) -> float:
        """Return how well any result of the draft would fit the printed one's place."""
        label = self.search.spelt_out(self.theirs.label, self.passage.text)
        evidence = min(_FOR_LABEL * len(ours.label & label), _MOST_FOR_LABEL)
        for written, printed in ((ours.before, self.theirs.before), (ours.after, self.theirs.after)):
            for one, other in zip(written, printed, strict=False):
                if one != other:
                    break
                evidence += _FOR_NEIGHBOUR
        return evidence

    def claimants(self, printed: Reading) -> list[Finding]:
        """Return the draft's other results that have a printed number."""
        return [
            finding
            for finding in self.search.draft.findings
            if finding.value.result != self.ours.value.result
            and any(
                is_rounding(each.value, printed.value) and may_be_one_part(each, printed) for each in finding.readings
            )
        ]

    @cached_property
    def names_row(self) -> bool:
        """Whether the draft has the whole of a row's label beside its number."""
        words = label_words(self.theirs.cell.label) - ROLES if self.theirs.cell else frozenset()
        named = self.ours.label | self.ours.lead
        return any(map(str.isalpha, words)) and all(self.search.names(named, word, self.passage.text) for word in words)

    @cached_property
    def is_in_unnamed_row(self) -> bool:
        """Whether the printed result is in a row of which the draft has no word."""
        words = subject_words(label_words(self.theirs.cell.full_label)) if self.theirs.cell else frozenset()
        named = self.search.draft.terms
        return bool(words) and not any(self.search.names(named, word, self.passage.text) for word in words)

    @cached_property
    def in_label(self) -> Words:
        """Those of the words beside the draft's number that go with the printed one too."""
        return (self.ours.label - ROLES) & self.search.spelt_out(self.theirs.label, self.passage.text)

    @cached_property
    def in_passage(self) -> Words:
        """Those of them that are in the printed one's sentence or its table's caption."""
        words = self.theirs.label | self.entry.setting if self.theirs.cell else self.passage.words | self.theirs.label
        return (self.ours.label - ROLES) & self.search.spelt_out(words, self.passage.text)

    @cached_property
    def form(self) -> float:
        """The evidence that both are the same kind of number."""
        ours = self.ours.value
        if ours not in self.links:
            return 0
        theirs = self.links[ours].printed
        units = (self.ours.units.get(ours), self.theirs.units.get(theirs))
        agreements = [
            ours.role == theirs.role and ours.role not in _UNNAMED,
            bool(ours.measure) and ours.measure == theirs.measure,
            all(units) and not is_other_unit(*units),
        ]
        is_count_and_quantity = bool(units[1]) and not units[0] and is_whole(ours) and ours.role in ("unknown", *WHOLE)
        return -_AGAINST_OTHER_VALUE if is_count_and_quantity else _FOR_SAME_ROLE * sum(agreements)

    @cached_property
    def score(self) -> float:
        """All the evidence together."""
        others = sum(each.agreement == "other_value" for each in self.links.values())
        against = _AGAINST_OTHER_VALUE * min(others, len(self.links) - 1)
        row = _FOR_WHOLE_ROW_LABEL if self.names_row else 0
        return self.numbers + self.companions + self.words + self.place + self.form + row + self.search.topic - against

    @cached_property
    def standing(self) -> Standing:
        return standing(self.search, self.ours, self.theirs, self.passage)

    @property
    def objection(self) -> Objection | None:
        return self.standing.objection

    @cached_property
    def is_second_hand(self) -> bool:
        return self.passage.is_second_hand(self.search.paper.text, self.theirs)


def pairings(search: Search, source: int, ours: Finding) -> Iterator[Pairing]:
    """Yield a result of the draft beside each result of the likely passages that has a counterpart of its numbers."""
    for entry in search.candidates:
        passage = search.paper.passage(entry)
        for theirs in passage.findings:
            if links := link(search.draft.sentence, ours, theirs, passage):
                companions = _companions(search, links, passage)
                yield Pairing(search, source, entry, ours, theirs, links, companions)


def _companions(search: Search, links: Links, passage: Passage) -> float:
    taken = {each.printed.span for each in links.values()}
    evidence: dict[Decimal, float] = {}
    for reading, printed in search.shared_numbers(passage):
        if printed.span not in taken:
            size = abs(reading.value)
            weight = min(rarity(reading), rarity(printed)) / (1 if size == abs(printed.value) else 2)
            evidence[size] = max(weight, evidence.get(size, 0))
    own = {abs(reading.value) for reading in links}
    return min(_FOR_COMPANION * sum(evidence[size] for size in evidence if size not in own), _MOST_FOR_COMPANIONS)
