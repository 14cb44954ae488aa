"""Proving a review again, after the library or the file has changed."""

import json
import shutil
from pathlib import Path

import pytest

from citeproof_shared.stamps import sha256_text
from harness import reviewing, run, sql, sync
from zotero_fulltext.extract.typeset import typeset

GNOMES, PIXIES, DRAGONS = (f"10.5555/fictional.{name}" for name in ("moonberry", "pixies", "dragons"))
TEA = "(mean difference -12.4 minutes, 95% CI -18.2 to -6.6)"
DANCE, MINT = "Those who danced after midnight slept worst of all", "Two dragons set fire to the mint"
TITLE = "# Mint leaves for hiccups in young dragons: a fictional case series\nDelta Dragon."
SOCKS = "Elves who wore wool socks slept for 9.5 hours on average."


@pytest.fixture
def cited(library, tmp_path):
    sync(library)
    with reviewing(library.config, tmp_path) as review:
        review.cite(GNOMES, TEA, effect_measure="md", effect_estimate=-12.4)
        review.claim_record(paper_ref=PIXIES, claim_text="Dancing harms.", label="supported", reason="r", quote=DANCE)
        review.rob_record(paper_ref=DRAGONS, tool="rob2", domain="D1", judgement="high", quote=MINT)
        yield review


def findings(review, **arguments):
    result = review.review_verify(**arguments)
    assert result["holds"] == (not result["problems"])
    return {
        (row["kind"], row["id"]): (row["status"], row in result["notes"])
        for row in result["problems"] + result["notes"]
    }


def test_each_change_to_the_library_is_told_apart(cited, library):
    before = cited.file.read_bytes()
    assert cited.command("verify", "--config", library.config)["counts_by_status"] == {"unchanged": 3}
    dragons = library.pdf("DEMC2345")

    dragons.write_bytes(typeset([TITLE, "A new page.", f"{MINT}."]))
    assert findings(cited) == {("rob", 1): ("pdf_changed", False)}
    sync(library)
    assert findings(cited) == {("rob", 1): ("pdf_changed", True)}
    assert cited.review_verify()["notes"][0]["page"] == 3

    dragons.write_bytes(typeset([TITLE, "Three dragons set fire to the mint."]))
    library.trash("DEMB2345")
    assert findings(cited)["claim", 1] == ("paper_removed", False)
    sync(library)
    library.pdf("DEMA2345").unlink()
    assert findings(cited) == {
        ("rob", 1): ("quote_vanished", False),
        ("claim", 1): ("paper_removed", False),
        ("evidence", 1): ("pdf_missing", False),
    }
    done = run("citeproof", "verify", cited.id, "--config", library.config, env={"CITEPROOF_MCP_HOME": cited.folder})
    assert done.returncode == 1
    for named in (f"rob 1 ({DRAGONS})", f"claim 1 ({PIXIES})", f"evidence 1 ({GNOMES})", "Three dragons"):
        assert named in done.stdout
    assert cited.file.read_bytes() == before


def test_a_quote_is_found_again_in_new_text_and_under_a_new_key(cited, library):
    library.add_paper("SOCK2345", "Socks among elves", SOCKS, f"Socks are warm. {SOCKS}", DOI="10.5555/socks")
    sync(library)
    cited.cite("10.5555/socks", SOCKS)
    # As another extractor's text would: other offsets and another hash, and the second of two places.
    forge(cited, "evidence", 2, source_sha256="0" * 64, quote_spans="[[3, 9]]", page=2)
    sql(library.database, "update items set key = 'NEWK2345' where key = 'DEMA2345'")
    shutil.move(library.pdf("DEMA2345").parent, library.pdf("NEWK2345").parent)
    sync(library)
    result = cited.review_verify()
    assert (result["holds"], result["counts_by_status"]) == (True, {"unchanged": 3, "found_again": 1})
    assert result["notes"][0]["page"] == 2


def test_a_supplied_quote_is_checked_once_the_library_has_the_paper(cited, library):
    invented = SOCKS.replace("9.5", "11.5")
    cited.cite("10.5555/socks", SOCKS, "true", source_text=SOCKS)
    cited.cite("10.5555/socks", invented, "invented", source_text=invented)
    cited.cite("10.5555/socks", invented, "supplement", source_text=invented, source_is_supplement=True)
    cited.cite("10.5555/socks", invented, "failed", source_text=SOCKS)
    assert [state for state, _ in findings(cited).values()] == ["supplied_only"] * 3 + ["never_verified"]
    assert "NOT verified" in cited.review_verify()["warnings"][0]
    library.add_paper("SOCK2345", "Socks among elves", SOCKS, DOI="10.5555/socks")
    sync(library)
    assert findings(cited) == {
        ("evidence", 2): ("found_in_library", True),
        ("evidence", 3): ("not_in_paper", False),
        ("evidence", 4): ("supplied_only", True),
        ("evidence", 5): ("never_verified", True),
    }


def test_a_pdf_that_is_known_to_be_gone_proves_no_supplied_quote(cited, library):
    cited.cite("10.5555/socks", SOCKS, source_text=SOCKS)
    library.add_paper("SOCK2345", "Socks among elves", SOCKS, DOI="10.5555/socks")
    sync(library)
    library.trash("SOCK2345")
    assert findings(cited) == {("evidence", 2): ("supplied_only", True)}


