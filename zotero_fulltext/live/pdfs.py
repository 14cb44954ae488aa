"""Whether an item has a PDF, and giving it one."""

import os
import re
import signal
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from citeproof_shared.errors import UserError
from citeproof_shared.files import expanded
from citeproof_shared.stamps import sha256_file
from zotero_fulltext.live.bridge import Bridge
from zotero_fulltext.live.client import Refused, Unanswered, Unavailable, understanding
from zotero_fulltext.live.database_copy import DatabaseCopy
from zotero_fulltext.live.download import USUAL_MEGABYTES, check_pdf_mark, https_url
from zotero_fulltext.live.items import File, Parent
from zotero_fulltext.live.local_api import LocalApi
from zotero_fulltext.live.results import Result, reported
from zotero_fulltext.live.zotero import Zotero

_SECONDS_IN_CASE, _SECONDS_FOR_A_MOVE = 8, 30
"""ZotMoov moves a file about five seconds after it comes, and not every route can tell whether it is there."""


def item_key(text: str) -> str:
    if not re.fullmatch("[A-Z0-9]{8}", key := text.strip().upper()):
        raise UserError(
            "invalid_key", "--key must be a Zotero item's key of 8 letters and digits, such as a parent_key."
        )
    return key


def local_pdf(given: Path) -> Path:
    path = expanded(given)
    try:
        if not path.is_file():
            raise UserError("invalid_file", f"{path} is not a file. Check its name.")
        with path.open("rb") as file:
            check_pdf_mark(file.read(8), "invalid_file")
    except (OSError, ValueError) as error:
        raise UserError("invalid_file", f"{path} cannot be read. Check its name and permissions.") from error
    return path


def check_pdf(zotero: Zotero, key: str) -> Result:
    """`found` is None when it could not be told."""
    unchecked = {"ok": False, "key": key, "found": None, "attachments": []}
    try:
        reading = zotero.parent(key, before_write=False)
    except Unavailable as error:
        return unchecked | {"source": None, "live": False, "bridge_error": None, "error": str(error)}
    how = {
        "source": reading.route.name,
        "live": reading.is_live,
        "bridge_error": next(map(str, reading.troubles), None),
    }
    if reading.value is None:
        return unchecked | how | {"error": _no_item(key)}
    pdfs = [
        {"attachment_key": pdf.key, "linked": pdf.is_linked, "file_exists": bool(pdf.path and os.path.isfile(pdf.path))}
        for pdf in reading.value.pdfs
    ]
    return {"ok": True, "key": key, "found": bool(pdfs), "attachments": pdfs, **how}


