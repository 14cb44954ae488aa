"""The fixed choices of a review. Each value is stored in review files, so none is ever renamed."""

from typing import Literal

Stage = Literal["title_abstract", "full_text"]
Verdict = Literal["include", "exclude", "not_retrieved"]
"""A screening decision."""

SourceKind = Literal["database", "register", "other"]
"""Where a search was run, in PRISMA's three classes."""

PairDecision = Literal["merge", "split"]
"""Whether two imported records are one paper or two."""

Identity = Literal["confirmed", "unconfirmed", "mismatch"]
"""Whether a PDF of the library is the paper that a reference names."""

QuoteSourceKind = Literal["library", "supplied"]
"""Whether a quote was checked against the library's PDF, or against text from the caller."""

ClaimLabel = Literal["supported", "partial", "unsupported"]

BiasTool = Literal["rob2", "robins_i", "nos", "nos_case_control"]
PlannedBiasTool = Literal[BiasTool, "mixed", "none"]
"""What a protocol may plan."""

DoiStatus = Literal["resolved", "not_found", "unverified", "invalid"]

ArmRole = Literal["intervention", "comparator"]
ValueKind = Literal["final", "change"]
"""Whether an arm's values are those at the time point, or changes from baseline."""

WayIn = Literal["mcp", "command", "workbench", "packet", "python"]
"""The channel by which a change reached a review. It is no proof of who made it."""
KnownWayIn = Literal[WayIn, "unknown"]
"""Up to format 7 the history did not record the way in, and not every entry shows it."""
BY_HAND: tuple[WayIn, ...] = ("workbench", "packet")
"""The ways in that are made for a person's own hands."""

SignOffVerdict = Literal["confirmed", "corrected", "rejected"]
