"""The commands that list items and notes. Their JSON is that of the tools."""

import textwrap
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from citeproof_shared.commands import ConfigOption, JsonOption, Options
from zotero_fulltext.cli.display import listing, show
from zotero_fulltext.cli.options import open_library
from zotero_fulltext.cli.reading import Name, Year
from zotero_fulltext.server import DatabaseOption
from zotero_fulltext.zotero.annotations import Kind

if TYPE_CHECKING:
    from zotero_fulltext.api.methods import Result

app = typer.Typer()
Day = Annotated[str, typer.Option(metavar="YYYY-MM-DD", help="Inclusive, in UTC.")]
Limit = Annotated[int, typer.Option(min=1, max=100)]
Offset = Annotated[int, typer.Option(min=0, max=100_000)]

_COLUMNS = 100


@app.command()
def list_items(
    context: typer.Context,
    query: Annotated[str, typer.Option(help="Words of the title, creators, abstract or citation key.")] = "",
    collection: Name = "",
    tag: Name = "",
    library: Name = "",
    item_type: Annotated[str, typer.Option(help="Such as journalArticle or book.")] = "",
    year_from: Year = None,
    year_to: Year = None,
    added_from: Day = "",
    added_to: Day = "",
    has_file: Annotated[bool | None, typer.Option("--has-file/--no-file", help="With or without a file.")] = None,
    has_text: Annotated[bool | None, typer.Option("--has-text/--no-text", help="With or without any text.")] = None,
    what: Annotated[Literal["items", "collections", "tags"], typer.Option("--show")] = "items",
    limit: Limit = 20,
    offset: Offset = 0,
    config: ConfigOption = None,
    db: DatabaseOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the library's items, also those without a file, or their collections or tags."""
    options = Options.of(context, config, as_json)
    found = open_library(options.config, db).list_items(
        query=query,
        collection=collection,
        tag=tag,
        library=library,
        item_type=item_type,
        year_from=year_from,
        year_to=year_to,
        added_from=added_from,
        added_to=added_to,
        has_file=has_file,
        has_text=has_text,
        show=what,
        limit=limit,
        offset=offset,
    )
    rows: list[tuple[object, ...]]
    if what == "collections":
        rows = [(row["count"], row["key"], row["library"], row["path"]) for row in found["collections"]]
    elif what == "tags":
        rows = [(row["count"], row["name"]) for row in found["tags"]]
    else:
        rows = [(row["key"], row["year"], _holding(row), row["title"]) for row in found["items"]]
    show(options, found, f"{what.capitalize()}: {found['total']}", *listing(rows), *_ending(found))


@app.command()
def get_annotations(
    context: typer.Context,
    query: Annotated[str, typer.Option(help="Words of a note, a highlight or a comment.")] = "",
    parent_key: Annotated[str, typer.Option(help="Those of this item.")] = "",
    attachment_key: Annotated[str, typer.Option(help="Those in this file.")] = "",
    collection: Name = "",
    tag: Name = "",
    library: Name = "",
    color: Annotated[str, typer.Option(help="Such as yellow or #ffd400.")] = "",
    kind: Kind | None = None,
    key: Annotated[str, typer.Option(help="Print this one in full.")] = "",
    limit: Limit = 20,
    offset: Offset = 0,
    config: ConfigOption = None,
    db: DatabaseOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print or search your notes, highlights and comments."""
    options = Options.of(context, config, as_json)
    found = open_library(options.config, db).get_annotations(
        query, parent_key, attachment_key, collection, tag, library, color, kind, key, limit, offset
    )
    lines = [f"Notes, highlights and comments: {found['total']}"]
    for number, row in enumerate(found["annotations"], offset + 1):
        lines += _describe_annotation(number, row)
    show(options, found, *lines, *_ending(found))


def _holding(item: "Result") -> str:
    if item["has_text"]:
        return "text"
    return "no text" if item["has_file"] else "no file"


def _describe_annotation(number: int, row: "Result") -> list[str]:
    facts = [row["key"], f"{row['color']} {row['kind']}".strip()]
    if page := row["page_label"] or row["page"]:
        facts.append(f"page {page}")
    details = [", ".join(facts + row["warnings"])]
    details += [f"> {line}" for line in textwrap.wrap(row["text"], _COLUMNS)]
    for paragraph in row["comment"].splitlines():
        details += textwrap.wrap(paragraph, _COLUMNS)
    details.append(row["zotero_url"])
    return [f"{number}. {row['title'] or '(no item)'}", *(f"   {line}" for line in details)]


def _ending(found: "Result") -> list[str]:
    more = [f"There is more: --offset {found['next_offset']}"] if found["truncated"] else []
    return [*more, *found["notices"]]
