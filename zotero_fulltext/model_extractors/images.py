"""The `images` extractor: the `layout` extractor's text, with a model's reading after each equation, table and figure.

Nothing that was read from the PDF itself is replaced.
"""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from citeproof_shared.errors import UserError
from zotero_fulltext.extract import Ocr
from zotero_fulltext.extract.tessdata import find_tessdata
from zotero_fulltext.model_extractors.ollama import Ollama
from zotero_fulltext.model_extractors.publish import Subject
from zotero_fulltext.model_extractors.sanitize import tidied
from zotero_fulltext.page_images.regions import frames
from zotero_fulltext.subprocesses import ChildFailed, SubprocessRunner
from zotero_fulltext.sync.jobs import default_time_limit
from zotero_fulltext.text.outline import Outline
from zotero_fulltext.text.recipes import Recipe
from zotero_fulltext.text.store import BOX, IMAGE_LINK, MODEL_MARKS, Extraction, LineBox, PageMap, line_boxes

_MOST_BYTES = 5_000_000


class Crop(NamedTuple):
    kind: str
    image: bytes
    place: LineBox
    """Its `end` is where the reading goes in the text."""


def read_images(
    subject: Subject, *, dry_run: bool, force: bool, progress: Callable[[str, int, int], None]
) -> dict[str, Any]:
    """With `force`, answers that were kept are asked for again."""
    (base, crops), model = _laid_out(subject), Ollama(subject.config.image_ocr, subject.config.output_root)
    answers = [None if force else model.kept(crop.kind, crop.image) for crop in crops]
    waiting = [] if dry_run else [i for i, answer in enumerate(answers) if answer is None]
    for done, i in enumerate(waiting, 1):
        answers[i] = model.read(crops[i].kind, crops[i].image)
        progress("Reading crops", done, len(waiting))
    texts = [answer and tidied(answer, headings=False) for answer in answers]
    readings = [(crop.place, text) for crop, text in zip(crops, texts, strict=True) if text]
    if readings and not dry_run:
        outcome = subject.adopt("images", _spliced(base, readings, model.name))
    else:
        outcome = subject.outcome(subject.document.paper)
    listed = [
        {
            "kind": crop.kind,
            "page": crop.place.page,
            "state": "waiting" if text is None else "read" if text else "unread",
        }
        for crop, text in zip(crops, texts, strict=True)
    ]
    return outcome.model_dump() | {
        "dry_run": dry_run,
        "model": model.settings.model,
        "asked": len(waiting),
        "crops": listed,
    }


def _laid_out(subject: Subject) -> tuple[Extraction, list[Crop]]:
    """It is not stored, so that a run that fails leaves nothing for `convert-new` to take up."""
    paper = subject.document.paper
    languages, ocr = paper.recipe.ocr, None
    if languages:
        if (tessdata := find_tessdata(languages)) is None:
            raise UserError("ocr_failed", f"This scan needs Tesseract's data for {languages}. Install it again.")
        ocr = Ocr(tessdata, languages)
    try:
        with closing(SubprocessRunner()) as isolation:
            return isolation.call(
                default_time_limit(Recipe("layout", languages), paper.page_count), _lay_out, subject.pdf, ocr
            )
    except ChildFailed as failure:
        raise UserError(
            "ocr_failed", f"The layout extractor failed ({failure}). The paper keeps its text."
        ) from failure


def _lay_out(pdf: Path, ocr: Ocr | None) -> tuple[Extraction, list[Crop]]:
    from zotero_fulltext.extract import layout
    from zotero_fulltext.extract import pdf as document
    from zotero_fulltext.page_images import rendering

    with document.opened(pdf) as opened:
        base = layout.extract(opened, ocr)
    boxes = list(line_boxes(base.boxes))
    starts = {box.start: box for box in boxes}
    crops = [
        Crop(
            "equation" if link[0].startswith("![equation") else "figure",
            base.images[Path(link[1]).name],
            starts[link.start()],
        )
        for link in IMAGE_LINK.finditer(base.markdown)
    ]
    for table in Outline(base.markdown).tables():
        parts = frames(base.markdown, boxes, [(table.start, table.end)])
        for page in dict.fromkeys(part.page for part in parts):
            image = rendering.page_image(
                pdf, page, (0, 0, 1, 1), [part for part in parts if part.page == page], _MOST_BYTES
            )
            cells = [box for box in boxes if table.start <= box.start < table.end and box.page == page]
            end = table.start + len(base.markdown[table.start : table.end].rstrip())
            crops.append(Crop("table", image.data, LineBox.around(cells)._replace(end=end)))
    return base, sorted(crops, key=lambda crop: crop.place.end)


def _spliced(base: Extraction, readings: Sequence[tuple[LineBox, str]], model: str) -> Extraction:
    """`readings` are in the order of the text. Every offset after one moves on by its length."""
    text, old_map, (opening, ending) = base.markdown, base.conversion.page_map, MODEL_MARKS
    pieces, added, runs = [], [], {}
    places, shifts = [0], [0]
    for place, reading in readings:
        block = f"\n\n{opening}\n\n{reading}\n\n{ending}"
        start = place.end + shifts[-1]
        pieces += [text[places[-1] : place.end], block]
        added.append(place._replace(start=start + 2, end=start + len(block)))
        runs[start + 2] = place.page
        runs[start + len(block)] = old_map.page_at(place.end)
        places.append(place.end)
        shifts.append(shifts[-1] + len(block))

    def shift(offset: int) -> int:
        return shifts[bisect_right(places, offset) - 1]

    runs |= {offset + shift(offset): page for offset, page in zip(old_map.offsets, old_map.pages, strict=True)}
    moved = (
        box._replace(start=box.start + shift(box.start), end=box.end + shift(box.start))
        for box in line_boxes(base.boxes)
    )
    conversion = replace(
        base.conversion,
        extraction_tool=f"{base.conversion.extraction_tool}+{model}",
        page_map=PageMap(sorted(runs), [runs[offset] for offset in sorted(runs)], old_map.labels),
        model_spans=[(box.start, box.end) for box in added],
    )
    boxes = b"".join(BOX.pack(*box) for box in sorted([*moved, *added]))
    return Extraction("".join([*pieces, text[places[-1] :]]), conversion, boxes, base.images)
