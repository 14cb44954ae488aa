"""Choose the rows of an analysis, so that each study counts once and none is left out without a word."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

from citeproof.model.findings import ShownEvidence
from citeproof.model.flags import flag_codes
from citeproof.model.states import ArmRole
from citeproof.model.synthesis import LeftOut
from citeproof.review.findings.recheck import is_proved_in_library
from citeproof.review.synthesis.evidence_base import Candidate, EvidenceBase, StudyKey
from citeproof.review.synthesis.lines import Line, Unusable, line_of
from citeproof.review.synthesis.plans import BY_ROW, Plan
from citeproof_shared.errors import UserError
from citeproof_shared.folding import normalize_name

MOST_NAMED = 20
"""A message names at most this many rows, studies or outcomes."""
_HOW_TO_CHOOSE = (
    "Choose one for each study with timepoint, result_label, intervention or comparator, or give its id in "
    "evidence_ids. To pool several arms against one control, record them all in one row."
)


@dataclass
class Selection:
    """The rows that are pooled, and what is not."""

    lines: list[Line] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    remarks: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """What a reader should know of some studies, each with the names of those that it is true of."""
    stale_choices: dict[str, list[str]] = field(default_factory=dict)
    """The items of `evidence_ids`, `exclude` and `reverse` that name nothing, by argument."""

    def leave_out(self, candidate: Candidate, why: Unusable) -> None:
        """Name a row that is not pooled."""
        self.left_out.append(
            {
                "study": candidate.study,
                "paper_ref": candidate.row["paper_ref"],
                "evidence_id": candidate.row["evidence_id"],
                "code": why.code,
                "reason": why.reason,
            }
        )


def listed(names: Iterable[str]) -> str:
    """Write the first names of a list, each once, and say how many follow."""
    distinct = list(dict.fromkeys(names))
    text = "; ".join(distinct[:MOST_NAMED])
    return f"{text}; and {len(distinct) - MOST_NAMED} more" if len(distinct) > MOST_NAMED else text


def with_lasting_names(base: EvidenceBase, plan: Plan) -> Plan:
    """Return the plan as it is stored, with references in place of the names of studies."""
    rows = plan.rows.copy()
    for argument in ("exclude", "reverse"):
        rows[argument] = [name if name.isdecimal() else base.lasting_name(name) for name in rows[argument]]
    return replace(plan, rows=rows)


def select(base: EvidenceBase, plan: Plan) -> Selection:
    """Choose each study's row. Rows that compete raise a `UserError` with the choices."""
    chosen_ids = set(map(base.present_id, plan.rows["evidence_ids"]))
    outcome = normalize_name(plan.outcome)
    rows = [row for row in base.rows if normalize_name(row["outcome"]) == outcome or row["id"] in chosen_ids]
    candidates = base.candidates(rows)
    selection = Selection()
    excluded, unknown_excluded = _rows_named(base, candidates, plan.rows["exclude"])
    reversed_ids, unknown_reversed = _rows_named(base, candidates, plan.rows["reverse"])
    unknown_ids = [str(row_id) for row_id in sorted(chosen_ids - {row["id"] for row in rows})]
    stale = {"evidence_ids": unknown_ids, "exclude": unknown_excluded, "reverse": unknown_reversed}
    selection.stale_choices = {argument: items for argument, items in stale.items() if items}

    by_study: dict[StudyKey, list[Candidate]] = defaultdict(list)
    for candidate in candidates:
        if base.labels[candidate.row["paper_ref"]].is_included:
            by_study[candidate.study_key].append(candidate)
        else:
            selection.leave_out(candidate, Unusable("paper_not_included", "Its paper is not included at full text."))
    rivalries = []
    for of_study in by_study.values():
        usable = []
        for candidate in _chosen(of_study, plan, chosen_ids, selection):
            row_id = candidate.row["evidence_id"]
            barred = _why_barred(candidate, is_excluded=row_id in excluded)
            line = barred or line_of(candidate, plan, is_reversed=row_id in reversed_ids)
            if isinstance(line, Line):
                usable.append(line)
            else:
                selection.leave_out(candidate, line)
        lines = _whole_or_parts(usable, plan, selection)
        selection.lines += lines
        for remark in _remarks_on_study(base, lines, usable):
            selection.remarks[remark].append(lines[0].study)
        if _compete(lines, usable, plan):
            rivalries.append(f"{lines[0].study} has {' and '.join(_describe(line.row) for line in lines[:MOST_NAMED])}")
    if rivalries:
        raise UserError("competing_rows", f"A study counts once, but {listed(rivalries)}. {_HOW_TO_CHOOSE}")

    _name_studies_without_rows(base, plan, by_study, selection)
    return selection


def _name_studies_without_rows(
    base: EvidenceBase, plan: Plan, with_rows: Container[StudyKey], selection: Selection
) -> None:
    """Name the included studies that have no row for the outcome, and say if one of them was to be reversed."""
    to_reverse = {base.study_named(name) for name in plan.rows["reverse"] if not name.isdecimal()}
    for study_key, paper_ref in base.included_studies.items():
        if study_key in with_rows:
            continue
        reason = "It is included, but has no evidence row for this outcome."
        study = base.study_name(paper_ref)
        selection.left_out.append(
            {"study": study, "paper_ref": paper_ref, "evidence_id": None, "code": "no_row", "reason": reason}
        )
        if study_key in to_reverse:
            selection.remarks["Chosen to be reversed, but with no row to reverse"].append(study)


