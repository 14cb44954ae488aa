"""What the page shows behind a remark. Each passage, entry or analysis is drawn once, whatever rests on it."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from citeproof.formats.draft.remarks import Remark
from citeproof.formats.report.cards import Crop, FindingCard
from citeproof.model.draft_check import PaperSource, RecordSource
from citeproof.model.synthesis import Analysis
from citeproof.rules.prisma import Flow


@dataclass
class Exhibit:
    """One source with the remarks that rest on it. At most one of its kinds of picture is filled in."""

    remarks: list[Remark] = field(default_factory=list)
    crops: list[Crop] = field(default_factory=list)
    no_picture: str = ""
    """Why a passage has no crops."""
    card: FindingCard | None = None
    analysis: Analysis | None = None
    flow: Flow | None = None

    @property
    def paper(self) -> PaperSource | None:
        """The passage, if it is one of a cited paper."""
        return self.remarks[0].paper if self.remarks else None

    @property
    def fact(self) -> RecordSource | None:
        """The first of its facts, if it is a part of the review's record."""
        source = self.remarks[0].source if self.remarks else None
        return source if source and source["kind"] == "record" else None

    @property
    def has_problem(self) -> bool:
        """Whether any of its remarks needs attention."""
        return any(remark.is_problem for remark in self.remarks)


def exhibits_of(remarks: Sequence[Remark]) -> list[Exhibit]:
    """Gather the remarks by what they rest on. The pictures are still to be drawn."""
    exhibits: dict[Hashable, Exhibit] = {}
    for remark in remarks:
        exhibits.setdefault(_rests_on(remark), Exhibit()).remarks.append(remark)
    return list(exhibits.values())


def _rests_on(remark: Remark) -> Hashable:
    source = remark.source
    if source is None or source["kind"] == "arithmetic":
        return remark.anchor
    if source["kind"] == "library":
        if remark.subject != "number":
            return remark.anchor
        return source["attachment_key"], source["page"], source["passage"]
    if source["row_id"] is not None:
        return source["row_kind"], source["row_id"]
    return "prisma" if source["fact_kind"] == "prisma" else remark.anchor
