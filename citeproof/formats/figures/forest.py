"""The recorded effects of one outcome on one axis. Nothing is pooled or weighted."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from citeproof.formats.evidence_table import result_details
from citeproof.formats.figures.axis import Axis, tick_text
from citeproof.formats.figures.svg import ALARMING, BOLD, LEADING, QUIET, SIZE, figure, paragraph
from citeproof.formats.labels import Labels, unconfirmed
from citeproof.model.findings import ShownEvidence
from citeproof.model.flags import flag_labels
from citeproof.rules.effects import Effect, measure_name
from citeproof_shared.folding import normalize_name

# In pixels. From left to right, a row has its label, its part of the plot, and its values.
_MARGIN = 12
_LABEL_WIDTH = 240
_PLOT_WIDTH = 320
_VALUES_WIDTH = 280
_GAP = 24
_PADDING = 5
_SQUARE = 9
_PLOT_LEFT = _MARGIN + _LABEL_WIDTH + _GAP
_VALUES_LEFT = _PLOT_LEFT + _PLOT_WIDTH + _GAP
_WIDTH = _VALUES_LEFT + _VALUES_WIDTH + _MARGIN
_TEXT_WIDTH = _WIDTH - 2 * _MARGIN


@dataclass(frozen=True)
class Point:
    """One row of a plot."""

    label: str
    detail: str
    effect: Effect
    doubt: str
    """The labels of the row's flags. With any, its square is open."""
    warning: str = ""
    """What is to be said of its paper, although the row may be right."""


@dataclass(frozen=True)
class Forest:
    """The effects of one outcome in one measure."""

    outcome: str
    measure: str
    points: list[Point] = field(default_factory=list)
    undrawn: list[str] = field(default_factory=list)
    """The names of the outcome's rows that have no effect to draw."""

    @property
    def is_ratio(self) -> bool:
        """Whether the measure is a ratio."""
        return self.points[0].effect.is_ratio


def forests(evidence: Sequence[ShownEvidence], labels: Labels) -> list[Forest]:
    """Group the rows that have an effect into one plot for each outcome and measure."""

    def by_outcome_and_paper(row: ShownEvidence) -> tuple[str, str]:
        return normalize_name(row["outcome"]), str(labels[row["paper_ref"]]).casefold()

    plots: dict[tuple[str, str], Forest] = {}
    for row in sorted(evidence, key=by_outcome_and_paper):
        effect = Effect.of(row)
        if not effect.values:
            continue
        label = labels[row["paper_ref"]]
        point = Point(
            label=str(label),
            detail="; ".join(result_details(row) + unconfirmed([row])),
            effect=effect,
            doubt="; ".join(flag_labels(row["flags"])),
            warning="; ".join(label.warnings),
        )
        measure = row["effect_measure"] or "other"
        key = (normalize_name(row["outcome"]), measure)
        plots.setdefault(key, Forest(row["outcome"], measure)).points.append(point)
    for row in evidence:
        if row["effect"]:
            continue
        for (outcome, _), plot in plots.items():
            if outcome == normalize_name(row["outcome"]):
                plot.undrawn.append(_row_name(row, labels))
    return list(plots.values())


def undrawn_note(evidence: Sequence[ShownEvidence], labels: Labels) -> str:
    """Name every row that is in no plot, or return an empty text if there is none."""
    names = [f"{row['outcome']}, {_row_name(row, labels)}" for row in evidence if not row["effect"]]
    return _not_drawn(names) if names else ""


def _not_drawn(names: Sequence[str]) -> str:
    return f"Not drawn, as no effect is recorded: {'; '.join(names)}."


def _row_name(row: ShownEvidence, labels: Labels) -> str:
    remark = ", arms only" if row["arms"] else ""
    return f"{labels[row['paper_ref']]} (evidence {row['evidence_id']}{remark})"


