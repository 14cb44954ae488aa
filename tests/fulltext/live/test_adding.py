"""Adding one paper or PDF to a stand-in for Zotero, by each route. The bridge's scripts run in Node."""

import json
import os
import socket
import sys
import tempfile
from pathlib import Path

import httpx
import pytest

from citeproof_shared.errors import UserError
from harness import DATA, files_in, needs_data, run
from stand_ins import HANG, TOKEN, needs_node
from zotero_fulltext.live import importing, launching
from zotero_fulltext.live.client import loopback_url
from zotero_fulltext.live.download import Web
from zotero_fulltext.live.items import WantedPaper
from zotero_fulltext.live.pdfs import PdfAttacher
from zotero_fulltext.live.zotero import Zotero

DOI, PDF = "10.5555/new.tea", b"%PDF-1.4 of tea"
WORK = {"type": "journal-article", "title": ["Tea &amp; <i>rest</i>"], "author": [{"given": "A", "family": "Elf"}]}
NOW = ("--wait-seconds", "0")


def web(work=WORK):
    def answer(request):
        if request.headers["Host"] == "api.crossref.org":
            return httpx.Response(200, json={"message": work}) if work else httpx.Response(404, text="Not found")
        return httpx.Response(200, content=PDF) if request.url.path.endswith(".pdf") else httpx.Response(404)

    return Web(lambda *_: ["93.184.216.34"], httpx.MockTransport(answer))


def within(zotero, library, **more):
    """In this process, so that the web can be handed in."""
    return Zotero.at(**{"config": library.config, "connector": zotero.url, "token": TOKEN, "web": web()} | more)


def writing(name, reply):
    """The bridge carries this script out, and then answers so."""
    return lambda request, answer: (answer(), reply)[f'await {name}({{"'.encode() in request.body]


@pytest.fixture
def pdf(tmp_path):
    (path := tmp_path / "a tea + ünïcode.pdf").write_bytes(PDF)
    return path


@needs_node
def test_a_doi_is_imported_once_and_reaches_the_script_only_as_json(zotero, library):
    odd = '10.5555/a"+process.exit(1)+`${x}`\\</script>ü'
    zotero.has_bridge, zotero.state["registered"] = True, {odd: ["Odd"], DOI: ["One", "Two"]}
    zotero.add(DOI=f"{odd}.longer", extra=f"Cites: {odd}")
    zotero.add(DOI=odd, deleted=True)
    before = files_in(library.data_directory)
    first = zotero.command("import-doi", "--doi", f"doi:{odd}")
    assert (first["outcome"], first["key_source"], first["item_type"]) == ("imported", "created_item", "journalArticle")
    again = zotero.command("import-doi", "--doi", odd.upper())
    assert (again["outcome"], again["key"], again["duplicate_check"]) == (
        "already_in_library",
        first["key"],
        "debug_bridge",
    )
    several = zotero.command("import-doi", "--doi", DOI)
    assert (several["key"], several["key_source"], len(several["keys"])) == (None, "ambiguous", 2)
    assert files_in(library.data_directory) == before


@needs_node
@pytest.mark.parametrize(
    ("script", "reply"), [("create", HANG), ("create", None), ("create", (201, b"<")), ("search", HANG)]
)
def test_no_answer_is_unknown_and_no_other_route_is_tried(zotero, script, reply):
    zotero.has_bridge, zotero.api_version, zotero.state["registered"] = True, 10, {DOI: ["Tea"]}
    zotero.interfere = writing(script, reply)
    result = zotero.command("import-doi", "--doi", DOI, "--with-pdf", "--timeout-seconds", "2", status=1)
    assert (result["outcome"], result["pdf_outcome"]) == ("unknown", "skipped")
    assert "failed" not in json.dumps(result)
    assert zotero.paths() == ["/debug-bridge/execute"] * (1 + (script == "create"))


def test_the_copy_finds_a_duplicate_and_without_it_nothing_is_imported(zotero, library):
    result = zotero.command("import-doi", "--doi", "10.5555/FICTIONAL.pixies")
    assert (result["key"], result["duplicate_check"]) == ("5432BMED", "database_copy")
    checked = zotero.command("check-pdf", "--key", "5432bmed")
    assert (checked["found"], checked["live"], checked["attachments"][0]["attachment_key"]) == (True, False, "DEMB2345")
    assert "not installed" in checked["bridge_error"]
    assert zotero.command("check-pdf", "--key", "NONE2345", status=1)["found"] is None
    library.database.write_bytes(b"damaged")
    zotero.has_bridge = True
    assert "Nothing was imported" in zotero.command("import-doi", "--doi", DOI, token="wrong-secret", status=1)["error"]
    assert zotero.command("check-pdf", "--key", "5432BMED", token="", status=1)["found"] is None
    assert zotero.items == []


