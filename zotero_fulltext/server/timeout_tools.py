"""The tools for PDFs whose conversion ran out of time. The signatures are the contract."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from citeproof_shared.errors import UserError
from citeproof_shared.mcp_base import StrictServer
from zotero_fulltext.config import config_of_index
from zotero_fulltext.index.generation import current_generation
from zotero_fulltext.server.cooldown import Cooldown
from zotero_fulltext.server.replies import AttachmentKey, Provenance, Reference, reference
from zotero_fulltext.sync import timeouts
from zotero_fulltext.sync.failed_attempts import Status

# These speak of no local path. Any other refusal may.
_SAFE_CODES = ("timeout_candidate_not_found", "retry_failed", "attachment_not_found")


class TimeoutCandidate(Reference):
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
        setback, tool = candidate.setback, candidate.extraction_tool
        via = "retry" if setback.status == "resolved" else "current_index" if candidate.status == "resolved" else None
        return cls(
            **reference(setback.item),
            page_count=setback.page_count,
            drawing_density=setback.drawing_density,
            attempted_timeout_seconds=round(setback.seconds),
            suggested_next_timeout_seconds=candidate.next_seconds(),
            fallback_outcome=setback.fallback,
            conversion_status="error" if setback.fallback == "failed" else "converted",
            status=candidate.status,
            recorded_status=setback.status,
            resolved_via=via,
            current_index_state="indexed" if tool else "not_indexed",
            current_extraction_tool=tool,
            occurrence_count=setback.occurrences,
            first_detected_at=setback.first_at,
            last_detected_at=setback.last_at,
        )


class TimeoutCandidates(BaseModel):
    candidates: list[TimeoutCandidate]
    truncated: bool


class TimeoutResolution(timeouts.Resolution):
    provenance: Provenance | None


def offer_list(server: StrictServer, root: Path) -> None:
    @server.offer(read_only=True)
    def list_timeout_candidates(
        status: Literal[Status, "all"] = "pending", limit: Annotated[int, Field(ge=1, le=100)] = 10
    ) -> TimeoutCandidates:
        """PDFs whose conversion ran out of time, so that the index has plainer text of them or none. Newest first."""
        found = [candidate for candidate in timeouts.candidates(root) if status in ("all", candidate.status)]
        return TimeoutCandidates(candidates=list(map(TimeoutCandidate.of, found[:limit])), truncated=len(found) > limit)


def offer_actions(server: StrictServer, root: Path, config_file: Path | None) -> None:
    cooldown = Cooldown(60, "timeout_retry_rate_limited")

    @server.offer(read_only=False)
    def skip_timeout_extraction(
        attachment_key: AttachmentKey,
        reason: Annotated[str, Field(max_length=500, pattern=r"\S")],
        confirm: Literal["skip_timeout"],
    ) -> TimeoutResolution:
        """Stop trying to convert a timeout candidate; it keeps the text that it has. Ask the user first."""
        return _resolved("skip", root, lambda: timeouts.skip(root, attachment_key.strip(), reason))

    @server.offer(read_only=False)
    def retry_timeout_extraction(
        attachment_key: AttachmentKey,
        confirm: Literal["retry_timeout"],
        timeout_seconds: Annotated[int | None, Field(ge=1, le=timeouts.LONGEST_SECONDS)] = None,
        multiplier: Annotated[float | None, Field(ge=1, le=1000, description="Of the time that was allowed.")] = None,
    ) -> TimeoutResolution:
        """Convert a timeout candidate again with more time. It blocks until done. Ask the user first."""
        key = attachment_key.strip()
        seconds = timeouts.retry_seconds(root, key, timeout_seconds, multiplier)
        with cooldown.turn():
            return _resolved("retry", root, lambda: timeouts.retry(config_of_index(root, config_file), key, seconds))


def _resolved(action: str, root: Path, act: Callable[[], timeouts.Resolution]) -> TimeoutResolution:
    try:
        resolution = act()
    except UserError as error:
        if error.code in _SAFE_CODES:
            raise
        remedy = "Try later" if error.code == "already_running" else "`zotero-fulltext retry-timeout` says more"
        raise UserError(f"{action}_failed", f"Nothing was changed ({error.code}). {remedy}.") from error
    with current_generation(root) as generation:
        papers = generation.papers("attachment_key", resolution.attachment_key)
        provenance = Provenance.of(generation.document(papers[0])) if papers else None
    return TimeoutResolution(**resolution.model_dump(), provenance=provenance)
