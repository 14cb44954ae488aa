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


def check_same_library(comparison: LibraryDiff, *, replace: bool) -> None:
    """Record the Zotero folder, or refuse it if it is another one and has none of the indexed papers.

    A library that has only moved still has its papers, and is recorded at its new place. `replace` accepts any folder.
    """
    root = comparison.config.output_root
    zotero = comparison.config.zotero_data_directory
    file = root / "origin.json"
    present_hash = sha256_text(ascii(os.path.realpath(zotero)))
    recorded_hash = None
    with suppress(OSError, ValueError, LookupError, TypeError):
        record = json.loads(file.read_bytes())
        refuse_newer(record, FORMAT_VERSION)
        recorded_hash = record["zotero_folder_sha256"]
    if recorded_hash == present_hash:
        return

    papers = comparison.papers
    would_remove_all = bool(papers) and papers.keys().isdisjoint(comparison.attachments)
    if recorded_hash and would_remove_all and not replace:
        raise UserError(
            "other_library",
            f"{root} was made from another Zotero folder, and {zotero} has none of its {len(papers)} PDFs. "
            "Nothing was changed. Set that Zotero folder, or another output folder; --force replaces its papers.",
        )
    record = {"format_version": FORMAT_VERSION, "zotero_folder_sha256": present_hash}
    write_atomically(file, json.dumps(record).encode())
