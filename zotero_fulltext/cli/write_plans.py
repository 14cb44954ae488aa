"""`zotero-write`: add many papers, each only once it is approved."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from citeproof_shared.commands import ConfigOption, JsonOption, Options, save_text
from citeproof_shared.errors import UserError
from citeproof_shared.files import expanded
from zotero_fulltext.cli.display import listing, show, tally
from zotero_fulltext.cli.live_options import AnswerOption, BridgeOption, ConnectorOption, TokenOption
from zotero_fulltext.cli.options import own_place
from zotero_fulltext.config import load_config

if TYPE_CHECKING:
    from zotero_fulltext.live.plans import PlanRow

app = typer.Typer(name="zotero-write", help="Add many papers to Zotero: plan, approve, apply.", no_args_is_help=True)
Plan = Annotated[
    Path, typer.Option("--plan", metavar="FILE", help="As `zotero-write plan` wrote it.", callback=expanded)
]
_TITLE_COLUMNS = 70


def _finish(options: Options, rows: Sequence["PlanRow"], result: Mapping[str, object], *closing: str) -> NoReturn:
    """Show a plan's rows with a command's result, and exit with 1 if that is not ok."""
    from zotero_fulltext.live.plans import summary

    facts = summary(rows)
    heading = f"{len(rows)} row(s): {tally(facts['counts'])}; {facts['approved']} approved."
    table = [(row.row, row.status, _progress_of(row), _describe_paper(row)) for row in rows]
    show(options, {"ok": True, **result, **facts}, heading, *listing(table), *closing)
    raise typer.Exit(0 if result.get("ok", True) else 1)


def _progress_of(row: "PlanRow") -> str:
    """Write whether a row is approved, and what applying it did."""
    if not row.is_approved:
        return ""
    if row.state == "not_applied":
        return "approved"
    if row.pdf_outcome:
        return f"{row.state}, PDF {row.pdf_outcome}"
    return row.state


def _describe_paper(row: "PlanRow") -> str:
    """Write a row's title and DOI, and its latest remark, as far as it has them."""
    title = row.candidate.title[:_TITLE_COLUMNS]
    paper = " ".join(part for part in (title, row.candidate.doi) if part)
    remark = row.message or row.reason
    return " | ".join(part for part in (paper, remark) if part)


def _log_row(row: "PlanRow") -> None:
    print(f"Row {row.row}: {row.state}", file=sys.stderr)


@app.command()
def plan(
    context: typer.Context,
    source: Annotated[Path, typer.Option("--input", metavar="FILE", help="Candidates, as JSON or JSON Lines.")],
    output: Annotated[Path, typer.Option(metavar="FILE", help="The plan to write.")],
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Mark each candidate as already present, needing review or to add. Zotero is not changed."""
    from zotero_fulltext.live.planning import make_plan

    options = Options.of(context, config, as_json)
    settings = load_config(options.config)
    target = own_place(output, settings)
    rows, unused_fields = make_plan(settings, expanded(source), target)
    closing = []
    if unused_fields:
        closing.append(f"These fields were not used: {', '.join(unused_fields)}.")
    closing.append(f"Wrote {target}. Approve rows next.")
    _finish(options, rows, {"plan": target, "unused_fields": unused_fields}, *closing)


@app.command()
def approve(
    context: typer.Context,
    plan: Plan,
    rows: Annotated[str, typer.Option(help="Such as 1,3,5-9; or to_add for all that need no review.")],
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Approve rows of a plan."""
    from zotero_fulltext.live import plans

    options = Options.of(context, config, as_json)
    _finish(options, plans.approve(plan, rows), {})


@app.command()
def validate(
    context: typer.Context,
    plan: Plan,
    require_approved: Annotated[bool, typer.Option("--require-approved", help="Also of every row to add.")] = False,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check that the approved rows can be applied as they stand. Exits with 1 if not."""
    from zotero_fulltext.live.plans import faults, read_plan

    options = Options.of(context, config, as_json)
    rows = read_plan(plan)
    errors = faults(rows)
    if require_approved:
        unapproved = [row for row in rows if row.status == "to_add" and not row.is_approved]
        errors += [f"Row {row.row} is not approved." for row in unapproved]
    closing = errors if errors else ["It is valid."]
    _finish(options, rows, {"ok": not errors, "errors": errors}, *closing)


@app.command()
def apply(
    context: typer.Context,
    plan: Plan,
    approve: Annotated[bool, typer.Option("--approve", help="Required: you agree to the change.")] = False,
    out_script: Annotated[Path | None, typer.Option(help="Also write JavaScript that does it in Zotero.")] = None,
    no_auto_run: Annotated[bool, typer.Option("--no-auto-run", help="Only write that script.")] = False,
    connector: ConnectorOption = None,
    bridge: BridgeOption = None,
    token: TokenOption = "",
    seconds: AnswerOption = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add the approved rows to Zotero. Running it again adds nothing twice."""
    from zotero_fulltext.live import applying, plans
    from zotero_fulltext.live.zotero import Zotero

    options = Options.of(context, config, as_json)
    if not approve:
        raise UserError("confirmation_required", "This changes your Zotero library. Add --approve to go ahead.")
    if no_auto_run and not out_script:
        raise UserError("invalid_input", "--no-auto-run needs --out-script.")
    zotero = Zotero.at(options.config, connector, bridge, token, seconds)
    rows = plans.read_plan(plan)
    if out_script:
        out_script = own_place(out_script, zotero.copy.config, plan)
        save_text(out_script, applying.as_script(rows), "--out-script")
    if no_auto_run:
        how = f"Run {out_script} in Zotero's Tools > Developer > Run JavaScript, as an async function."
        limitation = "It does not fetch a pdf_url; a later apply does."
        _finish(options, rows, {"script": out_script, "added": 0}, how, limitation)
    rows, result = applying.apply(zotero, plan, _log_row)
    closing = [f"Added {result['added']}."]
    if result["auto_run_timed_out"]:
        closing.append("Zotero did not answer (auto_run_timed_out).")
    _finish(options, rows, {**result, "script": out_script}, *closing)


@app.command()
def status(context: typer.Context, plan: Plan, config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """Show each row of a plan, and what became of it."""
    from zotero_fulltext.live.plans import read_plan

    options = Options.of(context, config, as_json)
    _finish(options, read_plan(plan), {})
