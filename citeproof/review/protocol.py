"""The protocol. Its amendments are read from the history."""

import re
from collections.abc import Mapping
from typing import get_args

from citeproof.model.protocol import (
    Amendment,
    Protocol,
    ProtocolCompleteness,
    ProtocolField,
    ProtocolResult,
    ProtocolValue,
)
from citeproof.review.results import Cap
from citeproof.review.reviews import check_years
from citeproof.store.history import Row, parsed
from citeproof.store.review_file import Reader, ReviewFile, Writer, stored_list
from citeproof.store.rows import HistoryRow

_PROTOCOL_KEYS: tuple[ProtocolField, ...] = get_args(ProtocolField)
FIELDS: tuple[str, ...] = _PROTOCOL_KEYS
"""The names of the fields, as a caller gives them."""
_REQUIRED = (
    "population",
    "intervention",
    "outcomes",
    "inclusion_criteria",
    "exclusion_criteria",
    "databases",
    "search_strategy",
)
_RECOMMENDED = (
    "comparator",
    "study_designs",
    "year_range",
    "languages",
    "registration",
    "rob_tool",
    "synthesis_method",
)


def record_protocol(
    file: ReviewFile, given: Mapping[str, ProtocolValue | None], reason: str | None = None
) -> ProtocolResult:
    """Record or amend the protocol, and return it. None keeps a field as it is, and an empty value clears it."""
    wanted = _wanted_values(given)
    updated: list[str] = []
    amended: list[str] = []
    if wanted:
        with file.writing() as writer:
            updated, amended = _save(writer, wanted, reason)
    with file.reading() as reader:
        protocol = read_protocol(reader)
        log = amendments(reader)
    state = completeness(protocol)
    cap = Cap()
    return {
        "protocol": protocol,
        "updated_fields": updated,
        "amended_fields": amended,
        "complete": state["complete"],
        "missing_required": state["missing_required"],
        "missing_recommended": state["missing_recommended"],
        "amendments": len(log),
        "amendment_log": cap(log[::-1]),
        "truncated": cap.truncated,
        "next_step": _next_step(state),
    }


def _wanted_values(given: Mapping[str, ProtocolValue | None]) -> dict[str, ProtocolValue | None]:
    """Return the fields that were given, with None for those that are to be cleared."""
    wanted: dict[str, ProtocolValue | None] = {}
    for name in FIELDS:
        value = given.get(name)
        if value is not None:
            wanted[name] = _stripped(value)
    return wanted


def _stripped(value: ProtocolValue) -> ProtocolValue | None:
    """Return the value without outer spaces or blank entries, or None if nothing is left."""
    if isinstance(value, list):
        return [item.strip() for item in value if item.strip()] or None
    if isinstance(value, str):
        return value.strip() or None
    return value


def _save(
    writer: Writer, wanted: Mapping[str, ProtocolValue | None], reason: str | None
) -> tuple[list[str], list[str]]:
    """Save what differs. Return the fields that changed, and those of them that had a value."""
    earlier = read_protocol(writer)
    changes = {name: value for name, value in wanted.items() if value != earlier.get(name)}
    if changes:
        writer.record("protocol", changes | {"amendment_reason": reason}, writer.row("select id from protocol"))
    # Either year may be from an earlier call. A refusal rolls the change back.
    saved = read_protocol(writer)
    check_years(saved.get("year_min"), saved.get("year_max"))
    return list(changes), [name for name in changes if name in earlier]


def _next_step(state: ProtocolCompleteness) -> str:
    if state["complete"]:
        return "The protocol is complete. Run the searches, and log each with prisma_record_search."
    return f"Add with protocol_record: {', '.join(state['missing_required'])}."


def entries(text: str) -> list[str]:
    """Split a list that was typed as one text, at line ends and semicolons."""
    return re.split(r"[\r\n;]", text)


def read_protocol(reader: Reader) -> Protocol:
    """Return the fields of the protocol that have a value."""
    row = reader.row("select * from protocol")
    return _protocol(row) if row else {}


def _protocol(row: Row) -> Protocol:
    """Read the row of `protocol`, or a state of it from the history, in which an edit may have left anything."""
    protocol: Protocol = {}
    for name in _PROTOCOL_KEYS:
        if not row.get(name):
            continue
        match name:
            case "outcomes" | "study_designs" | "inclusion_criteria" | "exclusion_criteria" | "databases" | "languages":
                protocol[name] = stored_list(row[name])
            case _:
                protocol[name] = row[name]
    return protocol


def completeness(protocol: Protocol) -> ProtocolCompleteness:
    """Say which fields a protocol still lacks. Either year is enough for `year_range`."""
    present = set(protocol)
    if "year_min" in present or "year_max" in present:
        present.add("year_range")
    missing = [name for name in _REQUIRED if name not in present]
    return {
        "complete": not missing,
        "missing_required": missing,
        "missing_recommended": [name for name in _RECOMMENDED if name not in present],
    }


def amendments(reader: Reader) -> list[Amendment]:
    """Return each change to a field that had a value, oldest first."""
    first_vote = reader.column("select id from history where table_name = 'screening' order by row_id, id limit 1")
    log = []
    for entry in reader.select(HistoryRow, "select * from history where table_name = 'protocol' order by id"):
        after_screening_began = bool(first_vote) and entry["id"] > first_vote[0]
        log += _amendments_in(entry, after_screening_began)
    return log


def _amendments_in(entry: HistoryRow, after_screening_began: bool) -> list[Amendment]:
    row_after = parsed(entry["after"])
    before = _protocol(parsed(entry["before"]))
    after = _protocol(row_after)
    return [
        {
            "field": name,
            "before": before[name],
            "after": after.get(name),
            "reason": row_after.get("amendment_reason"),
            "at": entry["at"],
            "after_screening_began": after_screening_began,
        }
        for name in _PROTOCOL_KEYS
        if name in before and before[name] != after.get(name)
    ]
