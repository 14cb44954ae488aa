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
from zotero_fulltext.extract.pages import free_memory, read_pages
from zotero_fulltext.extract.paragraphs import Block
from zotero_fulltext.extract.running_heads import remove_furniture
from zotero_fulltext.extract.structure import structure
from zotero_fulltext.extract.tables import Table
from zotero_fulltext.text.store import Extraction

_CROPPED = {"picture": "figure", "formula": "equation"}
_SMALLEST_FIGURE, _CROP_MARGIN = 60, 3
_CROP_DPI, _LONGEST_CROP_SIDE = 150, 1600


@dataclass(frozen=True)
class _Region:
    kind: str
    area: pymupdf.Rect


def extract(document: pymupdf.Document, ocr: Ocr | None = None) -> Extraction:
    pages = read_pages(document, ocr)
    furniture = remove_furniture(pages)
    crops: list[Crop] = []
    for page in pages:
        # Tesseract has already ordered what it read.
        if not (page.is_lost or page.is_recognised or page.needs_ocr):
            regions = _regions(document, page.number)
            page.lines = _in_reading_order(page, regions)
            crops += [_crop(document, page.number, region) for region in regions if _is_worth_a_crop(region)]
            free_memory()
    return assemble(document, "pymupdf4llm.to_markdown", pages, _with_crops(structure(pages), crops, pages), furniture)


def _regions(document: pymupdf.Document, number: int) -> list[_Region]:
    """In reading order, on the page as it is shown. A page that the model fails on keeps its drawn order."""
    try:
        with pymupdf.open() as copy:  # pymupdf4llm changes the pages that it reads.
            copy.insert_pdf(document, from_page=number - 1, to_page=number - 1, annots=False, links=False)
            (chunk,) = pymupdf4llm.to_markdown(copy, page_chunks=True, use_ocr=False, force_text=False)
    except Exception:
        return []
    shown = document[number - 1].rect
    return [_Region(box["class"], pymupdf.Rect(box["bbox"]) & shown) for box in chunk["page_boxes"]]


def _in_reading_order(page: Page, regions: list[_Region]) -> list[Line]:
    """No line is left out: one that lies in no region joins the nearest."""
    if not regions:
        return page.lines
    members: dict[int, list[int]] = defaultdict(list)
    for i, line in enumerate(page.lines):
        x0, y0, x1, y1 = shown_box(line, page)
        centre = pymupdf.Point((x0 + x1) / 2, (y0 + y1) / 2)
        fits = [(centre.distance_to(region.area), region.area.get_area(), r) for r, region in enumerate(regions)]
        members[min(fits)[2]].append(i)
    ordered: list[Line] = []
    for r, indices in sorted(members.items()):
        lines = [page.lines[i] for i in indices]
        # The order in which a table is drawn tells which lines share a cell.
        is_drawn_whole = regions[r].kind in ("table", *_CROPPED) and indices[-1] - indices[0] < 1.2 * len(indices)
        keeps_order = is_drawn_whole or any(RIGHT_TO_LEFT.search(line.text) for line in lines)
        ordered += lines if keeps_order else _top_down(lines)
    return ordered


def _top_down(lines: list[Line]) -> list[Line]:
    """Row by row, with the pieces of a line that were drawn apart put together again."""
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: (line.turn, line.y)):
        if rows and line.turn == rows[-1][0].turn and line.y - rows[-1][0].y < 0.5 * line.size:
            rows[-1].append(line)
        else:
            rows.append([line])
    result: list[Line] = []
    for row in rows:
        for place, line in enumerate(sorted(row, key=lambda line: line.x0)):
            last = result[-1] if place else None
            if last and last.size == line.size and 0.1 < (line.x0 - last.x1) / (line.size or 1) < 0.75:
                result[-1] = replace(last, text=f"{last.text} {line.text}", x1=line.x1)
            else:
                result.append(line)
    return result


def _is_worth_a_crop(region: _Region) -> bool:
    """Small pictures are logos and icons."""
    side = min(region.area.width, region.area.height)
    return (region.kind == "formula" and side > 0) or (region.kind == "picture" and side >= _SMALLEST_FIGURE)


def _crop(document: pymupdf.Document, number: int, region: _Region) -> Crop:
    area = region.area + pymupdf.Rect(-1, -1, 1, 1) * _CROP_MARGIN
    zoom = min(_CROP_DPI / 72, _LONGEST_CROP_SIDE / max(area.width, area.height))
    picture = document[number - 1].get_pixmap(matrix=pymupdf.Matrix(zoom, zoom), clip=area, annots=False)
    return Crop(number, _CROPPED[region.kind], (area.x0, area.y0, area.x1, area.y1), picture.tobytes("png"))


def _with_crops(blocks: list[Block], crops: list[Crop], pages: list[Page]) -> list[Block | Crop]:
    """A crop goes before the first text in or under it, which is its own labels or its caption."""
    starts: dict[int, list[tuple[int, Box]]] = defaultdict(list)
    for i, block in enumerate(blocks):
        line = (
            next(cell for row in block.rows for cell in row if cell)[0] if isinstance(block, Table) else block.lines[0]
        )
        starts[line.page].append((i, shown_box(line, pages[line.page - 1])))
    before: dict[int, list[Crop]] = defaultdict(list)
    for crop in crops:
        x0, y0, x1, _ = crop.box
        below = [(box[1], i) for i, box in starts[crop.page] if box[3] > y0 and box[0] < x1 and x0 < box[2]]
        later = (starts[page][0][0] for page in range(crop.page + 1, len(pages) + 1) if starts[page])
        before[min(below)[1] if below else next(later, len(blocks))].append(crop)
    return [piece for i, block in enumerate([*blocks, None]) for piece in (*before[i], block) if piece]
