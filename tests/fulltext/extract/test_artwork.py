"""The rules that a page draws."""

import pymupdf
import pytest

from zotero_fulltext.extract.reader import read_page


def page_with(*strokes, text_turn=0):
    document = pymupdf.open()
    page = document.new_page()
    page.insert_text((200, 300), "Gnomes", rotate=90 * text_turn)
    for start, end in strokes:
        page.draw_line(start, end, width=0.4)
    return read_page(page, 1)


def rounded(rules):
    return [tuple(map(round, rule)) for rule in rules]


def test_pieces_that_touch_are_one_rule_and_those_that_stand_apart_are_two():
    page = page_with(
        ((150, 100), (200, 100)),
        ((100, 100), (150, 100)),
        ((205, 100), (260, 100)),
        ((100, 100), (100, 120)),
        ((100, 120), (100, 140)),
    )
    assert rounded(page.artwork.rules_for(0)) == [(100, 100, 200, 100), (205, 100, 260, 100), (100, 100, 100, 140)]


@pytest.mark.parametrize(("turn", "end"), [(0, (260, 300)), (1, (200, 240)), (2, (140, 300)), (3, (200, 360))])
def test_a_rule_along_a_turned_line_is_level_on_its_axes(turn, end):
    page = page_with(((200, 300), end), text_turn=turn)
    [line] = page.lines
    assert rounded(page.artwork.rules_for(line.turn)) == rounded([(line.x0, line.y, line.x0 + 60, line.y)])


@pytest.mark.parametrize(("thickness", "rules"), [(0.6, [(100, 100, 200, 100)]), (3, [])])
def test_a_thin_border_with_mitred_ends_is_a_rule(thickness, rules):
    page = pymupdf.open().new_page()
    corners = [(100, 100), (200, 100), (199, 100 + thickness), (101, 100 + thickness)]
    page.draw_polyline(corners, color=None, fill=(0, 0, 0), closePath=True)
    assert rounded(read_page(page, 1).artwork.rules_for(0)) == rules
