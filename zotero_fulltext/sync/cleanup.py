"""Delete the converted text that neither generation uses. Call it only under the output folder's lock."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path

from citeproof_shared.database import connect_immutable
from citeproof_shared.files import PARTIAL_SUFFIX
from zotero_fulltext.index.papers import IndexedPdf
from zotero_fulltext.index.pointer import generation_path, read_pointer
from zotero_fulltext.text.recipes import VERSION, Recipe
from zotero_fulltext.text.store import IMAGE_LINK, ConversionStore

# Only files with these names are ours to delete.
_RECORD = re.compile(r"([0-9a-f]{64})\.([\w+-]+)\.json")
_TEXT = re.compile(r"([0-9a-f]{64})\.md")
_IMAGE = re.compile(r"[0-9a-f]{24}\.png")
_PARTIAL = re.compile(rf"[0-9a-f]{{24,64}}\..+{PARTIAL_SUFFIX}")
_USED = "select json_extract(record, '$.pdf_sha256'), json_extract(record, '$.content_sha256') from papers"


def clear_unused(root: Path, current: Iterable[IndexedPdf]) -> None:
    """Whatever was written after the previous generation stays too: a killed run's work may not be indexed yet."""
    if not (previous := read_pointer(root).previous_generation):
        return
    file, store = generation_path(root, previous), ConversionStore(root)
    papers = list(current)
    with closing(connect_immutable(file)) as db:
        used = {*db.execute(_USED), *((paper.pdf_sha256, paper.content_sha256) for paper in papers)}
    pdfs, texts = {pdf for pdf, _ in used}, {text for _, text in used}
    indexed, since = {(paper.pdf_sha256, str(paper.recipe)) for paper in papers}, file.stat().st_mtime_ns
    # Records go first, so that none is left that names a deleted text.
    for entry, name in _files(root / "conversions", _RECORD):
        if (name[1], name[2]) not in indexed and (recipe := Recipe.parse(name[2])):
            text = store.content_of(name[1], recipe)
            is_wanted = name[1] in pdfs and (recipe.version == VERSION or text in texts)
            if is_wanted or not _delete_if_older(entry, since):
                texts.add(text)
    deleted = [_delete_if_older(entry, since) for entry, name in _files(root / "text", _TEXT) if name[1] not in texts]
    if any(deleted) and (root / "images").is_dir():
        linked = {Path(link).name for text in texts for link in IMAGE_LINK.findall(store.text(text or "") or "")}
        for entry, name in _files(root / "images", _IMAGE):
            if name[0] not in linked:
                _delete_if_older(entry, since)


def _files(folder: Path | str, pattern: re.Pattern[str]) -> Iterator[tuple[os.DirEntry[str], re.Match[str]]]:
    """What a killed run left half written is deleted on the way."""
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in list(entries):
            if name := pattern.fullmatch(entry.name):
                yield entry, name
            elif len(entry.name) == 2 and entry.is_dir(follow_symlinks=False):
                yield from _files(entry.path, pattern)
            elif _PARTIAL.fullmatch(entry.name):
                Path(entry).unlink()


def _delete_if_older(entry: os.DirEntry[str], since: int) -> bool:
    with suppress(OSError):  # One that is in use is taken by a later run.
        if entry.stat().st_mtime_ns <= since:
            Path(entry).unlink()
            return True
    return False
