"""Let long work say how far it has come. A server passes that on to its client; elsewhere nobody listens."""

from collections.abc import Collection, Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")


@dataclass
class Progress:
    """What a call is doing at this moment, in words for the user."""

    doing: str


current_progress: ContextVar[Progress | None] = ContextVar("current_progress", default=None)


def announce(doing: str) -> None:
    """Say what the running call does from now on."""
    progress = current_progress.get()
    if progress:
        progress.doing = doing


def counted(items: Collection[T], doing: str) -> Iterator[T]:
    """Yield the items, and announce each, as in "Checking quotes: 3 of 40"."""
    for number, item in enumerate(items, 1):
        announce(f"{doing}: {number} of {len(items)}")
        yield item
