"""Results in the forms that trials print, named in a reviewer's own words. The trials are invented."""

from dataclasses import replace

import pytest

from citeproof.rules.claim_numbers import unsupported_numbers
from citeproof.rules.effects import Effect
from citeproof.rules.entry import Arm, Entry
from citeproof.rules.quotes.match import Quote, Source
from citeproof.rules.results.sheet import Passage
from citeproof.rules.results.statuses import check_numbers

PANELS = """Table 2. Quality of life

| | Tea (n = 50) | Placebo (n = 40) |
|---|---|---|
| Vitality | | |
| Baseline, mean (SD) | 35.1 (8.1) | 34.2 (8.2) |
| LS mean change from BL (SE) | 5.8 (0.5) | 0.7 (0.6) |
| % responding | 38.0 | 22.5 |
| General health | | |
| Baseline, mean (SD) | 45.3 (9.1) | 44.4 (9.2) |
| LS mean change from BL (SE) | 6.1 (0.7) | 2.2 (0.8) |
| % responding | 36.0 | 27.5 |

SF-36, short form.
"""
SCALES = """| | | | | | | |
|---|---|---|---|---|---|---|
| | Tea | | | WL | | |
| Measure | n | M | SD | n | M | SD |
| BDI | | | | | | |
| Pre | 41 | 28.4 | 7.7 | 40 | 27.9 | 8.1 |
| Post | 37 | 14.2 | 9.3 | 38 | 23.5 | 9.9 |
| 6-month FU | 33 | 13.1 | 9.6 | 35 | 21.0 | 10.4 |
| BAI | | | | | | |
| Pre | 41 | 18.4 | 6.7 | 40 | 17.9 | 6.1 |
| Post | 37 | 11.2 | 7.3 | 38 | 15.5 | 7.9 |
"""
SIZES = """| | Tea | Placebo |
|---|---|---|
| Mothers | n = 29 | n = 30 |
| Fatigue NRS, range 0-10, mean (SD) | 6.4 (2.0) | 6.7 (2.1) |
| Infants | n = 27 | n = 26 |
| Weight, mean (SD) | 3.3 (0.4) | 3.2 (0.6) |
| Lactate, mean (SD) [No.] | 2.1 (1.2) [20] | 2.6 (1.5) [21] |
| Cured, % (n/N) | 75.0 (18/24) | 40.0 (10/25) |
| Motor score <85, n (%) | 2 (7.4) | 5 (19.2) |
| Motor score <70, n (%) | 1 (3.7) | 0 (0.0) |
"""
EFFECTS = """Table 3. Outcomes

| Outcome | Treatment effect (95% CI)<sup>a</sup> |
|---|---|
| Relapse | 0.73 (0.57–0.93) |

Table 3. (Continued)

Denominators are those of the live-born. Treatment effects are relative risks. {more}

<sup>a</sup>Adjusted for age.
""".format(more="Stillbirths are left out. " * 10)
ROWS = """| Outcome | Group | Week 3 | Change |
|---|---|---|---|
| Transit | RMD | 10.2 ± 8.6 | −4.7 ± 8.8<sup>#</sup> |
| | Placebo | 12.1 ± 9.5 | 2.7 ± 6.5 |

Values are mean ± SD. <sup>#</sup>Significant difference between groups.
"""


def arms(fields, treated, control, names=("Tea", "Placebo")):
    roles = ("intervention", "comparator")
    return tuple(
        Arm(name, role, **dict(zip(fields.split(), values, strict=True)))
        for name, role, values in zip(names, roles, (treated, control), strict=True)
    )


def entry(outcome, entered_arms=(), effect=None, **more):
    return Entry(outcome, effect or Effect(), entered_arms, **more)


def checked(text, quote, entered):
    return check_numbers(entered, [Passage(0, Source(text).find(Quote(quote)), None)])


def statuses(text, quote, entered):
    return {number["status"] for number in checked(text, quote, entered).numbers} - {"derived"}


def row(text, value):
    return next(line for line in text.splitlines() if value in line)


def rr(measure):
    return Effect(effect_measure=measure, effect_estimate=0.73, ci_lower=0.57, ci_upper=0.93)


