"""Fetch from the public web only. An address from a paper's text must not reach Zotero or the local network."""

import ipaddress
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

from citeproof_shared import __version__
from citeproof_shared.errors import UserError

MOST_REDIRECTS, USUAL_MEGABYTES = 5, 200
_WHOLE_SECONDS, _PDF_MARK = 900, b"%PDF-"
_PUBLIC_V6, _TRANSLATED_V4 = ipaddress.ip_network("2000::/3"), ipaddress.ip_network("64:ff9b::/96")
_RESERVED_V4 = ipaddress.ip_network("192.0.0.0/24")


def _system_resolver(host: str, port: int) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]


def is_public(address: str) -> bool:
    """An IPv6 address that carries an IPv4 one is judged by that."""
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv4Address):
        return ip.is_global and not ip.is_multicast and ip not in _RESERVED_V4
    carried = ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF) if ip in _TRANSLATED_V4 else ip.ipv4_mapped or ip.sixtofour
    return is_public(str(carried)) if carried else ip in _PUBLIC_V6 and ip.is_global and not ip.teredo


def https_url(text: str) -> httpx.URL:
    """The refusal does not repeat the address, which may hold a password."""
    try:
        url = httpx.URL(text.strip())
        if url.scheme == "https" and url.host and not url.userinfo and 0 < (url.port or 443) < 65536:
            return url
    except (httpx.InvalidURL, ValueError):
        pass
    raise UserError("invalid_url", "The address must start with https:// and hold no user name or password.")


@dataclass(frozen=True)
class Web:
    resolve: Callable[[str, int], list[str]] = _system_resolver
    transport: httpx.BaseTransport | None = None

    @contextmanager
    def get(self, address: str, accept: str) -> Iterator[tuple[httpx.URL, httpx.Response]]:
        """The last address, and its answer with the body unread."""
        url, cookies = https_url(address), httpx.Cookies()
        headers = {"User-Agent": f"CiteProof/{__version__}", "Accept": accept, "Accept-Encoding": "identity"}
        try:
            for _ in range(MOST_REDIRECTS + 1):
                named = httpx.Request("GET", url, headers=headers, cookies=cookies)
                with ExitStack() as stack:
                    response = self._send(named, stack)
                    if not response.has_redirect_location:
                        yield url, response
                        return
                    response.request = named
                    cookies.extract_cookies(response)
                    url = _next_hop(url, response.headers["Location"])
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise UserError(
                "download_failed", f"{url.host} failed ({type(error).__name__}). Try again later."
            ) from error
        raise UserError("download_refused", f"It redirects more than {MOST_REDIRECTS} times. Give the direct address.")

    def save_pdf(self, address: str, target: Path, megabytes: float) -> str:
        """Returns the address that it came from in the end."""
        most, deadline = megabytes * 1_000_000, time.monotonic() + _WHOLE_SECONDS
        too_large = UserError("download_refused", f"It is larger than {megabytes:g} MB. Raise --max-mb to take it.")
        with self.get(address, "application/pdf, */*") as (url, response), target.open("wb") as file:
            if response.status_code != 200:
                raise UserError(
                    "download_failed", f"{url.host} answered HTTP {response.status_code}. Check the address."
                )
            if (length := response.headers.get("Content-Length", "")).isdecimal() and int(length[:20]) > most:
                raise too_large
            opening = b""
            for piece in response.iter_bytes():
                if not _PDF_MARK.startswith(opening := (opening + piece[:5])[:5]):
                    break
                if file.tell() + len(piece) > most:
                    raise too_large
                if time.monotonic() > deadline:
                    raise UserError("download_failed", f"{url.host} is too slow. Download the PDF, and use --file.")
                file.write(piece)
            check_pdf_mark(opening, "download_refused")
            return str(url)

    def _send(self, named: httpx.Request, stack: ExitStack) -> httpx.Response:
        """To the very address that was checked, since a second lookup could answer otherwise."""
        host = named.url.raw_host.decode("ascii")
        *earlier, last = self._addresses(host, named.url.port or 443)
        # A client for each hop, so that no connection serves two names; and no proxy, which would resolve for itself.
        client = stack.enter_context(
            httpx.Client(transport=self.transport, trust_env=False, timeout=httpx.Timeout(60, connect=10))
        )

        def send(address: str) -> httpx.Response:
            url = named.url.copy_with(host=address)
            return stack.enter_context(
                client.stream("GET", url, headers=named.headers, extensions={"sni_hostname": host})
            )

        for address in earlier:
            try:
                return send(address)
            except (httpx.ConnectError, httpx.ConnectTimeout):
                continue
        return send(last)

    def _addresses(self, host: str, port: int) -> list[str]:
        try:
            addresses = [str(ipaddress.ip_address(host))]
        except ValueError:
            try:
                addresses = self.resolve(host, port)
            except (OSError, UnicodeError):
                addresses = []
        if not addresses:
            raise UserError("download_failed", f"{host} cannot be found. Check the address and your connection.")
        if not all(map(is_public, addresses)):
            raise UserError("download_refused", f"{host} is not a public address. Download the PDF, and use --file.")
        return list(dict.fromkeys(addresses))[:4]


def check_pdf_mark(opening: bytes, code: str) -> None:
    if not opening.startswith(_PDF_MARK):
        raise UserError(code, "It is not a PDF, and may be a publisher's page. Give the PDF itself.")


def _next_hop(url: httpx.URL, location: str) -> httpx.URL:
    try:
        return https_url(str(url.join(location)))
    except UserError as error:
        raise UserError("download_refused", f"{url.host} redirects to a refused address. {error.message}") from error
