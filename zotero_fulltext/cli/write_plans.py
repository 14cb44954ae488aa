"""`zotero-write`: add many papers, each only once it is approved."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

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


def _show(options: Options, rows: Sequence["PlanRow"], result: dict[str, Any], *closing: str) -> None:
    from zotero_fulltext.live.plans import summary

    facts, lines = summary(rows), []
    for row in rows:
        state = row.state + f", PDF {row.pdf_outcome}" * bool(row.pdf_outcome)
        standing = "" if not row.is_approved else "approved" if row.state == "not_applied" else state
        paper = " ".join(filter(None, (row.candidate.title[:70], row.candidate.doi)))
        lines.append((row.row, row.status, standing, " | ".join(filter(None, (paper, row.message or row.reason)))))
    heading = f"{len(rows)} row(s): {tally(facts['counts'])}; {facts['approved']} approved."
    show(options, {"ok": True} | result | facts, heading, *listing(lines), *closing)
    raise typer.Exit(0 if result.get("ok", True) else 1)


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
    rows, unused = make_plan(settings, expanded(source), target := own_place(output, settings))
    ignored = [f"These fields were not used: {', '.join(unused)}."] * bool(unused)
    _show(options, rows, {"plan": target, "unused_fields": unused}, *ignored, f"Wrote {target}. Approve rows next.")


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

    _show(Options.of(context, config, as_json), plans.approve(plan, rows), {})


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

    rows = read_plan(plan)
    waiting = [row.row for row in rows if require_approved and row.status == "to_add" and not row.is_approved]
    errors = faults(rows) + [f"Row {n} is not approved." for n in waiting]
    _show(Options.of(context, config, as_json), rows, {"ok": not errors, "errors": errors}, *errors or ["It is valid."])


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
    zotero, rows = Zotero.at(options.config, connector, bridge, token, seconds), plans.read_plan(plan)
    if out_script:
        out_script = own_place(out_script, zotero.copy.config, plan)
        save_text(out_script, applying.as_script(rows), "--out-script")
    if no_auto_run:
        how = f"Run {out_script} in Zotero's Tools > Developer > Run JavaScript, as an async function."
        _show(
            options, rows, {"script": out_script, "added": 0}, how, "It does not fetch a pdf_url; a later apply does."
        )
    rows, result = applying.apply(zotero, plan, lambda row: print(f"Row {row.row}: {row.state}", file=sys.stderr))
    closing = [
        f"Added {result['added']}.",
        *["Zotero did not answer (auto_run_timed_out)."] * result["auto_run_timed_out"],
    ]
    _show(options, rows, result | {"script": out_script}, *closing)


@app.command()
def status(context: typer.Context, plan: Plan, config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """Show each row of a plan, and what became of it."""
    from zotero_fulltext.live.plans import read_plan

    _show(Options.of(context, config, as_json), read_plan(plan), {})
