"""Compare a draft's counts of records, reports, studies and participants with the PRISMA flow."""

import re
from collections.abc import Iterator
from dataclasses import replace

from citeproof.rules.manuscript.count_syntax import Statement, statement_at
from citeproof.rules.manuscript.numbers.values import is_whole
from citeproof.rules.manuscript.record.entries import size_facts
from citeproof.rules.manuscript.record.facts import Claim, Fact, Origin, Strength, count_agreeing
from citeproof.rules.manuscript.record.flow_cues import cued_field
from citeproof.rules.manuscript.record.model import Record
from citeproof.rules.manuscript.record.outcomes import keys
from citeproof.rules.manuscript.record.said import Said
from citeproof.rules.manuscript.record.statistics import COUNTS_PEOPLE, STUDIES
from citeproof.rules.manuscript.stated_counts import recorded_counts
from citeproof.rules.numbers import Reading
from citeproof.rules.prisma import Flow

_FLOW = Origin("prisma")
_COUNT_NAMES = {
    "records_after_dedup": "records left after deduplication",
    "excluded_title_abstract": "records excluded by title and abstract",
    "full_text_requested": "reports sought",
    "full_text_unavailable": "reports not retrieved",
    "full_text_assessed": "reports assessed in full",
    "excluded_full_text": "reports excluded at full text",
}
_OF_ANY_REASON = "wrong ineligible inappropriate incorrect irrelevant different not no"
_PHRASE_END = re.compile(r"[,;:()\[\]]|\d|\.$| and (?!abstract)")
_LABEL_BEFORE = re.compile(r"(?:[(\[] ?(?:[nNk] ?= ?)?|: ?(?:[nN] ?= ?)?|, [nN] ?= ?)$")
_OPENS_WITH_RECORDS = re.compile(r"(?:\w+: )?(?:Of|From) (?:a total of )?[\d,]+ (?:records|citations|references),")
_WE_FOUND = re.compile(r"\bwe (?:identified|found) $")
_NOT_NARROWED = re.compile(r"\.?$|,? (?:\(|(?:with|enrolling|involving|including|of) (?:a total of )?)(?:n ?= ?)?\d")
_OF_A_PART = re.compile(
    r"(?i)\b(?:pilot|calibrat|third (?:reviewer|author)|updat|random(?:ly selected| sample)|subset|(?:top|first) \d)"
)
_TRIALS = re.compile(r"(?:(?:eligible|randomi[sz]ed|controlled|clinical) )*(?:studies|trials|rcts)")
_ALL_STUDIES = re.compile(
    rf"(?i)\b(?:(?:included|eligible|these|the|all) (?:(?:\d+|included|eligible|randomi[sz]ed) )?{STUDIES}"
    r"|in (?:total|all)\b|altogether|overall|review)"
)
_COUNTS_REPORTS = re.compile(r" (?:reports|publications|papers|articles)\b")
"""In `12 studies (13 reports) with 2,154 participants`, the people are those of the studies."""
_ENROLLED = re.compile(
    r"""(?:\b(?:with|of|involv\w+|includ\w+|enrol\w+|randomi[sz]\w+|recruit\w+|compris\w+|totall?ing|covering|and)
        (?:\ a\ total\ of)?\ |[(,;]\ ?(?:total\ )?(?:[nN]\ ?=\ ?)?|\b(?:total|all|altogether|overall),?\ )$""",
    re.VERBOSE | re.IGNORECASE,
)


def flow_claims(said: Said, record: Record) -> Iterator[Claim]:
    """Yield the counts of the flow diagram that a statement gives, and its count of all participants."""
    flow = record.flow
    if flow is None:
        return
    counts = [
        each for each in said.numbers if is_whole(each) and not each.is_percent and each.role not in ("time", "dose")
    ]
    has_all_studies = False
    for number in counts:
        claim = (
            _of_source(said, number, flow)
            or _of_reason(said, number, flow)
            or _of_stage(said, number, record, flow)
            or _of_loose_wording(said, number, record, flow)
        )
        if claim and _OF_A_PART.search(said.text):
            claim = replace(claim, strength="possible")
        if claim:
            is_certain = claim.strength == "sure" or count_agreeing([claim]) > 0
            has_all_studies |= is_certain and claim.facts[0].name == "studies included"
            yield claim
    for number in counts:
        if _is_all_participants(said, number, record, has_all_studies=has_all_studies, counts=counts):
            yield _participants(number, record)


def _statement(said: Said, number: Reading) -> Statement:
    """Read a number's words. A cell is read as if it followed its row's label."""
    opening = f"{said.statement.row} | " if said.is_cell else ""
    start, end = number.span
    return statement_at(opening + said.text, len(opening) + start, len(opening) + end)


