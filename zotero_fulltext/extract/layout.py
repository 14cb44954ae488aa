"""The `layout` extractor: pymupdf4llm's model divides each page into regions and orders them.

The words are still read by our own reader. pymupdf4llm's Markdown has lost signs and fused ranges.
"""

from collections import defaultdict
from dataclasses import dataclass, replace

import pymupdf
import pymupdf4llm

from zotero_fulltext.extract import Ocr
from zotero_fulltext.extract.assembly import assemble
from zotero_fulltext.extract.geometry import Box, shown_box
from zotero_fulltext.extract.lines import RIGHT_TO_LEFT, Line, Page
from zotero_fulltext.extract.markdown import Crop
from zotero_fulltext.extract.memory import free_memory
from zotero_fulltext.extract.pages import read_pages
from zotero_fulltext.extract.paragraphs import Block
from zotero_fulltext.extract.running_heads import remove_running_heads
from zotero_fulltext.extract.structure import structure
from zotero_fulltext.extract.tables import Table
from zotero_fulltext.text.store import Extraction

# The model's kinds of region that are cropped, and our names for them.
_CROP_KINDS = {"picture": "figure", "formula": "equation"}
_SMALLEST_FIGURE_POINTS = 60
_CROP_MARGIN_POINTS = 3
_CROP_DPI = 150
_POINTS_PER_INCH = 72
_LONGEST_CROP_PIXELS = 1600

# A region is drawn in one go if its lines lie within a stretch of the page's lines that is at most this much longer.
_ONE_GO_RATIO = 1.2
# An em is the font's size.
_SAME_ROW_EMS = 0.5
_MIN_WORD_GAP_EMS = 0.1
_CELL_GAP_EMS = 0.75

_BlockStarts = dict[int, list[tuple[int, Box]]]
"""For each page, the blocks that start on it: the index of each, and the box of its first line."""


@dataclass(frozen=True)
class _Region:
    kind: str
    area: pymupdf.Rect


def extract(document: pymupdf.Document, ocr: Ocr | None = None) -> Extraction:
    """Convert an open document in the model's reading order, with pictures of its figures and equations."""
    pages = read_pages(document, ocr)
    running_heads = remove_running_heads(pages)
    crops: list[Crop] = []
    for page in pages:
        # Tesseract has already ordered what it read.
        if page.is_lost or page.is_recognised or page.needs_ocr:
            continue
        regions = _regions(document, page.number)
        page.lines = _in_reading_order(page, regions)
        crops += [_crop(document, page.number, region) for region in regions if _is_worth_a_crop(region)]
        free_memory()
    blocks = _with_crops(structure(pages), crops, pages)
    return assemble(document, "pymupdf4llm.to_markdown", pages, blocks, running_heads)


def _regions(document: pymupdf.Document, number: int) -> list[_Region]:
    """Return the regions in reading order, on the page as it is shown."""
    try:
        with pymupdf.open() as copy:  # pymupdf4llm changes the pages that it reads.
            copy.insert_pdf(document, from_page=number - 1, to_page=number - 1, annots=False, links=False)
            (chunk,) = pymupdf4llm.to_markdown(copy, page_chunks=True, use_ocr=False, force_text=False)
    except Exception:
        return []  # A page that the model fails on keeps its drawn order.
    shown = document[number - 1].rect
    return [_Region(box["class"], pymupdf.Rect(box["bbox"]) & shown) for box in chunk["page_boxes"]]


def _in_reading_order(page: Page, regions: list[_Region]) -> list[Line]:
    """Return the page's lines region by region. None is left out: one that lies in no region joins the nearest."""
    if not regions:
        return page.lines
    indices_by_region: list[list[int]] = [[] for _ in regions]
    for index, line in enumerate(page.lines):
        nearest = _nearest_region(shown_box(line, page), regions)
        indices_by_region[nearest].append(index)
    ordered: list[Line] = []
    for region, indices in zip(regions, indices_by_region, strict=True):
        if not indices:
            continue
        lines = [page.lines[index] for index in indices]
        # The order in which a table is drawn tells which lines share a cell.
        is_float = region.kind == "table" or region.kind in _CROP_KINDS
        is_drawn_in_one_go = indices[-1] - indices[0] < _ONE_GO_RATIO * len(indices)
        if (is_float and is_drawn_in_one_go) or any(RIGHT_TO_LEFT.search(line.text) for line in lines):
            ordered += lines
        else:
            ordered += _top_down(lines)
    return ordered


