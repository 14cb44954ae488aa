"""A co-author's answer file is taken once, whole, and never over something newer."""

import json

import pytest

import citeproof
from citeproof import UserError
from harness import run, sql

STAGE = "title_abstract"
RECORDS = "Title,Year,DOI\nHats for elves,2020,10.5555/hats\nCaps for trolls,2021,\nMitts for ogres,2022,\n"
QUOTE = "Wool socks lengthened sleep by 1.5 hours"


@pytest.fixture
def header(script):
    script.records_import("PubMed", text=RECORDS)
    for outcome in ("Sleep", "Rest", "Naps"):
        script.evidence_record("10.5555/socks", outcome, "Trial", QUOTE, effect_measure="md", effect_estimate=5.1)
    return script.packet_header("Ana")


def at(minute):
    return f"2026-03-01T09:{minute:02}:00.000Z"


def vote(record, decision="include", minute=0):
    reason = "Not a trial" if decision == "exclude" else None
    fields = {"paper_ref": f"record:{record}", "stage": STAGE, "decision": decision, "reason": reason}
    return fields | {"decided_at": at(minute)}


def signed(review, row_id, action="confirm", **more):
    version = review.rows_to_check("evidence", row_id)["rows"][0]["version"]
    return {"kind": "evidence", "id": row_id, "version": version, "action": action, "decided_at": at(0)} | more


def answers(header, votes=(), sign_offs=()):
    return json.dumps(header | {"votes": list(votes), "sign_offs": list(sign_offs)})


def decisions(review):
    return [row["decision"] for row in sorted(review.screening_list()["records"], key=lambda row: row["decision_id"])]


def head(review):
    return review.review_history(limit=1)["head_hash"]


def test_answers_come_in_as_a_packet_and_twice_adds_nothing(script, header):
    sign_offs = [
        signed(script, 1),
        signed(script, 2, "correct", changes={"effect_estimate": 1.5}),
        signed(script, 3, "reject", note="Not an outcome"),
    ]
    text = answers(header, [vote(1), vote(2, "exclude")], sign_offs)
    result = script.import_answers(text=text)
    assert (result["votes_recorded"], result["sign_offs_recorded"], result["changed_since"]) == (2, 3, [])
    people = script.review_status()["people"]
    assert (people["votes_by_way_in"], people["signed_off_by_way_in"]) == ({"packet": 2}, {"packet": 2})
    assert [row["effect_estimate"] for row in script.evidence_table(format="json")["table"]] == [5.1, 1.5]
    before = head(script)
    again = script.import_answers(text=text)
    assert (again["already_imported"], again["changed_since"], head(script)) == (5, [], before)
    assert script.review_verify()["holds"]


def test_an_old_file_undoes_no_newer_decision(script, bench, header):
    old = answers(header, [vote(1), vote(2), vote(3)], [signed(script, 1)])
    script.import_answers(text=old)
    script.import_answers(text=answers(header, [vote(1, "exclude", minute=5), vote(2), vote(3)]))
    bench.screening_record("record:2", STAGE, "exclude", "Second thoughts", "ana")
    bench.record_retract("screening", 3, "Undone")
    bench.withdraw_sign_off("evidence", 1, "ana")
    before = head(script)
    result = script.import_answers(text=old)
    assert [row["paper_ref"] for row in result["changed_since"]] == [
        "record:1",
        "record:2",
        "record:3",
        "10.5555/socks",
    ]
    assert (decisions(script), head(script)) == (["exclude", "exclude"], before)
    # A new packet counts, whatever its writer's clock says.
    assert script.import_answers(text=answers(script.packet_header("ana"), [vote(1)]))["votes_recorded"] == 1


def test_rows_that_have_changed_since_are_named_and_the_rest_is_taken(script, bench, header):
    text = answers(header, [vote(1), vote(2)], [signed(script, row_id) for row_id in (1, 2, 3)])
    bench.screening_record("record:1", STAGE, "exclude", "No", "ana")
    script.evidence_record("10.5555/socks", "Sleep", "Trial", QUOTE)
    script.record_retract("evidence", 2, "Mistaken")
    result = script.import_answers(text=text)
    assert [(row["kind"], row["id"]) for row in result["changed_since"]] == [
        ("screening", None),
        ("evidence", 1),
        ("evidence", 2),
    ]
    assert (result["sign_offs_recorded"], decisions(script)) == (1, ["exclude", "include"])


def test_votes_on_records_that_were_merged_or_withdrawn_since_are_named(script, header):
    script.dedup_decide("record:1", "record:2", "merge")
    text = answers(header, [vote(1), vote(2, "exclude", minute=5)])
    assert [row["paper_ref"] for row in script.import_answers(text=text)["changed_since"]] == ["record:2"]
    assert (script.import_answers(text=text)["votes_recorded"], decisions(script)) == (0, ["include"])
    script.record_retract("import", 1, "Wrong search")
    assert len(script.import_answers(text=answers(header, [vote(3)]))["changed_since"]) == 1


def test_a_bad_file_writes_nothing(script, header, tmp_path):
    other = citeproof.Reviews(tmp_path).create("Other", "Why?").packet_header("ana")
    good = vote(1)
    cases = [
        ("other_review", answers(other, [good])),
        ("other_review", answers(other | {"review_id": script.review_id}, [good])),
        ("invalid_answers", answers(header | {"format_version": 2}, [good])),
        ("invalid_answers", answers(header | {"way_in": "workbench"}, [good])),
        ("invalid_answers", answers(header, [good, good])),
        ("invalid_answers", answers(header, [good])[:-9]),
        ("invalid_answers", answers(header, [good, vote(2, "maybe")])),
        ("invalid_paper_ref", answers(header, [good, vote(99)])),
        ("invalid_paper_ref", answers(header, [good, good | {"paper_ref": "pmid:99"}])),
        ("invalid_reason", answers(header, [good, vote(2, "exclude") | {"reason": None}])),
        (
            "invalid_effect_estimate",
            answers(header, [good], [signed(script, 1, "correct", changes={"effect_estimate": "x"})]),
        ),
    ]
    before = head(script)
    for code, text in cases:
        with pytest.raises(UserError) as error:
            script.import_answers(text=text)
        assert (error.value.code, head(script)) == (code, before)


def test_the_command_takes_an_answer_file_and_the_tool_does_not(script, header, assistant, file, tmp_path, monkeypatch):
    text = answers(header, [vote(1)])
    assert not assistant("records_import", source="Ana", text=text)["ok"]
    path = tmp_path / "answers.json"
    path.write_text(text, encoding="utf-16")
    monkeypatch.setenv("CITEPROOF_MCP_HOME", str(file.parent.parent))
    assert "From ana: 1 vote(s)" in run("citeproof", "import", script.review_id, path).stdout
    assert sql(file, "select tool, way_in from history where table_name = 'screening'") == [("import", "packet")]
