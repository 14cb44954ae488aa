"""Zotero's own local API, which needs no plugin. It reads from Zotero 7 on, and writes from Zotero 10 on."""

import hashlib
import secrets
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

import httpx

from citeproof_shared.errors import UserError
from zotero_fulltext.live import api_keys
from zotero_fulltext.live.client import Client, Refused, Unanswered, Unavailable, json_of, said
from zotero_fulltext.live.items import File, ItemJson, Known, Parent, Wanted, is_pdf, known
from zotero_fulltext.zotero.paths import STORED

_ITEMS = "/api/users/0/items"
_DIALOG_SECONDS, _LONGEST_PAUSE = 180, 65
Locate = Callable[[str, str], Path | None]
"""From the path that Zotero records, and the attachment's key."""


class LocalApi:
    name = "local_api"

    def __init__(self, client: Client, locate: Locate) -> None:
        self._client, self._locate = client, locate
        self._key: str | None = None
        self._denial = ""

    def search(self, wanted: Wanted) -> list[Known]:
        # A plain search ignores DOIs. This one also finds papers that only cite it, which the caller sorts out.
        mode = {"qmode": "everything"} if wanted.doi else {}
        queries = (urlencode({"q": text} | mode, quote_via=quote) for text in wanted.search_texts)
        found = {item["data"]["key"]: item["data"] for q in queries for item in self._read(f"{_ITEMS}?{q}")}.values()
        return [known(data) for data in found if Parent("", data["itemType"]).takes_files and not data.get("deleted")]

    def parent(self, key: str) -> Parent | None:
        """What is not in My Library may be in a group, so another route has to say."""
        data = self._read(f"{_ITEMS}/{key}")["data"]
        if data.get("deleted"):
            return None
        own = (
            [data] if data["itemType"] == "attachment" else [c["data"] for c in self._read(f"{_ITEMS}/{key}/children")]
        )
        files = [each for each in own if each.get("linkMode") not in (None, "linked_url") and not each.get("deleted")]
        return Parent(key, data["itemType"], list(map(self._file, files)))

    def check_writable(self) -> None:
        if not self._server_id:
            raise Unavailable("Zotero's local API only reads before Zotero 10.")

    def create(self, item: ItemJson) -> Known:
        headers = {"Zotero-Write-Token": secrets.token_hex(16)}
        answer = json_of(self._write("POST", _ITEMS, json=[item], headers=headers))
        if failure := (answer.get("failed") or {}).get("0"):  # The status is 200 all the same.
            raise Refused(f"Zotero did not take the item: {failure.get('message')}")
        return known(item | {"key": answer["success"]["0"]})

    def attach(self, key: str, pdf: Path, *, link: bool) -> str:
        self.check_writable()
        # Zotero reads linkMode first, and refuses a path or a file name that comes before it.
        place = (
            {"linkMode": "linked_file", "path": str(pdf)}
            if link
            else {"linkMode": "imported_file", "filename": pdf.name}
        )
        item = {"itemType": "attachment", "parentItem": key, **place, "title": "PDF", "contentType": "application/pdf"}
        own = self.create(item).key
        try:
            if not link:
                self._upload(own, pdf)
        except (Refused, Unavailable) as error:
            raise Refused(f"{error} {self._discard(own)}") from error
        except Unanswered as error:
            raise Unanswered(f"{error} If the attachment {own} has no file, delete it.") from error
        return own

    def _upload(self, key: str, pdf: Path) -> None:
        def post(**form: object) -> httpx.Response:
            headers = {"If-None-Match": "*", "Content-Type": "application/x-www-form-urlencoded"}
            # Zotero does not read a plus as a space.
            return self._write(
                "POST", f"{_ITEMS}/{key}/file", content=urlencode(form, quote_via=quote), headers=headers
            )

        data, mtime = pdf.read_bytes(), pdf.stat().st_mtime_ns // 10**6
        md5 = hashlib.md5(data, usedforsecurity=False).hexdigest()
        ticket = json_of(post(md5=md5, filename=pdf.name, filesize=len(data), mtime=mtime))
        if ticket.get("exists"):
            return
        body = ticket.get("prefix", "").encode() + data + ticket.get("suffix", "").encode()
        try:
            response = self._client.send(
                "POST", ticket["url"], content=body, headers={"Content-Type": ticket["contentType"]}
            )
        except UserError as error:
            raise Refused("Zotero named a place for the upload that is not on this machine.") from error
        if not response.is_success:
            raise Refused(f"Zotero did not take the file: {said(response)}")
        post(upload=ticket["uploadKey"])

    def _discard(self, key: str) -> str:
        """An attachment without its file would pass for the item's PDF. DELETE would skip the trash."""
        with suppress(Refused, Unavailable, Unanswered):
            version = self._read(f"{_ITEMS}/{key}")["version"]
            self._write("PATCH", f"{_ITEMS}/{key}", json={"deleted": True, "version": version})
            return "Its empty attachment was moved to the trash."
        return f"Delete the empty attachment {key} in Zotero."

    def _file(self, data: dict[str, Any]) -> File:
        recorded = data.get("path") or STORED + (data.get("filename") or "")
        is_linked = data["linkMode"] == "linked_file"
        return File(
            data["key"], is_pdf(data.get("contentType"), recorded), is_linked, self._locate(recorded, data["key"])
        )

    @cached_property
    def _server_id(self) -> str:
        response = self._client.send("GET", "/api/")
        if not response.is_success:
            raise Unavailable("Zotero's local API is off. Allow other applications under Settings > Advanced.")
        return str(response.headers.get("Zotero-Server-ID", ""))

    def _read(self, address: str) -> Any:
        headers = {"Zotero-Server-ID": self._server_id} if self._server_id else {}
        response = self._client.send("GET", address, headers=headers)
        if not response.is_success:
            raise Refused(f"Zotero's local API answered {said(response)}")
        return json_of(response)

    def _write(self, method: str, path: str, headers: dict[str, str] | None = None, **request: Any) -> httpx.Response:
        """A request that is turned away for its key has done nothing, so it may be sent again with a new one."""
        self._key = api_keys.remembered(self._server_id) if self._key is None else self._key
        for key in (self._key, "") if self._key else ("",):
            signed = {
                "Zotero-Server-ID": self._server_id,
                "Zotero-API-Key": key or self._authorize(),
                **(headers or {}),
            }
            response = self._client.send(method, path, headers=signed, **request)
            if response.status_code != 401:
                break
        if not response.is_success:
            raise Refused(f"Zotero's local API answered {said(response, signed['Zotero-API-Key'])}")
        return response

    def _authorize(self) -> str:
        """Unless the user has Zotero remember it, the key lasts for one request. After a no, it is not asked again."""
        if self._denial:
            raise Refused(self._denial)
        print(
            "Zotero is asking whether CiteProof may write. Let it remember that, or it asks at each step.",
            file=sys.stderr,
        )
        request: dict[str, Any] = {"json": {"appName": "CiteProof"}, "headers": {"Zotero-Server-ID": self._server_id}}
        try:
            response = self._client.send("POST", "/api/local/authorize", seconds=_DIALOG_SECONDS, **request)
            if response.status_code == 429:
                pause = response.headers.get("Retry-After", "")
                time.sleep(min(int(pause), _LONGEST_PAUSE) if pause.isdecimal() else _LONGEST_PAUSE)
                response = self._client.send("POST", "/api/local/authorize", seconds=_DIALOG_SECONDS, **request)
            if not response.is_success:
                self._denial = f"Zotero did not allow CiteProof to write ({said(response)})."
                raise Refused(self._denial)
            granted = json_of(response)
        except Unanswered as error:
            self._denial = "Nobody answered Zotero's question whether CiteProof may write."
            raise Refused(self._denial) from error
        self._key = granted["key"] if granted.get("remember") else ""
        if self._key:
            api_keys.remember(self._server_id, self._key)
        return str(granted["key"])
