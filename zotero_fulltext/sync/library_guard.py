"""Which Zotero folder an output folder is made from, so that a wrong setting cannot empty it."""

import json
import os
from contextlib import suppress

from citeproof_shared.errors import UserError
from citeproof_shared.files import write_atomically
from citeproof_shared.stamps import sha256_text
from zotero_fulltext.sync.diff import LibraryDiff
from zotero_fulltext.text.format_version import refuse_newer

FORMAT_VERSION = 1


def keep_origin(comparison: LibraryDiff, *, replace: bool) -> None:
    """A library that has moved still has its papers, and is noted at its new place."""
    root, zotero = comparison.config.output_root, comparison.config.zotero_data_directory
    file, noted, present = root / "origin.json", None, sha256_text(ascii(os.path.realpath(zotero)))
    with suppress(OSError, ValueError, LookupError, TypeError):
        record = json.loads(file.read_bytes())
        refuse_newer(record, FORMAT_VERSION)
        noted = record["zotero_folder_sha256"]
    if noted == present:
        return
    if noted and not replace and comparison.papers and comparison.papers.keys().isdisjoint(comparison.attachments):
        raise UserError(
            "other_library",
            f"{root} was made from another Zotero folder, and {zotero} has none of its {len(comparison.papers)} PDFs. "
            "Nothing was changed. Set that Zotero folder, or another output folder; --force replaces its papers.",
        )
    write_atomically(file, json.dumps({"format_version": FORMAT_VERSION, "zotero_folder_sha256": present}).encode())
