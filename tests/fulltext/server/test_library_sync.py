"""Converting without a terminal, with folders given as variables."""

import json

from harness import serving, wait_until


def finished(server):
    wait_until(lambda: server.call("library_status")["sync"]["state"] != "running")
    return server.call("library_status")


def test_it_converts_in_the_background_and_tells_of_a_failure_without_a_path(library, tmp_path):
    folders = {"CITEPROOF_ZOTERO_FOLDER": library.data_directory, "CITEPROOF_OUTPUT_FOLDER": tmp_path / "chosen"}
    library.add("BRKN2345", b"No PDF", {"title": "Broken"})
    with serving("zotero-fulltext-mcp", "--enable-sync", env=folders) as server:
        before = server.call("library_status")
        assert (before["index"], before["sync"]["state"]) == (None, "never_started")
        refusal = server.error("search_fulltext", query="tea")
        assert ("library_sync" in refusal, "turn on" in refusal) == (True, False)
        first, second = server.call("library_sync"), server.call("library_sync")
        assert (first["state"], second["started_at"]) == ("running", first["started_at"])
        status = finished(server)
        assert (status["sync"]["done"], status["sync"]["total"], status["sync"]["problems"]) == (4, 4, {"corrupt": 1})
        assert status["sync"]["result"]["indexed"] == status["index"]["records"] == 3
        assert (tmp_path / "chosen" / "index" / "current.json").is_file()
        assert server.error("get_outline", attachment_key="NONE2345").endswith(" Or call library_sync.")
        assert "library_sync" not in server.error("search_fulltext", query="tea", **{"convert-new": "now"})
        library.database.write_bytes(b"damaged")
        server.call("library_sync")
        status = finished(server)
        assert (status["sync"]["error"].partition(":")[0], status["index"]["records"]) == ("zotero_unreadable", 3)
        assert tmp_path.name not in json.dumps(status)


def test_without_zotero_it_says_so():
    with serving("zotero-fulltext-mcp", "--enable-sync") as server:
        assert "settings" in server.error("library_sync")


def test_with_it_off_an_empty_server_names_the_setting():
    with serving("zotero-fulltext-mcp") as server:
        assert "turn on the setting" in server.error("search_fulltext", query="tea")
