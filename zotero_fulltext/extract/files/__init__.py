"""Files without pages to Markdown. Each type has a reader, which is loaded when a file first needs it."""

import sys
from collections.abc import Callable
from importlib import import_module

from zotero_fulltext.extract import UnreadablePdf
from zotero_fulltext.extract.files.blocks import Reading
from zotero_fulltext.extract.files.writing import to_markdown
from zotero_fulltext.text.file_types import PagelessType
from zotero_fulltext.text.quality import Notice, Quality
from zotero_fulltext.text.store import Conversion, Extraction, PageMap

Reader = Callable[[bytes], Reading]

MOST_BYTES = 200_000_000
_MOST_NESTED_CALLS = 5000
"""An old web page that never closes its tags nests each paragraph in the one before."""
_READERS: dict[PagelessType, tuple[str, str]] = {
    "html": ("web_pages", "read_html"),
    "markdown": ("web_pages", "read_markdown"),
    "epub": ("epub", "read"),
    "jats": ("jats", "read"),
    "docx": ("word", "read"),
    "xlsx": ("excel", "read"),
    "csv": ("texts", "read_csv"),
    "text": ("texts", "read_plain"),
}
"""The module and the function that turn the bytes of each type into a `Reading`."""


def load_reader(file_type: PagelessType) -> Reader:
    """Return the reader of a type of file."""
    module, function = _READERS[file_type]
    reader: Reader = getattr(import_module(f"{__name__}.{module}"), function)
    return reader


def extract(file_type: PagelessType, reader: Reader, data: bytes) -> Extraction:
    """Return the text of a file, or raise UnreadablePdf."""
    if not data:
        raise UnreadablePdf("empty")
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _MOST_NESTED_CALLS))
    try:
        reading = reader(data)
    except RecursionError as error:
        raise UnreadablePdf("too_large") from error  # Its elements are nested thousands deep.
    markdown = to_markdown(reading.blocks)
    conversion = Conversion(
        extraction_tool=file_type,
        page_map=PageMap([], [], []),
        margin_text=reading.description.doi,
        has_math=reading.has_math,
        ocr_pages=[],
        unread_pages=[],
        lost_pages=[],
        damaged=reading.is_damaged,
        quality=_quality(markdown, reading),
        description=reading.description,
    )
    return Extraction(markdown, conversion, boxes=b"", images={})


def _quality(markdown: str, reading: Reading) -> Quality:
    """Return the quality. These files state their characters and their order, so the text needs no judging."""
    notices: list[Notice] = []
    if reading.has_hidden_text:
        notices.append("hidden_text_left_out")
    if reading.has_uncalculated_formulas:
        notices.append("formulas_left_out")
    if "~~" in markdown:
        notices.append("struck_text")
    if not markdown:
        return Quality("unusable", 0, ["no_text", *notices])
    return Quality("good", 1, [*notices])
