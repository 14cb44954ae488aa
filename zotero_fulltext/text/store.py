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
from typing import Any, Literal, NamedTuple, TypedDict

from citeproof_shared.files import write_atomically
from citeproof_shared.stamps import sha256_text
from zotero_fulltext.text.description import Description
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
"""The `direction` of a box that is no line of text."""
Shortcoming = Literal["needs_ocr", "no_text", "damaged", "plain_text", "unusable_text"]

_BEYOND_ANY_PAGE_POINTS = 1e5
_MISSING_OR_DAMAGED = (FileNotFoundError, ValueError, KeyError, TypeError, zlib.error)


@dataclass(frozen=True)
class PageMap:
    """Which page each character of the Markdown stands on.

    A run starts at `offsets[i]` and lies on physical page `pages[i]` (from 1). Pages can go back, because a table
    or caption is written after the paragraph that it interrupts. A file without pages has three empty lists.
    """

    offsets: list[int]
    pages: list[int]
    labels: list[str | None]

    def page_at(self, offset: int) -> int:
        """Return the physical page of the character at `offset`."""
        if not self.pages:
            return 1
        run = bisect_right(self.offsets, offset) - 1
        return self.pages[max(run, 0)]

    def pages_between(self, start: int, end: int) -> list[int]:
        """Return the physical pages of `markdown[start:end]`, in ascending order."""
        second_run = bisect_right(self.offsets, start)
        runs_end = bisect_right(self.offsets, end - 1)
        return sorted({self.page_at(start), *self.pages[second_run:runs_end]})

    def label(self, page: int) -> str:
        """Return the printed page number, or the physical one where the page shows none."""
        printed = self.labels[page - 1] if self.labels else None
        return printed if printed else str(page)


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
        """Return the area that holds all of the boxes, which are of one page."""
        starts, ends, pages, _, lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return cls(min(starts), max(ends), pages[0], AREA, min(lefts), min(tops), max(rights), max(bottoms))

    @classmethod
    def whole_page(cls, start: int, end: int, page: int) -> "LineBox":
        """Return an area that covers the page, whatever its size."""
        return cls(start, end, page, AREA, 0, 0, _BEYOND_ANY_PAGE_POINTS, _BEYOND_ANY_PAGE_POINTS)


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
    description: Description | None = None
    """What the file's own metadata says of its work."""

    @property
    def shortcoming(self) -> Shortcoming | None:
        """Return why the Markdown is not the whole paper as it should be, or None if it is."""
        if self.unread_pages:
            return "needs_ocr"
        if "no_text" in self.quality.signals:
            return "no_text"
        if self.damaged:
            return "damaged"
        if "plain_text_fallback" in self.quality.signals:
            return "plain_text"
        if self.quality.label == "unusable":
            return "unusable_text"
        return None

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> "Conversion":
        """Return the conversion whose fields were read from JSON."""
        arguments = dict(fields)
        arguments["page_map"] = PageMap(**fields["page_map"])
        arguments["quality"] = Quality(**fields["quality"])
        if fields.get("description"):
            arguments["description"] = Description(**fields["description"])
        return cls(**arguments)


class Extraction(NamedTuple):
    """All that an extractor makes of a PDF."""

    markdown: str
    conversion: Conversion
    boxes: bytes
    """Each line's LineBox, packed by `BOX`."""
    images: dict[str, bytes]
    """PNG files by name."""


BOX = struct.Struct("<4i4f")


def line_boxes(packed: bytes) -> Iterator[LineBox]:
    """Unpack the `boxes` of an extraction."""
    return map(LineBox._make, BOX.iter_unpack(packed))


class _Record(TypedDict):
    """The JSON file of one conversion."""

    format_version: int
    content_sha256: str
    conversion: dict[str, object]
    line_boxes: str
    """Packed, compressed, and in base64."""


def _state_of(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns}"


