"""`citeproof backup` and `citeproof restore`."""

from pathlib import Path
from typing import Annotated

import typer

from citeproof.api import Reviews
from citeproof.api.base import Workspace
from citeproof.cli.outputs import OutputOption, print_head_hash, warn
from citeproof.cli.records import Review, home_of
from citeproof_shared.commands import ConfigOption, JsonOption, Options, print_json, printable


def backup(
    context: typer.Context,
    review_id: Review,
    output: OutputOption = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Copy a whole review into one new file, also while it is in use."""
    reviews = Reviews.of_workspace(Workspace(home_of(context)))
    result = reviews.open(review_id).backup(output or Path())
    if Options.of(context, config, as_json).as_json:
        print_json(result)
        return
    print(f"Wrote {result['output']} ({result['bytes'] / 1e6:.1f} MB), with {result['chain_length']} history entries.")
    print_head_hash(result["head_hash"])


def restore(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A backup, or any copy of a review's file.")],
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add a backup to the reviews. If its id is taken, it gets a new one; no review is ever replaced."""
    result = Reviews.of_workspace(Workspace(home_of(context))).restore(file)
    if Options.of(context, config, as_json).as_json:
        print_json(result)
        return
    print(
        printable(f"Restored {result['review_id']} ({result['title']}), with {result['chain_length']} history entries.")
    )
    print_head_hash(result["head_hash"])
    warn(result["warnings"])
