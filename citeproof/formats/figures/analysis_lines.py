"""What the forest plot of an analysis says, line by line. `analysis_plot` lays it out."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from citeproof.formats import analysis_text as words
from citeproof.model.flags import flag_labels
from citeproof.model.synthesis import Analysis, Pooled, RoleNumbers, StudyEffect
from citeproof.rules.effects import written

_FLAG_SIGN = "†"
_REVERSED_SIGN = "‡"
_ARM_HEADINGS = {"events": "Events", "mean": "Mean", "sd": "SD", "n": "Total"}
_MOST_ENTERED_CHARACTERS = 12
"""A longer mean or SD was computed, by combining arms or from an SE, and is rounded."""
_COMPUTED_DIGITS = 4
_OF_MEANS = ("md", "smd", "rom")

ArmColumn = Literal["events", "mean", "sd", "n"]


@dataclass(frozen=True)
class Line:
    """One line of the plot. A heading and a remark have only a label."""

    kind: Literal["heading", "study", "subtotal", "total", "prediction", "remark"]
    label: str
    arms: list[str] = field(default_factory=list)
    """The cells of the intervention, and then those of the comparator."""
    instead_of_arms: str = ""
    effect: str = ""
    weight: str = ""
    estimate: float | None = None
    limits: tuple[float, float] | None = None
    study: StudyEffect | None = None


def arm_columns(analysis: Analysis) -> dict[ArmColumn, str]:
    """Return the heading of each number that some arm of the analysis has."""
    arms = [arm for study in analysis["studies"] for arm in _arms(study)]
    columns: tuple[ArmColumn, ...] = ("mean", "sd", "n") if analysis["measure"] in _OF_MEANS else ("events", "n")
    return {column: _ARM_HEADINGS[column] for column in columns if any(arm[column] is not None for arm in arms)}


def plot_lines(analysis: Analysis) -> list[Line]:
    """Return the lines of the studies, by subgroup, and then those of the whole."""
    columns = list(arm_columns(analysis))
    lines = []
    subtotals: dict[str | None, Pooled] = {subgroup["name"]: subgroup for subgroup in analysis["subgroups"]}
    for name in dict.fromkeys(study["subgroup"] for study in analysis["studies"]):
        studies = [study for study in analysis["studies"] if study["subgroup"] == name]
        if name is not None:
            lines.append(Line("heading", name))
        lines += [_study_line(analysis, study, columns) for study in studies]
        if name in subtotals:
            lines.append(_pooled_line(analysis, "subtotal", subtotals[name], studies, columns))
            lines += _remarks(subtotals[name], "Test of effect")

    lines.append(_pooled_line(analysis, "total", analysis, analysis["studies"], columns))
    if analysis["pi_lower"] is not None and analysis["pi_upper"] is not None:
        limits = (analysis["pi_lower"], analysis["pi_upper"])
        effect = f"({words.limits_text(analysis, *limits)})"
        lines.append(Line("prediction", "Prediction interval", effect=effect, limits=limits))
    lines += _remarks(analysis, "Test of overall effect")
    if test := analysis["subgroup_test"]:
        lines.append(Line("remark", f"Subgroup differences: {words.subgroup_test_text(test)}"))
    return lines


def _arms(study: StudyEffect) -> list[RoleNumbers]:
    if study["intervention"] and study["comparator"]:
        return [study["intervention"], study["comparator"]]
    return []


def _study_line(analysis: Analysis, study: StudyEffect, columns: Sequence[ArmColumn]) -> Line:
    participants = _participants(study["participants"])
    if columns:
        participants = f"As reported, {participants}" if participants else "As reported"
    return Line(
        kind="study",
        label=_study_label(study),
        arms=[_arm_number(arm[column]) for arm in _arms(study) for column in columns],
        instead_of_arms="" if _arms(study) else participants,
        effect=words.estimate_text(analysis, study),
        weight=_weight([study]),
        estimate=study["estimate"],
        limits=(study["ci_lower"], study["ci_upper"]),
        study=study,
    )


def _study_label(study: StudyEffect) -> str:
    label = study["study"]
    if study["needs_checking"]:
        label += _FLAG_SIGN
    if study["reversed"]:
        label += _REVERSED_SIGN
    return label


def _pooled_line(
    analysis: Analysis,
    kind: Literal["subtotal", "total"],
    pooled: Pooled,
    studies: Sequence[StudyEffect],
    columns: Sequence[ArmColumn],
) -> Line:
    """Return the line of a diamond. Its arms are added up only if every study has arms."""
    totals = []
    if all(map(_arms, studies)):
        for arms in zip(*map(_arms, studies), strict=True):
            totals += [_total(arms, column) for column in columns]
    count = analysis["study_count"] if kind == "total" else pooled["k"]
    return Line(
        kind=kind,
        label=f"{kind.capitalize()} ({words.count_studies(count)})",
        arms=totals,
        instead_of_arms="" if totals else _participants(pooled["participants"]),
        effect=words.estimate_text(analysis, pooled),
        weight=_weight(studies),
        estimate=pooled["estimate"],
        limits=(pooled["ci_lower"], pooled["ci_upper"]),
    )


def _remarks(pooled: Pooled, test_name: str) -> list[Line]:
    remarks = [Line("remark", f"{test_name}: {words.effect_test_text(pooled)}")]
    if heterogeneity := words.heterogeneity_text(pooled):
        remarks.insert(0, Line("remark", f"Heterogeneity: {heterogeneity}"))
    return remarks


def _total(arms: Iterable[RoleNumbers], column: ArmColumn) -> str:
    if column in ("mean", "sd"):
        return ""
    return str(sum(arm[column] or 0 for arm in arms))


def _participants(count: int | None) -> str:
    return "" if count is None else f"{count} participants"


def _weight(studies: Iterable[StudyEffect]) -> str:
    return f"{sum(study['weight'] for study in studies):.1f}%"


def _arm_number(value: float | None) -> str:
    if value is None:
        return ""
    text = written(value or 0)  # A reversed mean of zero has no sign.
    if isinstance(value, float) and len(text.lstrip("-")) > _MOST_ENTERED_CHARACTERS:
        digits = max(_COMPUTED_DIGITS, len(str(abs(round(value)))))
        text = f"{value:.{digits}g}"
    return text.replace("-", "−")


def footnotes(analysis: Analysis) -> list[str]:
    """Return what is said below the plot of particular rows, and of what is left out."""
    notes = []
    if not all(map(_arms, analysis["studies"])):
        notes.append("The interval of a reported estimate is computed again from its standard error.")
    if flagged := _flagged_names(analysis):
        notes.append(f"{_FLAG_SIGN} Pooled, but needs checking, and has an open square: {'; '.join(flagged)}.")
    if without := analysis["without_flagged"]:
        notes.append(f"Without what needs checking: {words.estimate_text(analysis, without)}.")
    if changes := sorted({_reversal(analysis, study) for study in analysis["studies"] if study["reversed"]}):
        notes.append(f"{_REVERSED_SIGN} The study's scale runs the other way, so its {' or its '.join(changes)}.")
    if analysis["left_out"]:
        notes.append(f"Left out: {'; '.join(_left_out_names(analysis))}.")
    return notes


def _reversal(analysis: Analysis, study: StudyEffect) -> str:
    """Say what reversing did to a study's numbers."""
    if study["source"] == "reported" and words.is_ratio(analysis):
        return "reported ratio is inverted"
    return "signs are changed" if analysis["measure"] in ("md", "smd") else "effect is for the opposite outcome"


def _flagged_names(analysis: Analysis) -> list[str]:
    """Name the studies that need checking. Those with the same flags stand together, before those flags."""
    names_by_flags = defaultdict(list)
    for study in analysis["studies"]:
        if study["needs_checking"]:
            names_by_flags[", ".join(flag_labels(study["flags"]))].append(study["study"])
    return [f"{', '.join(names)} ({flags})" for flags, names in names_by_flags.items()]


def _left_out_names(analysis: Analysis) -> list[str]:
    """Name each study that is left out. Of a study that is pooled, it is only another row."""
    pooled = {study["study"] for study in analysis["studies"]}
    names = []
    for each in analysis["left_out"]:
        is_other_row = each["study"] in pooled and each["evidence_id"] is not None
        names.append(f"evidence {each['evidence_id']} of {each['study']}" if is_other_row else each["study"])
    return list(dict.fromkeys(names))
