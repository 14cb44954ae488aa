"""A review's figures, and its tables for R, each as a file's content."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from citeproof.formats import study_table
from citeproof.formats.analysis_text import analysis_name
from citeproof.formats.figures.analysis_plot import analysis_sheets, analysis_svg
from citeproof.formats.figures.forest import Forest, forest_svg, forests, pooled_rows, undrawn_note
from citeproof.formats.figures.funnel import FUNNEL_STUDIES, funnel_svg
from citeproof.formats.figures.traffic_lights import Assessed, assessed_by_tool, traffic_lights_svg
from citeproof.formats.labels import Labels
from citeproof.formats.r_script import analyses_csv, analyses_script
from citeproof.formats.r_tables import metafor_csv, robvis_csv
from citeproof.kinds.bias import BIAS
from citeproof.kinds.evidence import EVIDENCE
from citeproof.library import Library
from citeproof.model.exports import Figure
from citeproof.model.findings import ShownEvidence
from citeproof.model.synthesis import Analysis, Syntheses
from citeproof.review.audit.study_table import labelled_lines
from citeproof.review.findings.bias import assessments
from citeproof.review.findings.context import RowContexts
from citeproof.review.findings.labels import paper_labels
from citeproof.review.screening.prisma import flow_diagram
from citeproof.review.studies import Studies
from citeproof.review.synthesis.cautions import NOT_GIVEN
from citeproof.review.synthesis.summary import all_syntheses
from citeproof.rules.bias import INSTRUMENTS
from citeproof.store.review_file import Reader
from citeproof.store.rows import JudgementRow
from citeproof_shared.errors import UserError
from citeproof_shared.folding import normal_title, normalize_name

_OUTCOME_LETTERS_IN_A_NAME = 40
_OUTCOMES_NAMED = 30
_NEEDED_FOR: dict[Figure | None, str] = {
    "bias": "bias judgement",
    "funnel": f"analysis of {FUNNEL_STUDIES} or more studies",
}


@dataclass
class Files:
    """Some files, and what a user should know about them."""

    contents: dict[str, str] = field(default_factory=dict)
    """Each is under a name such as `bias-rob2.svg`."""
    warnings: list[str] = field(default_factory=list)


@dataclass
class FigureExporter:
    """Draws a review's figures and writes its tables for R, with the verdicts as they were recorded."""

    reader: Reader
    library: Library
    reviewer: str | None
    outcome: str | None
    """With it, only that outcome's effects are exported, and the bias judgements that bear on it."""

    def figures(self, only: Figure | None) -> Files:
        """Draw every figure as SVG, or only those of one kind."""
        files = Files()
        if only in (None, "prisma"):
            diagram = flow_diagram(self.reader, "svg", self.reviewer)
            files.contents["prisma.svg"] = diagram["diagram"]
            files.warnings += diagram["warnings"]
        if only in (None, "bias"):
            for tool, rows in self._assessed.items():
                files.contents[f"bias-{tool}.svg"] = traffic_lights_svg(tool, rows)
            files.warnings += self._warn_of_unjudged()
        if only in (None, "forest"):
            self._add_forests(files)
        if only in (None, "forest", "funnel"):
            self._add_analyses(files, only)
        return self._finished(files, _NEEDED_FOR.get(only, "effect"))

    def _add_forests(self, files: Files) -> None:
        """Add the plots of the effects as they were recorded."""
        analysed = pooled_rows(self._syntheses["analyses"])
        drawn = [row["paper_ref"] for row in self._evidence if row["effect"] or row["evidence_id"] in analysed]
        files.warnings += self._warn_of_absent(drawn, "effect")
        for forest in forests(self._evidence, self._labels, analysed):
            files.contents[_forest_name(forest, files.contents)] = forest_svg(forest)
        if undrawn := undrawn_note(self._evidence, self._labels, analysed):
            files.warnings.append(undrawn)

    def _add_analyses(self, files: Files, only: Figure | None) -> None:
        """Add the plots of the analyses, and say what each warns of."""
        for analysis in self._syntheses["analyses"]:
            if self._is_wanted(analysis["outcome"]):
                files.contents |= _analysis_figures(analysis, only)
                files.warnings += [f"{analysis_name(analysis)}: {warning}" for warning in analysis["warnings"]]
        for failed in self._syntheses["failed"]:
            if self._is_wanted(failed["outcome"]):
                files.warnings.append(f"{analysis_name(failed)} has no result to draw. {failed['error']}")

    def robvis(self) -> Files:
        """Write a CSV file for each bias tool that robvis has a layout for."""
        files = Files(warnings=self._warn_of_unjudged())
        for tool, rows in self._assessed.items():
            instrument = INSTRUMENTS[tool]
            if instrument.grades:
                content, warnings = robvis_csv(tool, rows)
                files.contents[f"robvis-{tool}.csv"] = content
                files.warnings += warnings
            else:
                left_out = "; ".join(row.label for row in rows)
                files.warnings.append(f"robvis has no layout for {instrument.title}. Left out: {left_out}.")
        return self._finished(files, "RoB 2 or ROBINS-I judgement")

    def metafor(self) -> Files:
        """Write a CSV file with a line for each evidence row."""
        content, warnings = metafor_csv(self._evidence, self._labels)
        warnings += self._warn_of_absent([row["paper_ref"] for row in self._evidence], "evidence row")
        contents = {"metafor.csv": content} if self._evidence else {}
        return self._finished(Files(contents, warnings), "evidence row")

    def r_script(self) -> Files:
        """Write the script that repeats the analyses in metafor, and then its CSV file."""
        analyses = [each for each in self._syntheses["analyses"] if self._is_wanted(each["outcome"])]
        failed = [each for each in self._syntheses["failed"] if self._is_wanted(each["outcome"])]
        files = Files(warnings=[f"{analysis_name(each)} has no result to repeat. {each['error']}" for each in failed])
        if analyses:
            is_edited = bool(self.reader.breaches())
            files.contents["analyses.R"] = analyses_script(analyses, failed, NOT_GIVEN, is_edited=is_edited)
            files.contents["analyses.csv"] = analyses_csv(analyses)
        return self._finished(files, "analysis")

    def studies(self, table_format: Literal["markdown", "csv"]) -> Files:
        """Write the table of the studies' characteristics."""
        lines = labelled_lines(self.reader, self.library, self.reviewer)
        described = [ref for line in lines if any(line["fields"].values()) for ref in line["paper_refs"]]
        files = Files(warnings=self._warn_of_absent(described, "characteristic"))
        if described and table_format == "csv":
            files.contents["studies.csv"] = study_table.as_csv(lines)
        elif described:
            files.contents["studies.md"] = study_table.as_markdown(lines) + "\n"
        return self._finished(files, "study characteristic")

    @cached_property
    def _studies(self) -> Studies:
        return Studies(self.reader, self.reviewer)

    @cached_property
    def _contexts(self) -> RowContexts:
        return RowContexts(self.reader, self.library)

    @cached_property
    def _syntheses(self) -> Syntheses:
        return all_syntheses(self.reader, self._contexts, self.reviewer, with_leave_one_out=False)

    @cached_property
    def _labels(self) -> Labels:
        return paper_labels(self.reader, self.library, self._studies)

    @cached_property
    def _evidence(self) -> list[ShownEvidence]:
        rows = [row for row in EVIDENCE.stored(self.reader) if self._is_wanted(row["outcome"])]
        return self._contexts.show(EVIDENCE, rows)

    @cached_property
    def _judgements(self) -> list[JudgementRow]:
        """Each paper's judgements for the outcome, or else its general ones."""
        rows = BIAS.stored(self.reader)
        judged_for_outcome = {row["paper_id"] for row in rows if self._is_wanted(row["outcome"])}
        chosen = []
        for row in rows:
            stands_in = not row["outcome"] and row["paper_id"] not in judged_for_outcome
            if self._is_wanted(row["outcome"]) or stands_in:
                chosen.append(row)
        return chosen

    @cached_property
    def _assessed(self) -> dict[str, list[Assessed]]:
        shown = self._contexts.show(BIAS, self._judgements)
        return assessed_by_tool(assessments(self._judgements), shown, self._labels)

    @property
    def _scope(self) -> str:
        return " for that outcome" if self.outcome else ""

    def _is_wanted(self, outcome: str | None) -> bool:
        return not self.outcome or normalize_name(outcome) == normalize_name(self.outcome)

    def _warn_of_unjudged(self) -> list[str]:
        return self._warn_of_absent([row["paper_ref"] for row in self._judgements], "bias judgement")

    def _warn_of_absent(self, present: Sequence[str], what: str) -> list[str]:
        """Name the included studies that a file with these papers would otherwise leave out without a word."""
        ids = self.reader.pairs("select paper_ref, id from papers where merged_into is null")
        absent = self._studies.lacking({ids.get(ref, 0) for ref in present})
        if not absent:
            return []
        names = "; ".join(str(self._labels[ref]) for ref in absent)
        return [f"Included, but with no {what}{self._scope}: {names}."]

    def _finished(self, files: Files, what: str) -> Files:
        """Refuse an export that has nothing in it, and warn of edits outside CiteProof."""
        if self.outcome:
            self._require_known_outcome()
        if not files.contents:
            problem = f"The review has no {what}{self._scope}. Record one first."
            raise UserError("nothing_to_export", " ".join([problem, *files.warnings]))
        if violations := self.reader.breaches():
            edited = f"The review was edited outside CiteProof in {len(violations)} place(s); see `citeproof verify`."
            files.warnings.insert(0, edited)
        return files

    def _require_known_outcome(self) -> None:
        known = self.reader.column(
            "select outcome from current_evidence union select outcome from current_risk_of_bias where outcome != ''"
        )
        if not any(map(self._is_wanted, known)):
            listed = "; ".join(known[:_OUTCOMES_NAMED])
            raise UserError("invalid_outcome", f"No row has that outcome. The review has: {listed}.")


