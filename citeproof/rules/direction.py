"""Whether a passage says in words that something went down, so that its unsigned number may be entered as negative."""

from citeproof.rules.numbers import read_numbers


def states_decrease(passage: str) -> bool:
    """Return whether the passage gives the size of a decrease, and of no increase. It knows English."""
    directions = {reading.direction for reading in read_numbers(passage, 0, len(passage))}
    return "down" in directions and "up" not in directions