CHANGE = entry("SF-36 vitality", arms("n mean se", (50, 5.8, 0.5), (40, 0.7, 0.6)), value_kind="change")
BASELINE = entry("Vitality", arms("mean sd", (35.1, 8.1), (34.2, 8.2)))
POST = entry("Depression (BDI)", arms("n mean sd", (37, 14.2, 9.3), (38, 23.5, 9.9)), timepoint="post-treatment")
POST = replace(POST, arms=(POST.arms[0], replace(POST.arms[1], name="Waiting list")))
WEIGHT = entry("Weight", arms("n mean sd", (27, 3.3, 0.4), (26, 3.2, 0.6)))
LACTATE = entry("Lactate", arms("n mean sd", (20, 2.1, 1.2), (21, 2.6, 1.5)))
DELAY = entry("Motor score below 85", arms("n events", (27, 2), (26, 5)))
RELAPSE = entry("Relapse", effect=rr("rr"))


@pytest.mark.parametrize(
    ("text", "value", "right", "mistake"),
    [
        (PANELS, "5.8", CHANGE, {"outcome": "SF-36 general health"}),
        (PANELS, "5.8", CHANGE, {"outcome": "General health (SF-36)"}),
        (PANELS, "5.8", replace(CHANGE, outcome="Vitality"), {"value_kind": "final"}),
        (PANELS, "35.1", BASELINE, {"value_kind": "change"}),
        (PANELS, "38.0", entry("Vitality", arms("percent", (38,), (22.5,))), {"outcome": "General health"}),
        (SCALES, "14.2", POST, {"timepoint": "baseline"}),
        (SCALES, "14.2", POST, {"timepoint": "6 months"}),
        (SCALES, "14.2", POST, {"outcome": "Anxiety (BAI)"}),
        (SCALES, "14.2", POST, {"outcome": "Beck Anxiety Inventory"}),
        (SIZES, "3.3", WEIGHT, {"arms": arms("n mean sd", (29, 3.3, 0.4), (30, 3.2, 0.6))}),
        (SIZES, "3.3", WEIGHT, {"outcome": "Fatigue"}),
        (SIZES, "[20]", LACTATE, {"arms": arms("n mean sd", (27, 2.1, 1.2), (26, 2.6, 1.5))}),
        (SIZES, "75.0", entry("Cure", arms("percent", (75,), (40,))), {"arms": arms("events", (75,), (40,))}),
        (SIZES, "7.4", DELAY, {"outcome": "Motor score below 70"}),
        (EFFECTS, "0.73", RELAPSE, {"effect": rr("or")}),
        (EFFECTS, "0.73", RELAPSE, {"is_adjusted": False}),
    ],
)
def test_a_right_entry_is_bound_and_its_mistake_is_flagged(text, value, right, mistake):
    assert statuses(text, row(text, value), right) == {"bound"}
    assert statuses(text, row(text, value), replace(right, **mistake)) & {"conflict", "missing"}


def test_a_difference_under_one_dose_is_not_that_of_another():
    text = """| | Tea 0.5 mg | Tea 1.0 mg |
|---|---|---|
| HbA1c | | |
| Baseline, mean (SD) | 8.09 (0.89) | 8.12 (0.81) |
| Difference vs placebo (95% CI) | −1.43 (−1.71, −1.15) | −1.53 (−1.81, −1.25) |"""
    entered = entry("HbA1c", effect=Effect(effect_measure="md", effect_estimate=-1.53), intervention="Tea 1 mg")
    assert statuses(text, row(text, "1.53"), entered) == {"bound"}
    assert statuses(text, row(text, "1.53"), replace(entered, intervention="Tea 0.5 mg")) == {"conflict"}


def test_a_footnote_on_significance_does_not_make_a_mean_a_difference():
    quote = "\n".join(ROWS.splitlines()[2:4])
    entered = entry("Transit", arms("mean sd", (-4.7, 8.8), (2.7, 6.5), ("RMD 15 g/day", "Placebo")))
    assert statuses(ROWS, quote, entered) == {"bound"}


def test_a_row_of_the_placebo_shows_a_swap_though_the_other_arm_has_another_name():
    quote = "\n".join(ROWS.splitlines()[2:4])
    names = ("Fibre", "Control")
    assert "conflict" not in statuses(ROWS, quote, entry("Transit", arms("mean", (10.2,), (12.1,), names)))
    assert "conflict" in statuses(ROWS, quote, entry("Transit", arms("mean", (12.1,), (10.2,), names)))


