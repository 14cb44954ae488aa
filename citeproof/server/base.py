"""The review server's manners: the shape of a reply, and who is asking."""

import json
from contextvars import ContextVar
from typing import Any

from mcp.server.mcpserver import Context
from mcp_types import CallToolResult, InputRequiredResult, TextContent

from citeproof.store.history import Author
from citeproof_shared.errors import UserError
from citeproof_shared.mcp_base import StrictServer, error_text

_caller: ContextVar[Author] = ContextVar("caller")


def caller() -> Author:
    """The tool that is running, and the client that called it."""
    return _caller.get()


class ReviewServer(StrictServer):
    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[None, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        parameters = context.session.client_params if context else None
        client = parameters.client_info if parameters else None
        _caller.set(Author(name, f"{client.name} {client.version}".strip()[:200] if client else "unknown"))
        return await super().call_tool(name, arguments, context)

    def failure(self, error: UserError, *, malformed: bool) -> CallToolResult:
        content = {"ok": False, "error": error.message, "code": error.code}
        return error_text(json.dumps(content, ensure_ascii=False)) if malformed else _reply(content)


def success(fields: dict[str, Any]) -> CallToolResult:
    return _reply({"ok": True, **fields})


def _reply(content: dict[str, Any]) -> CallToolResult:
    text = TextContent(type="text", text=json.dumps(content, ensure_ascii=False))
    return CallToolResult(content=[text], structured_content=content)
