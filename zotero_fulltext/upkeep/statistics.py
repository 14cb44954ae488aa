"""What the published index holds, and where its text lies."""

from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from pydantic import BaseModel

from citeproof_shared.database import connect_immutable
from zotero_fulltext.index.generation import Generation, current_generation
from zotero_fulltext.index.papers import CLASSIFICATIONS
from zotero_fulltext.index.pointer import generation_path, read_pointer, whole_generations
from zotero_fulltext.text.quality import Label, Quality
from zotero_fulltext.zotero.items import Item


class IndexStatistics(BaseModel):
    scope: str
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
            by_classification=_counted(CLASSIFICATIONS[paper.identity_status] for paper in papers),
            by_identity_status=_counted(paper.identity_status for paper in papers),
            by_extraction_tool=_counted(paper.extraction_tool for paper in papers),
            by_extraction_quality=_counted(paper.quality for paper in papers),
            schema_current=generation.has_our_tokens(),
            zotero_metadata_populated=len(papers),
        )


class GenerationFiles(BaseModel):
    generation_id: str
    index_file: Path
    index_bytes: int
    records: int
    missing_markdown: int
    markdown_files: list[Path] | None
    attachment_keys: list[str] | None
    """In the order of `markdown_files`."""


class OutputStatus(BaseModel):
    output_root: Path
    index_pointer: Path
    markdown_folder: Path
    current: GenerationFiles
    previous: GenerationFiles | None
    notices: list[str]


def by_quality(generation: Generation, labels: list[Label]) -> list[tuple[Item, Quality]]:
    """The papers with one of these labels, worst first."""
    papers = {key: paper for key, paper in generation.all_papers().items() if paper.quality in labels}
    found = [(paper.item, generation.layout(key)[0].quality) for key, paper in papers.items()]
    return sorted(found, key=lambda pair: pair[1].score)


def output_status(root: Path, *, list_files: bool = False) -> OutputStatus:
    with current_generation(root) as generation:
        current, previous = _files(generation, list_files), None
    names = [] if generation.fallback else whole_generations(root, read_pointer(root))
    if name := next((name for name in names if name != generation.id), None):
        with closing(connect_immutable(generation_path(root, name))) as db:
            previous = _files(Generation(db, generation.store, name), list_files)
    return OutputStatus(
        output_root=root,
        index_pointer=root / "index" / "current.json",
        markdown_folder=root / "text",
        current=current,
        previous=previous,
        notices=generation.notices(),
    )


def _files(generation: Generation, list_files: bool) -> GenerationFiles:
    texts = {key: paper.content_sha256 for key, paper in generation.all_papers().items()}
    file, store = generation_path(generation.store.root, generation.id), generation.store
    return GenerationFiles(
        generation_id=generation.id,
        index_file=file,
        index_bytes=file.stat().st_size,
        records=len(texts),
        missing_markdown=sum(store.text_state(text) is None for text in texts.values()),
        markdown_files=list(map(store.text_path, texts.values())) if list_files else None,
        attachment_keys=list(texts) if list_files else None,
    )


def _counted(values: Iterable[str]) -> dict[str, int]:
    return dict(Counter(values).most_common())
