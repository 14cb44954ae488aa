"""PDF to Markdown with a page map. Importing this package is cheap; its modules load PyMuPDF."""

FAST_RECIPE = "fast-1"
"""Raise the number whenever the extractor's output changes: every PDF is then converted again."""


class UnreadablePdf(Exception):
    """The file's own bytes prevent conversion, so trying again is pointless until it changes."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason
