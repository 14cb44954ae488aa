"""The parts of the audit record, as the bundle and the report both show them. `words` says how codes are written."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping

from citeproof.formats import evidence_table, study_table
from citeproof.formats.blocks import NOTHING, Block, Columns, Table, Text, cell, facts, table
from citeproof.formats.evidence_table import proof_summary
from citeproof.formats.wording import AS_STORED, Wording
from citeproof.model.exports import AuditRecord
from citeproof.model.findings import Assessment
from citeproof.model.history import Contribution
from citeproof.model.screening import ListedDecision, PairAgreement
from citeproof.model.sign_offs import WAY_IN_WORDS, describe_sign_off_counts, describe_ways_in
from citeproof.rules.bias import INSTRUMENTS

_PRISMA_COUNTS = {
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
DISCLOSURE_NOTE = (
    "Clients and reviewers go by the names that the client gave. The way in shows the channel, not an identity: the "
    "record cannot tell whether a person or a model made a decision, nor which model ran. A disclosure must add the "
    "model and its version, and the prompts. Every change counts as an entry, and times are in UTC."
)


def _omitted(count: int, what: str) -> Iterator[Block]:
    if count:
        yield Text("paragraph", f"{count} {what} are left out. The command citeproof export writes them all.")


def _fields_as_facts(fields: Mapping[str, object], words: Wording) -> Block:
    names = {name: words.field(name).replace("_", " ").capitalize() for name in fields}
    return facts({names[name]: words.value(name, value) for name, value in fields.items()})


def _worded(field: str, word: Callable[[str], str]) -> Callable[[Mapping[str, object]], str | None]:
    """Return the column that has this field in other words."""
    return lambda row: None if row[field] is None else word(str(row[field]))


def protocol(record: AuditRecord, words: Wording = AS_STORED) -> Iterator[Block]:
    """Show the protocol, its search strategy and its amendments."""
    fields = record["protocol"].copy()
    strategy = fields.pop("search_strategy", None)
    yield _fields_as_facts(fields, words)
    yield Text("heading", "Search strategy")
    yield Text("code", strategy) if strategy else NOTHING
    yield Text("heading", "Amendments")
    yield table(
        record["amendments"],
        {
            "When": _worded("at", words.time),
            "Field": _worded("field", words.field),
            "Before": lambda row: words.value(row["field"], row["before"]),
            "After": lambda row: words.value(row["field"], row["after"]),
            "Reason": "reason",
            "After screening began": "after_screening_began",
        },
    )


def searches(record: AuditRecord, words: Wording = AS_STORED) -> Iterator[Block]:
    """Show the searches, their imported exports, and the deduplication."""
    columns = {"Source": "source", "Kind": "source_kind", "Run on": "date_run", "Hits": "hits", "Query": "query"}
    yield table(record["searches"], columns)
    if record["imports"]:
        sources = {search["search_id"]: search["source"] for search in record["searches"]}
        yield Text("heading", "Imported exports")
        yield table(
            record["imports"],
            {
                "File": "name",
                "Source": lambda row: sources.get(row["search_id"]),
                "Format": _worded("format", words.code),
                "Records": "records",
                "SHA-256": "sha256",
            },
        )
    yield Text("heading", "Deduplication")
    yield _fields_as_facts(record["dedup"] or {}, words)
    if record["dedup_decisions"]:
        yield table(
            record["dedup_decisions"],
            {
                "Records": lambda row: [words.record(row["record_a"]), words.record(row["record_b"])],
                "Decision": "decision",
                "Reason": "reason",
                "When": _worded("updated_at", words.time),
            },
        )


def prisma(record: AuditRecord, words: Wording = AS_STORED) -> Iterator[Block]:
    """Show the PRISMA counts. Other methods get a column only if they found something."""
    counts = record["prisma"]
    other = counts["other_methods"]
    yield facts(
        {
            "Decisions of": counts["reviewer_used"] or "nobody; there is no consensus",
            "Complete": counts["complete"],
            words.message("Invariants hold"): counts["invariants_valid"],
            "Studies included": counts["studies_included"],
            "Reports of included studies": counts["reports_included"],
        }
    )
    rows = [(label, counts.get(field), other.get(field)) for label, field in _PRISMA_COUNTS.items()]
    for reason in counts["exclusion_reasons"] | other["exclusion_reasons"]:
        rows.append((f"– {reason}", counts["exclusion_reasons"].get(reason), other["exclusion_reasons"].get(reason)))
    header = ["Count", "Databases and registers"]
    if other["records_by_source"] or other["full_text_requested"]:
        header.append("Other methods")
    yield Table(header, [[cell(value) for value in row[: len(header)]] for row in rows])


def study_links(record: AuditRecord, words: Wording = AS_STORED) -> Iterator[Block]:
    """Show which papers report one study, if any do."""
    if record["study_links"]:
        yield Text("heading", "Linked reports")
        yield table(
            record["study_links"], {"Study": _worded("study", words.paper), "Paper": _worded("paper_ref", words.paper)}
        )


def screening(record: AuditRecord, words: Wording = AS_STORED) -> Iterator[Block]:
    """Show the screening decisions, oldest first."""
    yield from _omitted(record["omitted"]["screening"], "earlier decisions")
    yield table(
        record["screening"],
        {
            "Paper": _worded("paper_ref", words.paper),
            "Title": "title",
            "Stage": _worded("stage", words.code),
            "Reviewer": "reviewer",
            "Decision": lambda row: _describe_decision(row, words),
            "Reason": "reason",
            "When": _worded("updated_at", words.time),
            "Way in": _worded("way_in", words.code),
        },
    )


def _describe_decision(row: ListedDecision, words: Wording) -> str:
    text = words.code(row["decision"])
    if row["first_decision"] not in (None, row["decision"]):
        text += f" (first: {words.code(str(row['first_decision']))})"
    if row["consensus"]:
        text += " (consensus)"
    return text


def agreement(record: AuditRecord, words: Wording = AS_STORED) -> Iterator[Block]:
    """Show how far each pair of reviewers agrees at each stage."""
    yield table(
        record["agreement"],
        {
            "Stage": _worded("stage", words.code),
            "Reviewers": lambda row: [row["reviewer_a"], row["reviewer_b"]],
            "Papers": "shared",
            "Agreed": "agree",
            "Kappa, first votes": lambda row: _describe_kappa(row["kappa_initial"], row["interpretation_initial"]),
            "Kappa now": lambda row: _describe_kappa(row["kappa"], row["interpretation"]),
            "Unsettled": lambda row: list(map(words.paper, _unsettled_papers(row))),
        },
    )
    for pair in record["agreement"]:
        if pair["caution"]:
            yield Text("paragraph", words.message(pair["caution"]))


def _describe_kappa(kappa: float | None, interpretation: str) -> str:
    return interpretation if kappa is None else f"{kappa} ({interpretation})"


def _unsettled_papers(pair: PairAgreement) -> list[str]:
    papers = [disagreement["paper_ref"] for disagreement in pair["disagreements"] if not disagreement["settled"]]
    return papers or ["none"]


def evidence(record: AuditRecord) -> Iterator[Block]:
    """Show the evidence table, and the rows' notes below it."""
    rows = record["evidence"]
    header, lines = evidence_table.header_and_lines(rows)
    yield Table(header, [[cell(value) for value in line] for line in lines]) if lines else NOTHING
    if noted := [row for row in rows if row["notes"]]:
        yield table(noted, {"Paper": "paper_ref", "Outcome": "outcome", "Result": "result_label", "Notes": "notes"})


