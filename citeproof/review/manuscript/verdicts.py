"""What the witnesses say of a draft's numbers."""

from dataclasses import dataclass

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


Verdicts = dict[Span, Verdict]
"""By the span of each listed number in its statement."""
