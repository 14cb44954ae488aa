"""Decide which PRISMA counts a draft states, and compare them with the recorded ones."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from citeproof.rules.manuscript.count_syntax import NOUN, Statement, find_statements
from citeproof.rules.prisma import Flow
from citeproof_shared.folding import normalize_name

_Field = Literal[
    "records_identified",
    "duplicates_removed",
    "records_after_dedup",
    "records_screened",
    "excluded_title_abstract",
    "full_text_requested",
    "full_text_unavailable",
    "full_text_assessed",
    "excluded_full_text",
    "studies_included",
    "reports_included",
]

_SUBJECT_LOOKBACK = 60
"""How many characters before a number are searched for `we included`."""
_STEM_LENGTH = 6

_SEARCH_VERBS = ("identified", "yielded", "returned", "retrieved", "found")
_ASSESSMENT_VERBS = ("screened", "assessed", "reviewed", "read", "evaluated", "examined", "checked")

_NOT_A_COUNT = re.compile(r"\b(?:phase|grade|stage|type|class|aged?|under|over|than|table|figure|between \d+ and) $")
_ANY_NOUN = re.compile(rf"{NOUN}\b|duplicat")
_OPENS_A_CLAUSE = re.compile(r"(?:[,;:(]|\b(?:and|but|which|these|them|while|whereas|only|further|remaining)) ?$")
_WE_DID = re.compile(r"\bwe (?!.*\b(?:patients|participants|people)\b).*(?:ed|retrieve|obtain) $")
_NOT_DUPLICATES = re.compile("(?:de-?|non-?|un)duplicat")
_AFTER_DEDUPLICATION = re.compile(r"\b(?:after|following|once)\b.{0,30}duplicat")
_FULL_TEXT = re.compile(r"full.?text|in full|for eligibility")
_STAGE = re.compile(rf"(?P<full_text>{_FULL_TEXT.pattern})|title|abstract")
_OTHER_SET_OF_STUDIES = re.compile(
    r"""
    meta-?analys|subgroup|sensitivity|(?<!and\ )quantitative|pool|comparison|(?:this|that|the)\ analysis  # A subset
    |\b(?:each|their\ (?:review|study)|previous|earlier)\b                                                # Another's
    """,
    re.VERBOSE,
)
_OUR_REVIEW_INCLUDED = re.compile(
    r"""
    \b(?:we|(?:this|our|the(?:\ present|\ final)?)(?:\ systematic)?\ review)  # this systematic review
    (?:\ \w+ly)?\ include[ds]                                                 # finally included
    """,
    re.VERBOSE,
)
_AND_WE_INCLUDED = re.compile(r"^\W*we (?:screened|assessed|identified)\b(?!.*\b(?:which|that)\b).* and included $")
_OUR_REVIEW_OF = re.compile(r"\b(?:this|our|the present)(?: systematic)? review of $")
_REPORTS_OF_STUDIES = re.compile(
    r"(?:stud(?:y|ies)|trials?|rcts?)(?: \(|,? (?:(?:described|reported|published) )?in )$"
)
_INCLUSION = re.compile(r"\b(?:(?:we|review|were) (?:\w+ly )?include[ds]|for inclusion|inclusion criteria)")
_END_OR_IN_THIS_REVIEW = re.compile(r"$|\)| in (?:the|this|our) ")


@dataclass(frozen=True)
class StatedCount:
    """A count as the draft reports it, beside the recorded one."""

    field: str
    reported: int
    recorded: int
    matches: bool
    snippet: str


def stated_counts(draft: str, flow: Flow) -> Iterator[StatedCount]:
    """Yield each count that the draft states. One that matches no recorded value is set beside the likeliest."""
    for reported, statement, snippet in find_statements(draft):
        readings = [
            StatedCount(field, reported, recorded, reported == recorded, snippet)
            for field, recorded in recorded_counts(statement, flow)
        ]
        if readings:
            yield next((reading for reading in readings if reading.matches), readings[0])


def recorded_counts(statement: Statement, flow: Flow) -> list[tuple[str, int]]:
    """Return each recorded count that a number may state, with its field. The likeliest is first."""
    return [(field, value) for field in _fields(statement, flow) for value in _recorded_values(field, statement, flow)]


def _fields(statement: Statement, flow: Flow) -> list[_Field]:
    """Return what the number may be a count of, the likeliest first, or nothing if it may be something else."""
    thing = statement.thing
    verb = statement.verb
    if not _may_be_a_count(statement):
        return []
    if "duplicat" in thing and not _NOT_DUPLICATES.search(thing):
        return ["duplicates_removed"]
    if re.search("report|article|paper|publication", thing) and _REPORTS_OF_STUDIES.search(statement.before):
        return ["reports_included"] if _tells_of_inclusion(statement) else []
    if _is_about_inclusion(statement):
        return _included_fields(statement, flow)
    if verb in ("excluded", "removed", "discarded") or verb.endswith("irrelevant"):
        return _excluded_fields(statement)
    if verb.startswith(("not", "unavailable", "unobtainable")):
        return ["full_text_unavailable"]
    if verb == "sought" or statement.before.endswith(("sought the full text of ", "sought the full texts of ")):
        return ["full_text_requested"]
    if _FULL_TEXT.search(f"{thing} {statement.rest}"):
        return _full_text_fields(verb)
    if verb == "screened":
        return ["records_screened"]
    if _is_after_deduplication(statement):
        return ["records_after_dedup", "records_screened"]
    return _identified_fields(statement)


def _may_be_a_count(statement: Statement) -> bool:
    """Return whether the number has a noun, or opens a clause after one: `325 records, of which 277 ...`."""
    if _NOT_A_COUNT.search(statement.before):
        return False
    if statement.thing:
        return True
    if statement.verb in ("excluded", "discarded", "not retrieve", "not obtain") and _WE_DID.search(statement.before):
        return True
    return bool(_ANY_NOUN.search(statement.before) and _OPENS_A_CLAUSE.search(statement.before))


def _tells_of_inclusion(statement: Statement) -> bool:
    sentence = f"{statement.before} {statement.after.split(', and ')[0]}"
    return bool(_INCLUSION.search(sentence)) and not _OTHER_SET_OF_STUDIES.search(sentence)


def _is_about_inclusion(statement: Statement) -> bool:
    if _OUR_REVIEW_OF.search(statement.before):
        return True
    if statement.verb in ("left", "leaving") and re.search("stud|trial|rct", statement.thing):
        return _tells_of_inclusion(statement)
    if statement.verb:
        return statement.verb.startswith(("include", "met", "fulfilled", "satisfied")) or statement.verb.endswith(
            "eligible"
        )
    return bool(re.search(r"\bincluded\b", statement.thing))


def _included_fields(statement: Statement, flow: Flow) -> list[_Field]:
    if not _counts_whole_review(statement):
        return []
    if "report" in statement.thing:
        return ["reports_included"]
    has_companion_reports = flow.reports_included != flow.studies_included
    if has_companion_reports and re.search("article|paper|publication", statement.thing):
        return ["reports_included"]
    return ["studies_included"]


def _counts_whole_review(statement: Statement) -> bool:
    """Return whether the number is of all that this review includes.

    It is not in "three studies included children", "five were included in the meta-analysis" or another review's count.
    """
    if _OTHER_SET_OF_STUDIES.search(statement.rest):
        return False
    if _OUR_REVIEW_OF.search(statement.before):
        return True
    if not statement.verb:
        return statement.before.endswith(("the ", "all ", "of "))  # "three included studies" are only some of them.
    if statement.is_passive or not statement.verb.startswith("include"):
        return True
    if _OUR_REVIEW_INCLUDED.search(statement.before[-_SUBJECT_LOOKBACK:]) or _AND_WE_INCLUDED.search(statement.before):
        return True
    has_other_subject = statement.before.endswith(("included ", "includes ", "total of "))
    return not has_other_subject and bool(_END_OR_IN_THIS_REVIEW.match(statement.rest))


def _excluded_fields(statement: Statement) -> list[_Field]:
    if "duplicat" in statement.rest and "after" not in statement.rest:
        return ["duplicates_removed"]
    if statement.verb == "removed" or _OTHER_SET_OF_STUDIES.search(statement.rest):
        return []

    # The stage is the first that the number's own clause names, or else the last that was named before it.
    stage = _STAGE.search(f"{statement.thing} {statement.rest}")
    earlier_stages = list(_STAGE.finditer(statement.before))
    if not stage and earlier_stages:
        stage = earlier_stages[-1]
    if stage:
        return ["excluded_full_text"] if stage["full_text"] else ["excluded_title_abstract"]
    if "report" in statement.thing:
        return ["excluded_full_text"]
    return ["excluded_title_abstract", "excluded_full_text"]


def _full_text_fields(verb: str) -> list[_Field]:
    if verb in (*_ASSESSMENT_VERBS, "underwent"):
        return ["full_text_assessed"]
    if verb == "retrieved":
        return ["full_text_requested", "full_text_assessed"]
    return []


def _is_after_deduplication(statement: Statement) -> bool:
    if statement.verb.startswith("after") or re.search("unique|duplicated", statement.thing):
        return True
    return statement.verb in ("remained", "leaving", "left") and "duplicat" in statement.before + statement.rest


def _identified_fields(statement: Statement) -> list[_Field]:
    context = statement.before + statement.rest
    is_about_search = re.search("record|citation|hits", statement.thing) or re.search("search|database", context)
    if statement.verb not in _SEARCH_VERBS or not is_about_search:
        return []
    if _AFTER_DEDUPLICATION.search(context):
        return ["records_after_dedup"]
    if re.search("eligible|ongoing", statement.thing) or "criteria" in statement.rest:
        return []
    return ["records_identified"]


def _recorded_values(field: _Field, statement: Statement, flow: Flow) -> list[int]:
    """Return the recorded values that would be right: the count, or the part of it that the statement names."""
    totals = _totals(field, flow)
    if field == "records_identified":
        return _with_hits_of_sources(totals, statement, flow)
    if field == "excluded_full_text":
        return totals + _counts_of_named_reasons(flow.main.reasons, statement)
    if field == "excluded_title_abstract":
        return totals + _counts_of_named_reasons(flow.main.title_abstract_reasons, statement)
    return totals


def _totals(field: _Field, flow: Flow) -> list[int]:
    """Return the count. If both columns of the diagram have one, return each and their sum."""
    main = flow.main
    other = flow.other
    counted_once: dict[_Field, int] = {
        "duplicates_removed": flow.removals.duplicates_removed,
        "records_after_dedup": flow.after_dedup,
        "records_screened": main.screened,
        "excluded_title_abstract": main.excluded_title_abstract,
        "studies_included": flow.studies_included,
        "reports_included": flow.reports_included,
    }
    if field in counted_once:
        return [counted_once[field]]

    counted_by_column: dict[_Field, tuple[int, int]] = {
        "records_identified": (main.identified, other.identified),
        "full_text_requested": (main.sought, other.sought),
        "full_text_unavailable": (main.not_retrieved, other.not_retrieved),
        "full_text_assessed": (main.assessed, other.assessed),
        "excluded_full_text": (main.excluded, other.excluded),
    }
    in_main, in_other = counted_by_column[field]
    if flow.has_other_methods:
        return [in_main, in_other, in_main + in_other]
    return [in_main]


def _with_hits_of_sources(totals: list[int], statement: Statement, flow: Flow) -> list[int]:
    """Add the hits of the sources, or kinds of source, that the statement names. A single source is the likeliest."""
    # Only the words since the number before count: "PubMed gave 300 records and Embase 112".
    context = re.split(r"\d", statement.before)[-1] + statement.rest
    hits_by_source = flow.main.by_source() | flow.other.by_source()
    named_hits = [hits for source, hits in hits_by_source.items() if normalize_name(source) in context]
    if len(named_hits) == 1:
        return named_hits + totals

    subtotal = sum(named_hits)
    if not subtotal:
        for kind in ("database", "register"):
            if kind in context:
                subtotal += sum(flow.main.by_source(kind).values())
    return [*totals, subtotal] if subtotal else totals


def _counts_of_named_reasons(reasons: dict[str, int], statement: Statement) -> list[int]:
    """Return the counts of the reasons for exclusion that share the most words with the statement, if any do."""
    stated_stems = _stems(statement.rest)
    shared_stems = {reason: len(_stems(reason) & stated_stems) for reason in reasons}
    most = max(shared_stems.values(), default=0)
    if not most:
        return []
    return [count for reason, count in reasons.items() if shared_stems[reason] == most]


def _stems(text: str) -> set[str]:
    """Return the beginning of each word of four letters or more."""
    words = re.findall(r"[^\W\d]{4,}", normalize_name(text))
    return {word[:_STEM_LENGTH] for word in words}