def _analysis_figures(analysis: Analysis, only: Figure | None) -> dict[str, str]:
    """Draw an analysis, under names such as `analysis-1-forest-sleep-onset-md.svg`."""
    start = f"analysis-{analysis['synthesis_id']}"
    end = f"{_in_a_name(analysis['outcome'])}-{analysis['measure']}"
    figures = {}
    if only != "funnel":
        figures[f"{start}-forest-{end}.svg"] = analysis_svg(analysis)
        sheets = analysis_sheets(analysis)
        if len(sheets) > 1:
            figures |= {f"{start}-forest-{end}-part-{number}.svg": sheet for number, sheet in enumerate(sheets, 1)}
    if only != "forest" and analysis["k"] >= FUNNEL_STUDIES:
        figures[f"{start}-funnel-{end}.svg"] = funnel_svg(analysis)
    return figures


def _in_a_name(outcome: str) -> str:
    return normal_title(outcome).replace(" ", "-")[:_OUTCOME_LETTERS_IN_A_NAME]


def _forest_name(forest: Forest, taken: Container[str]) -> str:
    """Return a file name such as `forest-sleep-onset-md.svg`, with a number if another plot has it."""
    stem = f"forest-{_in_a_name(forest.outcome)}-{forest.measure}"
    name = f"{stem}.svg"
    number = 1
    while name in taken:
        number += 1
        name = f"{stem}-{number}.svg"
    return name
