"""A damaged index falls back to the previous one and is repaired, and a killed run loses no finished work."""

import json
import shutil
import subprocess
import sys

import pytest

from harness import command, files_in, found, serving, sync


def flipped_bytes(library):
    with library.generation_file().open("r+b") as file:
        file.seek(5000)
        file.write(b"damage")


def pointer(library):
    return library.output / "index" / "current.json"


DAMAGE = {
    "flipped bytes": flipped_bytes,
    "cut short": lambda library: library.generation_file().write_bytes(b"SQLite"),
    "deleted generation": lambda library: library.generation_file().unlink(),
    "garbled pointer": lambda library: pointer(library).write_text("{"),
    "pointer of another shape": lambda library: pointer(library).write_text("[]"),
    "deleted pointer": lambda library: pointer(library).unlink(),
}


def test_the_server_falls_back_and_says_so_until_the_index_is_rebuilt(library):
    sync(library)
    library.add_paper("NEWP2345", "Giants", "Giants sneeze.")
    sync(library)
    shutil.rmtree(library.data_directory)
    with serving("zotero-fulltext-mcp", "--config", library.config) as server:
        for name, damage in DAMAGE.items():
            damage(library)
            reply = server.call("search_fulltext", query="hiccups")
            assert "previous_generation" in reply["results"][0]["warnings"], name
            for said in (reply, server.read(reply["results"][0]), server.call("library_status")):
                assert "rebuild-index" in said["notices"][0]
            assert command(library, "rebuild-index")["indexed"] == 4
            reply = server.call("search_fulltext", query="sneeze")
            assert (reply["total"], reply["notices"]) == (1, [])


@pytest.mark.parametrize("lost", ["index", "catalog.sqlite"])
def test_a_rebuild_needs_only_one_record_of_the_papers(library, lost):
    library.tag("5432CMED", "read")
    sync(library)
    before = command(library, "search-fts", "--query", "hiccups", "--tag", "read")
    shutil.move(library.output / lost, library.output.parent / "gone")
    command(library, "rebuild-index")
    assert command(library, "search-fts", "--query", "hiccups", "--tag", "read") == before
    assert not sync(library).published


def test_lost_text_is_named_and_made_again(library):
    sync(library)
    document = found(library, "hiccups")["DEMC2345"].document
    document.store.text_path(document.paper.content_sha256).write_text("Edited.")
    assert "DEMC2345" in command(library, "search-fts", "--query", "fictional")["notices"][0]
    assert command(library, "library-status")["counts"]["stale_markdown"] == 1
    report = command(library, "rebuild-index")
    assert (report["indexed"], [problem["reason"] for problem in report["problems"]]) == (2, ["text_lost"])
    assert (sync(library).converted, list(found(library, "hiccups"))) == (1, ["DEMC2345"])


def test_a_newer_index_is_not_rebuilt_and_an_absent_one_not_invented(library):
    assert command(library, "rebuild-index", status=2)["code"] == "index_not_published"
    assert not library.output.exists()
    sync(library)
    pointer(library).write_text(json.dumps(json.loads(pointer(library).read_text()) | {"schema_version": 99}))
    before = files_in(library.output)
    assert command(library, "rebuild-index", status=2)["code"] == "index_schema_unsupported"
    assert files_in(library.output) == before


DYING = """
import os, sys
from zotero_fulltext.cli import main

def die_at_a_step(event, _):
    global steps
    if event in ("os.rename", "os.remove") and ".citeproof-scratch" not in str(_[1]) and os.path.isabs(_[0]):
        steps -= 1
        if not steps:
            os._exit(9)

if __name__ == "__main__":
    steps = int(sys.argv.pop(1))
    sys.addaudithook(die_at_a_step)
    main()
"""


def test_killed_before_any_rename_or_deletion_it_leaves_a_whole_index_and_its_conversions(library, tmp_path):
    script = tmp_path / "dying.py"
    script.write_text(DYING)
    sync(library)
    for step in range(1, 30):
        library.add_paper(f"NEW{step:05}", "Giants", f"Giant number{step} sneezes.")
        if step > 1:
            library.trash(f"NEW{step - 1:05}")
        arguments = [sys.executable, script, str(step), "convert-new", "--config", library.config]
        if subprocess.run(arguments, capture_output=True, check=False).returncode == 0:
            break
        assert found(library, "hiccups")["DEMC2345"].document.notices == []
        converted = sum(f"number{step} " in text.read_text() for text in library.output.glob("text/*/*.md"))
        assert (sync(library).converted, list(found(library, "sneezes"))) == (1 - converted, [f"NEW{step:05}"])
    assert 4 < step < 29


@pytest.mark.parametrize("meanwhile", ["rebuild-index", "convert-new"])
@pytest.mark.parametrize("afterwards", ["rebuild-index", "convert-new"])
def test_text_that_was_away_comes_back_without_its_pdf(library, tmp_path, meanwhile, afterwards):
    sync(library)
    shutil.rmtree(library.data_directory / "storage")
    (library.output / "text").rename(tmp_path / "away")
    assert command(library, meanwhile)["indexed"] == 0
    for number in range(2):
        library.add_paper(f"NEWP234{number}", "Giants", f"{number} giants sneeze.")
        sync(library)
    shutil.copytree(tmp_path / "away", library.output / "text", dirs_exist_ok=True)
    assert command(library, afterwards)["indexed"] == 5
    assert command(library, "library-status")["unindexed_reasons"] == {}


def test_a_pointer_of_any_shape_is_repaired_even_with_no_generation_left(library):
    sync(library)
    for content in ("", json.dumps(json.loads(pointer(library).read_text()) | {"previous_generation": [1]})):
        shutil.rmtree(library.generation_file().parent)
        pointer(library).write_text(content)
        assert "rebuild-index" in command(library, "index-stats", status=2)["error"]
        assert command(library, "rebuild-index")["indexed"] == 3
