"""`citeproof.Reviews` and `citeproof.Review`, beside the server that is made of them."""

import inspect
import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import get_args

import httpx
import numpy as np
import pytest

import citeproof
from citeproof.cli.demo_review import TEA, after_extraction, before_extraction
from citeproof.doi_registry import Registry
from citeproof.library import Library
from citeproof.model.synthesis import GradeDomain
from citeproof.server.tools import build_server
from harness import Review, connected, sql, sync

RECORDS = "".join(f"TY  - JOUR\nTI  - {title}\nER  -\n" for title in ("Hats", "Hats", "Caps"))
QUOTE = "(mean difference -12.4 minutes, 95% CI -18.2 to -6.6)"
EFFECT = {"effect_measure": "md", "effect_estimate": -12.4, "ci_lower": -18.2, "ci_upper": -6.6}
NO_CONCERNS = [{"domain": domain, "levels": 0, "reason": "None"} for domain in get_args(GradeDomain)]
VOTE = {"paper_ref": "pmid:1", "stage": "title_abstract", "decision": "include"}
CALLS = [
    ("records_import", {"source": "PubMed", "text": RECORDS, "query": "hats", "date_run": "2020-02-29"}),
    ("dedup_papers", {}),
    ("dedup_decide", {"record_a": 1, "record_b": 3, "decision": "split"}),
    ("dedup_papers", {"papers": [{"title": "Hats", "id": 1}, {"Title": "Hats", "id": "b"}]}),
    *before_extraction("tea"),
    ("screening_next", {}),
    ("screening_record", {"paper_ref": "record:1", "stage": "Title/Abstract", "decision": "Include"}),
    ("screening_list", {"stage": "full_text"}),
    ("screening_agreement", {"stage": "full_text", "reviewer_a": "Primary", "reviewer_b": "second"}),
    ("screening_accept_agreed", {}),
    ("study_link", {"paper_refs": [TEA, "pmid:7"]}),
    ("evidence_record", {"paper_ref": TEA, "outcome": "Sleep", "study_design": "Trial", "quote": QUOTE}),
    ("study_record", {"paper_ref": TEA, "characteristics": [{"field": "Funding", "value": "not reported"}]}),
    ("evidence_record", {"paper_ref": TEA, "outcome": "Onset", "study_design": "Trial", "quote": QUOTE} | EFFECT),
    ("synthesis_record", {"outcome": "Onset", "measure": "MD"}),
    ("grade_record", {"synthesis_id": 1, "design": "randomised", "judgements": NO_CONCERNS}),
    ("synthesis_table", {"synthesis_id": 1}),
    *after_extraction(),
    ("verify_dois", {"dois": TEA}),
    ("record_retract", {"kind": "rob", "id": 1, "reason": "Mistaken"}),
    ("evidence_table", {"format": "json"}),
    ("prisma_checklist", {"report_text": "We screened 3 records."}),
    ("resolve_citations", {"text": "As Elf (2020) saw.", "papers": [{"authors": "Elf, A.", "year": 2020}]}),
    ("manuscript_check", {"text": "Then 92 of 55 slept [@a]."}),
    ("lint_prose", {"text": "Tea — it helps."}),
    ("review_history", {"limit": 5, "kind": "claim"}),
    *((name, {}) for name in ("prisma_status", "prisma_flow_diagram", "claim_report", "rob_summary")),
    *((name, {}) for name in ("review_status", "review_verify", "review_list", "study_table")),
    ("export_bundle", {"max_chars": 100}),
    ("export_create", {"subject": "included"}),
]


@pytest.fixture
def reviews(tmp_path):
    return citeproof.Reviews(tmp_path / "home")


@pytest.fixture
def created(reviews):
    return reviews.create(title="Waiting", question="How long?")


def comparable(result):
    """Return a result without what differs between two reviews that were made alike."""
    varying = (
        r"rev-[0-9a-f]{8}|\d{4}-\d\d-\d\dT[\d:]+Z|(?<=hash\": \")\w+|(?<=client\": \")[^\"]+|(?<=total_chars\": )\d+"
        r"|\"(?:mcp|python)\""
    )
    result = json.loads(json.dumps(result), object_hook=without_cautions)
    return re.sub(varying, "", json.dumps(result))


