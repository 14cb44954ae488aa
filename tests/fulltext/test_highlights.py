"""Where a stretch of the Markdown stands on its page."""

import re

import pymupdf
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drawing import FULL, after, column, drawn
from zotero_fulltext.extract.fast import convert
from zotero_fulltext.page_images.highlights import Finder
from zotero_fulltext.text.store import LineBox, line_boxes

LEFT = 50
BASELINE = 100


def line_of(*pieces):
    """Each piece is a text and its options, and follows the one before."""
    items = []
    x = LEFT
    for text, options in pieces:
        items.append((x, BASELINE, text, options))
        x = after(x, text)
    return items, x


def highlight(items, right, markdown, words):
    """The left and right end of the highlight of some words, where one drawn line has this Markdown."""
    box = LineBox(0, len(markdown), 1, 0, LEFT, BASELINE - 8, right, BASELINE + 2)
    start = markdown.rindex(words)
    with pymupdf.open(stream=drawn(items)) as document:
        (rectangle,) = Finder(document, markdown, [box]).rectangles(start, start + len(words))
    return pytest.approx((rectangle.x0, rectangle.x1), abs=0.5)


@pytest.fixture(scope="module")
def marked_up():
    opening = "The count was 10"
    raised = (after(LEFT, opening), BASELINE - 4, "12", {"fontsize": 6})
    rest = (after(LEFT, opening) + 7, BASELINE, " cells | dish in all of the gardens")
    page = [(LEFT, BASELINE, opening), raised, rest, *column(LEFT, BASELINE + 12, FULL, FULL, "then left.")]
    pdf = drawn(page)
    markdown, _, boxes, _ = convert(pdf)
    assert "10<sup>12</sup> cells" in markdown
    with pymupdf.open(stream=pdf) as document:
        yield markdown, Finder(document, markdown, line_boxes(boxes))


@given(st.data())
def test_any_span_lies_within_the_highlight_of_a_longer_one(marked_up, data):
    markdown, finder = marked_up
    offsets = st.integers(0, markdown.index(" cells") + 4) | st.integers(0, len(markdown))
    outer_start, start, end, outer_end = sorted(data.draw(st.lists(offsets, min_size=4, max_size=4)))
    inner = finder.rectangles(start, end)
    outer = finder.rectangles(outer_start, outer_end)
    printed = re.sub("</?sup>", lambda tag: " " * len(tag[0]), markdown)[start:end].strip()
    assert bool(inner) == bool(printed)
    for part in inner:
        assert part.x0 < part.x1
        assert any(part.y0 == whole.y0 and whole.x0 - 0.5 <= part.x0 and part.x1 <= whole.x1 + 0.5 for whole in outer)


def test_a_span_that_starts_inside_a_tag_marks_the_raised_text(marked_up):
    markdown, finder = marked_up
    tag = markdown.index("<sup>")
    assert finder.rectangles(tag + 2, tag + 9) == finder.rectangles(tag + 5, tag + 7) != []


@pytest.mark.parametrize(("words", "before"), [("48", "we had "), ("52", "we had 48 "), ("~~48~~", "we had ")])
def test_the_marks_of_struck_text_take_no_room(words, before):
    items, right = line_of(("we had 48 52 gnomes", {}))
    left = after(LEFT, before)
    assert highlight(items, right, "we had ~~48~~ 52 gnomes", words) == (left, after(left, "48"))


@pytest.mark.parametrize("hidden", [{"color": (1, 1, 1)}, {"render_mode": 3}, {"fill_opacity": 0}])
@pytest.mark.parametrize("is_hidden_first", [True, False])
def test_hidden_text_that_says_the_same_is_not_marked(hidden, is_hidden_first):
    twins = [("0.98 ", hidden), ("0.98 ", {})]
    items, right = line_of(("The ratio was ", {}), *(twins if is_hidden_first else twins[::-1]), ("in all", {}))
    left = after(LEFT, "The ratio was 0.98 " if is_hidden_first else "The ratio was ")
    assert highlight(items, right, "The ratio was 0.98 in all", "0.98") == (left, after(left, "0.98"))


def test_a_line_that_was_drawn_over_another_is_marked_by_its_own_letters():
    shown = "With tea the score fell by 1.5 points"
    items = [(LEFT, BASELINE, "1.5 points was the fall with tea"), (LEFT, BASELINE, shown)]
    left = after(LEFT, "With tea the score fell by ")
    assert highlight(items, after(LEFT, shown), shown, "1.5") == (left, after(left, "1.5"))
