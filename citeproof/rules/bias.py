"""The risk-of-bias tools: their domains, their grades, and the overall judgement that follows from them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from citeproof_shared.errors import UserError

Judgement = str | int
OVERALL, NO_INFORMATION, INCOMPLETE = "overall", "no_information", "incomplete"
_FILLERS = frozenset(
    ["bias", "risk", "domain", "of", "the", "in", "to", "due", "from", "arising", "into", "study", "star", "stars"]
)


@dataclass(frozen=True)
class Verdict:
    overall: str
    by_rule: str
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Instrument:
    name: str
    title: str
    version: str
    rule: str
    domains: dict[str, tuple[str, ...]]
    """Each domain's name, then what else people call it."""
    grades: tuple[str, ...] = ()
    """From best to worst. Empty where stars are counted."""

    def domain(self, text: str) -> str:
        """Such as `D1` for "d1", "Domain 1" or "Bias due to confounding"."""
        wanted = _plain(text)
        if self.grades and wanted == OVERALL:
            return OVERALL
        for code, names in self.domains.items():
            own, words = {_plain(code), _plain(code).removeprefix("d")}, set(map(_plain, names))
            if wanted in own | words | {f"{number} {name}" for number in own for name in words}:
                return code
        known = [f"{code} ({names[0]})" if self.grades else code for code, names in self.domains.items()]
        known += [OVERALL] if self.grades else []
        raise UserError(
            "invalid_domain", f"domain must be one of, for {self.name}: {', '.join(known)}; got {text[:60]!r}."
        )

    def judgement(self, domain: str, text: str) -> Judgement:
        allowed: list[Judgement] = list(self.grades or range(MOST_STARS[domain] + 1))
        allowed += [NO_INFORMATION] if self.name == "robins_i" else []
        wanted = _plain(text)
        wanted = "no information" if wanted == "ni" else wanted
        for judgement in allowed:
            if wanted == _plain(str(judgement)) and re.fullmatch(r"\w[\w -]*", text):
                return judgement
        raise UserError(
            "invalid_judgement",
            f"judgement must be one of, for {self.name} {domain}: {', '.join(map(str, allowed))}; got {text[:60]!r}.",
        )

    def domain_name(self, domain: str) -> str:
        return self.domains.get(domain, (OVERALL,))[0]

    def missing(self, judged: Mapping[str, object]) -> list[str]:
        return [domain for domain in self.domains if domain not in judged]

    def verdict(self, judged: Mapping[str, Judgement]) -> Verdict:
        """`judged` holds the domains, and the reviewer's own `overall` if there is one."""
        recorded = judged.get(OVERALL)
        if self.missing(judged):
            unused = "The recorded overall judgement is not used while a domain is missing."
            return Verdict(INCOMPLETE, INCOMPLETE, [unused] if recorded else [])
        if not self.grades:
            quality = _quality(*(int(judged[domain]) for domain in self.domains))
            return Verdict(quality, quality)
        ranks = [self.grades.index(str(judged[d])) for d in self.domains if judged[d] != NO_INFORMATION]
        worst = max(ranks, default=0)
        is_unknown = len(ranks) < len(self.domains) and self.grades[worst] not in ("serious", "critical")
        by_rule = NO_INFORMATION if is_unknown else self.grades[worst]
        if recorded in (None, by_rule):
            return Verdict(by_rule, by_rule)
        allowed = self.grades[worst:] if is_unknown else self.grades[worst + 1 : worst + 2] * (ranks.count(worst) > 1)
        if recorded in allowed:
            return Verdict(
                str(recorded), by_rule, [f"The recorded overall, {recorded}, replaces the rule's {by_rule}."]
            )
        choices = " or ".join([by_rule, *allowed])
        return Verdict(
            by_rule, by_rule, [f"The recorded overall, {recorded}, is ignored: the domains allow {choices}."]
        )


def needs_quote(domain: str, judgement: Judgement) -> bool:
    """What a paper does not say cannot be quoted."""
    return domain != OVERALL and judgement not in (NO_INFORMATION, 0)


def _plain(text: str) -> str:
    words = re.findall(r"[^\W_]+", text.lower().replace("randomiz", "randomis"))
    return " ".join(word.removesuffix("s") if len(word) > 5 else word for word in words if word not in _FILLERS)


def _quality(selection: int, comparability: int, outcome: int) -> str:
    """AHRQ's thresholds go by each domain, never by the total."""
    return "poor" if selection < 2 or comparability < 1 or outcome < 2 else "good" if selection > 2 else "fair"


MOST_STARS = {"selection": 4, "comparability": 2, "outcome": 3, "exposure": 3}
_DEVIATIONS = ("deviations from intended interventions", "deviations")
_MISSING = ("missing data", "missing outcome data", "missing")
_MEASUREMENT = ("measurement of the outcome", "outcome measurement", "measurement")
_REPORTING = ("selection of the reported result", "reported result", "selective reporting", "reporting")
_AHRQ = (
    "Newcastle-Ottawa (AHRQ): good with 3-4 stars for selection, 1-2 for comparability and 2-3 for outcome or exposure;"
    " fair with 2 for selection and the rest alike; otherwise poor"
)
INSTRUMENTS = {
    instrument.name: instrument
    for instrument in (
        Instrument(
            "rob2",
            "RoB 2",
            "2019",
            "RoB 2: high > some_concerns > low",
            {
                "D1": ("randomisation process", "randomisation"),
                "D2": _DEVIATIONS,
                "D3": _MISSING,
                "D4": _MEASUREMENT,
                "D5": _REPORTING,
            },
            ("low", "some_concerns", "high"),
        ),
        Instrument(
            "robins_i",
            "ROBINS-I",
            "2016",
            "ROBINS-I: critical > serious > no_information > moderate > low",
            {
                "D1": ("confounding",),
                "D2": ("selection of participants", "participant selection", "selection"),
                "D3": ("classification of interventions", "intervention classification", "classification"),
                "D4": _DEVIATIONS,
                "D5": _MISSING,
                "D6": _MEASUREMENT,
                "D7": _REPORTING,
            },
            ("low", "moderate", "serious", "critical"),
        ),
        *(
            Instrument(
                name,
                f"Newcastle-Ottawa, {design}",
                "2000",
                _AHRQ,
                {domain: (domain,) for domain in ("selection", "comparability", last)},
            )
            for name, design, last in (("nos", "cohort", "outcome"), ("nos_case_control", "case-control", "exposure"))
        ),
    )
}
