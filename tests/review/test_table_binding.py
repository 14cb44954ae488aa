"""Entered numbers are bound to the cells of a table by row, column and role. The tables are invented."""

import random
import time
from dataclasses import replace

import pytest

from citeproof.rules.binding.passages import bind
from citeproof.rules.effects import Effect
from citeproof.rules.entry import Arm, Entry
from citeproof.rules.quotes.match import Match, Quote, Source

COLUMNS = """Table 2. Outcomes

| Outcome | Wheatgrass juice (n = 50) | Placebo (n = 40) | Total (n = 90) | RR (95% CI) | p | aRR (95% CI) | p |
|---|---|---|---|---|---|---|---|
| Death from any cause | 6 (12) | 10 (25) | 16 (18) | 0.48 (0.19–1.21) | 0.12 | 0.52 (0.20–1.33) | 0.17 |
| Stroke | 4 (8) | 2 (5) | 6 (7) | 1.60 (0.31–8.30) | 0.58 | 1.55 (0.29–8.10) | 0.61 |
| Relapse | 9/45 (20) | 7/35 (20) | 16/80 (20) | 1.00 (0.41–2.42) | 0.99 | | |
| Weight (kg)<sup>a</sup> | 71.2 (9.1) | 74.5 (8.3) | 72.7 (8.8) | | | | |
| Weight change (kg)<sup>b</sup> | −2.1 (0.4) | 0.3 (0.5) | −1.0 (0.3) | | | | |
| Stay (days)<sup>c</sup> | 5 (3–8) | 7 (4–11) | 6 (3–9) | | | | |

Values are n (%) unless marked. <sup>a</sup>Mean (SD). <sup>b</sup>Mean (SE). <sup>c</sup>Median (IQR).
"""
ROWS = """| Scale | Group | n | Baseline | Week 12 | Week 24 | Change |
|---|---|---|---|---|---|---|
| Pain | WGJ | 31 | 6.1 ± 1.2 | 4.2 ± 1.4 | 3.3 ± 1.5 | −2.8 ± 1.1 |
| | Usual care | 29 | 6.0 ± 1.3 | 5.5 ± 1.6 | 5.1 ± 1.7 | −0.9 ± 1.0 |
| Fatigue | WGJ | 31 | 7.1 ± 2.2 | 6.2 ± 2.4 | 5.3 ± 2.5 | −1.8 ± 2.1 |
| | Usual care | 29 | 7.0 ± 2.3 | 6.5 ± 2.6 | 6.4 ± 2.7 | −0.6 ± 2.0 |

Data are mean ± SD.
"""
SPLIT = """| | Diet | | Diet + exercise | |
|---|---|---|---|---|
| | Mean | SD | Mean | SD |
| No. of patients | 21 | | 23 | |
| Pain | | | | |
| 3 months | 41.5 | 11.2 | 35.5 | 12.4 |
| 6 months | 39.5 | 10.2 | 30.5 | 13.4 |
| Sleep | | | | |
| 3 months | 61.5 | 14.2 | 65.5 | 15.4 |
"""
MODELS = """Table 3. Predictors of death (n = 412)

| Variable | OR | 95% CI | p | aOR | 95% CI | p |
|---|---|---|---|---|---|---|
| Smoking | 2.10 | 1.20–3.70 | 0.01 | 1.80 | 1.05–3.10 | 0.03 |
| Calcium (per 1 mmol/L) | 0.61 | 0.30–1.21 | 0.16 | 0.70 | 0.33–1.40 | 0.31 |
"""
CODED = """Table 1. Bayley scales

| | Group A | Group B |
|---|---|---|
| Age | 14 (2) | 15 (3) |
| Cognitive standardised score | 99.4 ± 12.2 | 101.7 ± 8.2 |
| Language standardised score | 97.2 ± 12.1 | 97.9 ± 11.5 |

Mean ± SD. Group A, iodine; Group B, selenium. There were 27 children in the iodine group and 26 in the selenium group.
"""
SHARES = """| | Tea (n=40) n | Tea (n=40) % | Milk (n=30) n | Milk (n=30) % | Control (n=50) n | Control (n=50) % |
| Rash | 4 | 10 | 9 | 30 | 11 | 22 |"""
VISITS = """| Mean ± SD | Yoga Pre-test | Yoga Post-test | Control Pre-test | Control Post-test |
| Anxiety | 45.2 ± 8.1 | 32.1 ± 7.2 | 44.9 ± 8.3 | 43.0 ± 7.9 |"""
STACKED = "| Mood, mean (SD) | Poverty | Neutral |\n|---|---|---|\n| Interested | 3.69 | 3.10 |\n| | (1.14) | (1.12) |"


