"""From search to an evidence row, through both servers over stdio."""

from types import SimpleNamespace

import pymupdf
import pytest

from citeproof_shared.stamps import sha256_file
from harness import Library, convert, serving, sql
from zotero_fulltext.extract.typeset import typeset

GNOMES, PIXIES = "10.5555/fictional.moonberry", "10.5555/fictional.pixies"
GNOME_TITLE = "Moonberry tea for sleep onset in garden gnomes: a fictional randomised trial"
QUOTE = "fell asleep sooner than those given rainwater (mean difference −12.4 minutes, 95% CI −18.2 to −6.6)"
INVENTED = "Moonberry tea cured insomnia in all 240 gnomes within a night."
ELVES = "Elves who wore wool socks slept for 9.5 hours on average."
FILLER = "The elves went about their ordinary business in the forest, and nothing of note occurred. " * 4


def picture_only():
    with pymupdf.open() as document:
        document.new_page().draw_rect((50, 50, 200, 200))
        return document.tobytes()


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    library = Library(tmp_path_factory.mktemp("proof") / "library")
    library.add_paper("SWAP2345", "Socks and sleep among elves", f"## Results\n{ELVES}", DOI="10.5555/socks")
    library.add_paper("PMID2345", "Hats and sleep among elves", f"## Results\n{ELVES}", extra="PMID: 4242")
    library.add_paper("ALON2345", "A loose report on sleeping elves", ELVES)
    sql(
        library.database,
        "update itemAttachments set parentItemID = null where rowid = (select max(rowid) from itemAttachments)",
    )
    sections = [f"## Season {name}\n{FILLER}\nIn season {name} the elves slept well." for name in "ABCDE"]
    library.add_paper("LONG2345", "Five seasons among the elves", *sections, DOI="10.5555/seasons")
    wrong = {"title": "Vitamin supplements against scurvy in mermaids", "DOI": "10.5555/mermaids"}
    library.add("WRNG2345", library.pdf("DEMA2345").read_bytes(), wrong, [("Eta", "Mermaid")])
    library.add("SCAN2345", picture_only(), {"title": "A scan", "DOI": "10.5555/scan"})
    library.add(
        "SUPP2345",
        typeset(["# Supplementary appendix\nThe owl was paid 3 mice."]),
        {"title": GNOME_TITLE, "DOI": GNOMES},
    )
    convert(library.config)
    env = {"ZOTERO_PDF_TEXT_CONFIG": library.config, "CITEPROOF_MCP_HOME": library.config.parent / "reviews"}
    with serving("zotero-fulltext-mcp", env=env) as fulltext, serving("citeproof-mcp", env=env) as reviews:
        yield SimpleNamespace(library=library, fulltext=fulltext, reviews=reviews)


@pytest.fixture
def review(both):
    review_id = both.reviews.call("review_create", title="Sleep", question="What helps?")["review_id"]

    def record(paper_ref, quote, **more):
        row = {"paper_ref": paper_ref, "outcome": "Sleep", "study_design": "Trial", "quote": quote} | more
        return both.reviews.call("evidence_record", review_id=review_id, **row)

    def locator(key, query):
        hit = both.fulltext.call("search_within_fulltext", attachment_key=key, query=query)["results"][0]
        return both.fulltext.read(hit)["source_locator"]

    def table(form="json"):
        return both.reviews.call("evidence_table", review_id=review_id, format=form)

    return SimpleNamespace(record=record, locator=locator, table=table)


def test_a_quote_goes_from_search_to_a_verified_row(both, review):
    hit = both.fulltext.call("search_fulltext", query="rainwater mean difference", author="gnome")["results"][0]
    chunk = both.fulltext.read(hit)
    effect = {"effect_measure": "mean difference", "effect_estimate": -12.4, "ci_lower": -18.2, "ci_upper": -6.6}
    result = review.record(chunk["doi"], QUOTE, source_locator=chunk["source_locator"], ci_level=95, **effect)
    assert result["quote_verified"]
    assert (result["numbers_not_in_quote"], result["effect"]) == ([], "MD -12.4 (95% CI -18.2 to -6.6)")
    assert (
        result["source"].items()
        >= {
            "kind": "library",
            "attachment_key": "DEMA2345",
            "page": 2,
            "page_label": "102",
            "section": "Results",
            "zotero_url": "zotero://open-pdf/library/items/DEMA2345?page=2",
            "pdf_sha256": sha256_file(both.library.pdf("DEMA2345")),
            "identity": "confirmed",
        }.items()
    )
    assert review.table()["table"][0]["source"] == result["source"]
    assert "quote verified (library, p. 102)" in review.table("markdown")["table"]


