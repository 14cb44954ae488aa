"""Lay a draft out for the page: its paragraphs cut at each remark, and its cells put back into tables."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import NamedTuple

from citeproof.formats.draft.remarks import Remark
from citeproof.model.draft import Draft, Paragraph

_ENDINGS = {"number": re.compile(" ?%"), "quotation": re.compile(r"[.,;:]?[\"'”’“»]")}


class Piece(NamedTuple):
    """A stretch of a paragraph in which no remark begins or ends, and what stands right after it."""

    text: str
    number: Remark | None
    """The remark on it, if it is a number."""
    within: list[Remark]
    """The remarks on the quotations, citations and sentences that it is part of."""
    ending: list[Remark]
    """Those of them that end with it."""
    footnotes: list[int]


@dataclass
class Cell:
    """A cell of a table. One without pieces is empty."""

    pieces: list[Piece] = field(default_factory=list)
    columns: int = 1
    is_header: bool = False


@dataclass
class Block:
    """A paragraph with its pieces, or a table with its rows."""

    number: int
    kind: str
    label: str = ""
    """The number of an item in a list, or of a footnote."""
    pieces: list[Piece] = field(default_factory=list)
    rows: list[list[Cell]] = field(default_factory=list)


class _Stretch(NamedTuple):
    """The text that a remark covers."""

    remark: Remark
    start: int
    end: int

    @classmethod
    def of(cls, remark: Remark, text: str) -> "_Stretch":
        """Take in a number's percent sign and a quotation's closing mark, so that the verdict follows them."""
        end = remark.place["end"]
        if remark.subject in _ENDINGS and (ending := _ENDINGS[remark.subject].match(text, end)):
            end = ending.end()
        return cls(remark, remark.place["start"], end)


def blocks_of(draft: Draft, remarks: Sequence[Remark]) -> list[Block]:
    """Return the whole draft in reading order. Its footnotes are numbered from 1."""
    by_paragraph: dict[int, list[Remark]] = defaultdict(list)
    for remark in remarks:
        by_paragraph[remark.place["paragraph_index"]].append(remark)
    labels = [paragraph.label for paragraph in draft.paragraphs if paragraph.kind == "footnote"]
    footnotes = {label: number for number, label in enumerate(labels, 1)}
    cut = [
        (paragraph, list(_pieces(paragraph, by_paragraph[index], footnotes)))
        for index, paragraph in enumerate(draft.paragraphs)
    ]

    blocks = []
    for number, group in groupby(cut, lambda each: each[0].number):
        members = list(group)
        paragraph, pieces = members[0]
        if paragraph.cell:
            blocks.append(Block(number, "table", rows=_rows(members)))
        else:
            label = str(footnotes[paragraph.label]) if paragraph.kind == "footnote" else paragraph.label
            blocks.append(Block(number, paragraph.kind, label, pieces))
    return blocks


def _pieces(paragraph: Paragraph, remarks: Sequence[Remark], footnotes: Mapping[str, int]) -> Iterator[Piece]:
    """Cut a paragraph. A number is never cut, so what ends inside one ends after it."""
    length = len(paragraph.text)
    stretches = [_Stretch.of(remark, paragraph.text) for remark in remarks]
    numbers = {each.start: each.remark for each in stretches if each.remark.subject == "number"}
    others = [each for each in stretches if each.remark.subject != "number"]
    marks = [(min(mark.offset, length), footnotes[mark.label]) for mark in paragraph.notes if mark.label in footnotes]

    cuts = {0, length, *(offset for offset, _ in marks)}
    for stretch in stretches:
        cuts |= {stretch.start, stretch.end}
    for stretch in stretches:
        if stretch.remark.subject == "number":
            cuts.difference_update(range(stretch.start + 1, stretch.end))

    # The first piece is empty. It carries what stands before all the text.
    for start, end in pairwise([-1, *sorted(cuts)]):
        yield Piece(
            text=paragraph.text[max(start, 0) : end],
            number=numbers.get(start),
            within=[each.remark for each in others if each.start < end and start < each.end],
            ending=[each.remark for each in others if start < each.end <= end],
            footnotes=[footnote for offset, footnote in marks if start < offset <= end],
        )


def _rows(cells: Sequence[tuple[Paragraph, list[Piece]]]) -> list[list[Cell]]:
    """Return the rows of a table, with an empty cell wherever the draft has none."""
    rows: dict[int, list[Cell]] = defaultdict(list)
    for paragraph, pieces in cells:
        if place := paragraph.cell:
            row = rows[place.row]
            row += [Cell() for _ in range(_width(row) + 1, place.column)]
            row.append(Cell(pieces, place.columns_spanned, place.is_header))
    widest = max(map(_width, rows.values()))
    return [row + [Cell() for _ in range(_width(row), widest)] for row in rows.values()]


def _width(row: Sequence[Cell]) -> int:
    return sum(cell.columns for cell in row)
