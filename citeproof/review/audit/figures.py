"""A review's figures, and its tables for R, each as a file's content."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from citeproof.formats.doubts import EDITED
from citeproof.formats.figures.forest import forest_svg, forests
from citeproof.formats.figures.traffic_lights import Assessed, assessed_by_tool, traffic_lights_svg
from citeproof.formats.labels import Labels
from citeproof.formats.r_tables import metafor_csv, robvis_csv
from citeproof.library import Library
from citeproof.review.audit.history import edits
from citeproof.review.audit.labels import paper_labels
from citeproof.review.findings.bias import assessments, shown_judgement, stored_judgements
from citeproof.review.findings.evidence import shown_evidence, stored_evidence
from citeproof.review.papers import merge_conflicts
from citeproof.review.screening.prisma import flow_diagram
from citeproof.review.studies import Studies
from citeproof.rules.bias import INSTRUMENTS
from citeproof.store.history import Row
from citeproof.store.review_file import Reader
from citeproof_shared.errors import UserError
from citeproof_shared.folding import normal_title, normalize_name

Figure = Literal["prisma", "bias", "forest"]

Faults = defaultdict[tuple[str, int], list[str]]
"""By a row's kind and id."""


def faults(changes: Sequence[Row], conflicts: Sequence[Row]) -> Faults:
    found: Faults = defaultdict(list)
    for key in dict.fromkeys((change["kind"], change["id"]) for change in changes):
        found[key].append(EDITED)
    for key in ((conflict["kind"], row_id) for conflict in conflicts for row_id in conflict["ids"]):
        found[key].append("doubled by a merge")
    return found


@dataclass
class Files:
    contents: dict[str, str] = field(default_factory=dict)
    """By a name such as `bias-rob2.svg`."""
    warnings: list[str] = field(default_factory=list)


@dataclass
class FigureExporter:
    reader: Reader
    library: Library
    reviewer: str | None
    outcome: str | None
    """With it, only that outcome's effects, and the bias judgements that bear on it."""

    def figures(self, only: Figure | None) -> Files:
        files = Files()
        if only in (None, "prisma"):
            diagram = flow_diagram(self.reader, "svg", self.reviewer)
            files = Files({"prisma.svg": diagram["diagram"]}, diagram["warnings"])
        if only in (None, "bias"):
            files.contents |= {f"bias-{tool}.svg": traffic_lights_svg(tool, rows) for tool, rows in self._bias.items()}
            files.warnings += self._absent(self._judgements, "bias judgement")
        if only in (None, "forest"):
            files.warnings += self._absent([row for row in self._evidence if row["effect"]], "effect")
            for forest in forests(self._evidence, self._labels):
                stem = f"forest-{normal_title(forest.outcome).replace(' ', '-')[:40]}-{forest.measure}"
                names = (f"{stem}{f'-{n}' * (n > 1)}.svg" for n in range(1, len(files.contents) + 2))
                files.contents[next(name for name in names if name not in files.contents)] = forest_svg(forest)
        return self._finished(files, "bias judgement" if only == "bias" else "effect")

    def robvis(self) -> Files:
        files = Files({}, self._absent(self._judgements, "bias judgement"))
        for tool, rows in self._bias.items():
            if INSTRUMENTS[tool].grades:
                files.contents[f"robvis-{tool}.csv"], warnings = robvis_csv(tool, rows)
                files.warnings += warnings
            else:
                left_out = "; ".join(row.label for row in rows)
                files.warnings.append(f"robvis has no layout for {INSTRUMENTS[tool].title}. Left out: {left_out}.")
        return self._finished(files, "RoB 2 or ROBINS-I judgement")

    def metafor(self) -> Files:
        content, warnings = metafor_csv(self._evidence, self._labels)
        warnings += self._absent(self._evidence, "evidence row")
        return self._finished(Files({"metafor.csv": content} if self._evidence else {}, warnings), "evidence row")

    @cached_property
    def _studies(self) -> Studies:
        return Studies(self.reader, self.reviewer)

    @cached_property
    def _labels(self) -> Labels:
        return paper_labels(self.reader, self.library, self._studies)

    @cached_property
    def _edits(self) -> list[Row]:
        return edits(self.reader)

    @cached_property
    def _faults(self) -> Faults:
        return faults(self._edits, merge_conflicts(self.reader))

    @cached_property
    def _evidence(self) -> list[Row]:
        rows = [row for row in stored_evidence(self.reader) if self._is_wanted(row["outcome"])]
        return [shown_evidence(row, self._studies) | {"faults": self._faults["evidence", row["id"]]} for row in rows]

    @cached_property
    def _judgements(self) -> list[Row]:
        rows = stored_judgements(self.reader)
        own = {row["paper_id"] for row in rows if self.outcome and self._is_wanted(row["outcome"])}
        return [
            row for row in rows if self._is_wanted(row["outcome"]) or not (row["outcome"] or row["paper_id"] in own)
        ]

    @cached_property
    def _bias(self) -> dict[str, list[Assessed]]:
        shown = [shown_judgement(row) | {"faults": self._faults["rob", row["id"]]} for row in self._judgements]
        return assessed_by_tool(assessments(self._judgements), shown, self._labels)

    def _is_wanted(self, outcome: str | None) -> bool:
        return not self.outcome or normalize_name(outcome) == normalize_name(self.outcome)

    def _absent(self, present: Sequence[Row], what: str) -> list[str]:
        """Names the studies that a file would otherwise leave out without a word."""
        ids = self.reader.pairs("select paper_ref, id from papers where merged_into is null")
        refs = self._studies.lacking({ids.get(row["paper_ref"], 0) for row in present})
        scope = " for that outcome" * bool(self.outcome)
        return [f"Included, but with no {what}{scope}: {'; '.join(str(self._labels[ref]) for ref in refs)}."] * bool(
            refs
        )

    def _finished(self, files: Files, what: str) -> Files:
        query = (
            "select outcome from current_evidence union select outcome from current_risk_of_bias where outcome != ''"
        )
        if self.outcome and not any(map(self._is_wanted, known := self.reader.column(query))):
            raise UserError("invalid_outcome", f"No row has that outcome. The review has: {'; '.join(known[:30])}.")
        if not files.contents:
            which = " for that outcome" if self.outcome else ""
            raise UserError("nothing_to_export", f"The review has no {what}{which}. Record one first.")
        edited = [f"The review was edited outside CiteProof in {len(self._edits)} place(s); see `citeproof verify`."]
        return Files(files.contents, edited * bool(self._edits) + files.warnings)