def arms(first, second, names=("wheatgrass juice", "control")):
    return (Arm(names[0], "intervention", **first), Arm(names[1], "comparator", **second))


def result(outcome, first, second, names=("wheatgrass juice", "control"), **details):
    return Entry(outcome, Effect(), arms(first, second, names), **details)


def effect(outcome, measure, *numbers, **details):
    return Entry(outcome, Effect(None, measure, *numbers), **details)


def mean(value, sd, n=None):
    return {"mean": value, "sd": sd, "n": n}


def rows(text, first, last=None):
    """Return the quote of the lines from the one that has the first words to the one that has the last."""
    start = text.rfind("\n", 0, text.index(first)) + 1
    end = text.find("\n", text.index(last or first, start))
    return Match(text, [(start, end if end > 0 else len(text))])


def statuses(entry, *matches):
    verdicts = bind(entry, list(matches))
    return {verdicts[number][1].status if number in verdicts else "missing" for number in entry.numbers}


DEATH = rows(COLUMNS, "Death")
WEIGHT = rows(COLUMNS, "Weight (kg)", "Weight change")
PAIN = rows(ROWS, "Pain", "Usual care")
JUICE = {"events": 6, "n": 50}
PLACEBO = {"events": 10, "n": 40}
COGNITION = rows(CODED, "Cognitive")
MINERALS = ("iodine", "selenium")
RASH = rows(SHARES, "Rash")
DRINKS = ("tea", "placebo")
DIETS = ("diet and exercise", "diet alone")

