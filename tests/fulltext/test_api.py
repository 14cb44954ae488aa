"""`zotero_fulltext.Library`, compared with the real server and the real command."""

import base64
import inspect
import json
import random
import subprocess
import sys
from unittest.mock import ANY

import pymupdf
import pytest

import harness
from drawing import drawn
from harness import command, convert, serving
from zotero_fulltext import Library, UserError
from zotero_fulltext.extract.typeset import typeset
from zotero_fulltext.sync.failed_attempts import FailedAttempt, FailedAttempts
from zotero_fulltext.text.recipes import FAST
from zotero_fulltext.zotero.attachments import read_attachments

PAPER = {"attachment_key": "DEMA2345"}
CALLS = [
    ("search_fulltext", {"query": "moonberry", "limit": 1, "offset": 1}, "results"),
    ("search_fulltext", {"author": "gnome", "year_from": "2021", "tag": None}, "results"),
    ("search_within_fulltext", PAPER | {"query": "gnome", "stemming": True}, "results"),
    ("get_fulltext_chunk", PAPER | {"page": 2}, "text"),
    ("get_outline", PAPER, "sections"),
    ("get_item_context", {"doi": "https://doi.org/10.5555/fictional.moonberry"}, "records"),
    ("lookup_citation_key", {"citation_key": "gnome2021"}, "records"),
    ("list_orphan_candidates", {}, "candidates"),
    ("list_timeout_candidates", {"status": "all"}, "candidates"),
    ("guide", {}, "text"),
    ("guide", {"topic": "writes"}, "operations"),
]


def add_noise(document):
    noise = pymupdf.Pixmap(pymupdf.csRGB, 90, 90, random.Random(1).randbytes(90 * 90 * 3), False)
    document[0].insert_image((70, 120, 520, 570), pixmap=noise)


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    """The sample library, with a figure, a loose PDF and a recorded timeout."""
    sample = harness.Library(tmp_path_factory.mktemp("api") / "library")
    text = [(70, 100, "The elves of the garden are shown below."), (70, 600, "Figure 1. All of the elves at once.")]
    sample.add("FIGS2345", drawn(text, change=add_noise), {"title": "Elves at once"})
    sample.add("TROL2345", b"", {"title": "Trolls and bridges", "DOI": "10.5555/trolls"}).unlink()
    linked = sample.output.parent / "linked"
    linked.mkdir()
    (linked / "trolls.pdf").write_bytes(typeset(["# Trolls and bridges\ndoi:10.5555/trolls"]))
    sample.configure(linked_attachments="linked")
    Library(sample.config).convert_new()
    Library(sample.config).convert_new(extractor="layout", keys="FIGS2345")
    command(sample, "find-orphan-parents")
    item = read_attachments(sample.data_directory, None)[0].item
    FailedAttempts(sample.output).note(FailedAttempt(item, "", FAST, "timeout", seconds=3))
    return sample


@pytest.fixture(scope="module")
def server(sample):
    with serving("zotero-fulltext-mcp", "--config", sample.config) as connection:
        yield connection


@pytest.fixture
def api(sample):
    return Library(str(sample.config))


def python(*arguments):
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def code_of(call, *arguments, **named):
    with pytest.raises(UserError) as refusal:
        call(*arguments, **named)
    return refusal.value.code


def test_every_read_tool_is_a_method_with_its_arguments(sample):
    with serving("zotero-fulltext-mcp", "--config", sample.config, "--enable-bibtex") as server:
        tools = server.tools()
    methods = {name for name in vars(Library) if not name.startswith("_")}
    assert methods == {*tools, "convert_new"}
    for name, tool in tools.items():
        parameters = list(inspect.signature(getattr(Library, name)).parameters)
        assert parameters == ["self", *tool.input_schema["properties"]]


@pytest.mark.parametrize(("tool", "arguments", "filled_field"), CALLS)
def test_a_method_gives_the_tools_result(api, server, tool, arguments, filled_field):
    result = getattr(api, tool)(**arguments)
    assert result[filled_field]
    assert result == server.call(tool, **arguments)
    assert result == json.loads(json.dumps(result))


