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
from zotero_fulltext.sync.jobs import Job, JobFailure, Outcome, run
from zotero_fulltext.text.store import ConversionStore

JobResults = Generator[tuple[Job, Outcome], None, None]
_Message = tuple[bool, Outcome] | Exception
"""Whether the job is done, and its outcome so far; or an error that ends the run."""

_MOST_WORKERS = 60
"""Windows cannot wait on more than about 60 pipes at once."""
_TICK_SECONDS = 1
_SECONDS_TO_EXIT = 1
"""How long a worker whose pipe has closed may take to give its exit code."""
_WATCHDOG_EXIT_CODE = 1


def run_jobs(
    jobs: Sequence[Job], store: ConversionStore, count: int, tick: Callable[[], None] = lambda: None
) -> JobResults:
    """Run the jobs on `count` workers, and yield each as it finishes; its text is then in the store.

    `tick` is called at least once a second. A crash may come from want of memory beside the other workers, so that
    job is tried once more, alone.
    """
    crashed = []
    with closing(_run_in_pool(jobs, store, count, tick)) as results:
        for job, outcome in results:
            if outcome.failure == "crashed":
                crashed.append(job)
            else:
                yield job, outcome
    yield from _run_in_pool(crashed, store, 1, tick)


def _run_in_pool(jobs: Sequence[Job], store: ConversionStore, count: int, tick: Callable[[], None]) -> JobResults:
    waiting = list(reversed(jobs))
    workers = [_Worker(store) for _ in range(min(count, len(jobs), _MOST_WORKERS))]
    try:
        for worker in workers:
            worker.start_job(waiting.pop())
        while busy := [(worker, worker.job) for worker in workers if worker.job]:
            tick()
            ready = wait([worker.child.pipe for worker, _ in busy], _TICK_SECONDS)
            for worker, job in busy:
                if worker.child.pipe not in ready:
                    continue
                outcome = worker.receive()
                if outcome is None:
                    continue
                # The worker goes on while the caller deals with the outcome.
                if waiting:
                    worker.start_job(waiting.pop())
                yield job, outcome
    finally:
        for worker in workers:
            worker.child.stop()


class _Worker:
    """A process with a pipe of its own and one PDF at a time, so that its death names that PDF and harms no other."""

    def __init__(self, store: ConversionStore) -> None:
        self.job: Job | None = None
        self.child = Child(_serve, store)
        self._store = store
        self._so_far = Outcome()
        self._started_at = 0.0

    def start_job(self, job: Job) -> None:
        """Send a job to the process, or to a new one if that has died."""
        if not self.child.process.is_alive():
            self.child.stop()
            self.child = Child(_serve, self._store)
        self.job = job
        self._so_far = Outcome()
        self._started_at = time.monotonic()
        with suppress(OSError):  # If it has just died, `receive` will say so.
            self.child.pipe.send(job)

    def receive(self) -> Outcome | None:
        """Read one message. Return the job's outcome, or None if the message only told of progress."""
        try:
            message: _Message = self.child.pipe.recv()
        except (EOFError, OSError):
            outcome = replace(self._so_far, failure=self._why_it_died())
            self.child.stop()
            message = (True, outcome)
        if isinstance(message, Exception):
            raise message
        is_done, self._so_far = message
        if not is_done:
            return None
        self.job = None
        return self._so_far

    def _why_it_died(self) -> JobFailure:
        process = self.child.process
        process.join(_SECONDS_TO_EXIT)
        elapsed = time.monotonic() - self._started_at
        is_past_limit = 0 < self._so_far.seconds <= elapsed
        if is_past_limit and process.exitcode == _WATCHDOG_EXIT_CODE:
            return "timeout"
        return "crashed"


def _serve(pipe: "Connection[_Message, Job]", store: ConversionStore) -> None:
    """Carry out the jobs that come down the pipe. This runs in the worker process."""
    # A page is thousands of short-lived dicts with no cycles, which the collector would go through over and over.
    gc.disable()
    null_device = os.open(os.devnull, os.O_WRONLY)

    def restart_watchdog(so_far: Outcome) -> None:
        pipe.send((False, so_far))
        # A hang inside the PDF library stops every Python thread. This watchdog is not one.
        faulthandler.dump_traceback_later(so_far.seconds, exit=True, file=null_device)

    while job := pipe.recv():
        try:
            reply: _Message = (True, run(job, store, restart_watchdog))
        except (OSError, UserError) as error:  # This is the output folder's fault, which ends the run.
            reply = error
        faulthandler.cancel_dump_traceback_later()
        pipe.send(reply)
        gc.collect(1)
