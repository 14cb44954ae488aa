"""What the server derives from a result's printed numbers, and when it says that they disagree."""

import random

import pytest

from citeproof.rules.effects import Effect
from citeproof.rules.entry import Arm, Entry
from citeproof.rules.quotes.match import Quote, Source
from citeproof.rules.results.arm_sizes import ArmSize, size_conflict
from citeproof.rules.results.limits import validate_entry
from citeproof.rules.results.sheet import Passage
from citeproof.rules.results.statuses import check_numbers
from citeproof_shared.errors import UserError


def check(row, drug=None, placebo=None, sizes=(129, 131), last="", note="", **entered):
    """Check an entry against one row of a table of two arms."""
    header = f"| Outcome | Drug (n = {sizes[0]}) | Placebo (n = {sizes[1]}) |" + (f" {last} |" if last else "")
    text = f"{header}\n{'|---' * (header.count('|') - 1)}|\n| {row} |\n\n{note}"
    arms = [Arm("Drug", "intervention", **{"n": sizes[0]} | drug)] if drug else []
    arms += [Arm("Placebo", "comparator", **{"n": sizes[1]} | placebo)] if placebo else []
    return check_text(text, row, arms=tuple(arms), **entered)


def check_text(text, quote=None, effect=(), size=None, **entered):
    entry = Entry((quote or "Outcome").split(" |")[0], Effect(size, *effect), **entered)
    return check_numbers(entry, [Passage(0, Source(text).find(Quote(quote or text)))])


def derived(checked):
    return {(n["arm"], n["field"]): (n["value"], n["rule"]) for n in checked.numbers if n["status"] == "derived"}


def messages(checked):
    return {flag["code"]: flag["message"] for flag in checked.flags}


def test_events_are_derived_only_where_one_count_fits():
    checked = check("Response to treatment | 45.7% | 29.0%", {"percent": 45.7}, {"percent": 29})
    assert derived(checked) == {
        ("Drug", "events"): (59, "events_from_percent"),
        ("Placebo", "events"): (38, "events_from_percent"),
    }
    checked = check("Response to treatment | 46% | 45.5%", {"percent": 46}, {"percent": 45.5}, sizes=(500, 20))
    assert derived(checked) == {}
    assert checked.remarks == [
        "Drug: Any count from 228 to 232 rounds to 46% of 500, so events is not derived.",
        "Placebo: No count rounds to 45.5% of 20, so events is not derived.",
    ]


@pytest.mark.parametrize("percent", [{}, {"percent": 45.7}])
def test_a_count_that_the_caller_has_computed_is_derived_if_it_is_right(percent):
    row = "Response to treatment | 45.7% | 29.0%"
    right = check(row, {"events": 59} | percent)
    assert (derived(right), right.not_in_quote) == ({("Drug", "events"): (59, "events_from_percent")}, [])
    assert check(row, {"events": 60} | percent).not_in_quote == ["arms[0].events"]


def test_the_other_arms_percentage_gives_no_count():
    assert derived(check("Response to treatment | 45.7% | 31.0%", {"events": 40})) == {}


def test_an_sd_is_derived_and_never_replaces_an_entered_one():
    row = "Pain, mean (SE) | 32.1 (1.2) | 35.0 (1.4)"
    checked = check(row, {"mean": 32.1, "se": 1.2}, {"mean": 35, "se": 1.4, "sd": 9}, sizes=(25, 25))
    assert derived(checked) == {("Drug", "sd"): (6, "sd_from_se")}
    assert checked.not_in_quote == ["arms[1].sd"]
    assert derived(check(row, {"mean": 32.1, "sd": 6.2}, sizes=(27, 25))) == {("Drug", "sd"): (6.2, "sd_from_se")}


def test_an_sd_is_derived_from_an_interval_only_around_its_mean():
    row = "Pain, mean (95% CI) | 32.1 (30.0 to 34.2) | 20.0 (10.0 to 40.0)"
    drug = {"mean": 32.1, "ci_lower": 30, "ci_upper": 34.2}
    checked = check(row, drug, {"mean": 20, "ci_lower": 10, "ci_upper": 40}, sizes=(25, 25))
    assert derived(checked) == {("Drug", "sd"): (5.087459333, "sd_from_ci")}
    assert "not in the middle" in checked.remarks[0]


def test_a_mean_from_a_median_says_when_the_data_are_skewed():
    checked = check("Stay, median (range) | 7 (2-30) | 9 (3-15)", {"median": 7, "min": 2, "max": 30}, sizes=(12, 14))
    assert derived(checked)["Drug", "mean"] == (10.44582695, "mean_from_median")
    assert "skewed" in checked.numbers[-1]["message"]


