"""The commands for loose and duplicate PDFs. They propose; the user changes Zotero."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from citeproof_shared.commands import ConfigOption, JsonOption, Options, printable
from citeproof_shared.errors import UserError
from zotero_fulltext.cli.display import listing, progress_bar, show
from zotero_fulltext.cli.options import MappingReportOption, OutputFolderOption, save_report
from zotero_fulltext.config import load_config, output_root

if TYPE_CHECKING:
    from zotero_fulltext.upkeep.duplicates import DuplicateGroup
    from zotero_fulltext.upkeep.orphans import Orphan

app = typer.Typer()
_TITLE_COLUMNS = 50


@app.command()
def find_orphan_parents(
    context: typer.Context,
    config: ConfigOption = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Read at most so many PDFs, new ones first.")] = None,
    output_dir: OutputFolderOption = None,
    _: MappingReportOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find the items that loose PDFs in the linked-files folder belong to."""
    from zotero_fulltext.upkeep.orphans import find_orphan_parents

    options = Options.of(context, config, as_json)
    settings = load_config(options.config)
    with progress_bar() as progress:
        report = find_orphan_parents(settings, limit, progress)
    orphans = []
    candidates = []
    for orphan in report.orphans:
        orphans.append({"path": orphan.path, "sha256": orphan.sha256, "outcome": orphan.outcome})
        candidates += orphan.candidates
    result = {
        "ok": True,
        "loose_pdfs": report.loose_pdfs,
        "orphans": orphans,
        "candidates": [candidate.model_dump() for candidate in candidates],
    }
    if output_dir:
        save_report(output_dir / "orphan_candidates.json", result, settings)
    lines = [f"{report.loose_pdfs} PDFs are attached to no item; {len(report.orphans)} were read."]
    for orphan in report.orphans:
        lines += _describe_orphan(orphan)
    if any(candidate.status == "pending" for candidate in candidates):
        lines.append("\nAttach each PDF to its item in Zotero, or turn the pair down with `orphan-candidate --skip`.")
    show(options, result, *lines)


def _describe_orphan(orphan: "Orphan") -> list[str]:
    lines = ["", printable(orphan.path)]
    if not orphan.candidates:
        return [*lines, f"  {orphan.outcome}"]
    rows = [
        (candidate.candidate_parent_key, candidate.status, candidate.identity_rule, candidate.candidate_title)
        for candidate in orphan.candidates
    ]
    return [*lines, f"  {orphan.sha256}", *listing(rows)]


@app.command()
def orphan_candidate(
    context: typer.Context,
    orphan_sha256: Annotated[str, typer.Option(help="The loose PDF's hash.")],
    parent_key: Annotated[str, typer.Option(help="The item that was proposed for it.")],
    skip: Annotated[bool, typer.Option("--skip", help="They do not belong together.")] = False,
    mark_resolved: Annotated[bool, typer.Option("--mark-resolved", help="The PDF has been attached.")] = False,
    reason: Annotated[str, typer.Option(help="Kept with the decision.")] = "",
    note: Annotated[str, typer.Option(help="Kept with the decision.")] = "",
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Settle a pair that find-orphan-parents has proposed."""
    from zotero_fulltext.upkeep.orphans import decide

    options = Options.of(context, config, as_json)
    if skip == mark_resolved:
        raise UserError("invalid_input", "Give one of --skip and --mark-resolved.")
    root = output_root(options.config)
    explanation = " ".join(text for text in (reason, note) if text)
    entry = decide(root, orphan_sha256, parent_key, "skipped" if skip else "resolved", explanation)
    show(options, {"ok": True} | entry.model_dump(), f"The pair is {entry.status}.")


@app.command()
def find_duplicate_attachments(
    context: typer.Context,
    config: ConfigOption = None,
    output_dir: OutputFolderOption = None,
    _: MappingReportOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the attachments that hold the same PDF."""
    from zotero_fulltext.upkeep.duplicates import find_duplicate_attachments

    options = Options.of(context, config, as_json)
    settings = load_config(options.config)
    groups = find_duplicate_attachments(settings)
    result = {"ok": True, "groups": [asdict(group) for group in groups]}
    if output_dir:
        save_report(output_dir / "duplicate_attachments.json", result, settings)
    lines = [f"{len(groups)} PDFs are attached more than once."]
    for group in groups:
        lines += _describe_duplicates(group)
    show(options, result, *lines)


def _describe_duplicates(group: "DuplicateGroup") -> list[str]:
    if group.same_file:
        likeness = "One file"
    elif group.same_bytes:
        likeness = "The same bytes"
    else:
        likeness = "The same text"
    parents = "one item" if group.same_item else "different items"
    rows = [(pdf.attachment_key, pdf.title[:_TITLE_COLUMNS], pdf.path) for pdf in group.attachments]
    return ["", f"{likeness}, under {parents}:", *listing(rows)]
