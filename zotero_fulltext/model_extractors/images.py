"""The `images` extractor: the `layout` extractor's text, with a model's reading after each equation, table and figure.

Nothing that was read from the PDF itself is replaced.
"""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple, TypedDict

from citeproof_shared.errors import UserError
from zotero_fulltext.extract import Ocr
from zotero_fulltext.extract.tessdata import find_tessdata
from zotero_fulltext.model_extractors.ollama import CropKind, Ollama
from zotero_fulltext.model_extractors.publish import PaperToReread
from zotero_fulltext.model_extractors.sanitize import sanitize_answer
from zotero_fulltext.page_images.regions import page_regions
from zotero_fulltext.subprocesses import ChildFailed, SubprocessRunner
from zotero_fulltext.sync.jobs import default_time_limit
from zotero_fulltext.text.outline import Outline
from zotero_fulltext.text.recipes import Recipe
from zotero_fulltext.text.store import BOX, IMAGE_LINK, MODEL_MARKS, Extraction, LineBox, PageMap, line_boxes

CropState = Literal["waiting", "read", "unread"]
"""The model has not been asked yet, has given a text, or has given none."""

_MOST_IMAGE_BYTES = 5_000_000
_WHOLE_PAGE = (0, 0, 1, 1)
_BLANK_LINE = "\n\n"


class Crop(NamedTuple):
    """The picture of an equation, a table or a figure."""

    kind: CropKind
    image: bytes
    place: LineBox
    """Its `end` is where the reading goes in the text."""


class CropSummary(TypedDict):
    """What a run reports of one crop."""

    kind: CropKind
    page: int
    state: CropState


class ImagesResult(TypedDict):
    """The fields of a `Reconversion`, and what the model was asked."""

    ok: bool
    attachment_key: str
    previous_extraction_tool: str
    new_extraction_tool: str
    previous_char_count: int
    new_char_count: int
    reconverted_at: str
    dry_run: bool
    model: str
    asked: int
    """How many crops were sent to the model in this run."""
    crops: list[CropSummary]


def read_images(
    subject: PaperToReread, *, dry_run: bool, force: bool, progress: Callable[[str, int, int], None]
) -> ImagesResult:
    """Have the model read the paper's crops, and publish the text with its readings.

    A `dry_run` only lists the crops. With `force`, answers that were stored are asked for again.
    """
    layout_text, crops = _extract_in_subprocess(subject)
    model = Ollama(subject.config.image_ocr, subject.config.output_root)
    answers = [None if force else model.kept(crop.kind, crop.image) for crop in crops]
    to_ask = [] if dry_run else [number for number, answer in enumerate(answers) if answer is None]
    for done, number in enumerate(to_ask, 1):
        crop = crops[number]
        answers[number] = model.read(crop.kind, crop.image)
        progress("Reading crops", done, len(to_ask))

    readings = []
    summaries = []
    for crop, answer in zip(crops, answers, strict=True):
        text = None if answer is None else sanitize_answer(answer, headings=False)
        summaries.append(CropSummary(kind=crop.kind, page=crop.place.page, state=_crop_state(text)))
        if text:
            readings.append((crop.place, text))
    if readings and not dry_run:
        outcome = subject.adopt("images", _insert_readings(layout_text, readings, model.name))
    else:
        outcome = subject.outcome(subject.document.paper)
    return ImagesResult(
        ok=outcome.ok,
        attachment_key=outcome.attachment_key,
        previous_extraction_tool=outcome.previous_extraction_tool,
        new_extraction_tool=outcome.new_extraction_tool,
        previous_char_count=outcome.previous_char_count,
        new_char_count=outcome.new_char_count,
        reconverted_at=outcome.reconverted_at,
        dry_run=dry_run,
        model=model.settings.model,
        asked=len(to_ask),
        crops=summaries,
    )


def _crop_state(text: str | None) -> CropState:
    if text is None:
        return "waiting"
    return "read" if text else "unread"


def _extract_in_subprocess(subject: PaperToReread) -> tuple[Extraction, list[Crop]]:
    """Return the layout extractor's text and its crops.

    The text is not stored, so that a run that fails leaves nothing for `convert-new` to take up.
    """
    paper = subject.document.paper
    languages = paper.recipe.ocr
    ocr = None
    if languages:
        tessdata = find_tessdata(languages)
        if tessdata is None:
            raise UserError("ocr_failed", f"This scan needs Tesseract's data for {languages}. Install it again.")
        ocr = Ocr(tessdata, languages)
    seconds = default_time_limit(Recipe("layout", languages), paper.page_count)
    try:
        with closing(SubprocessRunner()) as runner:
            return runner.call(seconds, _lay_out, subject.pdf, ocr)
    except ChildFailed as failure:
        message = f"The layout extractor failed ({failure}). The paper keeps its text."
        raise UserError("ocr_failed", message) from failure


