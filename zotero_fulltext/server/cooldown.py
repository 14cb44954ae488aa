"""A limit on heavy work that a client can ask for."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from citeproof_shared.errors import UserError


class Cooldown:
    """One at a time, and so many seconds from each start to the next."""

    def __init__(self, seconds: float, code: str) -> None:
        self._seconds, self._code = seconds, code
        self._running, self._free_at = threading.Lock(), 0.0

    @contextmanager
    def turn(self) -> Iterator[None]:
        if not self._running.acquire(blocking=False):
            raise UserError(self._code, "Another is still running. Wait for it.")
        try:
            if (wait := self._free_at - time.monotonic()) > 0:
                raise UserError(self._code, f"Wait {wait:.0f} seconds before the next.")
            self._free_at = time.monotonic() + self._seconds
            yield
        finally:
            self._running.release()
