"""What people have confirmed, corrected or rejected, and by which way decisions came."""

from collections.abc import Iterable, Mapping
from typing import TypedDict

from citeproof.model.states import KnownWayIn, SignOffVerdict, Stage, Verdict, WayIn

WAY_IN_WORDS: dict[KnownWayIn, str] = {
    "mcp": "through an assistant",
    "command": "by a command",
    "workbench": "in the workbench",
    "packet": "in a packet",
    "python": "by a Python program",
    "unknown": "by an unrecorded way",
}


class SignOff(TypedDict):
    """One person's word on a row as it is now."""

    reviewer: str
    verdict: SignOffVerdict
    way_in: WayIn
    at: str
    note: str | None


class OverriddenVote(TypedDict):
    """A vote from the workbench or a packet that was changed by another way. `now` is None if it was withdrawn."""

    decision_id: int
    paper_ref: str
    stage: Stage
    reviewer: str
    by_hand: Verdict
    now: Verdict | None


class SignOffCounts(TypedDict):
    """How many of the findings that count are signed off. A row counts once under each way in that it has."""

    rows: int
    rows_signed_off: int
    signed_off_by_way_in: dict[KnownWayIn, int]
    flags_confirmed: int
    rows_rejected: int


class PeopleStatus(SignOffCounts):
    """What people have signed off, and the screening decisions that stand, by their way in."""

    votes_by_way_in: dict[KnownWayIn, int]
    consensus_by_way_in: dict[KnownWayIn, int]
    votes_overridden_count: int
    votes_overridden: list[OverriddenVote]


def describe_ways_in(counts: Mapping[KnownWayIn, int]) -> str:
    """Write counts such as `70 through an assistant, 3 in the workbench`."""
    return ", ".join(f"{counts[way]} {words}" for way, words in WAY_IN_WORDS.items() if counts.get(way)) or "none"


def describe_sign_off_counts(counts: SignOffCounts) -> str:
    """Write how many rows are signed off, and by which ways."""
    text = f"{counts['rows_signed_off']} of {counts['rows']} row(s)"
    if counts["rows_signed_off"]:
        text += f" ({describe_ways_in(counts['signed_off_by_way_in'])})"
    return f"{text}; {counts['flags_confirmed']} flag(s) confirmed; {counts['rows_rejected']} row(s) rejected"


def describe_sign_offs(sign_offs: Iterable[SignOff]) -> str:
    """Write who has signed a row off and how, such as `confirmed by ana in the workbench on 2026-03-01`."""
    return "; ".join(
        f"{each['verdict']} by {each['reviewer']} {WAY_IN_WORDS[each['way_in']]} on {each['at'][:10]}"
        for each in sign_offs
    )
