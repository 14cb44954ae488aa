"""From exports to a finished screening, through the server and the commands."""

import csv
import json
import os
import sqlite3
from contextlib import closing

from sqlite_utils import Database

from citeproof.importers import MAX_BYTES, read_export
from citeproof.review.identification.import_files import read_files
from citeproof.store import schema
from citeproof.store.history import Author
from citeproof.store.review_file import Writer
from citeproof_shared.errors import UserError
from harness import DATA, Library, Review, needs_data, run, serving, sql, sync

MOON = "Moonberry tea for sleep onset in garden gnomes: a fictional randomised trial"
QUOTE = "This paper is fictional"


def ris(*records):
    return "".join("TY  - JOUR\n" + "".join(f"{k}  - {v}\n" for k, v in one.items()) + "ER  -\n" for one in records)


TEA = {"TI": MOON, "AU": "Gnome, A.", "PY": 2021, "DO": "10.5555/fictional.moonberry", "PM": 11}
HATS = {"TI": "Pointed hats and the weather on hills", "AU": "Elf, B.", "PY": 2019, "AB": "Hats blow away."}
POSTERS = [
    {"TI": title, "AU": author, "PY": 2019, "DO": "10.5555/fictional.dragons", "IS": "Suppl 1", "SP": page}
    for title, author, page in [
        ("Mint leaves for hiccups in young dragons: a fictional case series", "Imp, C.", "S1"),
        ("Why the trolls of the north avoid all bridges", "Orc, D.", "S9"),
    ]
]
FIRST = ris(TEA, HATS, *POSTERS)
SECOND = ris({"TI": MOON.upper(), "AU": "Gnome A", "PY": 2021, "PM": 11, "AB": "Tea helps."}, HATS | {"PY": 2020})


def take(review, text, source="PubMed", **more):
    return review.records_import(**{"source": source, "text": text, "query": "tea", "date_run": "2020-02-29"} | more)


def filled(review):
    """Records 1 and 5 are one paper, 2 and 6 may be, and 3 and 4 share a DOI."""
    take(review, FIRST)
    take(review, SECOND, "Embase")
    return review.dedup_papers()


def decide(review, refs, decision, stage="title_abstract", **more):
    common = {"stage": stage, "decision": decision, "reason": "Not about tea"} | more
    return review.screening_record_many(decisions=[{"paper_ref": ref} | common for ref in refs])


def waiting(review, **arguments):
    return [record["record_id"] for record in review.screening_next(**arguments)["records"]]


def citeproof(review, command, *arguments, status=0):
    done = run("citeproof", command, review.id, *arguments, "--json", env={"CITEPROOF_MCP_HOME": str(review.folder)})
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout)


def test_an_import_logs_its_search_and_the_same_file_adds_nothing(review, tmp_path):
    (tmp_path / "a.txt").write_text(FIRST)
    (tmp_path / "again.csv").write_bytes(FIRST.replace("\n", "\r\n").encode("utf-16"))
    (tmp_path / "b.txt").write_text(SECOND)
    result = citeproof(review, "import", tmp_path / "a*", "--source", "PubMed")
    assert (result["imported"], [file["already_imported"] for file in result["files"]]) == (4, [False, True])
    assert "query or date is not known" in result["warnings"][0]
    assert citeproof(review, "import", tmp_path / "b.txt", "--source", "pubmed")["search"]["hits"] == 6
    assert review.search(6)["updated"]
    before = sql(review.file, "select count(*) from history")
    assert take(review, SECOND, "Other name")["imported"] == 0
    assert sql(review.file, "select count(*) from history") == before
    assert [(s["query"], s["hits"], s["records_imported"]) for s in review.prisma_status()["searches"]] == [
        ("tea", 6, 6)
    ]


def test_the_count_is_checked_against_the_logged_one(review):
    review.search(5)
    assert "5 hits, but 4 records" in take(review, FIRST)["warnings"][0]
    assert "5 hits, but 6 records" in take(review, SECOND)["warnings"][0]
    assert "its search has 5 hits" in review.prisma_status()["invariant_errors"][-1]
    review.search(1, query="coffee")
    review.search(1, query="cocoa")
    assert "searches of this source" in review.refusal("records_import", source="PubMed", text=ris(TEA))


