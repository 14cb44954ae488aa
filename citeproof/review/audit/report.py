"""Gather the audit report: the record, each quote as the library has it now, and its place on the page."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import replace

from citeproof.formats import report
from citeproof.formats.labels import Labels
from citeproof.formats.report.attention import concerns
from citeproof.formats.report.cards import ExtraCard, FindingCard
from citeproof.kinds import KINDS
from citeproof.kinds.base import RowContext
from citeproof.library import Library, Painter, Pdfs
from citeproof.model.exports import ReportFacts
from citeproof.model.numbers import CheckedNumber
from citeproof.model.proofs import ShownProof
from citeproof.review.audit.bundle import gather
from citeproof.review.audit.history import edits
from citeproof.review.audit.labels import paper_labels
from citeproof.review.audit.pictures import Illustrator, QuoteToDraw
from citeproof.review.audit.status import summarise
from citeproof.review.findings.context import RowContexts
from citeproof.review.findings.recheck import Recheck, recheck_quotes, recheck_rows
from citeproof.review.results import Cap
from citeproof.review.screening.agreement import no_decisions_warning
from citeproof.review.screening.prisma import ReviewerFlow, count_flow
from citeproof.review.studies import Studies
from citeproof.store.review_file import Reader
from citeproof.store.rows import FindingRow
from citeproof_shared.errors import UserError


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

    for card in cards.values():
        if card.result:
            card.extras = [ExtraCard(extra) for extra in card.result["extra_quotes"]]

    with closing(Painter()) as painter:
        illustrator = Illustrator(painter, pdfs, list(cards.values()))
        for paper in recheck_quotes(reader, library, pdfs):
            to_draw = []
            for name, row, recheck in paper:
                card = cards[name, row["id"]]
                card.row = KINDS[name].show(row, recheck.added_to(contexts[name][row["id"]]))
                _add_recheck(card, recheck)
                to_draw.append(QuoteToDraw(card, recheck, _numbers_in(card, 0, card.row, recheck)))
                to_draw += _check_extras(card, _recheck_extras(reader, library, pdfs, name, row))
                if with_images:
                    illustrator.start_figure(card, recheck)
            if with_images:
                illustrator.start_quotes(to_draw)
        illustrator.finish()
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


def _recheck_extras(reader: Reader, library: Library, pdfs: Pdfs, name: str, row: FindingRow) -> list[Recheck]:
    extras = KINDS[name].extra_quotes(row)
    if not extras:
        return []
    return [each.recheck for paper in recheck_rows(reader, library, pdfs, [(KINDS[name], extras)]) for each in paper]


def _check_extras(card: FindingCard, rechecks: Sequence[Recheck]) -> list[QuoteToDraw]:
    """Show on a card where each of its extra quotes stands now, and return those that were found."""
    found = []
    for quote_index, (extra, recheck) in enumerate(zip(card.extras, rechecks, strict=True), 1):
        if recheck.proof and recheck.proof.verified:
            extra.is_found = True
            extra.page_label = recheck.proof.page_label
            found.append(QuoteToDraw(extra, recheck, _numbers_in(card, quote_index, extra.row, recheck)))
    return found


def _numbers_in(card: FindingCard, quote_index: int, recorded: ShownProof, recheck: Recheck) -> list[CheckedNumber]:
    """Return the numbers that a quote states, if their places are of the text in which it has now been found."""
    if card.result is None or card.is_edited or recheck.proof is None or recorded["source"] is None:
        return []
    if recorded["source"]["sha256"] != recheck.proof.source["sha256"]:
        return []
    return [number for number in card.result["numbers"] if number["quote_index"] == quote_index]
