"""Text that is struck out, underlined, drawn twice, or drawn into its line at another time."""

import random
from itertools import pairwise

import pytest

from drawing import FULL, after, column, draw

PROSE = column(72, 100, FULL, FULL, "the results were written down.")
RED = (1, 0, 0)


def with_strokes(sentence, *parts, rise=3, filled=False, rotate=0, overshoot=0):
    """The last paragraph and the signals of a page with a line drawn along these parts of the sentence."""

    def paint(document):
        page = document[0]
        for part in parts:
            start = after(0, sentence[: sentence.index(part)]) - overshoot
            end = after(start, part) + 2 * overshoot
            ends = [(72 + start, 400 - rise), (72 + end, 400 - rise)]
            if rotate:
                ends = [(72 - rise, 400 - end), (72 - rise, 400 - start)]
            if filled:
                page.draw_rect((*ends[0], ends[1][0], ends[1][1] + 0.5), fill=RED, color=None)
            else:
                page.draw_line(*ends, color=RED, width=0.6)

    markdown, record = draw([*PROSE, (72, 400, sentence, {"rotate": rotate})], change=paint)
    return markdown.strip().split("\n\n")[-1], record.quality.signals


@pytest.mark.parametrize("options", [{}, {"filled": True}, {"rotate": 90}])
@pytest.mark.parametrize(
    ("sentence", "parts", "written"),
    [
        ("We enrolled 4852 patients.", ["48"], "We enrolled ~~48~~ 52 patients."),
        ("We enrolled 5248 patients.", ["48"], "We enrolled 52 ~~48~~ patients."),
        ("The ratio was 0.5098 in all.", ["50"], "The ratio was 0.98 ~~50~~ in all."),
        ("Pain did not fall at all.", ["not ", "at all"], "Pain did ~~not~~ fall ~~at all~~ ."),
        ("Pain fell by half.", ["Pain fell by half."], "~~Pain fell by half.~~"),
    ],
)
def test_struck_text_is_marked_and_kept_apart(sentence, parts, written, options):
    assert with_strokes(sentence, *parts, **options) == (written, ["struck_text"])


def test_a_stroke_that_is_drawn_to_scale_strikes_too():
    def paint(document):
        last = document[0].get_contents()[-1]
        left = 10 * after(72, "Pain did ")
        stroke = f"q 0.1 0 0 0.1 0 0 cm 7 w {left} 4450 m {left + 10 * after(0, 'not')} 4450 l S Q"
        document.update_stream(last, document.xref_stream(last) + stroke.encode())

    assert "Pain did ~~not~~ fall." in draw([*PROSE, (72, 400, "Pain did not fall.")], change=paint)[0]


def test_a_struck_passage_is_one_piece_with_its_italics_and_exponents():
    def paint(document):
        document[0].draw_line((72, 397), (after(72, "Up to 106 in vitro") - 2, 397))

    items = [
        (72, 400, "Up to 10"),
        (after(72, "Up to 10"), 396, "6", {"fontsize": 7}),
        (after(72, "Up to 106 ") - 2, 400, "in vitro", {"fontname": "tiit"}),
    ]
    assert draw(PROSE + items, change=paint)[0].endswith("~~Up to 10<sup>6</sup> in vitro~~\n")


def test_a_stroke_by_hand_may_overshoot_its_words():
    assert with_strokes("Pain did not fall.", "not", overshoot=1)[0] == "Pain did ~~not~~ fall."


def test_a_stroke_over_a_sentence_may_run_on():
    assert with_strokes(FULL, FULL, overshoot=30)[0] == f"~~{FULL}~~"


def over_48(paint):
    """The text of a tracked number, over whose first two digits `paint(page, left, right)` has drawn."""
    left = after(72, "We had ")
    return draw([*PROSE, (72, 400, "We had 4852 gnomes.")], change=lambda pdf: paint(pdf[0], left, after(left, "48")))[
        0
    ]


@pytest.mark.parametrize(
    "paint",
    [
        lambda page, left, right: page.draw_line((left, 400), (right, 393)),
        lambda page, left, right: page.draw_line((left, 397.5), (right, 396.5)),
        lambda page, left, right: page.draw_bezier((left, 397), (left + 3, 395), (right - 3, 399), (right, 397)),
        lambda page, left, _: [
            page.draw_rect((left + step, 396.6, left + step + 1, 397.4), fill=(0, 0, 0), color=None)
            for step in (0, 1.8, 3.6, 5.4, 7.2, 9)
        ],
    ],
)
def test_a_stroke_may_slope_curve_or_be_dotted(paint):
    assert "We had ~~48~~ 52 gnomes." in over_48(paint)


def test_the_bar_of_a_fraction_strikes_nothing():
    left = after(72, "It was ")
    halves = [(left, 396, "12", {"fontsize": 7}), (left, 403.5, "25", {"fontsize": 7})]
    items = [*PROSE, (72, 400, "It was "), *halves, (left + 8, 400, " of all the gnomes.")]
    assert "~~" not in draw(items, change=lambda pdf: pdf[0].draw_line((left, 397.5), (left + 7, 397.5)))[0]


def test_a_ring_around_a_number_strikes_nothing():
    assert "We had 4852 gnomes." in over_48(lambda page, left, right: page.draw_oval((left, 390.5, right, 402)))


