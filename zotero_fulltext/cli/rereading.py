"""The commands that have a model read a paper."""

from typing import Annotated

import typer

from citeproof_shared.commands import ConfigOption, JsonOption, Options
from zotero_fulltext.cli.display import listing, progress_bar, show
from zotero_fulltext.optional_tools import MARKER_SECONDS, require_marker

app = typer.Typer()
Key = Annotated[str, typer.Option("--key", help="The attachment.")]


@app.command()
def reconvert_math(
    context: typer.Context,
    key: Key,
    timeout_seconds: Annotated[int, typer.Option(min=1, max=86_400, help="The time to allow.")] = MARKER_SECONDS,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Have marker-pdf read a paper again, with its mathematics as LaTeX. It is slow without a GPU."""
    from zotero_fulltext.model_extractors import marker, publish

    options = Options.of(context, config, as_json)
    require_marker()
    subject = publish.PaperToReread.named(options.config, key)
    result = marker.reconvert(subject, timeout_seconds)
    message = (
        f"{result.attachment_key} now has {result.new_char_count} characters by marker; "
        f"it had {result.previous_char_count}."
    )
    show(options, result.model_dump(), message)


@app.command()
def ocr_images(
    context: typer.Context,
    key: Key,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list the crops.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Ask again for what was read before.")] = False,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Have a local Ollama model read a paper's equations, tables and figures. Safe to interrupt and to repeat."""
    from zotero_fulltext.model_extractors import images, publish

    options = Options.of(context, config, as_json)
    with progress_bar() as progress:
        subject = publish.PaperToReread.named(options.config, key)
        result = images.read_images(subject, dry_run=dry_run, force=force, progress=progress)
    rows = [(f"page {crop['page']}", crop["kind"], crop["state"]) for crop in result["crops"]]
    sent = f"{result['asked']} sent to {result['model']}"
    show(options, result, *listing(rows), f"{len(rows)} crop(s); {sent}. Indexed: {result['new_extraction_tool']}.")
