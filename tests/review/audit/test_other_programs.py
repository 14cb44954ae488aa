"""Exports hold what the programs that read them need."""

import pytest

import citeproof


@pytest.fixture
def review(tmp_path):
    reviews = citeproof.Reviews(tmp_path)
    return reviews.open(reviews.review_create("Tea", "Does it work?")["review_id"])


def test_ris_has_the_pmid_under_both_tags(review):
    records = "TY  - JOUR\nTI  - Hats\nAN  - PMID: 77\nER  -\nTY  - JOUR\nTI  - Caps\nER  -\n"
    review.records_import(source="PubMed", text=records)
    lines = review.export_records()["content"].splitlines()
    assert [line for line in lines if line.startswith(("AN", "M2"))] == ["AN  - PMID: 77", "M2  - PMID: 77"]
