"""The forest plot of an analysis, as journals print it. All lengths are in pixels.

From left to right, a line has its label, its arms, its part of the plot, its effect, its weight and its bias dots.
"""

import math
from collections.abc import Iterable, Sequence

from citeproof.formats import analysis_text as words
from citeproof.formats.figures.analysis_axis import forest_axis, no_effect, side_names
from citeproof.formats.figures.analysis_bias import BiasDots
from citeproof.formats.figures.analysis_lines import Line, arm_columns, footnotes, plot_lines
from citeproof.formats.figures.marks import draw_diamond, draw_interval, draw_square
from citeproof.formats.figures.svg import BOLD, LEADING, QUIET, figure, link, paragraph, room_for
from citeproof.model.synthesis import Analysis, StudyEffect

_MARGIN = 12
_GAP = 8
_PADDING = 1
"""Above and below the text of a line."""
_SPACE_ABOVE = {"heading": 6, "total": 6}
_LEAST_LABEL_WIDTH = 130
_MOST_LABEL_WIDTH = 180
_LEAST_ARM_WIDTH = 100
_LEAST_TABLE_WIDTH = 330
"""That of the labels and the arms together, under which the tests are written."""
_PLOT_WIDTH = 230
_PLOT_GAP = 16
"""The gap beside the plot leaves room for an arrowhead, and for half of a tick's label."""
_SIDE_NAME_WIDTH = 220
_AXIS_HEIGHT = 26
_LARGEST_SQUARE = 16
_SMALLEST_SQUARE = 3
_SQUARE_FILL = "#7f9cbd"
_DIAMOND_FILLS = {"subtotal": "#555", "total": "#000"}
_SHEET_HEIGHT = 950
"""The lines that fit a printed page, with the headings and the notes."""


def analysis_svg(analysis: Analysis) -> str:
    """Draw the whole plot as one figure."""
    plot = _Plot(analysis, linked=False)
    return plot.draw(plot.lines)


def analysis_sheets(analysis: Analysis, *, linked: bool = False) -> list[str]:
    """Draw the plot in parts that each fit a page. With `linked`, each study is a link to its card in the report."""
    plot = _Plot(analysis, linked=linked)
    sheets = plot.sheets()
    if len(sheets) == 1:
        return [plot.draw(plot.lines)]
    return [plot.draw(lines, f" (part {number} of {len(sheets)})") for number, lines in enumerate(sheets, 1)]


def _style(line: Line) -> str:
    if line.kind in ("heading", "subtotal", "total"):
        return BOLD
    return QUIET if line.kind == "remark" else ""


def _widest(cells: Iterable[str]) -> int:
    """Return the room for the widest of these cells. Bold digits are no wider than others."""
    return max(map(room_for, cells))