def test_a_plain_difference_of_means_is_no_standardised_one():
    text = (
        "| | Tea (n = 27) | Placebo (n = 26) | Effect |\n|---|---|---|---|\n| IQ | 99.4 ± 12.2 | 104.7 ± 8.2 | −5.3 |"
    )
    groups = arms("n mean sd", (27, 99.4, 12.2), (26, 104.7, 8.2))
    as_md, as_smd = (entry("IQ", groups, Effect(effect_measure=each, effect_estimate=-5.3)) for each in ("md", "smd"))
    assert not checked(text, row(text, "IQ"), as_md).flags
    (flag,) = checked(text, row(text, "IQ"), as_smd).flags
    assert flag["message"].startswith("These numbers disagree. The estimate is the plain difference")


@pytest.mark.parametrize(
    ("sentence", "fields", "treated", "control"),
    [
        (
            "Median use was similar (51 days, IQR 28–69, in the tea group versus 52 days, IQR 27–76, in the placebo "
            "group).",
            "median q1 q3",
            (51, 28, 69),
            (52, 27, 76),
        ),
        ("Relief was higher in the tea group (55.67 vs 22.73 %, p = 0.01).", "percent", (55.67,), (22.73,)),
        ("Use was lower in the placebo group (20 vs 12%).", "percent", (20,), (12,)),
    ],
)
def test_a_sentence_gives_each_arm_its_value(sentence, fields, treated, control):
    assert statuses(sentence, sentence, entry("Use", arms(fields, treated, control))) == {"bound"}
    assert "conflict" in statuses(sentence, sentence, entry("Use", arms(fields, control, treated)))


def test_a_greater_loss_of_weight_is_a_fall():
    sentence = "Weight loss was greater with tea than with placebo (8.4 ± 7.3 kg vs. 2.8 ± 6.5 kg)."
    assert statuses(sentence, sentence, entry("Weight", arms("mean", (-8.4,), (-2.8,)))) == {"bound"}


def test_a_comparison_says_nothing_of_values_that_have_words_of_their_own():
    sentence = "Pain was lower in the tea group (improved in 56% vs 23%)."
    assert "conflict" not in statuses(sentence, sentence, entry("Pain", arms("percent", (56,), (23,))))


def test_a_claimed_difference_may_round_a_limit():
    assert not unsupported_numbers("Pain fell by 2 points.", ["Pain was 12.1 and 10.2 (95% CI 0.4 to 2.3)."])


def test_the_arms_of_a_crossover_trial_share_one_size():
    sentence = "After the sham session, 12 participants thought that they had received placebo."
    assert "conflict" not in statuses(sentence, sentence, entry("Span", arms("n", (12,), (12,))))


def test_a_message_repeats_whole_words():
    group = "the patients whom the investigators had allocated to swallow an indistinguishable placebo"
    sentence = f"Relapse occurred in 12% of {group}."
    (number,) = checked(sentence, sentence, entry("Relapse", arms("percent", (12,), (None,)))).numbers
    assert set(number["message"].split('"')[1].split()) <= set(group.split())


def test_an_estimate_that_a_sentence_calls_adjusted_is_not_crude():
    sentence = "Relapse was rarer (crude RR 0.73, 95% CI 0.57–0.93; adjusted RR 0.78, 95% CI 0.60–0.99)."
    assert statuses(sentence, sentence, replace(RELAPSE, is_adjusted=False)) == {"bound"}
    assert "conflict" in statuses(sentence, sentence, replace(RELAPSE, is_adjusted=True))


@pytest.mark.parametrize(
    ("text", "quote"),
    [
        ("| Total score | −2.47 | Neither | . . . |", "| Total score | −2.47 | Neither | . . . |"),
        ("| Primary endpoint<sup>^</sup> | 18 (23.1) |", "Primary endpointˆ | 18 (23.1)"),
    ],
)
def test_a_row_is_found_with_its_marks(text, quote):
    assert Source(text).find(Quote(quote))


@pytest.mark.parametrize(
    ("claim", "unsupported"),
    [
        ("Relapse was as common (RR 0.98, 95% CI 0.64 to 1.49) after 1.5 years.", []),
        ("Follow-up lasted 1.5 years.", []),
        ("The RR could be as low as 0.64.", []),
        ("Relapse was as common (OR 0.98).", ["0.98"]),
        ("Relapse was rarer (RR 0.64).", ["0.64"]),
        ("Relapse was as common (RR 0.98, 95% CI 0.69 to 1.83).", ["0.69", "1.83"]),
    ],
)
def test_a_claim_keeps_the_roles_of_its_numbers(claim, unsupported):
    quote = "At 18 months, relapse (RR 0.98, 95% CI 0.64–1.49) and pain (RR 1.12, 95% CI 0.69–1.83) were as common."
    assert [number.written for number in unsupported_numbers(claim, [quote])] == unsupported
