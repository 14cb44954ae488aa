"""Where a command's files go, and what it says of them."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import typer

from citeproof_shared.commands import print_json, printable
from citeproof_shared.errors import UserError
from citeproof_shared.files import expanded

OutputOption = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="A file or folder. [default: the current folder]")
]


_PROTECTED_ENDINGS = (".db", ".db-wal", ".db-shm", ".sqlite", ".pdf")


def place(output: Path | None, default_name: str) -> Path:
    """Return where one file goes. `output` is a file, or a folder that exists."""
    target = expanded(output or ".")
    if target.name.lower().endswith(_PROTECTED_ENDINGS):
        raise UserError("invalid_output", "--output would replace a database or a PDF. Give it another ending.")
    return target / default_name if os.path.isdir(target) else target


def places(output: Path | None, review_id: str, names: list[str]) -> list[Path]:
    """Return where files of one type go.

    A name without an ending is a folder. Several files for one file's name go beside it, each with its own name added.
    """
    target = expanded(output or ".")
    if os.path.isdir(target) or not target.suffix:
        return [target / f"{review_id}-{name}" for name in names]
    ending = Path(names[0]).suffix
    allowed = (".html", ".htm") if ending == ".html" else (ending,)
    if target.suffix.lower() not in allowed:
        raise UserError("invalid_output", f"--output must end in {ending}, or be a folder.")
    if len(names) == 1:
        return [place(output, "")]
    return [target.with_name(f"{target.stem}-{name}") for name in names]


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