def test_a_sum_of_arms_and_their_effect_are_derived():
    arms = "Deaths, n (%) | 12 (9.3) | 24 (18.3)", {"events": 12}, {"events": 24}
    checked = check(*arms, size=260, effect=("rr", 0.51, 0.27, 0.97, 95))
    assert [rule for _, rule in derived(checked).values()] == ["sum_of_arms", *["effect_from_arms"] * 4]
    assert check(*arms, size=261, effect=("rr", 0.46)).not_in_quote == ["sample_size", "effect_estimate"]
    assert check(*arms, effect=("rr", 0.51), is_adjusted=True).not_in_quote == ["effect_estimate"]


def test_a_percentage_that_does_not_fit_is_laid_at_the_papers_door():
    message = messages(check("Deaths, n (%) | 12 (10.0) | 24 (18.3)", {"events": 12}, {"events": 24}))
    assert message["numbers_disagree"].startswith("The paper's own numbers disagree. Drug: 12 of 129 is 9.3%, not 10%.")
    assert "smaller n, here about 120" in message["numbers_disagree"]
    mistaken = messages(check("Deaths, n (%) | 12 (9.3) | 24 (18.3)", {"events": 17, "percent": 9.3}))
    assert mistaken["numbers_disagree"].startswith("These numbers disagree.")


def test_a_slight_gap_is_only_remarked_on():
    checked = check("Deaths, n (%) | 12 (9.6) | 24 (18.3)", {"events": 12}, {"events": 24})
    assert checked.flags == []
    assert checked.remarks[0].startswith("Drug: 12 of 129 is 9.3%, not 9.6%. A row with missing data")


@pytest.mark.parametrize(
    ("row", "note"),
    [
        ("Deaths, n (%) | 12 (9.3) | 23 (17.5)", ""),
        ("Deaths, n (%) | 12 (34.3) | 23 (65.7)", ""),
        ("Deaths, n (%) | 12 (10.4) | 23 (19.9)", "Percentages are Kaplan-Meier estimates."),
    ],
)
def test_a_cut_percentage_a_share_of_the_row_and_an_estimate_are_no_disagreement(row, note):
    assert check(row, {"events": 12}, {"events": 23}, note=note).flags == []


@pytest.mark.parametrize(
    ("text", "effect", "p", "words"),
    [
        ("RR 0.80 (95% CI 0.65 to 0.98; p = 0.03)", ("rr", 0.8, 0.65, 0.98), 0.03, None),
        ("RR 0.80 (95% CI 0.65 to 0.98; p < 0.05)", ("rr", 0.8, 0.65, 0.98), 0.05, None),
        ("RR 0.50 (95% CI 0.45 to 0.55; p < 0.05)", ("rr", 0.5, 0.45, 0.55), 0.05, None),
        ("RR 0.98 (95% CI 0.60 to 1.60; p > 0.05)", ("rr", 0.98, 0.6, 1.6), 0.05, None),
        ("RR 0.98 (95% CI 0.80 to 1.20; p = 0.002 for non-inferiority)", ("rr", 0.98, 0.8, 1.2), 0.002, None),
        ("HR 0.99 (95% CI 0.98 to 1.00; p = 0.09)", ("hr", 0.99, 0.98, 1.0), 0.09, None),
        ("RR 0.80 (95% CI 0.65 to 0.98; p = 0.63)", ("rr", 0.8, 0.65, 0.98), 0.63, "gives a p of about 0.03"),
        ("RR 0.90 (95% CI 0.60 to 1.35; p < 0.001)", ("rr", 0.9, 0.6, 1.35), 0.001, "gives a p of about 0.6"),
        ("RR 0.95 (95% CI 0.45 to 0.98)", ("rr", 0.95, 0.45, 0.98), None, "far from the interval's middle"),
    ],
)
def test_an_estimate_against_its_interval_and_p(text, effect, p, words):
    found = messages(check_text(f"Deaths were fewer, {text}.", effect=effect, p_value=p))
    assert words in found["numbers_disagree"] if words else found == {}


