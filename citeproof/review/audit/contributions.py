"""Which clients and reviewers recorded what, and when, as the history has it."""

from citeproof.kinds import KINDS
from citeproof.model.history import Contribution
from citeproof.store.history import KNOWN_WAY_IN
from citeproof.store.review_file import Reader

_ACTIVITIES = {
    "review": "the review's creation",
    "protocol": "the protocol and its amendments",
    "searches": "searches",
    "imports": "imports of records",
    "dedup": "counts of duplicates",
    "dedup_decisions": "decisions on possible duplicates",
    "title_abstract": "title and abstract decisions",
    "title_abstract consensus": "title and abstract consensus decisions",
    "full_text": "full-text decisions",
    "full_text consensus": "full-text consensus decisions",
    "study_links": "links between reports of one study",
    **{kind.table: kind.activity for kind in KINDS.values()},
    "sign_offs": "sign-offs",
    "syntheses": "choices of analyses",
    "grades": "GRADE judgements",
    "doi_checks": "DOI checks",
    "withdrawn": "withdrawals of rows",
}
"""The other entries are CiteProof's own bookkeeping."""
_DECIDED_TABLES = ("screening", *(kind.table for kind in KINDS.values()))
"""A row of these is withdrawn only on purpose, whichever tool or page does it."""


def contributions(reader: Reader) -> list[Contribution]:
    """Count the history's entries by client, way in, reviewer and activity, in the order in which each began."""
    rows = reader.select(
        Contribution,
        f"""
        select client, {KNOWN_WAY_IN} as way_in,
            iif(tool = 'record_retract', null, json_extract(after, '$.reviewer')) as reviewer,
            case
                when tool = 'record_retract' and json_extract(after, '$.retracted_at') is not null
                    and table_name not in ('duplicates', 'papers') then 'withdrawn'
                when table_name = 'sign_offs' and json_extract(after, '$.retracted_at') is not null then 'lapsed'
                when table_name in {_DECIDED_TABLES}
                    and json_extract(after, '$.retracted_at') is not null then 'withdrawn'
                when table_name = 'screening'
                    then json_extract(after, '$.stage') || iif(json_extract(after, '$.consensus'), ' consensus', '')
                else table_name
            end as what,
            count(*) as entries, min(at) as first_at, max(at) as last_at
        from history where json_valid(after) group by 1, 2, 3, 4 order by min(id)
        """,
    )
    return [{**row, "what": _ACTIVITIES[row["what"]]} for row in rows if row["what"] in _ACTIVITIES]
