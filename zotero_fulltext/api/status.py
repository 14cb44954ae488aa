"""What the index holds, and what it lacks."""

import threading
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

from pydantic import BaseModel

from citeproof_shared.errors import UserError
from citeproof_shared.stamps import now
from zotero_fulltext.api.listing import ANY_OBJECT, ItemCounts
from zotero_fulltext.api.replies import shortened
from zotero_fulltext.config import config_of_index
from zotero_fulltext.index.generation import current_generation
from zotero_fulltext.index.papers import REASONS
from zotero_fulltext.upkeep.orphan_candidates import OrphanCandidate
from zotero_fulltext.upkeep.statistics import IndexStatistics

if TYPE_CHECKING:
    from zotero_fulltext.upkeep.audit import Audit

_CACHE_SECONDS = 120
_MOST_GAPS = 50
_MAX_TITLE_CHARS = 200


class Gap(BaseModel):
    """A PDF that is not in the index, and why."""

    attachment_key: str
    title: str
    reason: str
    file_name: str = ""


class LibraryHealth(BaseModel):
    """How the index differs from Zotero and the disk."""

    snapshot_time: str
    snapshot_run_id: str
    snapshot_age_seconds: int
    audited_generation_id: str | None
    attachments_compared: int | None
    counts: dict[str, int]
    counts_overlap: bool
    inventory_available: bool
    inventory_error: str | None
    source_provenance_unknown: int
    unindexed_reasons: dict[str, int]
    incomplete_reasons: dict[str, int]
    remedies: dict[str, str]
    unindexed: list[Gap]

    @classmethod
    def of(cls, audit: "Audit") -> "LibraryHealth":
        """Summarize an audit, and name the first of the PDFs that are not indexed."""
        unindexed = [finding for finding in audit.findings if "unindexed" in finding.statuses]
        unindexed.sort(key=lambda finding: finding.reason == "unsupported_type")
        gaps = []
        for finding in unindexed[:_MOST_GAPS]:
            title = shortened(finding.title, _MAX_TITLE_CHARS)
            name = shortened(finding.file_name, _MAX_TITLE_CHARS)
            reason = finding.reason or ""
            gaps.append(Gap(attachment_key=finding.attachment_key, title=title, reason=reason, file_name=name))
        reasons = [finding.reason for finding in audit.findings if finding.reason]
        return cls(
            **audit.summary(),
            snapshot_run_id=audit.snapshot_time,
            snapshot_age_seconds=0,
            audited_generation_id=audit.generation_id,
            remedies={reason: REASONS[reason] for reason in reasons},
            unindexed=gaps,
        )


class LibraryStatus(BaseModel):
    """What is searchable, and how that differs from the library if the two could be compared."""

    index: IndexStatistics
    items: Annotated[ItemCounts, ANY_OBJECT] | None = None
    library: LibraryHealth | None
    library_unavailable_reason: str | None
    measured_at: str
    from_cache: bool
    cache_age_seconds: int
    notices: list[str]


class OrphanCandidates(BaseModel):
    """The items that loose PDFs seem to belong to."""

    candidates: list[OrphanCandidate]
    truncated: bool


class _CachedAudit(NamedTuple):
    state: object
    """A value that changes when the index, the config or Zotero's database does."""
    made_at: float
    health: LibraryHealth


class Auditor:
    """Audits a library, and gives the same audit again for a short while if nothing has changed."""

    def __init__(self, root: Path, config: Path | None) -> None:
        self._root = root
        self._config = config
        self._lock = threading.Lock()
        self._cached: _CachedAudit | None = None

    def status(self) -> LibraryStatus:
        """Return the statistics of the index, with the audit or the reason why there is none."""
        with current_generation(self._root) as generation:
            index = IndexStatistics.of(generation)
            items = ItemCounts.of(generation)
        health = None
        cache_age = None
        unavailable_reason = None
        try:
            health, cache_age = self._health(index.generation_id)
        except UserError as error:
            unavailable_reason = error.message
        return LibraryStatus(
            index=index,
            items=items,
            library=health,
            library_unavailable_reason=unavailable_reason,
            measured_at=now(),
            from_cache=cache_age is not None,
            cache_age_seconds=cache_age or 0,
            notices=generation.notices() + (items.notices() if items else []),
        )

    def _health(self, generation_id: str) -> tuple[LibraryHealth, int | None]:
        """Return an audit and its age in seconds. The age is None if the audit was made for this call."""
        from zotero_fulltext.sources.state import zotero_state
        from zotero_fulltext.upkeep.audit import audit_library

        config = config_of_index(self._root, self._config)
        state = (generation_id, zotero_state(config))
        with self._lock:
            cached = self._cached
            if cached and cached.state == state:
                age = int(time.monotonic() - cached.made_at)
                if age < _CACHE_SECONDS:
                    return cached.health.model_copy(update={"snapshot_age_seconds": age}), age
            health = LibraryHealth.of(audit_library(config))
            if health.audited_generation_id != generation_id:
                raise UserError("index_unavailable", "A new index was published during the measurement. Ask again.")
            self._cached = _CachedAudit(state, time.monotonic(), health) if health.inventory_available else None
            return health, None
