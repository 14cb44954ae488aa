"""Parse, call the library, print."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from citeproof_shared.commands import ConfigOption, JsonOption, Options, print_json, program_with_commands
from zotero_fulltext import sync
from zotero_fulltext.cli.display import chosen_folders, progress_bar, summary
from zotero_fulltext.config import find_config, load_config

app = program_with_commands("zotero-fulltext", "Convert a Zotero library's PDFs to Markdown and index them.")


@app.command()
def convert_new(
    context: typer.Context,
    config: ConfigOption = None,
    workers: Annotated[int | None, typer.Option(min=1, help="Worker processes. [default: one per core]")] = None,
    timeout_seconds: Annotated[int, typer.Option(min=1, max=86_400, help="The time allowed for one PDF.")] = 600,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 1 if any PDF could not be read whole.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Convert new and changed PDFs, and publish the index."""
    options = Options.of(context, config, as_json)
    config_file: Path | None = find_config(options.config)
    settings = load_config(config_file)
    print(chosen_folders(config_file, settings), file=sys.stderr)
    with progress_bar() as progress:
        report = sync.convert_new(settings, workers, timeout_seconds, progress)
    if options.as_json:
        folders = settings.model_dump(include={"zotero_data_directory", "linked_attachments", "output_root"})
        print_json({"ok": True, "config": config_file, **folders, **asdict(report)})
    else:
        print(summary(report))
    if strict and report.problems:
        raise typer.Exit(1)