class ConversionStore:
    """The texts, images and conversion records in an output folder."""

    def __init__(self, output_root: Path) -> None:
        self.root = output_root
        self._text_folder = str(output_root / "text")

    def save(self, pdf_sha256: str, recipe: Recipe, extraction: Extraction) -> None:
        """Store an extraction, in place of any earlier one of this PDF by this recipe."""
        content_sha256 = sha256_text(extraction.markdown)
        # The record goes last, so that it never names a file that is not there.
        for name, png in extraction.images.items():
            write_atomically(self.root / "images" / name, png)
        if self.text(content_sha256) is None:
            write_atomically(self.text_path(content_sha256), extraction.markdown.encode("utf-8"))
        compressed_boxes = zlib.compress(extraction.boxes, zlib.Z_BEST_SPEED)
        record: _Record = {
            "format_version": FORMAT_VERSION,
            "content_sha256": content_sha256,
            "conversion": vars(extraction.conversion),
            "line_boxes": base64.b64encode(compressed_boxes).decode("ascii"),
        }
        write_atomically(self._record_path(pdf_sha256, recipe), json.dumps(record, default=vars).encode("utf-8"))

    def find(self, pdf_sha256: str, recipe: Recipe) -> tuple[str, Conversion] | None:
        """Return the Markdown and record of a finished conversion, or None if there is none or it is damaged."""
        try:
            record = self._record(pdf_sha256, recipe)
            markdown = self.text(record["content_sha256"])
            if markdown is None:
                return None
            return markdown, Conversion.from_dict(record["conversion"])
        except _MISSING_OR_DAMAGED:
            return None

    def boxes(self, pdf_sha256: str, recipe: Recipe) -> bytes:
        """Return the packed line boxes, which the index does not hold; empty if the record is missing or damaged."""
        try:
            record = self._record(pdf_sha256, recipe)
            return zlib.decompress(base64.b64decode(record["line_boxes"]))
        except _MISSING_OR_DAMAGED:
            return b""

    def recipes(self, pdf_sha256: str) -> list[Recipe]:
        """Return the recipes by which this PDF was converted, the best and newest first."""
        folder = self.root / "conversions" / pdf_sha256[:2]
        saved_at: dict[Recipe, int] = {}
        for file in folder.glob(f"{pdf_sha256}.*.json"):
            recipe = Recipe.parse(file.name.split(".")[1])
            if recipe:
                # The models share a rank, so the one that was asked last comes first.
                saved_at[recipe] = file.stat().st_mtime_ns if recipe.is_by_model else 0

        def preference(recipe: Recipe) -> tuple[tuple[bool, int], int, int, str]:
            return recipe.rank, saved_at[recipe], recipe.version, recipe.ocr

        return sorted(saved_at, key=preference, reverse=True)

    def forget(self, pdf_sha256: str, recipe: Recipe) -> None:
        """Delete the record of a conversion. Its text stays, since another record may name it."""
        self._record_path(pdf_sha256, recipe).unlink(missing_ok=True)

    def text(self, content_sha256: str) -> str | None:
        """Return the Markdown with this hash. An edited file counts as missing: it is not what the PDF says."""
        try:
            data = self.text_path(content_sha256).read_bytes()
        except OSError:
            return None
        if hashlib.sha256(data).hexdigest() != content_sha256:
            return None
        return data.decode("utf-8")

    def glance(self, content_sha256: str, state: str, char_count: int, spans: Sequence[Sequence[int]]) -> str | None:
        """Return a text that holds these spans of the Markdown and perhaps more, without reading or hashing it all.

        Return None unless the file's `text_state` is still `state`. Nothing may be shown or quoted from the result.
        """
        pieces = []
        try:
            with open(self._text_file(content_sha256), "rb", buffering=0) as file:  # noqa: PTH123
                status = os.fstat(file.fileno())
                if _state_of(status) != state:
                    return None
                # A character's offset in bytes exceeds that in characters by no more than this.
                further_bytes = status.st_size - char_count
                for start, end in spans:
                    file.seek(start)
                    pieces.append(file.read(end - start + further_bytes))
        except OSError:
            return None
        return b"\n".join(pieces).decode("utf-8", "ignore")

    def text_path(self, content_sha256: str) -> Path:
        """Return where the Markdown with this hash is kept, whether or not it is there."""
        return Path(self._text_file(content_sha256))

    def text_state(self, content_sha256: str) -> str | None:
        """Return a value that changes whenever the Markdown's file may have, or None if there is no file."""
        try:
            status = os.stat(self._text_file(content_sha256))  # noqa: PTH116  (Making a Path costs more than the call.)
        except OSError:
            return None
        return _state_of(status)

    def content_of(self, pdf_sha256: str, recipe: Recipe) -> str | None:
        """Return the hash of the Markdown that a record names, or None if the record is missing or damaged."""
        try:
            return str(self._record(pdf_sha256, recipe)["content_sha256"])
        except _MISSING_OR_DAMAGED:
            return None

    def _text_file(self, content_sha256: str) -> str:
        return os.sep.join([self._text_folder, content_sha256[:2], f"{content_sha256}.md"])  # noqa: PTH118

    def _record(self, pdf_sha256: str, recipe: Recipe) -> _Record:
        record: _Record = json.loads(self._record_path(pdf_sha256, recipe).read_bytes())
        refuse_newer(record, FORMAT_VERSION)
        return record

    def _record_path(self, pdf_sha256: str, recipe: Recipe) -> Path:
        return self.root / "conversions" / pdf_sha256[:2] / f"{pdf_sha256}.{recipe}.json"
