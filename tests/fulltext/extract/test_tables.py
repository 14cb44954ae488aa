"""Tables in small drawn PDFs. Items are drawn in the order in which they are listed."""

from collections import Counter

import pymupdf
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drawing import FULL, column, draw
from drawn_tables import BODY, HEADER, PROSE, SMALL, blocks, caption, cells_of, grid, table, tables, unwrapped, width
from zotero_fulltext.extract.lines import Line, Page
from zotero_fulltext.extract.markdown import Writer
from zotero_fulltext.extract.structure import structure

WRAPPED = [
    ["Group", "Weight\n(range)", "Home", "P"],
    ["Garden gnomes\nof the north", "12.5", "Sheds\nPorches\nLawns", "0.04"],
    ["Forest", "14.0 (2.1),\n9.0-18.0", "", "0.31"],
    ["Cave", "", "Holes in\nthe ground", "0.77"],
]


@pytest.mark.parametrize("across", [0, 0.5, 1])
@pytest.mark.parametrize("down", [0, 0.5, 1])
def test_wrapped_and_empty_cells_keep_their_places_however_they_are_aligned(across, down):
    assert table(grid(WRAPPED, across=across, down=down)) == unwrapped(WRAPPED)


def test_a_table_drawn_baseline_by_baseline_has_its_wrapped_cells_joined():
    assert table(sorted(grid(WRAPPED), key=lambda item: (item[1], item[0]))) == unwrapped(WRAPPED)


def test_a_table_drawn_column_by_column_has_its_rows():
    assert table(sorted(grid([HEADER, *BODY]), key=lambda item: item[:2])) == [HEADER, *BODY]


def test_a_landscape_table():
    turned = [(y, 800 - x, text, style | {"rotate": 90}) for x, y, text, style in caption() + grid([HEADER, *BODY])]
    assert tables(PROSE, turned) == [[HEADER, *BODY]]


def test_headings_set_on_end_name_their_columns():
    on_end = SMALL | {"rotate": 90}
    header = [(50, 160, "Group", SMALL), (180, 160, "Weight", on_end), (270, 160, "Height", on_end)]
    assert table(header + grid(BODY, y=175)) == [HEADER, *BODY]


def test_a_very_tall_cell_does_not_end_the_table():
    rows = [HEADER, ["Garden", "12.5", "\n".join(["tall and thin"] * 20)], *BODY[1:]]
    assert table(grid(rows, down=0.5)) == unwrapped(rows)


def test_the_label_of_a_group_is_a_row_and_its_p_value_has_a_column():
    rows = [[*HEADER, "P"], ["Home", "", "", "0.04"], *[[*row, ""] for row in BODY[:2]], ["Hats", "", "", ""]]
    rows += [["Red", "11.1", "29.0", ""], ["Age", "", "", "0.52"], ["Old", "13.3", "27.5", ""]]
    assert table(grid(rows)) == rows


def test_a_cell_that_spans_rows_goes_in_the_first():
    body = grid([["", *row] for row in BODY], y=134)
    items = [*grid([["Land", *HEADER]]), (50, 148, "North", SMALL), *body]
    assert table(items) == [["Land", *HEADER], ["North", *BODY[0]], ["", *BODY[1]], ["", *BODY[2]]]


@pytest.mark.parametrize("across", [0, 0.5, 1])
def test_a_heading_over_several_columns_names_each(across):
    top = [(x + across * (160 - width(text)), 120, text, SMALL) for x, text in [(170, "Treated"), (350, "Control")]]
    body = [["Garden", "12", "40.0", "15", "50.0"], ["Forest", "18", "60.0", "15", "50.0"]]
    rows = table(top + grid([["Group", "n", "%", "n", "%"], *body], y=134, across=across))
    assert rows == [["Group", "Treated n", "Treated %", "Control n", "Control %"], *body]


def test_a_first_row_of_words_is_not_taken_into_the_header():
    rows = [HEADER, ["Town", "Reference", "Reference"], *BODY]
    assert table(grid(rows)) == rows


def test_values_set_too_close_to_be_read_apart_are_split():
    body = [["Garden", "0.76 (0.79) 0.44 (0.47)"], ["Forest", "0.73 (0.76) 0.36 (0.41)"]]
    rows = table(grid([HEADER], xs=(50, 174, 212)) + grid(body, y=134))
    assert rows == [HEADER, ["Garden", "0.76 (0.79)", "0.44 (0.47)"], ["Forest", "0.73 (0.76)", "0.36 (0.41)"]]


@pytest.mark.parametrize("value", ["1 250 000 000", "10.25 to 11.75", "10.25 - 11.75", "10.25 ± 11.75"])
def test_one_value_across_two_columns_is_not_split(value):
    assert table(grid([HEADER, *BODY, ["All", value]], xs=(50, 170, 203)))[-1] == ["All", value, ""]


def test_dotted_rules_stay_out_of_the_cells():
    items = []
    for i, row in enumerate([HEADER, *BODY]):
        items += [*grid([row], y=120 + 16 * i), (50, 125 + 16 * i, ". " * 100, {"fontsize": 5})]
    assert table(items) == [HEADER, *BODY]


def test_a_table_leaves_its_note_and_the_columns_of_prose_below_it():
    note = [(50, 180, "Weights are in grams and heights are in centimetres, as measured.", SMALL)]
    prose = column(50, 210, FULL, FULL) + column(310, 210, FULL, "nobody complained.")
    assert blocks(caption() + grid([HEADER, *BODY]) + note + prose + PROSE)[2:4] == [
        note[0][2],
        f"{FULL} {FULL} {FULL} nobody complained.",
    ]


