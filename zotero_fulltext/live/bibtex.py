"""BibTeX entries from the Better BibTeX plugin."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Final, TypedDict

from citeproof_shared.errors import UserError
from zotero_fulltext.live.client import DEFAULT_ORIGIN, Client, Unanswered, Unavailable, json_of, loopback_url

PATH = "/better-bibtex/json-rpc"
DEFAULT_TRANSLATOR: Final = "Better BibLaTeX"
_INVALID_PARAMS = -32602  # JSON-RPC's code, which the plugin uses for a bad citation key too.
# How the plugin's message for a bad key begins, and the reason that is reported for it.
_BAD_KEY_REASONS = {"not found": "no item has it", "duplicates found": "several items have it"}
_MAX_MESSAGE_CHARACTERS = 200
_FILE_FIELD = re.compile(
    r"""
    ,\s*\n                              # the end of the field before it
    [ \t]* file [ \t]* = [ \t]* \{.*\}  # file = {storage/ABCD2345/paper.pdf}
    (?= ,? [ \t\r]* \n )
    """,
    re.IGNORECASE | re.VERBOSE,
)


class _RpcError(TypedDict, total=False):
    code: int
    message: str


class _RpcAnswer(TypedDict):
    result: object
    error: _RpcError


@dataclass
class Entries:
    """The outcome of an export."""

    citation_keys: list[str] = field(default_factory=list)
    """The citation keys that were exported."""
    entry: str = ""
    missing_keys: dict[str, str] = field(default_factory=dict)
    """Each of the others, with the reason."""


@dataclass(frozen=True)
class BetterBibtex:
    """The plugin's JSON-RPC endpoint in a running Zotero."""

    client: Client
    path: str

    @classmethod
    def at(cls, endpoint: str | None) -> "BetterBibtex":
        """Return the plugin at this address, or at Zotero's default one."""
        url = loopback_url(DEFAULT_ORIGIN if endpoint is None else endpoint, "invalid_bibtex_endpoint")
        return cls(Client(url), url.path.rstrip("/") or PATH)

    def versions(self) -> object:
        """Return the versions of Zotero and of the plugin, as the plugin gives them."""
        return _result(self._call("api.ready", []))

    def export(self, keys: Sequence[str], translator: str = DEFAULT_TRANSLATOR, library: int | None = None) -> Entries:
        """Export the entries. One bad key fails a whole call, so a call that fails for that is made again in halves."""
        options: list[object] = [translator] if library is None else [translator, library]
        entries = Entries()
        texts = []
        batches = [list(dict.fromkeys(keys))] if keys else []
        while batches:
            batch = batches.pop()
            answer = self._call("item.export", [batch, *options])
            reason = _bad_key_reason(answer["error"])
            if reason is None:
                texts.append(_exported_text(answer))
                entries.citation_keys += batch
            elif len(batch) == 1:
                entries.missing_keys[batch[0]] = reason
            else:
                middle = len(batch) // 2
                batches += [batch[middle:], batch[:middle]]
        entries.entry = "\n".join(texts)
        return entries

    def _call(self, method: str, parameters: list[object]) -> _RpcAnswer:
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}
        try:
            response = self.client.send("POST", self.path, json=request)
            answer = json_of(response) if response.is_success else None
        except (Unavailable, Unanswered) as error:
            raise UserError("integration_unavailable", str(error)) from error
        if not isinstance(answer, dict):
            raise UserError(
                "integration_unavailable",
                "Better BibTeX is not installed in Zotero, or does not answer. Check Tools > Plugins.",
            )
        return {"result": answer.get("result"), "error": answer.get("error") or {}}


def without_files(entry: str) -> str:
    """Return the entries without their `file` fields, in which Better BibTeX lists each attachment's local path."""
    return _FILE_FIELD.sub("", entry)


def _bad_key_reason(error: _RpcError) -> str | None:
    """Return why a citation key was refused, or None if no key was."""
    if error.get("code") != _INVALID_PARAMS:
        return None
    for opening, reason in _BAD_KEY_REASONS.items():
        if str(error.get("message")).startswith(opening):
            return reason
    return None


def _exported_text(answer: _RpcAnswer) -> str:
    result = _result(answer)
    if isinstance(result, list):  # Before 6.7.142 the text came last in a list.
        result = result[-1]
    return str(result).strip() + "\n"


def _result(answer: _RpcAnswer) -> object:
    if answer["result"] is None:
        message = str(answer["error"].get("message", "no answer"))[:_MAX_MESSAGE_CHARACTERS]
        raise UserError("bibtex_failed", f"Better BibTeX refused: {message}. Check the translator and the library.")
    return answer["result"]
