"""Draw the report's pictures: each quote on its page with its numbers marked, and each figure that was read."""

from collections.abc import Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import NamedTuple, Protocol

from citeproof.formats.report.cards import Crop, FindingCard, Mark, QuotePictures
from citeproof.formats.report.numbers import status_text, value_text
from citeproof.library import Document, Excerpt, Highlight, Image, Painter, Pdfs
from citeproof.model.numbers import CheckedNumber
from citeproof.review.findings.recheck import Recheck
from citeproof.rules.quotes.match import Span
from citeproof_shared.errors import UserError

YELLOW = (255, 238, 120)
BLUE = (185, 225, 255)
# In base64, the pictures of 1,000 quotes then take 20 MB at most.
_BYTES_FOR_ALL_PICTURES = 15_000_000
_LEAST_BYTES_FOR_A_QUOTE = 15_000
_QUOTES_IN_A_FIGURE = 4
"""A figure is in colour, and may take the bytes of this many quotes."""
_MOST_BYTES_FOR_A_FIGURE = 150_000
_FIGURE_PIXELS_OF_A_LINE = 28
"""A figure has no line of text to be scaled by. It is shown at half its size."""
NO_PDF = "The PDF is missing, or is not the one that was converted."


class Boxed(NamedTuple):
    """A number or a column's heading, to be marked on the page."""

    span: Span
    style: str
    title: str


class QuoteToDraw(NamedTuple):
    """One quote of a card, with those of the card's numbers whose spans are of the text that it was found in."""

    target: QuotePictures
    recheck: Recheck
    numbers: Sequence[CheckedNumber] = ()


class Pictured(Protocol):
    """What takes the pictures of a passage, or the reason why it has none."""

    crops: list[Crop]
    no_picture: str


class Passage(NamedTuple):
    """A passage to be drawn. `boxed` describes the highlight's boxed spans, in their order."""

    target: Pictured
    highlight: Highlight
    boxed: list[Boxed]


class _Drawing(NamedTuple):
    """The pictures of one PDF, which are drawn while the next paper is checked."""

    passages: list[Passage]
    document: Document
    excerpts: Future[list[list[Excerpt]]]


class _FigureDrawing(NamedTuple):
    card: FindingCard
    page: int
    document: Document
    image: Future[Image]


