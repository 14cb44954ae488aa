"""What a person should look at first."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from citeproof.formats.analysis_text import analysis_name
from citeproof.formats.labels import STAGE_NAMES, Labels
from citeproof.formats.report.cards import TOPICS, FindingCard, Tone
from citeproof.formats.wording import ReaderWording, Wording, is_internal
from citeproof.model.exports import AuditRecord
from citeproof.model.history import FileProblem
from citeproof.model.prisma import PrismaCounts
from citeproof.model.status import DoiStatusCounts, Summary
from citeproof.model.synthesis import Syntheses

_GRAVE_TOPICS = ("not_found", "broken", "corrected", "extra_not_found", "conflict", "numbers", "unsupported")


class Point(NamedTuple):
    """One thing to look at. `anchor` is the id of the element that shows it, if any does."""

    subject: str
    text: str
    anchor: str = ""


class Concern(NamedTuple):
    """The points under one heading."""

    heading: str
    tone: Tone
    points: list[Point]


def concerns(
    record: AuditRecord,
    status: Summary,
    edits: Sequence[FileProblem],
    cards: Sequence[FindingCard],
    labels: Labels,
    limits: Sequence[str],
    syntheses: Syntheses | None = None,
    words: Wording | None = None,
) -> list[Concern]:
    """Collect all that needs a human eye, the grave things first. `limits` say what this report could not check."""
    words = words or ReaderWording(labels)
    gaps = _gaps_of_review(record, status, words) + _gaps_of_papers(status, labels, words)
    found = [
        Concern("Edits outside CiteProof", "bad", _edits(edits, cards, words)),
        Concern("Limits of this report", "doubt", [Point("", words.message(limit)) for limit in limits]),
        *_card_concerns(cards),
        Concern("Retracted or doubted papers", "bad", _retracted(status["dois"], labels, words)),
        Concern("Unresolved conflicts", "bad", _conflicts(status, labels, words)),
        Concern("Analyses", "doubt", _of_analyses(syntheses, words) if syntheses else []),
        Concern("Gaps", "doubt", gaps),
    ]
    with_points = [concern for concern in found if concern.points]
    return sorted(with_points, key=lambda concern: concern.tone != "bad")


def _edits(edits: Sequence[FileProblem], cards: Sequence[FindingCard], words: Wording) -> list[Point]:
    anchors = {(card.kind, card.id): card.anchor for card in cards}
    points = []
    for edit in edits:
        anchor = anchors.get((edit["kind"], edit["id"] or 0), "")
        points.append(Point(words.paper(edit["paper_ref"] or ""), words.edit(edit["note"]), anchor))
    return points


def _card_concerns(cards: Sequence[FindingCard]) -> list[Concern]:
    found = []
    for topic, heading in TOPICS.items():
        if topic == "edited":
            continue  # These rows are listed with every other edit.
        listed = [card for card in cards if topic in card.topics]
        points = [Point(f"{card.paper}, {card.heading}", card.topics[topic], card.anchor) for card in listed]
        found.append(Concern(heading, "bad" if topic in _GRAVE_TOPICS else "doubt", points))
    return found


def _of_analyses(syntheses: Syntheses, words: Wording) -> list[Point]:
    points = [Point("", words.message(warning), "analyses") for warning in syntheses["warnings"]]
    for analysis in syntheses["analyses"]:
        if count := len(analysis["warnings"]):
            points.append(
                Point(analysis_name(analysis), f"{count} warning(s).", f"analysis-{analysis['synthesis_id']}")
            )
    return points


def _about_papers(refs: Iterable[str], text: str, labels: Labels, words: Wording) -> list[Point]:
    return [Point(_name(ref, labels, words), text) for ref in refs]


def _name(ref: str, labels: Labels, words: Wording) -> str:
    """Return a paper's label with its reference or its DOI."""
    if is_internal(ref):
        return words.paper(ref)
    label = labels.get(ref) or next((label for label in labels.values() if label.doi == ref), None)
    return ref if label is None or label.name == ref else f"{label.name} ({ref})"