@pytest.mark.parametrize("with_locator", [True, False])
def test_an_invented_quote_fails_even_with_an_invented_source(review, with_locator):
    locator = review.locator("DEMA2345", "mean difference") if with_locator else None
    result = review.record(GNOMES, INVENTED, source_text=f"Results: {INVENTED}", source_locator=locator)
    assert (result["ok"], result["quote_verified"], result["source"]["kind"]) == (True, False, "library")
    assert review.table()["rows_quote_not_verified"] == 1
    assert "NOT verified" in review.table("markdown")["table"]


def test_a_failed_quote_can_be_mended_from_the_reply(review):
    result = review.record(GNOMES, QUOTE.replace("12.4", "14.2"))
    assert "14.2" in result["first_difference"]
    assert "-12.4" in result["first_difference"]
    assert review.record(GNOMES, result["closest_passage"])["quote_verified"]


def test_a_stale_locator_is_refused_and_writes_nothing(both, review):
    old = review.locator("SWAP2345", "wool socks")
    assert review.record("10.5555/socks", ELVES, source_locator=old)["quote_verified"]
    before = review.table()
    corrected = ELVES.replace("9.5", "7.5")
    both.library.pdf("SWAP2345").write_bytes(typeset([f"# Socks and sleep among elves\n## Results\n{corrected}"]))
    convert(both.library.config)
    result = review.record("10.5555/socks", ELVES, source_locator=old, source_text=ELVES)
    assert (result["ok"], result["code"]) == (False, "stale_locator")
    assert review.table() == before
    again = review.record("10.5555/socks", corrected, source_locator=review.locator("SWAP2345", "wool socks"))
    assert (again["quote_verified"], again["source_changed"]) == (True, True)


@pytest.mark.parametrize("change", [{"chunk_sha256": None}, {"chunk_index": 99}, {"attachment_key": "NONE2345"}])
def test_a_tampered_locator_is_refused(review, change):
    result = review.record(GNOMES, QUOTE, source_locator=review.locator("DEMA2345", "mean difference") | change)
    assert not result["ok"]
    assert "source_locator" in result["error"]


@pytest.mark.parametrize("other", [PIXIES, "10.5555/not.in.the.library", "title:Some other study|2021", "pmid:4242"])
def test_a_locator_into_another_paper_is_not_verified(review, other):
    result = review.record(
        other, QUOTE, source_locator=review.locator("DEMA2345", "mean difference"), source_text=QUOTE
    )
    assert (result["quote_verified"], result["source"]["identity"]) == (False, "mismatch")
    assert "another paper" in result["quote_note"]


def test_a_pdf_that_is_not_its_items_paper_is_not_verified_until_accepted(both, review):
    for locator in (None, review.locator("WRNG2345", "mean difference")):
        result = review.record("10.5555/mermaids", QUOTE, source_locator=locator, source_text=QUOTE)
        assert (result["quote_verified"], result["source"]["identity"]) == (False, "mismatch")
    both.library.configure(manually_accepted_attachment_keys=["WRNG2345"])
    assert convert(both.library.config)["possible_mismatches"] == []
    assert review.record("10.5555/mermaids", QUOTE)["quote_verified"]


@pytest.mark.parametrize(("key", "paper_ref"), [("ALON2345", "10.5555/loose"), ("PMID2345", "10.5555/hats")])
def test_what_cannot_be_compared_is_unconfirmed(review, key, paper_ref):
    result = review.record(paper_ref, ELVES, source_locator=review.locator(key, "wool socks"))
    assert (result["quote_verified"], result["source"]["identity"]) == (True, "unconfirmed")
    assert any("cannot be compared" in warning for warning in result["warnings"])


