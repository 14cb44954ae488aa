"""`citeproof check`."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import typer

from citeproof.cli.outputs import place, print_written
from citeproof.cli.records import reviews_of
from citeproof.formats.draft.remarks import excerpt, place_in_words
from citeproof.model.draft_check import ManuscriptCheck, NumberSource
from citeproof_shared.commands import ConfigOption, JsonOption, Options, print_json, printable, save_bytes
from citeproof_shared.errors import UserError
from citeproof_shared.files import expanded

_MOST_UNKNOWN_SENTENCES = 20


def check(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The draft: Word, Markdown, LaTeX or plain text.")],
    review: Annotated[str | None, typer.Option(metavar="REVIEW", help="The review that the draft reports.")] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Also write an .html page, or a .docx copy with comments."),
    ] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check a draft's numbers and quotations against the papers that it cites. Exits with 1 if anything differs."""
    options = Options.of(context, config, as_json)
    reviews = reviews_of(context, options)
    checker = reviews if review is None else reviews.open(review)
    if output is None:
        result = checker.check_file(file)
        if options.as_json:
            print_json(result)
        else:
            print(describe_check(result))
    else:
        target = _place_for(output, expanded(file))
        result = marked = checker.export_check(file, "docx" if target.suffix.lower() == ".docx" else "html")
        size = save_bytes(target, marked["content"])
        if options.as_json:
            print_written(target, result, bytes=size)
        else:
            print(describe_check(result), printable(f"Wrote {target}"), sep="\n")
    raise typer.Exit(1 if result["anything_differs"] else 0)


def _place_for(output: Path, draft: Path) -> Path:
    """Return where the page or the copy goes. A folder takes the page."""
    target = expanded(output)
    if os.path.isdir(target):
        target /= f"{draft.stem}-check.html"
    if target.suffix.lower() not in (".html", ".htm", ".docx"):
        raise UserError(
            "invalid_output", "--output must end in .html for a page, or in .docx for a Word draft with comments."
        )
    if os.path.exists(target) and os.path.exists(draft) and target.samefile(draft):
        raise UserError("invalid_output", "That is the draft itself, which is never changed. Give another name.")
    return place(target, target.name)


def describe_check(result: ManuscriptCheck) -> str:
    """Show what needs the author's attention, the worst first, and then the totals."""
    sections = {
        "Numbers that differ": _numbers(result, "differs"),
        "Quotations to look at": _quotations(result),
        "Retracted papers": _retracted(result),
        "Citations that could not be followed": _unfollowed(result),
        "Matched, but look at the page": _numbers(result, "matched"),
        "Not found in the cited paper": _not_found(result, ("not_found", "doubtful_text")),
        "Not confirmed by the review's record": _not_found(result, ("not_recorded", "doubtful_entry")),
        "Warnings": iter(result["warnings"]),
    }
    lines = []
    for heading, items in sections.items():
        if indented := [f"  {item}" for item in items]:
            lines += [f"{heading}:", *indented, ""]
    return "\n".join(map(printable, [*lines, *_totals(result)]))


def _source_lines(source: NumberSource | None) -> list[str]:
    if source is None or source["kind"] == "arithmetic":
        return []
    if source["kind"] == "record":
        row = f"  The review: {source['row_kind']} {source['row_id']}"
        page = f", page {source['page']} of the PDF" if source["page"] else ""
        return [row + page] if source["fact_kind"] == "entry" else []
    place = f"p. {source['page_label']}" if source["page"] else source["section"] or "no page"
    return [f"  {source['citation']}, {place}: {excerpt(source['passage'])}"]


def _numbers(result: ManuscriptCheck, status: str) -> Iterator[str]:
    """Yield the numbers of one status. A match is shown only with a caution that no other section gives."""
    flagged_rows = set()
    for number in result["numbers"]:
        cautions = set(number["cautions"]) - {"paper_retracted", "citation_carried"}
        source = number["source"]
        if number["status"] == status and source and source["kind"] == "record":
            # A flagged entry or analysis is named once, and not at each of its numbers.
            row = (source["fact_kind"], source["row_kind"], source["row_id"])
            if row in flagged_rows:
                cautions.discard("entry_flagged")
            flagged_rows.add(row)
        if number["status"] == status and (status == "differs" or cautions):
            yield f"{place_in_words(number)}: {number['text']}. {number['note']}"
            yield f"  Draft: {excerpt(number['sentence'])}"
            yield from _source_lines(number["source"])


def _quotations(result: ManuscriptCheck) -> Iterator[str]:
    for quotation in result["quotations"]:
        if quotation["status"] != "matched" or quotation["warnings"]:
            yield f'{place_in_words(quotation)}: "{excerpt(quotation["text"])}" ({quotation["status"]})'
            yield "  " + " ".join([quotation["note"], *quotation["warnings"]])
            yield from _source_lines(quotation["source"])


def _retracted(result: ManuscriptCheck) -> Iterator[str]:
    for paper in result["retracted"]:
        yield f"{place_in_words(paper)}: {paper['citation']}. {paper['title'] or paper['doi']}"


def _unfollowed(result: ManuscriptCheck) -> Iterator[str]:
    for citation in result["citations_not_followed"]:
        if citation["reason"] != "no_library":
            yield f"{place_in_words(citation)}: {citation['citation']}. {citation['note']}"
            yield from (f"  {candidate}" for candidate in citation["candidates"])


def _not_found(result: ManuscriptCheck, reasons: Sequence[str]) -> Iterator[str]:
    by_sentence: dict[tuple[str, str], list[str]] = {}
    for number in result["numbers"]:
        if number["status"] == "unknown" and number["reason"] in reasons:
            by_sentence.setdefault((place_in_words(number), number["sentence"]), []).append(number["text"])
    for (where, sentence), texts in list(by_sentence.items())[:_MOST_UNKNOWN_SENTENCES]:
        yield f"{where}: {'; '.join(texts)}"
        yield f"  Draft: {excerpt(sentence)}"
    if len(by_sentence) > _MOST_UNKNOWN_SENTENCES:
        yield f"And {len(by_sentence) - _MOST_UNKNOWN_SENTENCES} more sentence(s), which --json lists."


def _totals(result: ManuscriptCheck) -> Sequence[str]:
    counts = result["counts"]
    unknown = f"{counts['unknown']} unknown"
    if uncited := sum(number["reason"] == "no_citation" for number in result["numbers"]):
        unknown += f" ({uncited} without a citation)"
    lines = [
        f"Numbers: {counts['matched']} matched, {counts['differs']} differ, {unknown}.",
        f"Cited works: {counts['papers_cited']} in the library, {counts['citations_not_followed']} not followed.",
    ]
    if counts["quotations"]:
        lines.append(f"Quotations: {counts['quotations']} checked, {counts['quotations_differ']} differ.")
    if result["passages"]:
        lines.append(
            f"--output and --json offer {len(result['passages'])} passage(s) for cited sentences without a number."
        )
    if not result["anything_differs"]:
        lines.append("Nothing differs, but unknown is not a pass." if counts["unknown"] else "Nothing differs.")
    return lines
