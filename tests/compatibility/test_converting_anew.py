"""A library that 0.1.0 converted is converted again by itself, and a review of it still holds.

`released/outdated/0.1.0.zip` was written by `support/make_outdated.py`. Each of its papers has a sentence in white, one
that is struck out, and a number that is struck out and replaced. Each evidence row's outcome says what it quotes.
"""

import json
import re
import shutil
import zipfile
from types import SimpleNamespace

import pytest

import citeproof
from harness import ROOT, found, sql, sync
from stored import StoredLibrary
from zotero_fulltext.config import load_config
from zotero_fulltext.extract.tessdata import find_tessdata
from zotero_fulltext.sync.plan import Request
from zotero_fulltext.sync.run import convert_new
from zotero_fulltext.text.recipes import VERSION

FAST = "FAST2345"
SEARCHABLE = {FAST, "LAYT2345", "PLAN2345", "MODL2345", "GONE2345", "SCAN2345"}
ONLY_FAST = frozenset([FAST])
AFTERWARDS = {
    "shown": [],
    "hidden": ["text_corrected"],
    "struck": ["struck_text"],
    "fused": ["text_corrected"],
    "parted": ["numbers_not_in_quote"],
    "altered": ["quote_not_verified"],
}


@pytest.fixture
def stored(tmp_path):
    zipfile.ZipFile(ROOT / "tests" / "released" / "outdated" / "0.1.0.zip").extractall(tmp_path)
    answers = json.loads((tmp_path / "answers.json").read_bytes())
    library = StoredLibrary(tmp_path / "library")
    shutil.copy(tmp_path / "gone.pdf", library.pdf("GONE2345"))
    return SimpleNamespace(
        library=library,
        review=citeproof.Reviews(tmp_path, library.config).open(answers["review_id"]),
        file=tmp_path / "reviews" / f"{answers['review_id']}.db",
        head=answers["head_hash"],
    )


def codes(row):
    return [flag["code"] for flag in row["flags"]]


def rows_of_fast(review):
    return {row["outcome"]: row for row in review.evidence_table(format="json", paper_ref="10.5555/fast")["table"]}


def verdict(stored, outcome):
    row_id = rows_of_fast(stored.review)[outcome]["evidence_id"]
    result = stored.review.review_verify()
    (row,) = (row for row in result["problems"] + result["notes"] if (row["kind"], row["id"]) == ("evidence", row_id))
    return row["status"], row["holds"]


def publish_twice(library):
    """The texts that only the generation before the last two uses are then deleted."""
    for tag in ("one", "two"):
        library.tag(FAST[::-1], tag)
        assert sync(library, ocr=False).published


def test_each_paper_is_read_again_in_its_own_way_and_stays_searchable(stored):
    library = stored.library
    assert stored.review.review_verify(head=stored.head)["holds"]
    library.pdf("GONE2345").unlink()

    def search_meanwhile(*_):
        assert found(library, "lengthened").keys() == SEARCHABLE

    report = convert_new(load_config(library.config), Request(workers=1), search_meanwhile)
    recipes = {key: str(hit.document.paper.recipe) for key, hit in found(library, "lengthened").items()}
    assert recipes == {
        FAST: f"fast-{VERSION}",
        "LAYT2345": f"layout-{VERSION}",
        "PLAN2345": f"plain-{VERSION}",
        "SCAN2345": f"fast-{VERSION if find_tessdata('eng') else 2}+eng",
        "MODL2345": "marker-2",
        "GONE2345": "fast-2",
    }
    problems = {problem.attachment_key: problem.reason for problem in report.problems}
    assert problems == {"PLAN2345": "plain_text", "GONE2345": "missing", "CRPT2345": "corrupt"}
    assert found(library, "trolls").keys().isdisjoint({FAST, "LAYT2345"})
    assert sync(library).converted == 0
    result = stored.review.review_verify(head=stored.head)
    assert [(row["paper_ref"], row["status"]) for row in result["problems"]] == [("10.5555/gone", "pdf_missing")]
    assert result["counts_by_status"]["read_differently"] == 5


