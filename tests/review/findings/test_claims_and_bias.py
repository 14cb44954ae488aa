from collections import Counter
from itertools import product

import pytest

from citeproof.rules.bias import INSTRUMENTS

SOURCE = "Methods: Gnomes were allocated by a computer. Sleep came 12 minutes sooner."
QUOTED = {"paper_ref": "pmid:1", "quote": "Gnomes were allocated by a computer.", "source_text": SOURCE}
CLAIM = QUOTED | {"claim_text": "Tea brings sleep 1.2 hours sooner.", "label": "supported", "reason": "It says so"}
JUDGED = QUOTED | {"tool": "rob2", "domain": "D1", "judgement": "low"}


def test_a_claim_is_named_by_its_words_and_its_paper(review):
    first = review.claim_record(**CLAIM)
    assert (first["quote_verified"], first["source"]["kind"], first["warnings"]) == (True, "supplied", [])
    again = review.claim_record(**CLAIM | {"claim_text": " tea brings  sleep 1.2 hours sooner", "label": "partial"})
    assert (again["claim_id"], again["updated"]) == (first["claim_id"], True)
    for other in ("Tea brings sleep 12 hours sooner.", "Tea brings sleep -1.2 hours sooner."):
        assert not review.claim_record(**CLAIM | {"claim_text": other})["updated"]
    assert not review.claim_record(**CLAIM | {"paper_ref": "pmid:2"})["updated"]
    assert review.claim_report()["counts_by_label"] == {"supported": 3, "partial": 1, "unsupported": 0}


def test_a_replaced_claim_keeps_nothing_of_its_old_proof(review):
    review.claim_record(**CLAIM)
    bare = review.claim_record(**CLAIM | {"label": "unsupported", "quote": None})
    assert (bare["updated"], bare["quote_verified"], bare["source"]) == (True, None, None)
    assert review.claim_report().items() >= {"quotes_not_verified": 0, "quotes_source_supplied": 0}.items()


@pytest.mark.parametrize("wrong", [{"quote": ""}, {"source_text": ""}, {"label": "true"}, {"reason": " "}])
def test_a_bad_claim_is_refused(review, wrong):
    assert next(iter(wrong)) in review.refusal("claim_record", **CLAIM | wrong)


def test_weak_claims_are_found_in_a_draft(review):
    review.claim_record(**CLAIM)
    review.claim_record(**CLAIM | {"claim_text": "Tea doesn't harm.", "quote": "Nobody came to any harm."})
    review.claim_record(**CLAIM | {"claim_text": "Costs fell by 2.", "label": "unsupported", "quote": None})
    report = review.claim_report()
    assert [[claim["claim_id"] for claim in report[name]] for name in ("suspicious", "unsupported")] == [[2], [3]]
    assert (report["weak_claims_in_report"], report["quotes_not_verified"]) == (None, 1)
    draft = "Tea brings sleep 1.2 hours sooner. Also, **tea** doesn’t\nharm (Sprite 2021). Costs fell by 2.5."
    assert [claim["claim_id"] for claim in review.claim_report(report_text=draft)["weak_claims_in_report"]] == [2]


def test_domains_fill_up_to_an_overall_judgement(review):
    review.include(1)
    first = review.rob_record(**JUDGED | {"domain": "Bias arising from the randomization process"})
    assert (first["domain"], first["tool_version"], first["quote_verified"], first["warnings"]) == (
        "D1",
        "2019",
        True,
        [],
    )
    assert (first["domains_recorded"], first["domains_missing"]) == (1, ["D2", "D3", "D4", "D5"])
    assert review.rob_summary()["counts_by_overall"] == {"incomplete": 1}
    for domain in ("d2", 3, "Domain 4", "D5: selection of the reported result"):
        review.rob_record(**JUDGED | {"domain": domain})
    assert review.rob_record(**JUDGED | {"judgement": "Some concerns", "quote": "An invented sentence."})["updated"]
    overall = review.rob_record(
        paper_ref="pmid:1", tool="rob2", domain="overall", judgement="high", rationale="A hunch"
    )
    assert "is ignored" in overall["warnings"][0]
    summary = review.rob_summary()
    (paper,) = summary["papers"]
    assert (paper["overall"], paper["overall_by_rule"], paper["overall_recorded"]) == ("some_concerns",) * 2 + ("high",)
    assert summary["table"] == [{"paper_ref": "pmid:1", **paper["domains"], "overall": "some_concerns"}]
    assert summary["papers_with_unverified_quotes"] == ["pmid:1"]


