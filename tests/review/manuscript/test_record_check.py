"""A draft against the record of the review that it reports."""

import json

import pytest
from melatonin_review import build
from record_check import DRAFTS, INVENTED, check, with_mistakes

from citeproof import Reviews
from harness import run, serving

DELIRIUM = "RR 0.60, 95% CI 0.46 to 0.79"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("record") / "home"


@pytest.fixture(scope="module")
def review(home):
    return build(Reviews(home))


def statuses(result):
    """Return the first letter of each number's status."""
    return "".join(number["status"][0] for number in result["numbers"])


def by_paragraph(review, texts):
    """Check many texts in one call, each as a paragraph of its own, and return the statuses of each."""
    found = dict.fromkeys(texts, "")
    for number in review.manuscript_check("\n\n".join(texts))["numbers"]:
        found[texts[number["paragraph"] - 1]] += number["status"][0]
    return found


RIGHT = {
    "We screened 184 records and excluded 148.": "mm",
    "Agreement on titles and abstracts was good (kappa = 0.81).": "m",
    "Three trials were at high risk of bias.": "m",
    f"Melatonin reduced delirium ({DELIRIUM}; 10 trials, 1,949 participants; I² = 49%).": "mmmmmm",
    "The pooled risk ratio for delirium was 0.6 (0.5 to 0.8).": "mmm",
    "Screening of titles and abstracts eliminated 148, leaving 36 potentially relevant articles.": "mm",
    "Our searches yielded 251 records, of which 67 were duplicates.": "mm",
    "We included 12 studies (13 reports) with 2,154 participants.": "mmm",
    "Melatonin shortened the hospital stay by 0.97 days (95% CI −1.6 to −0.3).": "mmm",
    "This meta-analysis of 12 trials found less delirium.": "m",
    "In Abara 2014, delirium occurred in 7 of 55 patients given melatonin.": "mm",
}
WRONG = {
    "We screened 148 records.": "d",
    "Agreement on titles and abstracts was good (kappa = 0.88).": "d",
    "Five trials were at high risk of bias.": "d",
    "Melatonin reduced delirium (RR 0.60, 95% CI 0.46 to 0.79; 12 trials, 1,994 participants; I² = 19%).": "mmmddd",
    f"Melatonin reduced mortality ({DELIRIUM}).": "ddd",
    "Melatonin reduced delirium (OR 0.60, 95% CI 0.46 to 0.79).": "ddd",
    f"Mortality is next. The pooled result was clear ({DELIRIUM}).": "ddd",
    "The pooled risk ratio was 0.45 (95% CI 0.30 to 0.67).": "ddd",
    "Across five trials, melatonin reduced falls (RR 0.72, 95% CI 0.55 to 0.94).": "uddd",
    "Delirium was rarer (RR 0.60). Sleep quality improved (SMD 0.49, 95% CI 0.21 to 0.77; 10 trials).": "mdddu",
    "Delirium was rarer (RR 0.60). The effect was significant (p < 0.00001).": "md",
    "Abara et al. (2014) saw more drowsiness (OR 2.76, 95% CI 1.54 to 34.20).": "dmm",
    "In Abara 2014, delirium occurred in 18 of 55 patients given melatonin.": "dm",
}
NOT_OF_THE_RECORD = {
    f"An earlier review found less delirium ({DELIRIUM}).": "uuu",
    "A previous meta-analysis included 16 studies.": "u",
    "We regarded a kappa above 0.60 as good.": "u",
    "For data extraction, kappa was 0.81.": "u",
    "A meta-analysis of ramelteon found an RR of 0.52 (95% CI 0.35 to 0.77).": "uuu",
    f"The pooled result for acute confusion was clear ({DELIRIUM}).": "uuu",
    f"Mortality is next. Fewer patients were acutely confused (pooled {DELIRIUM}).": "uuu",
    "In women, the pooled RR for delirium was 0.66 (95% CI 0.45 to 0.97).": "uuu",
    "Of all the papers, 5 full texts came from a library.": "u",
    "A pilot of 50 titles and abstracts was screened by both reviewers.": "u",
    "Two trials reported delirium at discharge.": "u",
    "Six trials measured delirium with the CAM.": "u",
    "The ward had 184 beds.": "u",
}


