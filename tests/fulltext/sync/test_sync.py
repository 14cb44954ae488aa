"""One sync takes in every kind of change, and converts only new bytes."""

import json
import os
import shutil
import signal
import subprocess
from queue import Queue
from threading import Thread

import pytest

from harness import command, files_in, found, program, run, sql, sync, wait_until
from zotero_fulltext.cli.replaced import REPLACED
from zotero_fulltext.config import load_config
from zotero_fulltext.extract.typeset import typeset
from zotero_fulltext.index.generation import current_generation
from zotero_fulltext.sync import run as syncing
from zotero_fulltext.sync.plan import Request

KEY, ITEM = "DEMC2345", "5432CMED"


def replaced(library):
    library.pdf(KEY).write_bytes(typeset(["Hiccups, second edition."]))


def renamed(library):
    library.pdf(KEY).rename(library.pdf(KEY).with_name("new.pdf"))
    sql(library.database, "update itemAttachments set path = 'storage:new.pdf' where itemID = ?", library.item_id(KEY))


def moved_and_rekeyed(library):
    target = library.pdf(KEY).rename(library.output.parent / "linked.pdf")
    statement = "update itemAttachments set linkMode = 2, path = ? where itemID = ?"
    sql(library.database, statement, str(target), library.item_id(KEY))
    sql(library.database, "update items set key = 'NEWK2345' where key = ?", KEY)


def merged(library):
    statement = "update itemAttachments set parentItemID = ? where itemID = ?"
    sql(library.database, statement, library.item_id("5432AMED"), library.item_id(KEY))
    library.trash(ITEM)


def retitled(library):
    sql(library.database, "update itemDataValues set value = 'Peppermint' where value like 'Mint leaves%'")


@pytest.mark.parametrize(
    ("change", "planned", "audited", "query", "now"),
    [
        (replaced, "convert", "source_changed", "second edition", {KEY: ITEM}),
        (renamed, "update", None, "hiccups", {KEY: ITEM}),
        (moved_and_rekeyed, "remove update", "orphaned_index", "hiccups", {"NEWK2345": ITEM}),
        (merged, "update", "metadata_changed", "hiccups", {KEY: "5432AMED"}),
        (retitled, "update", "metadata_changed", "peppermint", {KEY: ITEM}),
        (lambda library: library.tag(ITEM, "read"), "update", "metadata_changed", "hiccups", {KEY: ITEM}),
        (lambda library: library.trash(ITEM), "remove", "orphaned_index", "hiccups", {}),
        (lambda library: library.trash(KEY), "remove", "orphaned_index", "hiccups", {}),
    ],
)
def test_the_plan_the_audit_and_the_run_agree(library, change, planned, audited, query, now):
    sync(library)
    change(library)
    before = files_in(library.output.parent)
    assert [step["action"] for step in command(library, "dry-run")["steps"]] == planned.split()
    counts = command(library, "library-status")["counts"]
    if audited:
        assert counts[audited] == 1
    else:
        assert counts["current"] == 3
    assert files_in(library.output.parent) == before
    report = sync(library)
    assert (report.published, report.converted) == (True, planned.count("convert"))
    assert {key: hit.document.paper.item.parent_key for key, hit in found(library, query).items()} == now
    assert not sync(library).published


def test_with_nothing_new_no_pdf_is_read_and_nothing_is_written(library, monkeypatch):
    library.add("BADP2345", b"not a PDF", {"title": "Bad"})
    sync(library)
    jobs = []
    run_jobs = syncing.run_jobs

    def recording(given, *more):
        jobs.extend(given)
        return run_jobs(given, *more)

    monkeypatch.setattr(syncing, "run_jobs", recording)
    before = files_in(library.output / "index")
    assert not sync(library).published
    assert (jobs, files_in(library.output / "index")) == ([], before)


def test_keys_limit_and_force(library):
    def counts(*flags):
        report = command(library, "convert-new", *flags)
        return report["converted"], report["indexed"], report["postponed"]

    assert counts("--keys", ITEM.lower()) == (1, 1, 0)
    assert command(library, "library-status")["unindexed_reasons"] == {"pending": 2}
    assert "2 of Zotero's PDFs" in command(library, "search-fts", "--query", "hiccups")["notices"][0]
    assert counts("--limit", "1") == (1, 2, 1)
    library.trash(KEY)
    assert counts("--force", "--keys", "DEMA2345") == (1, 2, 0)
    assert counts("--force") == (2, 2, 0)
    assert command(library, "convert-new", "--keys", "NONE2345", status=2)["code"] == "attachment_not_found"


