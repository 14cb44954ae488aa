"""Which rows an analysis takes, what it says of the others, and what it warns of."""

import math

import pytest

from citeproof.formats.analysis_prose import methods_text
from harness import sql
from trials import binary, continuous, enter, reported


def left_out(result):
    return {each["study"]: each["code"] for each in result["left_out"]}


def pooled_ids(result):
    return [study["evidence_id"] for study in result["studies"]]


def warning(result, words):
    (found,) = [each for each in result["warnings"] if words in each]
    return found


def test_arms_and_reported_estimates_are_pooled_together(review):
    enter(review, 1, binary(10, 100, 20, 100))
    enter(review, 2, reported("rr", 0.8, 0.5, 1.28, level=90))
    enter(
        review,
        3,
        {"quote": "The RR was 0.75 (p = 0.012) overall."},
        effect_measure="rr",
        effect_estimate=0.75,
        p_value=0.012,
    )
    enter(
        review,
        4,
        {"quote": "The RR was 0.9 (p > 0.05) overall."},
        effect_measure="rr",
        effect_estimate=0.9,
        p_value=0.05,
    )
    enter(review, 5, reported("or", 0.8, 0.5, 1.28))
    enter(review, 6, binary(0, 50, 0, 50))
    result = review.synthesis_record(outcome=" SLEEP", measure="RR", model="common")
    logs = [math.log(0.5), math.log(0.8), math.log(0.75)]
    weights = [1 / 0.13, (1.6448536 / math.log(1.6)) ** 2, 1 / 0.11451654**2]
    assert math.log(result["estimate"]) == pytest.approx(
        math.fsum(y * w for y, w in zip(logs, weights, strict=True)) / sum(weights)
    )
    assert (result["k"], result["participants"]) == (3, None)
    assert left_out(result) == {"pmid:4": "no_variance", "pmid:5": "other_measure", "pmid:6": "no_events"}
    assert "pmid:3" in warning(result, "from the p value")
    assert left_out(review.synthesis_record(outcome="Sleep", measure="rr", model="mh"))["pmid:2"] == "needs_counts"


def test_a_mean_difference_uses_t_and_an_adjusted_one_goes_before_its_arms(review):
    arms = continuous(14, 5, 25, 10, 5, 22)
    effect = reported("md", 3.8, 1.04, 6.56)
    enter(review, 1, arms | effect | {"quote": f"{arms['quote']} {effect['quote']}"}, adjusted=True)
    assert review.synthesis_record(outcome="Sleep", measure="md")["se"] == pytest.approx(1.370336803581)
    assert review.synthesis_record(outcome="Sleep", measure="md", prefer="arms")["estimate"] == 4


def test_arms_of_one_role_are_combined_and_derived_numbers_count(review):
    arms = [
        {"name": "Low", "role": "intervention", "n": 50, "percent": 10},
        {"name": "High", "role": "intervention", "n": 50, "events": 3},
        {"name": "Water", "role": "comparator", "n": 50, "events": 16},
    ]
    enter(review, 1, {"quote": "It was 10% of 50 with Low, 3/50 with High and 16/50 with Water.", "arms": arms})
    result = review.synthesis_record(outcome="Sleep", measure="rr")
    assert (result["estimate"], result["participants"]) == (pytest.approx(0.25), 150)
    assert result["studies"][0]["intervention"].items() >= {"name": "Low + High", "n": 100, "events": 8}.items()
    assert review.synthesis_record(outcome="Sleep", measure="rr", intervention="high")["estimate"] == pytest.approx(
        3 / 16
    )


def test_a_study_counts_once_across_its_rows_and_reports(review):
    early = enter(review, 1, binary(10, 100, 20, 100), timepoint="4 weeks", result_label="early")
    late = enter(review, 1, binary(15, 100, 25, 100), timepoint="1 year", result_label="late")
    other = enter(review, 2, binary(5, 50, 9, 50), timepoint="28 days")
    error = review.refusal("synthesis_record", outcome="Sleep", measure="rr")
    assert f'evidence {early} (timepoint "4 weeks"' in error
    assert f'evidence {late} (timepoint "1 year"' in error

    result = review.synthesis_record(outcome="Sleep", measure="rr", timepoint="4 Weeks")
    assert (pooled_ids(result), left_out(result)) == ([early], {"pmid:2": "not_chosen"})
    assert pooled_ids(review.synthesis_record(outcome="Sleep", measure="rr", evidence_ids=late)) == [late, other]
    both = {"outcome": "Sleep", "measure": "rr", "timepoint": ["4 weeks", "28 days"]}
    assert pooled_ids(review.synthesis_record(**both)) == [early, other]

    review.study_link(paper_refs=["pmid:1", "pmid:2"], study="TEA-1")
    assert "TEA-1 has evidence" in review.refusal("synthesis_record", **both)
    assert [each["code"] for each in review.synthesis_table()["failed"]] == ["competing_rows"]
    assert "has no result" in warning(review.review_status(), "Analysis 3")


