"""Warn of the errors that real meta-analyses make. No warning changes a number."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import product

from citeproof.model.flags import flag_labels
from citeproof.model.synthesis import RANDOM_EFFECTS, Analysis
from citeproof.review.synthesis.lines import Line
from citeproof.review.synthesis.plans import BY_ROW, Plan
from citeproof.review.synthesis.selection import Selection, listed, role_names
from citeproof_shared.folding import normalize_name

NOT_GIVEN = "Not given"
"""The subgroup of the studies that have no value to be grouped by."""

_LARGEST_PLAUSIBLE_SMD = 2
_FEWEST_FOR_RANDOM_EFFECTS = 5
_FEWEST_FOR_HARTUNG_KNAPP = 3
_FEWEST_FOR_SUBGROUPS = 10
_MOST_EVENTS_FOR_PETO = 0.1
"""As a share of the participants."""
_DESIGNS = {
    re.compile(r"cluster|stepped.wedge", re.IGNORECASE): (
        "A cluster design gets too much weight unless its numbers allow for the clustering"
    ),
    re.compile(r"cross.?over|split.(?:mouth|body)|within.(?:person|subject|participant)", re.IGNORECASE): (
        "A crossover or paired design is pooled as if its groups were different people, unless it enters with the "
        "estimate of a paired analysis"
    ),
}


def cautions(analysis: Analysis, plan: Plan, selection: Selection) -> list[str]:
    """Return all that a reader of the analysis should be told."""
    lines = selection.lines
    return [
        *_of_what_is_missing(analysis, selection),
        *_of_flags(analysis),
        *_of_mixtures(lines, plan),
        *_of_single_lines(lines, plan),
        *(f"{remark}: {listed(names)}." for remark, names in selection.remarks.items()),
        *_of_exchanged_roles(lines),
        *_of_double_counting(lines),
        *_of_few_studies(analysis),
        *_of_the_method(analysis, lines),
        *_of_subgroups(analysis),
    ]


def _of_what_is_missing(analysis: Analysis, selection: Selection) -> Iterator[str]:
    if missing := missing_studies(analysis):
        yield f"Included, but not in this analysis, for the reasons in left_out: {listed(missing)}."
    if outside := [each["study"] for each in analysis["left_out"] if each["code"] == "paper_not_included"]:
        yield f"Left out, because the paper is not included: {listed(outside)}."
    for argument, items in selection.stale_choices.items():
        yield f"{argument} names what the review no longer has: {listed(items)}. Record the analysis again."


def missing_studies(analysis: Analysis) -> list[str]:
    """Return the included studies of which no row is pooled."""
    pooled = {study["study"] for study in analysis["studies"]}
    included = [each["study"] for each in analysis["left_out"] if each["code"] != "paper_not_included"]
    return [study for study in dict.fromkeys(included) if study not in pooled]


def _of_flags(analysis: Analysis) -> Iterator[str]:
    flagged = [study for study in analysis["studies"] if study["needs_checking"]]
    if not flagged:
        return
    names = listed(f"{study['study']} ({', '.join(flag_labels(study['flags']))})" for study in flagged)
    rest = (
        "without_flagged has the result without them"
        if analysis["without_flagged"]
        else "No result remains without them"
    )
    yield f"{len(flagged)} of {analysis['k']} pooled row(s) need checking: {names}. {rest}."


def _mixture(lines: Sequence[Line], value_of: Callable[[Line], str | None]) -> str | None:
    """Write which studies have which value, if there is more than one value."""
    studies = defaultdict(list)
    spellings: dict[str, str] = {}
    for line in lines:
        if value := value_of(line):
            studies[spellings.setdefault(normalize_name(value), value)].append(line.study)
    if len(studies) < 2:
        return None
    return listed(f"{value} ({listed(names)})" for value, names in studies.items())


def _of_mixtures(lines: Sequence[Line], plan: Plan) -> Iterator[str]:
    measure = plan.method.measure
    if measure == "md" and (units := _mixture(lines, lambda line: line.row["unit"])):
        yield f"The mean differences have mixed units: {units}. Use smd, or pool only one unit."
    if measure == "smd" and any(line.row["value_kind"] == "change" for line in lines):
        kinds = _mixture(lines, lambda line: line.row["value_kind"] or "final or not stated")
        if kinds:
            yield f"An SMD should not mix final values with change values, whose SDs differ: {kinds}."
    if not plan.rows["timepoint"] and (times := _mixture(lines, lambda line: line.row["timepoint"])):
        yield f"The rows are for different time points: {times}."
    outcome = normalize_name(plan.outcome)
    if others := [line for line in lines if normalize_name(line.row["outcome"]) != outcome]:
        names = listed(f"{line.study} ({line.row['outcome']})" for line in others)
        yield f"Chosen by id, although recorded under another outcome: {names}."


def _of_single_lines(lines: Sequence[Line], plan: Plan) -> Iterator[str]:
    studies = defaultdict(list)
    for line in lines:
        remarks = list(line.remarks)
        remarks += [remark for design, remark in _DESIGNS.items() if design.search(line.row["study_design"])]
        if plan.method.measure == "smd" and abs(line.effect.value) > _LARGEST_PLAUSIBLE_SMD:
            remarks.append(
                f"An SMD beyond {_LARGEST_PLAUSIBLE_SMD} is implausible, and often means that an SD is an SE"
            )
        if line.is_reversed:
            remarks.append("The scale is reversed")
        if line.row["subgroup"] and plan.subgroup_by != BY_ROW:
            remarks.append("The row is for a subgroup, and may not cover the whole study")
        for remark in remarks:
            studies[remark].append(line.study)
    for remark, names in studies.items():
        yield f"{remark}: {listed(names)}."


def _of_exchanged_roles(lines: Sequence[Line]) -> Iterator[str]:
    """Warn where one study sets A against B, and another B against A."""
    studies = defaultdict(list)
    for line in lines:
        treated = map(normalize_name, role_names(line.row, "intervention"))
        controls = map(normalize_name, role_names(line.row, "comparator"))
        for pair in product(treated, controls):
            studies[pair].append(line.study)
    for (treatment, control), names in studies.items():
        if treatment < control and (others := studies.get((control, treatment))):
            yield f"The intervention of {listed(names)} is the comparator of {listed(others)}. Check the arms' roles."


def _of_double_counting(lines: Sequence[Line]) -> Iterator[str]:
    lines_of_study = Counter(line.candidate.study_key for line in lines)
    if split := [line.study for line in lines if lines_of_study[line.candidate.study_key] > 1]:
        yield f"These studies have a line in several subgroups, which must not share people: {listed(split)}."
    by_numbers = defaultdict(set)
    for line in lines:
        if line.participants:
            by_numbers[line.effect, line.participants].add(line.study)
    if twins := [" and ".join(sorted(names)) for names in by_numbers.values() if len(names) > 1]:
        yield f"These have the very same numbers. If they report one study, join them with study_link: {listed(twins)}."


def _of_few_studies(analysis: Analysis) -> Iterator[str]:
    k = analysis["k"]
    if k == 1:
        yield "There is only one study, so nothing is pooled and the result is that study's own."
        return
    if analysis["model"] in RANDOM_EFFECTS and k < _FEWEST_FOR_RANDOM_EFFECTS:
        yield f"{k} studies are too few to estimate tau2 and the prediction interval well. Compare other models."
    if analysis["hartung_knapp"] and k < _FEWEST_FOR_HARTUNG_KNAPP:
        yield "Two studies are too few for a Hartung-Knapp interval to be reliable. Compare the interval without it."


def _of_the_method(analysis: Analysis, lines: Sequence[Line]) -> Iterator[str]:
    if analysis["hartung_knapp"] and analysis["k"] > 1 and not analysis["tau2"]:
        yield "tau2 is 0, so a Hartung-Knapp interval can be too narrow. If all effects are equal, it is not used."
    if analysis["model"] == "peto":
        tables = [line.counts for line in lines if line.counts]
        events = sum(counts.events + counts.control_events for counts in tables)
        if events > _MOST_EVENTS_FOR_PETO * sum(map(sum, tables)):
            yield "Peto's method is meant for rare events and groups of like size, and these events are not rare."


def _of_subgroups(analysis: Analysis) -> Iterator[str]:
    if not analysis["subgroup_by"]:
        return
    if ungrouped := [study["study"] for study in analysis["studies"] if study["subgroup"] == NOT_GIVEN]:
        yield f"No value to group by, so not in the test for subgroup differences: {listed(ungrouped)}."
    pooled = {subgroup["name"] for subgroup in analysis["subgroups"]}
    if unpooled := [str(study["subgroup"]) for study in analysis["studies"] if study["subgroup"] not in pooled]:
        yield f"This model gives no estimate for the subgroup: {listed(unpooled)}."
    if analysis["subgroup_test"] is None:
        yield "There are fewer than two subgroups to compare."
    elif analysis["k"] < _FEWEST_FOR_SUBGROUPS:
        yield f"{analysis['k']} studies are too few for the test for subgroup differences to say much."
