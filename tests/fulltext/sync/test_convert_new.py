"""`convert-new` publishes once, names what fails, and survives bad files and dying workers."""

import json
import os
import subprocess
from contextlib import suppress

import psutil
import pymupdf
import pytest

from citeproof_shared.stamps import sha256_file
from harness import convert, files_in, found, program, reasons, run, sql, wait_until
from zotero_fulltext.extract.typeset import typeset

needs_fifo = pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="a named pipe stands in for a PDF that never ends")


def test_a_checksummed_generation_is_published_once_and_zotero_is_left_alone(library):
    before = files_in(library.data_directory)
    first = convert(library.config, "--strict")
    assert (first["converted"], first["indexed"], first["published"]) == (3, 3, True)
    pointer = json.loads((library.output / "index" / "current.json").read_text())
    name = pointer["current_generation"]
    assert pointer["sha256"] == {name: sha256_file(library.output / "index" / "generations" / f"{name}.sqlite")}
    second = convert(library.config)
    assert (second["converted"], second["published"], second["generation_id"]) == (0, False, name)
    assert files_in(library.data_directory) == before


def test_changes_are_taken_in_and_only_new_bytes_are_converted(library):
    convert(library.config)
    library.pdf("DEMC2345").write_bytes(typeset(["Dragons now prefer parsley to anything else."]))
    library.add("COPY2345", library.pdf("DEMB2345").read_bytes(), {"title": "A second copy"})
    assert convert(library.config)["converted"] == 1
    assert (list(found(library, "parsley")), found(library, "curtains")) == (["DEMC2345"], {})
    sql(library.database, "update itemDataValues set value = 'Renamed entirely' where value = 'A second copy'")
    assert convert(library.config)["converted"] == 0
    assert (list(found(library, "renamed")), found(library, "second copy")) == (["COPY2345"], {})
    assert len(list((library.output / "index" / "generations").iterdir())) == 2


def test_bad_pdfs_are_named_with_their_reasons_and_stop_nothing(library):
    good = library.pdf("DEMA2345").read_bytes()
    with pymupdf.open(stream=good) as document:
        locked = document.tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="secret", owner_pw="secret")
        restricted = document.tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, owner_pw="secret", permissions=0)
    with pymupdf.open() as document:
        document.new_page()
        scan = document.tobytes()
    files = {
        "EMPT2345": (b"", "empty"),
        "JUNK2345": (b"%PDF-1.7\n" + bytes(range(256)) * 20, "corrupt"),
        "HTML2345": (b"<!DOCTYPE html><html><body><p>Please sign in.</p></body></html>", "corrupt"),
        "LOCK2345": (locked, "encrypted"),
        "SCAN2345": (scan, "no_text"),
        "CUTS2345": (good[:-60], "damaged"),
        "GONE2345": (good, "missing"),
    }
    for key, (content, _) in files.items():
        library.add(key, content, {"title": f"Paper \x1b[31m {key}"})
    library.add("OPEN2345", restricted, {})
    library.pdf("GONE2345").unlink()
    expected = {key: reason for key, (_, reason) in files.items()}
    assert reasons(convert(library.config)) == expected
    assert set(found(library, "thimble")) >= {"DEMA2345", "OPEN2345"}
    assert list(found(library, "scan2345")) == ["SCAN2345"]
    strict = run("zotero-fulltext", "convert-new", "--config", library.config, "--strict")
    assert (strict.returncode, "Already current" in strict.stdout, "\x1b" in strict.stdout) == (1, True, False)
    assert all(f"{key}  {reason}" in strict.stdout for key, reason in expected.items())


def test_a_pdf_that_goes_missing_keeps_its_text_with_a_warning(library):
    convert(library.config)
    away = library.pdf("DEMC2345").rename(library.output.parent / "away.pdf")
    assert reasons(convert(library.config)) == {"DEMC2345": "missing"}
    assert found(library, "curtains")["DEMC2345"].document.warnings(0, 1) == ["source_pdf_unavailable"]
    assert not convert(library.config)["published"]
    away.rename(library.pdf("DEMC2345"))
    assert convert(library.config)["converted"] == 0
    assert found(library, "curtains")["DEMC2345"].document.warnings(0, 1) == []


