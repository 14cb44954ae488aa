"""The recorded effects of one outcome on one axis. Nothing is pooled or weighted."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from citeproof.formats.doubts import paper_doubts, row_doubts
from citeproof.formats.figures.svg import ALARMING, BOLD, LEADING, QUIET, SIZE, figure, paragraph
from citeproof.formats.labels import Labels
from citeproof.rules.effects import Effect, measure_name
from citeproof.store.history import Row
from citeproof_shared.folding import normalize_name

_MARGIN, _LABELS, _PLOT, _VALUES, _GAP, _PADDING = 12, 240, 320, 280, 24, 5
_LEFT = _MARGIN + _LABELS + _GAP
_WIDTH = _LEFT + _PLOT + _GAP + _VALUES + _MARGIN
_FARTHEST = 1e100
"""A value beyond it is drawn there, so that no sum overflows. Its text is always as recorded."""


@dataclass(frozen=True)
class Point:
    label: str
    detail: str
    effect: Effect
    doubt: str


@dataclass(frozen=True)
class Forest:
    outcome: str
    measure: str
    points: list[Point] = field(default_factory=list)


def forests(evidence: Sequence[Row], labels: Labels) -> list[Forest]:
    """One for each outcome and measure."""
    found: dict[tuple[str, str], Forest] = {}
    for row in sorted(
        evidence, key=lambda row: (normalize_name(row["outcome"]), str(labels[row["paper_ref"]]).casefold())
    ):
        if (effect := Effect.of(row)).values:
            measure, label = row["effect_measure"], labels[row["paper_ref"]]
            forest = found.setdefault((normalize_name(row["outcome"]), measure), Forest(row["outcome"], measure))
            detail = "; ".join(dict.fromkeys(filter(None, (row["result_label"], row["timepoint"]))))
            forest.points.append(Point(str(label), detail, effect, "; ".join(paper_doubts(label) + row_doubts(row))))
    return list(found.values())


class _Axis:
    """It holds every value and the line of no effect. Ratios are on a logarithmic one."""

    def __init__(self, forest: Forest) -> None:
        self._is_ratio = forest.points[0].effect.is_ratio
        self.null = None if forest.measure == "other" else float(self._is_ratio)
        values = [value for point in forest.points for value in point.effect.values.values()]
        places = list(map(self._scaled, values if self.null is None else [*values, self.null]))
        low, high = min(places), max(places)
        room = 0.06 * (high - low) if high - low > 1e-9 * max(abs(low), abs(high), 1e-90) else max(abs(low) / 2, 0.5)
        self._low, self._high = low - room, high + room

    def x(self, value: float) -> float:
        return round(_LEFT + _PLOT * (self._scaled(value) - self._low) / (self._high - self._low), 1)

    def ticks(self) -> list[float]:
        low, high = self._low, self._high
        if not self._is_ratio:
            candidates = _round_numbers(low, high)
        elif high - low < 0.6:
            candidates = _round_numbers(10**low, 10**high)
        else:
            steps, powers = (1, 2, 5) if high - low < 3 else (1,), range(math.floor(low), math.ceil(high) + 1)
            candidates = [float(f"{step}e{power}") for power in powers for step in steps]
        # Outwards from the line of no effect, leaving out what would touch its neighbour.
        kept: list[float] = []
        for tick in sorted(candidates, key=lambda tick: abs(self.x(tick) - self.x(self.null or 0))):
            apart = (abs(self.x(tick) - self.x(k)) - 4 * len(f"{tick:.12g}{k:.12g}") for k in kept)
            if _LEFT <= self.x(tick) <= _LEFT + _PLOT and min(apart, default=9) > 6:
                kept.append(tick)
        return sorted(kept)

    def _scaled(self, value: float) -> float:
        bounded = min(max(value, 1 / _FARTHEST if self._is_ratio else -_FARTHEST), _FARTHEST)
        return math.log10(bounded) if self._is_ratio else bounded


def _round_numbers(low: float, high: float) -> list[float]:
    power = math.floor(math.log10((high - low) / 7))
    factor = next(factor for factor in (1, 2, 5, 10) if factor * 10.0**power >= (high - low) / 7.01)
    step = factor * 10.0**power
    return [float(f"{i * factor}e{power}") for i in range(math.ceil(low / step), math.floor(high / step) + 1)]


def forest_svg(forest: Forest, part: slice = slice(None)) -> str:
    """With `part`, only those rows, on the axis of the whole."""
    axis, title = _Axis(forest), f"{forest.outcome}: {measure_name(forest.measure)}"
    parts = paragraph(title, _MARGIN, _MARGIN, _WIDTH - 2 * _MARGIN, BOLD)
    y = top = _MARGIN + len(parts) * LEADING + 8
    marks = []
    for i, point in enumerate(forest.points[part]):
        texts, height = _texts(point, y + _PADDING)
        parts += [
            f'<rect x="{_MARGIN - 4}" y="{y}" width="{_WIDTH - 2 * _MARGIN + 8}" height="{height}" fill="#f3f4f6"/>'
        ] * (1 - i % 2)
        marks += [*texts, *_mark(point, axis, y + height / 2)]
        y += height
    if axis.null is not None:
        parts.append(f'<path d="M{axis.x(axis.null)} {top}V{y}" stroke="#555" stroke-dasharray="4 3"/>')
    parts += [*marks, f'<path d="M{_LEFT} {y}h{_PLOT}" stroke="#000"/>']
    for tick in axis.ticks():
        parts.append(f'<path d="M{axis.x(tick)} {y}v5" stroke="#000"/>')
        parts.append(f'<text x="{axis.x(tick)}" y="{y + SIZE + 7}" text-anchor="middle">{tick:.12g}</text>')
    notes = {
        "Effects as recorded, not pooled.": True,
        "The axis is logarithmic.": forest.points[0].effect.is_ratio,
        "These effects may be on different scales.": forest.measure == "other",
        "An open square needs checking.": any(point.doubt for point in forest.points[part]),
    }
    foot = paragraph(" ".join(filter(notes.get, notes)), _MARGIN, y + 32, _WIDTH - 2 * _MARGIN, QUIET)
    return figure(title, _WIDTH, y + 32 + len(foot) * LEADING + _MARGIN, parts + foot)


def _texts(point: Point, top: int) -> tuple[list[str], int]:
    """And the height of the row."""
    columns = []
    for x, room, main, below, style in (
        (_MARGIN, _LABELS, point.label, point.detail, QUIET),
        (_LEFT + _PLOT + _GAP, _VALUES, point.effect.describe(), point.doubt, ALARMING),
    ):
        lines = paragraph(main, x, top, room)
        columns.append(lines + paragraph(below, x, top + len(lines) * LEADING, room, style))
    return [line for column in columns for line in column], max(map(len, columns)) * LEADING + 2 * _PADDING


def _mark(point: Point, axis: _Axis, y: float) -> list[str]:
    effect, parts = point.effect, []
    if effect.ci_lower is not None and effect.ci_upper is not None:
        low, high = axis.x(effect.ci_lower), axis.x(effect.ci_upper)
        parts.append(f'<path d="M{low} {y - 4}v8m0 -4H{high}m0 -4v8" fill="none" stroke="#000" stroke-width="1.4"/>')
    if effect.effect_estimate is not None:
        corner, fill = f'x="{axis.x(effect.effect_estimate) - 4.5:g}" y="{y - 4.5}"', "#fff" if point.doubt else "#000"
        parts.append(f'<rect {corner} width="9" height="9" fill="{fill}" stroke="#000" stroke-width="1.4"/>')
    return parts
