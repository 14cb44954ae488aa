"""An R script that repeats a review's analyses in metafor, and the CSV file that it reads.

The script holds only numbers and CiteProof's own words. All that a user wrote is in the CSV file.
"""

import math
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files

from citeproof.formats.figures.svg import showable
from citeproof.formats.tables import csv_table
from citeproof.model.flags import flag_labels
from citeproof.model.synthesis import Analysis, FailedAnalysis, Pooled, RoleNumbers, StudyEffect
from citeproof_shared import __version__

_COLUMNS = (
    *("analysis", "title", "study", "paper_ref", "evidence_id", "page", "source"),
    *("ai", "n1i", "ci", "n2i", "m1i", "sd1i", "m2i", "sd2i", "yi", "sei", "reversed"),
    *("subgroup_number", "subgroup", "high_risk", "needs_checking", "flags", "left_out"),
)
_COMPARED = ("k", "estimate", "ci_lower", "ci_upper", "p")
_COMPARED_OF_SEVERAL = ("tau2", "q", "i2", "pi_lower", "pi_upper")
_LINE_WIDTH = 120
_SUMMARY = 'cat("\\n", sum(agreements), " of ", length(agreements), " results agree.\\n", sep = "")'


def analyses_csv(analyses: Sequence[Analysis]) -> str:
    """Write a line for each study of each analysis. One that is left out has the reason, and no numbers."""
    lines = []
    for analysis in analyses:
        shared = {"analysis": analysis["synthesis_id"], "title": analysis["title"]}
        numbers = _subgroup_numbers(analysis)
        for study in analysis["studies"]:
            lines.append(shared | _study_cells(study) | {"subgroup_number": numbers.get(study["subgroup"] or "", 0)})
        for left_out in analysis["left_out"]:
            lines.append({**shared, **left_out, "left_out": left_out["reason"]})
    return csv_table(_COLUMNS, ([_cell(line.get(column)) for column in _COLUMNS] for line in lines))


def _subgroup_numbers(analysis: Analysis) -> dict[str, int]:
    return {subgroup["name"]: number for number, subgroup in enumerate(analysis["subgroups"], 1)}


def _study_cells(study: StudyEffect) -> dict[str, object]:
    """Return a study's cells. Its numbers are on the paper's scale, because the script does the reversing."""
    cells: dict[str, object] = {**study, "high_risk": study["is_high_risk"], "yi": None}
    cells["flags"] = "; ".join(flag_labels(study["flags"]))
    if study["intervention"] and study["comparator"]:
        cells |= zip(("ai", "n1i", "m1i", "sd1i"), _as_printed(study["intervention"], study), strict=True)
        cells |= zip(("ci", "n2i", "m2i", "sd2i"), _as_printed(study["comparator"], study), strict=True)
    else:
        cells["yi"] = -study["yi"] if study["reversed"] else study["yi"]
        cells["sei"] = math.sqrt(study["vi"])
    return cells


def _as_printed(group: RoleNumbers, study: StudyEffect) -> tuple[float | None, ...]:
    """Return a group's events, size, mean and SD as they were before any reversal."""
    events = group["events"]
    mean = group["mean"]
    if study["reversed"] and events is not None:
        events = group["n"] - events
    if study["reversed"] and mean is not None:
        mean = -mean
    return events, group["n"], mean, group["sd"]


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return _logical(value)
    # R stops reading at some control characters, and a terminal obeys others.
    return " ".join(showable(value).split()) if isinstance(value, str) else value


def _logical(value: bool) -> str:
    return "TRUE" if value else "FALSE"


def analyses_script(
    analyses: Sequence[Analysis], failed: Sequence[FailedAnalysis], untested: str, *, is_edited: bool
) -> str:
    """Write the script. `untested` is the name of the subgroup that the test for differences leaves out."""
    lines = [
        f"# This script repeats a review's analyses with the R package metafor. CiteProof {__version__} wrote it.",
        files(__name__).joinpath("functions.R").read_text("utf-8"),
    ]
    for analysis in analyses:
        lines += [*_steps(analysis, untested), ""]
    for each in failed:
        lines.append(f'cat("\\nAnalysis {each["synthesis_id"]:d} has no result, so it is not repeated.\\n")')
    if is_edited:
        lines.append('cat("\\nThe review was edited outside CiteProof; see `citeproof verify`.\\n")')
    return "\n".join([*lines, _SUMMARY, ""])


def _steps(analysis: Analysis, untested: str) -> Iterator[str]:
    """Yield the calls that repeat one analysis."""
    yield (
        f"plan <- list(number = {analysis['synthesis_id']:d}, measure = {_word(analysis['measure'].upper())}, "
        f"model = {_word(analysis['model'])}, hartung_knapp = {_logical(analysis['hartung_knapp'])}, "
        f"is_revman = {_logical(analysis['conventions'] == 'revman')})"
    )
    yield "studies <- studies_of(plan)"
    yield _compare_pooled('"All studies"', "studies", analysis)
    numbers = _subgroup_numbers(analysis)
    for subgroup in analysis["subgroups"]:
        yield f"subgroup <- studies[studies$subgroup_number == {numbers[subgroup['name']]}, ]"
        yield _compare_pooled('paste("Subgroup:", subgroup$subgroup[1])', "subgroup", subgroup)
    if test := analysis["subgroup_test"]:
        tested = ", ".join(str(number) for name, number in numbers.items() if name != untested)
        call = f"subgroup_test(studies, plan, c({tested}))"
        yield _compare('"Subgroup differences"', call, {"q": test["q"], "p": test["p"]})
    if result := analysis["without_high_risk"]:
        yield _compare_pooled('"Without the studies at high risk of bias"', "studies[!studies$high_risk, ]", result)
    if result := analysis["without_flagged"]:
        yield _compare_pooled('"Without the rows that need checking"', "studies[!studies$needs_checking, ]", result)
    if egger := analysis["egger"]:
        yield _compare('"Egger\'s test"', "egger_test(studies)", {"t": egger["t"], "p": egger["p"]})


def _word(name: str) -> str:
    """Quote the name of a measure or a model. A review file from elsewhere could hold any text in its place."""
    letters = "".join(letter for letter in name if letter.isascii() and letter.isidentifier())
    return f'"{letters}"'


def _compare_pooled(name: str, studies: str, result: Pooled) -> str:
    fields = _COMPARED if result["k"] == 1 else _COMPARED + _COMPARED_OF_SEVERAL
    return _compare(name, f"pooled({studies}, plan)", {field: result.get(field) for field in fields})


def _compare(name: str, call: str, own: Mapping[str, object]) -> str:
    """Write a call that prints a result of metafor beside CiteProof's `own`. `name` and `call` are R code."""
    values = ", ".join(f"{field}={value:.12g}" for field, value in own.items() if value is not None)
    wrapped = textwrap.fill(values, _LINE_WIDTH, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False)
    return f"compare({name}, {call}, citeproof = c(\n{wrapped}\n))"
