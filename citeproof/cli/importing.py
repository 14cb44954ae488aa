"""`citeproof import`."""

import glob
import os
from pathlib import Path
from typing import Annotated

import typer

from citeproof.cli.records import Review, reviews_of
from citeproof.cli.status_text import describe_import
from citeproof.model.states import SourceKind
from citeproof_shared.commands import ConfigOption, JsonOption, Options, print_json
from citeproof_shared.folding import storable


def import_command(
    context: typer.Context,
    review_id: Review,
    source: Annotated[str, typer.Option(metavar="NAME", help="The database that was searched, such as PubMed.")],
    files: Annotated[list[str] | None, typer.Argument(metavar="FILE...", help="The exports of one search.")] = None,
    zotero_collection: Annotated[str, typer.Option(metavar="NAME", help="Import this collection's items.")] = "",
    query: Annotated[str, typer.Option(help="The search as it was run.")] = "",
    date: Annotated[str, typer.Option(metavar="YYYY-MM-DD", help="When it was run.")] = "",
    source_kind: Annotated[SourceKind | None, typer.Option(help="[default: database]")] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
    encoding: Annotated[str, typer.Option(metavar="NAME", help="Such as gbk, if the detected one is wrong.")] = "",
) -> None:
    """Import search exports: RIS, PubMed, BibTeX, CSV, Excel and others, or a ZIP of them. All or nothing."""
    options = Options.of(context, config, as_json)
    review = reviews_of(context, options).open(review_id)
    result = review.import_files(
        [path for name in files or () for path in _matching_files(name)],
        source=storable(source),
        zotero_collection=storable(zotero_collection),
        query=storable(query),
        date_run=storable(date),
        source_kind=source_kind,
        encoding=storable(encoding),
    )
    if options.as_json:
        print_json(result)
    else:
        print(describe_import(result))


def _matching_files(name: str) -> list[Path]:
    """Expand a pattern such as `*.ris`, which Windows shells leave to the program."""
    name = os.path.expanduser(name)
    matches = [] if os.path.exists(name) else sorted(glob.glob(name))  # noqa: PTH207
    return [Path(match) for match in matches or [name]]
