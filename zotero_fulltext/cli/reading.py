"""The commands that read the index. Their JSON is that of the tools."""

import sys
import textwrap
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from citeproof_shared.commands import ConfigOption, JsonOption, Options
from zotero_fulltext.cli.display import listing, show, tally
from zotero_fulltext.cli.options import OutputRootOption, chosen_root, open_library
from zotero_fulltext.config import output_root
from zotero_fulltext.index.generation import current_generation
from zotero_fulltext.search.query import LibraryMode
from zotero_fulltext.server import DatabaseOption
from zotero_fulltext.text.quality import Label

if TYPE_CHECKING:
    from zotero_fulltext.api.methods import Result
    from zotero_fulltext.upkeep.statistics import GenerationFiles

app = typer.Typer()
Words = Annotated[str, typer.Option(help="Whole words that this field must all hold.")]
Name = Annotated[str, typer.Option(help="Its whole name in Zotero.")]
Year = Annotated[int | None, typer.Option(help="Inclusive.")]

_SNIPPET_COLUMNS = 100


@app.command()
def search_fts(
    context: typer.Context,
    query: Annotated[str, typer.Option(help="Plain words. There is no query syntax.")] = "",
    search_mode: LibraryMode = "all_terms",
    stemming: Annotated[bool, typer.Option("--stemming", help="Also match other forms of each word.")] = False,
    author: Words = "",
    title: Words = "",
    citation_key: Words = "",
    year_from: Year = None,
    year_to: Year = None,
    collection: Name = "",
    tag: Name = "",
    library: Name = "",
    section: Annotated[str, typer.Option(help="Search only under this heading.")] = "",
    limit: Annotated[int, typer.Option(min=1, max=100)] = 10,
    offset: Annotated[int, typer.Option(min=0, max=100_000)] = 0,
    config: ConfigOption = None,
    db: DatabaseOption = None,
    as_json: JsonOption = False,
    passages: Annotated[int, typer.Option(min=0, max=5, help="List so many of its best passages in each hit.")] = 0,
    detail: Literal["full", "brief"] = "full",
    similar_to: Annotated[str, typer.Option(metavar="KEY", help="Find papers like this one, by meaning.")] = "",
) -> None:
    """Search the index."""
    from zotero_fulltext.api.library import Library
    from zotero_fulltext.api.methods import without_limits

    options = Options.of(context, config, as_json)
    found = without_limits(Library.search_fulltext)(
        open_library(options.config, db),
        query=query,
        limit=limit,
        search_mode=search_mode,
        author=author,
        title=title,
        citation_key=citation_key,
        year_from=year_from,
        year_to=year_to,
        stemming=stemming,
        collection=collection,
        tag=tag,
        library=library,
        section=section,
        offset=offset,
        passages=passages,
        detail=detail,
        similar_to=similar_to,
    )
    lines = ["No results."] if found["no_results"] else []
    for number, hit in enumerate(found["results"], offset + 1):
        lines += _describe_hit(number, hit)
    if question_hits := found.get("question_results"):
        lines.append("These have some of the words, as --search-mode question finds them:")
        for number, hit in enumerate(question_hits, 1):
            lines += _describe_hit(number, hit)
    if found["truncated"]:
        lines.append(f"There is more: --offset {found['next_offset']}")
    show(options, found, *lines, *found["notices"])


def _describe_hit(number: int, hit: "Result") -> list[str]:
    heading = f"{number}. {hit['title']}"
    if hit["year"]:
        heading += f" ({hit['year']})"
    chunk_index = hit["source_locator"]["chunk_index"]
    page = hit.get("page_label", hit["page"])  # A brief hit has only the physical page.
    facts = [hit["attachment_key"], f"chunk {chunk_index}", f"page {page}" if page else "no page"]
    if hit["section"]:
        facts.append(hit["section"])
    facts += hit["warnings"]
    details = [", ".join(facts), *textwrap.wrap(hit["snippet"], _SNIPPET_COLUMNS)]
    for passage in hit.get("passages", ()):
        line = f"- chunk {passage['chunk_index']}: {passage['snippet']}"
        details += textwrap.wrap(line, _SNIPPET_COLUMNS, subsequent_indent="  ")
    return [heading] + [f"   {line}" for line in details]


