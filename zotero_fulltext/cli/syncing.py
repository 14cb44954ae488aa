"""The commands that change the index."""

import json
import re
import sys
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, NoReturn, get_args

import typer

from citeproof_shared.commands import ConfigOption, JsonOption, Options
from citeproof_shared.errors import UserError
from zotero_fulltext.cli.display import chosen_folders, listing, progress_bar, show, summary
from zotero_fulltext.cli.options import OutputRootOption, chosen_root
from zotero_fulltext.config import Config, find_config, load_config
from zotero_fulltext.index.papers import REASONS
from zotero_fulltext.sync import run as sync
from zotero_fulltext.sync import timeouts
from zotero_fulltext.sync import watch as watching
from zotero_fulltext.sync.plan import Action, Request
from zotero_fulltext.text.recipes import Extractor

app = typer.Typer()

ExtractorOption = Annotated[Extractor | None, typer.Option("--extractor", help="[default: the config's, or fast]")]
KeysOption = Annotated[
    list[str] | None,
    typer.Option("--keys", metavar="KEY...", help="Only these attachments or items; what has failed is tried again."),
]
LimitOption = Annotated[int | None, typer.Option("--limit", min=1, help="Convert at most so many PDFs.")]
ForceOption = Annotated[bool, typer.Option("--force", help="Also convert what is converted already.")]
NoOcrOption = Annotated[bool, typer.Option("--no-ocr", help="Leave scanned pages for another run.")]
Seconds = Annotated[
    int | None,
    typer.Option(min=1, max=timeouts.LONGEST_SECONDS, help="The time allowed for one PDF. [default: by its pages]"),
]