RIGHT = {
    "count and share apart": (RASH, result("rash", {"events": 4, "n": 40}, {"events": 11, "percent": 22}, DRINKS)),
    "arms that a footnote explains": (COGNITION, result("cognition", mean(99.4, 12.2), mean(101.7, 8.2), MINERALS)),
    "counts, with n in the header": (DEATH, result("mortality", JUICE, PLACEBO)),
    "a composite of other rows": (DEATH, result("death or stroke", JUICE, PLACEBO)),
    "a comparator that denies the drug": (DEATH, result("death", JUICE, PLACEBO, ("WGJ", "no wheatgrass juice"))),
    "percentages": (DEATH, result("death", {"percent": 12}, {"percent": 25})),
    "a row's own totals": (rows(COLUMNS, "Relapse"), result("relapse", {"events": 9, "n": 45}, {"events": 7, "n": 35})),
    "a level in the header": (DEATH, effect("death", "rr", 0.52, 0.2, 1.33, 95, p_value=0.17, is_adjusted=True)),
    "SD by its footnote": (WEIGHT, result("body weight", mean(71.2, 9.1), mean(74.5, 8.3), value_kind="final")),
    "SE by its footnote": (
        WEIGHT,
        result("weight", {"mean": -2.1, "se": 0.4}, {"mean": 0.3, "se": 0.5}, value_kind="change"),
    ),
    "quartiles": (rows(COLUMNS, "Stay"), result("length of stay", {"median": 5, "q1": 3, "q3": 8}, {"median": 7})),
    "arms in rows": (PAIN, result("pain", mean(4.2, 1.4, 31), mean(5.5, 1.6, 29), timepoint="3 months")),
    "a column of changes": (
        PAIN,
        result("pain", mean(-2.8, 1.1), mean(-0.9, 1), timepoint="24 weeks", value_kind="change"),
    ),
    "mean and SD apart, n in a row": (
        rows(SPLIT, "6 months"),
        result("pain", mean(30.5, 13.4, 23), mean(39.5, 10.2, 21), DIETS, timepoint="week 26"),
    ),
    "limits apart, n in the caption": (
        rows(MODELS, "Smoking"),
        Entry("death", Effect(412, "or", 1.8, 1.05, 3.1, 95), p_value=0.03, result_label="smokers", is_adjusted=True),
    ),
    "SD in the row below": (
        rows(STACKED, "Interested"),
        result("interest", mean(3.69, 1.14), mean(3.1, 1.12), ("poverty video", "neutral video")),
    ),
    "a header joined to its row": (rows(COLUMNS, "| Outcome", "Death"), result("death", JUICE, PLACEBO)),
}
WRONG = {
    "a column of shares as counts": (RASH, result("rash", {"events": 10}, {"events": 22}, DRINKS), "a percentage"),
    "a third arm as the placebo": (RASH, result("rash", {"events": 4}, {"events": 9}, DRINKS), 'not for "Control'),
    "one arm before and one after": (
        rows(VISITS, "Anxiety"),
        result("anxiety", mean(32.1, 7.2), mean(44.9, 8.3), ("yoga", "wait list")),
        "another time",
    ),
    "explained arms swapped": (COGNITION, result("cognition", mean(101.7, 8.2), {}, MINERALS), "Group B (selenium)"),
    "a row that differs in a word": (COGNITION, result("Bayley language", mean(99.4, 12.2), {}, MINERALS), "Language"),
    "arms swapped": (DEATH, result("death", PLACEBO, JUICE), 'not for "Wheatgrass juice'),
    "roles swapped": (DEATH, result("death", PLACEBO, JUICE, ("placebo", "wheatgrass")), "the role"),
    "swapped, in other words": (DEATH, result("death", PLACEBO, JUICE, ("herbal drink", "dummy")), "the role"),
    "sizes swapped": (DEATH, result("death", JUICE | {"n": 40}, PLACEBO | {"n": 50}), "40 is printed"),
    "the total as an arm": (DEATH, result("death", {"events": 16}, PLACEBO, ("drink", "placebo")), "no single arm"),
    "a percentage as a count": (DEATH, result("death", JUICE | {"events": 12}, PLACEBO), "a percentage"),
    "the header's n for the row's": (rows(COLUMNS, "Relapse"), result("relapse", {"events": 9, "n": 50}, {}), "of 45"),
    "another row": (DEATH, result("strokes", JUICE, PLACEBO), 'fits the row "Stroke"'),
    "arms from two rows": (rows(COLUMNS, "Death", "Stroke"), result("harm", JUICE, {"events": 2}), "another row"),
    "crude as adjusted": (DEATH, effect("death", "rr", 0.48, is_adjusted=True), "adjusted"),
    "an RR as an OR": (DEATH, effect("death", "or", 0.48), "risk ratio"),
    "p as the estimate": (DEATH, effect("death", "rr", 0.12), "p value"),
    "a limit as the estimate": (DEATH, effect("death", "rr", 0.19), "lower limit"),
    "another estimate's limits": (DEATH, effect("death", "rr", 0.48, 0.2, 1.33), "another result"),
    "another estimate's p": (DEATH, effect("death", "rr", 0.48, p_value=0.17), "another result"),
    "SE as SD": (WEIGHT, result("weight change", mean(-2.1, 0.4), mean(0.3, 0.5)), "standard error"),
    "change as final": (WEIGHT, result("weight", {"mean": -2.1}, {"mean": 0.3}, value_kind="final"), "change"),
    "final as change": (WEIGHT, result("weight", {"mean": 71.2}, {"mean": 74.5}, value_kind="change"), "change"),
    "one arm as the difference": (WEIGHT, effect("weight", "md", 9.1), "standard deviation"),
    "a median as a mean": (rows(COLUMNS, "Stay"), result("stay", {"mean": 5}, {"mean": 7}), "median"),
    "rows of arms swapped": (PAIN, result("pain", mean(5.5, 1.6), mean(4.2, 1.4)), "Usual care"),
    "another time in columns": (PAIN, result("pain", mean(3.3, 1.5), mean(5.1, 1.7), timepoint="12 wk"), "Week 12"),
    "the baseline": (PAIN, result("pain", mean(6.1, 1.2), mean(6, 1.3), timepoint="end of treatment"), "Baseline"),
    "arms from two times": (PAIN, result("pain", mean(4.2, 1.4), mean(5.1, 1.7)), "another time"),
    "another outcome of arms in rows": (PAIN, result("fatigue", mean(4.2, 1.4), mean(5.5, 1.6)), "Fatigue"),
    "another time's SD": (PAIN, result("pain", mean(4.2, 1.5), mean(5.5, 1.6), timepoint="week 12"), "1.5 is"),
    "another time in rows": (
        rows(SPLIT, "3 months"),
        result("pain", mean(35.5, 12.4), mean(41.5, 11.2), DIETS, timepoint="6 months"),
        "6 months",
    ),
    "another group of rows": (rows(SPLIT, "3 months"), result("sleep", mean(35.5, 12.4), {}, DIETS), "Sleep"),
    "an arm within another's name": (rows(SPLIT, "3 months"), result("pain", {}, mean(35.5, 12.4), DIETS), '"Diet'),
    "sizes of a row swapped": (
        rows(SPLIT, "6 months"),
        result("pain", mean(30.5, 13.4, 21), mean(39.5, 10.2, 23), DIETS),
        "21 is printed",
    ),
    "limits of the next columns": (rows(MODELS, "Smoking"), effect("death", "or", 2.1, 1.05, 3.1), "another result"),
    "a limit from the label": (rows(MODELS, "Calcium"), effect("death", "or", 0.61, 0.3, 1), "1 is printed"),
    "another predictor": (rows(MODELS, "Calcium"), effect("death", "or", 0.61, result_label="smoking"), "Smoking"),
}


