"""Where a command's files go."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from citeproof_shared.commands import printable
from citeproof_shared.errors import UserError
from citeproof_shared.files import expanded

OutputOption = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="A file or folder. [default: the current folder]")
]


def place(output: Path | None, default_name: str) -> Path:
    """`output` is a file, or a folder that exists."""
    target = expanded(output or ".")
    if target.name.lower().endswith((".db", ".db-wal", ".db-shm", ".sqlite", ".pdf")):
        raise UserError("invalid_output", "--output would replace a database or a PDF. Give it another ending.")
    return target / default_name if os.path.isdir(target) else target


def places(output: Path | None, review_id: str, names: list[str]) -> list[Path]:
    """A name without an ending is a folder. Several files for one file's name go beside it, each with its own added."""
    target = expanded(output or ".")
    if os.path.isdir(target) or not target.suffix:
        return [target / f"{review_id}-{name}" for name in names]
    if target.suffix.lower() not in (ending := Path(names[0]).suffix, ending.replace(".html", ".htm")):
        raise UserError("invalid_output", f"--output must end in {ending}, or be a folder.")
    return [target.with_name(f"{target.stem}-{name}") for name in names] if names[1:] else [place(output, "")]


def warn(warnings: list[str]) -> None:
    for warning in warnings:
        print(printable(warning), file=sys.stderr)
