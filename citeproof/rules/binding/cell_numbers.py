"""Read the numbers of a table's cells by what its headings, labels, caption and footnotes say of them."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

from citeproof.rules.binding.labels import column_kind, subject, time_points
from citeproof.rules.binding.names import fit
from citeproof.rules.numbers import Reading, read_numbers
from citeproof.rules.numbers.legends import read_form_line
from citeproof.rules.tables.model import Cell, Piece, Table
from citeproof.rules.tables.surroundings import mark_of, marks_in

_ROUNDING_OF_PERCENT = 0.6
"""In units of the last printed digit, with a little for papers that cut digits off."""
_SLIP_OF_PERCENT = 0.1
"""In percentage points."""
_LOWEST_SHARE = 0.8
"""Of the share that a count has in its group. A lower number in its brackets is no misprint, but something else."""
_GROUP_SIZE = re.compile(r"\s?[(\[]\s?[nN]\s?=\s?[\d,]+\s?[)\]]")
_OF_SIGNIFICANCE = re.compile(r"(?i)\bsignificant(?: \w+)? differences?")
"""In a footnote these words do not say that the marked value is a difference."""
_OWN_SIZE = re.compile(r"(?<=[\d)]) ?\[(\d{1,6})\]$")
_SAYS_OWN_SIZE = re.compile(r"\[(?:[nN]|No\.?)\]")
"""As in `mean (SD) [No.]`."""
_IN_BRACKETS = ("bracketed", "sd", "se", "iqr", "percent")
_ANY_MEASURE = re.compile(r"(?i)treatment effect|\b(?:ratio|[ohr]r|difference) ?(?:or|/) ?(?:\w+ )?(?:ratio|diff)")
_VALUE_ROLES = ("unknown", "quantity", "estimate", "mean", "median")
_SAME_PART = {"low": "lower", "high": "upper", "spread": "sd", "bracketed": "sd"} | dict.fromkeys(_VALUE_ROLES, "value")
_ROW_OF_SIZES = re.compile(
    r"""
    \W* (?:total\ )? (?: n | no | number | sample\ size | patients | participants | subjects ) \W*
    (?: of\ \w+ | patients | participants | subjects )? \W*
    (?: randomi[sz]ed | analy[sz]ed | assessed | evaluable | enrolled | included )? \W* n? \W*
    """,
    re.VERBOSE | re.IGNORECASE,
)


@dataclass(frozen=True)
class Printed:
    """One number, with the cell that it is printed in or for."""

    reading: Reading
    cell: Cell


@dataclass(eq=False)
class Block:
    """The neighbouring cells of a row that make one result, such as `Mean | SD` or `OR | 95% CI | p`."""

    cells: list[Cell]
    numbers: list[Printed]

    @property
    def lead(self) -> Cell:
        """The cell whose heading says what the block is for."""
        values_first = sorted(self.numbers, key=lambda number: number.reading.role == "n")
        return next((each.cell for each in values_first if subject(each.cell.heading)), values_first[0].cell)


class CellReader:
    """Reads the cells of one table."""

    def __init__(self, text: str, table: Table, entered_sizes: list[int]) -> None:
        self.text = text
        self.table = table
        self.entered_sizes = entered_sizes
        self._pieces: dict[Piece, list[Reading]] = {}

    def blocks(self, row: list[Cell]) -> list[Block]:
        """Return the results of a row."""
        blocks: list[Block] = []
        for cell in row:
            numbers = [Printed(reading, cell) for reading in self._read_cell(cell)]
            if not numbers:
                continue
            if blocks and _completes(blocks[-1], cell, numbers):
                blocks[-1].cells.append(cell)
                blocks[-1].numbers.extend(numbers)
            else:
                blocks.append(Block([cell], numbers))
        return blocks

    def read_piece(self, piece: Piece) -> list[Reading]:
        """Return the numbers of a heading, a label, a caption or a footnote."""
        if piece not in self._pieces:
            self._pieces[piece] = read_numbers(self.text, *piece.span)
        return self._pieces[piece]

    def sizes_in_column(self, cell: Cell) -> list[Reading]:
        """Return the group sizes that the cell's heading gives, or a row of sizes in its column."""
        stated = [self._sizes_in((heading,)) for heading in cell.headings]
        sizes = next(filter(None, reversed(stated)), [])  # A panel's own size replaces the one above it.
        for other in self._rows_of_sizes:
            if other.column == cell.column and other is not cell:
                first = read_numbers(self.text, *other.span)[:1]
                sizes += [replace(reading, role="n") for reading in first if reading.value % 1 == 0]
        return sizes

    def sizes_in_row(self, cell: Cell) -> list[Reading]:
        """Return the group sizes that the cell's labels give."""
        return self._sizes_in(cell.group + cell.labels)

    def _sizes_in(self, pieces: tuple[Piece, ...]) -> list[Reading]:
        return [reading for piece in pieces for reading in self.read_piece(piece) if reading.role == "n"]

    @cached_property
    def _rows_of_sizes(self) -> list[Cell]:
        labels = {cell.label for cell in self.table.cells}
        of_sizes = {label for label in labels if _ROW_OF_SIZES.fullmatch(re.sub("<sup>.*", "", label)[:60])}
        return [cell for cell in self.table.cells if cell.label in of_sizes and cell.label.lower() != "no"]

    def _read_cell(self, cell: Cell) -> list[Reading]:
        own_size = _OWN_SIZE.search(cell.text)
        if own_size and _SAYS_OWN_SIZE.search(" ".join(self._form(cell))):
            start = cell.span[0]
            value = replace(cell, text=cell.text[: own_size.start()], span=(start, start + own_size.start()))
            size = read_numbers(self.text, start + own_size.start(1), start + own_size.end(1), "n")
            return self._read_values(value) + size
        return self._read_values(cell)

    def measures_named(self, cell: Cell) -> set[str]:
        """Return the effect measures that the cell's heading, labels, caption and footnotes name."""
        legends = [legend for line in self._form(cell) for legend in read_form_line(line).legends]
        return {legend.measure for legend in legends if legend.measure}

    def _read_values(self, cell: Cell) -> list[Reading]:
        if re.search(r"\bM$", cell.heading) and self._is_left_of(cell, "SD"):  # Elsewhere M is male.
            return self._read(cell, "mean")
        return self._revised(cell, self._read(cell, "\n".join(self._form(cell))))

    def _revised(self, cell: Cell, readings: list[Reading]) -> list[Reading]:
        """Return the readings with the roles that the cell's shape, its neighbours and arithmetic give them."""
        roles = [reading.role for reading in readings]
        if roles == ["count", "denominator", "bracketed"]:
            return [*readings[:2], replace(readings[2], role="percent", is_percent=True)]
        if roles == ["unknown", "count", "denominator"] and _is_share_of(*readings):
            return [replace(readings[0], role="percent", is_percent=True), *readings[1:]]
        if roles == ["n"] and self._sizes_in(cell.headings) and re.search(r"\bn\W*$", cell.heading):
            return [replace(readings[0], role="count")] if self._is_left_of(cell, "%") else readings
        if len(roles) == 2 and roles[1] in _IN_BRACKETS and not re.search("[±%]", cell.text):
            return self._by_arithmetic(cell, readings)
        return [_of_any_measure(each) for each in readings] if _ANY_MEASURE.search(cell.heading) else readings

    def _is_left_of(self, cell: Cell, heading: str) -> bool:
        return any(other.column == cell.column + 1 and heading in other.heading for other in self.table.row_of(cell))

    def _by_arithmetic(self, cell: Cell, readings: list[Reading]) -> list[Reading]:
        """Read `12 (24)` as a count with its share if the group's size says so, and not if it forbids it.

        A legend may be meant for other rows.
        """
        count, share = (reading.value for reading in readings)
        printed_sizes = [float(size.value) for size in self.sizes_in_column(cell) + self.sizes_in_row(cell)]
        shares = [100 * float(count) / size for size in printed_sizes or self.entered_sizes if size]
        if count.as_tuple().exponent != 0 or not shares:
            return readings
        decimals = len(f"{share:f}".partition(".")[2])
        tolerance = max(_ROUNDING_OF_PERCENT / 10**decimals, _SLIP_OF_PERCENT)
        if any(abs(computed - float(share)) <= tolerance for computed in shares):
            says_average = re.search(r"(?i)\b(?:mean|median)\b", cell.label)
            return readings if says_average else self._read(cell, "n (%)")
        # Missing values make a share higher than that of the whole group, and never lower.
        is_impossible = bool(printed_sizes) and float(share) < min(shares) * _LOWEST_SHARE
        has_own_legend = read_form_line(cell.label).has_percent
        return (
            self._read(cell, "") if readings[0].role == "count" and is_impossible and not has_own_legend else readings
        )

    def _read(self, cell: Cell, form: str) -> list[Reading]:
        if cell.below is None:
            return read_numbers(self.text, *cell.span, form)
        joined = f"{cell.text} {cell.below.text}"
        readings = []
        for reading in read_numbers(joined, 0, len(joined), form):
            start, end = reading.span
            shift = cell.span[0] if start < len(cell.text) else cell.below.span[1] - len(joined)
            readings.append(replace(reading, span=(start + shift, end + shift), result=cell.span[0]))
        return readings

    def _form(self, cell: Cell) -> list[str]:
        """Return the lines that say what a cell's numbers are, the nearest first."""
        # A footnote on the value itself says where it departs from its column.
        departures = [note for note in self._notes_on(cell.text) if read_form_line(note).legends]
        heading = " ".join([*departures, *(_GROUP_SIZE.sub("", piece.text) for piece in cell.headings)])
        label = " ".join(piece.text for piece in cell.labels)
        has_own_legend = any(legend.value for legend in read_form_line(label).legends)
        groups = [] if has_own_legend else [piece.text for piece in reversed(cell.group)]
        lines = [heading, label, *self._notes_on(label), *self._notes_on(cell.heading)]
        for line in (*groups, *self._titles):
            lines += [line, *self._notes_on(line)]
        return [" ".join(line.split()) for line in lines + self._general_notes]

    @cached_property
    def _titles(self) -> list[str]:
        caption = [self.table.caption] if self.table.caption else []
        return [piece.text for piece in (*self.table.corner, *caption)]

    @cached_property
    def _marked_notes(self) -> list[tuple[str | None, str]]:
        return [(mark_of(note), _OF_SIGNIFICANCE.sub("", note.text)) for note in self.table.notes]

    def _notes_on(self, text: str) -> list[str]:
        marks = marks_in(text)
        return [note for mark, note in self._marked_notes if mark in marks]

    @cached_property
    def _general_notes(self) -> list[str]:
        """The notes without a mark, and those whose mark the table has lost."""
        used = marks_in(" ".join([self.text[slice(*self.table.span)], *self._titles]))
        return [note for mark, note in self._marked_notes if mark not in used]


