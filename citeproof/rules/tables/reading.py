"""Tell a table's header, labels and groups from its values."""

import re
from collections import Counter
from dataclasses import replace
from itertools import groupby

from citeproof.rules.tables.grid import Grid, grid_at, is_value, is_words
from citeproof.rules.tables.headings import Header, names_only_statistics
from citeproof.rules.tables.model import Cell, Piece, Table
from citeproof.rules.tables.surroundings import caption_of, first_part, next_part, notes_beside, notes_of

Row = list[Piece]

_MAX_GROUP_DEPTH = 2
_BRACKETED = re.compile(r"[(\[][^()\[\]]*[)\]](?:[*†‡\\]|<sup>[^<]*</sup>)*")
_GOES_ON = re.compile(r"[a-z]{3}|[(\[]")
_BARE_NUMBER = re.compile(r"\(?\d+\)?")
_UNIT_OF_TIME = re.compile(r"(?i)\b(?:hour|day|week|month|year)(?=s?\b)")


def table_at(text: str, offset: int) -> Table | None:
    """Return the table that this offset lies in, or None if it lies in none.

    A table that is continued on another page takes its caption, header and footnotes from its other parts.
    """
    grid = grid_at(text, offset)
    if grid is None:
        return None
    caption = caption_of(text, grid.span)
    notes = notes_of(text, grid.span) or notes_beside(text, caption)
    header = _header_rows(grid.rows)
    body = grid.rows[len(header) :]

    if resumed := next_part(text, caption, grid.span):
        later = grid_at(text, resumed)
        notes += notes_of(text, later.span if later else (resumed, resumed))
    if first := _grid(text, first_part(text, caption)):
        caption = caption_of(text, first.span)
        notes += notes_of(text, first.span)
        header = header or _header_rows(first.rows)

    return _table(grid, header, body, caption, notes)


def _table(grid: Grid, header: list[Row], body: list[Row], caption: Piece | None, notes: list[Piece]) -> Table:
    reader = _BodyReader(header, body)
    corner = tuple(row[column] for row in header for column in reader.label_columns if _text(row, column))
    cells = tuple(reader.read())
    taken = {cell.span for cell in cells} | {cell.below.span for cell in cells if cell.below}
    others = tuple(piece for row in grid.rows for piece in row if piece.text and piece.span not in taken)
    return Table(grid.span, caption, tuple(notes), corner, cells, others, tuple(header))


def _grid(text: str, offset: int | None) -> Grid | None:
    return None if offset is None else grid_at(text, offset)


def _text(row: Row, column: int) -> str:
    return row[column].text if column < len(row) else ""


def _header_rows(rows: list[Row]) -> list[Row]:
    """Return the first rows, as far as they have headings and no values. The rule under them proves nothing."""
    if not _may_be_header(rows[0], has_body=len(rows) > 1):
        return []
    header = rows[:1]
    for row in rows[1:-1]:
        texts = [piece.text for piece in row[1:] if piece.text]
        is_group = bool(row[0].text) and all(names_only_statistics(text) for text in texts) and bool(rows[0][0].text)
        if not _are_headings(texts) or is_group or (len(texts) == 1 and len(row) > 2):
            break
        header.append(row)
    return header


def _may_be_header(row: Row, has_body: bool) -> bool:
    texts = [piece.text for piece in row[1:] if piece.text]
    values = [text for text in texts if is_value(text)]
    # Times, doses and the numbers of models may be bare numbers.
    are_numbered = has_body and all(_BARE_NUMBER.fullmatch(text) for text in values) and _is_rising(values)
    return bool(texts) and (len(values) <= len(texts) / 2 or are_numbered)


def _is_rising(numbers: list[str]) -> bool:
    values = [int(number.strip("()")[:9]) for number in numbers]
    return len(values) > 2 and values == sorted(set(values))


def _are_headings(texts: list[str]) -> bool:
    return any(is_words(text) or text == "%" for text in texts) and not any(is_value(text) for text in texts)


