"""Exports hold what the programs that read them need."""

import pytest

import citeproof


@pytest.fixture
def review(tmp_path):
    reviews = citeproof.Reviews(tmp_path)
    return reviews.open(reviews.review_create("Tea", "Does it work?")["review_id"])


def test_ris_has_the_pmid_under_both_tags(review):
    records = "TY  - JOUR\nTI  - Hats\nAN  - PMID: 77\nER  -\nTY  - JOUR\nTI  - Caps\nER  -\n"
    review.records_import(source="PubMed", text=records, query="tea", date_run="2020-02-29")
    lines = review.export_papers()["content"].splitlines()
    assert [line for line in lines if line.startswith(("AN", "M2"))] == ["AN  - PMID: 77", "M2  - PMID: 77"]


@pytest.mark.parametrize(("last", "is_warned"), [("low", False), ("no_information", True), (None, True)])
def test_the_robvis_that_misdraws_no_information_is_named(review, last, is_warned):
    for number, judgement in enumerate(["serious", *["low"] * 5, last], 1):
        if judgement:
            review.rob_record(
                paper_ref="pmid:1",
                tool="robins_i",
                domain=f"D{number}",
                judgement=judgement,
                quote="not reported",
                rationale="None is given.",
            )
    warnings = " ".join(review.export_robvis()["warnings"])
    assert ("robvis 0.3.0" in warnings) is is_warned
    assert ("weighted = FALSE" in warnings) is is_warned