def test_a_limit_takes_no_rekeyed_paper_out_of_the_index(library):
    sync(library)
    for key in ("DEMA2345", "DEMB2345", KEY):
        library.pdf(key).parent.rename(library.pdf(f"X{key[1:]}").parent)
        sql(library.database, "update items set key = ? where key = ?", f"X{key[1:]}", key)
    reports = [sync(library, limit=1) for _ in range(3)]
    assert [(report.removed, report.converted, report.indexed) for report in reports] == [(1, 0, 3)] * 3


def test_an_unplugged_drive_costs_no_text_however_often_the_index_is_published(library):
    sync(library)
    storage = library.data_directory / "storage"
    away = storage.rename(library.output.parent / "away")
    for n in range(3):
        library.tag(ITEM, f"tag {n}")
        report = sync(library)
        assert (report.indexed, [problem.reason for problem in report.problems]) == (3, ["missing"] * 3)
    assert "source_pdf_unavailable" in found(library, "hiccups")[KEY].document.warnings(0, 0)
    shutil.copytree(away, storage)
    report = sync(library)
    assert (report.converted, report.problems, found(library, "hiccups")[KEY].document.warnings(0, 0)) == (0, [], [])


def test_a_long_run_publishes_as_it_goes_and_counts_what_waits(library, monkeypatch):
    monkeypatch.setattr(syncing, "_SECONDS_BETWEEN_PUBLICATIONS", 0)
    monkeypatch.setattr(syncing, "_WORK_PER_PUBLICATION", 0)
    seen = []

    def look(_stage, done, _total):
        if done > 1:
            with current_generation(library.output) as generation:
                seen.append((generation.paper_count(), [f.reason for f in generation.failures().values()]))

    syncing.convert_new(load_config(library.config), Request(workers=1), look)
    assert seen == [(1, ["pending", "pending"]), (2, ["pending"])]


def test_unused_text_goes_with_the_last_generation_that_names_it(library):
    def stored():
        return [len(list(library.output.glob(kind))) for kind in ("text/*/*.md", "conversions/*/*", "index/gen*/*")]

    sync(library)
    own = library.output / "text" / "notes.md"
    own.write_text("The user's own file.")
    library.trash(KEY)
    sync(library)
    assert stored() == [3, 3, 2]
    library.tag("5432AMED", "read")
    sync(library)
    assert (stored(), own.exists(), len(found(library, "fictional"))) == ([2, 2, 2], True, 2)


@pytest.mark.skipif(os.name == "nt", reason="it stops the command with a POSIX signal")
def test_watching_takes_in_changes_and_outlasts_an_unreadable_database(library):
    arguments = [program("zotero-fulltext"), "convert-new", "--watch", "--json", "--config", library.config]
    arguments += ["--limit", "2"]
    for number in range(2):
        library.add(f"BAD{number}2345", b"not a PDF", {"title": "Bad"})
    lines = Queue()
    log = library.output.parent / "log"
    with log.open("w") as errors, subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=errors) as watcher:
        Thread(target=lambda: list(map(lines.put, watcher.stdout)), daemon=True).start()
        try:
            assert [json.loads(lines.get(timeout=60))["indexed"] for _ in range(3)] == [0, 2, 3]
            replaced(library)
            wait_until(lambda: found(library, "second edition"))
            whole = library.database.read_bytes()
            library.database.write_bytes(b"not a database" * 100)
            wait_until(lambda: "zotero_unreadable" in log.read_text())
            library.database.write_bytes(whole)
            library.add_paper("NEWP2345", "Giants", "Giants sneeze.")
            wait_until(lambda: found(library, "sneeze"))
        finally:
            watcher.send_signal(signal.SIGINT)
    assert (watcher.returncode, "Traceback" in log.read_text()) == (0, False)


@pytest.mark.parametrize("name", REPLACED)
def test_a_replaced_command_names_the_one_to_use(name):
    done = run("zotero-fulltext", name, "--mapping-report", "report.jsonl", "--resume")
    others = {"ingest-candidates": "write plan", "ingest-approved": "write apply", "bibtex-add": "bibtex-export"}
    assert (done.returncode, "Use `zotero-fulltext " in done.stderr) == (2, True)
    assert others.get(name, "convert-new") in done.stderr


def test_another_zotero_folder_does_not_empty_the_index_but_a_moved_one_is_followed(library, tmp_path):
    sync(library)
    other = type(library)(tmp_path / "other")
    sql(other.database, "update items set key = 'X' || substr(key, 2)")
    moved = library.data_directory.rename(tmp_path / "moved")
    library.configure(zotero_data_directory=str(moved))
    assert sync(library).indexed == 3
    library.configure(zotero_data_directory=str(other.data_directory))
    assert command(library, "convert-new", status=2)["code"] == "other_library"
    assert found(library, "moonberry")
    assert sync(library, force=True).removed == 3