def without_cautions(fields):
    """Drop what is said only of votes that came through an assistant."""
    if fields.get("caution"):
        fields["warnings"].remove(fields["caution"])
    return {
        name: value for name, value in fields.items() if name not in ("caution", "both_by_mcp", "assistant_cautions")
    }


def test_each_tool_is_a_method_with_its_arguments(review_server):
    tools = review_server.tools()
    del tools["workbench_open"]  # It opens a browser, and is nothing for a program to call.
    for name, tool in tools.items():
        parameters = list(inspect.signature(getattr(citeproof.Review, name)).parameters)[1:]
        assert parameters == [argument for argument in tool.input_schema["properties"] if argument != "review_id"]


def test_each_method_gives_what_its_tool_gives(library, tmp_path, monkeypatch):
    sync(library)
    registry = Registry(httpx.MockTransport(lambda _: httpx.Response(404)))
    review = citeproof.Reviews(tmp_path / "python", library.config, registry=registry).create(
        "Waiting", "How long?", 2010
    )
    monkeypatch.setenv("CITEPROOF_MCP_HOME", str(tmp_path / "served"))
    with connected(build_server(Library(library.config), registry)) as server:
        served = Review(server, tmp_path / "served")
        tools = server.tools()
        for name, arguments in CALLS:
            named = {"review_id": served.id} if "review_id" in tools[name].input_schema["properties"] else {}
            result = getattr(review, name)(**arguments)
            assert comparable(result) == comparable(server.call(name, **named, **arguments)), name
            assert result == json.loads(json.dumps(result)), name
    assert {name for name, _ in CALLS} == tools.keys() - {"review_create", "workbench_open"}


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("screening_record", VOTE | {"stage": "abstract"}),
        ("screening_record", VOTE | {"decision": "maybe"}),
        ("screening_record", VOTE | {"decision": "exclude"}),
        ("screening_record", VOTE | {"reviewer": " "}),
        ("screening_record", VOTE | {"reviewer": "x" * 41}),
        ("screening_record", VOTE | {"stages": "full_text"}),
        ("screening_record", {"paper_ref": "pmid:1"}),
        ("screening_record_many", {"decisions": [VOTE, VOTE | {"stage": "abstract"}]}),
        ("prisma_record_search", {"source": "PubMed", "query": "tea", "date_run": "2020-02-29", "hits": True}),
        ("prisma_record_search", {"source": "PubMed", "query": "tea", "date_run": "2020-02-29", "hits": -1}),
        ("records_import", {"source": "PubMed", "file": "../elsewhere.ris"}),
        ("claim_record", {"claim_text": "It helps.", "paper_ref": "pmid:1", "label": "true", "reason": "r"}),
        ("rob_record", {"paper_ref": "pmid:1", "tool": "jadad", "domain": "D1", "judgement": "low"}),
        ("record_retract", {"kind": "history", "id": 1, "reason": "r"}),
        ("protocol_record", {"year_min": 2020, "year_max": 2010}),
    ],
)
def test_what_the_tool_refuses_raises_and_writes_nothing(review, name, arguments):
    refusal = json.loads(review.server.raw(name, review_id=review.id, **arguments).content[0].text)
    with pytest.raises(citeproof.UserError) as raised:
        getattr(citeproof.Reviews(review.folder).open(review.id), name)(**arguments)
    assert raised.value.code == refusal["code"]
    assert raised.value.message == refusal["error"].replace("review_id, ", "")
    assert sql(review.file, "select count(*) from history") == [(1,)]


