"""The tools from the searches to the flow diagram. The signatures are the contract."""

from typing import Annotated

from mcp_types import CallToolResult
from pydantic import BaseModel, ConfigDict, Field, model_validator

from citeproof.formats.figures.prisma import DiagramFormat
from citeproof.model import states
from citeproof.model.states import SourceKind
from citeproof.review import studies
from citeproof.review.identification import searches
from citeproof.review.results import MAX_LISTED
from citeproof.review.screening import agreement, prisma
from citeproof.review.screening import decisions as screening
from citeproof.review.studies import PRIMARY
from citeproof.rules.paper_ref import PaperRef
from citeproof.rules.prisma import Removals
from citeproof.server.arguments import (
    BlankIsNone,
    Choice,
    Count,
    CountedReviewer,
    Filled,
    Limit,
    OptionalReviewer,
    OptionalText,
    PaperFilter,
    PaperRefText,
    Reviewer,
    Text,
    paper,
)
from citeproof.server.base import ReviewServer, success
from citeproof.store.home import Home

Stage = Annotated[states.Stage, Choice]
Verdict = Annotated[states.Verdict, Choice]
Reason = Annotated[str | None, Field(max_length=300, description="Required to exclude. Reuse wordings."), BlankIsNone]
Consensus = Annotated[bool, Field(description="Under primary: the agreed outcome, not a vote.")]
Route = Annotated[
    SourceKind | None, Choice, Field(description="other: found by other methods, so it may start at full_text.")
]


class DecisionItem(BaseModel):
    model_config = ConfigDict(extra="forbid")

    paper_ref: PaperRefText
    stage: Stage
    decision: Verdict
    reason: Reason = None
    reviewer: Reviewer = PRIMARY
    title: OptionalText = None
    source_kind: Route = None
    consensus: Consensus = False

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, fields: object) -> object:
        return {k: v for k, v in fields.items() if v is not None} if isinstance(fields, dict) else fields


def offer_searches(server: ReviewServer, home: Home) -> None:
    @server.offer(read_only=False)
    def prisma_record_search(
        review_id: str,
        source: Annotated[str, Field(max_length=500, description="Such as PubMed."), Filled],
        query: Text,
        date_run: Annotated[str, Field(description="YYYY-MM-DD."), Filled],
        hits: Count,
        source_kind: Annotated[
            SourceKind | None, Choice, Field(description="Default: database. other: websites, citation searching.")
        ] = None,
    ) -> CallToolResult:
        """Log one search. The same source, query and date replace its hits. A new or changed search of a database
        or register clears the deduplication record.
        """
        return success(searches.record_search(home.review(review_id), source, query, date_run, hits, source_kind))

    @server.offer(read_only=False)
    def prisma_record_dedup(
        review_id: str,
        duplicates_removed: Count,
        method: Text,
        removed_by_automation: Count = 0,
        removed_for_other_reasons: Count = 0,
    ) -> CallToolResult:
        """Record what was removed before screening, for the whole review. Replaces any earlier record."""
        removals = Removals(duplicates_removed, method, None, removed_by_automation, removed_for_other_reasons)
        return success(searches.record_removals(home.review(review_id), removals))


def offer_decisions(server: ReviewServer, home: Home) -> None:
    @server.offer(read_only=False)
    def screening_record(
        review_id: str,
        paper_ref: PaperRefText,
        stage: Stage,
        decision: Verdict,
        reason: Reason = None,
        reviewer: Reviewer = PRIMARY,
        title: OptionalText = None,
        source_kind: Route = None,
        consensus: Consensus = False,
    ) -> CallToolResult:
        """Record or change one reviewer's decision on a paper at one stage. not_retrieved is for full_text only.
        The consensus goes under reviewer primary.
        """
        given = screening.Decision(paper_ref, stage, decision, reason, reviewer, title, source_kind, consensus)
        return success(screening.record_decision(home.review(review_id), given))

    @server.offer(read_only=False)
    def screening_record_many(
        review_id: str, decisions: Annotated[list[DecisionItem], Field(min_length=1, max_length=500)]
    ) -> CallToolResult:
        """Record up to 500 decisions, all or nothing. A paper, stage and reviewer may stand only once in a call."""
        given = [screening.Decision(**item.model_dump()) for item in decisions]
        return success(screening.record_decisions(home.review(review_id), given))

    @server.offer(read_only=True)
    def screening_list(
        review_id: str,
        stage: Annotated[states.Stage | None, Choice] = None,
        reviewer: OptionalReviewer = None,
        decision: Annotated[states.Verdict | None, Choice] = None,
        paper_ref: PaperFilter = None,
        limit: Annotated[Limit, Field(description="At most 200 are listed.")] = MAX_LISTED,
        offset: Count = 0,
    ) -> CallToolResult:
        """List screening decisions, newest first."""
        filters = {"stage": stage, "reviewer": reviewer, "decision": decision}
        with home.review(review_id).reading() as reader:
            return success(screening.list_decisions(reader, filters, paper(paper_ref), min(limit, MAX_LISTED), offset))

    @server.offer(read_only=True)
    def screening_agreement(review_id: str, stage: Stage, reviewer_a: Reviewer, reviewer_b: Reviewer) -> CallToolResult:
        """Cohen's kappa and the disagreements of two reviewers. kappa_initial is from first votes, before consensus."""
        with home.review(review_id).reading() as reader:
            return success(agreement.screening_agreement(reader, stage, reviewer_a, reviewer_b))


def offer_flow(server: ReviewServer, home: Home) -> None:
    @server.offer(read_only=False)
    def study_link(
        review_id: str,
        paper_refs: Annotated[list[PaperRefText], Field(min_length=1, max_length=MAX_LISTED)],
        study: Annotated[
            str | None, Field(max_length=200, description="Its name, such as Smith 2020."), BlankIsNone
        ] = None,
    ) -> CallToolResult:
        """Mark papers as reports of one study, so that PRISMA counts it once. Undo a link with record_retract."""
        refs = [PaperRef.parse(text, f"paper_refs[{i}]") for i, text in enumerate(paper_refs)]
        return success(studies.link_study(home.review(review_id), refs, study and study.strip()))

    @server.offer(read_only=True)
    def prisma_status(review_id: str, reviewer: CountedReviewer = None) -> CallToolResult:
        """The PRISMA 2020 counts, whether they add up, what is still missing, and the search log."""
        with home.review(review_id).reading() as reader:
            return success(prisma.prisma_status(reader, reviewer))

    @server.offer(read_only=True)
    def prisma_flow_diagram(
        review_id: str, format: Annotated[DiagramFormat, Choice] = "mermaid", reviewer: CountedReviewer = None
    ) -> CallToolResult:
        """Draw the recorded counts. svg follows the PRISMA 2020 template and is the one to submit."""
        with home.review(review_id).reading() as reader:
            return success(prisma.flow_diagram(reader, format, reviewer))

    @server.offer(read_only=True)
    def prisma_checklist(review_id: str, report_text: Text, reviewer: CountedReviewer = None) -> CallToolResult:
        """Which of the 27 PRISMA 2020 items a draft mentions, by keyword, and whether the counts that it states
        equal the recorded ones.
        """
        with home.review(review_id).reading() as reader:
            return success(prisma.check_report(reader, report_text, reviewer))
