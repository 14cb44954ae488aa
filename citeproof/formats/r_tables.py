"""CSV in the layouts that the R packages robvis and metafor read."""

import math
from collections.abc import Sequence
from statistics import NormalDist

from citeproof.formats.doubts import paper_doubts, row_doubts
from citeproof.formats.evidence_table import checks
from citeproof.formats.figures.traffic_lights import Assessed, grade_name
from citeproof.formats.labels import Labels
from citeproof.formats.tables import csv_table
from citeproof.rules.bias import INSTRUMENTS, NO_INFORMATION
from citeproof.rules.effects import Effect
from citeproof.store.history import Row

_USUAL_LEVEL = 95.0
_LOPSIDED = 0.1
"""How far the estimate may lie from the middle of its interval, as a share of the width."""
_AS_RECORDED = ("outcome", "result_label", "timepoint", "effect_estimate", "ci_lower", "ci_upper", "ci_level")


def robvis_csv(tool: str, rows: Sequence[Assessed]) -> tuple[str, list[str]]:
    """And its warnings. robvis counts the columns and has no empty cell, so nothing else can be said in the file."""
    cells = ([row.label, *(grade_name(grade or NO_INFORMATION) for grade in row.judgements.values())] for row in rows)
    unfinished = [row.label for row in rows if None in row.judgements.values()]
    warnings = [f"{label}: what is not judged yet, and the overall, stand as No information." for label in unfinished]
    warnings += [f"{row.label}: {row.doubt}." for row in rows if row.doubt]
    return csv_table(["Study", *INSTRUMENTS[tool].domains, "Overall"], cells), warnings


def metafor_csv(evidence: Sequence[Row], labels: Labels) -> tuple[str, list[str]]:
    """And its warnings. Every evidence row has a line, whether or not it can be analysed."""
    lines, warnings = [], []
    for row in evidence:
        effect, label = Effect.of(row), labels[row["paper_ref"]]
        estimate, error, caveats = _on_analysis_scale(effect)
        doubts = paper_doubts(label) + row_doubts(row)
        problems = doubts + caveats
        warnings += [f"Evidence {row['evidence_id']} ({label}): {'; '.join(problems)}."] * bool(problems)
        lines.append(
            [
                *(label.study or label.name, estimate, error and error * error, error, effect.sample_size),
                *((effect.effect_measure or "").upper(), ("log" if effect.is_ratio else "raw") * bool(effect.values)),
                *map(row.get, _AS_RECORDED),
                *(label.name, row["paper_ref"], row["evidence_id"], str(row["quote_verified"]).upper()),
                *((row["source"] or {}).get("kind"), "; ".join(doubts), "; ".join(caveats), checks(row)),
            ]
        )
    header = ("study", "yi", "vi", "sei", "ni", "measure", "scale", *_AS_RECORDED, "report", "paper_ref", "evidence_id")
    return csv_table([*header, "quote_verified", "source_kind", "doubts", "caveats", "checks"], lines), warnings


def _on_analysis_scale(effect: Effect) -> tuple[float | None, float | None, list[str]]:
    """The estimate and its standard error, from a Wald interval."""
    values = {name: math.log(value) if effect.is_ratio else value for name, value in effect.values.items()}
    estimate, low, high = map(values.get, ("effect_estimate", "ci_lower", "ci_upper"))
    caveats = ["no estimate"] * (estimate is None)
    if effect.effect_measure == "other":
        return estimate, None, [*caveats, "the measure's scale is not known, so no variance"]
    if low is None or high is None or not 0 < high - low < 1e150:
        return estimate, None, [*caveats, "no interval, so no variance"]
    caveats += [f"the interval's level was not recorded, and is taken as {_USUAL_LEVEL:g}%"] * (effect.ci_level is None)
    if estimate is not None and abs((low + high) / 2 - estimate) > _LOPSIDED * (high - low):
        caveats.append("the interval is not symmetric, so the variance is doubtful")
    return estimate, (high - low) / 2 / NormalDist().inv_cdf(0.5 + (effect.ci_level or _USUAL_LEVEL) / 200), caveats
