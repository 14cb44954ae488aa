"""Spaces that a PDF has lost or invented, and signs that it builds from two glyphs."""

import pymupdf
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drawing import FULL, after, draw
from zotero_fulltext.extract.characters import escaped_tildes, tidy
from zotero_fulltext.extract.parted_numbers import with_whole_numbers


def spaced(*pieces, y=200):
    """Set texts one after another. A number is a gap, in points."""
    x = 72
    items = []
    for piece in pieces:
        if isinstance(piece, str):
            items.append((x, y, piece))
            x = after(x, piece)
        else:
            x += piece
    return items


def tracked(text, gap=2.5):
    return [piece for character in text for piece in (character, gap)][:-1]


def text_of(items):
    return draw(items)[0].strip().removeprefix("## ").removeprefix("# ")


def test_a_papers_own_tildes_never_stand_together():
    assert escaped_tildes("~5, ~~6 and ~~~7") == r"~5, ~\~6 and ~\~\~7"


@pytest.mark.parametrize("gap", [1.7, 2.5, 4])
@pytest.mark.parametrize("words", ["p = 0.05", "n = 120", "very much larger"])
def test_letter_spacing_within_a_line_is_closed(words, gap):
    assert text_of(spaced("It was ", *tracked(words, gap), " in all.")) == f"It was {words} in all."


@pytest.mark.parametrize("words", ["RESULTS", "KEYWORDS", "ORIGINAL ARTICLE"])
def test_a_letter_spaced_heading_is_closed(words):
    assert text_of(spaced(*tracked(words))) == words


def test_typed_spaces_are_closed_only_in_a_known_word():
    assert text_of(spaced("R E S U L T S")) == "RESULTS"
    assert text_of(spaced("The order was B A D E in all.")) == "The order was B A D E in all."


@pytest.mark.parametrize(
    "pieces",
    [
        tracked("ABCDEF", 4),
        tracked("GATTACA", 3),
        ["The points were ", *tracked("12345", 4), " in all."],
        ["so", 3, "n", 3, "=", 3, "1", 3, "2", 3, "times", 3, "over"],
        ["It was n = 1 2 times."],
    ],
)
def test_labels_and_separate_numbers_stay_apart(pieces):
    assert text_of(spaced(*pieces)) == " ".join(piece.strip() for piece in pieces if isinstance(piece, str))


@pytest.mark.parametrize(("gap", "number"), [(1.7, "0.05"), (2.5, "0.0 5")])
def test_a_gap_narrower_than_a_space_does_not_split_a_number(gap, number):
    assert text_of(spaced("It was so (p = 0.0", gap, "5) in all.")) == f"It was so (p = {number}) in all."


@pytest.mark.parametrize(("gap", "quantity"), [(1.1, "5 mg"), (0, "5mg"), (0.3, "5mg")])
def test_a_thin_space_before_a_unit_is_kept(gap, quantity):
    assert text_of(spaced("The dose was 5", gap, "mg a day.")) == f"The dose was {quantity} a day."


def test_a_thin_space_between_units_is_kept():
    items = spaced("The flow was 5 mL", 1, "min")
    power = (after(items[-1][0], "min"), 196, "-1", {"fontsize": 7})
    assert text_of([*items, power]) == "The flow was 5 mL min<sup>-1</sup>"


@pytest.mark.parametrize(
    ("first", "second", "drop", "sign"),
    [
        (">", "_", 0, "≥"),
        ("_", "<", 0, "≤"),
        ("<", "-", 3, "≤"),
        ("<", "=", 4, "≤"),
        ("+", "_", 0, "±"),
        ("/", "=", 0, "≠"),
        ("=", "/", 0, "≠"),
    ],
)
def test_two_glyphs_over_each_other_are_one_sign(first, second, drop, sign):
    x = after(72, "Their age was ")
    items = [(72, 200, f"Their age was {first}"), (x, 200 + drop, second), (x + 8.5, 200, "65 in all.")]
    assert text_of(items) == f"Their age was {sign} 65 in all."


@pytest.mark.parametrize("rotate", [90, 180, 270])
def test_a_built_sign_is_read_in_turned_text(rotate):
    x = after(0, "Their age was ")
    pieces = [(0, "Their age was >"), (x, "_"), (x + 8.5, "65 in all.")]
    items = []
    for offset, text in pieces:
        place = pymupdf.Point(offset, 0) * pymupdf.Matrix(-rotate) + (300, 400)
        items.append((*place, text, {"rotate": rotate}))
    assert text_of(items) == "Their age was ≥ 65 in all."


@pytest.mark.parametrize("text", ["A score <-2 or >= 3 was rare.", "It was 5 +/- 2, or >/= 4, in a_>b."])
def test_two_signs_side_by_side_stay_two(text):
    assert text_of(spaced(text)) == text


def test_the_stroke_of_a_negated_relation_goes_on_the_relation():
    assert tidy("a\u0338 = b<sub>1</sub>\u0338= 3") == "a ≠ b<sub>1</sub>≠ 3"


@pytest.mark.parametrize(
    ("parted", "whole"),
    [
        ("was − 0.42 (− 0.9 to – 0.1)", "was −0.42 (−0.9 to –0.1)"),
        ("r = - .42, stored at −\u200980", "r = -.42, stored at −80"),
        ("− 0.89 (− 1.5–− 0.2)<sup>abc</sup>", "−0.89 (−1.5–−0.2)<sup>abc</sup>"),
        ("cm<sup>− 1</sup>", "cm<sup>−1</sup>"),
        ("weight − 1.5 kg", "weight −1.5 kg"),
        ("0. 8879", "0.8879"),
        ("F = 12 . 54, p = 0 . 03", "F = 12.54, p = 0.03"),
        ("(p = 0. 03) and 0 .005%", "(p = 0.03) and 0.005%"),
        ("下降了０． ７３分，为0. 5", "下降了０．７３分，为0.5"),
    ],
)
def test_a_number_is_joined_to_its_sign_and_its_decimals(parted, whole):
    assert with_whole_numbers(parted, "") == whole


@pytest.mark.parametrize(
    "text",
    [
        "29.84 − 37.61, 12% - 15% and (0.5 – 0.9)",
        "y = 2.1 log dose − 2.86, n − 1 and C<sub>max</sub> − 0.5",
        "− 5 patients withdrew",
        "Age – 0.42 – 12",
        "three groups – 12 in each",
        "HER2− 45.5% and 5 +/− 2.5",
        "The lowest score was 0. 25 patients had it, in 2019. 14 did not.",
        "0 .2 .4 .6",
        "as in Table 2 . 25 had it",
        "表1. 30例患者，见文献 2010. 35",
    ],
)
def test_a_range_a_subtraction_a_bullet_or_a_full_stop_stays(text):
    assert with_whole_numbers(text, "") == text


def test_a_dash_that_begins_a_line_is_judged_by_the_line_before():
    lines = [f"{FULL} was", f"- 0.42 {FULL} 0.3", f"- 0.9 {FULL}"]
    text = draw([(72, 200 + 12 * i, line) for i, line in enumerate(lines)])[0]
    assert "was -0.42" in text
    assert "- 0.9" in text


@given(st.text("01 .−-–(=was", max_size=25))
def test_joining_numbers_removes_only_spaces(text):
    assert with_whole_numbers(text, "").replace(" ", "") == text.replace(" ", "")