@dataclass(frozen=True)
class Attaching:
    """For one item. Each method's `outcome` is `attached` only with the key that the attachment keeps."""

    zotero: Zotero
    key: str
    wait: float | None = None
    """How long to watch for ZotMoov."""

    def found_by_zotero(self) -> Result:
        with reported(key=self.key, attachment_key=None) as result:
            route, before = self._before()
            if before.pdfs:
                result.update(_has_one(before))
            elif not isinstance(route, Bridge):
                raise Unavailable(
                    "Only debug-bridge can have Zotero look for a PDF. Use link-pdf with --url or --file."
                )
            elif added := route.find_file(self.key):
                result.update(self._settled(route, before, added))
            else:
                result.update(
                    {"outcome": "not_found", "message": "Zotero found none. Use link-pdf with --url or --file."}
                )
        return result

    def from_url(self, url: str, megabytes: float = USUAL_MEGABYTES, *, additional: bool = False) -> Result:
        with reported(key=self.key, attachment_key=None, source_url=str(https_url(url))) as result:
            route, before = self._before()
            if before.pdfs and not additional:
                result.update(_has_one(before))
            else:
                with _staging() as folder:
                    pdf = folder / f"{self.key}.pdf"
                    result["final_url"] = self.zotero.web.save_pdf(url, pdf, megabytes)
                    self._attach(route, before, pdf, sha256_file(pdf), result)
        return result

    def from_file(self, pdf: Path, *, additional: bool = False, beside_others: bool = True) -> Result:
        """A file in the folder of linked files is linked where it is. Any other is copied, and left alone. Only with
        `additional` is the same file attached twice.
        """
        with reported(key=self.key, attachment_key=None, file=str(pdf)) as result:
            (route, before), sha256 = self._before(), sha256_file(local_pdf(pdf))
            linked = self.zotero.copy.config and self.zotero.copy.config.linked_attachments
            if not additional and before.pdfs and (not beside_others or sha256 in map(_hash, before.pdfs)):
                result.update(_has_one(before))
            else:
                is_in_place = bool(linked and pdf.resolve().is_relative_to(linked.resolve()))
                self._attach(route, before, pdf, sha256, result, link=is_in_place)
        return result

    def _before(self) -> tuple[Bridge | LocalApi, Parent]:
        reading = self.zotero.parent(self.key, before_write=True)
        if isinstance(reading.route, DatabaseCopy):
            if reading.value is None and any(isinstance(trouble, Refused) for trouble in reading.troubles):
                raise Refused(_no_item(self.key))
            why = " ".join(dict.fromkeys(map(str, reading.troubles)))
            raise Unavailable(f"Attaching needs debug-bridge, or the local API of Zotero 10. {why}")
        if reading.value is None or not reading.value.takes_files:
            raise Refused(_no_item(self.key))
        return reading.route, reading.value

    def _attach(
        self, route: Bridge | LocalApi, before: Parent, pdf: Path, sha256: str, result: Result, *, link: bool = False
    ) -> None:
        result |= {"size": pdf.stat().st_size, "sha256": sha256, "verified_hash": None}
        with understanding():
            result |= self._settled(route, before, route.attach(self.key, pdf, link=link), sha256)

    def _settled(self, route: Bridge | LocalApi, before: Parent, added: str, sha256: str = "") -> Result:
        """ZotMoov replaces a stored file by a link with a new key."""
        usual = _SECONDS_FOR_A_MOVE if before.moves_files else _SECONDS_IN_CASE
        deadline, known = time.monotonic() + (usual if self.wait is None else self.wait), {f.key for f in before.files}
        while True:
            final = _stand_in(route, self.key, added, known)
            if (final and final.is_linked) or time.monotonic() >= deadline:
                break
            time.sleep(0.25)
        if final is None or (before.moves_files and not final.is_linked):
            message = "A file was added, but its final key was not seen. Look in Zotero; do not run this again."
            return {"outcome": "unsettled", "message": message}
        result: Result = {
            "outcome": "attached",
            "attachment_key": final.key,
            "moved": final.key != added,
            "is_pdf": final.is_pdf,
        }
        if sha256 and (attached := _hash(final)):
            result["verified_hash"] = attached == sha256
            if attached != sha256:
                result |= {
                    "outcome": "error",
                    "error": f"The file of {final.key} is not the one given. Look at it in Zotero.",
                }
        return result


def _stand_in(route: Bridge | LocalApi, key: str, added: str, known: set[str]) -> File | None:
    """The added attachment, or the one link that has taken its place."""
    with suppress(Unavailable, Refused, Unanswered), understanding():
        now = route.parent(key)
        new = [file for file in now.files if file.key not in known] if now else []
        found = [file for file in new if file.key == added] or [file for file in new if file.is_linked]
        return found[0] if len(found) == 1 else None
    return None


def _hash(file: File) -> str | None:
    with suppress(OSError, ValueError):
        return sha256_file(file.path) if file.path else None
    return None


def _has_one(parent: Parent) -> Result:
    return {
        "outcome": "refused_existing_pdf",
        "existing_attachment_keys": [pdf.key for pdf in parent.pdfs],
        "message": "The item has a PDF already. link-pdf --allow-additional adds another.",
    }


def _no_item(key: str) -> str:
    return f"Zotero has no such item as {key} outside its trash. Give an item's parent_key, not an attachment_key."


@contextmanager
def _staging() -> Iterator[Path]:
    """It is removed even if the program is told to end."""
    is_main = threading.current_thread() is threading.main_thread()
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler) if is_main else None
    try:
        with tempfile.TemporaryDirectory(prefix="citeproof-", ignore_cleanup_errors=True) as folder:
            yield Path(folder)
    finally:
        if usual is not None:
            signal.signal(signal.SIGTERM, usual)
