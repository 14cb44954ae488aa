"""Commands that are printed for a person to paste."""

import os
import re
import shlex
import sysconfig
from pathlib import Path

_NEEDS_NO_QUOTES_ON_WINDOWS = re.compile(r"[\w./\\:=-]+")


def installed_program(name: str) -> Path | None:
    """Return the full path of a program in this environment, which works whether or not that is active."""
    file_name = f"{name}.exe" if os.name == "nt" else name
    path = Path(sysconfig.get_path("scripts"), file_name)
    return path if path.is_file() else None


def command_line(*words: str | Path) -> str:
    """Join the words into a command, quoted for this system's shell."""
    quote = _quote_for_windows if os.name == "nt" else shlex.quote
    return " ".join(quote(str(word)) for word in words)


def _quote_for_windows(word: str) -> str:
    """Put the word in double quotes if it needs any. They serve both cmd and PowerShell."""
    is_plain = _NEEDS_NO_QUOTES_ON_WINDOWS.fullmatch(word) and word != "--"  # PowerShell can swallow a bare `--`.
    return word if is_plain else f'"{word}"'
