"""What a running Zotero would answer, from a checked copy of its database."""

from functools import cached_property
from pathlib import Path

from citeproof_shared.errors import UserError
from zotero_fulltext.config import Config, load_config
from zotero_fulltext.live.client import Unavailable
from zotero_fulltext.live.items import AttachedFile, LibraryItem, Parent, WantedPaper
from zotero_fulltext.zotero.attachments import Holding, read_holdings
from zotero_fulltext.zotero.paths import STORED, resolve


class DatabaseCopy:
    """The route of last resort, which only reads and needs no running Zotero."""

    name = "database_copy"

    def __init__(self, config: Path | None) -> None:
        self._config_file = config

    @cached_property
    def config(self) -> Config | None:
        """The config, or None if none was named and none is found. A running Zotero can be used without one."""
        try:
            return load_config(self._config_file, check_zotero=False)
        except UserError:
            if self._config_file:
                raise
            return None

    def locate(self, recorded: str, key: str) -> Path | None:
        """Return where an attachment's file is, from the path that Zotero records and the attachment's key."""
        if self.config and self.config.zotero_data_directory:
            return resolve(recorded, key, self.config.zotero_data_directory, self.config.linked_attachments)
        path = Path(recorded)
        return path if path.is_absolute() else None

    def search(self, wanted: WantedPaper) -> list[LibraryItem]:
        """Return every item of My Library, from which the caller picks out the paper."""
        return [
            _library_item(holding)
            for holding in self._holdings()
            if holding.item.group_id is None and holding.item_type != "attachment"
        ]

    def parent(self, key: str) -> Parent | None:
        """Return the item with its PDFs, or None if there is no such item outside the trash."""
        for holding in self._holdings():
            if holding.item.parent_key == key:
                pdfs = [self._pdf(attachment_key, path) for attachment_key, path in holding.pdfs.items()]
                return Parent(key, holding.item_type, pdfs)
        return None

    def _pdf(self, key: str, recorded: str) -> AttachedFile:
        is_linked = not recorded.startswith(STORED)
        return AttachedFile(key, is_pdf=True, is_linked=is_linked, path=self.locate(recorded, key))

    def _holdings(self) -> list[Holding]:
        try:
            config = self.config or load_config()  # Without a config, this raises the error that says why.
            return read_holdings(config.require_zotero())
        except (UserError, OSError) as error:
            reason = error.message if isinstance(error, UserError) else error
            raise Unavailable(f"Zotero's database cannot be read. {reason}") from error


def _library_item(holding: Holding) -> LibraryItem:
    item = holding.item
    return LibraryItem(item.parent_key, holding.item_type, item.title, item.doi, item.year, tuple(item.surnames))
