import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citeproof.rules.binding.prose import bind_in_prose
from citeproof.rules.effects import Effect
from citeproof.rules.entry import Arm, Entry


def bind(entry, text, quote=None):
    start = text.index(quote or text)
    return bind_in_prose(entry, text, [(start, start + len(quote or text))])


def faults(entry, text, quote=None):
    """Return the message of each conflict, and the field of each number that is not stated."""
    verdicts = {verdict.number: verdict for verdict in bind(entry, text, quote)}
    missing = [number.field for number in entry.numbers if number not in verdicts]
    return missing + [verdict.message for verdict in verdicts.values() if verdict.status == "conflict"]


def effect(measure, *numbers, outcome="Outcome", **more):
    return Entry(outcome, Effect(None, measure, *numbers), **more)


def two_arms(drug, placebo, outcome="Outcome", names=("Tea", "Placebo"), **more):
    arms = (Arm(names[0], "intervention", **drug), Arm(names[1], "comparator", **placebo))
    return Entry(outcome, Effect(), arms, **more)


@pytest.mark.parametrize(
    ("entry", "text", "message"),
    [
        (effect("rr", 0.45), "Mortality did not differ (RR 0.98, p = 0.45)", "0.45 is printed as a p value."),
        (effect("rr", 0.65), "RR 0.80 (95% CI 0.65 to 0.98)", "lower limit"),
        (effect("rr", 0.8, 0.65, 0.98), "The odds ratio for death was 0.80 (0.65 to 0.98)", "an odds ratio"),
        (effect("rr", 1.5), "Mortality was 1.5% with tea", "a percentage"),
        (effect("md", 1.1), "the difference was 5.2 ± 1.1 points", "spread"),
        (effect("md", 2), "Pain was lower with tea (Table 2)", "label"),
        (effect("md", 5, 2, 8), "The median gain was 5 (IQR 2-8)", "interquartile range"),
        (effect("md", -24), "Waiting time increased by 24 minutes", "without a minus"),
        (effect("md", -24), "Waiting time did not fall by 24 minutes", "without a minus"),
        (effect("rr", 0.8, 0.6, 0.9, 90), "RR 0.8 (95% CI 0.6 to 0.9), with 90% followed up", "a percentage"),
        (effect("or", 1.2, 1.1, 1.9), "ORs were 1.2 and 1.5 (95% CI 1.0–1.6 and 1.1–1.9, respectively)", "value 1.5"),
        (effect("rr", 0.9, p_value=0.01), "death (RR 0.9, p=0.4) and stroke (RR 0.5, p=0.01)", "value 0.5"),
        (Entry("Pain", Effect(500)), "Patients received 500 mg twice daily", "a dose"),
        (Entry("Pain", Effect(2004)), "as reported earlier (Smith et al., 2004)", "citation"),
        (two_arms({"events": 8}, {}), "With tea, 12 patients (8%) died", "a percentage"),
        (two_arms({"mean": 5.2, "sd": 0.4}, {}), "Mean (SE) pain was 5.2 (0.4) with tea", "a standard error"),
        (two_arms({"mean": 5}, {}), "Median stay was 5 days with tea", "a median"),
    ],
)
def test_a_number_that_is_printed_as_something_else_is_a_conflict(entry, text, message):
    assert message in faults(entry, text)[0]


@pytest.mark.parametrize(
    ("entry", "text"),
    [
        (effect("md", -2.1, -3.4, -0.8), "MD – 2.1 (95% CI – 3.4 to – 0.8)"),
        (effect("md", -2.1), "the difference was negative 2.1 points"),
        (effect("md", 100, 60, 152), "the difference was 100 (60,152) steps"),
        (effect("or", 1.5, 1.1, 1.9), "ORs were 1.2 and 1.5 (95% CI 1.0–1.6 and 1.1–1.9, respectively)"),
        (effect("rr", 0.8, 0.65, 0.98), "| Death | 0.80 | 0.65 − 0.98 | 0.03 |"),
        (effect("irr", 0.8), "rate ratio [RR] 0.80"),
        (effect("hr", 0.8, p_value=0.001), "HR 0.8, p < 0.001"),
        (effect("md", -2.1, -3, -1), "Pain was lower with tea (mean difference 2.1, 95% CI 1 to 3)"),
        (effect("md", 2.1, 1, 3), "The OR was 1.2 (1.1-1.4), and sleep improved by 2.1 (1 to 3)"),
        (two_arms({"mean": 72, "sd": 5}, {}), "HR was 72 ± 5 bpm with tea"),
        (two_arms({"n": 150}, {"n": 150}), "We gave tea or placebo to 150 patients in each group"),
    ],
)
def test_a_right_entry_has_no_fault(entry, text):
    assert faults(entry, text) == []


