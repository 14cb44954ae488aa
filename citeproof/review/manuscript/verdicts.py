"""What the witnesses say of a draft's numbers."""

from dataclasses import dataclass, replace

from citeproof.model.draft_check import Caution, NumberReason, NumberSource, NumberStatus
from citeproof.rules.quotes.match import Span


@dataclass(frozen=True)
class Verdict:
    """What is known of one number."""

    status: NumberStatus
    reason: NumberReason
    note: str
    source: NumberSource | None = None
    cautions: tuple[Caution, ...] = ()

    def with_caution(self, caution: Caution) -> "Verdict":
        """Return the verdict with this caution, once."""
        return self if caution in self.cautions else replace(self, cautions=(*self.cautions, caution))


Verdicts = dict[Span, Verdict]
"""By the span of each listed number in its statement."""