def test_a_caption_drawn_last_stands_before_its_table():
    found = blocks(grid([HEADER, *BODY]) + PROSE + caption("Table 1") + caption("Sizes of gnomes", y=109))
    assert found[0] == "Table 1 Sizes of gnomes"
    assert cells_of(found[1]) == [HEADER, *BODY]


def test_captions_under_their_tables_go_before_the_right_ones():
    first = grid([HEADER, *BODY]) + caption("Table 1: Gnomes", y=185)
    second = grid([["Kind", "Age", "Span"], *BODY], y=215) + caption("Table 2: Elves", y=280)
    found = [block[:14] for block in blocks(first + second + PROSE)]
    assert found[:4] == ["Table 1: Gnome", "| Group | Weig", "Table 2: Elves", "| Kind | Age |"]


MORE = [["Hill", "11.2", "31.9"], ["Marsh", "10.4", "26.6"], ["Town", "15.3", "33.0"]]
FIRST_PAGE = column(50, 200, *[FULL] * 8, "nobody complained.") + caption(y=500) + grid([HEADER, *BODY], y=520)


def test_a_table_continued_under_its_header_is_joined():
    second = caption("Table 1 (continued)", y=150) + grid([HEADER, *MORE], y=170)
    assert tables(FIRST_PAGE, second) == [[HEADER, *BODY, *MORE]]
    assert "Table 1 (continued)" in blocks(FIRST_PAGE, second)


def test_a_continuation_without_a_header_keeps_an_empty_column_empty():
    more = [[name, "", height] for name, _, height in MORE]
    assert tables(FIRST_PAGE, grid(more, y=170)) == [[HEADER, *BODY, *more]]


@pytest.mark.parametrize(
    "second",
    [
        caption("Table 2. Sizes of elves", y=150) + grid([HEADER, *MORE], y=170),
        grid([["Group", "Age", "Span"], *MORE], y=170),
        grid(MORE, y=170, xs=(50, 120, 420)),
    ],
    ids=["another caption", "another header", "other columns"],
)
def test_a_doubtful_continuation_stays_a_table_of_its_own(second):
    first, other = tables(FIRST_PAGE, second)
    assert (first, other[-3:]) == ([HEADER, *BODY], MORE)


def test_a_numbered_reference_list_in_two_columns_is_no_table():
    items = []
    for n in range(12):
        x = 50 + 260 * (n // 6)
        y = 200 + 20 * (n % 6)
        items += [(x, y, f"{n + 1}.", SMALL), (x + 20, y, "Smith A, Jones B. The weight of gnomes in winter.", SMALL)]
        items += [(x + 20, y + 10, "J Gnome Res 2019; 12: 1-9.", SMALL)]
    assert tables(items + PROSE) == []


def test_numbered_equations_are_no_table():
    rows = [["y = a + b x", "(1)"], ["z = c + d y", "(2)"], ["w = e + f z", "(3)"]]
    assert tables(grid(rows, xs=(150, 400)) + PROSE) == []


def test_loosely_justified_prose_is_no_table():
    right = 50 + pymupdf.get_text_length(FULL, "tiro", 10)
    items = column(50, 200, FULL)
    for y, words in [
        (212, ["Northern", "Gnome", "Research", "Council"]),
        (224, ["Annual", "Weight", "Survey", "Board"]),
    ]:
        widths = [pymupdf.get_text_length(word, "tiro", 10) for word in words]
        gap = (right - 50 - sum(widths)) / 3
        items += [(50 + sum(widths[:i]) + i * gap, y, word) for i, word in enumerate(words)]
    assert tables(items + column(50, 236, FULL, "nobody complained.")) == []


CELLS = [
    "Table 1. Doses",
    "Table 1. Cont.",
    "12.5",
    "(3-4)",
    "−0.7 1.2",
    "n",
    "Placebo",
    "and so on",
    "References",
    "1.",
    "±",
]
lines = st.tuples(
    st.sampled_from([*CELLS, "The gnomes were weighed on the same scales each day and"]),
    st.integers(0, 5),
    st.integers(-1, 2),
    st.sampled_from([10, 10, 8, 8, 14, 0]),
    st.sampled_from([0] * 9 + [1, 3]),
)


@given(st.lists(st.lists(lines, max_size=40), min_size=1, max_size=3))
def test_no_arrangement_of_lines_loses_a_character(drawn_pages):
    pages = []
    for number, items in enumerate(drawn_pages, 1):
        pages.append(Page(number, 600, 800, []))
        y = 200
        for text, place, step, size, turn in items:
            x = 50 + 70 * place
            y += 11 * step
            pages[-1].lines.append(
                Line(text, number, turn, x, x + len(text) * size / 2, y, size, "F", False, False, False)
            )
    written = Counter(Writer(pages, [None] * len(pages)).write(structure(pages)))
    # The first page alone, since a table that runs on drops its repeated header.
    assert not Counter("".join(line.text for line in pages[0].lines).replace(" ", "")) - written


def test_rows_whose_cells_all_stand_too_close_are_split_by_their_values():
    values = [["0.76 (0.79)", "0.44 (0.47)", "-0.88 (0.99)"], ["0.73 (0.76)", "0.36 (0.41)", "-0.94 (0.99)"]] * 2
    rows = [[label, *own] for label, own in zip(("Garden", "Forest", "Cavern", "Hollow"), values, strict=True)]
    markdown, _ = draw([*caption(), *grid([["Group", "AUC", "TSS", "CBI"], *rows], xs=(50, 79, 119, 159)), *PROSE])
    assert "\n".join(f"| {' | '.join(row)} |" for row in rows) in markdown
