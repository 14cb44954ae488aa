"""Check the numbers of a statement in the reviewer's words, such as a claim, against its quote."""

from citeproof.model.flags import Flag, make_flag
from citeproof.rules.claim_numbers import unsupported_numbers
from citeproof.rules.quotes.match import Match
from citeproof.rules.tables.reading import table_at

_MOST_NUMBERS_NAMED = 10


def statement_flags(statement: str, match: Match | None) -> list[Flag]:
    """Return the flag of a statement with numbers that its quote does not bear out. A failed quote has its own."""
    if match is None:
        return []
    unsupported = unsupported_numbers(statement, [match.found, *_headings(match)])
    if not unsupported:
        return []
    return [make_flag("unsupported_number", " ".join(each.message for each in unsupported[:_MOST_NUMBERS_NAMED]))]


def _headings(match: Match) -> list[str]:
    """Return the headings and the caption that a quoted row of a table brings with it."""
    start = match.spans[0][0]
    table = table_at(match.text, match.spans[-1][1] - 1)
    if table is None:
        return []
    rows = {cell.row for cell in table.cells if start < cell.span[1] and cell.span[0] < match.spans[-1][1]}
    pieces = [piece for cell in table.cells if cell.row in rows for piece in (*cell.headings, *cell.group)]
    if table.caption:
        pieces.append(table.caption)
    return list(dict.fromkeys(piece.text for piece in pieces))
