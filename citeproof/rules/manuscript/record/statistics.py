"""Say which statistic of a result each number is. The fields are named as in `Pooled` and `AbsoluteEffect`."""

import re
from collections.abc import Iterator
from dataclasses import replace

from citeproof.rules.manuscript.numbers.values import is_whole
from citeproof.rules.manuscript.record.said import Said
from citeproof.rules.numbers import Reading
from citeproof.rules.numbers.terms import MEASURES, PEOPLE, RATIOS

STUDIES = r"(?:stud(?:y|ies)|trials?|RCTs?|cohorts?|comparisons?)\b"
MODIFIERS = r"(?: (?!(?:of|in|and|or|with|from|were|was|the|per|to|for)\b)[a-zA-Z-]+){0,3}?"
"""The words between a count and its noun."""
COUNTS_STUDIES = re.compile(rf"{MODIFIERS} {STUDIES}")
COUNTS_PEOPLE = re.compile(rf"{MODIFIERS} (?!deaths?|events?|cases?)(?:in|out)?{PEOPLE}")
EFFECT = ("estimate", "ci_lower", "ci_upper")
HETEROGENEITY = ("i2", "tau2", "q", "df")

_SQUARED = r"[ -]?(?:²|\^?2|squared?)"
_NAMES = {
    "i2": rf"\bI{_SQUARED}",
    "tau2": rf"(?:τ|\b[Tt]au){_SQUARED}",
    "q": rf"\bQ\b|(?:χ|\b[Cc]hi){_SQUARED}",
    "df": r"\bdf\b",
    "statistic": r"\b[zZt](?= ?=|$)",
    "k": r"\bk(?= ?=|$)",
    "intercept": r"\bintercept",
    "weight": r"\b[Ww]eight(?= \(%|$| ?[=,:])",
}
_LEADS_UP = r"(?: statistic| value)?(?: (?:for|of|in) [a-zA-Z -]{1,40}?)?(?: was| of| is| to)?[ =:,<>≤≥(]*$"
_NAMED_BEFORE = {field: re.compile(f"(?:{name}){_LEADS_UP}") for field, name in _NAMES.items()}
_PREDICTION = re.compile(r"(?:(?i:prediction interval)|\bPI\b)[^\d]{0,50}$")
_NEXT_LIMIT = re.compile(r"(?: [a-z]+)?(?: to | and |, ?|; | ?[-–] ?)")
_PER = re.compile(
    r"(?: (?:fewer|more|less|additional|extra))?(?: [a-z]+){0,3}? (?:per|in every|out of every) 1[, ]?000\b"
)
_SCALE = re.compile(r"\b(?:per|every) $")
_MORE_OR_FEWER = re.compile(r" (?:(?P<fewer>fewer|less)|more|additional|extra)\b")
_OF_COMPARATOR = re.compile(r"(?i)\b(?:comparator|control|placebo|assumed|baseline|usual care|without)\b")
_FALLS = re.compile(r"\b(?:reduc|decreas|lower|short|fewer|less|fell|sooner|earlier|faster)")
_BY = re.compile(r"\bby (?:an average of |about )?$")
_HEADS_AN_ESTIMATE = re.compile(r"(?i)(?:(?:pooled|summary|overall|effect|point) )*(?:estimate|effect(?: size)?)")
_NO_DIFFERENCE = re.compile(r"\b(?:no|little) (?:\w+ ){0,2}difference")
_ENDS = {"lower": "ci_lower", "low": "ci_lower", "upper": "ci_upper", "high": "ci_upper"}


def result_fields(said: Said) -> dict[Reading, str]:
    """Return the field of each number that may be part of a result."""
    fields: dict[Reading, str] = {}
    for number in said.numbers:
        if field := _by_last_number(said, number, fields) or _by_words(said, number) or _by_role(said, number):
            fields[number] = field
    return dict(_with_absolute_effects(said, fields))


def _by_last_number(said: Said, number: Reading, fields: dict[Reading, str]) -> str:
    """Return the field of a number that goes on from the one before it, as the second limit of an interval does."""
    if not fields:
        return ""
    last = next(reversed(fields))
    gap = said.text[last.span[1] : number.span[0]]
    if fields[last] == "pi_lower" and _NEXT_LIMIT.fullmatch(gap):
        return "pi_upper"
    if number.role == "p" and fields[last] in HETEROGENEITY and ")" not in gap and "effect" not in gap:
        return "either_p" if fields[last] == "i2" and "heterogeneity" not in gap else "q_p"
    return ""


def _by_words(said: Said, number: Reading) -> str:
    before = said.before(number)
    after = said.after(number)
    if _PREDICTION.search(before) and number.role != "p":
        return "pi_lower"
    for field, name in _NAMED_BEFORE.items():
        if name.search(before):
            return field
    if re.match(r"% of the (?:\w+ )?weight", after):
        return "weight"
    if number.role == "p":
        since_last = re.split(r"\d\)|\d[;,] ", before)[-1]
        return "q_p" if "heterogen" in f"{since_last} {said.labels}".lower() else "p"
    if is_whole(number) and not number.is_percent and number.role not in ("time", "dose", *_ENDS):
        if COUNTS_STUDIES.match(after):
            return "k" if number.role != "denominator" else ""
        if (COUNTS_PEOPLE.match(after) or re.search(r"\b[nN] ?= ?$", before)) and number.role in ("n", "unknown"):
            return "participants"
    return _by_labels(said, number) if said.is_cell else ""


