"""Child processes for work on PDFs, which can crash or hang, and which no two threads may do at once."""

import ctypes
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, TypeVar, cast

T = TypeVar("T")
_PR_SET_PDEATHSIG, _SECONDS_TO_END = 1, 60


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Child:
    """A process that runs `serve(pipe, *arguments)`. It does not outlive the thread that made it."""

    def __init__(self, serve: Callable[..., None], *arguments: object) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_run, args=(serve, theirs, *arguments), daemon=True)
        self.process.start()
        theirs.close()

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


class ChildFailed(Exception):
    """Its message is `timeout`, `crashed`, or the name of the exception that was raised."""


class SubprocessRunner:
    """Calls functions in a child, which is started when needed and replaced when it hangs or dies. For one thread."""

    def __init__(self) -> None:
        self._child: Child | None = None

    def call(self, seconds: float, function: Callable[..., T], *arguments: object) -> T:
        child, self._child = self._child or Child(_answer_calls), None
        failure, result = "crashed", None
        try:
            with suppress(EOFError, OSError):
                child.pipe.send((function, arguments))
                failure, result = child.pipe.recv() if child.pipe.poll(seconds) else ("timeout", None)
                self._child = None if failure == "timeout" else child
        finally:
            if self._child is None:
                _end_with_its_children(child)
        if failure:
            raise ChildFailed(failure)
        return cast(T, result)

    def close(self) -> None:
        """The child is let end by itself, because marker stops its model server only then."""
        if child := self._child:
            self._child = None
            child.pipe.close()
            child.process.join(_SECONDS_TO_END)
            child.stop()


def _end_with_its_children(child: Child) -> None:
    import psutil

    with suppress(psutil.Error):
        for process in psutil.Process(child.process.pid).children(recursive=True):
            process.terminate()
    child.stop()


def _answer_calls(pipe: "Connection[Any, Any]") -> None:
    while True:
        function, arguments = pipe.recv()
        try:
            reply = "", function(*arguments)
        except Exception as error:
            print(f"{function.__name__} failed: {error!r}", file=sys.stderr)
            reply = type(error).__name__, None
        pipe.send(reply)


def _run(serve: Callable[..., None], *arguments: object) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)  # The PDF library prints, and stdout belongs to the results.
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        serve(*arguments)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
