"""The whole record as one document. The same record always gives the same text, so it can be fetched in parts."""

import json
from dataclasses import asdict
from typing import Literal

from citeproof.formats import bundle
from citeproof.formats.figures import prisma
from citeproof.review.audit.contributions import contributions
from citeproof.review.audit.history import HEAD_NOTE, retractions
from citeproof.review.audit.status import summarise
from citeproof.review.findings.bias import bias_summary, shown_judgement, stored_judgements
from citeproof.review.findings.claims import shown_claim, stored_claims
from citeproof.review.findings.evidence import shown_evidence, stored_evidence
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
from citeproof.store.history import Row
from citeproof.store.review_file import Reader

BundleFormat = Literal["markdown", "json"]
BUNDLE_VERSION = 1
MAX_EXPORTED = 5000
"""Of screening decisions, and of claims, in a tool's result."""


def export_bundle(
    reader: Reader,
    bundle_format: BundleFormat,
    reviewer: str | None = None,
    most: int | None = None,
    max_chars: int | None = None,
    offset: int = 0,
) -> Row:
    counted = count_flow(reader, reviewer)
    record = gather(reader, counted, summarise(reader, counted, Cap(None)), most)
    whole = json.dumps(record, ensure_ascii=False, indent=1) if bundle_format == "json" else bundle.render(record)
    content = whole[offset:][:max_chars]
    page = paging(offset, len(content), len(whole))
    return {
        "format": bundle_format,
        "content": content,
        "chars": len(content),
        "total_chars": len(whole),
        "suggested_filename": f"{reader.review_id}-audit-bundle.{'json' if bundle_format == 'json' else 'md'}",
        **page,
        "truncated": page["truncated"] or any(record["omitted"].values()),
        "omitted": record["omitted"],
        "phase": record["phase"],
        "head_hash": record["history"]["head_hash"],
        "history_intact": record["history"]["intact"],
    }


def gather(reader: Reader, counted: ReviewerFlow, status: Row, most: int | None = None) -> Row:
    whole = Cap(None)
    decisions, claims = list_decisions(reader, {}, limit=most), stored_claims(reader)
    return {
        "format_version": BUNDLE_VERSION,
        **{name: status[name] for name in ("review", "phase", "warnings", "merge_conflicts")},
        "history": status["history"] | {"note": HEAD_NOTE},
        "omitted": {"screening": decisions["total"] - decisions["count"], "claims": len(claims) - len(claims[:most])},
        "protocol": read_protocol(reader),
        "amendments": amendments(reader),
        "searches": search_log(reader),
        "imports": import_log(reader),
        "dedup_decisions": decision_log(reader),
        "dedup": asdict(counted.flow.removals) if counted.flow.dedup_recorded else None,
        "prisma": prisma_counts(counted, whole),
        "flow_diagram": prisma.render(counted.flow, "mermaid"),
        "screening": decisions["records"][::-1],
        "agreement": all_agreements(reader),
        "study_links": study_links(reader),
        "evidence": [shown_evidence(row, counted.studies) for row in stored_evidence(reader)],
        "included_without_rows": status["extraction"]["included_without_rows"],
        "risk_of_bias": bias_summary(reader, whole)
        | {"judgements": list(map(shown_judgement, stored_judgements(reader)))},
        "included_without_rob": status["risk_of_bias"]["included_without_rob"],
        "claims": list(map(shown_claim, claims[:most])),
        "doi_checks": doi_checks(reader),
        "source_changes": source_changes(reader),
        "retracted_records": retractions(reader),
        "contributions": contributions(reader),
    }
