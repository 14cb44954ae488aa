"""Build every package, then unpack and launch each as its client would. They download what they depend on."""

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile

import pytest
from mcp import StdioServerParameters

from citeproof.server.tools import TOOLS as REVIEW_TOOLS
from citeproof_shared import __version__
from harness import ROOT, connected, files_in, program, sync, wait_until

pytestmark = pytest.mark.skipif(
    not os.environ.get("CITEPROOF_TEST_PACKAGES"), reason="CITEPROOF_TEST_PACKAGES is not set"
)
# Taken before the tests move the home folder, so that the caches of uv and npm serve.
# Without bytecode, every start of what they install would compile all its libraries.
USUAL = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
TOOLS = ROOT / ".build" / "python" / ("Scripts" if os.name == "nt" else "bin")
REVIEW_TOOL_COUNT = len([*REVIEW_TOOLS, "workbench_open"])
FULLTEXT_TOOL_COUNT = 14
"""A limit on the size of replies adds one tool to each server, and `enable_sync` another."""
posix_only = pytest.mark.skipif(os.name == "nt", reason="the stand-in programs are shell scripts")


def execute(*command, cwd=None, status=0, **variables):
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, env=environment(**variables), capture_output=True, text=True, check=False
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def environment(**variables):
    return (
        USUAL
        | {"PATH": f"{TOOLS}{os.pathsep}{USUAL['PATH']}"}
        | {name: str(value) for name, value in variables.items()}
    )


def launched(command, *arguments, **variables):
    return connected(
        StdioServerParameters(command=str(command), args=list(map(str, arguments)), env=environment(**variables))
    )


def build(out, *flags, status=0):
    return execute(sys.executable, ROOT / "packaging" / "build.py", "--out", out, *flags, status=status)


def uv():
    return shutil.which("uv", path=TOOLS)


def verifies(server):
    review_id = server.call("review_create", title="Tea", question="Does it work?")["review_id"]
    row = {"paper_ref": "10.5555/fictional.moonberry", "outcome": "Sleep", "study_design": "Trial"}
    recorded = server.call("evidence_record", review_id=review_id, quote="All 240 gnomes completed the trial", **row)
    checked = server.call("review_verify", review_id=review_id)
    return recorded["source"]["kind"] == "library" and checked["holds"] and not checked["warnings"]


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    build(folder := tmp_path_factory.mktemp("packages") / "with space")
    return folder


def test_the_demo_runs_from_the_wheel_and_a_git_url_installs(out, tmp_path):
    tool = uv(), "tool", "run", "--python", sys.executable, "--from"
    wheel = out / f"citeproof-{__version__}-py3-none-any.whl"
    assert "VERIFIED on page" in execute(*tool, wheel, "citeproof", "demo", "--folder", tmp_path).stdout
    (review,) = (tmp_path / "reviews").glob("*.db")
    share = "citeproof", "share", review.stem, "--reviewer", "bo", "-o", tmp_path / "packet.html"
    execute(*tool, wheel, *share, "--config", tmp_path / "library" / "config.json", CITEPROOF_MCP_HOME=tmp_path)
    assert "class PacketStore" in (tmp_path / "packet.html").read_text("utf-8")
    assert __version__ in execute(*tool, f"git+{ROOT.as_uri()}", "zotero-fulltext", "--version").stdout


def test_the_extensions_take_someone_without_a_terminal_to_a_verified_quote(out, library, tmp_path):
    settings = {"zotero_folder": library.data_directory, "output_folder": tmp_path / "text", "linked_folder": ""}
    settings |= {"enable_sync": "true", "mcp_home": tmp_path / "reviews"}

    def started(name):
        zipfile.ZipFile(out / f"{name}.mcpb").extractall(folder := tmp_path / name)
        manifest = json.loads((folder / "manifest.json").read_bytes())
        assert (manifest["manifest_version"], manifest["version"], manifest["server"]["type"]) == (
            "0.4",
            __version__,
            "uv",
        )
        assert (folder / manifest["server"]["entry_point"]).is_file()
        known = {"__dirname": folder} | {f"user_config.{key}": value for key, value in settings.items()}

        def filled(text):
            return re.sub(r"\$\{(.+?)\}", lambda name: str(known.get(name[1], name[0])), text)

        config = manifest["server"]["mcp_config"]
        variables = {variable: filled(value) for variable, value in config["env"].items()}
        return launched(config["command"], *map(filled, config["args"]), **variables, UV_PYTHON=sys.executable)

    with started("zotero-fulltext") as fulltext, started("citeproof") as review:
        assert (len(fulltext.tools()), len(review.tools())) == (FULLTEXT_TOOL_COUNT + 2, REVIEW_TOOL_COUNT + 1)
        fulltext.call("library_sync")
        wait_until(lambda: fulltext.call("library_status")["sync"]["state"] != "running")
        assert fulltext.call("search_fulltext", query="hiccups")["total"] == 1
        assert verifies(review)


