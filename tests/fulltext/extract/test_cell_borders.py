"""An upright rule parts two cells, however close their text stands."""

import pytest

from drawing import FULL, after, column, draw

PROSE = column(72, 100, FULL, FULL, "the results were written down.")
ROWS = [["Clinic", "Seen", "Lost"], ["Harbour", "1204", "3457"], ["Hill", "1302", "2118"], ["Dale", "1409", "9871"]]


@pytest.mark.parametrize("padding", [0.4, 1, 2])
def test_a_fully_ruled_table_needs_no_room_between_its_cells(padding):
    borders = [72]
    for cells in zip(*ROWS, strict=True):
        borders.append(max(after(borders[-1], cell) for cell in cells) + 2 * padding)
    items = [
        (x + padding, 310 + 14 * n, cell) for n, row in enumerate(ROWS) for x, cell in zip(borders, row, strict=False)
    ]

    def rule(document):
        for x in borders:
            document[0].draw_line((x, 300), (x, 356), width=0.4)
        for y in range(300, 357, 14):
            document[0].draw_line((borders[0], y), (borders[-1], y), width=0.4)

    markdown, _ = draw([*PROSE, (72, 290, "Table 1. Patients who were seen at each clinic"), *items], change=rule)
    assert [row for row in ROWS if f"| {' | '.join(row)} |" not in markdown] == []


def test_the_grid_of_a_chart_parts_no_label():
    def grid(document):
        for x in (after(72, "12"), 72.5 + after(0, "123") / 2, 150, 200):
            document[0].draw_line((x, 280), (x, 340))

    assert "12345" in draw([*PROSE, (72, 300, "12345"), (74.5, 312, "67890")], change=grid)[0]
