"""Gather the audit report: the record, each quote as the library has it now, and its place on the page."""

from collections.abc import Iterable
from concurrent.futures import Future
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

from citeproof.formats import report
from citeproof.formats.labels import Labels
from citeproof.formats.report.attention import concerns
from citeproof.formats.report.cards import Crop, FindingCard
from citeproof.kinds import KINDS
from citeproof.kinds.base import RowContext
from citeproof.library import Document, Excerpt, Highlight, Library, Painter, Pdfs
from citeproof.model.exports import ReportFacts
from citeproof.review.audit.bundle import gather
from citeproof.review.audit.history import edits
from citeproof.review.audit.labels import paper_labels
from citeproof.review.audit.status import summarise
from citeproof.review.findings.context import RowContexts
from citeproof.review.findings.recheck import Recheck, recheck_quotes
from citeproof.review.results import Cap
from citeproof.review.screening.agreement import no_decisions_warning
from citeproof.review.screening.prisma import ReviewerFlow, count_flow
from citeproof.review.studies import Studies
from citeproof.store.review_file import Reader
from citeproof_shared.errors import UserError

_YELLOW = (255, 238, 120)
_BLUE = (185, 225, 255)
# In base64, the pictures of 1,000 quotes then take 20 MB at most.
_BYTES_FOR_ALL_PICTURES = 15_000_000
_LEAST_BYTES_FOR_A_QUOTE = 15_000


class _CardToDraw(NamedTuple):
    card: FindingCard
    recheck: Recheck
    highlight: Highlight


class _Drawing(NamedTuple):
    """The pictures of one PDF, which are drawn while the next paper is checked."""

    cards: list[FindingCard]
    document: Document
    excerpts: Future[list[list[Excerpt]]]


def audit_report(
    reader: Reader, library: Library, reviewer: str | None, *, with_images: bool
) -> tuple[str, ReportFacts]:
    """Return the report's HTML, and some facts about it."""
    counted = _count(reader, reviewer)
    row_contexts = RowContexts(reader, library)
    status = summarise(reader, counted, Cap(None), row_contexts)
    record = gather(reader, counted, status, contexts=row_contexts)
    labels = paper_labels(reader, library, counted.studies)
    pdfs = library.pdfs()
    cards = _checked_cards(reader, library, row_contexts, pdfs, labels, with_images=with_images)

    not_checked = [f"Some quotes were not checked again. {card.note}" for card in cards if card.status == "not_checked"]
    limits = _distinct(not_checked) + pdfs.warnings
    outside_edits = [] if record["history"]["intact"] else edits(reader)
    found = concerns(record, status, outside_edits, cards, labels, limits)
    flow = counted.flow if counted.reviewer else None
    page = report.render(record, flow, labels, cards, found, with_images)

    without_picture = [f"Some quotes have no picture. {card.no_picture}" for card in cards if card.no_picture]
    return page, {
        "rows": len(cards),
        "rows_with_images": sum(bool(card.crops) for card in cards),
        "rows_needing_checking": sum(card.row["needs_checking"] for card in cards),
        "needs_attention": sum(len(concern.points) for concern in found),
        "head_hash": record["history"]["head_hash"],
        "history_intact": record["history"]["intact"],
        "warnings": counted.warnings + limits + _distinct(without_picture),
    }


def _distinct(sentences: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(sentences))


def _count(reader: Reader, reviewer: str | None) -> ReviewerFlow:
    """Count one reviewer's decisions. Before a consensus, anyone's include makes a study included."""
    counted = count_flow(reader, reviewer)
    if reviewer and reviewer not in counted.reviewers:
        raise UserError("invalid_reviewer", no_decisions_warning(reviewer, counted.reviewers))
    return counted if counted.reviewer else replace(counted, studies=Studies(reader))


