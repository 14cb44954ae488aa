"""Check DOIs against the registries, and keep the verdicts."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict

from citeproof.doi_registry import Lookup, Registry
from citeproof.review.results import applying
from citeproof.store.history import Row
from citeproof.store.review_file import Reader, ReviewFile, Writer
from citeproof_shared.errors import UserError
from citeproof_shared.folding import bare_doi

_LONGEST_DOI = 500
_FLAGS = ("retracted", "is_retraction_notice", "expression_of_concern", "corrected")
_KNOWLEDGE: dict[str | None, int] = {"doi.org": 1, "crossref": 2}
_INVALID = Lookup("invalid", None, "Not a DOI, so it was not sent. A DOI looks like 10.1136/bmj.n71.")


def verify_dois(
    registry: Registry, given: Sequence[str], file: ReviewFile | None = None, contact: str | None = None
) -> Row:
    inputs = _inputs(given)
    if contact and not re.fullmatch(r"[^\s@]{1,64}@[^\s@]{1,200}\.\w{2,24}", contact):
        raise UserError(
            "invalid_contact_email",
            "contact_email (or CITEPROOF_CONTACT_EMAIL) must be an e-mail address. Mend it or leave it out.",
        )
    dois = [doi for doi, text in inputs.items() if _doi(text)]
    lookups, answered = registry.look_up(dois, contact)
    verdicts = dict(zip(dois, lookups, strict=True))
    results = [{"doi": doi, "input": text, **_flat(verdicts.get(doi, _INVALID))} for doi, text in inputs.items()]
    kept = []
    if file:
        with file.writing() as writer:
            kept = [doi for doi, lookup in verdicts.items() if not _save(writer, doi, lookup)]
    statuses = [result["status"] for result in results]
    summary = {
        "checked": len(results),
        **{status: statuses.count(status) for status in ("resolved", "not_found", "unverified", "invalid")},
        "retracted": sum(bool(result["retracted"]) for result in results),
    }
    retracted = [result["doi"] for result in results if result["retracted"]]
    doubted = [result["doi"] for result in results if result["expression_of_concern"]]
    cautions = {
        f"Retracted: {', '.join(retracted)}.": retracted,
        f"Under an expression of concern: {', '.join(doubted)}.": doubted,
        f"The review keeps its earlier verdict on {len(kept)} DOI(s).": kept,
    }
    return {
        "results": results,
        "summary": summary,
        "offline": bool(dois) and not answered,
        "saved": file is not None,
        "warnings": applying(cautions),
        "note": "A resolved DOI exists. That does not show that the paper supports any claim.",
    }


def split_dois(text: str) -> list[str]:
    """Old DOIs hold semicolons, so one separates only where a space or another DOI follows."""
    spaced = re.sub(r"(?i);(?=\s|10\.\d{4}|doi|http)", " ", text)
    return re.findall(r"(?i)(?:\bdoi(?: ?:\s*|\s+))?[^\s,]+", spaced)


def _inputs(given: Sequence[str]) -> dict[str, str]:
    """What was typed, by its DOI in lower case. The first spelling of each stands."""
    inputs: dict[str, str] = {}
    for text in (text.strip()[: _LONGEST_DOI + 1] for text in given):
        inputs.setdefault((_doi(text) or text).lower(), text)
    return inputs


def _doi(text: str) -> str | None:
    return bare_doi(text) if len(text) <= _LONGEST_DOI else None


def _flat(lookup: Lookup) -> Row:
    return {"status": lookup.status, **asdict(lookup.facts), "registry": lookup.registry, "note": lookup.note}


def _save(writer: Writer, doi: str, lookup: Lookup) -> bool:
    """An outage must not wipe out a verdict, least of all a retraction."""
    earlier = writer.row("select * from current_doi_checks where doi = ?", doi)
    if earlier and _KNOWLEDGE.get(lookup.registry, 0) < _KNOWLEDGE.get(earlier["registry"], 0):
        return False
    writer.record("doi_checks", {"doi": doi, **_flat(lookup)}, earlier)
    return True


def doi_checks(reader: Reader) -> list[Row]:
    return [
        {"check_id": row["id"], **{name: row[name] for name in ("doi", *_flat(_INVALID))}}
        | {flag: None if row[flag] is None else bool(row[flag]) for flag in _FLAGS}
        | {"updates": json.loads(row["updates"] or "[]"), "checked_at": row["updated_at"]}
        for row in reader.rows("select * from current_doi_checks order by doi")
    ]
