"""`citeproof verify` and `citeproof report`."""

from typing import Annotated

import typer

from citeproof.cli.outputs import OutputOption, places, warn
from citeproof.cli.records import Review, Reviewer, home_of, library_of
from citeproof.cli.status_text import describe_verification
from citeproof.review.audit.verification import verify_review
from citeproof.review.results import Cap
from citeproof_shared.commands import ConfigOption, JsonOption, Options, print_json, save_text
from citeproof_shared.folding import normalize_name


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
    result = verify_review(home_of(context).review(review_id), library_of(options), Cap(None), head)
    if options.as_json:
        print_json({"ok": True, **result})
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
    from citeproof.review.audit.report import audit_report  # The template engine need not slow the other commands.

    options = Options.of(context, config, as_json)
    file, target = home_of(context).review(review_id), places(output, review_id, ["report.html"])[0]
    with file.reading() as reader:
        page, facts = audit_report(
            reader, library_of(options), normalize_name(reviewer) or None, with_images=not no_images
        )
    size = save_text(target, page)
    if options.as_json:
        print_json({"ok": True, "output": target, "bytes": size, **facts})
        return
    print(f"Wrote {target} ({size / 1e6:.1f} MB): {facts['rows']} rows, {facts['rows_with_images']} with their page.")
    print(f"{facts['needs_attention']} point(s) need a human eye.\nHead hash, to keep elsewhere: {facts['head_hash']}")
    warn(facts["warnings"])