def test_npx_starts_either_server(out, tmp_path):
    npx, package = shutil.which("npx"), f"--package={out / 'citeproof-mcp.tgz'}"
    for name, count in (("citeproof-mcp", REVIEW_TOOL_COUNT + 1), ("zotero-fulltext-mcp", FULLTEXT_TOOL_COUNT + 1)):
        with launched(npx, "--yes", package, name, npm_config_cache=tmp_path) as server:
            assert len(server.tools()) == count
    printed = execute(npx, "--yes", package, "zotero-fulltext", "install-mcp", npm_config_cache=tmp_path).stdout
    assert json.dumps(package) in printed


@posix_only
@pytest.mark.parametrize("helper", ["python3", "curl"])
def test_the_launcher_installs_uv_unless_told_not_to_and_keeps_stdout_clean(out, tmp_path, helper):
    with tarfile.open(out / "citeproof-mcp.tgz") as archive:
        archive.extractall(tmp_path, filter="data")
    (path := tmp_path / "path").mkdir()
    for name in ("sh", "mkdir", "cp", "realpath", "dirname"):
        (path / name).symlink_to(shutil.which(name))
    installer = f'echo Installing; mkdir -p "$UV_UNMANAGED_INSTALL"; cp "{uv()}" "$UV_UNMANAGED_INSTALL"'
    (path / helper).write_text(f"#!/bin/sh\n{installer}" if helper == "python3" else f"#!/bin/sh\necho '{installer}'")
    (path / helper).chmod(0o755)
    (path / "python3.11").symlink_to(os.path.realpath(sys.executable))
    cache = execute(uv(), "cache", "dir").stdout.strip()
    command, bare = (shutil.which("node"), tmp_path / "package" / "citeproof-mcp.js"), {"PATH": path, "HOME": tmp_path}
    refused = execute(*command, status=1, **bare, CITEPROOF_NO_AUTO_INSTALL=1)
    assert (refused.stdout, "uv is not installed" in refused.stderr) == ("", True)
    done = execute(*command, "--version", **bare, UV_CACHE_DIR=cache)
    assert (done.stdout, "Installing" in done.stderr) == (f"CiteProof {__version__}\n", True)


def test_the_folder_needs_only_python_and_a_later_build_spares_what_is_not_its_own(out, library, tmp_path):
    sync(library)
    run = out / "claude-science" / "run.py"
    assert not list(run.parent.glob("lib/*mupdf*"))
    with launched(
        sys.executable, "-I", "-S", run, "--config", library.config, CITEPROOF_MCP_HOME=run.parent / "data"
    ) as server:
        assert len(server.tools()) == REVIEW_TOOL_COUNT
        assert verifies(server)
    before = files_in(run.parent / "data")
    for target in (out, library.data_directory):
        assert "holds other files" in build(target, status=2).stderr
    assert files_in(run.parent / "data") == before
    shutil.rmtree(run.parent / "data")
    build(out, "--only", "claude-science", "--platform", "windows", "--python-version", "3.13")
    assert list(run.parent.glob("lib/pydantic_core/*cp313-win_amd64.pyd"))
    assert (run.parent / "lib" / "pywin32.pth").is_file()
    if (sys.platform, sys.version_info[1]) != ("win32", 13):
        assert "built for Python 3.13 on windows" in execute(sys.executable, run, status=1).stderr


@pytest.mark.parametrize("client", ["flow.mjs", "flow_mcp1.py"])
def test_other_clients_search_read_and_record(out, library, tmp_path, client):
    sync(library)
    script = shutil.copy(ROOT / "tests" / "support" / "clients" / client, tmp_path)
    if client.endswith(".mjs"):
        execute(shutil.which("npm"), "install", "--prefix", tmp_path, "--no-audit", "@modelcontextprotocol/sdk@1")
        runner = ["node"]
    else:
        runner = [uv(), "run", "--isolated", "--no-project", "--python", sys.executable, "--with", "mcp>=1.20,<2"]
    servers = (
        json.dumps([program(name), "--config", str(library.config)])
        for name in ("zotero-fulltext-mcp", "citeproof-mcp")
    )
    recorded = json.loads(execute(*runner, script, *servers, cwd=tmp_path, CITEPROOF_MCP_HOME=tmp_path).stdout)
    assert (recorded["quote_verified"], recorded["source"]["page_label"]) == (True, "101")