def test_two_records_that_are_merged_count_once(review):
    records = "".join(f"TY  - JOUR\nTI  - {title}\nER  -\n" for title in ("Hats", "Caps"))
    review.records_import(source="PubMed", text=records, query="hats", date_run="2020-02-29")
    first, _ = (enter(review, number, binary(10, 100, 20, 100), paper_ref=f"record:{number}") for number in (1, 2))
    assert "study_link" in warning(review.synthesis_record(outcome="Sleep", measure="rr"), "very same numbers")
    review.dedup_decide(record_a="1", record_b="2", decision="merge")
    assert "counts once" in review.refusal("synthesis_record", outcome="Sleep", measure="rr")
    result = review.synthesis_record(outcome="Sleep", measure="rr", evidence_ids=[first])
    assert (result["participants"], result["left_out"]) == (200, [])


def test_rows_that_may_not_be_relied_on_and_missing_studies_are_named(review):
    review.include(1, 2, 3, 5)
    enter(review, 1, binary(10, 100, 20, 100))
    enter(review, 2, binary(11, 100, 20, 100), source_text="The paper says something else altogether.")
    enter(review, 4, binary(12, 100, 20, 100))
    enter(review, 5, binary(13, 100, 20, 100))
    result = review.synthesis_record(outcome="Sleep", measure="or", exclude="pmid:5")
    codes = {"pmid:2": "quote_not_verified", "pmid:3": "no_row", "pmid:4": "paper_not_included", "pmid:5": "excluded"}
    assert left_out(result) == codes
    assert "pmid:2; pmid:5; pmid:3" in warning(result, "Included, but")
    assert [flag["code"] for flag in result["studies"][0]["flags"]] == ["supplied_source"]
    assert "one study" in warning(result, "nothing is pooled")


def test_a_retracted_paper_is_left_out(review):
    enter(review, 1, binary(10, 100, 20, 100))
    enter(review, 2, binary(1, 100, 20, 100), paper_ref="10.5555/gone")
    check = "insert into doi_checks (doi, status, retracted, updated_at) values ('10.5555/gone', 'resolved', 1, '')"
    sql(review.file, check)
    assert left_out(review.synthesis_record(outcome="Sleep", measure="rr")) == {"10.5555/gone": "paper_retracted"}


def test_a_studys_subgroups_never_count_beside_its_whole(review):
    whole = enter(review, 1, binary(10, 100, 20, 100))
    men = enter(review, 1, binary(4, 50, 12, 50), subgroup="Men")
    women = enter(review, 1, binary(6, 50, 8, 50), subgroup="Women")
    assert pooled_ids(review.synthesis_record(outcome="Sleep", measure="rr")) == [whole]
    grouped = {"outcome": "Sleep", "measure": "rr", "subgroup_by": "subgroup"}
    result = review.synthesis_record(**grouped)
    assert (pooled_ids(result), result["study_count"], result["participants"]) == ([men, women], 1, 200)

    overlapping = enter(review, 1, binary(3, 30, 5, 30), subgroup="Smokers")
    assert "counts once" in review.refusal("synthesis_record", **grouped)
    enter(review, 2, binary(4, 50, 12, 50, ("Low", "Water")), subgroup="Low dose")
    enter(review, 2, binary(2, 50, 12, 50, ("High", "Water")), subgroup="High dose")
    assert "but pmid:2 has" in review.refusal("synthesis_record", **grouped, exclude=[overlapping])


def test_subgroups_by_a_characteristic_and_by_risk_of_bias(review):
    for number, (country, grade) in enumerate([("Peru", "low"), ("peru", "high"), ("Chad", "low"), (None, None)], 1):
        enter(review, number, binary(5 * number, 100, 20, 100))
        paper = {"paper_ref": f"pmid:{number}"}
        if country:
            quote = f"The trial was run in {country}."
            review.study_record(
                **paper, source_text=quote, characteristics={"field": "Country", "value": country, "quote": quote}
            )
            for domain in "12345":
                review.rob_record(
                    **paper, tool="rob2", domain=domain, judgement=grade, quote="not reported", rationale="Looked"
                )
    result = review.synthesis_record(outcome="Sleep", measure="rr", subgroup_by="country")
    assert {each["name"]: each["k"] for each in result["subgroups"]} == {"Peru": 2, "Chad": 1, "Not given": 1}
    assert result["subgroup_test"]["df"] == 1
    assert result["without_high_risk"] == result["leave_one_out"][1]
    by_bias = review.synthesis_record(outcome="Sleep", measure="rr", subgroup_by="Risk of bias")
    assert [each["k"] for each in by_bias["subgroups"]] == [2, 1, 1]
    facts = review.synthesis_table()["syntheses"][0]["grade_facts"]
    assert facts["risk_of_bias"]["weight_at_high_risk"] == result["studies"][1]["weight"]
    assert "Country" in review.refusal("synthesis_record", outcome="Sleep", measure="rr", subgroup_by="dose")