def forest_svg(forest: Forest, part: slice = slice(None)) -> str:
    """Draw a plot. With `part`, only those rows are drawn, on the axis of the whole."""
    axis = _axis(forest)
    points = forest.points[part]
    title = f"{forest.outcome}: {measure_name(forest.measure)}"
    heading = paragraph(title, _MARGIN, _MARGIN, _TEXT_WIDTH, BOLD)
    top = _MARGIN + len(heading) * LEADING + 8

    background = []
    rows = []
    y = top
    for number, point in enumerate(points):
        texts, height = _texts(point, y + _PADDING)
        if number % 2 == 0:
            background.append(
                f'<rect x="{_MARGIN - 4}" y="{y}" width="{_TEXT_WIDTH + 8}" height="{height}" fill="#f3f4f6"/>'
            )
        rows += texts + _mark(point, axis, y + height / 2)
        y += height
    if axis.null is not None:
        background.append(f'<path d="M{axis.x(axis.null)} {top}V{y}" stroke="#555" stroke-dasharray="4 3"/>')

    foot_top = y + 32
    foot = paragraph(_footnote(forest, points), _MARGIN, foot_top, _TEXT_WIDTH, QUIET)
    height = foot_top + len(foot) * LEADING + _MARGIN
    return figure(title, _WIDTH, height, heading + background + rows + _draw_axis(axis, y) + foot)


def _axis(forest: Forest) -> Axis:
    values = [value for point in forest.points for value in point.effect.values.values()]
    no_effect = 1.0 if forest.is_ratio else 0.0
    null = None if forest.measure == "other" else no_effect
    return Axis(values, null, is_ratio=forest.is_ratio, left=_PLOT_LEFT, width=_PLOT_WIDTH)


def _draw_axis(axis: Axis, y: int) -> list[str]:
    parts = [f'<path d="M{_PLOT_LEFT} {y}h{_PLOT_WIDTH}" stroke="#000"/>']
    for tick in axis.ticks():
        x = axis.x(tick)
        parts.append(f'<path d="M{x} {y}v5" stroke="#000"/>')
        parts.append(f'<text x="{x}" y="{y + SIZE + 7}" text-anchor="middle">{tick_text(tick)}</text>')
    return parts


def _footnote(forest: Forest, points: Sequence[Point]) -> str:
    sentences = ["Effects as recorded, not pooled."]
    if forest.is_ratio:
        sentences.append("The axis is logarithmic.")
    if forest.measure == "other":
        sentences.append("These effects may be on different scales.")
    if any(point.doubt for point in points):
        sentences.append("An open square needs checking.")
    if forest.undrawn:
        sentences.append(_not_drawn(forest.undrawn))
    return " ".join(sentences)


def _texts(point: Point, top: int) -> tuple[list[str], int]:
    """Return the lines of text on both sides of a row, and the row's height."""
    left = paragraph(point.label, _MARGIN, top, _LABEL_WIDTH)
    left += paragraph(point.detail, _MARGIN, top + len(left) * LEADING, _LABEL_WIDTH, QUIET)
    remarks = "; ".join(remark for remark in (point.warning, point.doubt) if remark)
    right = paragraph(point.effect.describe(), _VALUES_LEFT, top, _VALUES_WIDTH)
    right += paragraph(remarks, _VALUES_LEFT, top + len(right) * LEADING, _VALUES_WIDTH, ALARMING)
    return left + right, max(len(left), len(right)) * LEADING + 2 * _PADDING


def _mark(point: Point, axis: Axis, y: float) -> list[str]:
    """Draw a row's interval and the square of its estimate."""
    effect = point.effect
    stroke = 'stroke="#000" stroke-width="1.4"'
    parts = []
    if effect.ci_lower is not None and effect.ci_upper is not None:
        left = axis.x(effect.ci_lower)
        right = axis.x(effect.ci_upper)
        parts.append(f'<path d="M{left} {y - 4}v8m0 -4H{right}m0 -4v8" fill="none" {stroke}/>')
    if effect.effect_estimate is not None:
        corner = f'x="{axis.x(effect.effect_estimate) - _SQUARE / 2:g}" y="{y - _SQUARE / 2}"'
        fill = "#fff" if point.doubt else "#000"
        parts.append(f'<rect {corner} width="{_SQUARE}" height="{_SQUARE}" fill="{fill}" {stroke}/>')
    return parts