class _BodyReader:
    """Reads the rows from the top down, and remembers the labels and headings that still hold."""

    def __init__(self, header: list[Row], body: list[Row]) -> None:
        self.body = body
        self.header_rows = header
        self.label_columns = _label_columns(body)
        width = max(map(len, header + body))
        self.columns = [column for column in range(width) if column not in self.label_columns and self._is_used(column)]
        self.top_header = Header.of(header, self.columns)
        self.header = self.top_header
        self.label_counts = Counter(_text(row, 0) for row in body)
        self.rows: list[list[Cell]] = []
        self.labels: dict[int, Piece] = {}
        self.group: tuple[Piece, ...] = ()
        self.is_group_new = False
        """Whether no row of values has come since the group's label."""
        self.parents: tuple[Piece, ...] = ()
        """The labels that a row such as `SD` belongs to: the latest, after the latest that is not repeated."""

    def _is_used(self, column: int) -> bool:
        return any(_text(row, column) for row in self.body)

    def read(self) -> list[Cell]:
        for are_headings, rows in groupby(self.body, key=self._is_header_row):
            if are_headings:
                self._read_panel(list(rows))
                continue
            for row in rows:
                self._read_row(row)
        return [cell for row in self.rows for cell in row]

    def _values(self, row: Row) -> list[str]:
        return [row[column].text for column in self.columns if _text(row, column)]

    def _is_header_row(self, row: Row) -> bool:
        return _are_headings(self._values(row))

    def _read_panel(self, rows: list[Row]) -> None:
        """Read header rows in the body. A heading that stands alone in its row is a group's label."""
        titles = [row[0] for row in rows if row[0].text]
        heading_rows = []
        for row in rows:
            pieces = [row[column] for column in self.columns if _text(row, column)]
            if len(pieces) == 1 and len(self.columns) > 1:
                titles.extend(pieces)
            else:
                heading_rows.append(row)
        if heading_rows:
            self.header = self.top_header.under(heading_rows)
        for title in titles:
            self._open_group(title)

    def _open_group(self, label: Piece) -> None:
        above = self.group if self.is_group_new else ()
        self.group = (*above, label)[-_MAX_GROUP_DEPTH:]
        self.is_group_new = True
        self.parents = ()

    def _read_row(self, row: Row) -> None:
        labels = [row[column] for column in self.label_columns if _text(row, column)]
        values = self._values(row)
        if not values:
            self._read_label_row(labels)
        elif self.rows and self._are_bracketed_under(labels, values):
            self.rows[-1] = [replace(cell, below=_piece(row, cell.column)) for cell in self.rows[-1]]
        else:
            self.rows.append(self._cells(row))
            self.is_group_new = False
            # A group's own row may have a p value or an effect, but has no values for the first columns.
            if labels and not any(_text(row, column) for column in self.columns[:2]) and len(self.columns) > 2:
                self._open_group(labels[0])

    def _read_label_row(self, labels: list[Piece]) -> None:
        if not labels:
            return
        follows_values = bool(self.rows) and not self.is_group_new
        if follows_values and _GOES_ON.match(labels[0].text) and self.rows[-1][0].label[:1].isupper():
            self.rows[-1] = [replace(cell, labels=(*cell.labels, labels[0])) for cell in self.rows[-1]]
            return
        self._open_group(labels[0])
        self.labels = {}

    def _are_bracketed_under(self, labels: list[Piece], values: list[str]) -> bool:
        if self.is_group_new or any(cell.below for cell in self.rows[-1]):
            return False
        is_unlabelled = not labels or labels[0].text[0].islower()
        return is_unlabelled and all(_BRACKETED.fullmatch(value) for value in values)

    def _cells(self, row: Row) -> list[Cell]:
        self._update_labels(row)
        group = self.group + self._parent_of(row)
        is_doubtful = self.header.is_doubtful or any(len(row) != len(heading) for heading in self.header_rows)
        cells = []
        for column in self.columns:
            if column < len(row):
                labels = tuple(label for place, label in sorted(self.labels.items()) if place < column)
                headings = self.header.columns.get(column, ())
                piece = row[column]
                cells.append(Cell(piece.text, piece.span, len(self.rows), column, labels, group, headings, is_doubtful))
        return cells

    def _update_labels(self, row: Row) -> None:
        """Take the row's labels. Those to the left of its first one are the labels of the row above."""
        filled = [column for column in self.label_columns if _text(row, column)]
        if filled:
            self.labels = {column: label for column, label in self.labels.items() if column < filled[0]}
            self.labels.update({column: self._with_unit(row[column], column) for column in filled})

    def _with_unit(self, label: Piece, column: int) -> Piece:
        """Return `week 12` for a `12` in a column that is headed `Weeks`."""
        unit = _UNIT_OF_TIME.search(" ".join(_text(row, column) for row in self.header_rows))
        return Piece(f"{unit[0]} {label.text}", label.span) if unit and label.text.isdigit() else label

    def _parent_of(self, row: Row) -> tuple[Piece, ...]:
        """Return the labels of the rows that this one details, if its own label cannot stand alone."""
        label = row[0]
        if not label.text:
            return ()
        if names_only_statistics(label.text):
            return self.parents
        is_repeated = self.label_counts[label.text] > 1
        above = tuple(each for each in self.parents if is_repeated and self.label_counts[each.text] == 1)
        self.parents = (*above, label)
        return above


def _piece(row: Row, column: int) -> Piece | None:
    return row[column] if _text(row, column) else None


def _label_columns(body: list[Row]) -> list[int]:
    """Return the first column, and those that have more words than values."""
    balance: Counter[int] = Counter()
    for row in body:
        if any(is_value(piece.text) for piece in row[1:]):
            for column, piece in enumerate(row):
                if is_value(piece.text):
                    balance[column] -= 1
                elif is_words(piece.text) or piece.text.lower() in ("yes", "no"):
                    balance[column] += 1
    last_of_values = max((column for column in balance if balance[column] <= 0), default=0)
    return [0, *(column for column in range(1, last_of_values) if balance[column] > 0)]
