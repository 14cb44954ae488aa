"""Headings that are set on end or at a slant name their columns, whenever they are drawn."""

import pymupdf
import pytest

from drawing import draw

SMALL = {"fontsize": 8}
XS = (150, 190, 230, 270)
HEADINGS = ["Random sequence made", "Allocation concealed", "Assessors blinded", "Other bias"]
BODY = [["Varga", "2", "1", "0", "2"], ["Oke", "1", "1", "2", "0"], ["Lind", "0", "2", "2", "1"]]
CAPTION = (50, 100, "Table 1. Scores by study", SMALL)
GROUPS = [(150, 118, "Selection", SMALL), (230, 118, "Conduct", SMALL)]
RULES = [((145, 121), (215, 121)), ((225, 121), (295, 121))]


def body():
    return [
        (x, 220 + 13 * i, text, SMALL) for i, row in enumerate(BODY) for x, text in zip((50, *XS), row, strict=True)
    ]


def turned(degrees):
    """Those that read upwards start at the header's foot, and the others at its top."""
    y = 206 if degrees > 0 else 128
    return [
        (x + 4, y, text, SMALL | {"morph": (pymupdf.Point(x + 4, y), pymupdf.Matrix(degrees))})
        for x, text in zip(XS, HEADINGS, strict=True)
    ]


def blocks(items):
    def add_rules(document):
        for start, end in RULES:
            document[0].draw_line(start, end, width=0.4)

    markdown, _ = draw([CAPTION, *items], change=add_rules)
    return markdown.strip().split("\n\n")


@pytest.mark.parametrize("degrees", [90, -90])
@pytest.mark.parametrize("are_drawn_last", [False, True])
def test_turned_headings_stand_under_the_level_ones(degrees, are_drawn_last):
    items = body() + turned(degrees) if are_drawn_last else turned(degrees) + body()
    _, table = blocks(GROUPS + items)
    header, _, first, *_ = table.splitlines()
    assert header == (
        "|  | Selection Random sequence made | Selection Allocation concealed"
        " | Conduct Assessors blinded | Conduct Other bias |"
    )
    assert first == "| Varga | 2 | 1 | 0 | 2 |"


def test_the_label_of_a_chart_beside_the_table_is_no_heading():
    header = [(x, 205, text, SMALL) for x, text in zip(XS, "ABCD", strict=True)]
    labels = [(x, 206, "Weight", SMALL | {"rotate": 90}) for x in (400, 450)]
    _, table, *_ = blocks(header + body() + labels)
    assert table.startswith("|  | A | B | C | D |")


@pytest.mark.parametrize("degrees", [30, 45, 60])
def test_slanted_headings_name_the_columns_in_which_they_start(degrees):
    _, table = blocks(turned(degrees) + body())
    assert table.startswith("|  | " + " | ".join(HEADINGS) + " |")
