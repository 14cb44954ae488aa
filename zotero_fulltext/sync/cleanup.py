"""Delete the converted text that neither generation uses. Call it only under the output folder's lock."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path

from citeproof_shared.database import connect_immutable
from citeproof_shared.files import PARTIAL_SUFFIX
from zotero_fulltext.index.papers import IndexedPdf
from zotero_fulltext.index.pointer import generation_path, read_pointer
from zotero_fulltext.text import earlier
from zotero_fulltext.text.recipes import VERSION, Recipe
from zotero_fulltext.text.store import IMAGE_LINK, ConversionStore

# Only files with these names are ours to delete.
_RECORD_NAME = re.compile(r"(?P<pdf_sha256>[0-9a-f]{64})\.(?P<recipe>[\w+-]+)\.json")
_TEXT_NAME = re.compile(r"(?P<content_sha256>[0-9a-f]{64})\.md")
_IMAGE_NAME = re.compile(r"[0-9a-f]{24}\.png")
_PARTIAL_NAME = re.compile(rf"[0-9a-f]{{24,64}}\..+{PARTIAL_SUFFIX}")
_SUBFOLDER_NAME_LENGTH = 2
"""The store spreads its files over folders that are named by the first digits of a hash."""


def clear_unused(root: Path, current: Iterable[IndexedPdf]) -> None:
    """Delete the stored files that neither the `current` papers nor those of the previous generation need.

    Whatever was written after the previous generation stays too, because a killed run's work may not be indexed yet.
    """
    previous = read_pointer(root).previous_generation
    if not previous:
        return
    cleanup = _Cleanup(root, list(current), generation_path(root, previous))
    # Records go first, so that none is left that names a deleted text.
    cleanup.delete_records()
    cleanup.delete_earlier_texts()
    deleted_texts = cleanup.delete_texts()
    if deleted_texts and (root / "images").is_dir():
        cleanup.delete_images()


class _Cleanup:
    """Knows which PDFs and texts are in use, and deletes the files of the others."""

    def __init__(self, root: Path, papers: list[IndexedPdf], previous_file: Path) -> None:
        self._root = root
        self._store = ConversionStore(root)
        self._previous_file = previous_file
        self._current_pdfs = {paper.pdf_sha256 for paper in papers}
        self._current_texts = {paper.content_sha256 for paper in papers}
        self._indexed_records = {(paper.pdf_sha256, str(paper.recipe)) for paper in papers}
        self._previous_written_ns = previous_file.stat().st_mtime_ns

    @cached_property
    def _used_pdfs(self) -> set[str]:
        return self._current_pdfs | self._previous_values("pdf_sha256")

    @cached_property
    def _used_texts(self) -> set[str | None]:
        return {*self._current_texts, *self._previous_values("content_sha256")}

    def _previous_values(self, field: str) -> set[str]:
        """Return a field of each paper of the previous generation. Most runs find no file that calls for it."""
        with closing(connect_immutable(self._previous_file)) as db:
            return {value for (value,) in db.execute("select json_extract(record, ?) from papers", (f"$.{field}",))}

    def delete_records(self) -> None:
        """Delete the unused conversion records. The text of a record that stays then counts as used."""
        for entry, name in _matching_files(self._root / "conversions", _RECORD_NAME):
            pdf_sha256 = name["pdf_sha256"]
            if (pdf_sha256, name["recipe"]) in self._indexed_records:
                continue
            recipe = Recipe.parse(name["recipe"])
            if recipe is None:
                continue
            text = self._store.content_of(pdf_sha256, recipe)
            can_be_reused = recipe.version == VERSION or text in self._used_texts
            is_wanted = pdf_sha256 in self._used_pdfs and can_be_reused
            if is_wanted or not self._delete_if_old(entry):
                self._used_texts.add(text)

    def delete_texts(self) -> int:
        """Delete the unused Markdown files, and return how many were deleted."""
        deleted = 0
        for entry, name in _matching_files(self._root / "text", _TEXT_NAME):
            text = name["content_sha256"]
            is_used = text in self._current_texts or text in self._used_texts
            if not is_used and self._delete_if_old(entry):
                deleted += 1
        return deleted

    def delete_earlier_texts(self) -> None:
        """Delete the earlier texts of the PDFs that are no longer in use."""
        for entry, name in _matching_files(earlier.EarlierTexts(self._root).folder, earlier.FILE_NAME):
            if name["pdf_sha256"] not in self._used_pdfs:
                self._delete_if_old(entry)

    def delete_images(self) -> None:
        """Delete the images to which no used text links."""
        linked: set[str] = set()
        for content_sha256 in filter(None, self._used_texts):
            markdown = self._store.text(content_sha256)
            if markdown:
                linked.update(Path(link).name for link in IMAGE_LINK.findall(markdown))
        for entry, _ in _matching_files(self._root / "images", _IMAGE_NAME):
            if entry.name not in linked:
                self._delete_if_old(entry)

    def _delete_if_old(self, entry: os.DirEntry[str]) -> bool:
        """Delete a file unless it is newer than the previous generation, and return whether it was deleted."""
        with suppress(OSError):  # A file that is in use is deleted by a later run.
            if entry.stat().st_mtime_ns <= self._previous_written_ns:
                Path(entry).unlink()
                return True
        return False


def _matching_files(folder: Path | str, pattern: re.Pattern[str]) -> Iterator[tuple[os.DirEntry[str], re.Match[str]]]:
    """Yield each file whose name fits the pattern. What a killed run left half written is deleted on the way."""
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in list(entries):
            if name := pattern.fullmatch(entry.name):
                yield entry, name
            elif len(entry.name) == _SUBFOLDER_NAME_LENGTH and entry.is_dir(follow_symlinks=False):
                yield from _matching_files(entry.path, pattern)
            elif _PARTIAL_NAME.fullmatch(entry.name):
                Path(entry).unlink()