def test_a_minus_is_taken_from_the_words():
    verdicts = bind(effect("md", -24, -31, -17), "Waiting time fell by 24 minutes (95% CI 17 to 31)")
    assert [(verdict.status, verdict.is_sign_inferred) for verdict in verdicts] == [("bound", True)] * 3


def test_a_sign_outside_the_quote_still_counts():
    assert faults(effect("md", 500), "The cost was $--500 per patient.", "500 per patient") == ["effect_estimate"]


def test_only_numbers_within_the_quote_count():
    text = "The odds ratio was 0.80 in all adults (95% CI 0.65 to 0.98)."
    assert faults(effect("or", 0.8, 0.65, 0.98), text, "0.80 in all adults") == ["ci_lower", "ci_upper"]
    assert "odds ratio" in faults(effect("rr", 0.8), text, "0.80 in all adults")[0]


def test_a_risk_difference_may_be_a_proportion_or_a_percentage():
    text = "risk difference −3.1% (95% CI −5.0 to −1.2)"
    assert [verdict.printed_value for verdict in bind(effect("rd", -0.031, -0.05, -0.012), text)] == [-3.1, -5, -1.2]
    assert [verdict.printed_value for verdict in bind(effect("rd", -3.1, -5, -1.2), text)] == [None] * 3


@pytest.mark.parametrize(
    "text",
    [
        "Death occurred in 12 of 150 in the tea group and 31 of 148 in the placebo group.",
        "In the placebo group, 31/148 (21%) died, compared with 12/150 (8%) of those given tea.",
        "Death occurred in 31/148 and 12/150 patients in the placebo and tea groups, respectively.",
        "In the tea and placebo groups, 12 of 150 and 31 of 148 died, respectively.",
        "Fewer died with tea than with placebo (12/150 vs 31/148; RR 0.38, 95% CI 0.20 to 0.71).",
        "Compared with placebo, tea reduced mortality (12/150 vs. 31/148).",
        "Deaths (placebo: 31/148, tea: 12/150) were rare.",
        "Mortality in the tea group was 12/150 and 31/148 in the control group.",
        "Deaths were 31/148, 20/149 and 12/150 in the placebo, coffee and tea groups, respectively.",
        "Twelve (8%) of 150 patients assigned to tea and 31 (21%) of 148 assigned to placebo died.",
    ],
)
def test_each_arm_has_its_own_numbers(text):
    tea = {"events": 12, "n": 150}
    placebo = {"events": 31, "n": 148}
    assert [verdict.status for verdict in bind(two_arms(tea, placebo), text)] == ["bound"] * 4
    assert len(faults(two_arms(placebo, tea), text)) == 4
    assert len(faults(two_arms(tea | {"n": 148}, placebo | {"n": 150}), text)) == 2
    assert faults(two_arms(tea, placebo, names=("Camellia infusion", "Dummy drink")), text) == []


def test_values_that_no_words_give_to_an_arm_are_only_printed():
    verdicts = bind(two_arms({"percent": 8}, {"percent": 21}), "Mortality differed (8% vs 21%).")
    assert [verdict.status for verdict in verdicts] == ["printed"] * 2


def test_a_third_arm_does_not_pass_for_an_entered_one():
    text = "Pain was 3.1 (SD 1) in the 10 mg tea group, 2.2 (SD 1) in the 20 mg tea group and 5.0 (SD 1) with placebo."
    names = ("Tea 20 mg", "Placebo")
    assert faults(two_arms({"mean": 2.2}, {"mean": 5}, names=names), text) == []
    assert "10 mg tea group" in faults(two_arms({"mean": 3.1}, {"mean": 5}, names=names), text)[0]


def test_roles_that_the_names_contradict_are_a_conflict():
    entry = two_arms({"percent": 21}, {"percent": 8}, names=("Placebo", "Tea"))
    assert "role intervention" in faults(entry, "Mortality was 8% with tea and 21% with placebo.")[0]


@pytest.mark.parametrize(
    "text",
    [
        "Tea reduced the risk of death (RR 0.9, 95% CI 0.8 to 1.0) and stroke (RR 0.5, 95% CI 0.3 to 0.7).",
        "The RR was 0.9 (0.8 to 1.0) for death and 0.5 (0.3 to 0.7) for stroke.",
        "The RRs for death and stroke were 0.9 (0.8 to 1.0) and 0.5 (0.3 to 0.7), respectively.",
        "Death was as common (RR 0.9, 0.8 to 1.0), but stroke was less so (RR 0.5, 0.3 to 0.7).",
    ],
)
def test_another_outcome_of_the_sentence_is_a_conflict(text):
    assert faults(effect("rr", 0.9, outcome="Mortality"), text) == []
    assert faults(effect("rr", 0.5, outcome="Cerebrovascular events"), text) == []
    assert "stroke" in faults(effect("rr", 0.5, outcome="Mortality"), text)[0]
    assert "eath" in faults(effect("rr", 0.9, outcome="Stroke"), text)[0]


