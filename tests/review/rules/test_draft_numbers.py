"""The numbers of a draft: which are listed, whether a cited paper states them, and their arithmetic."""

import random
import re

import pytest

from citeproof.rules.manuscript.numbers import (
    Paper,
    Statement,
    check_numbers,
    closest_passage,
    contrary_estimates,
    disagreements,
    listed_numbers,
)

TEXT = """\
# Green tea after hip surgery: a randomised trial

## Abstract

We randomly assigned 412 patients at 14 hospitals to green tea or placebo. Delirium occurred in 31 of 205 patients \
(15.1%) in the tea group and 52 of 207 (25.1%) in the placebo group (risk ratio 0.60, 95% CI 0.40 to 0.90; p = 0.013).

## Introduction

Hip fracture is common in old age. A previous survey reported that 38.4% of nursing homes serve no tea at night [3].

## Results

The median hospital stay was 9.5 days (IQR 6 to 14). Systolic blood pressure fell by 7.25 mmHg during the first week. \
Wound infection was less frequent with tea than with placebo (4.4% vs 8.7%). Sleep improved in most patients \
(p < 0.001). Falls were recorded by nurses, who did not know the allocation.

Grip strength was correlated with age (r = −0.42). The odds ratio for readmission was 1.35 (95% CI 0.85 to 2.15).

Table 2. Outcomes at 12 weeks. Values are mean (SD) or n (%).

| Outcome | Tea (n = 205) | Placebo (n = 207) | Mean difference (95% CI) | P value |
|---|---|---|---|---|
| Pain score | 3.42 (1.21) | 4.18 (1.37) | −0.76 (−1.01 to −0.51) | 0.002 |
| Walking distance, m | 312.6 (88.1) | 287.3 (91.4) | 25.3 (7.9 to 42.7) | 0.004 |
| Adverse events | 64 (31.2) | 58 (28.0) |  | 0.48 |
| Serious adverse events | 12 (5.9) | 17 (8.2) |  | 0.35 |

QoL, quality of life.

## References

1. Ng A. Coffee lowered mortality by 27.3% in 1,876 dockers. J Coffee. 2001;4:12.
"""
ODD_PIECES = "12 0.60 −3 1e999 0 9.5 % ( ) , / ± to of and vs p = < OR 95% CI mean tea | <sup>2</sup> two F(1,"
PAPER = Paper(TEXT, [(TEXT.index("## References"), len(TEXT))])
OTHER = Paper(
    "# Lichens\n\nLichen covered 15.1% of the boulders. We sampled 412 thalli, whose median width was 2.8 cm."
)


def checked(text, papers=(PAPER,), **place):
    return {verdict.number.text: verdict for verdict in check_numbers(Statement(text, **place), papers)}


@pytest.mark.parametrize(
    ("text", "listed"),
    [
        ("In 2019, 45 patients with COVID-19 and type 2 diabetes had IL-6 of 3.5 pg/ml (Table 2).", ["45", "3.5"]),
        ("We used RoB 2 and RevMan 5.4 (see Section 3.1 and Figures 2 and 3) on 12 March 2021.", []),
        ("Grade 3/4 events followed 5-FU in 12%, F(1, 85) = 4.2.", ["12", "4.2"]),
        ("The risk ratio was 0.8 (95% CI 0.7 to 0.9).", ["0.8", "0.7", "0.9"]),
        ("Seven trials compared the two groups, and 2010 women took part.", ["Seven", "2010"]),
        ("In one earlier report, only one trial was blinded.", ["one"]),
        ("See https://example.org/12.5 and doi:10.1000/182, which a 2019 study cites.", []),
    ],
)
def test_only_numbers_that_state_something_are_listed(text, listed):
    assert [number.text for number in listed_numbers(Statement(text))] == listed


