"""Find the numbers of a claim that its quotes do not bear out.

A number is borne out if a quote states it, if it rounds a quoted one, or if it follows from quoted ones in one step.
Among many numbers some step gives almost any value. So a step joins only neighbours of one kind, and a comparison
counts only where the claim's words make one.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from citeproof.rules.binding.roles import other_measure
from citeproof.rules.numbers import Reading, Role, read_numbers
from citeproof.rules.numbers.terms import RATIOS, TIME_UNIT

_NEVER_CHECKED: tuple[Role, ...] = ("year", "citation", "label")
_SETTINGS: tuple[Role, ...] = ("time", "dose", "level")
"""A quote often leaves these to its context. So they count against a claim only if the quotes state others."""
_COUNTS: tuple[Role, ...] = ("count", "n", "denominator")
_TOTALS: tuple[Role, ...] = ("n", "denominator")
_MEASURED: tuple[Role, ...] = ("mean", "median", "estimate", "quantity", "unknown")
_LIMITS: tuple[Role, ...] = ("lower", "upper")
_YEARS = range(1900, 2100)
_LARGEST_WORD_OF_PROSE = 10
"""In words, a number up to this is more often prose than data: `one trial`, `the two groups`."""
_BOUND_REACH = Decimal("0.25")
"""`Over 900` is borne out by a number that is higher by up to this share."""
_UNIT_FACTORS = (7, 12, 24, 30, 52, 60, 365, 1000, 4, Decimal(13) / 3)
"""What turns one unit of time or of a dose into another. A month has 4 weeks, or a third of 13."""
_UNIT_TOLERANCE = Decimal("0.02")
_MOST_TOTALS = 4
"""How many quoted totals a count may be a share of."""
_MOST_SHOWN = 4
_WORDS_REACH = 40
"""How many characters on either side of a claim's number say what it is."""

ABOUT = re.compile(r"(?i)(?:\b(?:about|approx\w*\.?|around|roughly|nearly|almost|some|close to)|[~≈]) ?[$£€]?$")
ABOVE = re.compile(r"(?i)(?:\b(?:over|above|(?:more|greater) than|at least|exceed\w*)|[>≥]) ?[$£€]?$")
BELOW = re.compile(r"(?i)(?:\b(?:under|below|(?:less|fewer) than|at most|up to)|[<≤]) ?[$£€]?$")
_COMPARES = re.compile(
    r"""(?i)\b(?:
        by|differ\w*|points?|more|less|fewer|extra|additional|(?:low|high|great|long|short|small|larg|fast|soon)er
        |earlier|later|reduc\w+|increas\w+|decreas\w+|improv\w+|gain\w*|los[st]|drop\w*|fell|rose|cut|sav\w+|efficacy
        |change|gap|excess|A?R[RD]|MD
    )\b""",
    re.VERBOSE,
)
_DIVIDES = re.compile(r"(?i)times\b|fold\b|\bratio\b|\brelative risk\b|\bRR\b")
_NEGATES = re.compile(
    r"(?i)n['’]t\b|\b(?:no|not|non\w*|without|never|free|remain\w*|rest|other|surviv\w+|fail\w*|un\w+ed)\b"
)
_NAMES_A_LIMIT = re.compile(r"(?i)\b(?:limits?|bounds?|between|as \w+ as|could|might|may|compatible|exclud\w+)\b")
_OUT_OF = re.compile(r"(?i)\b(?:in|per|out of)(?: every)? $")


@dataclass(frozen=True)
class UnsupportedNumber:
    """A number of a claim that no quote bears out."""

    written: str
    """As the claim writes it, with its percent sign."""
    span: tuple[int, int]
    """Where it stands in the claim."""
    message: str


