"""The places of a page's characters and words are those of the text that it shows."""

import pymupdf
import pytest

from drawing import FULL, after, column, draw, drawn
from zotero_fulltext.extract.placed_line import characters_near
from zotero_fulltext.extract.reader import read_page

PROSE = column(72, 100, FULL, FULL, "the results were written down.")
SHOWN = (72, 300, "We gave 5 mg")
SHORT_AND_LONG = pytest.mark.parametrize("blank_pages", [0, 100], ids=["a paper", "a book"])


def placed(items, blank_pages):
    """The words of a page, and the characters along its first line."""
    with pymupdf.open(stream=drawn(items, *[[]] * blank_pages)) as document:
        page = read_page(document[0], 1)
        (characters,) = characters_near(page.lines[:1], page.places)
        return page.artwork.words, characters


@SHORT_AND_LONG
@pytest.mark.parametrize(
    "other",
    [[], [(72, 300, "It was 50 kg", {"render_mode": 3})], [(72.3, 300, SHOWN[2])]],
    ids=["alone", "over hidden text", "drawn twice"],
)
def test_each_shown_character_has_its_place_once(other, blank_pages):
    words, characters = placed([SHOWN, *PROSE, *other], blank_pages)
    on_line = [word for word in words if word.box.y0 < 300 < word.box.y1]
    assert [word.text for word in on_line] == SHOWN[2].split()
    assert on_line[2].box.x0 == pytest.approx(after(72, "We gave "), abs=0.01)
    assert "".join(character.text for character in characters) == SHOWN[2]
    assert characters[-1].x1 == pytest.approx(after(72, SHOWN[2]), abs=0.01)


def test_a_slanted_letter_is_as_wide_as_an_upright_one():
    slant = {"morph": (pymupdf.Point(72, 300), pymupdf.Matrix(1, 0, 0.25, 1, 0, 0))}
    _, characters = placed([(*SHOWN, slant)], 0)
    assert characters[0].x1 - characters[0].x0 == pytest.approx(after(0, "W"), abs=0.01)


def test_a_drawn_point_is_read_in_text_whose_actual_text_misleads():
    width = after(0, "We found p = 0")
    text = f"BT /tiro 10 Tf (We found p = 0) Tj {width + 2.6} 0 Td /Span <</ActualText (999)>> BDC (088) Tj EMC ET"

    def change(document):
        xref = document[0].get_contents()[-1]
        added = f" q 1 0 0 1 72 500 cm {text} {width + 0.8} 0 1 1 re f Q"
        document.update_stream(xref, document.xref_stream(xref) + added.encode())

    assert "We found p = 0.088" in draw(PROSE, change=change)[0]


@pytest.mark.parametrize(("covered", "read"), [("", "It weighed 25"), ("5", "It weighed 2")])
def test_a_shape_at_the_end_of_a_line_hides_only_what_it_covers(covered, read):
    def change(document):
        left = after(72, "It weighed 25".removesuffix(covered)) - 0.1
        document[0].draw_rect((left, 288, left + 30, 304), fill=(0.6, 0.8, 0.2), color=None)

    assert draw([*PROSE, (72, 300, "It weighed 25")], change=change)[0].strip().endswith(read)
