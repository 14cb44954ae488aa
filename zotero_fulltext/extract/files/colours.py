"""Whether text can be told from its background."""

import re

Colour = tuple[float, ...]
"""Red, green, blue and opacity, each from 0 to 1."""

BLACK: Colour = (0, 0, 0, 1)
WHITE: Colour = (1, 1, 1, 1)
FAINTEST = 0.05
"""The least opacity, and the least difference from the background, at which text can be seen."""
_HEX = re.compile("(?:[0-9a-f]{2})?([0-9a-f]{6})", re.IGNORECASE)


def from_hex(written: str) -> Colour | None:
    """Return a colour that Office writes as `RRGGBB` or `AARRGGBB`. Office ignores that opacity."""
    digits = _HEX.fullmatch(written)
    return (*(part / 255 for part in bytes.fromhex(digits[1])), 1) if digits else None


def blends_in(colour: Colour | None, background: Colour | None) -> bool:
    """Return whether text of this colour is sure to be invisible. None is a colour that is not known."""
    if colour is None:
        return False
    if colour[3] < FAINTEST:
        return True
    if background is None:
        return False
    return max(abs(one - other) for one, other in zip(colour[:3], background[:3], strict=True)) < FAINTEST
