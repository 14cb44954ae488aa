"""What a check says of each place in a draft. The page and the Word comments both show these remarks."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from citeproof.model.draft_check import (
    CAUTION_TEXTS,
    Caution,
    CheckedNumber,
    CheckedQuotation,
    DraftPlace,
    ManuscriptCheck,
    NumberSource,
    PaperSource,
)

Subject = Literal["number", "quotation", "citation", "sentence"]


class Topic(NamedTuple):
    """A kind of remark. Its sign tells it from the others without colour."""

    tone: Literal["good", "doubt", "bad", "plain"]
    sign: str
    name: str
    heading: str = ""
    """The heading of its list in the summary. Only a problem has one."""


DIFFERS = Topic("bad", "✕", "Differs", "Numbers that differ")
QUOTATION_DIFFERS = Topic("bad", "✕", "Quotation differs", "Quotations that differ")
RETRACTED = Topic("bad", "✕", "Retracted", "Retracted papers")
SECOND_HAND = Topic("doubt", "!", "Second-hand", "Second-hand numbers")
WITH_CAUTION = Topic("doubt", "!", "Matched, with a caution", "Matched, but look at the source")
QUOTATION_IN_DOUBT = Topic("doubt", "?", "Check the quotation", "Quotations to look at")
NOT_CONFIRMED = Topic("doubt", "?", "Not confirmed", "Numbers that were looked for and not confirmed")
NOT_FOLLOWED = Topic("doubt", "?", "Not followed", "Citations that could not be followed")
IN_RETRACTED_PAPER = Topic("doubt", "!", "Matched in a retracted paper")
CAUTION_REPEATED = Topic("doubt", "!", "Matched, with a caution")
NOT_COMPARED = Topic("plain", "○", "Not compared")
OFFERED = Topic("plain", "¶", "Closest passage")
MATCHED = Topic("good", "✓", "Matched")
QUOTATION_MATCHED = Topic("good", "✓", "Quotation found")
_PROBLEMS = (
    DIFFERS,
    QUOTATION_DIFFERS,
    RETRACTED,
    SECOND_HAND,
    WITH_CAUTION,
    QUOTATION_IN_DOUBT,
    NOT_CONFIRMED,
    NOT_FOLLOWED,
)
"""The worst come first."""

_NO_NEW_PROBLEM: set[Caution] = {"paper_retracted", "citation_carried"}
_MOST_WORDS_OF_A_LABEL = 5
"""A cell such as `Smith et al. 2020 [4]` names a study, and claims nothing."""
_LONGEST_EXCERPT = 300
_KINDS_NAMED = {"cell": " (table)", "footnote": " (footnote)", "caption": " (caption)"}
_RETRACTED_BY = {"zotero": "Zotero marks", "doi_check": "A DOI check found"}
_OFFERED_NOTE = "The sentence has no number to compare. This passage is only the most similar one: read it and judge."


@dataclass(frozen=True)
class Remark:
    """One thing that is said of a stretch of the draft."""

    subject: Subject
    topic: Topic
    place: DraftPlace
    title: str
    """The number, the quoted words, or the name of the cited work."""
    note: str
    sentence: str = ""
    source: NumberSource | None = None
    details: Sequence[str] = ()
    anchor: str = ""
    """Its id in the page."""

    @property
    def is_problem(self) -> bool:
        """Whether the author should look at it."""
        return bool(self.topic.heading)

    @property
    def paper(self) -> PaperSource | None:
        """The source, if it is a place in a cited paper."""
        return self.source if self.source and self.source["kind"] == "library" else None

    @property
    def where(self) -> str:
        """Its place in words."""
        return place_in_words(self.place)


@dataclass(frozen=True)
class Problem:
    """A remark that needs attention, with the next ones of its sentence that say the same."""

    remarks: list[Remark]

    @property
    def first(self) -> Remark:
        """The remark that speaks for all."""
        return self.remarks[0]

    @property
    def title(self) -> str:
        """All that it is about, such as `0.71; 1.25`."""
        return "; ".join(remark.title for remark in self.remarks)


def place_in_words(place: DraftPlace) -> str:
    """Return where a stretch of the draft stands, such as `Paragraph 4 (table)`."""
    return f"Paragraph {place['paragraph']}{_KINDS_NAMED.get(place['paragraph_kind'], '')}"


def excerpt(text: str) -> str:
    """Return a text on one line, cut short if it is long."""
    return textwrap.shorten(text, _LONGEST_EXCERPT, placeholder=" …")


def remarks_of(check: ManuscriptCheck) -> list[Remark]:
    """Return all remarks in the draft's order, each with its anchor."""
    remarks = [
        *_of_numbers(check["numbers"]),
        *map(_of_quotation, check["quotations"]),
        *_of_citations(check),
        *_of_sentences(check),
    ]
    remarks.sort(key=lambda remark: (remark.place["paragraph_index"], remark.place["end"]))
    return [replace(remark, anchor=f"remark-{number}") for number, remark in enumerate(remarks, 1)]


