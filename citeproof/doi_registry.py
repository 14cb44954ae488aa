"""The one door to the network: ask Crossref, and then doi.org, whether a DOI is registered."""

from __future__ import annotations

import re
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from typing import TYPE_CHECKING, Literal

from citeproof.rules.crossref import WorkFacts, read_work
from citeproof_shared import __version__
from citeproof_shared.errors import UserError
from citeproof_shared.folding import bare_doi
from citeproof_shared.progress import counted
from citeproof_shared.registries import CROSSREF, DOI_ORG, doi_path

if TYPE_CHECKING:
    import httpx  # It is loaded at the first request, so that the server starts sooner.

_REQUEST_SECONDS = 15
_CONNECT_SECONDS = 5
_WHOLE_CALL_SECONDS = 120
_MAX_WAIT_SECONDS = 20  # If a host asks for a longer pause, its DOIs are reported as unverified.
_MAX_RETRY_AFTER_SECONDS = 3600  # A wrong header must not silence a running server for good.
_THREADS = 3
_MAX_ATTEMPTS = 4
_MAX_FAILURES_IN_A_ROW = 4
_MAX_REDIRECTS = 3
# The limits of Crossref's public pool, which hold until a host states its own.
_DEFAULT_SPACING_SECONDS = 0.2
_DEFAULT_CONCURRENCY = 1
# Requests leave a little slower than allowed, because they do not arrive as evenly as they leave.
_SPACING_MARGIN = 1.1
_HEADER_NUMBER = re.compile(r"([0-9]{1,6})s?")


@dataclass(frozen=True)
class Lookup:
    """The verdict on one DOI, and the registry that gave it."""

    status: Literal["resolved", "not_found", "unverified", "invalid"]
    registry: str | None = None
    note: str | None = None
    facts: WorkFacts = field(default_factory=WorkFacts)
    prime_doi: str | None = None
    """The DOI that has replaced this one, if Crossref knows this one as an alias."""


@dataclass(frozen=True)
class Clock:
    """The passing of time, which a test can replace."""

    now: Callable[[], float] = time.monotonic
    sleep: Callable[[float], None] = time.sleep


class _RateLimiter:
    """Keeps to one host's limits, over all calls and threads."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._changed = threading.Condition()
        self._spacing = _DEFAULT_SPACING_SECONDS
        self._concurrency = _DEFAULT_CONCURRENCY
        self._running = 0
        self._next_start = 0.0

    @contextmanager
    def slot(self) -> Iterator[None]:
        """Wait until fewer requests are running than the host allows, and count as one of them."""
        with self._changed:
            self._changed.wait_for(lambda: self._running < self._concurrency)
            self._running += 1
        try:
            yield
        finally:
            with self._changed:
                self._running -= 1
                self._changed.notify_all()

    def wait_for_turn(self) -> bool:
        """Wait until a request may start. Return False if the host wants a longer pause than a caller can wait."""
        while True:
            with self._changed:
                wait = self._next_start - self._clock.now()
                if wait <= 0:
                    self._next_start = self._clock.now() + _SPACING_MARGIN * self._spacing
                    return True
            if wait > _MAX_WAIT_SECONDS:
                return False
            self._clock.sleep(wait)

    def pause(self, seconds: float) -> None:
        """Let no request start for this long."""
        with self._changed:
            self._next_start = max(self._next_start, self._clock.now() + seconds)

    def update_limits(self, headers: httpx.Headers) -> None:
        """Adopt the limits that an answer states."""
        requests = _header_number(headers, "x-rate-limit-limit")
        interval = _header_number(headers, "x-rate-limit-interval")
        concurrency = _header_number(headers, "x-concurrency-limit")
        with self._changed:
            if requests and interval:
                spacing = interval / requests
                # The next start was planned with the old spacing.
                self._next_start += _SPACING_MARGIN * max(spacing - self._spacing, 0)
                self._spacing = spacing
            if concurrency:
                self._concurrency = concurrency


class _Host:
    """One host during one call. Once it has failed too often, the remaining DOIs do not each wait for it."""

    def __init__(self, client: httpx.Client, limiter: _RateLimiter, is_past_deadline: Callable[[], bool]) -> None:
        self._client = client
        self._limiter = limiter
        self._is_past_deadline = is_past_deadline
        self._failures = 0
        self.has_answered = False

    def get(self, url: str, parameters: dict[str, str] | None = None) -> httpx.Response | None:
        """Return the host's answer, or None if it gives no usable one.

        A request is repeated after a pause while the host says that there are too many, and once after a failure.
        """
        import httpx

        for attempt in range(_MAX_ATTEMPTS):
            with self._limiter.slot():
                if self._should_stop() or not self._limiter.wait_for_turn():
                    return None
                try:
                    response = self._send(url, parameters)
                except httpx.TimeoutException:
                    self._count_timeout()
                    return None
                if response is None or response.is_server_error:
                    self._failures += 1
                    if attempt > 0:
                        return None
                elif response.status_code == HTTPStatus.TOO_MANY_REQUESTS:
                    self._limiter.pause(_retry_after(response) or 2**attempt)
                else:
                    self._failures = 0
                    return response
        self._failures = _MAX_FAILURES_IN_A_ROW
        return None

    def _should_stop(self) -> bool:
        return self._failures >= _MAX_FAILURES_IN_A_ROW or self._is_past_deadline()

    def _send(self, url: str, parameters: dict[str, str] | None) -> httpx.Response | None:
        """Send one request. Return None if the connection fails, but let a timeout through."""
        import httpx

        try:
            response = self._client.get(url, params=parameters)
        except httpx.TimeoutException:
            raise
        except httpx.HTTPError:
            return None
        self.has_answered = True
        self._limiter.update_limits(response.headers)
        return response

    def _count_timeout(self) -> None:
        """Allow a host two timeouts in a row, or only one if it has never answered, because each takes so long."""
        timeouts_allowed = 2 if self.has_answered else 1
        self._failures += _MAX_FAILURES_IN_A_ROW // timeouts_allowed


class Registry:
    """Crossref and doi.org. One instance should serve all calls, so that they share each host's rate limit."""

    def __init__(self, transport: httpx.BaseTransport | None = None, clock: Clock | None = None) -> None:
        self._transport = transport
        self._clock = clock or Clock()
        self._crossref_limiter = _RateLimiter(self._clock)
        self._doi_org_limiter = _RateLimiter(self._clock)

    def look_up(self, dois: Sequence[str], contact: str | None = None) -> tuple[list[Lookup], bool]:
        """Return a verdict for each DOI, and whether either host answered at all. `contact` goes to Crossref alone."""
        deadline = self._clock.now() + _WHOLE_CALL_SECONDS

        def is_past_deadline() -> bool:
            return self._clock.now() > deadline

        with self._client() as client, ThreadPoolExecutor(_THREADS) as pool:
            crossref = _Host(client, self._crossref_limiter, is_past_deadline)
            doi_org = _Host(client, self._doi_org_limiter, is_past_deadline)
            asked = [pool.submit(_look_up, doi, crossref, doi_org, contact) for doi in dois]
            lookups = [answer.result() for answer in counted(asked, "Asking about each DOI")]
        return lookups, crossref.has_answered or doi_org.has_answered

    def _client(self) -> httpx.Client:
        import httpx

        timeout = httpx.Timeout(_REQUEST_SECONDS, connect=_CONNECT_SECONDS)
        headers = {"User-Agent": f"CiteProof/{__version__}"}
        try:
            return httpx.Client(transport=self._transport, timeout=timeout, follow_redirects=False, headers=headers)
        except (ImportError, OSError, ValueError, httpx.InvalidURL) as error:
            raise UserError(
                "network_unavailable",
                "No connection could be set up. Check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE in the server's "
                "environment; a SOCKS proxy needs the socksio package.",
            ) from error


