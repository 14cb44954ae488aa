"""The risk-of-bias tools: their domains, their grades, and the overall judgement that follows from them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from citeproof_shared.errors import UserError

Judgement = str | int
"""A grade, or a number of stars."""
OVERALL = "overall"
NO_INFORMATION = "no_information"
INCOMPLETE = "incomplete"
MOST_STARS = {"selection": 4, "comparability": 2, "outcome": 3, "exposure": 3}
"""The stars that each domain of the Newcastle-Ottawa scale can get."""

_WORSE_THAN_NO_INFORMATION = ("serious", "critical")
_STOP_WORDS = frozenset(
    ["bias", "risk", "domain", "of", "the", "in", "to", "due", "from", "arising", "into", "study", "star", "stars"]
)
_MIN_PLURAL_LETTERS = 6
_MAX_SHOWN = 60
"""How many characters of a wrong argument an error repeats."""


@dataclass(frozen=True)
class Verdict:
    """The overall judgement of a study."""

    overall: str
    by_rule: str
    """What the tool's rule gives. It differs from `overall` where the reviewer's own judgement is used."""
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Instrument:
    """A risk-of-bias tool."""

    name: str
    title: str
    version: str
    rule: str
    domains: dict[str, tuple[str, ...]]
    """Each domain's name, then what else people call it."""
    grades: tuple[str, ...] = ()
    """From best to worst. Empty where stars are counted."""

    def domain(self, text: str) -> str:
        """Return the code of a domain, such as `D1` for "d1", "Domain 1" or "Bias due to confounding"."""
        wanted = _normalize(text)
        if self.grades and wanted == OVERALL:
            return OVERALL
        for code, names in self.domains.items():
            if wanted in _spellings(code, names):
                return code

        if self.grades:
            known = [f"{code} ({names[0]})" for code, names in self.domains.items()]
            known.append(OVERALL)
        else:
            known = list(self.domains)
        raise UserError(
            "invalid_domain", f"domain must be one of, for {self.name}: {', '.join(known)}; got {text[:_MAX_SHOWN]!r}."
        )

    def judgement(self, domain: str, text: str) -> Judgement:
        """Return the grade, or the number of stars, that the text names."""
        allowed = self.allowed_judgements(domain)
        wanted = _normalize(text)
        if wanted == "ni":
            wanted = "no information"
        # Normalising drops signs, so that `-1` would pass for one star.
        is_plain_words = re.fullmatch(r"\w[\w -]*", text)
        for judgement in allowed:
            if is_plain_words and wanted == _normalize(str(judgement)):
                return judgement

        choices = ", ".join(map(str, allowed))
        raise UserError(
            "invalid_judgement",
            f"judgement must be one of, for {self.name} {domain}: {choices}; got {text[:_MAX_SHOWN]!r}.",
        )

    def allowed_judgements(self, domain: str) -> list[Judgement]:
        """Return the grades, or the numbers of stars, that a domain can have."""
        allowed: list[Judgement] = list(self.grades)
        if not self.grades:
            allowed.extend(range(MOST_STARS[domain] + 1))
        if self.name == "robins_i":
            allowed.append(NO_INFORMATION)
        return allowed

    def domain_name(self, domain: str) -> str:
        """Return the name of the domain with this code, or `overall` for any other code."""
        if domain not in self.domains:
            return OVERALL
        return self.domains[domain][0]

    def missing(self, judged: Mapping[str, object]) -> list[str]:
        """Return the domains that have no judgement yet."""
        return [domain for domain in self.domains if domain not in judged]

    def verdict(self, judged: Mapping[str, Judgement]) -> Verdict:
        """Return the overall judgement. `judged` holds the domains, and the reviewer's own `overall` if any."""
        recorded = judged.get(OVERALL)
        if self.missing(judged):
            unused = "The recorded overall judgement is not used while a domain is missing."
            return Verdict(INCOMPLETE, INCOMPLETE, [unused] if recorded else [])
        judgements = [judged[domain] for domain in self.domains]
        if not self.grades:
            quality = _quality(*map(int, judgements))
            return Verdict(quality, quality)

        by_rule, alternatives = self._overall_grade(judgements)
        if recorded in (None, by_rule):
            return Verdict(by_rule, by_rule)
        if recorded in alternatives:
            note = f"The recorded overall, {recorded}, replaces the rule's {by_rule}."
            return Verdict(str(recorded), by_rule, [note])
        choices = " or ".join([by_rule, *alternatives])
        note = f"The recorded overall, {recorded}, is ignored: the domains allow {choices}."
        return Verdict(by_rule, by_rule, [note])

    def _overall_grade(self, judgements: list[Judgement]) -> tuple[str, tuple[str, ...]]:
        """Return the grade that the rule gives, and those that a reviewer may give in its place."""
        ranks = [self.grades.index(str(grade)) for grade in judgements if grade != NO_INFORMATION]
        worst_rank = max(ranks, default=0)
        worst = self.grades[worst_rank]
        if NO_INFORMATION in judgements and worst not in _WORSE_THAN_NO_INFORMATION:
            return NO_INFORMATION, self.grades[worst_rank:]
        if ranks.count(worst_rank) > 1:
            # Several domains with one grade may add up to the next worse one.
            return worst, self.grades[worst_rank + 1 : worst_rank + 2]
        return worst, ()


