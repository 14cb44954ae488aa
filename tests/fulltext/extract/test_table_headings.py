"""Each column of a table stands apart from its neighbours, under its own heading."""

from collections import Counter

import pymupdf
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drawing import draw
from zotero_fulltext.extract.lines import Line
from zotero_fulltext.extract.tables.cells import Row
from zotero_fulltext.extract.tables.columns import merge_strays
from zotero_fulltext.extract.tables.header import merge_header

LEFT = 0
CENTRE = 0.5
RIGHT = 1
EDGES = (50, 150, 210, 270, 330, 390, 450)
BODY = [
    ["Garden", "12", "30.1", "140", "8.5", "0.04"],
    ["Forest edge", "114", "8.7", "9", "21.0", "<0.001"],
    ["Cave", "9", "125.2", "33", "17.3", "0.5"],
]


def width(text):
    return pymupdf.get_text_length(text, "tiro", 8)


def cell(text, y, left, right, align=LEFT, padding=2):
    x = left + padding + align * (right - left - 2 * padding - width(text))
    return x, y, text, {"fontsize": 8}


def row(texts, y, align=LEFT, edges=EDGES):
    """The first cell is always set left."""
    places = enumerate(zip(texts, edges, edges[1:], strict=False))
    return [cell(text, y, left, right, align if i else LEFT) for i, (text, left, right) in places if text]


def body(align=LEFT, edges=EDGES, rows=BODY, y=150):
    return [item for i, texts in enumerate(rows) for item in row(texts, y + 13 * i, align, edges)]


def span(text, y, first, last, align=LEFT):
    return cell(text, y, EDGES[first], EDGES[last + 1], align)


def rule(y, first=0, last=5):
    return (EDGES[first] + 1.5, y), (EDGES[last + 1] - 1.5, y)


def table(items, rules=(), shading=()):
    """The cells of the one table that these items make under a caption."""

    def add_artwork(document):
        for start, end in rules:
            document[0].draw_line(start, end, width=0.4)
        for area in shading:
            document[0].draw_rect(area, color=None, fill=(0.9, 0.9, 0.9), overlay=False)

    markdown, _ = draw([(50, 90, "Table 1. Sizes of gnomes", {"fontsize": 8}), *items], change=add_artwork)
    lines = [line for line in markdown.splitlines() if line.startswith("| ")]
    assert markdown.count("\n|---") == 1
    return [[text.strip() for text in line.split("|")[1:-1]] for line in lines]


@pytest.mark.parametrize("heading_align", [LEFT, CENTRE])
@pytest.mark.parametrize("value_align", [LEFT, CENTRE, RIGHT])
def test_repeated_subheadings_show_the_columns_of_each_arm(heading_align, value_align):
    arms = [span("Tea", 110, 1, 2, heading_align), span("(n = 54)", 119, 1, 2, heading_align)]
    arms += [span("Water", 110, 3, 4, heading_align), span("(n = 52)", 119, 3, 4, heading_align)]
    items = arms + row(["Site", "n", "%", "n", "%", "P value"], 134, heading_align) + body(value_align)
    header = ["Site", "Tea (n = 54) n", "Tea (n = 54) %", "Water (n = 52) n", "Water (n = 52) %", "P value"]
    assert table(items) == [header, *BODY]


@pytest.mark.parametrize("align", [LEFT, CENTRE])
def test_a_short_rule_gives_the_columns_of_the_heading_over_it(align):
    items = [span("Events", 120, 2, 3, align), *row(["Site", "Age", "Early", "Late", "Cost", "Stay"], 134, align)]
    header, *_ = table(items + body(align), [rule(108), rule(124, 2, 3), rule(139)])
    assert header == ["Site", "Age", "Events Early", "Events Late", "Cost", "Stay"]


def test_a_shaded_cell_gives_the_columns_of_the_heading_in_it():
    items = [span("Events", 120, 2, 3), *row(["Site", "Age", "Early", "Late", "Cost", "Stay"], 134)]
    header, *_ = table(items + body(), shading=[(EDGES[2], 111, EDGES[4], 124)])
    assert header == ["Site", "Age", "Events Early", "Events Late", "Cost", "Stay"]


def test_a_heading_of_the_third_level_covers_whole_groups():
    items = [span("Weight", 108, 1, 4), span("May", 121, 1, 2), span("June", 121, 3, 4)]
    items += row(["Site", "Hat", "Boot", "Hat", "Boot", "P value"], 134)
    header, *_ = table(items + body())
    assert header == ["Site", "Weight May Hat", "Weight May Boot", "Weight June Hat", "Weight June Boot", "P value"]


def test_a_wrapped_heading_keeps_to_its_column():
    items = [span("Mean", 125, 2, 2), *row(["Site", "Age", "Height", "Hats", "Cost", "Stay"], 134)]
    header, *_ = table(items + body())
    assert header == ["Site", "Age", "Mean Height", "Hats", "Cost", "Stay"]


def test_one_heading_between_two_columns_names_both():
    items = [*row(["Site"], 134), span("Tea (E/N)", 134, 1, 2, CENTRE), span("Water (E/N)", 134, 3, 4, CENTRE)]
    header, *_ = table([*items, span("P", 134, 5, 5, CENTRE), *body(CENTRE)])
    assert header == ["Site", "Tea (E/N)", "Tea (E/N)", "Water (E/N)", "Water (E/N)", "P"]


def test_headings_set_left_stand_over_values_set_right():
    header = ["Site", "Age", "Height", "Hats", "Cost", "Stay"]
    assert table(row(header, 134) + body(RIGHT)) == [header, *BODY]


