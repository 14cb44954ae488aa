"""The review server with no library at all."""

import csv
import hashlib
import io
import json
import re

import pytest

from harness import serving, sql

QUOTE = "Waiting time fell by 24 minutes (95% CI 31 to 17 minutes less; n=1,204)."
SOURCE = f"Unrepeatable opening words. {QUOTE}"
ROW = {
    "paper_ref": "10.5555/Example",
    "outcome": "Waiting",
    "study_design": "Cohort",
    "quote": QUOTE,
    "source_text": SOURCE,
}
EFFECT = {"effect_measure": "md", "effect_estimate": -24, "ci_lower": -31, "ci_upper": -17, "ci_level": 95}


@pytest.fixture
def server(review_server):
    return review_server


@pytest.fixture
def review_id(review):
    return review.id


@pytest.fixture
def file(review):
    return review.file


def test_reviews_are_listed_newest_first(server, review_id):
    newer = server.call("review_create", title="123", question="null")["review_id"]
    listed = server.call("review_list", limit=2)
    assert [review["review_id"] for review in listed["reviews"]] == [newer, review_id]
    assert re.fullmatch(r"[a-z0-9_-]{6,40}", newer)
    assert listed["reviews"][0].items() >= {"title": "123", "question": "null", "year_min": None}.items()
    assert server.call("review_list", limit=1)["truncated"]
    assert not server.call("review_list", limit=5000)["truncated"]


@pytest.mark.parametrize(
    "wrong",
    [
        {"title": " "},
        {"title": "x" * 501},
        {"question": "x" * 2001},
        {"year_min": 1799},
        {"year_min": 2021, "year_max": 2020},
    ],
)
def test_a_bad_review_is_refused_by_name(server, wrong):
    result = server.call("review_create", **{"title": "T", "question": "Q"} | wrong)
    assert not result["ok"]
    assert next(iter(wrong)) in result["error"]


def test_a_row_is_checked_against_supplied_text_that_is_not_kept(server, review_id, file):
    result = server.call("evidence_record", review_id=review_id, sample_size=1204, **ROW, **EFFECT)
    assert (
        result.items()
        >= {
            "ok": True,
            "updated": False,
            "paper_ref": "10.5555/example",
            "quote_verified": True,
            "numbers_not_in_quote": [],
            "signs_inferred": ["effect_estimate", "ci_lower", "ci_upper"],
            "effect": "MD -24 (95% CI -31 to -17)",
            "rows_for_paper": 1,
            "source": {
                "kind": "supplied",
                "length": len(SOURCE),
                "sha256": hashlib.sha256(SOURCE.encode()).hexdigest(),
            },
        }.items()
    )
    assert sql(file, "select outcome, effect_estimate, sample_size from evidence") == [("Waiting", -24, 1204)]
    assert b"Unrepeatable" not in file.read_bytes()


def test_numbers_are_read_from_the_source_not_from_the_typed_quote(server, review_id):
    row = ROW | {
        "quote": "as reported earlier.24 patients agreed",
        "source_text": "as reported earlier.<sup>24</sup> patients agreed",
    }
    result = server.call("evidence_record", review_id=review_id, sample_size=24, **row)
    assert (result["quote_verified"], result["numbers_not_in_quote"]) == (True, ["sample_size"])


def test_a_row_is_named_by_paper_outcome_and_label(server, review_id):
    def record(**more):
        return server.call("evidence_record", review_id=review_id, **ROW | more)

    record(timepoint="6 weeks")
    replaced = record(paper_ref="doi:10.5555/EXAMPLE", outcome=" waiting ", timepoint="1 year", source_text=QUOTE)
    assert (replaced["updated"], replaced["rows_for_paper"], replaced["source_changed"]) == (True, 1, True)
    assert any("6 weeks" in warning and "result_label" in warning for warning in replaced["warnings"])
    assert record(result_label="6 weeks")["rows_for_paper"] == 2
    record(paper_ref="pmid:1")
    assert server.call("evidence_table", review_id=review_id, paper_ref="PMID:1")["row_count"] == 1
    assert server.call("evidence_table", review_id=review_id, paper_ref="pmid:2")["row_count"] == 0


@pytest.mark.parametrize(
    ("wrong", "named"),
    [
        ({"effect_estimate": 1}, "effect_measure"),
        ({"effect_measure": "vibes"}, "effect_measure"),
        ({"effect_measure": "md", "ci_lower": 1}, "ci_upper"),
        (EFFECT | {"ci_lower": -10}, "ci_lower"),
        (EFFECT | {"effect_estimate": 24}, "effect_estimate"),
        (EFFECT | {"effect_measure": "rr"}, "effect_estimate"),
        (EFFECT | {"effect_estimate": "nan"}, "effect_estimate"),
        (EFFECT | {"ci_level": 0.95}, "ci_level"),
        ({"source_text": " "}, "source_text"),
        ({"source_text": "x" * 400_001}, "source_text"),
        ({"quote": ""}, "quote"),
        ({"paper_ref": "Smith 2020"}, "paper_ref"),
        ({"review_id": "../../etc/passwd"}, "review_id"),
        ({"review_id": "rev-00000000"}, "review_id"),
    ],
)
def test_a_bad_row_is_refused_by_name_and_writes_nothing(server, review_id, file, wrong, named):
    result = server.call("evidence_record", **{"review_id": review_id} | ROW | wrong)
    assert not result["ok"]
    assert named in result["error"]
    assert sql(file, "select count(*) from history") == [(1,)]


