"""People confirm, correct and reject findings."""

import pytest

import zotero_fulltext
from citeproof import UserError
from citeproof.model.flags import flag_codes
from harness import sql

DOI = "10.5555/socks"
SLEEP = {
    "paper_ref": DOI,
    "outcome": "Sleep",
    "study_design": "Trial",
    "quote": "Wool socks lengthened sleep by 1.5 hours (95% CI 0.4 to 2.6)",
    "effect_measure": "md",
    "effect_estimate": 1.5,
    "ci_lower": 0.4,
    "ci_upper": 2.6,
}
SUPPLIED = SLEEP | {"paper_ref": "pmid:1", "source_text": f"We did not find that {SLEEP['quote']}."}


def look(review, kind="evidence", row_id=1):
    return review.rows_to_check(kind, row_id)["rows"][0]


def sign(review, action="confirm", kind="evidence", row_id=1, **more):
    return review.sign_off(kind, row_id, look(review, kind, row_id)["version"], "Ana", action, **more)


def refusal(call, *arguments, **more):
    with pytest.raises(UserError) as error:
        call(*arguments, **more)
    return error.value


def test_a_confirmed_flag_is_closed_and_visible_and_the_quote_stays_unverified(script, bench):
    script.evidence_record(**SLEEP | {"quote": SLEEP["quote"].replace("Wool", "Silk")})
    signed = sign(bench)
    assert not signed["needs_checking"]
    assert [(flag["code"], flag["confirmed_by"]) for flag in signed["flags"]] == [("quote_not_verified", ["ana"])]
    (row,) = script.evidence_table(format="json")["table"]
    assert (row["quote_verified"], row["needs_checking"]) == (False, False)
    assert [(each["reviewer"], each["way_in"]) for each in row["sign_offs"]] == [("ana", "workbench")]
    verified = script.review_verify()
    assert (verified["holds"], verified["rows_needing_checking"]) == (True, 0)
    assert verified["counts_by_status"] == {"never_verified": 1}
    assert bench.withdraw_sign_off("evidence", 1, "ana")["needs_checking"]


def test_a_sign_off_outlasts_a_repeated_call_and_lapses_for_good_with_a_change(script, bench):
    script.evidence_record(**SUPPLIED)
    seen = look(bench)["version"]
    sign(bench)
    assert not script.evidence_record(**SUPPLIED)["needs_checking"]
    changed = script.evidence_record(**SUPPLIED, timepoint="1 week")
    assert changed["needs_checking"]
    assert "confirmed by ana in the workbench" in " ".join(changed["warnings"])
    error = refusal(bench.sign_off, "evidence", 1, seen, "ana")
    assert (error.code, "row 1 (pmid:1, Sleep)" in error.message) == ("row_changed", True)
    assert script.evidence_record(**SUPPLIED)["needs_checking"]


def test_a_flag_that_was_not_shown_is_open(script, bench):
    script.evidence_record(**SUPPLIED)
    seen = look(bench)["version"]
    with script._file().writing() as writer:
        writer.record("doi_checks", {"doi": DOI, "status": "resolved", "retracted": 1})
    script.evidence_record(**SLEEP)
    before_retraction = look(bench, row_id=2)["version"].replace(".paper_retracted", "")
    signed = bench.sign_off("evidence", 2, before_retraction, "ana")
    assert [flag["code"] for flag in signed["flags"] if "confirmed_by" not in flag] == ["paper_retracted"]
    assert signed["needs_checking"]
    assert not bench.sign_off("evidence", 1, seen, "ana")["needs_checking"]


@pytest.mark.parametrize("edit", ["update evidence set ci_upper = 9", "update sign_offs set reviewer = 'bo'"])
def test_an_outside_edit_voids_a_sign_off(script, bench, file, edit):
    script.evidence_record(**SUPPLIED)
    sign(bench)
    sql(file, edit)
    row = look(bench)["row"]
    assert (row["needs_checking"], row["sign_offs"], script.review_verify()["holds"]) == (True, [], False)


def test_a_correction_is_checked_and_keeps_the_rest_of_the_row(script, bench, socks, file):
    hit = zotero_fulltext.Library(socks.config).search_fulltext("wool")["results"][0]
    more = {"source_locator": hit["source_locator"], "extra_quotes": ["The trial ran in 12 villages"], "notes": "Kept"}
    script.evidence_record(**SLEEP, **more, adjusted=False, unit="hours")
    right = sql(file, "select * from evidence")
    script.evidence_record(**SLEEP | {"ci_upper": 6.2}, **more, adjusted=False, unit="hours")
    assert sign(bench, "correct", changes={"ci_upper": 2.7})["needs_checking"]
    corrected = sign(bench, "correct", changes={"ci_upper": 2.6})
    assert (corrected["flags"], [each["verdict"] for each in corrected["sign_offs"]]) == ([], ["corrected"])
    times = {time for (time,) in sql(file, "select at from history")}
    assert set(sql(file, "select * from evidence")[0]) - times == set(right[0]) - times
    assert script.review_verify()["holds"]