def test_the_status_is_the_tools_but_for_its_times(api, server):
    expected = server.call("library_status")
    expected["measured_at"] = ANY
    expected["library"] |= {"snapshot_time": ANY, "snapshot_run_id": ANY}
    assert api.library_status() == expected
    assert expected["library"]["unindexed"][0]["attachment_key"] == "TROL2345"
    assert api.library_status()["from_cache"]


def test_an_image_comes_as_the_tools_facts_and_bytes(api, server):
    (link,) = api.get_fulltext_chunk("FIGS2345")["image_links"]
    for tool, arguments in [
        ("get_page_image", PAPER | {"text": "mean difference"}),
        ("get_passage_image", {"attachment_key": "FIGS2345", "image_link": link}),
    ]:
        picture, facts = server.raw(tool, **arguments).content
        result = getattr(api, tool)(**arguments)
        assert result == json.loads(facts.text) | {"data": base64.b64decode(picture.data)}
        assert pymupdf.Pixmap(result["data"]).width == result["width"]


def test_entries_come_as_from_the_tool(zotero):
    zotero.bibliography = {"a": "@article{a,\n  title = {Tea},\n  file = {/papers/a.pdf}\n}\n"}
    endpoint = f"{zotero.url}/better-bibtex/json-rpc"
    result = Library(bibtex_endpoint=endpoint).export_bibtex_entries_by_key(["a", "x"])
    assert (result["citation_keys"], list(result["missing_keys"])) == (["a"], ["x"])
    with serving("zotero-fulltext-mcp", "--enable-bibtex", "--bibtex-endpoint", endpoint) as server:
        assert result == server.call("export_bibtex_entries_by_key", citation_keys=["a", "x"])


@pytest.mark.parametrize(
    ("tool", "arguments", "code"),
    [
        ("search_fulltext", {}, "invalid_query"),
        ("search_fulltext", {"query": "a", "limit": 21}, "invalid_limit"),
        ("search_fulltext", {"query": "a", "limit": True}, "invalid_limit"),
        ("search_fulltext", {"query": "a", "search_mode": "fuzzy"}, "invalid_search_mode"),
        ("search_fulltext", {"query": "a", "authors": "b"}, "invalid_input"),
        ("search_fulltext", {"query": "a", "year_from": 2001, "year_to": 2000}, "invalid_year_range"),
        ("search_within_fulltext", PAPER, "invalid_query"),
        ("get_fulltext_chunk", {"attachment_key": "../x"}, "invalid_attachment_key"),
        ("get_fulltext_chunk", PAPER | {"max_chars": 12_001}, "invalid_max_chars"),
        ("get_fulltext_chunk", PAPER | {"chunk_index": 0, "chunk_sha256": "0" * 64}, "stale_locator"),
        ("get_outline", {"attachment_key": "NONE2345"}, "attachment_not_found"),
        ("get_page_image", PAPER | {"page": 1, "region": [0, 0, 2, 1]}, "invalid_region"),
        ("get_page_image", PAPER | {"page": 3}, "invalid_page"),
        ("get_passage_image", PAPER | {"image_link": "images/none.png"}, "image_not_found"),
        ("get_item_context", {"parent_key": 7}, "invalid_context_key"),
        ("lookup_citation_key", {"citation_key": " "}, "invalid_citation_key"),
        ("library_status", {"full": True}, "invalid_input"),
        ("list_orphan_candidates", {"status": "lost"}, "invalid_status"),
        ("list_timeout_candidates", {"limit": 0}, "invalid_limit"),
        ("guide", {"topic": "tea"}, "invalid_topic"),
    ],
)
def test_a_refusal_is_the_tools(api, server, tool, arguments, code):
    with pytest.raises(UserError) as refusal:
        getattr(api, tool)(**arguments)
    assert refusal.value.code == code
    assert str(refusal.value) == server.error(tool, **arguments)


def test_a_command_gives_the_methods_result_and_has_wider_limits(api, sample):
    assert command(sample, "search-fts", "--query", "moonberry", "--limit", "100") == api.search_fulltext("moonberry")
    whole = command(sample, "get-fulltext", "--attachment-key", "DEMA2345", "--max-chars", "1000000")
    assert whole == api.get_fulltext_chunk("DEMA2345")


