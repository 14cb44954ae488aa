"""The PRISMA 2020 flow diagram, laid out as the published template is."""

import unicodedata
from dataclasses import dataclass

from citeproof.formats.figures.prisma_text import Box, Line, Step, included, main_steps, other_steps
from citeproof.formats.figures.svg import LEADING, SIZE, escaped, figure, wrapped
from citeproof.rules.prisma import Flow

_PADDING, _INDENT, _HANG = 10, 12, 10
_MARGIN, _BAND, _BAND_GAP, _ARROW, _ROW_GAP, _COLUMN_GAP = 12, 28, 14, 40, 32, 30
_BOX_WIDTH, _BRANCH_WIDTHS, _COMFORTABLE_LINES = 270, range(310, 571, 65), 22
_LOWEST_BOX, _LOWEST_END_BOX = 54, 100
"""The first and the last row are tall enough for the word in the band beside them."""
_HEADS = (
    ("Identification of studies via databases and registers", "#ffc000"),
    ("Identification of studies via other methods", "#d9d9d9"),
)
_BAND_FILL = "#9dc3e6"


@dataclass(frozen=True)
class _Rectangle:
    x: int
    y: int
    width: int
    height: int

    @property
    def bottom(self) -> int:
        return self.y + self.height


class _Drawing:
    def __init__(self) -> None:
        self.parts: list[str] = []

    def rectangle(self, place: _Rectangle, style: str) -> None:
        self.parts.append(
            f'<rect x="{place.x}" y="{place.y}" width="{place.width}" height="{place.height}" stroke="#000" {style}/>'
        )

    def band(self, place: _Rectangle, label: str, fill: str) -> None:
        x, y = place.x + place.width // 2, place.y + place.height // 2
        turn = f' transform="rotate(-90 {x} {y})"' if place.height > place.width else ""
        self.rectangle(place, f'rx="7" fill="{fill}"')
        self.parts.append(f'<text x="{x}" y="{y + 5}" text-anchor="middle" font-weight="bold"{turn}>{label}</text>')

    def box(self, box: Box, x: int, y: int, width: int, lowest: int, *, dashed: bool = False) -> _Rectangle:
        lines = [piece for line in box for piece in _broken(line, width - 2 * _PADDING)]
        place = _Rectangle(x, y, width, max(len(lines) * LEADING + 2 * _PADDING, lowest))
        self.rectangle(place, 'fill="#fff"' + ' stroke-dasharray="5 3"' * dashed)
        baseline = y + (place.height - len(lines) * LEADING) // 2 + SIZE
        for i, (indent, text) in enumerate(lines):
            self.parts.append(f'<text x="{x + _PADDING + indent}" y="{baseline + i * LEADING}">{escaped(text)}</text>')
        return place

    def arrow(self, *points: tuple[int, int]) -> None:
        """The head is a shape of its own, because word processors drop markers."""
        (from_x, from_y), (x, y) = points[-2:]
        dx, dy = (x > from_x) - (x < from_x), (y > from_y) - (y < from_y)
        base_x, base_y = x - 9 * dx, y - 9 * dy
        shaft = " ".join(f"{a},{b}" for a, b in (*points[:-1], (base_x, base_y)))
        self.parts.append(f'<polyline points="{shaft}" fill="none" stroke="#000"/>')
        self.parts.append(
            f'<polygon points="{x},{y} {base_x + 4 * dy},{base_y + 4 * dx} {base_x - 4 * dy},{base_y - 4 * dx}"/>'
        )


class _Column:
    """Draws its steps from the top down."""

    def __init__(self, drawing: _Drawing, x: int, steps: list[Step]) -> None:
        self._drawing, self.x, self.centre = drawing, x, x + _BOX_WIDTH // 2
        self._branch_width = _branch_width(steps)
        self.width = _BOX_WIDTH + _ARROW + self._branch_width
        self.last_bottom = 0

    def draw(self, step: Step, y: int, lowest: int) -> int:
        """Returns where the step ends."""
        drawn, start = [], self.centre
        if step.box:
            drawn.append(self._drawing.box(step.box, self.x, y, _BOX_WIDTH, lowest))
            if self.last_bottom:
                self._drawing.arrow((self.centre, self.last_bottom), (self.centre, y))
            self.last_bottom, start = drawn[0].bottom, self.x + _BOX_WIDTH
        if step.branch:
            x = self.x + _BOX_WIDTH + _ARROW
            drawn.append(self._drawing.box(step.branch, x, y, self._branch_width, lowest, dashed=step.is_pending))
            middle = y + min(place.height for place in drawn) // 2
            self._drawing.arrow((start, middle), (x, middle))
        return max((place.bottom for place in drawn), default=y)


def flow_svg(flow: Flow) -> str:
    drawing = _Drawing()
    sides = [main_steps(flow), other_steps(flow)] if flow.has_other_methods else [main_steps(flow)]
    left = _MARGIN + _BAND + _BAND_GAP
    columns: list[_Column] = []
    for side, (label, fill) in zip(sides, _HEADS, strict=False):
        columns.append(_Column(drawing, left + sum(column.width + _COLUMN_GAP for column in columns), side))
        drawing.band(_Rectangle(columns[-1].x, _MARGIN, columns[-1].width, _BAND), label, fill)
    tops = [_MARGIN + _BAND + _BAND_GAP]
    for steps in zip(*sides, strict=True):
        if any(step.box or step.branch for step in steps):
            lowest = _LOWEST_END_BOX if len(tops) == 1 else _LOWEST_BOX
            bottom = max(column.draw(step, tops[-1], lowest) for column, step in zip(columns, steps, strict=True))
            tops.append(bottom + _ROW_GAP)
    end = columns[0].draw(Step(included(flow)), tops[-1], _LOWEST_END_BOX)
    middle = (tops[-1] + end) // 2
    for column in columns[1:]:
        drawing.arrow((column.centre, column.last_bottom), (column.centre, middle), (left + _BOX_WIDTH, middle))
    for label, top, next_top in (
        ("Identification", tops[0], tops[1]),
        ("Screening", tops[1], tops[-1]),
        ("Included", tops[-1], end + _ROW_GAP),
    ):
        drawing.band(_Rectangle(_MARGIN, top, _BAND, next_top - _ROW_GAP - top), label, _BAND_FILL)
    width, height = columns[-1].x + columns[-1].width + _MARGIN, end + _MARGIN
    return figure("PRISMA 2020 flow diagram", width, height, drawing.parts)


def _branch_width(steps: list[Step]) -> int:
    """Many long reasons widen their box, so that the figure keeps the shape of a page."""

    def fits(box: Box, width: int) -> bool:
        return sum(len(_broken(line, width - 2 * _PADDING)) for line in box) <= max(_COMFORTABLE_LINES, len(box))

    fitting = (width for width in _BRANCH_WIDTHS if all(fits(step.branch or [], width) for step in steps))
    return next(fitting, _BRANCH_WIDTHS[-1])


def _broken(line: Line, room: int) -> list[tuple[int, str]]:
    """Each printed line with its indent. A count is never split, and never joins a right-to-left name."""
    is_right_to_left = any(unicodedata.bidirectional(character) in ("R", "AL") for character in line.label)
    mark = "\u200e" * is_right_to_left
    count = [] if line.count is None else [f"{mark}(n = {line.count})"]
    indent, hang = line.depth * _INDENT, _HANG * bool(line.depth)
    texts = wrapped([*line.label.split(), *count], room - indent - hang, SIZE)
    return [(indent + hang * bool(i), text) for i, text in enumerate(texts)]