def unsupported_numbers(claim_text: str, quoted_texts: Sequence[str]) -> list[UnsupportedNumber]:
    """Return the claim's numbers that the quotes neither state nor give by rounding or one step of arithmetic.

    An estimate or a limit must also be quoted in that role. Years, citations, labels such as `type 2`, and small
    numbers in words are not checked.
    """
    quoted = [reading for text in quoted_texts for reading in read_numbers(text, 0, len(text))]
    claimed = {reading.span: reading for reading in reversed(read_numbers(claim_text, 0, len(claim_text)))}
    values = {span[0]: reading for span, reading in claimed.items()}
    found = []
    for span, reading in sorted(claimed.items()):
        claim = _Claimed(claim_text, reading)
        if not claim.is_checked:
            continue
        if not _is_borne_out(claim, quoted):
            found.append(UnsupportedNumber(claim.written, span, _message(claim, quoted)))
        elif printed_as := _other_role(claim, _Claimed(claim_text, values[reading.result]), quoted):
            message = f"The entry says {claim.written}, which the quotes print as {printed_as}."
            found.append(UnsupportedNumber(claim.written, span, message))
    return found


class _Claimed:
    """A number of a claim, with the words around it."""

    def __init__(self, text: str, reading: Reading) -> None:
        start, end = reading.span
        self.reading = reading
        self.size = abs(reading.value)
        self.before = text[max(start - _WORDS_REACH, 0) : start]
        self.words = self.before + text[start : end + _WORDS_REACH]
        self.is_duration = bool(re.match(rf"[ -]?{TIME_UNIT}", text[end : end + _WORDS_REACH]))
        self.written = text[start:end] + ("%" if text[end : end + 2].lstrip().startswith("%") else "")

    @property
    def is_checked(self) -> bool:
        is_small_word = not re.search(r"\d", self.written) and self.size <= _LARGEST_WORD_OF_PROSE
        is_year = self.reading.role == "unknown" and self.written.isdecimal() and int(self.size) in _YEARS
        is_base_of_a_rate = self.size.normalize().as_tuple().digits == (1,) and bool(_OUT_OF.search(self.before))
        is_prose = (is_small_word and not self.reading.is_percent) or is_year or is_base_of_a_rate
        return self.reading.role not in _NEVER_CHECKED and not is_prose

    @property
    def is_bound(self) -> bool:
        """Whether the words make it a bound, as `up to 2.2` is."""
        return bool(ABOVE.search(self.before) or BELOW.search(self.before))

    def allows(self, value: Decimal) -> bool:
        """Return whether the claim's number is this value, its rounding, or a near bound on it."""
        value = abs(value)
        reach = 1 if self.reading.role == "p" else self.size * _BOUND_REACH
        if ABOVE.search(self.before) and 0 <= value - self.size <= reach:
            return True
        if BELOW.search(self.before) and 0 <= self.size - value <= reach:
            return True
        return abs(value - self.size) <= self._last_place / 2

    @property
    def _last_place(self) -> Decimal:
        """The value of the last digit that counts. The zeros of `130` or of `about 100` only hold places."""
        if "." in str(self.size) and not re.search("[a-z]", self.written):
            return Decimal(1).scaleb(int(self.size.as_tuple().exponent))
        _, digits, exponent = self.size.normalize().as_tuple()
        is_round = len(digits) > 1 or ABOUT.search(self.before)
        return Decimal(1).scaleb(int(exponent) if is_round else 0)


def _is_borne_out(claim: _Claimed, quoted: list[Reading]) -> bool:
    role = claim.reading.role
    if role in _SETTINGS:
        return _is_setting_borne_out(claim, quoted)
    if any(_may_be_the_same(claim.reading, reading) and claim.allows(reading.value) for reading in quoted):
        return True
    if role == "p":
        return False
    if claim.is_duration and _is_in_another_unit(claim, _values(quoted, ("time",))):
        return True
    derived = _percentages(claim, quoted) if claim.reading.is_percent else _plain_numbers(claim, quoted)
    return any(claim.allows(value) for value in derived)


