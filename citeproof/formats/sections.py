"""The parts of the audit record, as the bundle and the report both show them."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from citeproof.formats import evidence_table
from citeproof.formats.blocks import NOTHING, Block, Columns, Table, Text, cell, facts, table
from citeproof.formats.evidence_table import proof_summary
from citeproof.rules.bias import INSTRUMENTS
from citeproof.store.history import Row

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


def _omitted(count: int, what: str) -> list[Block]:
    return [Text("paragraph", f"{count} {what} are left out. The command citeproof export writes them all.")] * bool(
        count
    )


def protocol(record: Row) -> Iterator[Block]:
    fields = dict(record["protocol"])
    strategy = fields.pop("search_strategy", None)
    yield facts({name.replace("_", " ").capitalize(): value for name, value in fields.items()})
    yield from (
        Text("heading", "Search strategy"),
        Text("code", strategy) if strategy else NOTHING,
        Text("heading", "Amendments"),
    )
    columns = {"When": "at", "Field": "field", "Before": "before", "After": "after", "Reason": "reason"}
    yield table(record["amendments"], columns | {"After screening began": "after_screening_began"})


def searches(record: Row) -> Iterator[Block]:
    columns = {"Source": "source", "Kind": "source_kind", "Run on": "date_run", "Hits": "hits", "Query": "query"}
    yield table(record["searches"], columns)
    if record["imports"]:
        sources = {search["search_id"]: search["source"] for search in record["searches"]}
        files: Columns = {"File": "name", "Source": lambda row: sources.get(row["search_id"]), "Format": "format"}
        yield from (
            Text("heading", "Imported exports"),
            table(record["imports"], {**files, "Records": "records", "SHA-256": "sha256"}),
        )
    yield Text("heading", "Deduplication")
    yield facts({name.replace("_", " ").capitalize(): v for name, v in (record["dedup"] or {}).items()})
    if record["dedup_decisions"]:
        pair: Columns = {"Records": lambda row: [row["record_a"], row["record_b"]]}
        yield table(
            record["dedup_decisions"], {**pair, "Decision": "decision", "Reason": "reason", "When": "updated_at"}
        )


def prisma(record: Row) -> Iterator[Block]:
    counts = record["prisma"]
    other = counts["other_methods"]
    yield facts(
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
    yield Table(("Count", "Databases and registers", "Other methods")[:width], [[*map(cell, r[:width])] for r in rows])


def study_links(record: Row) -> Iterator[Block]:
    if record["study_links"]:
        yield from (
            Text("heading", "Linked reports"),
            table(record["study_links"], {"Study": "study", "Paper": "paper_ref"}),
        )


def screening(record: Row) -> Iterator[Block]:
    yield from _omitted(record["omitted"]["screening"], "earlier decisions")
    yield table(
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


def agreement(record: Row) -> Iterator[Block]:
    def kappa(value: float | None, band: str) -> str:
        return band if value is None else f"{value} ({band})"

    yield table(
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


def evidence(record: Row) -> Iterator[Block]:
    yield (
        Table(evidence_table.HEADER, [[*map(cell, evidence_table.cells(row))] for row in record["evidence"]])
        if record["evidence"]
        else NOTHING
    )
    if noted := [row for row in record["evidence"] if row["notes"]]:
        yield table(noted, {"Paper": "paper_ref", "Outcome": "outcome", "Result": "result_label", "Notes": "notes"})


def bias(record: Row) -> Iterator[Block]:
    summary = record["risk_of_bias"]
    for tool, group in groupby(sorted(summary["papers"], key=lambda p: p["tool"]), lambda p: p["tool"]):
        papers = list(group)
        yield Text("heading", f"{tool} ({papers[0]['tool_version']})")
        domains = INSTRUMENTS[tool].domains
        yield Table(
            ("Paper", "For outcome", *domains, "Overall", "Notes"),
            [
                [*map(cell, (p["paper_ref"], p["outcome"], *map(p["domains"].get, domains), p["overall"], p["notes"]))]
                for p in papers
            ],
        )
    if summary["papers"]:
        yield from (Text("paragraph", f"Overall rule: {summary['overall_rule']}."), Text("heading", "Judgements"))
    columns: Columns = {"Paper": "paper_ref", "For outcome": "outcome", "Domain": "domain", "Judgement": "judgement"}
    yield table(summary["judgements"], {**columns, "Rationale": "rationale", "Quote": "quote", "Checks": proof_summary})


def claims(record: Row) -> Iterator[Block]:
    yield from _omitted(record["omitted"]["claims"], "later claims")
    columns: Columns = {"Id": "claim_id", "Claim": "claim_text", "Paper": "paper_ref", "Label": "label"}
    yield table(record["claims"], {**columns, "Reason": "reason", "Quote": "quote", "Checks": proof_summary})


def dois(record: Row) -> Iterator[Block]:
    yield table(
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


def source_changes(record: Row) -> Iterator[Block]:
    columns = {"Paper": "paper_ref", "Source": "kind", "SHA-256 before": "previous_sha256", "SHA-256 after": "sha256"}
    yield table(record["source_changes"], columns | {"When": "first_seen_at"})


def retractions(record: Row) -> Iterator[Block]:
    columns = {"Kind": "kind", "Id": "id", "Record": "record", "Reason": "reason", "When": "retracted_at"}
    yield table(record["retracted_records"], columns)


def contributions(record: Row) -> Iterator[Block]:
    """Worded so that it can go into a disclosure of the use of AI."""
    clients = defaultdict(list)
    for row in record["contributions"]:
        clients[row["client"]].append(row)
    for client, rows in clients.items():
        first, last = min(row["first_at"] for row in rows)[:10], max(row["last_at"] for row in rows)[:10]
        done = (
            f"{r['what']} ({r['entries']}" + f", as reviewer “{r['reviewer']}”" * bool(r["reviewer"]) + ")"
            for r in rows
        )
        when = f"On {first}" if first == last else f"From {first} to {last}"
        yield Text("paragraph", f"{when}, the client “{client}” recorded: {'; '.join(done)}.")
    columns = {"Client": "client", "Reviewer": "reviewer", "Recorded": "what", "Entries": "entries"}
    yield table(record["contributions"], columns | {"First": "first_at", "Last": "last_at"})
    yield Text(
        "paragraph",
        "Clients and reviewers go by the names that the client gave. The record cannot tell whether a person or a "
        "model made a decision, nor which model ran. A disclosure must add the model and its version, the prompts, and "
        "what people checked. Every change counts as an entry, and times are in UTC.",
    )


def history(record: Row) -> Iterator[Block]:
    chain = record["history"]
    yield facts({"Entries": chain["chain_length"], "Head hash": chain["head_hash"], "Intact": chain["intact"]})
    yield Text("paragraph", chain["note"])
    if chain["problems"]:
        yield table(chain["problems"], {"Table": "table", "Row": "row_id", "Problem": "problem"})