def _by_labels(said: Said, number: Reading) -> str:
    """Return the field that a cell's column names. `Participants (studies)` names two, in their order."""
    heading = said.statement.column
    position = said.numbers.index(number)
    if _PREDICTION.search(heading.split("(")[0]):
        return "pi_lower" if position == 0 else ""
    names = {**_NAMES, "k": rf"(?i:\b{STUDIES}|\bk\b|results pooled)", "participants": rf"\b{PEOPLE}|^[nN]$"}
    if len(said.numbers) == 1 and _HEADS_AN_ESTIMATE.fullmatch(heading):
        return "estimate"
    places = {field: found.start() for field, name in names.items() if (found := re.search(name, heading))}
    in_order = sorted(places, key=places.__getitem__)
    if len(in_order) != len(said.numbers) or (in_order[position] in ("k", "participants") and not is_whole(number)):
        return ""
    return in_order[position]


def _by_role(said: Said, number: Reading) -> str:
    """Return the field of an estimate or its limit. A value counts as an estimate if it has a confidence interval."""
    parts = [each for each in said.numbers if each.result == number.result]
    head = next((each for each in parts if each.span[0] == number.result), number)
    if number.role in ("min", "max"):
        return number.role
    has_interval = any(each.role in _ENDS for each in parts) and head.role not in ("mean", "median", "count")
    is_change = bool(_BY.search(said.before(head)))
    if head.role != "estimate" and head.is_percent:
        is_change = is_change or bool(re.search(r"relative (?:risk )?(?:reduction|increase) of $", said.before(head)))
        is_relative = is_change or re.match(r"% (?:relative|lower|reduction|higher|increase)", said.after(head))
        return "relative_change" if number is head and is_relative else ""
    if head.role != "estimate" and not has_interval:
        return ""
    return _ENDS.get(number.role, "estimate" if number is head else "")


def _with_absolute_effects(said: Said, fields: dict[Reading, str]) -> Iterator[tuple[Reading, str]]:
    """Yield the fields, with `52 fewer per 1,000 (80 fewer to 14 more)` and `128 per 1,000 (100 to 194)` named."""
    if not _PER.search(said.text) and not re.search(r"per 1[, ]?000", said.labels):
        yield from fields.items()
        return
    limits: list[str] = []
    last_end = 0
    for number in said.numbers:
        after = said.after(number)
        gap = said.text[last_end : number.span[0]]
        last_end = number.span[1]
        if _SCALE.search(said.before(number)):
            continue
        is_first_limit = len(limits) > 1 and re.search(r"(?:[(\[]|CI\W*)(?:from )?$", gap)
        if is_first_limit or (len(limits) == 1 and _NEXT_LIMIT.fullmatch(gap)):
            yield number, limits.pop(0)
        elif _MORE_OR_FEWER.match(after) or (_PER.match(after) and _BY.search(said.before(number))):
            limits = ["difference_lower", "difference_upper"]
            yield number, "difference"
        elif _PER.match(after) or (said.is_cell and number is said.numbers[0]):
            limits = ["intervention_lower", "intervention_upper"]
            yield number, "comparator_risk" if _is_of_comparator(said, number) else "intervention_risk"
        elif number in fields:
            limits = []
            yield number, fields[number]


def _is_of_comparator(said: Said, number: Reading) -> bool:
    own_words = re.split(r"[,;(]| (?:to|and|versus|vs|compared)\b", said.after(number).replace("1,000", ""))[0]
    if re.search(r"\b(?:with|in|on|among) ", own_words) or said.is_cell:
        return bool(_OF_COMPARATOR.search(f"{own_words} {said.statement.column}"))
    return bool(re.search(r"\b(?:from|versus|vs\.?|compared with) $", said.before(number))) or bool(
        _OF_COMPARATOR.search(re.split(r"\d", said.before(number))[-1])
    )


def as_signed(said: Said, fields: dict[Reading, str], measure: str) -> dict[Reading, str]:
    """Give a minus to what is less by its words alone: `52 fewer`, `shorter by 1.2 days (0.5 to 1.9)`."""
    signed = {}
    swapped = {"ci_lower": "ci_upper", "ci_upper": "ci_lower"}
    upper_limits = [number.value for number, field in fields.items() if field == "ci_upper"]
    for number, field in fields.items():
        if field.startswith("difference"):
            word = _MORE_OR_FEWER.search(said.after(number))
            is_less = bool(word["fewer"] if word else _FALLS.search(said.before(number)))
        else:
            is_less = field in EFFECT and measure not in RATIOS and _falls_in_words(said, number)
        if is_less and not number.is_result_signed:
            signed[replace(number, value=-number.value)] = swapped.get(field, field)
        elif is_less and field == "estimate" and number.value > max(upper_limits, default=number.value):
            signed[replace(number, value=-number.value)] = field  # `shorter by 1.2 days (−1.9 to −0.5)`
        else:
            signed[number] = field
    return signed


def _falls_in_words(said: Said, number: Reading) -> bool:
    head = next((each for each in said.numbers if each.span[0] == number.result), number)
    return head.direction == "down" or bool(_BY.search(said.before(head)) and _FALLS.search(said.before(head)))


def measure_of(said: Said, fields: dict[Reading, str], text: str) -> str:
    """Return the effect measure that a clause gives its estimate, or that its words or its table name."""
    for number, field in fields.items():
        is_figure_of_speech = number.measure == "difference" and _NO_DIFFERENCE.search(text)
        if field in EFFECT and number.measure and not is_figure_of_speech:
            return number.measure
    named = [code for code, name in MEASURES.items() if re.search(name, f"{text} {said.labels}")]
    return named[0] if named and named[0] not in ("difference", "other") else ""


def is_other_measure(written: str, recorded: str) -> bool:
    """Return whether a draft's measure cannot be the recorded one. `difference` and `ratio` fit several."""
    if written in ("difference", "ratio"):
        return (written == "ratio") != (recorded in RATIOS)
    return written not in ("", "other", recorded) and recorded not in ("", "other")