@pytest.mark.parametrize(
    "wrong", [{"sample_sise": 3}, {"sample_size": True}, {"sample_size": "many"}, {"source_locator": 7}]
)
def test_a_malformed_call_is_an_error(server, review_id, wrong):
    reply = json.loads(server.error("evidence_record", review_id=review_id, **ROW, **wrong))
    assert not reply["ok"]
    assert next(iter(wrong)) in reply["error"]


def test_text_stays_text_in_tables(server, review_id):
    hostile = {"outcome": "=1+1", "population": "a|b\n<script>[x](y)", "notes": "@SUM(A1)"}
    server.call("evidence_record", review_id=review_id, **ROW | hostile, **EFFECT)
    (row,) = csv.DictReader(io.StringIO(server.call("evidence_table", review_id=review_id, format="csv")["table"]))
    assert (row["outcome"], row["notes"], row["effect_estimate"]) == ("'=1+1", "'@SUM(A1)", "-24")
    header, _, line = server.call("evidence_table", review_id=review_id)["table"].split("\n")
    assert len(re.findall(r"(?<!\\)\|", line)) == header.count("|")
    assert r"a\|b &lt;script>[x]\(y)" in line


def test_included_studies_without_rows_are_named_and_other_papers_are_warned_of(review):
    review.include(7, 8)
    assert review.evidence_record(**ROW | {"paper_ref": "pmid:8"}, **EFFECT)["warnings"] == []
    assert "not among the studies included" in review.evidence_record(**ROW)["warnings"][0]
    assert review.evidence_table()["included_without_rows"] == ["pmid:7"]


def test_the_table_comes_in_pages(review):
    for outcome in "ABC":
        review.evidence_record(**ROW | {"outcome": outcome, "quote": f"{outcome} is not in the source"})
    first = review.evidence_table(format="json", limit=2)
    rest = review.evidence_table(format="json", limit=2, offset=first["next_offset"])
    assert first["table"] + rest["table"] == review.evidence_table(format="json")["table"]
    assert [(page["row_count"], page["truncated"]) for page in (first, rest)] == [(2, True), (1, False)]
    assert (rest["next_offset"], rest["total"], rest["rows_quote_not_verified"]) == (None, 3, 3)


@pytest.mark.parametrize("fault", ["newer", "damaged"])
def test_a_newer_or_damaged_file_is_refused_untouched(server, review_id, file, fault):
    if fault == "newer":
        sql(file, "pragma user_version = 99")
    else:
        file.write_bytes(b"not a database" * 100)
    before = file.read_bytes()
    assert fault in server.call("evidence_record", review_id=review_id, **ROW)["error"]
    assert review_id in [entry["review_id"] for entry in server.call("review_list")["unreadable"]]
    assert file.read_bytes() == before


def test_the_tool_list_is_small_flat_and_closed(server):
    tools = server.tools().values()
    assert len(tools) == 40
    assert len(json.dumps([tool.model_dump(by_alias=True) for tool in tools])) < 40_000
    for tool in tools:
        assert not re.search(r'\$ref|anyOf|"null"', json.dumps(tool.input_schema))
        assert tool.input_schema["additionalProperties"] is False
        assert tool.annotations.read_only_hint == (
            not re.search("record|create|link|accept|dedup|verify_|open", tool.name)
        )
        assert tool.annotations.open_world_hint == (tool.name == "verify_dois")
    assert "title" in server.tools()["review_create"].input_schema["properties"]


def test_every_reading_tool_answers_on_an_empty_review_and_changes_nothing(server, review):
    needed = {"review_id": review.id, "stage": "full_text", "reviewer_a": "a", "reviewer_b": "b", "papers": []}
    before = review.file.read_bytes()
    for tool in server.tools().values():
        if tool.annotations.read_only_hint:
            arguments = {name: needed.get(name, "A draft.") for name in tool.input_schema.get("required", [])}
            if tool.name == "manuscript_check":
                arguments = {"review_id": review.id, "text": "A draft."}
            assert server.call(tool.name, **arguments)["ok"], tool.name
    assert review.file.read_bytes() == before


def test_the_prompt_and_the_instructions_name_only_what_exists(server):
    arguments = {"question": "Does {tea} help?"}
    prompt = server.portal.call(server.client.get_prompt, "systematic_review", arguments).messages[0].content.text
    assert "Does {tea} help?" in prompt
    with serving("zotero-fulltext-mcp") as fulltext:
        tools = server.tools() | fulltext.tools()
    known = {*tools, *(argument for tool in tools.values() for argument in tool.input_schema["properties"])}
    values = {"title_abstract", "full_text", "quote_verified", "numbers_not_in_quote", "closest_passage"}
    for text in (prompt, server.client.instructions):
        assert set(re.findall(r"[a-z]+(?:_[a-z]+)+", text)) - known <= values | {
            "possible_duplicates",
            "left_out",
            "grade_facts",
        }
        assert "get_fulltext_chunk" in text
