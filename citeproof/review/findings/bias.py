"""Record risk-of-bias judgements with their proof, and sum them up."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from citeproof.kinds.bias import BIAS, NOT_REPORTED, judgement_of
from citeproof.kinds.stored_proof import count_sources
from citeproof.library import Library
from citeproof.model.findings import Assessment, BiasCounts, BiasSummary, JudgementResult
from citeproof.model.flags import Flagged, flagged
from citeproof.review.findings.context import RowContexts
from citeproof.review.findings.proof import QuoteRequest, prove
from citeproof.review.findings.recording import save_finding
from citeproof.review.papers import find_paper_id
from citeproof.review.protocol import read_protocol
from citeproof.review.results import Cap
from citeproof.review.studies import NOT_INCLUDED, is_included
from citeproof.rules.bias import INSTRUMENTS, OVERALL, needs_quote
from citeproof.rules.not_reported import is_not_reported, says_not_reported
from citeproof.store.review_file import Reader, ReviewFile
from citeproof.store.rows import JudgementRow
from citeproof_shared.errors import UserError
from citeproof_shared.folding import normalize_name


@dataclass(frozen=True)
class Grading:
    """A judgement as the reviewer wrote it. With its paper, `domain` and `outcome` name the row."""

    tool: str
    domain: str
    judgement: str
    rationale: str | None = None
    outcome: str | None = None


def record_judgement(file: ReviewFile, library: Library, grading: Grading, citation: QuoteRequest) -> JudgementResult:
    """Check a judgement's quote and store the judgement. The reply names the domains that are still missing."""
    values = _validated(grading, citation)
    if values["not_reported"]:
        citation = replace(citation, quote="")
    proof = prove(file, library, citation) if citation.quote else None
    with file.writing() as writer:
        _require_same_tool(BIAS.stored_for(writer, find_paper_id(writer, citation.paper)), grading.tool)
        saved = save_finding(writer, library, BIAS, values, citation, proof)
        is_paper_included = is_included(writer, saved.row["paper_id"])
        planned_tool = read_protocol(writer).get("rob_tool")

    row = saved.row
    same_outcome = [other for other in saved.rows_of_paper if other["outcome_key"] == row["outcome_key"]]
    (assessment,) = assessments([other for other in same_outcome if other["tool"] == row["tool"]])
    warnings = list(saved.reply["warnings"])
    if not is_paper_included:
        warnings.append(NOT_INCLUDED)
    if planned_tool not in (None, "mixed", grading.tool):
        warnings.append(
            f"The protocol's rob_tool is {planned_tool}. Amend it with protocol_record if the plan has changed."
        )
    if assessment["overall"] != assessment["overall_recorded"]:
        warnings += assessment["notes"]
    return {
        "judgement_id": row["id"],
        "tool": row["tool"],
        "tool_version": row["tool_version"],
        "outcome": row["outcome"],
        "domain": row["domain"],
        "domain_name": INSTRUMENTS[grading.tool].domain_name(row["domain"]),
        "judgement": judgement_of(row),
        **saved.reply,
        "quote_note": NOT_REPORTED if row["not_reported"] else saved.reply["quote_note"],
        "not_reported": bool(row["not_reported"]),
        "domains_recorded": len(assessment["domains"]),
        "domains_missing": assessment["missing_domains"],
        "warnings": warnings,
    }


def _validated(grading: Grading, request: QuoteRequest) -> dict[str, object]:
    """Return the cells that store a judgement, or refuse one that the tool does not allow."""
    instrument = INSTRUMENTS[grading.tool]
    domain = instrument.domain(grading.domain)
    judgement = instrument.judgement(domain, grading.judgement)
    if domain == OVERALL and not grading.rationale:
        raise UserError("invalid_rationale", "rationale is required for an overall judgement. Say what led to it.")
    is_silent_by_rationale = not request.quote and domain != OVERALL and says_not_reported(grading.rationale)
    not_reported = is_silent_by_rationale or is_not_reported(request.quote)
    if not_reported and not grading.rationale:
        raise UserError("invalid_rationale", 'rationale is required with "not reported". Say what you looked for.')
    if needs_quote(domain, judgement) and not request.quote and not not_reported:
        raise UserError(
            "invalid_quote",
            "quote is required for this judgement. Copy the passage that it rests on, or if the paper is silent, "
            'give "not reported" and a rationale.',
        )
    return {
        "tool": instrument.name,
        "tool_version": instrument.version,
        "outcome": grading.outcome,
        "outcome_key": normalize_name(grading.outcome),
        "domain": domain,
        "judgement": str(judgement),
        "rationale": grading.rationale,
        "not_reported": not_reported,
    }


