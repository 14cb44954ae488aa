"""JavaScript inside Zotero, through the debug-bridge plugin."""

import json
import re
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Any

from citeproof_shared.errors import UserError
from zotero_fulltext.live.client import Client, Refused, Unavailable, json_of, said
from zotero_fulltext.live.items import File, Known, Parent, Wanted, is_pdf, known

PATH = "/debug-bridge/execute"
_CALLS = {
    "search": ("describe",),
    "create": ("describe",),
    "parent": ("lookUp",),
    "findFile": ("lookUp",),
    "attach": ("lookUp",),
    "addAll": ("describe", "lookUp", "search", "create", "parent", "attach"),
}
"""Each script's function, and the others that it needs."""
_LINKED_FILE, _LINKED_URL = 2, 3


def script(name: str, request: dict[str, object]) -> str:
    """Values go in only as JSON, in ASCII, which is a JavaScript literal whatever they hold."""
    sources = (
        files(__package__).joinpath("scripts", f"{each}.js").read_text("utf-8") for each in (*_CALLS[name], name)
    )
    return "\n".join([*sources, f"return await {name}({json.dumps(request)});\n"])


@dataclass(frozen=True)
class Bridge:
    client: Client
    token: str = field(repr=False)
    path: str = PATH
    name = "debug_bridge"

    def __post_init__(self) -> None:
        if not re.fullmatch("[ -~]*", self.token):
            raise UserError("invalid_token", "The debug-bridge token must be plain ASCII on one line. Copy it again.")

    def search(self, wanted: Wanted) -> list[Known]:
        return list(map(known, self._run("search", doi=wanted.doi, texts=wanted.search_texts)))

    def parent(self, key: str) -> Parent | None:
        if (found := self._run("parent", key=key)) is None:
            return None
        own = [
            File(
                file["key"],
                is_pdf(file["contentType"], file["path"]),
                file["linkMode"] == _LINKED_FILE,
                Path(file["path"]) if file["path"] else None,
            )
            for file in found["files"]
            if file["linkMode"] != _LINKED_URL
        ]
        return Parent(key, found["itemType"], own, found["movesFiles"])

    def create(self, wanted: Wanted) -> list[Known]:
        """A DOI is looked up by Zotero's own translators."""
        if not (made := self._run("create", doi=wanted.doi, item=wanted.item)):
            raise Refused("Zotero's translators found nothing for this DOI.")
        return list(map(known, made))

    def find_file(self, key: str) -> str | None:
        found: str | None = self._run("findFile", key=key)
        return found

    def attach(self, key: str, pdf: Path, *, link: bool) -> str:
        return str(self._run("attach", key=key, path=str(pdf), link=link))

    def _run(self, name: str, **request: object) -> Any:
        if not self.token:
            raise Unavailable("No debug-bridge token is given. Set ZOTERO_DEBUG_BRIDGE_TOKEN.")
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "text/plain"}
        response = self.client.send("POST", self.path, content=script(name, request), headers=headers)
        if response.is_success:
            return json_of(response)
        if response.status_code == 404:
            raise Unavailable("The debug-bridge plugin is not installed in Zotero.")
        if response.status_code == 401:
            raise Unavailable("debug-bridge refused the token. It must equal extensions.zotero.debug-bridge.token.")
        raise Refused(f"debug-bridge failed: {said(response, self.token)}")
