"""Say how well the entered name of an arm, an outcome or a time fits a printed label.

A name in the caller's own words may fit its own label badly, or not at all. So a low fit proves nothing, and only
another label that `fits_better` speaks against one.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from citeproof.rules.binding.terms import Term, terms
from citeproof.rules.entry import ArmRole
from citeproof.rules.numbers.terms import DOSE_UNIT

_TIME_TOLERANCE = 0.09
"""12 weeks are 3 months, and 4 weeks are 1, though each is 8% shorter."""
_SHORTEST_CLIPPING = 3
"""In letters: `Bev` for bevacizumab."""
_SHORTEST_MISSPELT = 6
"""In letters. Shorter words that differ by one are other words."""
_SHARED_BEGINNING = 2
"""In letters."""
_LONGEST_INITIALS = 7
_NEGATION = "no"

_CONTROL = re.compile(
    r"""
    \b(?: placebos? | controls? | sham | comparator | comparison | vehicle | untreated | wait(?:ing)?[- ]?list
        | (?:usual|standard|routine)[- ](?:of[- ])?care | (?:treatment|care)[- ]as[- ]usual
        | no[- ](?:treatment|intervention) | (?-i:TAU|WLC?|PBO|PLA|CON|CTRL|CG) )\b
    (?![- ]controlled)
    """,
    re.VERBOSE | re.IGNORECASE,
)
_TREATED = re.compile(r"(?i)\b(?:intervention|experimental|active|(?-i:IG))\b|^\W*treat(?:ment|ed)\b(?! as)")
_DETAILS = re.compile(rf"[(,:;]| \d[\d.]{{0,9}} ?{DOSE_UNIT}")
_ADDED_TO_CARE = re.compile(r"(?i)(?:\+|\bplus\b|\band\b|\bwith\b)")
_TRUE_CONTROL = re.compile(r"(?i)\b(?:placebo|PBO|sham)\b|^\W*control\b|\bcontrol (?:group|arm)\b|\(control\)")
_CONTROL_AS_A_SUBJECT = re.compile(
    r"(?i)\b(?:glyc\w+|glucose|pressure|tight|intensive|strict|motor|weight|pain|infection|rate|rhythm|self)[- ]control"
)


@dataclass(frozen=True)
class Overlap:
    """What a name and a label have in common."""

    explained: frozenset[int]
    """The places of those terms of the name that the label has."""
    name_share: float
    label_share: float

    @property
    def fit(self) -> float:
        """The harmonic mean of the two shares."""
        if not self.explained:
            return 0.0
        return 2 * self.name_share * self.label_share / (self.name_share + self.label_share)


def fit(name: str, label: str) -> float:
    """Return how well a name fits a label, from 0 for nothing in common to 1 for the same terms.

    Case, endings, spelling, the order of words and a group's size do not count. Initials stand for their words, and
    `3 months` for `week 12`.
    """
    return overlap(name, label).fit


def fits_better(name: str, label: str, than: str) -> bool:
    """Return whether the name clearly fits one label better than another.

    The label must have all that the other has of the name. It must also have more of it, or else nothing besides.
    """
    rival = overlap(name, label)
    own = overlap(name, than)
    if rival.explained > own.explained:
        return rival.fit > own.fit
    return rival.explained == own.explained and rival.label_share == 1 and own.label_share < 1


def role_named(label: str) -> ArmRole | None:
    """Return the role that an arm's label gives it, as `Placebo` and `Intervention group` do."""
    label = _CONTROL_AS_A_SUBJECT.sub(" ", label)
    if not _CONTROL.search(label):
        return "intervention" if _TREATED.search(label) else None
    if _ADDED_TO_CARE.search(label) and not _TRUE_CONTROL.search(label):
        return None  # Exercise plus usual care
    return "comparator"


def without_details(name: str) -> str:
    """Return an arm's name up to its first bracket, comma or dose."""
    return _DETAILS.split(name, maxsplit=1)[0]


def abbreviated(short: str, label: str) -> tuple[Term, ...]:
    """Return the terms of a label whose initials are this abbreviation, or none."""
    words = terms(label)
    places = next((_spelt_out(term, words) for term in terms(short) if term.is_capitals), None)
    return words[places.start : places.stop] if places else ()


