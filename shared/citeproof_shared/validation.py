"""Check a call's arguments against its signature, with the same refusals for a Python caller and an MCP client."""

import inspect
from collections.abc import Callable, Collection, Mapping
from functools import cache, wraps
from typing import Annotated, Any, ParamSpec, TypeVar, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from citeproof_shared.errors import UserError

P = ParamSpec("P")
R = TypeVar("R")

_MOST_PROBLEMS = 10
_LONGEST_NAME = 80
# With a limit on its length, pydantic reads every text, and so refuses half a surrogate pair before SQLite does.
_CONFIG = ConfigDict(str_max_length=2**31 - 1)


def checked(method: Callable[P, R]) -> Callable[P, R]:
    """Make a method validate and normalize its arguments by their annotations.

    An argument that is None counts as left out. A bad one raises a `UserError` with the code `invalid_<argument>`.
    """

    @wraps(method)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        owner, *positional = args
        run: Callable[..., R] = method
        return run(owner, **_validated(method, positional, kwargs))

    return call


def parameters_of(method: Callable[..., object]) -> list[inspect.Parameter]:
    """Return a method's parameters, without `self`."""
    parameters = inspect.signature(method).parameters.values()
    return [parameter for parameter in parameters if parameter.name != "self"]


def _validated(method: Callable[..., object], positional: list[object], named: Mapping[str, object]) -> dict[str, Any]:
    model = _model_of(method)
    try:
        given = _signature_of(method).bind_partial(*positional).arguments
    except TypeError as error:
        raise UserError("invalid_input", f"Give the arguments of {method.__name__} by name.") from error
    if repeated := given.keys() & named.keys():
        raise UserError("invalid_input", f"{', '.join(sorted(repeated))} is given twice. Give it once, by name.")
    given = {name: _as_plain(value) for name, value in (*given.items(), *named.items())}
    if refusal := refuse_unfit(method.__name__, given, model.model_fields, _switches_of(model)):
        raise refusal
    present = {name: value for name, value in given.items() if value is not None}
    try:
        return vars(model.model_validate(present))
    except ValidationError as error:
        raise describe_invalid(error) from None


def _as_plain(value: Any) -> object:
    """Return a value as JSON would have it: tuples as lists, and the numbers of numpy and pandas as Python's."""
    if isinstance(value, list | tuple):
        return [_as_plain(item) for item in value]
    if isinstance(value, dict):
        return {key: _as_plain(item) for key, item in value.items()}
    if not hasattr(value, "dtype") or value.shape:
        return value
    # By way of its text, a 32-bit 0.94 stays 0.94.
    return float(str(value)) if value.dtype.kind == "f" else value.item()


@cache
def _signature_of(method: Callable[..., object]) -> inspect.Signature:
    return inspect.Signature(parameters_of(method))


@cache
def _model_of(method: Callable[..., object]) -> type[BaseModel]:
    """Build the validator at a method's first call, so that importing it stays cheap."""
    fields: dict[str, Any] = {}
    for parameter in parameters_of(method):
        default = ... if parameter.default is parameter.empty else parameter.default
        fields[parameter.name] = (parameter.annotation, default)
    return create_model(method.__name__, __config__=_CONFIG, **fields)


@cache
def _switches_of(model: type[BaseModel]) -> list[str]:
    """Return the arguments that take true or false."""
    return [name for name, field in model.model_fields.items() if _is_boolean(field.annotation)]


def _is_boolean(annotation: object) -> bool:
    if get_origin(annotation) is Annotated:
        return _is_boolean(get_args(annotation)[0])
    return annotation is bool or any(map(_is_boolean, get_args(annotation)))


def refuse_unfit(
    tool: str, arguments: Mapping[str, object], known: Collection[str], switches: Collection[str]
) -> UserError | None:
    """Return the refusal of what pydantic would let through: it drops unknown arguments and takes `true` for 1."""
    unknown = [name[:_LONGEST_NAME] for name in arguments if name not in known]
    if unknown:
        listed = ", ".join(unknown[:_MOST_PROBLEMS])
        return UserError("invalid_input", f"Unknown argument {listed}. {tool} takes: {', '.join(known)}.")
    for name, value in arguments.items():
        if isinstance(value, bool) and name not in switches:
            return UserError(f"invalid_{name}", f"{name} cannot be true or false.")
    return None


def describe_invalid(error: ValidationError) -> UserError:
    """Turn pydantic's findings into one refusal, which names the arguments but repeats none of their values."""
    problems = error.errors(include_input=False)
    sentences = [f"{_place(problem['loc'])}: {problem['msg']}." for problem in problems[:_MOST_PROBLEMS]]
    first_argument = problems[0]["loc"][0]
    return UserError(f"invalid_{first_argument}", " ".join(sentences))


def _place(steps: tuple[int | str, ...]) -> str:
    """Write where a value stands, such as `decisions[3].stage`."""
    place = ""
    for step in steps:
        place += f"[{step}]" if isinstance(step, int) else f".{step[:_LONGEST_NAME]}"
    return place.lstrip(".")
