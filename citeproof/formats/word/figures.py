"""The figures of the Word document, with their captions and alternative texts."""

from collections.abc import Iterator, Sequence

from citeproof.formats import analysis_text as words
from citeproof.formats.analysis_prose import result_text
from citeproof.formats.figures.analysis_plot import analysis_sheets
from citeproof.formats.figures.funnel import FUNNEL_STUDIES, funnel_svg
from citeproof.formats.figures.prisma_svg import flow_svg
from citeproof.formats.figures.traffic_lights import Assessed, assessed_by_tool, traffic_lights_svg
from citeproof.formats.word.material import Material
from citeproof.formats.word.pieces import CaptionedFigure, Inline, Picture, counted, to_check
from citeproof.kinds.bias import grade_name
from citeproof.model.prisma import PrismaCounts
from citeproof.model.synthesis import Analysis
from citeproof.rules.bias import INSTRUMENTS, OVERALL
from citeproof.rules.prisma import Flow

_BIAS_ROWS_ON_A_PAGE = 20


def figures(material: Material) -> Iterator[CaptionedFigure]:
    """Draw each figure for which the record has something."""
    record = material.record
    if material.flow and (record["searches"] or record["screening"]):
        yield _prisma(material.flow, record["prisma"])
    bias = record["risk_of_bias"]
    for tool, rows in assessed_by_tool(bias["papers"], bias["judgements"], material.labels).items():
        yield _bias(tool, rows)
    for analysis in record["syntheses"]:
        yield _forest(analysis)
        if analysis["k"] >= FUNNEL_STUDIES:
            yield _funnel(analysis)


def _prisma(flow: Flow, counts: PrismaCounts) -> CaptionedFigure:
    alt_text = (
        f"A flow diagram. Databases and registers gave {counted(counts['records_identified'], 'record')}, of which "
        f"{counts['records_screened']:,} were screened and {counts['full_text_assessed']:,} assessed in full. "
        f"The review includes {words.count_studies(counts['studies_included'])}."
    )
    caption: list[Inline] = ["PRISMA 2020 flow diagram."]
    if not counts["complete"]:
        caption.append(to_check("its counts are not final."))
    return CaptionedFigure("prisma", caption, [Picture(flow_svg(flow), alt_text)])


def _bias(tool: str, rows: Sequence[Assessed]) -> CaptionedFigure:
    pictures = []
    for start in range(0, len(rows), _BIAS_ROWS_ON_A_PAGE):
        part = rows[start : start + _BIAS_ROWS_ON_A_PAGE]
        overall = "; ".join(f"{row.label}, {grade_name(row.judgements[OVERALL]).lower()}" for row in part)
        alt_text = f"A grid of the risk of bias by study and domain. Overall: {overall}."
        pictures.append(Picture(traffic_lights_svg(tool, part), alt_text))
    return CaptionedFigure(f"bias-{tool}", f"Risk of bias by domain, judged with {INSTRUMENTS[tool].title}.", pictures)


def _forest(analysis: Analysis) -> CaptionedFigure:
    caption = f"Forest plot of {_subject(analysis)}; {words.model_name(analysis)}. CI, confidence interval."
    pictures = [Picture(sheet, f"A forest plot. {result_text(analysis)}") for sheet in analysis_sheets(analysis)]
    return CaptionedFigure(f"forest-{analysis['synthesis_id']}", caption, pictures)


def _funnel(analysis: Analysis) -> CaptionedFigure:
    alt_text = f"A funnel plot of {analysis['k']} results, each with its effect against its standard error."
    if analysis["egger"]:
        alt_text += f" Egger's test: {words.egger_text(analysis['egger'])}."
    picture = Picture(funnel_svg(analysis), alt_text)
    return CaptionedFigure(f"funnel-{analysis['synthesis_id']}", f"Funnel plot of {_subject(analysis)}.", [picture])


def _subject(analysis: Analysis) -> str:
    return f"{words.analysis_name(analysis)}: {words.measure_with_unit(analysis)}"
