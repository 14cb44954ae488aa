"""A row's flags are decided once, and every output shows the same ones."""

import csv
import io
import json
import re
from types import SimpleNamespace
from xml.etree import ElementTree

import httpx
import pytest

import citeproof
import zotero_fulltext
from citeproof.doi_registry import Registry
from citeproof.model.flags import FLAG_TEXTS
from harness import Library, reviewing, sql, sync
from zotero_fulltext.extract.typeset import typeset

DOI = "10.5555/socks"
PIXIES = "10.5555/fictional.pixies"
PAGES = (
    "## Results\nWool socks lengthened sleep by 1.5 hours in the elves. Waking fell by 24 minutes with them."
    " Snoring rose by 12 minutes with them. Socks did not shorten the night by 2.5 hours in any village."
    " Hats were not seen to add 3.5 hours of sleep. Dreams lasted 30 minutes with socks and 45 minutes without.",
    "## References\n1. Troll T. Slippers lengthen sleep by 9.5 hours in trolls. Bridge Medicine. 2019;4:1-9.\n"
    "2. Ogre O. Bed socks in the far north. Swamp Letters. 2020;5:10-19.",
)
SUPPLIED = "Trolls slept for 7.5 hours longer."
CASES = {
    "right": ([], "lengthened sleep by 1.5 hours", 1.5, {}),
    "minus in words": ([], "Waking fell by 24 minutes", -24, {}),
    "minus against the words": (["sign_inferred"], "Snoring rose by 12 minutes", -12, {}),
    "wrong number": (["numbers_not_in_quote"], "lengthened sleep by 1.5 hours", 1.6, {}),
    "altered": (["quote_not_verified"], "lengthened sleep by 4.5 hours", 4.5, {}),
    "reference": (["reference_list"], "Slippers lengthen sleep by 9.5 hours in trolls", 9.5, {}),
    "negation": (["follows_negation"], "shorten the night by 2.5 hours", 2.5, {}),
    "skipped negation": (["ellipsis_skips_negation"], "Hats were ... seen to add 3.5 hours", 3.5, {}),
    "skipped number": (["ellipsis_skips_number"], "Dreams lasted ... 45 minutes without", 45, {}),
    "supplied": (["supplied_source"], SUPPLIED, 7.5, {"source_text": SUPPLIED, "source_is_supplement": True}),
    "retracted": (["paper_retracted"], "Those who danced after midnight", None, {"paper_ref": PIXIES}),
}


def codes(row):
    assert row["needs_checking"] is bool(row["flags"])
    assert all(set(flag) == {"code", "message"} and flag["message"] for flag in row["flags"])
    return [flag["code"] for flag in row["flags"]]


def lines(text):
    return list(csv.DictReader(io.StringIO(text)))


def open_squares(svg):
    squares = [rect for rect in ElementTree.fromstring(svg).iter() if rect.get("width") == "9"]
    return [square.get("fill") == "#fff" for square in squares]


def evidence_flags(review):
    """Return the codes of each evidence row by its id, after checking that every output agrees on them."""
    rows = review.evidence_table(format="json")["table"]
    expected = {row["evidence_id"]: codes(row) for row in rows}
    flagged = {row_id: found for row_id, found in expected.items() if found}

    bundle = json.loads(review.export_bundle(format="json")["content"])
    assert {row["evidence_id"]: codes(row) for row in bundle["evidence"]} == expected
    metafor = lines(review.export_metafor()["files"]["metafor.csv"])
    for table in (metafor, lines(review.evidence_table(format="csv")["table"])):
        assert {int(line["evidence_id"]): re.findall(r"\w+", line["flags"]) for line in table} == expected
        assert [line["needs_checking"].lower() == "true" for line in table] == list(map(bool, expected.values()))
    assert [bool(line["doubts"]) for line in metafor] == list(map(bool, expected.values()))
    markdown = review.evidence_table()["table"].split("\n")[2:]
    for line, found in zip(markdown, expected.values(), strict=True):
        assert ("needs checking" in line) == bool(found)
        assert all(FLAG_TEXTS[code].label in line for code in found)

    status = review.review_status()
    listed = [row for row in status["flagged"]["rows"] if row["kind"] == "evidence"]
    assert {row["id"]: [flag["code"] for flag in row["flags"]] for row in listed} == flagged
    assert status["extraction"]["rows_needing_checking"] == len(flagged)
    verified = review.review_verify()
    noted = [row for row in verified["notes"] if row["kind"] == "evidence" and row["flags"]]
    assert {row["id"]: codes(row) for row in noted} == flagged

    page = review.export_report(images=False)["content"]
    cards = re.findall(r'<article id="evidence-(\d+)"(.*?)</article>', page, re.DOTALL)
    assert {int(row_id): re.findall(r'data-flag="(\w+)"', card) for row_id, card in cards} == expected
    open_count = sum(row["needs_checking"] for row in rows if row["effect"])
    plots = review.export_figures(figure="forest")["files"].values()
    assert sum(sum(open_squares(svg)) for svg in plots) == open_count
    assert len(re.findall(r'width="9" height="9" fill="#fff"', page)) == open_count
    return expected


