"""The four programs as a newcomer meets them, and the manual's account of them."""

import json
import re
import subprocess
import sys

import pytest
import typer

from citeproof import cli, server
from citeproof_shared import __version__
from harness import ROOT, run, serving
from zotero_fulltext import server as fulltext_server
from zotero_fulltext.cli.app import app as fulltext_cli
from zotero_fulltext.config import Config

MANUAL = "\n".join(page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")])


def test_the_demo_shows_a_verified_and_a_caught_quote(home, tmp_path):
    (home / "config.json").write_text('{"output_root": "a broken config that the demo must not read"')
    done = run("citeproof", "demo", "--folder", tmp_path / "demo", installed=True)
    assert done.returncode == 0, done.stderr
    for shown in (
        "[moonberry]",
        "VERIFIED on page 102",
        "NOT VERIFIED",
        str(tmp_path / "demo" / "report.html"),
        "convert-new",
    ):
        assert shown in done.stdout
    assert (tmp_path / "demo" / "report.html").read_text("utf-8").count("data:image/png") == 8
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
def test_every_tool_and_argument_is_in_the_manual(name):
    with serving(name) as connection:
        tools = connection.tools().values()
        assert len(connection.client.instructions) < 2048
    assert all(tool.description for tool in tools)
    names = [word for tool in tools for word in (tool.name, *tool.input_schema["properties"])]
    assert [word for word in names if f"`{word}`" not in MANUAL] == []


def test_every_command_flag_and_config_key_is_in_the_manual():
    programs = [typer.main.get_command(app) for app in (cli.app, server.app, fulltext_cli, fulltext_server.app)]
    commands = [command for program in programs for command in getattr(program, "commands", {}).values()]
    flags = [flag for command in programs + commands for parameter in command.params for flag in parameter.opts]
    names = [*(command.name for command in commands), *flags, *Config.model_fields]
    assert [name for name in names if name not in MANUAL] == []


def test_the_manuals_links_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        links = re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", page.read_text(encoding="utf-8"))
        assert [link for link in links if not (page.parent / link).exists()] == []