def _lay_out(pdf: Path, ocr: Ocr | None) -> tuple[Extraction, list[Crop]]:
    """Run the layout extractor, and return its text with the crops in that text's order. This runs in the child."""
    from zotero_fulltext.extract import layout
    from zotero_fulltext.extract import pdf as pdf_files

    with pdf_files.opened(pdf) as document:
        extraction = layout.extract(document, ocr)
    boxes = list(line_boxes(extraction.boxes))
    crops = _linked_crops(extraction, boxes) + _table_crops(pdf, extraction.markdown, boxes)
    return extraction, sorted(crops, key=lambda crop: crop.place.end)


def _linked_crops(extraction: Extraction, boxes: list[LineBox]) -> list[Crop]:
    """Return the equations and figures, which the layout extractor has cut out already."""
    box_by_start = {box.start: box for box in boxes}
    crops = []
    for link in IMAGE_LINK.finditer(extraction.markdown):
        kind: CropKind = "equation" if link[0].startswith("![equation") else "figure"
        image = extraction.images[Path(link[1]).name]
        crops.append(Crop(kind, image, box_by_start[link.start()]))
    return crops


def _table_crops(pdf: Path, markdown: str, boxes: list[LineBox]) -> list[Crop]:
    """Draw each table, with one crop for every page that it is on. All its readings go after the table's end."""
    from zotero_fulltext.page_images import rendering

    crops = []
    for table in Outline(markdown).tables():
        regions = page_regions(markdown, boxes, [(table.start, table.end)])
        cells = [box for box in boxes if table.start <= box.start < table.end]
        text_end = table.start + len(markdown[table.start : table.end].rstrip())
        for page in dict.fromkeys(region.page for region in regions):
            on_page = [region for region in regions if region.page == page]
            page_cells = [cell for cell in cells if cell.page == page]
            image = rendering.page_image(pdf, page, _WHOLE_PAGE, on_page, _MOST_IMAGE_BYTES)
            place = LineBox.around(page_cells)._replace(end=text_end)
            crops.append(Crop("table", image.data, place))
    return crops


def _insert_readings(base: Extraction, readings: Sequence[tuple[LineBox, str]], model: str) -> Extraction:
    """Put each reading between its marks after its crop. `readings` are in the order of the text."""
    old_map = base.conversion.page_map
    opening_mark, closing_mark = MODEL_MARKS
    text = _GrowingText(base.markdown)
    reading_boxes = []
    page_from_offset = {}
    for place, reading in readings:
        block = _BLANK_LINE.join([opening_mark, reading, closing_mark])
        start = text.insert(place.end, _BLANK_LINE + block) + len(_BLANK_LINE)
        end = start + len(block)
        reading_boxes.append(place._replace(start=start, end=end))
        page_from_offset[start] = place.page
        page_from_offset[end] = old_map.page_at(place.end)

    for offset, page in zip(old_map.offsets, old_map.pages, strict=True):
        page_from_offset[offset + text.shift_at(offset)] = page
    offsets = sorted(page_from_offset)
    pages = [page_from_offset[offset] for offset in offsets]

    boxes = list(reading_boxes)
    for box in line_boxes(base.boxes):
        shift = text.shift_at(box.start)
        boxes.append(box._replace(start=box.start + shift, end=box.end + shift))
    conversion = replace(
        base.conversion,
        extraction_tool=f"{base.conversion.extraction_tool}+{model}",
        page_map=PageMap(offsets, pages, old_map.labels),
        model_spans=[(box.start, box.end) for box in reading_boxes],
    )
    packed_boxes = b"".join(BOX.pack(*box) for box in sorted(boxes))
    return Extraction(text.result(), conversion, packed_boxes, base.images)


class _GrowingText:
    """A text that takes insertions from start to end, and knows how far they have moved each original offset."""

    def __init__(self, original: str) -> None:
        self._original = original
        self._pieces: list[str] = []
        # The original text from `_offsets[i]` on has moved by `_shifts[i]` characters.
        self._offsets = [0]
        self._shifts = [0]

    def insert(self, offset: int, addition: str) -> int:
        """Insert at an offset of the original, and return where the addition starts in the result."""
        shift = self._shifts[-1]
        self._pieces.append(self._original[self._offsets[-1] : offset])
        self._pieces.append(addition)
        self._offsets.append(offset)
        self._shifts.append(shift + len(addition))
        return offset + shift

    def shift_at(self, offset: int) -> int:
        return self._shifts[bisect_right(self._offsets, offset) - 1]

    def result(self) -> str:
        return "".join(self._pieces) + self._original[self._offsets[-1] :]
