"""The tools from the protocol to the deduplicated records."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from citeproof.api.arguments import (
    BlankIsNone,
    Choice,
    Clearable,
    Count,
    Entries,
    FileName,
    Filled,
    Name,
    OptionalSourceKind,
    OptionalText,
    Prose,
    RecordRef,
    SearchSource,
    Text,
    Year,
)
from citeproof.api.base import ReviewBase, tool
from citeproof.model.identification import ImportResult, PairDecisionResult, RemovalsResult, SearchResult
from citeproof.model.protocol import ProtocolResult
from citeproof.model.states import PairDecision, PlannedBiasTool, SourceKind
from citeproof.review import protocol
from citeproof.review.identification import dedup_imported, import_files, imports, searches
from citeproof.rules.paper_ref import PaperRef
from citeproof.rules.prisma import Removals
from citeproof_shared.errors import UserError

_LONGEST_EXPORT_TEXT = 20_000_000
_LEFT_OUT: Any = None
"""The default of a `Prose` argument, whose type cannot name None."""


class IdentificationTools(ReviewBase):
    """A review's protocol, searches, imports and duplicates."""

    @tool
    def protocol_record(
        self,
        population: Prose = _LEFT_OUT,
        intervention: Prose = _LEFT_OUT,
        comparator: Prose = _LEFT_OUT,
        outcomes: Entries = None,
        study_designs: Entries = None,
        inclusion_criteria: Entries = None,
        exclusion_criteria: Entries = None,
        databases: Entries = None,
        search_strategy: Prose = _LEFT_OUT,
        languages: Entries = None,
        registration: Prose = _LEFT_OUT,
        synthesis_method: Prose = _LEFT_OUT,
        rob_tool: Annotated[PlannedBiasTool | None, Choice, Clearable] = None,
        year_min: Annotated[Year | None, Clearable] = None,
        year_max: Annotated[Year | None, Clearable] = None,
        amendment_reason: OptionalText = None,
    ) -> ProtocolResult:
        """Record or amend the protocol; with review_id alone, read it. A field left out is kept, and an empty one
        cleared. Changes are logged as amendments.
        """
        given = {name: value for name, value in locals().items() if name in protocol.FIELDS}
        return protocol.record_protocol(self._file(), given, amendment_reason)

    @tool
    def prisma_record_search(
        self,
        source: SearchSource,
        query: Text,
        date_run: Annotated[str, Field(description="YYYY-MM-DD."), Filled],
        hits: Count,
        source_kind: Annotated[
            OptionalSourceKind, Field(description="Default: database. other: websites, citation searching.")
        ] = None,
    ) -> SearchResult:
        """Log one search. The same source, query and date replace its hits. A change clears the deduplication record,
        unless source_kind is other.
        """
        return searches.record_search(self._file(), source, query, date_run, hits, source_kind)

    @tool
    def prisma_record_dedup(
        self,
        duplicates_removed: Count,
        method: Text,
        removed_by_automation: Count = 0,
        removed_for_other_reasons: Count = 0,
    ) -> RemovalsResult:
        """Record, or replace, what was removed before screening in the whole review."""
        removals = Removals(duplicates_removed, method, None, removed_by_automation, removed_for_other_reasons)
        return searches.record_removals(self._file(), removals)

    @tool
    def records_import(
        self,
        source: SearchSource,
        file: Annotated[FileName, Field(description="In the inbox, or an allowed folder.")] = None,
        text: Annotated[str | None, Field(max_length=_LONGEST_EXPORT_TEXT), BlankIsNone] = None,
        zotero_collection: Name = None,
        query: OptionalText = None,
        date_run: Annotated[Name, Field(description="YYYY-MM-DD.")] = None,
        source_kind: OptionalSourceKind = None,
        encoding: Annotated[Name, Field(description="Of the file, if misread.")] = None,
    ) -> ImportResult:
        """Import a search export (RIS, PubMed, BibTeX, XML, JSON, CSV, xlsx, ZIP and more) from one of file, text and
        zotero_collection. Logs the search, or checks the count against the one logged. All or nothing.
        """
        given = [origin for origin in (file, text, zotero_collection) if origin]
        if len(given) != 1:
            raise UserError("invalid_input", "Give exactly one of file, text and zotero_collection.")
        if file:
            exports = import_files.read_files([import_files.allowed_file(file, self._workspace.home.inbox)], encoding)
        elif text:
            exports = [import_files.read_named("text", text)]
        else:
            exports = [import_files.read_collection(self._library, given[0])]
        return imports.import_records(self._file(), _origin(source, query, date_run, source_kind), exports)

    @tool
    def import_files(
        self,
        files: list[Path],
        source: Annotated[str, Filled],
        zotero_collection: Name = None,
        query: OptionalText = None,
        date_run: Name = None,
        source_kind: OptionalSourceKind = None,
        encoding: Name = None,
    ) -> ImportResult:
        """Import the exports of one search, as `citeproof import` does. The files may be in any folder."""
        if not files and not zotero_collection:
            raise UserError("invalid_input", "Give the files to import, or a Zotero collection.")
        exports = import_files.read_files(files, encoding)
        if zotero_collection:
            exports.append(import_files.read_collection(self._library, zotero_collection))
        return imports.import_records(self._file(), _origin(source, query, date_run, source_kind), exports)

    @tool
    def dedup_decide(
        self,
        record_a: RecordRef,
        record_b: RecordRef,
        decision: Annotated[PairDecision, Choice],
        reason: OptionalText = None,
    ) -> PairDecisionResult:
        """Say for good that two imported records are one paper (merge) or two (split)."""
        first = _parse_record(record_a, "record_a")
        second = _parse_record(record_b, "record_b")
        return dedup_imported.decide_pair(self._file(), first, second, decision, reason)


def _origin(source: str, query: str | None, date_run: str | None, source_kind: SourceKind | None) -> imports.Origin:
    return imports.Origin(source, (query or "").strip(), (date_run or "").strip(), source_kind)


def _parse_record(text: str, argument: str) -> PaperRef:
    """Parse a paper's reference, in which a number alone names a record."""
    return PaperRef.parse(f"record:{text}" if text.strip().isdigit() else text, argument)
