"""An MCP server that refuses what it does not understand and never shows a client its insides."""

import inspect
import logging
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, TypeVar

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError, UnexpectedToolError
from mcp_types import CallToolResult, InputRequiredResult, TextContent, Tool, ToolAnnotations
from pydantic import ValidationError

from citeproof_shared import __version__
from citeproof_shared.errors import UserError

F = TypeVar("F", bound=Callable[..., Any])
logger = logging.getLogger(__name__)


class StrictServer(MCPServer[None], ABC):
    def __init__(self, name: str, instructions: str) -> None:
        super().__init__(name, instructions=inspect.cleandoc(instructions), version=__version__, log_level="WARNING")
        self._tools: list[Tool] | None = None
        self.offered: set[str] = set()

    def offer(self, *, read_only: bool, uses_network: bool = False) -> Callable[[F], F]:
        """Register a function as a tool; its docstring is the description."""

        def register(function: F) -> F:
            hints = ToolAnnotations(read_only_hint=read_only, destructive_hint=False, open_world_hint=uses_network)
            self.add_tool(function, description=" ".join((function.__doc__ or "").split()), annotations=hints)
            self._tools = None
            self.offered.add(function.__name__)
            return function

        return register

    @abstractmethod
    def failure(self, error: UserError, *, malformed: bool) -> CallToolResult:
        """The reply to a call that failed. `malformed` says that it did not fit the tool's input schema."""

    async def list_tools(self) -> list[Tool]:
        if self._tools is None:
            self._tools = await super().list_tools()
            for tool in self._tools:
                tool.input_schema = _flat(tool.input_schema, nullable=False) | {"additionalProperties": False}
                tool.output_schema = tool.output_schema and _brief(_flat(tool.output_schema, nullable=True))
        return self._tools

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[None, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        tool = next((tool for tool in await self.list_tools() if tool.name == name), None)
        if tool is None:
            raise ToolError(f"Unknown tool: {name[:80]}")
        if refusal := _refusal(tool, arguments):
            return self.failure(refusal, malformed=True)
        try:
            # Clients send null for an argument that they mean to leave out.
            return await super().call_tool(name, {k: v for k, v in arguments.items() if v is not None}, context)
        except ToolError as error:
            cause = error.__cause__
            if isinstance(cause, UserError):
                return self.failure(cause, malformed=False)
            if isinstance(cause, ValidationError) and not isinstance(error, UnexpectedToolError):
                return self.failure(_invalid(cause), malformed=not _is_about_value(cause))
            logger.exception("%s crashed", name)
            message = f"{name} failed with {type(cause).__name__}. Try once more, then report it with the server's log."
            return self.failure(UserError("internal_error", message), malformed=False)


def error_text(text: str) -> CallToolResult:
    """Text only: some clients check any structured content against the schema of a success."""
    return CallToolResult(content=[TextContent(type="text", text=text)], is_error=True)


def _refusal(tool: Tool, arguments: dict[str, Any]) -> UserError | None:
    """What the SDK would let through: it drops unknown arguments and takes `true` for 1."""
    known = tool.input_schema.get("properties", {})
    if unknown := [name[:80] for name in arguments if name not in known]:
        return UserError(
            "invalid_input", f"Unknown argument {', '.join(unknown[:10])}. {tool.name} takes: {', '.join(known)}."
        )
    for name, value in arguments.items():
        if isinstance(value, bool) and known[name].get("type") != "boolean":
            return UserError(f"invalid_{name}", f"{name} cannot be true or false.")
    return None


def _invalid(error: ValidationError) -> UserError:
    problems = error.errors(include_input=False)
    described = (f"{_place(p['loc'])}: {p['msg']}." for p in problems[:10])
    return UserError(f"invalid_{problems[0]['loc'][0]}", " ".join(described))


def _place(steps: tuple[int | str, ...]) -> str:
    """Such as `decisions[3].stage`."""
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step[:80]}" for step in steps).lstrip(".")


def _is_about_value(error: ValidationError) -> bool:
    """A value of the right type that breaks a limit, or a list with a bad item."""
    own = (p for p in error.errors() if not any(isinstance(step, int) for step in p["loc"]))
    return not any(p["type"].endswith(("_type", "_parsing", "missing", "extra_forbidden")) for p in own)


def _brief(node: dict[str, Any]) -> dict[str, Any]:
    """An output schema as names and types alone. Every field is always given, and the tool list has to stay small."""
    left_out = ("required", "description", "additionalProperties", "default", "const", "enum")
    brief = {key: value for key, value in node.items() if key not in left_out}
    if "properties" in brief:
        brief["properties"] = {name: _brief(value) for name, value in brief["properties"].items()}
    if "items" in brief:
        brief["items"] = _brief(brief["items"])
    if [option.get("type") for option in brief.get("anyOf", ())][1:] == ["null"]:
        value = _brief(brief.pop("anyOf")[0])
        brief |= value | {"type": [value["type"], "null"]}
    return brief


def _flat(schema: dict[str, Any], *, nullable: bool) -> dict[str, Any]:
    """Without `$ref`, and for inputs without nullable unions: some model providers reject both."""
    definitions = schema.get("$defs", {})

    def flatten(node: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in node:
            node = definitions[node["$ref"].rpartition("/")[2]] | node
        flat = {key: value for key, value in node.items() if key not in ("$ref", "$defs", "title")}
        if "properties" in flat:
            flat["properties"] = {name: flatten(value) for name, value in flat["properties"].items()}
        if "items" in flat:
            flat["items"] = flatten(flat["items"])
        if "anyOf" in flat:
            options = [flatten(option) for option in flat.pop("anyOf") if nullable or option.get("type") != "null"]
            flat = (options[0] if len(options) == 1 else {"anyOf": options}) | flat
        return {key: value for key, value in flat.items() if value not in (None, "", [])}

    return flatten(schema)
