"""The functions by which 0.1.0 showed a finding and said why it needs checking. `citeproof.kinds` does that now."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import cast

from citeproof.formats.labels import Label, unconfirmed
from citeproof.kinds import KINDS
from citeproof.kinds.base import RowContext
from citeproof.kinds.bias import BIAS
from citeproof.kinds.claims import CLAIMS
from citeproof.kinds.evidence import EVIDENCE
from citeproof.kinds.stored_proof import count_sources
from citeproof.model.findings import ShownClaim, ShownEvidence, ShownJudgement
from citeproof.model.flags import FLAG_TEXTS, flag_labels
from citeproof.model.proofs import ShownFinding
from citeproof.review.studies import Studies
from citeproof.store.history import Row
from citeproof.store.rows import ClaimRow, EvidenceRow, FindingRow, JudgementRow

EDITED = FLAG_TEXTS["edited_outside"].label
QUOTING = {name: kind.table for name, kind in KINDS.items()}
Faults = defaultdict[tuple[str, int], list[str]]


def shown_evidence(row: EvidenceRow, studies: Studies) -> ShownEvidence:
    """Return an evidence row as tools give it, with the flags that it can tell by itself."""
    return EVIDENCE.show(row, RowContext(study=studies.name(row["paper_id"])))


def shown_claim(row: ClaimRow) -> ShownClaim:
    """Return a claim as tools give it, with the flags that it can tell by itself."""
    return CLAIMS.show(row)


def shown_judgement(row: JudgementRow) -> ShownJudgement:
    """Return a judgement as tools give it, with the flags that it can tell by itself."""
    return BIAS.show(row)


def source_counts(rows: Sequence[FindingRow], prefix: str) -> dict[str, int]:
    """Count the rows that were checked against the library, and those checked against supplied text."""
    counts = count_sources(rows)
    return {
        f"{prefix}_source_library": counts["quotes_source_library"],
        f"{prefix}_source_supplied": counts["quotes_source_supplied"],
    }


def faults(changes: Sequence[Row], conflicts: Sequence[Row]) -> Faults:
    """Return which rows are edited or doubled, by their kind and id."""
    found: Faults = defaultdict(list)
    for change in changes:
        found[change["kind"], change["id"]] = [EDITED]
    for conflict in conflicts:
        for row_id in conflict["ids"]:
            found[conflict["kind"], row_id].append(FLAG_TEXTS["doubled_by_merge"].label)
    return found


def paper_doubts(label: Label) -> list[str]:
    """Return why any row of this paper needs checking."""
    retracted = [FLAG_TEXTS["paper_retracted"].label] if label.is_retracted else []
    return retracted + label.warnings


def row_doubts(row: Row) -> list[str]:
    """Return why a shown row needs checking, after the `faults` that the caller has added to it."""
    shown = cast(ShownFinding, row)
    return list(dict.fromkeys([*row["faults"], *flag_labels(shown["flags"]), *unconfirmed([shown])]))


def applying(messages: Mapping[str, object]) -> list[str]:
    """Return the messages whose condition holds."""
    return [message for message, holds in messages.items() if holds]
