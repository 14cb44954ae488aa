"""The audit report: one HTML page that needs nothing outside itself."""

import base64
import hashlib
from collections.abc import Container, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple, cast

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from citeproof.formats import analysis_prose, sections, summary_of_findings
from citeproof.formats.analysis_wording import worded_analysis, worded_failure
from citeproof.formats.figures.analysis_plot import analysis_sheets
from citeproof.formats.figures.forest import forest_svg, forests, pooled_rows, undrawn_note
from citeproof.formats.figures.funnel import FUNNEL_STUDIES, funnel_svg
from citeproof.formats.figures.prisma_svg import flow_svg
from citeproof.formats.figures.svg import showable
from citeproof.formats.figures.traffic_lights import assessed_by_tool, traffic_lights_svg
from citeproof.formats.labels import Labels, study_names
from citeproof.formats.report.attention import Concern
from citeproof.formats.report.cards import TOPICS, FindingCard
from citeproof.formats.report.numbers import status_counts
from citeproof.formats.report.paper_fit import cell_class, is_sideways, is_too_wide
from citeproof.formats.report.quotes import as_printed
from citeproof.formats.wording import FOR_READERS, Wording
from citeproof.kinds import KINDS
from citeproof.kinds.base import FindingKind, Shown, Stored
from citeproof.kinds.bias import BIAS
from citeproof.kinds.characteristics import CHARACTERISTICS
from citeproof.kinds.evidence import EVIDENCE
from citeproof.model.exports import AuditRecord
from citeproof.model.synthesis import Analysis, Syntheses
from citeproof.rules.prisma import Flow
from citeproof_shared import __version__
from citeproof_shared.stamps import now

_ROWS_ON_A_SHEET = 20
"""A longer figure is drawn in parts, so that it prints."""


class _Plots(NamedTuple):
    """The figures of one analysis."""

    forest: list[Markup]
    funnel: Markup | None


def render(
    record: AuditRecord,
    flow: Flow | None,
    labels: Labels,
    cards: Sequence[FindingCard],
    concerns: Sequence[Concern],
    images: bool,
    syntheses: Syntheses | None = None,
    words: Wording = FOR_READERS,
) -> str:
    """Write the page. `flow` is None where no one reviewer's decisions count."""
    script = files(__name__).joinpath("filter.js").read_text("utf-8")
    full_text_decisions = [row for row in record["screening"] if row["stage"] == "full_text"]
    used_topics = {topic for card in cards for topic in card.topics}
    syntheses = syntheses or Syntheses(analyses=[], failed=[], summary_of_findings=[], warnings=[])
    analyses = [worded_analysis(analysis, words) for analysis in syntheses["analyses"]]
    analysed = pooled_rows(analyses)
    return (
        environment()
        .get_template("page.html")
        .render(
            record={**record, "screening": full_text_decisions, "characteristics": _rows_of(CHARACTERISTICS, cards)},
            sections=sections,
            words=words,
            cards=cards,
            kinds={name: kind.title for name, kind in KINDS.items()},
            topics={topic: heading for topic, heading in TOPICS.items() if topic in used_topics},
            concerns=concerns,
            images=images,
            prisma=Markup(flow_svg(flow)) if flow else None,
            analysis_prose=analysis_prose,
            analyses=[(analysis, _plots(analysis)) for analysis in analyses],
            failed_analyses=[worded_failure(analysis, words) for analysis in syntheses["failed"]],
            summary_of_findings=summary_of_findings,
            summary=summary_of_findings.summary_text(syntheses["summary_of_findings"]),
            forests=_forests(labels, cards, analysed),
            undrawn=undrawn_note(_rows_of(EVIDENCE, cards), labels, analysed),
            number_counts=status_counts(line for card in cards for line in card.number_lines),
            study_names=study_names(labels),
            lights=_traffic_lights(record, labels, cards),
            style=Markup(style_sheet()),
            script=Markup(script),
            script_hash=script_hash(script),
            version=__version__,
            written_at=now(),
        )
    )


def render_card(card: FindingCard) -> str:
    """Write one card of the report by itself, as the workbench shows it."""
    return str(vars(environment().get_template("parts.html").module)["card"](card))


def render_analysis(analysis: Analysis, words: Wording = FOR_READERS) -> str:
    """Write one analysis of the report by itself. Its studies link to the anchors of their cards."""
    parts = environment().get_template("analyses.html").make_module({"analysis_prose": analysis_prose})
    worded = worded_analysis(analysis, words)
    return str(vars(parts)["pooled"](worded, _plots(worded)))


def script_hash(script: str) -> Markup:
    """Return the hash by which a page's content security policy allows its own script and no other."""
    return Markup(base64.b64encode(hashlib.sha256(script.encode("utf-8")).digest()).decode("ascii"))


def style_sheet() -> str:
    """Return the report's styles, on which those of the workbench build."""
    return files(__name__).joinpath("style.css").read_text("utf-8")


@cache
def environment() -> Environment:
    """Return the templates of the report, which escape every value."""
    templates = Environment(
        loader=PackageLoader(__name__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: showable(value) if type(value) is str else value,
    )
    templates.filters |= {"as_printed": as_printed, "cell_class": cell_class, "for_readers": FOR_READERS.message}
    templates.tests |= {"too_wide": is_too_wide, "sideways": is_sideways}
    return templates


def _rows_of(kind: FindingKind[Stored, Shown], cards: Sequence[FindingCard]) -> list[Shown]:
    """Return the rows of one kind, with the flags that checking them again has added."""
    return [cast(Shown, card.row_for_figures) for card in cards if card.kind == kind.name]


def _plots(analysis: Analysis) -> _Plots:
    forest = [Markup(sheet) for sheet in analysis_sheets(analysis, linked=True)]
    funnel = Markup(funnel_svg(analysis, linked=True)) if analysis["k"] >= FUNNEL_STUDIES else None
    return _Plots(forest, funnel)


def _forests(labels: Labels, cards: Sequence[FindingCard], analysed: Container[int]) -> list[Markup]:
    figures = []
    for plot in forests(_rows_of(EVIDENCE, cards), labels, analysed):
        figures += [Markup(forest_svg(plot, part, linked=True)) for part in _sheets(len(plot.points))]
    return figures


def _traffic_lights(record: AuditRecord, labels: Labels, cards: Sequence[FindingCard]) -> list[Markup]:
    figures = []
    for tool, rows in assessed_by_tool(record["risk_of_bias"]["papers"], _rows_of(BIAS, cards), labels).items():
        figures += [Markup(traffic_lights_svg(tool, rows[part])) for part in _sheets(len(rows))]
    return figures


def _sheets(count: int) -> list[slice]:
    return [slice(start, start + _ROWS_ON_A_SHEET) for start in range(0, count, _ROWS_ON_A_SHEET)]
