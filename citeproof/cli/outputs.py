"""Where a command's files go, and what it says of them."""

import os
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from citeproof.formats.figures.conversion import is_own_pdf
from citeproof.formats.word.own_files import is_unedited_export
from citeproof_shared.commands import print_json, printable
from citeproof_shared.errors import UserError
from citeproof_shared.files import expanded

OutputOption = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="A file or folder. [default: the current folder]")
]

_ENDING = re.compile(r"\.[a-z][a-z0-9_-]*")
"""What follows the last dot of `bundle-2026.01.31` is no ending."""
_OTHER_ENDINGS = {
    ".md": (".markdown", ".txt"),
    ".json": (".txt",),
    ".jsonl": (".ndjson", ".txt"),
    ".ris": (".txt",),
    ".csv": (".txt",),
    ".html": (".htm",),
}
"""The endings that also fit a file of each usual ending."""
_PROTECTED = {
    ".pdf": (is_own_pdf, "a PDF that CiteProof did not draw"),
    ".docx": (is_unedited_export, "a Word file that may hold your own work"),
}


def place(output: Path | None, default_name: str) -> Path:
    """Return where one file goes. `output` is a file, or a folder that exists."""
    target = expanded(output or ".")
    if os.path.isdir(target):
        target /= default_name
    else:
        _require_fitting_ending(target, Path(default_name).suffix)
    _protect_work(target)
    return target


def places(output: Path | None, review_id: str, names: list[str]) -> list[Path]:
    """Return where files of one type go.

    A name without an ending is a folder. Several files for one file's name go beside it, each with its own name added.
    """
    target = expanded(output or ".")
    if os.path.isdir(target) or not _ending(target):
        targets = [target / f"{review_id}-{name}" for name in names]
    else:
        named = place(output, names[0])
        targets = [named] if len(names) == 1 else [named.with_name(f"{named.stem}-{name}") for name in names]
    for each in targets:
        _protect_work(each)
    return targets


def script_places(output: Path | None, review_id: str, names: list[str]) -> list[Path]:
    """Return where a script and its data go. A script that was given a name keeps it."""
    script, *data = places(output, review_id, names)
    named = expanded(output or ".")
    is_folder = script.parent == named
    return [script if is_folder else named, *data]


def _ending(target: Path) -> str:
    ending = target.suffix.lower()
    return ending if _ENDING.fullmatch(ending) else ""


def _require_fitting_ending(target: Path, usual: str) -> None:
    """Refuse a name that promises another kind of file than is written."""
    ending = _ending(target)
    if ending not in ("", usual.lower(), *_OTHER_ENDINGS.get(usual, ())):
        raise UserError(
            "invalid_output",
            f"This is written as {usual}, not as {ending}. --output must end in {usual}, or be a folder. "
            "`citeproof export --help` lists the other formats.",
        )


def _protect_work(target: Path) -> None:
    """Refuse to replace a paper or a manuscript. A file that is still as CiteProof wrote it may be replaced."""
    if _ending(target) not in _PROTECTED or not os.path.isfile(target):
        return
    is_own, description = _PROTECTED[_ending(target)]
    with suppress(OSError):
        if is_own(target.read_bytes()):
            return
    raise UserError("invalid_output", f"{target} is {description}. Give --output another name.")


def print_written(target: Path, result: Mapping[str, object], **more: object) -> None:
    """Print an export's result as JSON, with the file's place instead of its content."""
    facts = {name: value for name, value in result.items() if name not in ("content", "files")}
    print_json({"ok": True, "output": target, **more, **facts})


def print_head_hash(head_hash: str) -> None:
    """Print the hash by which a later verification can tell that the history was not rewritten."""
    print(f"Head hash, to keep elsewhere: {head_hash}")


def warn(warnings: list[str]) -> None:
    """Print warnings on stderr."""
    for warning in warnings:
        print(printable(warning), file=sys.stderr)
