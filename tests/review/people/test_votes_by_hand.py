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


def test_agreement_and_the_disclosure_say_what_came_through_an_assistant(script, bench, assistant):
    votes = [
        {"paper_ref": f"pmid:{number}", "stage": STAGE, "decision": "include", "reviewer": reviewer}
        for number, reviewer in ((1, "ana"), (1, "model"), (2, "model"))
    ]
    assistant("screening_record_many", decisions=votes)
    for reviewer in ("ana", "bo"):
        vote(bench, 2, reviewer)
    assistant("screening_accept_agreed")
    pair = script.screening_agreement(STAGE, "ana", "model")
    assert (pair["both_by_mcp"], pair["ways_in_a"], pair["ways_in_b"]) == (1, {"mcp": 1, "workbench": 1}, {"mcp": 2})
    assert "On 1 of 2 paper(s)" in pair["caution"]
    assert script.screening_agreement(STAGE, "bo", "model")["warnings"] == []

    status = script.review_status()
    assert pair["warnings"] == status["screening"]["assistant_cautions"] == [pair["caution"]]
    assert status["people"]["votes_by_way_in"] == {"mcp": 3, "workbench": 2}
    assert status["people"]["consensus_by_way_in"] == {"mcp": 2}
    bundle = script.export_bundle()["content"]
    assert "3 through an assistant, 2 in the workbench" in bundle
    assert "the votes of both ana and model came through an assistant" in bundle


def test_a_tool_that_changes_a_persons_vote_says_so_until_the_person_decides_again(script, bench, assistant):
    vote(bench, 1, "ana")
    withdrawn = vote(bench, 2, "ana")["decision_id"]
    same = {"paper_ref": "pmid:1", "stage": STAGE, "reviewer": "ana", "decision": "include"}
    assert assistant("screening_record", **same, title="Only a title")["warnings"] == []
    replaced = assistant("screening_record_many", decisions=[same | {"decision": "exclude", "reason": "No"}])
    assert "replaced the include that ana gave pmid:1 in the workbench" in replaced["warnings"][0]
    assert "withdrew" in assistant("record_retract", kind="screening", id=withdrawn, reason="No")["warnings"][0]

    status = script.review_status()
    assert [(row["by_hand"], row["now"]) for row in status["people"]["votes_overridden"]] == [
        ("include", "exclude"),
        ("include", None),
    ]
    assert "2 vote(s) that a person gave by hand" in " ".join(status["warnings"])
    vote(bench, 1, "ana", "exclude", "No")
    bench.record_retract("screening", vote(bench, 3, "ana")["decision_id"], "Undone")
    vote(bench, 2, "ana")
    assert script.review_status()["people"]["votes_overridden"] == []
