"""The results of a review, as far as its record holds them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from citeproof.formats import analysis_text as words
from citeproof.formats.analysis_prose import result_text
from citeproof.formats.figures.funnel import FUNNEL_STUDIES
from citeproof.formats.summary_of_findings import summary_text
from citeproof.formats.word.material import Material
from citeproof.formats.word.pieces import (
    Inline,
    Mention,
    Paragraph,
    counted,
    heading,
    prose,
    sentence,
    to_check,
    to_supply,
)
from citeproof.kinds.bias import grade_name
from citeproof.model.findings import Assessment
from citeproof.model.prisma import ColumnCounts, PrismaCounts
from citeproof.model.synthesis import Analysis, LeftOut, LeftOutCode, Pooled, SummaryRow
from citeproof.rules.bias import INSTRUMENTS

_MOST_NAMES = 6
_WHY_LEFT_OUT: dict[LeftOutCode, str] = {
    "quote_not_verified": "the quotation could not be verified",
    "paper_not_included": "the paper is not included in the review",
    "paper_retracted": "the paper was retracted",
    "excluded": "we chose to exclude it",
    "not_chosen": "no recorded result fitted the analysis",
    "no_row": "no result was recorded for this outcome",
    "other_measure": "the result is given in another measure",
    "missing_numbers": "the result lacks numbers that the analysis needs",
    "needs_counts": "the model needs the counts of each arm",
    "no_events": "nobody or everybody had the event in both groups",
    "no_variance": "the result gives no standard error",
    "subgroup_row": "the result is for a subgroup",
    "whole_study_row": "the study's subgroups were pooled in its place",
}
"""A row's own `reason` tells a reviewer what to do. These tell a reader what happened."""


def results(material: Material) -> Iterator[Paragraph]:
    """Write the chapter. It mentions the tables and the figures in the order of their numbers."""
    record = material.record
    yield Paragraph(["Results"], "Heading 1")
    if not record["history"]["intact"]:
        yield prose(to_check("the record was edited outside CiteProof. Any number below may have been changed."))
    yield heading("Study selection")
    yield from _selection(material)
    yield heading("Study characteristics")
    yield _characteristics(material)
    yield heading("Risk of bias in the studies")
    yield from _bias(material)
    yield heading("Results of the studies")
    yield _overview(material)

    graded = {row["synthesis_id"]: row for row in record["summary_of_findings"] if row["certainty"]}
    for analysis in record["syntheses"]:
        yield heading(words.analysis_name(analysis))
        yield from _analysis(analysis, graded.get(analysis["synthesis_id"]))
    for failed in record["failed_syntheses"]:
        yield heading(words.analysis_name(failed))
        yield prose(to_check(f"this analysis has no result. {failed['error']}"))


def _selection(material: Material) -> Iterator[Paragraph]:
    counts = material.record["prisma"]
    if not material.record["searches"] and not material.record["screening"]:
        yield prose(to_supply("give the numbers of records and reports. No search or decision is recorded."))
        return
    if material.flow is None:
        yield prose(to_check("several reviewers have screened, and there is no consensus whose decisions could count."))
        return
    if not counts["complete"]:
        yield prose(to_check("the search or the screening is not complete, so these counts are not final."))
    if not counts["invariants_valid"]:
        yield prose(to_check(f"these counts do not add up. {' '.join(counts['invariant_errors'])}"))

    parts = [*_identification(counts), *_full_texts(counts)]
    other = counts["other_methods"]
    if other["records_by_source"] or other["full_text_requested"]:
        parts += [f"Other methods identified {counted(other['records_identified'], 'record')}.", *_full_texts(other)]
    studies = words.count_studies(counts["studies_included"])
    parts.append(f"The review includes {studies}, in {counted(counts['reports_included'], 'report')}.")
    mentions: list[Inline] = [Mention("prisma"), "shows the flow."]
    if material.excluded:
        mentions += [Mention("excluded"), "gives the reason for each exclusion at full text."]
    yield prose(*parts, *mentions)


def _identification(counts: PrismaCounts) -> Iterator[str]:
    if counts["searches_recorded"]:
        yield f"The searches of databases and registers identified {counted(counts['records_identified'], 'record')}."
    if counts["dedup_recorded"]:
        yield f"We removed {counted(counts['duplicates_removed'], 'duplicate')}."
    if automated := counts["removed_by_automation"]:
        yield f"Automation tools marked {counted(automated, 'record')} as ineligible."
    if others := counts["removed_for_other_reasons"]:
        yield f"We removed {counted(others, 'record')} for other reasons."
    screened = counted(counts["records_screened"], "record")
    yield f"We screened {screened}, and excluded {counts['excluded_title_abstract']:,} by title and abstract."
    if awaiting := counts["records_awaiting_screening"]:
        yield f"We have yet to screen {counted(awaiting, 'record')}."


def _full_texts(counts: ColumnCounts) -> Iterator[str]:
    sought = f"We sought {counted(counts['full_text_requested'], 'report')}"
    unavailable = counts["full_text_unavailable"]
    yield f"{sought}, and could not retrieve {unavailable:,}." if unavailable else f"{sought}."
    if pending := counts["full_text_pending"]:
        yield f"We have yet to decide on {counted(pending, 'report')}."
    assessed = counted(counts["full_text_assessed"], "report")
    yield f"We assessed {assessed} in full, and excluded {counts['excluded_full_text']:,}."


def _characteristics(material: Material) -> Paragraph:
    record = material.record
    parts: list[Inline] = []
    if material.included:
        parts += [Mention("included"), "lists the reports of the included studies."]
    if not record["characteristics"]:
        return prose(*parts, to_supply("describe the studies. No characteristic is recorded."))
    parts += [Mention("characteristics"), "gives the studies' characteristics."]
    if lacking := record["included_without_characteristics"]:
        parts.append(to_check(f"none is recorded for {material.names(lacking)}."))
    return prose(*parts, to_supply("sum up the participants, interventions and settings."))


