"""What only programs written for an earlier release use. The rest of the package never imports from here."""

from zotero_fulltext._compat import (
    moves,
    moves_extract,
    moves_live,
    moves_page_images,
    moves_search,
    moves_server,
    moves_sync,
)

MODULES = moves.MODULES
NAMES = (
    moves.NAMES
    | moves_extract.NAMES
    | moves_live.NAMES
    | moves_page_images.NAMES
    | moves_search.NAMES
    | moves_server.NAMES
    | moves_sync.NAMES
)
