"""What the report says of a result's numbers: which were checked, how, and where they stand."""

from collections import Counter
from collections.abc import Container, Iterable
from typing import Literal, NamedTuple

from citeproof.formats.number_text import field_name
from citeproof.formats.tables import plain_text
from citeproof.formats.wording import FOR_READERS
from citeproof.model.findings import ShownEvidence
from citeproof.model.numbers import CheckedNumber, NumberStatus

Tone = Literal["good", "doubt", "bad", "plain"]


class StatusText(NamedTuple):
    """How a status is shown."""

    tone: Tone
    name: str
    meaning: str


STATUS_TEXTS: dict[NumberStatus, StatusText] = {
    "bound": StatusText(
        "good", "Bound", "It is printed in that role and for that arm: in its row and column, or its clause."
    ),
    "printed": StatusText("plain", "Only printed", "It stands in a quote, but what it is could not be confirmed."),
    "derived": StatusText("plain", "Derived", "CiteProof computed it from entered numbers, by the rule that is named."),
    "conflict": StatusText("bad", "In conflict", "It is printed as something else, or for another arm, row or time."),
    "missing": StatusText("bad", "Missing", "It is in none of the quotes."),
    "from_figure": StatusText("doubt", "Read from a figure", "It was read off a picture, and is not checked."),
}
_NOT_CONFIRMED = StatusText("doubt", "Not confirmed", "The library's copy of the paper does not bear out its quote.")
_RULE_NAMES = {
    "events_from_percent": "events from the percentage",
    "percent_from_events": "percentage from the events",
    "sd_from_se": "SD from the SE",
    "se_from_sd": "SE from the SD",
    "sd_from_ci": "SD from the interval",
    "mean_from_median": "mean from the median",
    "sd_from_median": "SD from the spread around the median",
    "sum_of_arms": "sum of the arms",
    "effect_from_arms": "effect from the arms",
}
_UNKNOWN_STATUS = StatusText("bad", "Unknown", "")
"""An edit outside CiteProof can leave anything in a cell."""


class NumberLine(NamedTuple):
    """The numbers of one arm that the check says the same of."""

    owner: str
    role: str
    values: list[str]
    verdict: StatusText
    detail: str


def status_text(number: CheckedNumber) -> StatusText:
    """Return how the number's status is shown."""
    return STATUS_TEXTS.get(number["status"], _UNKNOWN_STATUS)


def number_lines(row: ShownEvidence, found_quotes: Container[int]) -> list[NumberLine]:
    """Return the lines of a card's table. `found_quotes` has the index of each quote that the library bears out."""
    roles = {arm["name"]: arm["role"] for arm in row["arms"]}
    names_rows = common_row(row) is None
    lines: list[NumberLine] = []
    for arm in (None, *roles):
        by_verdict: dict[tuple[StatusText, str], NumberLine] = {}
        for number in row["numbers"]:
            if number["arm"] != arm:
                continue
            verdict = status_text(number)
            if number["status"] in ("bound", "printed") and (number["quote_index"] or 0) not in found_quotes:
                verdict = _NOT_CONFIRMED
            detail = _detail(number, names_row=names_rows)
            line = NumberLine(arm or "Result", roles[arm] if arm else "", [], verdict, detail)
            by_verdict.setdefault((verdict, detail), line).values.append(value_text(number))
        lines += by_verdict.values()
    return lines


def kind_of_values(row: ShownEvidence) -> dict[str, object]:
    """Return the facts that say what a result's numbers are numbers of."""
    return {
        "Subgroup": row["subgroup"],
        "Unit": row["unit"],
        "Values": "change from baseline" if row["value_kind"] == "change" else row["value_kind"],
        "Adjusted": row["adjusted"],
    }


def common_row(row: ShownEvidence) -> str | None:
    """Return the label of the table's row, if all the numbers that have one have the same."""
    labels = {number["row"] for number in row["numbers"] if number["row"]}
    return labels.pop() if len(labels) == 1 else None


def value_text(number: CheckedNumber) -> str:
    """Write a number after its field, with a true minus."""
    return f"{field_name(number['field'])} {plain_text(number['value']).replace('-', '−')}"


def _detail(number: CheckedNumber, *, names_row: bool) -> str:
    """Say where a number stands, or by which rule it is derived. Its row's flag explains a conflict."""
    parts = []
    if number["rule"]:
        parts.append(_RULE_NAMES.get(number["rule"], "by a rule of another version"))
    if names_row and number["row"]:
        parts.append(f"row “{number['row']}”")
    if number["column"]:
        parts.append(f"column “{number['column']}”")
    if number["quote_index"]:
        parts.append(f"extra quote {number['quote_index']}")
    place = ", ".join(parts)
    place = place[:1].upper() + place[1:]
    remark = "" if number["status"] == "conflict" else FOR_READERS.message(number["message"])
    return ". ".join(part for part in (place, remark) if part)


def status_counts(lines: Iterable[NumberLine]) -> list[tuple[StatusText, int]]:
    """Count the numbers under each verdict that any has."""
    counts: Counter[StatusText] = Counter()
    for line in lines:
        counts[line.verdict] += len(line.values)
    return [(text, counts[text]) for text in (*STATUS_TEXTS.values(), _NOT_CONFIRMED) if counts[text]]
