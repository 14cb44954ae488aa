"""What forest plots draw on their axis: intervals, squares and diamonds."""

from citeproof.formats.figures.axis import Axis

_STROKE = 'stroke="#000" stroke-width="1.4"'
# In pixels.
_CAP_HALF_HEIGHT = 4
_ARROWHEAD_LENGTH = 7
_DIAMOND_HALF_HEIGHT = 7
_LEAST_DIAMOND_HALF_WIDTH = 1.5
"""A very precise result would otherwise have no diamond to see."""


def draw_interval(axis: Axis, lower: float, upper: float, y: float, *, dashed: bool = False) -> list[str]:
    """Draw a line between two limits. It ends in an arrow where the axis is too short for it."""
    dashes = ' stroke-dasharray="5 3"' if dashed else ""
    parts = [f'<path d="M{axis.x(lower)} {y:g}H{axis.x(upper)}" {_STROKE}{dashes}/>']
    for limit in (lower, upper):
        if axis.holds(limit):
            parts.append(f'<path d="M{axis.x(limit)} {y - _CAP_HALF_HEIGHT:g}v{2 * _CAP_HALF_HEIGHT}" {_STROKE}/>')
    return parts + _arrowheads(axis, lower, upper, y)


def draw_square(axis: Axis, estimate: float, y: float, side: float, fill: str, *, is_open: bool) -> str:
    """Draw the square of an estimate. An open one marks a row that needs checking."""
    corner = f'x="{axis.x(estimate) - side / 2:g}" y="{y - side / 2:g}"'
    style = f'fill="#fff" {_STROKE}' if is_open else f'fill="{fill}"'
    return f'<rect {corner} width="{side:g}" height="{side:g}" {style}/>'


def draw_diamond(axis: Axis, estimate: float, lower: float, upper: float, y: float, fill: str) -> list[str]:
    """Draw a pooled result, from one limit to the other and widest at the estimate."""
    middle = axis.x(estimate)
    left = min(axis.x(lower), middle - _LEAST_DIAMOND_HALF_WIDTH)
    right = max(axis.x(upper), middle + _LEAST_DIAMOND_HALF_WIDTH)
    corners = [(left, y), (middle, y - _DIAMOND_HALF_HEIGHT), (right, y), (middle, y + _DIAMOND_HALF_HEIGHT)]
    points = " ".join(f"{x:g},{y:g}" for x, y in corners)
    return [f'<polygon class="diamond" points="{points}" fill="{fill}"/>', *_arrowheads(axis, lower, upper, y)]


def _arrowheads(axis: Axis, lower: float, upper: float, y: float) -> list[str]:
    """Draw an arrowhead at each end of the axis that a limit lies beyond."""
    parts = []
    for limit, outwards in ((lower, -1), (upper, 1)):
        if axis.holds(limit):
            continue
        base = f"M{axis.x(limit)} {y - _CAP_HALF_HEIGHT:g}v{2 * _CAP_HALF_HEIGHT}"
        parts.append(f'<path class="arrow" d="{base}l{outwards * _ARROWHEAD_LENGTH} {-_CAP_HALF_HEIGHT}z"/>')
    return parts
