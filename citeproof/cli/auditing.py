"""`citeproof verify` and `citeproof report`."""

from typing import Annotated

import typer

from citeproof.cli.outputs import OutputOption, places, print_head_hash, print_written, warn
from citeproof.cli.records import Review, Reviewer, reviews_of
from citeproof.cli.status_text import describe_verification
from citeproof_shared.commands import ConfigOption, JsonOption, Options, print_json, save_text


def verify(
    context: typer.Context,
    review_id: Review,
    head: Annotated[
        str | None,
        typer.Option(metavar="HASH", help="A head hash from an earlier export, which the history must hold."),
    ] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Prove a review again: its history, its rows and every quote. Exits with 1 unless all holds."""
    options = Options.of(context, config, as_json)
    result = reviews_of(context, options).open(review_id).verify_all(head)
    if options.as_json:
        print_json(result)
    else:
        print(describe_verification(result))
    raise typer.Exit(0 if result["holds"] else 1)


def report(
    context: typer.Context,
    review_id: Review,
    output: OutputOption = None,
    no_images: Annotated[
        bool, typer.Option("--no-images", help="Leave out the pictures of PDF pages, for public sharing.")
    ] = False,
    reviewer: Reviewer = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write one HTML page that shows every quote on its PDF page, replacing a file of that name."""
    options = Options.of(context, config, as_json)
    review = reviews_of(context, options).open(review_id)
    (target,) = places(output, review_id, ["report.html"])
    result = review.export_report(reviewer, images=not no_images)
    size = save_text(target, result["content"])
    if options.as_json:
        print_written(target, result, bytes=size)
        return
    print(f"Wrote {target} ({size / 1e6:.1f} MB): {result['rows']} rows, {result['rows_with_images']} with their page.")
    print(f"{result['needs_attention']} point(s) need a human eye.")
    print_head_hash(result["head_hash"])
    warn(result["warnings"])
