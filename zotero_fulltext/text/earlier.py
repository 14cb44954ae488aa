"""The text that an earlier version made of a PDF, kept to show that a quote once stood in it. It is never searched."""

import gzip
import re
import zlib
from pathlib import Path

from citeproof_shared.files import write_atomically
from citeproof_shared.stamps import sha256_text

FILE_NAME = re.compile(r"(?P<pdf_sha256>[0-9a-f]{64})\.[0-9a-f]{64}\.md\.gz")
_MISSING_OR_DAMAGED = (OSError, EOFError, zlib.error, UnicodeDecodeError)


class EarlierTexts:
    """The earlier texts in an output folder, each named by the hashes of its PDF and of itself."""

    def __init__(self, output_root: Path) -> None:
        self.folder = output_root / "earlier"

    def keep(self, pdf_sha256: str, markdown: str) -> None:
        """Store a text that is about to be replaced."""
        data = gzip.compress(markdown.encode("utf-8"), zlib.Z_BEST_SPEED)
        write_atomically(self._path(pdf_sha256, sha256_text(markdown)), data)

    def text(self, pdf_sha256: str, content_sha256: str) -> str | None:
        """Return the text with this hash, or None if it was not made of this PDF, is not kept or was edited."""
        path = self._path(pdf_sha256, content_sha256)
        if not FILE_NAME.fullmatch(path.name) or path.parent.parent != self.folder:
            return None
        try:
            markdown = gzip.decompress(path.read_bytes()).decode("utf-8")
        except _MISSING_OR_DAMAGED:
            return None
        return markdown if sha256_text(markdown) == content_sha256 else None

    def _path(self, pdf_sha256: str, content_sha256: str) -> Path:
        return self.folder / pdf_sha256[:2] / f"{pdf_sha256}.{content_sha256}.md.gz"
