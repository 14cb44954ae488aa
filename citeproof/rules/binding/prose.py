"""Say what a quote in prose prints each entered number as: in which role, of which result, and for which arm."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from citeproof.rules.binding.cited import is_cited
from citeproof.rules.binding.labels import says_adjusted
from citeproof.rules.binding.names import role_named
from citeproof.rules.binding.prose_arms import ArmsInSentence, Owner
from citeproof.rules.binding.prose_subjects import other_subject
from citeproof.rules.binding.roles import judge
from citeproof.rules.binding.sentences import Result, Sentence, sentences_around
from citeproof.rules.binding.verdicts import Verdict
from citeproof.rules.effects import written
from citeproof.rules.entry import EnteredNumber, Entry
from citeproof.rules.numbers import Reading
from citeproof.rules.quotes.match import Span

_MOST_PLACES = 8
"""How many of the places that print one number are looked at, those in its role first."""
_LONGEST_LABEL = 80
"""How many characters of a phrase a message repeats."""
_MODEL_REACH = 40
"""How many characters before an estimate may say that it is adjusted."""
_NOT_THIS_ESTIMATE = re.compile(r"[\d;]|\b(?:and|but|than|versus|vs)\b")
_RANK = {"bound": 0, "printed": 1, "conflict": 2}
_VALUE_FIELDS = ("effect_estimate", "events", "mean", "median", "percent")
_SIZE_FIELDS = ("n", "sample_size")


@dataclass(frozen=True)
class _Place:
    """One place where a quote prints an entered number."""

    verdict: Verdict
    reading: Reading
    result: Result
    sentence: Sentence

    def in_conflict(self, printed_as: str) -> "_Place":
        """Return the place with a conflict, unless it has one already."""
        if self.verdict.status == "conflict":
            return self
        message = f"{written(float(self.reading.value))} is printed {printed_as}."
        return replace(self, verdict=replace(self.verdict, status="conflict", message=message))


_Places = dict[EnteredNumber, list[_Place]]


def bind_in_prose(entry: Entry, text: str, spans: Sequence[Span]) -> list[Verdict]:
    """Return the best verdict on each entered number that the quote at these spans of the text states.

    The rest of the quote's sentences may say what a number is, but only numbers within the spans count.
    """
    sentences = list(sentences_around(text, spans))
    places = {number: _places(entry, number, sentences, spans) for number in entry.numbers}
    checks = _Checks(entry, text, places)
    checked = {number: [checks.apply(place) for place in found] for number, found in places.items()}

    verdicts = []
    for arm in (None, *range(len(entry.arms))):
        verdicts += _choose({number: found for number, found in checked.items() if number.arm == arm and found})
    return verdicts


def _places(entry: Entry, number: EnteredNumber, sentences: list[Sentence], spans: Sequence[Span]) -> list[_Place]:
    found = []
    for sentence in sentences:
        for result in sentence.results:
            for reading in result.readings:
                verdict = judge(entry, number, reading)
                if verdict and any(start < reading.span[1] and reading.span[0] < end for start, end in spans):
                    found.append(_Place(verdict, reading, result, sentence))
    return sorted(found, key=_rank)[:_MOST_PLACES]


def _rank(place: _Place) -> tuple[int, bool]:
    return _RANK[place.verdict.status], place.verdict.is_sign_inferred


class _Checks:
    """Compares whose value a sentence prints with whose it was entered as."""

    def __init__(self, entry: Entry, text: str, places: _Places) -> None:
        self._entry = entry
        self._text = text
        self._places = places
        self._arms: dict[Result, ArmsInSentence] = {}
        self._subjects: dict[Result, str | None] = {}

    def apply(self, place: _Place) -> _Place:
        """Return the place with the verdict that its sentence's words give."""
        number = place.verdict.number
        if place.verdict.status == "conflict" and number.field in _SIZE_FIELDS:
            # A size often stands in another quote, and its digits may be a dose or a time in this one.
            return replace(place, verdict=replace(place.verdict, may_be_coincidence=True))
        if place.verdict.status == "conflict" or number.field == "ci_level":
            return place
        if is_cited(self._text, place.sentence, place.result):
            return place.in_conflict("as a result of another study, which the paper cites")
        if number.field not in _SIZE_FIELDS and (subject := self._other_subject(place)):
            return place.in_conflict(f'for "{_excerpt(subject)}", and another value fits the entry better')
        return self._with_model(place) if number.arm is None else self._with_arm(place, number.arm)

    def _with_model(self, place: _Place) -> _Place:
        """Return the place in conflict if the words just before an estimate call it adjusted, or crude, against it."""
        if self._entry.is_adjusted is None or place.verdict.number.field != "effect_estimate":
            return place
        start = place.reading.span[0]
        lead_in = _NOT_THIS_ESTIMATE.split(place.sentence.between(start - _MODEL_REACH, start))[-1]
        printed = says_adjusted(lead_in)
        if printed in (None, self._entry.is_adjusted):
            return place
        return place.in_conflict("as an adjusted estimate" if printed else "as a crude estimate")

    def _other_subject(self, place: _Place) -> str | None:
        if place.result not in self._subjects:
            of_other_arms = [other.result for other, _ in self._counterparts(place)]
            self._subjects[place.result] = other_subject(self._entry, place.sentence, place.result, of_other_arms)
        return self._subjects[place.result]

    def _arms_at(self, place: _Place) -> ArmsInSentence:
        if place.result not in self._arms:
            self._arms[place.result] = ArmsInSentence(self._entry.arms, place.sentence, place.result)
        return self._arms[place.result]

    def _owner(self, place: _Place, arm: int) -> Owner | None:
        return self._arms_at(place).owner(place.result, arm)

    def _with_arm(self, place: _Place, arm: int) -> _Place:
        """Return the place as bound only if it is printed for this arm, and in conflict if for another."""
        owner = self._owner(place, arm)
        if self._may_be_shared_size(place):
            return place if owner and owner.arm == arm else _unconfirmed(place)
        if owner and owner.arm != arm and not self._has_own_value(place, owner):
            return place.in_conflict(f'for another group: "{_excerpt(owner.words)}"')

        orders = [] if owner else list(self._orders(place, arm))
        if False in orders and True not in orders:
            return place.in_conflict("for the other group, by the order in which the sentence names them")
        if self._has_opposite_role(arm):
            named = self._entry.arms[arm]
            return place.in_conflict(f'for "{named.name}", which is not what the role {named.role} says')
        if (owner and owner.arm == arm) or True in orders:
            return place
        return _unconfirmed(place)

    def _may_be_shared_size(self, place: _Place) -> bool:
        """Return whether all arms have this size and the sentence has no other, as in a crossover trial."""
        number = place.verdict.number
        if number.field != "n" or len(self._entry.arms) == 1:
            return False
        sizes = {result.value.value for result in place.sentence.results if result.value.role == "n"}
        return sizes <= {place.reading.value} and all(arm.n == number.value for arm in self._entry.arms)

    def _counterparts(self, place: _Place) -> Iterator[tuple[_Place, int]]:
        """Yield the places of the same field of the other arms, in the same sentence, each with its arm."""
        number = place.verdict.number
        for other, places in self._places.items():
            if other.field == number.field and other.arm is not None and other.arm != number.arm:
                for each in places:
                    if each.sentence is place.sentence and each.verdict.status != "conflict":
                        yield each, other.arm

    def _has_own_value(self, place: _Place, owner: Owner) -> bool:
        """Return whether the arm that seems to own a value has its own elsewhere, so that its name fits both."""
        for other, arm in self._counterparts(place):
            other_owner = self._owner(other, arm)
            is_elsewhere = other.reading.value != place.reading.value
            if arm == owner.arm and is_elsewhere and other_owner and other_owner.arm == arm:
                return other_owner.words != owner.words
        return False

    def _orders(self, place: _Place, arm: int) -> Iterator[bool | None]:
        for other, other_arm in self._counterparts(place):
            yield self._arms_at(place).is_in_order((place.result, arm), (other.result, other_arm))

    def _has_opposite_role(self, arm: int) -> bool:
        """Return whether the arms' own names say that their roles were entered the wrong way round."""
        own = self._entry.arms[arm]
        opposed = [other for other in self._entry.arms if other.role != own.role]
        named = role_named(own.name)
        return (
            named not in (None, own.role) and bool(opposed) and all(role_named(each.name) != named for each in opposed)
        )


def _unconfirmed(place: _Place) -> _Place:
    return replace(place, verdict=replace(place.verdict, status="printed"))


def _excerpt(words: str) -> str:
    """Return the last whole words of a phrase."""
    if len(words) > _LONGEST_LABEL:
        words = words[-_LONGEST_LABEL - 1 :].split(" ", 1)[-1]
    return words.strip(" ()[].:")


def _choose(places: _Places) -> list[Verdict]:
    """Return a verdict on each number of one arm, or of the effect, from the result that holds most of them."""
    home = _home(places)
    verdicts = []
    used: list[Reading] = []
    for number, found in sorted(places.items(), key=lambda item: min(map(_rank, item[1]))):
        # One printed number vouches for one entered number, but a group's size may also be its count.
        free = [place for place in found if place.reading not in used or number.field in _SIZE_FIELDS]
        judged = [_beside_home(place, home) for place in free]
        if not judged:
            continue
        best = min(
            judged, key=lambda place: (place.verdict.status == "conflict", place.result is not home, _rank(place))
        )
        verdicts.append(best.verdict)
        if number.field not in _SIZE_FIELDS:
            used.append(best.reading)
    return verdicts


def _home(places: _Places) -> Result | None:
    """Return the result that prints the entered value, and most of the other numbers with it."""
    for field in _VALUE_FIELDS:
        found = [place for number, each in places.items() if number.field == field for place in each]
        if found:
            return max(found, key=lambda place: (_support(places, place.result), -_rank(place)[0])).result
    return None


def _support(places: _Places, result: Result) -> int:
    return sum(
        any(each.result is result and each.verdict.status != "conflict" for each in found) for found in places.values()
    )


def _beside_home(place: _Place, home: Result | None) -> _Place:
    """Return the place in conflict if its number is a part of another value than the entered one."""
    if home is None or place.result is home:
        return place
    role = place.reading.role
    other = place.result.value
    is_part = place.reading is not other and other.role not in ("lower", "q1", "min", "low", "level")
    has_its_own = home.has(role) and all(each.value != place.reading.value for each in home.readings)
    is_of_a_like_value = other.role == home.value.role and role not in ("p", "level", "denominator")
    if role == "level" and has_its_own:
        return place.in_conflict("as the level of another interval")
    if is_part and (has_its_own or is_of_a_like_value) and other.value != home.value.value:
        own = written(float(home.value.value))
        return place.in_conflict(f"with the value {written(float(other.value))}, and not with {own}")
    return place