def _rows_named(
    base: EvidenceBase, candidates: Sequence[Candidate], names: Sequence[str]
) -> tuple[set[int], list[str]]:
    """Return the ids of the rows that evidence ids or studies name, and the names that fit neither."""
    row_ids = {candidate.row["evidence_id"] for candidate in candidates}
    found = set()
    unknown = []
    for name in names:
        row_id = base.present_id(int(name)) if name.isdecimal() else None
        if row_id is not None and row_id in row_ids:
            found.add(row_id)
        elif (study_key := base.study_named(name)) is not None:
            found |= {each.row["evidence_id"] for each in candidates if each.study_key == study_key}
        else:
            unknown.append(name)
    return found, unknown


def _chosen(of_study: Sequence[Candidate], plan: Plan, chosen_ids: set[int], selection: Selection) -> list[Candidate]:
    """Return a study's rows that are chosen by id, or else those that fit the plan. If none does, name them all."""
    by_id = [candidate for candidate in of_study if candidate.row["evidence_id"] in chosen_ids]
    chosen = by_id or [candidate for candidate in of_study if not _unfitting_fields(candidate.row, plan)]
    if not chosen:
        for candidate in of_study:
            fields = " and ".join(_unfitting_fields(candidate.row, plan))
            reason = f"The study has {_describe(candidate.row)}, which does not fit the chosen {fields}."
            selection.leave_out(candidate, Unusable("not_chosen", reason))
    return chosen


def role_names(row: ShownEvidence, role: ArmRole) -> list[str]:
    """Return what the row calls its intervention or its comparator, and then the names of those arms."""
    arms = [arm["name"] for arm in row["arms"] if arm["role"] == role]
    return [name for name in (row[role], *arms) if name]


def _unfitting_fields(row: ShownEvidence, plan: Plan) -> list[str]:
    own_names: dict[str, Sequence[str | None]] = {
        "timepoint": [row["timepoint"]],
        "result_label": [row["result_label"]],
        "intervention": role_names(row, "intervention"),
        "comparator": role_names(row, "comparator"),
    }
    unfitting = []
    for name, wanted in plan.filters.items():
        if wanted and set(map(normalize_name, wanted)).isdisjoint(map(normalize_name, own_names[name])):
            unfitting.append(name)
    return unfitting


def _why_barred(candidate: Candidate, *, is_excluded: bool) -> Unusable | None:
    row = candidate.row
    if "paper_retracted" in flag_codes(row["flags"]):
        return Unusable("paper_retracted", "Its paper is retracted.")
    if not row["quote_verified"]:
        return Unusable("quote_not_verified", "Its quote is not verified. Record the row again with a true quote.")
    return Unusable("excluded", "The analysis names it in exclude.") if is_excluded else None


def _whole_or_parts(lines: list[Line], plan: Plan, selection: Selection) -> list[Line]:
    """Keep a study's rows for subgroups or those for everybody, because both together would count people twice."""
    whole = [line for line in lines if not line.row["subgroup"]]
    parts = [line for line in lines if line.row["subgroup"]]
    if not whole or not parts:
        return lines
    if plan.subgroup_by == BY_ROW:
        for line in whole:
            selection.leave_out(line.candidate, Unusable("whole_study_row", "The study enters with its subgroups."))
        return parts
    for line in parts:
        selection.leave_out(line.candidate, Unusable("subgroup_row", "The study enters with its row for everybody."))
    return whole


def _remarks_on_study(base: EvidenceBase, lines: Sequence[Line], usable: Sequence[Line]) -> Iterator[str]:
    """Yield the doubts about pooling these lines of one study, which the lines themselves do not show."""
    if not lines:
        return
    if lines[0].candidate.study_key in base.retracted_studies:
        yield "Another report of the study is retracted"
    if any(is_proved_in_library(line.candidate.stored) for line in lines) and not base.has_library:
        yield "The library cannot be read, so a retraction that only Zotero knows of would be missed"
    if any(line.candidate.stored["paper_id"] in base.disputed_papers for line in lines):
        yield "A reviewer has excluded the paper, and there is no consensus yet"
    sizes = [line.participants or 0 for line in lines]
    if all(sizes) and sum(sizes) < _size_of_whole(usable):
        yield "The subgroups that are pooled hold only some of the study's participants"


def _size_of_whole(lines: Sequence[Line]) -> int:
    """Return the participants of a study's row for everybody, or 0 if they are not known."""
    return max((line.participants or 0 for line in lines if not line.row["subgroup"]), default=0)


def _compete(lines: Sequence[Line], usable: Sequence[Line], plan: Plan) -> bool:
    """Return whether a study's lines may hold the same people. Only those for different subgroups need not."""
    if len(lines) < 2:
        return False
    subgroups = {normalize_name(line.row["subgroup"]) for line in lines}
    if plan.subgroup_by != BY_ROW or len(subgroups) < len(lines):
        return True
    if any(_share_a_control(one, other) for one, other in combinations(lines, 2)):
        return True
    return 0 < _size_of_whole(usable) < sum(line.participants or 0 for line in lines)


def _share_a_control(one: Line, other: Line) -> bool:
    """Return whether two lines set different arms against the very same group."""
    if one.intervention is None or other.intervention is None:
        return False
    return one.comparator == other.comparator and one.intervention["name"] != other.intervention["name"]


def _describe(row: ShownEvidence) -> str:
    """Write what tells a row from its study's others, as in `evidence 4 (timepoint "8 weeks")`."""
    facts = {
        "timepoint": row["timepoint"],
        "result_label": row["result_label"],
        "subgroup": row["subgroup"],
        "intervention": next(iter(role_names(row, "intervention")), None),
        "comparator": next(iter(role_names(row, "comparator")), None),
    }
    known = [f'{name} "{value}"' for name, value in facts.items() if value]
    return f"evidence {row['evidence_id']} ({', '.join([*known, row['paper_ref']])})"
