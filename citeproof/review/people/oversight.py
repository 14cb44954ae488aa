"""Count what people have signed off, and by which way the screening decisions came."""

from collections import Counter
from collections.abc import Sequence

from citeproof.model.flags import Flagged, is_open
from citeproof.model.sign_offs import PeopleStatus, SignOff, SignOffCounts
from citeproof.model.states import KnownWayIn
from citeproof.review.results import Cap
from citeproof.review.screening.ways_in import count_by_way_in, overridden_votes
from citeproof.store.review_file import Reader

Standing = tuple[Flagged, Sequence[SignOff]]
"""A finding's flags and its sign-offs."""


def count_sign_offs(reader: Reader, rows: Sequence[Standing]) -> SignOffCounts:
    """Count the sign-offs of these rows, and the rows that were rejected."""
    by_way_in: Counter[KnownWayIn] = Counter()
    for _, sign_offs in rows:
        by_way_in.update(sorted({each["way_in"] for each in sign_offs}))
    (rejected,) = reader.column("select count(*) from current_sign_offs where verdict = 'rejected'")
    return {
        "rows": len(rows),
        "rows_signed_off": sum(bool(sign_offs) for _, sign_offs in rows),
        "signed_off_by_way_in": dict(by_way_in),
        "flags_confirmed": sum(not is_open(flag) for flags, _ in rows for flag in flags["flags"]),
        "rows_rejected": rejected,
    }


def people_status(reader: Reader, rows: Sequence[Standing], cap: Cap) -> PeopleStatus:
    """Sum up people's part in a review that has these findings."""
    overridden = overridden_votes(reader)
    return {
        **count_sign_offs(reader, rows),
        "votes_by_way_in": count_by_way_in(reader, consensus=False),
        "consensus_by_way_in": count_by_way_in(reader, consensus=True),
        "votes_overridden_count": len(overridden),
        "votes_overridden": cap(overridden),
    }
