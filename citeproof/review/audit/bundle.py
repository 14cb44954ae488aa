"""The whole record as one document. The same record always gives the same text, so it can be fetched in parts."""

import json

from citeproof.formats import bundle
from citeproof.formats.figures import prisma
from citeproof.kinds.bias import BIAS
from citeproof.kinds.characteristics import CHARACTERISTICS
from citeproof.kinds.claims import CLAIMS
from citeproof.kinds.evidence import EVIDENCE
from citeproof.library import Library
from citeproof.model.exports import AuditRecord, BundleFormat, BundlePart
from citeproof.model.identification import RemovalCounts
from citeproof.model.status import Summary
from citeproof.model.synthesis import Syntheses
from citeproof.review.audit.contributions import contributions
from citeproof.review.audit.history import HEAD_NOTE, retractions
from citeproof.review.audit.status import summarise
from citeproof.review.findings.bias import bias_summary
from citeproof.review.findings.context import RowContexts
from citeproof.review.findings.stored_proof import source_changes
from citeproof.review.identification.dedup_imported import decision_log
from citeproof.review.identification.imports import import_log
from citeproof.review.identification.searches import search_log
from citeproof.review.manuscript.dois import doi_checks
from citeproof.review.protocol import amendments, read_protocol
from citeproof.review.results import Cap, paging
from citeproof.review.screening.agreement import all_agreements
from citeproof.review.screening.decisions import list_decisions
from citeproof.review.screening.prisma import ReviewerFlow, count_flow, prisma_counts
from citeproof.review.studies import study_links
from citeproof.review.synthesis.summary import all_syntheses
from citeproof.rules.prisma import Removals
from citeproof.store.review_file import Reader

BUNDLE_VERSION = 1
MAX_EXPORTED = 5000
"""A tool's result holds at most this many screening decisions, and as many claims."""


def export_bundle(
    reader: Reader,
    bundle_format: BundleFormat,
    reviewer: str | None = None,
    most: int | None = None,
    max_chars: int | None = None,
    offset: int = 0,
    library: Library | None = None,
) -> BundlePart:
    """Write the audit bundle, and return the part of it that starts at `offset`."""
    counted = count_flow(reader, reviewer)
    contexts = RowContexts(reader, library)
    syntheses = all_syntheses(reader, contexts, counted.reviewer)
    status = summarise(reader, counted, Cap(None), contexts, syntheses)
    record = gather(reader, counted, status, most, contexts, syntheses)
    if bundle_format == "json":
        whole = json.dumps(record, ensure_ascii=False, indent=1)
        ending = "json"
    else:
        whole = bundle.render(record)
        ending = "md"
    content = whole[offset:][:max_chars]
    page = paging(offset, len(content), len(whole))
    return {
        "ok": True,
        "format": bundle_format,
        "content": content,
        "chars": len(content),
        "total_chars": len(whole),
        "suggested_filename": f"{reader.review_id}-audit-bundle.{ending}",
        **page,
        "truncated": page["truncated"] or any(record["omitted"].values()),
        "omitted": record["omitted"],
        "phase": record["phase"],
        "head_hash": record["history"]["head_hash"],
        "history_intact": record["history"]["intact"],
    }


def gather(
    reader: Reader,
    counted: ReviewerFlow,
    status: Summary,
    most: int | None = None,
    contexts: RowContexts | None = None,
    syntheses: Syntheses | None = None,
) -> AuditRecord:
    """Collect all that a review has recorded, with at most `most` screening decisions and as many claims."""
    contexts = contexts or RowContexts(reader)
    uncapped = Cap(None)
    decisions = list_decisions(reader, {}, limit=most)
    claims = contexts.show(CLAIMS, CLAIMS.stored(reader))
    shown_claims = claims[:most]
    judgements = contexts.show(BIAS, BIAS.stored(reader))
    characteristics = CHARACTERISTICS.stored(reader)
    syntheses = syntheses or all_syntheses(reader, contexts, counted.reviewer)
    return {
        "format_version": BUNDLE_VERSION,
        "review": status["review"],
        "phase": status["phase"],
        "warnings": status["warnings"],
        "merge_conflicts": status["merge_conflicts"],
        "history": {**status["history"], "note": HEAD_NOTE},
        "omitted": {"screening": decisions["total"] - decisions["count"], "claims": len(claims) - len(shown_claims)},
        "protocol": read_protocol(reader),
        "amendments": amendments(reader),
        "searches": search_log(reader),
        "imports": import_log(reader),
        "dedup_decisions": decision_log(reader),
        "dedup": _removal_counts(counted.flow.removals) if counted.flow.dedup_recorded else None,
        "prisma": prisma_counts(counted, uncapped),
        "flow_diagram": prisma.render(counted.flow, "mermaid"),
        "screening": decisions["records"][::-1],
        "agreement": all_agreements(reader),
        "study_links": study_links(reader),
        "evidence": contexts.show(EVIDENCE, EVIDENCE.stored(reader)),
        "included_without_rows": status["extraction"]["included_without_rows"],
        "risk_of_bias": {**bias_summary(reader, uncapped, contexts), "judgements": judgements},
        "included_without_rob": status["risk_of_bias"]["included_without_rob"],
        "claims": shown_claims,
        "doi_checks": doi_checks(reader),
        "source_changes": source_changes(reader),
        "retracted_records": retractions(reader),
        "contributions": contributions(reader),
        "people": status["people"],
        "characteristics": contexts.show(CHARACTERISTICS, characteristics),
        "included_without_characteristics": counted.studies.lacking({row["paper_id"] for row in characteristics}),
        "syntheses": syntheses["analyses"],
        "failed_syntheses": syntheses["failed"],
        "summary_of_findings": syntheses["summary_of_findings"],
    }


def _removal_counts(removals: Removals) -> RemovalCounts:
    return {
        "duplicates_removed": removals.duplicates_removed,
        "method": removals.method,
        "records_checked": removals.records_checked,
        "removed_by_automation": removals.removed_by_automation,
        "removed_for_other_reasons": removals.removed_for_other_reasons,
    }
