"""Headings that run into their paragraph, and headings in the running text's own type."""

import random
from itertools import chain

import pymupdf
import pytest

from drawing import FULL, column, draw, drawn
from zotero_fulltext.extract.fast import convert
from zotero_fulltext.text.outline import Outline
from zotero_fulltext.text.store import BOX

TITLE = (50, 100, "A study of gnomes and their hats", {"fontsize": 18})
TEXT = "Forty gnomes were seen on the same day and"


def heading(y, text):
    return (50, y, text, {"fontname": "tibo", "fontsize": 12})


def line(y, *runs, gap=2.5):
    """Runs of (font, text) side by side."""
    items = []
    x = 50
    for font, text in runs:
        items.append((x, y, text, {"fontname": font}))
        x += pymupdf.get_text_length(text, font, 10) + gap
    return items


def prose(y):
    return column(50, y, FULL, FULL, "no more.")


def run_in(y, words, font="tiit", text=TEXT, gap=2.5):
    return line(y, (font, words), ("tiro", text), gap=gap) + prose(y + 12)


def methods(*items):
    return [TITLE, heading(150, "Methods"), *prose(170), *items]


def headings(page):
    return [text for text in draw(page)[0].split("\n") if text.startswith("##")]


@pytest.mark.parametrize("font", ["tiit", "tibo", "hebo"])
@pytest.mark.parametrize(
    ("first", "second", "gap"),
    [
        ("2.1. Subjects.", "2.2. Hats.", 2.5),
        ("Subjects.", "Red hats.", 2.5),
        ("Subjects:", "Hats:", 2.5),
        ("Subjects", "Red hats", 10),
    ],
)
def test_a_run_in_heading_heads_its_paragraph(font, first, second, gap):
    markdown, _ = draw(methods(*run_in(230, first, font, gap=gap), *run_in(300, second, font, gap=gap)))
    assert f"no more.\n\n### {first}\n\n{TEXT} {FULL}" in markdown
    assert Outline(markdown).section_at(markdown.rindex("Forty")) == f"Methods > {second}"


def test_the_full_stop_may_be_in_the_texts_font():
    page = methods(*run_in(230, "Subjects", "tibo", f". {TEXT}", 0), *run_in(300, "Hats", "tibo", f". {TEXT}", 0))
    assert headings(page) == ["## Methods", "### Subjects.", "### Hats."]


def test_a_run_in_heading_may_wrap():
    start = "2.1. The weighing of gnomes on the same scales on every"
    page = methods(*line(230, ("tiit", start)), *run_in(242, "day."))
    assert f"### {start} day.\n\n{TEXT}" in draw(page)[0]


def test_a_run_in_heading_may_leave_one_word_on_its_line():
    words = "2.1. The weighing of gnomes on the same scales."
    assert f"### {words}\n\nThe {FULL}" in draw(methods(*run_in(230, words, text="The")))[0]


@pytest.mark.parametrize(
    ("words", "text"),
    [
        ("Escherichia coli", "was found in the hats and"),
        ("Salmonella", "Typhimurium was found and"),
        ("S.", "Typhimurium was found and"),
        ("Gnome et al.", "2012 found that hats and"),
        ("Note.", TEXT),
        ("References:", TEXT),
        ("Table 2.", TEXT),
        ("I lost my hat.", "(Gnome 12) said that he and"),
    ],
)
def test_other_words_in_italics_are_no_heading(words, text):
    assert headings(methods(*run_in(230, words, text=text), *run_in(300, words, text=text))) == ["## Methods"]


def test_one_stressed_sentence_is_no_heading():
    assert headings(methods(*run_in(230, "Hats matter."))) == ["## Methods"]


def test_the_authors_of_references_are_no_headings():
    entries = [*run_in(330, "Gnome AB, Troll CD.", "tibo"), *run_in(400, "Troll CD.", "tibo")]
    assert headings(methods(heading(300, "References"), *entries)) == ["## Methods", "## References"]


