"""The tools that say what is missing from the index. The signatures are the contract."""

import threading
import time
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from citeproof_shared.errors import UserError
from citeproof_shared.mcp_base import StrictServer
from citeproof_shared.stamps import now
from zotero_fulltext.config import config_of_index
from zotero_fulltext.index.generation import current_generation
from zotero_fulltext.index.papers import REASONS
from zotero_fulltext.server.replies import shortened
from zotero_fulltext.sources.state import zotero_state
from zotero_fulltext.upkeep.audit import Audit, audit_library
from zotero_fulltext.upkeep.orphan_candidates import OrphanCandidate, Status, read_ledger
from zotero_fulltext.upkeep.statistics import IndexStatistics

_CACHE_SECONDS, _MOST_NAMED = 120, 50


class Gap(BaseModel):
    attachment_key: str
    title: str
    reason: str


class LibraryHealth(BaseModel):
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
    def of(cls, audit: Audit) -> "LibraryHealth":
        gaps = [finding for finding in audit.findings if "unindexed" in finding.statuses][:_MOST_NAMED]
        return cls(
            **audit.summary(),
            snapshot_run_id=audit.snapshot_time,
            snapshot_age_seconds=0,
            audited_generation_id=audit.generation_id,
            remedies={f.reason: REASONS[f.reason] for f in audit.findings if f.reason},
            unindexed=[
                Gap(attachment_key=f.attachment_key, title=shortened(f.title, 200), reason=f.reason or "") for f in gaps
            ],
        )


class LibraryStatus(BaseModel):
    index: IndexStatistics
    library: LibraryHealth | None
    library_unavailable_reason: str | None
    measured_at: str
    from_cache: bool
    cache_age_seconds: int
    notices: list[str]


class OrphanCandidates(BaseModel):
    candidates: list[OrphanCandidate]
    truncated: bool


def offer_status(server: StrictServer, auditor: "Auditor") -> None:
    @server.offer(read_only=True)
    def library_status() -> LibraryStatus:
        """Two answers. index: what is searchable. library: how that differs from Zotero and the disk, with the reason
        for every PDF that is not indexed. If inventory_available is false, membership is unknown.
        """
        return auditor.status()


def offer_orphans(server: StrictServer, root: Path) -> None:
    @server.offer(read_only=True)
    def list_orphan_candidates(
        status: Literal[Status, "all"] = "pending", limit: Annotated[int, Field(ge=1, le=100)] = 10
    ) -> OrphanCandidates:
        """Items that loose PDFs seem to belong to, as `zotero-fulltext find-orphan-parents` last found them."""
        found = [
            OrphanCandidate(**dict(entry)) for entry in read_ledger(root).candidates if status in ("all", entry.status)
        ]
        return OrphanCandidates(candidates=found[:limit], truncated=len(found) > limit)


class Auditor:
    """An audit is used again for a short while, unless the index, the config or Zotero's database has changed."""

    def __init__(self, root: Path, config: Path | None) -> None:
        self._root, self._config, self._lock = root, config, threading.Lock()
        self._last: tuple[object, float, LibraryHealth] | None = None

    def status(self) -> LibraryStatus:
        with current_generation(self._root) as generation:
            index = IndexStatistics.of(generation)
        try:
            (health, age), reason = self._health(index.generation_id), None
        except UserError as error:
            health, age, reason = None, None, error.message
        return LibraryStatus(
            index=index,
            library=health,
            library_unavailable_reason=reason,
            measured_at=now(),
            from_cache=age is not None,
            cache_age_seconds=age or 0,
            notices=generation.notices(),
        )

    def _health(self, generation_id: str) -> tuple[LibraryHealth, int | None]:
        """And its age, if it was not made for this call."""
        config = config_of_index(self._root, self._config)
        state = generation_id, zotero_state(config)
        with self._lock:
            if (
                self._last
                and self._last[0] == state
                and (age := int(time.monotonic() - self._last[1])) < _CACHE_SECONDS
            ):
                return self._last[2].model_copy(update={"snapshot_age_seconds": age}), age
            health = LibraryHealth.of(audit_library(config))
            if health.audited_generation_id != generation_id:
                raise UserError("index_unavailable", "A new index was published during the measurement. Ask again.")
            self._last = (state, time.monotonic(), health) if health.inventory_available else None
            return health, None
