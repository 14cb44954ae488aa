"""The one HTTP client for Zotero, which only ever speaks to this machine."""

import ipaddress
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import httpx

from citeproof_shared import __version__
from citeproof_shared.errors import UserError

DEFAULT_ORIGIN = "http://127.0.0.1:23119"
DEFAULT_SECONDS = 60
MAX_PORT = 65535
USER_AGENT = f"CiteProof/{__version__}"
UNKNOWN_FORM = "Zotero's answer has an unknown form."
_CONNECT_SECONDS = 3
_MAX_QUOTED_CHARACTERS = 300


class Unavailable(Exception):
    """This route cannot be used, and has changed nothing. Another may be tried."""


class Refused(Exception):
    """Zotero has answered that it will not or could not."""


class Unanswered(Exception):
    """The request went out, and Zotero may yet act on it. It must not be sent again, by any route."""


class Busy(Unanswered):
    """A question before a write went unanswered, and so the write was not sent."""


def loopback_url(text: str, code: str = "invalid_endpoint") -> httpx.URL:
    """Parse a plain http address on this machine. The refusal does not repeat it, since it may hold a password."""
    with suppress(httpx.InvalidURL, ValueError):
        url = httpx.URL(text.strip())
        if url.host == "localhost":
            url = url.copy_with(host="127.0.0.1")
        is_plain = url.scheme == "http" and not (url.userinfo or url.query or url.fragment)
        has_valid_port = 0 <= (url.port or 0) <= MAX_PORT
        if is_plain and has_valid_port and ipaddress.ip_address(url.host).is_loopback:
            return url
    raise UserError(code, f"An endpoint must be a plain http address on this machine, such as {DEFAULT_ORIGIN}.")


@dataclass(frozen=True)
class Client:
    """Zotero's own server, and how long it may take to answer."""

    origin: httpx.URL
    seconds: float = DEFAULT_SECONDS

    @classmethod
    def at(cls, endpoint: str | None, seconds: float | None = None) -> "Client":
        """Return a client for this address, or for Zotero's default one."""
        return cls(loopback_url(endpoint or DEFAULT_ORIGIN), seconds or DEFAULT_SECONDS)

    def send(self, method: str, path: str, *, seconds: float | None = None, **request: Any) -> httpx.Response:
        """Send one request. `path` may be a whole address, if that is on this machine too."""
        joined = self.origin.join(path)
        checked = loopback_url(str(joined.copy_with(query=None)))
        url = checked.copy_with(query=joined.query or None)
        timeout = httpx.Timeout(seconds or self.seconds, connect=_CONNECT_SECONDS)
        # No proxy may see these, and Zotero drops a request that looks like a browser's. There is no TLS to set up.
        with httpx.Client(trust_env=False, verify=False, headers={"User-Agent": USER_AGENT}) as client:
            try:
                return client.request(method, url, timeout=timeout, **request)
            except (httpx.ConnectError, httpx.ConnectTimeout) as error:
                raise Unavailable("Zotero is not running. Start it, or run `zotero-fulltext ensure-zotero`.") from error
            except httpx.TimeoutException as error:
                raise Unanswered("Zotero did not answer in time.") from error
            except httpx.HTTPError as error:
                raise Unanswered("Zotero did not answer before the connection broke.") from error


@contextmanager
def unknown_form_as_unanswered() -> Iterator[None]:
    """Raise `Unanswered` if the block trips over the form of an answer, which then says nothing of what was done."""
    try:
        yield
    except (AttributeError, LookupError, TypeError) as error:
        raise Unanswered(UNKNOWN_FORM) from error


def json_of(response: httpx.Response) -> Any:
    """Return the body as JSON. A success that cannot be read says nothing of what was done, and so is `Unanswered`."""
    try:
        return response.json()
    except ValueError as error:
        raise Unanswered("Zotero's answer cannot be read.") from error


def describe_response(response: httpx.Response, secret: str = "") -> str:
    """Return the status and the start of the body for a message, with `secret` blanked out."""
    text = response.text
    if secret:
        text = text.replace(secret, "[secret]")
    one_line = " ".join(text.split())
    return f"HTTP {response.status_code} {one_line[:_MAX_QUOTED_CHARACTERS]}".strip()
