"""The four programs as a newcomer meets them."""

import json
import subprocess
import sys

import pytest

from citeproof_shared import __version__
from harness import run, serving


def test_the_demo_shows_a_verified_and_a_caught_quote(home, tmp_path):
    (home / "config.json").write_text('{"output_root": "a broken config that the demo must not read"')
    done = run("citeproof", "demo", "--folder", tmp_path / "demo", installed=True)
    assert done.returncode == 0, done.stderr
    for shown in (
        "[moonberry]",
        "VERIFIED on page 102",
        "NOT VERIFIED",
        "Moonberry tea, 31 events: BOUND",
        "Rainwater, 31 events: CONFLICT",
        str(tmp_path / "demo" / "report.html"),
        "convert-new",
    ):
        assert shown in done.stdout
    assert (tmp_path / "demo" / "report.html").read_text("utf-8").count("data:image/png") == 11
    assert [path.name for path in home.iterdir()] == ["config.json"]
    again = run("citeproof", "--json", "demo", "--folder", tmp_path / "demo")
    assert (again.returncode, json.loads(again.stdout)["code"]) == (2, "invalid_folder")


@pytest.mark.parametrize(
    "name", ["citeproof", "citeproof-mcp", "zotero-fulltext", "zotero-pdf-text", "zotero-fulltext-mcp"]
)
def test_version_and_bad_flags(name):
    assert __version__ in run(name, "--version", installed=True).stdout
    refused = run(name, "--nonsense")
    assert (refused.returncode, refused.stdout) == (2, "")


def test_neither_server_loads_the_pdf_library():
    code = "import sys, citeproof.server.tools, zotero_fulltext.server.tools; sys.exit('pymupdf' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("name", ["citeproof-mcp", "zotero-fulltext-mcp"])
def test_every_tool_is_described_and_the_instructions_are_short(name):
    with serving(name) as connection:
        tools = connection.tools().values()
        assert len(connection.client.instructions) < 2048
    assert all(tool.description for tool in tools)
