"""Find the PRISMA counts that a draft states, and compare them with the recorded ones."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from citeproof.rules.prisma import Flow
from citeproof.rules.quotes.numerals import IN_WORDS, value_of_words
from citeproof_shared.folding import normalize_name

_SNIPPET, _WINDOW = 30, 160
_NUMBER = re.compile(
    r"(?<![\w.,/–-])(?P<digits>[1-9]\d{0,2}(?:[, \xa0\u2009\u202f]\d{3}){1,2}|\d{1,9})(?![\w%/–-]|[.,]\d)"
    rf"|{IN_WORDS.pattern}",
    re.IGNORECASE,
)
_NOUN = (
    r"(?:titles?(?: and | or |/)abstracts?|records?|citations?|references?|results|hits|titles|abstracts|articles?"
    r"|papers?|publications?|reports?|stud(?:y|ies)|trials?|rcts?|duplicates?|full.texts?)"
)
_NOT_A_MODIFIER = r"(?!(?:of|and|or|in|on|to|for|from|with|were|was|the|by|at|reviewers?|authors?|databases?)\b)"
_THING = rf"(?P<thing>(?:{_NOT_A_MODIFIER}[a-z-]+ ){{0,3}}{_NOUN})\b"
_VERB = (
    r"(?P<verb>not (?:be )?(?:retrieved|obtained)|unavailable|identified|yielded|returned|retrieved|found|screened"
    r"|sought|assessed|reviewed|read|evaluated|examined|excluded|include[ds]|remained|leaving|remov(?:ed|ing|al of)"
    r"|met (?:all |the |our ){0,2}(?:inclusion|eligibility) criteria|after (?:de-?duplication|duplicate\w* \w+))\b"
)
_PASSIVE = r"(?:(?:that|which) )?(?P<passive>(?:were|was|are|ha[sd] been|have been|could) )?(?:(?:\w+ly|then) )?"
_ASIDE = r"(?:(?:\([^()]{1,40}\)|(?:involving|comprising|including|totall?ing|with) [^;]{1,60}?),? (?=were ))?"
_AFTER = re.compile(rf" (?!included (?:\w+ )?{_NOUN}\b)(?:{_THING},? {_ASIDE})?{_PASSIVE}{_VERB}")
_THING_AFTER = re.compile(rf"(?: {_THING})?")
_VERB_BEFORE = re.compile(rf"\b{_VERB} (?:a total of |a further )?$")
_LABEL_BEFORE = re.compile(
    rf"{_THING} {_PASSIVE}{_VERB}(?P<rest>[^\d.;|=:]{{0,60}}?)(?:\( ?n ?= ?|: (?:n ?= ?)?|\| )$",
)
_DUPLICATES_BEFORE = re.compile(r"(?<!after )\bduplicates?(?: records)? \( ?n ?= ?$")
_NOT_A_COUNT = re.compile(r"\b(?:phase|grade|stage|type|class|aged?|under|over|than|table|figure|between \d+ and) $")
_OPENS_A_CLAUSE = re.compile(r"(?:[,;:(]|\b(?:and|but|which|these|them|while|whereas|only|further|remaining)) ?$")
_NO_OBJECT = re.compile(r"$|\W{2}|[^ ]| (?:in|from|through|via|by|at|for|after|during|on|as|because|due|and|were)\b")
_SENTENCE_END = re.compile(r"[.!?](?: |$)|\n")
_CLAUSE_END = re.compile(r"[,;]|\d| and (?!abstract)")
_FULL_TEXT = re.compile(r"full.?text|in full|for eligibility")
_STAGE = re.compile(rf"({_FULL_TEXT.pattern})|title|abstract")
_SUBSET = re.compile(
    r"meta-?analys|subgroup|sensitivity|(?<!and )quantitative|pool|comparison|(?:this|that|the) analysis"
    r"|\b(?:each|their (?:review|study)|previous|earlier)\b"
)
_OUR_REVIEW = re.compile(r"\b(?:we|(?:this|our|the(?: present| final)?)(?: systematic)? review)(?: \w+ly)? include[ds]")
_DEDUPLICATION = re.compile(r"duplicat")


@dataclass(frozen=True)
class StatedCount:
    field: str
    reported: int
    recorded: int
    matches: bool
    snippet: str


@dataclass(frozen=True)
class _Statement:
    """A number with the words around it, in lower case."""

    thing: str
    verb: str
    is_passive: bool
    lead: str
    """The sentence up to the number."""
    rest: str
    """What follows the noun and the verb in their clause."""


def stated_counts(draft: str, flow: Flow) -> Iterator[StatedCount]:
    for match in _NUMBER.finditer(draft):
        start, end = match.span()
        lead = _SENTENCE_END.split(_plain(draft[max(start - _WINDOW, 0) : start]))[-1]
        following = _SENTENCE_END.split(_plain(draft[end : end + _WINDOW]))[0]
        reported = int(re.sub(r"\D", "", match["digits"])) if match["digits"] else value_of_words(match[0])
        statement, length = _read(lead, following)
        if readings := [reading for field in _fields(statement, flow) for reading in _readings(field, statement, flow)]:
            field, recorded = next((reading for reading in readings if reading[1] == reported), readings[0])
            snippet = " ".join(draft[max(start - _SNIPPET, 0) : end + length + _SNIPPET].split())
            yield StatedCount(field, reported, recorded, reported == recorded, snippet)


def _plain(text: str) -> str:
    """Without emphasis. A line break stays only where a paragraph, a list item or a table row starts."""
    text = re.sub(r"\n(?=\s*\n|\s*(?:[-*|#]) )", "\0", text.lower())
    return re.sub(r"\s+", " ", re.sub(r"[*_]", "", text)).replace("\0", "\n")


def _read(lead: str, following: str) -> tuple[_Statement, int]:
    """The statement, and how much of `following` belongs to it."""

    def clause(text: str) -> str:
        return _CLAUSE_END.split(text)[0]

    if label := _LABEL_BEFORE.search(lead):
        return _Statement(label["thing"], label["verb"], True, lead, label["rest"]), 0
    if _DUPLICATES_BEFORE.search(lead):
        return _Statement("duplicates", "", True, lead, ""), 0
    if after := _AFTER.match(following):
        rest = clause(following[after.end() :])
        if not after["passive"] and " " not in after["verb"] and not _NO_OBJECT.match(rest):
            return _Statement("", "", False, lead, rest), 0  # The studies did it: "two studies excluded children".
        return _Statement(after["thing"] or "", after["verb"], bool(after["passive"]), lead, rest), after.end()
    named, verb = _THING_AFTER.match(following), _VERB_BEFORE.search(lead)
    thing, length = (named["thing"] or "", named.end()) if named else ("", 0)
    return _Statement(thing, verb["verb"] if verb and thing else "", False, lead, clause(following[length:])), length


def _fields(said: _Statement, flow: Flow) -> list[str]:
    """What the number may be a count of, the likeliest first. Nothing, if it may be something else altogether."""
    thing, verb, clause = said.thing, said.verb, f"{said.thing} {said.rest}"
    if _NOT_A_COUNT.search(said.lead):
        return []
    if _DEDUPLICATION.search(thing) and not re.search("(?:de-?|non-?|un)duplicat", thing):
        return ["duplicates_removed"]
    if not thing and not (re.search(rf"{_NOUN}\b|duplicat", said.lead) and _OPENS_A_CLAUSE.search(said.lead)):
        return []
    if verb.startswith(("include", "met")) or (not verb and re.search(r"\bincluded\b", thing)):
        return _included_fields(said, flow)
    if verb in ("excluded", "removed"):
        return _excluded_fields(said)
    if verb.startswith(("not", "unavailable")):
        return ["full_text_unavailable"]
    if verb == "sought":
        return ["full_text_requested"]
    if _FULL_TEXT.search(clause):
        if verb in ("screened", "assessed", "reviewed", "read", "evaluated", "examined"):
            return ["full_text_assessed"]
        return ["full_text_requested", "full_text_assessed"] if verb == "retrieved" else []
    if verb == "screened":
        return ["records_screened"]
    is_remainder = verb in ("remained", "leaving") and _DEDUPLICATION.search(said.lead + said.rest)
    if is_remainder or verb.startswith("after") or re.search("unique|duplicated", thing):
        return ["records_after_dedup", "records_screened"]
    is_of_search = re.search("record|citation|hits", thing) or re.search("search|database", said.lead + said.rest)
    if verb in ("identified", "yielded", "returned", "retrieved", "found") and is_of_search:
        if re.search(r"\b(?:after|following|once)\b.{0,30}duplicat", said.lead + said.rest):
            return ["records_after_dedup"]
        return [] if re.search("eligible|ongoing", thing) or "criteria" in said.rest else ["records_identified"]
    return []


def _included_fields(said: _Statement, flow: Flow) -> list[str]:
    """Not "three studies included children", "five were included in the meta-analysis" or another review's count."""
    is_whole_review = (
        said.is_passive
        or not said.verb.startswith("include")
        or _OUR_REVIEW.search(said.lead[-60:])
        or (
            not said.lead.endswith(("included ", "includes ", "total of "))
            and re.match(r"$|\)| in (?:the|this|our) ", said.rest)
        )
    )
    is_share = not said.verb and not said.lead.endswith(("the ", "all ", "of "))
    if not is_whole_review or is_share or _SUBSET.search(said.rest):
        return []
    counts_reports = "report" in said.thing or (
        flow.reports_included != flow.studies_included and re.search("article|paper|publication", said.thing)
    )
    return ["reports_included" if counts_reports else "studies_included"]


