"""UTF-8 in every pipe. On Windows, Python would use a code page there, which lacks most of the world's letters."""

import io
import os
import sys

_ENCODING_VARIABLE = "PYTHONIOENCODING"
_UNWRITABLE = "backslashreplace"
"""A character that cannot be written must not stop a run."""


def print_in_utf8() -> None:
    """Have this process write UTF-8 to pipes and files. A terminal keeps its encoding, and so does a chosen one."""
    is_chosen = bool(os.environ.get(_ENCODING_VARIABLE))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if is_chosen or stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors=_UNWRITABLE)


def utf8_environment() -> dict[str, str]:
    """Return the variables for a Python child whose output is read as UTF-8."""
    return os.environ | {_ENCODING_VARIABLE: f"utf-8:{_UNWRITABLE}"}
