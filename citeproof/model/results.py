"""What the results of all tools have in common."""

from typing import Literal, NotRequired, TypedDict


class Result(TypedDict):
    """The result of a tool. `ok` is added on the way out, so a result that is part of another lacks it."""

    ok: NotRequired[Literal[True]]


class Page(TypedDict):
    """Whether a list goes on, and where."""

    truncated: bool
    next_offset: int | None
