"""Lay one result of a draft beside one of a paper, and link each number to its counterpart."""

import re
from collections.abc import Callable
from typing import NamedTuple

from citeproof.rules.binding.sentences import Sentence
from citeproof.rules.manuscript.numbers.findings import Finding
from citeproof.rules.manuscript.numbers.passages import Passage
from citeproof.rules.manuscript.numbers.values import (
    WHOLE,
    Agreement,
    compare_roles,
    compare_values,
    is_other_unit,
    is_whole,
    may_be_one_part,
)
from citeproof.rules.numbers import Reading, Role
from citeproof.rules.numbers.results import FIRST_ENDS, SECOND_ENDS

ENDS = (*FIRST_ENDS, *SECOND_ENDS)
_UNNAMED: tuple[Role, ...] = ("unknown", "quantity", "percent", "n", "time", "dose")
_VALUES: tuple[Role, ...] = ("unknown", "quantity", "percent", "estimate", "mean", "median")
_SIGNED = (*_VALUES, *ENDS)
_WORDS_REACH = 40
_LEAST_TO_BE_ROUNDED = 10
_SPEAKS_OF_A_SHARE = re.compile(r"(?i)%|\b(?:per ?cent|proportion|share|prevalence|rate)")
_NAMES_A_FALL = re.compile(r"(?i)\b(?:reduc|decreas|declin|los[st]\b|fell|drop)")
_SPEAKS_OF_A_FALL = re.compile(
    rf"{_NAMES_A_FALL.pattern}|\b(?:lower|less|losing|fall|fewer|short|improv|negativ|invers)"
)


class Link(NamedTuple):
    """The printed counterpart of a draft's number."""

    printed: Reading
    agreement: Agreement


Links = dict[Reading, Link]


def link(draft: Sentence, ours: Finding, theirs: Finding, passage: Passage) -> Links:
    """Return the counterpart of each number that has one."""
    # In `fell by 2.1 (95% CI −3.0 to −1.2)`, only the value has its minus in words.
    negations = ((), _SIGNED, _VALUES) if _may_be_negated(draft, ours, theirs) else ((),)
    return max((_Linker(draft, ours, theirs, passage, negated).links() for negated in negations), key=_count_same)


def _count_same(links: Links) -> int:
    return sum(each.agreement == "same" for each in links.values())


def _may_be_negated(draft: Sentence, ours: Finding, theirs: Finding) -> bool:
    """Return whether one says `fell by 2.1` where the other has −2.1.

    A named measure, such as an MD, keeps its sign. So does a number that follows the paper's very words.
    """
    written = ours.value
    printed = theirs.value
    if ours.before and ours.before == theirs.before:
        return False
    if printed.value >= 0:
        return written.value < 0 and printed.direction == "down" and not printed.is_signed
    near = draft.between(written.span[0] - _WORDS_REACH, written.span[1] + _WORDS_REACH)
    is_fall = written.direction == "down" or (not written.direction and bool(_NAMES_A_FALL.search(near)))
    return is_fall and not written.is_signed and not written.measure


