"""The tools that check a draft and its references. The signatures are the contract."""

import os
from typing import Annotated

from mcp_types import CallToolResult
from pydantic import BeforeValidator, Field

from citeproof.doi_registry import Registry
from citeproof.review.manuscript import dois as doi_checks
from citeproof.review.manuscript import drafts
from citeproof.server.arguments import Draft, OptionalText, Text
from citeproof.server.base import ReviewServer, success
from citeproof.server.records import CitedPaper
from citeproof.store.home import Home


def _listed(value: object) -> object:
    return doi_checks.split_dois(value) if isinstance(value, str) else value


def offer_checks(server: ReviewServer, home: Home, registry: Registry) -> None:
    @server.offer(read_only=False, uses_network=True)
    def verify_dois(
        dois: Annotated[list[Draft], Field(min_length=1, max_length=100), BeforeValidator(_listed)],
        review_id: Annotated[OptionalText, Field(description="Saves the verdicts in this review.")] = None,
        contact_email: Annotated[OptionalText, Field(description="The user's own, for Crossref's faster pool.")] = None,
    ) -> CallToolResult:
        """Ask Crossref and doi.org whether DOIs exist, and whether the papers were retracted, corrected or put under
        an expression of concern. unverified means that no registry answered, not that the DOI is false.
        """
        contact = (contact_email or os.environ.get("CITEPROOF_CONTACT_EMAIL", "")).strip()
        return success(doi_checks.verify_dois(registry, dois, home.review(review_id) if review_id else None, contact))

    @server.offer(read_only=True)
    def resolve_citations(text: Text, papers: Annotated[list[CitedPaper], Field(max_length=2000)]) -> CallToolResult:
        """Match a draft's author-year and DOI citations with a list of papers, and name the papers never cited."""
        return success(drafts.resolve_citations(text, [cited.record() for cited in papers]))

    @server.offer(read_only=True)
    def lint_prose(text: Text) -> CallToolResult:
        """Advice on a Markdown draft's style: em dashes, talk of the drafting, fragile DOI links, headings."""
        return success(drafts.lint_prose(text))
