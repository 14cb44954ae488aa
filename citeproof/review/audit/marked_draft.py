"""Give a checked draft back to its author: as a page with the source behind each number, or as a Word copy."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing

from citeproof.formats.draft import page
from citeproof.formats.draft.exhibits import Exhibit, exhibits_of
from citeproof.formats.draft.remarks import problems_of, remarks_of
from citeproof.formats.report.cards import FindingCard
from citeproof.kinds.evidence import EVIDENCE
from citeproof.library import Highlight, Library, Painter, PdfFault, Pdfs
from citeproof.model.draft_check import ManuscriptCheck, PaperSource
from citeproof.review.audit.pictures import BLUE, NO_PDF, YELLOW, Boxed, Illustrator, Passage
from citeproof.review.audit.report import checked_cards
from citeproof.review.findings.context import RowContexts
from citeproof.review.findings.labels import paper_labels
from citeproof.review.manuscript.draft_files import LoadedDraft
from citeproof.review.screening.prisma import count_flow
from citeproof.review.studies import Studies
from citeproof.review.synthesis.summary import all_syntheses
from citeproof.rules.quotes.match import Span
from citeproof.store.review_file import Reader, ReviewFile
from citeproof_shared.errors import UserError

_TEXT_CHANGED = "The library changed during the check. Check the draft again."


def draft_page(
    name: str, loaded: LoadedDraft, check: ManuscriptCheck, library: Library, file: ReviewFile | None
) -> str:
    """Return the page of a checked draft. `file` is the review, if there is one."""
    remarks = remarks_of(check)
    exhibits = exhibits_of(remarks)
    pdfs = library.pdfs()
    with closing(Painter()) as painter:
        _draw_passages(exhibits, library, pdfs, painter)
        if file and any(exhibit.fact for exhibit in exhibits):
            with file.reading() as reader:
                _add_counts_and_analyses(exhibits, reader, library)
                exhibits += _add_cards(exhibits, reader, library, pdfs, painter)
    return page.render(name, loaded.draft, check, remarks, exhibits)


def commented_copy(loaded: LoadedDraft, check: ManuscriptCheck) -> bytes:
    """Return a Word draft with a comment at each problem."""
    from citeproof.formats.draft.word_copy import with_comments  # It loads python-docx.

    if loaded.word_file is None:
        raise UserError("invalid_output", "Only a Word draft can be copied with comments. Ask for an .html page.")
    return with_comments(loaded.word_file, loaded.draft, problems_of(remarks_of(check)), check["warnings"])


def _draw_passages(exhibits: Sequence[Exhibit], library: Library, pdfs: Pdfs, painter: Painter) -> None:
    """Give each passage of a cited paper its crops, or the reason why it has none."""
    by_pdf: dict[str, list[tuple[Exhibit, PaperSource]]] = defaultdict(list)
    for exhibit in exhibits:
        if (source := exhibit.paper) and source["page"]:
            by_pdf[source["attachment_key"]].append((exhibit, source))

    illustrator = Illustrator(painter, pdfs, [], other_passages=sum(map(len, by_pdf.values())))
    for key, shown in by_pdf.items():
        copy = library.pdf_with_key(key)
        path = pdfs.find(copy) if copy else None
        if copy is None or path is None or isinstance(path, PdfFault):
            for exhibit, _ in shown:
                exhibit.no_picture = pdfs.unavailable or NO_PDF
            continue
        passages = []
        for exhibit, source in shown:
            if passage := _passage(exhibit, source, copy.document.text):
                passages.append(passage)
            else:
                exhibit.no_picture = _TEXT_CHANGED
        illustrator.start_passages(path, copy.document, passages)
    illustrator.finish()


def _passage(exhibit: Exhibit, source: PaperSource, text: str) -> Passage | None:
    """Tint a passage, in blue if it is only the closest one, and box each number that was found in it."""
    span = _span_of(source, text)
    if span is None:
        return None
    boxed = []
    for remark in exhibit.remarks:
        if (own := remark.paper) and own["value"]:
            style = f"{remark.topic.tone} {remark.anchor}"
            boxed.append(Boxed((own["char_start"], own["char_end"]), style, f"{remark.title}: {remark.topic.name}"))
    first = exhibit.remarks[0]
    is_only_closest = first.subject == "sentence" or (first.subject == "quotation" and first.topic.tone != "good")
    tint = BLUE if is_only_closest else YELLOW
    return Passage(exhibit, Highlight([span], tint, [each.span for each in boxed]), boxed)


def _span_of(source: PaperSource, text: str) -> Span | None:
    """Return where a passage stands. Its number may lie outside it, as an arm's size does in a table's header."""
    if not source["passage"]:
        return source["char_start"], source["char_end"]
    spans = [found.span() for found in re.finditer(re.escape(source["passage"]), text)]
    return min(spans, key=lambda span: max(span[0] - source["char_start"], source["char_end"] - span[1]), default=None)


def _add_counts_and_analyses(exhibits: Sequence[Exhibit], reader: Reader, library: Library) -> None:
    analyses = {each["synthesis_id"]: each for each in all_syntheses(reader, RowContexts(reader, library))["analyses"]}
    for exhibit in exhibits:
        fact = exhibit.fact
        if fact and fact["row_kind"] == "synthesis" and fact["row_id"] is not None:
            exhibit.analysis = analyses.get(fact["row_id"])
        elif fact and fact["fact_kind"] == "prisma":
            exhibit.flow = count_flow(reader).flow


def _add_cards(
    exhibits: Sequence[Exhibit], reader: Reader, library: Library, pdfs: Pdfs, painter: Painter
) -> list[Exhibit]:
    """Give each entry its card of the audit report. Return the further cards to which the analyses link."""
    contexts = RowContexts(reader, library)
    labels = paper_labels(reader, library, Studies(reader))

    def card(kind: str, row_id: int) -> FindingCard | None:
        return next(iter(checked_cards(reader, library, contexts, pdfs, labels, painter, (kind, row_id))), None)

    linked: set[int] = set()
    for exhibit in exhibits:
        fact = exhibit.fact
        if exhibit.analysis:
            rows = [*exhibit.analysis["studies"], *exhibit.analysis["left_out"]]
            linked.update(row["evidence_id"] for row in rows if row["evidence_id"])
        elif fact and fact["fact_kind"] == "entry" and fact["row_kind"] and fact["row_id"] is not None:
            exhibit.card = card(fact["row_kind"], fact["row_id"])
    linked -= {exhibit.card.id for exhibit in exhibits if exhibit.card and exhibit.card.kind == EVIDENCE.name}
    return [Exhibit(card=card(EVIDENCE.name, row_id)) for row_id in sorted(linked)]
