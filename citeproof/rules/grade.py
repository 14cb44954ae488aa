"""GRADE's arithmetic: the certainty that some judgements give, and a relative effect as an absolute one."""

from collections.abc import Sequence
from typing import get_args

from citeproof.model.synthesis import (
    AbsoluteEffect,
    Certainty,
    GradedDesign,
    GradeDomain,
    GradeJudgement,
    Measure,
    Pooled,
    Upgrade,
)
from citeproof_shared.errors import UserError

PER = 1000
"""Absolute effects are for this many people."""
MEASURES_OF_RISK: tuple[Measure, ...] = ("rr", "or", "rd", "hr")
CERTAINTIES: tuple[Certainty, ...] = ("very_low", "low", "moderate", "high")

_STARTS: dict[GradedDesign, Certainty] = {"randomised": "high", "non_randomised": "low", "robins_i": "high"}
_MOST_LEVELS = {
    "risk_of_bias": 3,
    "inconsistency": 2,
    "indirectness": 2,
    "imprecision": 3,
    "publication_bias": 2,
    "large_effect": 2,
    "dose_response": 1,
    "opposing_confounding": 1,
}


def checked_judgements(judgements: Sequence[GradeJudgement]) -> list[GradeJudgement]:
    """Return the judgements in GRADE's order, with a minus on each downgrade. All five domains must be there."""
    by_domain = {judgement["domain"]: judgement for judgement in judgements}
    if len(by_domain) < len(judgements):
        raise UserError("invalid_judgements", "judgements has a domain twice. Give each once.")
    if missing := [domain for domain in get_args(GradeDomain) if domain not in by_domain]:
        raise UserError(
            "invalid_judgements", f"judgements lacks {', '.join(missing)}. For no concern, give levels 0 and a reason."
        )
    checked: list[GradeJudgement] = []
    for domain, most in _MOST_LEVELS.items():
        if domain not in by_domain:
            continue
        levels = by_domain[domain]["levels"]
        is_upgrade = domain in get_args(Upgrade)
        if abs(levels) > most or (is_upgrade and levels < 0):
            verb = "raises" if is_upgrade else "lowers"
            raise UserError("invalid_judgements", f"{domain} {verb} the certainty by 0 to {most} level(s).")
        signed = levels if is_upgrade else -abs(levels)
        checked.append({"domain": domain, "levels": signed, "reason": by_domain[domain]["reason"]})
    return checked


def certainty(design: GradedDesign, judgements: Sequence[GradeJudgement]) -> Certainty:
    """Return the design's starting level, moved by the sum of the judgements."""
    level = CERTAINTIES.index(_STARTS[design]) + sum(judgement["levels"] for judgement in judgements)
    return CERTAINTIES[max(0, min(level, len(CERTAINTIES) - 1))]


def absolute_effect(measure: Measure, result: Pooled, comparator_risk: float, *, is_assumed: bool) -> AbsoluteEffect:
    """Apply the estimate and each of its limits to the comparator's risk, which is per 1,000 people."""
    risk, lower, upper = (
        PER * _intervention_risk(measure, effect, comparator_risk / PER)
        for effect in (result["estimate"], result["ci_lower"], result["ci_upper"])
    )
    return {
        "comparator_risk": comparator_risk,
        "intervention_risk": risk,
        "intervention_lower": lower,
        "intervention_upper": upper,
        "difference": risk - comparator_risk,
        "difference_lower": lower - comparator_risk,
        "difference_upper": upper - comparator_risk,
        "is_assumed": is_assumed,
    }


def _intervention_risk(measure: Measure, effect: float, risk: float) -> float:
    """Return a risk from 0 to 1. For a hazard ratio, both risks are those of having had the event by one time."""
    if measure == "or":
        return risk * effect / (1 - risk + risk * effect)
    if measure == "hr":
        return float(1 - (1 - risk) ** effect)
    unbounded = risk + effect if measure == "rd" else risk * effect
    return max(0.0, min(unbounded, 1.0))
