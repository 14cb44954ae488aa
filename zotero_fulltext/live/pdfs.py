"""Check whether an item has a PDF, and give it one."""

import os
import re
import signal
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NotRequired, TypedDict

from citeproof_shared.errors import UserError
from citeproof_shared.files import expanded
from citeproof_shared.stamps import sha256_file
from zotero_fulltext.live.bridge import Bridge
from zotero_fulltext.live.client import Refused, Unanswered, Unavailable, unknown_form_as_unanswered
from zotero_fulltext.live.connector import Connector
from zotero_fulltext.live.database_copy import DatabaseCopy
from zotero_fulltext.live.download import DEFAULT_MEGABYTES, check_pdf_mark, https_url
from zotero_fulltext.live.items import AttachedFile, Parent
from zotero_fulltext.live.local_api import LocalApi
from zotero_fulltext.live.results import Result, failure_as_outcome
from zotero_fulltext.live.zotero import Zotero, join_reasons

_WritingRoute = Bridge | LocalApi | Connector
# ZotMoov moves a file about five seconds after it comes, and not every route can tell whether it is installed.
_SECONDS_FOR_POSSIBLE_MOVE = 8
_SECONDS_FOR_EXPECTED_MOVE = 30
_POLL_SECONDS = 0.25
_OPENING_BYTES = 8


class CheckedPdf(TypedDict):
    """One of an item's PDF attachments."""

    attachment_key: str
    linked: bool
    file_exists: bool


class PdfCheck(TypedDict):
    """Whether an item has a PDF, and which route said so. `found` is None when that could not be told."""

    ok: bool
    key: str
    found: bool | None
    attachments: list[CheckedPdf]
    source: str | None
    live: bool
    bridge_error: str | None
    error: NotRequired[str]


def item_key(text: str) -> str:
    """Return the key of a Zotero item as the user typed it, in capitals."""
    key = text.strip().upper()
    if not re.fullmatch("[A-Z0-9]{8}", key):
        raise UserError(
            "invalid_key", "--key must be a Zotero item's key of 8 letters and digits, such as a parent_key."
        )
    return key


def local_pdf(given: Path) -> Path:
    """Return the expanded path, once it is known to be a readable PDF."""
    path = expanded(given)
    try:
        if not path.is_file():
            raise UserError("invalid_file", f"{path} is not a file. Check its name.")
        with path.open("rb") as file:
            check_pdf_mark(file.read(_OPENING_BYTES), "invalid_file")
    except (OSError, ValueError) as error:
        raise UserError("invalid_file", f"{path} cannot be read. Check its name and permissions.") from error
    return path


def check_pdf(zotero: Zotero, key: str) -> PdfCheck:
    """Report the item's PDFs, by the best route that answers."""
    check = PdfCheck(ok=False, key=key, found=None, attachments=[], source=None, live=False, bridge_error=None)
    try:
        answer = zotero.parent(key, before_write=False)
    except Unavailable as error:
        check["error"] = str(error)
        return check
    check["source"] = answer.route.name
    check["live"] = answer.is_live
    if answer.troubles:
        check["bridge_error"] = str(answer.troubles[0])
    if answer.value is None:
        check["error"] = _no_such_item(key)
        return check
    pdfs = [_checked(pdf) for pdf in answer.value.pdfs]
    return {**check, "ok": True, "found": bool(pdfs), "attachments": pdfs}


def _checked(pdf: AttachedFile) -> CheckedPdf:
    file_exists = pdf.path is not None and os.path.isfile(pdf.path)
    return {"attachment_key": pdf.key, "linked": pdf.is_linked, "file_exists": file_exists}


