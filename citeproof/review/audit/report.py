"""Gather the audit report: the record, each quote as the library has it now, and its place on the page."""

from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import replace
from functools import cache, partial

from citeproof.formats import report
from citeproof.formats.labels import Labels
from citeproof.formats.record_files import short_name
from citeproof.formats.report.attention import concerns
from citeproof.formats.report.cards import Exclusion, ExtraCard, FindingCard, QuotePictures
from citeproof.formats.report.quotes import surroundings, table_excerpt
from citeproof.formats.wording import ReaderWording, short_title
from citeproof.kinds import KINDS
from citeproof.kinds.base import RowContext
from citeproof.kinds.bias import BIAS
from citeproof.library import Library, Painter, Pdfs
from citeproof.model.exports import ReportFacts
from citeproof.review.audit.bundle import gather
from citeproof.review.audit.history import edits
from citeproof.review.audit.pictures import Illustrator, QuoteToDraw
from citeproof.review.audit.status import summarise
from citeproof.review.findings.bias import assessments
from citeproof.review.findings.context import RowContexts
from citeproof.review.findings.labels import paper_labels
from citeproof.review.findings.recheck import Recheck, recheck_rows
from citeproof.review.results import Cap
from citeproof.review.screening.agreement import no_decisions_warning
from citeproof.review.screening.prisma import ReviewerFlow, count_flow
from citeproof.review.studies import Studies
from citeproof.review.synthesis.summary import all_syntheses
from citeproof.rules.bias import OVERALL
from citeproof.store.review_file import Reader, stored_list
from citeproof_shared.errors import UserError
from citeproof_shared.progress import announce


def audit_report(
    reader: Reader, library: Library, reviewer: str | None, *, with_images: bool
) -> tuple[str, ReportFacts]:
    """Return the report's HTML, and some facts about it."""
    counted = count_for_display(reader, reviewer)
    row_contexts = RowContexts(reader, library)
    words = ReaderWording(paper_labels(reader, library, counted.studies), cache(partial(describe_record, reader)))
    labels = words.labels
    pdfs = library.pdfs()
    with closing(Painter()) as painter:
        cards = checked_cards(reader, library, row_contexts, pdfs, labels, painter if with_images else None)
    _add_exclusions(cards, counted)
    # The plots mark the same rows as the cards, so they are computed after the quotes were looked for again.
    syntheses = all_syntheses(reader, row_contexts, counted.reviewer)
    status = summarise(reader, counted, Cap(None), row_contexts, syntheses)
    record = gather(reader, counted, status, contexts=row_contexts, syntheses=syntheses)

    not_checked = [f"Some quotes were not checked again. {card.note}" for card in cards if card.status == "not_checked"]
    limits = _distinct(not_checked) + pdfs.warnings
    outside_edits = [] if record["history"]["intact"] else edits(reader)
    found = concerns(record, status, outside_edits, cards, labels, limits, syntheses, words)
    flow = counted.flow if counted.reviewer else None
    page = report.render(record, flow, labels, cards, found, with_images, syntheses, words)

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


def describe_record(reader: Reader, record_id: int) -> str | None:
    """Name an imported record by its first author, its year and the start of its title."""
    for row in reader.rows("select title, authors, year from records where id = ?", record_id):
        authors = stored_list(row["authors"])
        parts = [short_name(authors, row["year"]), short_title(row["title"] or "")]
        return ", ".join(part for part in parts if part)
    return None


def _add_exclusions(cards: Iterable[FindingCard], counted: ReviewerFlow) -> None:
    """Say on each card of an excluded paper at which stage it was excluded, and why."""
    reports = {each.paper_ref: each for each in counted.reports.values()}
    for card in cards:
        decided = reports.get(card.row["paper_ref"])
        if decided is None or card.paper.is_included:
            continue
        if decided.full_text == "exclude":
            card.exclusion = Exclusion("full_text", decided.full_text_reason)
        elif decided.title_abstract == "exclude":
            card.exclusion = Exclusion("title_abstract", decided.title_abstract_reason)


def count_for_display(reader: Reader, reviewer: str | None) -> ReviewerFlow:
    """Count one reviewer's decisions. Before a consensus, anyone's include makes a study included."""
    counted = count_flow(reader, reviewer)
    if reviewer and reviewer not in counted.reviewers:
        raise UserError("invalid_reviewer", no_decisions_warning(reviewer, counted.reviewers))
    return counted if counted.reviewer else replace(counted, studies=Studies(reader))


