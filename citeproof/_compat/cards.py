"""The report's card as 0.1.0 made it, with its `faults` apart from its row."""

from typing import cast

from citeproof import kinds
from citeproof.formats.labels import Label
from citeproof.formats.report.cards import CardStatus, Crop, FindingCard
from citeproof.model.flags import FLAG_TEXTS, flagged, make_flag
from citeproof.model.proofs import QuoteSource, ShownFinding
from citeproof.store.history import Row

KINDS = {name: kind.title for name, kind in kinds.KINDS.items()}


class Card(FindingCard):
    """A `FindingCard` whose row gets a flag for each of `faults`, and one if it does not hold."""

    def __init__(
        self,
        kind: str,
        id: int,
        row: ShownFinding,
        paper: Label,
        faults: list[str],
        status: CardStatus = "no_quote",
        holds: bool = True,
        has_pdf: bool = False,
        note: str = "",
        source: QuoteSource | None = None,
        warnings: list[str] | None = None,
        skipped: list[str] | None = None,
        closest: str | None = None,
        crops: list[Crop] | None = None,
        no_picture: str = "",
    ) -> None:
        flags = row["flags"] + [make_flag(code) for code, text in FLAG_TEXTS.items() if text.label in faults]
        if not holds:
            flags.append(make_flag("not_rechecked" if status == "not_checked" else "recheck_failed"))
        row = cast(ShownFinding, {"sign_offs": [], **row, **flagged(flags)})
        super().__init__(kind, id, row, paper, status, holds, has_pdf, note, source, closest=closest)
        self.faults = faults
        self.warnings = warnings or []
        self.skipped = skipped or []
        self.crops = crops or []
        self.no_picture = no_picture

    @property
    def flags(self) -> dict[str, str]:
        """The topics under which the report lists the card."""
        return self.topics

    @property
    def as_it_stands(self) -> Row:
        """The row, with what checking it again has shown."""
        found = {"quote_verified": True, "source": self.source} if self.is_found else {}
        return {**self.row, "faults": self.faults, **found}
