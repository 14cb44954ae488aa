"""The papers of a Zotero library or of folders as Markdown, a search index over it, and an MCP server over both."""

import os

from citeproof_shared.moved import keep_importable, load_on_first_use
from zotero_fulltext._compat.moves import MODULES, NAMES

__all__ = ["Library", "UserError"]

# ONNX Runtime reports its use to its makers, unless it is told not to before it loads.
# The `layout` extractor loads it through pymupdf4llm, and so does search by meaning.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

TYPE_CHECKING = False  # Importing it from `typing` would take longer than all the rest.
if TYPE_CHECKING:
    from citeproof_shared.errors import UserError
    from zotero_fulltext.api.library import Library
else:
    __getattr__ = load_on_first_use(
        __name__, {"Library": "zotero_fulltext.api.library.Library", "UserError": "citeproof_shared.errors.UserError"}
    )

keep_importable(MODULES, NAMES)