def problems_of(remarks: Sequence[Remark]) -> list[Problem]:
    """Return the problems, the worst topic first. Within a topic they keep the draft's order."""
    problems: dict[object, Problem] = {}
    for topic in _PROBLEMS:
        for remark in remarks:
            if remark.topic == topic:
                said = (topic, remark.place["paragraph_index"], remark.sentence, remark.note)
                key = said if remark.subject == "number" else remark.anchor
                problems.setdefault(key, Problem([])).remarks.append(remark)
    return list(problems.values())


def _of_numbers(numbers: Sequence[CheckedNumber]) -> Iterator[Remark]:
    """Yield a remark on each number. A flagged entry or analysis is one problem, however many numbers rest on it."""
    flagged_rows = set()
    for number in numbers:
        topic = _topic_of_number(number)
        source = number["source"]
        is_only_flagged = topic == WITH_CAUTION and set(number["cautions"]) - _NO_NEW_PROBLEM == {"entry_flagged"}
        if is_only_flagged and source and source["kind"] == "record":
            row = (source["fact_kind"], source["row_kind"], source["row_id"])
            if row in flagged_rows:
                topic = CAUTION_REPEATED
            flagged_rows.add(row)
        yield Remark("number", topic, number, number["text"], number["note"], number["sentence"], source)


def _topic_of_number(number: CheckedNumber) -> Topic:
    cautions = set(number["cautions"])
    if number["status"] == "differs":
        return DIFFERS
    if number["status"] == "unknown":
        return NOT_COMPARED if number["reason"] in ("no_citation", "citation_not_followed") else NOT_CONFIRMED
    if "second_hand" in cautions:
        return SECOND_HAND
    if cautions - _NO_NEW_PROBLEM:
        return WITH_CAUTION
    return IN_RETRACTED_PAPER if "paper_retracted" in cautions else MATCHED


def _of_quotation(quotation: CheckedQuotation) -> Remark:
    if quotation["status"] == "differs":
        topic = QUOTATION_DIFFERS
    elif quotation["status"] == "unknown" or quotation["warnings"]:
        topic = QUOTATION_IN_DOUBT
    else:
        topic = QUOTATION_MATCHED
    return Remark(
        "quotation",
        topic,
        quotation,
        f"“{quotation['text']}”",
        quotation["note"],
        source=quotation["source"],
        details=quotation["warnings"],
    )


def _of_citations(check: ManuscriptCheck) -> Iterator[Remark]:
    for paper in check["retracted"]:
        note = f"{_RETRACTED_BY[paper['known_from']]} this paper as retracted: {paper['title'] or paper['doi']}"
        yield Remark("citation", RETRACTED, paper, paper["citation"], note)
    for citation in check["citations_not_followed"]:
        # Without a library none is followed, and one warning says so.
        if citation["reason"] != "no_library":
            note = citation["note"]
            if citation["times_cited"] > 1:
                note += f" It is cited {citation['times_cited']} times."
            yield Remark("citation", NOT_FOLLOWED, citation, citation["citation"], note, details=citation["candidates"])


def _of_sentences(check: ManuscriptCheck) -> Iterator[Remark]:
    """Yield the offered passages, except for a table's labels and where a quotation shows the paper's words."""
    quoted = {
        (quotation["paragraph_index"], quotation["end"], quotation["source"]["citation"])
        for quotation in check["quotations"]
        if quotation["source"]
    }
    for offered in check["passages"]:
        source = offered["source"]
        ends = range(offered["start"], offered["end"] + 1)
        is_quoted = any((offered["paragraph_index"], end, source["citation"]) in quoted for end in ends)
        is_label = offered["paragraph_kind"] == "cell" and len(offered["text"].split()) <= _MOST_WORDS_OF_A_LABEL
        if not is_quoted and not is_label:
            cautions = [CAUTION_TEXTS[caution] for caution in offered["cautions"]]
            yield Remark(
                "sentence", OFFERED, offered, source["citation"], _OFFERED_NOTE, offered["text"], source, cautions
            )
