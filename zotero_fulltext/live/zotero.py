"""Zotero by its best route: debug-bridge, else its local API, else its connector or a copy of its database."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar

from zotero_fulltext.live.bridge import PATH as BRIDGE_PATH
from zotero_fulltext.live.bridge import Bridge
from zotero_fulltext.live.client import (
    UNKNOWN_FORM,
    Busy,
    Client,
    Refused,
    Unanswered,
    Unavailable,
    loopback_url,
)
from zotero_fulltext.live.connector import SaveSession, save_item
from zotero_fulltext.live.database_copy import DatabaseCopy
from zotero_fulltext.live.download import Web
from zotero_fulltext.live.items import ItemJson, LibraryItem, Parent, WantedPaper
from zotero_fulltext.live.local_api import LocalApi
from zotero_fulltext.live.metadata import item_of_doi

T = TypeVar("T")
Route = Bridge | LocalApi | DatabaseCopy
_LOOKUP_PAUSE_SECONDS = (0, 0.5, 1, 2)


@dataclass(frozen=True)
class Answer(Generic[T]):
    """What was read from Zotero, and by which route."""

    value: T
    route: Route
    troubles: list[Exception]
    """Why the better routes gave no answer, the bridge's first."""

    @property
    def is_live(self) -> bool:
        """Whether a running Zotero gave it."""
        return not isinstance(self.route, DatabaseCopy)


@dataclass(frozen=True)
class Zotero:
    """All the routes to one Zotero, and the web from which records and PDFs are fetched for it."""

    client: Client
    bridge: Bridge
    api: LocalApi
    copy: DatabaseCopy
    web: Web
    sessions: dict[str, SaveSession] = field(default_factory=dict)
    """By their keys, the items that the connector has saved in this run. Only they can get a file through it."""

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
        """Set up the routes, and contact nothing. They share one server, so either endpoint names the other."""
        client = Client.at(connector or bridge_endpoint, seconds)
        bridge_client = Client.at(bridge_endpoint or connector, seconds)
        bridge_path = loopback_url(bridge_endpoint).path.rstrip("/") if bridge_endpoint else ""
        bridge = Bridge(bridge_client, token.strip(), bridge_path or BRIDGE_PATH)
        database = DatabaseCopy(config)
        return cls(client, bridge, LocalApi(client, database.locate), database, web or Web())

    def holding(self, wanted: WantedPaper) -> Answer[list[LibraryItem]]:
        """Return the items of My Library that are this paper."""
        return self._read(lambda route: wanted.among(route.search(wanted)), before_write=True)

    def parent(self, key: str, *, before_write: bool) -> Answer[Parent | None]:
        """Return the item with this key, and its files."""
        return self._read(lambda route: route.parent(key), before_write=before_write)

    def create(self, wanted: WantedPaper, route: Route) -> tuple[list[LibraryItem], str]:
        """Add the paper. Return the new items, as far as they can be told, and the name of the route that made them.

        `route` is the one that answered the search for it.
        """
        if isinstance(route, Bridge):
            try:
                return route.create(wanted), route.name
            except Refused:
                if created := self.holding(wanted).value:  # It may have failed after saving.
                    return created, route.name
                if wanted.item:  # A record whose DOI Zotero cannot find may be an invented one.
                    raise
        try:
            self.api.check_writable()
        except Unavailable:
            return self._create_by_connector(wanted), "connector"
        return [self.api.create(self._item_json(wanted))], self.api.name

    def _create_by_connector(self, wanted: WantedPaper) -> list[LibraryItem]:
        """Save the paper as the browser connector does, and then search for it, since the answer holds no key."""
        session = save_item(self.client, self._item_json(wanted))
        for pause in _LOOKUP_PAUSE_SECONDS:
            time.sleep(pause)
            with suppress(Unavailable, Unanswered):
                if created := self.holding(wanted).value:
                    if len(created) == 1:
                        self.sessions[created[0].key] = session
                    return created
        return []

    def _item_json(self, wanted: WantedPaper) -> ItemJson:
        return wanted.item or item_of_doi(self.web, wanted.doi)

    def _read(self, ask: Callable[[Route], T], *, before_write: bool) -> Answer[T]:
        """Ask each route in turn, and return the first answer."""
        errors: list[Exception] = []
        for route in (self.bridge, self.api, self.copy):
            try:
                return Answer(ask(route), route, errors)
            except (Unavailable, Refused, Unanswered) as error:
                # A Zotero that is too busy to answer may still be working on an earlier write, so none is to follow.
                if before_write and isinstance(error, Unanswered):
                    raise Busy(str(error)) from error
                errors.append(error)
            except (LookupError, TypeError, AttributeError):
                errors.append(Refused(UNKNOWN_FORM))
        raise Unavailable(join_reasons(errors))


def join_reasons(errors: Iterable[Exception]) -> str:
    """Return the errors' messages as one text. Two routes often fail for one reason, which is given once."""
    return " ".join(dict.fromkeys(str(error) for error in errors))