@pytest.mark.parametrize(
    ("api", "route", "source"), [(10, "local_api", "created_item"), (7, "connector", "connector_lookup")]
)
def test_without_a_plugin_the_record_comes_from_the_registry(zotero, library, api, route, source):
    zotero.api_version = api
    assert "not registered" in importing.add(within(zotero, library, web=web(None)), WantedPaper(DOI))["error"]
    first, second = (importing.add(within(zotero, library), WantedPaper(DOI)) for _ in range(2))
    assert (first["route"], first["key_source"], second["outcome"]) == (route, source, "already_in_library")
    (item,) = zotero.items
    assert (item["key"], item["title"], item["DOI"], item["creators"][0]["lastName"]) == (
        first["key"],
        "Tea & rest",
        DOI,
        "Elf",
    )


@needs_node
def test_the_connector_takes_over_when_the_translators_fail_but_not_after_they_have_saved(zotero, library):
    zotero.has_bridge = True
    assert importing.add(within(zotero, library), WantedPaper(DOI))["key_source"] == "connector_lookup"
    zotero.state["registered"], zotero.interfere = (
        {"10.5555/b": ["B"]},
        writing("create", (500, f"Oops {TOKEN}".encode())),
    )
    assert importing.add(within(zotero, library), WantedPaper("10.5555/b"))["route"] == "debug_bridge"
    assert len(zotero.items) == 2


@needs_data("crossref")
def test_recorded_replies_of_crossref_become_items(zotero, library):
    zotero.api_version, made = 10, 0
    for path in sorted((DATA / "crossref").rglob("*.json")):
        work = json.loads(path.read_bytes())
        if isinstance(work := isinstance(work, dict) and work.get("message"), dict) and work.get("title"):
            assert importing.add(within(zotero, library, web=web(work)), WantedPaper(work["DOI"]))["ok"], path
            made += 1
    assert made
    assert all(item["title"] and "&amp;" not in item["title"] for item in zotero.items)


def test_zoteros_key_is_asked_for_as_the_user_has_chosen(zotero, library, pdf):
    zotero.api_version, key = 10, zotero.add(title="Tea")

    def dialogs(choice, status=0):
        zotero.dialog, zotero.requests = choice, []
        result = zotero.command("link-pdf", "--key", key, "--file", pdf, "--allow-additional", *NOW, status=status)
        assert result["verified_hash"] or status
        return zotero.paths().count("/api/local/authorize")

    assert [dialogs("deny", 1), dialogs("once"), dialogs("remember"), dialogs("deny")] == [1, 3, 1, 0]
    zotero.keys.clear()
    assert dialogs("remember") == 1
    assert {path.name for path in library.data_directory.glob("storage/NEW*/*")} == {pdf.name}
    assert "saveItems" not in str(zotero.paths())


def test_a_failed_entry_and_a_failed_upload_are_errors_and_leave_nothing(zotero, library, pdf):
    zotero.api_version, key = 10, zotero.add(title="Tea")
    refused = importing.add(within(zotero, library, web=web({"title": "Refuse me"})), WantedPaper(DOI))
    assert (refused["outcome"], "Invalid item" in refused["error"]) == ("error", True)
    zotero.interfere = lambda request, answer: (400, b"Wrong MD5") if "uploads" in request.path else answer()
    assert "trash" in PdfAttacher(within(zotero, library), key).from_file(pdf)["error"]
    assert [item["key"] for item in zotero.items] == [key]


@needs_node
def test_find_pdf_gives_the_key_that_zotmoov_leaves(zotero, pdf):
    zotero.has_bridge, keys = True, [zotero.add(DOI=f"10.5555/{n}", libraryID=1 + (n == 0)) for n in range(3)]
    assert zotero.command("find-pdf", "--key", keys[0], status=1)["outcome"] == "not_found"
    zotero.state |= {"findable": str(pdf), "prefs": {"extensions.zotmoov.dst_dir": "linked"}}
    stuck = zotero.command("find-pdf", "--key", keys[1], "--wait-seconds", "0.3", status=1)
    assert (stuck["outcome"], stuck["attachment_key"]) == ("unsettled", None)
    zotero.state["items"][-1]["deleted"], zotero.moves_after = True, 2
    assert zotero.command("find-pdf", "--key", keys[2])["attachment_key"] == "MOVED234"
    assert zotero.command("find-pdf", "--key", keys[2], status=1)["outcome"] == "refused_existing_pdf"
    assert [zotero.command("check-pdf", "--key", key)["found"] for key in keys] == [False, False, True]
    assert "parent_key" in zotero.command("find-pdf", "--key", "MOVED234", status=1)["error"]


