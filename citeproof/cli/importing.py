"""`citeproof import`."""

import glob
import os
from pathlib import Path
from typing import Annotated

import typer

from citeproof.cli.records import Review, home_of
from citeproof.cli.status_text import describe_import
from citeproof.library import Library
from citeproof.model.states import SourceKind
from citeproof.review.identification.import_files import read_collection, read_files
from citeproof.review.identification.imports import Origin, import_records
from citeproof_shared.commands import ConfigOption, JsonOption, Options, print_json
from citeproof_shared.errors import UserError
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
) -> None:
    """Import search exports: RIS, PubMed, Web of Science, BibTeX, EndNote XML, CSV or TSV. All or nothing."""
    options, review = Options.of(context, config, as_json), home_of(context).review(review_id)
    if not source.strip():
        raise UserError("invalid_source", "--source must name the database, such as PubMed.")
    if not files and not zotero_collection:
        raise UserError("invalid_input", "Give the files to import, or --zotero-collection.")
    exports = read_files([path for name in files or () for path in _expanded(name)])
    exports += [read_collection(Library(options.config), zotero_collection)] if zotero_collection else []
    source, query, date = (storable(text.strip()) for text in (source, query, date))
    result = import_records(review, Origin(source, query, date, source_kind), exports)
    if options.as_json:
        print_json({"ok": True, **result})
    else:
        print(describe_import(result))


def _expanded(name: str) -> list[Path]:
    """Windows shells leave `*.ris` to the program."""
    name = os.path.expanduser(name)
    matches = [] if os.path.exists(name) else sorted(glob.glob(name))  # noqa: PTH207
    return list(map(Path, matches or [name]))
