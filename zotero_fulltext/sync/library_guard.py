"""Which sources an output folder is made from, so that a wrong setting cannot empty it."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from citeproof_shared.errors import UserError
from citeproof_shared.files import is_same_place, write_atomically
from citeproof_shared.stamps import sha256_text
from zotero_fulltext.config import Config
from zotero_fulltext.config.added_folders import read_added, write_added
from zotero_fulltext.index.lock import writing_to
from zotero_fulltext.sync.diff import LibraryDiff
from zotero_fulltext.text.format_version import refuse_newer

FORMAT_VERSION = 1


def check_same_library(comparison: LibraryDiff, *, replace: bool) -> None:
    """Record the Zotero folder, or refuse it if it is another one and has none of the indexed papers.

    A library that has only moved still has its papers, and is recorded at its new place. `replace` accepts any folder.
    """
    root = comparison.config.output_root
    zotero = comparison.config.zotero_data_directory
    file = root / "origin.json"
    present_hash = sha256_text(ascii(os.path.realpath(zotero)) if zotero else "")
    recorded_hash = None
    with suppress(OSError, ValueError, LookupError, TypeError):
        record = json.loads(file.read_bytes())
        refuse_newer(record, FORMAT_VERSION)
        recorded_hash = record["zotero_folder_sha256"]
    if recorded_hash == present_hash:
        return

    papers = {key for key, paper in comparison.papers.items() if not paper.item.in_folder}
    if papers and not zotero and not replace:
        raise UserError(
            "other_library",
            f"{root} holds {len(papers)} files of a Zotero library, which is not set or not found now. Nothing was "
            "changed. Set zotero_data_directory, or another output folder; --force removes its papers.",
        )
    would_remove_all = bool(papers) and papers.isdisjoint(comparison.attachments)
    if recorded_hash and would_remove_all and not replace:
        raise UserError(
            "other_library",
            f"{root} was made from another Zotero folder, and {zotero} has none of its {len(papers)} PDFs. "
            "Nothing was changed. Set that Zotero folder, or another output folder; --force replaces its papers.",
        )
    record = {"format_version": FORMAT_VERSION, "zotero_folder_sha256": present_hash}
    write_atomically(file, json.dumps(record).encode())


def forget_folders(config: Config, folders: Sequence[Path]) -> None:
    """Take folders that `--folder` has added out of the library. The next run removes their files from the index."""
    root = config.output_root
    added = read_added(root)
    for folder in folders:
        if not any(is_same_place(folder, each) for each in added):
            known = ", ".join(map(str, added)) or "none"
            raise UserError("invalid_input", f"{folder} was not added with --folder. These were: {known}.")
    gone = [each for each in added if any(is_same_place(each, folder) for folder in folders)]
    if config.zotero_data_directory is None and set(config.folders) <= set(gone):
        message = f"The library would have no source left. Add another with --folder, or delete {root}."
        raise UserError("invalid_input", message)
    with writing_to(root):
        write_added(root, [each for each in read_added(root) if each not in gone])
