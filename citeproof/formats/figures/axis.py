"""The axis of effects, in a forest plot or a funnel plot."""

import math
from collections.abc import Sequence

from citeproof.formats.figures.svg import SIZE

_FARTHEST = 1e100
"""A value beyond it is drawn there, so that no sum overflows. Its text is always as recorded."""
_MARGIN_SHARE = 0.06
_MOST_STEPS = 7
_NARROW_DECADES = 0.6
"""A logarithmic axis that spans less has too few of the ticks 1, 2 and 5, and gets evenly spaced values."""
_WIDE_DECADES = 3
"""One that spans more gets only the powers of ten."""
_HALF_DIGIT_PIXELS = 4
_PIXELS_BETWEEN_TICKS = 6


class Axis:
    """Holds every value and the line of no effect, between two x positions. Ratios are on a logarithmic scale."""

    def __init__(self, values: Sequence[float], null: float | None, *, is_ratio: bool, left: int, width: int) -> None:
        self.null = null
        """The value that means no effect, where the measure has one."""
        self._is_ratio = is_ratio
        self._left = left
        self._width = width
        places = [self._scaled(value) for value in (*values, null) if value is not None]
        low = min(places)
        high = max(places)
        is_one_point = high - low <= 1e-9 * max(abs(low), abs(high), 1e-90)
        margin = max(abs(low) / 2, 0.5) if is_one_point else _MARGIN_SHARE * (high - low)
        self._low = low - margin
        self._high = high + margin

    def x(self, value: float) -> float:
        """Return where a value is drawn. One that the axis does not hold is drawn at its end."""
        return min(max(self._unclipped_x(value), self._left), self._left + self._width)

    def holds(self, value: float) -> bool:
        """Return whether a value lies between the ends of the axis."""
        return self.x(value) == self._unclipped_x(value)

    def draw(self, y: float) -> list[str]:
        """Draw the axis with its ticks, and their values below it."""
        parts = [f'<path d="M{self._left} {y}h{self._width}" stroke="#000"/>']
        for tick in self.ticks():
            x = self.x(tick)
            parts.append(f'<path d="M{x} {y}v5" stroke="#000"/>')
            parts.append(f'<text x="{x}" y="{y + SIZE + 7}" text-anchor="middle">{tick_text(tick)}</text>')
        return parts

    def ticks(self) -> list[float]:
        """Choose round values outwards from the line of no effect, leaving out any that would touch a neighbour."""
        centre = self.x(self.null or 0)
        kept: list[float] = []
        outwards = sorted(self._round_values(), key=lambda tick: abs(self.x(tick) - centre))
        powers_of_ten = [tick for tick in outwards if self._is_ratio and self._scaled(tick).is_integer()]
        for tick in powers_of_ten + outwards:
            if self.holds(tick) and all(self._are_apart(tick, other) for other in kept):
                kept.append(tick)
        return sorted(kept)

    def _unclipped_x(self, value: float) -> float:
        offset = self._width * (self._scaled(value) - self._low) / (self._high - self._low)
        return round(self._left + offset, 1)

    def _round_values(self) -> list[float]:
        if not self._is_ratio:
            return evenly_spaced(self._low, self._high)
        decades = self._high - self._low
        if decades < _NARROW_DECADES:
            return evenly_spaced(10**self._low, 10**self._high)
        digits = (1, 2, 5) if decades < _WIDE_DECADES else (1,)
        powers = range(math.floor(self._low), math.ceil(self._high) + 1)
        return [float(f"{digit}e{power}") for power in powers for digit in digits]

    def _are_apart(self, tick: float, other: float) -> bool:
        text_room = _HALF_DIGIT_PIXELS * len(tick_text(tick) + tick_text(other))
        return abs(self.x(tick) - self.x(other)) - text_room > _PIXELS_BETWEEN_TICKS

    def _scaled(self, value: float) -> float:
        return scaled(value, is_ratio=self._is_ratio)


def scaled(value: float, *, is_ratio: bool) -> float:
    """Return a value on the scale of the axis, which for a ratio is its common logarithm."""
    lowest = 1 / _FARTHEST if is_ratio else -_FARTHEST
    bounded = min(max(value, lowest), _FARTHEST)
    return math.log10(bounded) if is_ratio else bounded


def unscaled(place: float, *, is_ratio: bool) -> float:
    """Return the value at a place on the scale of the axis."""
    if not is_ratio:
        return place
    return math.pow(10, min(place, math.log10(_FARTHEST)))


def tick_text(tick: float) -> str:
    """Write a tick's value without trailing zeros."""
    return f"{tick:.12g}"


def evenly_spaced(low: float, high: float) -> list[float]:
    """Return the multiples of a round step that lie between two values."""
    power = math.floor(math.log10((high - low) / _MOST_STEPS))
    least_step = (high - low) / (_MOST_STEPS + 0.01)  # The hundredth allows for rounding.
    factor = next(factor for factor in (1, 2, 5, 10) if factor * 10.0**power >= least_step)
    step = factor * 10.0**power
    multiples = range(math.ceil(low / step), math.floor(high / step) + 1)
    return [float(f"{multiple * factor}e{power}") for multiple in multiples]