def structured_abstract(*opening):
    return [
        TITLE,
        *opening,
        *line(170, ("tibo", "Methods:"), ("tiro", "We weighed all the gnomes on scales")),
        *line(182, ("tiro", "twice."), ("tibo", "Results:"), ("tiro", "They were heavy, and all of")),
        *column(50, 194, FULL, "no more."),
        heading(250, "Introduction"),
        *prose(270),
    ]


def test_the_results_of_an_abstract_stay_inside_it():
    markdown, _ = draw(structured_abstract(heading(150, "Abstract")))
    outline = Outline(markdown)
    assert outline.section_at(markdown.index("twice")) == "Abstract > Methods:"
    assert outline.section_at(markdown.index("They were")) == "Abstract > Results:"
    assert outline.part("results") == []


def test_an_abstract_without_a_heading_starts_no_section():
    assert headings(structured_abstract()) == ["## Introduction"]


def test_an_abstract_may_have_a_run_in_heading():
    page = [TITLE, *run_in(150, "Abstract:", "tibo"), heading(250, "Introduction"), *prose(270)]
    assert headings(page) == ["## Abstract:", "## Introduction"]


def test_each_half_of_the_line_has_its_own_box():
    extraction = convert(drawn(methods(*run_in(230, "2.1. Subjects."))))
    extents = {}
    for start, end, _, _, left, _, right, _ in BOX.iter_unpack(extraction.boxes):
        extents[extraction.markdown[start:end].strip()] = (left, right)
    middle = 50 + pymupdf.get_text_length("2.1. Subjects.", "tiit", 10)
    end = middle + 2.5 + pymupdf.get_text_length(TEXT, "tiro", 10)
    assert extents["2.1. Subjects."] == pytest.approx((50, middle), abs=3)
    assert extents[TEXT] == pytest.approx((middle + 2.5, end), abs=3)


def test_cutting_a_line_loses_no_word():
    chance = random.Random(2)
    words = ["Hats", "Red", "2.1.", "gnomes.", "Weights:", "were", "Results:", "12", "All."]
    for _ in range(8):
        page = [TITLE, heading(150, chance.choice(["Abstract", "Methods"]))]
        for y in range(170, 330, 12):
            runs = [(chance.choice(["tiro", "tiro", "tibo"]), " ".join(chance.choices(words, k=2))) for _ in range(4)]
            page += line(y, *runs)
        expected = " ".join(item[2] for item in page).split()
        assert sorted(draw(page)[0].replace("#", "").split()) == sorted(expected)


def test_a_numbered_heading_needs_no_type_of_its_own():
    page = methods(
        (50, 230, "2.1 Collection of hats"), *prose(254), (50, 310, "2.2 Gnomes must wear hats."), *prose(334)
    )
    assert headings(page) == ["## Methods", "### 2.1 Collection of hats"]


def test_lines_with_space_around_them_are_headings_if_there_are_several():
    names = ["Red hats", "Blue hats", "Green hats"]
    sections = [[(50, 230 + 80 * n, name), *prose(254 + 80 * n)] for n, name in enumerate(names)]
    assert headings(methods(*chain(*sections))) == ["## Methods", *(f"### {name}" for name in names)]
    assert headings(methods(*sections[0])) == ["## Methods"]


def test_a_run_in_heading_may_be_left_alone_on_its_line():
    page = methods(*run_in(230, "Subjects."), *run_in(300, "Hats."), *line(370, ("tiit", "Scales.")), *prose(382))
    assert headings(page) == ["## Methods", "### Subjects.", "### Hats.", "### Scales."]


def test_an_abstracts_headings_may_be_set_as_the_main_ones_are():
    names = ["Background", "Methods", "Results", "Introduction", "Methods", "Results"]
    sections = [[heading(170 + 80 * n, name), *prose(190 + 80 * n)] for n, name in enumerate(names)]
    levels = [text.count("#") for text in headings([TITLE, heading(140, "Abstract"), *chain(*sections)])]
    assert levels == [2, 3, 3, 3, 2, 2, 2]