def _excluded_fields(said: _Statement) -> list[str]:
    if _DEDUPLICATION.search(said.rest) and "after" not in said.rest:
        return ["duplicates_removed"]
    if said.verb == "removed" or _SUBSET.search(said.rest):
        return []
    both = ["excluded_title_abstract", "excluded_full_text"]
    if own := _STAGE.search(f"{said.thing} {said.rest}"):
        return [both[bool(own[1])]]
    if earlier := _STAGE.findall(said.lead):
        return [both[bool(earlier[-1])]]
    return both[1:] if "report" in said.thing else both


def _readings(field: str, said: _Statement, flow: Flow) -> list[tuple[str, int]]:
    """The recorded values that would be right: the count, or the part of it that the statement names."""
    main, other = flow.main, flow.other
    by_column = {
        "records_identified": (main.identified, other.identified),
        "full_text_requested": (main.sought, other.sought),
        "full_text_unavailable": (main.not_retrieved, other.not_retrieved),
        "full_text_assessed": (main.assessed, other.assessed),
        "excluded_full_text": (main.excluded, other.excluded),
    }
    single = {
        "duplicates_removed": flow.removals.duplicates_removed,
        "records_after_dedup": flow.after_dedup,
        "records_screened": main.screened,
        "excluded_title_abstract": main.excluded_title_abstract,
        "studies_included": flow.studies_included,
        "reports_included": flow.reports_included,
    }
    values = [single[field]] if field in single else [by_column[field][0]]
    if field in by_column and flow.has_other_methods:
        values += [by_column[field][1], sum(by_column[field])]
    if field == "records_identified":
        # The words since the number before: "PubMed gave 300 records and Embase 112".
        context = re.split(r"\d", said.lead)[-1] + said.rest
        named = [
            hits for name, hits in (main.by_source() | other.by_source()).items() if normalize_name(name) in context
        ]
        kinds = [sum(main.by_source(kind).values()) for kind in ("database", "register") if kind in context]
        values = [*named, *values] if len(named) == 1 else [*values, sum(named) or sum(kinds) or values[0]]
    if field.startswith("excluded"):
        reasons = main.reasons if field == "excluded_full_text" else main.title_abstract_reasons
        shared = {name: len(_stems(name) & _stems(said.rest)) for name in reasons}
        most = max([1, *shared.values()])
        values += [count for name, count in reasons.items() if shared[name] == most]
    return [(field, value) for value in values]


def _stems(text: str) -> set[str]:
    return {word[:6] for word in re.findall(r"[^\W\d]{4,}", normalize_name(text))}
