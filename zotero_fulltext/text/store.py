"""Converted text on disk: immutable files, found again by the PDF's hash and the recipe."""

import base64
import hashlib
import json
import os
import re
import struct
import zlib
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from citeproof_shared.files import write_atomically
from citeproof_shared.stamps import sha256_text
from zotero_fulltext.text.format_version import refuse_newer
from zotero_fulltext.text.quality import Quality
from zotero_fulltext.text.recipes import Recipe

FORMAT_VERSION = 1
IMAGE_LINK = re.compile(r"^!\[(?:figure|equation)\]\((\.\./\.\./images/[0-9a-f]{24}\.png)\)", re.MULTILINE)
"""A crop's line in the Markdown. The link is relative to the Markdown file."""
MODEL_MARKS = ("<!-- model-read -->", "<!-- /model-read -->")
MODEL_MARK = re.compile(f"^(?:{'|'.join(MODEL_MARKS)})$", re.MULTILINE)
"""The lines around a model's reading of a crop."""
AREA = 4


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


class LineBox(NamedTuple):
    """Where a line of the PDF stands in the Markdown, and on its page as shown: in points from the top left."""

    start: int
    end: int
    page: int
    direction: int
    """0 where it reads to the right, 1 upwards, 2 to the left, 3 downwards. AREA for a crop or a model's reading."""
    x0: float
    y0: float
    x1: float
    y1: float

    @classmethod
    def around(cls, boxes: "list[LineBox]") -> "LineBox":
        """They are of one page."""
        starts, ends, pages, _, lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return cls(min(starts), max(ends), pages[0], AREA, min(lefts), min(tops), max(rights), max(bottoms))

    @classmethod
    def whole_page(cls, start: int, end: int, page: int) -> "LineBox":
        return cls(start, end, page, AREA, 0, 0, 1e5, 1e5)


@dataclass(frozen=True)
class Conversion:
    """What an extractor learned about a PDF besides its text."""

    extraction_tool: str
    page_map: PageMap
    margin_text: str
    """Running heads and feet of the first pages. They are not in the Markdown, and often hold the DOI."""
    has_math: bool
    ocr_pages: list[int]
    """Read by OCR, ours or a scanner's."""
    unread_pages: list[int]
    """Without usable text until OCR reads them."""
    lost_pages: list[int]
    damaged: bool
    quality: Quality
    model_spans: Sequence[Sequence[int]] = ()
    """The start and end of each stretch of the Markdown that a model wrote."""

    @property
    def shortcoming(self) -> str | None:
        """Why the Markdown is not the whole paper as it should be, if it is not."""
        findings = {
            "needs_ocr": self.unread_pages,
            "no_text": "no_text" in self.quality.signals,
            "damaged": self.damaged,
            "plain_text": "plain_text_fallback" in self.quality.signals,
            "unusable_text": self.quality.label == "unusable",
        }
        return next((name for name, found in findings.items() if found), None)

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> "Conversion":
        nested: dict[str, Any] = {"page_map": PageMap(**fields["page_map"]), "quality": Quality(**fields["quality"])}
        return cls(**fields | nested)


class Extraction(NamedTuple):
    markdown: str
    conversion: Conversion
    boxes: bytes
    """Each line's LineBox, packed by `BOX`."""
    images: dict[str, bytes]
    """PNG files by name."""


BOX = struct.Struct("<4i4f")


def line_boxes(packed: bytes) -> Iterator[LineBox]:
    return map(LineBox._make, BOX.iter_unpack(packed))


class ConversionStore:
    def __init__(self, output_root: Path) -> None:
        self.root = output_root
        self._texts = str(output_root / "text")

    def save(self, pdf_sha256: str, recipe: Recipe, extraction: Extraction) -> None:
        content_sha256 = sha256_text(extraction.markdown)
        # The record goes last, so that it never names a file that is not there.
        for name, png in extraction.images.items():
            write_atomically(self.root / "images" / name, png)
        if self.text(content_sha256) is None:
            write_atomically(self.text_path(content_sha256), extraction.markdown.encode("utf-8"))
        record = {
            "format_version": FORMAT_VERSION,
            "content_sha256": content_sha256,
            "conversion": extraction.conversion,
            "line_boxes": base64.b64encode(zlib.compress(extraction.boxes, 1)).decode("ascii"),
        }
        write_atomically(self._record_path(pdf_sha256, recipe), json.dumps(record, default=vars).encode("utf-8"))

    def find(self, pdf_sha256: str, recipe: Recipe) -> tuple[str, Conversion] | None:
        """The Markdown and record of a finished conversion; None if there is none or it is damaged."""
        try:
            record = self._record(pdf_sha256, recipe)
            markdown = self.text(record["content_sha256"])
            return None if markdown is None else (markdown, Conversion.from_dict(record["conversion"]))
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return None

    def boxes(self, pdf_sha256: str, recipe: Recipe) -> bytes:
        """Empty if the record is missing or damaged. The index does not hold these."""
        try:
            return zlib.decompress(base64.b64decode(self._record(pdf_sha256, recipe)["line_boxes"]))
        except (FileNotFoundError, ValueError, KeyError, TypeError, zlib.error):
            return b""

    def recipes(self, pdf_sha256: str) -> list[Recipe]:
        """Those by which this PDF was converted, the best and newest first."""
        files = (self.root / "conversions" / pdf_sha256[:2]).glob(f"{pdf_sha256}.*.json")
        found = {recipe: file for file in files if (recipe := Recipe.parse(file.name.split(".")[1]))}
        saved_at = {recipe: file.stat().st_mtime_ns if recipe.is_by_model else 0 for recipe, file in found.items()}
        return sorted(found, key=lambda one: (one.rank, saved_at[one], one.version, one.ocr), reverse=True)

    def forget(self, pdf_sha256: str, recipe: Recipe) -> None:
        self._record_path(pdf_sha256, recipe).unlink(missing_ok=True)

    def text(self, content_sha256: str) -> str | None:
        """The Markdown with this hash. An edited file counts as missing: it is no longer what the PDF says."""
        try:
            data = self.text_path(content_sha256).read_bytes()
        except OSError:
            return None
        return data.decode("utf-8") if hashlib.sha256(data).hexdigest() == content_sha256 else None

    def text_path(self, content_sha256: str) -> Path:
        return Path(self._text_file(content_sha256))

    def text_state(self, content_sha256: str) -> str | None:
        """Changes whenever the file may have. None if there is none."""
        try:
            status = os.stat(self._text_file(content_sha256))  # noqa: PTH116  (Making a Path costs more than the call.)
        except OSError:
            return None
        return f"{status.st_size} {status.st_mtime_ns}"

    def content_of(self, pdf_sha256: str, recipe: Recipe) -> str | None:
        """The hash of the Markdown that a record names."""
        try:
            return str(self._record(pdf_sha256, recipe)["content_sha256"])
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return None

    def _text_file(self, content_sha256: str) -> str:
        return os.sep.join([self._texts, content_sha256[:2], f"{content_sha256}.md"])  # noqa: PTH118

    def _record(self, pdf_sha256: str, recipe: Recipe) -> dict[str, Any]:
        record: dict[str, Any] = json.loads(self._record_path(pdf_sha256, recipe).read_bytes())
        refuse_newer(record, FORMAT_VERSION)
        return record

    def _record_path(self, pdf_sha256: str, recipe: Recipe) -> Path:
        return self.root / "conversions" / pdf_sha256[:2] / f"{pdf_sha256}.{recipe}.json"