def test_reversal_and_the_warnings_of_continuous_outcomes(review):
    enter(review, 1, continuous(10, 4, 30, 12, 4, 30), unit="minutes", value_kind="final", study_design="Cluster RCT")
    enter(review, 2, continuous(9, 0.4, 30, 7, 0.4, 30), unit="hours", value_kind="change", study_design="Cross-over")
    result = review.synthesis_record(outcome="Sleep", measure="md", reverse="PMID: 2")
    assert [study["estimate"] for study in result["studies"]] == [-2, -2]
    assert "minutes (pmid:1); hours (pmid:2)" in warning(result, "mixed units")
    assert result["unit"] is None
    result = review.synthesis_record(outcome="Sleep", measure="smd", hartung_knapp=True)
    assert "change (pmid:2)" in warning(result, "final values")
    assert warning(result, "implausible").endswith(": pmid:2.")
    assert warning(result, "cluster").endswith(": pmid:1.")
    assert warning(result, "crossover").endswith(": pmid:2.")
    assert "too few" in warning(result, "Hartung-Knapp")


def test_a_risk_difference_that_was_stored_as_entered_is_put_on_the_common_scale(review):
    enter(review, 1, reported("rd", -0.05, -0.09, -0.01))
    earlier = enter(review, 2, reported("rd", -5.0, -9.0, -1.0))
    as_released = "entered_per = null, numbers = null, effect_estimate = -5, ci_lower = -9, ci_upper = -1"
    sql(review.file, f"update evidence set {as_released} where id = ?", earlier)
    result = review.synthesis_record(outcome="Sleep", measure="rd")
    assert result["estimate"] == pytest.approx(-0.05)
    assert "pmid:2" in warning(result, "read as per 100")


def test_what_cannot_be_pooled_is_refused_with_the_remedy(review):
    enter(review, 1, binary(0, 100, 20, 100))
    wrong = {
        "The review has: Sleep": {"outcome": "Slep"},
        "only an odds ratio": {"model": "peto"},
        "pools counts": {"measure": "md", "model": "mh"},
        "needs random effects": {"model": "common", "hartung_knapp": True},
        "needs a reported hr": {"measure": "hr"},
        "empty in every study": {"model": "mh"},
        "reverse names no row": {"reverse": ["pmid:9"]},
        "evidence_ids names no row": {"evidence_ids": [99]},
    }
    for words, choices in wrong.items():
        assert words in review.refusal("synthesis_record", **{"outcome": "Sleep", "measure": "rr"} | choices)


def test_a_choice_passes_to_the_row_that_is_recorded_in_place_of_a_withdrawn_one(review):
    rows = {
        "evidence_ids": (1, continuous(10, 4, 30, 12, 4, 30)),
        "reverse": (2, continuous(12, 4, 31, 10, 4, 31)),
        "exclude": (3, continuous(50, 4, 32, 10, 4, 32)),
    }
    enter(review, 1, continuous(11, 4, 30, 12, 4, 30), result_label="early")
    ids = {argument: enter(review, *row) for argument, row in rows.items()}
    review.synthesis_record(outcome="Sleep", measure="md", **ids)
    for row_id in ids.values():
        review.record_retract(kind="evidence", id=row_id, reason="Misread")
    for result in (review.synthesis_table(), review.review_status(), review.review_verify()):
        assert "Analysis 1" in warning(result, "no longer has")

    for row in rows.values():
        enter(review, *row)
    table = review.synthesis_table()
    assert (table["syntheses"][0]["estimate"], table["warnings"]) == (pytest.approx(-2), [])


def test_a_study_stays_reversed_when_its_name_changes(review):
    enter(review, 1, continuous(12, 4, 30, 10, 4, 30))
    review.study_link(paper_refs=["pmid:1"], study="TEA-1")
    review.synthesis_record(outcome="Sleep", measure="md", reverse="tea-1")
    review.study_link(paper_refs=["pmid:1"], study="MOONBEAM")
    assert review.synthesis_table()["syntheses"][0]["estimate"] == -2


