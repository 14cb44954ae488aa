"""Where tables, their cells and their parts begin and end: page breaks, margins, close columns and missing headers."""

import pytest

from drawing import FULL, column
from drawn_tables import BODY, BOLD, HEADER, PROSE, SMALL, blocks, caption, grid, table, tables, unwrapped, width

LEAD = column(50, 200, *[FULL] * 8, "nobody complained.")
MORE = [["Meadow", "11.1", "27.3"], ["Marsh", "13.2", "26.4"], ["Dune", "10.3", "24.5"]]


def first_page(rows):
    return LEAD + caption(y=600) + grid(rows, y=620)


@pytest.mark.parametrize("label", ["Table-II:", "Table - 2:", "TABLE-2."])
def test_a_caption_may_have_a_dash_before_its_number(label):
    text = f"{label} Homes of gnomes"
    rows = [["Gnome", "Home"], ["Ash", "Garden"], ["Birch", "Forest"], ["Cedar", "Cave"]]
    found = blocks(grid(rows) + PROSE + caption(text))
    assert found[0] == text
    assert found[1].startswith("| Gnome | Home |")


def test_a_spaced_out_label_at_the_top_of_many_pages_is_no_running_head():
    def page(number):
        label = [(50, 50, "TABLE", BOLD), (86, 50, str(2 * number), BOLD), (106, 50, "ABC"[number - 1] * 9, SMALL)]
        return label + grid([HEADER, *BODY], y=125) + PROSE

    found = blocks(page(1), page(2), page(3))
    assert [block[:7] for block in found if "TABLE" in block] == ["TABLE 2", "TABLE 4", "TABLE 6"]


@pytest.mark.parametrize("top", [60, 600])
def test_a_repeated_header_of_several_lines_is_no_running_head(top):
    header = ["Group", "Mean\nweight\nin grams", "Mean\nstanding\nheight\nin mm"]
    head = [(50, 30, "Journal of Gnomes", SMALL)]
    later = [[[name + "s" * page, *values] for name, *values in MORE] for page in (1, 2)]
    pages = [caption(y=top) + grid([header, *BODY], y=top + 20, down=0.5)]
    pages += [grid([header, *rows], y=60, down=0.5) for rows in later]
    found = [head + page for page in pages]
    assert tables(*found) == [unwrapped([header, *BODY, *later[0], *later[1]])]
    assert "Journal" not in "".join(blocks(*found))


def test_a_repeated_header_far_above_its_rows_does_not_part_the_table():
    second = grid([HEADER], y=130) + grid(MORE, y=200)
    assert tables(first_page([HEADER, *BODY]), second + PROSE) == [[HEADER, *BODY, *MORE]]


@pytest.mark.parametrize("row", [MORE[0], ["Meadow by\nthe River", "11.1", "27.3"]])
def test_a_lone_row_on_the_next_page_ends_its_table(row):
    assert tables(first_page([HEADER, *BODY]), grid([row], y=70) + PROSE) == [unwrapped([HEADER, *BODY, row])]


def test_a_lone_row_that_follows_no_table_stays_text():
    found = blocks(LEAD, grid(MORE[:1], y=70) + PROSE)
    assert "Meadow 11.1 27.3" in found
    assert "|" not in "".join(found)


def test_a_lone_row_in_other_columns_stays_text():
    pages = first_page([HEADER, *BODY]), grid(MORE[:1], y=70, xs=(50, 90, 130)) + PROSE
    assert tables(*pages) == [[HEADER, *BODY]]
    assert "Meadow 11.1 27.3" in blocks(*pages)


def test_a_later_part_may_have_columns_of_other_widths():
    second = grid(MORE, y=70, xs=(50, 148, 285))
    assert tables(first_page([HEADER, *BODY]), second + PROSE) == [[HEADER, *BODY, *MORE]]


@pytest.mark.parametrize(
    "rows", [BODY, [["Name:", "Ash"], ["Home:", "Garden"], ["Weight:", "12.5 kg"], ["Hat:", "Red"]]]
)
def test_no_value_passes_for_a_heading(rows):
    assert table(grid(rows)) == [[""] * len(rows[0]), *rows]


