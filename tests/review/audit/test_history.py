"""Nothing is erased, nothing is lost, and an edit from outside shows."""

import hashlib
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from harness import serving, sql

QUOTED = {"paper_ref": "pmid:1", "quote": "It took 10 or 20 minutes.", "source_text": "It took 10 or 20 minutes."}
ROW = QUOTED | {"outcome": "Time", "study_design": "Trial"}
RECORDS = {
    "search": ("prisma_record_search", {"source": "S", "query": "q", "date_run": "2020-01-01", "hits": 5}, "search_id"),
    "dedup": ("prisma_record_dedup", {"duplicates_removed": 0, "method": "By eye"}, "dedup_id"),
    "screening": (
        "screening_record",
        {"paper_ref": "pmid:1", "stage": "full_text", "decision": "include"},
        "decision_id",
    ),
    "evidence": ("evidence_record", ROW, "evidence_id"),
    "claim": ("claim_record", QUOTED | {"claim_text": "C", "label": "partial", "reason": "R"}, "claim_id"),
    "rob": ("rob_record", QUOTED | {"tool": "rob2", "domain": "D1", "judgement": "low"}, "judgement_id"),
}


def test_every_write_is_in_a_hash_chain_with_what_it_replaced(review):
    for size in (10, 20):
        review.evidence_record(sample_size=size, **ROW)
    previous = ""
    for *entry, digest, way_in in sql(review.file, "select * from history order by id"):
        covered = json.dumps([previous, *entry, way_in], ensure_ascii=False, separators=(",", ":"))
        assert hashlib.sha256(covered.encode()).hexdigest() == digest
        previous = digest
    history = review.review_history()
    assert (history["head_hash"], history["intact"]) == (previous, True)
    newest = {"tool": "evidence_record", "client": "test client 1.0", "action": "changed", "paper_ref": "pmid:1"}
    assert (
        history["entries"][0].items()
        >= (newest | {"before": {"sample_size": 10}, "after": {"sample_size": 20}}).items()
    )


def test_the_history_is_filtered_and_paged(review):
    review.include(1, 2)
    review.evidence_record(**ROW)
    filters = (
        {},
        {"kind": "screening"},
        {"paper_ref": "pmid:1"},
        {"kind": "screening", "id": 2},
        {"paper_ref": "pmid:9"},
    )
    assert [review.review_history(**wanted)["total"] for wanted in filters] == [6, 4, 3, 1, 0]
    first, last = review.review_history(limit=5), review.review_history(offset=5)
    assert (first["next_offset"], last["truncated"], last["entries"][0]["tool"]) == (5, False, "review_create")
    assert "kind" in review.refusal("review_history", id=1)


@pytest.mark.parametrize("kind", RECORDS)
def test_a_retracted_row_stops_counting_and_stays_on_record(review, kind):
    def counts():
        return {name: part for name, part in review.review_status().items() if name not in ("history", "source_texts")}

    tool, arguments, id_field = RECORDS[kind]
    empty = counts()
    row_id = getattr(review, tool)(**arguments)[id_field]
    assert "reason" in review.refusal("record_retract", kind=kind, id=row_id, reason=" ")
    assert "id 99" in review.refusal("record_retract", kind=kind, id=99, reason="A slip")
    review.record_retract(kind=kind, id=row_id, reason="A slip")
    assert counts() == empty
    assert "was retracted" in review.refusal("record_retract", kind=kind, id=row_id, reason="Again")
    assert review.review_history(kind=kind)["entries"][0]["action"] == "retracted"
    assert getattr(review, tool)(**arguments)[id_field] != row_id
    bundle = json.loads(review.export_bundle(format="json")["content"])
    assert [(row["kind"], row["reason"]) for row in bundle["retracted_records"]] == [(kind, "A slip")]
    assert bundle["history"]["intact"]


