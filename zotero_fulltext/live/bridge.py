"""JavaScript inside Zotero, through the debug-bridge plugin."""

import json
import re
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Any, TypedDict

import httpx

from citeproof_shared.errors import UserError
from zotero_fulltext.live.client import Client, Refused, Unavailable, describe_response, json_of
from zotero_fulltext.live.items import AttachedFile, LibraryItem, Parent, WantedPaper, is_pdf, read_item

PATH = "/debug-bridge/execute"
_DEPENDENCIES = {
    "search": ("describe",),
    "create": ("describe",),
    "parent": ("lookUp",),
    "findFile": ("lookUp",),
    "attach": ("lookUp",),
    "addAll": ("describe", "lookUp", "search", "create", "parent", "attach"),
}
"""Each script's function, and the others that it needs."""
# Zotero's numbers for an attachment's link mode.
_LINKED_FILE = 2
_LINKED_URL = 3


class _FileJson(TypedDict):
    """An attachment, as `scripts/parent.js` describes it."""

    key: str
    contentType: str | None
    linkMode: int
    path: str | None


def script(name: str, request: dict[str, object]) -> str:
    """Return JavaScript that calls one of the scripts with this request.

    Values go in only as JSON, in ASCII, which is a JavaScript literal whatever they hold.
    """
    folder = files(__package__) / "scripts"
    functions = [*_DEPENDENCIES[name], name]
    sources = [(folder / f"{function}.js").read_text("utf-8") for function in functions]
    call = f"return await {name}({json.dumps(request)});\n"
    return "\n".join([*sources, call])


@dataclass(frozen=True)
class Bridge:
    """The route to Zotero that can do everything, but needs the plugin and its token."""

    client: Client
    token: str = field(repr=False)
    path: str = PATH
    name = "debug_bridge"

    def __post_init__(self) -> None:
        if not re.fullmatch("[ -~]*", self.token):
            raise UserError("invalid_token", "The debug-bridge token must be plain ASCII on one line. Copy it again.")

    def search(self, wanted: WantedPaper) -> list[LibraryItem]:
        """Return the items of My Library that may be this paper."""
        found = self._run("search", doi=wanted.doi, texts=wanted.search_texts)
        return [read_item(item) for item in found]

    def parent(self, key: str) -> Parent | None:
        """Return the item with its files, or None if Zotero has no such item outside its trash."""
        found = self._run("parent", key=key)
        if found is None:
            return None
        attached = [_attached_file(file) for file in found["files"] if file["linkMode"] != _LINKED_URL]
        return Parent(key, found["itemType"], attached, found["movesFiles"])

    def create(self, wanted: WantedPaper) -> list[LibraryItem]:
        """Add the paper, and return the new items. A DOI is looked up by Zotero's own translators."""
        created = self._run("create", doi=wanted.doi, item=wanted.item)
        if not created:
            raise Refused("Zotero's translators found nothing for this DOI.")
        return [read_item(item) for item in created]

    def find_file(self, key: str) -> str | None:
        """Have Zotero look for the item's file. Return the new attachment's key, if it finds one."""
        attachment_key: str | None = self._run("findFile", key=key)
        return attachment_key

    def attach(self, key: str, pdf: Path, *, link: bool) -> str:
        """Copy or link the PDF to the item, and return the attachment's key."""
        return str(self._run("attach", key=key, path=str(pdf), link=link))

    def _run(self, name: str, **request: object) -> Any:
        """Run a script in Zotero, and return its JSON answer."""
        if not self.token:
            raise Unavailable("No debug-bridge token is given. Set ZOTERO_DEBUG_BRIDGE_TOKEN.")
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "text/plain"}
        response = self.client.send("POST", self.path, content=script(name, request), headers=headers)
        if response.is_success:
            return json_of(response)
        if response.status_code == httpx.codes.NOT_FOUND:
            raise Unavailable("The debug-bridge plugin is not installed in Zotero.")
        if response.status_code == httpx.codes.UNAUTHORIZED:
            raise Unavailable("debug-bridge refused the token. It must equal extensions.zotero.debug-bridge.token.")
        raise Refused(f"debug-bridge failed: {describe_response(response, self.token)}")


def _attached_file(file: _FileJson) -> AttachedFile:
    path = file["path"]
    return AttachedFile(
        key=file["key"],
        is_pdf=is_pdf(file["contentType"], path),
        is_linked=file["linkMode"] == _LINKED_FILE,
        path=Path(path) if path else None,
    )