def test_half_an_assessment_of_a_linked_report_leaves_the_study_incomplete(review):
    review.include(2)
    review.study_link(paper_refs=["pmid:1", "pmid:2"])
    review.rob_record(**JUDGED)
    assert review.review_status()["risk_of_bias"]["included_incomplete_count"] == 1


def test_each_outcome_is_judged_apart(review):
    for outcome, stars in (("Sleep", (4, 0, 3)), ("Mood", (3, "1", "2 stars"))):
        for domain, count in zip(("selection", "comparability", "exposure"), stars, strict=True):
            stated = {"tool": "nos_case_control", "domain": domain, "judgement": count, "outcome": outcome}
            review.rob_record(**(QUOTED if count else {"paper_ref": "pmid:1"}), **stated)
    papers = review.rob_summary()["papers"]
    assert {paper["outcome"]: paper["overall"] for paper in papers} == {"Sleep": "poor", "Mood": "good"}
    assert papers[0]["domains"] == {"selection": 3, "comparability": 1, "exposure": 2}


@pytest.mark.parametrize(
    ("wrong", "named"),
    [
        ({"tool": "jadad"}, "tool"),
        ({"domain": "D6"}, "domain"),
        ({"domain": "D1 missing data"}, "domain"),
        ({"judgement": "moderate"}, "judgement"),
        ({"judgement": "no_information"}, "judgement"),
        ({"domain": "overall"}, "rationale"),
        ({"quote": None}, "quote"),
        ({"source_text": None}, "source_text"),
        ({"tool": "nos", "domain": "overall", "rationale": "R"}, "domain"),
        ({"tool": "nos", "domain": "exposure", "judgement": 1}, "domain"),
        *(({"tool": "nos", "domain": "comparability", "judgement": n}, "judgement") for n in (3, -1, 0.5, "low", "≥1")),
    ],
)
def test_a_bad_judgement_is_refused(review, wrong, named):
    assert named in review.refusal("rob_record", **JUDGED | wrong)


def test_a_paper_changes_its_tool_only_by_retraction(review):
    review.protocol_record(rob_tool="rob2")
    first = review.rob_record(**JUDGED)
    other = {"paper_ref": "pmid:1", "tool": "ROBINS-I", "domain": "confounding", "judgement": "No information"}
    assert "record_retract" in review.refusal("rob_record", **other)
    review.record_retract(kind="rob", id=first["judgement_id"], reason="Not randomised")
    assert "The protocol's rob_tool is rob2" in review.rob_record(**other)["warnings"][-1]


@pytest.mark.parametrize(
    ("tool", "domains", "recorded", "overall"),
    [
        ("rob2", "", None, "low"),
        ("rob2", "some_concerns some_concerns", None, "some_concerns"),
        ("rob2", "some_concerns some_concerns", "high", "high"),
        ("rob2", "some_concerns", "high", "some_concerns"),
        ("rob2", "high some_concerns", "some_concerns", "high"),
        ("rob2", "", "high", "low"),
        ("robins_i", "moderate no_information", None, "no_information"),
        ("robins_i", "moderate no_information", "moderate", "moderate"),
        ("robins_i", "moderate no_information", "critical", "critical"),
        ("robins_i", "moderate no_information", "low", "no_information"),
        ("robins_i", "serious no_information", "no_information", "serious"),
        ("robins_i", "moderate moderate", "serious", "serious"),
        ("robins_i", "moderate moderate", "critical", "moderate"),
        ("robins_i", "serious serious no_information", "critical", "critical"),
        ("robins_i", "critical critical serious", "low", "critical"),
    ],
)
def test_the_overall_rules(tool, domains, recorded, overall):
    instrument = INSTRUMENTS[tool]
    judged = dict(zip(instrument.domains, domains.split() + ["low"] * 7, strict=False))
    verdict = instrument.verdict(judged | ({"overall": recorded} if recorded else {}))
    assert (verdict.overall, bool(verdict.notes)) == (overall, bool(recorded))


def test_every_count_of_stars_has_one_quality():
    scale = INSTRUMENTS["nos"]
    counts = product(range(5), range(3), range(4))
    qualities = Counter(scale.verdict(dict(zip(scale.domains, stars, strict=True))).overall for stars in counts)
    assert qualities == {"good": 8, "fair": 4, "poor": 48}