class Illustrator:
    """Draws the pictures of a report's cards in the background. They share one allowance of bytes."""

    def __init__(self, painter: Painter, pdfs: Pdfs, cards: Sequence[FindingCard], other_passages: int = 0) -> None:
        self._painter = painter
        self._pdfs = pdfs
        shares = sum(1 + len(card.extras) + (_QUOTES_IN_A_FIGURE if card.figure_page else 0) for card in cards)
        shares += other_passages
        self._bytes_for_a_quote = max(_BYTES_FOR_ALL_PICTURES // max(shares, 1), _LEAST_BYTES_FOR_A_QUOTE)
        self._drawings: list[_Drawing] = []
        self._figures: list[_FigureDrawing] = []

    def start_quotes(self, quotes: Sequence[QuoteToDraw]) -> None:
        """Start to draw the quotes of one paper."""
        by_pdf: dict[Path, tuple[Document, list[Passage]]] = {}
        for quote in quotes:
            passage = _passage(quote)
            if passage is None or quote.recheck.copy is None:
                continue
            if not quote.recheck.copy.document.paper.has_pages:
                continue
            if quote.recheck.pdf is None:
                quote.target.no_picture = self._pdfs.unavailable or NO_PDF
                continue
            _, passages = by_pdf.setdefault(quote.recheck.pdf, (quote.recheck.copy.document, []))
            passages.append(passage)
        for pdf, (document, passages) in by_pdf.items():
            self.start_passages(pdf, document, passages)

    def start_passages(self, pdf: Path, document: Document, passages: list[Passage]) -> None:
        """Start to draw passages of one PDF."""
        highlights = [passage.highlight for passage in passages]
        excerpts = self._painter.excerpts(pdf, document, highlights, self._bytes_for_a_quote)
        self._drawings.append(_Drawing(passages, document, excerpts))

    def start_figure(self, card: FindingCard, recheck: Recheck) -> None:
        """Start to draw the figure that a card's numbers were read from, if there is one."""
        page = card.figure_page
        if page is None or card.result is None:
            return
        # The page and the region say nothing about another file.
        if recheck.pdf is None or recheck.copy is None or recheck.status == "pdf_changed":
            card.no_figure = self._pdfs.unavailable or NO_PDF
            return
        most_bytes = min(_QUOTES_IN_A_FIGURE * self._bytes_for_a_quote, _MOST_BYTES_FOR_A_FIGURE)
        image = self._painter.region(recheck.pdf, page, card.result["figure_region"], most_bytes)
        self._figures.append(_FigureDrawing(card, page, recheck.copy.document, image))

    def finish(self) -> None:
        """Wait for every picture, and put it on its card."""
        for drawing in self._drawings:
            _add_crops(drawing)
        for figure in self._figures:
            _add_figure(figure)


def _passage(quote: QuoteToDraw) -> Passage | None:
    """Mark the quote in yellow, or else its closest passage in blue."""
    proof = quote.recheck.proof
    if proof and proof.match:
        boxed = _boxed(quote.numbers)
        return Passage(quote.target, Highlight(proof.match.spans, YELLOW, [each.span for each in boxed]), boxed)
    if proof and proof.miss and quote.target.closest:
        return Passage(quote.target, Highlight([proof.miss.span], BLUE), [])
    return None


def _boxed(numbers: Sequence[CheckedNumber]) -> list[Boxed]:
    """Return each heading once, and each printed number once. A conflict prevails where two entries share one."""
    headings = {}
    printed = {}
    for number in sorted(numbers, key=lambda number: number["status"] == "conflict"):
        if number["heading_span"]:
            start, end = number["heading_span"]
            headings[start, end] = Boxed((start, end), "heading", f"Column “{number['column']}”")
        if number["span"]:
            start, end = number["span"]
            text = status_text(number)
            title = f"{number['arm'] or 'Result'}, {value_text(number)}: {text.name.lower()}"
            printed[start, end] = Boxed((start, end), text.tone, title)
    return [*headings.values(), *printed.values()]


def _add_crops(drawing: _Drawing) -> None:
    try:
        excerpts_by_passage = drawing.excerpts.result()
    except UserError as error:
        for passage in drawing.passages:
            passage.target.no_picture = error.message
        return
    for passage, excerpts in zip(drawing.passages, excerpts_by_passage, strict=True):
        passage.target.crops = [_crop(excerpt, passage.boxed, drawing.document) for excerpt in excerpts]
        if not excerpts:
            passage.target.no_picture = "The passage has no printed line."


def _crop(excerpt: Excerpt, boxed: Sequence[Boxed], document: Document) -> Crop:
    image = excerpt.image
    marks = []
    for box in excerpt.boxes:
        own = boxed[box.position]
        marks.append(Mark(own.style, own.title, box.edges, _rounded(box.rectangle[1:])))
    return Crop(
        page=excerpt.page,
        page_label=document.conversion.page_map.label(excerpt.page),
        is_header=excerpt.is_header,
        png=image.data,
        size=(image.width / excerpt.line_pixels, image.height / excerpt.line_pixels),
        rectangles=[_rounded(rectangle[1:]) for rectangle in excerpt.rectangles],
        marks=marks,
    )


def _rounded(edges: Sequence[float]) -> list[float]:
    return [round(edge, 1) for edge in edges]


def _add_figure(figure: _FigureDrawing) -> None:
    try:
        image = figure.image.result()
    except UserError as error:
        figure.card.no_figure = error.message
        return
    figure.card.figure = Crop(
        page=figure.page,
        page_label=figure.document.conversion.page_map.label(figure.page),
        is_header=False,
        png=image.data,
        size=(image.width / _FIGURE_PIXELS_OF_A_LINE, image.height / _FIGURE_PIXELS_OF_A_LINE),
        rectangles=[],
        mime_type=image.mime_type,
    )
