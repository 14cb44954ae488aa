"""Searches, imported records and their duplicates, and the results of the tools that record them."""

from typing import NotRequired, TypedDict

from citeproof.model.results import Result
from citeproof.model.states import PairDecision, SourceKind, Stage


class LoggedSearch(TypedDict):
    """An entry of the search log. A blank query or date is not known."""

    search_id: int
    source: str
    source_kind: SourceKind
    query: str
    date_run: str
    hits: int
    records_imported: int | None


class LoggedImport(TypedDict):
    """One imported file, text or Zotero collection."""

    import_id: int
    search_id: int
    name: str
    format: str
    records: int
    sha256: str
    updated_at: str


class LoggedPairDecision(TypedDict):
    """A reviewer's decision that two records are one paper, or two."""

    dedup_decision_id: int
    record_a: int
    record_b: int
    decision: PairDecision
    reason: str | None
    updated_at: str


class RemovalCounts(TypedDict):
    """What was removed before screening. `records_checked` is None if another program found the duplicates."""

    duplicates_removed: int
    method: str
    records_checked: int | None
    removed_by_automation: int
    removed_for_other_reasons: int


class DescribedRecord(TypedDict):
    """A paper's bibliographic record. `record_id` is None for a paper that was never imported."""

    paper_ref: str
    record_id: int | None
    title: str | None
    authors: list[str]
    year: int | None
    journal: str | None
    volume: str | None
    issue: str | None
    pages: str | None
    doi: str | None
    pmid: str | None
    abstract: str | None
    keywords: list[str]
    url: str | None
    ris_type: str
    sources: list[str]


class MergeConflict(TypedDict):
    """Rows that a merge has brought under one paper, and of which only one can stand.

    Only a conflict of the kind `screening` has a stage, a reviewer and decisions.
    """

    kind: str
    paper_ref: str
    stage: NotRequired[Stage]
    reviewer: NotRequired[str]
    decisions: NotRequired[list[str]]
    ids: list[int]


class SearchResult(Result):
    """The result of `prisma_record_search`."""

    search_id: int
    updated: bool
    source_kind: SourceKind
    records_identified: int
    records_by_source: dict[str, int]
    records_by_other_methods: int
    searches_recorded: int
    warnings: list[str]


class RemovalsResult(Result):
    """The result of `prisma_record_dedup`."""

    dedup_id: int
    duplicates_removed: int
    method: str
    removed_by_automation: int
    removed_for_other_reasons: int
    records_identified: int
    records_after_dedup: int
    records_to_screen: int
    warnings: list[str]


class ImportedFile(TypedDict):
    """What became of one export. `import_id` is None if it added nothing."""

    name: str
    format: str
    import_id: int | None
    records: int
    imported: int
    already_imported: bool
    columns_used: list[str]
    columns_not_used: list[str]


class SearchOfImport(LoggedSearch):
    """The search that an import was tied to, and whether the import logged it."""

    logged_now: bool


class ImportResult(Result):
    """The result of `records_import`. `search` is None if nothing was imported."""

    imported: int
    files: list[ImportedFile]
    search: SearchOfImport | None
    records_in_review: int
    warnings: list[str]
    truncated: bool
    next_step: str


class SuppliedCluster(TypedDict):
    """The supplied records of one paper, by their positions. `kept_id` is the caller's own name for the kept one."""

    kept_index: int
    kept_id: object
    member_indices: list[int]
    matched_on: list[str]
    conflicting_dois: bool


class SuppliedPossibleDuplicate(TypedDict):
    """Two supplied records that were not merged, but that a reviewer should compare."""

    indices: list[int]
    ids: list[object]
    title: str
    reason: str


class SuppliedDedupResult(Result):
    """The result of `dedup_papers` for records that the caller supplies."""

    records_checked: int
    unique_records: int
    duplicates_removed: int
    removed_indices: list[int]
    duplicate_of: dict[str, int]
    clusters: list[SuppliedCluster]
    possible_duplicates: list[SuppliedPossibleDuplicate]
    possible_duplicate_count: int
    truncated: bool
    recorded: bool
    method: str
    warnings: list[str]


class ImportedCluster(TypedDict):
    """The imported records of one paper, each named as `record:<id>`."""

    kept_id: str
    member_ids: list[str]
    title: str
    matched_on: list[str]
    conflicting_dois: bool


class ImportedPossibleDuplicate(TypedDict):
    """Two imported records that were not merged, with the fields that each has, for a reviewer to compare."""

    ids: list[str]
    title: str
    reason: str
    records: list[dict[str, str]]


class ImportedDedupResult(Result):
    """The result of `dedup_papers` for a review's imported records."""

    records_checked: int
    unique_records: int
    duplicates_removed: int
    clusters: list[ImportedCluster]
    cluster_count: int
    possible_duplicates: list[ImportedPossibleDuplicate]
    possible_duplicate_count: int
    merge_conflicts: list[MergeConflict]
    truncated: bool
    next_offset: int | None
    recorded: bool
    method: str
    warnings: list[str]


class PairDecisionResult(Result):
    """The result of `dedup_decide`. `duplicates_removed` is None unless `dedup_papers` has counted these records."""

    dedup_decision_id: int
    decision: PairDecision
    updated: bool
    clusters: list[ImportedCluster]
    duplicates_removed: int | None
    merge_conflicts: list[MergeConflict]
    warnings: list[str]
