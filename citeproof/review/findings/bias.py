"""Record risk-of-bias judgements with their proof, and sum them up."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from citeproof.library import Library
from citeproof.review.findings.proof import QuoteRequest, prove
from citeproof.review.findings.stored_proof import note_source, proof_columns, proof_reply, shown_proof, source_counts
from citeproof.review.papers import ensure_paper
from citeproof.review.protocol import read_protocol
from citeproof.review.results import Cap, applying
from citeproof.review.studies import NOT_INCLUDED, is_included
from citeproof.rules.bias import INSTRUMENTS, OVERALL, Judgement, needs_quote
from citeproof.store.history import Row
from citeproof.store.review_file import Reader, ReviewFile
from citeproof_shared.errors import UserError
from citeproof_shared.folding import normalize_name


@dataclass(frozen=True)
class Grading:
    """As the reviewer wrote it. With its paper, `domain` and `outcome` name the row."""

    tool: str
    domain: str
    judgement: str
    rationale: str | None = None
    outcome: str | None = None


def record_judgement(file: ReviewFile, library: Library, grading: Grading, citation: QuoteRequest) -> Row:
    values = _validated(grading, citation)
    proof = prove(file, library, citation) if citation.quote else None
    with file.writing() as writer:
        paper = ensure_paper(writer, citation.paper)
        rows = writer.rows("select * from current_risk_of_bias where paper_id = ?", paper.id)
        if rows and rows[0]["tool"] != grading.tool:
            raise UserError(
                "invalid_tool",
                f"tool must be {rows[0]['tool']}, as in this paper's other judgements. To change it, first withdraw "
                f"them with record_retract (kind rob, id {', '.join(str(row['id']) for row in rows)}).",
            )
        same = {row["domain"]: row for row in rows if row["outcome_key"] == values["outcome_key"]}
        earlier = same.get(values["domain"])
        saved = writer.record("risk_of_bias", paper.columns | values | proof_columns(citation, proof), earlier)
        reply = proof_reply(proof, note_source(writer, paper.id, proof))
        counts, planned = is_included(writer, paper.id), read_protocol(writer).get("rob_tool")
    state = _assessment(list((same | {saved["domain"]: saved}).values()))
    cautions = {
        NOT_INCLUDED: not counts,
        f"The protocol's rob_tool is {planned}. Amend it with protocol_record if the plan has changed.": (
            planned not in (None, "mixed", grading.tool)
        ),
        **dict.fromkeys(state["notes"], state["overall"] != state["overall_recorded"]),
    }
    return {
        "judgement_id": saved["id"],
        "updated": earlier is not None,
        **{name: saved[name] for name in ("paper_ref", "tool", "tool_version", "outcome", "domain")},
        "domain_name": INSTRUMENTS[grading.tool].domain_name(saved["domain"]),
        "judgement": _judgement(saved),
        **reply,
        "domains_recorded": len(state["domains"]),
        "domains_missing": state["missing_domains"],
        "warnings": reply["warnings"] + applying(cautions),
    }


def _validated(grading: Grading, citation: QuoteRequest) -> Row:
    instrument = INSTRUMENTS[grading.tool]
    domain = instrument.domain(grading.domain)
    judgement = instrument.judgement(domain, grading.judgement)
    if domain == OVERALL and not grading.rationale:
        raise UserError("invalid_rationale", "rationale is required for an overall judgement. Say what led to it.")
    if needs_quote(domain, judgement) and not citation.quote:
        raise UserError("invalid_quote", "quote is required for this judgement. Copy the passage that it rests on.")
    return {
        "tool": instrument.name,
        "tool_version": instrument.version,
        "outcome": grading.outcome,
        "outcome_key": normalize_name(grading.outcome),
        "domain": domain,
        "judgement": str(judgement),
        "rationale": grading.rationale,
    }


def _judgement(row: Row) -> Judgement:
    judgement: str = row["judgement"]
    return int(judgement) if judgement.isdecimal() else judgement


def stored_judgements(reader: Reader) -> list[Row]:
    return reader.rows("select * from current_risk_of_bias order by paper_ref, outcome_key, domain")


def shown_judgement(row: Row) -> Row:
    named = {name: row[name] for name in ("paper_ref", "tool", "tool_version", "outcome", "domain", "rationale")}
    own = {"judgement_id": row["id"], **named, "judgement": _judgement(row)}
    return own | shown_proof(row) | {"updated_at": row["updated_at"]}


def assessments(rows: Sequence[Row]) -> list[Row]:
    """One for each paper and outcome."""
    grouped: dict[tuple[int, str, str], list[Row]] = defaultdict(list)
    for row in rows:
        grouped[row["paper_id"], row["outcome_key"], row["tool"]].append(row)
    return list(map(_assessment, grouped.values()))


def _assessment(rows: list[Row]) -> Row:
    instrument, judged = INSTRUMENTS[rows[0]["tool"]], {row["domain"]: _judgement(row) for row in rows}
    # Two judgements of one domain, which a merge has brought together, are none.
    clashing = {row["domain"] for row in rows if judged[row["domain"]] != _judgement(row)}
    judged = {domain: judgement for domain, judgement in judged.items() if domain not in clashing}
    verdict = instrument.verdict(judged)
    return {
        **{name: rows[0][name] for name in ("paper_ref", "tool", "tool_version", "outcome")},
        "domains": {domain: judged[domain] for domain in instrument.domains if domain in judged},
        "missing_domains": instrument.missing(judged),
        "overall": verdict.overall,
        "overall_by_rule": verdict.by_rule,
        "overall_recorded": judged.get(OVERALL),
        "notes": verdict.notes,
        "judgement_ids": {row["domain"]: row["id"] for row in rows},
        **source_counts(rows, "quotes"),
    }


def bias_counts(rows: Sequence[Row], papers: Sequence[Row], cap: Cap) -> Row:
    return {
        "counts_by_overall": dict(Counter(paper["overall"] for paper in papers)),
        "papers_with_unverified_quotes": cap(sorted({row["paper_ref"] for row in rows if row["quote_verified"] == 0})),
        **source_counts(rows, "quotes"),
    }


def bias_summary(reader: Reader, cap: Cap) -> Row:
    rows = stored_judgements(reader)
    papers = assessments(rows)
    tools = dict.fromkeys(paper["tool"] for paper in papers) or INSTRUMENTS
    return {
        "papers": cap(papers),
        "table": list(map(_traffic_lights, cap(papers))),
        **bias_counts(rows, papers, cap),
        "overall_rule": ". ".join(dict.fromkeys(INSTRUMENTS[tool].rule for tool in tools)),
        "truncated": cap.truncated,
    }


def _traffic_lights(paper: Row) -> Row:
    # `outcome` is also a Newcastle-Ottawa domain.
    result = {"for_outcome": paper["outcome"]} if paper["outcome"] else {}
    return {"paper_ref": paper["paper_ref"], **result, **paper["domains"], "overall": paper["overall"]}
