"""Assemble the review server."""

from citeproof.doi_registry import Registry
from citeproof.library import Library
from citeproof.server import check_tools, finding_tools, record_tools, review_tools, screening_tools
from citeproof.server.base import ReviewServer, caller
from citeproof.server.guidance import INSTRUCTIONS, systematic_review
from citeproof.store.home import Home


def build_server(library: Library, registry: Registry | None = None) -> ReviewServer:
    server, home = ReviewServer("citeproof", INSTRUCTIONS), Home.from_environment(caller)
    review_tools.offer_setup(server, home)
    screening_tools.offer_searches(server, home)
    record_tools.offer_import(server, home, library)
    record_tools.offer_deduplication(server, home)
    record_tools.offer_queue(server, home, library)
    screening_tools.offer_decisions(server, home)
    screening_tools.offer_flow(server, home)
    finding_tools.offer_evidence(server, home, library)
    finding_tools.offer_claims(server, home, library)
    finding_tools.offer_bias(server, home, library)
    check_tools.offer_checks(server, home, registry or Registry())
    review_tools.offer_audit(server, home, library)
    server.prompt(title="Conduct a systematic review")(systematic_review)
    return server
