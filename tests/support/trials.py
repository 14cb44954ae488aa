"""Enter invented or published trials into a review, with supplied text, as a user without a library would."""

import math

from citeproof.rules.conversions import z_of_level


def binary(events, n, control_events, control_n, names=("Tea", "Water")):
    arms = [
        {"name": names[0], "role": "intervention", "events": events, "n": n},
        {"name": names[1], "role": "comparator", "events": control_events, "n": control_n},
    ]
    return {
        "arms": arms,
        "quote": f"It was {events}/{n} with {names[0]} and {control_events}/{control_n} with {names[1]}.",
    }


def continuous(mean, sd, n, control_mean, control_sd, control_n):
    arms = [
        {"name": "Tea", "role": "intervention", "mean": mean, "sd": sd, "n": n},
        {"name": "Water", "role": "comparator", "mean": control_mean, "sd": control_sd, "n": control_n},
    ]
    tea = f"{mean} (SD {sd}) with Tea (n = {n})"
    return {
        "arms": arms,
        "quote": f"The mean was {tea} and {control_mean} (SD {control_sd}) with Water (n = {control_n}).",
    }


def reported(measure, estimate, lower, upper, level=95):
    quote = f"The {measure.upper()} was {estimate} ({level}% CI {lower} to {upper}) in the end."
    numbers = {"effect_estimate": estimate, "ci_lower": lower, "ci_upper": upper, "ci_level": level}
    return {"effect_measure": measure, "quote": quote, **numbers}


def enter(review, number, result, outcome="Sleep", **more):
    """Record a result for the paper with this PMID, and return the row's id."""
    row = {"paper_ref": f"pmid:{number}", "outcome": outcome, "study_design": "RCT", "source_text": result["quote"]}
    return review.evidence_record(**row | result | more)["evidence_id"]


def of_case(study, measure):
    """The result of one study of pooling.json or revman.json."""
    if "events1" in study:
        return binary(study["events1"], study["n1"], study["events2"], study["n2"])
    if "mean1" in study:
        return continuous(*(study[name] for name in ("mean1", "sd1", "n1", "mean2", "sd2", "n2")))
    reach = z_of_level(95) * study["se"]
    values = (study["estimate"], study["estimate"] - reach, study["estimate"] + reach)
    return reported(measure, *(map(math.exp, values) if measure in ("rr", "or", "hr") else values))
