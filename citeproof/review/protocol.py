"""The protocol. Its amendments are read from the history."""

import re
from collections.abc import Mapping

from citeproof.review.results import Cap
from citeproof.review.reviews import check_years
from citeproof.store.history import Row, parsed
from citeproof.store.review_file import Reader, ReviewFile, stored_list

FIELDS = (
    *("population", "intervention", "comparator", "outcomes", "study_designs", "inclusion_criteria"),
    *("exclusion_criteria", "databases", "search_strategy", "languages", "registration", "synthesis_method"),
    *("rob_tool", "year_min", "year_max"),
)
_LISTS = ("outcomes", "study_designs", "inclusion_criteria", "exclusion_criteria", "databases", "languages")
_REQUIRED = (
    *("population", "intervention", "outcomes", "inclusion_criteria", "exclusion_criteria", "databases"),
    "search_strategy",
)
_RECOMMENDED = (
    *("comparator", "study_designs", "year_range", "languages", "registration", "rob_tool", "synthesis_method"),
)
Value = str | int | list[str]


def record_protocol(file: ReviewFile, given: Mapping[str, Value | None], reason: str | None = None) -> Row:
    """None keeps a field as it is, and an empty value clears it."""
    wanted = {name: _tidied(value) for name in FIELDS if (value := given.get(name)) is not None}
    earlier: Row = {}
    changes: Row = {}
    if wanted:
        with file.writing() as writer:
            earlier = read_protocol(writer)
            changes = {name: value for name, value in wanted.items() if value != earlier.get(name)}
            check_years(*((earlier | changes).get(name) for name in ("year_min", "year_max")))
            if changes:
                writer.record("protocol", changes | {"amendment_reason": reason}, writer.row("select * from protocol"))
    with file.reading() as reader:
        protocol, log = read_protocol(reader), amendments(reader)
    state, cap = completeness(protocol), Cap()
    return {
        "protocol": protocol,
        "updated_fields": list(changes),
        "amended_fields": [name for name in changes if name in earlier],
        **state,
        "amendments": len(log),
        "amendment_log": cap(log[::-1]),
        "truncated": cap.truncated,
        "next_step": (
            "The protocol is complete. Run the searches, and log each with prisma_record_search."
            if state["complete"]
            else f"Add with protocol_record: {', '.join(state['missing_required'])}."
        ),
    }


def entries(text: str) -> list[str]:
    """A list that was typed as one text."""
    return re.split(r"[\r\n;]", text)


def _tidied(value: Value) -> Value | None:
    if isinstance(value, list):
        return [item.strip() for item in value if item.strip()] or None
    return (value.strip() or None) if isinstance(value, str) else value


def read_protocol(reader: Reader) -> Row:
    """The fields that have a value."""
    return _fields(reader.row("select * from protocol") or {})


def _fields(row: Row) -> Row:
    return {name: stored_list(row[name]) if name in _LISTS else row[name] for name in FIELDS if row.get(name)}


def completeness(protocol: Row) -> Row:
    present = {*protocol, "year_range"} if protocol.keys() & {"year_min", "year_max"} else set(protocol)
    missing = [name for name in _REQUIRED if name not in present]
    return {
        "complete": not missing,
        "missing_required": missing,
        "missing_recommended": [name for name in _RECOMMENDED if name not in present],
    }


def amendments(reader: Reader) -> list[Row]:
    """Each change to a field that had a value, oldest first."""
    screening_began = min(
        reader.column("select id from history where table_name = 'screening' order by row_id, id limit 1"), default=None
    )
    log = []
    for entry in reader.rows("select * from history where table_name = 'protocol' order by id"):
        before, after = _fields(parsed(entry["before"])), _fields(state := parsed(entry["after"]))
        circumstances = {
            "reason": state.get("amendment_reason"),
            "at": entry["at"],
            "after_screening_began": screening_began is not None and entry["id"] > screening_began,
        }
        changed = [name for name in before if before[name] != after.get(name)]
        log += [{"field": name, "before": before[name], "after": after.get(name), **circumstances} for name in changed]
    return log