@pytest.fixture(scope="module")
def socks(tmp_path_factory):
    library = Library(tmp_path_factory.mktemp("flags") / "library")
    library.add_paper("SOCK2345", "Socks among elves", *PAGES, DOI=DOI)
    sql(library.database, "insert into retractedItems (itemID) values (?)", library.item_id("5432BMED"))
    sync(library)
    return library


@pytest.fixture
def recorded(socks, tmp_path):
    """Every case, recorded through the server, and the review opened in Python."""
    replies = {}
    with reviewing(socks.config, tmp_path) as served:
        for name, (_, quote, estimate, more) in CASES.items():
            effect = {"effect_measure": "md", "effect_estimate": estimate} if estimate else {}
            replies[name] = served.cite(**{"paper_ref": DOI, "quote": quote, "outcome": name} | effect | more)
    review = citeproof.Reviews(tmp_path, socks.config).open(served.id)
    return SimpleNamespace(review=review, replies=replies, file=served.file)


def test_each_flag_is_in_the_reply_and_in_every_output(recorded):
    assert {name: codes(reply) for name, reply in recorded.replies.items()} == {n: c[0] for n, c in CASES.items()}
    expected = {reply["evidence_id"]: codes(reply) for reply in recorded.replies.values()}
    assert evidence_flags(recorded.review) == expected
    assert recorded.review.review_verify()["holds"]
    assert "1 row(s) need checking: quote follows a negation" in " ".join(recorded.review.review_status()["warnings"])


def test_a_flag_is_added_to_the_warnings_and_takes_none_away(recorded):
    reply = recorded.replies["reference"]
    assert "The quote is from the reference list, so it is about another work." in reply["warnings"]
    assert reply["flags"][0]["message"].endswith("Quote the paper's own text.")
    assert "not among the studies included" in recorded.replies["right"]["warnings"][-1]


@pytest.fixture
def python_review(socks, tmp_path):
    return citeproof.Reviews(tmp_path, socks.config).create(title="Socks", question="Do they help?")


def cite(review, paper_ref=DOI, quote="lengthened sleep by 1.5 hours", **more):
    row = {"outcome": "Sleep", "study_design": "Trial", "effect_measure": "md", "effect_estimate": 1.5}
    return review.evidence_record(paper_ref=paper_ref, quote=quote, **row | more)


@pytest.mark.parametrize("case", ["right", "altered", "reference", "negation", "supplied"])
def test_claims_and_judgements_get_the_same_flags(python_review, case):
    review = python_review
    expected, quote, _, more = CASES[case]
    proof = {"paper_ref": DOI, "quote": quote} | more
    assert codes(review.claim_record(claim_text="Socks help.", label="supported", reason="r", **proof)) == expected
    assert codes(review.rob_record(tool="rob2", domain="D1", judgement="low", **proof)) == expected

    assert [codes(claim) for claim in review.claim_report()["flagged"]] == ([expected] if expected else [])
    assert codes(review.rob_summary()["papers"][0]) == expected
    assert review.review_status()["flagged"]["counts_by_code"] == dict.fromkeys(expected, 2)
    shown = [
        review.export_figures(figure="bias")["files"]["bias-rob2.svg"],
        " ".join(review.export_robvis()["warnings"]),
        *review.export_bundle()["content"].partition("## Risk of bias")[2].split("## Claims"),
    ]
    for text in shown:
        assert [code for code in FLAG_TEXTS if FLAG_TEXTS[code].label in text] == expected


def test_a_row_without_a_quote_is_not_flagged_for_that(python_review):
    claim = python_review.claim_record(claim_text="Socks cure all.", paper_ref=DOI, label="unsupported", reason="No.")
    assert codes(claim) == []
    python_review.claim_record(claim_text="Dancing cures.", paper_ref=PIXIES, label="unsupported", reason="No.")
    verified = python_review.review_verify()
    assert [(row["id"], row["status"], codes(row)) for row in verified["notes"]] == [
        (2, "no_quote", ["paper_retracted"])
    ]
    assert (verified["holds"], verified["quotes_checked"]) == (True, 0)


def test_what_cannot_be_confirmed_is_shown_without_a_flag(python_review, socks):
    (hit,) = zotero_fulltext.Library(socks.config).search_within_fulltext("SOCK2345", "lengthened")["results"][:1]
    reply = cite(python_review, "pmid:12", source_locator=hit["source_locator"])
    assert (reply["source"]["identity"], codes(reply)) == ("unconfirmed", [])
    assert evidence_flags(python_review) == {1: []}
    (line,) = lines(python_review.export_metafor()["files"]["metafor.csv"])
    assert "PDF not confirmed as this paper" in line["caveats"]
    assert "PDF not confirmed as this paper" in "".join(python_review.export_figures("forest")["files"].values())


