"""Give each column its heading, from the header and from header rows that stand in the body."""

import re
from dataclasses import dataclass
from itertools import groupby

from citeproof.rules.tables.model import Piece

_GROUP_SIZE = re.compile(r"\b[nN]\s?=\s?\d")
_STATISTICS = re.compile(
    r"""
    (?: [\W\d_] | \b(?: n | no | number | of | patients | mean | median | m | sd | sem? | iqr | range | ci | p | value
                      | events | total | [ohr]r | min | max | change | Δ )\b )+
    """,
    re.VERBOSE | re.IGNORECASE,
)


def names_only_statistics(text: str) -> bool:
    """Return whether a label says only what its numbers are, as `Mean (SD)` and `n = 19` do."""
    return bool(_STATISTICS.fullmatch(re.sub(r"<sup>[^<]*</sup>", "", text))) and bool(re.search("[a-zA-Z%Δ∆]", text))


@dataclass(frozen=True)
class Header:
    """The headings that hold for some rows of a table."""

    columns: dict[int, tuple[Piece, ...]]
    """For each column of values, its heading after those that span it."""
    is_doubtful: bool = False

    @classmethod
    def of(cls, rows: list[list[Piece]], columns: list[int]) -> "Header":
        """Return the header that these rows make over the columns of values."""
        headings: dict[int, tuple[Piece, ...]] = dict.fromkeys(columns, ())
        is_doubtful = False
        for row in rows:
            is_spanning = row is not rows[-1]
            for column, piece in (_spread(row, columns) if is_spanning else _filled(row, columns)).items():
                headings[column] += (piece,)
            # A heading in the middle of the columns that it spans does not show where they begin.
            is_doubtful |= is_spanning and not _filled(row, columns[:1])
        if len(rows) == 1 and _is_in_steps(rows[0], columns):
            headings = {column: (piece,) for column, piece in _spread(rows[0], columns).items()}
        for pieces in headings.values():
            is_fused = any(len(_GROUP_SIZE.findall(piece.text)) > 1 for piece in pieces)
            is_doubtful |= is_fused or not pieces
        return cls(headings, is_doubtful)

    def under(self, rows: list[list[Piece]]) -> "Header":
        """Return the header of a panel that begins with these rows."""
        columns = list(self.columns)
        filled = [piece.text for row in rows for piece in _filled(row, columns).values()]
        if all(names_only_statistics(text) for text in filled):
            return self._with_subheadings(rows)
        if len(rows) == 1 and _is_in_steps(rows[0], columns):
            return self._with_spanning(_spread(rows[0], columns))
        is_partial = len(set(filled)) < len(filled) or len(filled) <= len(columns) / 2
        if len(rows) == 1 and is_partial:
            return self._with_subheadings(rows)
        return Header.of(rows, columns)

    def _with_subheadings(self, rows: list[list[Piece]]) -> "Header":
        headings = dict(self.columns)
        for row in rows:
            for column, piece in _filled(row, list(headings)).items():
                headings[column] += (piece,)
        return Header(headings, self.is_doubtful)

    def _with_spanning(self, spanning: dict[int, Piece]) -> "Header":
        """Put other headings in the place of the words that the columns under each have in common."""
        headings = dict(self.columns)
        for piece, spanned in groupby(spanning, key=spanning.__getitem__):
            old = {column: self.columns[column][-1] for column in spanned if self.columns[column]}
            shared = _shared_opening([heading.text for heading in old.values()])
            for column, heading in old.items():
                start, end = heading.span
                headings[column] = (piece, Piece(heading.text[shared:], (start + shared, end)))
        return Header(headings, self.is_doubtful)


def _shared_opening(headings: list[str]) -> int:
    """Return the length in characters of the words that all these headings begin with. Each keeps its last word."""
    length = 0
    for words in zip(*(heading.split(" ")[:-1] for heading in headings), strict=False):
        if len(set(words)) > 1:
            break
        length += len(words[0]) + 1
    return length


def _filled(row: list[Piece], columns: list[int]) -> dict[int, Piece]:
    return {column: row[column] for column in columns if column < len(row) and row[column].text}


def _spread(row: list[Piece], columns: list[int]) -> dict[int, Piece]:
    """Return the row's heading for each column. One that is followed by empty cells spans them."""
    filled = _filled(row, columns)
    spread = {}
    latest = None
    for column in columns:
        latest = filled.get(column, latest)
        if latest is not None:
            spread[column] = latest
    return spread


def _is_in_steps(row: list[Piece], columns: list[int]) -> bool:
    """Return whether the row is like `Drug | | Placebo | `, where each heading opens as many columns."""
    filled = list(_filled(row, columns))
    if len(filled) < 2 or filled[0] != columns[0]:
        return False
    step = columns.index(filled[1])
    opening = columns[::step]
    return step > 1 and filled[: len(opening)] == opening