def test_another_tokenizer_version_means_indexing_again(library):
    name = convert(library.config)["generation_id"]
    generation = library.output / "index" / "generations" / f"{name}.sqlite"
    pointer = library.output / "index" / "current.json"
    sql(generation, "update tokenizer set version = 'older'")
    sql(generation, "insert into words (words) values ('delete-all')")
    pointer.write_text(json.dumps(json.loads(pointer.read_text()) | {"sha256": {name: sha256_file(generation)}}))
    assert convert(library.config)["published"]
    assert list(found(library, "curtains")) == ["DEMC2345"]


@pytest.mark.parametrize(
    ("pointer", "advice"),
    [
        ({"schema_version": 1, "current_generation": "20260101"}, "Another program"),
        ({"format": "citeproof-index", "schema_version": 99}, "newer CiteProof"),
        (["something", "else"], "another program"),
    ],
)
def test_a_foreign_or_newer_output_folder_is_refused_untouched(library, pointer, advice):
    (library.output / "index").mkdir(parents=True)
    (library.output / "index" / "current.json").write_text(json.dumps(pointer))
    before = files_in(library.output)
    done = run("zotero-fulltext", "convert-new", "--config", library.config)
    assert (done.returncode, advice in done.stderr) == (2, True)
    assert files_in(library.output) == before


def test_an_unreadable_database_changes_nothing(library):
    convert(library.config)
    before = files_in(library.output / "index")
    library.database.write_bytes(library.database.read_bytes()[:5000])
    done = run("zotero-fulltext", "convert-new", "--config", library.config)
    assert (done.returncode, "damaged" in done.stderr) == (2, True)
    assert files_in(library.output / "index") == before


def test_an_unwritable_output_folder_is_a_clear_error(library):
    library.output.write_text("a file is in the way")
    done = run("zotero-fulltext", "convert-new", "--config", library.config)
    assert (done.returncode, "output_root" in done.stderr) == (2, True)


def add_endless_pdf(library, key="ZZZZ2345"):
    path = library.add(key, b"", {"title": "Endless"})
    path.unlink()
    os.mkfifo(path)
    return path


def is_alive(worker):
    with suppress(psutil.NoSuchProcess):
        return worker.status() != psutil.STATUS_ZOMBIE


@needs_fifo
def test_a_pdf_that_never_ends_times_out_alone(library):
    convert(library.config)
    add_endless_pdf(library)
    report = convert(library.config, "--timeout-seconds", "1")
    assert (reasons(report), report["indexed"]) == ({"ZZZZ2345": "timeout"}, 3)


@needs_fifo
@pytest.mark.parametrize("deaths", [1, 2])
def test_a_worker_that_dies_is_tried_once_more_and_costs_only_its_pdf(library, deaths):
    endless = add_endless_pdf(library, "AAAA2345")
    command = [program("zotero-fulltext"), "convert-new", "--config", library.config, "--workers", "1", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        for attempt in range(2):
            # Opening the pipe's other end waits until the worker is reading it.
            with endless.open("wb") as pipe:
                (worker,) = (c for c in psutil.Process(process.pid).children() if "spawn_main" in " ".join(c.cmdline()))
                if attempt < deaths:
                    worker.kill()
                    wait_until(lambda worker=worker: not worker.is_running())
                else:
                    pipe.write(typeset(["It worked the second time."]))
        report = json.load(process.stdout)
    assert (reasons(report), report["indexed"]) == (({}, 4) if deaths == 1 else ({"AAAA2345": "crashed"}, 3))


@needs_fifo
def test_a_second_run_is_refused_and_a_killed_one_leaves_no_lock_and_no_worker(library):
    endless = add_endless_pdf(library)
    command = [program("zotero-fulltext"), "convert-new", "--config", library.config, "--workers", "2"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as first:
        try:
            wait_until(lambda: len(list(library.output.glob("conversions/*/*.json"))) == 3)
            second = run("zotero-fulltext", "convert-new", "--config", library.config)
            workers = psutil.Process(first.pid).children(recursive=True)
        finally:
            first.kill()
    assert (second.returncode, "already running" in second.stderr) == (2, True)
    assert len(workers) >= 2
    wait_until(lambda: not any(map(is_alive, workers)))
    endless.unlink()
    report = convert(library.config)
    assert (report["converted"], report["indexed"]) == (0, 3)
