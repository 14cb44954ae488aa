"""The commands that read the index. Their JSON is that of the tools."""

import sys
import textwrap
from typing import Annotated

import typer

from citeproof_shared.commands import ConfigOption, JsonOption, Options
from zotero_fulltext.cli.display import listing, show, tally
from zotero_fulltext.cli.options import OutputRootOption, chosen_root
from zotero_fulltext.config import output_root
from zotero_fulltext.index.generation import current_generation, open_document
from zotero_fulltext.search.query import Mode
from zotero_fulltext.server import DatabaseOption
from zotero_fulltext.text.quality import Label

app = typer.Typer()
Words = Annotated[str, typer.Option(help="Whole words that this field must all hold.")]
Name = Annotated[str, typer.Option(help="Its whole name in Zotero.")]
Year = Annotated[int | None, typer.Option(help="Inclusive.")]


@app.command()
def search_fts(
    context: typer.Context,
    query: Annotated[str, typer.Option(help="Plain words. There is no query syntax.")] = "",
    search_mode: Mode = "all_terms",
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
) -> None:
    """Search the index."""
    from zotero_fulltext.search.filters import Filters
    from zotero_fulltext.search.run import Search, search
    from zotero_fulltext.server.replies import SearchResults

    options = Options.of(context, config, as_json)
    filters = Filters(author, title, citation_key, year_from, year_to, collection, tag, library)
    request = Search.parse(query, search_mode, filters, stemming=stemming, section=section)
    with current_generation(output_root(options.config, db)) as generation:
        found = SearchResults.of(search_mode, search(generation, request, limit, offset))
    lines = [] if found.results else ["No results."]
    for number, hit in enumerate(found.results, offset + 1):
        place = [hit.attachment_key, f"chunk {hit.source_locator.chunk_index}", f"page {hit.page_label}", hit.section]
        facts = [", ".join(filter(None, place + hit.warnings)), *textwrap.wrap(hit.snippet, 100)]
        lines += [f"{number}. {hit.title}" + f" ({hit.year})" * bool(hit.year), *(f"   {fact}" for fact in facts)]
    lines += [f"There is more: --offset {found.next_offset}"] if found.truncated else []
    show(options, found.model_dump(), *lines, *found.notices)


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
    from zotero_fulltext.server.replies import Chunk

    options = Options.of(context, config, as_json)
    document = open_document(output_root(options.config, db), attachment_key)
    document.check(chunk_index, None, None)
    chunk = Chunk.of(document, chunk_index, max_chars, page)
    following = f"Read on with --chunk-index {chunk.next_chunk_index}." * (chunk.next_chunk_index is not None)
    for note in filter(None, [", ".join(chunk.warnings), *chunk.notices, following]):
        print(note, file=sys.stderr)
    show(options, chunk.model_dump(), chunk.text)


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
    with current_generation(output_root(options.config, db)) as generation:
        found = by_quality(generation, [label] if label else ["degraded", "unusable"])
    records = [{"attachment_key": item.attachment_key, "title": item.title, **vars(quality)} for item, quality in found]
    rows = [(item.attachment_key, quality.label, ", ".join(quality.signals), item.title) for item, quality in found]
    result = {"total": len(found), "records": records[:limit], "notices": generation.notices()}
    show(options, result, f"{len(found)} PDFs.", *listing(rows[:limit]), *generation.notices())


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
    for name, files in (("Current", status.current), ("Previous", status.previous)):
        if files:
            counts = f"{files.records} PDFs, {files.missing_markdown} Markdown files missing"
            lines += [f"{name} generation: {counts}, {files.index_bytes / 1e6:.1f} MB", f"  {files.index_file}"]
            lines += listing(list(zip(files.attachment_keys or (), files.markdown_files or (), strict=True)))
    show(options, status.model_dump(), *lines, *status.notices)
