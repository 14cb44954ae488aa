"""Tell which count of the flow diagram a number is by the cues in its clause, where its verb does not say."""

import re

from citeproof.rules.manuscript.record.said import Said
from citeproof.rules.numbers import Reading

THIS_META_ANALYSIS = r"\b(?:this|our|present) (?:systematic review and )?meta-?analysis"

_CLAUSE_END = re.compile(r"[;:]|, |(?<!title)(?<!titles) and | (?:but|while|whereas|of which) ")
_RECORDS = r"(?:[\w-]+ ){0,2}?(?:records|citations|references|hits|results|titles|abstracts)\b"
_REPORTS = r"(?:[\w-]+ ){0,2}?(?:articles|papers|publications|reports|full.texts)\b"
_STUDIES = r"(?:(?:eligible|unique|randomi[sz]ed|controlled|clinical) )*(?:studies|trials|rcts)\b"
_COUNT = rf"(?<![(\[])#(?: {_RECORDS}| {_REPORTS}|(?= (?:for|after|at|on|in)\b|\W*$))"
_PUT_ASIDE = r"\b(?:exclu|eliminat|reject|rul\w+ out|discard|remov|dropp|fail)"
_FULL_TEXT = r"full.?text|in full\b"
_NO_REASON = "^(?!.*(?:because|due|owing|reason|duplicat))"
_NO_FATE = rf"^(?!.*(?:{_PUT_ASIDE}|unavailable|unobtainable|unable|includ|search))"
_NO_PLAIN_COUNT = re.compile(
    r"\b(?:not|no|never|that|which|additional|further|other|another|new|updat\w+|ongoing|awaiting|each|per|pilot"
    r"|sample of|subset|random"
    r"|about|over|than|first|both|disagree\w*|author\w*|translat\w*|language|english)\b"
)

# For each count, cues that a clause must all have. `#` stands for the number, and the first that fits counts.
_CUES = (
    ("reports_included", rf"# {_REPORTS} (?:reporting|describing|on|of|covering) \w+ {_STUDIES}", "includ"),
    ("studies_included", rf"# {_STUDIES}", r"final (?:sample|set|selection)|\breview .*(?:rests|based) on #"),
    ("studies_included", rf"{THIS_META_ANALYSIS} (?:of|included) # {_STUDIES}"),
    ("records_after_dedup", rf"duplicat.*\b(?:left|leaving|to|were|remained) {_COUNT}(?! duplicat)"),
    ("records_after_dedup", r"\bscreened the (?:remaining |resulting )#(?:\W*$| (?:records|titles))", _NO_FATE),
    ("excluded_full_text", _COUNT, _PUT_ASIDE, _FULL_TEXT, _NO_REASON),
    ("excluded_title_abstract", _COUNT, _PUT_ASIDE, "title|abstract", _NO_REASON),
    ("full_text_requested", _COUNT, r"potentially (?:relevant|eligible)|\b(?:sought|requested|tried to)", _NO_FATE),
    ("full_text_assessed", _COUNT, _FULL_TEXT, r"review|assess|\bread|screen|evaluat|examin|scrutin", _NO_FATE),
    ("duplicates_removed", r"^# were duplicates\W*$"),
    ("records_identified", r"# search (?:results|hits)"),
    ("records_identified", rf"search(?:es)? (?:resulted in|produced|generated|gave|located) (?:a total of )?{_COUNT}"),
)


def cued_field(said: Said, number: Reading) -> str:
    """Return the count that a number states, or nothing."""
    before = _CLAUSE_END.split(said.before(number))[-1].removeprefix("of which ")
    after = _CLAUSE_END.split(said.after(number))[0]
    clause = f"{before}#{after}".lower()
    if said.is_cell or _NO_PLAIN_COUNT.search(clause):
        return ""
    return next((field for field, *cues in _CUES if all(re.search(cue, clause) for cue in cues)), "")
