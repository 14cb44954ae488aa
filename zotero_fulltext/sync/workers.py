"""Convert PDFs in worker processes, so that one bad file can neither crash nor stall a run."""

import faulthandler
import gc
import os
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from multiprocessing.connection import Connection, wait

from citeproof_shared.errors import UserError
from zotero_fulltext.subprocesses import Child
from zotero_fulltext.sync.jobs import Job, Outcome, run
from zotero_fulltext.text.store import ConversionStore

Finished = Generator[tuple[Job, Outcome], None, None]
_Message = tuple[bool, Outcome] | Exception
"""Whether the job is done, and its outcome so far."""


def run_jobs(
    jobs: Sequence[Job], store: ConversionStore, count: int, tick: Callable[[], None] = lambda: None
) -> Finished:
    """Yield each job as it finishes; its text is then in the store. `tick` is called at least once a second.

    A crash may come from want of memory beside the other workers, so that job is tried once more, alone.
    """
    crashed = []
    with closing(_pooled(jobs, store, count, tick)) as together:
        for job, outcome in together:
            if outcome.failure == "crashed":
                crashed.append(job)
            else:
                yield job, outcome
    yield from _pooled(crashed, store, 1, tick)


def _pooled(jobs: Sequence[Job], store: ConversionStore, count: int, tick: Callable[[], None]) -> Finished:
    waiting = list(reversed(jobs))
    # Windows cannot wait on more than about 60 pipes at once.
    workers = [_Worker(store) for _ in range(min(count, len(jobs), 60))]
    try:
        for worker in workers:
            worker.give(waiting.pop())
        while busy := {worker.child.pipe: (worker, worker.job) for worker in workers if worker.job}:
            tick()
            ready = wait(list(busy), 1)
            for worker, job in (pair for pipe, pair in busy.items() if pipe in ready):
                if outcome := worker.listen():
                    if waiting:
                        worker.give(waiting.pop())
                    yield job, outcome
    finally:
        for worker in workers:
            worker.child.stop()


class _Worker:
    """A process with a pipe of its own and one PDF at a time, so that its death names that PDF and harms no other."""

    def __init__(self, store: ConversionStore) -> None:
        self.job: Job | None = None
        self._store, self._so_far, self._given_at = store, Outcome(), 0.0
        self.child = Child(_serve, store)

    def give(self, job: Job) -> None:
        if not self.child.process.is_alive():
            self.child.stop()
            self.child = Child(_serve, self._store)
        self.job, self._so_far, self._given_at = job, Outcome(), time.monotonic()
        with suppress(OSError):  # If it has just died, `listen` will say so.
            self.child.pipe.send(job)

    def listen(self) -> Outcome | None:
        """The job's outcome, or None if this message only told of progress."""
        try:
            message: _Message = self.child.pipe.recv()
        except (EOFError, OSError):
            self.child.process.join(1)
            # The watchdog ends the process with 1.
            is_late = self.child.process.exitcode == 1 and 0 < self._so_far.seconds <= time.monotonic() - self._given_at
            self.child.stop()
            message = True, replace(self._so_far, failure="timeout" if is_late else "crashed")
        if isinstance(message, Exception):
            raise message
        is_done, self._so_far = message
        if is_done:
            self.job = None
        return self._so_far if is_done else None


def _serve(pipe: "Connection[_Message, Job]", store: ConversionStore) -> None:
    # A page is thousands of short-lived dicts with no cycles, which the collector would go through over and over.
    gc.disable()
    nowhere = os.open(os.devnull, os.O_WRONLY)

    def watch(so_far: Outcome) -> None:
        pipe.send((False, so_far))
        # A hang inside the PDF library stops every Python thread. This watchdog is not one.
        faulthandler.dump_traceback_later(so_far.seconds, exit=True, file=nowhere)

    while job := pipe.recv():
        try:
            reply: _Message = True, run(job, store, watch)
        except (OSError, UserError) as error:  # The output folder's fault, which ends the run.
            reply = error
        faulthandler.cancel_dump_traceback_later()
        pipe.send(reply)
        gc.collect(1)