def times(name: str) -> list[Term]:
    """Return the points in time that a name or a label states."""
    return [term for term in terms(name) if term.days is not None]


def is_same_time(one: Term, other: Term) -> bool:
    """Return whether two terms are one point in time. In the same unit they must be equal."""
    if one.days is None or other.days is None:
        return False
    if one.text == other.text:
        return one.days == other.days
    return abs(one.days - other.days) <= _TIME_TOLERANCE * max(one.days, other.days)


@lru_cache(maxsize=4096)
def overlap(name: str, label: str) -> Overlap:
    """Return what a name and a label have in common."""
    name_terms = terms(name)
    label_terms = terms(label)
    in_name: set[int] = set()
    in_label: set[int] = set()
    for name_places, label_places in _pairs(name_terms, label_terms):
        in_name.update(name_places)
        in_label.update(label_places)
    telling_in_name = _telling(name_terms)
    telling_in_label = _telling(label_terms)
    in_name &= telling_in_name
    in_label &= telling_in_label
    only_negation = all(name_terms[place].text == _NEGATION for place in in_name)
    if not in_name or not in_label or (only_negation and len(telling_in_name) > 1):
        return Overlap(frozenset(), 0.0, 0.0)
    return Overlap(frozenset(in_name), len(in_name) / len(telling_in_name), len(in_label) / len(telling_in_label))


def _telling(all_terms: Sequence[Term]) -> set[int]:
    """Return the places of the terms that are no fillers, or of all if there are only fillers."""
    places = {place for place, term in enumerate(all_terms) if not term.is_filler}
    return places or set(range(len(all_terms)))


def _pairs(name: Sequence[Term], label: Sequence[Term]) -> Iterator[tuple[Sequence[int], Sequence[int]]]:
    """Yield the places of terms in the name, with those of the terms in the label that mean the same."""
    for name_place, term in enumerate(name):
        for label_place, other in enumerate(label):
            if _is_same(term, other):
                yield [name_place], [label_place]
        if places := _spelt_out(term, label):
            yield [name_place], places
    for label_place, other in enumerate(label):
        if places := _spelt_out(other, name):
            yield places, [label_place]


def _is_same(one: Term, other: Term) -> bool:
    if one.days is not None or other.days is not None:
        return is_same_time(one, other)
    if one.text == other.text:
        return True
    if one.is_number or one.is_filler or other.is_filler:
        return False
    if one.text[:_SHARED_BEGINNING] != other.text[:_SHARED_BEGINNING]:
        return False
    shorter, longer = sorted((one.text, other.text), key=len)
    if len(shorter) >= _SHORTEST_CLIPPING and longer.startswith(shorter):
        return True
    is_long = len(shorter) >= _SHORTEST_MISSPELT
    if not is_long or len(longer) > len(shorter) + 1:
        return False
    # A slip drops a letter or changes the order. Another letter makes another word: abduction, adduction.
    return Counter(shorter) <= Counter(longer)


def _spelt_out(term: Term, words: Sequence[Term]) -> range | None:
    """Return the places of the words that a term abbreviates, as `WGJ` does `wheat grass juice`, or closes up."""
    for start, word in enumerate(words):
        if word.text[0] != term.text[0] or word.is_filler or word.is_number:
            continue
        if start + 1 < len(words) and word.text + words[start + 1].text == term.text:
            return range(start, start + 2)
        if term.is_capitals and 1 < len(term.text) <= _LONGEST_INITIALS:
            end = _end_of_initials(term.text, words, start)
            if end is not None and end > start + 1:
                return range(start, end)
    return None


def _end_of_initials(letters: str, words: Sequence[Term], place: int) -> int | None:
    """Return where the words end that these letters abbreviate, if they begin at this place.

    Each word gives its first letter, and may give one more, as `wheatgrass` does. A filler may give none.
    """
    if not letters:
        return place
    if place == len(words):
        return None
    word = words[place]
    remainders = []
    if word.text[0] == letters[0]:
        remainders.append(letters[1:])
        if len(letters) > 1 and letters[1] in word.text[1:]:
            remainders.append(letters[2:])
    elif word.is_filler:
        remainders.append(letters)
    for remainder in remainders:
        end = _end_of_initials(remainder, words, place + 1)
        if end is not None:
            return end
    return None
