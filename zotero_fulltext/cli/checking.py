"""The commands that say whether the setup works and the index is current. None changes either."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, get_args

import typer

from citeproof_shared.commands import ConfigOption, JsonOption, Options
from citeproof_shared.errors import UserError
from zotero_fulltext.cli.display import listing, show, tally
from zotero_fulltext.cli.options import MappingReportOption, save_report
from zotero_fulltext.config import load_config
from zotero_fulltext.index.generation import current_generation
from zotero_fulltext.index.papers import REASONS

if TYPE_CHECKING:
    from zotero_fulltext.upkeep.audit import Audit
    from zotero_fulltext.upkeep.setup import Check

app = typer.Typer()
_FIXED_BY_CONVERTING = ("source_changed", "metadata_changed", "orphaned_index", "missing_markdown", "stale_markdown")
FullOption = Annotated[
    bool, typer.Option("--full", help="Hash every file and its Markdown, even if it looks unchanged.")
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
    checks = check_setup(options.config, require_mcp=require_mcp)
    lines = []
    for check in checks:
        lines.append(f"[{_verdict(check)}] {check.name}: {check.detail}")
        if check.recovery:
            lines.append(f"    To go on, run: {check.recovery}")
    show(options, [asdict(check) for check in checks], *lines)
    if any(check.required and not check.ok for check in checks):
        raise typer.Exit(1)


def _verdict(check: "Check") -> str:
    if check.ok:
        return "OK"
    return "FAIL" if check.required else "WARN"


@app.command("audit-library")
def audit(
    context: typer.Context,
    config: ConfigOption = None,
    full: FullOption = False,
    status: Annotated[str | None, typer.Option(help="List only the files with this status.")] = None,
    output: Annotated[Path | None, typer.Option(help="Also write the JSON result to this file.")] = None,
    _: MappingReportOption = None,
    as_json: JsonOption = False,
) -> None:
    """Compare the index with Zotero and the disk, and name each file that differs."""
    from zotero_fulltext.upkeep.audit import Status, audit_library

    options = Options.of(context, config, as_json)
    statuses = get_args(Status)
    if status is not None and status not in statuses:
        raise UserError("invalid_status", f"--status takes one of: {', '.join(statuses)}.")
    settings = load_config(options.config, check_zotero=False)
    report = audit_library(settings, full=full)
    findings = [finding for finding in report.findings if status is None or status in finding.statuses]
    items = [asdict(finding) for finding in findings]
    result = _result(report) | {"status_counts": report.counts(), "items": items}
    if output:
        save_report(output, result, settings)

    rows = []
    for finding in findings:
        is_in_order = finding.statuses == ["current"] and not finding.reason
        if status or not is_in_order:
            rows.append((finding.attachment_key, ", ".join(finding.statuses), finding.reason or "", finding.title))
    show(options, result, *listing(rows), *_summary(report))


@app.command()
def library_status(
    context: typer.Context,
    config: ConfigOption = None,
    full: FullOption = False,
    _: MappingReportOption = None,
    as_json: JsonOption = False,
) -> None:
    """The counts of audit-library alone, and those of the items."""
    from zotero_fulltext.api.listing import ItemCounts
    from zotero_fulltext.upkeep.audit import audit_library

    options = Options.of(context, config, as_json)
    settings = load_config(options.config, check_zotero=False)
    report = audit_library(settings, full=full)
    items = None
    if report.generation_id:
        with current_generation(settings.output_root) as generation:
            items = ItemCounts.of(generation)
    lines = _summary(report)
    if items and items.without_text:
        lines.append(f"Items without readable text: {items.without_text} of {items.total}. See `list-items --no-text`.")
    counts = {"health": report.counts(), "items": items.model_dump() if items else None}
    show(options, _result(report) | counts, *lines)


def _result(report: "Audit") -> dict[str, object]:
    """Return the JSON fields that audit-library and library-status share."""
    return {
        "ok": True,
        "generation_id": report.generation_id,
        "published_at": report.published_at,
        **report.summary(),
        "total_items": len(report.findings),
        "notices": report.notices,
    }


def _summary(report: "Audit") -> list[str]:
    """Write an audit's counts, the reasons for its gaps, and what to do next."""
    counts = report.counts()
    lines = [f"{len(report.findings)} PDFs: {tally(counts)}."]
    lines += _describe_reasons("Not searchable", report.reasons(indexed=False))
    lines += _describe_reasons("Searchable only in part, or by an earlier text", report.reasons(indexed=True))
    if report.inventory_error:
        lines.append(f"Which PDFs the library has is not known. {report.inventory_error}")
    elif any(counts[status] for status in _FIXED_BY_CONVERTING):
        lines.append("Run `zotero-fulltext convert-new`. Add `--force --keys KEY` for a change that only --full shows.")
    if counts["source_unchecked"]:
        lines.append("Some PDFs were moved or touched, and were not read. --full reads them all.")
    return lines + report.notices


def _describe_reasons(heading: str, counts: dict[str, int]) -> list[str]:
    if not counts:
        return []
    rows = [(count, reason, REASONS[reason]) for reason, count in counts.items()]
    return [f"{heading}:", *listing(rows)]
