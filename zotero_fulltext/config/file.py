"""Read a config file as people save it."""

import difflib
import json
import re
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from citeproof_shared.errors import UserError
from citeproof_shared.files import read_user_text
from zotero_fulltext.config.settings import Config

_MAX_BYTES = 1_000_000
_OWN_KEYS = Config.model_fields.keys() - {"folders"}
"""Many other programs have a key `folders`."""
# A Windows path holds no double quote, so its string ends at the first one even after a backslash.
_WINDOWS_STRING = re.compile(
    r"""
    (?<!\\)"(
        (?: [A-Za-z]:           # "C:\Zotero"
          | ~ | \.{1,2}         # "~\Zotero", "..\Zotero"
          | %\w+%               # "%USERPROFILE%\Zotero"
          | \\?(?=\\\w)         # "\\server\share", "\Zotero"
        )
        \\[^"\n]*
    )"
    """,
    re.VERBOSE,
)
_TRAILING_COMMA = re.compile(r",\s*[}\]]")
_ESCAPED_PROPERLY = re.compile(r"(?:[^\\]|\\\\|\\/|\\u[0-9a-fA-F]{4})*")


def uses_our_keys(path: Path) -> bool:
    """Return whether the file is a config of ours, even one that is not valid JSON."""
    try:
        text = read_user_text(path, _MAX_BYTES)
    except (OSError, ValueError):
        return False
    try:
        content = json.loads(text)
    except (ValueError, RecursionError):
        return any(f'"{key}"' in text for key in _OWN_KEYS)
    return isinstance(content, dict) and not _OWN_KEYS.isdisjoint(content)


def read_config(path: Path) -> Config:
    """Return the settings in a config file, or raise a UserError that says how to fix it."""
    try:
        typed = read_user_text(path, _MAX_BYTES)
        text = _WINDOWS_STRING.sub(_with_doubled_backslashes, typed)
        content = json.loads(text, object_pairs_hook=_refuse_repeated_keys)
    except OSError as error:
        raise _refusal(path, f"it cannot be read ({error.strerror}). Check the path.") from error
    except json.JSONDecodeError as error:
        raise _refusal(path, f"line {error.lineno}, column {error.colno} is not JSON. {_json_advice(error)}") from error
    except (ValueError, RecursionError) as error:
        raise _refusal(path, str(error)) from error
    if not isinstance(content, dict):
        raise _refusal(path, 'it must hold one object: {"zotero_data_directory": "...", "output_root": "..."}')
    try:
        return Config.model_validate(content, context=path.parent)
    except ValidationError as error:
        raise _refusal(path, " ".join(map(_key_advice, error.errors()))) from error


def _refusal(path: Path, reason: str) -> UserError:
    return UserError("config_unavailable", f"The config file {path} cannot be used: {reason}")


def _with_doubled_backslashes(string: re.Match[str]) -> str:
    """Return a Windows path as a JSON string, unless it already is a proper one."""
    path = string[1]
    return string[0] if _ESCAPED_PROPERLY.fullmatch(path) else json.dumps(path)


def _refuse_repeated_keys(pairs: list[tuple[str, object]]) -> dict[str, object]:
    keys = [key for key, _ in pairs]
    for key in keys:
        if keys.count(key) > 1:
            raise ValueError(f"the key {key} is given twice. Keep one.")
    return dict(pairs)


def _json_advice(error: json.JSONDecodeError) -> str:
    """Return how to fix the slip at which the JSON parser stopped."""
    before = error.doc[: error.pos].rstrip()
    here = error.doc[error.pos :]
    if not before and not here.startswith(("{", "/", "#")):
        return "The file must start with {, and hold nothing but the settings."
    if "escape" in error.msg:
        return "Write each backslash in a path as / or \\\\."
    if here.startswith(("/", "#")):
        return "Remove the comment."
    if here.startswith(("'", "“", "”", "‘", "’")):
        return "Use straight double quotes."
    # The parser stops at the comma or after it, depending on the version of Python.
    if _TRAILING_COMMA.match(here) or _TRAILING_COMMA.match(before[-1:] + here):
        return "Remove the comma after the last entry."
    return f"{error.msg}."


def _key_advice(error: ErrorDetails) -> str:
    """Return how to fix a key that failed validation."""
    key = ".".join(map(str, error["loc"]))
    if error["type"] == "extra_forbidden":
        is_nested = "." in key
        similar = [] if is_nested else difflib.get_close_matches(key.lower(), Config.model_fields, n=1)
        remedy = f"did you mean {similar[0]}?" if similar else "remove it."
        return f"The key {key!r} is unknown; {remedy}"
    if error["type"] == "missing":
        return f"The key {key} is missing; add it."
    if error["type"] == "value_error":
        return f"{key} {error['ctx']['error']}."
    return f"{key} is wrong: {error['msg'].replace('tuple', 'list')}."
