"""Read one sentence of a paper, or one row of its tables, into findings."""

from dataclasses import dataclass, replace
from functools import cached_property

from citeproof.rules.binding.cell_numbers import Block, CellReader
from citeproof.rules.binding.cited import is_cited
from citeproof.rules.binding.sentences import Sentence, results_of
from citeproof.rules.binding.terms import plain
from citeproof.rules.manuscript.numbers.findings import Finding, findings_in, named_in_order
from citeproof.rules.manuscript.numbers.listing import once_each, with_names
from citeproof.rules.manuscript.numbers.model import Span
from citeproof.rules.manuscript.numbers.words import Words, label_words
from citeproof.rules.numbers import Reading, read_numbers
from citeproof.rules.numbers.legends import read_form_line
from citeproof.rules.quotes.superscripts import citation_marks
from citeproof.rules.tables.model import Cell, Piece, Table
from citeproof.rules.tables.reading import table_at
from citeproof_shared.struck import without_struck


@dataclass(eq=False)
class Passage:
    """A sentence, or a row with what its table says of it."""

    span: Span
    text: str
    """The sentence, or the row's labels and headings."""
    findings: list[Finding]
    sentence: Sentence | None = None
    table: Table | None = None

    @cached_property
    def words(self) -> Words:
        """Its words, with its times and without its other numbers."""
        return frozenset(word for word in label_words(self.text) if not word[0].isdigit())

    @cached_property
    def heading_words(self) -> Words:
        """For a row, the words that head its columns."""
        return frozenset().union(*(label_words(each.cell.heading) for each in self.findings if each.cell))

    @cached_property
    def order(self) -> list[str]:
        """The words of a sentence in their order."""
        return named_in_order(self.sentence) if self.sentence else []

    @cached_property
    def measures(self) -> set[str]:
        """The effect measures that it names, or that its table does."""
        lines = [self.text]
        if self.table:
            lines += [piece.text for piece in (self.table.caption, *self.table.notes) if piece]
        return {legend.measure for line in lines for legend in read_form_line(line).legends if legend.measure}

    def is_second_hand(self, text: str, finding: Finding) -> bool:
        """Return whether the paper, whose text this is, gives a finding as that of a work that it cites."""
        if finding.cell:
            label = finding.cell.label
            return "et al" in label or any(mark[:1].isdigit() and "[" in label for _, _, mark in citation_marks(label))
        if self.sentence is None:
            return False
        result = next(each for each in self.sentence.results if each.value == finding.value)
        return is_cited(text, self.sentence, result)


class PassageReader:
    """Reads the passages of one paper, and each of its tables once."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._tables: list[CellReader] = []
        self._pieces: dict[Span, list[Finding]] = {}

    def read(self, span: Span, *, is_row: bool) -> Passage:
        """Return the passage at this span. A row without values, such as a header, is read as a sentence is."""
        reader = self._table_at(span[0]) if is_row else None
        cells = [cell for cell in reader.table.cells if _is_in(cell, span)] if reader else []
        if not reader or not cells:
            sentence = self._sentence(span)
            return Passage(span, sentence.words, findings_in(sentence), sentence)

        findings = [finding for block in reader.blocks(cells) for finding in self._findings_of(block)]
        labels = dict.fromkeys(piece for cell in cells for piece in (*cell.group, *cell.labels, *cell.headings))
        for piece in labels:
            findings += self._findings_in_label(piece)
        text = " / ".join(plain(piece.text) for piece in (*labels, *reader.table.corner))
        return Passage(span, text, findings, table=reader.table)

    def _table_at(self, offset: int) -> CellReader | None:
        for reader in self._tables:
            if reader.table.span[0] <= offset < reader.table.span[1]:
                return reader
        table = table_at(self._text, offset)
        if table is None:
            return None
        self._tables.append(CellReader(self._text, table, []))
        return self._tables[-1]

    def _sentence(self, span: Span) -> Sentence:
        results = results_of(with_names(self._text, once_each(read_numbers(self._text, *span))))
        return Sentence(span[0], without_struck(self._text[slice(*span)]), tuple(results))

    def _findings_in_label(self, piece: Piece) -> list[Finding]:
        """Return the numbers of a heading or a row's label, such as a group's size or a time."""
        if piece.span not in self._pieces:
            has_digit = any(character.isdigit() for character in piece.text)
            findings = findings_in(self._sentence(piece.span)) if has_digit else []
            self._pieces[piece.span] = [replace(each, label=label_words(piece.text)) for each in findings]
        return self._pieces[piece.span]

    def _findings_of(self, block: Block) -> list[Finding]:
        """Return the one finding of a block, or several if a cell holds several results."""
        cell = block.lead
        readings = once_each([number.reading for number in block.numbers])
        groups: dict[int, list[Reading]] = {}
        for reading in readings:
            groups.setdefault(reading.result if len(block.cells) == 1 else 0, []).append(reading)
        results = map(_with_count, groups.values())
        return [Finding(tuple(result), _value_of(result), cell_label(cell), cell=cell) for result in results]


def cell_label(cell: Cell) -> Words:
    """Return the words of a cell's row and column."""
    return frozenset().union(*(label_words(piece.text) for piece in (*cell.group, *cell.labels, *cell.headings)))


def _is_in(cell: Cell, span: Span) -> bool:
    starts = [cell.span[0], cell.below.span[0]] if cell.below else [cell.span[0]]
    return any(span[0] <= start < span[1] for start in starts)


def _with_count(readings: list[Reading]) -> list[Reading]:
    """Return the readings of a result. In `n | %`, the first is a count, and not the size of a group."""
    if [reading.role for reading in readings[:2]] == ["n", "percent"]:
        return [replace(readings[0], role="count"), *readings[1:]]
    return readings


def _value_of(readings: list[Reading]) -> Reading:
    """Return the number that the others go with. In `n | Mean | SD` it is the mean."""
    return min(readings, key=lambda reading: reading.role == "n")
