"""Zotero's endpoints for its browser connector. They need no plugin or setting, and their answers hold no keys."""

import json
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import httpx

from citeproof_shared.registries import DOI_ORG
from zotero_fulltext.live.client import Client, Refused, Unanswered, Unavailable, describe_response
from zotero_fulltext.live.items import ItemJson, Parent

_ID_IN_SESSION = "paper"
"""What a session calls its one item."""


@dataclass(frozen=True)
class SaveSession:
    """One saving of an item. For a few minutes, Zotero takes files for that item under the session's id."""

    client: Client
    id: str
    address: str
    """The paper's own address, which Zotero records as the source of its files."""

    def save_pdf(self, pdf: Path) -> None:
        """Have Zotero store a copy of the PDF under the item."""
        metadata = {"sessionID": self.id, "parentItemID": _ID_IN_SESSION, "title": "PDF", "url": self.address}
        headers = {"Content-Type": "application/pdf", "X-Metadata": json.dumps(metadata)}
        response = self.client.send("POST", "/connector/saveAttachment", content=pdf.read_bytes(), headers=headers)
        if response.status_code == httpx.codes.NOT_FOUND:
            raise Unavailable("Zotero's connector takes no PDF before Zotero 7.0.16. Upgrade Zotero.")
        if response.status_code != httpx.codes.CREATED:  # A library that takes no files answers 200.
            raise Refused(f"Zotero's connector did not take the file: {describe_response(response)}")


def save_item(client: Client, item: ItemJson) -> SaveSession:
    """Save the item into the collection that is selected in Zotero."""
    ping = client.send("GET", "/connector/ping")
    if not ping.is_success:
        raise Unavailable(f"Zotero's connector answered {describe_response(ping)}")
    session = SaveSession(client, secrets.token_hex(16), item.get("url") or DOI_ORG)
    request = {"sessionID": session.id, "uri": session.address, "items": [item | {"id": _ID_IN_SESSION}]}
    saved = client.send("POST", "/connector/saveItems", json=request)
    if not saved.is_success:
        raise Refused(f"Zotero's connector answered {describe_response(saved)}")
    return session


@dataclass(frozen=True)
class Connector:
    """The route by which an item that was just saved gets a PDF. It reads the item through another route."""

    session: SaveSession
    parent: Callable[[str], Parent | None]

    def attach(self, key: str, pdf: Path, *, link: bool) -> str:
        """Store the PDF, since the connector cannot link one, and return the attachment's key."""
        before = self._file_keys(key)
        self.session.save_pdf(pdf)
        try:
            added = self._file_keys(key) - before
        except (Unavailable, Refused):
            added = set()
        if len(added) != 1:
            raise Unanswered("Zotero took the file, but its attachment was not seen.")
        return added.pop()

    def _file_keys(self, key: str) -> set[str]:
        item = self.parent(key)
        return {file.key for file in item.files} if item else set()
