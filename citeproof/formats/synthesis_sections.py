"""The analyses and their GRADE judgements, as the audit bundle shows them."""

from collections.abc import Iterator

from citeproof.formats import analysis_text as words
from citeproof.formats.blocks import NOTHING, Block, Items, Text, facts, table
from citeproof.formats.summary_of_findings import summary_blocks
from citeproof.model.exports import AuditRecord
from citeproof.model.flags import flag_labels
from citeproof.model.synthesis import Analysis, Pooled, RoleNumbers, StudyEffect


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
        return words.estimate_text(analysis, result)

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
    shown: dict[str, object] = {
        "Measure": words.measure_with_unit(analysis),
        "Model": words.model_name(analysis),
        "Conventions": analysis["conventions"],
        "Choice of rows": {name: _joined(value) for name, value in analysis["rows"].items() if value} or None,
        "Studies": analysis["study_count"],
        "Participants": analysis["participants"],
        "Result (95% CI)": f"{words.estimate_text(analysis, analysis)}; {words.effect_test_text(analysis)}",
        "Heterogeneity": words.heterogeneity_text(analysis),
    }
    if analysis["pi_lower"] is not None and analysis["pi_upper"] is not None:
        shown["Prediction interval"] = words.limits_text(analysis, analysis["pi_lower"], analysis["pi_upper"])
    if analysis["subgroup_test"]:
        shown["Subgroup differences"] = words.subgroup_test_text(analysis["subgroup_test"])
    if analysis["egger"]:
        shown["Egger's test"] = words.egger_text(analysis["egger"])
    return shown


def _joined(value: object) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def _group(numbers: RoleNumbers | None) -> str:
    if numbers is None:
        return ""
    if numbers["events"] is not None:
        return f"{numbers['events']}/{numbers['n']}"
    return f"{numbers['mean']:zg} (SD {numbers['sd']:g}), n = {numbers['n']}"
