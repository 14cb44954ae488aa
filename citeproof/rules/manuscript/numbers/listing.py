"""List the numbers of a draft's sentence or cell that state something."""

from citeproof.rules.manuscript.numbers.model import ListedNumber, Statement
from citeproof.rules.numbers import Role, read_numbers

_NEVER_LISTED: tuple[Role, ...] = ("year", "citation", "label", "level")


def listed_numbers(statement: Statement) -> list[ListedNumber]:
    """Return the numbers to check, in their order."""
    text = statement.text
    for start, end in statement.citations:
        text = text[:start] + " " * (end - start) + text[end:]
    form = "\n".join([statement.column, statement.row, statement.caption]) if statement.is_cell else ""
    readings = {reading.span: reading for reading in reversed(read_numbers(text, 0, len(text), form))}
    return [
        ListedNumber(text[slice(*span)], reading)
        for span, reading in sorted(readings.items())
        if reading.role not in _NEVER_LISTED
    ]
