"""A page reads the same in whatever order it is drawn, and a form's values stand by their labels."""

import random
import textwrap

import pymupdf
import pytest

from drawing import FULL, column, draw, drawn
from zotero_fulltext.extract.body import Body
from zotero_fulltext.extract.lines import Line, Page
from zotero_fulltext.extract.pages import read_pages
from zotero_fulltext.extract.reading_order import put_in_order
from zotero_fulltext.extract.structure import structure

WORDS = f"{FULL.lower()} their hats seemed to matter rather little".split()
TITLE = [(50, 80, "A study of gnomes and of all the hats that they wear", {"fontsize": 18})]
BOLD = {"fontname": "tibo"}


def blocks_in_columns(chance, count, top=120, rows=40):
    """Paragraphs and headings that flow through the columns, as blocks of lines in reading order."""
    blocks = []
    row = 0
    while row < count * rows - 12:
        text = "The " + " ".join(chance.choices(WORDS, k=chance.randint(40, 50))) + "."
        lines = textwrap.wrap(text, 108 // count)
        if row % rows < rows - 4 and chance.random() < 0.3:
            x = 50 + row // rows * 510 // count
            blocks.append([(x, top + row % rows * 12, f"About {chance.choice(WORDS)} hats", BOLD)])
            row += 1
        for number, line in enumerate(lines):
            if number == 0 or row % rows == 0:
                blocks.append([])
            blocks[-1].append((50 + row // rows * 510 // count, top + row % rows * 12, line))
            row += 1
        row += 1
    return blocks


def text_of(blocks):
    return draw([item for block in blocks for item in block])[0]


@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize("seed", range(4))
def test_blocks_in_any_order_give_the_same_text(count, seed):
    chance = random.Random(seed)
    blocks = [TITLE, *blocks_in_columns(chance, count)]
    expected = text_of(blocks)
    assert expected.replace("#", "").split() == " ".join(item[2] for block in blocks for item in block).split()
    assert text_of(blocks[::-1]) == expected
    assert text_of(sorted(blocks, key=lambda block: -block[0][0])) == expected
    assert text_of(sorted(blocks, key=lambda block: len(block[0]))) == expected  # The headings last.
    assert text_of(chance.sample(blocks, len(blocks))) == expected


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("direction", [1, -1])
def test_columns_that_are_drawn_line_by_line_are_read_apart(count, direction):
    blocks = [TITLE, *blocks_in_columns(random.Random(count), count)]
    items = sorted([item for block in blocks for item in block], key=lambda item: (direction * item[1], item[0]))
    markdown, conversion = draw(items)
    assert (markdown, conversion.quality.label) == (text_of(blocks), "good")


def test_a_page_that_is_set_sideways_is_read_by_position_too():
    left = column(72, 120, *[FULL] * 5, "the elves were measured with a tape each week, and so the")
    right = column(320, 120, "results were written down in a book that nobody else read,", *[FULL.lower()] * 5)
    sideways = [(y, 800 - x, text, {"rotate": 90}) for x, y, text in right + left]
    assert "and so the results were written" in draw(sideways)[0]


def test_columns_go_on_under_a_float_that_crosses_them():
    chance = random.Random(3)
    caption = [(50, 420, f"Figure 1. {FULL} {FULL.lower()} no more.", {"fontsize": 8})]
    blocks = [TITLE, *blocks_in_columns(chance, 2, rows=22), caption, *blocks_in_columns(chance, 2, 460, 22)]
    assert text_of(chance.sample(blocks, len(blocks))) == text_of(blocks)


def test_a_column_that_is_drawn_on_past_a_float_keeps_its_order():
    caption = [(50, 300, f"Figure 1. {FULL} {FULL.lower()} no more.", {"fontsize": 8})]
    places = [(50, 200), (50, 400), (310, 200), (310, 400)]
    blocks = [column(x, y, FULL, FULL.lower(), f"part {n}.") for n, (x, y) in enumerate(places)]
    assert [word for word in text_of([*blocks, caption]).split() if word[0].isdigit()] == ["0.", "1.", "2.", "3.", "1."]


def test_rows_of_sentences_side_by_side_are_no_columns():
    cells = [
        column(x, y, FULL, FULL.lower(), f"{FULL[:40].lower()} {name}.")
        for x, y, name in [(50, 200, "a1"), (310, 200, "a2"), (50, 240, "b1"), (310, 240, "b2")]
    ]
    markdown = text_of(cells)
    assert sorted(["a1", "a2", "b1", "b2"], key=markdown.index) == ["a1", "a2", "b1", "b2"]


@pytest.mark.parametrize("step", [1, -1])
def test_a_right_to_left_page_is_read_from_its_right_column(step):
    def lines(x):
        return [
            Line("كانت النتائج جيدة", 1, 0, x, x + 230, 100 + 12 * n, 10, "", False, False, False) for n in range(5)
        ]

    right = lines(310)
    left = lines(50)
    first, second = [right, left][::step]
    page = Page(1, 595, 842, first + second)
    assert put_in_order(page, page.lines, Body.of([page])) == right + left


FIELDS = {"Number randomised": "248", "Number withdrawn": "12", "Country": "Gnomeland"}


def blank_form(labels):
    return [*column(72, 120, FULL, FULL, "no more."), *labels, *column(72, 400, FULL, "and no less.")]


def is_order_unknown(items):
    with pymupdf.open(stream=drawn(items)) as document:
        pages = read_pages(document)
        structure(pages, reorder=True)
    return pages[0].is_order_unknown


def words_in(markdown):
    return " ".join(markdown.replace("|", " ").replace("---", " ").split())


@pytest.mark.parametrize("colon", [":", ""])
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(("right", "down", "pitch"), [(110, 0, 26), (250, 1.5, 26), (110, 0, 14), (2, 16, 45)])
def test_a_flattened_value_follows_its_label(colon, order, right, down, pitch):
    labels = [(72, 200 + pitch * n, label + colon) for n, label in enumerate(FIELDS)]
    values = [
        (72 + right, 200 + down + pitch * n, value, {"fontname": "helv"}) for n, value in enumerate(FIELDS.values())
    ]
    page = blank_form(labels) + values[::order]
    assert " ".join(f"{label}{colon} {value}" for label, value in FIELDS.items()) in words_in(draw(page)[0])
    assert not is_order_unknown(page)


def test_the_value_of_a_field_follows_its_label():
    places = {"Name:": (72, 200), "Age:": (300, 200), "Remarks:": (72, 240)}
    values = ["Ann Gnome", "72", "The hat was lost on the second day and it was never found again"]

    def fill(document):
        for (x, y), value in zip(places.values(), values, strict=True):
            field = pymupdf.Widget()
            field.field_type = pymupdf.PDF_WIDGET_TYPE_TEXT
            field.field_name = field.field_value = value
            field.field_flags = pymupdf.PDF_TX_FIELD_IS_MULTILINE
            field.text_fontsize = 10
            field.rect = pymupdf.Rect(x + 60, y - 11, x + 210, y + 28)
            document[0].add_widget(field)

    markdown, _ = draw(blank_form([(x, y, label) for label, (x, y) in places.items()]), change=fill)
    assert f"Name: Ann Gnome Age: 72 Remarks: {values[2]} The gnomes" in words_in(markdown)


def test_a_value_without_a_label_leaves_the_order_unknown():
    labels = [(72, 200, "Randomised:"), (72, 230, "Withdrawn:")]
    assert is_order_unknown([*blank_form(labels), (180, 200, "248"), (180, 230, "12"), (400, 320, "236")])


def test_a_blank_in_the_middle_of_a_line_leaves_the_order_unknown():
    labels = [(72, 200, "We saw ________ gnomes"), (72, 230, "and lost ________ hats.")]
    assert is_order_unknown([*blank_form(labels), (112, 198, "248"), (112, 228, "12")])


def test_a_colon_in_the_left_column_asks_for_nothing_in_the_right():
    left = column(50, 200, FULL, "as follows:", FULL, "and as follows:", FULL, "no more.")
    right = [(310, 212, "Results", BOLD), *column(310, 224, FULL, FULL, FULL, "no less.")]
    assert words_in(draw(left + right)[0].replace("#", "")) == " ".join(item[2] for item in left + right)
    assert not is_order_unknown(left + right)
