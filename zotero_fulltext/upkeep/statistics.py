"""What the published index holds, and where its text lies."""

from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from citeproof_shared.database import connect_immutable
from zotero_fulltext.index.generation import Generation, current_generation
from zotero_fulltext.index.papers import CLASSIFICATIONS
from zotero_fulltext.index.pointer import generation_path, read_pointer, whole_generations
from zotero_fulltext.text.quality import Label, Quality
from zotero_fulltext.zotero.items import Item


class IndexStatistics(BaseModel):
    """The counts of one generation. `records` is the number of its PDFs."""

    scope: Literal["indexed_snapshot"]
    scope_note: str
    generation_id: str
    published_at: str | None
    records: int
    chunks: int
    total_chars: int
    total_words: int
    by_classification: dict[str, int]
    by_identity_status: dict[str, int]
    by_extraction_tool: dict[str, int]
    by_extraction_quality: dict[str, int]
    schema_current: bool
    zotero_metadata_populated: int

    @classmethod
    def of(cls, generation: Generation) -> "IndexStatistics":
        """Count what the generation holds."""
        papers = generation.all_papers().values()
        return cls(
            scope="indexed_snapshot",
            scope_note="These count what is indexed, not how much of the Zotero library that is.",
            generation_id=generation.id,
            published_at=generation.published_at,
            records=len(papers),
            chunks=sum(paper.chunk_count for paper in papers),
            total_chars=sum(paper.char_count for paper in papers),
            total_words=sum(paper.word_count for paper in papers),
            by_classification=_count_each(CLASSIFICATIONS[paper.identity_status] for paper in papers),
            by_identity_status=_count_each(paper.identity_status for paper in papers),
            by_extraction_tool=_count_each(paper.extraction_tool for paper in papers),
            by_extraction_quality=_count_each(paper.quality for paper in papers),
            schema_current=generation.is_searchable(),
            zotero_metadata_populated=len(papers),
        )


class GenerationFiles(BaseModel):
    """The files of one generation. The two lists are None unless they were asked for."""

    generation_id: str
    index_file: Path
    index_bytes: int
    records: int
    missing_markdown: int
    markdown_files: list[Path] | None
    attachment_keys: list[str] | None
    """In the order of `markdown_files`."""


class OutputStatus(BaseModel):
    """Where the files of an output folder lie, for its current and its previous generation."""

    output_root: Path
    index_pointer: Path
    markdown_folder: Path
    current: GenerationFiles
    previous: GenerationFiles | None
    notices: list[str]


def by_quality(generation: Generation, labels: list[Label]) -> list[tuple[Item, Quality]]:
    """Return the papers that have one of these quality labels, worst first."""
    found = []
    for key, paper in generation.all_papers().items():
        if paper.quality in labels:
            conversion, _ = generation.layout(key)
            found.append((paper.item, conversion.quality))
    return sorted(found, key=lambda pair: pair[1].score)


def output_status(root: Path, *, list_files: bool = False) -> OutputStatus:
    """Describe the files of an output folder. `list_files` names every Markdown file too."""
    with current_generation(root) as generation:
        current = _describe_files(generation, list_files)
    previous = None
    if previous_id := _previous_generation_id(root, generation):
        with closing(connect_immutable(generation_path(root, previous_id))) as db:
            previous = _describe_files(Generation(db, generation.store, previous_id), list_files)
    return OutputStatus(
        output_root=root,
        index_pointer=root / "index" / "current.json",
        markdown_folder=root / "text",
        current=current,
        previous=previous,
        notices=generation.notices(),
    )


def _previous_generation_id(root: Path, current: Generation) -> str | None:
    """Return the id of the other undamaged generation. There is none if `current` already stands in for one."""
    if current.fallback:
        return None
    for generation_id in whole_generations(root, read_pointer(root)):
        if generation_id != current.id:
            return generation_id
    return None


def _describe_files(generation: Generation, list_files: bool) -> GenerationFiles:
    store = generation.store
    papers = generation.all_papers()
    texts = [paper.content_sha256 for paper in papers.values()]
    index_file = generation_path(store.root, generation.id)
    return GenerationFiles(
        generation_id=generation.id,
        index_file=index_file,
        index_bytes=index_file.stat().st_size,
        records=len(papers),
        missing_markdown=sum(store.text_state(text) is None for text in texts),
        markdown_files=[store.text_path(text) for text in texts] if list_files else None,
        attachment_keys=list(papers) if list_files else None,
    )


def _count_each(values: Iterable[str]) -> dict[str, int]:
    """Return how often each value occurs, the commonest first."""
    return dict(Counter(values).most_common())
