"""A table's notes follow it, whenever they are drawn."""

import pytest

from drawing import FULL, column, draw

SMALL = {"fontsize": 8}


def table(number, top, note):
    rows = [["Outcome", "Tea", "Water"], ["Sleep", "7.1 (0.4)", "6.2 (0.5)"], ["Pain", "2.1 (0.3)", "3.4 (0.2)"]]
    cells = [(72 + 90 * x, top + 18 + 12 * y, cell, SMALL) for y, row in enumerate(rows) for x, cell in enumerate(row)]
    return [(72, top, f"Table {number}. Scores of the gnomes", SMALL), *cells], [(72, top + 58, note, SMALL)]


@pytest.mark.parametrize("notes_first", [False, True])
def test_each_table_is_followed_by_its_own_note(notes_first):
    items = column(72, 100, FULL, FULL, "the results were written down.")
    for number, top, note in ((1, 200, "Values are means (SE)."), (2, 340, "Values are means (SD).")):
        cells, notes = table(number, top, note)
        items += notes + cells if notes_first else cells + notes
    starts = [block[:9] if block[0] in "T|" else block for block in draw(items)[0].strip().split("\n\n")[1:]]
    assert starts == [
        "Table 1. ",
        "| Outcome",
        "Values are means (SE).",
        "Table 2. ",
        "| Outcome",
        "Values are means (SD).",
    ]