@pytest.mark.parametrize(
    "text",
    [
        "Mortality was lower (RR 0.9, 0.8 to 1.0), also after adjustment for age (RR 0.5, 0.3 to 0.7).",
        "Mortality was lower in men (RR 0.9, 0.8 to 1.0) and women (RR 0.5, 0.3 to 0.7).",
        "Mortality fell (RR 0.9, 0.8 to 1.0), above all in women (RR 0.5, 0.3 to 0.7).",
        "Mortality was associated with tea (RR 0.9, 0.8 to 1.0) and coffee (RR 0.5, 0.3 to 0.7).",
        "Tea reduced mortality (RR 0.9, 0.8 to 1.0), as did coffee (RR 0.5, 0.3 to 0.7).",
        "Tea reduced mortality (RR 0.9, 0.8 to 1.0), whereas coffee had a stronger effect (RR 0.5, 0.3 to 0.7).",
    ],
)
def test_an_outcome_goes_on_through_its_sentence(text):
    assert faults(effect("rr", 0.5, outcome="Mortality"), text) == []


def test_another_subgroup_is_a_conflict():
    text = "Mortality was lower in men (RR 0.9, 0.8 to 1.0) and women (RR 0.5, 0.3 to 0.7)."
    assert "women" in faults(effect("rr", 0.5, outcome="Mortality", subgroup="Men"), text)[0]


@pytest.mark.parametrize(
    "text",
    [
        "Pain (tea vs placebo) was 5.1 vs 6.2 at week 6 and 3.3 vs 6.0 at week 12.",
        "At 6 weeks mean pain was 5.1 with tea and 6.2 with placebo; at 3 months it was 3.3 and 6.0.",
        "Mean pain was 5.1 ± 1 and 3.3 ± 1 with tea at 6 and 12 weeks, respectively.",
    ],
)
def test_another_time_point_is_a_conflict(text):
    assert faults(two_arms({"mean": 3.3}, {}, timepoint="12 weeks"), text) == []
    assert faults(two_arms({"mean": 5.1}, {}, timepoint="End of treatment"), text) == []
    [message] = faults(two_arms({"mean": 5.1}, {}, timepoint="12 weeks"), text)
    assert '"6 weeks"' in message or '"week 6"' in message


@pytest.mark.parametrize(
    ("text", "is_cited"),
    [
        ("Smith et al. reported a mortality of 12%, whereas we found 8%.", True),
        ("In a previous trial, mortality was 12%.", True),
        ("Our mortality (8%) was lower than the 12% reported by Smith et al.", True),
        ("## Introduction\n\nTea lowers mortality to 12% [4].", True),
        ("## Discussion\n\nMortality in such patients is 12%<sup>4</sup>.", True),
        ("Smith et al. reported a mortality of 8%, whereas we found 12%.", False),
        ("Consistent with earlier studies that showed a benefit, mortality was 12% [4].", False),
        ("Mortality was 12%, similar to that reported by Smith et al.", False),
        ("## Discussion\n\nMortality was 12%, in line with the registry [4].", False),
        ("## Results\n\nMortality was 12% by the usual definition [4].", False),
        ("## Results\n\nSeven trials [3-9] reported a mortality of 12%.", False),
    ],
)
def test_a_result_of_another_study_is_a_conflict(text, is_cited):
    found = faults(two_arms({"percent": 12}, {}), text, text.split("\n")[-1])
    assert found == (["12 is printed as a result of another study, which the paper cites."] if is_cited else [])


@pytest.mark.parametrize("piece", ["12 (8%) vs ", "12 in the tea group, ", "RR 12 (1-20), ", "(", "12 and ", "mean "])
def test_a_long_quote_takes_little_time(piece):
    entry = two_arms({"events": 12, "n": 12}, {"events": 12, "percent": 8})
    started = time.process_time()
    bind(entry, piece * (5000 // len(piece)))
    assert time.process_time() - started < 2


PIECES = ["12", "8", "0.5", "0", "95", "1e999", " ", " ", "(", ")", "%", " ± ", "-", "/", ", ", " vs ", " and ", ". A"]
PIECES += [" CI ", "RR ", "p=", " in the tea group", " with placebo", " respectively", " at ", " weeks", "\n\n", "~~"]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(PIECES), min_size=4, max_size=30).map("".join), st.integers(0, 4))
def test_each_verdict_is_on_a_number_of_the_quote(text, start):
    entry = two_arms({"events": 12, "percent": 8}, {"events": 8, "mean": 0.5}, timepoint="12 weeks")
    verdicts = bind_in_prose(entry, text, [(start, len(text))])
    assert len({verdict.number for verdict in verdicts}) == len(verdicts)
    for verdict in verdicts:
        assert verdict.span[1] > start
        assert bool(verdict.message) == (verdict.status == "conflict")