@dataclass(frozen=True)
class PdfAttacher:
    """Gives one item a PDF. Each method's `outcome` is `attached` only with the key that the attachment keeps."""

    zotero: Zotero
    key: str
    wait: float | None = None
    """How many seconds to watch for ZotMoov."""

    def found_by_zotero(self) -> Result:
        """Have Zotero look for the PDF and attach it, unless the item has one."""
        with failure_as_outcome(key=self.key, attachment_key=None) as result:
            route, before = self._read_item()
            if before.pdfs:
                result.update(_refusal(before))
            elif not isinstance(route, Bridge):
                raise Unavailable(
                    "Only debug-bridge can have Zotero look for a PDF. Use link-pdf with --url or --file."
                )
            elif added_key := route.find_file(self.key):
                result.update(self._confirm(route, before, added_key))
            else:
                result["outcome"] = "not_found"
                result["message"] = "Zotero found none. Use link-pdf with --url or --file."
        return result

    def from_url(self, url: str, megabytes: float = DEFAULT_MEGABYTES, *, additional: bool = False) -> Result:
        """Download the PDF and attach it. Only with `additional` is it put beside another."""
        with failure_as_outcome(key=self.key, attachment_key=None, source_url=str(https_url(url))) as result:
            route, before = self._read_item()
            if before.pdfs and not additional:
                result.update(_refusal(before))
            else:
                with _download_folder() as folder:
                    pdf = folder / f"{self.key}.pdf"
                    result["final_url"] = self.zotero.web.save_pdf(url, pdf, megabytes)
                    self._attach(route, before, pdf, sha256_file(pdf), result)
        return result

    def from_file(self, pdf: Path, *, additional: bool = False, beside_others: bool = True) -> Result:
        """Attach a file. One in the folder of linked files is linked where it is; any other is copied, and left alone.

        Only with `additional` is the same file attached twice.
        """
        with failure_as_outcome(key=self.key, attachment_key=None, file=str(pdf)) as result:
            route, before = self._read_item()
            sha256 = sha256_file(local_pdf(pdf))
            link = self._is_in_linked_folder(pdf)
            if additional or _has_room(before, sha256, beside_others):
                self._attach(route, before, pdf, sha256, result, link=link)
            else:
                result.update(_refusal(before))
        return result

    def _is_in_linked_folder(self, pdf: Path) -> bool:
        config = self.zotero.copy.config
        if config is None or not config.linked_attachments:
            return False
        return pdf.resolve().is_relative_to(config.linked_attachments.resolve())

    def _read_item(self) -> tuple[_WritingRoute, Parent]:
        """Return a route that can attach a file, and the item as it is before that."""
        answer = self.zotero.parent(self.key, before_write=True)
        session = self.zotero.sessions.get(self.key)
        if session and answer.value and not isinstance(answer.route, Bridge):
            return Connector(session, answer.route.parent), answer.value
        if isinstance(answer.route, DatabaseCopy):
            zotero_refused = any(isinstance(error, Refused) for error in answer.troubles)
            if answer.value is None and zotero_refused:
                raise Refused(_no_such_item(self.key))
            reasons = join_reasons(answer.troubles)
            raise Unavailable(f"Attaching needs debug-bridge, or the local API of Zotero 10. {reasons}")
        if answer.value is None or not answer.value.takes_files:
            raise Refused(_no_such_item(self.key))
        return answer.route, answer.value

    def _attach(
        self, route: _WritingRoute, before: Parent, pdf: Path, sha256: str, result: Result, *, link: bool = False
    ) -> None:
        """Attach the file. `result` is filled in step by step, so that a failure keeps what is known of the file."""
        result.update({"size": pdf.stat().st_size, "sha256": sha256, "verified_hash": None})
        with unknown_form_as_unanswered():
            added_key = route.attach(self.key, pdf, link=link)
            result.update(self._confirm(route, before, added_key, sha256))

    def _confirm(self, route: _WritingRoute, before: Parent, added_key: str, sha256: str = "") -> Result:
        """Report the attachment's final key, and whether its file is the one that was sent."""
        final = self._wait_for_move(route, before, added_key)
        if final is None or (before.moves_files and not final.is_linked):
            message = "A file was added, but its final key was not seen. Look in Zotero; do not run this again."
            return {"outcome": "unsettled", "message": message}
        result: Result = {
            "outcome": "attached",
            "attachment_key": final.key,
            "moved": final.key != added_key,
            "is_pdf": final.is_pdf,
        }
        attached_sha256 = _sha256_of(final) if sha256 else None
        if attached_sha256 is None:
            return result
        result["verified_hash"] = attached_sha256 == sha256
        if attached_sha256 != sha256:
            result["outcome"] = "error"
            result["error"] = f"The file of {final.key} is not the one given. Look at it in Zotero."
        return result

    def _wait_for_move(self, route: _WritingRoute, before: Parent, added_key: str) -> AttachedFile | None:
        """Return the new attachment, after giving ZotMoov time to replace a stored file by a link with a new key."""
        seconds = self.wait
        if seconds is None:
            seconds = _SECONDS_FOR_EXPECTED_MOVE if before.moves_files else _SECONDS_FOR_POSSIBLE_MOVE
        deadline = time.monotonic() + seconds
        while True:
            attachment = _new_attachment(route, before, added_key)
            is_final = attachment is not None and attachment.is_linked
            if is_final or time.monotonic() >= deadline:
                return attachment
            time.sleep(_POLL_SECONDS)


def _has_room(parent: Parent, sha256: str, beside_others: bool) -> bool:
    """Return whether the item has no PDF or, if others may stay, none with this content."""
    if not beside_others:
        return not parent.pdfs
    return all(_sha256_of(pdf) != sha256 for pdf in parent.pdfs)


def _new_attachment(route: _WritingRoute, before: Parent, added_key: str) -> AttachedFile | None:
    """Return the added attachment, or the one link that has taken its place."""
    try:
        with unknown_form_as_unanswered():
            now = route.parent(before.key)
    except (Unavailable, Refused, Unanswered):
        return None
    if now is None:
        return None
    old_keys = {file.key for file in before.files}
    new_files = [file for file in now.files if file.key not in old_keys]
    found = [file for file in new_files if file.key == added_key]
    if not found:
        found = [file for file in new_files if file.is_linked]
    return found[0] if len(found) == 1 else None


def _sha256_of(file: AttachedFile) -> str | None:
    """Return the hash of an attachment's file, or None if that cannot be read."""
    if file.path is None:
        return None
    try:
        return sha256_file(file.path)
    except (OSError, ValueError):
        return None


def _refusal(parent: Parent) -> Result:
    return {
        "outcome": "refused_existing_pdf",
        "existing_attachment_keys": [pdf.key for pdf in parent.pdfs],
        "message": "The item has a PDF already. link-pdf --allow-additional adds another.",
    }


def _no_such_item(key: str) -> str:
    return f"Zotero has no such item as {key} outside its trash. Give an item's parent_key, not an attachment_key."


@contextmanager
def _download_folder() -> Iterator[Path]:
    """Yield a temporary folder that is removed even if the program is told to end."""
    earlier_handler = None
    if threading.current_thread() is threading.main_thread():  # No other thread may set a handler.
        earlier_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with tempfile.TemporaryDirectory(prefix="citeproof-", ignore_cleanup_errors=True) as folder:
            yield Path(folder)
    finally:
        if earlier_handler is not None:
            signal.signal(signal.SIGTERM, earlier_handler)