def _look_up(doi: str, crossref: _Host, doi_org: _Host, contact: str | None) -> Lookup:
    """Return the verdict on a DOI. That on an alias has the facts of its prime DOI, and names it."""
    response, prime_doi = _ask_crossref(doi, crossref, contact)
    lookup = _verdict(doi, response, doi_org)
    if prime_doi == doi.lower():
        return lookup
    note = f"This DOI is an alias of {prime_doi}, which is the one to cite. {lookup.note or ''}"
    return replace(lookup, note=note.strip(), prime_doi=prime_doi)


def _ask_crossref(doi: str, crossref: _Host, contact: str | None) -> tuple[httpx.Response | None, str]:
    """Return Crossref's last answer, and in lower case the DOI that it is about.

    Only the DOI is taken from a redirect, so no request can leave Crossref.
    """
    parameters = {"mailto": contact} if contact else None
    response = crossref.get(CROSSREF + doi_path(doi), parameters)
    for _ in range(_MAX_REDIRECTS):
        target = _redirected_doi(response)
        if target is None:
            break
        doi = target
        response = crossref.get(CROSSREF + doi_path(doi), parameters)
    return response, doi.lower()


def _redirected_doi(response: httpx.Response | None) -> str | None:
    """Return the DOI to whose record at Crossref this answer redirects, if it does."""
    if response is None or response.next_request is None:
        return None
    target = response.next_request.url
    _, _, doi = target.path.partition("/works/")
    return bare_doi(doi) if target.host == response.url.host else None


def _verdict(doi: str, response: httpx.Response | None, doi_org: _Host) -> Lookup:
    """Judge by Crossref's answer. Where that has no record, doi.org can still say whether the DOI is registered."""
    if facts := _read_facts(response):
        return Lookup("resolved", "crossref", None, facts)
    handle = doi_org.get(DOI_ORG + doi_path(doi))
    if handle is not None and handle.is_redirect:
        if _has_status(response, HTTPStatus.NOT_FOUND):
            reason = "Crossref does not hold it"
        else:
            reason = "Crossref gave no record; check it again later"
        return Lookup("resolved", "doi.org", f"Registered, but whether it is retracted is not known: {reason}.")
    if _has_status(handle, HTTPStatus.NOT_FOUND):
        return Lookup("not_found", "doi.org", "No such DOI is registered. Check it against the paper.")
    return Lookup("unverified", None, "No verdict: the registries gave no usable answer in time. Check it again later.")


def _has_status(response: httpx.Response | None, status: int) -> bool:
    return response is not None and response.status_code == status


def _read_facts(response: httpx.Response | None) -> WorkFacts | None:
    """Return what Crossref's answer says of the work, or None if it holds no record."""
    if response is None or response.status_code != HTTPStatus.OK:
        return None
    try:
        body = response.json()
    except ValueError:
        return None
    match body:
        case {"message": dict() as record} if record:
            return read_work(record)
    return None


def _header_number(headers: httpx.Headers, name: str) -> int:
    """Return the number in a header such as `5` or `1s`, or 0 if there is none."""
    found = _HEADER_NUMBER.fullmatch(headers.get(name, ""))
    return int(found[1]) if found else 0


def _retry_after(response: httpx.Response) -> float:
    """Return how many seconds the host asks to be left alone. It may give a number or a date."""
    value = response.headers.get("retry-after", "")
    try:
        if value[:1].isdigit():
            seconds = float(value)
        else:
            remaining = parsedate_to_datetime(value) - datetime.now(UTC)
            seconds = remaining.total_seconds()
    except (ValueError, TypeError):
        return 0
    return min(max(seconds, 0), _MAX_RETRY_AFTER_SECONDS)
