"""A study's characteristics, and what a paper does not report."""

import pytest

import citeproof
from citeproof_shared.errors import UserError
from harness import Library, sync

DOI = "10.5555/socks"
PAGES = ("## Methods\nThe trial took place in Iceland.", "The elves were followed for 12 weeks.")
COUNTRY = {"field": "Country", "value": "Iceland", "quote": "The trial took place in Iceland"}
FOLLOW_UP = {"field": "Follow-up", "value": "12 weeks", "quote": "followed for 12 weeks"}


@pytest.fixture(scope="module")
def socks(tmp_path_factory):
    library = Library(tmp_path_factory.mktemp("characteristics") / "library")
    library.add_paper("SOCK2345", "Socks among elves", *PAGES, DOI=DOI)
    sync(library)
    return library


@pytest.fixture
def review(socks, tmp_path):
    return citeproof.Reviews(tmp_path, socks.config).create(title="Socks", question="Do they help?")


def test_each_characteristic_has_its_own_proof(review):
    invented = {"field": "Dose", "value": "Two socks", "quote": "Each elf wore two socks"}
    reply = review.study_record(DOI, [COUNTRY, FOLLOW_UP, {"field": "Funding", "value": "Not reported"}, invented])
    rows = reply["characteristics"]
    assert [row["quote_verified"] for row in rows] == [True, True, None, False]
    assert [row["not_reported"] for row in rows] == [False, False, True, False]
    assert (rows[0]["page"], rows[1]["page"], reply["rows_needing_checking"]) == (1, 2, 1)
    assert review.review_verify()["counts_by_status"] == {"unchanged": 2, "never_verified": 1}


def test_a_field_is_replaced_checked_for_its_numbers_and_withdrawn(review):
    review.study_record(DOI, [FOLLOW_UP])
    (row,) = review.study_record(DOI, FOLLOW_UP | {"field": "follow_up", "value": "21 weeks"})["characteristics"]
    assert (row["updated"], row["flags"][0]["code"]) == (True, "unsupported_number")
    review.record_retract("characteristic", row["characteristic_id"], "Mistaken")
    history = review.review_history(kind="characteristic")
    assert [entry["action"] for entry in history["entries"]] == ["retracted", "changed", "added"]
    assert history["intact"]


@pytest.mark.parametrize("second", [COUNTRY | {"field": "country"}, {"field": "Dose", "value": "Two socks"}])
def test_one_bad_characteristic_saves_none(review, second):
    with pytest.raises(UserError, match=r"characteristics\[1\]"):
        review.study_record(DOI, [COUNTRY, second])
    assert review.review_history(kind="characteristic")["total"] == 0


@pytest.mark.parametrize(
    "basis", [{"quote": "Not reported", "rationale": "No word on concealment."}, {"rationale": "It is not reported."}]
)
def test_a_judgement_may_rest_on_what_is_not_reported(review, basis):
    reply = review.rob_record(DOI, "rob2", "D1", "some_concerns", **basis)
    assert (reply["not_reported"], reply["quote_verified"], reply["flags"]) == (True, None, [])
    assert "Nothing was checked" in reply["quote_note"]
    assert review.review_verify()["quotes_checked"] == 0
    assert not review.rob_record(DOI, "rob2", "D1", "low", COUNTRY["quote"])["not_reported"]


def test_not_reported_needs_a_rationale(review):
    with pytest.raises(UserError, match="rationale is required"):
        review.rob_record(DOI, "rob2", "D1", "some_concerns", "not reported")