def test_years_are_headings():
    rows = [["Group", "2019", "2020"], *BODY]
    assert table(grid(rows)) == rows


def test_a_group_label_is_not_the_first_line_of_the_tall_label_under_it():
    rows = [["Mean\nScore\n(SD)", "36.1", "36.8"], ["Mean\nChange\n(SD)", "5.8", "6.4"]]
    items = [*grid([HEADER, BODY[0]]), (50, 150, "PCS", SMALL), *grid(rows, y=167)]
    assert table(items) == unwrapped([HEADER, BODY[0], ["PCS", "", ""], *rows])


def test_a_double_spaced_heading_stays_in_its_column():
    header = [(50, 140, "Group", SMALL), (170, 120, "Intervention (n =", SMALL), (170, 140, "120)", SMALL)]
    header += [(240, 140, "Control", SMALL)]
    body = [item for i, row in enumerate(BODY) for item in grid([row], y=168 + 28 * i, xs=(50, 170, 240))]
    assert table(header + body) == [["Group", "Intervention (n = 120)", "Control"], *BODY]


def test_a_heading_over_a_column_of_dashes_names_both_ends_of_the_interval():
    xs = (50, 130, 190, 235, 270)
    body = [[name, weight, "5.0", "-", height] for name, weight, height in BODY]
    header = [(50, 120, "Group", SMALL), (130, 120, "Mean", SMALL), (222, 120, "95% CI", SMALL)]
    assert table(header + grid(body, y=134, xs=xs))[0] == ["Group", "Mean", "95% CI", "95% CI", "95% CI"]


@pytest.mark.parametrize(("gap", "is_parted"), [(4.5, True), (2, False)])
def test_a_count_is_parted_from_the_words_after_it_by_more_than_a_space(gap, is_parted):
    rows = [["Garden", "85", "oak wood"], ["Forest", "86", "ash wood"], ["Cave", "87", "elm wood"]]
    items = grid([["Group", "Home", "Weight"]], xs=(50, 170, 300))
    for i, (name, count, words) in enumerate(rows):
        items += grid([[name, count, words, "12.5"]], y=134 + 14 * i, xs=(50, 170, 170 + width(count) + gap, 300))
    expected = rows if is_parted else [[name, f"{count} {words}"] for name, count, words in rows]
    assert [row[:-1] for row in table(items)[1:]] == expected


def test_a_value_is_parted_from_a_close_estimate_with_its_interval():
    rows = [[name, "20/118 (57.5)", f"{weight} (2.7 to 30.6)", "0.87"] for name, weight, _ in BODY]
    rows.insert(0, ["Group", "Placebo", "Risk ratio", "P"])
    assert table(grid(rows, xs=(50, 170, 174 + width("20/118 (57.5)"), 350))) == rows


def test_references_over_a_caption_are_no_part_of_the_table_that_is_drawn_before_them():
    entries = ["Ash, A. 1922. On the relation between gnomes and their hats.", "Gnome Ecology, 3: 158-162."] * 3
    references = [(x, 130 + 10 * i, text, SMALL) for x in (50, 300) for i, text in enumerate(entries)]
    rows = [[*row, "1.5", "2.5"] for row in BODY]
    rows.insert(0, [*HEADER, "Hat", "Beard"])
    assert tables(caption(y=220) + grid(rows, y=240) + references + PROSE) == [rows]


def test_two_close_columns_of_words_that_are_set_flush_right_stay_apart():
    rows = [
        ["Study", "Care", "Finding"],
        ["Ash 2011", "Hats worn all\nday and all\nnight long", "Gnomes grew taller\nthan those who\nwore none"],
        ["Birch 2014", "Boots on for\nthe winter\nonly", "No gnome was\nany heavier\nfor them\nat all"],
    ]
    items = grid(rows, xs=(50, 170, 250), across=1)
    across_both = "Caps and hoods kept off most of the rain"
    items += grid([["Dale 2015"]], y=200, across=1) + grid([[across_both]], y=200, xs=(250,), across=1)
    items += grid([["Cedar 2019"]], y=214, across=1) + grid([["", "Caps", "None"]], y=214, xs=(50, 170, 250), across=1)
    assert table(items)[:3] == unwrapped(rows)
