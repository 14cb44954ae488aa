"""Run a server's calls in the order in which they were sent, and keep the replies that are not yet handed over."""

import asyncio
import secrets
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from mcp_types import CallToolResult

from citeproof_shared.progress import Progress, current_progress

HAND_BACK_SECONDS = 45
"""Claude Desktop ends a call after as little as 60 seconds."""
PATIENCE_SECONDS = 3
"""A slow write holds up later calls until this long after it was sent."""

_FIRST_PROGRESS_SECONDS = 0.2
_PROGRESS_SECONDS = 1
_MOST_KEPT = 50

Work = Callable[["Call"], Awaitable[list[CallToolResult]]]
"""A function that does a call's work, and returns its reply in one part or more."""


@dataclass(eq=False)
class Call:
    """One call of a tool. It is a task of its own, so that it can outlast the request that began it."""

    tool: str
    subject: object = None
    """What it works on, such as a review's id. None is everything."""
    writes: bool = False
    is_slow: bool = False
    id: str = field(default_factory=lambda: secrets.token_hex(4))
    sent_at: float = field(default_factory=time.monotonic)
    progress: Progress = field(default_factory=lambda: Progress("Waiting for an earlier call"))
    task: asyncio.Task[list[CallToolResult]] = field(init=False)

    @property
    def seconds(self) -> float:
        """How long ago it was sent."""
        return time.monotonic() - self.sent_at

    async def wait(self, report: Callable[[float, str], Awaitable[None]], *, may_hand_back: bool) -> bool:
        """Wait for the reply, reporting the seconds so far and what is being done. Return whether it is ready."""
        deadline = time.monotonic() + HAND_BACK_SECONDS
        await asyncio.wait([self.task], timeout=_FIRST_PROGRESS_SECONDS)
        while not self.task.done():
            if may_hand_back and time.monotonic() > deadline:
                return False
            await report(round(self.seconds, 2), self.progress.doing)
            await asyncio.wait([self.task], timeout=_PROGRESS_SECONDS)
        return True


class Calls:
    """The calls of one server. Each starts once the writes on its subject that were sent before it have ended."""

    def __init__(self) -> None:
        self._running: list[Call] = []
        self._kept: dict[str, Call] = {}

    def start(self, call: Call, work: Work) -> None:
        """Give a call its place in the order. Nothing is awaited here, so no later call can overtake it."""
        earlier = [other for other in self._running if other.writes and _share_subject(other, call)]
        call.task = asyncio.create_task(_in_turn(call, earlier, work))
        self._running.append(call)
        call.task.add_done_callback(lambda _: self._running.remove(call))

    def keep(self, call: Call) -> None:
        """Keep a call's reply for a later request, and forget the finished one that was asked for longest ago."""
        self._kept.pop(call.id, None)
        self._kept[call.id] = call
        finished = [kept for kept in self._kept.values() if kept.task.done()]
        if len(finished) > _MOST_KEPT:
            del self._kept[finished[0].id]

    def kept(self, call_id: str) -> Call | None:
        """Return the call with this id, if it is still kept."""
        return self._kept.get(call_id)

    async def finish_writes(self) -> None:
        """Wait for every write that was received, so that none is lost when the client leaves."""
        writes = [call.task for call in self._running if call.writes]
        if writes:
            await asyncio.wait(writes)


def _share_subject(one: Call, other: Call) -> bool:
    return one.subject is None or other.subject is None or one.subject == other.subject


async def _in_turn(call: Call, earlier: list[Call], work: Work) -> list[CallToolResult]:
    # By the time the latest has ended, the others mostly have too.
    while earlier:
        write = earlier.pop()
        if not write.task.done():
            patience = PATIENCE_SECONDS - write.seconds if write.is_slow else None
            await asyncio.wait([write.task], timeout=patience)
    call.progress.doing = f"Running {call.tool}"
    current_progress.set(call.progress)
    return await work(call)
