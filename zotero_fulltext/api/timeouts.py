"""The PDFs whose conversion ran out of time, as `list_timeout_candidates` gives them."""

from pydantic import BaseModel

from zotero_fulltext.api.replies import Reference, reference
from zotero_fulltext.sync import timeouts
from zotero_fulltext.sync.failed_attempts import Status


class TimeoutCandidate(Reference):
    """A timeout as it was recorded, beside what the index holds today."""

    page_count: int
    drawing_density: float
    """Kilobytes of stored drawing instructions per page."""
    attempted_timeout_seconds: int
    suggested_next_timeout_seconds: int
    fallback_outcome: str
    conversion_status: str
    status: Status
    recorded_status: Status
    resolved_via: str | None
    current_index_state: str
    current_extraction_tool: str | None
    occurrence_count: int
    first_detected_at: str
    last_detected_at: str

    @classmethod
    def of(cls, candidate: timeouts.Candidate) -> "TimeoutCandidate":
        """Describe a recorded timeout."""
        attempt = candidate.setback
        return cls(
            **reference(attempt.item),
            page_count=attempt.page_count,
            drawing_density=attempt.drawing_density,
            attempted_timeout_seconds=round(attempt.seconds),
            suggested_next_timeout_seconds=candidate.next_seconds(),
            fallback_outcome=attempt.fallback,
            conversion_status="error" if attempt.fallback == "failed" else "converted",
            status=candidate.status,
            recorded_status=attempt.status,
            resolved_via=_resolved_via(candidate),
            current_index_state="indexed" if candidate.extraction_tool else "not_indexed",
            current_extraction_tool=candidate.extraction_tool,
            occurrence_count=attempt.occurrences,
            first_detected_at=attempt.first_at,
            last_detected_at=attempt.last_at,
        )


class TimeoutCandidates(BaseModel):
    """The timeouts with one status, newest first."""

    candidates: list[TimeoutCandidate]
    truncated: bool


def _resolved_via(candidate: timeouts.Candidate) -> str | None:
    """Say whether a retry resolved the timeout, or the index has since got as good a text in another way."""
    if candidate.setback.status == "resolved":
        return "retry"
    if candidate.status == "resolved":
        return "current_index"
    return None
