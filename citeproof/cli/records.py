"""The commands that list reviews and show their status."""

from typing import Annotated

import typer

from citeproof.cli.status_text import describe_reviews, describe_status
from citeproof.library import Library
from citeproof.review.audit.status import review_status
from citeproof.review.reviews import list_reviews
from citeproof.store.history import Author
from citeproof.store.home import Home
from citeproof_shared import __version__
from citeproof_shared.commands import ConfigOption, JsonOption, Options, print_json
from citeproof_shared.folding import normalize_name

Review = Annotated[str, typer.Argument(metavar="REVIEW", help="The review's id, from `citeproof list`.")]
Reviewer = Annotated[str | None, typer.Option(metavar="NAME", help="Whose decisions count. [default: primary]")]


def home_of(context: typer.Context) -> Home:
    return Home.from_environment(lambda: Author(context.info_name or "", f"citeproof {__version__}"))


def library_of(options: Options) -> Library:
    library = Library(options.config)
    if options.config:
        library.check()
    return library


def list_command(context: typer.Context, config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """List the reviews in CITEPROOF_MCP_HOME, newest first."""
    home = home_of(context)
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
    with home_of(context).review(review_id).reading() as reader:
        state = review_status(reader, library_of(options), normalize_name(reviewer) or None)
    if options.as_json:
        print_json({"ok": True, **state})
    else:
        print(describe_status(state))
