"""The funnel plot of an analysis: each study's effect against its standard error. All lengths are in pixels."""

import math

from citeproof.formats import analysis_text as words
from citeproof.formats.figures.analysis_axis import no_effect
from citeproof.formats.figures.axis import Axis, evenly_spaced, tick_text, unscaled
from citeproof.formats.figures.svg import BOLD, LEADING, QUIET, escaped, figure, link, paragraph, room_for
from citeproof.model.synthesis import Analysis, StudyEffect

FUNNEL_STUDIES = 3
"""With fewer, a funnel has no shape, and is not drawn."""

_STUDIES_TO_JUDGE_BY = 10
_Z_95 = 1.959964
_ROOM_BELOW_STUDIES = 1.08
_MARGIN = 12
_GAP = 8
_WIDTH = 640
_PLOT_HEIGHT = 340
_RIGHT_MARGIN = 36
_AXIS_HEIGHT = 26
_RADIUS = 4
_TARGET_RADIUS = 7
_TEXT_WIDTH = _WIDTH - 2 * _MARGIN


def funnel_svg(analysis: Analysis, *, linked: bool = False) -> str:
    """Draw the plot. With `linked`, each study is a link to its card in the report."""
    title = f"Funnel plot: {analysis['title']}"
    parts = paragraph(title, _MARGIN, _MARGIN, _TEXT_WIDTH, BOLD)
    top = _MARGIN + len(parts) * LEADING + 2 * _GAP
    bottom = top + _PLOT_HEIGHT

    largest_se = _ROOM_BELOW_STUDIES * max(_se(study) for study in analysis["studies"])
    se_ticks = evenly_spaced(0, largest_se)
    left = _MARGIN + LEADING + 2 * _GAP + max(room_for(tick_text(tick)) for tick in se_ticks)
    width = _WIDTH - _RIGHT_MARGIN - left
    lower, upper = _expected_limits(analysis, largest_se)
    values = [lower, upper, *(study["estimate"] for study in analysis["studies"])]
    axis = Axis(values, no_effect(analysis), is_ratio=words.is_ratio(analysis), left=left, width=width)

    def y_of(se: float) -> float:
        return round(top + _PLOT_HEIGHT * se / largest_se, 1)

    centre = axis.x(analysis["estimate"])
    funnel = f"M{axis.x(lower)} {bottom}L{centre} {top}L{axis.x(upper)} {bottom}"
    parts.append(f'<path d="{funnel}" fill="#f3f4f6" stroke="#555" stroke-dasharray="5 3"/>')
    parts.append(f'<path d="M{centre} {top}V{bottom}" stroke="#000"/>')
    parts.append(f'<path d="M{axis.x(no_effect(analysis))} {top}V{bottom}" stroke="#555" stroke-dasharray="1 3"/>')
    parts += axis.draw(bottom)
    parts += _se_axis(analysis, {tick: y_of(tick) for tick in se_ticks}, left, top)
    for study in analysis["studies"]:
        parts.append(_point(analysis, study, axis.x(study["estimate"]), y_of(_se(study)), linked=linked))

    measure = words.measure_with_unit(analysis)
    name = paragraph(measure[0].upper() + measure[1:], left + width / 2, bottom + _AXIS_HEIGHT, width, anchor="middle")
    notes_top = bottom + _AXIS_HEIGHT + len(name) * LEADING + _GAP
    notes = paragraph(_footnote(analysis), _MARGIN, notes_top, _TEXT_WIDTH, QUIET)
    height = notes_top + len(notes) * LEADING + _MARGIN
    return figure(title, _WIDTH, height, parts + name + notes, has_links=linked)


def _se(study: StudyEffect) -> float:
    return math.sqrt(study["vi"])


def _expected_limits(analysis: Analysis, se: float) -> tuple[float, float]:
    """Return the limits within which 95% of the studies with this standard error would lie, if all had one effect."""
    estimate = analysis["estimate"]
    if words.is_ratio(analysis):
        factor = unscaled(_Z_95 * se / math.log(10), is_ratio=True)
        return estimate / factor, estimate * factor
    return estimate - _Z_95 * se, estimate + _Z_95 * se


def _se_axis(analysis: Analysis, ticks: dict[float, float], x: int, top: int) -> list[str]:
    """Draw the upright axis. `ticks` has the y of each value."""
    parts = [f'<path d="M{x} {top}v{_PLOT_HEIGHT}" stroke="#000"/>']
    for tick, y in ticks.items():
        parts.append(f'<path d="M{x} {y}h-5" stroke="#000"/>')
        parts.append(f'<text x="{x - _GAP}" y="{y + 4:g}" text-anchor="end">{tick_text(tick)}</text>')
    measure = analysis["measure"].upper()
    name = f"Standard error of log {measure}" if words.is_ratio(analysis) else f"Standard error of {measure}"
    turned = f"translate({_MARGIN + LEADING - 4} {top + _PLOT_HEIGHT // 2}) rotate(-90)"
    return [*parts, f'<text transform="{turned}" text-anchor="middle">{name}</text>']


def _point(analysis: Analysis, study: StudyEffect, x: float, y: float, *, linked: bool) -> str:
    name = f"{study['study']}: {words.estimate_text(analysis, study)}"
    style = 'fill="#fff" stroke="#000" stroke-width="1.4"' if study["needs_checking"] else 'fill="#000" stroke="#fff"'
    circle = f'<circle cx="{x}" cy="{y}" r="{_RADIUS}" {style}/>'
    if not linked:
        return f"<g><title>{escaped(name)}</title>{circle}</g>"
    side = 2 * _TARGET_RADIUS
    box = f'x="{x - _TARGET_RADIUS:g}" y="{y - _TARGET_RADIUS:g}" width="{side}" height="{side}"'
    return link(f"evidence-{study['evidence_id']}", name, box, [circle])


def _footnote(analysis: Analysis) -> str:
    sentences = [
        "The solid line is the pooled estimate, and the dotted one no effect.",
        "Without heterogeneity or bias, 95% of studies would lie between the dashed lines.",
    ]
    if any(study["needs_checking"] for study in analysis["studies"]):
        sentences.append("An open circle needs checking.")
    if analysis["egger"]:
        sentences.append(f"Egger's test: {words.egger_text(analysis['egger'])}.")
    if analysis["k"] < _STUDIES_TO_JUDGE_BY:
        sentences.append(f"Asymmetry cannot be judged from {words.count_studies(analysis['k'])}.")
    return " ".join(sentences)
