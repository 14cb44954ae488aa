"""Put a verdict together, with the place in the paper and the reason in words."""

from citeproof.rules.binding.roles import PRINTED_AS, with_article
from citeproof.rules.binding.terms import plain
from citeproof.rules.manuscript.numbers.model import ListedNumber, MatchStatus, NumberVerdict, Printed, Reason
from citeproof.rules.manuscript.numbers.pairings import Pairing
from citeproof.rules.numbers import Reading

_MESSAGES: dict[Reason, str] = {
    "": "",
    "not_found": "It was not found in the cited text.",
    "too_many_numbers": "The sentence has too many numbers to tell them apart. Split it.",
    "other_context": "The cited text has this number, but nothing shows that it is about the same thing.",
    "not_as_printed": "The paper prints {printed}, as {role}. Check that this is what is meant.",
    "other_value": "The paper says {printed}, not {written}.",
    "other_sign": "The paper gives {printed} with the opposite sign or direction.",
    "other_comparison": "The paper says {sign} {text}, not {own_sign} {own_text}.",
    "other_role": "The paper prints {printed} as {role}.",
    "other_measure": "The paper prints {printed} as {measure}.",
    "other_unit": "The paper prints {printed} in {unit}.",
    "other_label": "The paper says {printed} here. It prints {written} for another group, outcome or time.",
}


def verdict_on(
    number: ListedNumber, status: MatchStatus, reason: Reason, pairing: Pairing | None = None
) -> NumberVerdict:
    """Return the verdict that rests on this pairing, or on none."""
    if pairing is None:
        return NumberVerdict(number, status, reason, _MESSAGES[reason])
    reading = pairing.links[number.reading].printed
    text = plain(pairing.search.paper.text[slice(*reading.span)])
    cell = pairing.theirs.cell
    printed = Printed(
        source=pairing.source,
        text=text,
        span=reading.span,
        passage=pairing.passage.span,
        row=plain(cell.full_label) if cell else "",
        column=plain(cell.heading) if cell else "",
        is_second_hand=pairing.is_second_hand,
    )
    message = _MESSAGES[reason].format(
        # A table's `%` may be meant for other columns than that of an estimate.
        printed=_shown(text, reading, may_be_percent=number.reading.is_percent or reading.role == "percent"),
        written=_shown(number.text, number.reading),
        text=text,
        own_text=number.text,
        sign=reading.comparison,
        own_sign=number.reading.comparison,
        role=_role(pairing, reading),
        measure=_measure(reading),
        unit=pairing.theirs.units.get(reading, ""),
    )
    return NumberVerdict(number, status, reason, message, printed)


def _shown(text: str, reading: Reading, *, may_be_percent: bool = True) -> str:
    """Return a number with its percent sign, and with the `<` of a bound."""
    sign = "" if reading.comparison == "=" else reading.comparison
    return f"{sign}{text}%" if reading.is_percent and may_be_percent else f"{sign}{text}"


def _role(pairing: Pairing, reading: Reading) -> str:
    role = PRINTED_AS.get(reading.role, "a number")
    levels = [each.value for each in pairing.theirs.readings if each.role == "level"]
    return f"{role} of {levels[0]}%" if levels and reading.role in ("lower", "upper") else role


def _measure(reading: Reading) -> str:
    measure = with_article(reading.measure or "other")
    return measure if reading.role == "estimate" else f"a limit of {measure}"
