"""Risk of bias by paper and domain. A sign tells each grade, so it needs no colour vision and prints in grey."""

from collections.abc import Sequence
from dataclasses import dataclass

from citeproof.formats.doubts import paper_doubts, row_doubts
from citeproof.formats.figures.svg import ALARMING, BOLD, LEADING, QUIET, SIZE, escaped, figure, paragraph, text_width
from citeproof.formats.labels import Labels
from citeproof.rules.bias import INCOMPLETE, INSTRUMENTS, MOST_STARS, NO_INFORMATION, OVERALL, Instrument, Judgement
from citeproof.store.history import Row

_MARGIN, _LABELS, _CELL, _STAR_CELL, _RADIUS, _PADDING = 12, 290, 58, 100, 11, 6
# Okabe and Ito's colours, which also differ in lightness: the sign, the fill and the ink.
_BEST, _MIDDLE, _BAD = ("+", "#0072b2", "#fff"), ("−", "#f0e442", "#000"), ("×", "#d55e00", "#000")
_LIGHTS = {
    **dict.fromkeys(("low", "good"), _BEST),
    **dict.fromkeys(("some_concerns", "moderate", "fair"), _MIDDLE),
    **dict.fromkeys(("high", "serious", "poor"), _BAD),
    "critical": ("!", "#000", "#fff"),
    NO_INFORMATION: ("?", "#ccc", "#000"),
}
_NOT_JUDGED = "not judged"


@dataclass(frozen=True)
class Assessed:
    label: str
    judgements: dict[str, Judgement | None]
    """Of every domain, then overall. None where there is none."""
    doubt: str


def assessed_by_tool(papers: Sequence[Row], judgements: Sequence[Row], labels: Labels) -> dict[str, list[Assessed]]:
    by_id, tools = {row["judgement_id"]: row for row in judgements}, dict[str, list[Assessed]]()
    for paper in papers:
        label = labels[paper["paper_ref"]]
        own = (doubt for judgement_id in paper["judgement_ids"].values() for doubt in row_doubts(by_id[judgement_id]))
        judged = {domain: paper["domains"].get(domain) for domain in INSTRUMENTS[paper["tool"]].domains}
        tools.setdefault(paper["tool"], []).append(
            Assessed(
                str(label) + f": {paper['outcome']}" * bool(paper["outcome"]),
                judged | {OVERALL: None if paper["overall"] == INCOMPLETE else paper["overall"]},
                "; ".join(dict.fromkeys([*paper_doubts(label), *own])),
            )
        )
    return {tool: sorted(rows, key=lambda row: row.label.casefold()) for tool, rows in sorted(tools.items())}


def grade_name(judgement: Judgement | None) -> str:
    if isinstance(judgement, int):
        return f"{judgement} star{'s' * (judgement != 1)}"
    return (judgement or _NOT_JUDGED).replace("_", " ").capitalize()


def traffic_lights_svg(tool: str, rows: Sequence[Assessed]) -> str:
    instrument = INSTRUMENTS[tool]
    cell, domains = _CELL if instrument.grades else _STAR_CELL, [*instrument.domains, OVERALL]
    centres = {domain: _MARGIN + _LABELS + cell * i + cell // 2 for i, domain in enumerate(domains)}
    width, title = (
        2 * _MARGIN + _LABELS + cell * len(domains),
        f"Risk of bias: {instrument.title} ({instrument.version})",
    )
    parts = paragraph(title, _MARGIN, _MARGIN, width, BOLD)
    y = _MARGIN + 2 * LEADING + 2 * _PADDING
    parts += [
        f'<text x="{x}" y="{y - 8}" text-anchor="middle" {BOLD}>{d.capitalize()}</text>' for d, x in centres.items()
    ]
    top = y
    for i, row in enumerate(rows):
        lines = paragraph(row.label, _MARGIN, y + _PADDING, _LABELS - 10)
        lines += paragraph(row.doubt, _MARGIN, y + _PADDING + len(lines) * LEADING, _LABELS - 10, ALARMING)
        height = len(lines) * LEADING + 2 * _PADDING
        parts += [
            f'<rect x="{_MARGIN - 4}" y="{y}" width="{width - 2 * _MARGIN + 8}" height="{height}" fill="#f3f4f6"/>'
        ] * (1 - i % 2)
        parts += [*lines, *(_light(row.judgements[d], d, x, y + height // 2) for d, x in centres.items())]
        y += height
    parts.append(f'<path d="M{centres[OVERALL] - cell // 2} {top}V{y}" stroke="#555"/>')
    legend, bottom = _legend(instrument, rows, y + 2 * _MARGIN, width)
    return figure(title, width, bottom + _MARGIN, parts + legend)


def _light(judgement: Judgement | None, domain: str, x: int, y: int) -> str:
    centred = f'x="{x}" y="{y + 5}" text-anchor="middle"'
    if isinstance(judgement, int):
        shape = f"<text {centred}>{judgement} of {MOST_STARS[domain]}</text>"
    elif judgement in _LIGHTS:
        sign, fill, ink = _LIGHTS[judgement]
        shape = f'<circle cx="{x}" cy="{y}" r="{_RADIUS}" fill="{fill}" stroke="#333"/>'
        shape += f'<text {centred} font-size="16" fill="{ink}" {BOLD}>{sign}</text>'
    else:
        shape = f'<circle cx="{x}" cy="{y}" r="{_RADIUS}" fill="#fff" stroke="#555" stroke-dasharray="3 3"/>'
    return f"<g><title>{escaped(grade_name(judgement))}</title>{shape}</g>"


def _legend(instrument: Instrument, rows: Sequence[Assessed], y: int, width: int) -> tuple[list[str], int]:
    """And where it ends."""
    used = {judgement for row in rows for judgement in row.judgements.values()}
    grades = [*(instrument.grades or ("good", "fair", "poor")), *(g for g in (NO_INFORMATION, None) if g in used)]
    parts, x = [], _MARGIN + _RADIUS
    for grade in grades:
        parts += [_light(grade, OVERALL, x, y), f'<text x="{x + _RADIUS + 6}" y="{y + 5}">{grade_name(grade)}</text>']
        x += 2 * _RADIUS + 26 + round(text_width(grade_name(grade), SIZE))
    names = "; ".join(f"{domain} {instrument.domain_name(domain)}" for domain in instrument.domains)
    key = f"{names}." if instrument.grades else "Stars for each domain; overall quality by AHRQ's thresholds."
    lines = paragraph(key, _MARGIN, y + _RADIUS + 8, width - 2 * _MARGIN, QUIET)
    return parts + lines, y + _RADIUS + 8 + len(lines) * LEADING
