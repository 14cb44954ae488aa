"""The PDFs whose conversion ran out of time: list them, skip one for good, or give one more time."""

from dataclasses import dataclass, replace
from pathlib import Path

from citeproof_shared.errors import UserError
from citeproof_shared.stamps import now
from zotero_fulltext.config import Config
from zotero_fulltext.index.generation import current_generation
from zotero_fulltext.index.ownership import writing_to
from zotero_fulltext.planning import Request
from zotero_fulltext.recipes import Extractor
from zotero_fulltext.setbacks import Setback, Setbacks, Status
from zotero_fulltext.sync import Progress, convert_new

LONGEST_SECONDS = 86_400
_USUAL_MULTIPLIER = 4


@dataclass(frozen=True)
class Candidate:
    """A timeout as it was recorded, beside what the index holds today."""

    setback: Setback
    extraction_tool: str | None
    is_overcome: bool

    @property
    def status(self) -> Status:
        return "resolved" if self.is_overcome and self.setback.status == "pending" else self.setback.status

    def next_seconds(self, multiplier: float = _USUAL_MULTIPLIER) -> int:
        return min(round(self.setback.seconds * multiplier), LONGEST_SECONDS)


@dataclass(frozen=True)
class Resolution:
    action: str
    attachment_key: str
    previous_status: Status
    new_status: Status
    timeout_seconds_used: int | None
    extraction_tool: str | None
    resolved_at: str


def candidates(root: Path) -> list[Candidate]:
    """Newest first."""
    found = []
    with current_generation(root) as generation:
        for key, setback in Setbacks(root).timeouts().items():
            paper = next(iter(generation.papers("attachment_key", key)), None)
            if paper is None:
                found.append(Candidate(setback, None, False))
                continue
            # Text that has outlived its PDF overcomes nothing.
            is_overcome = paper.pdf_state is not None and paper.recipe.rank >= setback.recipe.rank
            found.append(Candidate(setback, generation.document(paper).conversion.extraction_tool, is_overcome))
    return found


def skip(root: Path, key: str, reason: str) -> Resolution:
    """The paper keeps the text that it has, and no run tries that extractor on this file again unless it is named."""
    _candidate(root, key)  # Before the lock, which would create a folder that is not there.
    with writing_to(root):
        candidate = _candidate(root, key)
        Setbacks(root).put(replace(candidate.setback, status="skipped", skip_reason=reason))
    return Resolution("skip", key, candidate.status, "skipped", None, candidate.extraction_tool, now())


def retry_seconds(root: Path, key: str, seconds: int | None, multiplier: float | None) -> int:
    if seconds and multiplier:
        raise UserError("invalid_multiplier", "Give a number of seconds or a multiplier, not both.")
    candidate = _candidate(root, key)
    return seconds or candidate.next_seconds(multiplier or _USUAL_MULTIPLIER)


def retry(config: Config, key: str, seconds: int, progress: Progress = lambda *_: None) -> Resolution:
    """Only a conversion that succeeds replaces the paper's text."""
    before = _candidate(config.output_root, key)
    extractor: Extractor | None = "layout" if before.setback.recipe.method == "layout" else None
    report = convert_new(config, Request(extractor, frozenset([key]), seconds, keys_only=True), progress)
    after = _candidate(config.output_root, key)
    if not after.is_overcome:
        why = " ".join(problem.message for problem in report.problems)
        raise UserError("retry_failed", f"{key} was not converted in {seconds} seconds, and keeps its text. {why}")
    return Resolution("retry", key, before.status, "resolved", seconds, after.extraction_tool, now())


def _candidate(root: Path, key: str) -> Candidate:
    for candidate in candidates(root):
        if candidate.setback.item.attachment_key == key:
            return candidate
    raise UserError(
        "timeout_candidate_not_found", "No conversion of that attachment has timed out. See list_timeout_candidates."
    )
