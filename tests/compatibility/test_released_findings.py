"""Rows that 0.1.0 stored with sentences get their flags, and the functions by which it showed them still work.

`released/flagged/0.1.0.zip` is a library and a review that 0.1.0 wrote. Each evidence row's outcome says what it shows.
"""

import importlib
import json
import zipfile

import anyio
import pytest

import citeproof
from citeproof.library import Library
from citeproof.server.base import ReviewServer, caller
from citeproof.server.tools import TOOLS
from citeproof.store.history import Author
from citeproof.store.home import Home
from harness import ROOT, sql

EXPECTED = {
    "right": [],
    "minus in words": [],
    "minus against the words": ["sign_inferred"],
    "wrong number": ["numbers_not_in_quote"],
    "altered": ["quote_not_verified"],
    "reference": ["reference_list"],
    "negation": ["follows_negation"],
    "skipped negation": ["ellipsis_skips_negation"],
    "skipped number": ["ellipsis_skips_number"],
    "supplied": ["supplied_source"],
    "retracted": ["paper_retracted"],
}


@pytest.fixture
def stored(tmp_path):
    zipfile.ZipFile(ROOT / "tests" / "released" / "flagged" / "0.1.0.zip").extractall(tmp_path)
    return json.loads((tmp_path / "answers.json").read_bytes())


def released(path):
    return importlib.import_module(f"citeproof.{path}")


def test_stored_sentences_are_read_as_flags_and_the_history_stays(stored, tmp_path):
    file = tmp_path / "reviews" / f"{stored['review_id']}.db"
    history = sql(file, "select * from history")
    assert sql(file, "pragma user_version") == [(4,)]
    without_library = citeproof.Reviews(tmp_path).open(stored["review_id"])
    rows = without_library.evidence_table(format="json")["table"]
    assert {row["outcome"]: [flag["code"] for flag in row["flags"]] for row in rows} == EXPECTED
    assert without_library.review_status()["flagged"]["counts_by_code"]["follows_negation"] == 3

    review = citeproof.Reviews(tmp_path, tmp_path / "library" / "config.json").open(stored["review_id"])
    verified = review.review_verify(head=stored["head_hash"])
    assert (verified["holds"], verified["rows_needing_checking"]) == (True, 11)
    assert sum(note["needs_checking"] for note in verified["notes"]) == 11
    assert sql(file, "select * from history") == [(*entry, None) for entry in history]
    shown = {(entry["way_in"], entry["way_in_recorded"]) for entry in review.review_history()["entries"]}
    assert shown == {("mcp", False)}

    corrected = review.evidence_record("10.5555/socks", "negation", "Trial", "Socks did not shorten the night")
    assert (corrected["updated"], corrected["flags"]) == (True, [])
    assert review.review_verify(head=stored["head_hash"])["holds"]


def test_the_released_functions_show_a_row_and_its_doubts(stored, tmp_path):
    with Home(tmp_path, lambda: Author("test", "test")).review(stored["review_id"]).reading() as reader:
        studies = released("review.studies").Studies(reader)
        evidence = released("review.evidence")
        rows = {row["outcome"]: evidence.shown_evidence(row, studies) for row in evidence.stored_evidence(reader)}
        (claim,) = released("review.claims").stored_claims(reader)
        (judgement,) = released("review.bias").stored_judgements(reader)
        labels = released("review.labels").paper_labels(reader, Library(tmp_path / "library" / "config.json"), studies)
    assert released("review.claims").shown_claim(claim)["label"] == "supported"
    assert released("review.bias").shown_judgement(judgement)["judgement"] == "low"
    assert released("review.quotations").source_counts([claim], "rows") == {
        "rows_source_library": 1,
        "rows_source_supplied": 0,
    }

    doubts = released("formats.doubts")
    faults = released("review.figures").faults([{"kind": "evidence", "id": 5}], [])["evidence", 5]
    assert doubts.row_doubts(rows["altered"] | {"faults": faults}) == [doubts.EDITED, "quote not verified"]
    assert doubts.paper_doubts(labels["10.5555/fictional.pixies"]) == ["paper retracted"]
    card = released("formats.report.cards").Card("evidence", 5, rows["altered"], labels["10.5555/socks"], faults)
    assert (card.is_edited, list(card.flags), card.as_it_stands["faults"]) == (True, ["edited"], faults)


def test_the_released_functions_add_their_tools_to_a_server(tmp_path):
    server = ReviewServer("mine", "My own server.")
    needed = {"server": server, "home": Home(tmp_path, caller), "library": Library(), "registry": None}
    groups = released("server.finding_tools")
    for name, offer in vars(groups).items():
        if name.startswith("offer_") and name != "offer_tools":
            offer(*(needed[parameter] for parameter in offer.__code__.co_varnames))
    offered = {tool.name for tool in anyio.run(server.list_tools)}
    assert offered <= TOOLS.keys()
    assert len(offered) == 31
