"""Child processes for work on PDFs, which can crash or hang, and which no two threads may do at once."""

import ctypes
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from multiprocessing.connection import Connection
from types import ModuleType
from typing import Any, TypeVar

from citeproof_shared.streams import print_in_utf8

T = TypeVar("T")

_PR_SET_PDEATHSIG = 1
"""The option of Linux's `prctl` that names a signal for a process to get when its parent dies."""
_SECONDS_TO_END = 60
_MAIN_MODULE_LOCK = threading.Lock()


def available_cores() -> int:
    """Return the number of cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Child:
    """A process that runs `serve(pipe, *arguments)`. It does not outlive the thread that made it.

    It imports the program's main script only with `needs_script`, or if that script defines `serve`. So a script that
    uses the library needs no `if __name__ == "__main__":` guard.
    """

    def __init__(self, serve: Callable[..., None], *arguments: object, needs_script: bool = False) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, childs_end = context.Pipe()
        self.process = context.Process(target=_run, args=(serve, childs_end, *arguments), daemon=True)
        self.has_script = needs_script or _is_from_script(serve)
        with _MAIN_MODULE_LOCK, nullcontext() if self.has_script else _script_hidden():
            self.process.start()
        childs_end.close()

    def stop(self) -> None:
        """Kill the process, and wait until it is gone."""
        self.process.kill()
        self.process.join()
        self.pipe.close()


class ChildFailed(Exception):
    """A call in a child failed. The message is `timeout`, `crashed`, or the name of the exception that was raised."""


class SubprocessRunner:
    """Calls functions in a child, which is started when needed and replaced when it hangs or dies. For one thread."""

    def __init__(self) -> None:
        self._child: Child | None = None

    def call(self, seconds: float, function: Callable[..., T], *arguments: object) -> T:
        """Return the function's result, or raise `ChildFailed`."""
        child = self._take_child(needs_script=_is_from_script(function))
        result: T
        try:
            child.pipe.send((function, arguments))
            if not child.pipe.poll(seconds):
                raise ChildFailed("timeout")
            exception_name, result = child.pipe.recv()
            self._child = child  # It has answered, so it can take the next call.
        except (EOFError, OSError):
            raise ChildFailed("crashed") from None
        finally:
            if self._child is None:
                _end_with_its_children(child)
        if exception_name:
            raise ChildFailed(exception_name)
        return result

    def close(self) -> None:
        """Let the child end by itself, because marker stops its model server only then."""
        child = self._child
        if child is None:
            return
        self._child = None
        child.pipe.close()
        child.process.join(_SECONDS_TO_END)
        child.stop()

    def _take_child(self, *, needs_script: bool) -> Child:
        """Return the waiting child, or a new one. The runner no longer holds it."""
        if self._child and needs_script and not self._child.has_script:
            self.close()
        child = self._child or Child(_answer_calls, needs_script=needs_script)
        self._child = None
        return child


def _is_from_script(function: object) -> bool:
    return getattr(function, "__module__", None) == "__main__"


@contextmanager
def _script_hidden() -> Iterator[None]:
    """Keep multiprocessing from running the main script again in a process that starts meanwhile.

    It has no option for that, but looks the script up in `__main__`, and does without if no file is named there.
    """
    main = sys.modules["__main__"]
    without_file = ModuleType("__main__")
    vars(without_file).update(vars(main), __file__=None, __spec__=None)
    sys.modules["__main__"] = without_file
    try:
        yield
    finally:
        sys.modules["__main__"] = main


def _end_with_its_children(child: Child) -> None:
    import psutil

    with suppress(psutil.Error):
        for process in psutil.Process(child.process.pid).children(recursive=True):
            process.terminate()
    child.stop()


def _answer_calls(pipe: "Connection[Any, Any]") -> None:
    """Answer each call with the name of the exception that it raised, or an empty one, and its result."""
    while True:
        function, arguments = pipe.recv()
        try:
            reply = "", function(*arguments)
        except Exception as error:
            print(f"{function.__name__} failed: {error!r}", file=sys.stderr)
            reply = type(error).__name__, None
        pipe.send(reply)


def _run(serve: Callable[..., None], *arguments: object) -> None:
    """Set up a new child, and let it serve until its pipe is closed. Ctrl+C is the parent's to handle."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)  # The PDF library prints, and stdout belongs to the results.
    print_in_utf8()
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        serve(*arguments)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
