"""Zotero by its best route: debug-bridge, else its local API, else its connector or a copy of its database."""

import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from zotero_fulltext.live import bridge
from zotero_fulltext.live.bridge import Bridge
from zotero_fulltext.live.client import Busy, Client, Refused, Unanswered, Unavailable, loopback_url, said
from zotero_fulltext.live.database_copy import DatabaseCopy
from zotero_fulltext.live.download import Web
from zotero_fulltext.live.items import ItemJson, Known, Parent, Wanted
from zotero_fulltext.live.local_api import LocalApi
from zotero_fulltext.live.metadata import item_of_doi

T = TypeVar("T")
Route = Bridge | LocalApi | DatabaseCopy
_LOOKUP_PAUSES = (0, 0.5, 1, 2)


@dataclass(frozen=True)
class Reading(Generic[T]):
    value: T
    route: Route
    troubles: list[Exception]
    """Why the better routes gave no answer, the bridge's first."""

    @property
    def is_live(self) -> bool:
        return not isinstance(self.route, DatabaseCopy)


@dataclass(frozen=True)
class Zotero:
    client: Client
    bridge: Bridge
    api: LocalApi
    copy: DatabaseCopy
    web: Web

    @classmethod
    def at(
        cls,
        config: Path | None = None,
        connector: str | None = None,
        bridge_endpoint: str | None = None,
        token: str = "",
        seconds: float | None = None,
        web: Web | None = None,
    ) -> "Zotero":
        """All routes share one server, so either endpoint names the other."""
        client, copy = Client.at(connector or bridge_endpoint, seconds), DatabaseCopy(config)
        path = loopback_url(bridge_endpoint).path.rstrip("/") if bridge_endpoint else ""
        own = Bridge(Client.at(bridge_endpoint or connector, seconds), token.strip(), path or bridge.PATH)
        return cls(client, own, LocalApi(client, copy.locate), copy, web or Web())

    def holding(self, wanted: Wanted) -> Reading[list[Known]]:
        return self._read(lambda route: wanted.among(route.search(wanted)), before_write=True)

    def parent(self, key: str, *, before_write: bool) -> Reading[Parent | None]:
        return self._read(lambda route: route.parent(key), before_write=before_write)

    def create(self, wanted: Wanted, route: Route) -> tuple[list[Known], str]:
        """The new items, as far as they can be told, and the route that made them. `route` is the one that reads."""
        if isinstance(route, Bridge):
            try:
                return route.create(wanted), route.name
            except Refused:
                if made := self.holding(wanted).value:  # It may have failed after saving.
                    return made, route.name
                if wanted.item:  # A record whose DOI Zotero cannot find may be an invented one.
                    raise
        try:
            self.api.check_writable()
        except Unavailable:
            return self._by_connector(wanted), "connector"
        return [self.api.create(self._item(wanted))], self.api.name

    def _by_connector(self, wanted: Wanted) -> list[Known]:
        if not (response := self.client.send("GET", "/connector/ping")).is_success:
            raise Unavailable(f"Zotero's connector answered {said(response)}")
        item = self._item(wanted)
        session = {"sessionID": secrets.token_hex(16), "uri": item.get("url") or "https://doi.org/", "items": [item]}
        if not (response := self.client.send("POST", "/connector/saveItems", json=session)).is_success:
            raise Refused(f"Zotero's connector answered {said(response)}")
        for pause in _LOOKUP_PAUSES:  # Its answer holds no key.
            time.sleep(pause)
            with suppress(Unavailable, Unanswered):
                if made := self.holding(wanted).value:
                    return made
        return []

    def _item(self, wanted: Wanted) -> ItemJson:
        return wanted.item or item_of_doi(self.web, wanted.doi)

    def _read(self, ask: Callable[[Route], T], *, before_write: bool) -> Reading[T]:
        """A Zotero that is too busy to answer may still be working on an earlier write, so none is to follow."""
        troubles: list[Exception] = []
        for route in (self.bridge, self.api, self.copy):
            try:
                return Reading(ask(route), route, troubles)
            except (Unavailable, Refused, Unanswered) as error:
                if before_write and isinstance(error, Unanswered):
                    raise Busy(str(error)) from error
                troubles.append(error)
            except (LookupError, TypeError, AttributeError):
                troubles.append(Refused("Zotero's answer has an unknown form."))
        raise Unavailable(" ".join(dict.fromkeys(map(str, troubles))))
