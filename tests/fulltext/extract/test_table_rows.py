"""Finding tables and their rows, whatever the order of drawing: rules, bands, panels, and parts on several pages."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from drawing import FULL, column
from drawn_tables import BODY, BOLD, HEADER, PROSE, SMALL, blocks, caption, grid, table, tables, unwrapped
from harness import DATA, needs_data
from zotero_fulltext.extract.fast import convert

TRIAL = [
    ["Outcome", "Hats\n(n = 40)", "No hats\n(n = 38)", "P"],
    ["Age, years", "61.2 (8.1)", "60.4 (7.7)", "0.61"],
    ["Sex", "", "", ""],
    ["Male", "22 (55%)", "20 (53%)", "0.83"],
    ["Weight after the\nFirst Winter", "12.5 (2.1)", "14.0 (1.9)", ""],
    ["Falls", "3 (8%)", "", "0.02"],
]
WORDS = [
    ["Study", "Setting", "Finding"],
    ["Ash 2011", "Gardens in\nNorth Wales", "Hats help"],
    ["Birch 2014", "Forests", "No effect on\nweight or height"],
    ["Cedar 2019", "Caves", "Hats harm"],
]


def cells(rows, **options):
    """Return the items of each cell, by its row and column."""
    found = {}
    y = 120
    for row_number, row in enumerate(rows):
        items = grid([row], y=y, **options)
        for column_number, text in enumerate(row):
            count = len(text.splitlines())
            found[row_number, column_number] = items[:count]
            items = items[count:]
        y += 9 * max(text.count("\n") + 1 for text in row) + 5
    return found


def redrawn(by_place, places):
    return [item for place in places for item in by_place[place]]


def evenly(rows, **options):
    """Return the items of rows that stand no further apart than the lines of a cell."""
    return [item for i, row in enumerate(rows) for item in grid([row], y=120 + 11 * i, **options)]


def rules(*heights, left=45, right=420):
    def change(document):
        for y in heights:
            document[0].draw_line((left, y), (right, y), width=0.5)

    return change


ORDERS = {
    "right to left": lambda place: (place[0], -place[1]),
    "down the columns": lambda place: (place[1], place[0]),
    "down the columns from the right": lambda place: (-place[1], place[0]),
    "bottom up": lambda place: (-place[0], place[1]),
    "backwards": lambda place: (-place[0], -place[1]),
    "the header, then down the columns": lambda place: (place[0] > 0, place[1], place[0]),
}


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("rows", [TRIAL, WORDS], ids=["numbers", "words"])
def test_the_order_of_drawing_does_not_change_a_table(rows, order):
    by_place = cells(rows)
    assert table(redrawn(by_place, sorted(by_place, key=ORDERS[order]))) == unwrapped(rows)


@settings(max_examples=60)
@given(st.randoms(use_true_random=False), st.sampled_from([TRIAL, WORDS]), *[st.sampled_from([0, 0.5, 1])] * 2)
def test_cells_drawn_in_any_order_give_the_same_table(random, rows, across, down):
    by_place = cells(rows, across=across, down=down)
    places = list(by_place)
    random.shuffle(places)
    assert table(redrawn(by_place, places)) == unwrapped(rows)


@pytest.mark.parametrize("order", ORDERS)
def test_labels_with_numbers_are_a_table_in_any_order_without_a_caption(order):
    by_place = cells(TRIAL)
    assert tables(redrawn(by_place, sorted(by_place, key=ORDERS[order])) + PROSE) == [unwrapped(TRIAL)]


def test_a_note_drawn_between_two_columns_follows_the_table():
    items = sorted(grid([HEADER, *BODY]), key=lambda item: item[:2])
    note = (50, 178, "* Weighed twice.", SMALL)
    page = [*caption(), *items[:4], note, *items[4:], *PROSE]
    assert tables(page) == [[HEADER, *BODY]]
    assert blocks(page)[2] == note[2]


def test_two_lists_side_by_side_keep_their_order():
    left = ["Gnome Council", "Garden Trust", "Forest Board", "Cave Society"]
    right = ["Hat Makers", "Beard Guild", "Lawn League", "Pond Club"]
    text = " ".join(blocks(column(50, 200, *left) + column(310, 200, *right) + PROSE))
    assert " ".join(left + right) in text


@pytest.mark.parametrize("order", ["right to left", "down the columns"])
def test_tables_side_by_side_stay_apart(order):
    other = [["Kind", "Age", "Span"], ["Elf", "112", "7.5"], ["Imp", "48", "3.1"], ["Troll", "230", "9.9"]]
    items = [*caption(), (310, 100, "Table 2. Ages of others", SMALL)]
    for rows, xs in (([HEADER, *BODY], (50, 130, 200)), (other, (310, 390, 460))):
        by_place = cells(rows, xs=xs)
        items += redrawn(by_place, sorted(by_place, key=ORDERS[order]))

    def change(document):
        rules(109, 125, 168, left=48, right=260)(document)
        rules(109, 125, 168, left=308, right=520)(document)

    assert tables(items + PROSE, change=change) == [[HEADER, *BODY], other]


@pytest.mark.parametrize("indent", [0, 40], ids=["flush", "centred"])
def test_two_tables_whose_rows_are_drawn_across_both_are_parted_by_their_captions(indent):
    other = [["Kind", "Age", "Span"], ["Elf", "112", "7.5"], ["Imp", "48", "3.1"], ["Troll", "230", "9.9"]]
    captions = [
        (50 + indent, 100, "Table 1. Sizes of gnomes", SMALL),
        (310 + indent, 100, "Table 2. Ages of others", SMALL),
    ]
    across = [left + right for left, right in zip([HEADER, *BODY], other, strict=True)]
    assert tables(captions + grid(across, xs=(50, 130, 200, 310, 390, 460)) + PROSE) == [[HEADER, *BODY], other]


def test_double_spaced_cells_keep_all_their_lines():
    items = grid([HEADER, *BODY[:2]], y=120) + grid([["Cave", "9.8", "25.2 (20.1"]], y=166)
    assert table([*items, (260, 166 + 2.44 * 8, "to 30.3)", SMALL)])[-1] == ["Cave", "9.8", "25.2 (20.1 to 30.3)"]


def test_the_panels_of_a_forest_plot_are_tables_without_their_axes():
    panels = [
        [[f"{name} {2010 + i}", f"{i}.{k} (0.{i}-9.{k})"] for i in range(1, 7)] for k, name in enumerate(["Ash", "Elm"])
    ]
    items = []
    for x, y, rows in ((50, 120, panels[0]), (310, 127, panels[1])):
        items += sorted(grid(rows, y=y, xs=(x, x + 170)), key=lambda item: item[:2])
        items += [(x + 50 + 18 * tick, y + 90, str(tick), SMALL) for tick in range(6)]
    assert tables(items + PROSE) == [[["", ""], *rows] for rows in panels]


REGRESSION = [
    ["Variable", "Model 1", "Model 2"],
    ["Hat", "0.72", "0.70"],
    ["", "(0.11)", "(0.12)"],
    ["Beard", "", "1.41"],
    ["", "", "(0.35)"],
    ["Constant", "14.06", "13.40"],
    ["", "[9.1, 18.9]", "[8.2, 16.0]"],
]


def test_bracketed_values_that_are_set_as_rows_stay_rows():
    assert table(evenly(REGRESSION)) == REGRESSION


def test_bracketed_values_that_are_set_close_under_their_estimates_join_them():
    rows = [HEADER, *[[name, f"{weight}\n(0.4)", f"{height}\n(1.2)"] for name, weight, height in BODY]]
    assert table(sorted(grid(rows), key=lambda item: (item[1], item[0]))) == unwrapped(rows)


GROUPED = [
    HEADER,
    ["Gnomes that live in", "", ""],
    ["gardens or on lawns", "12.5", "30.1"],
    ["forests", "14.0", "28.7"],
    ["caves", "9.8", "25.2"],
]


def test_a_rule_parts_the_label_of_a_group_from_the_row_under_it():
    assert table(evenly(GROUPED), change=rules(*range(112, 170, 11))) == GROUPED


def test_a_shaded_band_parts_the_label_of_a_group_from_the_row_under_it():
    def shade(document):
        for top in (123, 145):
            document[0].draw_rect((45, top, 420, top + 11), color=None, fill=(0.9, 0.9, 0.9), overlay=False)

    assert table(evenly(GROUPED), change=shade) == GROUPED


def test_the_lines_between_two_rules_are_one_row_where_every_row_is_ruled():
    lines = [WORDS[0], ["Ash 2011", "Gardens", "Hats help"], ["", "", "Beards too"]]
    lines += [["Birch 2014", "Forests", "None"], ["Cedar 2019", "Caves", "Hats harm"], ["Elm 2020", "Lawns", "None"]]
    items = [item for i, row in enumerate(lines) for item in grid([row], y=120 + 18 * i)]
    found = table(items, change=rules(108, 126, 162, 180, 198, 216))
    assert found == [lines[0], ["Ash 2011", "Gardens", "Hats help Beards too"], *lines[3:]]


def test_rows_stay_apart_where_only_their_groups_are_ruled():
    rows = [HEADER, *BODY[:2], *BODY[1:], *BODY[:2]]
    assert table(evenly(rows), change=rules(112, 123, 145, 167, 189)) == rows


def test_a_line_under_a_word_parts_no_cell():
    rows = [HEADER, ["Garden gnomes\nof the north", "12.5", "30.1"], *BODY[1:]]
    assert table(grid(rows), change=rules(135.5, left=50, right=105)) == unwrapped(rows)


def test_a_label_halfway_down_its_ruled_group_goes_in_the_first_row():
    rows = [["Land", *HEADER], ["", *BODY[0]], ["North", *BODY[1]], ["", *BODY[2]]]
    found = table(evenly(rows), change=rules(112, 123, 156))
    assert [row[0] for row in found] == ["Land", "North", "", ""]


OTHER = [["Kind", "Age", "Span"], ["Elf", "112", "7.5"], ["Imp", "48", "3.1"]]


@pytest.mark.parametrize(
    ("second", "change"),
    [
        ([(50, 176, "Panel B: Others", SMALL), *grid(OTHER, y=190)], None),
        ([(50, 176, "Weights are in grams, as measured in May.", SMALL), *grid(OTHER, y=190)], None),
        (grid(OTHER[:1], y=176, style=BOLD) + grid(OTHER[1:], y=190), None),
        (grid(OTHER, y=188), None),
        (grid(OTHER, y=176), rules(110, 124, 166, 180, 208)),
    ],
    ids=["a panel's title", "a note", "a bold header", "a blank strip", "a header between rules"],
)
def test_a_table_under_another_has_its_own_header(second, change):
    page = caption() + grid([HEADER, *BODY]) + second + PROSE
    assert tables(page, change=change) == [[HEADER, *BODY], OTHER]


@pytest.mark.parametrize(
    "middle", [["Hats", "n (%)", "Mean (SD)"], ["Town", "Reference", "NA"], ["All", "n = 4", "n = 5"]]
)
def test_a_row_of_units_or_of_words_for_values_leaves_the_rows_under_the_first_header(middle):
    items = grid([HEADER, *BODY]) + grid([middle], y=186, style=BOLD) + grid(BODY, y=200)
    assert table(items) == [HEADER, *BODY, middle, *BODY]


@pytest.mark.parametrize(("text", "change"), [("(Continued)", None), ("Gnome J 2020", rules(110, 124, 165))])
def test_what_stands_under_the_last_cell_stays_out_of_it(text, change):
    page = [*caption(), *grid([HEADER, *BODY]), (260, 173, text, SMALL), *PROSE]
    assert tables(page, change=change) == [[HEADER, *BODY]]
    assert text in blocks(page, change=change)


def test_a_label_may_wrap_upwards_where_cells_stand_at_the_foot_of_their_rows():
    lines = [HEADER, ["Garden gnomes in", "", ""], ["the north", *BODY[0][1:]], ["Forest gnomes of", "", ""]]
    lines += [["the south", *BODY[1][1:]], ["Cave gnomes near", "", ""], ["the sea", *BODY[2][1:]]]
    lines += [["Gnomes of Great", "", ""], ["Britain", "11.2", "31.9"]]
    assert table(evenly(lines))[-1] == ["Gnomes of Great Britain", "11.2", "31.9"]


def first_page(rows):
    return column(50, 200, *[FULL] * 8, "nobody complained.") + caption(y=500) + grid(rows, y=520)


def test_a_row_that_the_end_of_a_page_cuts_is_joined():
    first = first_page([HEADER, *BODY[:2], ["Cave gnomes", "9.8 (7.1 to", "25.2"]])
    second = grid([HEADER, ["of Wales", "12.5)", ""], *BODY], y=170)
    assert tables(first, second) == [[HEADER, *BODY[:2], ["Cave gnomes of Wales", "9.8 (7.1 to 12.5)", "25.2"], *BODY]]


def test_the_label_of_a_group_at_the_end_of_a_page_stays_over_its_rows():
    rows = [HEADER, *BODY, ["With hats", "", ""]]
    assert tables(first_page(rows), grid(BODY, y=170)) == [rows + BODY]


def test_a_table_of_words_goes_on_without_its_header():
    more = [["Elm 2020", "Lawns", "Hats made no difference to any\nof the gnomes"], *WORDS[1:]]
    assert tables(first_page(WORDS), grid(more, y=170)) == [unwrapped(WORDS + more)]


def test_a_table_continued_in_the_next_column_is_joined():
    left = grid([HEADER, *BODY], xs=(50, 130, 200))
    right = [(310, 106, "(Continued from previous column)", SMALL), *grid([HEADER, *BODY], xs=(310, 390, 460))]
    assert table(left + right) == [HEADER, *BODY, *BODY]


@pytest.mark.parametrize("label", ["Supplemental Table 1", "Extended Data Table 1", "Cuadro 1", "Tab. 1"])
def test_every_kind_of_caption_marks_a_small_table_of_words(label):
    rows = [["Home", "Hat"], ["Garden", "Red"], ["Cave", "None"]]
    assert tables(caption(f"{label}. Hats") + grid(rows) + PROSE) == [rows]


@needs_data("more-papers")
@pytest.mark.parametrize(
    ("paper", "row"),
    [
        ("jmir-mhealth", "| Age (years) | 55.5 (12.3) | 51.2 (11.9) |"),
        ("pak-j-med-sci", "| Mean stone size±sd, mm | 19.9±3.2 | 19.6±2.6 | 0.698 |"),
        ("plos-one-economics", "|  | (-1.54) | (-1.68) | (-1.68) |"),
        ("plos-med-2014", "| Program exposure |  |  |  |  |  |  |"),
    ],
)
def test_rows_of_real_papers(paper, row):
    assert row in convert(DATA / "more-papers" / f"{paper}.pdf").markdown.split("\n")
