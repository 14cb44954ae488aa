"""List what a program may rely on in the tools, the commands and the config.

Each statement stays true when something is added. The statements are stored, so their wording never changes.
"""

from collections.abc import Iterator
from pathlib import Path

from interface import LIMIT_WORDING, Command, commands, fulltext_tools, parameter_choices, review_tools, schema_fields
from mcp_types import Tool

from zotero_fulltext.config import Config

SURFACE = Path(__file__).parents[1] / "tests" / "released" / "surface.json"
"""Every statement that has ever been made. A test fails if one is no longer true."""


def surface() -> Iterator[str]:
    """Yield the statements that are true of the present code."""
    for tool in fulltext_tools() + review_tools():
        yield from _tool_statements(tool)
    for name, command in commands().items():
        yield from _command_statements(name, command)
    for key in Config.model_fields:
        yield f"config key {key}"


def _tool_statements(tool: Tool) -> Iterator[str]:
    yield f"tool {tool.name}"
    required = []
    for argument in schema_fields(tool.input_schema):
        yield f"{tool.name} takes {argument.name} as {argument.type_name}"
        for choice in argument.choices:
            yield f"{tool.name} takes {argument.name} = {choice}"
        is_nested = "." in argument.name
        if not argument.is_required:
            yield f"{tool.name} does without {argument.name}"
        elif not is_nested:
            required.append(argument.name)
        for keyword in ("default", *LIMIT_WORDING):
            if keyword in argument.schema:
                yield f"{tool.name} has {argument.name} {keyword} {argument.schema[keyword]}"
    yield f"{tool.name} requires only {', '.join(required)}"
    for field in schema_fields(tool.output_schema or {}):
        yield f"{tool.name} gives {field.name}"


def _command_statements(name: str, command: Command) -> Iterator[str]:
    required = [parameter.opts[0] for parameter in command.params if parameter.required]
    yield f"{name} requires only {', '.join(required)}"
    for parameter in command.params:
        for spelling in parameter.opts:
            yield f"{name} takes {spelling}"
        for choice in parameter_choices(parameter):
            yield f"{name} takes {parameter.opts[0]} {choice}"
