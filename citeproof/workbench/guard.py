"""Let through only the requests that have the secret, and come from the workbench's own page."""

import secrets
from dataclasses import dataclass

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_REFUSAL = "This is not the address of a running workbench. Use the one that `citeproof open` prints."
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


@dataclass(frozen=True, repr=False)
class Guard:
    """Stands before the application, which never sees the secret, and so cannot log it."""

    app: ASGIApp
    host: str
    """The server's own address and port. Any other Host is a name that somebody has pointed at this machine."""
    secret: str

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        given_secret, _, path = scope["path"].removeprefix("/").partition("/")
        has_secret = secrets.compare_digest(given_secret.encode("utf-8", "replace"), self.secret.encode())
        if has_secret and self._is_from_own_page(Headers(scope=scope)):
            await self.app({**scope, "path": f"/{path}", "raw_path": None}, receive, send_with_headers)
        else:
            await PlainTextResponse(_REFUSAL, 403)(scope, receive, send_with_headers)

    def _is_from_own_page(self, headers: Headers) -> bool:
        is_own_origin = all(origin == f"http://{self.host}" for origin in headers.getlist("origin"))
        return is_own_origin and headers.getlist("host") == [self.host]