def test_a_batch_without_a_query_says_which_search_it_joined(review):
    take(review, FIRST)
    result = review.records_import(source="PubMed", text=SECOND)
    assert (result["search"]["hits"], result["warnings"][0].startswith("No query was given")) == (6, True)


def test_an_import_is_all_or_nothing(review, tmp_path):
    (tmp_path / "good.ris").write_text(FIRST)
    (tmp_path / "bad.ris").write_text(SECOND[:-8])
    with (tmp_path / "huge.ris").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    for name, said in (("bad.ris", "bad.ris: Line 8"), ("huge.ris", "at most 300 MB"), ("none.ris", "cannot be read")):
        files = tmp_path / "good.ris", tmp_path / name
        assert said in citeproof(review, "import", *files, "--source", "PubMed", status=2)["error"]
    assert "real date" in review.refusal("records_import", source="PubMed", text=FIRST, date_run="1 May")
    assert sql(review.file, "select count(*) from records union all select count(*) from searches") == [(0,), (0,)]


def test_the_encoding_and_the_columns_through_the_command_and_the_tool(review):
    inbox = review.file.parents[1] / "inbox"
    inbox.mkdir(exist_ok=True)
    (inbox / "russian.csv").write_bytes("Заголовок,Год,Цитаты\nЧай,2020,3\n".encode("cp1251"))
    arguments = "import", review.id, inbox / "russian.csv", "--source", "eLibrary", "--encoding", "cp1251"
    shown = run("citeproof", *arguments, env={"CITEPROOF_MCP_HOME": str(inbox.parent)}).stdout
    assert "Columns used: Заголовок; Год\n  Columns not used: Цитаты\n" in shown
    (file,) = review.records_import(source="eLibrary", file="russian.csv", encoding="cp1251")["files"]
    assert (file["already_imported"], file["columns_not_used"]) == (True, ["Цитаты"])


@needs_data("faults")
def test_the_exports_that_show_a_fault():
    cases = json.loads((DATA / "faults" / "cases.json").read_bytes())
    for case in (case for case in cases if case["kind"] == "export"):
        try:
            exports = read_files([DATA / "faults" / case["file"]])
        except UserError:
            assert case.get("may_warn"), case["file"]
            continue
        found = [one for _, export in exports for one in export.references]
        first = {"first_title": found[0].title, "first_year": found[0].year, "first_doi": found[0].doi}
        first |= {"first_journal": found[0].journal, "records": len(found)}
        assert {key: case.get(key, value) for key, value in first.items()} == first, case["file"]
        assert case.get("first_author", "") in "".join(found[0].authors[:1]), case["file"]


def test_the_tool_reads_only_the_inbox_and_allowed_folders(tmp_path):
    home, allowed, private = (tmp_path / name for name in ("home", "allowed", "allowed-not"))
    for folder, text in ((allowed, SECOND), (private, FIRST)):
        folder.mkdir()
        (folder / "x.ris").write_text(text)
    with serving("citeproof-mcp", env={"CITEPROOF_MCP_HOME": home, "CITEPROOF_IMPORT_FOLDERS": allowed}) as server:
        review = Review(server, home)
        (home / "inbox" / "in.ris").write_text(FIRST)
        outside = [private / "x.ris", private / "none.ris", "../../allowed-not/x.ris", review.file, ".", "a\0"]
        if os.name != "nt":
            (home / "inbox" / "link.ris").symlink_to(private / "x.ris")
            outside.append("link.ris")
        (refusal,) = {review.refusal("records_import", source="A", file=str(path)) for path in outside}
        assert str(tmp_path) not in refusal
        assert [review.records_import(source="A", file=str(f))["imported"] for f in ("in.ris", allowed / "x.ris")] == [
            4,
            2,
        ]
        assert "exactly one" in review.refusal("records_import", source="A", file="in.ris", text=FIRST)


