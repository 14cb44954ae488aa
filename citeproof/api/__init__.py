"""The one way in to a review, for the MCP server, the commands and programs alike. All validation happens here.

Each tool is a method. Its signature declares the arguments, and its docstring is what an assistant reads.
"""

from citeproof.api.reviews import Review, Reviews

__all__ = ["Review", "Reviews"]