@pytest.mark.parametrize(
    ("paper_ref", "quote", "key"),
    [
        (f"https://doi.org/{GNOMES.upper()}", QUOTE, "DEMA2345"),
        (f"title:{GNOME_TITLE.upper()}|2021", QUOTE, "DEMA2345"),
        (f"title:{GNOME_TITLE.partition(':')[0]}|2021", QUOTE, "DEMA2345"),
        ("pmid:4242", ELVES, "PMID2345"),
        (GNOMES, "The owl was paid 3 mice", "SUPP2345"),
    ],
)
def test_without_a_locator_every_attachment_of_the_paper_is_searched(review, paper_ref, quote, key):
    result = review.record(paper_ref, quote)
    assert (result["quote_verified"], result["source"]["attachment_key"]) == (True, key)


def test_a_locator_covers_its_neighbours_and_no_more(review):
    locator = review.locator("LONG2345", "season B")
    near = review.record("10.5555/seasons", "In season C the elves slept well", source_locator=locator)
    assert (near["quote_verified"], near["source"]["page"]) == (True, 3)
    repeated = review.record("10.5555/seasons", "nothing of note occurred", source_locator=locator)
    assert repeated["source"]["page"] == 2
    far = review.record("10.5555/seasons", "In season E the elves slept well", source_locator=locator)
    assert not far["quote_verified"]
    assert "chunk 4" in far["quote_note"]


def test_the_locator_of_an_opening_works_too(both, review):
    locator = both.fulltext.call("get_fulltext_chunk", attachment_key="DEMA2345")["source_locator"]
    assert review.record(GNOMES, QUOTE, source_locator=locator)["quote_verified"]
    assert not review.record(GNOMES, QUOTE, source_locator=locator | {"content_sha256": "0" * 64})["ok"]


@pytest.mark.parametrize(
    ("paper_ref", "more"), [("10.5555/elsewhere", {}), ("10.5555/scan", {}), (GNOMES, {"source_is_supplement": True})]
)
def test_supplied_text_counts_only_where_the_library_has_none_and_is_marked(review, paper_ref, more):
    result = review.record(paper_ref, INVENTED, source_text=INVENTED, **more)
    assert (result["quote_verified"], result["source"]["kind"]) == (True, "supplied")
    assert review.table()["rows_source_supplied"] == 1
    assert all("supplied" in review.table(form)["table"] for form in ("markdown", "csv"))


def test_with_no_source_at_all_the_row_is_refused(review):
    assert "source_text" in review.record("10.5555/elsewhere", INVENTED)["error"]
    assert review.table()["row_count"] == 0


def test_a_quote_from_the_reference_list_is_warned_of(review):
    result = review.record(GNOMES, "Hat height and the weather in toadstool country")
    assert any("reference list" in warning for warning in result["warnings"])


@pytest.mark.parametrize(
    ("tool", "fields"),
    [
        ("claim_record", {"claim_text": "Tea helps.", "label": "supported", "reason": "It says so"}),
        ("rob_record", {"tool": "rob2", "domain": "D4", "judgement": "low"}),
    ],
)
def test_claims_and_judgements_get_the_same_proof(both, review, tool, fields):
    review_id = both.reviews.call("review_create", title="Sleep", question="What helps?")["review_id"]
    locator = review.locator("DEMA2345", "mean difference")
    for paper_ref, quote, more, verified in (
        (GNOMES, QUOTE, {"source_locator": locator}, True),
        (GNOMES, QUOTE, {}, True),
        (GNOMES, INVENTED, {"source_text": INVENTED}, False),
        (GNOMES, INVENTED, {"source_text": INVENTED, "source_locator": locator}, False),
        (PIXIES, QUOTE, {"source_locator": locator}, False),
        ("10.5555/elsewhere", INVENTED, {"source_text": INVENTED}, True),
    ):
        result = both.reviews.call(tool, review_id=review_id, paper_ref=paper_ref, quote=quote, **fields, **more)
        expected = review.record(paper_ref, quote, **more)
        assert result["quote_verified"] is verified
        assert (result["source"], result["quote_note"]) == (expected["source"], expected["quote_note"])
    assert "supplied text only" in result["warnings"][0]
    stale = {"paper_ref": GNOMES, "quote": QUOTE, "source_locator": locator | {"chunk_sha256": "0" * 64}}
    assert "source_locator" in both.reviews.call(tool, review_id=review_id, **fields, **stale)["error"]
    assert both.reviews.call("review_status", review_id=review_id)["library"]["connected"]
