"""The methods and results of an analysis as paragraphs and tables, for every document that shows them."""

from collections.abc import Iterator, Sequence

from citeproof.formats import analysis_text as words
from citeproof.formats.blocks import Block, Table
from citeproof.model.synthesis import Analysis, Model, RoleNumbers, StudyEffect, Without
from citeproof.rules.effects import measure_name

_MODELS: dict[Model, str] = {
    "reml": "a random-effects model, with τ² estimated by restricted maximum likelihood (REML)",
    "dl": "a random-effects model, with τ² estimated by the method of DerSimonian and Laird",
    "pm": "a random-effects model, with τ² estimated by the method of Paule and Mandel",
    "common": "a common-effect model, weighted by inverse variance",
    "mh": "a common-effect model, by the Mantel-Haenszel method",
    "peto": "a common-effect model, by Peto's method",
    "mh_random": "a random-effects model, with τ² by DerSimonian and Laird's method from the Mantel-Haenszel Q",
}
_CONVENTIONS = {"metafor": "the R package metafor", "revman": "RevMan"}


def methods_text(analysis: Analysis) -> str:
    """Say in one paragraph how the result was computed."""
    return " ".join(_method_sentences(analysis))


def _method_sentences(analysis: Analysis) -> Iterator[str]:
    studies = analysis["studies"]
    measure = measure_name(analysis["measure"])
    reported = sum(study["source"] == "reported" for study in studies)
    if not reported:
        yield f"Each {measure} was computed from the numbers of the study's arms."
    elif reported == len(studies):
        yield f"Each {measure} was taken as the study reports it."
    else:
        yield f"Of {len(studies)} results, {len(studies) - reported} came from the arms and {reported} as reported."
    if analysis["measure"] == "smd" and reported < len(studies):
        yield "Computed values are Hedges' g."
    yield from _preparation(analysis)
    if analysis["k"] == 1:
        yield "With one study, nothing was pooled."
        return

    scale = " on the logarithmic scale" if words.is_ratio(analysis) else ""
    yield f"All were pooled{scale} in {_MODELS[analysis['model']]}."
    if analysis["t_df"]:
        yield "The 95% confidence interval is that of Hartung and Knapp."
    yield "Heterogeneity was assessed by Cochran's Q and I²."
    if analysis["subgroup_test"] and analysis["subgroup_by"]:
        grouping = analysis["subgroup_by"].replace("_", " ")
        yield f"The results were grouped by {grouping}, and the groups compared by a χ² test."
    if analysis["egger"]:
        yield "Small-study effects were assessed by Egger's regression test."
    if analysis["without_high_risk"]:
        yield "The analysis was repeated without the studies at high risk of bias."
    if analysis["leave_one_out"]:
        yield "Each study was left out in turn."
    yield f"The calculations follow the conventions of {_CONVENTIONS[analysis['conventions']]}."


def _preparation(analysis: Analysis) -> Iterator[str]:
    """Say what was done to the studies' numbers before they were pooled."""
    studies = analysis["studies"]
    if combined := [study["study"] for study in studies if study["arms_combined"]]:
        yield f"Arms of one role were combined into one group for {'; '.join(dict.fromkeys(combined))}."
    if turned := [study["study"] for study in studies if study["reversed"]]:
        yield f"The direction of the effect was reversed for {'; '.join(dict.fromkeys(turned))}."
    has_empty_cell = any(group["events"] in (0, group["n"]) for study in studies for group in _groups(study))
    if has_empty_cell and analysis["model"] != "peto":
        yield f"Where a table had an empty cell, 0.5 was added to each cell{_use_of_correction(analysis)}."


def _groups(study: StudyEffect) -> list[RoleNumbers]:
    return [group for group in (study["intervention"], study["comparator"]) if group]


def _use_of_correction(analysis: Analysis) -> str:
    if analysis["conventions"] == "revman":
        return " for its variance" if analysis["measure"] == "rd" else ""
    return ", but not in the Mantel-Haenszel sums" if analysis["model"] in ("mh", "mh_random") else ""


def result_text(analysis: Analysis) -> str:
    """State the result in one paragraph."""
    size = words.count_studies(analysis["study_count"])
    if analysis["participants"] is not None:
        size += f" with {analysis['participants']:,} participants"
    estimate = words.effect_text(analysis, analysis["estimate"])
    limits = words.limits_text(analysis, analysis["ci_lower"], analysis["ci_upper"])
    sentences = [
        f"In {size}, the {words.measure_with_unit(analysis)} of {analysis['intervention']} against "
        f"{analysis['comparator']} was {estimate} (95% CI {limits}; {words.p_text(analysis['p'])})."
    ]
    if heterogeneity := words.heterogeneity_text(analysis):
        sentences.append(f"Heterogeneity: {heterogeneity}.")
    if analysis["pi_lower"] is not None and analysis["pi_upper"] is not None:
        prediction = words.limits_text(analysis, analysis["pi_lower"], analysis["pi_upper"])
        sentences.append(f"The 95% prediction interval was {prediction}.")
    if test := analysis["subgroup_test"]:
        sentences.append(f"Subgroup differences: {words.subgroup_test_text(test)}.")
    if egger := analysis["egger"]:
        sentences.append(f"Egger's test: {words.egger_text(egger)}.")
    return " ".join(sentences)


def sensitivity(analysis: Analysis) -> list[Block]:
    """Show the result without the studies at high risk of bias, and without those that need checking."""
    results = []
    for name, result in (
        ("High risk of bias", analysis["without_high_risk"]),
        ("Needs checking", analysis["without_flagged"]),
    ):
        if result:
            results.append((f"{name}: {'; '.join(result['omitted'])}", result))
    return _without_table(analysis, results)


def leave_one_out(analysis: Analysis) -> list[Block]:
    """Show the result without each study in turn."""
    return _without_table(analysis, [("; ".join(result["omitted"]), result) for result in analysis["leave_one_out"]])


def _without_table(analysis: Analysis, results: Sequence[tuple[str, Without]]) -> list[Block]:
    header = ("Without", "Results pooled", f"{analysis['measure'].upper()} (95% CI)", "I²")
    rows = []
    for name, result in results:
        i2 = "–" if result["i2"] is None or result["k"] == 1 else f"{result['i2']:.0f}%"
        rows.append([name, str(result["k"]), words.estimate_text(analysis, result), i2])
    return [Table(header, rows)] if rows else []