def test_a_citation_is_not_read_and_a_cell_takes_its_roles_from_the_table():
    assert [each.span for each in listed_numbers(Statement("It was 12% (14).", ((11, 15),)))] == [(7, 9)]
    cell = Statement("3.4 (1.2)", row="Pain", column="Tea, mean (SD)")
    assert [number.role for number in listed_numbers(cell)] == ["mean", "sd"]


@pytest.mark.parametrize(
    "text",
    [
        "The trial enrolled 412 people in 14 hospitals.",
        "Tea lowered the risk of delirium (RR 0.6, 95% CI 0.4–0.9, P=.01).",
        "A quarter of controls became delirious (52/207, 25%), against 15% of those given tea.",
        "Compared with placebo, tea halved wound infections (4.4% vs 8.7%).",
        "Wound infection affected 8.7% of the placebo arm and 4.4% of the tea arm.",
        "Patients stayed in hospital for a median of 9.5 days.",
        "The change in systolic blood pressure was −7.3 mmHg.",
        "Tea reduced pain scores by 0.76 points (95% CI 0.51 to 1.01).",
        "Mean pain was 4.2 (SD 1.4) on placebo and 3.4 (SD 1.2) on tea.",
        "For placebo and tea, walking distance came to 287 m and 313 m, respectively.",
        "Serious adverse events occurred in 12 of 205 patients on tea.",
        "About 400 patients were randomised.",
        "Tea reduced pain scores by 0.76 points (95% CI −1.01 to −0.51).",
        "Tea improved the walking distance (312.6 vs 287.3 m).",
    ],
)
def test_a_paraphrase_is_matched(text):
    verdicts = checked(text)
    assert verdicts
    assert {number: verdict.status for number, verdict in verdicts.items()} == dict.fromkeys(verdicts, "matched")


@pytest.mark.parametrize(
    ("text", "number", "reason", "printed"),
    [
        ("Tea prevented delirium (RR 0.06, 95% CI 0.40 to 0.90).", "0.06", "other_value", "0.60"),
        ("The median hospital stay was 5.9 days.", "5.9", "other_value", "9.5"),
        ("The odds ratio for readmission was 2.15.", "2.15", "other_value", "1.35"),
        ("Tea prevented delirium (OR 0.60, 95% CI 0.40 to 0.90).", "0.60", "other_measure", "0.60"),
        ("The mean hospital stay was 9.5 days.", "9.5", "other_role", "9.5"),
        ("The median hospital stay was 9.5 weeks.", "9.5", "other_unit", "9.5"),
        ("Pain was 3.42 (SE 1.21) with tea.", "1.21", "other_role", "1.21"),
        ("Grip strength was correlated with age (r = 0.42).", "0.42", "other_sign", "−0.42"),
        ("Systolic blood pressure rose by 7.25 mmHg.", "7.25", "other_sign", "7.25"),
        ("Sleep improved in most patients (p > 0.001).", "0.001", "other_comparison", "0.001"),
        ("Delirium occurred in 25.1% with tea and 15.1% with placebo.", "25.1", "other_label", "15.1"),
        ("Wound infection was less frequent with placebo than with tea (4.4% vs 8.7%).", "4.4", "other_label", "8.7"),
        ("The pain score was 4.18 in the tea group.", "4.18", "other_label", "3.42"),
        ("Serious adverse events occurred in 64 (31.2%) on tea.", "64", "other_label", "12"),
    ],
)
def test_a_mistake_differs_and_the_right_number_is_shown(text, number, reason, printed):
    verdict = checked(text)[number]
    assert (verdict.status, verdict.reason) == ("differs", reason)
    assert TEXT[slice(*verdict.printed.span)] == verdict.printed.text == printed
    assert printed in verdict.message


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("Coffee lowered mortality by 27.3% in 1,876 dockers.", "27.3"),  # Only in the reference list
        ("Surgeons had 9.5 years of training.", "9.5"),
        ("Tea prevented delirium (RR 0.60, 95% CI 0.40 to 0.90; p < 0.05).", "0.05"),  # True, and not printed
        ("Delirium was 10 percentage points rarer with tea (15.1% vs 25.1%).", "10"),
        ("Adverse events occurred in 12 patients on tea.", "12"),
        ("The odds ratio for delirium was 1.35 (95% CI 0.85 to 2.15).", "1.35"),
    ],
)
def test_a_number_without_its_context_is_unknown(text, number):
    assert checked(text)[number].status == "unknown"


