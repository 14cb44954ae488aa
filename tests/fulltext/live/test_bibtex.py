"""Entries from a stand-in for Better BibTeX, and what stays off unless it is asked for."""

import json
import subprocess
import sys

import pytest

from harness import run, serving

TOOL = "export_bibtex_entries_by_key"


@pytest.fixture
def endpoint(zotero):
    entry = "@article{{{0},\n  title = {{Über {0}}},\n  file = {{/papers/{0}.pdf}}\n}}\n"
    zotero.bibliography = {key: entry.format(key) for key in "abcd"}
    return f"{zotero.url}/better-bibtex/json-rpc"


def test_an_unknown_key_is_named_and_loses_no_other(endpoint, tmp_path):
    def export(*flags):
        return run("zotero-fulltext", "bibtex-export", "--endpoint", endpoint, *flags)

    done = export("--citation-key", "d", "--citation-keys", "a, x;b y d")
    assert (done.returncode, [line for line in done.stdout.split("\n") if "@" in line]) == (
        1,
        [f"@article{{{k}," for k in "dab"],
    )
    assert [line.split()[2] for line in done.stderr.splitlines()] == ["x", "y"]
    assert export("--citation-key", "a", "--output", tmp_path / "a.bib").returncode == 0
    assert export("--citation-key", "x", "--output", tmp_path / "a.bib").returncode == 1
    assert "Über a" in (tmp_path / "a.bib").read_text("utf-8")
    assert "translator" in export("--citation-key", "a", "--translator", "None").stderr
    assert json.loads(run("zotero-fulltext", "bibtex-check", "--endpoint", endpoint).stdout)["versions"]


def test_the_tool_holds_no_path_and_reads_an_old_plugin(endpoint, zotero):
    with serving("zotero-fulltext-mcp", "--enable-bibtex", "--bibtex-endpoint", endpoint) as server:
        assert zotero.requests == []
        result = server.call(TOOL, citation_keys=["a", "x"])
        assert (result["entry"], list(result["missing_keys"])) == ("@article{a,\n  title = {Über a}\n}\n", ["x"])
        assert server.error(TOOL, citation_keys=["a"] * 51).startswith("invalid_citation_keys")
        zotero.interfere = lambda *_: (200, {"result": [200, "text/plain", "@book{old,}"]})
        assert server.call(TOOL, citation_keys=["old"])["entry"] == "@book{old,}\n"
        zotero.interfere = lambda *_: (404, b"No endpoint found")
        assert server.error(TOOL, citation_keys=["a"]).startswith("integration_unavailable")
    refused = run("zotero-fulltext-mcp", "--enable-bibtex", "--bibtex-endpoint", "http://me:pw@127.0.0.1:1/")
    assert (refused.returncode, refused.stderr.partition(":")[0]) == (2, "invalid_bibtex_endpoint")


def test_the_flags_go_into_a_registration(endpoint):
    done = run("zotero-fulltext", "install-mcp", "--json", "--enable-bibtex", "--bibtex-endpoint", endpoint)
    arguments = json.loads(done.stdout)["cursor"]["mcpServers"]["zotero-fulltext"]["args"]
    assert arguments == ["--enable-bibtex", "--bibtex-endpoint", endpoint]


def test_nothing_of_the_opt_in_side_is_loaded_unasked():
    code = """if True:
        import sys, pathlib, zotero_fulltext.cli.app, zotero_fulltext.server.tools as tools, citeproof.server.tools
        tools.build_server(pathlib.Path())
        optional = ("zotero_fulltext.live", "zotero_fulltext.model_extractors")
        print([name for name in sys.modules if name.startswith(optional)])
    """
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "[]\n"
