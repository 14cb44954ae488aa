"""The PDFs whose conversion ran out of time: list them, skip one for good, or give one more time."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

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
_USUAL_MULTIPLIER = 4


@dataclass(frozen=True)
class Candidate:
    """A timeout as it was recorded, beside what the index holds today."""

    setback: FailedAttempt
    extraction_tool: str | None
    is_overcome: bool

    @classmethod
    def of(cls, setback: FailedAttempt, generation: Generation) -> "Candidate":
        paper = next(iter(generation.papers("attachment_key", setback.item.attachment_key)), None)
        if paper is None:
            return cls(setback, None, False)
        # Text that has outlived its PDF overcomes nothing.
        is_overcome = paper.pdf_state is not None and paper.recipe.rank >= setback.recipe.rank
        return cls(setback, paper.extraction_tool, is_overcome)

    @property
    def status(self) -> Status:
        return "resolved" if self.is_overcome and self.setback.status == "pending" else self.setback.status

    def next_seconds(self, multiplier: float = _USUAL_MULTIPLIER) -> int:
        return min(round(self.setback.seconds * multiplier), LONGEST_SECONDS)


class Resolution(BaseModel):
    ok: bool
    action: str
    attachment_key: str
    previous_status: Status
    new_status: Status
    timeout_seconds_used: int | None
    extraction_tool: str | None
    resolved_at: str


def candidates(root: Path) -> list[Candidate]:
    """Newest first."""
    with current_generation(root) as generation:
        return [Candidate.of(setback, generation) for setback in FailedAttempts(root).timeouts().values()]


def skip(root: Path, key: str, reason: str) -> Resolution:
    """The paper keeps the text that it has, and no run tries that extractor on this file again unless it is named."""
    from zotero_fulltext.index.lock import writing_to

    _candidate(root, key)  # Before the lock, which would create a folder that is not there.
    with writing_to(root):
        candidate = _candidate(root, key)
        FailedAttempts(root).put(replace(candidate.setback, status="skipped", skip_reason=reason))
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
    if seconds and multiplier:
        raise UserError("invalid_multiplier", "Give a number of seconds or a multiplier, not both.")
    candidate = _candidate(root, key)
    return seconds or candidate.next_seconds(multiplier or _USUAL_MULTIPLIER)


def retry(config: Config, key: str, seconds: int, progress: "Progress" = lambda *_: None) -> Resolution:
    """Only a conversion that succeeds replaces the paper's text."""
    from zotero_fulltext.sync.plan import Request
    from zotero_fulltext.sync.run import convert_new

    before = _candidate(config.output_root, key)
    extractor: Extractor | None = "layout" if before.setback.recipe.method == "layout" else None
    report = convert_new(config, Request(extractor, frozenset([key]), seconds), progress)
    after = _candidate(config.output_root, key)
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


def _candidate(root: Path, key: str) -> Candidate:
    with current_generation(root) as generation:
        if setback := FailedAttempts(root).timeouts().get(key):
            return Candidate.of(setback, generation)
    raise UserError(
        "timeout_candidate_not_found", "No conversion of that attachment has timed out. See list_timeout_candidates."
    )