def _nearest_region(box: Box, regions: list[_Region]) -> int:
    """Return the index of the region nearest to the box's centre, and of the smallest if several are as near."""
    x0, y0, x1, y1 = box
    centre = pymupdf.Point((x0 + x1) / 2, (y0 + y1) / 2)
    fits = [(centre.distance_to(region.area), region.area.get_area()) for region in regions]
    return fits.index(min(fits))


def _top_down(lines: list[Line]) -> list[Line]:
    """Return the lines row by row, with the pieces of a line that were drawn apart put together again."""
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: (line.turn, line.y)):
        if rows and _is_in_row(line, rows[-1]):
            rows[-1].append(line)
        else:
            rows.append([line])
    result: list[Line] = []
    for row in rows:
        first, *others = sorted(row, key=lambda line: line.x0)
        result.append(first)
        for line in others:
            last = result[-1]
            gap = (line.x0 - last.x1) / (line.size or 1)
            if last.size == line.size and _MIN_WORD_GAP_EMS < gap < _CELL_GAP_EMS:
                result[-1] = replace(last, text=f"{last.text} {line.text}", x1=line.x1)
            else:
                result.append(line)
    return result


def _is_in_row(line: Line, row: list[Line]) -> bool:
    return line.turn == row[0].turn and line.y - row[0].y < _SAME_ROW_EMS * line.size


def _is_worth_a_crop(region: _Region) -> bool:
    """Return whether the region is a formula or a figure. Small pictures are logos and icons."""
    shorter_side: float = min(region.area.width, region.area.height)
    if region.kind == "formula":
        return shorter_side > 0
    return region.kind == "picture" and shorter_side >= _SMALLEST_FIGURE_POINTS


def _crop(document: pymupdf.Document, number: int, region: _Region) -> Crop:
    area = region.area + pymupdf.Rect(-1, -1, 1, 1) * _CROP_MARGIN_POINTS
    longer_side = max(area.width, area.height)
    zoom = min(_CROP_DPI / _POINTS_PER_INCH, _LONGEST_CROP_PIXELS / longer_side)
    picture = document[number - 1].get_pixmap(matrix=pymupdf.Matrix(zoom, zoom), clip=area, annots=False)
    box = area.x0, area.y0, area.x1, area.y1
    return Crop(number, _CROP_KINDS[region.kind], box, picture.tobytes("png"))


def _with_crops(blocks: list[Block], crops: list[Crop], pages: list[Page]) -> list[Block | Crop]:
    """Put each crop before the first text in or under it, which is its own labels or its caption."""
    starts: _BlockStarts = {page.number: [] for page in pages}
    for index, block in enumerate(blocks):
        line = _first_line(block)
        starts[line.page].append((index, shown_box(line, pages[line.page - 1])))
    crops_before: dict[int | None, list[Crop]] = defaultdict(list)
    for crop in crops:
        crops_before[_block_after(crop, starts)].append(crop)
    result: list[Block | Crop] = []
    for index, block in enumerate(blocks):
        result += crops_before[index]
        result.append(block)
    result += crops_before[None]
    return result


def _first_line(block: Block) -> Line:
    if isinstance(block, Table):
        return next(cell[0] for row in block.rows for cell in row if cell)
    return block.lines[0]


def _block_after(crop: Crop, starts: _BlockStarts) -> int | None:
    """Return the index of the highest block in or under the crop, or else of the first one on a later page."""
    crop_left, crop_top, crop_right, _ = crop.box
    below = []
    for index, (left, top, right, bottom) in starts[crop.page]:
        if bottom > crop_top and left < crop_right and crop_left < right:
            below.append((top, index))
    if below:
        _, index = min(below)
        return index
    for number in range(crop.page + 1, len(starts) + 1):
        if starts[number]:
            index, _ = starts[number][0]
            return index
    return None