def _of_stage(said: Said, number: Reading, record: Record, flow: Flow) -> Claim | None:
    statement = _statement(said, number)
    counts = recorded_counts(statement, flow)
    if not counts and _OPENS_WITH_RECORDS.match(said.text) and number is said.numbers[0] and not statement.verb:
        counts = [("records_identified", flow.main.identified), ("records_screened", flow.main.screened)]
        return Claim(number, _facts(counts), rivals=[flow.main.identified + flow.other.identified, flow.main.sought])
    if not counts and _WE_FOUND.search(statement.before) and re.search(STUDIES, statement.thing, re.IGNORECASE):
        is_plain = _TRIALS.fullmatch(statement.thing) and not record.outcomes.named(said.text).outcomes
        strength: Strength = "sure" if _NOT_NARROWED.match(statement.after.split(statement.thing)[-1]) else "possible"
        return Claim(number, _facts([("studies_included", flow.studies_included)]), strength) if is_plain else None
    if not counts and statement.verb == "identified" and statement.is_passive:
        return Claim(number, _facts([("records_identified", flow.main.identified)]), "possible")
    if not counts:
        return None
    is_of_inclusion = counts[0][0].endswith("_included")
    own_part = f"{statement.before} {statement.after.split(', and ')[0]}"
    names_outcome = record.outcomes.named(own_part).outcomes and not statement.before.endswith("review of ")
    if is_of_inclusion and record.outcomes.named(statement.rest).outcomes and "review" not in statement.before:
        return None
    is_under_outcome = bool(record.outcomes.named(said.heading).outcomes) and len(record.analyses) > 0
    gives_a_reason = counts[0][0].startswith("excluded") and re.match(
        r" ?(?:for|because|due|as|owing|from(?! (?:the|this|our) review))\b", statement.rest
    )
    is_a_share = is_of_inclusion and re.match(r" (?:out )?of |/| ?\([\d.]+ ?%", statement.after)
    is_loose = gives_a_reason or names_outcome or is_under_outcome or is_a_share
    return Claim(number, _facts(counts), "possible" if is_loose else "sure")


def _of_loose_wording(said: Said, number: Reading, record: Record, flow: Flow) -> Claim | None:
    """Read a count by the cues of its clause. Another count of the flow may be what it means, and so never differs."""
    field = cued_field(said, number)
    if not field:
        return None
    main = flow.main
    counts = {
        "records_identified": main.identified,
        "duplicates_removed": flow.removals.duplicates_removed,
        "records_after_dedup": main.screened,
        "excluded_title_abstract": main.excluded_title_abstract,
        "full_text_requested": main.sought,
        "full_text_assessed": main.assessed,
        "excluded_full_text": main.excluded,
        "reports_included": flow.reports_included,
        "studies_included": flow.studies_included,
    }
    rivals = [*counts.values(), *(analysis["study_count"] for analysis in record.analyses)]
    is_one_route = not flow.other.identified or field.endswith("_included")
    strength: Strength = "sure" if is_one_route else "possible"
    return Claim(number, _facts([(field, counts[field])]), strength, rivals)


def _facts(counts: list[tuple[str, int]]) -> list[Fact]:
    return [Fact(_COUNT_NAMES.get(field, field.replace("_", " ")), value, _FLOW) for field, value in counts]


def _label(said: Said, number: Reading) -> tuple[str, str]:
    """Return the phrases on either side of a number, the one that is likelier to name it first."""
    if said.is_cell:
        is_count = re.search(r"(?i)record|hits|result|report|number|^n\b|count", said.statement.column)
        return said.statement.row if is_count and len(said.numbers) == 1 else "", ""
    before = said.before(number)
    last = _PHRASE_END.split(_LABEL_BEFORE.sub("", before))[-1]
    following = _PHRASE_END.split(said.after(number))[0]
    return (last, "") if _LABEL_BEFORE.search(before) and not following.strip() else (following, last)


def _of_source(said: Said, number: Reading, flow: Flow) -> Claim | None:
    """Read `96 from MEDLINE`, `Embase (n = 121)` and `CENTRAL gave 34`."""
    hits = flow.main.by_source() | flow.other.by_source()
    before = said.before(number)
    for position, phrase in enumerate(_label(said, number)):
        named = [source for source in hits if _names_source(phrase, source)]
        if len(named) != 1:
            continue
        # In `MEDLINE and Embase gave 217` and `217 from MEDLINE and Embase`, the count is of several.
        stretch = re.split(r"\d", before)[-1] if position or not said.after(number)[:1].isspace() else ""
        stretch += re.split(r"\d|[(;]", said.after(number))[0] if not re.search(r"\d", said.after(number)) else ""
        others = [source for source in hits if source not in named and _names_source(stretch, source)]
        if (others or re.search("other|databases", stretch)) and not _LABEL_BEFORE.search(before):
            return None
        if re.search(r"(?i)includ|exclu|duplicat|screen|eligible|ongoing", phrase):
            return None
        searches = [each.hits for each in (*flow.main.searches, *flow.other.searches) if each.source == named[0]]
        is_search = said.is_cell or re.search(r"(?i)record|hits|citations|references|results|identif|yield", said.text)
        facts = [Fact(f"records from {named[0]}", value, _FLOW) for value in (hits[named[0]], *searches)]
        return Claim(number, facts, "sure" if is_search else "possible")
    return None


