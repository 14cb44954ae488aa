"""Paragraphs, running heads and headings, on small PDFs drawn for one feature each."""

from itertools import accumulate

import pytest

from drawing import FULL, after, column, draw
from zotero_fulltext.text.outline import Outline

BOLD, ITALIC = {"fontname": "tibo"}, {"fontname": "tiit"}
TITLE = (50, 100, "A study of gnomes and their hats", {"fontsize": 18})
WIDE = f"{FULL} {FULL.lower()}"


def prose(y, x=50):
    return column(x, y, FULL, FULL, FULL, FULL, FULL, "no more.")


def headings(*pages):
    return [line for line in draw(*pages)[0].split("\n") if line.startswith("#")]


def spread(words, y, gap):
    starts = accumulate(words, lambda x, word: after(x, word) + gap, initial=50)
    return [(x, y, word) for x, word in zip(starts, words, strict=False)]


def test_two_fused_words_are_enough_to_look_for_narrow_spaces():
    page = [(50, 200, "We asked whether it helped."), *spread(["whether", "the"], 300, 1.3)]
    assert draw(page)[0].endswith("\n\nwhether the\n")


def test_loose_justified_lines_are_no_table():
    def justified(words, y):
        return spread(words, y, (after(0, FULL) - after(0, "".join(words))) / (len(words) - 1))

    loose = [
        ["internationally", "recognised", "anthropometric", "methods"],
        ["notwithstanding", "considerable", "disagreement"],
    ]
    page = [(50, 200, FULL), *justified(loose[0], 212), *justified(loose[1], 224), *justified(loose[0], 236)]
    expected = " ".join([FULL, *loose[0], *loose[1], *loose[0], FULL])
    assert draw([*page, (50, 248, FULL)])[0] == expected + "\n"


def test_a_number_at_the_top_of_a_column_ends_its_sentence():
    page = column(50, 600, FULL, FULL[:-3] + "over") + column(310, 200, f"65. {FULL}", "no more.")
    assert "each day over 65. The" in draw(page)[0]


def test_a_paragraph_that_opens_with_a_symbol_resumes_no_earlier_sentence():
    page = [*column(50, 100, FULL, FULL), (50, 170, "Results", BOLD), *prose(200)]
    page += column(50, 350, "p = 0.03 was found for the hats of all the gnomes that", "were weighed.")
    assert "no more.\n\np = 0.03" in draw(page)[0]


def test_an_en_dash_for_a_minus_stays_with_its_number():
    def dashed(document):
        document[0].insert_htmlbox(
            (50, 200, 500, 300), "The mean change in weight was –<br>0.5 kg in all of the gnomes."
        )

    assert "was –0.5 kg" in draw([], change=dashed)[0]


def test_chinese_gains_no_spaces_at_line_ends():
    lines = ["本研究共纳入患者随机分为治疗组和对照组采用", "SPSS软件进行统计学分析治疗组的死亡率低", "于对照组。"]
    page = [(50, 200 + 14 * i, line, {"fontname": "china-s"}) for i, line in enumerate(lines)]
    assert draw(page)[0] == "".join(lines) + "\n"


@pytest.mark.parametrize(("x", "step"), [(40, 5), (560, 1), (560, 5)])
def test_line_numbers_go_from_either_margin(x, step):
    def numbered(first):
        numbers = [(x, 200 + 18 * n, str(first + n)) for n in range(20) if (first + n) % step == 0]
        return [(70, 200 + 18 * n, WIDE) for n in range(20)] + numbers

    assert draw(numbered(1), numbered(21))[0].split() == WIDE.split() * 40


def test_the_numbers_of_a_reference_list_stay():
    def listed(first):
        entries = [[(40, 150 + 24 * n, str(first + n)), *column(70, 150 + 24 * n, WIDE, WIDE)] for n in range(15)]
        return [item for entry in entries for item in entry]

    assert [word for word in draw(listed(1), listed(16))[0].split() if word.isdigit()] == [str(n) for n in range(1, 31)]


def test_a_head_and_a_page_number_beside_the_text_go():
    def page(n):
        words = ["First", "Second", "Third"][n]
        return [*column(50, 50, f"{words} {FULL}", FULL, "no more."), (450, 50, "Gnome et al."), (560, 50, str(n + 71))]

    markdown, conversion = draw(*map(page, range(3)))
    assert ("Gnome et" in markdown, "72" in markdown, markdown.count(FULL)) == (False, False, 6)
    assert conversion.page_map.labels == ["71", "72", "73"]


def test_the_only_odd_head_of_a_short_paper_goes():
    heads = [[], [(50, 40, "12 Gnome et al.")], [(400, 40, "Hat Weekly 13")], [(50, 40, "14 Gnome et al.")]]
    assert "Weekly" not in draw(*(head + prose(200) for head in heads))[0]


def test_an_unnumbered_supplement_gets_no_label():
    pages = [[*prose(200), (300, 800, str(n))] for n in (271, 272, 273)]
    assert draw(*pages, prose(200))[1].page_map.labels == ["271", "272", "273", None]


@pytest.mark.parametrize(
    ("heading", "subheading"), [("METHODS", "Search strategy"), ("2. Hats and caps of gnomes", "2.1. Red hats")]
)
def test_a_heading_is_not_fused_with_its_subheading(heading, subheading):
    page = [TITLE, *prose(150), (50, 300, heading, BOLD), (50, 312, subheading, BOLD), *prose(324)]
    assert headings(page)[1:] == [f"## {heading}", f"### {subheading}"]


def test_authors_and_equations_are_no_headings():
    authors = [
        (50, 130, "Ann Gnome, Bob Troll", BOLD),
        (50, 160, "Department of Hats, University of the Lower Garden, Gnomeland"),
    ]
    page = [TITLE, *authors, (50, 200, "Methods", BOLD), *prose(220), (90, 320, "weight = mass", ITALIC), *prose(350)]
    assert headings(page)[1:] == ["## Methods"]


def test_no_level_is_skipped():
    page = [TITLE, (50, 200, "Methods", BOLD | {"fontsize": 12}), (50, 225, "Weighing", ITALIC), *prose(245)]
    page += [(50, 400, "Funding", BOLD), *prose(420)]
    assert headings(page)[1:] == ["## Methods", "### Weighing", "### Funding"]


def test_front_matter_that_is_drawn_last_comes_first():
    page = [(50, 500, "Introduction", BOLD), *prose(520), TITLE, (50, 200, "Abstract", BOLD), *prose(220)]
    assert headings(page) == [f"# {TITLE[2]}", "## Abstract", "## Introduction"]


@pytest.mark.parametrize(
    "entry",
    ["[{n}] A. B. Gnome, C. Troll, Hat Res. 201{n}, 7, 43.", "{n}. Gnome AB, Troll C. Hats. Hat Res 201{n};7:43."],
)
def test_a_reference_list_without_a_heading_is_known(entry):
    entries = [(50, 400 + 20 * n, entry.format(n=n)) for n in range(1, 7)]
    markdown = draw([(50, 200, "Discussion", BOLD), *prose(220), *entries, (50, 700, "Received in May.")])[0]
    found = [Outline(markdown).in_references(markdown.index(word)) for word in ("no more", "2011", "2016", "Received")]
    assert found == [False, True, True, False]


def test_back_matter_under_the_references_is_not_part_of_them():
    markdown = "## References\n\nGnome 2011.\n\n### Supporting information\n\nMore hats.\n"
    assert [Outline(markdown).in_references(markdown.index(word)) for word in ("Gnome", "More")] == [True, False]
