"""Check DOIs against the registries, and keep the verdicts."""

import json
import re
from collections import Counter
from collections.abc import Sequence

from citeproof.doi_registry import Lookup, Registry
from citeproof.model.manuscript import DoiCheck, DoiSummary, DoiVerdict, DoiVerification, VerifiedDoi
from citeproof.store.review_file import Reader, ReviewFile, Writer
from citeproof.store.rows import DoiCheckRow
from citeproof_shared.errors import UserError
from citeproof_shared.folding import DOI_PREFIX, bare_doi

_LONGEST_DOI = 500
_DETAIL_BY_REGISTRY: dict[str | None, int] = {"doi.org": 1, "crossref": 2}
"""doi.org says only whether a DOI exists, and Crossref also whether the work stands. No answer counts as 0."""
_INVALID = Lookup("invalid", None, "Not a DOI, so it was not sent. A DOI looks like 10.1136/bmj.n71.")
_EMAIL_ADDRESS = re.compile(r"[^\s@]{1,64}@[^\s@]{1,200}\.\w{2,24}")
# Old DOIs hold semicolons, so one separates only where a space or another DOI follows.
_SEPARATING_SEMICOLON = re.compile(rf";(?=\s|{DOI_PREFIX}|doi|http)", re.IGNORECASE)
_LISTED_DOI = re.compile(
    r"""
    (?: \bdoi (?: [ ]?:\s* | \s+ ) )?   # A label that belongs to what follows: "DOI: 10.1136/bmj.n71"
    [^\s,]+                             # Whatever was typed, so that a non-DOI is reported and not dropped
    """,
    re.IGNORECASE | re.VERBOSE,
)


def verify_dois(
    registry: Registry, given: Sequence[str], file: ReviewFile | None = None, contact: str | None = None
) -> DoiVerification:
    """Ask the registries about each DOI, and save the verdicts if a review is given."""
    if contact and not _EMAIL_ADDRESS.fullmatch(contact):
        raise UserError(
            "invalid_contact_email",
            "contact_email (or CITEPROOF_CONTACT_EMAIL) must be an e-mail address. Correct it or leave it out.",
        )
    inputs = _inputs_by_doi(given)
    dois = [doi for doi, text in inputs.items() if _doi(text)]
    answers, has_answered = registry.look_up(dois, contact)
    lookups = dict(zip(dois, answers, strict=True))
    results: list[VerifiedDoi] = []
    for doi, text in inputs.items():
        lookup = lookups.get(doi, _INVALID)
        results.append({"doi": doi, "input": text, "prime_doi": lookup.prime_doi, **_verdict(lookup)})
    warnings = _warnings(results)
    if file is not None:
        with file.writing() as writer:
            warnings += _save(writer, lookups)
    return {
        "results": results,
        "summary": _summary(results),
        "offline": bool(dois) and not has_answered,
        "saved": file is not None,
        "warnings": warnings,
        "note": "A resolved DOI exists. That does not show that the paper supports any claim.",
    }


def split_dois(text: str) -> list[str]:
    """Split a list of DOIs that was typed as one text."""
    return _LISTED_DOI.findall(_SEPARATING_SEMICOLON.sub(" ", text))


def _inputs_by_doi(given: Sequence[str]) -> dict[str, str]:
    """Return what was typed, by its DOI in lower case. The first spelling of each stands."""
    inputs: dict[str, str] = {}
    for typed in given:
        # One character more than a DOI may have, so that a text that was cut is still too long to be one.
        text = typed.strip()[: _LONGEST_DOI + 1]
        doi = _doi(text) or text
        inputs.setdefault(doi.lower(), text)
    return inputs


def _doi(text: str) -> str | None:
    return bare_doi(text) if len(text) <= _LONGEST_DOI else None


def _verdict(lookup: Lookup) -> DoiVerdict:
    facts = lookup.facts
    return {
        "status": lookup.status,
        "title": facts.title,
        "year": facts.year,
        "journal": facts.journal,
        "authors": facts.authors,
        "retracted": facts.retracted,
        "is_retraction_notice": facts.is_retraction_notice,
        "expression_of_concern": facts.expression_of_concern,
        "corrected": facts.corrected,
        "updates": facts.updates,
        "registry": lookup.registry,
        "note": lookup.note,
    }


def _summary(results: Sequence[VerifiedDoi]) -> DoiSummary:
    statuses = Counter(result["status"] for result in results)
    return {
        "checked": len(results),
        "resolved": statuses["resolved"],
        "not_found": statuses["not_found"],
        "unverified": statuses["unverified"],
        "invalid": statuses["invalid"],
        "retracted": sum(1 for result in results if result["retracted"]),
    }


def _warnings(results: Sequence[VerifiedDoi]) -> list[str]:
    warnings = []
    retracted = [result["doi"] for result in results if result["retracted"]]
    if retracted:
        warnings.append(f"Retracted: {', '.join(retracted)}.")
    under_concern = [result["doi"] for result in results if result["expression_of_concern"]]
    if under_concern:
        warnings.append(f"Under an expression of concern: {', '.join(under_concern)}.")
    return warnings


def _save(writer: Writer, lookups: dict[str, Lookup]) -> list[str]:
    """Save the verdicts, and warn of those that were not saved because an earlier one says more.

    An outage must not wipe out a verdict, least of all a retraction.
    """
    not_saved = 0
    for doi, lookup in lookups.items():
        earlier = writer.select_one(DoiCheckRow, "select * from current_doi_checks where doi = ?", doi)
        if earlier and _detail(earlier["registry"]) > _detail(lookup.registry):
            not_saved += 1
        else:
            writer.record("doi_checks", {"doi": doi, **_verdict(lookup)}, earlier)
    if not_saved:
        return [f"The review keeps its earlier verdict on {not_saved} DOI(s)."]
    return []


def _detail(registry: str | None) -> int:
    return _DETAIL_BY_REGISTRY.get(registry, 0)


def doi_checks(reader: Reader) -> list[DoiCheck]:
    """Return the verdicts that the review keeps, in the order of their DOIs."""
    rows = reader.select(DoiCheckRow, "select * from current_doi_checks order by doi")
    return [_stored_check(row) for row in rows]


def _stored_check(row: DoiCheckRow) -> DoiCheck:
    return {
        "check_id": row["id"],
        "doi": row["doi"],
        "status": row["status"],
        "title": row["title"],
        "year": row["year"],
        "journal": row["journal"],
        "authors": row["authors"],
        "retracted": _optional_bool(row["retracted"]),
        "is_retraction_notice": _optional_bool(row["is_retraction_notice"]),
        "expression_of_concern": _optional_bool(row["expression_of_concern"]),
        "corrected": _optional_bool(row["corrected"]),
        "updates": json.loads(row["updates"] or "[]"),
        "registry": row["registry"],
        "note": row["note"],
        "checked_at": row["updated_at"],
    }


def _optional_bool(cell: int | None) -> bool | None:
    return None if cell is None else bool(cell)
