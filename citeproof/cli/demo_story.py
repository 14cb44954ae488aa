"""What the demonstration shows a person."""

import textwrap
from pathlib import Path
from typing import cast

from citeproof.cli.demo import QUERY, Reply, Steps
from citeproof.formats.analysis_text import estimate_text, model_name
from citeproof.model.flags import flag_labels
from citeproof.model.synthesis import Analysis
from citeproof_shared.shell import command_line, installed_program


def tell(steps: Steps, own_config: Path | None) -> str:
    """Tell what each step did, and how to go on with one's own library."""
    passage = steps.passage
    hits = [f"* {hit['title']} ({hit['year']}), p. {hit['page_label']}" for hit in steps.search["results"]]
    hits.insert(1, steps.search["results"][0]["snippet"])
    sections = {
        "1. Convert": [f"{steps.conversion['indexed']} fictional PDFs were converted to Markdown and indexed."],
        f'2. Search for "{QUERY}"': hits,
        f"3. Read a passage: {passage['section']}, p. {passage['page_label']}": passage["text"].split("\n"),
        "4. Record a quote from it": [f'"{steps.quote}"', *_verdict(steps.verified)],
        "5. Record it with one digit altered, and a source text to match": [
            f'"{steps.altered_quote}"',
            *_verdict(steps.caught),
        ],
        "6. Record both arms from a row of its table": [steps.table_row, *_arm_verdict(steps.bound)],
        "7. Record them with the arms swapped": _arm_verdict(steps.swapped),
        "8. Record two more trials from their tables, and pool the three": _pooled(steps.synthesis),
        "9. Check a manuscript in which two digits were swapped": _checked(steps.draft_check),
    }
    story = []
    for heading, lines in sections.items():
        indented = [_indented(line) for line in lines if line]
        story.append("\n".join([heading, *indented]))
    config = ["--config", str(own_config.absolute())] if own_config else []
    return "\n\n".join(
        [
            *story,
            "10. Open the results in a browser.\n"
            f"   The marked manuscript:   {steps.draft_page}\n"
            f"   The forest plot:         {steps.forest_plot}\n"
            f"   Each quote on its page:  {steps.report}",
            f"The library was left in  {steps.library}\nThe review was left in   {steps.review}",
            "To use your own papers, convert your Zotero library, or add --folder DIR for a folder of them:\n"
            f"   {_command('zotero-fulltext', 'convert-new', *config)}\n"
            "then check a draft of yours:\n"
            f"   {_command('citeproof', 'check', 'draft.docx', '--output', 'check.html', *config)}\n"
            "or add these two stdio servers to your MCP client:\n"
            f"   {_command('zotero-fulltext-mcp', *config)}\n"
            f"   {_command('citeproof-mcp', *config)}",
            f"To check this review's rows yourself, open it in the workbench:\n   {_open_command(steps)}",
        ]
    )


def _open_command(steps: Steps) -> str:
    places = ["--home", str(steps.review.parents[1]), "--config", str(steps.library / "config.json")]
    return _command("citeproof", "open", steps.review.stem, "--reviewer", "me", *places)


def _verdict(reply: Reply) -> list[str]:
    if not reply["quote_verified"]:
        return [f"NOT VERIFIED. {reply['quote_note']}"]
    source = reply["source"]
    return [
        f"VERIFIED on page {source['page_label']} (page {source['page']} of the PDF), in {source['section']}.",
        f"Recorded {reply['effect']}; numbers not in the quote: {', '.join(reply['numbers_not_in_quote']) or 'none'}.",
        source["zotero_url"],
    ]


def _arm_verdict(reply: Reply) -> list[str]:
    lines = []
    for number in reply.get("numbers", []):
        if number["field"] == "events":
            entered = f"{number['arm']}, {number['value']:g} events"
            lines.append(f'{entered}: {number["status"].upper()}. It stands in the column "{number["column"]}".')
    return lines + [f"FLAGGED: {label}." for label in flag_labels(reply.get("flags", []))]


def _pooled(reply: Reply) -> list[str]:
    if not reply:
        return []
    analysis = cast(Analysis, reply)
    lines = [
        f"{study['study']:<12} MD {estimate_text(analysis, study):<26} weight {study['weight']:.0f}%"
        for study in analysis["studies"]
    ]
    lines.append(f"{'POOLED':<12} MD {estimate_text(analysis, analysis):<26} {model_name(analysis)}")
    for row in analysis["left_out"]:
        lines.append(f"LEFT OUT: row {row['evidence_id']}, of {row['study']}. {row['reason']}")
    # An older console has no true minus sign.
    return [line.replace("−", "-") for line in lines]


def _checked(reply: Reply) -> list[str]:
    if not reply:
        return []
    lines = []
    for number in reply["numbers"]:
        if number["status"] == "differs":
            lines += [number["sentence"], f"DIFFERS: {number['note']}"]
    lines.append(f"{reply['counts']['matched']} other numbers match the cited papers or the review's record.")
    return [line.replace("−", "-") for line in lines]


def _indented(text: str) -> str:
    return textwrap.fill(text, 100, initial_indent="   ", subsequent_indent="   ", break_on_hyphens=False)


def _command(program: str, *arguments: str) -> str:
    return command_line(installed_program(program) or program, *arguments)
