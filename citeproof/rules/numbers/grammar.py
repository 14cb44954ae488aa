"""The forms in which a number's neighbours give it a role.

A form is a pattern for masked text, whose groups are named for roles. The first form that fits a number decides.
"""

import re
from collections.abc import Callable
from functools import cache
from typing import get_args

from citeproof.rules.numbers.masked import Masked, Slot
from citeproof.rules.numbers.readings import Role
from citeproof.rules.numbers.terms import CI, DOSE_UNIT, IQR, PEOPLE, PERCENT, RANGE, SD, SE, TIME_UNIT, UNIT, P
from citeproof.rules.quotes.numerals import LOWEST_CONFIDENCE_LEVEL

_YEARS = range(1900, 2100)
_HIGHEST_LABEL = 30
_MOST_LISTED_TIMES = 4

_IS = r"(?: ?[\[(][A-Za-z. ]{2,6}[\])])?[\])]?[ :=,]{0,3}(?:(?:of|was|were|is|from|between|ranging from) )?[(\[]? ?"
_UNIT = rf"(?:{PERCENT}| ?{UNIT})?"
_CURRENCY = r"(?:(?:US)?[$£€¥₹] ?)?"
_DASH = r" ?(?:[-−—~～]{1,2}|to|a|à|bis) ?"
_ANY_JOIN = rf"(?:{_DASH}| ?[,;，/:] ?| and | )"
_NO_SPREAD_FOLLOWS = rf"(?! ?[(\[,]? ?(?:±|@(?![/ ]| ?%)|@ to|{IQR}|{RANGE}|{SD}|{SE}))"
_OF = rf"(?: ?/ ?|(?: {PEOPLE})? (?:out )?of (?:the |all |these )?)"
_AT = r"(?i:\b(?:at|after|within|over|during|through|until|first|every) )"
_AND = r"(?:,|,? and|,? or) "
_WORDS = r"(?: [A-Za-z-]{1,20}){0,3}?"


def _pair(first: Role, second: Role, join: str = _ANY_JOIN) -> str:
    return rf"{_CURRENCY}(?P<{first}>#){_UNIT}{join}{_CURRENCY}(?P<{second}>#)"


