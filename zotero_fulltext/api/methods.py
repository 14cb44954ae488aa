"""The decorators that make a method of `Library` behave as its tool does."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from pydantic import BaseModel

from citeproof_shared.errors import UserError
from citeproof_shared.validation import checked
from zotero_fulltext.api.replies import check_response_size

P = ParamSpec("P")
Reply = TypeVar("Reply", bound=BaseModel)
Result = dict[str, Any]
"""A reply as plain JSON values. Its fields are those of the model that the method's annotation names."""

_DOCUMENTED_CODES = {"invalid_parent_key": "invalid_context_key", "invalid_confirm": "confirmation_required"}


def documented_code(error: UserError) -> str:
    """Return an error's code. Two arguments have a code of their own in place of `invalid_<argument>`."""
    return _DOCUMENTED_CODES.get(error.code, error.code)


def tool_method(method: Callable[P, BaseModel]) -> Callable[P, Result]:
    """Make a method validate its arguments, and return its reply as a plain dict."""
    run = checked(method)

    @wraps(method)
    def call(*args: P.args, **kwargs: P.kwargs) -> Result:
        try:
            reply = run(*args, **kwargs)
        except UserError as error:
            if error.code in _DOCUMENTED_CODES:
                raise UserError(documented_code(error), error.message) from None
            raise
        return reply.model_dump(mode="json")

    return call


def size_limited(method: Callable[P, Reply]) -> Callable[P, Reply]:
    """Make a method refuse a reply that is too large for an MCP client."""

    @wraps(method)
    def call(*args: P.args, **kwargs: P.kwargs) -> Reply:
        return check_response_size(method(*args, **kwargs))

    return call


def without_limits(method: Callable[P, Result]) -> Callable[P, Result]:
    """Return a tool's method as a command calls it.

    A terminal has room for more hits and more text than a reply to a client, so a command checks its own limits.
    """
    undecorated = inspect.unwrap(method)

    def call(*args: P.args, **kwargs: P.kwargs) -> Result:
        reply: BaseModel = undecorated(*args, **kwargs)
        return reply.model_dump(mode="json")

    return call
