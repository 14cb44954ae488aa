"""The functions by which 0.1.0 added each group of tools to a server."""

from citeproof.api import Reviews
from citeproof.api.base import Workspace
from citeproof.doi_registry import Registry
from citeproof.library import Library
from citeproof.server.base import ReviewServer
from citeproof.server.tools import offer_tools
from citeproof.store.home import Home


def _offer(server: ReviewServer, workspace: Workspace, names: str) -> None:
    offer_tools(server, Reviews.of_workspace(workspace), names.split())


def offer_setup(server: ReviewServer, home: Home) -> None:
    """Add the tools that start a review."""
    _offer(server, Workspace(home), "review_create review_list protocol_record")


def offer_searches(server: ReviewServer, home: Home) -> None:
    """Add the tools that log searches and removals."""
    _offer(server, Workspace(home), "prisma_record_search prisma_record_dedup")


def offer_import(server: ReviewServer, home: Home, library: Library) -> None:
    """Add the tool that imports records."""
    _offer(server, Workspace(home, library), "records_import")


def offer_deduplication(server: ReviewServer, home: Home) -> None:
    """Add the tools for duplicates."""
    _offer(server, Workspace(home), "dedup_papers dedup_decide")


def offer_queue(server: ReviewServer, home: Home, library: Library) -> None:
    """Add the tool that hands out records to screen."""
    _offer(server, Workspace(home, library), "screening_next")


def offer_decisions(server: ReviewServer, home: Home) -> None:
    """Add the tools for screening decisions."""
    _offer(server, Workspace(home), "screening_record screening_record_many screening_list screening_agreement")


def offer_flow(server: ReviewServer, home: Home) -> None:
    """Add the tools for studies and PRISMA."""
    _offer(server, Workspace(home), "study_link prisma_status prisma_flow_diagram prisma_checklist")


def offer_evidence(server: ReviewServer, home: Home, library: Library) -> None:
    """Add the tools for evidence."""
    _offer(server, Workspace(home, library), "evidence_record evidence_table")


def offer_claims(server: ReviewServer, home: Home, library: Library) -> None:
    """Add the tools for claims."""
    _offer(server, Workspace(home, library), "claim_record claim_report")


def offer_bias(server: ReviewServer, home: Home, library: Library) -> None:
    """Add the tools for risk of bias."""
    _offer(server, Workspace(home, library), "rob_record rob_summary")


def offer_checks(server: ReviewServer, home: Home, registry: Registry) -> None:
    """Add the tools that check a draft and its references."""
    _offer(server, Workspace(home, registry=registry), "verify_dois resolve_citations lint_prose")


def offer_audit(server: ReviewServer, home: Home, library: Library) -> None:
    """Add the tools for a review as a whole."""
    _offer(server, Workspace(home, library), "review_status record_retract review_history review_verify export_bundle")
