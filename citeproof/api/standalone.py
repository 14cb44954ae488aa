"""The tools that need no review. Both `Reviews` and `Review` have them."""

import os
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from citeproof.api.arguments import Choice, Count, Draft, FileName, Filled, OptionalText, Text, Year
from citeproof.api.base import Workspace, tool
from citeproof.api.inputs import CitedPaper, ExportedRecord
from citeproof.model.draft_check import ManuscriptCheck, MarkedDraft, NumberStatus
from citeproof.model.identification import ImportedDedupResult, SuppliedDedupResult
from citeproof.model.manuscript import CitationResolution, DoiVerification, ProseAdvice
from citeproof.model.protocol import ReviewCreated, ReviewList
from citeproof.review import reviews
from citeproof.review.identification import dedup_imported, dedup_supplied, import_files
from citeproof.review.manuscript import check, draft_files, drafts
from citeproof.review.manuscript import dois as doi_checks
from citeproof.store.review_file import ReviewFile
from citeproof_shared.errors import UserError
from citeproof_shared.files import expanded
from citeproof_shared.folding import storable


def _text_as_dois(value: object) -> object:
    return doi_checks.split_dois(value) if isinstance(value, str) else value


class StandaloneTools:
    """Called on a review, `dedup_papers` and `verify_dois` save what they find in it."""

    _workspace: Workspace

    def _file_to_save_in(self) -> ReviewFile | None:
        return None

    @tool
    def review_create(
        self,
        title: Annotated[str, Field(max_length=500), Filled],
        question: Annotated[str, Field(max_length=2000), Filled],
        year_min: Year | None = None,
        year_max: Year | None = None,
    ) -> ReviewCreated:
        """Start a review, and get its review_id."""
        return reviews.create_review(self._workspace.home, title, question, year_min, year_max)

    @tool
    def review_list(self, limit: Annotated[int, Field(ge=1, description="At most 200 are listed.")] = 50) -> ReviewList:
        """List the reviews, newest first."""
        return reviews.list_reviews(self._workspace.home, limit)

    @tool
    def dedup_papers(
        self,
        papers: Annotated[list[ExportedRecord] | None, Field(min_length=1, max_length=10_000)] = None,
        offset: Count = 0,
    ) -> SuppliedDedupResult | ImportedDedupResult:
        """Without papers, merge the review's imported duplicates. Otherwise send every record in one call, with all
        known fields. possible_duplicates were not merged.
        """
        file = self._file_to_save_in()
        if papers:
            records = [paper.record() for paper in papers]
            return dedup_supplied.deduplicate(records, [paper.id for paper in papers], file)
        if file is None:
            raise UserError("invalid_papers", "Give papers, or the review_id of a review with imported records.")
        return dedup_imported.deduplicate_records(file, offset)

    @tool
    def verify_dois(
        self,
        dois: Annotated[list[Draft], Field(min_length=1, max_length=100), BeforeValidator(_text_as_dois)],
        contact_email: Annotated[OptionalText, Field(description="The user's own.")] = None,
    ) -> DoiVerification:
        """Ask Crossref and doi.org whether DOIs exist, and for retractions, corrections and concerns. unverified means
        no answer, not a false DOI.
        """
        contact = contact_email or os.environ.get("CITEPROOF_CONTACT_EMAIL", "")
        return doi_checks.verify_dois(self._workspace.registry, dois, self._file_to_save_in(), contact.strip())

    @tool
    def manuscript_check(
        self,
        text: OptionalText = None,
        file: FileName = None,
        status: Annotated[NumberStatus | None, Choice] = None,
        offset: Annotated[int, Field(ge=0)] = 0,
    ) -> ManuscriptCheck:
        """Check a draft's numbers and quotes against its sources. Give text or an inbox file."""
        if file and not text:
            path = import_files.allowed_file(file, self._workspace.home.inbox, command="check")
            loaded = draft_files.load_file(path)
        elif text and not file:
            loaded = draft_files.load_text(text)
        else:
            raise UserError("invalid_input", "Give exactly one of text and file.")
        whole = check.check_draft(loaded, self._workspace.library, self._file_to_save_in())
        return check.one_page(whole, status, offset)

    @tool
    def check_file(self, file: Path) -> ManuscriptCheck:
        """Do as `manuscript_check` does, but list everything, as `citeproof check` does. The file may be anywhere."""
        loaded = draft_files.load_file(expanded(file))
        return check.check_draft(loaded, self._workspace.library, self._file_to_save_in())

    @tool
    def export_check(self, file: Path, format: Annotated[Literal["html", "docx"], Choice] = "html") -> MarkedDraft:
        """Do as `check_file` does, and make the author's page, or the copy of a Word draft with comments."""
        from citeproof.review.audit import marked_draft  # Only this needs the template engine.

        library = self._workspace.library
        review = self._file_to_save_in()
        loaded = draft_files.load_file(expanded(file))
        result = check.check_draft(loaded, library, review)
        if format == "docx":
            content = marked_draft.commented_copy(loaded, result)
        else:
            content = marked_draft.draft_page(storable(file.name), loaded, result, library, review).encode("utf-8")
        return {**result, "content": content}

    @tool
    def resolve_citations(
        self, text: Text, papers: Annotated[list[CitedPaper], Field(max_length=2000)]
    ) -> CitationResolution:
        """Match a draft's author-year and DOI citations with papers, and name those never cited."""
        return drafts.resolve_citations(text, [paper.record() for paper in papers])

    @tool
    def lint_prose(self, text: Text) -> ProseAdvice:
        """Advice on a Markdown draft's style."""
        return drafts.lint_prose(text)
