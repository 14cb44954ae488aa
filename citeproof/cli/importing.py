"""`citeproof import`."""

import glob
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import typer

from citeproof.api.answer_file import is_answer_file
from citeproof.cli.decisions_text import describe_answers, describe_decisions
from citeproof.cli.records import Review, reviews_of
from citeproof.cli.status_text import describe_import
from citeproof.model.states import SourceKind, Stage, Verdict
from citeproof_shared.commands import ConfigOption, JsonOption, Options, print_json
from citeproof_shared.errors import UserError
from citeproof_shared.folding import storable


def import_command(
    context: typer.Context,
    review_id: Review,
    source: Annotated[str, typer.Option(metavar="NAME", help="The database that was searched, such as PubMed.")] = "",
    files: Annotated[
        list[str] | None, typer.Argument(metavar="FILE...", help="The exports of one search, or one file of decisions.")
    ] = None,
    zotero_collection: Annotated[str, typer.Option(metavar="NAME", help="Import this collection's items.")] = "",
    query: Annotated[str, typer.Option(help="The search as it was run.")] = "",
    date: Annotated[str, typer.Option(metavar="YYYY-MM-DD", help="When it was run.")] = "",
    source_kind: Annotated[SourceKind | None, typer.Option(help="[default: database]")] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
    encoding: Annotated[str, typer.Option(metavar="NAME", help="Such as gbk, if the detected one is wrong.")] = "",
    reviewer: Annotated[str, typer.Option(metavar="NAME", help="Import the file's decisions under this name.")] = "",
    stage: Annotated[Stage | None, typer.Option(help="Of the decisions. [default: title_abstract]")] = None,
    decision: Annotated[Verdict | None, typer.Option(help="For every record, if the file is one list.")] = None,
    name_in_file: Annotated[
        str, typer.Option(metavar="NAME", help="The reviewer's name in Rayyan, or the heading of their column.")
    ] = "",
) -> None:
    """Import search exports, another program's decisions, or a co-author's answer file. All or nothing.

    With --source, the files are exports: RIS, PubMed, BibTeX, CSV, Excel and others, or a ZIP of them. With --reviewer,
    the file has decisions from Rayyan, Covidence, ASReview or a spreadsheet. With neither, it is an answer file.
    """
    options = Options.of(context, config, as_json)
    review = reviews_of(context, options).open(review_id)
    paths = [path for name in files or () for path in _matching_files(name)]
    is_search = bool(source or zotero_collection or query or date or source_kind)
    is_decisions = bool(reviewer or stage or decision or name_in_file)
    if is_search and is_decisions:
        raise UserError("invalid_input", "Give the options of a search or those of decisions. Import the search first.")
    if not is_search:
        if len(paths) != 1:
            raise UserError("invalid_input", "Give one file of decisions, or --source for the exports of a search.")
        if is_decisions and not (reviewer and is_answer_file(paths[0])):
            name = storable(name_in_file)
            taken = review.import_decisions(
                paths[0], storable(reviewer), stage or "title_abstract", decision, name, storable(encoding)
            )
            _show(options, taken, describe_decisions(taken))
        else:
            answers = review.import_answers(paths[0], reviewer=storable(reviewer))
            _show(options, answers, describe_answers(answers))
        return
    result = review.import_files(
        paths,
        source=storable(source),
        zotero_collection=storable(zotero_collection),
        query=storable(query),
        date_run=storable(date),
        source_kind=source_kind,
        encoding=storable(encoding),
    )
    _show(options, result, describe_import(result))


def _show(options: Options, result: Mapping[str, object], text: str) -> None:
    if options.as_json:
        print_json(result)
    else:
        print(text)


def _matching_files(name: str) -> list[Path]:
    """Expand a pattern such as `*.ris`, which Windows shells leave to the program."""
    name = os.path.expanduser(name)
    matches = [] if os.path.exists(name) else sorted(glob.glob(name))  # noqa: PTH207
    return [Path(match) for match in matches or [name]]