def _names_source(text: str, source: str) -> bool:
    """Return whether a text names a source. `MEDLINE (Ovid)` and `MEDLINE via Ovid` are named by `MEDLINE`."""
    name = re.split(r" ?\(| via ", source)[0] or source
    return bool(re.search(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", text))


def _of_reason(said: Said, number: Reading, flow: Flow) -> Claim | None:
    """Read `nine had the wrong population` and `wrong comparator (n = 4)`, where exclusions are the subject."""
    if not re.search(r"(?i)exclu|reason", said.surroundings) or COUNTS_PEOPLE.match(said.after(number)):
        return None
    phrase = _label(said, number)[0]
    columns = {
        "at full text": [flow.main.reasons, flow.other.reasons],
        "by title and abstract": [flow.main.title_abstract_reasons],
    }
    facts = []
    shares = []
    for stage, tallies in columns.items():
        for reason in dict.fromkeys(reason for tally in tallies for reason in tally):
            wanted = keys(reason) - keys(_OF_ANY_REASON) or keys(reason)
            is_named = wanted <= keys(phrase) if wanted else reason.lower() in phrase.lower()
            if is_named:
                counts = [tally[reason] for tally in tallies if reason in tally]
                for value in dict.fromkeys([sum(counts), *counts]):
                    facts.append(Fact(f"exclusions {stage} for “{reason}”", value, _FLOW))
                    shares.append(len(wanted))
    best = [fact for fact, share in zip(facts, shares, strict=True) if share == max(shares)]
    is_labelled = re.search(r"\([nN] ?= ?$", said.before(number)) and not re.search("exclu| or ", phrase)
    if not best or (re.search(r"\b(?:most|mainly|mostly|chiefly|or)\b", phrase) and not is_labelled):
        return None
    is_of_exclusions = re.search(r"(?i)exclusion|reasons?\b|(?:were|was|we) excluded", said.surroundings)
    totals = [flow.main.excluded, flow.main.excluded_title_abstract] if "exclu" in phrase else []
    return Claim(number, best, "sure" if is_of_exclusions else "possible", rivals=totals)


def _is_all_participants(
    said: Said, number: Reading, record: Record, *, has_all_studies: bool, counts: list[Reading]
) -> bool:
    before = said.before(number)
    is_people = COUNTS_PEOPLE.match(said.after(number)) or re.search(rf"{STUDIES} \((?:total )?[nN] ?= ?$", before)
    if not is_people or not _ENROLLED.search(before):
        return False
    earlier = [each for each in counts if each.span < number.span]
    if has_all_studies:
        earlier = [each for each in earlier if not _COUNTS_REPORTS.match(said.after(each))]
        between = said.text[earlier[-1].span[1] : number.span[0]] if earlier else ""
        between = re.sub(rf"\d+{_COUNTS_REPORTS.pattern}", "", between)
        return bool(re.match(rf"[^\d]{{0,40}}{STUDIES}[^\d]{{0,40}}$", between))
    is_part = (
        earlier
        or record.outcomes.named(said.surroundings).outcomes
        or re.search("rang|largest|smallest|each|per |median|mean", said.text)
    )
    return bool(_ALL_STUDIES.search(said.text)) and not is_part and not record.studies_named(said.statement.text)


def _participants(number: Reading, record: Record) -> Claim:
    """Compare with the sum of the included studies' sizes, as they are stated and as their results have them."""
    sizes = [size_facts(study) for study in record.included]
    if not sizes or not all(sizes):
        return Claim(number, [], objection="The record lacks the size of an included study, so it has no total.")
    flags = dict.fromkeys(flag for facts in sizes for flag in facts[0].origin.flags)
    origin = Origin("participants", flags=tuple(flags))
    stated = sum(facts[0].value for facts in sizes)
    analysed = [analysis["participants"] or 0 for analysis in record.analyses]
    least = sum(min(fact.value for fact in facts) for facts in sizes)
    return Claim(number, origin.fact("participants in the included studies", stated), rivals=[least, *analysed])
