"""Hyphens, signs and Korean words at the end of a line."""

import pytest

from drawing import FULL, column, draw
from zotero_fulltext.extract.hyphenation import Joiner

KOREAN = {"fontname": "korea"}


def joined(*lines, paper=()):
    return Joiner([*lines, *paper]).join(list(lines))


@pytest.mark.parametrize(
    ("first", "second", "whole"),
    [
        ("the one-", "factor-at-a-time way", "the one-factor-at-a-time way"),
        ("seen face-", "to-face", "seen face-to-face"),
        ("a placebo-", "controlled trial", "a placebo-controlled trial"),
        ("a well-", "known test", "a well-known test"),
        ("a two-", "sided test", "a two-sided test"),
        ("an anti-", "inflammatory", "an anti-inflammatory"),
        ("by ICH-", "GCP", "by ICH-GCP"),
        ("it was un-", "controlled", "it was uncontrolled"),
        ("a placebo-con-", "trolled trial", "a placebo-controlled trial"),
        ("done system-", "atically", "done systematically"),
        ("a high-", "er dose", "a higher dose"),
        ("https://example.org/fact-", "sheets", "https://example.org/fact-sheets"),
        ("doi:10.1000.10/abc.", "def", "doi:10.1000.10/abc.def"),
        ("~~were ran-~~", "~~domised~~", "~~were ran-~~ ~~domised~~"),
    ],
)
def test_a_hyphen_stays_only_in_a_compound(first, second, whole):
    assert joined(first, second, paper=["each factor of the system", "face masks"]) == whole


def test_a_word_that_is_broken_twice_is_no_compound():
    assert joined("the inci-", "dence and inci-", "dence") == "the incidence and incidence"


def test_a_paper_that_breaks_no_words_keeps_every_hyphen():
    paper = ["trade-", "off, hands-", "on, lone-", "pair, close-", "out, eco-", "anger, mid-", "year"]
    assert joined("a co-", "design", paper=paper) == "a co-design"


def test_a_soft_hyphen_is_a_true_one_where_the_paper_spells_it_so():
    assert joined("at follow\xad", "up, ran\xad", "domised", paper=["follow-up"]) == "at follow-up, randomised"


@pytest.mark.parametrize(
    ("first", "second", "whole"),
    [
        ("the slope −", "0.42", "the slope −0.42"),
        ("r = –", ".42", "r = –.42"),
        ("[ -", "3, 4]", "[ -3, 4]"),
        ("in weight -", "0.42 kg", "in weight -0.42 kg"),
        ("-", "0.42", "-0.42"),
        ("−", "12", "−12"),
        ("(p = 0.", "03)", "(p = 0.03)"),
        ("–", "0.42", "– 0.42"),
        ("three groups –", "12 in each", "three groups – 12 in each"),
        ("from 0.2 −", "0.4", "from 0.2 − 0.4"),
        ("with n −", "1 degrees", "with n − 1 degrees"),
        ("the score was 0.", "25 patients", "the score was 0. 25 patients"),
    ],
)
def test_a_dash_is_a_sign_only_where_a_value_is_due(first, second, whole):
    assert joined(first, second) == whole


@pytest.mark.parametrize(("end", "whole"), [("-", "weight -0.42"), ("- ", "weight - 0.42")])
def test_a_space_that_is_drawn_after_a_dash_makes_it_a_pause(end, whole):
    assert whole in draw(column(72, 200, f"{FULL} weight {end}", f"0.42 {FULL}"))[0]


def test_a_dash_that_the_paper_uses_for_pauses_is_one():
    assert joined("in group one –", "0.42", paper=["in group two – 0.51"]) == "in group one – 0.42"


def test_a_cell_that_wraps_after_its_sign_keeps_it():
    rows = [("Group", "Change", "Dose"), *((f"Gnome {name}", "0.31", "12") for name in "ABC")]
    items = [(72 + 100 * c, 200 + 26 * r, cell) for r, row in enumerate(rows) for c, cell in enumerate(row)]
    items += [(72, 304, "Gnome D"), (172, 304, "-"), (172, 315, "0.42"), (272, 304, "12")]
    items += [(72, 340, "Gnome E"), (172, 340, "-"), (272, 340, "0.5")]
    markdown, _ = draw([(72, 180, "Table 1. Changes"), *items])
    assert "| Gnome D | -0.42 | 12 |\n| Gnome E | - | 0.5 |" in markdown


def korean(*lines):
    return draw([(60, 100 + 16 * i, line, KOREAN) for i, line in enumerate(lines)])[0]


def test_a_korean_line_without_a_space_at_its_end_goes_on_where_others_have_one():
    text = korean(
        "연구진은 노인을 두 집단으로 나누고 매일 저녁 ",
        "같은 시각에 차를 마시게 한 다음에 혈중 멜라",
        "토닌 농도를 측정하였다. 연구 대상자는 모두 24",
        "8명이었다.",
    )
    assert "저녁 같은" in text
    assert "멜라토닌" in text
    assert "248명" in text


def test_korean_lines_that_never_carry_a_space_are_judged_by_their_words():
    text = korean(
        "불면증이 있는 노인을 두 집단으로 나누고 차를",
        "같은 시각에 마시게 한 다음 각 집단에서 불면",
        "증이 얼마나 줄었는지 열두 주 동안 매일 측정",
        "하였다.",
    )
    assert all(words in text for words in ("차를 같은", "에서 불면증이", "측정하였다"))


def test_korean_that_is_wrapped_between_words_keeps_its_spaces():
    lines = (
        "연구진은 노인을 두 집단으로 나누고 매일 저녁",
        "같은 시각에 차를 마시게 한 다음 이들의 수면",
        "시간을 재었다.",
    )
    assert korean(*lines).strip() == " ".join(lines)


def test_a_half_is_no_word_for_standing_after_a_footnote():
    joiner = Joiner(["as we like", "the like-", "A footnote.", "lihood of it"])
    assert joiner.ending("the like-", "lihood of it") == "the like"
