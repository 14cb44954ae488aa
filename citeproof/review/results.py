"""Lists that fit a client, and that say when there is more."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import TypeVar

from citeproof.model.results import Page

MAX_LISTED = 200
T = TypeVar("T")


class Cap:
    """Cuts the lists of one result, and remembers whether it had to. `Cap(None)` cuts nothing."""

    def __init__(self, most: int | None = MAX_LISTED) -> None:
        self._most = most
        self.truncated = False

    def __call__(self, items: Sequence[T]) -> list[T]:
        shown = list(items[: self._most])
        self.truncated |= len(shown) < len(items)
        return shown

    def counts(self, counts: Mapping[str, int]) -> dict[str, int]:
        """Return the first of these counts, as many as a list may have."""
        shown = dict(islice(counts.items(), self._most))
        self.truncated |= len(shown) < len(counts)
        return shown


def paging(offset: int, count: int, total: int) -> Page:
    """Say whether a list goes on after this page of it, and at which offset."""
    end = offset + count
    if end < total:
        return {"truncated": True, "next_offset": end}
    return {"truncated": False, "next_offset": None}