def studies(record: AuditRecord, names: Mapping[str, str], words: Wording = AS_STORED) -> Iterator[Block]:
    """Show the characteristics by study and field. `names` has what each paper's study is called, where it is known."""
    if not record["characteristics"]:
        yield NOTHING
        return
    lines = study_table.study_lines(record["characteristics"], record["included_without_characteristics"], names)
    for line in lines:
        for rows in line["fields"].values():
            rows[:] = [{**row, "paper_ref": words.paper(row["paper_ref"])} for row in rows]
    yield Table(study_table.header(lines), [study_table.cells(line) for line in lines])


def characteristics(record: AuditRecord) -> Iterator[Block]:
    """Show the characteristics by study and field, and then each with its quote."""
    yield from studies(record, {})
    if record["characteristics"]:
        yield Text("heading", "Quotes")
        columns: Columns = {
            "Id": "characteristic_id",
            "Paper": "paper_ref",
            "Field": "field",
            "Value": "value",
            "Quote": "quote",
            "Checks": proof_summary,
        }
        yield table(record["characteristics"], columns)


def bias(record: AuditRecord) -> Iterator[Block]:
    """Show a table of the assessments for each tool, and then every judgement."""
    summary = record["risk_of_bias"]
    papers_by_tool = defaultdict(list)
    for paper in summary["papers"]:
        papers_by_tool[paper["tool"]].append(paper)
    for tool, papers in sorted(papers_by_tool.items()):
        domains = list(INSTRUMENTS[tool].domains)
        yield Text("heading", f"{tool} ({papers[0]['tool_version']})")
        header = ("Paper", "For outcome", *domains, "Overall", "Notes")
        yield Table(header, [_assessment_cells(paper, domains) for paper in papers])
    if summary["papers"]:
        yield Text("paragraph", f"Overall rule: {summary['overall_rule']}.")
        yield Text("heading", "Judgements")
    yield table(
        summary["judgements"],
        {
            "Paper": "paper_ref",
            "For outcome": "outcome",
            "Domain": "domain",
            "Judgement": "judgement",
            "Rationale": "rationale",
            "Quote": "quote",
            "Checks": proof_summary,
        },
    )


def _assessment_cells(paper: Assessment, domains: list[str]) -> list[str]:
    judgements = [paper["domains"].get(domain) for domain in domains]
    values = [paper["paper_ref"], paper["outcome"], *judgements, paper["overall"], paper["notes"]]
    return [cell(value) for value in values]