@app.command()
def get_fulltext(
    context: typer.Context,
    attachment_key: Annotated[str, typer.Option(help="From a search hit.")],
    chunk_index: Annotated[int | None, typer.Option(min=0, help="[default: the opening text]")] = None,
    page: Annotated[int | None, typer.Option(min=1, help="The chunk in which this physical page begins.")] = None,
    max_chars: Annotated[int, typer.Option(min=1)] = 12_000,
    config: ConfigOption = None,
    db: DatabaseOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print a passage of one paper."""
    from zotero_fulltext.api.library import Library
    from zotero_fulltext.api.methods import without_limits

    options = Options.of(context, config, as_json)
    library = open_library(options.config, db)
    chunk = without_limits(Library.get_fulltext_chunk)(library, attachment_key, max_chars, chunk_index, page=page)
    if chunk["warnings"]:
        print(", ".join(chunk["warnings"]), file=sys.stderr)
    for notice in chunk["notices"]:
        print(notice, file=sys.stderr)
    if chunk["next_chunk_index"] is not None:
        print(f"Read on with --chunk-index {chunk['next_chunk_index']}.", file=sys.stderr)
    show(options, chunk, chunk["text"])


@app.command("coverage-report", hidden=True)
@app.command()
def index_stats(
    context: typer.Context, config: ConfigOption = None, db: DatabaseOption = None, as_json: JsonOption = False
) -> None:
    """Count what the index holds. library-status says what it lacks."""
    from zotero_fulltext.upkeep.statistics import IndexStatistics

    options = Options.of(context, config, as_json)
    with current_generation(output_root(options.config, db)) as generation:
        index = IndexStatistics.of(generation)
    show(
        options,
        index.model_dump() | {"notices": generation.notices()},
        f"Generation {index.generation_id}",
        f"{index.records} PDFs, {index.chunks} chunks, {index.total_words} words, {index.total_chars} characters",
        f"Identity:  {tally(index.by_identity_status)}",
        f"Extractor: {tally(index.by_extraction_tool)}",
        f"Quality:   {tally(index.by_extraction_quality)}",
        index.scope_note,
        *generation.notices(),
    )


@app.command()
def list_degraded_records(
    context: typer.Context,
    label: Annotated[Label | None, typer.Option(help="[default: degraded and unusable]")] = None,
    limit: Annotated[int | None, typer.Option(min=1)] = None,
    config: ConfigOption = None,
    db: DatabaseOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the papers whose text reads badly, worst first."""
    from zotero_fulltext.upkeep.statistics import by_quality

    options = Options.of(context, config, as_json)
    labels: list[Label] = [label] if label else ["degraded", "unusable"]
    with current_generation(output_root(options.config, db)) as generation:
        found = by_quality(generation, labels)
    records = []
    rows = []
    for item, quality in found[:limit]:
        records.append({"attachment_key": item.attachment_key, "title": item.title, **vars(quality)})
        rows.append((item.attachment_key, quality.label, ", ".join(quality.signals), item.title))
    result = {"total": len(found), "records": records, "notices": generation.notices()}
    show(options, result, f"{len(found)} PDFs.", *listing(rows), *generation.notices())


@app.command()
def output_status(
    context: typer.Context,
    config: ConfigOption = None,
    output_root: OutputRootOption = None,
    list_files: Annotated[bool, typer.Option("--list-files", help="Name each paper's Markdown file.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Show where the index and its Markdown are."""
    from zotero_fulltext.upkeep.statistics import output_status

    options = Options.of(context, config, as_json)
    status = output_status(chosen_root(options.config, output_root), list_files=list_files)
    lines = [f"Output:   {status.output_root}", f"Markdown: {status.markdown_folder}"]
    lines += _describe_generation("Current", status.current)
    if status.previous:
        lines += _describe_generation("Previous", status.previous)
    show(options, status.model_dump(), *lines, *status.notices)


def _describe_generation(name: str, files: "GenerationFiles") -> list[str]:
    counts = f"{files.records} PDFs, {files.missing_markdown} Markdown files missing"
    megabytes = files.index_bytes / 1e6
    lines = [f"{name} generation: {counts}, {megabytes:.1f} MB", f"  {files.index_file}"]
    if files.attachment_keys and files.markdown_files:
        lines += listing(list(zip(files.attachment_keys, files.markdown_files, strict=True)))
    return lines