class _Plot:
    """The columns, which are as wide as their texts, and the drawing of lines in them."""

    def __init__(self, analysis: Analysis, *, linked: bool) -> None:
        self._analysis = analysis
        self._linked = linked
        self.lines = plot_lines(analysis)
        self._largest_weight = max(study["weight"] for study in analysis["studies"])
        self._arm_headings = list(arm_columns(analysis).values()) * 2
        self._effect_heading = f"{analysis['measure'].upper()} (95% CI)"

        cell_widths = self._cell_widths()
        instead_of_arms = _widest(line.instead_of_arms for line in self.lines)
        arms_width = max(sum(cell_widths), instead_of_arms)
        labels = max(room_for(line.label, _style(line)) for line in self.lines if line.effect)
        label_width = min(max(labels, _LEAST_LABEL_WIDTH), _MOST_LABEL_WIDTH)
        self._label_width = max(label_width, _LEAST_TABLE_WIDTH - arms_width - _GAP)
        self._arms_left = _MARGIN + self._label_width + _GAP
        self._arms_right = self._arms_left + arms_width
        self._cell_rights = [self._arms_right - sum(cell_widths[index + 1 :]) for index in range(len(cell_widths))]

        plot_left = self._arms_right + _PLOT_GAP
        self._axis = forest_axis(analysis, plot_left, _PLOT_WIDTH)
        self._null_x = self._axis.x(no_effect(analysis))
        self._plot_centre = plot_left + _PLOT_WIDTH / 2
        effects = _widest([self._effect_heading, *(line.effect for line in self.lines)])
        self._effect_right = plot_left + _PLOT_WIDTH + _PLOT_GAP + effects
        self._weight_right = self._effect_right + _GAP + room_for("100.0%", BOLD)
        self._bias = BiasDots(analysis["studies"], self._weight_right + _GAP)
        self._width = self._weight_right + _GAP + self._bias.width + _MARGIN
        self._text_width = self._width - 2 * _MARGIN

    def _cell_widths(self) -> list[int]:
        """Return the width of each column of the arms. The first of each arm makes room for the arm's name."""
        widths = []
        for index, heading in enumerate(self._arm_headings):
            cells = [line.arms[index] for line in self.lines if line.arms]
            widths.append(_widest([heading, *cells]) + _GAP // 2)
        half = len(widths) // 2
        for first in (0, half) if widths else ():
            widths[first] += max(_LEAST_ARM_WIDTH - sum(widths[first : first + half]), _GAP)
        return widths

    def sheets(self) -> list[list[Line]]:
        """Split the lines into even parts. A part begins only with a heading, or with a study that follows another."""
        heights = [self._draw_line(line, 0)[1] for line in self.lines]
        aim = sum(heights) / math.ceil(sum(heights) / _SHEET_HEIGHT)
        sheets: list[list[Line]] = [[]]
        filled = 0
        for line, height in zip(self.lines, heights, strict=True):
            if filled >= aim and (line.kind == "heading" or line.kind == sheets[-1][-1].kind == "study"):
                sheets.append([])
                filled = 0
            sheets[-1].append(line)
            filled += height
        return sheets

    def draw(self, lines: Sequence[Line], part_name: str = "") -> str:
        """Draw these lines under the headings and over the axis. The notes follow the last line of all."""
        title = self._analysis["title"] + part_name
        parts = paragraph(title, _MARGIN, _MARGIN, self._text_width, BOLD)
        headings, top = self._headings(_MARGIN + len(parts) * LEADING + _GAP)
        parts += headings

        drawn_lines = []
        y = top + _GAP // 2
        for line in lines:
            drawn, y = self._draw_line(line, y)
            drawn_lines += drawn
        y += _GAP // 2
        parts.append(f'<path d="M{self._null_x} {top}V{y}" stroke="#555"/>')
        parts += drawn_lines + self._axis.draw(y)

        sides, y = self._side_names(y + _AXIS_HEIGHT)
        parts += sides
        if lines[-1] is self.lines[-1]:
            notes, y = self._notes(y + _GAP)
            parts += notes
        return figure(f"Forest plot: {title}", self._width, y + _MARGIN, parts, has_links=self._linked)

    def _headings(self, top: int) -> tuple[list[str], int]:
        """Return the headings of the columns with a rule below them, and the y of that rule."""
        analysis = self._analysis
        measure = words.measure_with_unit(analysis)
        upper = [(measure[0].upper() + measure[1:], self._plot_centre, _PLOT_WIDTH)]
        if self._cell_rights:
            border = self._cell_rights[len(self._cell_rights) // 2 - 1]
            for name, left, right in (
                (analysis["intervention"], self._arms_left, border),
                (analysis["comparator"], border, self._arms_right),
            ):
                upper.append((name, (left + _GAP + right) / 2, right - left - _GAP))
        heights = [len(paragraph(text, x, 0, room, BOLD)) * LEADING for text, x, room in upper]
        last_top = top + max(heights)
        bottom = last_top + LEADING

        parts = []
        for (text, x, room), height in zip(upper, heights, strict=True):
            parts += paragraph(text, x, last_top - height, room, BOLD, "middle")
        parts += paragraph("Study", _MARGIN, last_top, self._label_width, BOLD)
        parts += self._cells(self._arm_headings, last_top, "")
        parts += self._cell(self._effect_heading, self._effect_right, last_top, BOLD)
        parts += self._cell("Weight", self._weight_right, last_top, BOLD)
        parts += self._bias.heading(bottom)
        rule = bottom + _GAP // 2
        return [*parts, f'<path d="M{_MARGIN} {rule}h{self._text_width}" stroke="#000"/>'], rule

    def _cell(self, text: str, right: float, top: int, style: str) -> list[str]:
        return paragraph(text, right, top, room_for(text, style), style, "end")

    def _cells(self, texts: Sequence[str], top: int, style: str) -> list[str]:
        cells = zip(texts, self._cell_rights, strict=False)  # A line without arms has none.
        return [part for text, right in cells for part in self._cell(text, right, top, style)]

    def _draw_line(self, line: Line, y: int) -> tuple[list[str], int]:
        """Return a line's text and marks, and the y at which it ends."""
        y += _SPACE_ABOVE.get(line.kind, 0)
        top = y + _PADDING
        style = _style(line)
        room = self._label_width if line.effect else self._null_x - _GAP - _MARGIN
        parts = paragraph(line.label, _MARGIN, top, room, style)
        height = max(len(parts), 1) * LEADING + 2 * _PADDING

        parts += self._cells(line.arms, top, style)
        parts += self._cell(line.instead_of_arms, self._arms_right, top, style)
        parts += self._cell(line.effect, self._effect_right, top, style)
        parts += self._cell(line.weight, self._weight_right, top, style)
        parts += self._marks(line, top + LEADING / 2)
        if line.study and self._linked:
            box = f'x="{_MARGIN - 4}" y="{y}" width="{self._text_width + 8}" height="{height}"'
            parts = [link(f"evidence-{line.study['evidence_id']}", _link_name(line.study, line.effect), box, parts)]
        return parts, y + height

    def _marks(self, line: Line, y: float) -> list[str]:
        if line.limits is None:
            return []
        if line.estimate is None:
            return draw_interval(self._axis, *line.limits, y, dashed=True)
        if line.study is None:
            return draw_diamond(self._axis, line.estimate, *line.limits, y, _DIAMOND_FILLS[line.kind])
        side = _LARGEST_SQUARE * math.sqrt(line.study["weight"] / self._largest_weight)
        side = round(max(side, _SMALLEST_SQUARE), 2)
        square = draw_square(self._axis, line.estimate, y, side, _SQUARE_FILL, is_open=line.study["needs_checking"])
        centre = f'<path d="M{self._axis.x(line.estimate)} {y - 2:g}v4" stroke="#000"/>'  # A line hides a small square.
        return [square, centre, *draw_interval(self._axis, *line.limits, y), *self._bias.dots(line.study, y)]

    def _side_names(self, top: int) -> tuple[list[str], int]:
        """Return what stands on each side of the line of no effect, and the y at which it ends."""
        left_name, right_name = side_names(self._analysis)
        left = paragraph(left_name, self._null_x - _GAP, top, _SIDE_NAME_WIDTH, anchor="end")
        right = paragraph(right_name, self._null_x + _GAP, top, _SIDE_NAME_WIDTH)
        return left + right, top + max(len(left), len(right)) * LEADING

    def _notes(self, top: int) -> tuple[list[str], int]:
        """Return the notes and the legend, and the y at which they end."""
        method = [f"Model: {words.model_name(self._analysis)}.", "A square's area shows the study's weight."]
        if words.is_ratio(self._analysis):
            method.append("The axis is logarithmic.")
        if not all(self._axis.holds(limit) for line in self.lines for limit in line.limits or ()):
            method.append("An arrow marks an interval that goes beyond the axis.")
        parts: list[str] = []
        for note in (" ".join(method), *footnotes(self._analysis)):
            parts += paragraph(note, _MARGIN, top + len(parts) * LEADING, self._text_width, QUIET)
        legend, bottom = self._bias.legend(_MARGIN, top + len(parts) * LEADING, self._text_width)
        return parts + legend, bottom


def _link_name(study: StudyEffect, effect: str) -> str:
    page = f", on page {study['page']} of the PDF" if study["page"] else ""
    return f"{study['study']}: {effect}. Go to evidence {study['evidence_id']}{page}."