def needs_quote(domain: str, judgement: Judgement) -> bool:
    """Return whether a judgement must rest on a quote. What a paper does not say cannot be quoted."""
    return domain != OVERALL and judgement not in (NO_INFORMATION, 0)


def _spellings(code: str, names: tuple[str, ...]) -> set[str]:
    """Return the normalised ways to name a domain: `d1`, `1`, `confounding`, `d1 confounding` and so on."""
    plain_code = _normalize(code)
    numbers = {plain_code, plain_code.removeprefix("d")}
    plain_names = {_normalize(name) for name in names}
    combined = {f"{number} {name}" for number in numbers for name in plain_names}
    return numbers | plain_names | combined


def _normalize(text: str) -> str:
    """Return the words that matter: in lower case, in the singular and in British spelling."""
    text = text.lower().replace("randomiz", "randomis")
    words = []
    for word in re.findall(r"[^\W_]+", text):
        if word not in _STOP_WORDS:
            words.append(word.removesuffix("s") if len(word) >= _MIN_PLURAL_LETTERS else word)
    return " ".join(words)


def _quality(selection: int, comparability: int, outcome: int) -> str:
    """Return the quality that the stars give. AHRQ's thresholds go by each domain, never by the total."""
    if selection < 2 or comparability < 1 or outcome < 2:
        return "poor"
    return "good" if selection >= 3 else "fair"


_DEVIATIONS = ("deviations from intended interventions", "deviations")
_MISSING = ("missing data", "missing outcome data", "missing")
_MEASUREMENT = ("measurement of the outcome", "outcome measurement", "measurement")
_REPORTING = ("selection of the reported result", "reported result", "selective reporting", "reporting")
_AHRQ = (
    "Newcastle-Ottawa (AHRQ): good with 3-4 stars for selection, 1-2 for comparability and 2-3 for outcome or exposure;"
    " fair with 2 for selection and the rest alike; otherwise poor"
)
_ROB2 = Instrument(
    name="rob2",
    title="RoB 2",
    version="2019",
    rule="RoB 2: high > some_concerns > low",
    domains={
        "D1": ("randomisation process", "randomisation"),
        "D2": _DEVIATIONS,
        "D3": _MISSING,
        "D4": _MEASUREMENT,
        "D5": _REPORTING,
    },
    grades=("low", "some_concerns", "high"),
)
_ROBINS_I = Instrument(
    name="robins_i",
    title="ROBINS-I",
    version="2016",
    rule="ROBINS-I: critical > serious > no_information > moderate > low",
    domains={
        "D1": ("confounding",),
        "D2": ("selection of participants", "participant selection", "selection"),
        "D3": ("classification of interventions", "intervention classification", "classification"),
        "D4": _DEVIATIONS,
        "D5": _MISSING,
        "D6": _MEASUREMENT,
        "D7": _REPORTING,
    },
    grades=("low", "moderate", "serious", "critical"),
)
_NOS_COHORT = Instrument(
    name="nos",
    title="Newcastle-Ottawa, cohort",
    version="2000",
    rule=_AHRQ,
    domains={"selection": ("selection",), "comparability": ("comparability",), "outcome": ("outcome",)},
)
_NOS_CASE_CONTROL = Instrument(
    name="nos_case_control",
    title="Newcastle-Ottawa, case-control",
    version="2000",
    rule=_AHRQ,
    domains={"selection": ("selection",), "comparability": ("comparability",), "exposure": ("exposure",)},
)
INSTRUMENTS = {instrument.name: instrument for instrument in (_ROB2, _ROBINS_I, _NOS_COHORT, _NOS_CASE_CONTROL)}