def checked_cards(
    reader: Reader,
    library: Library,
    row_contexts: RowContexts,
    pdfs: Pdfs,
    labels: Labels,
    painter: Painter | None,
    only: tuple[str, int] | None = None,
) -> list[FindingCard]:
    """Make a card for each finding, look for its quote again, and with a painter draw its place on the page.

    `only` is the kind and the id of a finding whose card alone is wanted.
    """
    cards: dict[tuple[str, int], FindingCard] = {}
    labels = ReaderWording(labels).labels
    contexts: dict[str, dict[int, RowContext]] = {}
    quoted = []
    for name, kind in KINDS.items():
        rows = kind.stored(reader)
        wanted = [row for row in rows if only in (None, (name, row["id"]))]
        paper_ids = {row["paper_id"] for row in wanted}
        contexts[name] = row_contexts.of(kind, [row for row in rows if row["paper_id"] in paper_ids])
        quoted.append((kind, [row for row in wanted if row["quote"] is not None]))
        for row in wanted:
            shown = kind.show(row, contexts[name][row["id"]])
            cards[name, row["id"]] = FindingCard(name, row["id"], shown, labels[row["paper_ref"]])

    for card in cards.values():
        if card.result:
            card.extras = [ExtraCard(extra) for extra in card.result["extra_quotes"]]

    _add_assessments(reader, cards)

    illustrator = Illustrator(painter, pdfs, list(cards.values())) if painter else None
    for paper in recheck_rows(reader, library, pdfs, quoted):
        to_draw = []
        for name, row, recheck in paper:
            card = cards[name, row["id"]]
            card.row = KINDS[name].show(row, recheck.added_to(contexts[name][row["id"]]))
            row_contexts.add_recheck(name, row["id"], _for_figures(recheck))
            _add_recheck(card, recheck)
            _add_extras(card, recheck)
            to_draw += _quotes_to_draw(card, recheck)
            if illustrator:
                illustrator.start_figure(card, recheck)
        if illustrator:
            illustrator.start_quotes(to_draw)
    announce("Drawing the pages")
    if illustrator:
        illustrator.finish()
    return sorted(cards.values(), key=lambda card: str(card.paper).casefold())


def _add_assessments(reader: Reader, cards: Mapping[tuple[str, int], FindingCard]) -> None:
    """Give the card of each overall judgement the assessment that it is part of."""
    if not any(card.row.get("domain") == OVERALL for card in cards.values()):
        return
    for assessment in assessments(BIAS.stored(reader)):
        if card := cards.get((BIAS.name, assessment["judgement_ids"].get(OVERALL, 0))):
            card.assessment = assessment


def _for_figures(recheck: Recheck) -> Recheck:
    """Let a figure mark a row whose PDF is missing as not checked again. Nothing has spoken against its quote."""
    return replace(recheck, status="not_checked") if recheck.status == "pdf_missing" else recheck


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
        card.excerpt = table_excerpt(proof.match) if proof.match else None
        card.closest = proof.miss.passage if proof.miss else None
        warnings = proof.warnings
    else:
        card.source = card.row["source"]
        # All that is said of supplied text is said by its flags.
        is_supplied = card.source is not None and card.source["kind"] == "supplied"
        warnings = [] if is_supplied else card.row["quote_warnings"]
    _add_file_without_pages(card, recheck)
    already_shown = " ".join([card.note, *(flag["message"] for flag in card.row["flags"])])
    card.warnings = [warning for warning in warnings if warning not in already_shown]


def _add_extras(card: FindingCard, recheck: Recheck) -> None:
    """Show on a card where each of its extra quotes stands now."""
    for extra, check in zip(card.extras, recheck.extras, strict=True):
        if check.proof and check.proof.verified:
            extra.is_found = True
            extra.page_label = check.proof.page_label
            extra.excerpt = table_excerpt(check.proof.match) if check.proof.match else None
            _add_file_without_pages(extra, check)


def _add_file_without_pages(card: QuotePictures, recheck: Recheck) -> None:
    """Name such a file, and show a quote that is no row of a table within its paragraph, since it has no picture."""
    if recheck.copy is None or recheck.copy.document.paper.has_pages or recheck.status == "supplied_only":
        return
    card.file_name = recheck.copy.document.paper.item.file_name
    if recheck.proof and recheck.proof.match and not card.excerpt:
        card.surroundings = surroundings(recheck.proof.match)


def _quotes_to_draw(card: FindingCard, recheck: Recheck) -> list[QuoteToDraw]:
    """Return the card's quote and its extra ones, each with the numbers that it states."""
    numbers = card.result["numbers"] if card.result and not card.is_edited else []
    targets: list[QuotePictures] = [card, *card.extras]
    quotes = []
    for quote_index, (target, check) in enumerate(zip(targets, [recheck, *recheck.extras], strict=True)):
        # Where the numbers could not be checked again, their places are of the text that the row cites.
        has_places = recheck.numbers is not None or check.status == "unchanged"
        own = [number for number in numbers if has_places and number["quote_index"] == quote_index]
        quotes.append(QuoteToDraw(target, check, own))
    return quotes