@pytest.mark.parametrize("expected", [RIGHT, WRONG, NOT_OF_THE_RECORD], ids=["right", "wrong", "not of the record"])
def test_the_words_decide_which_fact_is_meant(review, expected):
    assert by_paragraph(review, list(expected)) == expected


@pytest.mark.parametrize("path", DRAFTS, ids=lambda path: path.stem)
def test_a_whole_draft_raises_no_false_alarm_and_no_mistake_matches(review, path, tmp_path):
    draft = path.read_text("utf-8")
    true, others = check(review, draft, tmp_path)
    found = [number["status"] if number else "not listed" for text, number in true if INVENTED not in text]
    assert "differs" not in found
    assert found.count("matched") > 0.8 * len(found)
    assert {number["status"] for number in others} == {"unknown"}

    altered, _ = check(review, with_mistakes(draft, 0)[0], tmp_path)
    assert altered
    assert "matched" not in [number["status"] for _, number in altered if number]


def test_the_word_export_agrees_with_its_review(review, home, tmp_path):
    file = tmp_path / "review.docx"
    run(
        "citeproof",
        "export",
        review.review_id,
        "--format",
        "docx",
        "--output",
        file,
        env={"CITEPROOF_MCP_HOME": str(home)},
    )
    result = review.check_file(file)
    assert not result["anything_differs"]
    of_results = [number for number in result["numbers"] if "95%" in number["sentence"] or "κ" in number["sentence"]]
    assert len(of_results) > 60
    assert {number["status"] for number in of_results} == {"matched"}


def test_a_right_estimate_under_contrary_words_has_a_caution(review):
    estimate, *limits = review.manuscript_check(f"Melatonin increased delirium ({DELIRIUM}).")["numbers"]
    assert "contrary_wording" in estimate["cautions"]
    assert not any("contrary_wording" in limit["cautions"] for limit in limits)


def test_a_title_does_not_make_the_counts_those_of_its_outcome(review):
    draft = "# Melatonin for the prevention of delirium in hospital\n\nFourteen trials met the inclusion criteria."
    assert statuses(review.manuscript_check(draft)) == "d"


def test_a_review_without_analyses_contradicts_no_pooled_result(tmp_path):
    empty = Reviews(tmp_path).create(title="Tea", question="Does tea help?")
    (number,) = empty.manuscript_check("The pooled risk ratio was 0.45.")["numbers"]
    assert (number["status"], number["reason"]) == ("unknown", "not_recorded")


def test_the_command_shows_both_values_and_changes_nothing(review, home, tmp_path):
    draft = tmp_path / "draft.md"
    draft.write_text(f"Kappa for full texts was 0.98.\n\nThe pooled RR was 0.45.\n\nDelirium fell ({DELIRIUM}).")
    before = review.review_history()
    done = run("citeproof", "check", draft, "--review", review.review_id, env={"CITEPROOF_MCP_HOME": str(home)})
    assert done.returncode == 1
    assert "0.98. The record has 0.87" in done.stdout
    assert done.stdout.count("an entry that needs checking") == 1
    assert "0.45. It is given as a pooled result" in done.stdout
    assert review.review_history() == before

    draft.write_text(f"Melatonin reduced delirium ({DELIRIUM}).")
    done = run(
        "citeproof", "check", draft, "--review", review.review_id, "--json", env={"CITEPROOF_MCP_HOME": str(home)}
    )
    assert (done.returncode, statuses(json.loads(done.stdout))) == (0, "mmm")


def test_the_tool_names_the_fact_and_the_flags_behind_it(review, home):
    text = "Melatonin reduced delirium (RR 0.66)."
    with serving("citeproof-mcp", env={"CITEPROOF_MCP_HOME": str(home)}) as server:
        assert statuses(server.call("manuscript_check", text=text)) == "u"
        (number,) = server.call("manuscript_check", text=text, review_id=review.review_id)["numbers"]
    source = number["source"]
    assert (number["status"], number["cautions"]) == ("differs", ["entry_flagged"])
    assert (source["kind"], source["row_kind"], source["row_id"]) == ("record", "synthesis", 1)
    assert (round(float(source["value"]), 2), source["flags"]) == (0.6, ["supplied_source"])
