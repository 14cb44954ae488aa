"""The PDFs behind the index. The index holds no path, so Zotero is asked where they are."""

import threading
from pathlib import Path

from citeproof_shared.errors import UserError
from citeproof_shared.stamps import sha256_file
from zotero_fulltext.config import config_of_index
from zotero_fulltext.index.papers import IndexedPdf
from zotero_fulltext.sources.state import zotero_state
from zotero_fulltext.zotero.attachments import read_attachments

_FAULTS = {
    "source_removed": (
        "Zotero no longer lists this PDF. Restore it from the trash or attach it again, then run "
        "`zotero-fulltext convert-new`."
    ),
    "source_missing": "The PDF's file is missing or unreadable. Download it in Zotero, reconnect its drive, "
    "or set the folder of linked files.",
    "source_changed": "The PDF has changed since it was converted. Run `zotero-fulltext convert-new`.",
}


class PdfFault(UserError):
    """Zotero could be read, and the PDF is not as the index knows it."""


class PdfLocator:
    def __init__(self, root: Path, config: Path | None) -> None:
        self._root, self._config, self._lock = root, config, threading.Lock()
        self._state: object = None
        self._paths: dict[str, Path | None] = {}

    def pdf(self, paper: IndexedPdf) -> Path:
        """The file, whose bytes are those that were converted."""
        paths, key = self._current_paths(), paper.item.attachment_key
        path = paths.get(key)
        fault = "source_missing" if key in paths else "source_removed"
        try:
            if path and sha256_file(path) == paper.pdf_sha256:
                return path
            fault = "source_changed" if path else fault
        except (OSError, ValueError):
            pass
        raise PdfFault(fault, _FAULTS[fault])

    def _current_paths(self) -> dict[str, Path | None]:
        config = config_of_index(self._root, self._config)
        with self._lock:
            if (state := zotero_state(config)) != self._state:
                try:
                    attachments = read_attachments(config.zotero_data_directory, config.linked_attachments)
                except (UserError, OSError) as error:
                    raise UserError(
                        "zotero_unavailable", "Zotero cannot be read; `zotero-fulltext check-setup` says why."
                    ) from error
                self._state, self._paths = state, {each.item.attachment_key: each.path for each in attachments}
            return self._paths
