"""The estimators on awkward data, against slow and plain arithmetic."""

import json
import math

import numpy as np
import pytest

from citeproof.rules.arm_effects import Counts, Estimate
from citeproof.rules.conversions import se_from_interval, se_from_p
from citeproof.rules.pooling.comparisons import egger_test
from citeproof.rules.pooling.effects import Method, binary_effect
from citeproof.rules.pooling.heterogeneity import reml
from citeproof.rules.pooling.models import Effects, pool
from harness import DATA, needs_data


def fit(y, v, **choices):
    method = Method("md", **choices)
    return pool(Effects.of(list(map(Estimate, y, v)), [], method), method)


def likelihood(y, v, tau2):
    """The restricted log likelihood at each of these tau2."""
    weights = 1 / (v + np.asarray(tau2)[:, None])
    mean = (weights @ y / weights.sum(axis=1))[:, None]
    return np.log(weights).sum(axis=1) - np.log(weights.sum(axis=1)) - (weights * (y - mean) ** 2).sum(axis=1)


def test_reml_finds_the_highest_of_several_peaks():
    chance = np.random.default_rng(1)
    grid = np.append(0, np.geomspace(1e-9, 1e6, 1500))
    with_several_peaks = 0
    for _ in range(500):
        v = 10 ** chance.uniform(-4, 2, chance.integers(2, 9))
        y = chance.standard_t(2, len(v)) * np.sqrt(v)
        heights = likelihood(y, v, grid)
        rises = np.diff(heights, prepend=-np.inf) > 0
        with_several_peaks += (rises[:-1] & ~rises[1:]).sum() > 1
        assert likelihood(y, v, [reml(y, v)])[0] >= heights.max() - 1e-9
    assert with_several_peaks > 30


@pytest.mark.parametrize("model", ["reml", "dl", "pm", "common"])
@pytest.mark.parametrize("unit", [1e-25, 1e-6, 1e9, 1e25])
def test_the_unit_of_the_effects_changes_nothing(model, unit):
    y = np.array([0.1, 0.9, -0.4, 0.5])
    v = np.array([0.02, 0.1, 0.05, 0.3])
    plain = fit(y, v, model=model)
    scaled = fit(y * unit, v * unit**2, model=model)
    assert (scaled.estimate / unit, scaled.p, scaled.i2) == pytest.approx((plain.estimate, plain.p, plain.i2), rel=1e-9)


@pytest.mark.parametrize("model", ["reml", "dl", "pm"])
def test_two_studies_have_one_tau2_even_if_one_has_all_the_weight(model):
    assert fit([0, 3], [1e-20, 1], model=model).tau2 == pytest.approx((3**2 - 1) / 2, rel=1e-9)


@pytest.mark.parametrize("y", [[2.0], [2.0, 2.0, 2.0]])
def test_hartung_knapp_never_gives_an_interval_without_width(y):
    result = fit(y, [0.25] * len(y), hartung_knapp=True)
    assert (result.estimate, result.se, result.tau2, result.i2) == pytest.approx((2, 0.5 / math.sqrt(len(y)), 0, 0))
    assert result.t_freedom is None


def test_eggers_test_needs_studies_of_different_precision():
    assert egger_test(Effects.of([Estimate(y, 0.1) for y in range(12)], [], Method("md"))) is None


def test_a_table_with_only_events_is_kept_by_revmans_risk_ratio_alone():
    everybody = Counts.of(19, 19, 18, 18)
    assert binary_effect(everybody, Method("rr")) is None
    assert binary_effect(everybody, Method("or", conventions="revman")) is None
    assert binary_effect(everybody, Method("rr", conventions="revman")).value == 0


@needs_data("synthesis")
def test_standard_errors_agree_with_those_from_r():
    rules = {
        "difference_ci_to_sd": lambda lower, upper, n1, n2, level: se_from_interval(
            lower, upper, 100 * level, n1 + n2 - 2
        ),
        "p_to_sd": lambda difference, p, n1, n2: se_from_p(difference, p, n1 + n2 - 2),
        "ratio_ci_to_se": lambda ratio, lower, upper, level: se_from_interval(
            math.log(lower), math.log(upper), 100 * level
        ),
        "ratio_p_to_se": lambda ratio, p: se_from_p(math.log(ratio), p),
    }
    cases = json.loads((DATA / "synthesis/conversions.json").read_text(encoding="utf-8"))
    cases = [case for case in cases if case["kind"] in rules]
    found = [rules[case["kind"]](**case["input"]) for case in cases]
    assert found == pytest.approx([case["expected"]["se"] for case in cases], rel=1e-9)
    assert len(found) == 8