def test_the_config_is_found_as_usual_and_then_kept(sample, home, monkeypatch):
    assert code_of(Library().search_fulltext, "tea") == "index_not_published"
    assert code_of(Library, home / "absent.json") == "config_unavailable"
    assert code_of(Library, 7) == "invalid_config_path"
    monkeypatch.chdir(sample.config.parent)
    found = Library()
    monkeypatch.chdir(home)
    assert found.library_status()["library"]["counts"]["current"] == 4
    assert Library(output_root=sample.output).get_outline("DEMA2345")["page_count"] == 2


def test_converting_gives_what_the_command_prints(library):
    library.add("BRKN2345", b"No PDF", {"title": "Broken"})
    api = Library(library.config)
    steps = []
    first = api.convert_new(keys=["dema2345", "DEMB2345"], limit=1, progress=lambda *step: steps.append(step))
    assert (first["converted"], first["postponed"], steps[-1]) == (1, 1, ("Converting", 1, 1))
    assert api.convert_new(workers=1, no_ocr=True, timeout_seconds=60)["indexed"] == 3
    assert api.search_fulltext("hiccups")["total"] == 1
    settled = api.convert_new()
    assert settled == convert(library.config)
    assert settled["problems"][0]["reason"] == "corrupt"


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ({"keys": []}, "invalid_keys"),
        ({"keys": [7]}, "invalid_keys"),
        ({"limit": 0}, "invalid_limit"),
        ({"workers": True}, "invalid_workers"),
        ({"extractor": "best"}, "invalid_extractor"),
        ({"timeout_seconds": 86_401}, "invalid_timeout_seconds"),
        ({"watch": True}, "invalid_input"),
    ],
)
def test_a_refused_conversion_writes_nothing(library, arguments, code):
    assert code_of(Library(library.config).convert_new, **arguments) == code
    assert not library.output.exists()


def test_it_does_not_convert_into_another_folder_than_it_reads(library, tmp_path):
    assert code_of(Library(library.config, output_root=tmp_path / "other").convert_new) == "config_required"
    assert not library.output.exists()


UNGUARDED = """
import sys
from zotero_fulltext import Library

print("started", flush=True)
with open(sys.argv[2], "a") as runs:
    runs.write("x")
library = Library(sys.argv[1])
print(library.convert_new(workers=2)["indexed"], library.get_page_image("DEMA2345", 1)["mime_type"])
"""


@pytest.mark.parametrize("way", [["script.py"], ["-m", "script"], ["-c", UNGUARDED]], ids=["file", "module", "command"])
def test_a_script_needs_no_main_guard_and_runs_once(library, home, way):
    (home / "script.py").write_text(UNGUARDED)
    assert python(*way, library.config, "runs.txt").split() == ["started", "3", "image/png"]
    assert (home / "runs.txt").read_text() == "x"


GUARDED = """
from contextlib import closing
from zotero_fulltext.subprocesses import SubprocessRunner

def double(number):
    return 2 * number

if __name__ == "__main__":
    with closing(SubprocessRunner()) as runner:
        print(runner.call(60, abs, -1), runner.call(60, double, 2))
"""


def test_a_child_can_still_call_a_function_of_the_script(home):
    (home / "script.py").write_text(GUARDED)
    assert python("script.py").split() == ["1", "4"]


def modules_after(code, *arguments):
    return set(python("-c", f"import sys, zotero_fulltext; {code}; print(*sys.modules)", *arguments).split())


def test_only_what_is_used_is_loaded(sample):
    assert not {"pydantic", "zotero_fulltext.api", "zotero_fulltext.config"} & modules_after("pass")
    reading = modules_after("zotero_fulltext.Library(sys.argv[1]).get_fulltext_chunk('DEMA2345')", sample.config)
    assert not {"mcp", "mcp_types", "typer", "pymupdf", "numpy", "rapidfuzz", "httpx"} & reading
    searching = modules_after("zotero_fulltext.Library(sys.argv[1]).search_fulltext('tea')", sample.config)
    assert not {"mcp", "mcp_types", "pymupdf"} & searching


def test_the_server_starts_without_what_only_a_call_needs():
    loaded = modules_after("from zotero_fulltext.server.tools import build_server; build_server('.')")
    assert "mcp" in loaded
    assert not {"numpy", "rapidfuzz", "pymupdf"} & loaded
    assert not {f"zotero_fulltext.{name}" for name in ("sync.run", "upkeep.audit", "page_images")} & loaded