def claims(record: AuditRecord) -> Iterator[Block]:
    """Show the claims with their labels and checks."""
    yield from _omitted(record["omitted"]["claims"], "later claims")
    yield table(
        record["claims"],
        {
            "Id": "claim_id",
            "Claim": "claim_text",
            "Paper": "paper_ref",
            "Label": "label",
            "Reason": "reason",
            "Quote": "quote",
            "Checks": proof_summary,
        },
    )


def dois(record: AuditRecord, words: Wording = AS_STORED) -> Iterator[Block]:
    """Show what the registries said of each DOI."""
    yield table(
        record["doi_checks"],
        {
            "DOI": "doi",
            "Status": _worded("status", words.code),
            "Registry": "registry",
            "Title": "title",
            "Retracted": lambda row: "not known" if row["retracted"] is None else row["retracted"],
            "Notices": lambda row: [f"{words.code(update['type'])} {update['doi']}" for update in row["updates"] or []],
            "Checked": _worded("checked_at", words.time),
        },
    )


def source_changes(record: AuditRecord) -> Iterator[Block]:
    """Show each time that a paper's quotes were checked against another text than before."""
    columns = {
        "Paper": "paper_ref",
        "Source": "kind",
        "SHA-256 before": "previous_sha256",
        "SHA-256 after": "sha256",
        "When": "first_seen_at",
    }
    yield table(record["source_changes"], columns)


def retractions(record: AuditRecord, words: Wording = AS_STORED) -> Iterator[Block]:
    """Show the rows that were withdrawn, with their reasons."""
    columns: Columns = {
        "Kind": _worded("kind", words.code),
        "Id": "id",
        "Record": lambda row: {words.field(name): words.value(name, value) for name, value in row["record"].items()},
        "Reason": "reason",
        "When": _worded("retracted_at", words.time),
    }
    yield table(record["retracted_records"], columns)


def contribution_sentences(record: AuditRecord) -> Iterator[str]:
    """Say what each client recorded, in words that can go into a disclosure of the use of AI."""
    rows_by_client = defaultdict(list)
    for row in record["contributions"]:
        rows_by_client[row["client"], row["way_in"]].append(row)
    for (client, way_in), rows in rows_by_client.items():
        first_day = min(row["first_at"] for row in rows)[:10]
        last_day = max(row["last_at"] for row in rows)[:10]
        when = f"On {first_day}" if first_day == last_day else f"From {first_day} to {last_day}"
        recorded = "; ".join(map(_describe_contribution, rows))
        yield f"{when}, the client “{client}” recorded: {recorded}. These came {WAY_IN_WORDS[way_in]}."


def contributions(record: AuditRecord, words: Wording = AS_STORED) -> Iterator[Block]:
    """Show who recorded what, and what people checked."""
    yield from _people(record, words)
    for sentence in contribution_sentences(record):
        yield Text("paragraph", sentence)
    columns: Columns = {
        "Client": "client",
        "Way in": _worded("way_in", words.code),
        "Reviewer": "reviewer",
        "Recorded": "what",
        "Entries": "entries",
        "First": _worded("first_at", words.time),
        "Last": _worded("last_at", words.time),
    }
    yield table(record["contributions"], columns)
    yield Text("paragraph", DISCLOSURE_NOTE)


def _people(record: AuditRecord, words: Wording) -> Iterator[Block]:
    people = record["people"]
    yield facts(
        {
            "Screening votes": describe_ways_in(people["votes_by_way_in"]),
            "Consensus decisions": describe_ways_in(people["consensus_by_way_in"]),
            "Signed off": describe_sign_off_counts(people),
        }
    )
    if people["votes_overridden"]:
        yield Text("paragraph", "These votes were given by hand, and then changed or withdrawn by another way.")
        columns: Columns = {
            "Paper": _worded("paper_ref", words.paper),
            "Stage": _worded("stage", words.code),
            "Reviewer": "reviewer",
            "By hand": _worded("by_hand", words.code),
            "Now": lambda row: words.code(row["now"] or "withdrawn"),
        }
        yield table(people["votes_overridden"], columns)


def _describe_contribution(row: Contribution) -> str:
    reviewer = f", as reviewer “{row['reviewer']}”" if row["reviewer"] else ""
    return f"{row['what']} ({row['entries']}{reviewer})"


def history(record: AuditRecord, words: Wording = AS_STORED) -> Iterator[Block]:
    """Show the history's head hash, and any sign of an edit outside CiteProof."""
    chain = record["history"]
    yield facts({"Entries": chain["chain_length"], "Head hash": chain["head_hash"], "Intact": chain["intact"]})
    yield Text("paragraph", chain["note"])
    if chain["problems"]:
        columns: Columns = {
            "Table": _worded("table", words.edit),
            "Row": "row_id",
            "Problem": _worded("problem", words.edit),
        }
        yield table(chain["problems"], columns)