def test_a_column_without_values_keeps_its_heading():
    header = ["Site", "Age", "Height", "Hats", "Cost", "Stay"]
    rows = [[*texts[:3], "", *texts[4:]] for texts in BODY]
    assert table(row(header, 134) + body(rows=rows)) == [header, *rows]


def test_the_rule_under_the_header_takes_in_a_row_of_numbers():
    items = [span("Dose in mg", 120, 1, 5, CENTRE), *row(["Site", "0.5", "1.0", "2.5", "5.0", "7.5"], 134, CENTRE)]
    header, *rows = table(items + body(CENTRE), [rule(108), rule(124, 1, 5), rule(139)])
    assert header == ["Site", *(f"Dose in mg {dose}" for dose in ("0.5", "1.0", "2.5", "5.0", "7.5"))]
    assert rows == BODY


def test_a_row_of_values_over_the_first_rule_stays_out_of_the_header():
    header = ["Site", "Age", "Height", "Hats", "Cost", "Stay"]
    assert table(row(header, 134) + body(), [rule(154)]) == [header, *BODY]


def edges_around(header, gap):
    """Each column is just wide enough for its heading."""
    edges = [50, 120]
    for text in header[1:]:
        edges.append(edges[-1] + width(text) + gap)
    return edges


def test_upright_rules_part_headings_that_are_only_a_space_apart():
    header = ["Site", "Randomised", "Withdrawn", "Analysed"]
    edges = edges_around(header, width(" "))
    items = [cell(text, 134, left, 0, padding=1) for text, left in zip(header, edges, strict=False)]
    rows = [texts[:4] for texts in BODY]
    uprights = [((x, 125), (x, 180)) for x in edges]
    assert table(items + body(RIGHT, edges, rows), uprights) == [header, *rows]


@pytest.mark.parametrize("align", [LEFT, CENTRE, RIGHT])
def test_headings_that_are_a_little_more_than_a_space_apart_are_parted(align):
    header = ["Site", "Before the trial", "After the trial", "Number analysed"]
    edges = edges_around(header, 4)
    rows = [texts[:4] for texts in BODY]
    assert table(row(header, 134, align, edges) + body(align, edges, rows)) == [header, *rows]


@pytest.mark.parametrize("heading", ["Gnomes measured in spring", "Gnomes  measured  in  spring"])
def test_a_spanning_heading_is_not_cut_at_its_spaces(heading):
    edges = (50, 150, 210, 270, 330)
    items = [*row(["Site", heading, "", "Cost"], 120, edges=edges), *row(["", "Hats", "Boots"], 134, edges=edges)]
    header, *_ = table(items + body(edges=edges, rows=[texts[:4] for texts in BODY]))
    assert header == ["Site", "Gnomes measured in spring Hats", "Gnomes measured in spring Boots", "Cost"]


def test_values_that_span_two_columns_do_not_make_one_of_them():
    header = ["Site", "No", "Yes", "Cost"]
    edges = (50, 150, 180, 210, 270)
    rows = [texts[:4] for texts in BODY[:2]]
    spanning = [[label, "0.9450 (0.0178)", "", "4"] for label in ("Ratio", "Odds", "Risk")]
    assert table(row(header, 134, edges=edges) + body(edges=edges, rows=rows + spanning)) == [header, *rows, *spanning]


def test_a_number_and_a_word_that_stand_too_close_go_in_their_own_columns():
    edges = (50, 150, 166, 240, 300)
    rows = [["Garden", "7", "Alder", "4.5"], ["Forest", "9", "Birch", "1.5"], ["Cave", "101", "Cedar", "2.5"]]
    header = ["Site", "N", "Tree", "Age"]
    assert table(row(header, 134, edges=edges) + body(edges=edges, rows=rows)) == [header, *rows]


@st.composite
def grids(draw_from):
    columns = draw_from(st.integers(2, 5))
    rows: list[Row] = []
    for number in range(draw_from(st.integers(2, 5))):
        cells = []
        for column in range(columns):
            left = 40 * column + draw_from(st.integers(0, 30))
            right = left + draw_from(st.integers(0, 90))
            text = draw_from(st.sampled_from(["", "n", "12", "Mean", "(n = 5)"]))
            cells.append([Line(text, 1, 0, left, right, 10 * number, 8, "", False, False, False)] if text else [])
        rows.append(cells)
    return rows


@given(grids(), st.integers(1, 3))
def test_no_header_loses_a_line_or_holds_it_twice_in_one_column(rows, depth):
    depth = min(depth, len(rows) - 1)
    header_ids = {id(line) for cells in rows[:depth] for lines in cells for line in lines}
    merge_strays(rows, depth)
    merged = merge_header(rows, depth)
    if header_ids:
        header, *rest = merged
        assert rest == rows[depth:]
        assert {id(line) for lines in header for line in lines} == header_ids
        assert all(count == 1 for lines in header for count in Counter(map(id, lines)).values())


def test_the_words_of_loose_justified_cells_stay_in_one_column():
    items = row(["Site", "Weight", "Care"], 134)
    for number, (label, value) in enumerate([("Garden", "12.5"), ("Forest", "8.0"), ("Cave", "30.1")]):
        y = 150 + 23 * number
        items += [
            *row([label, value, "Watered"], y),
            cell("daily", y, 210, 290, RIGHT),
            *row(["", "", "at noon"], y + 9),
        ]
    whole = "Never watered or fed"
    items += [*row(["Roof", "4.5"], 219), cell(whole, 219, 210, 290, RIGHT)]
    _, *rows = table(items)
    assert [texts[2:] for texts in rows] == [["Watered daily at noon"]] * 3 + [[whole]]