@pytest.mark.parametrize("case", RIGHT)
def test_a_right_entry_is_bound(case):
    match, entry = RIGHT[case]
    assert statuses(entry, match) == {"bound"}


@pytest.mark.parametrize("case", WRONG)
def test_a_mistake_is_a_conflict_that_says_what_is_printed(case):
    match, entry, words = WRONG[case]
    messages = [verdict.message for _, verdict in bind(entry, [match]).values() if verdict.status == "conflict"]
    assert words in " ".join(messages)


def test_a_verdict_names_its_row_and_column():
    entry = result("death", JUICE, PLACEBO)
    _, verdict = bind(entry, [DEATH])[entry.numbers[-1]]
    assert (verdict.row, verdict.column) == ("Death from any cause", "Placebo (n = 40)")
    assert COLUMNS[slice(*verdict.span)] == "10"
    assert COLUMNS[slice(*verdict.heading_span)] == "Placebo (n = 40)"


def test_arms_that_no_label_names_are_only_printed():
    entry = result("interest", mean(3.69, 1.14), mean(3.1, 1.12), ("sad film", "other film"))
    assert statuses(entry, rows(STACKED, "Interested")) == {"printed"}


def test_a_footnote_gives_the_sizes():
    entry = result("cognition", mean(99.4, 12.2, 27), mean(101.7, 8.2, 26), MINERALS)
    assert statuses(entry, COGNITION) <= {"bound", "printed"}


def test_a_legend_of_counts_does_not_hold_for_a_row_that_the_sizes_rule_out():
    text = "| | Tea (n = 60) | Sham (n = 60) |\n| Age | 54 (12) | 52 (11) |\n\nValues are n (%) unless stated."
    assert statuses(result("age", mean(54, 12), mean(52, 11), ("tea", "sham")), rows(text, "Age")) == {"printed"}


