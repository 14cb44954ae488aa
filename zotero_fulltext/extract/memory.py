"""Keep the memory that a long book takes from growing with each page that is run."""

import gc
from collections.abc import Iterable, Iterator

import pymupdf

from zotero_fulltext.extract.lines import Page

PAGES_BETWEEN_SWEEPS = 50


def free_memory() -> None:
    """Empty MuPDF's store, which would keep up to 256 MB of fonts and pictures."""
    gc.collect(0)  # A worker does not collect its garbage by itself.
    pymupdf.TOOLS.store_shrink(100)


def with_sweeps(pages: Iterable[Page]) -> Iterator[Page]:
    """Yield the pages, and free memory now and then. It is for a loop that may run them again."""
    for page in pages:
        yield page
        if page.number % PAGES_BETWEEN_SWEEPS == 0:
            free_memory()