@app.command(context_settings={"allow_extra_args": True})
def convert_new(
    context: typer.Context,
    config: ConfigOption = None,
    extractor: ExtractorOption = None,
    keys: KeysOption = None,
    limit: LimitOption = None,
    force: ForceOption = False,
    watch: Annotated[bool, typer.Option("--watch", help="Keep running, and take in each change.")] = False,
    no_ocr: NoOcrOption = False,
    workers: Annotated[int | None, typer.Option(min=1, help="Worker processes. [default: one per core]")] = None,
    timeout_seconds: Seconds = None,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 1 if any PDF could not be read whole.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Bring the index in line with Zotero, converting only what has changed."""
    options = Options.of(context, config, as_json)
    request = Request(extractor, _keys(keys, context.args), timeout_seconds, workers, not no_ocr, limit, force)
    config_file = find_config(options.config)
    settings = load_config(config_file)
    print(chosen_folders(config_file, settings), file=sys.stderr)
    folders = settings.model_dump(include={"zotero_data_directory", "linked_attachments", "output_root"})
    facts = {"ok": True, "config": config_file, **folders}
    if watch:
        _watch(config_file, request, facts, options.as_json)
    report = _run(settings, request)
    show(options, facts | asdict(report), summary(report))
    if strict and report.problems:
        raise typer.Exit(1)


def _run(config: Config, request: Request) -> sync.Report:
    with progress_bar() as progress:
        return sync.convert_new(config, request, progress)


def _watch(config_file: Path | None, request: Request, facts: dict[str, object], as_json: bool) -> NoReturn:
    """It speaks only when there is news, and in JSON a line at a time."""
    print("Watching for changes. Stop with Ctrl+C.", file=sys.stderr)
    last = ""
    with suppress(KeyboardInterrupt):
        for outcome in watching.watch(config_file, request, _run):
            if isinstance(outcome, UserError):
                if str(outcome) != last:
                    print(outcome, file=sys.stderr)
                    last = str(outcome)
            elif outcome.published or last != outcome.generation_id:
                print(json.dumps(facts | asdict(outcome), default=str) if as_json else summary(outcome), flush=True)
                last = outcome.generation_id
    raise typer.Exit


def _keys(given: list[str] | None, further: list[str]) -> frozenset[str]:
    """`--keys A B`, `--keys A,B` and `--keys A --keys B` are the same."""
    if given is None and further:
        raise typer.BadParameter(f"Got an unexpected argument: {further[0]}")
    keys = frozenset(re.findall(r"[^\s,;]+", " ".join([*(given or ()), *further]).upper()))
    if given is not None and not keys:
        raise UserError("invalid_keys", "--keys names no attachment. Leave it out to mean the whole library.")
    return keys


@app.command(context_settings={"allow_extra_args": True})
def dry_run(
    context: typer.Context,
    config: ConfigOption = None,
    extractor: ExtractorOption = None,
    keys: KeysOption = None,
    limit: LimitOption = None,
    force: ForceOption = False,
    no_ocr: NoOcrOption = False,
    as_json: JsonOption = False,
) -> None:
    """Print what convert-new would do, and write nothing."""
    from zotero_fulltext.upkeep.dry_run import dry_run

    options = Options.of(context, config, as_json)
    request = Request(extractor, _keys(keys, context.args), ocr=not no_ocr, limit=limit, force=force)
    plan = dry_run(load_config(options.config), request)
    counts = {action: sum(step.action == action for step in plan.steps) for action in get_args(Action)}
    planned = ", ".join(f"{count} to {action}" for action, count in counts.items() if count) or "nothing to do"
    rows = [(step.action, step.attachment_key, step.reason, step.title) for step in plan.steps]
    skipped = {step.reason: REASONS[step.reason] for step in plan.steps if step.action == "skip"}
    lines = [f"Zotero has {plan.pdfs} PDFs: {plan.unchanged} unchanged, {planned}.", *listing(rows)]
    lines += [f"{reason}: {remedy}" for reason, remedy in skipped.items()]
    show(options, {"ok": True, "counts": counts} | asdict(plan), *lines, *plan.notices)


@app.command()
def rebuild_index(
    context: typer.Context,
    config: ConfigOption = None,
    output_root: OutputRootOption = None,
    _: Annotated[bool, typer.Option("--keep-current", hidden=True)] = False,
    as_json: JsonOption = False,
) -> None:
    """Make the index anew from the stored Markdown. This mends a damaged one, and needs neither Zotero nor the PDFs."""
    options = Options.of(context, config, as_json)
    report = sync.rebuild_index(chosen_root(options.config, output_root))
    show(options, {"ok": True} | asdict(report), summary(report))


@app.command()
def retry_timeout(
    context: typer.Context,
    key: Annotated[str, typer.Option(help="The attachment whose conversion ran out of time.")],
    retry: Annotated[bool, typer.Option("--retry", help="Convert it again with more time.")] = False,
    skip: Annotated[bool, typer.Option("--skip", help="Keep the text that it has, for good.")] = False,
    timeout_seconds: Annotated[
        int | None, typer.Option(min=1, max=timeouts.LONGEST_SECONDS, help="The time to allow.")
    ] = None,
    multiplier: Annotated[float | None, typer.Option(min=1, max=1000, help="Of the time it had. [default: 4]")] = None,
    reason: Annotated[str, typer.Option(help="Why it is skipped.")] = "",
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Give a PDF that timed out more time, or stop trying."""
    options, key = Options.of(context, config, as_json), key.strip().upper()
    if retry == skip:
        raise UserError("invalid_input", "Give one of --retry and --skip.")
    settings = load_config(options.config)
    if skip:
        resolution = timeouts.skip(settings.output_root, key, reason)
    else:
        seconds = timeouts.retry_seconds(settings.output_root, key, timeout_seconds, multiplier)
        with progress_bar() as progress:
            resolution = timeouts.retry(settings, key, seconds, progress)
    said = f"{key} is {resolution.new_status}. Its text in the index: {resolution.extraction_tool or 'none'}."
    show(options, resolution.model_dump(), said)
