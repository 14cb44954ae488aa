"""Read what words such as `mean (SD)`, `n (%)` or `HR (95% CI)` say of the numbers that they stand for."""

import re
from dataclasses import dataclass, replace
from functools import cache, lru_cache

from citeproof.rules.numbers import terms
from citeproof.rules.numbers.readings import Role
from citeproof.rules.quotes.plain import PlainText

_LONGEST_LINE = 2000
"""In characters. The rest of a longer caption or footnote is not read."""

_NUMBER = r"(?:\b[nN]\b|\b[Nn]o\b\.?|(?i:\b(?:numbers?|counts?|frequenc(?:y|ies)|events|cases)\b))"
_PERCENT = r"(?:(?<![\d#@])(?<![\d#@] )%|(?i:\bper ?cent(?:ages?)?\b|\bproportions?\b))"
_TERMS = {
    "percent_count": rf"{_PERCENT} ?[(\[] ?{_NUMBER}(?:/N)? ?[)\]]",
    "count_percent": rf"{_NUMBER}(?: ?/ ?(?:total )?{_NUMBER})?(?: (?:of|with) [\w ]{{1,30}}?)?"
    rf"(?: ?[(\[,/] ?| and | ){_PERCENT}",
    **{f"measure_{code}": pattern for code, pattern in terms.MEASURES.items()},
    "se": terms.SE,
    "sd": terms.SD,
    "lower": terms.CI,
    "q1": terms.IQR,
    "min": terms.RANGE,
    "mean": terms.MEAN,
    "median": terms.MEDIAN,
}
# These say what a number is only where they head its column or row.
_HEADINGS: dict[Role, str] = {
    "p": rf"{terms.P}(?! ?[=<>≤≥])|(?i:\bsig(?:nificance\b|\.|$))",
    "lower": r"(?i:\blower(?: (?:limit|bound|95|CI)|$))|\bL(?:L|CL|CI)\b",
    "upper": r"(?i:\bupper(?: (?:limit|bound|95|CI)|$))|\bU(?:L|CL|CI)\b",
    "min": r"(?:^|[^,(] )(?:Min\.?|[Mm]inimum)$",
    "max": r"(?i:\bmax(?:\.|imum)?$)",
    "statistic": r"^(?:[tFzZ]|df|[χX] ?(?:\^\{2\}|2))(?:[- ](?i:value|statistic|score))?$",
    "count": r"(?i:\b(?:no\.?|number) of events)$",
    "n": r"(?:^|[ ,(])[nN]\)?$|^(?i:(?:total )?(?:no\.?|number)(?: of \w+)?|sample size|events|cases)$",
    "percent": r"(?:^|\w,? )%$|^% (?!CI)\w|^(?i:percent(?:age)?)$",
    "year": r"^(?i:year(?: of publication)?)$",
}
_VALUES: dict[str, Role] = {"mean": "mean", "median": "median", "count_percent": "count", "percent_count": "percent"}
_SPREADS: dict[str, Role] = {"sd": "sd", "se": "se"}
_INTERVALS: dict[str, Role] = {"lower": "lower", "q1": "q1", "min": "min"}


@dataclass(frozen=True)
class Legend:
    """What some words say of a value and of the numbers beside it."""

    start: int
    end: int
    """Where the name of the value ends."""
    value: Role | None = None
    measure: str | None = None
    spread: Role | None = None
    interval: Role | None = None
    """The role of the interval's first end."""
    has_plus_minus: bool = False
    """Whether the spread is written after `±`."""


@dataclass(frozen=True)
class FormLine:
    """One heading, label, caption or footnote of a table."""

    text: str
    legends: tuple[Legend, ...]
    heads: Role | None
    """What a number is if it stands alone under this line."""
    has_percent: bool


@lru_cache(maxsize=512)
def read_form_line(line: str) -> FormLine:
    """Return what one line of a table says. The same lines come with many cells."""
    text = PlainText(line[:_LONGEST_LINE]).text
    text = re.sub(r" ?(?: ;|\^\{[^2}][^}]*\}|[†‡§∗])", "", text).strip()
    heads = next((role for role, pattern in _HEADINGS.items() if re.search(pattern, text)), None)
    return FormLine(text, tuple(read_legends(text)), heads, bool(re.search(_PERCENT, text)))


def read_legends(text: str) -> list[Legend]:
    """Return the legends of a plain text, in their order. `Mean ± SD or median (IQR)` has two."""
    legends: list[Legend] = []
    for term in _any_term().finditer(text):
        name = term.lastgroup or ""
        last = legends[-1] if legends else None
        if name in _SPREADS or name in _INTERVALS:
            legends[-1:] = _with_spread_or_interval(last, name, term)
        elif last and last.measure and _goes_on_naming(text[last.end : term.start()], name):
            legends[-1] = replace(last, end=term.end())
        elif name in _VALUES:
            legends.append(Legend(term.start(), term.end(), _VALUES[name]))
        else:
            legends.append(Legend(term.start(), term.end(), "estimate", name.removeprefix("measure_")))
    return legends


def _goes_on_naming(gap: str, name: str) -> bool:
    """Return whether a term only adds to the measure before it, as in `rate ratio [RR]` or `difference, mean (SE)`."""
    if name in ("mean", "median"):
        return bool(re.fullmatch(r"(?: \([^()#@]{1,40}\))?[ ,(]*(?:in |of )?(?:the )?", gap))
    return name == "measure_rr" and gap in (" [", " (", ", ")


def _with_spread_or_interval(last: Legend | None, name: str, term: re.Match[str]) -> list[Legend]:
    """Return the last legend with this term added. If it has such a term already, a second legend follows it."""
    legend = last or Legend(term.start(), term.end())
    if name in _SPREADS:
        is_taken = legend.spread not in (None, name)
        has_plus_minus = "±" in term.string[max(term.start() - len("± ("), 0) : term.start()]
        added = replace(legend, spread=_SPREADS[name], has_plus_minus=has_plus_minus)
    else:
        is_taken = legend.interval not in (None, name)
        added = replace(legend, interval=_INTERVALS[name])
    return [legend, replace(added, start=term.start())] if is_taken else [added]


@cache
def _any_term() -> re.Pattern[str]:
    return re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _TERMS.items()))