@pytest.mark.parametrize(
    ("printed", "is_adjusted", "words"),
    [
        ((0.51, 0.27, 0.97), False, None),
        ((0.7, 0.4, 1.22), None, None),
        ((0.7, 0.4, 1.22), False, "The arms give RR 0.508, not 0.7"),
        ((1.97, 1.03, 3.77), None, "comparator against the intervention"),
        ((1.97, 1.03, 3.77), True, None),
    ],
)
def test_an_effect_against_its_arms(printed, is_adjusted, words):
    row = "Deaths, n (%) | 12 (9.3) | 24 (18.3) | {:.2f} ({:.2f} to {:.2f})".format(*printed)
    entered = {"effect": ("rr", *printed), "is_adjusted": is_adjusted}
    found = messages(check(row, {"events": 12}, {"events": 24}, last="RR (95% CI)", **entered))
    assert words in found["numbers_disagree"] if words else found == {}


@pytest.mark.parametrize(
    ("label", "p", "is_flagged"),
    [("Pressure, mean (SD)", 0.001, True), ("Pressure, mean (SD)", None, False), ("Pressure", None, True)],
)
def test_an_sd_that_is_probably_an_se(label, p, is_flagged):
    row = f"{label} | 120.1 ± 1.1 | 125.3 ± 1.2 | 0.001"
    checked = check(row, {"mean": 120.1, "sd": 1.1}, {"mean": 125.3, "sd": 1.2}, last="p", p_value=p)
    assert list(messages(checked)) == (["sd_may_be_se"] if is_flagged else [])


@pytest.mark.parametrize(
    ("text", "estimate", "unit", "per"),
    [
        ("The risk difference was -12.5% overall", -12.5, None, 100),
        ("The risk difference was -12.5% overall", -0.125, None, 1),
        ("The risk difference was 0.5 percentage points", 0.5, None, 100),
        ("The risk difference was 0.05 (95% CI 0.01 to 0.09)", 0.05, None, 1),
        ("The risk difference was 0.05 overall", 5, None, 100),
        ("The risk difference was 0.5 overall", 0.5, "%", 100),
        ("The risk difference was 12 per 1000 women", 12, None, 1000),
        ("The risk difference was 0.012 (12 more per 1000)", 0.012, None, 1),
        ("The risk difference was 0.05 (10% vs 5%)", 0.05, None, 1),
        ("The risk difference was 0.05 (10/100 vs 5/100)", 0.05, None, 1),
        ("The risk difference was 1.2% overall", 1.2, None, 100),
    ],
)
def test_the_scale_of_a_risk_difference(text, estimate, unit, per):
    checked = check_text(text, effect=("rd", estimate), unit=unit)
    assert (checked.entered_per, checked.not_in_quote) == (per, [])


def test_sizes_that_nothing_ties_to_their_arms_are_compared_with_other_rows():
    def sizes(one, two, is_bound=False):
        return {"a": ArmSize("A", one, is_bound), "b": ArmSize("B", two, is_bound)}

    others = [sizes(129, 131, is_bound=True)]
    assert "other way round" in size_conflict(sizes(131, 129), others)
    assert "at most 129" in size_conflict(sizes(260, 131), others)
    assert size_conflict(sizes(131, 129, is_bound=True), others) is None
    assert size_conflict(sizes(40, 125), others) is None


def test_any_valid_entry_is_checked_and_keeps_its_values():
    chance = random.Random(2)
    values = [0, 0, 1, 1, 2, 5, 20, 100, 0.5, 1e-9, 1e12, -1, -0.5]
    groups = ["events", "percent", "mean sd", "mean se", "mean ci_lower ci_upper", "median q1 q3", "min median max"]
    checked_count = 0
    for _ in range(1500):
        fields = chance.choice(groups).split()
        arms = []
        for name, role in (("Drug", "intervention"), ("Placebo", "comparator")):
            numbers = {field: chance.choice(values) for field in fields}
            numbers |= {"events": int(numbers["events"])} if "events" in numbers else {}
            arms.append(Arm(name, role, chance.choice([1, 2, 5, 20, 10**12]), **numbers))
        lower, estimate, upper = sorted(chance.choices(values, k=3))
        effect = Effect(None, chance.choice(["rr", "or", "rd", "md", "smd"]), estimate, lower, upper)
        entry = Entry("Pain", effect, tuple(arms), chance.choice([None, 0, 0.5, 1]), is_adjusted=False)
        try:
            validate_entry(entry)
        except UserError:
            continue
        checked = check_numbers(entry, [Passage.as_typed(0, f"p = {entry.p_value}; " + " and ".join(map(str, values)))])
        assert {number.value for number in entry.numbers} <= {number["value"] for number in checked.numbers}
        checked_count += 1
    assert checked_count > 100
