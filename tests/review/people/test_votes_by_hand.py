"""The way in of each change, and the consensus of agreed votes."""

import json

from harness import sql

STAGE = "title_abstract"


def vote(review, number, reviewer, decision="include", reason=None, stage=STAGE, **more):
    return review.screening_record(f"pmid:{number}", stage, decision, reason, reviewer, **more)


def test_the_history_has_each_way_in_and_its_hash_covers_it(script, bench, assistant, file):
    vote(bench, 1, "ana")
    assistant("screening_record", paper_ref="pmid:1", stage=STAGE, decision="include")
    entries = script.review_history()["entries"]
    assert [entry["way_in"] for entry in entries] == ["mcp", "workbench", "python"]
    for forged in ("workbench", None):
        sql(file, "update history set way_in = ? where id = ?", forged, entries[0]["entry"])
        assert not script.review_history()["intact"]


def test_agreed_votes_become_the_consensus_and_none_is_overwritten(script, assistant):
    for reviewer in ("ana", "bo"):
        vote(script, 1, reviewer)
        vote(script, 1, reviewer, "exclude", f"Reason of {reviewer}", "full_text")
        vote(script, 2, reviewer)
    vote(script, 2, "primary", "exclude", "Overruled", consensus=True)
    vote(script, 3, "ana")
    vote(script, 3, "bo", "exclude", "No")
    vote(script, 4, "ana")
    result = assistant("screening_accept_agreed")
    assert result["accepted_by_stage"] == {STAGE: 1, "full_text": 1}
    assert (result["already_decided_count"], result["conflict_count"], result["single_vote_count"]) == (1, 1, 1)
    assert result["reasons_differ"] == [
        {"paper_ref": "pmid:1", "reason": "Reason of ana", "other_reasons": ["Reason of bo"]}
    ]
    agreed = script.screening_list(STAGE, "primary")["records"]
    assert [(row["decision"], row["consensus"], row["first_decision"]) for row in agreed] == [
        ("include", True, None),
        ("exclude", True, None),
    ]
    assert script.screening_accept_agreed()["accepted_count"] == 0


def test_the_tool_takes_little_of_the_tool_list(review_server):
    assert len(json.dumps(review_server.tools()["screening_accept_agreed"].model_dump(by_alias=True))) <= 500
