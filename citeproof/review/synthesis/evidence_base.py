"""What a review holds that its analyses rest on: rows, studies, bias judgements and characteristics."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from citeproof.formats.labels import Labels
from citeproof.kinds.bias import BIAS
from citeproof.kinds.characteristics import CHARACTERISTICS
from citeproof.kinds.evidence import EVIDENCE
from citeproof.model.findings import Assessment, ShownEvidence
from citeproof.review.findings.bias import assessments
from citeproof.review.findings.context import RowContexts
from citeproof.review.findings.labels import paper_labels
from citeproof.review.findings.paper_facts import paper_facts
from citeproof.review.papers import find_paper_id
from citeproof.review.studies import PRIMARY, Studies
from citeproof.rules.paper_ref import PaperRef
from citeproof.store.review_file import Reader
from citeproof.store.rows import CharacteristicRow, EvidenceRow
from citeproof_shared.errors import UserError
from citeproof_shared.folding import normalize_name

StudyKey = int | str
"""What all the reports of a study have in common."""

_DISPUTED = """
    select paper_id from current_screening where stage = 'full_text'
    group by paper_id having max(decision = 'exclude') and not max(reviewer = ?)
"""
_SUCCESSORS = """
    select earlier.id, later.id from evidence as earlier
    join papers on papers.id = earlier.paper_id
    join current_evidence as later
        on later.paper_id = coalesce(papers.merged_into, papers.id) and later.result_key = earlier.result_key
    where earlier.id not in (select id from current_evidence) and later.id > earlier.id
"""


@dataclass(frozen=True)
class Candidate:
    """An evidence row with its study."""

    stored: EvidenceRow
    row: ShownEvidence
    study: str
    """What its study is called."""
    study_key: StudyKey


class EvidenceBase:
    """One state of a review. Each part is read once, however many analyses ask for it."""

    def __init__(self, reader: Reader, contexts: RowContexts) -> None:
        self._reader = reader
        self._contexts = contexts
        self._shown: dict[int, ShownEvidence] = {}

    @cached_property
    def labels(self) -> Labels:
        """The label of each paper that is included or has a finding."""
        return paper_labels(self._reader, self._contexts.library, self._studies)

    @cached_property
    def rows(self) -> list[EvidenceRow]:
        """The evidence rows that are not withdrawn, in the order in which they were first recorded."""
        return sorted(EVIDENCE.stored(self._reader), key=lambda row: row["id"])

    def candidates(self, rows: list[EvidenceRow]) -> list[Candidate]:
        """Return these rows with their flags and studies."""
        unseen = [row for row in rows if row["id"] not in self._shown]
        self._shown |= {shown["evidence_id"]: shown for shown in self._contexts.show(EVIDENCE, unseen)}
        return [
            Candidate(row, self._shown[row["id"]], self.study_name(row["paper_ref"]), self._studies.of(row["paper_id"]))
            for row in rows
        ]

    def study_name(self, paper_ref: str) -> str:
        """Return what a paper's study is called."""
        label = self.labels[paper_ref]
        return label.study or label.name

    @cached_property
    def included_studies(self) -> dict[StudyKey, str]:
        """The first report of each included study. Before any screening, every paper with a finding is included."""
        first_reports: dict[StudyKey, str] = {}
        for paper_ref, label in self.labels.items():
            if label.is_included:
                first_reports.setdefault(self._study_keys[paper_ref], paper_ref)
        return first_reports

    @cached_property
    def retracted_studies(self) -> set[StudyKey]:
        """The studies of which a report is retracted, whether or not that report is included."""
        linked = self._reader.pairs("select paper_id, paper_ref from current_study_links")
        facts = paper_facts(self._reader, self._contexts.library, linked)
        return {self._studies.of(paper_id) for paper_id in linked if facts[paper_id].is_retracted}

    @cached_property
    def disputed_papers(self) -> set[int]:
        """The ids of the papers that a reviewer has excluded at full text, and that have no consensus there."""
        return set(self._reader.column(_DISPUTED, PRIMARY))

    @cached_property
    def has_library(self) -> bool:
        """Whether a library can be read, in which Zotero may have marked a paper as retracted."""
        library = self._contexts.library
        return library is not None and library.status()["connected"]

    def present_id(self, evidence_id: int) -> int:
        """Return the id of the row that was recorded in place of a withdrawn one, or else the same id."""
        return self._successors.get(evidence_id, evidence_id)

    def lasting_name(self, name: str) -> str:
        """Return a reference in place of a study's name, which changes with the library and with the other papers."""
        wanted = normalize_name(name)
        for paper_ref, label in self.labels.items():
            if wanted in (normalize_name(label.name), normalize_name(label.study)):
                return paper_ref
        return name

    def study_named(self, name: str) -> StudyKey | None:
        """Return the study that has this name, or a report with this name or reference."""
        wanted = normalize_name(name)
        for paper_ref, label in self.labels.items():
            if wanted in (normalize_name(paper_ref), normalize_name(label.name), normalize_name(label.study)):
                return self._study_keys[paper_ref]
        try:
            paper_id = find_paper_id(self._reader, PaperRef.parse(name))
        except UserError:
            return None
        return self._studies.of(paper_id) if paper_id else None

    def bias(self, candidate: Candidate) -> Assessment | None:
        """Return the judgement for the row's outcome, or else the general one. Its own paper goes before its study."""
        outcome = normalize_name(candidate.row["outcome"])
        for wanted in (outcome, ""):
            fitting = self._assessments.get((candidate.study_key, wanted), [])
            if fitting:
                return min(fitting, key=lambda assessment: assessment["paper_ref"] != candidate.row["paper_ref"])
        return None

    def characteristic(self, candidate: Candidate, field: str) -> str | None:
        """Return the study's value, unless it is not reported or its quote failed. The row's own paper goes first."""
        rows = self._characteristics.get((candidate.study_key, normalize_name(field)), [])
        known = [row for row in rows if not row["not_reported"] and row["quote_verified"]]
        if not known:
            return None
        return str(min(known, key=lambda row: row["paper_id"] != candidate.stored["paper_id"])["value"])

    @cached_property
    def characteristic_fields(self) -> dict[str, str]:
        """Each field that any study has, by its key."""
        return {field: rows[0]["field"] for (_, field), rows in self._characteristics.items()}

    @cached_property
    def _studies(self) -> Studies:
        return Studies(self._reader)

    @cached_property
    def _successors(self) -> dict[int, int]:
        return self._reader.pairs(_SUCCESSORS)

    @cached_property
    def _study_keys(self) -> dict[str, StudyKey]:
        ids = self._reader.pairs("select paper_ref, id from papers where merged_into is null")
        return {paper_ref: self._studies.of(paper_id) for paper_ref, paper_id in ids.items()}

    @cached_property
    def _assessments(self) -> Mapping[tuple[StudyKey, str], list[Assessment]]:
        grouped = defaultdict(list)
        for assessment in assessments(BIAS.stored(self._reader)):
            grouped[self._study_keys[assessment["paper_ref"]], normalize_name(assessment["outcome"])].append(assessment)
        return grouped

    @cached_property
    def _characteristics(self) -> Mapping[tuple[StudyKey, str], list[CharacteristicRow]]:
        grouped = defaultdict(list)
        for row in CHARACTERISTICS.stored(self._reader):
            grouped[self._studies.of(row["paper_id"]), normalize_name(row["field"])].append(row)
        return grouped
