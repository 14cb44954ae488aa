"""The tables of the Word document, in the order in which its text mentions them."""

from collections.abc import Iterator, Sequence

from citeproof.formats import study_table, summary_of_findings
from citeproof.formats.blocks import cell
from citeproof.formats.labels import study_names
from citeproof.formats.number_text import describe_arms
from citeproof.formats.word.material import Material, Report
from citeproof.formats.word.pieces import CaptionedTable, Cell, Inline, Raised, to_check, to_supply
from citeproof.formats.wording import is_internal
from citeproof.model.findings import ShownCharacteristic
from citeproof.model.flags import flag_labels
from citeproof.model.proofs import ShownFinding
from citeproof.model.synthesis import SummaryRow
from citeproof.rules.effects import measure_name

_MOST_FIELDS_SIDE_BY_SIDE = 8
"""With more, the columns would be too narrow to read, so each value gets a row."""
_NOT_RECORDED = "–"
_OF_A_REPORT = ("Study", "Title", "Journal", "DOI or PMID")
_RISKS = (
    "The risk with the intervention, and its interval, come from the risk with the comparator and the pooled effect. "
    "The comparator's risk is that of the pooled studies, unless it is marked as assumed."
)


def tables(material: Material) -> Iterator[CaptionedTable]:
    """Make each table for which the record has a row."""
    record = material.record
    if record["searches"]:
        yield _searches(material)
    if material.excluded:
        yield _excluded(material.excluded)
    if material.included:
        yield _included(material.included)
    if record["characteristics"]:
        yield _characteristics(material)
    if record["summary_of_findings"]:
        yield _summary_of_findings(record["summary_of_findings"])
    if material.unpooled:
        yield _unpooled(material)


def _searches(material: Material) -> CaptionedTable:
    rows: list[list[Cell]] = []
    for search in material.record["searches"]:
        date: Cell = search["date_run"] or [to_supply("give the date.")]
        query: Cell = search["query"] or [to_supply("give the query.")]
        rows.append([search["source"], date, f"{search['hits']:,}", query])
    strategy = material.record["protocol"].get("search_strategy")
    footnotes = [f"The protocol's search strategy:\n{strategy}"] if strategy else []
    return CaptionedTable("searches", "Searches", ("Source", "Date", "Records", "Query"), rows, footnotes)


def _excluded(reports: Sequence[Report]) -> CaptionedTable:
    rows = [[*_described(each), each.reason or [to_supply("give the reason.")]] for each in reports]
    header = (*_OF_A_REPORT, "Reason for exclusion")
    return CaptionedTable("excluded", "Reports excluded at full text, with reasons", header, rows)


def _included(reports: Sequence[Report]) -> CaptionedTable:
    return CaptionedTable("included", "Reports of the included studies", _OF_A_REPORT, list(map(_described, reports)))


def _described(report: Report) -> list[Cell]:
    label = report.label
    name: list[Inline] = [str(label)]
    if label.is_retracted:
        name.append(to_check("this paper was retracted."))
    identifier = label.doi or (_NOT_RECORDED if is_internal(report.paper_ref) else report.paper_ref)
    return [name, label.title or _NOT_RECORDED, report.journal or _NOT_RECORDED, identifier]


def _characteristics(material: Material) -> CaptionedTable:
    record = material.record
    names = study_names(material.labels)
    lines = study_table.study_lines(record["characteristics"], record["included_without_characteristics"], names)
    header = study_table.header(lines)
    rows: list[list[Cell]] = []
    if len(lines[0]["fields"]) <= _MOST_FIELDS_SIDE_BY_SIDE:
        for line in lines:
            rows.append([line["study"], *(_values(each, material) for each in line["fields"].values())])
    else:
        header = ["Study", "Characteristic", "Value"]
        for line in lines:
            rows += [[line["study"], name, _values(each, material)] for name, each in line["fields"].items()]
    footnote = f"A dash ({_NOT_RECORDED}) means that the review has recorded no value."
    return CaptionedTable("characteristics", "Characteristics of the included studies", header, rows, [footnote])


def _values(rows: Sequence[ShownCharacteristic], material: Material) -> Cell:
    """Return a study's values for one field. Where several of its reports give one, each is named."""
    parts: list[Inline] = []
    for row in rows:
        report = f" ({material.labels[row['paper_ref']].name})" if len(rows) > 1 else ""
        parts += [f"{row['value']}{report}", *_flags(row)]
    return parts or _NOT_RECORDED


def _flags(row: ShownFinding) -> list[Inline]:
    return [to_check(f"{'; '.join(flag_labels(row['flags']))}.")] if row["needs_checking"] else []


def _summary_of_findings(summary: Sequence[SummaryRow]) -> CaptionedTable:
    text = summary_of_findings.summary_text(summary)
    has_several_comparisons = len({(row["intervention"], row["comparator"]) for row in summary}) > 1
    rows = []
    for row, line in zip(summary, text.lines, strict=True):
        cells: list[Cell] = list(line.cells)
        if has_several_comparisons:
            cells[0] = f"{line.cells[0]}\n({_comparison(row)})"
        certainty: list[Inline] = [line.cells[summary_of_findings.CERTAINTY_COLUMN], Raised(",".join(line.marks))]
        if row["certainty"] is None:
            certainty.append(to_supply("grade it."))
        if row["result_changed"] or row["studies_needing_checking"]:
            certainty.append(to_check("see the comment."))
        cells[summary_of_findings.CERTAINTY_COLUMN] = certainty
        rows.append(cells)

    measures = sorted({row["measure"] for row in summary})
    key = "; ".join(["CI, confidence interval", *(f"{each.upper()}, {measure_name(each)}" for each in measures)])
    footnotes: list[Cell] = [f"{key}."]
    if any(row["absolute"] for row in summary):
        footnotes.append(_RISKS)
    footnotes += [[Raised(mark), note] for mark, note in text.footnotes.items()]
    caption = "Summary of findings" if has_several_comparisons else f"Summary of findings: {_comparison(summary[0])}"
    return CaptionedTable("findings", caption, summary_of_findings.HEADER, rows, footnotes)


def _comparison(row: SummaryRow) -> str:
    return f"{row['intervention']} against {row['comparator']}"


def _unpooled(material: Material) -> CaptionedTable:
    names = study_names(material.labels)
    rows: list[list[Cell]] = []
    for row in sorted(material.unpooled, key=lambda row: names[row["paper_ref"]].casefold()):
        outcome = ", ".join(filter(None, [row["outcome"], row["result_label"], row["timepoint"], row["subgroup"]]))
        effect = " ".join(filter(None, [row["effect"], row["effect"] and row["unit"]]))
        numbers = "; ".join(filter(None, [effect, describe_arms(row["arms"])]))
        result = [numbers or f"“{row['quote']}”", *_flags(row)]
        rows.append([names[row["paper_ref"]], cell(row["evidence_id"]), outcome, result])
    header = ("Study", "Result number", "Outcome", "Result")
    return CaptionedTable("unpooled", "Results that are in no analysis", header, rows)
