"""The one door to the network: ask Crossref, and then doi.org, whether a DOI is registered."""

import re
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Literal

import httpx

from citeproof.rules.crossref import WorkFacts, read_work
from citeproof_shared import __version__
from citeproof_shared.errors import UserError
from citeproof_shared.registries import CROSSREF, DOI_ORG, doi_path

_TIMEOUT = httpx.Timeout(15, connect=5)
_WHOLE_CALL_SECONDS, _LONGEST_PAUSE = 120, 20
_MOST_AT_ONCE = 3
_TRIES, _MOST_FAILURES_IN_A_ROW = 4, 4


@dataclass(frozen=True)
class Lookup:
    status: Literal["resolved", "not_found", "unverified", "invalid"]
    registry: str | None = None
    note: str | None = None
    facts: WorkFacts = field(default_factory=WorkFacts)


@dataclass(frozen=True)
class Clock:
    now: Callable[[], float] = time.monotonic
    sleep: Callable[[float], None] = time.sleep


class _Pace:
    """Keeps to a host's limits over all calls. Until the host states them, they are those of Crossref's public pool."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._changed = threading.Condition()
        self._spacing, self._at_once = 0.2, 1
        self._running, self._next_start = 0, 0.0

    @contextmanager
    def place(self) -> Iterator[None]:
        with self._changed:
            self._changed.wait_for(lambda: self._running < self._at_once)
            self._running += 1
        try:
            yield
        finally:
            with self._changed:
                self._running -= 1
                self._changed.notify_all()

    def await_turn(self) -> bool:
        """False if the host has asked for a longer pause than a caller can wait."""
        while True:
            with self._changed:
                if (wait := self._next_start - self._clock.now()) <= 0:
                    # A little slower than allowed, because requests do not arrive as evenly as they leave.
                    self._next_start = self._clock.now() + 1.1 * self._spacing
                    return True
            if wait > _LONGEST_PAUSE:
                return False
            self._clock.sleep(wait)

    def pause(self, seconds: float) -> None:
        with self._changed:
            self._next_start = max(self._next_start, self._clock.now() + seconds)

    def heed(self, headers: httpx.Headers) -> None:
        limit, interval, at_once = (
            int(found[1]) if (found := re.fullmatch(r"([0-9]{1,6})s?", headers.get(name, ""))) else 0
            for name in ("x-rate-limit-limit", "x-rate-limit-interval", "x-concurrency-limit")
        )
        with self._changed:
            if limit and interval:
                self._next_start += 1.1 * max(interval / limit - self._spacing, 0)
                self._spacing = interval / limit
            self._at_once = at_once or self._at_once


class _Host:
    """One host during one call. Once it is given up, the remaining DOIs do not each wait for it."""

    def __init__(self, client: httpx.Client, pace: _Pace, is_late: Callable[[], bool]) -> None:
        self._client, self._pace, self._is_late = client, pace, is_late
        self._failures = 0
        self.has_answered = False

    def get(self, url: str, parameters: dict[str, str] | None = None) -> httpx.Response | None:
        for attempt in range(_TRIES):
            with self._pace.place():
                if self._failures >= _MOST_FAILURES_IN_A_ROW or self._is_late() or not self._pace.await_turn():
                    return None
                try:
                    response = self._client.get(url, params=parameters)
                except httpx.TimeoutException:
                    self._failures += _MOST_FAILURES_IN_A_ROW // (2 if self.has_answered else 1)
                    return None
                except httpx.HTTPError:
                    response = None
                if response is not None:
                    self.has_answered = True
                    self._pace.heed(response.headers)
                    if response.status_code == httpx.codes.TOO_MANY_REQUESTS:
                        self._pace.pause(_retry_after(response) or 2**attempt)
                        continue
                    if not response.is_server_error:
                        self._failures = 0
                        return response
                self._failures += 1
                if attempt:
                    return None
        self._failures = _MOST_FAILURES_IN_A_ROW
        return None


class Registry:
    def __init__(self, transport: httpx.BaseTransport | None = None, clock: Clock | None = None) -> None:
        self._transport, self._clock = transport, clock or Clock()
        self._paces = _Pace(self._clock), _Pace(self._clock)

    def look_up(self, dois: Sequence[str], contact: str | None = None) -> tuple[list[Lookup], bool]:
        """A verdict for each DOI, and whether either host answered at all. `contact` goes to Crossref alone."""
        deadline = self._clock.now() + _WHOLE_CALL_SECONDS
        with self._client() as client, ThreadPoolExecutor(_MOST_AT_ONCE) as pool:
            crossref, doi_org = (_Host(client, pace, lambda: self._clock.now() > deadline) for pace in self._paces)
            lookups = list(pool.map(lambda doi: _look_up(doi, crossref, doi_org, contact), dois))
        return lookups, crossref.has_answered or doi_org.has_answered

    def _client(self) -> httpx.Client:
        headers = {"User-Agent": f"CiteProof/{__version__}"}
        try:
            return httpx.Client(transport=self._transport, timeout=_TIMEOUT, follow_redirects=False, headers=headers)
        except (ImportError, OSError, ValueError, httpx.InvalidURL) as error:
            raise UserError(
                "network_unavailable",
                "No connection could be set up. Check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE in the server's "
                "environment; a SOCKS proxy needs the socksio package.",
            ) from error


def _look_up(doi: str, crossref: _Host, doi_org: _Host, contact: str | None) -> Lookup:
    path = doi_path(doi)
    response = crossref.get(CROSSREF + path, {"mailto": contact} if contact else None)
    if response is not None and response.status_code == httpx.codes.OK and (facts := _facts(response)):
        return Lookup("resolved", "crossref", None, facts)
    is_unknown = response is not None and response.status_code == httpx.codes.NOT_FOUND
    handle = doi_org.get(DOI_ORG + path)
    if handle is not None and handle.is_redirect:
        why = "Crossref does not hold it" if is_unknown else "Crossref gave no record; check it again later"
        return Lookup("resolved", "doi.org", f"Registered, but whether it is retracted is not known: {why}.")
    if handle is not None and handle.status_code == httpx.codes.NOT_FOUND:
        return Lookup("not_found", "doi.org", "No such DOI is registered. Check it against the paper.")
    return Lookup("unverified", None, "No verdict: the registries gave no usable answer in time. Check it again later.")


def _facts(response: httpx.Response) -> WorkFacts | None:
    try:
        body = response.json()
    except ValueError:
        return None
    record = body.get("message") if isinstance(body, dict) else None
    return read_work(record) if isinstance(record, dict) and record else None


def _retry_after(response: httpx.Response) -> float:
    """Seconds or a date. At most an hour, so that a wrong header cannot silence a running server for good."""
    value = response.headers.get("retry-after", "")
    try:
        seconds = (
            float(value) if value[:1].isdigit() else (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds()
        )
    except (ValueError, TypeError):
        return 0
    return min(max(seconds, 0), 3600)
