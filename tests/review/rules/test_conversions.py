"""The conversions give what R gives: metafor's `conv.fivenum`, and the Cochrane Handbook's formulae."""

import random
from decimal import ROUND_HALF_UP, Decimal

import pytest

from citeproof.rules import conversions
from citeproof.rules.arm_effects import effect_of_arms
from citeproof.rules.entry import Arm


def test_an_sd_from_an_se_or_an_interval():
    assert conversions.sd_from_se(1.2, 25) == pytest.approx(6)
    assert conversions.sd_from_interval(30, 34.2, 25, 95) == pytest.approx(5.087459333)


@pytest.mark.parametrize(
    ("estimate", "mean", "sd", "is_skewed"),
    [
        (conversions.from_median_and_quartiles(7, (5, 11), 12), 7.7325, 5.0316004, False),
        (conversions.from_median_and_range(7, (2, 30), 12), 10.445827, 8.5624855, True),
        (conversions.from_five_numbers(7, (5, 11), (2, 30), 12), 9.8061384, 7.7251025, True),
        (conversions.from_median_and_quartiles(3, (3, 3), 40), 3, 0, False),
    ],
)
def test_a_mean_and_an_sd_from_a_median(estimate, mean, sd, is_skewed):
    assert (estimate.mean, estimate.sd) == pytest.approx((mean, sd))
    assert estimate.is_skewed is is_skewed


def test_the_counts_of_a_percentage_always_hold_the_true_one():
    chance = random.Random(1)
    for _ in range(2000):
        n = chance.randint(1, 3000)
        events = chance.randint(0, n)
        step = Decimal(10) ** -chance.randint(0, 2)
        printed = (Decimal(100 * events) / n).quantize(step, ROUND_HALF_UP)
        counts = conversions.counts_with_percent(float(printed), float(step / 2), n)
        assert events in counts
        assert all(abs(Decimal(100 * count) / n - printed) <= step / 2 for count in counts)


@pytest.mark.parametrize(
    ("measure", "estimate", "se"),
    [("rr", 0.410939, 0.570600), ("or", 0.391138, 0.597599), ("rd", -0.046616, 0.027930)],
)
def test_the_effect_of_two_counts(measure, estimate, se):
    effect = effect_of_arms(measure, Arm("a", "intervention", 123, 4), Arm("b", "comparator", 139, 11))
    assert (effect.estimate, effect.se) == pytest.approx((estimate, se), abs=2e-5)


def test_the_effect_of_two_means():
    arms = Arm("a", "intervention", 155, mean=55, sd=47), Arm("b", "comparator", 156, mean=75, sd=64)
    assert effect_of_arms("md", *arms).se ** 2 == pytest.approx(40.508, abs=1e-3)
    assert effect_of_arms("smd", *arms).estimate == pytest.approx(-0.3552, abs=1e-4)
    assert effect_of_arms("rr", *arms) is None
