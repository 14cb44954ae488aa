"""The commands for loose and doubled PDFs. They propose; the user changes Zotero."""

from dataclasses import asdict
from typing import Annotated

import typer

from citeproof_shared.commands import ConfigOption, JsonOption, Options, printable
from citeproof_shared.errors import UserError
from zotero_fulltext.cli.display import listing, progress_bar, show
from zotero_fulltext.cli.options import MappingReportOption, OutputFolderOption, save_report
from zotero_fulltext.config import load_config, output_root

app = typer.Typer()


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
    result = {
        "ok": True,
        "loose_pdfs": report.loose_pdfs,
        "orphans": [{"path": o.path, "sha256": o.sha256, "outcome": o.outcome} for o in report.orphans],
        "candidates": [entry.model_dump() for orphan in report.orphans for entry in orphan.candidates],
    }
    if output_dir:
        save_report(output_dir / "orphan_candidates.json", result, settings)
    lines = [f"{report.loose_pdfs} PDFs are attached to no item; {len(report.orphans)} were read."]
    for orphan in report.orphans:
        rows = [(c.candidate_parent_key, c.status, c.identity_rule, c.candidate_title) for c in orphan.candidates]
        lines += [f"\n{printable(orphan.path)}", f"  {orphan.sha256 if rows else orphan.outcome}", *listing(rows)]
    if any(entry.status == "pending" for orphan in report.orphans for entry in orphan.candidates):
        lines.append("\nAttach each PDF to its item in Zotero, or turn the pair down with `orphan-candidate --skip`.")
    show(options, result, *lines)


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
    why = " ".join(filter(None, (reason, note)))
    entry = decide(output_root(options.config), orphan_sha256, parent_key, "skipped" if skip else "resolved", why)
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
    result = {"ok": True, "groups": list(map(asdict, groups))}
    if output_dir:
        save_report(output_dir / "duplicate_attachments.json", result, settings)
    lines = [f"{len(groups)} PDFs are attached more than once."]
    for group in groups:
        what = "One file" if group.same_file else "The same bytes" if group.same_bytes else "The same text"
        lines.append(f"\n{what}, under {'one item' if group.same_item else 'different items'}:")
        lines += listing([(copy.attachment_key, copy.title[:50], copy.path) for copy in group.attachments])
    show(options, result, *lines)