def test_duplicates_are_merged_with_a_reason_and_doubts_are_left(review):
    result = filled(review)
    assert (result["records_checked"], result["duplicates_removed"], result["warnings"]) == (6, 1, [])
    (cluster,), (doubt,) = result["clusters"], result["possible_duplicates"]
    assert (cluster["member_ids"], cluster["matched_on"][0]) == (["record:1", "record:5"], "pmid")
    assert (doubt["ids"], doubt["reason"]) == (["record:2", "record:6"], "the same title, but different years")
    assert review.dedup_papers()["clusters"] == [cluster]
    assert review.review_history(kind="duplicate")["total"] == 1
    assert "cleared" in take(review, ris(TEA), "Scopus")["warnings"][0]


def test_later_runs_respect_a_reviewer(review):
    filled(review)
    assert review.dedup_decide(record_a=2, record_b="record:6", decision="merge")["duplicates_removed"] == 2
    assert review.dedup_decide(record_a=1, record_b=5, decision="split", reason="A reprint")["duplicates_removed"] == 1
    take(review, SECOND + "\n1.", "Scopus")
    result = review.dedup_papers()
    assert [cluster["member_ids"] for cluster in result["clusters"]] == [
        ["record:2", "record:6", "record:8"],
        ["record:5", "record:7"],
    ]
    assert ("reviewer" in result["clusters"][0]["matched_on"], result["possible_duplicates"]) == (True, [])
    review.dedup_decide(record_a=6, record_b=8, decision="merge")
    assert "opposite" in review.refusal("dedup_decide", record_a=2, record_b=8, decision="split")
    assert "no record:99" in review.refusal("dedup_decide", record_a=2, record_b=99, decision="split")
    assert "A reprint" in review.export_bundle()["content"]
    review.record_retract(kind="dedup_decision", id=2, reason="It was none")
    assert review.dedup_papers()["duplicates_removed"] == 4


def test_a_decision_on_imported_records_leaves_the_count_of_other_records_alone(review):
    filled(review)
    review.dedup_papers(papers=[{"doi": "10.5555/elsewhere"}] * 3)
    decided = review.dedup_decide(record_a=2, record_b=6, decision="merge")
    assert (decided["duplicates_removed"], review.prisma_status()["duplicates_removed"]) == (None, 2)
    assert "Call dedup_papers" in decided["warnings"][-1]


def test_the_queue_is_blind_and_every_name_leads_to_one_paper(review):
    review.protocol_record(inclusion_criteria=["About tea"])
    filled(review)
    decide(review, ["record:2"], "exclude", reviewer="ann", reason="Ann's own reason")
    page = review.screening_next(reviewer="bob", limit=3)
    assert (page["remaining"], page["next_offset"], page["criteria"]["inclusion_criteria"]) == (5, 3, ["About tea"])
    assert [record["paper_ref"] for record in page["records"]] == [TEA["DO"], "record:2", "record:3"]
    assert (page["records"][0]["abstract"], page["records"][0]["sources"]) == ("Tea helps.", ["PubMed", "Embase"])
    assert "Ann" not in json.dumps(page) and "exclude" not in json.dumps(page)
    for name in ("record:5", "pmid:11", TEA["DO"], f"title:{MOON}|2021"):
        decide(review, [name], "include", reviewer="bob")
    assert (review.screening_list(reviewer="bob")["total"], waiting(review, reviewer="bob")) == (1, [2, 3, 4, 6])
    shared = {"paper_ref": POSTERS[0]["DO"], "stage": "title_abstract", "decision": "include"}
    assert "record:3 (Mint" in review.refusal("screening_record", **shared)
    decide(review, ["record:2"], "include", reviewer="bob")
    (conflict,) = review.screening_next(conflicts=True)["records"]
    assert (conflict["abstract"], [vote["decision"] for vote in conflict["votes"]]) == (
        HATS["AB"],
        ["exclude", "include"],
    )
    decide(review, ["record:2"], "include", consensus=True)
    assert (waiting(review, conflicts=True), waiting(review, reviewer="ann", stage="full_text")) == ([], [2])