def test_each_number_is_found_in_its_own_paper_and_in_no_other():
    text = "Lichen covered 15.1% of boulders, and the median hospital stay was 9.5 days."
    verdicts = checked(text, (PAPER, OTHER))
    assert [(each.status, each.printed.source) for each in verdicts.values()] == [("matched", 1), ("matched", 0)]
    assert {each.status for each in checked("Of 412 patients, 15.1% had delirium.", (OTHER,)).values()} == {"unknown"}


def test_words_alone_show_no_difference_while_a_cited_paper_is_unread():
    statement = Statement("The median hospital stay was 5.9 days.")
    assert check_numbers(statement, [PAPER], has_unread=True)[0].status == "unknown"


def test_a_cell_is_matched_by_its_row_and_column():
    right = checked("3.4 (1.2)", row="Ng 2020", column="Pain with tea, mean (SD)")["3.4"]
    assert (right.status, right.printed.row, right.printed.column) == ("matched", "Pain score", "Tea (n = 205)")
    assert checked("3.4 (1.2)", row="Ng 2020", column="Pain with placebo, mean (SD)")["3.4"].status == "differs"
    assert checked("412", row="Ng 2020", column="N")["412"].status == "matched"
    assert checked("412", row="Ng 2020", column="Sample size")["412"].status == "matched"
    assert checked("0.60 (0.40–0.90)", row="Ng 2020", column="RR (95% CI)")["0.60"].status == "matched"
    assert checked("0.60 (0.40–0.90)", row="Ng 2020", column="HR (95% CI)")["0.60"].status == "differs"


def test_the_numbers_of_a_sentence_do_not_match_under_the_name_of_a_row():
    paper = Paper(
        "Mean stay was 4.25 ± 1.27 days with surgery and 2.14 ± 1.13 days with laser.\n\n"
        "| Outcome | Surgery | Laser |\n|---|---|---|\n| Ileus | 3 | 0 |\n| Fever | 5 | 2 |\n"
    )
    for subject, is_matched in (("Stay", True), ("Ileus", False)):
        verdicts = checked(f"{subject} was 4.25 ± 1.27 with surgery and 2.14 ± 1.13 with laser.", [paper])
        assert {verdict.status == "matched" for verdict in verdicts.values()} == {is_matched}


def test_two_columns_whose_names_cannot_be_assigned_match_in_neither_order():
    paper = Paper(
        "| Outcome | All patients | Treatment group |\n|---|---|---|\n| Dropouts at follow-up | 527 | 304 |\n"
    )
    verdicts = checked("For All patients and Treatment group, dropouts at follow-up came to 304 and 527.", [paper])
    assert "matched" not in {verdict.status for verdict in verdicts.values()}


def test_an_item_of_a_list_does_not_match_under_the_name_of_another():
    paper = Paper("The oil was active against moths and beetles with lethal doses of 55.99 and 97.43, respectively.")
    assert checked("The lethal dose of the oil for moths was 55.99.", [paper])["55.99"].status == "matched"
    assert checked("The lethal dose of the oil for moths was 97.43.", [paper])["97.43"].status != "matched"


def all_statuses(text, paper):
    return {verdict.status for verdict in check_numbers(Statement(text), [Paper(paper)])}


@pytest.mark.parametrize("printed", ["1%", "0.74"])
@pytest.mark.parametrize("written", ["one", "1"])
def test_a_bare_count_is_neither_a_rounding_nor_a_percentage(written, printed):
    paper = f"The yield of essential oil from the roots of basil was {printed} in the report."
    text = f"The yield of essential oil from the roots of basil is in {written} report."
    assert all_statuses(text, paper) == {"unknown"}


