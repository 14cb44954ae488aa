"""What the calls of every screen stand on: one review, one reviewer, and a transaction around look and write."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from citeproof.api import Review
from citeproof.api.base import Workspace
from citeproof.formats.wording import ReaderWording, Wording
from citeproof.library import Painter
from citeproof.review.audit.report import describe_record
from citeproof.review.reviews import describe_review
from citeproof.store.review_file import OpenReviewFile, ReviewFile, Writer

CHANGED_MEANWHILE = "changed_meanwhile"
"""The code of a refusal to overwrite what the person has not seen."""


class DeskBase(Review):
    """A review as one person works on it. The page cannot name another reviewer."""

    def __init__(self, workspace: Workspace, review_id: str, reviewer: str, painter: Painter) -> None:
        super().__init__(workspace, review_id)
        self.reviewer = reviewer
        self._painter = painter

    def heading(self) -> dict[str, object]:
        """Return what the page needs before its first call: the title, and how an answer file begins."""
        header = self.packet_header(self.reviewer)
        with self._reading() as reader:
            return {"title": describe_review(reader)["title"], "header": header}

    def wording(self) -> Wording:
        """Return what words the tools' messages for the person, with each record named by its author and title."""

        def describe(record_id: int) -> str | None:
            with self._reading() as reader:
                return describe_record(reader, record_id)

        return ReaderWording(describe_record=cache(describe))

    @contextmanager
    def _locked(self) -> Iterator[tuple[Writer, Review]]:
        """Give a writer, and the review's methods within its transaction, so that nobody writes between the two."""
        file = self._file()
        with file.writing() as writer:
            yield writer, _OpenReview(self._workspace, OpenReviewFile(file.path, file.author, writer))


class _OpenReview(Review):
    def __init__(self, workspace: Workspace, file: OpenReviewFile) -> None:
        super().__init__(workspace, file.path.stem)
        self._open_file = file

    def _file(self) -> ReviewFile:
        return self._open_file
