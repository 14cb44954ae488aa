"""A row that an earlier version passed may gain a flag, but the record is not wrong for that."""

from types import SimpleNamespace

import pytest

import citeproof
from harness import Library, sql, sync

DOI = "10.5555/socks"
QUOTE = "Waking was rarer with socks (odds ratio 0.80, 95% CI 0.65 to 0.98)"
EFFECT = {"effect_estimate": 0.8, "ci_lower": 0.65, "ci_upper": 0.98}
FILLER = " The elves of the northern villages wore wool socks on every night of the long winter." * 12


@pytest.fixture
def socks(tmp_path):
    library = Library(tmp_path / "library")
    page = f"doi:{DOI}\n## Results\n{QUOTE}.{FILLER}"
    library.add_paper("SOCK2345", "Wool socks and the sleep of northern elves", page, DOI=DOI)
    sync(library)
    review = citeproof.Reviews(tmp_path, library.config).create(title="Socks", question="Do they help?")
    return SimpleNamespace(library=library, review=review, file=tmp_path / "reviews" / f"{review.review_id}.db")


def as_format_4(file):
    """Empty the columns that such a row lacks. The history notices that, which these tests pass over."""
    sql(file, "update evidence set quote_flags = null, numbers = null, number_flags = null")


def codes(row):
    return [flag["code"] for flag in row["flags"] if flag["code"] != "edited_outside"]


def checked(review):
    result = review.review_verify()
    (row,) = (row for row in result["problems"] + result["notes"] if row["status"] != "edited")
    return row


def test_a_number_in_another_role_is_flagged_everywhere_and_holds(socks):
    socks.review.evidence_record(DOI, "Waking", "Trial", QUOTE, effect_measure="rr", **EFFECT)
    as_format_4(socks.file)
    row = checked(socks.review)
    assert (row["holds"], codes(row)) == (True, ["number_conflict"])
    assert "flagged since it was recorded" in row["note"]
    (shown,) = socks.review.evidence_table(format="json")["table"]
    assert (codes(shown), shown["numbers"][0]["status"]) == (["number_conflict"], "conflict")


def test_a_pdf_that_now_counts_as_another_paper_fails_only_a_new_row(socks):
    other = {"title": "Mint tea for sleepless dragons in the mountains", "DOI": "10.5555/mint"}
    socks.library.add("MINT2345", socks.library.pdf("SOCK2345").read_bytes(), other, [("Drago", "Dee")])
    socks.library.configure(manually_accepted_attachment_keys=["MINT2345"])
    sync(socks.library)
    assert socks.review.evidence_record("10.5555/mint", "Waking", "Trial", QUOTE)["quote_verified"]
    socks.library.configure(manually_accepted_attachment_keys=[])
    sync(socks.library)
    row = checked(socks.review)
    assert (row["status"], row["holds"]) == ("other_paper", False)

    as_format_4(socks.file)
    row = checked(socks.review)
    assert (row["status"], row["holds"], codes(row)) == ("other_paper", True, ["other_paper"])
    assert codes(socks.review.evidence_table(format="json")["table"][0]) == ["other_paper"]