def test_a_count_is_compared_with_the_column_of_counts():
    heading = "Ever vaccinated against influenza"
    paper = Paper(f"| | {heading} n | {heading} % |\n|---|---|---|\n| Female | 103 | 52.8 |\n| Male | 81 | 47.6 |\n")
    for count, status in (("103", "matched"), ("130", "differs")):
        verdict = checked(f"Females ever vaccinated against influenza came to {count}.", [paper])[count]
        assert (verdict.status, verdict.printed.text) == (status, "103")


@pytest.mark.parametrize(
    "headings",
    [("Overall", "With tea"), ("(1) Income", "(2) Income"), ("Aged 23-30", "Aged 31-60"), ("Tea + rest", "Rest")],
)
def test_copied_headings_tell_columns_apart_that_single_words_do_not(headings):
    paper = "| | {} | {} |\n|---|---|---|\n| Calcium | 2.24 | 2.71 |\n| Sodium | 139.5 | 141.2 |\n".format(*headings)
    text = "For {} and {}, calcium came to {} and {}, respectively."
    assert all_statuses(text.format(*headings, 2.24, 2.71), paper) == {"matched"}
    swapped = checked(text.format(*headings, 2.71, 2.24), [Paper(paper)])
    assert "matched" not in (swapped["2.71"].status, swapped["2.24"].status)


def test_the_number_of_one_group_is_not_that_of_all():
    paper = "| | Overall | Readmitted |\n|---|---|---|\n| Diabetic nephropathy | 360 (22.7%) | 49 (40.8%) |"
    assert all_statuses("Diabetic nephropathy was found in 360 (22.7%).", paper) == {"matched"}
    assert all_statuses("Diabetic nephropathy was found in 49 (40.8%).", paper) == {"unknown"}
    assert all_statuses("Diabetic nephropathy was found in 49 (40.8%) of those readmitted.", paper) == {"matched"}


def test_to_name_an_arm_is_not_to_name_a_row():
    paper = (
        "| | Tea | Placebo |\n|---|---|---|\n| Smokers | 41 (20.5) | 44 (22.6) |\n| Earlier tea | 9 (4.5) | 7 (3.6) |"
    )
    assert all_statuses("Smokers were 41 (20.5) with tea and 44 (22.6) with placebo.", paper) == {"matched"}


def test_the_control_groups_number_does_not_match_unless_that_group_is_named():
    paper = "Children were randomised to receive either placebo (n = 145) or 1–15 mg/day aripiprazole (n = 147)."
    assert all_statuses("In all, 145 children received aripiprazole.", paper) == {"unknown"}
    assert all_statuses("In all, 145 children received placebo.", paper) == {"matched"}


def test_a_table_that_gives_a_result_to_another_outcome_keeps_it_from_matching():
    paper = (
        "Readmission after dialysis raised mortality (HR 2.66, 95% CI 1.91–3.70).\n\n"
        "| | Cardiac, HR (95% CI) | Infectious, HR (95% CI) |\n|---|---|---|\n"
        "| Model 3 | 2.66 (1.91–3.70) | 3.05 (0.95–9.79) |\n"
    )
    text = "Readmission after dialysis raised {} mortality (HR 2.66, 95% CI 1.91 to 3.70)."
    assert all_statuses(text.format("cardiac"), paper) == {"matched"}
    assert "matched" not in all_statuses(text.format("infectious"), paper)