@pytest.mark.parametrize("changes", [{"ci_upper": 0.1}, {"ci_upper": "x"}, {"paper_ref": "pmid:2"}, {"outcome": "B"}])
def test_a_correction_that_the_tool_would_refuse_or_that_hits_another_row_changes_nothing(script, bench, changes):
    script.evidence_record(**SLEEP)
    script.evidence_record(**SLEEP | {"outcome": "b"})
    head = script.review_history()["head_hash"]
    assert refusal(sign, bench, "correct", changes=changes).code.startswith("invalid_")
    assert script.review_history()["head_hash"] == head


def test_a_correction_keeps_the_verdict_on_supplied_text_and_the_scale_of_a_risk_difference(script, bench):
    first = script.evidence_record(**SUPPLIED)
    assert not sign(bench, "correct", changes={"outcome": "Sleep time"})["needs_checking"]
    row = look(bench)["row"]
    assert (row["outcome"], row["source"]) == ("Sleep time", first["source"])
    assert flag_codes(row["flags"]) == flag_codes(first["flags"])
    script.evidence_record(**SUPPLIED | {"source_text": "Nothing of the kind is said here."})
    sign(bench, "correct", row_id=2, changes={"notes": "Seen"})
    assert look(bench, row_id=2)["row"]["quote_verified"] is False

    effect = {"effect_measure": "rd", "effect_estimate": -12.5, "ci_lower": -20.1, "ci_upper": -4.0}
    script.evidence_record(**SLEEP | effect | {"quote": "(risk difference -12.5%, 95% CI -20.1 to -4.9)"})
    assert sign(bench, "correct", row_id=3, changes={"ci_upper": -4.9})["flags"] == []
    assert look(bench, row_id=3)["row"]["ci_upper"] == -0.049


def test_each_kind_of_finding_can_be_corrected(script, bench):
    script.study_record(DOI, [{"field": "Sites", "value": "21 villages", "quote": "The trial ran in 12 villages"}])
    script.claim_record("Socks add 1.5 hours.", DOI, "partial", "So it says", SLEEP["quote"])
    script.rob_record(DOI, "rob2", "D1", "low", "not reported", rationale="No word on concealment")
    assert [row["kind"] for row in bench.rows_to_check()["rows"]] == ["characteristic", "claim", "rob"]
    changes = {
        "characteristic": {"value": "12 villages"},
        "claim": {"label": "supported"},
        "rob": {"judgement": "high"},
    }
    for kind, change in changes.items():
        fields = look(bench, kind)["fields"]
        assert sign(bench, "correct", kind, changes=change)["flags"] == []
        assert look(bench, kind)["fields"] == fields | change


def test_a_rejected_row_stops_counting_and_an_assistant_that_repeats_it_is_told(script, bench, assistant):
    for paper in ("pmid:1", "pmid:2"):
        script.screening_record(paper, "full_text", "include", source_kind="other")
        assistant("evidence_record", **SUPPLIED | {"paper_ref": paper})
    assert script.synthesis_record("Sleep", "md")["k"] == 2
    assert refusal(sign, bench, "reject").code == "invalid_note"
    sign(bench, "reject", note="A subgroup")
    assert script.review_status()["synthesis"]["results"][0]["k"] == 1
    (entry,) = script.review_history(kind="evidence", id=1, limit=1)["entries"]
    assert (entry["way_in"], entry["after"]["retraction_reason"]) == ("workbench", "A subgroup")

    again = assistant("evidence_record", **SUPPLIED, notes="Second try")
    assert "rejected_before" in flag_codes(again["flags"])
    other = assistant("evidence_record", **SUPPLIED, timepoint="1 week")
    assert "rejected_before" not in flag_codes(other["flags"])
    assert all("A subgroup" in " ".join(reply["warnings"]) for reply in (again, other))


def test_no_tool_signs_off_or_withdraws_a_sign_off(review_server):
    tools = review_server.tools()
    assert not [name for name in tools if "sign" in name or "answers" in name]
    assert "sign_off" not in tools["record_retract"].input_schema["properties"]["kind"]["enum"]


@pytest.mark.parametrize(("way", "words"), [("bench", "in the workbench"), ("script", "by a Python program")])
def test_every_output_says_who_confirmed_and_how(script, way, words, request):
    script.evidence_record(**SUPPLIED)
    script.study_record(DOI, [{"field": "Funding", "value": "not reported"}])
    for kind in ("evidence", "characteristic"):
        sign(request.getfixturevalue(way), kind=kind)
    report = script.export_report(images=False)["content"]
    tables = [script.evidence_table(format=name)["table"] for name in ("markdown", "csv")]
    tables += [script.study_table(format="csv")["table"], script.export_metafor()["files"]["metafor.csv"]]
    for text in (*tables, script.export_bundle()["content"], report):
        assert f"confirmed by ana {words}" in text
        assert "needs checking" not in text
    assert "supplied text only (confirmed)" in tables[0]
    assert "Seen and confirmed: Checked against supplied text only" in report

    status = script.review_status()
    verified = script.review_verify()
    assert status["flagged"] == {"rows_needing_checking": 0, "counts_by_code": {}, "rows": []}
    assert verified["sign_offs"].items() <= status["people"].items()
    assert (verified["sign_offs"]["rows_signed_off"], verified["sign_offs"]["flags_confirmed"]) == (2, 2)
    assert [note["sign_offs"][0]["reviewer"] for note in verified["notes"]] == ["ana"]
