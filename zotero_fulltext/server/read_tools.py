"""Make a read tool from a method of `Library`, which declares its name, description, arguments and result."""

import base64
import inspect
import json
from collections.abc import Callable

from mcp_types import CallToolResult, ImageContent, TextContent

from citeproof_shared.mcp_base import StrictServer, as_tool
from citeproof_shared.reply_parts import json_reply
from citeproof_shared.validation import parameters_of
from zotero_fulltext.api.guide import read_guide
from zotero_fulltext.api.images import ImageFile
from zotero_fulltext.api.library import Library
from zotero_fulltext.api.methods import Result


def offer_method(server: StrictServer, method: Callable[..., object], run: Callable[..., object] | None = None) -> None:
    """Add a method to a server as a read tool. With `run`, that answers the calls in the method's place."""
    reply_model = inspect.signature(method).return_annotation
    _offer(server, method, run or method, reply_model)


def offer_search_method(server: StrictServer, method: Callable[..., Result]) -> None:
    """Add a search to a server. The text of a brief reply is not indented, which saves a sixth of it."""

    def run(**arguments: object) -> Result | CallToolResult:
        result = method(**arguments)
        return json_reply(result) if arguments["detail"] == "brief" else result

    offer_method(server, method, run)


def offer_image_method(server: StrictServer, method: Callable[..., ImageFile]) -> None:
    """Add a method that returns an image to a server as a read tool."""

    def run(**arguments: object) -> CallToolResult:
        return _image_reply(method(**arguments))

    _offer(server, method, run, CallToolResult)


def offer_guide(server: StrictServer) -> None:
    """Add the guide, which tells of the tools that this very server offers."""
    offer_method(server, Library.guide, lambda topic: read_guide(topic, server.offered))


def _offer(server: StrictServer, method: Callable[..., object], run: Callable[..., object], returns: type) -> None:
    signature = inspect.Signature(parameters_of(method), return_annotation=returns)
    server.offer(read_only=True)(as_tool(method, run, signature))


def _image_reply(image: ImageFile) -> CallToolResult:
    """Return the image, and its facts as text. Some clients drop an image that stands beside structured content."""
    encoded = base64.b64encode(image["data"]).decode("ascii")
    facts = {name: value for name, value in image.items() if name != "data"}
    return CallToolResult(
        content=[
            ImageContent(type="image", data=encoded, mime_type=image["mime_type"]),
            TextContent(type="text", text=json.dumps(facts, ensure_ascii=False)),
        ]
    )
