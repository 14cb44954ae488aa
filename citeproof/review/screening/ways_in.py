"""By which way each screening decision came, and which of people's own votes were changed by another way."""

import json
from collections.abc import Sequence

from citeproof.model.sign_offs import WAY_IN_WORDS, OverriddenVote
from citeproof.model.states import BY_HAND, KnownWayIn
from citeproof.store.history import KNOWN_WAY_IN
from citeproof.store.review_file import Reader, Writer
from citeproof.store.rows import ScreeningRow

# These queries are about a row `s` of `screening`.
_ENTRIES = "history h where h.table_name = 'screening' and h.row_id = s.id"
_ENTRIES_BY_HAND = f"{_ENTRIES} and h.way_in in {BY_HAND}"
WAY_OF_DECISION = f"""
    coalesce(
        (select way_in from {_ENTRIES_BY_HAND} and h.id >= s.decision_position order by h.id desc limit 1),
        (select {KNOWN_WAY_IN} from history h where h.id = s.decision_position),
        'unknown'
    )
"""
"""SQL for the way in of a row's present decision. A person who repeats a decision by hand makes it their own."""
WAY_OF_FIRST_DECISION = f"(select {KNOWN_WAY_IN} from {_ENTRIES} order by h.id limit 1)"


def ways_of(reader: Reader, decision_ids: Sequence[int]) -> dict[int, KnownWayIn]:
    """Return the way in of each of these decisions, by its id."""
    query = f"select id, {WAY_OF_DECISION} from screening s where id in (select value from json_each(?))"
    return reader.pairs(query, json.dumps(decision_ids))


def count_by_way_in(reader: Reader, *, consensus: bool) -> dict[KnownWayIn, int]:
    """Count the votes that stand, or else the consensus decisions, by their way in."""
    query = (
        f"select {WAY_OF_DECISION}, count(*) from screening s where retracted_at is null and consensus = ? group by 1"
    )
    return reader.pairs(query, consensus)


def count_not_by_hand(reader: Reader, reviewer: str) -> dict[KnownWayIn, int]:
    """Count the decisions under a reviewer's name that no person entered, by their way in."""
    query = f"""
        select {WAY_OF_DECISION} as way, count(*) from screening s where retracted_at is null and reviewer = ?
        group by way having way not in {BY_HAND}
    """
    return reader.pairs(query, reviewer)


def override_warnings(writer: Writer, rows: Sequence[ScreeningRow], verb: str) -> list[str]:
    """Warn of each of these votes that a person made by hand, unless this change is by hand too."""
    if writer.way_in in BY_HAND or not rows:
        return []
    ways = ways_of(writer, [row["id"] for row in rows])
    return [
        f"This {verb} the {row['decision']} that {row['reviewer']} gave {row['paper_ref']} "
        f"{WAY_IN_WORDS[ways[row['id']]]}. Tell them. The history keeps their vote."
        for row in rows
        if ways[row["id"]] in BY_HAND
    ]


def overridden_votes(reader: Reader) -> list[OverriddenVote]:
    """Return the votes by hand that were changed or withdrawn by another way, until the person decides again."""
    return reader.select(
        OverriddenVote,
        f"""
        select s.id as decision_id, s.paper_ref, s.stage, s.reviewer, json_extract(last.after, '$.decision') as by_hand,
            iif(s.retracted_at is null, s.decision, null) as now
        from screening s join history last on last.id = (select max(h.id) from {_ENTRIES_BY_HAND})
        where json_valid(last.after) and json_extract(last.after, '$.retracted_at') is null
            and (s.retracted_at is not null or json_extract(last.after, '$.decision') != s.decision)
            and not exists (
                select 1 from screening again join history on table_name = 'screening' and row_id = again.id
                where (again.paper_id, again.stage, again.reviewer) = (s.paper_id, s.stage, s.reviewer)
                    and again.retracted_at is null and history.id > last.id and way_in in {BY_HAND}
            )
        order by s.id
        """,
    )
