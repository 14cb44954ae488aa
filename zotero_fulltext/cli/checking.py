"""The commands that say whether the setup works and the index is current. None changes either."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, get_args

import typer

from citeproof_shared.commands import ConfigOption, JsonOption, Options
from citeproof_shared.errors import UserError
from zotero_fulltext.cli.display import listing, show, tally
from zotero_fulltext.cli.options import MappingReportOption, save_report
from zotero_fulltext.config import load_config
from zotero_fulltext.index.papers import REASONS
from zotero_fulltext.upkeep.audit import Audit, Status, audit_library

app = typer.Typer()
_BEHIND = ("source_changed", "metadata_changed", "orphaned_index", "missing_markdown", "stale_markdown")
FullOption = Annotated[
    bool, typer.Option("--full", help="Hash every PDF and Markdown file, even if it looks unchanged.")
]


@app.command()
def check_setup(
    context: typer.Context,
    config: ConfigOption = None,
    require_mcp: Annotated[
        bool, typer.Option("--require-mcp", help="Also fail if the servers could not work.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Check the installation, the config and the folders. Exits with 1 if a required check fails."""
    from zotero_fulltext.upkeep.setup import check_setup

    options = Options.of(context, config, as_json)
    checks, lines = check_setup(options.config, require_mcp=require_mcp), []
    for check in checks:
        lines.append(f"[{'OK' if check.ok else 'FAIL' if check.required else 'WARN'}] {check.name}: {check.detail}")
        lines += [f"    To go on, run: {check.recovery}"] if check.recovery else []
    show(options, list(map(asdict, checks)), *lines)
    if any(check.required and not check.ok for check in checks):
        raise typer.Exit(1)


@app.command("audit-library")
def audit(
    context: typer.Context,
    config: ConfigOption = None,
    full: FullOption = False,
    status: Annotated[str | None, typer.Option(help="List only the PDFs with this status.")] = None,
    output: Annotated[Path | None, typer.Option(help="Also write the JSON result to this file.")] = None,
    _: MappingReportOption = None,
    as_json: JsonOption = False,
) -> None:
    """Compare the index with Zotero and the disk, and name each PDF that differs."""
    options = Options.of(context, config, as_json)
    if status not in (None, *get_args(Status)):
        raise UserError("invalid_status", f"--status takes one of: {', '.join(get_args(Status))}.")
    settings = load_config(options.config, check_zotero=False)
    found = audit_library(settings, full=full)
    chosen = [finding for finding in found.findings if status is None or status in finding.statuses]
    result = _result(found) | {"status_counts": found.counts(), "items": list(map(asdict, chosen))}
    if output:
        save_report(output, result, settings)
    notable = [finding for finding in chosen if status or finding.reason or finding.statuses != ["current"]]
    rows = [(f.attachment_key, ", ".join(f.statuses), f.reason or "", f.title) for f in notable]
    show(options, result, *listing(rows), *_summary(found))


@app.command()
def library_status(
    context: typer.Context,
    config: ConfigOption = None,
    full: FullOption = False,
    _: MappingReportOption = None,
    as_json: JsonOption = False,
) -> None:
    """The counts of audit-library alone."""
    options = Options.of(context, config, as_json)
    found = audit_library(load_config(options.config, check_zotero=False), full=full)
    show(options, _result(found) | {"health": found.counts()}, *_summary(found))


def _result(found: Audit) -> dict[str, Any]:
    index = {"generation_id": found.generation_id, "published_at": found.published_at}
    return {"ok": True, **index, **found.summary(), "total_items": len(found.findings), "notices": found.notices}


def _summary(found: Audit) -> list[str]:
    counts = found.counts()
    lines = [f"{len(found.findings)} PDFs: {tally(counts)}."]
    for heading, indexed in (("Not searchable", False), ("Searchable only in part, or by an earlier text", True)):
        if reasons := found.reasons(indexed=indexed):
            lines += [f"{heading}:", *listing([(count, name, REASONS[name]) for name, count in reasons.items()])]
    if found.inventory_error:
        lines.append(f"Which PDFs the library has is not known. {found.inventory_error}")
    elif any(counts[name] for name in _BEHIND):
        lines.append("Run `zotero-fulltext convert-new`. Add `--force --keys KEY` for a change that only --full shows.")
    if counts["source_unchecked"]:
        lines.append("Some PDFs were moved or touched, and were not read. --full reads them all.")
    return lines + found.notices
