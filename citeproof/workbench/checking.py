"""The calls of the screen Check, and the pages of a paper."""

import base64
from pathlib import Path
from typing import Any

from citeproof.api.answer_file import RowVersion
from citeproof.api.arguments import Limit, Name, PaperRefText
from citeproof.formats.report import render_card
from citeproof.formats.report.cards import FindingCard
from citeproof.kinds import KINDS, KindName
from citeproof.model.flags import NEVER_CONFIRMED
from citeproof.model.people import SignOffAction
from citeproof.review.audit.report import checked_cards
from citeproof.review.findings.context import RowContexts
from citeproof.review.findings.labels import paper_labels
from citeproof.review.papers import with_all_names
from citeproof.review.people.signing import ROW_CHANGED, row_version
from citeproof.review.studies import Studies
from citeproof.rules.paper_ref import PaperRef
from citeproof.store.review_file import Reader
from citeproof.workbench.base import DeskBase
from citeproof.workbench.forms import arm_form, form_of
from citeproof.workbench.replies import Card, ListedRow, PaperPage, Saved
from citeproof_shared.errors import UserError
from citeproof_shared.validation import checked

_MOST_BYTES_FOR_A_PAGE = 1_500_000


class CheckingDesk(DeskBase):
    """The findings, each on the report's card."""

    @checked
    def rows(self) -> list[ListedRow]:
        """List the findings: first the flagged ones, then those that the reviewer has not signed off."""
        with self._reading() as reader:
            return [self._listed(card) for card in self._in_order(self._checked(reader, with_pictures=False))]

    @checked
    def card(self, kind: KindName, id: Limit) -> Card:
        """Return one finding with its pictures. Its quote is looked for again."""
        cards = self.cards((kind, id))
        if not cards:
            raise UserError(ROW_CHANGED, "This row has been withdrawn.")
        return cards[0]

    def cards(self, only: tuple[str, int] | None = None, *, with_pictures: bool = True) -> list[Card]:
        """Return the cards of all findings in the order of `rows`, or only the one of this kind and id."""
        with self._reading() as reader:
            cards = self._in_order(self._checked(reader, only, with_pictures=with_pictures))
            return [self._shown(reader, card) for card in cards]

    @checked
    def sign(
        self,
        kind: KindName,
        id: Limit,
        version: RowVersion,
        action: SignOffAction,
        note: Name = None,
        changes: dict[str, Any] | None = None,
    ) -> Saved:
        """Confirm, correct or reject a row. A repeated confirmation writes nothing."""
        with self._locked() as (_, review):
            (present,) = review.rows_to_check(kind, id)["rows"]
            row = present["row"]
            is_signed = any(each["reviewer"] == self.reviewer for each in row["sign_offs"])
            codes = [flag["code"] for flag in row["flags"] if self.reviewer not in flag.get("confirmed_by", ())]
            has_nothing_open = all(code in NEVER_CONFIRMED for code in codes)
            if action == "confirm" and is_signed and has_nothing_open and version == present["version"]:
                return {"warnings": []}
            return {"warnings": review.sign_off(kind, id, version, self.reviewer, action, note, changes)["warnings"]}

    @checked
    def unsign(self, kind: KindName, id: Limit) -> Saved:
        """Take back the reviewer's sign-off."""
        return {"warnings": self.withdraw_sign_off(kind, id, self.reviewer)["warnings"]}

    @checked
    def page(self, paper_ref: PaperRefText, page: Limit = 1, attachment_key: Name = None) -> PaperPage:
        """Draw a page of one of a paper's PDFs. Without a key, it is the surest one."""
        with self._reading() as reader:
            ref = with_all_names(reader, PaperRef.parse(paper_ref))
        copies = [copy for copy in self._library.copies(ref) if copy.identity != "mismatch"]
        if attachment_key in [copy.key for copy in copies if not copy.document.paper.has_pages]:
            attachment_key = None  # Beside a quote from a supplement, the paper's own pages are shown.
        copies = [copy for copy in copies if copy.document.paper.has_pages]
        copy = next((copy for copy in copies if attachment_key in (None, copy.key)), None)
        if copy is None:
            raise UserError(
                "images_unavailable",
                "The library has no PDF of this paper. Add it in Zotero, and run `zotero-fulltext convert-new`.",
            )
        pdfs = self._library.pdfs()
        pdf = pdfs.find(copy)
        if not isinstance(pdf, Path):
            raise UserError("images_unavailable", pdfs.unavailable or "The PDF is missing, or has changed.")
        page_count = copy.document.paper.page_count
        page = min(page, page_count)
        image = self._painter.region(pdf, page, None, _MOST_BYTES_FOR_A_PAGE).result()
        return {
            "image": f"data:{image.mime_type};base64,{base64.b64encode(image.data).decode('ascii')}",
            "page": page,
            "page_count": page_count,
            "attachment_key": copy.key,
            "attachment_keys": [each.key for each in copies],
            "caution": copy.why,
        }

    def _checked(
        self, reader: Reader, only: tuple[str, int] | None = None, *, with_pictures: bool
    ) -> list[FindingCard]:
        library = self._library
        painter = self._painter if with_pictures else None
        labels = paper_labels(reader, library, Studies(reader))
        return checked_cards(reader, library, self._contexts(reader), library.pdfs(), labels, painter, only)

    def _contexts(self, reader: Reader) -> RowContexts:
        return RowContexts(reader, self._library)

    def _in_order(self, cards: list[FindingCard]) -> list[FindingCard]:
        return sorted(cards, key=lambda card: (not card.row["needs_checking"], bool(self._verdict(card))))

    def _verdict(self, card: FindingCard) -> str | None:
        return next((each["verdict"] for each in card.row["sign_offs"] if each["reviewer"] == self.reviewer), None)

    def _listed(self, card: FindingCard) -> ListedRow:
        return {
            "kind": card.kind,
            "id": card.id,
            "paper": str(card.paper),
            "heading": card.heading,
            "is_flagged": card.row["needs_checking"],
            "verdict": self._verdict(card),
        }

    def _shown(self, reader: Reader, card: FindingCard) -> Card:
        kind = KINDS[card.kind]
        (stored,) = reader.select(kind.row_type, f"select * from current_{kind.table} where id = ?", card.id)
        # A cell that was edited outside CiteProof may hold anything. Such a row can only be rejected.
        fields = {} if card.is_edited else kind.entered(stored)
        place = card.place
        return {
            **self._listed(card),
            "html": render_card(card),
            "version": row_version(stored, card.row["flags"]),
            "paper_ref": card.row["paper_ref"],
            "attachment_key": place["attachment_key"] if place else None,
            "page": card.figure_page or (place["page"] if place else None),
            "fields": fields,
            "form": form_of(fields),
            "arm_form": arm_form() if "arms" in fields else [],
        }
