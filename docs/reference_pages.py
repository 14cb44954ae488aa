"""Write the tools and the commands as the Markdown pages of the reference."""

import inspect
import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from interface import (
    LIMIT_WORDING,
    Command,
    Parameter,
    SchemaField,
    commands,
    fulltext_tools,
    parameter_choices,
    review_tools,
    schema_fields,
)
from mcp_types import Tool

from citeproof.formats.tables import markdown_text

_FOLDER = Path(__file__).parent / "reference"
_NOTICE = "`docs/reference.py` writes this page from the code. The [manual](../../README.md#manual) explains each {}."
_COMMON_OPTIONS = ("--config", "--json")
_COMMON_OPTIONS_NOTE = "Each also takes `--config FILE` and `--help`, and all but the two servers take `--json`."
_PLACEHOLDERS = {int: "N", float: "N", Path: "PATH"}
_CODE_SPAN = re.compile("(`[^`|]+`)")


def pages() -> dict[Path, str]:
    """Return the text of each page, by its path."""
    return {
        _FOLDER / "fulltext-tools.md": _tools_page("Full-text tool reference", fulltext_tools()),
        _FOLDER / "review-tools.md": _tools_page("Review tool reference", review_tools()),
        _FOLDER / "commands.md": _commands_page(),
    }


def _tools_page(title: str, tools: list[Tool]) -> str:
    blocks = [f"# {title}", _NOTICE.format("tool")]
    for tool in tools:
        blocks += _tool_section(tool)
    return "\n\n".join(blocks) + "\n"


def _tool_section(tool: Tool) -> list[str]:
    blocks = [f"## `{tool.name}`", _prose(tool.description or "")]
    # A locator is passed on whole, so its parts are of no use to a caller.
    arguments = [field for field in schema_fields(tool.input_schema) if not field.name.startswith("source_locator.")]
    if arguments:
        blocks.append(_table("| Argument | Type | Notes |", map(_argument_row, arguments)))
    if tool.output_schema:
        blocks.append(f"Gives {_code_list(tool.output_schema['properties'])}.")
    return blocks


def _argument_row(argument: SchemaField) -> str:
    schema = argument.schema
    notes = ["Required."] if argument.is_required else []
    notes.append(schema.get("description", ""))
    notes.append(_limits(argument.name, schema))
    if "default" in schema:
        notes.append(f"Default: {json.dumps(schema['default'])}.")
    value = _code_list(argument.choices) if argument.choices else argument.type_name
    return _row([argument.name], value, notes)


def _commands_page() -> str:
    blocks = ["# Command reference", _NOTICE.format("command"), _COMMON_OPTIONS_NOTE]
    for name, command in commands().items():
        if not command.hidden:
            blocks += _command_section(name, command)
    return "\n\n".join(blocks) + "\n"


def _command_section(name: str, command: Command) -> list[str]:
    blocks = [f"## `{name}`", _prose(inspect.cleandoc(command.help or ""))]
    parameters = [parameter for parameter in command.params if _is_listed(parameter)]
    if parameters:
        blocks.append(_table("| Option | Value | Notes |", map(_parameter_row, parameters)))
    return blocks


def _is_listed(parameter: Parameter) -> bool:
    is_hidden = getattr(parameter, "hidden", False)
    return not is_hidden and parameter.opts[0] not in _COMMON_OPTIONS


def _parameter_row(parameter: Parameter) -> str:
    is_positional = not parameter.opts[0].startswith("-")
    names = [parameter.metavar or parameter.name.upper()] if is_positional else parameter.opts
    notes = ["Required."] if parameter.required else []
    notes.append(parameter.help or "")
    if getattr(parameter, "is_flag", False):
        return _row(names, "", notes)
    notes.append(_limits(parameter.name, {"minimum": parameter.min, "maximum": parameter.max}))
    if parameter.default not in (None, ""):
        notes.append(f"Default: {parameter.default}.")
    return _row(names, _parameter_value(parameter), notes)


def _parameter_value(parameter: Parameter) -> str:
    """Return a parameter's choices, or the word that stands for its value."""
    choices = parameter_choices(parameter)
    if choices:
        return _code_list(choices)
    if parameter.metavar:
        return str(parameter.metavar)
    return _PLACEHOLDERS.get(parameter.type_descriptor.annotation, "TEXT")


def _limits(name: str, schema: Mapping[str, object]) -> str:
    """Return a sentence such as `From 1, up to 1,000.`, or nothing if there is no limit."""
    thousands_separator = "" if "year" in name else ","
    limits = []
    for keyword, wording in LIMIT_WORDING.items():
        if schema.get(keyword) is not None:
            limits.append(wording.format(format(schema[keyword], thousands_separator)))
    if not limits:
        return ""
    return ", ".join(limits).capitalize() + "."


def _table(header: str, rows: Iterable[str]) -> str:
    return "\n".join([header, "|---|---|---|", *rows])


def _row(names: list[str], value: str, notes: list[str]) -> str:
    return f"| {_code_list(names)} | {value} | {_prose(' '.join(notes))} |"


def _code_list(values: Iterable[object]) -> str:
    return ", ".join(f"`{value}`" for value in values)


def _prose(text: str) -> str:
    """Return the text on one line, escaped for Markdown. What stands in backticks stays code."""
    one_line = " ".join(text.split())
    parts = []
    for part in _CODE_SPAN.split(one_line):
        if part.startswith("`"):
            parts.append(part)
        else:  # Escaping strips the spaces at both ends, which must stay beside a code span.
            parts.append(part.replace(part.strip(), markdown_text(part)))
    return "".join(parts)
