"""Fetch from the public web only. An address from a paper's text must not reach Zotero or the local network."""

import ipaddress
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import httpx

from citeproof_shared.errors import UserError
from zotero_fulltext.live.client import MAX_PORT, USER_AGENT

MAX_REDIRECTS = 5
DEFAULT_MEGABYTES = 200
_DOWNLOAD_SECONDS = 900  # For the whole file, since a server may send a byte just before each timeout.
_TIMEOUT = httpx.Timeout(60, connect=10)
_MAX_ADDRESSES_TRIED = 4
_MAX_LENGTH_DIGITS = 20  # Python refuses to convert a number with thousands of digits.
_HTTPS_PORT = 443
_PDF_MARK = b"%PDF-"
_PUBLIC_V6 = ipaddress.ip_network("2000::/3")
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_RESERVED_V4 = ipaddress.ip_network("192.0.0.0/24")


def _system_resolver(host: str, port: int) -> list[str]:
    found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return [str(socket_address[0]) for *_, socket_address in found]


def is_public(address: str) -> bool:
    """Return whether an IP address is on the public internet. An IPv6 one that carries an IPv4 is judged by that."""
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv4Address):
        return ip.is_global and not ip.is_multicast and ip not in _RESERVED_V4
    if carried := _carried_ipv4(ip):
        return is_public(str(carried))
    return ip in _PUBLIC_V6 and ip.is_global and not ip.teredo


def _carried_ipv4(ip: ipaddress.IPv6Address) -> ipaddress.IPv4Address | None:
    if ip in _NAT64:
        return ipaddress.IPv4Address(ip.packed[-4:])
    return ip.ipv4_mapped or ip.sixtofour


def https_url(text: str) -> httpx.URL:
    """Parse an https address. The refusal does not repeat it, since it may hold a password."""
    with suppress(httpx.InvalidURL, ValueError):
        url = httpx.URL(text.strip())
        has_valid_port = 0 <= (url.port or 0) <= MAX_PORT
        if url.scheme == "https" and url.host and not url.userinfo and has_valid_port:
            return url
    raise UserError("invalid_url", "The address must start with https:// and hold no user name or password.")


@dataclass(frozen=True)
class Web:
    """An HTTPS client that checks the IP address of every hop."""

    resolve: Callable[[str, int], list[str]] = _system_resolver
    transport: httpx.BaseTransport | None = None

    @contextmanager
    def get(self, address: str, accept: str) -> Iterator[tuple[httpx.URL, httpx.Response]]:
        """Follow the redirects, and yield the last address and its answer with the body unread."""
        url = https_url(address)
        cookies = httpx.Cookies()
        headers = {"User-Agent": USER_AGENT, "Accept": accept, "Accept-Encoding": "identity"}
        try:
            for _ in range(MAX_REDIRECTS + 1):
                request = httpx.Request("GET", url, headers=headers, cookies=cookies)
                with ExitStack() as stack:
                    response = self._send(request, stack)
                    if not response.has_redirect_location:
                        yield url, response
                        return
                    response.request = request  # Cookies belong to the host's name, not to the IP address asked.
                    cookies.extract_cookies(response)
                    url = _next_hop(url, response.headers["Location"])
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            kind = type(error).__name__
            raise UserError("download_failed", f"{url.host} failed ({kind}). Try again later.") from error
        raise UserError("download_refused", f"It redirects more than {MAX_REDIRECTS} times. Give the direct address.")

    def save_pdf(self, address: str, target: Path, megabytes: float) -> str:
        """Download a PDF of at most this size, and return the address that it came from in the end."""
        deadline = time.monotonic() + _DOWNLOAD_SECONDS
        with self.get(address, "application/pdf, */*") as (url, response), target.open("wb") as file:
            status = response.status_code
            if status != httpx.codes.OK:
                raise UserError("download_failed", f"{url.host} answered HTTP {status}. Check the address.")
            stated_length = response.headers.get("Content-Length", "")
            if stated_length.isdecimal():
                _check_size(int(stated_length[:_MAX_LENGTH_DIGITS]), megabytes)
            _write_pdf(response, file, url.host, megabytes, deadline)
            return str(url)

    def _send(self, request: httpx.Request, stack: ExitStack) -> httpx.Response:
        """Send the request to the very IP address that was checked, since a second lookup could answer otherwise."""
        host = request.url.raw_host.decode("ascii")
        *earlier, last = self._public_addresses(host, request.url.port or _HTTPS_PORT)
        # A client for each hop, so that no connection serves two names; and no proxy, which would resolve for itself.
        client = stack.enter_context(httpx.Client(transport=self.transport, trust_env=False, timeout=_TIMEOUT))

        def send_to(address: str) -> httpx.Response:
            url = request.url.copy_with(host=address)
            stream = client.stream("GET", url, headers=request.headers, extensions={"sni_hostname": host})
            return stack.enter_context(stream)

        for address in earlier:
            with suppress(httpx.ConnectError, httpx.ConnectTimeout):
                return send_to(address)
        return send_to(last)

    def _public_addresses(self, host: str, port: int) -> list[str]:
        """Return the IP addresses to try. A host with even one that is not public is refused."""
        addresses = self._look_up(host, port)
        if not addresses:
            raise UserError("download_failed", f"{host} cannot be found. Check the address and your connection.")
        if not all(map(is_public, addresses)):
            raise UserError("download_refused", f"{host} is not a public address. Download the PDF, and use --file.")
        return list(dict.fromkeys(addresses))[:_MAX_ADDRESSES_TRIED]

    def _look_up(self, host: str, port: int) -> list[str]:
        with suppress(ValueError):  # The host may be an IP address already.
            return [str(ipaddress.ip_address(host))]
        try:
            return self.resolve(host, port)
        except (OSError, UnicodeError):
            return []


def check_pdf_mark(opening: bytes, code: str) -> None:
    """Refuse, with this error code, a file that does not begin as a PDF does."""
    if not opening.startswith(_PDF_MARK):
        raise UserError(code, "It is not a PDF, and may be a publisher's page. Give the PDF itself.")


def _write_pdf(response: httpx.Response, file: BinaryIO, host: str, megabytes: float, deadline: float) -> None:
    """Write the body to the file, and stop as soon as it is too large, too slow or not a PDF."""
    opening = b""
    for piece in response.iter_bytes():
        opening += piece[: len(_PDF_MARK) - len(opening)]
        if not _PDF_MARK.startswith(opening):
            break
        _check_size(file.tell() + len(piece), megabytes)
        if time.monotonic() > deadline:
            raise UserError("download_failed", f"{host} is too slow. Download the PDF, and use --file.")
        file.write(piece)
    check_pdf_mark(opening, "download_refused")


def _check_size(size: int, megabytes: float) -> None:
    if size > megabytes * 1_000_000:
        raise UserError("download_refused", f"It is larger than {megabytes:g} MB. Raise --max-mb to take it.")


def _next_hop(url: httpx.URL, location: str) -> httpx.URL:
    try:
        return https_url(str(url.join(location)))
    except UserError as error:
        raise UserError("download_refused", f"{url.host} redirects to a refused address. {error.message}") from error