def _other_role(claim: _Claimed, estimate: _Claimed, quoted: list[Reading]) -> str | None:
    """Return what the quotes print a claim's estimate or limit as, if that is never what the claim makes of it."""
    own = claim.reading
    is_value = own.role == "estimate" or (own.role in _MEASURED and bool(own.direction))
    if (not is_value and own.role not in _LIMITS) or claim.is_bound:
        return None
    same = [each for each in quoted if claim.allows(each.value)]
    if not same:
        return None
    if is_value:
        return _other_role_of_value(claim, same)

    return "a limit of another estimate" if _is_of_another_estimate(estimate, same, quoted) else None


def _other_role_of_value(claim: _Claimed, same: list[Reading]) -> str | None:
    """Return what these quoted numbers are, if all are limits or are other ratios than the claim names."""
    if all(each.role in _LIMITS for each in same):
        # A difference that the claim works out may happen to round a limit.
        is_copied = any(abs(each.value) == claim.size for each in same)
        return "a limit of a confidence interval" if is_copied and not _NAMES_A_LIMIT.search(claim.words) else None
    own = claim.reading
    is_named = own.measure in RATIOS and not own.is_carried_over
    measures = {each.measure or "ratio" for each in same}
    return other_measure(own.measure, measures) if is_named and measures <= set(RATIOS) else None


def _is_of_another_estimate(estimate: _Claimed, same: list[Reading], quoted: list[Reading]) -> bool:
    """Return whether the quotes have the claim's estimate, and have the same numbers only as limits of others."""
    results = {each.result for each in quoted if each.role == "estimate" and estimate.allows(each.value)}
    return bool(results) and all(each.role in _LIMITS and each.result not in results for each in same)


def _is_setting_borne_out(claim: _Claimed, quoted: list[Reading]) -> bool:
    stated = [reading.value for reading in quoted if reading.role == claim.reading.role]
    if not stated or any(reading.value == claim.size for reading in quoted):
        return True
    return _is_in_another_unit(claim, stated)


def _is_in_another_unit(claim: _Claimed, stated: list[Decimal]) -> bool:
    for value in stated:
        smaller, larger = sorted((value, claim.size))
        if any(abs(smaller * factor - larger) <= larger * _UNIT_TOLERANCE for factor in _UNIT_FACTORS):
            return True
    return False


def _may_be_the_same(claimed: Reading, quoted: Reading) -> bool:
    """Return whether two numbers are of one kind, as far as their roles are known."""
    if claimed.is_signed and quoted.is_signed and claimed.value * quoted.value < 0:
        return False
    if quoted.role in ("unknown", "bracketed"):
        return True
    if quoted.role in (*_NEVER_CHECKED, "time", "dose", "level"):
        return claimed.value == quoted.value and not claimed.is_percent and claimed.role not in _COUNTS
    if claimed.role == "p" or quoted.role == "p":
        return claimed.role in (quoted.role, "unknown")
    if claimed.is_percent:
        return quoted.role not in _COUNTS and quoted.measure not in RATIOS
    return claimed.role not in _COUNTS or not quoted.is_percent


def _percentages(claim: _Claimed, quoted: list[Reading]) -> Iterator[Decimal]:
    """Yield the percentages that follow from the quoted numbers."""
    shares = list(_shares(quoted))
    percents = [each.value for each in quoted if each.role in ("percent", "bracketed") or _is_value_in_percent(each)]
    yield from shares
    yield from (100 * each.value for each in quoted if each.role in _MEASURED and _is_proportion(each))
    yield from _sums(percents)
    if _NEGATES.search(claim.words):
        yield from (100 - value for value in (*percents, *shares))
    if _COMPARES.search(claim.words) or claim.reading.role in ("lower", "upper"):
        yield from _changes_in_percent(quoted, percents or shares)


def _changes_in_percent(quoted: list[Reading], percents: list[Decimal]) -> Iterator[Decimal]:
    """Yield each ratio as a percentage change, and how far neighbours are apart."""
    for each in quoted:
        if each.measure in RATIOS or (each.role in ("estimate", "lower", "upper", "unknown") and not each.measure):
            yield 100 * (each.value - 1)
    yield from _differences(percents)
    for values in (percents, _values(quoted, _MEASURED)):
        yield from (100 * (ratio - 1) for ratio in _ratios(values))


