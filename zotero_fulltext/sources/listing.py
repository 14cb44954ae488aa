"""The one listing of a library's files, whatever their source."""

from dataclasses import replace
from pathlib import Path

from citeproof_shared.errors import UserError
from zotero_fulltext.config import Config
from zotero_fulltext.config.added_folders import read_added
from zotero_fulltext.sources.folders import FolderFiles, collections_of
from zotero_fulltext.text.file_types import FileType, file_type_of
from zotero_fulltext.zotero.attachments import Attachment, read_files
from zotero_fulltext.zotero.inventory import Inventory, read_library
from zotero_fulltext.zotero.listed_items import items_of


class Listing:
    """Every file of Zotero and of the folders, also those of a type that cannot be indexed. Nothing is written."""

    def __init__(self, config: Config, scratch: Path | None = None, *, files_only: bool = False) -> None:
        """`scratch` takes a temporary copy of Zotero's database. `files_only` saves time, and rules out `inventory`."""
        zotero = config.zotero_data_directory
        self._root = config.output_root
        self._in_zotero: list[Attachment] = []
        self._zotero_inventory = None if files_only else Inventory([])
        if zotero and files_only:
            self._in_zotero = read_files(zotero, config.linked_attachments, scratch)
        elif zotero:
            self._in_zotero, self._zotero_inventory = read_library(zotero, config.linked_attachments, scratch)
        # A file that Zotero links to is Zotero's, even if it lies in one of the folders.
        linked = [file.path for file in self._in_zotero if file.path and config.folders]
        self.folders = FolderFiles(config, linked)

    def check_folders(self) -> None:
        """Refuse a folder of the config that has never been there, since it is probably mistyped."""
        for folder in self.folders.unknown_folders:
            if folder not in read_added(self._root):
                message = f"{folder}, under folders in the config, is no folder. Correct it, or connect its drive."
                raise UserError("config_unavailable", message)

    def files(self) -> list[Attachment]:
        """Return the files, each with its item as it is known now."""
        return [*self._in_zotero, *self.folders.files()]

    def inventory(self) -> Inventory:
        """Return every item, note and collection."""
        inventory = self._zotero_inventory
        assert inventory is not None, "Only the files were listed."
        in_folders = self.folders.files()
        return replace(
            inventory,
            items=[*inventory.items, *items_of(in_folders)],
            collections=[*inventory.collections, *collections_of(in_folders)],
        )


def list_files(config: Config, scratch: Path | None = None) -> list[Attachment]:
    """Return every file of the library."""
    return Listing(config, scratch, files_only=True).files()


def type_of(attachment: Attachment) -> FileType | None:
    """Return the type of a file, or None if it cannot be indexed."""
    return file_type_of(attachment.file_name, attachment.content_type)
