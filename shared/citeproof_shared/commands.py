"""What the four programs do alike: shared options, and refusals without a traceback."""

import gc
import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from citeproof_shared import __version__
from citeproof_shared.errors import UserError
from citeproof_shared.files import write_atomically
from citeproof_shared.streams import print_in_utf8

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
"""Control characters, line and paragraph separators, and the marks that change the direction of writing."""
_USER_ERROR_STATUS = 2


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
    """The options that every command takes."""

    config: Path | None
    as_json: bool

    @classmethod
    def of(cls, context: typer.Context, config: Path | None, as_json: bool) -> "Options":
        """Combine the options that were given after the command's name with those given before it."""
        before: Options = context.obj
        if config is None:
            config = before.config
        return cls(config, as_json or before.as_json)


def program(name: str) -> typer.Typer:
    """Return an application with plain help and without shell completion."""
    return typer.Typer(name=name, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


def program_with_commands(name: str, description: str) -> typer.Typer:
    """Return an application that takes `--config`, `--json` and `--version` before a command's name."""
    app = program(name)

    @app.callback(help=description, no_args_is_help=True)
    def options(
        context: typer.Context, config: ConfigOption = None, as_json: JsonOption = False, _: VersionOption = False
    ) -> None:
        context.obj = Options(config, as_json)

    return app


def printable(text: str) -> str:
    """Return the text with a space for each character that could move the cursor, reverse a line or forge one."""
    return _UNPRINTABLE.sub(" ", text)


def save_text(target: Path, text: str, flag: str = "--output") -> int:
    """Write the text to a file, and return its size in bytes. A refusal names `flag` as the option to change."""
    return save_bytes(target, text.encode("utf-8", "replace"), flag)


def save_bytes(target: Path, data: bytes, flag: str = "--output") -> int:
    """Write a file as `save_text` does, from its bytes."""
    try:
        write_atomically(target, data)
    except OSError as error:
        raise UserError(
            "invalid_output", f"{target} cannot be written ({error.strerror}). Give {flag} another place."
        ) from error
    return len(data)


def print_json(value: object) -> None:
    """Print a result as indented JSON, with paths as strings."""
    print(json.dumps(value, indent=2, default=str))


@contextmanager
def loading_for_good() -> Iterator[None]:
    """Keep the garbage collector away from what is loaded meanwhile, which lives as long as the program.

    Going through it would slow a server's start, and now and then double the time of a search.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def run(app: typer.Typer) -> None:
    """Run the application. A user's mistake ends with its message and status 2."""
    print_in_utf8()
    try:
        app(prog_name=app.info.name)
    except UserError as error:
        print(error, file=sys.stderr)
        if "--json" in sys.argv:
            print_json({"ok": False, "code": error.code, "error": error.message})
        sys.exit(_USER_ERROR_STATUS)
