"""The commands that read reviews."""

import os
from pathlib import Path
from typing import Annotated

import typer

from citeproof.cli.status_text import describe_reviews, describe_status
from citeproof.library import Library
from citeproof.review.bundle import BundleFormat, export_bundle
from citeproof.review.reviews import list_reviews
from citeproof.review.status import review_status
from citeproof.store.history import Author
from citeproof.store.home import Home
from citeproof_shared import __version__
from citeproof_shared.commands import ConfigOption, JsonOption, Options, print_json
from citeproof_shared.errors import UserError
from citeproof_shared.files import write_atomically
from citeproof_shared.folding import loosely

Review = Annotated[str, typer.Argument(metavar="REVIEW", help="The review's id, from `citeproof list`.")]
Reviewer = Annotated[str | None, typer.Option(metavar="NAME", help="Whose decisions count. [default: primary]")]


def _home(context: typer.Context) -> Home:
    return Home.from_environment(lambda: Author(context.info_name or "", f"citeproof {__version__}"))


def list_command(context: typer.Context, config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """List the reviews in CITEPROOF_MCP_HOME, newest first."""
    home = _home(context)
    listed = list_reviews(home)
    if Options.of(context, config, as_json).as_json:
        print_json({"ok": True, **listed})
    else:
        print(describe_reviews(listed, home.folder))


def status(
    context: typer.Context,
    review_id: Review,
    reviewer: Reviewer = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show a review's phase, counts, warnings and next steps."""
    options = Options.of(context, config, as_json)
    library = Library(options.config)
    if options.config:
        library.check()
    with _home(context).review(review_id).reading() as reader:
        state = review_status(reader, library, loosely(reviewer) or None)
    if options.as_json:
        print_json({"ok": True, **state})
    else:
        print(describe_status(state))


def export(
    context: typer.Context,
    review_id: Review,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="A file or folder. [default: the current folder]"),
    ] = None,
    bundle_format: Annotated[
        BundleFormat | None, typer.Option("--format", help="[default: json for a .json file, otherwise markdown]")
    ] = None,
    reviewer: Reviewer = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write a review's whole audit record to a file, replacing one of that name."""
    home, target = _home(context), Path(os.path.expanduser(output or "."))
    bundle_format = bundle_format or ("json" if target.suffix.lower() == ".json" else "markdown")
    with home.review(review_id).reading() as reader:
        bundle = export_bundle(reader, bundle_format, loosely(reviewer) or None)
    target = (target / bundle["suggested_filename"] if os.path.isdir(target) else target).absolute()
    _write(target, bundle["content"])
    facts = {name: bundle[name] for name in ("format", "chars", "phase", "head_hash", "history_intact")}
    if Options.of(context, config, as_json).as_json:
        print_json({"ok": True, "output": target, **facts})
    else:
        edited = "" if bundle["history_intact"] else "\nThe review was edited outside CiteProof; the file says where."
        print(f"Wrote {target}\nHead hash, to keep elsewhere: {bundle['head_hash']}{edited}")


def _write(target: Path, content: str) -> None:
    if target.name.lower().endswith((".db", ".db-wal", ".db-shm", ".sqlite")):
        raise UserError(
            "invalid_output", "--output names a database, which it would replace. Give a .md or .json file."
        )
    try:
        write_atomically(target, content.encode("utf-8"))
    except OSError as error:
        raise UserError(
            "invalid_output", f"{target} cannot be written ({error.strerror}). Give --output another place."
        ) from error