def _require_same_tool(rows: Sequence[JudgementRow], tool: str) -> None:
    if rows and rows[0]["tool"] != tool:
        ids = ", ".join(str(row["id"]) for row in rows)
        raise UserError(
            "invalid_tool",
            f"tool must be {rows[0]['tool']}, as in this paper's other judgements. To change it, first withdraw "
            f"them with record_retract (kind rob, id {ids}).",
        )


def stored_judgements(reader: Reader) -> list[JudgementRow]:
    """Return the judgements that are not withdrawn, by paper, outcome and domain."""
    return BIAS.stored(reader)


def assessments(rows: Sequence[JudgementRow], flags: Mapping[int, Flagged] | None = None) -> list[Assessment]:
    """Sum up each paper and outcome. Without `flags`, a row has those that it can tell by itself."""
    flags = flags or {row["id"]: BIAS.flags(row) for row in rows}
    groups: dict[tuple[int, str, str], list[JudgementRow]] = defaultdict(list)
    for row in rows:
        groups[row["paper_id"], row["outcome_key"], row["tool"]].append(row)
    return [_assessment(group, flags) for group in groups.values()]


def _assessment(rows: list[JudgementRow], flags: Mapping[int, Flagged]) -> Assessment:
    first = rows[0]
    instrument = INSTRUMENTS[first["tool"]]
    judged = {row["domain"]: judgement_of(row) for row in rows}
    # Two judgements of one domain, which a merge has brought together, are none.
    clashing = {row["domain"] for row in rows if judged[row["domain"]] != judgement_of(row)}
    for domain in clashing:
        del judged[domain]
    verdict = instrument.verdict(judged)
    return {
        "paper_ref": first["paper_ref"],
        "tool": first["tool"],
        "tool_version": first["tool_version"],
        "outcome": first["outcome"],
        "domains": {domain: judged[domain] for domain in instrument.domains if domain in judged},
        "missing_domains": instrument.missing(judged),
        "overall": verdict.overall,
        "overall_by_rule": verdict.by_rule,
        "overall_recorded": judged.get(OVERALL),
        "notes": verdict.notes,
        "judgement_ids": {row["domain"]: row["id"] for row in rows},
        **count_sources(rows),
        **flagged(flag for row in rows for flag in flags[row["id"]]["flags"]),
    }


def bias_counts(rows: Sequence[JudgementRow], papers: Sequence[Assessment], cap: Cap) -> BiasCounts:
    """Count the assessments by their overall judgement, and name the papers whose judgements need checking."""
    unverified = {row["paper_ref"] for row in rows if row["quote_verified"] == 0}
    needing_checking = {paper["paper_ref"] for paper in papers if paper["needs_checking"]}
    return {
        "counts_by_overall": dict(Counter(paper["overall"] for paper in papers)),
        "papers_with_unverified_quotes": cap(sorted(unverified)),
        "papers_needing_checking": cap(sorted(needing_checking)),
        **count_sources(rows),
    }


def bias_summary(reader: Reader, cap: Cap, contexts: RowContexts | None = None) -> BiasSummary:
    """Return each paper's domains and its overall judgement, with the rules by which that follows."""
    rows = stored_judgements(reader)
    contexts = contexts or RowContexts(reader)
    papers = assessments(rows, contexts.flags(BIAS, rows))
    instruments = [INSTRUMENTS[paper["tool"]] for paper in papers] or list(INSTRUMENTS.values())
    rules = dict.fromkeys(instrument.rule for instrument in instruments)
    shown = cap(papers)
    return {
        "papers": shown,
        "table": [_table_line(paper) for paper in shown],
        **bias_counts(rows, papers, cap),
        "overall_rule": ". ".join(rules),
        "truncated": cap.truncated,
    }


def _table_line(paper: Assessment) -> dict[str, str | int]:
    line: dict[str, str | int] = {"paper_ref": paper["paper_ref"]}
    if paper["outcome"]:
        line["for_outcome"] = paper["outcome"]  # `outcome` is also a Newcastle-Ottawa domain.
    return line | paper["domains"] | {"overall": paper["overall"]}
