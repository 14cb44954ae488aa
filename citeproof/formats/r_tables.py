"""CSV in the layouts that the R packages robvis and metafor read."""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

from citeproof.formats.escalc import arm_caveats, can_be_compared, rows_sharing_an_arm
from citeproof.formats.evidence_table import checks
from citeproof.formats.figures.traffic_lights import Assessed
from citeproof.formats.labels import Label, Labels, unconfirmed
from citeproof.formats.number_text import describe_derived, describe_statuses
from citeproof.formats.tables import csv_table
from citeproof.kinds.bias import grade_name
from citeproof.model.findings import ShownEvidence
from citeproof.model.flags import flag_codes, flag_labels, open_flags
from citeproof.rules.bias import INSTRUMENTS, NO_INFORMATION
from citeproof.rules.effects import Effect
from citeproof.rules.pooling.groups import group_of

_USUAL_LEVEL = 95.0
_MOST_ASYMMETRY = 0.1
"""How far the estimate may lie from the middle of its interval, as a share of the width."""
_WIDEST_INTERVAL = 1e150
"""The square of a wider one would overflow."""
_ROBVIS_MISDRAWS = (
    'robvis 0.3.0 misdraws a file that has "No information", as this one does: it shows "Some concerns" or "Serious" '
    "as missing, and its rob_summary() needs weighted = FALSE. Use its development version: "
    'remotes::install_github("mcguinlu/robvis").'
)


class _MetaforLine(NamedTuple):
    """The fields are the file's columns."""

    study: str
    yi: float | None
    vi: float | None
    sei: float | None
    ni: int | None
    measure: str
    scale: str
    outcome: str
    result_label: str | None
    timepoint: str | None
    effect_estimate: float | None
    ci_lower: float | None
    ci_upper: float | None
    ci_level: float | None
    report: str
    paper_ref: str
    evidence_id: int
    quote_verified: str
    source_kind: str | None
    doubts: str
    caveats: str
    checks: str
    needs_checking: str
    flags: str
    ai: int | None
    n1i: int | None
    ci: int | None
    n2i: int | None
    m1i: float | None
    sd1i: float | None
    m2i: float | None
    sd2i: float | None
    intervention_arms: str
    comparator_arms: str
    derived: str
    number_statuses: str
    subgroup: str | None
    unit: str | None
    value_kind: str | None
    adjusted: str | None


class _Estimate(NamedTuple):
    """An effect on the scale of its analysis, which for a ratio is logarithmic."""

    value: float | None
    standard_error: float | None
    caveats: list[str]


def robvis_csv(tool: str, rows: Sequence[Assessed]) -> tuple[str, list[str]]:
    """Return the file and its warnings. robvis counts the columns and takes no empty cell, so the file has no notes."""
    lines = []
    warnings = []
    for row in rows:
        grades = [grade_name(grade or NO_INFORMATION) for grade in row.judgements.values()]
        lines.append([row.label, *grades])
        if None in row.judgements.values():
            warnings.append(f"{row.label}: what is not judged yet, and the overall, stand as No information.")
    for row in rows:
        if remarks := [remark for remark in (row.doubt, row.note) if remark]:
            warnings.append(f"{row.label}: {'; '.join(remarks)}.")
    if any(grade_name(NO_INFORMATION) in grades for _, *grades in lines):
        warnings.append(_ROBVIS_MISDRAWS)
    return csv_table(["Study", *INSTRUMENTS[tool].domains, "Overall"], lines), warnings


def metafor_csv(evidence: Sequence[ShownEvidence], labels: Labels) -> tuple[str, list[str]]:
    """Return the file and its warnings. Every evidence row has a line, whether or not it can be analysed."""
    lines = []
    warnings = []
    sharing = rows_sharing_an_arm(evidence)
    for row in evidence:
        label = labels[row["paper_ref"]]
        line = _metafor_line(row, label, sharing[row["evidence_id"]])
        lines.append(line)
        if problems := [problem for problem in (line.doubts, line.caveats) if problem]:
            warnings.append(f"Evidence {row['evidence_id']} ({label}): {'; '.join(problems)}.")
    return csv_table(_MetaforLine._fields, lines), warnings