def _plain_numbers(claim: _Claimed, quoted: list[Reading]) -> Iterator[Decimal]:
    """Yield the counts and measured values that follow from the quoted numbers."""
    percents = _values(quoted, ("percent",))
    kinds = [_values(quoted, ("count",)), _values(quoted, _TOTALS), _values(quoted, _MEASURED)]
    if claim.size == claim.size.to_integral_value():
        yield from _counts(claim, quoted)
    elif claim.size < 1:
        yield from (percent / 100 for percent in percents)
    if _COMPARES.search(claim.words):
        for values in (*kinds, percents):
            yield from _differences(values)
    if _DIVIDES.search(claim.words):
        for values in (percents or list(_shares(quoted)), kinds[0], kinds[-1]):
            yield from _ratios(values)


def _counts(claim: _Claimed, quoted: list[Reading]) -> Iterator[Decimal]:
    """Yield the sums and remainders of the quoted counts, and the counts that quoted percentages stand for."""
    for roles in (("count",), _TOTALS, ("count", "n", "unknown")):
        yield from _sums([value for value in _values(quoted, roles) if value.as_tuple().exponent == 0])
    if not _values(quoted, ("count",)):
        for total in _values(quoted, _TOTALS)[:_MOST_TOTALS]:
            yield from (total * percent / 100 for percent in _values(quoted, ("percent",)))
    if _NEGATES.search(claim.words):
        yield from _differences(_values(quoted, _COUNTS))


def _is_value_in_percent(reading: Reading) -> bool:
    return reading.is_percent and reading.role in _MEASURED


def _is_proportion(reading: Reading) -> bool:
    return abs(reading.value) < 1 and reading.measure not in RATIOS and not reading.is_percent


def _values(quoted: list[Reading], roles: tuple[Role, ...]) -> list[Decimal]:
    return [reading.value for reading in quoted if reading.role in roles and reading.measure not in RATIOS]


def _shares(quoted: list[Reading]) -> Iterator[Decimal]:
    """Yield each count as a percentage of its own total or, if it has none, of the quoted totals. Pool them too."""
    counts = []
    totals = []
    for count, total in pairwise(quoted):
        if count.role == "count" and total.role == "denominator" and total.value:
            counts.append(count.value)
            totals.append(total.value)
            yield 100 * count.value / total.value
    if len(counts) > 1:
        yield 100 * sum(counts, Decimal(0)) / sum(totals)
    if counts:
        return
    wholes = [value for value in _values(quoted, (*_COUNTS, "unknown")) if value.as_tuple().exponent == 0]
    for whole in (_values(quoted, _TOTALS) or wholes)[:_MOST_TOTALS]:
        yield from (100 * part / whole for part in wholes if 0 < part < whole)


def _sums(values: list[Decimal]) -> Iterator[Decimal]:
    yield from (one + other for one, other in pairwise(values))
    if len(values) > 1:
        yield sum(values, Decimal(0))


def _differences(values: list[Decimal]) -> Iterator[Decimal]:
    return (one - other for one, other in pairwise(values))


def _ratios(values: list[Decimal]) -> Iterator[Decimal]:
    for one, other in pairwise(values):
        if one and other:
            yield one / other
            yield other / one


def _message(claim: _Claimed, quoted: list[Reading]) -> str:
    """Return a sentence that names the number, with those of its kind that the quotes do state."""
    reading = claim.reading
    kind = _COUNTS if reading.role in _COUNTS else (reading.role,)
    alike = [each for each in quoted if each.role in kind and each.is_percent == reading.is_percent]
    stated = dict.fromkeys(f"{each.value:f}%" if each.is_percent else f"{each.value:f}" for each in alike)
    message = f"The entry says {claim.written}, which is not in the quotes and does not follow from their numbers"
    return f"{message}: they say {', '.join(list(stated)[:_MOST_SHOWN])}." if stated else f"{message}."
