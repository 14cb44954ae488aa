"""What every method of the API stands on: the folder of reviews, the library, and the running tool's name."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import wraps
from typing import ParamSpec, TypeVar, cast

from citeproof.doi_registry import Registry
from citeproof.library import Library
from citeproof.model.results import Result
from citeproof.store.history import Author
from citeproof.store.home import Home
from citeproof.store.review_file import Reader, ReviewFile
from citeproof_shared import __version__
from citeproof_shared.validation import checked

P = ParamSpec("P")
R = TypeVar("R", bound=Result)

_running_tool: ContextVar[str] = ContextVar("running_tool", default="")


def tool(method: Callable[P, R]) -> Callable[P, R]:
    """Make a method behave as a tool: its arguments are validated, and its result begins with `"ok": True`."""
    validated = checked(method)

    @wraps(method)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        token = _running_tool.set(method.__name__)
        try:
            return cast(R, {"ok": True, **validated(*args, **kwargs)})
        finally:
            _running_tool.reset(token)

    return call


def python_author() -> Author:
    """Return how the history names a change that a program makes."""
    return Author(_running_tool.get(), f"citeproof {__version__} (Python)", "python")


@dataclass(frozen=True)
class Workspace:
    """Where reviews are kept, and what their quotes and DOIs are checked against."""

    home: Home
    library: Library = field(default_factory=Library)
    registry: Registry = field(default_factory=Registry)


class ReviewBase:
    """The state that the groups of a review's methods share."""

    def __init__(self, workspace: Workspace, review_id: str) -> None:
        self._workspace = workspace
        self.review_id = review_id
        """The id that the tools and the commands take."""

    @property
    def _library(self) -> Library:
        return self._workspace.library

    def _file(self) -> ReviewFile:
        return self._workspace.home.review(self.review_id)

    def _reading(self) -> AbstractContextManager[Reader]:
        return self._file().reading()
