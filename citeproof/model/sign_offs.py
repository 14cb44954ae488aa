"""What people have confirmed, corrected or rejected."""

from collections.abc import Iterable
from typing import TypedDict

from citeproof.model.states import KnownWayIn, SignOffVerdict, WayIn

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


def describe_sign_offs(sign_offs: Iterable[SignOff]) -> str:
    """Write who has signed a row off and how, such as `confirmed by ana in the workbench on 2026-03-01`."""
    return "; ".join(
        f"{each['verdict']} by {each['reviewer']} {WAY_IN_WORDS[each['way_in']]} on {each['at'][:10]}"
        for each in sign_offs
    )
