"""The calls of the screen Duplicates."""

from typing import Annotated

from citeproof.api.arguments import Choice, Limit
from citeproof.formats.report.differences import Words, mark_differences
from citeproof.model.states import PairDecision
from citeproof.review.identification.dedup_imported import possible_duplicates, still_open
from citeproof.review.identification.searches import read_removals
from citeproof.review.records import record_ref
from citeproof.review.screening.memory import Memory
from citeproof.rules.dedup import PossibleDuplicate
from citeproof.store.review_file import Reader, stored_list
from citeproof.store.rows import CurrentRecordRow
from citeproof.workbench.base import CHANGED_MEANWHILE, DeskBase
from citeproof.workbench.replies import ComparedField, Comparison, Pair, Pairs, Saved
from citeproof_shared.errors import UserError
from citeproof_shared.validation import checked

_FIELD_NAMES = {
    "title": "Title",
    "authors": "Authors",
    "year": "Year",
    "journal": "Journal",
    "volume": "Volume",
    "issue": "Issue",
    "pages": "Pages",
    "doi": "DOI",
    "pmid": "PMID",
    "source": "Found in",
    "abstract": "Abstract",
}
_REVIEWS_REMEMBERED = 2
_comparisons: Memory[list[PossibleDuplicate]] = Memory(_REVIEWS_REMEMBERED)


class DuplicatesDesk(DeskBase):
    """The records that may be one paper. Looking at them writes nothing."""

    @checked
    def pairs(self) -> Pairs:
        """Return the possible duplicates that nobody has decided. There are none before the records are merged."""
        with self._reading() as reader:
            has_records = bool(reader.column("select 1 from current_imports limit 1"))
            is_deduplicated = read_removals(reader) is not None
            found = open_pairs(reader) if has_records and is_deduplicated else []
            pairs = [_listed(reader, pair) for pair in found]
        return {"has_records": has_records, "is_deduplicated": is_deduplicated, "pairs": pairs}

    @checked
    def deduplicate(self) -> Saved:
        """Merge the certain duplicates, and record their count."""
        return {"warnings": self.dedup_papers()["warnings"]}

    @checked
    def comparison(self, first: Limit, second: Limit) -> Comparison:
        """Return two records field by field, with the words marked in which they differ."""
        with self._reading() as reader:
            records = [_record(reader, first), _record(reader, second)]
            decision = _decision(reader, first, second)
        fields: list[ComparedField] = []
        for column, name in _FIELD_NAMES.items():
            one, other = (_text(record, column) for record in records)
            if one or other:
                fields.append({"name": name, "sides": [_marked(one, other), _marked(other, one)]})
        return {"fields": fields, "decision": decision}

    @checked
    def decide_pair(
        self, first: Limit, second: Limit, wanted: Annotated[PairDecision, Choice], seen: PairDecision | None = None
    ) -> Saved:
        """Merge or split two records, unless somebody has decided otherwise since the page showed them."""
        with self._locked() as (writer, review):
            present = _decision(writer, first, second)
            if present == wanted:
                return {"warnings": []}
            if present not in (None, seen):
                raise UserError(CHANGED_MEANWHILE, f"Meanwhile somebody has decided to {present} these two.")
            reason = f"Decided by {self.reviewer}."
            return {"warnings": review.dedup_decide(record_ref(first), record_ref(second), wanted, reason)["warnings"]}


def open_pairs(reader: Reader) -> list[PossibleDuplicate]:
    """Return the pairs that wait. The records are compared once for each set of imports."""
    imports = tuple(reader.column("select id || ' ' || records_sha256 from current_imports order by id"))
    return still_open(reader, _comparisons.get(imports, lambda: possible_duplicates(reader)))


def _listed(reader: Reader, pair: PossibleDuplicate) -> Pair:
    first, second = pair.indices
    title = _record(reader, first)["title"] or _record(reader, second)["title"]
    return {"ids": (first, second), "title": title, "reason": pair.reason}


def _record(reader: Reader, record_id: int) -> CurrentRecordRow:
    record = reader.select_one(CurrentRecordRow, "select * from current_records where id = ?", record_id)
    if record is None:
        raise UserError(CHANGED_MEANWHILE, "The import of one of these records has been withdrawn. Reload the page.")
    return record


def _text(record: CurrentRecordRow, column: str) -> str:
    if column == "authors":
        return "; ".join(stored_list(record["authors"]))
    return str(record.get(column) or "")


def _marked(text: str, other: str) -> Words:
    """Mark the words that the other record does not have. A field that it lacks altogether is no difference."""
    words, _ = mark_differences(text, other or text)
    return words


def _decision(reader: Reader, first: int, second: int) -> PairDecision | None:
    query = "select decision from current_dedup_decisions where record_a = min(?1, ?2) and record_b = max(?1, ?2)"
    decisions: list[PairDecision] = reader.column(query, first, second)
    return decisions[0] if decisions else None
