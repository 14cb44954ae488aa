"""The four programs as a newcomer meets them."""

import json
import os
import subprocess
import sys

import pytest

from citeproof_shared import __version__
from harness import program, run, serving


def test_the_demo_shows_a_verified_and_a_caught_quote_whatever_the_code_page(home, tmp_path):
    (home / "config.json").write_text('{"output_root": "a broken config that the demo must not read"')
    folder = tmp_path / "démo 文库"
    as_on_windows = os.environ | {"PYTHONIOENCODING": "cp1252"}
    command = [program("citeproof"), "demo", "--folder", folder]
    done = subprocess.run(command, env=as_on_windows, capture_output=True, encoding="cp1252", check=False)
    assert done.returncode == 0, done.stderr
    for shown in (
        "[Moonberry] [tea]",
        "VERIFIED on page 102",
        "NOT VERIFIED",
        "Moonberry tea, 31 events: BOUND",
        "Rainwater, 31 events: CONFLICT",
        "POOLED       MD -10.21 (-14.04 to -6.39)",
        "LEFT OUT: row 2, of Gnome 2021.",
        "DIFFERS: The paper says -12.4, not -14.2.",
        "18 other numbers match",
        str(folder / "report.html").encode("cp1252", "backslashreplace").decode("cp1252"),
        "convert-new",
    ):
        assert shown in done.stdout
    (review,) = (folder / "reviews").glob("*.db")
    assert f"open {review.stem} --reviewer me --home " in done.stdout.splitlines()[-1]
    assert (folder / "report.html").read_text("utf-8").count("data:image/png") == 13
    assert 'id="analysis-1"' in (folder / "draft-check.html").read_text("utf-8")
    plot = (folder / "forest.svg").read_text("utf-8")
    assert all(study in plot for study in ("Gnome 2021", "Sprite 2022", "Goblin 2024"))
    assert [path.name for path in home.iterdir()] == ["config.json"]
    again = run("citeproof", "--json", "demo", "--folder", folder)
    assert (again.returncode, json.loads(again.stdout)["code"]) == (2, "invalid_folder")


@pytest.mark.parametrize(
    "name", ["citeproof", "citeproof-mcp", "zotero-fulltext", "zotero-pdf-text", "zotero-fulltext-mcp"]
)
def test_version_and_bad_flags(name):
    assert __version__ in run(name, "--version", installed=True).stdout
    refused = run(name, "--nonsense")
    assert (refused.returncode, refused.stdout) == (2, "")


def test_telemetry_is_off_before_the_layout_extractor_loads_onnx_runtime():
    script = """if True:
        import os, sys

        class Watcher:
            def find_spec(self, name, *_):
                if name == "onnxruntime":
                    print(os.environ.get("ORT_DISABLE_TELEMETRY"), flush=True)
                    os._exit(0)

        sys.meta_path.insert(0, Watcher())
        import pymupdf
        from zotero_fulltext.extract import layout, typeset

        layout.extract(pymupdf.open(stream=typeset.typeset(["A page about tea."])))
    """
    variables = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    done = subprocess.run([sys.executable, "-c", script], env=variables, capture_output=True, text=True, check=True)
    assert done.stdout.strip() == "1"


def test_neither_server_loads_the_pdf_library():
    code = "import sys, citeproof.server.tools, zotero_fulltext.server.tools; sys.exit('pymupdf' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("name", ["citeproof-mcp", "zotero-fulltext-mcp"])
def test_every_tool_is_described_and_the_instructions_are_short(name):
    with serving(name) as connection:
        tools = connection.tools().values()
        assert len(connection.client.instructions) < 2048
    assert all(tool.description for tool in tools)
