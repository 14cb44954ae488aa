"""Parse, call the library, print."""

import re
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from citeproof_shared.commands import ConfigOption, JsonOption, Options, print_json, program_with_commands
from citeproof_shared.errors import UserError
from zotero_fulltext import sync, timeouts
from zotero_fulltext.cli.display import chosen_folders, progress_bar, summary
from zotero_fulltext.config import find_config, load_config
from zotero_fulltext.planning import Request
from zotero_fulltext.recipes import Extractor

app = program_with_commands("zotero-fulltext", "Convert a Zotero library's PDFs to Markdown and index them.")


Seconds = Annotated[
    int | None,
    typer.Option(min=1, max=timeouts.LONGEST_SECONDS, help="The time allowed for one PDF. [default: by its pages]"),
]


@app.command(context_settings={"allow_extra_args": True})
def convert_new(
    context: typer.Context,
    config: ConfigOption = None,
    extractor: Annotated[Extractor | None, typer.Option(help="[default: the config's, or fast]")] = None,
    keys: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY...", help="The attachments that --extractor is for, or to try again."),
    ] = None,
    no_ocr: Annotated[bool, typer.Option("--no-ocr", help="Leave scanned pages for another run.")] = False,
    workers: Annotated[int | None, typer.Option(min=1, help="Worker processes. [default: one per core]")] = None,
    timeout_seconds: Seconds = None,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 1 if any PDF could not be read whole.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Convert new and changed PDFs, and publish the index."""
    options = Options.of(context, config, as_json)
    request = Request(extractor, _keys(keys, context.args), timeout_seconds, workers, ocr=not no_ocr)
    config_file: Path | None = find_config(options.config)
    settings = load_config(config_file)
    print(chosen_folders(config_file, settings), file=sys.stderr)
    with progress_bar() as progress:
        report = sync.convert_new(settings, request, progress)
    if options.as_json:
        folders = settings.model_dump(include={"zotero_data_directory", "linked_attachments", "output_root"})
        print_json({"ok": True, "config": config_file, **folders, **asdict(report)})
    else:
        print(summary(report))
    if strict and report.problems:
        raise typer.Exit(1)


def _keys(given: list[str] | None, further: list[str]) -> frozenset[str]:
    """`--keys A B`, `--keys A,B` and `--keys A --keys B` are the same."""
    if given is None and further:
        raise typer.BadParameter(f"Got an unexpected argument: {further[0]}")
    keys = frozenset(re.findall(r"[^\s,;]+", " ".join([*(given or ()), *further]).upper()))
    if given is not None and not keys:
        raise UserError("invalid_keys", "--keys names no attachment. Leave it out to mean the whole library.")
    return keys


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
    if options.as_json:
        print_json(resolution.model_dump())
    else:
        print(f"{key} is {resolution.new_status}. Its text in the index: {resolution.extraction_tool or 'none'}.")
