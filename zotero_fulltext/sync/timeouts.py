"""The PDFs whose conversion ran out of time: list them, skip one for good, or give one more time."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel

from citeproof_shared.errors import UserError
from citeproof_shared.stamps import now
from zotero_fulltext.config import Config
from zotero_fulltext.index.generation import Generation, current_generation
from zotero_fulltext.sync.failed_attempts import FailedAttempt, FailedAttempts, Status
from zotero_fulltext.text.recipes import Extractor

# The server imports this module at every start to list candidates, so what writes is loaded only when it is used.
if TYPE_CHECKING:
    from zotero_fulltext.sync.run import Progress

LONGEST_SECONDS = 86_400
"""The longest time limit for one PDF: a day."""
_DEFAULT_MULTIPLIER = 4
"""A retry gets so many times the limit that ran out."""


@dataclass(frozen=True)
class Candidate:
    """A timeout as it was recorded, beside what the index holds today."""

    setback: FailedAttempt
    """The attempt that ran out of time."""
    extraction_tool: str | None
    """What made the text that the index has now, if it has any."""
    is_overcome: bool
    """Whether that text is as good as the attempt's would have been."""

    @classmethod
    def of(cls, setback: FailedAttempt, generation: Generation) -> "Candidate":
        """Return the candidate for an attempt that timed out."""
        papers = generation.papers("attachment_key", setback.item.attachment_key)
        if not papers:
            return cls(setback, extraction_tool=None, is_overcome=False)
        paper = papers[0]
        # Text that has outlived its PDF does not show that the present file can be converted.
        is_of_present_pdf = paper.pdf_state is not None
        is_overcome = is_of_present_pdf and paper.recipe.rank >= setback.recipe.rank
        return cls(setback, paper.extraction_tool, is_overcome)

    @property
    def status(self) -> Status:
        """Return the recorded status, or `resolved` if the timeout was pending and the index has overcome it."""
        if self.is_overcome and self.setback.status == "pending":
            return "resolved"
        return self.setback.status

    def next_seconds(self, multiplier: float = _DEFAULT_MULTIPLIER) -> int:
        """Return the time limit for a retry."""
        return min(round(self.setback.seconds * multiplier), LONGEST_SECONDS)


class Resolution(BaseModel):
    """What came of skipping or retrying a timeout."""

    ok: bool
    action: Literal["skip", "retry"]
    attachment_key: str
    previous_status: Status
    new_status: Status
    timeout_seconds_used: int | None
    extraction_tool: str | None
    resolved_at: str


def candidates(root: Path) -> list[Candidate]:
    """Return the latest timeout of each attachment, newest first."""
    with current_generation(root) as generation:
        attempts = FailedAttempts(root).timeouts().values()
        return [Candidate.of(attempt, generation) for attempt in attempts]


def skip(root: Path, key: str, reason: str) -> Resolution:
    """Stop trying that extractor on this file, unless a run names it. The paper keeps the text that it has."""
    from zotero_fulltext.index.lock import writing_to

    # An unknown key is refused before the lock is taken, which would create a folder that is not there.
    _require_candidate(root, key)
    with writing_to(root):
        candidate = _require_candidate(root, key)
        skipped = replace(candidate.setback, status="skipped", skip_reason=reason)
        FailedAttempts(root).put(skipped)
    return Resolution(
        ok=True,
        action="skip",
        attachment_key=key,
        previous_status=candidate.status,
        new_status="skipped",
        timeout_seconds_used=None,
        extraction_tool=candidate.extraction_tool,
        resolved_at=now(),
    )


def retry_seconds(root: Path, key: str, seconds: int | None, multiplier: float | None) -> int:
    """Return the time limit for a retry: the seconds that are given, or else a multiple of the last limit."""
    if seconds and multiplier:
        raise UserError("invalid_multiplier", "Give a number of seconds or a multiplier, not both.")
    candidate = _require_candidate(root, key)
    if seconds:
        return seconds
    if multiplier:
        return candidate.next_seconds(multiplier)
    return candidate.next_seconds()


def retry(config: Config, key: str, seconds: int, progress: "Progress" = lambda *_: None) -> Resolution:
    """Convert the PDF again with this time limit. Only a conversion that succeeds replaces the paper's text."""
    from zotero_fulltext.sync.plan import Request
    from zotero_fulltext.sync.run import convert_new

    before = _require_candidate(config.output_root, key)
    extractor: Extractor | None = "layout" if before.setback.recipe.method == "layout" else None
    request = Request(extractor=extractor, keys=frozenset([key]), seconds=seconds)
    report = convert_new(config, request, progress)
    after = _require_candidate(config.output_root, key)
    if not after.is_overcome:
        why = " ".join(problem.message for problem in report.problems)
        raise UserError("retry_failed", f"{key} was not converted in {seconds} seconds, and keeps its text. {why}")
    return Resolution(
        ok=True,
        action="retry",
        attachment_key=key,
        previous_status=before.status,
        new_status="resolved",
        timeout_seconds_used=seconds,
        extraction_tool=after.extraction_tool,
        resolved_at=now(),
    )


def _require_candidate(root: Path, key: str) -> Candidate:
    with current_generation(root) as generation:
        attempt = FailedAttempts(root).timeouts().get(key)
        if attempt:
            return Candidate.of(attempt, generation)
    raise UserError(
        "timeout_candidate_not_found", "No conversion of that attachment has timed out. See list_timeout_candidates."
    )