def test_prisma_is_complete_only_when_every_record_is_screened(review):
    filled(review)
    decide(review, ["record:1", "record:2", "record:3", "record:4", "pmid:999"], "exclude")
    status = review.prisma_status()
    assert status["records_screened"] == status["records_to_screen"] == 5
    assert (status["unscreened_records"], status["screened_without_record"]) == (["record:6"], ["pmid:999"])
    assert (status["complete"], status["records_awaiting_screening"]) == (False, 1)
    review.record_retract(kind="screening", id=5, reason="No such record")
    decide(review, ["record:6"], "exclude")
    assert review.prisma_status()["complete"]

    take(review, ris(TEA, {"TI": "A paper that a friend knew of"}), "Citation searching", source_kind="other")
    assert review.dedup_papers()["duplicates_removed"] == 1
    assert (review.prisma_status()["full_text_pending_papers"], waiting(review)) == (["record:8"], [8])
    assert decide(review, ["record:8"], "include", "full_text")["warnings"] == []
    status = review.prisma_status()
    assert (status["complete"], status["other_methods"]["reports_included"], waiting(review)) == (True, 1, [])


def test_a_merge_reports_what_conflicts_and_a_split_gives_each_its_own_back(review):
    filled(review)
    finding = {"outcome": "Wind", "study_design": "cohort", "quote": HATS["AB"], "source_text": HATS["AB"]}
    for ref, decision in (("record:2", "include"), ("record:6", "exclude")):
        decide(review, [ref], decision)
        review.evidence_record(paper_ref=ref, **finding)
    merged = review.dedup_decide(record_a=2, record_b=6, decision="merge")
    assert [(c["kind"], sorted(c["ids"])) for c in merged["merge_conflicts"]] == [
        ("screening", [1, 2]),
        ("evidence", [1, 2]),
    ]
    status = review.prisma_status()
    assert (status["records_screened"], status["invariants_valid"], 2 in waiting(review)) == (0, False, True)
    assert any("Merged papers" in warning for warning in review.review_status()["warnings"])
    review.dedup_decide(record_a=2, record_b=6, decision="split")
    rows = review.screening_list()["records"]
    assert {row["paper_ref"]: row["decision"] for row in rows} == {"record:2": "include", "record:6": "exclude"}
    review.dedup_decide(record_a=2, record_b=6, decision="merge")
    assert (
        review.screening_record(paper_ref="record:6", stage="title_abstract", decision="include")["stage_counts"][
            "include"
        ]
        == 1
    )
    review.record_retract(kind="evidence", id=2, reason="Twice")
    status = review.review_status()
    assert (status["merge_conflicts"], status["prisma"]["records_screened"], status["history"]["intact"]) == (
        [],
        1,
        True,
    )


def test_decisions_from_before_an_import_and_after_its_withdrawal_are_kept(review):
    decide(review, [TEA["DO"], "pmid:11"], "include")
    import_id = take(review, FIRST)["files"][0]["import_id"]
    decide(review, ["record:2", "record:3"], "exclude")
    assert (waiting(review), review.prisma_status()["records_screened"]) == ([4], 3)
    review.record_retract(kind="import", id=import_id, reason="The wrong file")
    assert (review.prisma_status()["searches"], review.screening_list()["total"]) == ([], 4)
    take(review, ris(HATS, POSTERS[1], TEA))
    assert waiting(review) == [6]
    assert review.review_history()["intact"]


def test_an_edited_record_shows(review):
    take(review, FIRST)
    sql(review.file, "update records set title = 'Other' where id = 2")
    assert [problem["table"] for problem in review.review_history()["problems"]] == ["imports"]


