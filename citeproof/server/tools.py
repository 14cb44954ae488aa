"""Offer the methods of the API as MCP tools."""

import inspect
from collections.abc import Iterable
from typing import Annotated, Any, NamedTuple

from mcp_types import CallToolResult
from pydantic import Field

from citeproof.api import Review, Reviews
from citeproof.api.arguments import OptionalText
from citeproof.api.base import Workspace
from citeproof.doi_registry import Registry
from citeproof.library import Library
from citeproof.server.base import ReviewServer, caller, success
from citeproof.server.guidance import INSTRUCTIONS, systematic_review
from citeproof.server.workbench import offer_workbench
from citeproof.store.home import Home
from citeproof_shared.mcp_base import as_tool
from citeproof_shared.validation import parameters_of


class Offer(NamedTuple):
    """What a client is told about a tool, beyond what its method says."""

    writes: bool = False
    uses_network: bool = False
    optional_review: str | None = None
    """For a tool that also works without a review, the description of its `review_id`."""
    is_slow: bool = False
    """For a tool that writes, whether later calls need not wait for it."""


_READS = Offer()
_WRITES = Offer(writes=True)
TOOLS = {
    "review_create": _WRITES,
    "review_list": _READS,
    "protocol_record": _WRITES,
    "prisma_record_search": _WRITES,
    "prisma_record_dedup": _WRITES,
    "records_import": _WRITES,
    "dedup_papers": Offer(writes=True, optional_review="Saves the count."),
    "dedup_decide": _WRITES,
    "screening_next": _READS,
    "screening_record": _WRITES,
    "screening_record_many": _WRITES,
    "screening_list": _READS,
    "screening_agreement": _READS,
    "screening_accept_agreed": _WRITES,
    "study_link": _WRITES,
    "prisma_status": _READS,
    "prisma_flow_diagram": _READS,
    "prisma_checklist": _READS,
    "evidence_record": _WRITES,
    "evidence_table": _READS,
    "study_record": _WRITES,
    "study_table": _READS,
    "claim_record": _WRITES,
    "claim_report": _READS,
    "rob_record": _WRITES,
    "rob_summary": _READS,
    "synthesis_record": _WRITES,
    "grade_record": _WRITES,
    "synthesis_table": _READS,
    "verify_dois": Offer(writes=True, uses_network=True, optional_review="Saves the verdicts."),
    "manuscript_check": Offer(optional_review="If any."),
    "resolve_citations": _READS,
    "lint_prose": _READS,
    "review_status": _READS,
    "record_retract": _WRITES,
    "review_history": _READS,
    "review_verify": _READS,
    "export_bundle": _READS,
    "export_create": Offer(writes=True, is_slow=True),
}
"""The methods of `Review` that are tools, in the order of a review's work."""


def build_server(library: Library, registry: Registry | None = None) -> ReviewServer:
    """Assemble the review server, for the reviews in CITEPROOF_MCP_HOME."""
    server = ReviewServer("citeproof", INSTRUCTIONS)
    workspace = Workspace(Home.from_environment(caller), library, registry or Registry())
    offer_tools(server, Reviews.of_workspace(workspace), TOOLS)
    offer_workbench(server, workspace)
    server.prompt(title="Conduct a systematic review")(systematic_review)
    return server


def offer_tools(server: ReviewServer, reviews: Reviews, names: Iterable[str]) -> None:
    """Add these of `TOOLS` to a server."""
    for name in names:
        _offer_tool(server, reviews, name)


def _offer_tool(server: ReviewServer, reviews: Reviews, name: str) -> None:
    def run(review_id: str | None = None, **arguments: Any) -> CallToolResult:
        owner = reviews if review_id is None else reviews.open(review_id)
        return success(getattr(owner, name)(**arguments))

    offer = TOOLS[name]
    register = server.offer(read_only=not offer.writes, uses_network=offer.uses_network, is_slow=offer.is_slow)
    register(as_tool(getattr(Review, name), run, _signature(name)))


def _signature(name: str) -> inspect.Signature:
    """Return the signature of a tool: that of its method, with `review_id` where it takes one."""
    keyword = inspect.Parameter.KEYWORD_ONLY
    parameters = [parameter.replace(kind=keyword) for parameter in parameters_of(getattr(Review, name))]
    if description := TOOLS[name].optional_review:
        annotation = Annotated[OptionalText, Field(description=description)]
        parameters.insert(1, inspect.Parameter("review_id", keyword, default=None, annotation=annotation))
    elif not hasattr(Reviews, name):
        parameters.insert(0, inspect.Parameter("review_id", keyword, annotation=str))
    return inspect.Signature(parameters, return_annotation=CallToolResult)
