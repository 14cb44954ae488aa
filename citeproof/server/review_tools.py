"""The tools for a review as a whole. The signatures are the contract."""

from typing import Annotated, Any, Literal

from mcp_types import CallToolResult
from pydantic import BeforeValidator, Field, WrapValidator

from citeproof.library import Library
from citeproof.review import protocol, reviews
from citeproof.review.audit import bundle, history, status, verification
from citeproof.review.results import MAX_LISTED, Cap
from citeproof.server.arguments import (
    Choice,
    Count,
    CountedReviewer,
    Draft,
    Filled,
    Limit,
    OptionalText,
    PaperFilter,
    Text,
    Year,
    paper,
)
from citeproof.server.base import ReviewServer, success
from citeproof.store.home import Home

_RobTool = Literal["rob2", "robins_i", "nos", "nos_case_control", "mixed", "none"]


def _lines(value: object) -> object:
    return "\n".join(value) if isinstance(value, list) and all(isinstance(item, str) for item in value) else value


def _entries(value: object) -> object:
    return protocol.entries(value) if isinstance(value, str) else value


# Not `str | None`: with a validator on that, the SDK would take the text "[1]" for JSON.
Prose = Annotated[Draft, BeforeValidator(_lines)]
_LEFT_OUT: Any = None
Entries = Annotated[list[Draft] | None, Field(max_length=1000), BeforeValidator(_entries)]
Clearable = WrapValidator(lambda value, validate: value if value == "" else validate(value))


def offer_setup(server: ReviewServer, home: Home) -> None:
    @server.offer(read_only=False)
    def review_create(
        title: Annotated[str, Field(max_length=500), Filled],
        question: Annotated[str, Field(max_length=2000), Filled],
        year_min: Year | None = None,
        year_max: Year | None = None,
    ) -> CallToolResult:
        """Start a review. The other tools need the review_id that this returns."""
        return success(reviews.create_review(home, title, question, year_min, year_max))

    @server.offer(read_only=True)
    def review_list(limit: Annotated[int, Field(ge=1, description="At most 200 are listed.")] = 50) -> CallToolResult:
        """List the reviews, newest first."""
        return success(reviews.list_reviews(home, limit))

    @server.offer(read_only=False)
    def protocol_record(
        review_id: str,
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
        rob_tool: Annotated[_RobTool | None, Choice, Clearable] = None,
        year_min: Annotated[Year | None, Clearable] = None,
        year_max: Annotated[Year | None, Clearable] = None,
        amendment_reason: Annotated[OptionalText, Field(description="Why a field that had a value changes.")] = None,
    ) -> CallToolResult:
        """Record or amend the protocol; with review_id alone, read it. A field that is left out keeps its value,
        and an empty one is cleared. Changing a field that had a value is logged as an amendment.
        """
        given = {name: value for name, value in locals().items() if name in protocol.FIELDS}
        return success(protocol.record_protocol(home.review(review_id), given, amendment_reason))


def offer_audit(server: ReviewServer, home: Home, library: Library) -> None:
    @server.offer(read_only=True)
    def review_status(review_id: str, reviewer: CountedReviewer = None) -> CallToolResult:
        """The review's phase, gaps and next steps, and whether a library is connected. Call it first on resuming."""
        with home.review(review_id).reading() as reader:
            return success(status.review_status(reader, library, reviewer))

    @server.offer(read_only=False)
    def record_retract(
        review_id: str,
        kind: Annotated[history.Retractable, Choice],
        id: Annotated[Limit, Field(description="The search_id, decision_id, evidence_id, claim_id or the like.")],
        reason: Text,
    ) -> CallToolResult:
        """Withdraw a mistaken row. It no longer counts, but stays in the history and the export with its reason."""
        return success(history.retract(home.review(review_id), kind, id, reason))

    @server.offer(read_only=True)
    def review_history(
        review_id: str,
        kind: Annotated[history.Kind | None, Choice] = None,
        id: Annotated[Limit | None, Field(description="One row of that kind.")] = None,
        paper_ref: PaperFilter = None,
        limit: Annotated[Limit, Field(description="At most 200 are listed.")] = 50,
        offset: Count = 0,
    ) -> CallToolResult:
        """Every change, newest first: when, by which tool and client, before and after. Also checks the hash chain,
        and names any row that was edited outside the server.
        """
        with home.review(review_id).reading() as reader:
            return success(history.read_history(reader, kind, id, paper(paper_ref), min(limit, MAX_LISTED), offset))

    @server.offer(read_only=True)
    def review_verify(
        review_id: str, head: Annotated[OptionalText, Field(description="A head_hash from an earlier export.")] = None
    ) -> CallToolResult:
        """Prove the record again: the history is whole, the rows are what it says, and each quote still stands in its
        paper. Read holds, then problems. `citeproof report` shows a person every quote on its page.
        """
        return success(verification.verify_review(home.review(review_id), library, Cap(), head))

    @server.offer(read_only=True)
    def export_bundle(
        review_id: str,
        format: Annotated[bundle.BundleFormat, Choice] = "markdown",
        reviewer: CountedReviewer = None,
        max_chars: Annotated[Limit | None, Field(description="Default: all. 40000 fits most clients.")] = None,
        offset: Annotated[Count, Field(description="The next_offset of the part before.")] = 0,
    ) -> CallToolResult:
        """The whole audit record as one document, to be saved by the client. Parts with one head_hash join up
        exactly. `citeproof export` writes it straight to a file.
        """
        with home.review(review_id).reading() as reader:
            return success(bundle.export_bundle(reader, format, reviewer, bundle.MAX_EXPORTED, max_chars, offset))
