"""The PDFs behind the index. The index holds no path, so Zotero is asked where they are."""

import re
import threading
from pathlib import Path
from typing import Literal

from citeproof_shared.errors import UserError
from citeproof_shared.stamps import sha256_file
from zotero_fulltext.config import Config, config_of_index
from zotero_fulltext.index.papers import IndexedPdf
from zotero_fulltext.sources.listing import list_files
from zotero_fulltext.sources.state import zotero_state

_FaultCode = Literal["source_removed", "source_missing", "source_changed"]
_MESSAGES: dict[_FaultCode, str] = {
    "source_removed": (
        "Zotero no longer lists this PDF. Restore it from the trash or attach it again, then run "
        "`zotero-fulltext convert-new`."
    ),
    "source_missing": "The PDF's file is missing or unreadable. Download it in Zotero, reconnect its drive, "
    "or set the folder of linked files.",
    "source_changed": "The PDF has changed since it was converted. Run `zotero-fulltext convert-new`.",
}
_FOLDER_MESSAGES: dict[_FaultCode, str] = {
    "source_removed": "The PDF is no longer in the library's folders. Put it back.",
    "source_missing": "The PDF is missing or unreadable. Reconnect the drive of its folder.",
}


class PdfFault(UserError):
    """Zotero could be read, and the PDF is not as the index knows it."""


class PdfLocator:
    """Finds the PDFs of the index in the output folder `root`. Threads may share it."""

    def __init__(self, root: Path, config: Path | None) -> None:
        self._root = root
        self._config = config
        self._lock = threading.Lock()
        self._zotero_state: object = None
        self._paths: dict[str, Path | None] = {}

    def pdf(self, paper: IndexedPdf) -> Path:
        """Return the paper's file, or raise PdfFault unless its bytes are those that were converted."""
        try:
            return self._unchanged_file(paper, self._current_paths())
        except PdfFault:
            if not paper.item.in_folder:
                raise
        # No database tells that a file has been moved.
        return self._unchanged_file(paper, self._current_paths(afresh=True))

    def _unchanged_file(self, paper: IndexedPdf, paths: dict[str, Path | None]) -> Path:
        key = paper.item.attachment_key
        if key not in paths:
            raise _fault("source_removed", paper)
        path = paths[key]
        if path is None:
            raise _fault("source_missing", paper)
        try:
            sha256 = sha256_file(path)
        except (OSError, ValueError):
            raise _fault("source_missing", paper) from None
        if sha256 != paper.pdf_sha256:
            raise _fault("source_changed", paper)
        return path

    def _current_paths(self, *, afresh: bool = False) -> dict[str, Path | None]:
        """Return each attachment's path by its key. Zotero is read again only if it may have changed."""
        config = config_of_index(self._root, self._config)
        with self._lock:
            state = zotero_state(config)
            if afresh or state != self._zotero_state:
                self._paths = _read_paths(config)
                self._zotero_state = state
            return self._paths


def _fault(code: _FaultCode, paper: IndexedPdf) -> PdfFault:
    messages = _MESSAGES | _FOLDER_MESSAGES if paper.item.in_folder else _MESSAGES
    message = messages[code]
    return PdfFault(code, message if paper.has_pages else re.sub("PDF(?:'s file)?", "file", message))


def _read_paths(config: Config) -> dict[str, Path | None]:
    try:
        attachments = list_files(config)
    except (UserError, OSError) as error:
        message = "Zotero cannot be read; `zotero-fulltext check-setup` says why."
        raise UserError("zotero_unavailable", message) from error
    return {attachment.item.attachment_key: attachment.path for attachment in attachments}