def test_a_wrong_number_is_told_and_so_is_a_removed_supplement(cited, library):
    library.add_paper("SUPP2345", "Appendix", SOCKS, DOI=GNOMES)
    sync(library)
    cited.cite(GNOMES, TEA, "Wrong", effect_measure="md", effect_estimate=-12.5)
    assert cited.cite(GNOMES, SOCKS)["quote_verified"]
    library.trash("SUPP2345")
    sync(library)
    assert findings(cited) == {("evidence", 2): ("numbers_flagged", True), ("evidence", 3): ("quote_vanished", False)}
    assert "cited PDF is no longer in the library" in cited.review_verify()["problems"][0]["note"]


def forge(review, table, row_id, **cells):
    """Change a row, and rewrite the whole chain to agree."""
    for column, value in cells.items():
        sql(review.file, f"update {table} set {column} = ? where id = ?", value, row_id)
    last = ""
    for *entry, _, way_in in sql(review.file, "select * from history order by id"):
        if entry[4:6] == [table, row_id]:
            entry[7] = json.dumps(json.loads(entry[7]) | cells)
        last = sha256_text(json.dumps([last, *entry, way_in], ensure_ascii=False, separators=(",", ":")))
        sql(review.file, "update history set after = ?, hash = ? where id = ?", entry[7], last, entry[0])


def test_a_rewritten_chain_is_shown_by_the_paper_and_by_an_earlier_head(cited, library):
    head = cited.export_bundle()["head_hash"]
    cited.search(3)
    assert cited.review_verify(head=f" {head.upper()}\n")["head"] == {"hash": head, "found": True, "entries_since": 1}
    forge(cited, "evidence", 1, effect_estimate=-17.4)
    forge(cited, "claims", 1, quote="Those who danced after midnight slept best of all")
    assert cited.review_verify()["history"]["intact"]
    assert findings(cited, head=head) == {
        ("history", None): ("head_not_found", False),
        ("evidence", 1): ("numbers_differ", False),
        ("claim", 1): ("quote_vanished", False),
    }
    assert cited.command("verify", "--head", head[:-1], status=2)["code"] == "invalid_head"
    assert cited.command("verify", "--head", "", status=2)["code"] == "invalid_head"


def test_a_split_shows_a_quote_that_is_now_under_the_wrong_paper(cited):
    records = [f"TI  - Mint for dragons\nDO  - {DRAGONS}", "TI  - Why trolls avoid all bridges"]
    text = "".join(f"TY  - JOUR\n{record}\nER  -\n" for record in records).replace("Mint for dragons", TITLE[2:-14])
    cited.records_import(source="PubMed", text=text, query="mint", date_run="2020-02-29")
    cited.dedup_decide(record_a=1, record_b=2, decision="merge")
    assert cited.cite("record:2", MINT)["quote_verified"]
    assert cited.review_verify()["holds"]
    cited.dedup_decide(record_a=1, record_b=2, decision="split")
    assert findings(cited) == {("evidence", 2): ("other_paper", False)}


def test_without_the_library_nothing_is_called_proved(cited, library):
    result = cited.command("verify", status=1)
    assert result["counts_by_status"] == {"not_checked": 3}
    library.database.unlink()
    result = cited.review_verify()
    assert result["holds"]
    assert "only their converted text" in result["warnings"][0]
    assert str(library.data_directory) not in json.dumps(result)
    page = Path(cited.command("report", "--no-images", "--config", library.config)["output"]).read_text("utf-8")
    assert ("only their converted text" in page, "Verified in the PDF" in page) == (True, False)


@pytest.mark.parametrize(
    ("edit", "named"),
    [
        ("update evidence set effect_estimate = 'much'", ("evidence", 1, "pmid:1")),
        ("update evidence set quote = x'00ff', quote_spans = 7, page = 'x'", ("evidence", 1, "pmid:1")),
        ("update evidence set paper_id = 99", ("evidence", 1, "pmid:1")),
        ("delete from evidence", ("evidence", 1, "pmid:1")),
        ("update papers set paper_ref = 'nonsense'", ("papers", 1, "pmid:1")),
        ("update history set client = 'a person' where id = 2", ("history", 2, None)),
        ("delete from history where id = 2", ("history", 3, None)),
        ("drop view current_claims", ("current_claims", None, None)),
        ("drop table history", ("history", None, None)),
    ],
)
def test_an_edit_is_named(review, edit, named):
    review.cite("pmid:1", SOCKS, source_text=SOCKS, effect_measure="md", effect_estimate=9.5)
    assert review.review_verify()["holds"]
    sql(review.file, edit)
    assert named in [(row["kind"], row["id"], row["paper_ref"]) for row in review.review_verify()["problems"]]


def test_a_view_that_hides_a_row_is_an_edit(review):
    sql(review.file, "drop view current_evidence")
    sql(review.file, "create view current_evidence as select * from evidence where 0")
    assert "current_evidence was redefined" in review.command("verify", status=1)["problems"][0]["note"]
