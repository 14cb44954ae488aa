"""The audit bundle as Markdown."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from citeproof.formats import evidence_table
from citeproof.formats.evidence_table import proof_summary
from citeproof.formats.tables import fenced, markdown_table, markdown_text
from citeproof.rules.bias import INSTRUMENTS
from citeproof.store.history import Row

Columns = Mapping[str, str | Callable[[Row], object]]
"""Each heading's field, or the function that makes its cell."""
_NOTHING = "None recorded."
_COUNTS = {
    "Records identified": "records_identified",
    "Duplicates removed": "duplicates_removed",
    "Removed by automation tools": "removed_by_automation",
    "Removed for other reasons": "removed_for_other_reasons",
    "Records screened": "records_screened",
    "Records awaiting screening": "records_awaiting_screening",
    "Records excluded": "excluded_title_abstract",
    "Reports sought": "full_text_requested",
    "Reports not retrieved": "full_text_unavailable",
    "Reports pending": "full_text_pending",
    "Reports assessed": "full_text_assessed",
    "Reports excluded": "excluded_full_text",
}


def render(record: Row) -> str:
    sections = {
        "Needs attention": _attention,
        "Protocol": _protocol,
        "Searches": _searches,
        "PRISMA 2020 flow": _prisma,
        "Screening decisions": _screening,
        "Agreement": _agreement,
        "Evidence": _evidence,
        "Risk of bias": _bias,
        "Claims": _claims,
        "DOI checks": _dois,
        "Source text changes": _source_changes,
        "Retracted records": _retractions,
        "History": _history,
    }
    review = record["review"]
    facts = {"Question": review["question"], "Review": review["review_id"], "Created": review["created_at"]}
    years = {"From year": review["year_min"], "To year": review["year_max"]}
    blocks = [f"# {markdown_text(review['title'])}", _facts(facts | years | {"Phase": record["phase"]})]
    for heading, section in sections.items():
        blocks += [f"## {heading}", *section(record)]
    return "\n\n".join(blocks) + "\n"


def _cell(value: Any) -> object:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict):
        return "; ".join(f"{name}: {item}" for name, item in value.items() if item is not None)
    return "; ".join(map(str, value)) if isinstance(value, list) else value


def _table(rows: Sequence[Row], columns: Columns) -> str:
    cells = ([_cell(row[c] if isinstance(c, str) else c(row)) for c in columns.values()] for row in rows)
    return markdown_table(list(columns), cells) if rows else _NOTHING


def _facts(facts: Row) -> str:
    lines = [f"- **{name}:** {markdown_text(_cell(value))}" for name, value in facts.items() if value not in (None, [])]
    return "\n".join(lines)


def _omitted(count: int, what: str) -> list[str]:
    return [f"**{count} {what} are left out.** `citeproof export` writes them all."] if count else []


def _attention(record: Row) -> Iterator[str]:
    gaps = {
        "Included, with no evidence row": record["included_without_rows"],
        "Included, with no risk-of-bias judgement": record["included_without_rob"],
    }
    lines = [*(f"- {markdown_text(warning)}" for warning in record["warnings"]), _facts(gaps)]
    yield "\n".join(filter(None, lines)) or "Nothing is flagged."


def _protocol(record: Row) -> Iterator[str]:
    protocol = dict(record["protocol"])
    strategy = protocol.pop("search_strategy", None)
    yield _facts({name.replace("_", " ").capitalize(): value for name, value in protocol.items()}) or _NOTHING
    yield from ("### Search strategy", fenced(strategy) if strategy else _NOTHING, "### Amendments")
    columns = {"When": "at", "Field": "field", "Before": "before", "After": "after", "Reason": "reason"}
    yield _table(record["amendments"], columns | {"After screening began": "after_screening_began"})


def _searches(record: Row) -> Iterator[str]:
    columns = {"Source": "source", "Kind": "source_kind", "Run on": "date_run", "Hits": "hits", "Query": "query"}
    yield _table(record["searches"], columns)
    if record["imports"]:
        sources = {search["search_id"]: search["source"] for search in record["searches"]}
        files: Columns = {"File": "name", "Source": lambda row: sources.get(row["search_id"]), "Format": "format"}
        yield from (
            "### Imported exports",
            _table(record["imports"], {**files, "Records": "records", "SHA-256": "sha256"}),
        )
    yield "### Deduplication"
    yield _facts({name.replace("_", " ").capitalize(): v for name, v in (record["dedup"] or {}).items()}) or _NOTHING
    if record["dedup_decisions"]:
        pair: Columns = {"Records": lambda row: [row["record_a"], row["record_b"]]}
        yield _table(
            record["dedup_decisions"], {**pair, "Decision": "decision", "Reason": "reason", "When": "updated_at"}
        )


