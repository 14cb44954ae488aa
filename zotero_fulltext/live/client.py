"""The one HTTP client for Zotero, which only ever speaks to this machine."""

import ipaddress
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import httpx

from citeproof_shared import __version__
from citeproof_shared.errors import UserError

USUAL_ORIGIN = "http://127.0.0.1:23119"
USUAL_SECONDS = 60


class Unavailable(Exception):
    """This route cannot be used, and has changed nothing. Another may be tried."""


class Refused(Exception):
    """Zotero has answered that it will not or could not."""


class Unanswered(Exception):
    """The request went out, and Zotero may yet act on it. It must not be sent again, by any route."""


class Busy(Unanswered):
    """A question before a write went unanswered, and so the write was not sent."""


def loopback_url(text: str, code: str = "invalid_endpoint") -> httpx.URL:
    """The refusal does not repeat the address, which may hold a password."""
    try:
        url = httpx.URL(text.strip())
        url = url.copy_with(host="127.0.0.1") if url.host == "localhost" else url
        is_plain = url.scheme == "http" and not (url.userinfo or url.query or url.fragment)
        if is_plain and ipaddress.ip_address(url.host).is_loopback and 0 < (url.port or 80) < 65536:
            return url
    except (httpx.InvalidURL, ValueError):
        pass
    raise UserError(code, f"An endpoint must be a plain http address on this machine, such as {USUAL_ORIGIN}.")


@dataclass(frozen=True)
class Client:
    origin: httpx.URL
    seconds: float = USUAL_SECONDS

    @classmethod
    def at(cls, endpoint: str | None, seconds: float | None = None) -> "Client":
        return cls(loopback_url(endpoint or USUAL_ORIGIN), seconds or USUAL_SECONDS)

    def send(self, method: str, path: str, *, seconds: float | None = None, **request: Any) -> httpx.Response:
        """`path` may be a whole address, if that is on this machine too."""
        url = self.origin.join(path)
        url = loopback_url(str(url.copy_with(query=None))).copy_with(query=url.query or None)
        # No proxy may see these, and Zotero drops a request that looks like a browser's. There is no TLS to set up.
        with httpx.Client(trust_env=False, verify=False, headers={"User-Agent": f"CiteProof/{__version__}"}) as client:
            try:
                return client.request(method, url, timeout=httpx.Timeout(seconds or self.seconds, connect=3), **request)
            except (httpx.ConnectError, httpx.ConnectTimeout) as error:
                raise Unavailable("Zotero is not running. Start it, or run `zotero-fulltext ensure-zotero`.") from error
            except httpx.HTTPError as error:
                cause = "in time" if isinstance(error, httpx.TimeoutException) else "before the connection broke"
                raise Unanswered(f"Zotero did not answer {cause}.") from error


@contextmanager
def understanding() -> Iterator[None]:
    """An answer in an unknown form says nothing of what was done."""
    try:
        yield
    except (AttributeError, LookupError, TypeError) as error:
        raise Unanswered("Zotero's answer has an unknown form.") from error


def json_of(response: httpx.Response) -> Any:
    """A success that cannot be read says nothing of what was done."""
    try:
        return response.json()
    except ValueError as error:
        raise Unanswered("Zotero's answer cannot be read.") from error


def said(response: httpx.Response, secret: str = "") -> str:
    text = response.text.replace(secret, "[secret]") if secret else response.text
    return f"HTTP {response.status_code} {' '.join(text.split())[:300]}".strip()
