"""Convert PDFs in worker processes, so that one bad file can neither crash nor stall a run."""

import ctypes
import faulthandler
import gc
import hashlib
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from pathlib import Path

from citeproof_shared.errors import UserError
from zotero_fulltext.conversions import ConversionStore
from zotero_fulltext.extract import FAST_RECIPE, UnreadablePdf

_PR_SET_PDEATHSIG = 1


@dataclass(frozen=True)
class Outcome:
    pdf_sha256: str = ""
    converted: bool = False
    """False when an earlier conversion of the same bytes was found."""
    failure: str = ""


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def convert_all(
    pdfs: dict[str, Path], store: ConversionStore, count: int, timeout: float
) -> Generator[tuple[str, Outcome], None, None]:
    """Yield each PDF's key and outcome as it finishes. The text is then in the store."""
    waiting = list(reversed(pdfs.items()))
    # Windows cannot wait on more than about 60 pipes at once.
    workers = [_Worker(store, timeout) for _ in range(min(count, len(pdfs), 60))]
    try:
        for worker in workers:
            worker.give(*waiting.pop())
        while busy := {worker.pipe: worker for worker in workers if worker.key}:
            ready = wait(list(busy))
            for worker in (worker for pipe, worker in busy.items() if pipe in ready):
                finished = worker.take()
                if waiting:
                    worker.give(*waiting.pop())
                yield finished
    finally:
        for worker in workers:
            worker.stop()


class _Worker:
    """A process with a pipe of its own and one PDF at a time, so that its death names that PDF and harms no other."""

    def __init__(self, store: ConversionStore, timeout: float) -> None:
        self.key = ""
        self._store, self._timeout, self._given_at = store, timeout, 0.0
        self._start()

    def give(self, key: str, path: Path) -> None:
        if not self._process.is_alive():
            self.stop()
            self._start()
        self.key, self._given_at = key, time.monotonic()
        with suppress(OSError):  # If it has just died, `take` will say so.
            self.pipe.send(path)

    def take(self) -> tuple[str, Outcome]:
        key, self.key = self.key, ""
        try:
            reply = self.pipe.recv()
        except (EOFError, OSError):
            self.stop()
            return key, Outcome(failure="timeout" if time.monotonic() - self._given_at >= self._timeout else "crashed")
        if isinstance(reply, Exception):
            raise reply
        return key, reply

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, self._store, self._timeout), daemon=True)
        self._process.start()
        theirs.close()


def _serve(pipe: "Connection[Outcome | Exception, Path]", store: ConversionStore, timeout: float) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)  # The PDF library prints, and stdout belongs to the results.
    gc.set_threshold(50_000)
    _end_with_parent()
    nowhere = os.open(os.devnull, os.O_WRONLY)
    with suppress(EOFError, ConnectionError):
        while path := pipe.recv():
            # A hang inside the PDF library stops every Python thread. This watchdog is not one.
            faulthandler.dump_traceback_later(timeout, exit=True, file=nowhere)
            try:
                reply: Outcome | Exception = _convert(path, store)
            except (OSError, UserError) as error:  # The output folder's fault, which ends the run.
                reply = error
            faulthandler.cancel_dump_traceback_later()
            pipe.send(reply)


def _end_with_parent() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _convert(path: Path, store: ConversionStore) -> Outcome:
    try:
        # The bytes that are hashed are the bytes that are converted, even if the file changes meanwhile.
        pdf = path.read_bytes()
    except OSError as error:
        return Outcome(failure="missing" if isinstance(error, FileNotFoundError) else "unreadable")
    pdf_sha256 = hashlib.sha256(pdf).hexdigest()
    if store.find(pdf_sha256, FAST_RECIPE):
        return Outcome(pdf_sha256)
    from zotero_fulltext.extract.fast import convert  # Only workers load PyMuPDF.

    try:
        markdown, conversion = convert(pdf)
    except UnreadablePdf as error:
        return Outcome(failure=error.reason)
    except Exception as error:  # A fault of ours on one odd PDF must not cost the user the other papers.
        print(f"{path.name!r} could not be converted: {error!r}", file=sys.stderr)
        return Outcome(failure="crashed")
    store.save(pdf_sha256, FAST_RECIPE, markdown, conversion)
    return Outcome(pdf_sha256, converted=True)
