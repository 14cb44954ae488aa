"""What the Word document is filled from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from citeproof.formats.figures.forest import pooled_rows
from citeproof.formats.labels import Label, Labels
from citeproof.formats.report.attention import Concern
from citeproof.model.exports import AuditRecord
from citeproof.model.findings import ShownEvidence
from citeproof.model.status import Summary
from citeproof.rules.prisma import Flow


class Report(NamedTuple):
    """A paper that was assessed at full text, with the decision on it."""

    label: Label
    paper_ref: str
    journal: str | None
    decision: str | None
    reason: str | None


@dataclass(frozen=True)
class Material:
    """A review's record, with the verdicts as they were recorded."""

    record: AuditRecord
    status: Summary
    labels: Labels
    flow: Flow | None
    """The PRISMA flow is None while it is not clear whose decisions count."""
    included: Sequence[Report]
    excluded: Sequence[Report]
    """The reports that were excluded at full text."""
    concerns: Sequence[Concern]
    """What the audit report lists first, apart from the flagged rows."""

    @property
    def unpooled(self) -> list[ShownEvidence]:
        """The evidence rows that no analysis pools."""
        pooled = pooled_rows(self.record["syntheses"])
        return [row for row in self.record["evidence"] if row["evidence_id"] not in pooled]

    def name(self, paper_ref: str) -> str:
        """Return what a paper is called, such as `Gnome 2021`."""
        return str(self.labels.get(paper_ref, paper_ref))

    def names(self, paper_refs: Iterable[str]) -> str:
        """List these papers by name, each once."""
        return "; ".join(sorted(set(map(self.name, paper_refs)), key=str.casefold))