def test_a_row_of_misread_text_holds_and_is_flagged_in_every_output(stored):
    review = stored.review
    history = sql(stored.file, "select id, before, after, hash from history")
    sync(stored.library, keys=ONLY_FAST)
    rows = rows_of_fast(review)
    assert {outcome: codes(row) for outcome, row in rows.items()} == AFTERWARDS
    assert review.review_status()["flagged"]["counts_by_code"]["text_corrected"] == 4
    assert review.export_metafor()["files"]["metafor.csv"].count("text_corrected") == 2
    bundle = json.loads(review.export_bundle(format="json")["content"])
    assert codes(bundle["claims"][0]) == codes(bundle["risk_of_bias"]["judgements"][0]) == ["text_corrected"]

    result = review.review_verify(head=stored.head)
    assert result["holds"]
    assert "4 row(s) rest on text that is now read differently, and are NOT verified in it." in result["warnings"]
    assert verdict(stored, "hidden") == verdict(stored, "fused") == ("read_differently", True)

    page = review.export_report()["content"]
    cards = dict(re.findall(r'<article id="evidence-(\d+)"(.*?)</article>', page, re.DOTALL))
    badges = {"shown": "Verified in the PDF", "hidden": "PDF now read differently", "struck": "Struck out in the paper"}
    for outcome, badge in badges.items():
        card = cards[str(rows[outcome]["evidence_id"])]
        assert badge in card
        assert "data-rectangles" in card
    assert sql(stored.file, "select id, before, after, hash from history") == history

    corrected = review.evidence_record("10.5555/fast", "fused", "Trial", "we enrolled 52 gnomes", sample_size=52)
    assert (corrected["updated"], corrected["quote_verified"], corrected["flags"]) == (True, True, [])


def test_a_row_against_a_minus_that_was_taken_for_a_dash_holds_with_a_flag(stored):
    assert verdict(stored, "parted") == ("numbers_flagged", True)
    assert codes(rows_of_fast(stored.review)["parted"]) == ["numbers_not_in_quote"]


def test_the_earlier_text_outlasts_an_interruption_a_new_key_and_the_cleanup(stored):
    library = stored.library
    library.trash("LAYT2345")
    sql(library.database, "update items set key = 'NEWK2345' where key = ?", FAST)
    shutil.move(library.pdf(FAST).parent, library.pdf("NEWK2345").parent)

    def interrupt(_stage, done, _total):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        convert_new(load_config(library.config), Request(workers=1, ocr=False), interrupt)
    assert found(library, "lengthened").keys() == SEARCHABLE
    sync(library, ocr=False)
    publish_twice(library)
    cited = rows_of_fast(stored.review)["hidden"]
    assert list(library.output.glob(f"text/*/{cited['source']['sha256']}.md")) == []
    assert codes(cited) == ["text_corrected"]
    assert verdict(stored, "hidden") == ("read_differently", True)

    library.trash("NEWK2345")
    library.tag("5432LDOM", "so that the third publication differs")
    sync(library, ocr=False)
    library.tag("5432LDOM", "and the fourth")
    sync(library, ocr=False)
    assert list(library.output.glob(f"earlier/*/{cited['source']['pdf_sha256']}.*")) == []


@pytest.mark.parametrize(
    ("outcome", "edit", "status"),
    [
        ("hidden", "quote = replace(quote, 'trolls', 'ogres')", "quote_vanished"),
        ("hidden", "effect_estimate = 1.5", "quote_vanished"),
        ("shown", "quote = replace(quote, 'sleep by', 'sleepby')", "quote_vanished"),
        ("shown", "effect_estimate = 4.5", "numbers_differ"),
        ("altered", "quote_verified = 1", "quote_vanished"),
        ("hidden", "source_sha256 = '../../index/current.json'", "quote_vanished"),
    ],
)
def test_what_never_stood_in_either_text_fails(stored, outcome, edit, status):
    sync(stored.library, keys=ONLY_FAST)
    row_id = rows_of_fast(stored.review)[outcome]["evidence_id"]
    sql(stored.file, f"update evidence set {edit} where id = ?", row_id)
    problems = stored.review.review_verify()["problems"]
    assert [row["status"] for row in problems if row["id"] == row_id] == ["edited", status]


@pytest.mark.parametrize("content", [b"", b"no gzip", None])
def test_without_the_earlier_text_a_quote_that_is_not_found_fails(stored, content):
    sync(stored.library, keys=ONLY_FAST)
    (kept,) = stored.library.output.glob("earlier/*/*")
    if content is None:
        kept.unlink()
    else:
        kept.write_bytes(content)
    assert verdict(stored, "shown") == ("found_again", True)
    assert verdict(stored, "hidden") == ("quote_vanished", False)
    assert codes(rows_of_fast(stored.review)["hidden"]) == ["recheck_failed"]
