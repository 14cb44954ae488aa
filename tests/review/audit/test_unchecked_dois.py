"""The status asks for each included paper's DOI, whichever reference the paper goes by."""

import citeproof
import zotero_fulltext
from citeproof.cli.demo_review import TEA
from harness import sync


def include(review, *paper_refs):
    for stage in ("title_abstract", "full_text"):
        review.screening_record_many([{"paper_ref": ref, "stage": stage, "decision": "include"} for ref in paper_refs])


def test_a_doi_is_taken_from_the_reference_the_record_or_zotero(library, tmp_path):
    sync(library)
    review = citeproof.Reviews(tmp_path, library.config).create("Tea", "Does it help?")
    review.records_import("PubMed", text="PMID- 12\nTI  - Socks among elves\nAID - 10.5555/SOCKS [doi]\n")
    title = zotero_fulltext.Library(library.config).get_item_context(doi=TEA)["records"][0]["title"]
    include(review, "pmid:12", f"title:{title}|nd", "10.5555/hats", "pmid:13")
    status = review.review_status()
    assert sorted(status["dois"]["unchecked"]) == [TEA, "10.5555/hats", "10.5555/socks"]
    assert "Check 3 included DOI(s)" in status["next_steps"][-1]
    assert (status["dois"]["included_without_doi"], status["dois"]["included_without_doi_count"]) == (["pmid:13"], 1)
    assert "no known DOI, so not checked for retraction" in review.export_report(images=False)["content"]