def _metafor_line(row: ShownEvidence, label: Label, sharing_ids: list[int]) -> _MetaforLine:
    effect = Effect.of(row)
    estimate = _on_analysis_scale(effect)
    error = estimate.standard_error
    scale = "log" if effect.is_ratio else "raw"
    intervention = group_of(row["arms"], "intervention")
    comparator = group_of(row["arms"], "comparator")
    return _MetaforLine(
        study=label.study or label.name,
        yi=estimate.value,
        vi=None if error is None else error * error,
        sei=error,
        ni=effect.sample_size,
        measure=(effect.effect_measure or "").upper(),
        scale=scale if effect.values else "",
        outcome=row["outcome"],
        result_label=row["result_label"],
        timepoint=row["timepoint"],
        effect_estimate=effect.effect_estimate,
        ci_lower=effect.ci_lower,
        ci_upper=effect.ci_upper,
        ci_level=effect.ci_level,
        report=label.name,
        paper_ref=row["paper_ref"],
        evidence_id=row["evidence_id"],
        quote_verified=str(row["quote_verified"]).upper(),
        source_kind=row["source"]["kind"] if row["source"] else None,
        doubts="; ".join(label.warnings + flag_labels(open_flags(row["flags"]))),
        caveats="; ".join(_caveats(row, estimate, sharing_ids)),
        checks=checks(row),
        needs_checking=str(row["needs_checking"]).upper(),
        flags="; ".join(flag_codes(row["flags"])),
        ai=intervention.events,
        n1i=intervention.n,
        ci=comparator.events,
        n2i=comparator.n,
        m1i=intervention.mean,
        sd1i=intervention.sd,
        m2i=comparator.mean,
        sd2i=comparator.sd,
        intervention_arms="; ".join(intervention.names),
        comparator_arms="; ".join(comparator.names),
        derived=describe_derived(row["numbers"]),
        number_statuses=describe_statuses(row["numbers"]),
        subgroup=row["subgroup"],
        unit=row["unit"],
        value_kind=row["value_kind"],
        adjusted=None if row["adjusted"] is None else str(row["adjusted"]).upper(),
    )


def _caveats(row: ShownEvidence, estimate: _Estimate, sharing_ids: list[int]) -> list[str]:
    """Return what to know before the line is analysed, although it may be right."""
    arms = row["arms"]
    caveats = unconfirmed([row])
    if not row["effect"] and can_be_compared(group_of(arms, "intervention"), group_of(arms, "comparator")):
        caveats.append("no reported effect, so compute yi and vi from the arms with escalc")
    else:
        caveats += estimate.caveats
    caveats += arm_caveats(arms)
    if sharing_ids:
        others = ", ".join(map(str, sharing_ids))
        caveats.append(f"shares an arm with evidence {others}, so pooling these lines counts its people twice")
    return caveats


def _on_analysis_scale(effect: Effect) -> _Estimate:
    """Return the estimate, with its standard error from a Wald interval."""
    values = {name: math.log(value) if effect.is_ratio else value for name, value in effect.values.items()}
    estimate = values.get("effect_estimate")
    lower = values.get("ci_lower")
    upper = values.get("ci_upper")
    caveats = ["no estimate"] if estimate is None else []
    if effect.effect_measure == "other":
        return _Estimate(estimate, None, [*caveats, "the measure's scale is not known, so no variance"])
    if lower is None or upper is None or not 0 < upper - lower < _WIDEST_INTERVAL:
        return _Estimate(estimate, None, [*caveats, "no interval, so no variance"])

    if effect.ci_level is None:
        caveats.append(f"the interval's level was not recorded, and is taken as {_USUAL_LEVEL:g}%")
    width = upper - lower
    middle = (lower + upper) / 2
    if estimate is not None and abs(middle - estimate) > _MOST_ASYMMETRY * width:
        caveats.append("the interval is not symmetric, so the variance is doubtful")
    level = effect.ci_level or _USUAL_LEVEL
    z = NormalDist().inv_cdf(0.5 + level / 200)
    return _Estimate(estimate, width / 2 / z, caveats)