def test_exports_come_back_whole_and_stay_text(review, tmp_path):
    take(review, 'Title,Authors,Year,Abstract\n=1+1 | <b>,"Elf AB, Imp C",2020,"One\nER  - two"\n', "Sheet")
    take(review, FIRST)
    decide(review, ["record:1", "record:2"], "include")
    decide(review, ["record:3"], "exclude")
    decide(review, ["record:1"], "exclude", "full_text", reason="@Wrong design")
    decide(review, ["record:2"], "include", "full_text")
    for suffix in ("ris", "csv"):
        for selection, count in (("included", 1), ("all", 5), ("excluded", 2)):
            result = citeproof(review, "export", "--records", selection, "-o", file := tmp_path / f"out.{suffix}")
            back = read_export(file.read_bytes()).references
            assert (result["records"], len(back), "not complete" in result["warnings"][0]) == (count, count, True)
            if selection == "included":
                assert (back[0].title, back[0].doi, back[0].pmid, back[0].year) == (MOON, TEA["DO"], "11", 2021)
        assert (back[0].title, back[0].authors, back[0].abstract) == (
            "=1+1 | <b>",
            ["Elf, AB", "Imp, C"],
            "One ER - two",
        )
    citeproof(review, "export", "--excluded-studies", "-o", tmp_path / "table.csv")
    rows = list(csv.reader((tmp_path / "table.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert rows[1:] == [["Elf 2020", "'=1+1 | <b>", "", "record:1", "'@Wrong design"]]
    citeproof(review, "export", "--excluded-studies", "-o", tmp_path)
    assert "=1+1 \\| &lt;b>" in (tmp_path / f"{review.id}-excluded-studies.md").read_text()


def test_the_library_knows_a_record_by_any_name_but_never_by_a_shared_one(tmp_path):
    library = Library(tmp_path / "library")
    sync(library)
    with serving("citeproof-mcp", "--config", library.config, env={"CITEPROOF_MCP_HOME": tmp_path}) as server:
        review = Review(server, tmp_path)
        take(
            review,
            FIRST + ris({"TI": "Bedtime habits of woodland pixies: a fictional cohort study", "DO": "10.5555/x"}),
        )
        decide(review, [f"record:{n}" for n in range(1, 6)], "include")
        page = review.screening_next(stage="full_text", limit=4)
        assert [record["attachment_keys"] for record in page["records"]] == [["DEMA2345"], [], ["DEMC2345"], []]
        assert [paper["paper_ref"] for paper in page["library"]["to_find"]] == ["record:2", "record:4", "10.5555/x"]
        claim = {"claim_text": "It is made up.", "label": "supported", "reason": "It says so", "quote": QUOTE}
        for ref in ("record:1", "pmid:11"):
            assert review.claim_record(paper_ref=ref, **claim)["source"]["identity"] == "confirmed"
        assert review.claim_record(paper_ref="record:3", **claim)["quote_verified"]
        assert "no paper" in review.refusal("claim_record", paper_ref="record:4", **claim)
        with serving("zotero-fulltext-mcp", "--config", library.config) as fulltext:
            locator = fulltext.call("get_fulltext_chunk", attachment_key="DEMC2345", chunk_index=0)["source_locator"]
        assert not review.claim_record(paper_ref="record:4", source_locator=locator, **claim)["quote_verified"]

        sql(
            library.database,
            "insert into collections values (1, 'Tea', null, 'A'), (2, 'Kept', 1, 'B'), (3, 'Kept', null, 'C')",
        )
        for collection, key in ((1, "5432AMED"), (2, "5432AMED"), (2, "5432BMED"), (3, "5432BMED")):
            sql(library.database, "insert into collectionItems values (?, ?)", collection, library.item_id(key))
        assert "Several" in review.refusal("records_import", source="Zotero", zotero_collection="kept")
        counts = [review.records_import(source="Zotero", zotero_collection="tea")["imported"] for _ in range(2)]
        sql(library.database, "insert into collectionItems values (2, ?)", library.item_id("5432CMED"))
        assert [*counts, review.records_import(source="Zotero", zotero_collection="Tea")["imported"]] == [2, 0, 1]
        assert review.dedup_papers()["duplicates_removed"] == 1


def test_a_review_of_the_first_format_opens_whole(review_server, reviews_folder, review):
    review.file.unlink()
    with closing(sqlite3.connect(review.file, isolation_level=None)) as connection:
        db = Database(connection)
        db.execute(f"pragma application_id = {schema.APPLICATION_ID}")
        schema.migrations.apply(db, stop_before="hold_records")
        db.execute("pragma user_version = 1")
        # Today's writer needs this column, which the first format lacks. Left empty, it has no part in the hashes.
        db.execute("alter table history add column way_in")
        writer = Writer(db, review.id, Author("test", "test", way_in=None))
        writer.save("review", {"review_id": review.id, "title": "Old", "question": "Why?", "created_at": "2020"})
        writer.save("papers", {"paper_ref": "pmid:11"})
        writer.save("paper_aliases", {"alias": "pmid:11", "paper_id": 1})
        vote = {"stage": "title_abstract", "reviewer": "primary", "decision": "include", "consensus": 0}
        writer.record(
            "screening", vote | {"paper_id": 1, "paper_ref": "pmid:11", "position": 4, "decision_position": 4}
        )
        db.execute("alter table history drop column way_in")
    take(review, FIRST)
    assert (waiting(review), review.review_history()["intact"]) == ([2, 3, 4], True)


def test_a_row_stays_with_the_record_that_was_named_while_two_were_merged(review):
    take(review, ris(HATS | {"DO": "10.5555/hats"}, TEA))
    decide(review, ["10.5555/hats"], "include", reviewer="ann")
    review.dedup_decide(record_a=1, record_b=2, decision="merge")
    decide(review, ["record:2"], "exclude")
    assert "stays with the record" in review.dedup_decide(record_a=1, record_b=2, decision="split")["warnings"][0]
    assert (waiting(review), waiting(review, reviewer="ann")) == ([1], [2])
    assert review.screening_list(reviewer="primary")["records"][0]["paper_ref"] == TEA["DO"]


def test_after_a_withdrawal_a_decision_passes_to_a_duplicate_and_to_no_namesake(review):
    take(review, ris(HATS | {"DO": "10.5555/a", "JO": "Hats"}, TEA))
    take(review, ris(HATS | {"DO": "10.5555/b", "JO": "Wind", "AU": "Birch, C."}, POSTERS[1]), "Embase")
    review.dedup_decide(record_a=2, record_b=4, decision="merge")
    decide(review, ["record:1", "record:2"], "exclude")
    review.record_retract(kind="import", id=1, reason="The wrong file")
    assert (waiting(review), review.prisma_status()["screened_without_record"]) == ([3], ["10.5555/a"])


def test_names_and_decisions_on_pairs_outlast_a_second_import(review):
    filled(review)
    review.dedup_decide(record_a=1, record_b=5, decision="split")
    review.dedup_decide(record_a=2, record_b=6, decision="merge")
    decide(review, ["record:3"], "include")
    review.record_retract(kind="import", id=1, reason="To import it again")
    take(review, FIRST)
    assert [cluster["member_ids"] for cluster in review.dedup_papers()["clusters"]] == [["record:6", "record:8"]]
    decide(review, review.prisma_status()["full_text_pending_papers"], "include", "full_text")
    assert review.prisma_status()["reports_included"] == 1


def test_the_library_is_asked_for_the_very_paper(tmp_path):
    library = Library(tmp_path / "library")
    sync(library)
    with serving("citeproof-mcp", "--config", library.config, env={"CITEPROOF_MCP_HOME": tmp_path}) as server:
        review = Review(server, tmp_path)
        take(review, ris(TEA, TEA, POSTERS[1], HATS | {"DO": "10.5555/hats"}))
        claim = {"claim_text": "It is made up.", "label": "supported", "reason": "It says so"}
        invented = dict.fromkeys(("quote", "source_text"), "Tea cured every gnome.")
        assert not review.claim_record(paper_ref="record:1", **claim, **invented)["quote_verified"]
        review.dedup_decide(record_a=1, record_b=4, decision="merge")
        for other in ("record:3", "record:4"):
            assert "no paper" in review.refusal("claim_record", paper_ref=other, quote=QUOTE, **claim)
