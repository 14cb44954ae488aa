"""`citeproof open` and `citeproof share`."""

import json
import sys
import threading
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer
from pydantic import TypeAdapter, ValidationError

from citeproof.api import Reviews, arguments
from citeproof.api.base import Workspace
from citeproof.cli.outputs import OutputOption, places
from citeproof.cli.records import Review, home_of, library_of
from citeproof.cli.status_text import describe_reviews
from citeproof.formats.labels import STAGE_NAMES
from citeproof.model.states import Stage
from citeproof_shared.commands import ConfigOption, JsonOption, Options, print_json, save_text
from citeproof_shared.errors import UserError
from citeproof_shared.files import expanded
from citeproof_shared.folding import storable


def open_command(
    context: typer.Context,
    review_id: Annotated[
        str | None, typer.Argument(metavar="[REVIEW]", help="The review's id. Without it, they are listed.")
    ] = None,
    reviewer: Annotated[str | None, typer.Option(metavar="NAME", help="Your name in the review.")] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
    home: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="The folder of reviews. [default: CITEPROOF_MCP_HOME]")
    ] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Screen and sign off in your browser. It prints the page's address, and serves it until you press Ctrl+C."""
    options = Options.of(context, config, as_json)
    folder = replace(home_of(context), folder=expanded(home).absolute()) if home else home_of(context)
    workspace = Workspace(folder, library_of(options))
    reviews = Reviews.of_workspace(workspace)
    if review_id is None and reviewer is None:
        listed = reviews.list_all()
        print(json.dumps(listed) if options.as_json else describe_reviews(listed, reviews.home))
        print("Open one with: citeproof open REVIEW --reviewer NAME", file=sys.stderr)
        return
    if review_id is not None:
        reviews.open(review_id)
    name = _reviewer_name(reviewer)

    from citeproof.workbench.serving import Workbench  # The web server takes time to load; --help need not wait.

    workbench = Workbench(workspace, name, review_id)
    print(json.dumps({"ok": True, "address": workbench.address}) if options.as_json else workbench.address, flush=True)
    if review_id is None and not options.as_json:
        print(describe_reviews(reviews.list_all(), reviews.home), flush=True)
    print("Keep this address to yourself. The workbench runs until you press Ctrl+C.", file=sys.stderr)
    if not no_browser:
        threading.Thread(target=_open_browser, args=[workbench.address], daemon=True).start()
    with suppress(KeyboardInterrupt):
        workbench.run()


def _open_browser(address: str) -> None:
    from citeproof.workbench.browser import open_browser

    if not open_browser(address):
        print("No browser could be opened. Copy the address into one on this machine.", file=sys.stderr)


def share(
    context: typer.Context,
    review_id: Review,
    reviewer: Annotated[str, typer.Option(metavar="NAME", help="The co-author's name in the review.")],
    task: Annotated[
        Literal["screening", "checking"] | None,
        typer.Option("--for", help="[default: screening if records wait for them, or else checking]"),
    ] = None,
    stage: Annotated[Stage | None, typer.Option(help="[default: the first at which records wait]")] = None,
    output: OutputOption = None,
    no_images: Annotated[bool, typer.Option("--no-images", help="Leave out the pictures of PDF pages.")] = False,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write one offline HTML file in which a co-author screens or checks, replacing a file of that name."""
    from citeproof.workbench.packet import make_packet

    options = Options.of(context, config, as_json)
    name = _reviewer_name(reviewer)
    workspace = Workspace(home_of(context), library_of(options))
    packet = make_packet(workspace, review_id, name, task, stage, with_images=not no_images)
    (target,) = places(output, review_id, [packet.name])
    size = save_text(target, packet.html)
    if options.as_json:
        facts = {"task": packet.task, "stage": packet.stage, "count": packet.size}
        print_json({"ok": True, "output": target, "bytes": size, "reviewer": name, **facts})
        return
    held = f"record(s) to screen by {STAGE_NAMES[packet.stage]}" if packet.stage else "row(s) to check"
    print(f"Wrote {target} ({size / 1e6:.1f} MB): {packet.size} {held}.")
    print(f"Take in the file that comes back with `citeproof import {review_id} FILE`, or in the workbench.")


def _reviewer_name(given: str | None) -> str:
    try:
        return TypeAdapter[str](arguments.Reviewer).validate_python(storable(given or ""))
    except ValidationError:
        raise UserError("invalid_reviewer", "Give --reviewer a name of 1 to 40 characters.") from None
