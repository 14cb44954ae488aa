"""The review server with no library at all."""

import csv
import hashlib
import io
import json
import re
from concurrent.futures import ThreadPoolExecutor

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


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("reviews")


@pytest.fixture(scope="module")
def server(folder):
    with serving("citeproof-mcp", env={"CITEPROOF_MCP_HOME": folder}) as connection:
        yield connection


@pytest.fixture
def review_id(server):
    return server.call("review_create", title="Waiting", question="How long?", year_min=2010)["review_id"]


@pytest.fixture
def file(folder, review_id):
    return folder / "reviews" / f"{review_id}.db"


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


def test_included_studies_without_rows_are_named(server, review_id, file):
    sql(file, "insert into papers values (7, 'pmid:7')")
    sql(file, "insert into screening values (1, 7, 'pmid:7', 'full_text', 'primary', 'include', null, null, '')")
    assert server.call("evidence_table", review_id=review_id)["included_without_rows"] == ["pmid:7"]


def test_every_write_is_in_a_hash_chain_with_what_it_replaced(server, review_id, file):
    for size in (10, 20):
        server.call("evidence_record", review_id=review_id, sample_size=size, **ROW)
    entries = sql(file, "select * from history order by id")
    previous = ""
    for *entry, digest in entries:
        covered = json.dumps([previous, *entry], ensure_ascii=False, separators=(",", ":"))
        assert hashlib.sha256(covered.encode()).hexdigest() == digest
        previous = digest
    _, _, tool, client, table, _, before, after, _ = entries[-1]
    assert (tool, client, table) == ("evidence_record", "test client 1.0", "evidence")
    assert (json.loads(before)["sample_size"], json.loads(after)["sample_size"]) == (10, 20)


def test_two_servers_writing_at_once_lose_nothing(server, folder, review_id):
    with serving("citeproof-mcp", env={"CITEPROOF_MCP_HOME": folder}) as other, ThreadPoolExecutor(8) as pool:

        def record(i):
            return (server, other)[i % 2].call("evidence_record", review_id=review_id, **ROW | {"outcome": f"O{i}"})

        assert all(result["ok"] for result in pool.map(record, range(60)))
    assert server.call("evidence_table", review_id=review_id)["row_count"] == 60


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


def test_input_schemas_are_flat_and_closed(server):
    for tool in server.tools().values():
        assert not re.search(r'\$ref|anyOf|"null"', json.dumps(tool.input_schema))
        assert tool.input_schema["additionalProperties"] is False
        assert tool.annotations.read_only_hint == (tool.name in ("review_list", "evidence_table"))
    assert "title" in server.tools()["review_create"].input_schema["properties"]