def test_a_tracked_insertion_of_a_sign_is_that_sign():
    left = after(72, "P was ")
    right = after(left, "<")
    items = [(72, 400, "P was "), (left, 400, "<", {"color": RED}), (right, 400, "0.05 in all.")]
    markdown, _ = draw(PROSE + items, change=lambda pdf: pdf[0].draw_line((left, 401), (right, 401), color=RED))
    assert "P was <0.05 in all." in markdown


def test_a_number_that_is_printed_on_another_stays_whole():
    markdown, _ = draw([*PROSE, (72, 400, "The ratio was 0.50 in all."), (after(72, "The ratio was "), 400, "0.98")])
    assert ("0.50" in markdown, "0.98" in markdown) == (True, True)


@pytest.mark.parametrize("options", [{"overshoot": 40}, {"rise": -1.5}, {"rise": 8.5}])
def test_a_rule_or_an_underline_strikes_nothing(options):
    assert with_strokes("Pain fell by half.", "Pain fell by half.", **options) == ("Pain fell by half.", [])


def test_a_bar_of_a_chart_that_crosses_a_number_strikes_nothing():
    assert with_strokes("Mean 123456 g", "34", overshoot=2) == ("Mean 123456 g", [])


def test_a_papers_own_tildes_strike_nothing():
    assert with_strokes("It was ~~about~~ half.")[0] == r"It was ~\~about~\~ half."


@pytest.mark.parametrize(
    ("sentence", "part", "written"),
    [
        ("Adults aged >65 years", ">", "Adults aged ≥65 years"),
        ("A score < 7 was mild", "< ", "A score ≤ 7 was mild"),
        ("It was 4.2 + 0.3 on average", "+", "It was 4.2 ± 0.3 on average"),
        ("Adults aged >65 years", ">65", "Adults aged >65 years"),
        ("Adults aged >65 years", "6", "Adults aged >65 years"),
    ],
)
def test_an_underlined_sign_is_the_sign_that_it_shows(sentence, part, written):
    assert with_strokes(sentence, part, rise=-1) == (written, [])


def test_a_decimal_point_that_is_drawn_as_a_path_is_read():
    def paint(document):
        document[0].draw_circle((after(72, "It fell (p = 0") + 1.25, 399.5), 0.55, fill=(0, 0, 0), color=None)

    items = [(72, 400, "It fell (p = 0"), (after(72, "It fell (p = 0."), 400, "088) in all.")]
    assert "It fell (p = 0.088) in all." in draw(PROSE + items, change=paint)[0]


def test_faked_bold_never_doubles_anything():
    chance = random.Random(2)
    words = ["Participants ", "analysed: ", "248", " ", "of ", "1100", ", ", "all ", "well."]
    for _ in range(40):
        cuts = sorted({0, len(words), *chance.sample(range(len(words)), chance.randrange(6))})
        shift = chance.choice([0, 0.1, 0.24, 0.5])
        offsets = [(0, 0), (shift, 0), (0, shift), (shift, shift)][: chance.choice([2, 3, 4])]
        items = [
            (after(72, "".join(words[:start])) + dx, 300 + dy, "".join(words[start:end]))
            for start, end in pairwise(cuts)
            for dx, dy in offsets
        ]
        assert draw(PROSE + items)[0].endswith("\n\nParticipants analysed: 248 of 1100, all well.\n"), items


def test_a_paragraph_that_is_drawn_twice_is_read_once():
    assert draw(PROSE + [(x + 0.3, y, text) for x, y, text in PROSE])[0] == draw(PROSE)[0]


@pytest.mark.parametrize("inserts_first", [False, True])
@pytest.mark.parametrize(
    "parts",
    [
        ["The sleep score fell by ", "0.73", " points in the group that drank tea"],
        ["The sleep score fell in ", "7", " of the people who had drunk tea for ", "12", " weeks"],
        ["The sleep score fell by 0.", "7", "3 points in the group that drank tea"],
        ["The sleep score of those who drank tea each day fell by ", "0.73"],
        ["", "248", " people were weighed on the same scales each day"],
    ],
)
def test_numbers_that_are_drawn_apart_stand_in_their_line(parts, inserts_first):
    placed = [(after(72, "".join(parts[:i])), 112, part) for i, part in enumerate(parts)]
    words = [(72, 100, FULL), *placed[::2], (72, 124, FULL), (72, 136, "the results were written down.")]
    items = placed[1::2] + words if inserts_first else words + placed[1::2]
    assert f"{FULL} {''.join(parts)} {FULL}" in " ".join(draw(items)[0].split())


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (0, 1, 3, 2)])
def test_a_minus_that_is_drawn_late_joins_its_exponent(order):
    minus = after(72, "The flow was 5 mL min")
    small = {"fontsize": 6}
    items = [
        (72, 300, "The flow was 5 mL min"),
        (minus + 2, 296.5, "1", small),
        (minus + 5, 300, " in both of the groups."),
        (minus, 296.5, "-", small),
    ]
    assert "5 mL min<sup>-1</sup> in both of the groups." in draw(PROSE + [items[i] for i in order])[0]


def test_a_row_of_dots_under_a_line_takes_none_of_its_spaces():
    dots = (72, 304, ". " * 60, {"fontsize": 4})
    assert FULL in draw([(72, 300, FULL), dots])[0]


def test_close_columns_are_not_woven_together():
    left = column(72, 100, FULL, FULL, FULL, "the results were written down.")
    right = column(
        after(72, FULL) + 3, 100, "Elves were measured with a tape each week, and", "none of them had grown."
    )
    assert " ".join(draw(left + right)[0].split()) == " ".join(text for _, _, text in left + right)