def _retracted(dois: DoiStatusCounts, labels: Labels, words: Wording) -> list[Point]:
    labelled = [label.doi or ref for ref, label in labels.items() if label.is_retracted]
    return [
        *_about_papers(dict.fromkeys(dois["retracted"] + labelled), "Retracted.", labels, words),
        *_about_papers(dois["expression_of_concern"], "Under an expression of concern.", labels, words),
        *_about_papers(dois["not_found"], "This DOI is not registered.", labels, words),
    ]


def _conflicts(status: Summary, labels: Labels, words: Wording) -> list[Point]:
    points = []
    for conflict in status["screening"]["unsettled_conflicts"]:
        text = f"The reviewers disagree at {STAGE_NAMES[conflict['stage']]}."
        points.append(Point(_name(conflict["paper_ref"], labels, words), text, "agreement"))
    for clash in status["merge_conflicts"]:
        text = f"A merge left {words.code(clash['kind'])} rows {', '.join(map(str, clash['ids']))} at odds."
        points.append(Point(_name(clash["paper_ref"], labels, words), text))
    return points


def _gaps_of_review(record: AuditRecord, status: Summary, words: Wording) -> list[Point]:
    points = []
    if missing := status["protocol"]["missing_required"]:
        points.append(Point("", f"The protocol lacks: {_list_fields(missing, words)}.", "protocol"))
    if late := [change["field"] for change in record["amendments"] if change["after_screening_began"]]:
        points.append(Point("", f"Amended after screening began: {_list_fields(late, words)}.", "protocol"))
    points += _gaps_of_flow(record["prisma"], words)
    for stage in status["screening"]["single_reviewer_stages"]:
        points.append(Point("", f"One reviewer alone screened at {STAGE_NAMES[stage]}.", "agreement"))
    dois = status["dois"]
    if unchecked := dois["included_dois_unchecked"] + len(dois["retraction_unknown"]):
        points.append(Point("", f"{unchecked} DOI(s) have not been checked for retraction.", "dois"))
    return points


def _list_fields(fields: Iterable[str], words: Wording) -> str:
    return ", ".join(map(words.field, dict.fromkeys(fields)))


def _gaps_of_flow(counts: PrismaCounts, words: Wording) -> list[Point]:
    points = []
    if not counts["searches_recorded"]:
        points.append(Point("", "No search is logged.", "searches"))
    if not counts["dedup_recorded"]:
        points.append(Point("", "No deduplication is recorded.", "searches"))
    if counts["reviewer_used"] and counts["records_awaiting_screening"]:
        points.append(Point("", f"{counts['records_awaiting_screening']} record(s) await screening.", "prisma"))
    if pending := counts["full_text_pending_papers"]:
        points.append(Point("", f"{len(pending)} report(s) await a full-text decision.", "prisma"))
    for text in dict.fromkeys(counts["warnings"] + counts["invariant_errors"]):
        points.append(Point("", words.message(text), "prisma"))
    return points


def _gaps_of_papers(status: Summary, labels: Labels, words: Wording) -> list[Point]:
    extraction = status["extraction"]
    bias = status["risk_of_bias"]
    unassessed = bias["included_without_rob"] if bias["planned"] else []
    overlooked = status["screening"]["included_by_others_only"]
    without_doi = status["dois"]["included_without_doi"]
    # Before any screening, the cards and the analyses count every paper as included.
    is_unscreened = not status["screening_reviewers"]
    with_rows = [] if is_unscreened else extraction["not_included"]
    with_judgements = [] if is_unscreened else bias["not_included"]
    points = []
    if is_unscreened and (extraction["rows"] or bias["papers_assessed"]):
        points.append(Point("", "No screening is recorded, so every paper with a row counts as included.", "prisma"))
    return [
        *points,
        *_about_papers(extraction["included_without_rows"], "Included, with no evidence row.", labels, words),
        *_about_papers(unassessed, "Included, with no risk-of-bias judgement.", labels, words),
        *_about_papers(bias["incomplete"], "Its risk-of-bias assessment is incomplete.", labels, words),
        *_about_papers(with_rows, "It has evidence rows, but is not included.", labels, words),
        *_about_papers(with_judgements, "It has bias judgements, but is not included.", labels, words),
        *_about_papers(
            overlooked, "Included by another reviewer, but never decided by the one who is counted.", labels, words
        ),
        *_about_papers(without_doi, "Included, with no known DOI, so not checked for retraction.", labels, words),
    ]
