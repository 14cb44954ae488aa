"""The commands that change the index."""

import json
import sys
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn, get_args

import typer

from citeproof_shared.commands import ConfigOption, JsonOption, Options
from citeproof_shared.errors import UserError
from zotero_fulltext.api.converting import conversion_result, parse_folders, parse_keys
from zotero_fulltext.cli.display import chosen_folders, describe_run, listing, progress_bar, show
from zotero_fulltext.cli.options import OutputRootOption, chosen_root
from zotero_fulltext.config import Config, find_config, load_config
from zotero_fulltext.index.papers import REASONS
from zotero_fulltext.sync import timeouts
from zotero_fulltext.text.recipes import Extractor

if TYPE_CHECKING:
    from zotero_fulltext.sync.plan import Request
    from zotero_fulltext.sync.run import Report

app = typer.Typer()

ExtractorOption = Annotated[Extractor | None, typer.Option("--extractor", help="[default: the config's, or fast]")]
KeysOption = Annotated[
    list[str] | None,
    typer.Option("--keys", metavar="KEY...", help="Only these attachments or items; what has failed is tried again."),
]
LimitOption = Annotated[int | None, typer.Option("--limit", min=1, help="Convert at most so many files.")]
ForceOption = Annotated[bool, typer.Option("--force", help="Also convert what is converted already.")]
NoOcrOption = Annotated[bool, typer.Option("--no-ocr", help="Leave scanned pages for another run.")]
FolderOption = Annotated[
    list[str] | None,
    typer.Option("--folder", metavar="DIR", help="Add a plain folder to the library. It is remembered."),
]
ForgetFolderOption = Annotated[
    list[str] | None, typer.Option("--forget-folder", metavar="DIR", help="Take out a folder that --folder has added.")
]
Seconds = Annotated[
    int | None,
    typer.Option(min=1, max=timeouts.LONGEST_SECONDS, help="The time allowed for one file. [default: by its size]"),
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
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 1 if a file could not be read whole.")] = False,
    as_json: JsonOption = False,
    meaning: Annotated[
        bool, typer.Option("--meaning", help="Download a sentence model, and from now on keep a vector for each item.")
    ] = False,
    folder: FolderOption = None,
    forget_folder: ForgetFolderOption = None,
) -> None:
    """Bring the index in line with Zotero and the folders, converting only what has changed."""
    from zotero_fulltext.api.library import Library
    from zotero_fulltext.sync.library_guard import forget_folders
    from zotero_fulltext.sync.plan import Request

    options = Options.of(context, config, as_json)
    wanted_keys = _keys(keys, context.args)
    config_file = find_config(options.config)
    folders = parse_folders(folder)
    settings = load_config(config_file, folders=folders)
    if forget_folder:
        forget_folders(settings, parse_folders(forget_folder))
        settings = load_config(config_file, folders=folders)
    print(chosen_folders(config_file, settings), file=sys.stderr)
    if watch:
        request = Request(extractor, wanted_keys, timeout_seconds, workers, not no_ocr, limit, force, meaning, folders)
        _watch(config_file, settings, request, options.as_json)
    with progress_bar() as progress:
        result = Library(config_file, output_root=settings.output_root).convert_new(
            extractor=extractor,
            keys=list(wanted_keys) if wanted_keys else None,
            limit=limit,
            force=force,
            no_ocr=no_ocr,
            workers=workers,
            timeout_seconds=timeout_seconds,
            meaning=meaning,
            progress=progress,
            folders=list(folders),
        )
    show(options, result, describe_run(result))
    if strict and any(problem["reason"] != "unsupported_type" for problem in result["problems"]):
        raise typer.Exit(1)


def _watch(config_file: Path | None, settings: Config, request: "Request", as_json: bool) -> NoReturn:
    """Convert at each change until Ctrl+C. Only news is printed, and in JSON one line for each run."""
    from zotero_fulltext.sync.watch import watch

    print("Watching for changes. Stop with Ctrl+C.", file=sys.stderr)
    last_told = ""
    with suppress(KeyboardInterrupt):
        for outcome in watch(config_file, request, _convert_with_progress):
            if isinstance(outcome, UserError):
                if str(outcome) != last_told:
                    print(outcome, file=sys.stderr)
                    last_told = str(outcome)
            elif outcome.published or outcome.generation_id != last_told:
                result = conversion_result(config_file, settings, outcome)
                print(json.dumps(result) if as_json else describe_run(result), flush=True)
                last_told = outcome.generation_id
    raise typer.Exit


def _convert_with_progress(config: Config, request: "Request") -> "Report":
    from zotero_fulltext.sync.run import convert_new

    with progress_bar() as progress:
        return convert_new(config, request, progress)


def _keys(given: list[str] | None, further_words: list[str]) -> frozenset[str]:
    """Return the keys of `--keys A B`, `--keys A,B` or `--keys A --keys B`, which are the same."""
    if given is not None:
        return parse_keys(given + further_words)
    if further_words:
        raise typer.BadParameter(f"Got an unexpected argument: {further_words[0]}")
    return frozenset()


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
    folder: FolderOption = None,
) -> None:
    """Print what convert-new would do, and write nothing."""
    from zotero_fulltext.sync.plan import Action, Request
    from zotero_fulltext.upkeep.dry_run import dry_run

    options = Options.of(context, config, as_json)
    request = Request(extractor, _keys(keys, context.args), ocr=not no_ocr, limit=limit, force=force)
    plan = dry_run(load_config(options.config, folders=parse_folders(folder)), request)
    actions = [step.action for step in plan.steps]
    counts = {action: actions.count(action) for action in get_args(Action)}
    work = [f"{count} to {action}" for action, count in counts.items() if count]
    planned = ", ".join(work) if work else "nothing to do"
    rows = [(step.action, step.attachment_key, step.reason, step.title) for step in plan.steps]
    remedies = {step.reason: REASONS[step.reason] for step in plan.steps if step.action == "skip"}
    lines = [f"The library has {plan.pdfs} files: {plan.unchanged} unchanged, {planned}.", *listing(rows)]
    lines += [f"{reason}: {remedy}" for reason, remedy in remedies.items()]
    if plan.records_changed:
        lines.append(f"Items, notes and highlights to add, change or remove: {plan.records_changed}.")
    show(options, {"ok": True, "counts": counts} | asdict(plan), *lines, *plan.notices)


@app.command()
def rebuild_index(
    context: typer.Context,
    config: ConfigOption = None,
    output_root: OutputRootOption = None,
    _: Annotated[bool, typer.Option("--keep-current", hidden=True)] = False,
    as_json: JsonOption = False,
) -> None:
    """Build the index from the stored Markdown. This repairs a damaged one, and needs neither Zotero nor the PDFs."""
    from zotero_fulltext.sync.run import rebuild_index

    options = Options.of(context, config, as_json)
    report = rebuild_index(chosen_root(options.config, output_root))
    result = {"ok": True} | asdict(report)
    show(options, result, describe_run(result))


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
    options = Options.of(context, config, as_json)
    key = key.strip().upper()
    if retry == skip:
        raise UserError("invalid_input", "Give one of --retry and --skip.")
    settings = load_config(options.config)
    if skip:
        resolution = timeouts.skip(settings.output_root, key, reason)
    else:
        seconds = timeouts.retry_seconds(settings.output_root, key, timeout_seconds, multiplier)
        with progress_bar() as progress:
            resolution = timeouts.retry(settings, key, seconds, progress)
    message = f"{key} is {resolution.new_status}. Its text in the index: {resolution.extraction_tool or 'none'}."
    show(options, resolution.model_dump(), message)