def _bias(material: Material) -> Iterator[Paragraph]:
    record = material.record
    papers = record["risk_of_bias"]["papers"]
    if not papers:
        yield prose(to_supply("report the risk of bias. No judgement is recorded."))
        return
    for tool in sorted({paper["tool"] for paper in papers}):
        own = [paper for paper in papers if paper["tool"] == tool]
        yield prose(
            Mention(f"bias-{tool}"), f"shows the judgements by {INSTRUMENTS[tool].title}.", *_overall(own, material)
        )
    if lacking := record["included_without_rob"]:
        yield prose(to_check(f"no judgement is recorded for {material.names(lacking)}."))


def _overall(papers: Sequence[Assessment], material: Material) -> Iterator[Inline]:
    """Count the overall judgements of the included papers, apart for each outcome that has its own."""
    by_outcome: dict[str | None, Counter[str]] = defaultdict(Counter)
    for paper in papers:
        if material.labels[paper["paper_ref"]].is_included:
            by_outcome[paper["outcome"]][grade_name(paper["overall"]).lower()] += 1
    for outcome, grades in by_outcome.items():
        opening = f"For {outcome}, the" if outcome else "The"
        listed = ", ".join(f"“{grade}” for {counted(count, 'report')}" for grade, count in grades.most_common())
        yield f"{opening} overall judgement was {listed}."
    if flagged := [paper["paper_ref"] for paper in papers if paper["needs_checking"]]:
        yield to_check(f"judgements may be wrong for {_names_or_count(map(material.name, flagged))}.")


def _names_or_count(names: Iterable[str]) -> str:
    """Name a few flagged studies. Many would bury the paragraph."""
    distinct = list(dict.fromkeys(names))
    return "; ".join(distinct) if len(distinct) <= _MOST_NAMES else f"the {len(distinct)} studies that the figure marks"


def _overview(material: Material) -> Paragraph:
    parts: list[Inline] = []
    if material.record["summary_of_findings"]:
        parts += [Mention("findings"), "is the summary of findings."]
    if material.unpooled:
        parts += [Mention("unpooled"), "gives the recorded results that are in no analysis."]
    if lacking := material.record["included_without_rows"]:
        parts.append(to_check(f"no result is recorded for {material.names(lacking)}."))
    return prose(*parts) if parts else prose(to_supply("report the results. None is recorded."))


def _analysis(analysis: Analysis, graded: SummaryRow | None) -> Iterator[Paragraph]:
    parts: list[Inline] = [result_text(analysis)]
    if analysis["participants"] is None:
        parts.append(to_supply("give the number of participants, which is not recorded for every study."))
    parts += [f"In the subgroup “{each['name']}”, {_result(analysis, each)}." for each in analysis["subgroups"]]
    parts += [Mention(f"forest-{analysis['synthesis_id']}"), "is the forest plot."]
    if analysis["k"] >= FUNNEL_STUDIES:
        parts += [Mention(f"funnel-{analysis['synthesis_id']}"), "is the funnel plot."]
    if flagged := [study["study"] for study in analysis["studies"] if study["needs_checking"]]:
        parts.append(to_check(f"this result rests on rows that may be wrong, of {_names_or_count(flagged)}."))
    if analysis["warnings"]:
        parts.append(to_check(f"see {counted(len(analysis['warnings']), 'warning')} under “Before you submit”."))
    yield prose(*parts)
    yield prose(*_certainty(graded))
    for further in (list(_left_out(analysis["left_out"])), list(_sensitivity(analysis))):
        if further:
            yield prose(*further)


def _result(analysis: Analysis, result: Pooled) -> str:
    """Write, for example, `the RR was 0.49 (95% CI 0.34 to 0.70; k = 3)`."""
    estimate = words.effect_text(analysis, result["estimate"])
    limits = words.limits_text(analysis, result["ci_lower"], result["ci_upper"])
    return f"the {analysis['measure'].upper()} was {estimate} (95% CI {limits}; k = {result['k']})"


def _certainty(row: SummaryRow | None) -> Iterator[Inline]:
    if row is None or row["certainty"] is None:
        yield "The certainty of this result was not rated."
        return
    yield f"The certainty of the evidence was {row['certainty'].replace('_', ' ')}."
    if row["result_changed"]:
        yield to_check("the result has changed since it was graded. Grade it again.")
    yield from map(sentence, summary_text([row]).footnotes.values())


def _left_out(rows: Sequence[LeftOut]) -> Iterator[Inline]:
    names = defaultdict(list)
    for row in rows:
        # A study can be pooled by one row, and have another that is left out.
        name = f"result {row['evidence_id']} of {row['study']}" if row["evidence_id"] else row["study"]
        names[row["code"]].append(name)
    for code, listed in names.items():
        yield f"Left out because {_WHY_LEFT_OUT[code]}: {'; '.join(listed)}."
    if "excluded" in names:
        yield to_supply("give the reason for each exclusion that you chose.")


def _sensitivity(analysis: Analysis) -> Iterator[str]:
    for which, result in (
        ("the studies at high risk of bias", analysis["without_high_risk"]),
        ("the rows that need checking", analysis["without_flagged"]),
    ):
        if result:
            yield f"Without {which} ({'; '.join(result['omitted'])}), {_result(analysis, result)}."
    if estimates := [result["estimate"] for result in analysis["leave_one_out"]]:
        limits = words.limits_text(analysis, min(estimates), max(estimates))
        yield f"With each study left out in turn, the {analysis['measure'].upper()} ranged from {limits}."