def test_a_later_retraction_reaches_the_rows_of_a_paper_named_by_its_pmid(socks, tmp_path):
    notice = {"type": "retraction", "DOI": "10.5555/notice", "updated": {"date-parts": [[2024]]}}
    work = {"message": {"DOI": DOI, "title": ["Socks among elves"], "updated-by": [notice]}}
    registry = Registry(httpx.MockTransport(lambda _: httpx.Response(200, json=work)))
    review = citeproof.Reviews(tmp_path, socks.config, registry=registry).create("Socks", "Do they help?")
    review.records_import("PubMed", text=f"PMID- 12\nTI  - Socks among elves\nAID - {DOI} [doi]\n")
    assert codes(cite(review, "pmid:12")) == []
    review.verify_dois([DOI])
    assert evidence_flags(review) == {1: ["paper_retracted"]}
    assert codes(cite(review, "pmid:12")) == ["paper_retracted"]


@pytest.mark.parametrize("cited", ["record:1", "record:2"])
@pytest.mark.parametrize("retracted", ["10.5555/a", "10.5555/b"])
def test_a_merge_keeps_the_retraction_of_either_record(tmp_path, cited, retracted):
    work = {"message": {"DOI": retracted, "title": ["RETRACTED: Trolls"]}}
    registry = Registry(httpx.MockTransport(lambda _: httpx.Response(200, json=work)))
    review = citeproof.Reviews(tmp_path, registry=registry).create("Trolls", "Do they sleep?")
    review.records_import("PubMed", text="".join(f"TY  - JOUR\nTI  - {n}\nDO  - 10.5555/{n}\nER  -\n" for n in "ab"))
    review.screening_record("record:2", "title_abstract", "include")
    cite(review, cited, SUPPLIED, source_text=SUPPLIED, effect_estimate=7.5)
    review.verify_dois([retracted])
    review.dedup_decide(1, 2, "merge")
    assert codes(review.evidence_table(format="json")["table"][0]) == ["paper_retracted", "supplied_source"]


def test_a_retraction_that_zotero_has_dropped_is_no_flag_any_more(library, tmp_path):
    sql(library.database, "insert into retractedItems (itemID) values (?)", library.item_id("5432BMED"))
    sync(library)
    review = citeproof.Reviews(tmp_path, library.config).create("Dancing", "Does it harm?")
    quoted = {"quote": "late sleep onset (odds ratio 0.94", "effect_measure": "or", "effect_estimate": 0.94}
    assert codes(cite(review, PIXIES, **quoted)) == ["paper_retracted"]
    sql(library.database, "delete from retractedItems")
    sync(library)
    assert evidence_flags(review) == {1: []}


def test_an_edit_and_a_merge_flag_their_rows(python_review, tmp_path):
    review = python_review
    records = [f"TI  - Socks among elves\nDO  - {DOI}", "TI  - Stockings in the north"]
    review.records_import("PubMed", text="".join(f"TY  - JOUR\n{record}\nER  -\n" for record in records))
    cite(review, "record:1")
    cite(
        review,
        "record:2",
        SUPPLIED.replace("7.5", "1.5"),
        source_text=SUPPLIED.replace("7.5", "1.5"),
        source_is_supplement=True,
    )
    cite(review, "record:1", result_label="Edited")
    review.dedup_decide(1, 2, "merge")
    sql(tmp_path / "reviews" / f"{review.review_id}.db", "update evidence set notes = 'Fine' where id = 3")
    rows = review.evidence_table(format="json")["table"]
    expected = [["doubled_by_merge"], ["doubled_by_merge", "supplied_source"], ["edited_outside"]]
    assert [codes(row) for row in rows] == expected
    assert list(evidence_flags(review).values()) == expected
    assert codes(cite(review, "record:1", result_label="Edited")) == ["edited_outside"]


def test_the_report_adds_a_flag_for_a_quote_that_has_vanished(library, tmp_path):
    library.add_paper("SOCK2345", "Socks among elves", *PAGES, DOI=DOI)
    sync(library)
    review = citeproof.Reviews(tmp_path, library.config).create("Socks", "Do they help?")
    cite(review)
    library.pdf("SOCK2345").write_bytes(typeset(["# Socks among elves\nSocks lengthened sleep by 0.5 hours."]))
    sync(library)
    assert [codes(row) for row in review.review_verify()["problems"]] == [["recheck_failed"]]
    report = review.export_report(images=False)
    assert report["rows_needing_checking"] == 1
    assert 'width="9" height="9" fill="#fff"' in report["content"]
