"""Bind entered numbers to the cells of a quoted table.

The numbers of an arm, or of the effect, are looked for together. The block of cells that has most of them is their
home, so the same digits elsewhere in the table neither vouch for them nor speak against them.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

from citeproof.rules.binding.cell_numbers import Block, CellReader, Printed
from citeproof.rules.binding.labels import column_kind, may_be_one_time, says_later, says_total, time_points
from citeproof.rules.binding.places import Places
from citeproof.rules.binding.prose import bind_in_prose
from citeproof.rules.binding.roles import judge, other_measure
from citeproof.rules.binding.terms import plain
from citeproof.rules.binding.verdicts import Verdict
from citeproof.rules.effects import written
from citeproof.rules.entry import EnteredNumber, Entry
from citeproof.rules.numbers import Reading
from citeproof.rules.quotes.match import Span
from citeproof.rules.tables.model import Cell, Table
from citeproof.rules.tables.reading import table_at

_MAX_CELLS = 300
"""Of a longer quote, only the rows that have most of the entered digits are read."""
_MAX_HOMES = 8
"""How many blocks are compared with the names of an entry, for each arm."""
_SIZES = ("n", "sample_size")
_OF_THE_TABLE = (*_SIZES, "ci_level")
"""The fields that a header, a caption or a footnote states for every row."""
_AVERAGES = ("mean", "median")
_RANK = {"bound": 0, "printed": 1, "conflict": 2}
_ROLES_OF_FIELD = {
    "n": ("n", "denominator"),
    "effect_estimate": ("estimate", "unknown"),
    "mean": ("mean", "unknown"),
    "median": ("median", "unknown"),
    "events": ("count",),
    "percent": ("percent",),
    "sd": ("sd", "spread"),
    "se": ("se", "spread"),
    "ci_lower": ("lower", "low"),
    "ci_upper": ("upper", "high"),
    "q1": ("q1", "low"),
    "q3": ("q3", "high"),
    "min": ("min",),
    "max": ("max",),
    "p_value": ("p",),
}
"""The parts of a result, with the roles in which a block may print them."""


def bind_in_table(entry: Entry, text: str, spans: list[Span]) -> list[Verdict]:
    """Return what the quoted parts of one table say of the entered numbers. A number may get several verdicts.

    A quoted row brings the group sizes and the confidence level of its header, caption and footnotes with it.
    """
    table = table_at(text, spans[0][0]) if spans else None
    return _Binder(entry, text, table, spans).verdicts() if table else []


@dataclass(frozen=True)
class _Home:
    """A block, with what it says of the numbers of one arm or of the effect."""

    block: Block
    verdicts: list[Verdict]

    @property
    def strength(self) -> tuple[int, int, int]:
        """How many values it has, how many numbers it has without a conflict, and how many it binds."""
        values = {verdict.number for verdict in self.verdicts if verdict.number.field not in _OF_THE_TABLE}
        agreeing = {verdict.number for verdict in self.verdicts if verdict.status != "conflict"}
        bound = {verdict.number for verdict in self.verdicts if verdict.status == "bound"}
        return len(values) + len(values & agreeing), len(agreeing), len(bound)

    @property
    def has_values(self) -> bool:
        return self.strength[0] > 0


class _Binder:
    def __init__(self, entry: Entry, text: str, table: Table, spans: list[Span]) -> None:
        self.entry = entry
        self.text = text
        self.table = table
        self.spans = spans
        self.places = Places(entry, table)
        self.reader = CellReader(text, table, [arm.n for arm in entry.arms if arm.n])
        self.blocks = [block for row in self._quoted_rows() for block in self.reader.blocks(row)]

    def _is_quoted(self, span: Span) -> bool:
        return any(start < span[1] and span[0] < end for start, end in self.spans)

    def _quoted_rows(self) -> list[list[Cell]]:
        rows = [list(cells) for _, cells in groupby(self.table.cells, key=lambda cell: cell.row)]
        quoted = [row for row in rows if any(self._is_cell_quoted(cell) for cell in row)]
        digits = [written(abs(number.value)).lstrip("0") for number in self.entry.numbers]
        quoted.sort(key=lambda row: -sum(any(each in cell.text for cell in row) for each in digits))
        return quoted[: _MAX_CELLS // max(map(len, quoted), default=1)]

    def _is_cell_quoted(self, cell: Cell) -> bool:
        return self._is_quoted(cell.span) or (cell.below is not None and self._is_quoted(cell.below.span))

    def verdicts(self) -> list[Verdict]:
        verdicts = []
        first_homes: list[_Home] = []
        taken: list[Block] = []
        for arm, group in groupby(self.entry.numbers, key=lambda number: number.arm):
            numbers = list(group)
            homes = self._homes(numbers)
            if arm is not None:
                # Two arms with the same values have a block each.
                homes.sort(key=lambda home: (home.strength, home.block not in taken), reverse=True)
                homes = self._aligned(homes, first_homes)
                taken += [home.block for home in homes[:1]]
                first_homes = first_homes or [home for home in homes if home.strength == homes[0].strength]
            for number in numbers:
                found = self._verdicts_on(number, homes)
                if number.field == "n" and homes:
                    found = [self._against_denominator(verdict, homes[0]) for verdict in found]
                verdicts += found
        return verdicts

    def _homes(self, numbers: list[EnteredNumber]) -> list[_Home]:
        """Return the blocks that have any of these numbers, the best first."""
        found = []
        for block in self.blocks:
            stated = [each for each in block.numbers if self._counts_as_quoted(each)] + self._sizes_of(block)
            pairs = [(verdict, each) for each in stated for verdict in self._judge(numbers, each.reading, block)]
            if pairs:
                found.append((block, pairs))
        found.sort(key=lambda each: -len({verdict.number for verdict, _ in each[1]}))
        homes = []
        for block, pairs in found[:_MAX_HOMES]:
            homes.append(_Home(block, [self._placed(verdict, each, block) for verdict, each in pairs]))
        return sorted(homes, key=lambda home: home.strength, reverse=True)

    def _counts_as_quoted(self, printed: Printed) -> bool:
        is_below = printed.reading.span[0] >= printed.cell.span[1]
        return self._is_quoted(printed.reading.span) or (is_below and self._is_quoted(printed.cell.span))

    def _judge(self, numbers: list[EnteredNumber], reading: Reading, block: Block) -> Iterator[Verdict]:
        is_in_block = any(each.reading is reading for each in block.numbers)
        for number in numbers:
            if not is_in_block and number.field not in _SIZES:
                continue
            if verdict := judge(self.entry, number, reading) or self._as_proportion(number, reading):
                yield verdict

    def _as_proportion(self, number: EnteredNumber, reading: Reading) -> Verdict | None:
        """Return the verdict on a percentage that a cell has as a proportion: 0.242 for 24.2."""
        is_proportion = reading.role in ("mean", "unknown") and 0 < reading.value < 1 and not reading.is_percent
        if number.field != "percent" or not is_proportion:
            return None
        verdict = judge(self.entry, number, replace(reading, value=reading.value * 100, role="unknown"))
        return replace(verdict, printed_value=float(reading.value)) if verdict else None

    def _sizes_of(self, block: Block) -> list[Printed]:
        """Return the sizes of the block's arm that stand outside the block."""
        if any(each.reading.role == "n" and each.reading.span[0] > each.cell.span[0] for each in block.numbers):
            return []  # A cell states its own size after its value.
        read = self.reader.sizes_in_row if self.places.arms.are_rows else self.reader.sizes_in_column
        return [Printed(size, cell) for cell in block.cells for size in read(cell)]

    def _placed(self, verdict: Verdict, printed: Printed, block: Block) -> Verdict:
        """Return the verdict with its row and column, and with what they say for it or against it."""
        verdict = _located(verdict, printed.cell)
        if verdict.status == "conflict":
            return replace(verdict, may_be_coincidence=verdict.number.field in _OF_THE_TABLE)
        if misfit := self._misfit(verdict.number, printed.reading, block):
            return _conflict(verdict, misfit)
        if verdict.number.arm is not None:
            is_confirmed = self.places.arms.is_named(self.entry.arms[verdict.number.arm], block.lead)
        else:
            is_confirmed = verdict.number.field != "sample_size" or self._is_of_all(block)
        return verdict if is_confirmed else replace(verdict, status="printed")

    def _is_of_all(self, block: Block) -> bool:
        heading = block.lead.heading
        return says_total(heading) or column_kind(heading) != "arm" or len(self.table.row_of(block.lead)) == 1

    def _misfit(self, number: EnteredNumber, reading: Reading, block: Block) -> str | None:
        cell = block.lead
        if number.arm is None:
            return None if number.field in _OF_THE_TABLE else self._effect_misfit(number, reading, cell)
        arm = self.entry.arms[number.arm]
        misfit = self.places.arms.misfit(arm, cell)
        if misfit or number.field == "n":
            return misfit
        is_comparison = column_kind(cell.heading) != "arm" and not cell.is_heading_doubtful
        if is_comparison and self._has_column(cell, "arm") and not self.places.arms.is_named(arm, cell):
            return f'under "{plain(cell.heading)}", which compares the arms'
        misfit = self.places.misfit(cell, is_effect=False)
        return misfit or (self.places.kind_misfit(cell) if number.field in _AVERAGES else None)

    def _effect_misfit(self, number: EnteredNumber, reading: Reading, cell: Cell) -> str | None:
        is_of_one_arm = column_kind(cell.heading) == "arm" and reading.role in (*_AVERAGES, "percent")
        is_comparison = number.field == "effect_estimate" and self.entry.effect.effect_measure != "other"
        if is_of_one_arm and is_comparison and not cell.is_heading_doubtful and self._has_column(cell, "contrast"):
            return f'under "{plain(cell.heading)}", which is one group and no comparison'
        if number.field != "p_value" and reading.measure in (None, "difference"):
            named = other_measure(self.entry.effect.effect_measure, self.reader.measures_named(cell))
            if named:
                return f"in a table that gives it as {named}"
        return self.places.misfit(cell, is_effect=True) or self.places.model_misfit(cell)

    def _has_column(self, cell: Cell, kind: str) -> bool:
        return any(other.text and column_kind(other.heading) == kind for other in self.table.row_of(cell))

    def _aligned(self, homes: list[_Home], first_homes: list[_Home]) -> list[_Home]:
        """Return an arm's homes, led by one of the first arm's row and time. To have none such is a conflict."""
        if not homes or not first_homes or not homes[0].has_values or not first_homes[0].has_values:
            return homes
        best = [home for home in homes if home.strength == homes[0].strength]
        for home in best:
            if any(self._are_aligned(home.block.lead, first.block.lead) for first in first_homes):
                return [home, *(other for other in homes if other is not home)]
        first = first_homes[0].block.lead
        reason = f'in another row or at another time than the first arm\'s "{plain(first.text)}"'
        verdicts = [each if each.number.field == "n" else _conflict(each, reason) for each in homes[0].verdicts]
        return [_Home(homes[0].block, verdicts), *homes[1:]]

    def _are_aligned(self, one: Cell, other: Cell) -> bool:
        """Return whether two arms' cells are of one outcome and time. Where no label names an arm, they may be."""
        arms = self.places.arms
        if not all(any(arms.is_named(arm, cell) for arm in self.entry.arms) for cell in (one, other)):
            return True
        if arms.are_rows:
            return one.column == other.column or arms.label(one) == arms.label(other)
        if one.column == other.column:
            return True
        are_arms_timed = any(time_points(arm.name) or says_later(arm.name) for arm in self.entry.arms)
        is_time_open = are_arms_timed or self.places.has_stray_times(one)
        return (is_time_open or may_be_one_time(one.heading, other.heading)) and one.full_label == other.full_label

    def _verdicts_on(self, number: EnteredNumber, homes: list[_Home]) -> list[Verdict]:
        """Return the verdicts of the number's home, or else those of the rest of the table."""
        at_home = [verdict for home in homes[:1] for verdict in home.verdicts if verdict.number == number]
        elsewhere = [verdict for home in homes[1:] for verdict in home.verdicts if verdict.number == number]
        if any(verdict.status != "conflict" for verdict in at_home):
            return _best(at_home)

        elsewhere += self._in_labels(number)
        if homes and homes[0].has_values and (own := self._own_number(number, homes[0].block)):
            reason = f"for another result. This one has {written(float(own.value))}"
            elsewhere = [_conflict(verdict, reason) for verdict in elsewhere]
        return self._with_surroundings(number, at_home + elsewhere)

    def _with_surroundings(self, number: EnteredNumber, verdicts: list[Verdict]) -> list[Verdict]:
        """Return the best verdicts, with the caption's and the footnotes' on a size or a level."""
        if number.field not in _OF_THE_TABLE or any(verdict.status == "bound" for verdict in verdicts):
            return _best(verdicts)
        around = [verdict for verdict in self._in_surroundings if verdict.number == number]
        is_in_conflict = bool(verdicts) and _best(verdicts)[0].status == "conflict"
        return _best(verdicts + [each for each in around if each.status == "bound" or not is_in_conflict])

    def _against_denominator(self, verdict: Verdict, home: _Home) -> Verdict:
        """Return a conflict for a heading's n, where the cell says that its count is out of another total."""
        totals = [each.reading.value for each in home.block.numbers if each.reading.role == "denominator"]
        has_share = any(each.reading.role == "percent" for each in home.block.numbers)
        says_fraction = has_share or "n/n" in f"{home.block.lead.heading} {home.block.lead.full_label}".lower()
        if not home.has_values or not totals or not says_fraction or verdict.number.value in totals:
            return verdict
        return _conflict(verdict, f"for the whole group, but this count is out of {totals[0]}")

    def _own_number(self, number: EnteredNumber, block: Block) -> Reading | None:
        """Return the number that a block prints for this field, if it has another than the entered one."""
        roles = _ROLES_OF_FIELD.get(number.field, ())
        stated = block.numbers + (self._sizes_of(block) if number.field == "n" else [])
        own = [each.reading for each in stated if each.reading.role in roles]
        is_doubtful = block.lead.is_heading_doubtful if number.field == "n" else len(block.numbers) == 1
        if is_doubtful:
            return None
        return own[0] if own and not any(judge(self.entry, number, reading) for reading in own) else None

    def _in_labels(self, number: EnteredNumber) -> list[Verdict]:
        """Return what the quoted labels and headings say, and for a size or a level those of the quoted rows too."""
        pieces = [piece for piece in self.table.others if self._is_quoted(piece.span)]
        if number.field in _OF_THE_TABLE:
            cells = [cell for block in self.blocks for cell in block.cells]
            pieces += [piece for cell in cells for piece in (*cell.headings, *cell.labels, *cell.group)]
            pieces += self.table.corner
        verdicts = []
        for piece in list(dict.fromkeys(pieces))[:_MAX_CELLS]:
            for reading in self.reader.read_piece(piece):
                counts = self._is_quoted(reading.span) or reading.role in ("n", "level")
                if counts and (verdict := judge(self.entry, number, reading)):
                    verdicts.append(self._for_its_arm(verdict, piece.span))
        return verdicts

    def _for_its_arm(self, verdict: Verdict, label: Span) -> Verdict:
        """Return the verdict on a number in a heading or a label, by the arm that the cells under it are for."""
        if verdict.status == "conflict" or verdict.number.field == "ci_level":
            return verdict
        arms = self.places.arms
        cells = [
            cell
            for cell in self.table.cells
            if label in [piece.span for piece in (cell.labels + cell.group if arms.are_rows else cell.headings)]
        ]
        if verdict.number.arm is None or not cells:
            is_own = verdict.number.arm is None and not cells
            return verdict if is_own else replace(verdict, status="printed")
        arm = self.entry.arms[verdict.number.arm]
        verdict = replace(_located(verdict, cells[0]), row=None)
        if misfit := arms.misfit(arm, cells[0]):
            return _conflict(verdict, misfit)
        return verdict if arms.is_named(arm, cells[0]) else replace(verdict, status="printed")

    @cached_property
    def _in_surroundings(self) -> list[Verdict]:
        """What the caption and the footnotes say."""
        spans = sorted(piece.span for piece in (self.table.caption, *self.table.notes) if piece)
        verdicts = [verdict for span in spans for verdict in bind_in_prose(self.entry, self.text, [span])]
        return [replace(verdict, may_be_coincidence=True) for verdict in verdicts]


def _located(verdict: Verdict, cell: Cell) -> Verdict:
    heading_span = cell.headings[-1].span if cell.headings else None
    return replace(
        verdict, row=plain(cell.full_label) or None, column=plain(cell.heading) or None, heading_span=heading_span
    )


def _conflict(verdict: Verdict, reason: str) -> Verdict:
    if verdict.status == "conflict":
        return verdict
    value = verdict.number.value if verdict.printed_value is None else verdict.printed_value
    return replace(verdict, status="conflict", message=f"{written(value)} is printed {reason}.")


def _best(verdicts: list[Verdict]) -> list[Verdict]:
    """Return the verdicts that are most in the number's favour."""
    best = min((_RANK[verdict.status] for verdict in verdicts), default=0)
    return [verdict for verdict in verdicts if _RANK[verdict.status] == best]