_FORMS = (
    # 95% CI, or CI 95%
    rf"(?P<level>#){PERCENT}?[ -]?(?:(?:two|one|@|#)-sided |[A-Za-z]{{4,12}} )?[(\[]?{CI}",
    rf"{CI}[ (\[]{{0,2}}(?P<level>#){PERCENT}?(?=[ )\]:=,(\[]{{1,4}}#{_UNIT}{_ANY_JOIN}#| ?[)\]]| ?$)",
    # p < 0.001, and t(38) = 2.1
    rf"{P}(?: ?[(\[][a-z -]{{1,20}}[)\]])?[ :]?(?:(?:was|of|is) )?"
    rf"(?:[=<>≤≥⩽⩾] ?|(?:less|greater) than ){{0,2}}(?P<p>#)(?!{PERCENT})",
    r"(?<![\w/])(?:[tFzZUQ]|df|(?:[χXI]|[Cc]hi|tau|τ) ?(?:\^\{2\}|2|-squared?))"
    r"(?: ?\([#, ]{1,6}\))? ?= ?(?P<statistic>#)",
    # 95% CI 0.65 to 0.98, IQR 3-7, range 1-9
    CI + r"(?: ?\(?@ ?%?\)?)?" + _IS + _pair("lower", "upper"),
    IQR + _IS + _pair("q1", "q3"),
    RANGE + _IS + _pair("min", "max"),
    rf"{IQR}{_IS}(?P<iqr>#)",
    # SD 1.1, 5.2 ± 1.1 SE
    rf"{SD}{_IS}(?:± ?)?(?P<sd>#)(?!{_UNIT} ?(?:±|\(#\)))(?<!\) #)(?<!\) was #)(?<!\) of #)",
    rf"{SE}{_IS}(?:± ?)?(?P<se>#)(?!{_UNIT} ?(?:±|\(#\)))(?<!\) #)(?<!\) was #)(?<!\) of #)",
    rf"± ?(?P<sd>#){_UNIT} \(?{SD}(?![ :=]*[#@])",
    rf"± ?(?P<se>#){_UNIT} \(?{SE}(?![ :=]*[#@])",
    rf"\((?P<sd>#) {SD}\)",
    rf"\((?P<se>#) {SE}\)",
    rf"± ?{_CURRENCY}(?P<spread>#)",
    # 12/150, 12 of 150, 12 patients (8%), 8% (12)
    rf"(?<![#@]/)(?P<count>#)(?: ?[(\[]#{PERCENT}[)\]])?{_OF}(?P<denominator>#)(?!/| ?{UNIT})",
    r"@/@ ?[(\[] ?(?P<percent>#) ?[)\]]",
    rf"(?P<count>#){_WORDS} ?[(\[] ?#{PERCENT} ?[)\];,]",
    rf"[(\[] ?(?:[nN] ?= ?)?(?P<count>#) ?[,;] ?#{PERCENT} ?[)\]]",
    rf"#{PERCENT} ?[(\[] ?(?:n ?= ?)?(?P<count>#) ?[)\]]",
    rf"#{PERCENT} of (?:the |all )?(?P<denominator>#)(?! ?{UNIT})",
    r"(?<![\w/])[nN] ?[=:] ?(?P<n>#)",
    # Smith et al., 2004, and Table 2
    r"(?:et al\.?,? ?\(?|[(;] ?(?:[A-Z][\w'’-]{1,20},? (?:(?:and|&) )?){1,4})(?P<citation>#)[a-z]?(?=[);,])",
    r"(?i:\b(?:tables?|fig(?:ure)?s?\.?|appendix|supplement|file|section|equation|ref\.?|type|grade|stage|phase|class"
    rf"|model|(?:in|of|and|than|versus|vs\.?) (?:group|arm))) ?(?P<label>#)(?! ?[(\[]#| {PEOPLE} (?:had|were)| ?±)",
    # 0.80 (0.65 to 0.98), and 0.80, 0.65 to 0.98
    r"[(\[] ?" + _pair("low", "high", rf"(?:{_DASH}| ?[,;，] ?| )") + rf"{_UNIT} ?(?:[)\];]|, ?(?!#))",
    rf"(?:[#@]{_UNIT} ?[,;:] |@{_UNIT}[)\]]? (?:and|vs\.?|versus) [(\[]?)" + _pair("low", "high", _DASH),
    r"(?:^|\|) ?" + _pair("low", "high", rf"(?:{_DASH}| ?[,;] ?| )") + rf"{_UNIT} ?(?=$|\|)",
    rf"[#@]{_UNIT} ?[(\[] ?(?P<bracketed>#)(?: ?{UNIT})? ?[)\]]",
    rf"#{PERCENT} ?[(\[] ?(?P<bracketed>#){PERCENT} ?[)\]]",
    # at 12 weeks, day 28, a 12-week course
    *(
        rf"{_AT}(?:@{_AND}){{{earlier}}}(?P<time>#)(?:{_AND}#){{0,4}}[ -]?{TIME_UNIT}{_NO_SPREAD_FOLLOWS}"
        for earlier in range(_MOST_LISTED_TIMES)
    ),
    rf"(?i:(?<!per )(?<!/)(?<![#@] )\b(?:day|week|month|year|visit|cycle)) (?P<time>#){_NO_SPREAD_FOLLOWS}",
    rf"(?P<time>#)-{TIME_UNIT}(?! (?:reduction|decrease|increase|difference|gain|delay|shorter|longer))",
    # received 500 mg, 500 mg twice daily
    rf"(?i:\b(?:receiv\w+|given|administered|treated with|(?:randomi[sz]ed|assigned|allocated) to)){_WORDS}"
    rf" \(?(?P<dose>#)[ -]?{DOSE_UNIT}(?!/| (?:less|more|fewer)){_NO_SPREAD_FOLLOWS}",
    rf"(?P<dose>#)[ -]?{DOSE_UNIT} (?:once|twice|daily|weekly|every|orally|tablets?|doses?|group|arm|[bt]id|qd)\b",
    r"(?i:\b(?:in|since|from|until|between|and|to|during|year|january|february|march|april|may|june|july|august"
    r"|september|october|november|december)(?: #)?,? )(?P<year>#)(?= ?(?:[,.;()]|$|-#|(?:and|to|the|we|in|at)\b))",
    rf"(?P<n>#)(?: (?!(?:of|in|for|to|and|or|per|with|among|more|fewer|{UNIT}) )[A-Za-z-]{{1,20}}){{0,2}}? {PEOPLE}",
    rf"(?P<percent>#) (?:vs\.?|versus) #{PERCENT}(?!age)",
    rf"(?P<percent>#){PERCENT}(?!age)",
    rf"(?P<quantity>#)[ -]?{UNIT}",
    r"[$£€¥₹] ?(?P<quantity>#)",
)
_ROLES: dict[str, Role] = {role: role for role in get_args(Role)}


def _is_year(slot: Slot) -> bool:
    return slot.is_whole and int(slot.value) in _YEARS and slot.span[1] - slot.span[0] == len("2004")


_CAN_BE: dict[Role, Callable[[Slot], bool]] = {
    "level": lambda slot: LOWEST_CONFIDENCE_LEVEL <= slot.value < 100,
    "p": lambda slot: 0 <= slot.value <= 1,
    "count": lambda slot: slot.is_whole,
    "denominator": lambda slot: slot.is_whole,
    "n": lambda slot: slot.is_whole,
    "label": lambda slot: slot.is_whole and slot.value <= _HIGHEST_LABEL,
    "time": lambda slot: slot.is_whole,
    "citation": _is_year,
    "year": _is_year,
}


def apply_forms(masked: Masked) -> None:
    """Give each number the role of the first form that fits it."""
    for form in _compiled_forms():
        if "#" not in masked.text:
            return
        is_changed = False
        for match in form.finditer(masked.text):
            slots = {_ROLES[name]: masked.by_index[match.start(name)] for name in form.groupindex}
            if _are_possible(slots, masked.text):
                is_changed = True
                for role, slot in slots.items():
                    slot.role = role
        if is_changed:
            masked.mark_read()


@cache
def _compiled_forms() -> list[re.Pattern[str]]:
    """Compile the forms when they are first needed, so that the server starts without that work."""
    return [re.compile(form) for form in _FORMS]


def _are_possible(slots: dict[Role, Slot], text: str) -> bool:
    """Return whether the values of these numbers allow them these roles."""
    if not all(_CAN_BE[role](slot) for role, slot in slots.items() if role in _CAN_BE):
        return False
    if "low" in slots and text[slots["low"].index + 1 : slots["high"].index] == " ":
        # With only a space between them, two numbers are an interval if a dash was taken for the second's sign.
        return slots["high"].is_signed and slots["low"].value <= abs(slots["high"].value)
    if "count" in slots and "denominator" in slots:
        return slots["count"].value <= slots["denominator"].value
    return True
