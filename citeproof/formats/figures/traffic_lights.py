"""Risk of bias by paper and domain."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from citeproof.formats.figures.lights import domain_key, draw_legend, draw_light
from citeproof.formats.figures.svg import ALARMING, BOLD, LEADING, QUIET, escaped, figure, paragraph
from citeproof.formats.labels import Label, Labels, unconfirmed
from citeproof.kinds.bias import grade_name
from citeproof.model.findings import Assessment, ShownJudgement
from citeproof.model.flags import flag_labels, flagged, open_flags
from citeproof.rules.bias import INCOMPLETE, INSTRUMENTS, MOST_STARS, OVERALL, Instrument, Judgement

# In pixels.
_MARGIN = 12
_LABEL_WIDTH = 290
_GRADE_WIDTH = 58
_STARS_WIDTH = 100
_RADIUS = 11
_PADDING = 6


@dataclass(frozen=True)
class Assessed:
    """One row of the figure: a paper, or one outcome of it."""

    label: str
    judgements: dict[str, Judgement | None]
    """The judgement of each domain, and then the overall one. What is not judged yet is None."""
    doubt: str
    """The labels of its judgements' flags, after any warning about its paper."""
    note: str = ""
    """What could not be confirmed."""


def assessed_by_tool(
    papers: Sequence[Assessment], judgements: Sequence[ShownJudgement], labels: Labels
) -> dict[str, list[Assessed]]:
    """Return the rows of each tool's figure, by their labels."""
    by_id = {row["judgement_id"]: row for row in judgements}
    rows_by_tool: dict[str, list[Assessed]] = {}
    for paper in papers:
        own = [by_id[judgement_id] for judgement_id in paper["judgement_ids"].values()]
        rows_by_tool.setdefault(paper["tool"], []).append(_assessed(paper, own, labels[paper["paper_ref"]]))
    for rows in rows_by_tool.values():
        rows.sort(key=lambda row: row.label.casefold())
    return dict(sorted(rows_by_tool.items()))


def _assessed(paper: Assessment, judgements: Sequence[ShownJudgement], label: Label) -> Assessed:
    grades = {domain: paper["domains"].get(domain) for domain in INSTRUMENTS[paper["tool"]].domains}
    grades[OVERALL] = None if paper["overall"] == INCOMPLETE else paper["overall"]
    # The judgements add what a report has found again. The assessment adds the flags of a row that a merge hides.
    flags = flagged(flag for row in (paper, *judgements) for flag in open_flags(row["flags"]))["flags"]
    return Assessed(
        label=f"{label}: {paper['outcome']}" if paper["outcome"] else str(label),
        judgements=grades,
        doubt="; ".join(label.warnings + flag_labels(flags)),
        note="; ".join(unconfirmed(judgements) + _not_reported(judgements)),
    )


def _not_reported(judgements: Sequence[ShownJudgement]) -> list[str]:
    domains = [row["domain"] for row in judgements if row["not_reported"]]
    return [f"not reported: {', '.join(domains)}"] if domains else []


def traffic_lights_svg(tool: str, rows: Sequence[Assessed]) -> str:
    """Draw the figure of one tool."""
    instrument = INSTRUMENTS[tool]
    column_width = _GRADE_WIDTH if instrument.grades else _STARS_WIDTH
    domains = [*instrument.domains, OVERALL]
    first_centre = _MARGIN + _LABEL_WIDTH + column_width // 2
    centres = {domain: first_centre + column_width * number for number, domain in enumerate(domains)}
    width = 2 * _MARGIN + _LABEL_WIDTH + column_width * len(domains)
    title = f"Risk of bias: {instrument.title} ({instrument.version})"

    parts = paragraph(title, _MARGIN, _MARGIN, width, BOLD)
    top = _MARGIN + 2 * LEADING + 2 * _PADDING
    for domain, x in centres.items():
        parts.append(f'<text x="{x}" y="{top - 8}" text-anchor="middle" {BOLD}>{domain.capitalize()}</text>')
    y = top
    for number, row in enumerate(rows):
        drawn, height = _draw_row(row, centres, y)
        if number % 2 == 0:
            stripe_width = width - 2 * _MARGIN + 8
            parts.append(f'<rect x="{_MARGIN - 4}" y="{y}" width="{stripe_width}" height="{height}" fill="#f3f4f6"/>')
        parts += drawn
        y += height
    parts.append(f'<path d="M{centres[OVERALL] - column_width // 2} {top}V{y}" stroke="#555"/>')
    legend, bottom = _legend(instrument, rows, y + 2 * _MARGIN, width)
    return figure(title, width, bottom + _MARGIN, parts + legend)


def _draw_row(row: Assessed, centres: Mapping[str, int], y: int) -> tuple[list[str], int]:
    """Return a row's text and lights, and its height."""
    top = y + _PADDING
    room = _LABEL_WIDTH - 10
    lines = paragraph(row.label, _MARGIN, top, room)
    lines += paragraph(row.doubt, _MARGIN, top + len(lines) * LEADING, room, ALARMING)
    lines += paragraph(row.note, _MARGIN, top + len(lines) * LEADING, room, QUIET)
    height = len(lines) * LEADING + 2 * _PADDING
    lights = [_draw_judgement(row.judgements[domain], domain, x, y + height // 2) for domain, x in centres.items()]
    return lines + lights, height


def _draw_judgement(judgement: Judgement | None, domain: str, x: int, y: int) -> str:
    if not isinstance(judgement, int):
        return draw_light(judgement, x, y, _RADIUS)
    stars = f'<text x="{x}" y="{y + 5}" text-anchor="middle">{judgement} of {MOST_STARS[domain]}</text>'
    return f"<g><title>{escaped(grade_name(judgement))}</title>{stars}</g>"


def _legend(instrument: Instrument, rows: Sequence[Assessed], y: int, width: int) -> tuple[list[str], int]:
    """Return the legend, and the y at which it ends."""
    used = {judgement for row in rows for judgement in row.judgements.values()}
    parts = draw_legend(instrument, used, _MARGIN, y, _RADIUS)
    key = (
        domain_key(instrument) if instrument.grades else "Stars for each domain; overall quality by AHRQ's thresholds."
    )
    key_top = y + _RADIUS + 8
    lines = paragraph(key, _MARGIN, key_top, width - 2 * _MARGIN, QUIET)
    return parts + lines, key_top + len(lines) * LEADING
