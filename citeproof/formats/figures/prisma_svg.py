"""The PRISMA 2020 flow diagram, laid out as the published template is. All lengths are in pixels."""

import unicodedata
from dataclasses import dataclass

from citeproof.formats.figures.prisma_text import Box, Line, Step, included, main_steps, other_steps
from citeproof.formats.figures.svg import LEADING, SIZE, escaped, figure, wrapped
from citeproof.rules.prisma import Flow

_MARGIN = 12
_ROW_GAP = 32
_COLUMN_GAP = 30

# A band is the coloured label above a column, or beside the rows of a phase.
_BAND_THICKNESS = 28
_BAND_GAP = 14
_BAND_BASELINE_DROP = 5
"""From the middle of a band to the baseline of its label."""
_MAIN_FILL = "#ffc000"
_OTHER_METHODS_FILL = "#d9d9d9"
_PHASE_FILL = "#9dc3e6"
_FIRST_BOX_AT = _MARGIN + _BAND_THICKNESS + _BAND_GAP
"""From the top edge, and from the left one."""

_PADDING = 10
_INDENT = 12
_HANGING_INDENT = 10
_BOX_WIDTH = 270
_BRANCH_WIDTHS = (310, 375, 440, 505, 570)
_COMFORTABLE_LINES = 22
_MIN_BOX_HEIGHT = 54
_MIN_END_BOX_HEIGHT = 100
"""The first and the last row are tall enough for the word in the band beside them."""

_ARROW_LENGTH = 40
_ARROWHEAD_LENGTH = 9
_ARROWHEAD_HALF_WIDTH = 4
_LEFT_TO_RIGHT_MARK = "\u200e"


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
    """The SVG elements of the figure, in the order in which they are drawn."""

    def __init__(self) -> None:
        self.parts: list[str] = []

    def rectangle(self, place: _Rectangle, style: str) -> None:
        self.parts.append(
            f'<rect x="{place.x}" y="{place.y}" width="{place.width}" height="{place.height}" stroke="#000" {style}/>'
        )

    def band(self, place: _Rectangle, label: str, fill: str) -> None:
        """Draw a coloured band with its label, which is turned if the band stands upright."""
        x = place.x + place.width // 2
        y = place.y + place.height // 2
        style = 'text-anchor="middle" font-weight="bold"'
        if place.height > place.width:
            style += f' transform="rotate(-90 {x} {y})"'
        self.rectangle(place, f'rx="7" fill="{fill}"')
        self.parts.append(f'<text x="{x}" y="{y + _BAND_BASELINE_DROP}" {style}>{label}</text>')

    def box(self, box: Box, x: int, y: int, width: int, min_height: int, *, dashed: bool = False) -> _Rectangle:
        """Draw a box as tall as its text needs, and return its place."""
        lines = _printed_lines(box, width)
        text_height = len(lines) * LEADING
        place = _Rectangle(x, y, width, max(text_height + 2 * _PADDING, min_height))
        self.rectangle(place, 'fill="#fff" stroke-dasharray="5 3"' if dashed else 'fill="#fff"')
        baseline = y + (place.height - text_height) // 2 + SIZE
        for indent, text in lines:
            self.parts.append(f'<text x="{x + _PADDING + indent}" y="{baseline}">{escaped(text)}</text>')
            baseline += LEADING
        return place

    def arrow(self, *points: tuple[int, int]) -> None:
        """Draw an arrow through the points. Its head is a shape of its own, because word processors drop markers."""
        from_x, from_y = points[-2]
        tip_x, tip_y = points[-1]
        x_direction = _sign(tip_x - from_x)
        y_direction = _sign(tip_y - from_y)
        base_x = tip_x - _ARROWHEAD_LENGTH * x_direction
        base_y = tip_y - _ARROWHEAD_LENGTH * y_direction
        across_x = _ARROWHEAD_HALF_WIDTH * y_direction
        across_y = _ARROWHEAD_HALF_WIDTH * x_direction
        corner = (base_x + across_x, base_y + across_y)
        other_corner = (base_x - across_x, base_y - across_y)
        shaft = _point_list(*points[:-1], (base_x, base_y))
        head = _point_list(points[-1], corner, other_corner)
        self.parts.append(f'<polyline points="{shaft}" fill="none" stroke="#000"/>')
        self.parts.append(f'<polygon points="{head}"/>')


def _sign(number: int) -> int:
    if number == 0:
        return 0
    return 1 if number > 0 else -1


def _point_list(*points: tuple[int, int]) -> str:
    return " ".join(f"{x},{y}" for x, y in points)


