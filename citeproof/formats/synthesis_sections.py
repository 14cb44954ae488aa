"""The analyses and their GRADE judgements, as the audit bundle shows them."""

from collections.abc import Iterator

from citeproof.formats.blocks import NOTHING, Block, Items, Text, facts, table
from citeproof.formats.summary_of_findings import effect_text, summary_blocks
from citeproof.model.exports import AuditRecord
from citeproof.model.flags import flag_labels
from citeproof.model.synthesis import MODEL_NAMES, Analysis, Pooled, RoleNumbers, StudyEffect

_SMALLEST_P_SHOWN = 0.001


def syntheses(record: AuditRecord) -> Iterator[Block]:
    """Show each analysis with its studies, and those that today's rows do not allow."""
    if not record["syntheses"] and not record["failed_syntheses"]:
        yield NOTHING
    for analysis in record["syntheses"]:
        yield Text("heading", f"Analysis {analysis['synthesis_id']}: {analysis['title']}")
        yield from _analysis(analysis)
    for failed in record["failed_syntheses"]:
        yield Text("heading", f"Analysis {failed['synthesis_id']}: {failed['title']}")
        yield Text("paragraph", f"It has no result. {failed['error']}")


def summary_of_findings(record: AuditRecord) -> Iterator[Block]:
    """Show the table, and then every judgement with its reason, also where it changes nothing."""
    rows = record["summary_of_findings"]
    yield from summary_blocks(rows)
    for row in rows:
        if row["judgements"]:
            yield Text("heading", f"GRADE: {row['outcome']}")
            yield table(
                row["judgements"],
                {"Domain": lambda each: each["domain"].replace("_", " "), "Levels": "levels", "Reason": "reason"},
            )


def _analysis(analysis: Analysis) -> Iterator[Block]:
    def effect(result: Pooled | StudyEffect) -> str:
        return effect_text(analysis["measure"], result["estimate"], result["ci_lower"], result["ci_upper"])

    yield facts(_facts(analysis))
    yield table(
        analysis["studies"],
        {
            "Study": "study",
            "Evidence": "evidence_id",
            "Page": "page",
            "Intervention": lambda study: _group(study["intervention"]),
            "Comparator": lambda study: _group(study["comparator"]),
            "Effect (95% CI)": effect,
            "Weight": lambda study: f"{study['weight']:.1f}%",
            "Subgroup": "subgroup",
            "Needs checking": lambda study: flag_labels(study["flags"]),
        },
    )
    parts: dict[str, Pooled | None] = {f"Subgroup: {each['name']}": each for each in analysis["subgroups"]}
    parts["Without the studies at high risk of bias"] = analysis["without_high_risk"]
    parts["Without the flagged rows"] = analysis["without_flagged"]
    parts |= {f"Without {each['omitted'][0]}": each for each in analysis["leave_one_out"]}
    if results := [{"name": name, "k": part["k"], "effect": effect(part)} for name, part in parts.items() if part]:
        yield table(results, {"Further result": "name", "Studies": "k", "Effect (95% CI)": "effect"})
    if analysis["left_out"]:
        yield table(analysis["left_out"], {"Left out": "study", "Evidence": "evidence_id", "Reason": "reason"})
    if analysis["warnings"]:
        yield Items([("Warning", warning) for warning in analysis["warnings"]])


def _facts(analysis: Analysis) -> dict[str, object]:
    measure = analysis["measure"]
    estimate = analysis["estimate"]
    model = MODEL_NAMES[analysis["model"]]
    shown: dict[str, object] = {
        "Model": f"{model}, Hartung-Knapp" if analysis["hartung_knapp"] else model,
        "Conventions": analysis["conventions"],
        "Choice of rows": {name: _joined(value) for name, value in analysis["rows"].items() if value} or None,
        "Studies": analysis["study_count"],
        "Participants": analysis["participants"],
        "Result": f"{effect_text(measure, estimate, analysis['ci_lower'], analysis['ci_upper'])}, {_p(analysis['p'])}",
    }
    if analysis["k"] > 1 and analysis["q_p"] is not None:
        tau2 = "" if analysis["tau2"] is None else f"τ² = {analysis['tau2']:.3g}, "
        shown["Heterogeneity"] = f"{tau2}I² = {analysis['i2']:.0f}%, Q = {analysis['q']:.2f}, {_p(analysis['q_p'])}"
    if analysis["pi_lower"] is not None and analysis["pi_upper"] is not None:
        shown["With its prediction interval"] = effect_text(
            measure, estimate, analysis["pi_lower"], analysis["pi_upper"]
        )
    if test := analysis["subgroup_test"]:
        shown["Subgroup differences"] = f"Q = {test['q']:.2f}, df = {test['df']}, {_p(test['p'])}"
    if egger := analysis["egger"]:
        shown["Egger's test"] = f"intercept {egger['intercept']:.2f}, {_p(egger['p'])}"
    return shown


def _joined(value: object) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def _group(numbers: RoleNumbers | None) -> str:
    if numbers is None:
        return ""
    if numbers["events"] is not None:
        return f"{numbers['events']}/{numbers['n']}"
    return f"{numbers['mean']:zg} (SD {numbers['sd']:g}), n = {numbers['n']}"


def _p(p: float) -> str:
    return f"p < {_SMALLEST_P_SHOWN}" if p < _SMALLEST_P_SHOWN else f"p = {p:.3f}"
