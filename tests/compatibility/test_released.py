"""What was released keeps working. Nothing under `released/` is ever changed or removed; a release only adds to it."""

import json
import zipfile

import pytest
import reference

from harness import ROOT, run, serving
from stored import kept
from zotero_fulltext.live.plans import read_plan

RELEASED = ROOT / "tests" / "released"


def still_holds(statement, present):
    """A tool or command may come to require less than it did, but never more."""
    start, says_what_is_required, once = statement.partition(" requires only ")
    if not says_what_is_required:
        return statement in present
    start += says_what_is_required
    now = [each.removeprefix(start) for each in present if each.startswith(start)]
    return any(set(required.split(", ")) <= {"", *once.split(", ")} for required in now)


def test_no_tool_argument_field_or_flag_is_removed():
    recorded, present = json.loads(reference.SURFACE.read_bytes()), set(reference.surface())
    assert [statement for statement in recorded if not still_holds(statement, present)] == []
    assert present - set(recorded) == set(), "Run docs/reference.py to record what is new."


@pytest.fixture(params=sorted(RELEASED.glob("*.zip")), ids=lambda path: path.stem)
def stored(request, tmp_path):
    zipfile.ZipFile(request.param).extractall(tmp_path)
    return tmp_path


def test_a_released_review_and_index_give_their_answers_and_take_more(stored):
    config, answers = stored / "library" / "config.json", json.loads((stored / "answers.json").read_bytes())
    with (
        serving("zotero-fulltext-mcp", "--config", config) as fulltext,
        serving("citeproof-mcp", "--config", config, env={"CITEPROOF_MCP_HOME": stored}) as review,
    ):
        for call in answers["calls"]:
            assert kept(call["result"], fulltext.call(call["tool"], **call["arguments"])) == call["result"], call[
                "tool"
            ]
        named = {"review_id": answers["review_id"]}
        record = json.loads(review.call("export_bundle", **named, format="json")["content"])
        assert kept(answers["record"], record) == answers["record"]
        vote = {"paper_ref": "record:1", "stage": "title_abstract", "decision": "include", "reviewer": "later"}
        assert review.call("screening_record", **named, **vote)["stage_counts"]["include"] == 1
        synced = json.loads(run("zotero-fulltext", "convert-new", "--config", config, "--json").stdout)
        assert (synced["indexed"], synced["problems"]) == (3, [])
        assert review.call("review_verify", **named, head=answers["record"]["history"]["head_hash"])["holds"]


def test_a_released_plan_keeps_its_approval(stored):
    assert [(row.is_approved, row.fault) for row in read_plan(stored / "plan.jsonl")] == [(True, None)]
