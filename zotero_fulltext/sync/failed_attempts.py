"""Conversions that did not work out, remembered so that every run does not try them again."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Literal, get_args

from citeproof_shared.files import retry_while_locked, write_atomically
from citeproof_shared.stamps import now
from zotero_fulltext.text.format_version import refuse_newer
from zotero_fulltext.text.recipes import VERSION, Recipe
from zotero_fulltext.zotero.items import Item

FORMAT_VERSION = 1
LastingFailure = Literal["empty", "corrupt", "encrypted", "not_text", "too_large", "unsupported_type"]
"""The same bytes would fail in the same way, so these are not tried again until the file changes."""
LASTING_FAILURES: dict[str, LastingFailure] = {name: name for name in get_args(LastingFailure)}
Cause = Literal["timeout", "crashed", "no_better", "declined", "missing", "unreadable", LastingFailure]
"""Why a job failed, or `declined` if the user chose a simpler extractor in place of this one."""
Fallback = Literal["plain_text", "earlier_text", "failed"]
"""What the index has in place of the attempt's text."""
Status = Literal["pending", "skipped", "resolved"]


@dataclass(frozen=True)
class FailedAttempt:
    """A try at converting one PDF by one recipe. Its fields are stored, so they keep their names."""

    item: Item
    pdf_sha256: str
    """Empty if even reading the file took too long."""
    recipe: Recipe
    cause: Cause
    seconds: float = 0
    """The time that was allowed."""
    page_count: int = 0
    drawing_density: float = 0
    fallback: Fallback = "earlier_text"
    status: Status = "pending"
    skip_reason: str = ""
    occurrences: int = 1
    first_at: str = ""
    last_at: str = ""

    @property
    def is_user_decision(self) -> bool:
        """Return whether the user has said not to use this recipe on this PDF."""
        return self.status == "skipped" or self.cause == "declined"

    def stands(self, seconds: float | None) -> bool:
        """Return whether this still rules out another try, in a run that allows `seconds` for each PDF.

        A newer extractor deserves another try, and so does a timeout once the user allows more time.
        """
        if self.status == "resolved":
            return False
        if self.is_user_decision:
            return True
        has_more_time = seconds is not None and seconds > self.seconds
        if self.cause == "timeout" and has_more_time:
            return False
        return self.recipe.version == VERSION


class FailedAttempts:
    """The stored attempts: at most one for each attachment and rank of recipe.

    Change them only under the output folder's lock.
    """

    def __init__(self, root: Path) -> None:
        self._path = root / "setbacks.json"
        self._attempts = {_slot(attempt.item.attachment_key, attempt.recipe): attempt for attempt in self._read()}

    def get(self, key: str, recipe: Recipe) -> FailedAttempt | None:
        """Return the attempt on this attachment by a recipe of this rank, if there is one."""
        return self._attempts.get(_slot(key, recipe))

    def timeouts(self) -> dict[str, FailedAttempt]:
        """Return the latest timeout of each attachment by its key, newest first."""
        timeouts = [attempt for attempt in self._attempts.values() if attempt.cause == "timeout"]
        timeouts.sort(key=lambda attempt: attempt.last_at)
        latest = {attempt.item.attachment_key: attempt for attempt in timeouts}
        return dict(reversed(latest.items()))

    def note(self, setback: FailedAttempt) -> None:
        """Store an attempt that has just failed. The same file failing in the same way counts as a repeat."""
        time = now()
        attempt = replace(setback, first_at=time, last_at=time)
        earlier = self.get(attempt.item.attachment_key, attempt.recipe)
        if earlier and earlier.pdf_sha256 == attempt.pdf_sha256 and earlier.cause == attempt.cause:
            attempt = replace(attempt, occurrences=earlier.occurrences + 1, first_at=earlier.first_at)
            if not attempt.drawing_density:
                attempt = replace(attempt, drawing_density=earlier.drawing_density)
        self.put(attempt)

    def put(self, setback: FailedAttempt) -> None:
        """Store an attempt as it is, in place of any earlier one."""
        self._attempts[_slot(setback.item.attachment_key, setback.recipe)] = setback
        self._write()

    def keep_only(self, keys: set[str]) -> None:
        """Forget the attempts on other attachments. The user's decisions stay, as an item may leave the trash again."""
        kept = {
            slot: attempt
            for slot, attempt in self._attempts.items()
            if attempt.item.attachment_key in keys or attempt.is_user_decision
        }
        if len(kept) < len(self._attempts):
            self._attempts = kept
            self._write()

    def _write(self) -> None:
        attempts = [asdict(attempt) for attempt in self._attempts.values()]
        record = {"format_version": FORMAT_VERSION, "setbacks": attempts}
        write_atomically(self._path, json.dumps(record, indent=1).encode("utf-8"))

    def _read(self) -> list[FailedAttempt]:
        """Return the stored attempts. A damaged file gives none, which costs only the time of trying them again."""
        attempts = []
        try:
            record = json.loads(retry_while_locked(self._path.read_bytes))
            refuse_newer(record, FORMAT_VERSION)
            for fields in record["setbacks"]:
                fields["item"] = Item(**fields["item"])
                fields["recipe"] = Recipe(**fields["recipe"])
                attempts.append(FailedAttempt(**fields))
        except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
            return []
        return attempts


def _slot(key: str, recipe: Recipe) -> tuple[str, tuple[bool, int]]:
    """Return what an attempt is kept under. Recipes that differ only in version or language share a slot."""
    return key, recipe.rank
