"""Read the tools and the commands of the four programs, with their arguments, from the code."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args, get_origin

import anyio
import typer
from mcp_types import Tool

from citeproof import cli, server
from citeproof.library import Library
from citeproof.server import tools as review_server
from zotero_fulltext import server as fulltext_program
from zotero_fulltext.cli.app import app as fulltext_cli
from zotero_fulltext.optional_tools import OptIns
from zotero_fulltext.server import tools as fulltext_server

Schema = dict[str, Any]
"""A JSON Schema."""

# Typer keeps the classes of its commands and their parameters private.
Command = Any
Parameter = Any

LIMIT_WORDING = {
    "minimum": "from {}",
    "maximum": "up to {}",
    "maxLength": "at most {} characters",
    "minItems": "at least {}",
    "maxItems": "at most {} items",
}
"""The keywords by which a schema limits a value, and how the reference words each."""


class SchemaField(NamedTuple):
    """An argument or a field of a result. A nested one has a name such as `decisions[].stage`."""

    name: str
    schema: Schema
    is_required: bool

    @property
    def type_name(self) -> str:
        """Its JSON type."""
        return str(self.schema.get("type", "any"))

    @property
    def choices(self) -> list[object]:
        """The only values that it takes. The list is empty if it takes any value of its type."""
        if "const" in self.schema:
            return [self.schema["const"]]
        return list(self.schema.get("enum", ()))


def fulltext_tools() -> list[Tool]:
    """Return the tools of `zotero-fulltext-mcp`. The optional ones come last, and each names its option."""
    tools = _fulltext_tools_with(OptIns())
    default_names = {tool.name for tool in tools}
    switches = [name for name, value in vars(OptIns()).items() if value is False]
    for switch in switches:
        enabled: dict[str, Any] = {switch: True}
        opt_ins = OptIns(**enabled)
        for tool in _fulltext_tools_with(opt_ins):
            if tool.name not in default_names:
                description = f"With {opt_ins.flags[0]}. {tool.description}"
                tools.append(tool.model_copy(update={"description": description}))
    return tools


def _fulltext_tools_with(opt_ins: OptIns) -> list[Tool]:
    return anyio.run(fulltext_server.build_server(Path(), None, opt_ins).described_tools)


def review_tools() -> list[Tool]:
    """Return the tools of `citeproof-mcp`."""
    return anyio.run(review_server.build_server(Library()).described_tools)


def schema_fields(schema: Schema, prefix: str = "") -> Iterator[SchemaField]:
    """Yield the fields of an object's schema, and those of the objects and lists inside it."""
    required = schema.get("required", ())
    for name, field in schema.get("properties", {}).items():
        yield SchemaField(prefix + name, field, name in required)
        yield from schema_fields(field, f"{prefix}{name}.")
        yield from schema_fields(field.get("items", {}), f"{prefix}{name}[].")


def commands() -> dict[str, Command]:
    """Return every program and command by the words that run it, such as `citeproof export`."""
    found: dict[str, Command] = {}
    for app in (cli.app, server.app, fulltext_cli, fulltext_program.app):
        found.update(_with_subcommands(str(app.info.name), typer.main.get_command(app)))
    return found


def _with_subcommands(name: str, command: Command) -> Iterator[tuple[str, Command]]:
    yield name, command
    for word, subcommand in getattr(command, "commands", {}).items():
        yield from _with_subcommands(f"{name} {word}", subcommand)


def parameter_choices(parameter: Parameter) -> tuple[object, ...]:
    """Return the only values that a command's parameter takes, or none if it takes any value of its type."""
    annotation = parameter.type_descriptor.annotation
    return get_args(annotation) if get_origin(annotation) is Literal else ()
