"""What the four programs do alike: shared options, and refusals without a traceback."""

import io
import json
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from citeproof_shared import __version__
from citeproof_shared.errors import UserError
from citeproof_shared.files import write_atomically


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"CiteProof {__version__}")
        raise typer.Exit


ConfigOption = Annotated[Path | None, typer.Option("--config", help="The library's config file.", metavar="FILE")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
VersionOption = Annotated[
    bool, typer.Option("--version", help="Print the version and exit.", callback=_show_version, is_eager=True)
]


@dataclass(frozen=True)
class Options:
    config: Path | None
    as_json: bool

    @classmethod
    def of(cls, context: typer.Context, config: Path | None, as_json: bool) -> "Options":
        """These options count before the command's name as well as after it."""
        before: Options = context.obj
        return cls(config or before.config, as_json or before.as_json)


def program(name: str) -> typer.Typer:
    return typer.Typer(name=name, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


def program_with_commands(name: str, description: str) -> typer.Typer:
    app = program(name)

    @app.callback(help=description, no_args_is_help=True)
    def options(
        context: typer.Context, config: ConfigOption = None, as_json: JsonOption = False, _: VersionOption = False
    ) -> None:
        context.obj = Options(config, as_json)

    return app


def printable(text: str) -> str:
    """A title must not move the cursor, turn the line round or forge another."""
    return re.sub("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]", " ", text)


def save_text(target: Path, text: str, flag: str = "--output") -> int:
    """Returns the file's size."""
    data = text.encode("utf-8", "replace")
    try:
        write_atomically(target, data)
    except OSError as error:
        raise UserError(
            "invalid_output", f"{target} cannot be written ({error.strerror}). Give {flag} another place."
        ) from error
    return len(data)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, default=str))


def run(app: typer.Typer) -> None:
    """A user's mistake ends with its message and status 2."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A title must not stop the run because a Windows pipe's code page lacks one of its letters.
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name=app.info.name)
    except UserError as error:
        print(error, file=sys.stderr)
        if "--json" in sys.argv:
            print_json({"ok": False, "code": error.code, "error": error.message})
        sys.exit(2)
