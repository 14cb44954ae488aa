"""What a person should look at first."""

from collections.abc import Sequence
from typing import NamedTuple

from citeproof.formats.labels import STAGE_NAMES, Labels
from citeproof.formats.report.cards import FLAGS, Card
from citeproof.store.history import Row

_GRAVE = frozenset(["edited", "not_found", "broken", "numbers", "unsupported"])


class Point(NamedTuple):
    subject: str
    text: str
    anchor: str = ""


class Concern(NamedTuple):
    heading: str
    tone: str
    points: list[Point]


def concerns(
    record: Row, status: Row, edits: Sequence[Row], cards: Sequence[Card], labels: Labels, limits: Sequence[str]
) -> list[Concern]:
    """The grave ones first. `limits` say what this report could not check."""
    anchors = {card.anchor for card in cards}
    changes = [
        Point(e["paper_ref"] or "", e["note"], a if (a := f"{e['kind']}-{e['id']}") in anchors else "") for e in edits
    ]
    found = [Concern("Edits outside CiteProof", "bad", changes)]
    found.append(Concern("Limits of this report", "doubt", [Point("", text) for text in limits]))
    for flag, heading in FLAGS.items():
        points = [Point(f"{c.paper}, {c.heading}", c.flags[flag], c.anchor) for c in cards if flag in c.flags]
        found += [Concern(heading, "bad" if flag in _GRAVE else "doubt", points)] * (flag != "edited")
    found += [
        Concern("Retracted or doubted papers", "bad", _retracted(status["dois"], labels)),
        Concern("Unresolved conflicts", "bad", _conflicts(status, labels)),
        Concern("Gaps", "doubt", _gaps(record, status, labels)),
    ]
    return sorted((concern for concern in found if concern.points), key=lambda concern: concern.tone != "bad")


def _named(ref: str, labels: Labels) -> str:
    label = labels.get(ref) or next((label for label in labels.values() if label.doi == ref), None)
    return ref if label is None or label.name == ref else f"{label.name} ({ref})"


def _retracted(dois: Row, labels: Labels) -> list[Point]:
    lists = {
        "Retracted.": dict.fromkeys(
            [*dois["retracted"], *(one.doi or ref for ref, one in labels.items() if one.is_retracted)]
        ),
        "Under an expression of concern.": dois["expression_of_concern"],
        "This DOI is not registered.": dois["not_found"],
    }
    return [Point(_named(ref, labels), text) for text, refs in lists.items() for ref in refs]


def _conflicts(status: Row, labels: Labels) -> list[Point]:
    return [
        Point(
            _named(conflict["paper_ref"], labels),
            f"The reviewers disagree at {STAGE_NAMES[conflict['stage']]}.",
            "agreement",
        )
        for conflict in status["screening"]["unsettled_conflicts"]
    ] + [
        Point(_named(conflict["paper_ref"], labels), f"A merge left {conflict['kind']} rows {conflict['ids']} at odds.")
        for conflict in status["merge_conflicts"]
    ]


def _gaps(record: Row, status: Row, labels: Labels) -> list[Point]:
    counts, bias, missing = record["prisma"], status["risk_of_bias"], status["protocol"]["missing_required"]
    late = dict.fromkeys(change["field"] for change in record["amendments"] if change["after_screening_began"])
    unchecked = status["dois"]["included_dois_unchecked"] + len(status["dois"]["retraction_unknown"])
    general = {
        ("protocol", f"The protocol lacks: {', '.join(missing).replace('_', ' ')}."): missing,
        ("protocol", f"Amended after screening began: {', '.join(late).replace('_', ' ')}."): late,
        ("searches", "No search is logged."): not counts["searches_recorded"],
        ("searches", "No deduplication is recorded."): not counts["dedup_recorded"],
        ("prisma", f"{counts['records_awaiting_screening']} record(s) await screening."): counts["reviewer_used"]
        and counts["records_awaiting_screening"],
        ("prisma", f"{len(counts['full_text_pending_papers'])} report(s) await a full-text decision."): counts[
            "full_text_pending_papers"
        ],
        **{("prisma", text): True for text in (*counts["warnings"], *counts["invariant_errors"])},
        **{
            ("agreement", f"One reviewer alone screened at {STAGE_NAMES[stage]}."): True
            for stage in status["screening"]["single_reviewer_stages"]
        },
        ("dois", f"{unchecked} DOI(s) have not been checked for retraction."): unchecked,
    }
    by_paper = {
        "Included, with no evidence row.": status["extraction"]["included_without_rows"],
        "Included, with no risk-of-bias judgement.": bias["included_without_rob"] * bias["planned"],
        "Its risk-of-bias assessment is incomplete.": bias["incomplete"],
        "It has evidence rows, but is not included.": status["extraction"]["not_included"],
        "It has bias judgements, but is not included.": bias["not_included"],
        "Included by another reviewer, but never decided by the one who is counted.": status["screening"][
            "included_by_others_only"
        ],
    }
    return [
        *(Point("", text, anchor) for (anchor, text), holds in general.items() if holds),
        *(Point(_named(ref, labels), text) for text, refs in by_paper.items() for ref in refs),
    ]
