"""The types of file that can be indexed."""

from pathlib import PurePosixPath
from typing import Literal

PagelessType = Literal["html", "epub", "docx", "xlsx", "csv", "text", "markdown", "jats"]
FileType = Literal["pdf", PagelessType]

_SUFFIXES: dict[FileType, str] = {
    "pdf": ".pdf",
    "html": ".html .htm .xhtml",
    "epub": ".epub",
    "docx": ".docx .docm",
    "xlsx": ".xlsx .xlsm",
    "csv": ".csv .tsv .tab",
    "text": ".txt .text",
    "markdown": ".md .markdown",
    "jats": ".xml .nxml .jats",
}
_BY_SUFFIX = {suffix: file_type for file_type, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_BY_CONTENT_TYPE: dict[str, FileType] = {
    "application/pdf": "pdf",
    "application/x-pdf": "pdf",
    "text/html": "html",
    "application/xhtml+xml": "html",
    "application/epub+zip": "epub",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": "docx",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": "xlsx",
    "text/csv": "csv",
    "text/tab-separated-values": "csv",
    "text/plain": "text",
    "text/markdown": "markdown",
    "application/jats+xml": "jats",
    "application/xml": "jats",
    "text/xml": "jats",
}


def file_type_of(name: str, content_type: str = "") -> FileType | None:
    """Return the type of a file, or None if it cannot be indexed.

    Its name counts for more than the content type that Zotero records, which calls a CSV file text or a workbook.
    """
    recorded = _BY_CONTENT_TYPE.get(content_type.partition(";")[0].strip().lower())
    if recorded == "pdf":
        return "pdf"
    return _BY_SUFFIX.get(PurePosixPath(name).suffix.lower(), recorded)
