"""The one listing of a library's files, whatever their source."""

from pathlib import Path

from zotero_fulltext.config import Config
from zotero_fulltext.text.file_types import FileType, file_type_of
from zotero_fulltext.zotero.attachments import Attachment, read_files


def list_files(config: Config, scratch: Path | None = None) -> list[Attachment]:
    """Return every file of the library, also those of a type that cannot be indexed. Nothing is written."""
    return read_files(config.zotero_data_directory, config.linked_attachments, scratch)


def type_of(attachment: Attachment) -> FileType | None:
    """Return the type of a file, or None if it cannot be indexed."""
    return file_type_of(attachment.file_name, attachment.content_type)
