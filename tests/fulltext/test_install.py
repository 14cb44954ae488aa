"""`install-mcp`, with a stand-in for Claude Code's command."""

import json
import os
import shlex
import shutil
import sys
import tomllib
from types import SimpleNamespace

import pytest
from mcp import StdioServerParameters

from citeproof_shared.shell import command_line
from harness import Library, command, connected, run, serving, sync
from zotero_fulltext.clients.claude_code import add_command
from zotero_fulltext.clients.registration import Server
from zotero_fulltext.config import output_root

CLAUDE = """
import json, os, pathlib, sys

file = pathlib.Path.home() / ".claude.json"
settings = json.loads(file.read_text()) if file.exists() else {"mcpServers": {}}
_, _, action, _, _, name, *rest = sys.argv
if action == "remove":
    del settings["mcpServers"][name]
elif name in settings["mcpServers"] or (action == "add" and os.environ.get("REFUSE")):
    sys.exit("No.")
elif action == "add-json":
    settings["mcpServers"][name] = json.loads(rest[0])
else:
    cut = rest.index("--")
    env = dict(word.split("=", 1) for word in rest[1:cut:2])
    settings["mcpServers"][name] = {"type": "stdio", "command": rest[cut + 1], "args": rest[cut + 2 :], "env": env}
file.write_text(json.dumps(settings))
"""
posix = pytest.mark.skipif(os.name == "nt", reason="it needs a POSIX shell's quoting and scripts")


@pytest.fixture
def library(home):
    return Library(home / "Zoë's $HOME; 文库")


@posix
def test_every_client_is_given_the_same_two_servers_and_they_start(library):
    sync(library)
    result = command(library, "install-mcp")
    entries = result["claude-desktop"]["mcpServers"]
    assert list(entries) == ["zotero-fulltext", "citeproof"]
    tables = tomllib.loads(result["codex"])["mcp_servers"].values()
    for (name, entry), table, line in zip(entries.items(), tables, result["claude-code"], strict=True):
        for other in (table, result["cursor"]["mcpServers"][name], result["vscode"]["servers"][name]):
            assert other.items() >= entry.items()
        assert shlex.split(line)[-3:] == [entry["command"], *entry["args"]]
        assert entry["env"]["CITEPROOF_MAX_REPLY_CHARS"] == "40000"
        with connected(StdioServerParameters(**entry, cwd="/")) as server:
            if name == "zotero-fulltext":
                assert server.call("library_status")["library"]["counts"]["current"] == 3
            else:
                assert "evidence_record" in server.tools()


@pytest.mark.skipif(sys.platform != "linux", reason="the XDG variables are Linux's")
def test_a_client_that_passes_on_no_variables_finds_the_terminals_folders(library, home, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "data"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "settings"))
    shutil.copytree(library.data_directory, home / "Zotero")
    assert run("zotero-fulltext", "convert-new").returncode == 0
    printed = json.loads(run("zotero-fulltext", "install-mcp", "--json").stdout)
    fulltext, review = tomllib.loads(printed["codex"])["mcp_servers"].values()
    monkeypatch.delenv("XDG_DATA_HOME")
    monkeypatch.delenv("XDG_CONFIG_HOME")

    with serving("zotero-fulltext-mcp", *fulltext["args"], env=fulltext["env"]) as server:
        assert server.call("library_status")["library"]["counts"]["current"] == 3
    for name, value in review["env"].items():
        monkeypatch.setenv(name, value)
    assert output_root() == home / "data" / "citeproof" / "library"
    later_config = home / "settings" / "citeproof" / "config.json"
    later_config.parent.mkdir(parents=True)
    later_config.write_text('{"zotero_data_directory": "~/Zotero", "output_root": "~/elsewhere"}')
    assert output_root() == home / "elsewhere"


@posix
def test_applying_is_safe_to_repeat_and_a_failure_restores_the_old_entry(library, home, monkeypatch):
    monkeypatch.setenv("PATH", str(home))
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)
    done = run("zotero-fulltext", "install-mcp", "--config", library.config, "--apply")
    assert ("claude mcp add" in done.stdout, "nothing was registered" in done.stderr) == (True, True)
    (home / "claude").write_text(f"#!{sys.executable}{CLAUDE}")
    (home / "claude").chmod(0o755)

    def applied(*flags):
        return list(command(library, "install-mcp", "--apply", *flags)["applied"].values())

    assert [applied(), applied()] == [["added", "added"], ["unchanged", "unchanged"]]
    assert applied("--enable-retry-timeout") == ["replaced", "unchanged"]
    before = json.loads((home / ".claude.json").read_text())
    monkeypatch.setenv("REFUSE", "1")
    assert "restored" in command(library, "install-mcp", "--apply", status=2)["error"]
    assert json.loads((home / ".claude.json").read_text()) == before


def test_on_windows_the_separator_is_quoted_so_that_powershell_passes_it_on(monkeypatch):
    monkeypatch.setattr("citeproof_shared.shell.os", SimpleNamespace(name="nt"))
    server = Server("citeproof", r"C:\Tools\citeproof-mcp.exe", ["--config", r"C:\My papers\config.json"])
    assert command_line(*add_command(server)) == (
        r'claude mcp add --scope user citeproof "--" C:\Tools\citeproof-mcp.exe --config "C:\My papers\config.json"'
    )


def test_drift_in_codex_is_reported_and_its_file_left_alone(library, home):
    file = home / "config.toml"
    blocks = command(library, "install-mcp", "--codex-config", file)["codex"]
    for content, state, said in [
        ("model = 'any'", "missing", ""),
        ("\ufeff" + blocks.replace("\n", "\r\n").replace("= 120", "= 900"), "current", ""),
        (blocks.replace("enabled = true", "enabled = false"), "differs", "enabled"),
        (blocks.replace("--config", "--db"), "differs", "args"),
        (blocks.replace("enabled = true", "disabled_tools = ['guide']"), "differs", "guide"),
        (blocks + "\n[mcp_servers.zotero-fulltext]\ncommand = 'old'", "differs", "second entry"),
        ("[mcp_servers", "unreadable", ""),
    ]:
        file.write_bytes(content.encode())
        drift = command(library, "install-mcp", "--codex-config", file)["codex_drift"][0]
        assert (drift["state"], said in " ".join(drift["differences"])) == (state, True)
        assert file.read_bytes() == content.encode()
