"""Attachments that hold the same PDF. Nothing here writes, and nothing is removed from Zotero."""

from collections import defaultdict
from dataclasses import dataclass

from zotero_fulltext.config import Config
from zotero_fulltext.sync.diff import LibraryDiff
from zotero_fulltext.upkeep.audit import Hasher, Published
from zotero_fulltext.zotero.attachments import read_attachments


@dataclass(frozen=True)
class Copy:
    attachment_key: str
    parent_key: str
    title: str
    path: str
    sha256: str


@dataclass(frozen=True)
class DuplicateGroup:
    same_bytes: bool
    """Otherwise only the text is the same, and one of the files may carry annotations."""
    same_item: bool
    """Otherwise the items are duplicates too, or one of them has the wrong PDF."""
    same_file: bool
    """They link to one file, which must outlive whichever is removed."""
    attachments: list[Copy]


def find_duplicate_attachments(config: Config) -> list[DuplicateGroup]:
    """A PDF is read only if the index does not already know its hash."""
    index, hasher = Published.read(config), Hasher(full=True)
    attachments = read_attachments(config.zotero_data_directory, config.linked_attachments)
    comparison = LibraryDiff(config, attachments, index.papers, index.failures)
    # Scans that wait for OCR, or have only a stamp, share their text without being one paper.
    texts = {p.pdf_sha256: p.content_sha256 for p in index.papers.values() if not p.shortcoming and p.word_count > 50}
    groups: dict[str, list[Copy]] = defaultdict(list)
    for key, attachment in comparison.attachments.items():
        paper, item = index.papers.get(key), attachment.item
        sha256 = paper.pdf_sha256 if paper and comparison.is_same_file(paper) else hasher.sha256(attachment)
        if sha256:
            groups[texts.get(sha256, sha256)].append(
                Copy(key, item.parent_key, item.title, str(attachment.path), sha256)
            )
    return [
        DuplicateGroup(
            same_bytes=len({copy.sha256 for copy in copies}) == 1,
            same_item=len({copy.parent_key or copy.attachment_key for copy in copies}) == 1,
            same_file=len({copy.path for copy in copies}) == 1,
            attachments=copies,
        )
        for copies in groups.values()
        if len(copies) > 1
    ]
