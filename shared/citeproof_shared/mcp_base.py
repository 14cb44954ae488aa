"""An MCP server that refuses what it does not understand and never shows a client its insides.

Every tool gets the same from it: its place in the order of calls, progress, and replies that fit the client.
"""

import inspect
import logging
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from functools import partial
from typing import Any, ClassVar, TypeVar, cast

import anyio
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError, UnexpectedToolError
from mcp_types import CallToolResult, InputRequiredResult, TextContent, Tool, ToolAnnotations
from pydantic import ValidationError

from citeproof_shared import __version__, schemas
from citeproof_shared.calls import Call, Calls
from citeproof_shared.errors import UserError
from citeproof_shared.json_parts import Content, size
from citeproof_shared.reply_limit import reply_limit
from citeproof_shared.reply_parts import Framing, content_of, cursor_of, json_reply, with_content, with_length_note
from citeproof_shared.shorter_pages import first_rows, rows_of, shorter_page, size_argument
from citeproof_shared.validation import describe_invalid, refuse_unfit

F = TypeVar("F", bound=Callable[..., Any])
logger = logging.getLogger(__name__)
_SHAPE_ERRORS = ("_type", "_parsing", "missing", "extra_forbidden")
_LONGEST_PART_NUMBER = 9


class StrictServer(MCPServer[None], ABC):
    """The base of both servers. A subclass decides how a failure is worded."""

    next_tool: ClassVar[str] = "reply_next"
    """The tool that goes on with a reply. It is offered only while replies have a limit."""
    subject_argument: ClassVar[str] = ""
    """Calls that differ in this argument do not wait for each other."""
    row_fields: ClassVar[tuple[str, ...]] = ()
    """The fields in which tools with an `offset` and a `limit` give their rows."""
    paged_lists: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    """For a tool with an `offset` alone, the lists that begin there."""

    def __init__(self, name: str, instructions: str) -> None:
        super().__init__(
            name,
            instructions=inspect.cleandoc(instructions),
            version=__version__,
            log_level="WARNING",
            lifespan=self._serving,
        )
        self._tools: list[Tool] | None = None
        self.offered: set[str] = set()
        self._writing_tools: set[str] = set()
        self._slow_tools: set[str] = set()
        self._calls = Calls()
        self._limit = reply_limit()
        if self._limit:
            self.offer(read_only=True, name=self.next_tool)(self._go_on)

    def offer(
        self, *, read_only: bool, uses_network: bool = False, is_slow: bool = False, name: str | None = None
    ) -> Callable[[F], F]:
        """Register a function as a tool; its docstring is the description.

        Later calls wait for a tool that writes, but only briefly if it is slow or uses the network.
        """

        def register(function: F) -> F:
            tool_name = name or function.__name__
            hints = ToolAnnotations(read_only_hint=read_only, destructive_hint=False, open_world_hint=uses_network)
            self.add_tool(
                function, tool_name, description=" ".join((function.__doc__ or "").split()), annotations=hints
            )
            self._tools = None
            self.offered.add(tool_name)
            if not read_only:
                self._writing_tools.add(tool_name)
            if is_slow or uses_network:
                self._slow_tools.add(tool_name)
            return function

        return register

    @abstractmethod
    def failure(self, error: UserError, *, malformed: bool) -> CallToolResult:
        """Return the reply to a failed call. `malformed` says that it did not fit the tool's input schema."""

    def pieces(self, tool: str, content: Content, room: int) -> list[Content]:
        """Return a long result in pieces of about this size, if the tool has a way of its own to divide it."""
        return [content]

    async def list_tools(self) -> list[Tool]:
        return await self.described_tools()

    async def described_tools(self) -> list[Tool]:
        """Return the tools with all their descriptions. A subclass may list them more briefly."""
        if self._tools is None:
            self._tools = sorted(await super().list_tools(), key=lambda tool: tool.name == self.next_tool)
            for tool in self._tools:
                tool.input_schema = schemas.input_schema(tool.input_schema)
                if tool.output_schema:
                    tool.output_schema = schemas.output_schema(tool.output_schema)
        return self._tools

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[None, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        # The list is at hand, so no other call runs before this one has its place.
        tool = next((tool for tool in await self.described_tools() if tool.name == name), None)
        if tool is None:
            raise ToolError(f"Unknown tool: {name[:80]}")
        if name == self.next_tool:
            return await self._run(tool, arguments, context)
        subject = arguments.get(self.subject_argument) or None
        call = Call(name, subject, writes=name in self._writing_tools, is_slow=name in self._slow_tools)
        self._calls.start(call, partial(self._answer, tool, arguments, context))
        return await self._hand_over(call, 1, context)

    @asynccontextmanager
    async def _serving(self, _: MCPServer[None]) -> AsyncIterator[None]:
        try:
            yield
        finally:
            with anyio.CancelScope(shield=True):
                await self._calls.finish_writes()

    async def _go_on(self, cursor: str, context: Context[None, Any]) -> CallToolResult:
        """Go on from a reply's next_cursor."""
        call_id, _, number = cursor.strip().partition("-")
        call = self._calls.kept(call_id)
        if call is None or not number.isdecimal() or len(number) > _LONGEST_PART_NUMBER:
            raise _unknown_cursor()
        return await self._hand_over(call, int(number), context)

    async def _hand_over(self, call: Call, number: int, context: Context[None, Any] | None) -> CallToolResult:
        """Wait for a call, and return this part of its reply, or the way to it if the call takes too long."""

        async def report(seconds: float, doing: str) -> None:
            if context:
                await context.report_progress(seconds, message=doing)

        if not await call.wait(report, may_hand_back=bool(self._limit)):
            self._calls.keep(call)
            note = f"{call.tool} goes on. Do not call it again: call {self.next_tool} with next_cursor for its result."
            way_on = {"truncated": True, "next_cursor": cursor_of(call.id, 1), "note": note}
            return json_reply({"still_running": True, "progress": call.progress.doing, **way_on})
        parts = call.task.result()
        if not 1 <= number <= len(parts):
            raise _unknown_cursor()
        if len(parts) > 1:
            self._calls.keep(call)
        return parts[number - 1]

    async def _answer(
        self, tool: Tool, arguments: dict[str, Any], context: Context[None, Any] | None, call: Call
    ) -> list[CallToolResult]:
        """Run a tool, and return its reply in as many parts as the limit needs."""
        reply = await self._run(tool, arguments, context)
        if not self._limit:
            return [with_length_note(reply)]
        content = content_of(reply)
        if size(content) <= self._limit:
            return [reply]

        rows = rows_of(content, self.paged_lists.get(tool.name, self.row_fields))
        argument = None if call.writes else size_argument(tool)

        async def shorten(count: int) -> Content:
            # Asking the tool again keeps its counts and its tables right.
            if argument:
                return content_of(await self._run(tool, arguments | {argument: count}, context))
            return first_rows(content, rows, int(float(arguments.get("offset") or 0)), count)

        if rows and (argument or tool.name in self.paged_lists):
            content = await shorter_page(content, rows, self._limit, shorten)
        if size(content) <= self._limit:
            return [with_content(reply, content)]
        framing = Framing(self._limit, self.next_tool, call.id)

        def divide() -> list[CallToolResult]:
            pieces = [content] if reply.is_error else self.pieces(tool.name, content, framing.room(content))
            return framing.replies(reply, pieces, rows)

        try:
            return await anyio.to_thread.run_sync(divide)
        except UserError as error:
            return [self.failure(error, malformed=False)]

    async def _run(self, tool: Tool, arguments: dict[str, Any], context: Context[None, Any] | None) -> CallToolResult:
        """Check the arguments and run the tool. A failure of either becomes a reply."""
        name = tool.name
        known = tool.input_schema.get("properties", {})
        switches = [argument for argument, schema in known.items() if schema.get("type") == "boolean"]
        if refusal := refuse_unfit(name, arguments, known, switches):
            return self.failure(refusal, malformed=True)
        # Clients send null for an argument that they mean to leave out.
        present = {argument: value for argument, value in arguments.items() if value is not None}
        try:
            return cast(CallToolResult, await super().call_tool(name, present, context))
        except ToolError as error:
            cause = error.__cause__
            if isinstance(cause, UserError):
                return self.failure(cause, malformed=False)
            if isinstance(cause, ValidationError) and not isinstance(error, UnexpectedToolError):
                return self.failure(describe_invalid(cause), malformed=_is_malformed(cause))
            logger.exception("%s crashed", name)
            message = f"{name} failed with {type(cause).__name__}. Try once more, then report it with the server's log."
            return self.failure(UserError("internal_error", message), malformed=False)


def _unknown_cursor() -> UserError:
    return UserError(
        "invalid_cursor",
        "No reply has this cursor. Copy next_cursor exactly. If the server has restarted or the reply is old, "
        "repeat a call that reads; for one that writes, first look at what it has saved.",
    )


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