@pytest.mark.parametrize("route", [pytest.param("bridge", marks=needs_node), "api"])
def test_a_file_is_linked_in_the_linked_folder_and_never_attached_twice(zotero, library, pdf, route):
    zotero.has_bridge, zotero.api_version, key = route == "bridge", 10, zotero.add(title="Tea")
    library.configure(linked_attachments=str(pdf.parent))
    assert zotero.command("link-pdf", "--key", key, "--file", pdf)["verified_hash"]
    assert (zotero.items[-1]["linkMode"], zotero.items[-1]["path"]) == ("linked_file", str(pdf))
    assert zotero.command("link-pdf", "--key", key, "--file", pdf, status=1)["outcome"] == "refused_existing_pdf"


@pytest.mark.parametrize("route", [pytest.param("bridge", marks=needs_node), "api"])
def test_with_pdf_goes_on_to_the_address_and_staging_is_always_removed(zotero, library, tmp_path, monkeypatch, route):
    zotero.has_bridge, zotero.api_version, zotero.state["registered"] = route == "bridge", 10, {DOI: ["Tea"]}
    (staging := tmp_path / "staging").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(staging))
    client = within(zotero, library)
    results = [
        importing.with_pdf(client, importing.add(client, WantedPaper(DOI)), f"https://papers.example/{name}", 0)
        for name in ("gone", "tea.pdf", "tea.pdf")
    ]
    assert [result["pdf_outcome"] for result in results] == ["error", "attached", "already_has_pdf"]
    last = results[1]["steps"][-1]
    assert (last["size"], last["verified_hash"], last["final_url"]) == (
        len(PDF),
        True,
        "https://papers.example/tea.pdf",
    )
    attaching = PdfAttacher(within(zotero, library, seconds=2), results[0]["key"], 0)
    assert attaching.from_url("https://papers.example/tea.pdf")["outcome"] == "refused_existing_pdf"
    zotero.interfere = lambda request, answer: None if b"attach" in request.body else answer()
    assert attaching.from_url("https://papers.example/tea.pdf", additional=True)["outcome"] == "unknown"
    assert list(staging.iterdir()) == []


@pytest.mark.parametrize(
    ("words", "code"),
    [
        (["import-doi", "--doi", "tea"], "invalid_doi"),
        (["import-doi", "--doi", DOI, "--pdf-url", "https://papers.example/a.pdf"], "invalid_input"),
        (["find-pdf", "--key", "A'); x("], "invalid_key"),
        (["link-pdf", "--key", "ABCD2345"], "invalid_input"),
        (["link-pdf", "--key", "ABCD2345", "--file", __file__], "invalid_file"),
        (["link-pdf", "--key", "ABCD2345", "--url", "https://me:secret@papers.example/"], "invalid_url"),
    ],
)
def test_bad_input_is_refused_before_any_request(zotero, words, code):
    assert (zotero.command(*words, status=2)["code"], zotero.requests) == (code, [])


@pytest.mark.parametrize(
    "url",
    [
        "https://127.0.0.1",
        "http://papers.example",
        "http://127.0.0.1.example",
        "http://a:b@127.0.0.1",
        "http://0.0.0.0",
        "",
    ],
)
def test_an_endpoint_must_be_plain_loopback(url):
    with pytest.raises(UserError):
        loopback_url(url)


