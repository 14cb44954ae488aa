"""What the review tools share: the shape of a reply, and the limits of their arguments."""

import json
from typing import Annotated, Any

from mcp.server.mcpserver import Context
from mcp_types import CallToolResult, TextContent
from pydantic import AfterValidator, Field
from pydantic_core import PydanticCustomError

from citeproof.store.history import Author
from citeproof_shared.errors import UserError
from citeproof_shared.mcp_base import StrictServer, error_text

MAX_TEXT = 400_000


class ReviewServer(StrictServer):
    def failure(self, error: UserError, *, malformed: bool) -> CallToolResult:
        content = {"ok": False, "error": error.message, "code": error.code}
        return error_text(json.dumps(content, ensure_ascii=False)) if malformed else _reply(content)


def success(fields: dict[str, Any]) -> CallToolResult:
    return _reply({"ok": True, **fields})


def _reply(content: dict[str, Any]) -> CallToolResult:
    text = TextContent(type="text", text=json.dumps(content, ensure_ascii=False))
    return CallToolResult(content=[text], structured_content=content)


def author(context: Context, tool: str) -> Author:
    parameters = context.session.client_params
    client = parameters.client_info if parameters else None
    return Author(tool, f"{client.name} {client.version}".strip()[:200] if client else "unknown")


def _filled(text: str) -> str:
    if not text.strip():
        raise PydanticCustomError("blank", "Must not be blank")
    return text.strip()


Filled = AfterValidator(_filled)
Text = Annotated[str, Field(max_length=MAX_TEXT), Filled]
OptionalText = Annotated[
    str | None, Field(max_length=MAX_TEXT), AfterValidator(lambda t: t if t and t.strip() else None)
]
PaperRefText = Annotated[str, Field(max_length=4000, description="A DOI, pmid:<digits> or title:<title>|<year or nd>.")]
