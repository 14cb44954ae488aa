"""The wording of the Summary of Findings table, for every document that shows it. All of it is plain text."""

from collections.abc import Sequence
from string import ascii_lowercase
from typing import NamedTuple

from citeproof.formats.analysis_text import estimate_text, is_ratio
from citeproof.formats.blocks import NOTHING, Block, Table, Text, as_markdown
from citeproof.model.synthesis import AbsoluteEffect, Certainty, GradedDesign, GradeJudgement, SummaryRow
from citeproof.rules.grade import CERTAINTIES, PER

HEADER = (
    "Outcome",
    "Risk with comparator",
    "Risk or difference with intervention (95% CI)",
    "Relative effect (95% CI)",
    "Participants (studies)",
    "Certainty (GRADE)",
    "Comments",
)
_EMPTY = "–"
_DESIGN_NAMES: dict[GradedDesign, tuple[str, str]] = {
    "randomised": ("randomised trial", "randomised trials"),
    "non_randomised": ("non-randomised study", "non-randomised studies"),
    "robins_i": ("non-randomised study", "non-randomised studies"),
}
_LEVELS = {1: "one level", 2: "two levels", 3: "three levels"}
_REASONS = {"large_effect": "a large effect", "dose_response": "a dose-response gradient"}


class SummaryLine(NamedTuple):
    """The cells of one outcome, in the order of `HEADER`, and the marks of the footnotes on its certainty."""

    cells: list[str]
    marks: list[str]
    synthesis_id: int


class SummaryText(NamedTuple):
    """The whole table."""

    lines: list[SummaryLine]
    footnotes: dict[str, str]
    """Each text, by its mark. Outcomes with the same reason share one."""


CERTAINTY_COLUMN = HEADER.index("Certainty (GRADE)")


def summary_text(rows: Sequence[SummaryRow]) -> SummaryText:
    """Word every cell and footnote."""
    marks: dict[str, str] = {}
    lines = []
    for row in rows:
        notes = [_footnote(judgement) for judgement in row["judgements"] if judgement["levels"]]
        own_marks = [marks.setdefault(note, _mark(len(marks))) for note in notes]
        lines.append(SummaryLine(_cells(row), own_marks, row["synthesis_id"]))
    return SummaryText(lines, {mark: note for note, mark in marks.items()})


def summary_blocks(rows: Sequence[SummaryRow]) -> list[Block]:
    """Return the table, with its footnotes' marks in brackets, and then the footnotes."""
    if not rows:
        return [NOTHING]
    text = summary_text(rows)
    table_rows = []
    for line in text.lines:
        cells = list(line.cells)
        if line.marks:
            cells[CERTAINTY_COLUMN] += f" ({', '.join(line.marks)})"
        table_rows.append(cells)
    footnotes = [Text("paragraph", f"({mark}) {note}") for mark, note in text.footnotes.items()]
    return [Table(HEADER, table_rows), *footnotes]


def summary_markdown(rows: Sequence[SummaryRow]) -> str:
    """Write the table and its footnotes as Markdown."""
    return "\n\n".join(map(as_markdown, summary_blocks(rows)))


def certainty_text(certainty: Certainty | None) -> str:
    """Write a certainty with GRADE's symbols, as in `⊕⊕⊕◯ Moderate`."""
    if certainty is None:
        return "Not graded"
    filled = CERTAINTIES.index(certainty) + 1
    symbols = ("⊕" * filled).ljust(len(CERTAINTIES), "◯")
    return f"{symbols} {certainty.replace('_', ' ').capitalize()}"


def _cells(row: SummaryRow) -> list[str]:
    effect = f"{row['measure'].upper()} {estimate_text(row, row)}"
    absolute = row["absolute"]
    comparator = _EMPTY
    intervention = _EMPTY
    if absolute:
        comparator = f"{_people(absolute['comparator_risk'])} per {PER}"
        if absolute["is_assumed"]:
            comparator += " (assumed)"
        intervention = _risk_text(absolute)
    elif not is_ratio(row):
        intervention = f"{effect} {row['unit']}" if row["unit"] else effect
    return [
        row["outcome"],
        comparator,
        intervention,
        effect if is_ratio(row) else _EMPTY,
        _participants(row),
        certainty_text(row["certainty"]),
        _comments(row),
    ]


def _risk_text(absolute: AbsoluteEffect) -> str:
    """Write, for example, `238 per 1000 (190 to 293); 62 fewer (110 fewer to 7 fewer)`."""
    risk = _people(absolute["intervention_risk"])
    risks = f"{_people(absolute['intervention_lower'])} to {_people(absolute['intervention_upper'])}"
    differences = f"{_difference(absolute['difference_lower'])} to {_difference(absolute['difference_upper'])}"
    return f"{risk} per {PER} ({risks}); {_difference(absolute['difference'])} ({differences})"


def _people(count: float) -> str:
    """Write a number of people as a whole number, unless that would turn a rare event into none."""
    return f"{count:.1g}" if 0.001 <= count < 1 else f"{count:.0f}"


def _difference(count: float) -> str:
    return f"{_people(abs(count))} {'fewer' if count < 0 else 'more'}"


def _participants(row: SummaryRow) -> str:
    one, several = _DESIGN_NAMES[row["design"]] if row["design"] else ("study", "studies")
    people = "Not known" if row["participants"] is None else f"{row['participants']:,}"
    return f"{people} ({row['k']} {one if row['k'] == 1 else several})"


def _comments(row: SummaryRow) -> str:
    comments = [row["comment"]] if row["comment"] else []
    if row["result_changed"]:
        comments.append("The result has changed since it was graded.")
    if row["studies_needing_checking"]:
        comments.append(f"{row['studies_needing_checking']} pooled row(s) need checking.")
    return " ".join(comments)


def _footnote(judgement: GradeJudgement) -> str:
    verb = "Downgraded" if judgement["levels"] < 0 else "Upgraded"
    reason = _REASONS.get(judgement["domain"], judgement["domain"].replace("_", " "))
    return f"{verb} {_LEVELS[abs(judgement['levels'])]} for {reason}: {judgement['reason']}"


def _mark(index: int) -> str:
    """Return `a` to `z`, then `aa` to `zz`, and so on."""
    repeats, letter = divmod(index, len(ascii_lowercase))
    return ascii_lowercase[letter] * (repeats + 1)
