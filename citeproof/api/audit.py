"""The tools for a review as a whole: its status, its history and its proof."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from citeproof.api.arguments import Choice, Count, CountedReviewer, Limit, OptionalText, PaperFilter, Text, paper
from citeproof.api.base import ReviewBase, tool
from citeproof.model.exports import BundleFormat, BundlePart, StudyTable
from citeproof.model.findings import TableFormat
from citeproof.model.history import Backup, HistoryPage, RetractionResult, Verification
from citeproof.model.status import ReviewStatus
from citeproof.review.audit import bundle, history, status
from citeproof.review.audit.backups import back_up
from citeproof.review.audit.study_table import study_table
from citeproof.review.audit.verification import verify_review
from citeproof.review.results import MAX_LISTED, Cap
from citeproof_shared.files import expanded


class AuditTools(ReviewBase):
    """A review's status, history, verification and audit bundle."""

    @tool
    def review_status(self, reviewer: CountedReviewer = None) -> ReviewStatus:
        """The review's phase, gaps, next steps and library."""
        with self._reading() as reader:
            return status.review_status(reader, self._library, reviewer)

    @tool
    def study_table(
        self, format: Annotated[TableFormat, Choice] = "markdown", limit: Limit = 50, offset: Count = 0
    ) -> StudyTable:
        """What study_record stored, by study, with proof."""
        with self._reading() as reader:
            return study_table(reader, self._library, format, min(limit, MAX_LISTED), offset)

    @tool
    def record_retract(
        self,
        kind: Annotated[history.Retractable, Choice],
        id: Annotated[Limit, Field(description="Such as an evidence_id.")],
        reason: Text,
    ) -> RetractionResult:
        """Withdraw a mistaken row. It no longer counts, but stays in the history."""
        return history.retract(self._file(), kind, id, reason)

    @tool
    def review_history(
        self,
        kind: Annotated[history.Kind | None, Choice] = None,
        id: Limit | None = None,
        paper_ref: PaperFilter = None,
        limit: Annotated[Limit, Field(description="At most 200 are listed.")] = 50,
        offset: Count = 0,
    ) -> HistoryPage:
        """Every change, newest first, and any edit made outside the server."""
        with self._reading() as reader:
            return history.read_history(reader, kind, id, paper(paper_ref), min(limit, MAX_LISTED), offset)

    @tool
    def review_verify(
        self, head: Annotated[OptionalText, Field(description="An earlier head_hash.")] = None
    ) -> Verification:
        """Prove the history, the rows and every quote again. Read holds, then problems."""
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
        max_chars: Limit | None = None,
        offset: Count = 0,
    ) -> BundlePart:
        """The audit record. Parts with one head_hash join up."""
        with self._reading() as reader:
            return bundle.export_bundle(reader, format, reviewer, bundle.MAX_EXPORTED, max_chars, offset, self._library)

    @tool
    def backup(self, output: Path) -> Backup:
        """Copy the whole review into one new file. `output` is that file, or a folder for it."""
        return back_up(self._file(), expanded(output))
