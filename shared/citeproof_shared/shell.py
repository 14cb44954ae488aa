"""Commands that are printed for a person to paste."""

import os
import re
import shlex
import sysconfig
from pathlib import Path


def installed_program(name: str) -> Path | None:
    """Its full path, which works whether or not this environment is active."""
    path = Path(sysconfig.get_path("scripts"), f"{name}.exe" if os.name == "nt" else name)
    return path if path.is_file() else None


def command_line(*words: str | Path) -> str:
    """For this system's shell. On Windows, double quotes serve both cmd and PowerShell."""
    if os.name != "nt":
        return shlex.join(map(str, words))
    return " ".join(word if re.fullmatch(r"[\w./\\:=-]+", word) else f'"{word}"' for word in map(str, words))
