"""Lists that fit a client, and that say when there is more."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import TypeVar

from citeproof.store.history import Row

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
        shown = dict(islice(counts.items(), self._most))
        self.truncated |= len(shown) < len(counts)
        return shown


def paging(offset: int, count: int, total: int) -> Row:
    more = offset + count < total
    return {"truncated": more, "next_offset": offset + count if more else None}


def applying(messages: Mapping[str, object]) -> list[str]:
    """The messages whose condition holds."""
    return [message for message, holds in messages.items() if holds]