class _Column:
    """One side of the diagram, which draws its steps from the top down."""

    def __init__(self, drawing: _Drawing, x: int, steps: list[Step]) -> None:
        self._drawing = drawing
        self._x = x
        self._branch_x = x + _BOX_WIDTH + _ARROW_LENGTH
        self._branch_width = _branch_width(steps)
        self.steps = steps
        self.centre = x + _BOX_WIDTH // 2
        self.right = self._branch_x + self._branch_width
        self.last_bottom = 0
        """Where the last box on the way down ends."""

    def draw_heading(self, label: str, fill: str) -> None:
        self._drawing.band(_Rectangle(self._x, _MARGIN, self.right - self._x, _BAND_THICKNESS), label, fill)

    def draw(self, step: Step, y: int, min_height: int) -> int:
        """Draw a step with the arrows that lead to its boxes, and return where it ends."""
        places = []
        if step.box:
            place = self._drawing.box(step.box, self._x, y, _BOX_WIDTH, min_height)
            places.append(place)
            if self.last_bottom:
                self._drawing.arrow((self.centre, self.last_bottom), (self.centre, y))
            self.last_bottom = place.bottom
        if step.branch:
            x = self._branch_x
            places.append(self._drawing.box(step.branch, x, y, self._branch_width, min_height, dashed=step.is_pending))
            # Without a box beside it, the branch leaves from the arrow that passes on its way down.
            start_x = self._x + _BOX_WIDTH if step.box else self.centre
            middle = y + min(place.height for place in places) // 2
            self._drawing.arrow((start_x, middle), (x, middle))
        return max((place.bottom for place in places), default=y)


def flow_svg(flow: Flow) -> str:
    """Draw the flow as an SVG figure."""
    drawing = _Drawing()
    main = _Column(drawing, _FIRST_BOX_AT, main_steps(flow))
    main.draw_heading("Identification of studies via databases and registers", _MAIN_FILL)
    columns = [main]
    if flow.has_other_methods:
        other = _Column(drawing, main.right + _COLUMN_GAP, other_steps(flow))
        other.draw_heading("Identification of studies via other methods", _OTHER_METHODS_FILL)
        columns.append(other)

    row_tops = _draw_rows(columns)
    screening_top = row_tops[1]
    included_top = row_tops[-1]
    bottom = main.draw(Step(included(flow)), included_top, _MIN_END_BOX_HEIGHT)
    if flow.has_other_methods:
        middle = (included_top + bottom) // 2
        drawing.arrow((other.centre, other.last_bottom), (other.centre, middle), (_FIRST_BOX_AT + _BOX_WIDTH, middle))

    _draw_phase(drawing, "Identification", _FIRST_BOX_AT, screening_top - _ROW_GAP)
    _draw_phase(drawing, "Screening", screening_top, included_top - _ROW_GAP)
    _draw_phase(drawing, "Included", included_top, bottom)
    return figure("PRISMA 2020 flow diagram", columns[-1].right + _MARGIN, bottom + _MARGIN, drawing.parts)


def _draw_rows(columns: list[_Column]) -> list[int]:
    """Draw the columns' steps side by side. Return the top of each row, and of the row that is to follow."""
    tops = [_FIRST_BOX_AT]
    for row in zip(*(column.steps for column in columns), strict=True):
        if not any(step.box or step.branch for step in row):
            continue
        is_first = len(tops) == 1
        min_height = _MIN_END_BOX_HEIGHT if is_first else _MIN_BOX_HEIGHT
        bottoms = [column.draw(step, tops[-1], min_height) for column, step in zip(columns, row, strict=True)]
        tops.append(max(bottoms) + _ROW_GAP)
    return tops


def _draw_phase(drawing: _Drawing, label: str, top: int, bottom: int) -> None:
    drawing.band(_Rectangle(_MARGIN, top, _BAND_THICKNESS, bottom - top), label, _PHASE_FILL)


def _branch_width(steps: list[Step]) -> int:
    """Return the width of a column's branches. Many long reasons widen them, so that the figure still fits a page."""
    branches = [step.branch for step in steps if step.branch]
    for width in _BRANCH_WIDTHS:
        if all(_fits(branch, width) for branch in branches):
            return width
    return _BRANCH_WIDTHS[-1]


def _fits(box: Box, width: int) -> bool:
    return len(_printed_lines(box, width)) <= max(_COMFORTABLE_LINES, len(box))


def _printed_lines(box: Box, width: int) -> list[tuple[int, str]]:
    """Wrap the lines of a box of this width, and return each printed line with its indent."""
    printed = []
    for line in box:
        indent = line.depth * _INDENT
        later_indent = indent + _HANGING_INDENT if line.depth else indent
        room = width - 2 * _PADDING - later_indent
        for text in wrapped(_words(line), room, SIZE):
            printed.append((indent, text))
            indent = later_indent
    return printed


def _words(line: Line) -> list[str]:
    """Return the words of a line. Its count is one word, which is never split and never joins a right-to-left name."""
    words = line.label.split()
    if line.count is None:
        return words
    count = f"(n = {line.count})"
    if any(unicodedata.bidirectional(character) in ("R", "AL") for character in line.label):
        count = _LEFT_TO_RIGHT_MARK + count
    return [*words, count]