@pytest.mark.parametrize(
    ("text", "is_contrary"),
    [
        ("Tea increased delirium (RR 0.60).", True),
        ("Delirium was less common with tea than with placebo (OR 1.8).", True),
        ("Tea lengthened the stay (MD −1.2 days).", True),
        ("Tea reduced delirium (RR 0.60) and increased nausea (RR 1.9).", False),
        ("Delirium was more common with placebo than with tea (RR 0.60).", False),
        ("Tea did not increase delirium (RR 0.90).", False),
        ("Tea increased survival (HR 0.60).", False),
        ("Increasing age lowered the odds (OR 0.90).", False),
        ("Tea reduced pain (MD 1.2).", False),
    ],
)
def test_words_that_plainly_go_against_their_estimate(text, is_contrary):
    assert bool(list(contrary_estimates(Statement(text)))) == is_contrary


def test_a_number_that_the_paper_only_cites_is_second_hand():
    assert checked("Some 38.4% of nursing homes serve no tea at night.")["38.4"].printed.is_second_hand
    assert not checked("The median hospital stay was 9.5 days.")["9.5"].printed.is_second_hand


def test_no_changed_digit_of_a_copied_sentence_is_matched():
    chance = random.Random(1)
    sentences = [each for each in re.split(r"(?<=\.) (?=[A-Z])|\n", TEXT[: TEXT.index("Table 2")]) if "#" not in each]
    numbers = [(sentence, number) for sentence in sentences for number in listed_numbers(Statement(sentence))]
    assert len(numbers) > 20
    for sentence, number in numbers:
        assert checked(sentence)[number.text].status == "matched"
        start, end = number.span
        digit = chance.choice([each for each in "123456789" if each != sentence[end - 1]])
        verdicts = check_numbers(Statement(sentence[: end - 1] + digit + sentence[end:]), [PAPER])
        assert [each.status for each in verdicts if each.number.span[0] == start] != ["matched"]


def test_odd_text_gets_a_verdict_for_each_listed_number():
    chance = random.Random(2)
    pieces = ODD_PIECES.split()
    for _ in range(150):
        text = " ".join(chance.choices(pieces, k=chance.randint(1, 14)))
        statement = Statement(text)
        verdicts = check_numbers(statement, [PAPER, Paper(text), Paper("")])
        assert [verdict.number for verdict in verdicts] == listed_numbers(statement)
        assert all(set(each.numbers) <= set(listed_numbers(statement)) for each in disagreements(statement))


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("Pain eased in 92 of 55 patients.", ["count_above_total"]),
        ("That night 92 of 55 slept well.", ["count_above_total"]),
        ("They took 12 of 5 mg each night.", []),
        ("Pain eased in 92/55 (60%).", ["count_above_total"]),
        ("Pain eased in 22 of 55 patients (60%).", ["wrong_percentage"]),
        ("Of 55 patients, 22 (60%) died.", ["wrong_percentage"]),
        ("The RR was 8.66 (95% CI 2.1 to 7.9).", ["outside_interval"]),
        ("The RR was 0.52 (95% CI 0.50 to 0.90).", ["lopsided_interval"]),
        ("The RR was 0.60 (95% CI 0.40 to 0.90; p = 0.6).", ["wrong_p"]),
        ("The RR was 0.60 (95% CI 0.40 to 0.90; p = 0.013).", []),
        ("The RR was 0.60 (95% CI 0.40 to 0.90; I² = 0%, p = 0.6).", []),
        ("The RR was 0.60 (95% CI 0.40 to 0.90; p = 0.6 for interaction).", []),
        ("Pain eased in 2 of 3 patients (66%), and pressure was 120/80.", []),
        ("Of 200 patients, 100 (50%) were women, of whom 20 (20%) smoked.", []),
        ("Weight fell by 2.1 kg (95% CI −3.0 to −1.2).", []),
    ],
)
def test_arithmetic(text, codes):
    assert [each.code for each in disagreements(Statement(text))] == codes


def test_the_closest_passage_is_offered_and_never_a_reference():
    span = closest_passage(Statement("The nurses who noted falls were blinded to allocation."), PAPER)
    assert TEXT[slice(*span)].startswith("Falls were recorded by nurses")
    assert closest_passage(Statement("Dockers drink coffee."), PAPER) is None
