"""A table in Markdown gives each cell its row, its column, the caption and the footnotes."""

import random

import pytest

from citeproof.rules.tables.reading import table_at


def cell_with(text, value):
    table = table_at(text, text.index(value))
    return next(cell for cell in table.cells if cell.text == value)


def test_a_cell_knows_its_place_and_its_table():
    text = (
        "Pain fell.\n\nTable 2 | Outcomes\n\n| Outcome | Tea | Water |\n|---|---|---|\n| Harms | | |\n"
        "| Rash | 4 (8) | 2 (4) |\n\n<sup>a</sup>Mean (SD). <sup>b</sup>n (%).\n\n## Discussion\n\nNote: none."
    )
    table = table_at(text, text.index("Rash"))
    cell = cell_with(text, "2 (4)")
    assert (cell.full_label, cell.heading, text[slice(*cell.span)]) == ("Harms / Rash", "Water", "2 (4)")
    assert table.caption.text == "Table 2 | Outcomes"
    assert [note.text.strip() for note in table.notes] == ["<sup>a</sup>Mean (SD).", "<sup>b</sup>n (%)."]


@pytest.mark.parametrize(
    "text",
    [
        "Outcome | Tea | Water\nRash | 4 | 27",
        "Outcome\tTea\tWater\r\nRash\t4\t27\r\n",
        "|Outcome|Tea|Water|\n|:-|:-:|-:|\n|Rash|4|27|",
    ],
)
def test_a_pasted_table_is_read(text):
    cell = cell_with(text, "27")
    assert (cell.label, cell.heading) == ("Rash", "Water")


@pytest.mark.parametrize("text", ["Pain fell by 2.", "We took |x| as the error.", "\tAn indented line."])
def test_prose_is_no_table(text):
    assert table_at(text, 3) is None


def test_a_heading_spans_the_empty_cells_after_it():
    text = "| | Tea | | Water | |\n|---|---|---|---|---|\n| | Mean | SD | Mean | SD |\n| Pain | 1.1 | 2.2 | 3.3 | 4.4 |"
    assert cell_with(text, "4.4").heading == "Water / SD"


def test_a_stacked_panel_has_its_own_headings():
    text = "| | Death HR | Death p |  Stroke HR | Stroke p |\n| Age | 1.1 | 0.1 | 1.2 | 0.2 |\n"
    text += "| | Falls | | Fracture | |\n| Age | 1.3 | 0.3 | 1.4 | 0.4 |"
    assert cell_with(text, "0.4").heading == "Fracture / p"


def test_a_label_holds_for_the_rows_that_it_spans():
    text = "| Site | Arm | Hours |\n| Colon | Tea | 39.7 |\n| | Water | 48.0 |"
    assert cell_with(text, "48.0").label == "Colon / Water"


def test_bracketed_values_belong_to_the_row_above():
    text = "| | Tea | Water |\n| Calm | 3.6 | 3.1 |\n| | (1.4) | (1.2) |"
    assert cell_with(text, "3.1").below.text == "(1.2)"


def test_a_continued_table_takes_the_header_of_its_first_part():
    text = "Table 2 Harms\n\n| | Tea | Water |\n| Rash | 1 | 3 |\n\nText.\n\nTable 2 (Continued)\n\n| Cough | 5 | 77 |"
    assert cell_with(text, "77").heading == "Water"


def test_footnotes_may_follow_on_the_next_page():
    text = "Table 2 Harms\n\n| | Tea | Water |\n| Rash | 1 | 3 |\n\n## Sleep\n\nTable 2 (Continued)\n\n* Mean (SE)"
    assert [note.text for note in table_at(text, text.index("Rash")).notes] == ["* Mean (SE)"]


def test_a_footnote_before_the_caption_counts_unless_it_follows_another_table():
    text = "<sup>a</sup>Mean (SE)\n\nTable 2 Harms\n\n| | Tea | Water |\n| Pain<sup>a</sup> | 1 (2) | 3 (4) |"
    assert [note.text for note in table_at(text, len(text)).notes] == ["<sup>a</sup>Mean (SE)"]
    after_table = f"| Age | 50 |\n\n{text}"
    assert table_at(after_table, len(after_table)).notes == ()


def test_a_column_without_a_heading_makes_the_header_doubtful():
    text = "| | Tea Water p | (n = 20) | |\n| Age | 47.3 | 49.0 | 0.5 |"
    assert cell_with(text, "49.0").is_heading_doubtful


def test_every_cell_of_any_table_stands_at_its_span():
    chance = random.Random(1)
    texts = ["", "", "Tea", "12 (8)", "(1.2)", "n = 4", "SD", "–", "3", "\\|", "week 2", "<sup>a</sup>", "---", "%"]
    for _ in range(500):
        rows = [" | ".join(chance.choices(texts, k=chance.randint(1, 5))) for _ in range(chance.randint(1, 6))]
        text = "\n".join(chance.choice(["| {} |", "{}"]).format(row) for row in rows)
        table = table_at(text, chance.randrange(len(text) + 1))
        for cell in table.cells if table else ():
            assert text[slice(*cell.span)] == cell.text
