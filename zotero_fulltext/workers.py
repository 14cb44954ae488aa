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
from collections.abc import Generator
from concurrent.futures import Future, as_completed
from dataclasses import dataclass
from pathlib import Path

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
    pdfs: dict[str, Path], store: ConversionStore, workers: int, timeout: float
) -> Generator[tuple[str, Outcome], None, None]:
    """Yield each PDF's key and outcome as it finishes. The text is then in the store."""
    if not pdfs:
        return
    from pebble import ProcessExpired, ProcessPool  # Workers import this module, and need no pool of their own.

    pool = ProcessPool(min(workers, len(pdfs)), initializer=_start_worker, context=multiprocessing.get_context("spawn"))
    try:
        jobs: dict[Future[Outcome], str] = {
            pool.schedule(_convert, [path, store, timeout], timeout=timeout): key for key, path in pdfs.items()
        }
        for job in as_completed(jobs):
            try:
                yield jobs[job], job.result()
            except TimeoutError:
                yield jobs[job], Outcome(failure="timeout")
            except ProcessExpired:
                yield jobs[job], Outcome(failure="crashed")
    finally:
        pool.stop()
        pool.join()


def _start_worker() -> None:
    os.dup2(2, 1)  # The PDF library prints, and stdout belongs to the results.
    gc.set_threshold(50_000)
    parent = multiprocessing.parent_process()
    if parent is None:
        return
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)

    def exit_with_parent() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()


def _convert(path: Path, store: ConversionStore, timeout: float) -> Outcome:
    try:
        # The bytes that are hashed are the bytes that are converted, even if the file changes meanwhile.
        pdf = path.read_bytes()
    except OSError as error:
        return Outcome(failure="missing" if isinstance(error, FileNotFoundError) else "unreadable")
    pdf_sha256 = hashlib.sha256(pdf).hexdigest()
    if store.find(pdf_sha256, FAST_RECIPE):
        return Outcome(pdf_sha256)
    from zotero_fulltext.extract.fast import convert  # Only workers load PyMuPDF.

    # A hang inside the PDF library stops every Python thread. This watchdog ends an orphaned worker all the same.
    faulthandler.dump_traceback_later(timeout + 30, exit=True, file=2)
    try:
        markdown, conversion = convert(pdf)
    except UnreadablePdf as error:
        return Outcome(failure=error.reason)
    except Exception:  # A fault of ours on one odd PDF must not cost the user the other papers.
        return Outcome(failure="crashed")
    finally:
        faulthandler.cancel_dump_traceback_later()
    store.save(pdf_sha256, FAST_RECIPE, markdown, conversion)
    return Outcome(pdf_sha256, converted=True)
