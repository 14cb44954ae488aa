"""What each kind of finding says about itself, and the one place that decides a row's flags."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from citeproof.kinds.stored_proof import extra_quote_flags, proof_flags
from citeproof.model.flags import Flag, FlagCode, Flagged, flagged, make_flag
from citeproof.model.proofs import ShownFinding
from citeproof.model.sign_offs import SignOff
from citeproof.rules.results.sheet import Passage
from citeproof.rules.results.statuses import CheckedNumbers
from citeproof.store.review_file import Reader
from citeproof.store.rows import FindingRow

Stored = TypeVar("Stored", bound=FindingRow)
Shown = TypeVar("Shown", bound=ShownFinding)


@dataclass(frozen=True)
class RowContext:
    """What the rest of the review knows about a row."""

    study: str | None = None
    is_edited: bool = False
    is_doubled: bool = False
    """A merge of two records has brought it together with another row for the same finding."""
    is_retracted: bool = False
    """Its paper is retracted, by a DOI check or by Zotero."""
    is_retraction_lifted: bool = False
    """Zotero has the PDF that it quotes, and nothing says any longer that the paper is retracted."""
    recheck_flags: tuple[Flag, ...] = ()
    """What was found when its quote was looked for again.

    A verification and the report do that for every row, and other outputs where the PDF has been converted anew.
    """
    is_outside_references: bool = False
    """Its quote was found again in the same PDF, in a part that is not the reference list."""
    numbers: CheckedNumbers | None = None
    """What was found when its numbers were checked again. It takes the place of what the row stores."""
    sibling_flags: tuple[Flag, ...] = ()
    """What the paper's other rows say against it."""
    sign_offs: tuple[SignOff, ...] = ()
    """What people have said of the row as it is now."""
    confirmed_flags: Mapping[FlagCode, list[str]] = field(default_factory=dict)
    """Who saw each flag when they signed the row off."""


NO_CONTEXT = RowContext()


@dataclass(frozen=True)
class CardText:
    """What the report shows of a finding, beside its quote."""

    heading: str
    finding: str
    facts: dict[str, object]
    remarks: dict[str, str] = field(default_factory=dict)
    """What a reader should know although it is no flag, by its topic in the report."""


class FindingKind(ABC, Generic[Stored, Shown]):
    """One kind of finding. `Stored` is a row of its table, and `Shown` is that row as a user gets it."""

    name: str
    """The `kind` that record_retract and review_history take."""
    title: str
    """Its heading in the report."""
    activity: str
    """What the disclosure of who recorded what calls its rows."""
    table: str
    row_type: type[Stored]
    key_columns: tuple[str, ...]
    """A paper has one row for each value of these."""
    internal_columns: tuple[str, ...]
    """The columns that only serve to find a row. The history does not show them."""
    summary_columns: tuple[str, ...]
    """The columns that tell a person which row is meant."""
    order: str
    """The columns by which its rows are listed."""
    where_id_is_shown: str
    entered_columns: tuple[str, ...]
    """The columns that hold an argument of the recording tool as it was given."""

    def stored(self, reader: Reader) -> list[Stored]:
        """Return the rows that are not withdrawn."""
        return reader.select(self.row_type, f"select * from current_{self.table} order by {self.order}")

    def stored_for(self, reader: Reader, paper_id: int) -> list[Stored]:
        """Return one paper's rows that are not withdrawn."""
        return reader.select(self.row_type, f"select * from current_{self.table} where paper_id = ?", paper_id)

    def flags(self, row: Stored, context: RowContext = NO_CONTEXT) -> Flagged:
        """Decide the row's flags. Every reply, table, export, figure, status and report asks this method."""
        number_flags = self.number_flags(row, self.numbers(row, context))
        found = [*proof_flags(row), *number_flags, *context.recheck_flags, *context.sibling_flags]
        if context.is_outside_references:
            found = [flag for flag in found if flag["code"] != "reference_list"]
        for position, extra in enumerate(self.extra_quotes(row), 1):
            found += extra_quote_flags(extra, position)
        if context.is_edited:
            found.append(make_flag("edited_outside"))
        if context.is_doubled:
            found.append(make_flag("doubled_by_merge"))
        if context.is_retracted:
            found.append(make_flag("paper_retracted"))
        elif context.is_retraction_lifted:
            found = [flag for flag in found if flag["code"] != "paper_retracted"]
        return flagged(_with_confirmation(flag, context) for flag in found)

    def entered(self, row: Stored) -> dict[str, object]:
        """Return the arguments that would record the row again, apart from its paper and its source."""
        return {column: row.get(column) for column in (*self.entered_columns, "quote")}

    def extra_quotes(self, row: Stored) -> list[FindingRow]:
        """Return the row once for each further quote that it has, with that quote's proof."""
        return []

    def numbers(self, row: Stored, context: RowContext = NO_CONTEXT) -> CheckedNumbers:
        """Return what the latest check of the row's numbers found."""
        return context.numbers or self.recorded_numbers(row)

    def recorded_numbers(self, row: Stored) -> CheckedNumbers:
        """Return what the check of the row's numbers found when it was recorded."""
        return CheckedNumbers()

    def check_numbers(self, row: Stored, passages: Sequence[Passage]) -> CheckedNumbers:
        """Check the row's numbers against its quotes, of which the main one comes first."""
        return CheckedNumbers()

    def number_flags(self, row: Stored, checked: CheckedNumbers) -> list[Flag]:
        """Return the flags that follow from a check of the row's numbers."""
        return checked.flags

    def misrecorded(self, row: Stored, checked: CheckedNumbers, main: Passage) -> list[str]:
        """Return the numbers about which a new check shows the record to be wrong. A stricter rule does not."""
        return []

    def sibling_flags(self, reader: Reader, rows: Sequence[Stored]) -> dict[int, Flag]:
        """Return the flag of each of these rows that its paper's other rows contradict, by its id."""
        return {}

    @abstractmethod
    def show(self, row: Stored, context: RowContext = NO_CONTEXT) -> Shown:
        """Return the row as tools and exports give it."""

    @abstractmethod
    def card_text(self, shown: Shown) -> CardText:
        """Return what the report shows of the row."""


def _with_confirmation(flag: Flag, context: RowContext) -> Flag:
    if people := context.confirmed_flags.get(flag["code"]):
        return {**flag, "confirmed_by": people}
    return flag
