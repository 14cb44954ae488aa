"""A limit on heavy work that a client can ask for."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from citeproof_shared.errors import UserError


class Cooldown:
    """Allows one piece of work at a time, and so many seconds from each start to the next."""

    def __init__(self, seconds: float, code: str) -> None:
        self._seconds = seconds
        self._code = code
        self._running = threading.Lock()
        self._free_at = 0.0

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Let the block run, or raise a `UserError` with this cooldown's code."""
        if not self._running.acquire(blocking=False):
            raise UserError(self._code, "Another is still running. Wait for it.")
        try:
            seconds_left = self._free_at - time.monotonic()
            if seconds_left > 0:
                raise UserError(self._code, f"Wait {seconds_left:.0f} seconds before the next.")
            self._free_at = time.monotonic() + self._seconds
            yield
        finally:
            self._running.release()
