"""BibTeX entries from the Better BibTeX plugin."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Final

from citeproof_shared.errors import UserError
from zotero_fulltext.live.client import USUAL_ORIGIN, Client, Unanswered, Unavailable, json_of, loopback_url

PATH = "/better-bibtex/json-rpc"
USUAL_TRANSLATOR: Final = "Better BibLaTeX"
_BAD_KEY = -32602
_FILE_FIELD = re.compile(r",\s*\n[ \t]*file[ \t]*=[ \t]*\{.*\}(?=,?[ \t\r]*\n)", re.IGNORECASE)


@dataclass
class Entries:
    citation_keys: list[str] = field(default_factory=list)
    """Those that were exported."""
    entry: str = ""
    missing_keys: dict[str, str] = field(default_factory=dict)
    """Each of the others, with the reason."""


@dataclass(frozen=True)
class BetterBibtex:
    client: Client
    path: str

    @classmethod
    def at(cls, endpoint: str | None) -> "BetterBibtex":
        url = loopback_url(USUAL_ORIGIN if endpoint is None else endpoint, "invalid_bibtex_endpoint")
        return cls(Client(url), url.path.rstrip("/") or PATH)

    def versions(self) -> Any:
        return _result(self._call("api.ready", []))

    def export(self, keys: Sequence[str], translator: str = USUAL_TRANSLATOR, library: int | None = None) -> Entries:
        """One bad key fails a whole call, so a call that fails for that is made again in halves."""
        entries, waiting = Entries(), [list(dict.fromkeys(keys))]
        while waiting and (asked := waiting.pop()):
            answer = self._call("item.export", [asked, translator, *([] if library is None else [library])])
            error = answer.get("error") or {}
            message = str(error.get("message"))
            if error.get("code") == _BAD_KEY and re.match("not found|duplicates found", message):
                if len(asked) > 1:
                    waiting += [asked[len(asked) // 2 :], asked[: len(asked) // 2]]
                else:
                    entries.missing_keys[asked[0]] = "several items have it" if message[0] == "d" else "no item has it"
            else:
                text = _result(answer)
                entries.citation_keys += asked
                # Before 6.7.142 the text came last in a list.
                entries.entry += (
                    "\n" * bool(entries.entry) + str(text[-1] if isinstance(text, list) else text).strip() + "\n"
                )
        return entries

    def _call(self, method: str, parameters: list[object]) -> dict[str, Any]:
        try:
            request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}
            response = self.client.send("POST", self.path, json=request)
            if response.is_success and isinstance(answer := json_of(response), dict):
                return answer
            why = "Better BibTeX is not installed in Zotero, or does not answer. Check Tools > Plugins."
        except (Unavailable, Unanswered) as error:
            why = str(error)
        raise UserError("integration_unavailable", why)


def _result(answer: dict[str, Any]) -> Any:
    if answer.get("result") is None:
        message = str((answer.get("error") or {}).get("message", "no answer"))[:200]
        raise UserError("bibtex_failed", f"Better BibTeX refused: {message}. Check the translator and the library.")
    return answer["result"]


def without_files(entry: str) -> str:
    """Better BibTeX lists each attachment's local path."""
    return _FILE_FIELD.sub("", entry)