class _Linker:
    def __init__(
        self, draft: Sentence, ours: Finding, theirs: Finding, passage: Passage, negated: tuple[Role, ...]
    ) -> None:
        """The printed numbers in the roles `negated` are compared with the other sign."""
        self._draft = draft
        self._ours = ours
        self._theirs = theirs
        self._passage = passage
        self._negated = negated

    def links(self) -> Links:
        """Link equal numbers first, and then those that are the same part of the result."""
        links: Links = {}
        free = [each for each in self._theirs.readings if each.role != "level"]
        tests: list[Callable[[Reading, Reading], bool]] = [self._is_equal_part, self._is_equal_unnamed, self._is_part]
        for belongs in tests:
            for ours in self._ours.readings:
                if ours in links or ours.role == "level":
                    continue
                if theirs := next((each for each in free if belongs(ours, each)), None):
                    free.remove(theirs)
                    links[ours] = Link(theirs, self._agreement(ours, theirs))
        return links

    def _values(self, ours: Reading, theirs: Reading) -> Agreement:
        before = self._draft.between(ours.span[0] - _WORDS_REACH, ours.span[0])
        return compare_values(ours, theirs, before, is_negated=theirs.role in self._negated)

    def _is_equal(self, ours: Reading, theirs: Reading) -> bool:
        sizes = sorted((abs(ours.value), abs(theirs.value)))
        if sizes[1] > 2 * sizes[0]:  # No rounding goes so far, and this is quick to see.
            return False
        return self._values(ours, theirs) in ("same", "other_sign", "other_comparison")

    def _is_equal_part(self, ours: Reading, theirs: Reading) -> bool:
        if not self._is_equal(ours, theirs):
            return False
        if ours.role in ENDS and theirs.role in ENDS:
            # A minus that is lost, or given in words, turns the lower limit into the upper.
            is_turned = theirs.role in self._negated or ours.is_result_signed != theirs.is_result_signed
            if is_turned or _sizes_of_ends(self._ours) == _sizes_of_ends(self._theirs):
                return abs(ours.value) not in _sizes_of_ends(self._theirs) or abs(ours.value) == abs(theirs.value)
        if ours.role == "unknown" and len(self._ours.readings) > 1 and theirs is not self._theirs.value:
            return False  # The 2 of `2 (2.0)` is not the percentage of `8 (2.0)`.
        return self._may_be_one_part(ours, theirs)

    def _is_equal_unnamed(self, ours: Reading, theirs: Reading) -> bool:
        """Return whether a number that one side leaves unnamed is the other's, as its companions show."""
        if not self._is_equal(ours, theirs):
            return False
        if (ours.is_percent and theirs.role in WHOLE) or (theirs.is_percent and ours.role in WHOLE):
            return False
        if ours.role in _UNNAMED and len(self._ours.readings) == 1 and theirs is not self._theirs.value:
            own = [each for result in self._draft.results for each in result.readings if _is_beside(each, ours)]
            is_end = theirs.role in ENDS
            partners = [each for each in self._theirs.readings if each is not theirs and (each.role in ENDS) == is_end]
            return any(self._is_equal(one, other) for one in own for other in partners)
        if theirs.role in _UNNAMED and len(self._theirs.readings) == 1:
            printed = [each for found in self._passage.findings for each in found.readings if _is_beside(each, theirs)]
            partners = [each for each in self._ours.readings if each is not ours]
            return any(self._is_equal(one, other) for one in partners for other in printed)
        return False

    def _is_part(self, ours: Reading, theirs: Reading) -> bool:
        if ours.role in ENDS and theirs.role in ENDS:
            return True
        are_values = ours is self._ours.value and theirs is self._theirs.value
        return self._may_be_one_part(ours, theirs) and (are_values or "unknown" not in (ours.role, theirs.role))

    def _may_be_one_part(self, ours: Reading, theirs: Reading) -> bool:
        """Return whether two numbers may be one part of a result. Only a table leaves out a percent sign."""
        if theirs.is_percent and self._is_bare(ours) and not _SPEAKS_OF_A_SHARE.search(self._draft.words):
            return False
        is_measured = theirs.role in ("mean", "median", "estimate") and not theirs.is_percent
        return may_be_one_part(ours, theirs) and not (ours.role == "percent" and is_measured and not self._theirs.cell)

    def _is_bare(self, ours: Reading) -> bool:
        """Return whether a number of prose is a whole one, with no role, unit or other part."""
        is_alone = len(self._ours.readings) == 1 and not self._ours.is_in_table
        return ours.role == "unknown" and is_whole(ours) and is_alone and ours not in self._ours.units

    def _is_counted(self, ours: Reading) -> bool:
        """Return whether a number is too plain to be a rounding: `one` is not 0.74, nor `3` 2.6."""
        is_word = not any(map(str.isdigit, self._draft.between(*ours.span)))
        return self._is_bare(ours) and (is_word or abs(ours.value) < _LEAST_TO_BE_ROUNDED)

    def _agreement(self, ours: Reading, theirs: Reading) -> Agreement:
        values = self._values(ours, theirs)
        if values == "same" and self._is_counted(ours) and ours.value != abs(theirs.value):
            return "doubtful"
        if values == "other_sign" and ours.value > 0 and self._may_say_fall(ours):
            return "doubtful"
        if values != "same":
            return values
        if is_other_unit(self._ours.units.get(ours), self._theirs.units.get(theirs)):
            return "other_unit"
        if not self._negated and {ours.direction, theirs.direction} == {"up", "down"} and ours is self._ours.value:
            return "doubtful" if ours.measure or theirs.measure else "other_sign"
        if ours.role in ENDS and _level(self._ours) and _level(self._theirs) not in (None, _level(self._ours)):
            return "other_role"
        return compare_roles(ours, theirs, lambda: self._passage.measures)

    def _may_say_fall(self, ours: Reading) -> bool:
        """Return whether the draft may give the minus in words that the reader of numbers does not follow."""
        is_unsigned = not ours.is_result_signed and ours.direction != "up"
        return is_unsigned and bool(_SPEAKS_OF_A_FALL.search(self._draft.words))


def _is_beside(one: Reading, other: Reading) -> bool:
    return one is not other and abs(one.span[0] - other.span[0]) <= _WORDS_REACH


def _sizes_of_ends(finding: Finding) -> set[object]:
    return {abs(each.value) for each in finding.readings if each.role in ENDS}


def _level(finding: Finding) -> object:
    return next((each.value for each in finding.readings if each.role == "level"), None)
