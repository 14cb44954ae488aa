"""Commands that are printed for a person to paste."""

import os
import re
import shlex
from pathlib import Path


def command_line(*words: str | Path) -> str:
    """For this system's shell. On Windows, double quotes serve both cmd and PowerShell."""
    if os.name != "nt":
        return shlex.join(map(str, words))
    return " ".join(word if re.fullmatch(r"[\w./\\:=-]+", word) else f'"{word}"' for word in map(str, words))
