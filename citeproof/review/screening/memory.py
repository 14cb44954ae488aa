"""What a process remembers of a review between calls, so that a queue is quick however large the review is."""

import threading
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from citeproof.store.review_file import Reader

T = TypeVar("T")

RECORD_TABLES = ("imports", "duplicates")
"""The tables that decide which records a review has, and which of them are one paper."""


class Memory(Generic[T]):
    """Keeps the values that were last used. Threads may share it."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._values: dict[Hashable, T] = {}
        self._lock = threading.Lock()

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        """Return the value of this key, and make it if there is none."""
        return self.renew(key, lambda known: make() if known is None else known)

    def renew(self, key: Hashable, update: Callable[[T | None], T]) -> T:
        """Replace the key's value, or None, with what `update` makes of it. Other threads wait for that."""
        with self._lock:
            value = update(self._values.pop(key, None))
            self._values[key] = value
            if len(self._values) > self._most:
                del self._values[next(iter(self._values))]
            return value


def records_version(reader: Reader) -> str:
    """Return a key that changes with the records. It is a hash from the history, so no other records have it."""
    query = "select hash from history where id = (select max(id) from history where table_name in (?, ?))"
    return "".join(reader.column(query, *RECORD_TABLES))
