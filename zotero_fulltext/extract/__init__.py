"""Files to Markdown, and PDFs with a page map. Importing this package is cheap; its modules load PyMuPDF."""

from dataclasses import dataclass
from pathlib import Path

Pdf = bytes | Path


@dataclass(frozen=True)
class Ocr:
    """Where Tesseract's language data is, and which languages to read, such as `eng+por`."""

    tessdata: Path
    languages: str


class UnreadablePdf(Exception):
    """The file's own bytes prevent conversion, so trying again is pointless until it changes."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason
