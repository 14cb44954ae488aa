"""The functions of 0.1.0 that each added a few read tools to a server. The server now takes them from `Library`."""

from pathlib import Path

from citeproof_shared.mcp_base import StrictServer
from zotero_fulltext.api.library import Library
from zotero_fulltext.api.status import Auditor
from zotero_fulltext.server.read_tools import offer_image_method, offer_method


def offer_images(server: StrictServer, root: Path, config: Path | None) -> None:
    """Add `get_page_image` and `get_passage_image`."""
    library = Library(config, output_root=root)
    offer_image_method(server, library.get_page_image)
    offer_image_method(server, library.get_passage_image)


def offer_items(server: StrictServer, root: Path) -> None:
    """Add `get_item_context` and `lookup_citation_key`."""
    library = Library(output_root=root)
    offer_method(server, library.get_item_context)
    offer_method(server, library.lookup_citation_key)


def offer_status(server: StrictServer, auditor: Auditor) -> None:
    """Add `library_status`."""
    offer_method(server, Library.library_status, auditor.status)


def offer_orphans(server: StrictServer, root: Path) -> None:
    """Add `list_orphan_candidates`."""
    offer_method(server, Library(output_root=root).list_orphan_candidates)


def offer_timeouts(server: StrictServer, root: Path) -> None:
    """Add `list_timeout_candidates`."""
    offer_method(server, Library(output_root=root).list_timeout_candidates)


def offer_bibtex(server: StrictServer, endpoint: str | None) -> None:
    """Add `export_bibtex_entries_by_key`, or refuse an endpoint that is not on this machine."""
    from zotero_fulltext.live.bibtex import BetterBibtex

    BetterBibtex.at(endpoint)
    # This tool reads no index, so any folder will do, and no config has to be readable.
    library = Library(output_root=Path(), bibtex_endpoint=endpoint)
    offer_method(server, library.export_bibtex_entries_by_key)