def test_retracting_a_search_clears_the_duplicate_count(review):
    search_id = review.search(5)["search_id"]
    review.prisma_record_dedup(duplicates_removed=2, method="By eye")
    assert "cleared" in review.record_retract(kind="search", id=search_id, reason="Never run")["warnings"][0]
    assert review.prisma_status().items() >= {"dedup_recorded": False, "records_after_dedup": 0}.items()


@pytest.mark.parametrize(
    ("edit", "table", "problem"),
    [
        ("update evidence set sample_size = 11", "evidence", "sample_size"),
        ("update evidence set numbers_not_in_quote = 'oops'", "evidence", "numbers_not_in_quote"),
        ("update screening set retracted_at = '2020' where id = 1", "screening", "retracted_at"),
        ("update protocol set outcomes = 'Joy'", "protocol", "outcomes"),
        ("delete from screening where id = 2", "screening", "deleted"),
        ("insert into papers (id, paper_ref) values (9, 'pmid:9')", "papers", "added"),
        ("update history set client = 'someone' where id = 2", "history", "changed"),
        ("update history set after = 'not JSON' where id = 2", "history", "changed"),
        ("delete from history where id = 3", "history", "removed"),
        ("delete from history where table_name = 'evidence'", "evidence", "added"),
        ("delete from history", "review", "added"),
    ],
)
def test_an_edit_from_outside_is_named(review, edit, table, problem):
    review.protocol_record(outcomes=["Sleep"])
    review.include(1)
    review.evidence_record(sample_size=10, **ROW)
    sql(review.file, edit)
    history = review.review_history(paper_ref="pmid:1")
    assert not history["intact"]
    assert any(found["table"] == table and problem in found["problem"] for found in history["problems"])
    assert "edited outside CiteProof" in " ".join(review.review_status()["warnings"])
    assert [review.export_bundle(format=form)["history_intact"] for form in ("markdown", "json")] == [False, False]


@pytest.mark.parametrize("edit", ["effect_estimate = '1,5'", "quote = x'00ff'"])
def test_an_edit_that_makes_no_sense_is_named_not_crashed_on(review, edit):
    review.evidence_record(**ROW, effect_measure="md", effect_estimate=10)
    sql(review.file, f"update evidence set {edit}")
    assert "row 1 of evidence was edited" in review.refusal("export_bundle", format="json")
    assert review.review_history(kind="evidence")["entries"][0]["after"]["effect_estimate"] == 10


def test_a_later_write_does_not_cover_up_an_edit(review):
    review.evidence_record(sample_size=10, **ROW)
    sql(review.file, "update evidence set sample_size = 15")
    review.evidence_record(sample_size=20, **ROW)
    assert "before history entry" in review.review_history()["problems"][0]["problem"]


def test_a_table_of_ones_own_is_no_edit(review):
    sql(review.file, "create table notes as select id, title from review")
    sql(review.file, "vacuum")
    assert review.review_history()["intact"]


def test_eight_servers_writing_at_once_lose_nothing(review):
    def work(number, server):
        vote = {"review_id": review.id, "stage": "title_abstract", "decision": "include", "reviewer": f"r{number}"}
        for paper in range(1, 26):
            yield server.call("screening_record", paper_ref=f"pmid:{paper}", **vote)
            yield server.call("evidence_record", review_id=review.id, **ROW | {"outcome": f"{number} {paper}"})
            yield server.call("screening_list", review_id=review.id, limit=1)

    env = {"CITEPROOF_MCP_HOME": review.folder}
    with ExitStack() as stack, ThreadPoolExecutor(8) as pool:
        servers = [stack.enter_context(serving("citeproof-mcp", env=env)) for _ in range(8)]
        results = [result for batch in pool.map(list, map(work, range(8), servers)) for result in batch]
    assert [result for result in results if not result["ok"]] == []
    assert (review.screening_list()["total"], review.evidence_table()["total"]) == (200, 200)
    assert sql(review.file, "select count(*) from papers") == [(25,)]
    assert review.review_history()["intact"]
