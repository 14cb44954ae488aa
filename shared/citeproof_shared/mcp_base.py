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

from citeproof_shared import __version__, schemas
from citeproof_shared.errors import UserError
from citeproof_shared.validation import describe_invalid, refuse_unfit

F = TypeVar("F", bound=Callable[..., Any])
logger = logging.getLogger(__name__)
_SHAPE_ERRORS = ("_type", "_parsing", "missing", "extra_forbidden")


class StrictServer(MCPServer[None], ABC):
    """The base of both servers. A subclass decides how a failure is worded."""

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
        """Return the reply to a failed call. `malformed` says that it did not fit the tool's input schema."""

    async def list_tools(self) -> list[Tool]:
        return await self.described_tools()

    async def described_tools(self) -> list[Tool]:
        """Return the tools with all their descriptions. A subclass may list them more briefly."""
        if self._tools is None:
            self._tools = await super().list_tools()
            for tool in self._tools:
                tool.input_schema = schemas.input_schema(tool.input_schema)
                if tool.output_schema:
                    tool.output_schema = schemas.output_schema(tool.output_schema)
        return self._tools

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[None, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        tool = next((tool for tool in await self.described_tools() if tool.name == name), None)
        if tool is None:
            raise ToolError(f"Unknown tool: {name[:80]}")
        known = tool.input_schema.get("properties", {})
        switches = [argument for argument, schema in known.items() if schema.get("type") == "boolean"]
        if refusal := refuse_unfit(name, arguments, known, switches):
            return self.failure(refusal, malformed=True)
        # Clients send null for an argument that they mean to leave out.
        present = {argument: value for argument, value in arguments.items() if value is not None}
        try:
            return await super().call_tool(name, present, context)
        except ToolError as error:
            cause = error.__cause__
            if isinstance(cause, UserError):
                return self.failure(cause, malformed=False)
            if isinstance(cause, ValidationError) and not isinstance(error, UnexpectedToolError):
                return self.failure(describe_invalid(cause), malformed=_is_malformed(cause))
            logger.exception("%s crashed", name)
            message = f"{name} failed with {type(cause).__name__}. Try once more, then report it with the server's log."
            return self.failure(UserError("internal_error", message), malformed=False)


def as_tool(
    method: Callable[..., object], run: Callable[..., object], signature: inspect.Signature
) -> Callable[..., object]:
    """Return a function for `StrictServer.offer` that has a method's name and docstring, and passes calls to `run`."""

    def tool(**arguments: object) -> object:
        return run(**arguments)

    tool.__name__ = method.__name__
    tool.__doc__ = method.__doc__
    vars(tool)["__signature__"] = signature
    return tool


def error_text(text: str) -> CallToolResult:
    """Return a failure as text only, because some clients check any structured content against a success's schema."""
    return CallToolResult(content=[TextContent(type="text", text=text)], is_error=True)


def _is_malformed(error: ValidationError) -> bool:
    """Return whether an argument is missing or of the wrong type. A broken limit or a list's bad item is neither."""
    for problem in error.errors():
        is_in_list = any(isinstance(step, int) for step in problem["loc"])
        if not is_in_list and problem["type"].endswith(_SHAPE_ERRORS):
            return True
    return False
