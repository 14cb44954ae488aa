"""Gather the audit report: the record, each quote as the library has it now, and its place on the page."""

from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import closing
from dataclasses import replace

from citeproof.formats import report
from citeproof.formats.labels import Labels
from citeproof.formats.report.attention import concerns
from citeproof.formats.report.cards import Card, Crop
from citeproof.library import Document, Excerpt, Highlight, Library, Painter, Pdfs
from citeproof.review.audit.bundle import gather
from citeproof.review.audit.figures import faults
from citeproof.review.audit.history import edits
from citeproof.review.audit.labels import paper_labels
from citeproof.review.audit.status import summarise
from citeproof.review.findings.proof import SUPPLIED_ONLY
from citeproof.review.findings.recheck import Recheck, recheck_quotes
from citeproof.review.results import Cap
from citeproof.review.screening.agreement import no_decisions_warning
from citeproof.review.screening.prisma import ReviewerFlow, count_flow
from citeproof.review.studies import Studies
from citeproof.store.history import Row
from citeproof.store.review_file import Reader
from citeproof_shared.errors import UserError

_QUOTED, _CLOSEST = (255, 238, 120), (185, 225, 255)
_ALL_PICTURES, _LEAST_SHARE = 15_000_000, 15_000
"""In bytes. In base64, 1,000 quotes then take 20 MB at most."""
_Drawing = tuple[list[Card], Document, Future[list[list[Excerpt]]]]


def audit_report(reader: Reader, library: Library, reviewer: str | None, *, with_images: bool) -> tuple[str, Row]:
    """The page, and some facts about it."""
    counted, pdfs = _counted(reader, reviewer), library.pdfs()
    status = summarise(reader, counted, Cap(None))
    record, labels = gather(reader, counted, status), paper_labels(reader, library, counted.studies)
    changes = [] if record["history"]["intact"] else edits(reader)
    by_row = _cards(record, labels, changes)
    with closing(Painter()) as painter:
        share, drawings = max(_ALL_PICTURES // max(len(by_row), 1), _LEAST_SHARE), []
        for paper in recheck_quotes(reader, library, pdfs):
            checked = [(_fill(by_row[kind, row["id"]], recheck), recheck) for kind, row, recheck in paper]
            drawings += _start_drawing(painter, pdfs, checked, share) if with_images else []
        for drawing in drawings:
            _add_crops(*drawing)
    cards = sorted(by_row.values(), key=lambda card: str(card.paper).casefold())
    unchecked = (f"Some quotes were not checked again. {card.note}" for card in cards if card.status == "not_checked")
    limits = [*dict.fromkeys(unchecked), *pdfs.warnings]
    found = concerns(record, status, changes, cards, labels, limits)
    page = report.render(record, counted.flow if counted.reviewer else None, labels, cards, found, with_images)
    troubles = (f"Some quotes have no picture. {card.no_picture}" for card in cards if card.no_picture)
    return page, {
        "rows": len(cards),
        "rows_with_images": sum(bool(card.crops) for card in cards),
        "needs_attention": sum(len(concern.points) for concern in found),
        "head_hash": record["history"]["head_hash"],
        "history_intact": record["history"]["intact"],
        "warnings": [*counted.warnings, *limits, *dict.fromkeys(troubles)],
    }


def _counted(reader: Reader, reviewer: str | None) -> ReviewerFlow:
    """Before a consensus, anyone's include counts."""
    counted = count_flow(reader, reviewer)
    if reviewer and reviewer not in counted.reviewers:
        raise UserError("invalid_reviewer", no_decisions_warning(reviewer, counted.reviewers))
    return counted if counted.reviewer else replace(counted, studies=Studies(reader))


def _cards(record: Row, labels: Labels, changes: Sequence[Row]) -> dict[tuple[str, int], Card]:
    known, cards = faults(changes, record["merge_conflicts"]), {}
    for kind, column, rows in (
        ("evidence", "evidence_id", record["evidence"]),
        ("claim", "claim_id", record["claims"]),
        ("rob", "judgement_id", record["risk_of_bias"]["judgements"]),
    ):
        for row in rows:
            key = kind, row[column]
            cards[key] = Card(*key, row, labels[row["paper_ref"]], known[key])
    return cards


def _fill(card: Card, recheck: Recheck) -> Card:
    """Where the library gave no proof, the card shows the one that was recorded."""
    proof = None if recheck.status == "supplied_only" else recheck.proof
    card.status, card.holds, card.note = recheck.status, recheck.holds, recheck.note
    card.has_pdf = recheck.pdf is not None
    card.source = proof.source if proof else card.row["source"] or {}
    recorded = [text for text in card.row["quote_warnings"] if not text.startswith(SUPPLIED_ONLY)]
    card.warnings = [text for text in (proof.warnings if proof else recorded) if text not in card.note]
    if proof:
        card.skipped = proof.match.skipped if proof.match else []
        card.closest = proof.miss.passage if proof.miss else None
    return card


def _start_drawing(painter: Painter, pdfs: Pdfs, checked: list[tuple[Card, Recheck]], share: int) -> list[_Drawing]:
    wanted: dict[str, list[tuple[Card, Recheck, Highlight]]] = {}
    for card, recheck in checked:
        if recheck.copy and (highlight := _highlight(card, recheck)):
            wanted.setdefault(recheck.copy.key, []).append((card, recheck, highlight))
    drawings = []
    for rows in wanted.values():
        cards, first = [card for card, _, _ in rows], rows[0][1]
        if first.pdf and first.copy:
            drawn = painter.excerpts(first.pdf, first.copy.document, [highlight for _, _, highlight in rows], share)
            drawings.append((cards, first.copy.document, drawn))
        else:
            for card in cards:
                card.no_picture = pdfs.unavailable or "The PDF is missing, or is not the one that was converted."
    return drawings


def _highlight(card: Card, recheck: Recheck) -> Highlight | None:
    if recheck.proof and recheck.proof.match:
        return Highlight(recheck.proof.match.spans, _QUOTED)
    return (
        Highlight([recheck.proof.miss.span], _CLOSEST)
        if card.closest and recheck.proof and recheck.proof.miss
        else None
    )


def _add_crops(cards: list[Card], document: Document, drawn: Future[list[list[Excerpt]]]) -> None:
    try:
        pictures, why = drawn.result(), "The passage has no printed line."
    except UserError as error:
        pictures, why = [[] for _ in cards], error.message
    for card, excerpts in zip(cards, pictures, strict=True):
        card.no_picture = "" if excerpts else why
        card.crops = [
            Crop(
                page,
                document.conversion.page_map.label(page),
                is_header,
                image.data,
                (image.width / line_pixels, image.height / line_pixels),
                [[round(edge, 1) for edge in rectangle[1:]] for rectangle in rectangles],
            )
            for page, is_header, image, line_pixels, rectangles in excerpts
        ]