def _of_any_measure(reading: Reading) -> Reading:
    return replace(reading, measure=None) if reading.measure == "difference" else reading


def _is_share_of(share: Reading, count: Reading, total: Reading) -> bool:
    """Return whether the first number of `74.2 (95/128)` is the percentage of the others."""
    return bool(total.value) and abs(100 * count.value / total.value - share.value) <= _ROUNDING_OF_PERCENT


def part_of(reading: Reading) -> str:
    """Return which part of a result a number is. A result has each part once."""
    return _SAME_PART.get(reading.role, reading.role)


def _completes(block: Block, cell: Cell, numbers: list[Printed]) -> bool:
    """Return whether a cell adds new parts to the result on its left."""
    parts = {part_of(number.reading) for number in block.numbers}
    if any(part_of(number.reading) in parts for number in numbers):
        return False
    kind = column_kind(cell.heading)
    has_estimate = any(number.reading.role == "estimate" for number in block.numbers)
    if kind == "p":
        return has_estimate or column_kind(block.lead.heading) == "contrast"
    if kind == "contrast" and column_kind(block.lead.heading) != kind:
        return False
    times = time_points(cell.heading)
    if times and time_points(block.lead.heading) not in ([], times):
        return False
    own = subject(cell.heading)
    leading = subject(block.lead.heading)
    return not own or not leading or fit(own, leading) == 1
