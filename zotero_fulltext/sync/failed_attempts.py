"""Conversions that did not work out, remembered so that every run does not try them again."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Literal

from citeproof_shared.files import retry_while_locked, write_atomically
from citeproof_shared.stamps import now
from zotero_fulltext.text.format_version import refuse_newer
from zotero_fulltext.text.recipes import VERSION, Recipe
from zotero_fulltext.zotero.items import Item

FORMAT_VERSION = 1
Fallback = Literal["plain_text", "earlier_text", "failed"]
Status = Literal["pending", "skipped", "resolved"]


@dataclass(frozen=True)
class FailedAttempt:
    item: Item
    pdf_sha256: str
    """Empty if even reading the file took too long."""
    recipe: Recipe
    cause: str
    """`timeout`, `crashed`, `no_better` for a second try, or `declined` by the user."""
    seconds: float = 0
    page_count: int = 0
    drawing_density: float = 0
    fallback: Fallback = "earlier_text"
    status: Status = "pending"
    skip_reason: str = ""
    occurrences: int = 1
    first_at: str = ""
    last_at: str = ""

    def stands(self, seconds: float | None) -> bool:
        """A newer extractor deserves another try, and so does a timeout once the user allows more time."""
        if self.status != "pending":
            return self.status == "skipped"
        has_more_time = self.cause == "timeout" and (seconds or 0) > self.seconds
        return self.cause == "declined" or (self.recipe.version == VERSION and not has_more_time)


class FailedAttempts:
    """At most one for each attachment and kind of recipe. Change them only under the output folder's lock."""

    def __init__(self, root: Path) -> None:
        self._path = root / "setbacks.json"
        self._all = {(s.item.attachment_key, s.recipe.rank): s for s in self._read()}

    def get(self, key: str, recipe: Recipe) -> FailedAttempt | None:
        return self._all.get((key, recipe.rank))

    def timeouts(self) -> dict[str, FailedAttempt]:
        """The latest of each attachment, newest first."""
        found = sorted((s for s in self._all.values() if s.cause == "timeout"), key=lambda s: s.last_at)
        return dict(reversed({setback.item.attachment_key: setback for setback in found}.items()))

    def note(self, setback: FailedAttempt) -> None:
        earlier = self.get(setback.item.attachment_key, setback.recipe)
        if earlier and (earlier.pdf_sha256, earlier.cause) == (setback.pdf_sha256, setback.cause):
            setback = replace(setback, drawing_density=setback.drawing_density or earlier.drawing_density)
            self.put(replace(setback, occurrences=earlier.occurrences + 1, first_at=earlier.first_at, last_at=now()))
        else:
            self.put(replace(setback, first_at=now(), last_at=now()))

    def put(self, setback: FailedAttempt) -> None:
        self._all[setback.item.attachment_key, setback.recipe.rank] = setback
        self._write()

    def keep_only(self, keys: set[str]) -> None:
        """And what the user has decided, since an item may come back from the trash."""
        decided = {slot for slot, one in self._all.items() if one.status == "skipped" or one.cause == "declined"}
        if gone := {slot for slot in self._all.keys() - decided if slot[0] not in keys}:
            self._all = {slot: setback for slot, setback in self._all.items() if slot not in gone}
            self._write()

    def _write(self) -> None:
        record = {"format_version": FORMAT_VERSION, "setbacks": list(map(asdict, self._all.values()))}
        write_atomically(self._path, json.dumps(record, indent=1).encode("utf-8"))

    def _read(self) -> list[FailedAttempt]:
        """A damaged file costs only the time of trying those conversions again."""
        try:
            record = json.loads(retry_while_locked(self._path.read_bytes))
            refuse_newer(record, FORMAT_VERSION)
            return [
                FailedAttempt(**s | {"item": Item(**s["item"]), "recipe": Recipe(**s["recipe"])})
                for s in record["setbacks"]
            ]
        except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
            return []