def _checked_cards(
    reader: Reader, library: Library, row_contexts: RowContexts, pdfs: Pdfs, labels: Labels, *, with_images: bool
) -> list[FindingCard]:
    """Make a card for each finding, look for its quote again, and draw its place on the page."""
    cards: dict[tuple[str, int], FindingCard] = {}
    contexts: dict[str, dict[int, RowContext]] = {}
    for name, kind in KINDS.items():
        rows = kind.stored(reader)
        contexts[name] = row_contexts.of(kind, rows)
        for row in rows:
            shown = kind.show(row, contexts[name][row["id"]])
            cards[name, row["id"]] = FindingCard(name, row["id"], shown, labels[row["paper_ref"]])

    bytes_for_a_quote = max(_BYTES_FOR_ALL_PICTURES // max(len(cards), 1), _LEAST_BYTES_FOR_A_QUOTE)
    drawings = []
    with closing(Painter()) as painter:
        for paper in recheck_quotes(reader, library, pdfs):
            to_draw = []
            for name, row, recheck in paper:
                card = cards[name, row["id"]]
                card.row = KINDS[name].show(row, recheck.added_to(contexts[name][row["id"]]))
                _add_recheck(card, recheck)
                if with_images and (highlight := _highlight(card, recheck)):
                    to_draw.append(_CardToDraw(card, recheck, highlight))
            drawings += _start_drawing(painter, pdfs, to_draw, bytes_for_a_quote)
        for drawing in drawings:
            _add_crops(drawing)
    return sorted(cards.values(), key=lambda card: str(card.paper).casefold())


def _add_recheck(card: FindingCard, recheck: Recheck) -> None:
    """Show on a card what the library says now. Where it gave no proof, the card shows the recorded one."""
    card.status = recheck.status
    card.holds = recheck.holds
    card.note = recheck.note
    card.has_pdf = recheck.pdf is not None
    proof = None if recheck.status == "supplied_only" else recheck.proof
    if proof:
        card.source = proof.source
        card.skipped = proof.match.skipped if proof.match else []
        card.closest = proof.miss.passage if proof.miss else None
        warnings = proof.warnings
    else:
        card.source = card.row["source"]
        # All that is said of supplied text is said by its flags.
        is_supplied = card.source is not None and card.source["kind"] == "supplied"
        warnings = [] if is_supplied else card.row["quote_warnings"]
    already_shown = " ".join([card.note, *(flag["message"] for flag in card.row["flags"])])
    card.warnings = [warning for warning in warnings if warning not in already_shown]


def _highlight(card: FindingCard, recheck: Recheck) -> Highlight | None:
    """Mark the quote in yellow, or else its closest passage in blue."""
    proof = recheck.proof
    if proof and proof.match:
        return Highlight(proof.match.spans, _YELLOW)
    if proof and proof.miss and card.closest:
        return Highlight([proof.miss.span], _BLUE)
    return None


def _start_drawing(painter: Painter, pdfs: Pdfs, to_draw: list[_CardToDraw], bytes_for_a_quote: int) -> list[_Drawing]:
    by_pdf: dict[str, list[_CardToDraw]] = {}
    for each in to_draw:
        if each.recheck.copy:
            by_pdf.setdefault(each.recheck.copy.key, []).append(each)
    drawings = []
    for group in by_pdf.values():
        cards = [each.card for each in group]
        recheck = group[0].recheck
        if recheck.pdf and recheck.copy:
            document = recheck.copy.document
            highlights = [each.highlight for each in group]
            excerpts = painter.excerpts(recheck.pdf, document, highlights, bytes_for_a_quote)
            drawings.append(_Drawing(cards, document, excerpts))
        else:
            for card in cards:
                card.no_picture = pdfs.unavailable or "The PDF is missing, or is not the one that was converted."
    return drawings


def _add_crops(drawing: _Drawing) -> None:
    try:
        excerpts_by_card = drawing.excerpts.result()
    except UserError as error:
        for card in drawing.cards:
            card.no_picture = error.message
        return
    for card, excerpts in zip(drawing.cards, excerpts_by_card, strict=True):
        card.crops = [_crop(excerpt, drawing.document) for excerpt in excerpts]
        if not excerpts:
            card.no_picture = "The passage has no printed line."


def _crop(excerpt: Excerpt, document: Document) -> Crop:
    image = excerpt.image
    return Crop(
        page=excerpt.page,
        page_label=document.conversion.page_map.label(excerpt.page),
        is_header=excerpt.is_header,
        png=image.data,
        size=(image.width / excerpt.line_pixels, image.height / excerpt.line_pixels),
        rectangles=[[round(edge, 1) for edge in (box.x0, box.y0, box.x1, box.y1)] for box in excerpt.rectangles],
    )
