"""What a running Zotero would answer, from a checked copy of its database."""

from functools import cached_property
from pathlib import Path

from citeproof_shared.errors import UserError
from zotero_fulltext.config import Config, load_config
from zotero_fulltext.live.client import Unavailable
from zotero_fulltext.live.items import File, Known, Parent, Wanted
from zotero_fulltext.zotero.attachments import Holding, read_holdings
from zotero_fulltext.zotero.paths import STORED, resolve


class DatabaseCopy:
    name = "database_copy"

    def __init__(self, config: Path | None) -> None:
        self._config_file = config

    @cached_property
    def config(self) -> Config | None:
        """A running Zotero can be used without one."""
        try:
            return load_config(self._config_file, check_zotero=False)
        except UserError:
            if self._config_file:
                raise
            return None

    def locate(self, recorded: str, key: str) -> Path | None:
        if self.config is None:
            return Path(recorded) if Path(recorded).is_absolute() else None
        return resolve(recorded, key, self.config.zotero_data_directory, self.config.linked_attachments)

    def search(self, wanted: Wanted) -> list[Known]:
        own = (held for held in self._holdings() if held.item.group_id is None and held.item_type != "attachment")
        return [
            Known(h.item.parent_key, h.item_type, h.item.title, h.item.doi, h.item.year, tuple(h.item.surnames))
            for h in own
        ]

    def parent(self, key: str) -> Parent | None:
        held = next((held for held in self._holdings() if held.item.parent_key == key), None)
        if held is None:
            return None
        files = [
            File(own, True, not path.startswith(STORED), self.locate(path, own)) for own, path in held.pdfs.items()
        ]
        return Parent(key, held.item_type, files)

    def _holdings(self) -> list[Holding]:
        try:
            return read_holdings((self.config or load_config()).zotero_data_directory)
        except (UserError, OSError) as error:
            raise Unavailable(f"Zotero's database cannot be read. {getattr(error, 'message', error)}") from error
