"""The shape of the review server's replies, and who is asking."""

import json
from collections.abc import Mapping
from contextvars import ContextVar
from typing import Any, ClassVar

from mcp.server.mcpserver import Context
from mcp_types import CallToolResult, InputRequiredResult, Tool

from citeproof.store.history import Author
from citeproof_shared.errors import UserError
from citeproof_shared.mcp_base import StrictServer, error_text
from citeproof_shared.reply_parts import json_reply
from citeproof_shared.schemas import without_repeats

_LONGEST_CLIENT_NAME = 200
_caller: ContextVar[Author] = ContextVar("caller")


def caller() -> Author:
    """Return the tool that is running, and the client that called it."""
    return _caller.get()


class ReviewServer(StrictServer):
    """A server whose refusals are results too, with `ok` false. Only a malformed call is an MCP error."""

    next_tool = "review_reply_next"
    subject_argument = "review_id"
    row_fields = ("records", "entries", "table", "content")
    paged_lists: ClassVar = {
        "dedup_papers": ("clusters", "possible_duplicates"),
        "manuscript_check": ("numbers", "citations_not_followed", "quotations", "retracted", "passages"),
    }

    async def list_tools(self) -> list[Tool]:
        """Return the tools, with each argument explained only where it first stands, to keep the list small."""
        said: set[str] = set()
        return [
            tool.model_copy(update={"input_schema": without_repeats(tool.input_schema, said)})
            for tool in await self.described_tools()
        ]

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[None, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        _caller.set(Author(name, _client_name(context), "mcp"))
        return await super().call_tool(name, arguments, context)

    def failure(self, error: UserError, *, malformed: bool) -> CallToolResult:
        content = {"ok": False, "error": error.message, "code": error.code}
        return error_text(json.dumps(content, ensure_ascii=False)) if malformed else json_reply(content)


def _client_name(context: Context[None, Any] | None) -> str:
    parameters = context.session.client_params if context else None
    client = parameters.client_info if parameters else None
    if client is None:
        return "unknown"
    return f"{client.name} {client.version}".strip()[:_LONGEST_CLIENT_NAME]


def success(fields: Mapping[str, object]) -> CallToolResult:
    """Return the reply of a tool that has done its work."""
    return json_reply({"ok": True, **fields})
