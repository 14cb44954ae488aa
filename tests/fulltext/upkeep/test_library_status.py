"""What the index lacks, and whether the setup works."""

import json
import os
import shutil

import pytest
import typer

from drawing import drawn
from harness import command, files_in, run, serving, sql, sync
from zotero_fulltext.cli.app import app
from zotero_fulltext.extract.typeset import typeset
from zotero_fulltext.upkeep import audit, setup


def test_library_status_gives_two_answers_and_a_reason_for_every_gap(library):
    library.add("BADP2345", b"not a PDF", {"title": "Bad"})
    library.add("GONE2345", b"", {"title": "Gone"}).unlink()
    sync(library)
    with serving("zotero-fulltext-mcp", "--config", library.config) as server:
        assert [server.call("library_status")["from_cache"] for _ in range(2)] == [False, True]
        library.add_paper("NEWP2345", "Giants", "Giants sneeze.")
        status = server.call("library_status")
        health = status["library"]
        assert (status["index"]["records"], status["from_cache"], health["attachments_compared"]) == (3, False, 6)
        assert health["unindexed_reasons"] == {"corrupt": 1, "missing": 1, "pending": 1}
        assert (health["counts"]["unindexed"], len(health["unindexed"]), len(health["remedies"])) == (3, 3, 3)
        assert command(library, "library-status")["counts"] == health["counts"]
        assert command(library, "index-stats").items() >= status["index"].items()

        library.database.write_bytes(b"not a database" * 100)
        for _ in range(2):
            status = server.call("library_status")
            health = status["library"]
            assert {name: count for name, count in health["counts"].items() if count} == {"membership_unchecked": 3}
            assert (health["inventory_available"], health["attachments_compared"]) == (False, None)
            assert (status["from_cache"], status["library_unavailable_reason"]) == (False, None)
            assert library.output.parent.name not in health["inventory_error"].replace("library", "")

        shutil.rmtree(library.data_directory)
        status = server.call("library_status")
        assert (status["library"], status["index"]["records"]) == (None, 3)
        assert "check-setup" in status["library_unavailable_reason"]


def test_an_index_is_never_compared_with_another_library(library, tmp_path):
    sync(library)
    shutil.copytree(library.output, tmp_path / "copy")
    env = {"ZOTERO_PDF_TEXT_CONFIG": library.config}
    with serving("zotero-fulltext-mcp", "--db", tmp_path / "copy", env=env) as server:
        assert "another index" in server.call("library_status")["library_unavailable_reason"]


def test_only_a_full_audit_sees_an_edit_that_kept_size_and_time(library, tmp_path):
    sync(library)
    files = command(library, "output-status", "--list-files")["current"]
    text = library.output / files["markdown_files"][files["attachment_keys"].index("DEMC2345")]
    before = text.stat()
    text.write_bytes(text.read_bytes().replace(b"Mint", b"Lint"))
    os.utime(text, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert command(library, "audit-library")["counts"]["current"] == 3
    result = command(library, "audit-library", "--full", "--status", "stale_markdown", "--output", tmp_path / "a.json")
    assert [item["attachment_key"] for item in result["items"]] == ["DEMC2345"]
    assert json.loads((tmp_path / "a.json").read_text()) == result
    assert command(library, "audit-library", "--output", library.database, status=2)["code"] == "invalid_output"
    assert sync(library, keys=frozenset(["DEMC2345"])).converted == 1
    assert b"Mint" in text.read_bytes()


def test_a_pdf_too_costly_to_hash_is_unchecked_and_not_current(library, monkeypatch):
    sync(library)
    library.pdf("DEMC2345").write_bytes(typeset(["Another text."]))
    monkeypatch.setattr(audit, "_MOST_BYTES_HASHED", 10)
    config = setup.load_config(library.config)
    counts = [audit.audit_library(config, full=full).counts() for full in (False, True)]
    assert [(c["source_unchecked"], c["source_changed"], c["current"]) for c in counts] == [(1, 0, 2), (0, 1, 2)]


def test_what_people_read_names_the_paper_and_cannot_steer_the_terminal(library):
    library.add("BLNK2345", drawn([]), {"title": "Blank"})
    sync(library)
    sql(library.database, "update itemDataValues set value = 'Blank' || char(27) || '[2J' where value = 'Blank'")
    for name in ("dry-run", "audit-library", "convert-new", "list-degraded-records"):
        shown = run("zotero-fulltext", name, "--config", library.config).stdout
        assert ("BLNK2345" in shown, "\x1b" in shown) == (True, False)


def checks(library, *flags, status):
    return {check["name"]: check for check in command(library, "check-setup", *flags, status=status)}


def test_check_setup_writes_nothing_and_names_the_way_out(library):
    before = files_in(library.output.parent)
    assert checks(library, status=0)["install_version"]["ok"]
    assert "convert-new --config" in checks(library, "--require-mcp", status=1)["published_index"]["recovery"]
    assert files_in(library.output.parent) == before
    sync(library)
    with serving("zotero-fulltext-mcp", "--config", library.config, installed=True):
        assert not checks(library, "--require-mcp", status=0)["running_server"]["ok"]
    shutil.rmtree(library.output / "text")
    assert "convert-new" in checks(library, "--require-mcp", status=1)["published_index"]["recovery"]
    library.generation_file().write_bytes(b"")
    assert "rebuild-index" in checks(library, "--require-mcp", status=1)["published_index"]["recovery"]
    library.database.unlink()
    library.configure(linked_attachments="nowhere")
    failed = {name for name, check in checks(library, status=1).items() if check["required"] and check["recovery"]}
    assert failed == {"zotero.sqlite", "linked_attachments"}
    library.config.write_text("{")
    done = run("zotero-fulltext", "check-setup", "--config", library.config)
    assert (done.returncode, "[FAIL] config" in done.stdout) == (1, True)


@pytest.mark.parametrize(
    ("change", "remedy"),
    [
        ({"schema_version": 1}, "convert-new"),
        ({"sha256": {}}, "rebuild-index"),
    ],
)
def test_check_setup_tells_an_earlier_versions_index_from_a_damaged_one(library, change, remedy):
    sync(library)
    library.generation_file().unlink()
    pointer = library.output / "index" / "current.json"
    pointer.write_text(json.dumps(json.loads(pointer.read_text()) | change))
    check = checks(library, status=0)["published_index"]
    assert remedy in check["detail"]
    assert check["recovery"].startswith(f"zotero-fulltext {remedy} ")


def test_an_install_that_lags_behind_its_code_is_told_how_to_catch_up(library, monkeypatch):
    monkeypatch.setattr(setup, "__version__", "99.0")
    (check,) = (check for check in setup.check_setup(library.config) if check.name == "install_version")
    assert (check.ok, "pip install" in check.recovery) == (False, True)


@pytest.mark.parametrize("flags", [[], ["--enable-retry-timeout"]])
def test_the_guide_lists_every_writing_tool_and_only_real_commands(library, flags):
    with serving("zotero-fulltext-mcp", "--config", library.config, *flags) as server:
        writing = {name for name, tool in server.tools().items() if not tool.annotations.read_only_hint}
        texts = [server.call("guide", topic=topic)["text"] for topic in server.call("guide")["related_topics"]]
        operations = server.call("guide", topic="writes")["operations"]
        assert server.error("guide", topic="other").startswith("invalid_topic")
    assert len(set(texts)) == 5
    assert {o["name"] for o in operations if o["surface"] == "mcp" and o["enabled"]} == writing
    assert {o["name"].split()[0] for o in operations if o["surface"] == "cli"} <= set(
        typer.main.get_command(app).commands
    )
