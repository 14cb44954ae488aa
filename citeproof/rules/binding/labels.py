"""Read what the label of a row or a column says besides its subject: the kind of value, the time, the model."""

import re
from functools import lru_cache
from typing import Literal

from citeproof.rules.binding.names import is_same_time, times
from citeproof.rules.binding.terms import Term, plain, without_times

ColumnKind = Literal["arm", "contrast", "p"]
"""Whether a column describes one group, compares groups, or has the p value of that."""

_MAX_CHARACTERS = 400
_P = re.compile(r"(?i)(?<![\w-])p(?:[- ]?val\w*|r)?(?![\w/])|\bsig(?:n|nificance)?\b")
_CONTRAST = re.compile(
    r"""
    \b(?: a?[OHR]R | IRR | RD | ARR | [SW]?MD | NNT | β )\b
    | (?i: \b(?: vs | versus | effect | estimate | coefficient | beta )\b )
    | (?i: \b(?: (?:odds|hazard|risk|rate|prevalence)\ ratio | relative\ risk | between[- ]group ) )
    | (?i: \bdiff(?:erences?|\.)?(?!\w)(?!\ from\ baseline) )
    """,
    re.VERBOSE,
)
_CHANGE = re.compile(r"(?i)\b(?:changes?|delta|from (?:baseline|BL))\b|[Δ∆]")
_CRUDE = re.compile(r"(?i)\b(?:un-?adj\w*|non-?adjusted|not adjusted|crude|uni-?varia\w+|bivariate|(?-i:c[OHR]R))\b")
_ADJUSTED = re.compile(r"(?i)\b(?:adj(?:usted)?|multi-?varia\w+|(?-i:[aA][OH]R|aRR))\b")
_LATER = re.compile(r"(?i)\b(?:(?:after|end|final)\b|post|follow)")
_TOTAL = re.compile(r"(?i)\W*(?:total|overall|all|both|combined)(?: (?:groups|patients|participants|subjects))?\W*")
_NOT_THE_SUBJECT = re.compile(
    r"""
    \brange,?\ \d+\ ?(?:[-–]|to)\ ?\d+  # Of a scale: range 0-10
    | \b\d\d\ ?%\ ?(?:CI|confidence\ interval)\b | \bn\ ?=\ ?[\d,]+ | \bno\.(?!\w) | \bno(?=\ ?[(,;]?\ ?%|\ of\b)
    | \b(?: n | numbers? | means? | medians? | average | sd | sem? | iqr | range | ci | p | values? | [ohr]r
          | standard\ (?:deviation|error) | scores? | rates? | incidence | proportion | percent(?:age)? | levels?
          | any | yes | changes? | from\ (?:baseline|BL) | (?:un)?adjusted | crude | LS | least[-\ ]squares?
          | scales? | NRS
        )\b
    | [(\[,]\ ?(?: [μµmnpk]?(?:g|mol|l|m|i?u) (?:/\w+)* | mm\ ?hg | h | min | y | yrs?     # A unit: (mmol/L)
                 | (?:minute|hour|day|week|month|year|point)s? ) (?=\ ?(?:[)\],;]|$))
    | [Δ∆]
    """,
    re.VERBOSE | re.IGNORECASE,
)
_ABBREVIATION = re.compile(
    r"\b(?:Group|Arm) (?:[A-F]|[1-6]|I{1,3}|IV)\b|\b[A-Z][a-z]?[A-Z][A-Z\d]{0,5}\b|^[A-Z]\d?\b(?!-)"
)
_MAX_ABBREVIATIONS = 4
_REMARK = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")


@lru_cache(maxsize=2048)
def subject(label: str) -> str:
    """Return what a label is about: `Weight` for `Mean change in weight at week 12 (kg)`, with its small words."""
    words = without_times(_NOT_THE_SUBJECT.sub(" ", plain(label[:_MAX_CHARACTERS])))
    return " ".join(words.split()) if re.search(r"\w", words) else ""


def abbreviations(label: str) -> list[str]:
    """Return the short forms in a label's subject, such as `CZP` and `Group B`."""
    return _ABBREVIATION.findall(subject(label))[:_MAX_ABBREVIATIONS]


def meaning_of(abbreviation: str, notes: str) -> str | None:
    """Return what a table's notes say that an abbreviation stands for."""
    short = re.escape(abbreviation)
    in_a_list = (
        rf"(?:^|[;,.:] ){short}(?: ?[=:,–] ?| (?=[a-z]))(?P<meaning>[^;,.:=()]{{3,60}})(?:[;,.(]|$)"  # PBO, placebo
    )
    in_brackets = rf"(?P<meaning>[\w-]{{3,30}}(?: group| arm)?) \({short}[;,)]"  # control group (C)
    found = re.search(in_a_list, notes) or re.search(in_brackets, notes)
    return found["meaning"].strip() if found else None


def without_remarks(label: str) -> str:
    """Return a label without what it has in brackets."""
    return _REMARK.sub(" ", label)


@lru_cache(maxsize=512)
def column_kind(heading: str) -> ColumnKind:
    """Return the kind of column that a heading names. One with a group's size is an arm's."""
    heading = plain(heading)
    if _P.search(heading) and not re.search(r"\bCI\b|onfidence|\b[nN] ?=", heading):
        return "p"
    return "contrast" if _CONTRAST.search(heading) and not re.search(r"\b[nN] ?=", heading) else "arm"


def says_change(label: str) -> bool:
    """Return whether a label is of changes from the baseline."""
    return bool(_CHANGE.search(label))


def says_adjusted(label: str) -> bool | None:
    """Return whether a label is of adjusted estimates or of crude ones. It is None if it says neither, or both."""
    is_crude = bool(_CRUDE.search(label))
    is_adjusted = bool(_ADJUSTED.search(_CRUDE.sub("", label)))
    return None if is_crude == is_adjusted else is_adjusted


def says_total(heading: str) -> bool:
    """Return whether a heading is of all groups together."""
    return bool(_TOTAL.fullmatch(subject(heading)))


def time_points(label: str) -> list[Term]:
    """Return the times at which something was measured. A baseline that is only the start of a period is none."""
    stated = times(label)
    later = [time for time in stated if time.days]
    return later if later or says_change(label) else stated


def says_later(label: str) -> bool:
    """Return whether a label is of some time after the baseline, with a number or without one."""
    return any(time.days for time in times(label)) or bool(_LATER.search(label))


def says_baseline(label: str) -> bool:
    """Return whether a label is of the baseline, and of no later time."""
    return bool(time_points(label)) and not says_later(label)


def may_be_one_time(one: str, other: str) -> bool:
    """Return whether two labels do not name different times."""
    if says_baseline(one) or says_baseline(other):
        return not says_later(one) and not says_later(other)
    pairs = [(time, each) for time in time_points(one) for each in time_points(other)]
    return not pairs or any(is_same_time(*pair) for pair in pairs)
