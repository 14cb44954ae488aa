"""Compare the value that a draft writes with one that its source has."""

from decimal import Decimal


def is_rounding(written: Decimal, exact: Decimal) -> bool:
    """Return whether a number is another, or that number rounded to fewer places. A half may go either way."""
    last_place = Decimal(1).scaleb(int(written.as_tuple().exponent))
    return abs(written - exact) <= last_place / 2
