"""Converted text on disk: immutable files, found again by the PDF's hash and the extractor's recipe."""

import hashlib
import json
from bisect import bisect_right
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from citeproof_shared.errors import UserError
from citeproof_shared.files import write_atomically
from citeproof_shared.stamps import sha256_text

FORMAT_VERSION = 1
UNMAPPED_GLYPH = "\ufffd"


@dataclass(frozen=True)
class PageMap:
    """Which page each character of the Markdown stands on.

    A run starts at `offsets[i]` and lies on physical page `pages[i]` (from 1). Pages can go back, because a table
    or caption is written after the paragraph that it interrupts.
    """

    offsets: list[int]
    pages: list[int]
    labels: list[str | None]

    def page_at(self, offset: int) -> int:
        return self.pages[max(bisect_right(self.offsets, offset) - 1, 0)] if self.pages else 1

    def pages_between(self, start: int, end: int) -> list[int]:
        later = self.pages[bisect_right(self.offsets, start) : bisect_right(self.offsets, end - 1)]
        return sorted({self.page_at(start), *later})

    def label(self, page: int) -> str:
        """The printed page number, or the physical one where the page shows none."""
        return self.labels[page - 1] or str(page)


@dataclass(frozen=True)
class Conversion:
    """What an extractor learned about a PDF besides its text."""

    extraction_tool: str
    page_map: PageMap
    margin_text: str
    """Running heads and feet of the first pages. They are not in the Markdown, and often hold the DOI."""
    has_math: bool
    ocr_pages: list[int]
    picture_pages: list[int]
    lost_pages: list[int]
    damaged: bool

    def shortcoming(self, markdown: str) -> str | None:
        """Why the Markdown is not the whole paper, if it is not."""
        if not markdown:
            return "no_text"
        if self.damaged:
            return "damaged"
        is_mostly_pictures = 3 * len(self.picture_pages) >= 2 * len(self.page_map.labels) > 2
        return "partly_scanned" if is_mostly_pictures else None

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> "Conversion":
        others = {name: value for name, value in fields.items() if name != "page_map"}
        return cls(page_map=PageMap(**fields["page_map"]), **others)


class ConversionStore:
    def __init__(self, output_root: Path) -> None:
        self.root = output_root

    def save(self, pdf_sha256: str, recipe: str, markdown: str, conversion: Conversion) -> None:
        content_sha256 = sha256_text(markdown)
        # The text goes first, so that a record never names a file that is not there.
        if self.text(content_sha256) is None:
            write_atomically(self.text_path(content_sha256), markdown.encode("utf-8"))
        record = {"format_version": FORMAT_VERSION, "content_sha256": content_sha256, "conversion": asdict(conversion)}
        write_atomically(self._record_path(pdf_sha256, recipe), json.dumps(record).encode("utf-8"))

    def find(self, pdf_sha256: str, recipe: str) -> tuple[str, Conversion] | None:
        """The Markdown and record of a finished conversion; None if there is none or it is damaged."""
        try:
            record = json.loads(self._record_path(pdf_sha256, recipe).read_bytes())
            if record["format_version"] > FORMAT_VERSION:
                raise UserError(
                    "index_schema_unsupported", "A newer CiteProof wrote this output folder. Upgrade CiteProof."
                )
            markdown = self.text(record["content_sha256"])
            return None if markdown is None else (markdown, Conversion.from_dict(record["conversion"]))
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return None

    def text(self, content_sha256: str) -> str | None:
        """The Markdown with this hash. An edited file counts as missing: it is no longer what the PDF says."""
        try:
            data = self.text_path(content_sha256).read_bytes()
        except OSError:
            return None
        return data.decode("utf-8") if hashlib.sha256(data).hexdigest() == content_sha256 else None

    def text_path(self, content_sha256: str) -> Path:
        return self.root / "text" / content_sha256[:2] / f"{content_sha256}.md"

    def _record_path(self, pdf_sha256: str, recipe: str) -> Path:
        return self.root / "conversions" / pdf_sha256[:2] / f"{pdf_sha256}.{recipe}.json"
