"""Decide from the evidence whether a paper states a number, states another in its place, or neither.

The thresholds are in the unit of `pairings`.
"""

from dataclasses import replace
from itertools import islice

from citeproof.rules.manuscript.numbers.links import link
from citeproof.rules.manuscript.numbers.messages import verdict_on
from citeproof.rules.manuscript.numbers.model import ListedNumber, NumberVerdict
from citeproof.rules.manuscript.numbers.pairings import Pairing
from citeproof.rules.manuscript.numbers.search import WORDS_OF_ANOTHER_SUBJECT
from citeproof.rules.manuscript.numbers.words import subject_words

LEAST_TO_MATCH = 3.9
_LEAST_CONTEXT = 0.8
"""How much of that must come from other things than the number itself."""
_LEAST_WORDS = 0.1
_NUMBERS_WITHOUT_WORDS = 5.0
"""From this evidence on, numbers need no shared word, as an estimate with its interval does not."""
_NUMBERS_OF_ANY_TABLE = 2.0
"""Some row of a table has two given digits by chance."""
_LEAD_TO_OVERRULE = 1.0
"""A passage that says otherwise must fit better by this much to keep a number from being matched."""
_CLOSE = 3.0
"""Two pairings that are no further apart may be two prints of one result, as in the abstract and a table."""
_SHARE_OF_ANOTHER_SUBJECT = 0.25
_FACTOR_OF_ANOTHER_SUBJECT = 3
"""A draft is about another result if this share of its words are of that one alone, and this many times more of them
than of the result that has its numbers."""

_LEAST_TO_DIFFER = 4.5
_LEAST_COVERAGE_TO_DIFFER = 0.7
"""The share of a draft's words that make it the same statement, where no other numbers do."""
_LEAST_NUMBERS_TO_DIFFER = 4.0
_LEAD_TO_DIFFER = 0.35
"""How much better than any other result one must fit to be named as the right one."""
_CONTRARY_RESULTS = 3


def decide(number: ListedNumber, found: list[Pairing], *, has_unread: bool) -> NumberVerdict:
    """Return the verdict of the pairings that have a counterpart of the number, which come best first."""
    return _Decision(number, found, has_unread=has_unread).verdict()


class _Decision:
    def __init__(self, number: ListedNumber, found: list[Pairing], *, has_unread: bool) -> None:
        self._number = number
        self._reading = number.reading
        self._found = found
        self._has_unread = has_unread
        self._equal = [each for each in found if each.links[self._reading].agreement == "same"]
        self._supported = [each for each in self._equal if self._is_enough(each)]

    def verdict(self) -> NumberVerdict:
        match = next((each for each in self._supported if self._is_unopposed(each)), None)
        against = list(islice((each for each in self._found if self._stands_against(each, match)), _CONTRARY_RESULTS))
        if match and not against:
            return verdict_on(self._number, "matched", "", self._first_hand(match))
        if against and (difference := self._difference(against)):
            return difference
        near = next((each for each in self._found if each.links[self._reading].agreement == "doubtful"), None)
        if near and self._is_enough(near):
            return verdict_on(self._number, "unknown", "not_as_printed", near)
        return verdict_on(self._number, "unknown", "other_context" if self._equal else "not_found")

    def _is_enough(self, pairing: Pairing) -> bool:
        """Return whether there is enough evidence, and not all of it from numbers that may meet by chance."""
        numbers = pairing.numbers + min(pairing.companions, pairing.numbers / 2)
        has_words = pairing.words >= _LEAST_WORDS or numbers >= _NUMBERS_WITHOUT_WORDS
        if pairing.is_in_unnamed_row and pairing.numbers + pairing.companions <= _NUMBERS_OF_ANY_TABLE:
            return False
        context = pairing.score - pairing.evidence_of(self._reading)
        return has_words and pairing.score >= LEAST_TO_MATCH and context >= _LEAST_CONTEXT

    def _is_unopposed(self, pairing: Pairing) -> bool:
        return not pairing.objection and not any(self._is_the_subject(each, pairing) for each in self._found)

    def _is_the_subject(self, other: Pairing, match: Pairing) -> bool:
        """Return whether the draft's words are those of a result elsewhere, though its numbers are the match's."""
        if other.entry is match.entry or other.source != match.source or other.theirs.kind != match.theirs.kind:
            return False
        if other.numbers >= match.numbers or match.theirs.kind in ("setting", "p"):
            return False
        weight = match.search.paper.weight_of
        for_other = weight(subject_words(other.in_label - match.in_passage))
        for_match = weight(subject_words(match.in_passage - other.in_passage))
        least = max(WORDS_OF_ANOTHER_SUBJECT, _SHARE_OF_ANOTHER_SUBJECT * weight(subject_words(match.ours.label)))
        is_named = for_other >= max(least, _FACTOR_OF_ANOTHER_SUBJECT * for_match)
        is_another_value = other.links[self._reading].agreement == "other_value" and (
            match.theirs.kind == "estimate" or self._is_alike(other)
        )
        return is_named and is_another_value and not other.companions

    def _stands_against(self, other: Pairing, match: Pairing | None) -> bool:
        """Return whether a pairing says otherwise than the draft, and fits well enough to keep a match from holding."""
        printed, agreement = other.links[self._reading]
        # An estimate with its interval is one result wherever it is printed, and a table may say whose it is.
        is_same_result = agreement == "same" and other.numbers >= _NUMBERS_WITHOUT_WORDS and bool(other.theirs.cell)
        if other.score < (match.score - _CLOSE if match else LEAST_TO_MATCH) and not is_same_result:
            return False
        if agreement == "same":
            if other not in self._supported or not other.objection:
                return False
            if not match:
                return True
            is_plain = bool(other.objection.rival) and other.numbers >= match.numbers
            is_swap = other.companions > 0 and other.coverage >= _LEAST_COVERAGE_TO_DIFFER
            if is_plain and other.theirs.cell and other.score > match.score:
                return True
            if other.theirs.cell and match.names_row and other.score < match.score:
                return False  # Another cell happens to have the same value.
            if match.standing.is_confirmed:
                return other.score > match.score + _LEAD_TO_OVERRULE or (is_plain and is_swap)
            is_alike = is_same_result or other.coverage >= match.coverage / 2
            return (is_plain and is_alike) or other.score >= match.score
        if match and agreement in ("other_role", "other_measure") and other.numbers >= match.numbers:
            # Of two prints of a result, the one that names it decides.
            named = match.links[self._reading].printed
            if (named.role, named.measure) != (self._reading.role, self._reading.measure) and printed.role != "unknown":
                return self._says_otherwise(other)
        return (not match or other.score > self._score_to_overrule(match)) and self._says_otherwise(other)

    def _score_to_overrule(self, match: Pairing) -> float:
        """Return the score to beat. A number written twice and printed once proves only the place that it fits best."""
        if any(match.place_of(other) > match.place for other in match.claimants(match.links[self._reading].printed)):
            return match.score - match.evidence_of(self._reading)
        return match.score + _LEAD_TO_OVERRULE

    def _says_otherwise(self, pairing: Pairing) -> bool:
        """Return whether the paper's result stands where the draft's does, and is not what the draft says."""
        is_same = pairing.links[self._reading].agreement == "same"
        return not is_same and not self._is_taken(pairing) and not pairing.objection

    def _is_taken(self, pairing: Pairing) -> bool:
        """Return whether the draft has a result that shares no number with this one, too, in a place of its own."""
        claimants = [] if pairing.numbers else pairing.claimants(pairing.links[self._reading].printed)
        return any(pairing.place_of(other) + _LEAD_TO_OVERRULE > pairing.place for other in claimants)

    def _first_hand(self, match: Pairing) -> Pairing:
        """Return the match, or if the paper only cites it there, a place where it is the paper's own."""
        close = (each for each in self._supported if each.score >= match.score - _CLOSE and not each.objection)
        return next((each for each in close if not each.is_second_hand), match)

    def _difference(self, against: list[Pairing]) -> NumberVerdict | None:
        """Return that the number differs, if the paper plainly makes the same statement."""
        best = against[0]
        printed, agreement = best.links[self._reading]
        is_partly_equal = agreement == "other_value" and best.numbers > 0
        if best.score < (LEAST_TO_MATCH if is_partly_equal else _LEAST_TO_DIFFER) or agreement == "doubtful":
            return None
        if agreement == "same":
            return self._of_another_label(
                next((each for each in against if each.objection and each.objection.rival), best)
            )
        if agreement == "other_value":
            rivals = [each for each in against if each.links[self._reading].printed.value != printed.value]
            is_clear = all(each.score <= best.score - _LEAD_TO_DIFFER for each in rivals)
            # `2.325` is a decimal in one language, and thousands in another.
            is_copied = best.search.paper.text[slice(*printed.span)] == self._number.text
            if not is_clear or is_copied or not self._is_same_statement(best):
                return None
        return verdict_on(self._number, "differs", agreement, best)

    def _is_same_statement(self, pairing: Pairing) -> bool:
        """Return whether the other numbers, or else nearly all the words, show that only this value is another."""
        close = (each for each in self._supported if each.score > pairing.score - _CLOSE)
        if any(not each.objection or not each.objection.rival for each in close):
            return False  # The paper may say both.
        has_numbers = pairing.numbers + pairing.companions >= _LEAST_NUMBERS_TO_DIFFER
        has_words = pairing.coverage >= _LEAST_COVERAGE_TO_DIFFER and not self._has_unread
        return (has_numbers or has_words) and (pairing.numbers > 0 or (pairing.place > 0 and self._is_alike(pairing)))

    def _is_alike(self, pairing: Pairing) -> bool:
        """Return whether a number that shares nothing with its counterpart is at least written as the same thing."""
        ours = self._reading
        printed = pairing.links[ours].printed
        if any(each.role not in ("level", "p") and each not in pairing.links for each in pairing.ours.readings):
            return False
        if pairing.theirs.cell:
            return printed.role in (ours.role, "unknown") or ours.role in ("unknown", "quantity")
        is_same_unit = pairing.ours.units.get(ours) == pairing.theirs.units.get(printed)
        is_same_role = printed.role == ours.role and printed.measure == ours.measure
        return is_same_role and (is_same_unit or ours.role in ("mean", "median", "estimate"))

    def _of_another_label(self, pairing: Pairing) -> NumberVerdict | None:
        """Return that the number differs from that of the arm, row or time that the draft names."""
        if not pairing.objection or not pairing.objection.rival:
            return None
        if any(each.standing.is_confirmed and not each.objection for each in self._supported):
            return None
        if pairing.coverage < _LEAST_COVERAGE_TO_DIFFER / 2 and pairing.numbers < _LEAST_NUMBERS_TO_DIFFER:
            return None
        rival = pairing.objection.rival
        passage = pairing.objection.passage
        links = link(pairing.search.draft.sentence, pairing.ours, rival, passage)
        if self._reading not in links:
            return None
        named = replace(pairing, entry=pairing.search.paper.entry_at(passage.span[0]), theirs=rival, links=links)
        if all(each.agreement == "same" for each in links.values()):
            return None
        if links[self._reading].agreement == "same":  # Two arms may be of one size.
            return verdict_on(self._number, "matched", "", named)
        return verdict_on(self._number, "differs", "other_label", named)
