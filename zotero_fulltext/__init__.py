"""A Zotero library's PDFs as Markdown, a search index over it, and an MCP server over both."""

from citeproof_shared.moved import keep_importable
from zotero_fulltext._compat import MODULES, NAMES

keep_importable(MODULES, NAMES)
