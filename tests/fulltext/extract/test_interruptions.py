"""A sentence stays whole past what interrupts it, even if that is set in the sentence's own type."""

import pytest

from drawing import FULL, column, draw

START = column(50, 600, FULL, FULL, FULL)
REST = column(50, 400, "nobody complained of the scales on any of the days or", "of the hats.")
WHOLE = f"{FULL} nobody complained"


def table(top=120, name="Tea"):
    rows = [("Group", "Before", "After"), (name, "1.5", "1.7"), (f"No {name}", "1.4", "1.6")]
    return [(50 + 100 * j, top + 12 * i, cell) for i, row in enumerate(rows) for j, cell in enumerate(row)]


@pytest.mark.parametrize("stop", [".", ""])
def test_past_a_tables_note(stop):
    note = (50, 157, f"Values are the means of all the gnomes in each group{stop}")
    assert WHOLE in draw(START, [*table(), note, *REST])[0]


def test_past_a_footnote():
    footnote = [(50, 696, "1", {"fontsize": 7}), *column(53.5, 700, FULL, "no more.")]
    assert WHOLE in draw(START + footnote, REST)[0]


def test_past_a_caption_without_a_full_stop():
    assert WHOLE in draw(START, column(50, 200, f"Figure 1. {FULL}", "their hats") + REST)[0]


def test_past_many_pages_of_tables():
    assert WHOLE in draw(START, *(table(300, name) for name in "ABCDEFGH"), REST)[0]


def test_past_a_running_head_close_over_the_text():
    words = ["first", "second", "third"]
    pages = [[(50, 60, "Tea and sleep in older gnomes"), *column(50, 72, f"{word} {FULL}", FULL)] for word in words]
    assert f"{FULL} second {FULL}" in draw(*pages)[0]
