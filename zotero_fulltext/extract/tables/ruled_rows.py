"""Correct a table's rows by the rules or shaded bands that are drawn between them."""

from itertools import groupby, pairwise

from zotero_fulltext.extract.tables.cells import baselines, is_number
from zotero_fulltext.extract.tables.spacing import Spacing, SparseRow, append_cells, bottom_of, font_size_of, top_of

_MIN_RULED_ROWS = 3
_SINGLE_ROW_SHARE = 0.7
_CENTRED_EMS = 0.5


def fit_to_bands(rows: list[SparseRow], spacing: Spacing) -> list[SparseRow]:
    """Return the rows with one for each band if every row is ruled, and with each band's common label in its first."""
    ruling = spacing.ruling
    if not ruling.is_closed(1):
        return rows
    numbered = [(number, list(band)) for number, band in groupby(rows, key=lambda row: _band_of(row, spacing))]
    # The first band holds the header, whose levels must stay apart.
    body = [band for number, band in numbered[1:] if ruling.is_closed(number)]
    is_each_row_ruled = _is_each_row_ruled(body)
    for place, (number, band) in enumerate(numbered):
        if len(band) == 1 or not ruling.is_closed(number):
            continue
        if place > 0 and is_each_row_ruled and _is_one_row(band, spacing):
            _join(band)
        else:
            _raise_common_label(band)
    return [row for _, band in numbered for row in band]


def _band_of(row: SparseRow, spacing: Spacing) -> int:
    highest = min((cell[0] for cell in row.values()), key=lambda line: line.y)
    return spacing.ruling.band_of(highest)


def _is_each_row_ruled(bands: list[list[SparseRow]]) -> bool:
    """Return whether most bands hold a single full row. Where only groups are ruled, they hold several."""
    with_cells = [band for band in bands if any(len(row) > 1 for row in band)]
    single = sum(_full_row_count(band) == 1 for band in with_cells)
    return single >= max(_MIN_RULED_ROWS, _SINGLE_ROW_SHARE * len(with_cells))


def _full_row_count(band: list[SparseRow]) -> int:
    """Return how many rows fill most of the band's columns after the first."""
    columns = {column for row in band for column in row if column > 0}
    return sum(2 * len(row.keys() & columns) > len(columns) for row in band)


def _is_one_row(band: list[SparseRow], spacing: Spacing) -> bool:
    """Return whether nothing but the lines' order parts the band: no label of a group, no second set of values."""
    if sum(map(_has_numbers, band)) > 1 or _full_row_count(band) > 1:
        return False
    labels = [row[0] for row in band if 0 in row]
    for upper, lower in pairwise(labels):
        above = upper[-1]
        line = lower[0]
        is_set_alike = above.bold == line.bold and above.italic == line.italic
        if not is_set_alike or not spacing.is_full(above, line, 0):
            return False
    return True


def _has_numbers(row: SparseRow) -> bool:
    return any(is_number(cell) for column, cell in row.items() if column > 0)


def _join(band: list[SparseRow]) -> None:
    first = band[0]
    for row in band[1:]:
        append_cells(first, row)
    for column, cell in first.items():
        first[column] = [line for level in baselines(cell) for line in level]
    del band[1:]


def _raise_common_label(band: list[SparseRow]) -> None:
    """Move the band's only label to its first row, if it stands halfway down and so names all its rows."""
    labelled = [row for row in band if 0 in row]
    if len(labelled) != 1 or labelled[0] is band[0]:
        return
    row = labelled[0]
    label = row[0]
    off_centre = (label[0].y + label[-1].y - top_of(band[0]) - bottom_of(band[-1])) / 2
    if abs(off_centre) < _CENTRED_EMS * font_size_of(row):
        band[0][0] = row.pop(0)
        band[:] = [other for other in band if other]
