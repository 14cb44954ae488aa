"""Zotero's own local API, which needs no plugin. It reads from Zotero 7 on, and writes from Zotero 10 on."""

import hashlib
import secrets
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

import httpx

from citeproof_shared.errors import UserError
from zotero_fulltext.live import api_keys
from zotero_fulltext.live.client import Client, Refused, Unanswered, Unavailable, describe_response, json_of
from zotero_fulltext.live.items import (
    CHILD_TYPES,
    AttachedFile,
    ItemJson,
    LibraryItem,
    Parent,
    WantedPaper,
    is_pdf,
    read_item,
)
from zotero_fulltext.zotero.paths import STORED

Locate = Callable[[str, str], Path | None]
"""Finds a file from the path that Zotero records, and the attachment's key."""

_OWN_ITEMS = "/api/users/0/items"
_GROUPS = "/api/users/0/groups"
_DIALOG_SECONDS = 180  # How long the user has to answer Zotero's question.
_MAX_PAUSE_SECONDS = 65
_ASKING = "Zotero is asking whether CiteProof may write. Let it remember that, or it asks at each step."


class _NotFound(Refused):
    """The library that was asked has no such item."""


class LocalApi:
    """The route that is built into Zotero. It adds papers to My Library, and files to an item of any library."""

    name = "local_api"

    def __init__(self, client: Client, locate: Locate) -> None:
        self._client = client
        self._locate = locate
        self._api_key: str | None = None  # None until the stored one is looked for, and empty if there is none.
        self._denial = ""

    def search(self, wanted: WantedPaper) -> list[LibraryItem]:
        """Return the items of My Library that may be this paper."""
        # A plain search ignores DOIs. This one also finds papers that only cite it, which the caller sorts out.
        mode = {"qmode": "everything"} if wanted.doi else {}
        found: dict[str, ItemJson] = {}
        for text in wanted.search_texts:
            query = urlencode({"q": text, **mode}, quote_via=quote)
            for item in self._read_items(f"{_OWN_ITEMS}?{query}"):
                found[item["key"]] = item
        papers = [item for item in found.values() if item["itemType"] not in CHILD_TYPES]
        return [read_item(item) for item in papers if not item.get("deleted")]

    def parent(self, key: str) -> Parent | None:
        """Return the item with its files, or None if it is in the trash. An unknown key raises `Refused`."""
        items, item = self._find(key)
        if item.get("deleted"):
            return None
        is_attachment = item["itemType"] == "attachment"
        children = [item] if is_attachment else self._read_items(f"{items}/{key}/children")
        files = [self._attached_file(child) for child in children if _has_file(child)]
        return Parent(key, item["itemType"], files)

    def check_writable(self) -> None:
        """Raise `Unavailable` unless this Zotero's API can write."""
        if not self._server_id:
            raise Unavailable("Zotero's local API only reads before Zotero 10.")

    def create(self, item: ItemJson) -> LibraryItem:
        """Add the item to My Library, and return it with its new key."""
        return read_item(item | {"key": self._add(_OWN_ITEMS, item)})

    def attach(self, key: str, pdf: Path, *, link: bool) -> str:
        """Upload or link the PDF to the item, and return the attachment's key. A group takes no links."""
        self.check_writable()
        items, _ = self._find(key)
        is_linked = link and items == _OWN_ITEMS
        # Zotero reads linkMode first, and refuses a path or a file name that comes before it.
        if is_linked:
            place = {"linkMode": "linked_file", "path": str(pdf)}
        else:
            place = {"linkMode": "imported_file", "filename": pdf.name}
        item = {"itemType": "attachment", "parentItem": key, **place, "title": "PDF", "contentType": "application/pdf"}
        attachment_key = self._add(items, item)
        if is_linked:
            return attachment_key
        address = f"{items}/{attachment_key}"
        try:
            self._upload(address, pdf)
        except (Refused, Unavailable) as error:
            raise Refused(f"{error} {self._discard(address, attachment_key)}") from error
        except Unanswered as error:
            raise Unanswered(f"{error} If the attachment {attachment_key} has no file, delete it.") from error
        return attachment_key

    def _find(self, key: str) -> tuple[str, ItemJson]:
        """Return the address of the items of the library that has this key, and the item."""
        for items in self._libraries():
            with suppress(_NotFound):
                return items, self._read(f"{items}/{key}")["data"]
        raise Refused(f"Zotero's local API knows no item {key}.")

    def _libraries(self) -> Iterator[str]:
        """Yield the address of each library's items. A key is unique only within one, so My Library comes first."""
        yield _OWN_ITEMS
        for group in self._read(_GROUPS):
            yield f"/api/groups/{group['id']}/items"

    def _add(self, items: str, item: ItemJson) -> str:
        """Add the item at the address of a library's items, and return its key."""
        headers = {"Zotero-Write-Token": secrets.token_hex(16)}
        answer = json_of(self._write("POST", items, json=[item], headers=headers))
        failures = answer.get("failed") or {}
        if failure := failures.get("0"):  # The status is 200 all the same.
            raise Refused(f"Zotero did not take the item: {failure.get('message')}")
        return str(answer["success"]["0"])

    def _upload(self, address: str, pdf: Path) -> None:
        """Announce the file, send it to the place that Zotero names, and then register it."""
        content = pdf.read_bytes()
        modified_ms = pdf.stat().st_mtime_ns // 1_000_000
        md5 = hashlib.md5(content, usedforsecurity=False).hexdigest()
        announced = self._post_file_form(address, md5=md5, filename=pdf.name, filesize=len(content), mtime=modified_ms)
        ticket = json_of(announced)
        if ticket.get("exists"):
            return
        body = ticket.get("prefix", "").encode() + content + ticket.get("suffix", "").encode()
        headers = {"Content-Type": ticket["contentType"]}
        try:
            response = self._client.send("POST", ticket["url"], content=body, headers=headers)
        except UserError as error:
            raise Refused("Zotero named a place for the upload that is not on this machine.") from error
        if not response.is_success:
            raise Refused(f"Zotero did not take the file: {describe_response(response)}")
        self._post_file_form(address, upload=ticket["uploadKey"])

    def _post_file_form(self, address: str, **form: object) -> httpx.Response:
        headers = {"If-None-Match": "*", "Content-Type": "application/x-www-form-urlencoded"}
        content = urlencode(form, quote_via=quote)  # Zotero does not read a plus as a space.
        return self._write("POST", f"{address}/file", content=content, headers=headers)

    def _discard(self, address: str, key: str) -> str:
        """Trash an attachment without its file, which would pass for the item's PDF. Return what to tell the user."""
        try:
            version = self._read(address)["version"]
            # DELETE would skip the trash.
            self._write("PATCH", address, json={"deleted": True, "version": version})
        except (Refused, Unavailable, Unanswered):
            return f"Delete the empty attachment {key} in Zotero."
        return "Its empty attachment was moved to the trash."

    def _attached_file(self, attachment: ItemJson) -> AttachedFile:
        file_name = attachment.get("filename") or ""
        recorded = attachment.get("path") or STORED + file_name
        return AttachedFile(
            key=attachment["key"],
            is_pdf=is_pdf(attachment.get("contentType"), recorded),
            is_linked=attachment["linkMode"] == "linked_file",
            path=self._locate(recorded, attachment["key"]),
        )

    @cached_property
    def _server_id(self) -> str:
        """Empty before Zotero 10."""
        response = self._client.send("GET", "/api/")
        if not response.is_success:
            raise Unavailable("Zotero's local API is off. Allow other applications under Settings > Advanced.")
        return str(response.headers.get("Zotero-Server-ID", ""))

    def _read(self, address: str) -> Any:
        headers = {"Zotero-Server-ID": self._server_id} if self._server_id else {}
        response = self._client.send("GET", address, headers=headers)
        if not response.is_success:
            error = _NotFound if response.status_code == httpx.codes.NOT_FOUND else Refused
            raise error(f"Zotero's local API answered {describe_response(response)}")
        return json_of(response)

    def _read_items(self, address: str) -> list[ItemJson]:
        return [entry["data"] for entry in self._read(address)]

    def _write(self, method: str, path: str, headers: dict[str, str] | None = None, **request: Any) -> httpx.Response:
        """Send a request with the remembered API key, or with one that the user is asked for."""

        def send_with(api_key: str) -> httpx.Response:
            signed = {"Zotero-Server-ID": self._server_id, "Zotero-API-Key": api_key, **(headers or {})}
            return self._client.send(method, path, headers=signed, **request)

        if self._api_key is None:
            self._api_key = api_keys.load_key(self._server_id)
        api_key = self._api_key
        response = send_with(api_key) if api_key else None
        # A request that is turned away for its key has done nothing, so it may be sent again with a new one.
        if response is None or response.status_code == httpx.codes.UNAUTHORIZED:
            api_key = self._authorize()
            response = send_with(api_key)
        if not response.is_success:
            raise Refused(f"Zotero's local API answered {describe_response(response, api_key)}")
        return response

    def _authorize(self) -> str:
        """Have Zotero ask the user for an API key. After a no, the user is not asked again.

        Unless the user has Zotero remember it, the key lasts for one request.
        """
        if self._denial:
            raise Refused(self._denial)
        print(_ASKING, file=sys.stderr)
        try:
            response = self._request_key()
            if response.status_code == httpx.codes.TOO_MANY_REQUESTS:
                time.sleep(_pause_seconds(response))
                response = self._request_key()
            if not response.is_success:
                self._denial = f"Zotero did not allow CiteProof to write ({describe_response(response)})."
                raise Refused(self._denial)
            granted = json_of(response)
        except Unanswered as error:
            self._denial = "Nobody answered Zotero's question whether CiteProof may write."
            raise Refused(self._denial) from error
        self._api_key = granted["key"] if granted.get("remember") else ""
        if self._api_key:
            api_keys.save_key(self._server_id, self._api_key)
        return str(granted["key"])

    def _request_key(self) -> httpx.Response:
        return self._client.send(
            "POST",
            "/api/local/authorize",
            seconds=_DIALOG_SECONDS,
            json={"appName": "CiteProof"},
            headers={"Zotero-Server-ID": self._server_id},
        )


def _has_file(child: ItemJson) -> bool:
    """Return whether a child item outside the trash stands for a file. A note has no link mode."""
    return child.get("linkMode") not in (None, "linked_url") and not child.get("deleted")


def _pause_seconds(response: httpx.Response) -> int:
    asked = response.headers.get("Retry-After", "")
    if not asked.isdecimal():
        return _MAX_PAUSE_SECONDS
    return min(int(asked), _MAX_PAUSE_SECONDS)
