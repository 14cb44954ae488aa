"""GRADE, the Summary of Findings, and the place of both in the review's record."""

import json

import pytest

from citeproof import Reviews
from citeproof.rules.grade import absolute_effect
from harness import sql, sync
from trials import binary, enter, reported

DOMAINS = ("risk_of_bias", "inconsistency", "indirectness", "imprecision", "publication_bias")


def judgements(**levels):
    levels = dict.fromkeys(DOMAINS, 0) | levels
    return [{"domain": domain, "levels": count, "reason": f"On {domain}."} for domain, count in levels.items()]


@pytest.fixture
def pooled(review):
    enter(review, 1, binary(10, 100, 20, 100))
    enter(review, 2, binary(20, 200, 40, 200))
    return review.synthesis_record(outcome="Sleep", measure="rr", model="mh")["synthesis_id"]


def test_certainty_follows_from_the_design_and_the_judgements(review, pooled):
    def certainty(design, **levels):
        return review.grade_record(synthesis_id=pooled, design=design, judgements=judgements(**levels))["certainty"]

    assert certainty("Randomized") == "high"
    assert certainty("randomised", risk_of_bias=1, imprecision=-1) == "low"
    assert certainty("robins_i", risk_of_bias=3, inconsistency=2) == "very_low"
    assert certainty("non-randomised", large_effect=1) == "moderate"
    wrong = {
        "lacks publication_bias": {"judgements": judgements()[:4]},
        "twice": {"judgements": judgements() * 2},
        "0 to 2": {"judgements": judgements(indirectness=3)},
        "raises": {"judgements": judgements(dose_response=-1)},
        "It has: 1 (Sleep)": {"synthesis_id": 9},
    }
    right = {"synthesis_id": pooled, "design": "randomised", "judgements": judgements()}
    for words, arguments in wrong.items():
        assert words in review.refusal("grade_record", **right | arguments)


def test_the_summary_of_findings_has_a_line_for_each_question(review, pooled):
    review.synthesis_record(outcome="Sleep", measure="or")
    enter(review, 1, reported("md", -12.4, -18.2, -6.6), outcome="Onset | <b>", unit="minutes")
    review.synthesis_record(outcome="Onset | <b>", measure="md")
    graded = review.grade_record(synthesis_id=pooled, design="randomised", judgements=judgements(imprecision=1))
    assert graded["facts"]["imprecision"].items() >= {"events": 90, "includes_no_effect": False}.items()
    _, _, sleep, onset, _, footnote = review.synthesis_table()["summary_of_findings"].splitlines()
    assert sleep.startswith(
        "| Sleep | 200 per 1000 | 100 per 1000 (66 to 150); 100 fewer (134 fewer to 50 fewer) | RR 0.50 (0.33 to 0.75) "
        "| 600 (2 randomised trials) | ⊕⊕⊕◯ Moderate (a) |"
    )
    assert onset.startswith(r"| Onset \| &lt;b> | – | MD −12.40 (−18.20 to −6.60) minutes | – | Not known (1 study) |")
    assert footnote == "(a) Downgraded one level for imprecision: On imprecision."


@pytest.mark.parametrize(
    ("measure", "effect", "difference"), [("or", 0.73, -62), ("hr", 2, 210), ("rd", -0.1, -100), ("rr", 5, 700)]
)
def test_absolute_effects_at_a_risk_of_300_per_1000(measure, effect, difference):
    result = {"estimate": effect, "ci_lower": effect, "ci_upper": effect}
    assert round(absolute_effect(measure, result, 300, is_assumed=True)["difference"]) == difference


def test_a_judgement_says_when_its_result_has_changed(review, pooled):
    grading = {"synthesis_id": pooled, "design": "randomised", "judgements": judgements()}
    assert review.review_status()["synthesis"]["ungraded"] == [pooled]
    assert review.grade_record(**grading, comparator_risk_per_1000=50)["absolute"][
        "intervention_risk"
    ] == pytest.approx(25)
    assert review.synthesis_table()["warnings"] == []

    enter(review, 1, binary(19, 100, 20, 100))
    (row,) = review.synthesis_table(format="json")["summary_of_findings"]
    assert row["result_changed"]
    assert (row["estimate"], row["graded_result"]["estimate"]) == pytest.approx((0.65, 0.5))
    for result in (review.review_status(), review.review_verify(), review.synthesis_table()):
        assert any("has changed since it was graded" in warning for warning in result["warnings"])
    assert review.grade_record(**grading)["updated"]
    assert review.review_status()["synthesis"]["result_changed"] == []


