"""The tools for a review as a whole: its status, its history and its proof."""

from typing import Annotated

from pydantic import Field

from citeproof.api.arguments import Choice, Count, CountedReviewer, Limit, OptionalText, PaperFilter, Text, paper
from citeproof.api.base import ReviewBase, tool
from citeproof.model.exports import BundleFormat, BundlePart, StudyTable
from citeproof.model.findings import TableFormat
from citeproof.model.history import HistoryPage, RetractionResult, Verification
from citeproof.model.status import ReviewStatus
from citeproof.review.audit import bundle, history, status
from citeproof.review.audit.study_table import study_table
from citeproof.review.audit.verification import verify_review
from citeproof.review.results import MAX_LISTED, Cap


class AuditTools(ReviewBase):
    """A review's status, history, verification and audit bundle."""

    @tool
    def review_status(self, reviewer: CountedReviewer = None) -> ReviewStatus:
        """The review's phase, gaps and next steps, and whether a library is connected. Call it first on resuming."""
        with self._reading() as reader:
            return status.review_status(reader, self._library, reviewer)

    @tool
    def study_table(
        self, format: Annotated[TableFormat, Choice] = "markdown", limit: Limit = 50, offset: Count = 0
    ) -> StudyTable:
        """What study_record stored: a line for each study, a column for each field, and each value's proof."""
        with self._reading() as reader:
            return study_table(reader, self._library, format, min(limit, MAX_LISTED), offset)

    @tool
    def record_retract(
        self,
        kind: Annotated[history.Retractable, Choice],
        id: Annotated[Limit, Field(description="The search_id, decision_id, evidence_id, claim_id or the like.")],
        reason: Text,
    ) -> RetractionResult:
        """Withdraw a mistaken row. It no longer counts, but stays in the history and the export with its reason."""
        return history.retract(self._file(), kind, id, reason)

    @tool
    def review_history(
        self,
        kind: Annotated[history.Kind | None, Choice] = None,
        id: Annotated[Limit | None, Field(description="One row of that kind.")] = None,
        paper_ref: PaperFilter = None,
        limit: Annotated[Limit, Field(description="At most 200 are listed.")] = 50,
        offset: Count = 0,
    ) -> HistoryPage:
        """Every change, newest first: when, by which tool and client, before and after. Also checks the hash chain,
        and names any row that was edited outside the server.
        """
        with self._reading() as reader:
            return history.read_history(reader, kind, id, paper(paper_ref), min(limit, MAX_LISTED), offset)

    @tool
    def review_verify(
        self, head: Annotated[OptionalText, Field(description="A head_hash from an earlier export.")] = None
    ) -> Verification:
        """Prove the record again: the history is whole, the rows are what it says, and each quote still stands in its
        paper. Read holds, then problems. `citeproof report` shows a person every quote on its page.
        """
        return verify_review(self._file(), self._library, Cap(), head)

    @tool
    def verify_all(self, head: str | None = None) -> Verification:
        """Do as `review_verify` does, but list every problem and note, as `citeproof verify` does."""
        return verify_review(self._file(), self._library, Cap(None), head)

    @tool
    def export_bundle(
        self,
        format: Annotated[BundleFormat, Choice] = "markdown",
        reviewer: CountedReviewer = None,
        max_chars: Annotated[Limit | None, Field(description="Default: all. 40000 fits most clients.")] = None,
        offset: Annotated[Count, Field(description="The next_offset of the part before.")] = 0,
    ) -> BundlePart:
        """The whole audit record as one document, to be saved by the client. Parts with one head_hash join up
        exactly. `citeproof export` writes it straight to a file.
        """
        with self._reading() as reader:
            return bundle.export_bundle(reader, format, reviewer, bundle.MAX_EXPORTED, max_chars, offset, self._library)