def _prisma(record: Row) -> Iterator[str]:
    counts = record["prisma"]
    other = counts["other_methods"]
    yield _facts(
        {
            "Decisions of": counts["reviewer_used"] or "nobody; there is no consensus",
            "Complete": counts["complete"],
            "Invariants hold": counts["invariants_valid"],
            "Studies included": counts["studies_included"],
            "Reports of included studies": counts["reports_included"],
        }
    )
    rows = [(label, counts[n], other.get(n)) for label, n in _COUNTS.items()]
    reasons = dict.fromkeys([*counts["exclusion_reasons"], *other["exclusion_reasons"]])
    rows += [(f"– {r}", counts["exclusion_reasons"].get(r), other["exclusion_reasons"].get(r)) for r in reasons]
    width = 3 if other["records_by_source"] or other["full_text_requested"] else 2
    yield markdown_table(("Count", "Databases and registers", "Other methods")[:width], (row[:width] for row in rows))
    yield fenced(record["flow_diagram"], "mermaid")
    if record["study_links"]:
        yield from ("### Linked reports", _table(record["study_links"], {"Study": "study", "Paper": "paper_ref"}))


def _screening(record: Row) -> Iterator[str]:
    yield from _omitted(record["omitted"]["screening"], "earlier decisions")
    yield _table(
        record["screening"],
        {
            "Paper": "paper_ref",
            "Title": "title",
            "Stage": "stage",
            "Reviewer": "reviewer",
            "Decision": lambda row: (
                row["decision"]
                + f" (first: {row['first_decision']})" * (row["first_decision"] not in (None, row["decision"]))
                + " (consensus)" * row["consensus"]
            ),
            "Reason": "reason",
            "When": "updated_at",
        },
    )


def _agreement(record: Row) -> Iterator[str]:
    def kappa(value: float | None, band: str) -> str:
        return band if value is None else f"{value} ({band})"

    yield _table(
        record["agreement"],
        {
            "Stage": "stage",
            "Reviewers": lambda row: [row["reviewer_a"], row["reviewer_b"]],
            "Papers": "shared",
            "Agreed": "agree",
            "Kappa, first votes": lambda row: kappa(row["kappa_initial"], row["interpretation_initial"]),
            "Kappa now": lambda row: kappa(row["kappa"], row["interpretation"]),
            "Unsettled": lambda row: [d["paper_ref"] for d in row["disagreements"] if not d["settled"]] or "none",
        },
    )


def _evidence(record: Row) -> Iterator[str]:
    yield str(evidence_table.render(record["evidence"], "markdown")) if record["evidence"] else _NOTHING
    if noted := [row for row in record["evidence"] if row["notes"]]:
        yield _table(noted, {"Paper": "paper_ref", "Outcome": "outcome", "Result": "result_label", "Notes": "notes"})


def _bias(record: Row) -> Iterator[str]:
    summary = record["risk_of_bias"]
    for tool, group in groupby(sorted(summary["papers"], key=lambda p: p["tool"]), lambda p: p["tool"]):
        papers = list(group)
        yield f"### {markdown_text(tool)} ({markdown_text(papers[0]['tool_version'])})"
        domains = INSTRUMENTS[tool].domains
        yield markdown_table(
            ("Paper", "For outcome", *domains, "Overall", "Notes"),
            (
                (p["paper_ref"], p["outcome"], *map(p["domains"].get, domains), p["overall"], _cell(p["notes"]))
                for p in papers
            ),
        )
    if summary["papers"]:
        yield from (f"Overall rule: {markdown_text(summary['overall_rule'])}.", "### Judgements")
    columns: Columns = {"Paper": "paper_ref", "For outcome": "outcome", "Domain": "domain", "Judgement": "judgement"}
    yield _table(
        summary["judgements"], {**columns, "Rationale": "rationale", "Quote": "quote", "Checks": proof_summary}
    )


def _claims(record: Row) -> Iterator[str]:
    yield from _omitted(record["omitted"]["claims"], "later claims")
    columns: Columns = {"Id": "claim_id", "Claim": "claim_text", "Paper": "paper_ref", "Label": "label"}
    yield _table(record["claims"], {**columns, "Reason": "reason", "Quote": "quote", "Checks": proof_summary})


def _dois(record: Row) -> Iterator[str]:
    yield _table(
        record["doi_checks"],
        {
            "DOI": "doi",
            "Status": "status",
            "Registry": "registry",
            "Title": "title",
            "Retracted": lambda row: "not known" if row["retracted"] is None else row["retracted"],
            "Notices": lambda row: [f"{update['type']} {update['doi']}" for update in row["updates"]],
            "Checked": "checked_at",
        },
    )


def _source_changes(record: Row) -> Iterator[str]:
    columns = {"Paper": "paper_ref", "Source": "kind", "SHA-256 before": "previous_sha256", "SHA-256 after": "sha256"}
    yield _table(record["source_changes"], columns | {"When": "first_seen_at"})


def _retractions(record: Row) -> Iterator[str]:
    columns = {"Kind": "kind", "Id": "id", "Record": "record", "Reason": "reason", "When": "retracted_at"}
    yield _table(record["retracted_records"], columns)


def _history(record: Row) -> Iterator[str]:
    history = record["history"]
    yield _facts({"Entries": history["chain_length"], "Head hash": history["head_hash"], "Intact": history["intact"]})
    yield history["note"]
    if history["problems"]:
        yield _table(history["problems"], {"Table": "table", "Row": "row_id", "Problem": "problem"})