def test_a_percentage_may_be_printed_as_a_proportion():
    text = "| | Tea | Sham |\n| Anaemia | 0.562 | 0.508 |"
    entry = result("anaemia", {"percent": 56.2}, {"percent": 50.8}, ("tea", "sham"))
    assert [verdict.printed_value for _, verdict in bind(entry, [rows(text, "Anaemia")]).values()] == [0.562, 0.508]


def test_a_doubtful_header_gives_no_conflict():
    text = "| | Tea Placebo | p | |\n|---|---|---|---|\n| Sleep hours | 7.3 ± 1.0 | 6.1 ± 1.7 | 0.04 |"
    entry = result("sleep", mean(7.3, 1), mean(6.1, 1.7), ("tea", "placebo"))
    assert statuses(entry, rows(text, "Sleep")) == {"printed"}


def test_a_number_outside_the_quote_is_not_vouched_for():
    match = Source(COLUMNS).find(Quote("Death from any cause | 6 (12)"))
    assert statuses(result("death", JUICE, PLACEBO), match) == {"bound", "missing"}


def test_a_size_of_another_quote_is_no_conflict_for_being_a_percentage_in_the_row():
    text = "| | Tea | Placebo |\n|---|---|---|\n| Rash, n (%) | 5 (20) | 5 (25) |\n\nThe arms had 25 and 20 patients."
    entry = result("rash", {"events": 5, "n": 25}, {"events": 5, "n": 20}, ("tea", "placebo"))
    assert statuses(entry, rows(text, "Rash"), rows(text, "The arms")) <= {"bound", "printed"}


def test_unexplained_digits_elsewhere_hide_no_conflict():
    other = Match("See 6 or 10.", [(0, 12)])
    assert "conflict" in statuses(result("death", {"events": 10}, {"events": 6}), DEATH, other)


def test_one_printed_number_vouches_for_one_entered_number():
    text = "| | A | B |\n|---|---|---|\n| Falls | 7 | 9 |"
    entry = result("falls", {"events": 7}, {"events": 7}, ("tea", "water"))
    assert statuses(entry, rows(text, "Falls")) == {"printed", "missing"}


def test_two_unnamed_arms_with_the_same_values_get_a_cell_each():
    text = "| | A | B |\n|---|---|---|\n| Falls | 7 | 7 |"
    entry = result("falls", {"events": 7}, {"events": 7}, ("tea", "water"))
    assert [verdict.column for _, verdict in bind(entry, [rows(text, "Falls")]).values()] == ["A", "B"]


def test_a_quote_from_a_caption_into_the_table_is_read_as_both():
    entry = replace(effect("death", "or", 2.1), effect=Effect(412, "or", 2.1))
    assert statuses(entry, rows(MODELS, "Table 3", "Smoking")) == {"bound"}


def test_in_any_table_of_counts_the_right_entry_is_bound_and_the_swapped_one_is_not():
    chance = random.Random(1)
    for _ in range(100):
        sizes = chance.sample(range(20, 200), 2)
        counts = chance.sample(range(20), 2)
        cells = [f"{count} ({100 * count / size:.1f})" for count, size in zip(counts, sizes, strict=True)]
        text = f"| | Tea (n = {sizes[0]}) | Sham (n = {sizes[1]}) |\n| Falls | {' | '.join(cells)} |"
        first, second = ({"events": count, "n": size} for count, size in zip(counts, sizes, strict=True))
        assert statuses(result("falls", first, second, ("tea", "sham")), rows(text, "Falls")) == {"bound"}
        assert "conflict" in statuses(result("falls", second, first, ("tea", "sham")), rows(text, "Falls"))


def test_a_quote_of_a_huge_table_is_bound_quickly():
    header = "| |" + "".join(f" Arm {number} (n = 6) |" for number in range(60))
    text = "\n".join([header, *(f"| Outcome number {row} of many |" + " 6 (10) |" * 60 for row in range(400))])
    started = time.process_time()
    assert bind(result("outcome 7", JUICE, PLACEBO), [Match(text, [(0, len(text))])])
    assert time.process_time() - started < 3
