"""The recorded effects of one outcome on one axis. Nothing is pooled or weighted."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field

from citeproof.formats.evidence_table import result_details
from citeproof.formats.figures.axis import Axis
from citeproof.formats.figures.marks import draw_interval, draw_square
from citeproof.formats.figures.svg import ALARMING, BOLD, LEADING, QUIET, figure, link, paragraph
from citeproof.formats.labels import Labels, unconfirmed
from citeproof.model.findings import ShownEvidence
from citeproof.model.flags import flag_labels, open_flags
from citeproof.model.synthesis import Analysis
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
    evidence_id: int | None = None


@dataclass(frozen=True)
class Forest:
    """The effects of one outcome in one measure."""

    outcome: str
    measure: str
    points: list[Point] = field(default_factory=list)
    undrawn: list[str] = field(default_factory=list)
    """The names of the outcome's rows that have no effect to draw."""
    analysed: list[str] = field(default_factory=list)
    """The names of those that have no effect either, but that an analysis draws from their arms."""

    @property
    def is_ratio(self) -> bool:
        """Whether the measure is a ratio."""
        return self.points[0].effect.is_ratio


def forests(evidence: Sequence[ShownEvidence], labels: Labels, analysed: Container[int] = ()) -> list[Forest]:
    """Group the rows that have an effect into one plot for each outcome and measure.

    `analysed` has the ids of the rows that are in an analysis.
    """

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
            doubt="; ".join(flag_labels(open_flags(row["flags"]))),
            warning="; ".join(label.warnings),
            evidence_id=row["evidence_id"],
        )
        measure = row["effect_measure"] or "other"
        key = (normalize_name(row["outcome"]), measure)
        plots.setdefault(key, Forest(row["outcome"], measure)).points.append(point)
    for row in evidence:
        if row["effect"]:
            continue
        for (outcome, _), plot in plots.items():
            if outcome == normalize_name(row["outcome"]):
                names = plot.analysed if row["evidence_id"] in analysed else plot.undrawn
                names.append(_row_name(row, labels))
    return list(plots.values())


def pooled_rows(analyses: Iterable[Analysis]) -> set[int]:
    """Return the ids of the rows that are in an analysis, and so in its plot."""
    return {study["evidence_id"] for analysis in analyses for study in analysis["studies"]}


def undrawn_note(evidence: Sequence[ShownEvidence], labels: Labels, analysed: Container[int] = ()) -> str:
    """Name every row that is in no plot, or return an empty text if there is none."""
    undrawn = [row for row in evidence if not row["effect"] and row["evidence_id"] not in analysed]
    names = [f"{row['outcome']}, {_row_name(row, labels)}" for row in undrawn]
    return _not_drawn(names) if names else ""


def _not_drawn(names: Sequence[str]) -> str:
    return f"Not drawn, as no effect is recorded: {'; '.join(names)}."


def _row_name(row: ShownEvidence, labels: Labels) -> str:
    remark = ", arms only" if row["arms"] else ""
    return f"{labels[row['paper_ref']]} (evidence {row['evidence_id']}{remark})"


def forest_svg(forest: Forest, part: slice = slice(None), *, linked: bool = False) -> str:
    """Draw a plot. With `part`, only those rows are drawn, on the axis of the whole.

    With `linked`, each row is a link to its card in the report.
    """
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
        box = f'x="{_MARGIN - 4}" y="{y}" width="{_TEXT_WIDTH + 8}" height="{height}"'
        if number % 2 == 0:
            background.append(f'<rect {box} fill="#f3f4f6"/>')
        drawn = texts + _mark(point, axis, y + height / 2)
        if linked and point.evidence_id is not None:
            name = f"{point.label}: {point.effect.describe()}"
            drawn = [link(f"evidence-{point.evidence_id}", name, box, drawn)]
        rows += drawn
        y += height
    if axis.null is not None:
        background.append(f'<path d="M{axis.x(axis.null)} {top}V{y}" stroke="#555" stroke-dasharray="4 3"/>')

    foot_top = y + 32
    foot = paragraph(_footnote(forest, points), _MARGIN, foot_top, _TEXT_WIDTH, QUIET)
    height = foot_top + len(foot) * LEADING + _MARGIN
    return figure(title, _WIDTH, height, heading + background + rows + axis.draw(y) + foot, has_links=linked)


def _axis(forest: Forest) -> Axis:
    values = [value for point in forest.points for value in point.effect.values.values()]
    no_effect = 1.0 if forest.is_ratio else 0.0
    null = None if forest.measure == "other" else no_effect
    return Axis(values, null, is_ratio=forest.is_ratio, left=_PLOT_LEFT, width=_PLOT_WIDTH)


def _footnote(forest: Forest, points: Sequence[Point]) -> str:
    sentences = ["Effects as recorded, not pooled."]
    if forest.is_ratio:
        sentences.append("The axis is logarithmic.")
    if forest.measure == "other":
        sentences.append("These effects may be on different scales.")
    if any(point.doubt for point in points):
        sentences.append("An open square needs checking.")
    if forest.analysed:
        sentences.append(f"Drawn in the plot of an analysis: {'; '.join(forest.analysed)}.")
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
    parts = []
    if effect.ci_lower is not None and effect.ci_upper is not None:
        parts += draw_interval(axis, effect.ci_lower, effect.ci_upper, y)
    if effect.effect_estimate is not None:
        parts.append(draw_square(axis, effect.effect_estimate, y, _SQUARE, "#000", is_open=bool(point.doubt)))
    return parts
