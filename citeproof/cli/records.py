"""The commands that list reviews and show their status."""

from typing import Annotated

import typer

from citeproof.api import Reviews
from citeproof.api.base import Workspace
from citeproof.cli.status_text import describe_reviews, describe_status
from citeproof.library import Library
from citeproof.store.history import Author
from citeproof.store.home import Home
from citeproof_shared import __version__
from citeproof_shared.commands import ConfigOption, JsonOption, Options, print_json

Review = Annotated[str, typer.Argument(metavar="REVIEW", help="The review's id, from `citeproof list`.")]
Reviewer = Annotated[str | None, typer.Option(metavar="NAME", help="Whose decisions count. [default: primary]")]


def home_of(context: typer.Context) -> Home:
    """Return the folder of reviews, whose history will name this command."""
    author = Author(context.info_name or "", f"citeproof {__version__}", "command")
    return Home.from_environment(lambda: author)


def library_of(options: Options) -> Library:
    """Return the library that `--config` names, or else the usual one."""
    return Library.checked(options.config)


def reviews_of(context: typer.Context, options: Options) -> Reviews:
    """Return the reviews that this command works on."""
    return Reviews.of_workspace(Workspace(home_of(context), library_of(options)))


def list_command(context: typer.Context, config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """List the reviews in CITEPROOF_MCP_HOME, newest first."""
    reviews = Reviews.of_workspace(Workspace(home_of(context)))
    listed = reviews.list_all()
    if Options.of(context, config, as_json).as_json:
        print_json(listed)
    else:
        print(describe_reviews(listed, reviews.home))


def status(
    context: typer.Context,
    review_id: Review,
    reviewer: Reviewer = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show a review's phase, counts, warnings and next steps."""
    options = Options.of(context, config, as_json)
    state = reviews_of(context, options).open(review_id).review_status(reviewer)
    if options.as_json:
        print_json(state)
    else:
        print(describe_status(state))