def test_no_proxy_sees_the_token(zotero, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", zotero.url)
    monkeypatch.setenv("NO_PROXY", "")
    zotero.command("check-pdf", "--key", "5432BMED")
    assert zotero.paths()[0] == "/debug-bridge/execute"


@pytest.mark.skipif(os.name == "nt", reason="the stand-in program is a script")
def test_zotero_is_started_only_if_it_does_not_answer(zotero, tmp_path):
    def ensure(url, *flags):
        done = run(
            "zotero-fulltext", "ensure-zotero", "--connector-endpoint", url, "--zotero-exe", program, "--json", *flags
        )
        result = json.loads(done.stdout)
        return done.returncode, result["launched"], result["connector_ok"]

    with socket.create_server(("127.0.0.1", 0)) as reserved:
        port = reserved.getsockname()[1]
    (program := tmp_path / "start it").write_text(
        f"#!{sys.executable}\nimport socket\nserver = socket.create_server(('127.0.0.1', {port}))\n"
        "server.settimeout(30)\npeer, _ = server.accept()\n"
        "peer.recv(9999)\npeer.sendall(b'HTTP/1.0 200 OK\\r\\n\\r\\n')"
    )
    program.chmod(0o755)
    assert ensure(zotero.url) == (0, False, True)
    assert ensure(f"http://127.0.0.1:{port}", "--no-launch", "--require-connector") == (1, False, False)
    assert ensure(f"http://127.0.0.1:{port}", "--require-connector") == (0, True, True)


def test_the_program_is_looked_for_on_each_system(home, monkeypatch):
    monkeypatch.setenv("ProgramFiles", str(home))
    assert home / "Zotero" / "zotero.exe" in launching.usual_places("win32")
    assert Path("/Applications/Zotero.app/Contents/MacOS/zotero") in launching.usual_places("darwin")
    assert Path("/usr/lib/zotero/zotero") in launching.usual_places("linux")


@pytest.mark.live_zotero
@pytest.mark.skipif(
    not os.environ.get("CITEPROOF_LIVE_ZOTERO"), reason="CITEPROOF_LIVE_ZOTERO names no Zotero to write to"
)
def test_a_real_zotero_takes_a_paper_and_its_pdf_once(library):
    def command(*words):
        flags = "--json", "--connector-endpoint", os.environ["CITEPROOF_LIVE_ZOTERO"]
        token = os.environ.get("CITEPROOF_LIVE_ZOTERO_TOKEN", "")
        return json.loads(run("zotero-fulltext", *words, *flags, env={"ZOTERO_DEBUG_BRIDGE_TOKEN": token}).stdout)

    first, second = (command("import-doi", "--doi", "10.1136/bmj.n71") for _ in range(2))
    assert first["ok"], first
    assert (second["outcome"], second["key"]) == ("already_in_library", first["key"])
    attached = command("link-pdf", "--key", first["key"], "--file", library.pdf("DEMA2345"))
    assert attached["outcome"] == "attached", attached
    listed = command("check-pdf", "--key", first["key"])["attachments"]
    assert attached["attachment_key"] in [pdf["attachment_key"] for pdf in listed]


@pytest.mark.parametrize("has_bridge", [pytest.param(True, marks=needs_node), False])
@pytest.mark.parametrize("stored", ["https://dx.doi.org/10.5555/S1%2820%293-5", "10.5555/S1(20)3-5 [doi]"])
def test_an_untidy_doi_in_zotero_is_a_duplicate(zotero, library, stored, has_bridge):
    zotero.has_bridge, zotero.api_version, key = has_bridge, 10, zotero.add(title="Hats", DOI=stored)
    result = importing.add(within(zotero, library), WantedPaper("10.5555/s1(20)3-5"))
    assert (result["outcome"], result["key"]) == ("already_in_library", key)


def test_powers_survive_and_an_item_that_went_to_a_group_is_pointed_out(zotero, library):
    def into_group(request, answer):
        reply = answer()
        for item in zotero.items:
            item["libraryID"] = 2
        return reply

    zotero.api_version, zotero.interfere = 7, into_group
    abstract = "<jats:p>2×10<jats:sup>&#8722;6</jats:sup> or 10<jats:sup>2.5</jats:sup></jats:p>"
    work = WORK | {"title": ["10<sup>6</sup> cells, 2<sup>nd</sup> dose"], "abstract": abstract}
    assert "group" in importing.add(within(zotero, library, web=web(work)), WantedPaper(DOI))["message"]
    assert (zotero.items[0]["title"], zotero.items[0]["abstractNote"]) == ("10⁶ cells, 2nd dose", "2×10⁻⁶ or 10^2.5")


@needs_node
def test_an_epub_that_zotero_finds_is_not_the_pdf(zotero, library, tmp_path):
    def as_epub(request, answer):
        reply = answer()
        for item in zotero.items[1:2]:
            item["contentType"] = "application/epub+zip"
        return reply

    (book := tmp_path / "a.epub").write_bytes(b"PK")
    zotero.has_bridge, zotero.state["findable"], zotero.interfere = True, str(book), as_epub
    zotero.add(title="Tea", DOI=DOI)
    live = within(zotero, library)
    result = importing.with_pdf(live, importing.add(live, WantedPaper(DOI)), "https://papers.example/a.pdf", 0)
    assert (result["steps"][-1]["step"], result["pdf_outcome"]) == ("link-pdf", "attached")


def test_a_mistyped_key_is_named_as_such(zotero, pdf):
    zotero.api_version = 10
    assert "no such item" in zotero.command("link-pdf", "--key", "NONE2345", "--file", pdf, status=1)["error"]


def test_a_groups_item_gets_a_stored_copy_through_the_local_api(zotero, library, pdf):
    zotero.api_version = 10
    key = zotero.add(title="Tea", libraryID=2)
    library.configure(linked_attachments=str(pdf.parent))
    attaching = PdfAttacher(within(zotero, library), key, 0)
    zotero.interfere = lambda request, answer: (400, b"Wrong MD5") if "uploads" in request.path else answer()
    assert "moved to the trash" in attaching.from_file(pdf)["error"]
    zotero.interfere = lambda request, answer: answer()
    result = attaching.from_file(pdf)
    assert (result["outcome"], result["verified_hash"]) == ("attached", True)
    _, attachment = zotero.items
    assert (attachment["libraryID"], attachment["linkMode"]) == (2, "imported_file")
    assert f"/api/groups/4242/items/{attachment['key']}/file" in zotero.paths()