@pytest.mark.parametrize(
    "call",
    [
        lambda reviews, _: reviews.create(title=" ", question="How long?"),
        lambda reviews, _: reviews.create(title="Half a pair \ud83d", question="How long?"),
        lambda reviews, _: reviews.open("rev-00000000"),
        lambda reviews, _: reviews.open("../secret"),
        lambda reviews, _: reviews.open(None),
        lambda reviews, _: reviews.create(title="Waiting"),
        lambda reviews, review: review.claim_report(reviews.home / "draft.md"),
        lambda _, review: review.prisma_record_search("PubMed", "tea", "2020-02-29", np.True_),
        lambda reviews, _: reviews.dedup_papers(),
        lambda reviews, _: citeproof.Reviews(reviews.home, reviews.home / "no such config.json"),
        lambda _, review: review.prisma_record_search("PubMed", "tea", "2020\ud83d", 1),
        lambda _, review: review.prisma_status("ann", "bob"),
        lambda _, review: review.prisma_status("ann", reviewer="bob"),
        lambda _, review: review.evidence_record("pmid:1", "Pain", "Trial", QUOTE, effect_estimate=float("nan")),
        lambda _, review: review.import_files([], source="PubMed"),
        lambda _, review: review.export_papers(format="pdf"),
    ],
)
def test_what_only_a_program_can_get_wrong_is_refused_too(reviews, created, call):
    with pytest.raises(citeproof.UserError):
        call(reviews, created)


def test_the_values_of_a_data_frame_are_taken_as_they_are_meant(reviews, created):
    numbers = {"effect_measure": "md", "effect_estimate": np.float32(-12.4)}
    row = created.evidence_record("pmid:1", "Sleep", "Trial", QUOTE, source_text=QUOTE, **numbers)
    assert (row["effect"], row["numbers_not_in_quote"]) == ("MD -12.4", [])
    paper = {"title": "Aspirin and stroke in older adults", "year": np.int64(2001)}
    for authors, removed in [(None, 0), (np.nan, 0), ([np.nan], 0), (("Elf A", "Imp B"), 1)]:
        assert reviews.dedup_papers([paper | {"authors": authors}] * 2)["duplicates_removed"] == removed


def test_a_reviewer_is_one_person_in_any_letter_case(created):
    assert not created.screening_record(**VOTE, reviewer="Ann")["updated"]
    assert created.screening_record(**VOTE, reviewer=" ANN ")["updated"]
    assert created.screening_record_many([VOTE | {"reviewer": "ann"}])["updated_count"] == 1
    assert created.review_status()["screening_reviewers"] == ["ann"]


def test_the_history_names_the_method_and_python(created):
    created.screening_record(**VOTE)
    entries = created.review_history()["entries"]
    assert [entry["tool"] for entry in entries] == ["screening_record", "review_create"]
    assert all(entry["client"].endswith("(Python)") for entry in entries)


def test_a_program_imports_any_file_and_the_tool_only_from_the_inbox(reviews, created, tmp_path):
    (tmp_path / "hats.ris").write_text(RECORDS)
    (reviews.home / "inbox" / "socks.ris").write_text(RECORDS.replace("Hats", "Socks"))
    assert created.import_files([tmp_path / "hats.ris"], source="PubMed")["imported"] == 3
    assert created.records_import("Embase", file=reviews.home / "inbox" / "socks.ris")["imported"] == 3


def test_threads_share_a_review_and_lose_nothing(created):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: created.screening_record(**VOTE | {"paper_ref": f"pmid:{number}"}), range(1, 21)))
    assert (created.screening_list()["total"], created.review_verify()["holds"]) == (20, True)


def test_the_home_is_found_as_the_server_finds_it(review, monkeypatch):
    monkeypatch.setenv("CITEPROOF_MCP_HOME", str(review.folder))
    assert review.id in [listed["review_id"] for listed in citeproof.Reviews().list_all()["reviews"]]


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("import citeproof", "pydantic sqlite3 citeproof.api"),
        ("from citeproof import Reviews", "mcp pymupdf jinja2 typer httpx numpy"),
    ],
)
def test_importing_loads_only_what_it_needs(code, absent):
    script = f"import sys; {code}; print([name for name in {absent.split()} if name in sys.modules])"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "[]\n"