def test_the_history_the_bundle_and_withdrawal_cover_both(review, pooled):
    again = review.synthesis_record(outcome="sleep", measure="rr", model="dl")
    assert (again["synthesis_id"], again["updated"]) == (pooled, True)
    assert review.review_history(kind="synthesis")["entries"][0]["before"]["model"] == "mh"
    review.grade_record(synthesis_id=pooled, design="randomised", judgements=judgements())

    record = json.loads(review.export_bundle(format="json")["content"])
    assert record["syntheses"][0]["studies"] == again["studies"]
    assert record["summary_of_findings"][0]["certainty"] == "high"
    text = review.export_bundle()["content"]
    assert "| pmid:1 | 1 |  | 10/100 | 20/100 | 0.50 (0.25 to 1.01) | 33.3% |" in text
    assert "| indirectness | 0 | On indirectness. |" in text

    assert "withdrawn with it" in review.record_retract(kind="synthesis", id=pooled, reason="Unplanned")["warnings"][0]
    assert review.synthesis_table(format="json")["summary_of_findings"] == []
    assert review.review_verify()["holds"]
    sql(review.file, "update syntheses set retracted_at = null")
    assert [problem["kind"] for problem in review.review_verify()["problems"]] == ["synthesis"]
    assert "edited outside" in review.synthesis_table()["warnings"][0]


def test_a_line_leads_to_its_page_and_the_result_is_also_given_without_flagged_rows(library, tmp_path):
    sync(library)
    review = Reviews(tmp_path / "reviews", library.config).create("Tea", "Does it help?")
    printed = reported("md", -12.4, -18.2, -6.6) | {"quote": "mean difference -12.4 minutes, 95% CI -18.2 to -6.6"}
    enter(review, 1, printed, paper_ref="10.5555/fictional.moonberry", source_text=None)
    enter(review, 2, reported("md", -2, -6, 2))
    result = review.synthesis_record("Sleep", "md")
    marks = [(study["study"], study["page"], study["needs_checking"]) for study in result["studies"]]
    assert marks == [("Gnome 2021", 2, False), ("pmid:2", None, True)]
    assert (result["without_flagged"]["estimate"], result["without_flagged"]["omitted"]) == (-12.4, ["pmid:2"])
    assert review.verify_all()["analyses_computed"] == 1


def test_a_judgement_says_when_the_risk_of_bias_has_changed(review, pooled):
    grading = {"synthesis_id": pooled, "design": "randomised", "judgements": judgements()}
    review.grade_record(**grading)
    review.rob_record(
        paper_ref="pmid:1", tool="rob2", domain="D1", judgement="high", quote="not reported", rationale="Looked"
    )
    (warning,) = review.review_status()["synthesis"]["warnings"]
    assert "weight at high risk of bias" in warning
    review.grade_record(**grading)
    assert review.synthesis_table()["warnings"] == []


def test_without_its_library_an_analysis_keeps_its_choices_and_says_what_it_cannot_know(library, tmp_path):
    sync(library)
    review = Reviews(tmp_path / "reviews", library.config).create("Tea", "Does it help?")
    printed = reported("md", -12.4, -18.2, -6.6) | {"quote": "mean difference -12.4 minutes, 95% CI -18.2 to -6.6"}
    enter(review, 1, printed, paper_ref="10.5555/fictional.moonberry", source_text=None)
    assert "Zotero" not in str(review.synthesis_record("Sleep", "md", reverse=["Gnome 2021"])["warnings"])
    (analysis,) = Reviews(tmp_path / "reviews").open(review.review_id).synthesis_table()["syntheses"]
    assert analysis["estimate"] == 12.4
    assert "a retraction that only Zotero knows of" in str(analysis["warnings"])
