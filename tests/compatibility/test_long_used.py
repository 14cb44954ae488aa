"""What 0.1.0 leaves after longer use opens whole. `support/make_long_used.py` wrote `released/long-used/0.1.0.zip`."""

import json
import zipfile
from types import SimpleNamespace

import pytest

import citeproof
import zotero_fulltext
from harness import ROOT, command, found, sql, sync
from stored import StoredLibrary, kept

CHAPTER = "CHAP2345"


@pytest.fixture
def stored(tmp_path):
    zipfile.ZipFile(ROOT / "tests" / "released" / "long-used" / "0.1.0.zip").extractall(tmp_path)
    answers = json.loads((tmp_path / "answers.json").read_bytes())
    library = StoredLibrary(tmp_path / "library")
    ledger = library.output / "orphans.json"
    ledger.write_text(ledger.read_text("ascii").replace("{FOLDER}", tmp_path.as_posix()), "utf-8")
    return SimpleNamespace(
        **answers,
        library=library,
        fulltext=zotero_fulltext.Library(library.config),
        review=citeproof.Reviews(tmp_path, library.config).open(answers["review_id"]),
        file=tmp_path / "reviews" / f"{answers['review_id']}.db",
    )


def flags_by_outcome(review):
    rows = review.evidence_table(format="json")["table"]
    return {row["outcome"]: {flag["code"] for flag in row["flags"]} for row in rows}


def holds(stored):
    return stored.review.review_verify(head=stored.record["history"]["head_hash"])["holds"]


def test_timeouts_loose_pdfs_and_the_text_of_ocr_and_layout_are_as_they_were(stored):
    for call in stored.calls:
        result = getattr(stored.fulltext, call["tool"])(**call["arguments"])
        assert kept(call["result"], result) == call["result"], call["arguments"]
    document = found(stored.library, "herd")["LAYT2345"].document
    (link,) = stored.fulltext.get_fulltext_chunk("LAYT2345", chunk_index=0)["image_links"]
    assert document.conversion.extraction_tool == "pymupdf4llm.to_markdown"
    assert (stored.library.output / link.removeprefix("../../")).is_file()


def test_doi_checks_merged_papers_and_locators_are_as_they_were(stored):
    bundle = json.loads(stored.review.export_bundle(format="json")["content"])
    assert kept(stored.record, bundle) == stored.record
    assert holds(stored)
    assert stored.review.review_status()["dois"]["retracted"] == ["10.5555/layout"]
    assert "paper_retracted" in flags_by_outcome(stored.review)["layout"]

    locators = dict(sql(stored.file, "select outcome, source_locator from evidence where source_locator is not null"))
    assert {outcome: json.loads(text) for outcome, text in locators.items()} == stored.locators
    quote = "Tea lengthened sleep by 1.5 hours"
    stored.review.evidence_record("record:2", "later", "Trial", quote, source_locator=stored.locators["scan"])
    (row,) = [row for row in stored.review.evidence_table(format="json")["table"] if row["outcome"] == "later"]
    assert (row["paper_ref"], row["quote_verified"]) == ("10.5555/scan", True)


def test_a_split_gives_each_merged_paper_its_own_rows_back(stored):
    stored.review.dedup_decide(record_a=1, record_b=2, decision="split", reason="They are two after all.")
    stored.review.dedup_papers()
    bundle = json.loads(stored.review.export_bundle(format="json")["content"])
    papers = {row["decision"]: row["paper_ref"] for row in bundle["screening"]}
    assert papers["include"] == "10.5555/scan" != papers["exclude"]
    assert [row["outcome"] for row in bundle["evidence"] if row["paper_ref"] == papers["exclude"]] == ["merged"]
    assert holds(stored)


def test_decisions_on_a_timeout_and_a_loose_pdf_outlast_the_next_runs(stored):
    for slow_key in ("SKIP2345", "SLOW2345", "LAYT2345", "SCAN2345"):
        stored.library.trash(slow_key)  # The user's decision stays even so, and nothing slow is converted.
    assert sync(stored.library).published
    command(stored.library, "find-orphan-parents")
    (timeout,) = stored.fulltext.list_timeout_candidates(status="skipped")["candidates"]
    assert timeout["attachment_key"] == "SKIP2345"
    loose = stored.fulltext.list_orphan_candidates(status="all")["candidates"]
    statuses = {candidate["candidate_parent_key"]: candidate["status"] for candidate in loose}
    assert statuses == {"5432NAIG": "skipped", "5432LORT": "pending"}


def test_the_next_sync_corrects_what_was_misread_in_zotero(stored):
    def facts():
        item = found(stored.library, "chapters")[CHAPTER].document.paper.item
        return item.retracted, item.pmid, item.surnames[0], item.citation_key

    assert facts() == (True, "", "Editor", "")
    assert "paper_retracted" in flags_by_outcome(stored.review)["chapter"]
    sync(stored.library, keys=frozenset([CHAPTER]))
    assert facts() == (False, "77", "Author", "tea2020")
    assert "paper_retracted" not in flags_by_outcome(stored.review)["chapter"]
    assert "\nAuthor 2020," in stored.review.export_metafor()["files"]["metafor.csv"]
    assert stored.review.evidence_record("pmid:77", "by PMID", "Trial", "Chapters on tea lengthened")["quote_verified"]
    assert holds(stored)
