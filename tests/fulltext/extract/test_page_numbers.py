"""Page numbers of every form are learnt as labels, and taken out of the text."""

import random

import pytest

from drawing import FULL, column, draw
from zotero_fulltext.extract.page_numbers import PageNumber, page_numbers

TEXT = column(50, 200, FULL, FULL, "no more.")


def numbered(footers, **options):
    markdown, conversion = draw(*([*TEXT, (290, 800, footer)] for footer in footers), **options)
    return markdown.replace(FULL, "").replace("no more.", "").split(), conversion.page_map.labels


@pytest.mark.parametrize("form", ["{}", "- {} -", "Page {}", "{} Hat Weekly", "Hat Weekly {}"])
@pytest.mark.parametrize(
    "labels",
    [
        ["xii", "xiii", "xiv", "xv"],
        ["viii", "ix"],
        ["S-124", "S-125", "S-126"],
        ["S99", "S100", "S101"],
        ["e12", "e13", "e14"],
        ["124-3", "124-4", "124-5"],
        ["041101-1", "041101-2", "041101-3"],
        ["III-8", "III-9", "III-10"],
    ],
)
def test_a_page_number_is_a_label_and_no_text(form, labels):
    assert numbered(map(form.format, labels)) == ([], labels)


@pytest.mark.parametrize("front", [["ii"], ["ii", "iii"], ["IV", "V", "VI"]])
def test_front_matter_is_counted_apart(front):
    labels = [*front, *"1234567"]
    assert numbered(labels) == ([], labels)


def test_the_count_of_pages_is_no_part_of_the_number():
    assert numbered(["1-3", "2-3", "3-3"]) == ([], ["1", "2", "3"])


def test_the_printed_prefix_is_added_to_a_declared_number():
    declared = [{"startpage": 0, "style": "D", "firstpagenum": 7}]
    assert numbered(["S-7", "S-8"], labels=declared)[1] == ["S-7", "S-8"]


def test_letters_that_do_not_count_along_stay():
    assert numbered(["x", "v", "c"]) == (["x", "v", "c"], [None, None, None])


def test_a_heading_with_a_roman_number_stays():
    headings = ["Appendix I", "Appendix II", "Appendix III"]
    markdown, _ = draw(*([(50, 70, heading), *TEXT] for heading in headings))
    assert markdown.count("Appendix") == 3


@pytest.mark.parametrize("letters", ["AB", "BA", "Se", "eS"])
def test_the_first_of_two_series_fills_the_gaps(letters):
    first, second = letters
    footers = [f"{first}{n} {second}{n + 20}" for n in range(1, 5)]
    footers[1] = " "
    assert numbered(footers)[1] == [f"{first}{n}" for n in range(1, 5)]


def test_a_printed_number_is_read_back():
    chance = random.Random(1)
    forms = [("", "roman"), ("", "ROMAN"), ("", "arabic"), ("S-", "arabic"), ("e", "arabic"), ("12-", "arabic")]
    for _ in range(500):
        number = PageNumber(*chance.choice(forms), chance.randint(1, 399))
        assert page_numbers(str(number))[0] == number