def test_the_studies_that_are_missing_are_the_included_ones(review):
    review.include(1, 2)
    review.study_link(paper_refs=["pmid:2", "pmid:3"], study="TEA-1")
    for number, timepoint in ((1, "4 weeks"), (3, "4 weeks"), (4, "1 year")):
        enter(review, number, binary(number, 100, 20, 100), timepoint=timepoint)
    result = review.synthesis_record(outcome="Sleep", measure="rr", timepoint="4 weeks")
    assert warning(result, "Included, but").endswith(": TEA-1.")
    assert left_out(result)["pmid:4"] == "paper_not_included"


def test_a_study_that_is_named_like_another_paper_is_told_from_it(review):
    record = "PMID- 1\nTI  - Hats\nFAU - Gnome, A\nDP  - 2020\n"
    review.records_import(source="PubMed", text=record, query="hats", date_run="2020-02-29")
    first, _ = (enter(review, number, binary(number, 100, 20, 100)) for number in (1, 2))
    review.study_link(paper_refs=["pmid:2"], study="Gnome 2020")
    result = review.synthesis_record(outcome="Sleep", measure="rr", exclude="Gnome 2020")
    assert pooled_ids(result) == [first]
    assert warning(result, "Included, but").endswith(": Gnome 2020.")


def test_a_reported_estimate_that_may_be_of_something_else_is_warned_of(review):
    arms = [{"name": name, "role": "intervention", "n": 50} for name in ("Low", "High")]
    enter(review, 1, reported("rr", 0.8, 0.5, 1.28), arms=[*arms, {"name": "Water", "role": "comparator", "n": 50}])
    result = review.synthesis_record(outcome="Sleep", measure="rr", intervention="High", reverse="pmid:1")
    assert result["participants"] == 100
    assert warning(result, "several arms").endswith(": pmid:1.")
    assert warning(result, "not the ratio of the opposite outcome").endswith(": pmid:1.")


def test_the_doubts_that_other_rows_reports_and_votes_raise(review):
    review.screen([1, 2, 3], "title_abstract", "include", "ana")
    review.screen([1, 2, 3], "full_text", "include", "ana")
    review.screen([3], "title_abstract", "include", "bo")
    review.screen([3], "full_text", "exclude", "bo")
    enter(review, 1, binary(10, 100, 20, 100))
    enter(review, 1, binary(2, 20, 5, 20), subgroup="Men")
    enter(review, 2, binary(11, 100, 20, 100))
    enter(review, 3, binary(20, 100, 12, 100, ("Water", "Tea")))
    review.study_link(paper_refs=["pmid:2", "10.5555/gone"], study="TEA-2")
    check = "insert into doi_checks (doi, status, retracted, updated_at) values ('10.5555/gone', 'resolved', 1, '')"
    sql(review.file, check)
    result = review.synthesis_record(outcome="Sleep", measure="rr", subgroup_by="subgroup")
    assert warning(result, "only some of the study's participants").endswith(": pmid:1.")
    assert warning(result, "Another report").endswith(": TEA-2.")
    assert warning(result, "no consensus").endswith(": pmid:3.")
    assert "pmid:1; TEA-2 is the comparator of pmid:3" in warning(result, "roles")


def test_an_analysis_says_that_it_does_not_follow_the_chosen_reviewer(review):
    review.include(1, 2)
    for stage in ("title_abstract", "full_text"):
        review.screen([1], stage, "include", "bo")
    for number in (1, 2):
        enter(review, number, binary(number, 100, 20, 100))
    review.synthesis_record(outcome="Sleep", measure="rr")
    assert review.review_status()["synthesis"]["warnings"] == []
    status = review.review_status(reviewer="bo")
    assert (status["included_studies"], status["synthesis"]["results"][0]["k"]) == (1, 2)
    assert warning(status, "chosen reviewer")
    assert "Analysis 1" in warning(review.export_create(subject="forest", reviewer="bo")["facts"], "chosen reviewer")


def test_the_methods_say_what_was_done_to_the_numbers(review):
    arms = [{"name": name, "role": "intervention", "n": 50, "events": 3} for name in ("Low", "High")]
    arms.append({"name": "Water", "role": "comparator", "n": 50, "events": 16})
    enter(review, 1, {"quote": "It was 3/50 with Low, 3/50 with High and 16/50 with Water.", "arms": arms})
    enter(review, 2, binary(100, 100, 80, 100))
    methods = methods_text(review.synthesis_record(outcome="Sleep", measure="rr", model="mh", reverse="pmid:2"))
    assert "combined into one group for pmid:1." in methods
    assert "reversed for pmid:2." in methods
    assert "0.5 was added to each cell, but not in the Mantel-Haenszel sums." in methods


def test_a_reversal_that_reaches_no_row_is_warned_of(review):
    review.include(1, 2)
    enter(review, 1, continuous(12, 4, 30, 10, 4, 30))
    result = review.synthesis_record(outcome="Sleep", measure="md", reverse="pmid:2")
    assert warning(result, "no row to reverse").endswith(": pmid:2.")
