"""Attachments that hold the same PDF. Nothing here writes, and nothing is removed from Zotero."""

from collections import defaultdict
from dataclasses import dataclass

from zotero_fulltext.config import Config
from zotero_fulltext.sources.listing import list_files
from zotero_fulltext.sync.diff import LibraryDiff
from zotero_fulltext.upkeep.audit import PdfHasher, PublishedIndex

_MOST_WORDS_IN_A_STAMP = 50
"""A text of no more words may be only a library's stamp on a scan."""


@dataclass(frozen=True)
class DuplicateAttachment:
    """One of several attachments with the same PDF."""

    attachment_key: str
    parent_key: str
    title: str
    path: str
    sha256: str


@dataclass(frozen=True)
class DuplicateGroup:
    """Attachments whose PDFs have the same bytes or the same text."""

    same_bytes: bool
    """Otherwise only the text is the same, and one of the files may carry annotations."""
    same_item: bool
    """Otherwise the items are duplicates too, or one of them has the wrong PDF."""
    same_file: bool
    """Whether the attachments link to one file, which must outlive whichever is removed."""
    attachments: list[DuplicateAttachment]


def find_duplicate_attachments(config: Config) -> list[DuplicateGroup]:
    """Return the groups of duplicates. A PDF is read only if the index does not already know its hash."""
    index = PublishedIndex.read(config)
    attachments = list_files(config)
    diff = LibraryDiff(config, attachments, index.papers, index.failures)
    text_hashes = _text_hashes(index)
    hasher = PdfHasher(full=True)
    by_content: dict[str, list[DuplicateAttachment]] = defaultdict(list)
    for key, attachment in diff.attachments.items():
        if diff.absence(key):
            continue
        paper = index.papers.get(key)
        sha256 = paper.pdf_sha256 if paper and diff.is_same_file(paper) else hasher.sha256(attachment)
        if not sha256:
            continue
        item = attachment.item
        member = DuplicateAttachment(key, item.parent_key, item.title, str(attachment.path), sha256)
        content_hash = text_hashes.get(sha256, sha256)
        by_content[content_hash].append(member)
    return [_group(members) for members in by_content.values() if len(members) > 1]


def _text_hashes(index: PublishedIndex) -> dict[str, str]:
    """Return the hash of each PDF's text by the PDF's own hash, where that text identifies the paper.

    Scans that wait for OCR, or have only a stamp, share their text without being one paper.
    """
    return {
        paper.pdf_sha256: paper.content_sha256
        for paper in index.papers.values()
        if not paper.shortcoming and paper.word_count > _MOST_WORDS_IN_A_STAMP
    }


def _group(members: list[DuplicateAttachment]) -> DuplicateGroup:
    hashes = {member.sha256 for member in members}
    paths = {member.path for member in members}
    # An attachment without a parent is an item of its own.
    items = {member.parent_key if member.parent_key else member.attachment_key for member in members}
    return DuplicateGroup(
        same_bytes=len(hashes) == 1,
        same_item=len(items) == 1,
        same_file=len(paths) == 1,
        attachments=members,
    )
