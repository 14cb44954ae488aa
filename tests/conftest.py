import gc
import importlib.util
import json
import os
import shlex
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from harness import DATA, SHARED, Library, Review, convert, run, serving
from stand_ins import TOKEN, ZoteroStandIn, listening
from zotero_fulltext.config import FOLDER_VARIABLES
from zotero_fulltext.index.generation import current_generation

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=200)
settings.load_profile("seeded")
# The tests keep every core busy, so the libraries' own threads would only spin.
os.environ |= {"OMP_NUM_THREADS": "1", "OMP_THREAD_LIMIT": "1", "OPENBLAS_NUM_THREADS": "1"}


def pytest_collection_finish():
    gc.freeze()  # The collector need not walk all the loaded modules again and again.


def _move_home(patch, home):
    for name in ("HOME", "USERPROFILE"):
        patch.setenv(name, str(home))
    patch.setenv("APPDATA", str(home / "AppData/Roaming"))
    patch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(home / "AppData/Local"))
    for name in (
        "ZOTERO_PDF_TEXT_CONFIG",
        "ZOTERO_FULLTEXT_DB",
        *FOLDER_VARIABLES.values(),
        "CITEPROOF_DEFAULT_OUTPUT_FOLDER",
        "CITEPROOF_MCP_HOME",
        "CITEPROOF_MAX_REPLY_CHARS",
        "ZOTERO_DEBUG_BRIDGE_TOKEN",
        "XDG_CONFIG_HOME",
        "XDG_DATA_HOME",
    ):
        patch.delenv(name, raising=False)
    # No test opens the developer's own browser.
    patch.setenv("BROWSER", shlex.join([Path(sys.executable).as_posix(), "-ISc", "pass", "%s"]))
    patch.chdir(home)
    return home


@pytest.fixture(scope="session", autouse=True)
def _away_from_the_developers_library(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        yield _move_home(patch, tmp_path_factory.mktemp("home"))


@pytest.fixture
def home(monkeypatch, tmp_path_factory):
    return _move_home(monkeypatch, tmp_path_factory.mktemp("home"))


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path / "library")


@pytest.fixture(scope="session")
def reviews_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("reviews")


@pytest.fixture(scope="session")
def review_server(reviews_folder):
    """With no library."""
    with serving("citeproof-mcp", env={"CITEPROOF_MCP_HOME": reviews_folder}, installed=True) as connection:
        yield connection


@pytest.fixture
def review(review_server, reviews_folder):
    return Review(review_server, reviews_folder)


@pytest.fixture(scope="session")
def real(tmp_path_factory, shared_tool):
    """The real papers as a converted library."""
    folder = tmp_path_factory.mktemp("real")
    keys = shared_tool("make_library").build(folder)
    report = convert(folder / "config.json")
    with current_generation(folder / "converted_text") as generation:
        documents = {slug: generation.document(generation.paper(key)) for slug, key in keys.items()}
    return SimpleNamespace(folder=folder, config=folder / "config.json", keys=keys, report=report, documents=documents)


@pytest.fixture(scope="session")
def shared_tool():
    if not (DATA / "papers").is_dir() or not (SHARED / "tools").is_dir():
        pytest.skip("../shared/data/papers or ../shared/tools is absent")

    def load(name):
        spec = importlib.util.spec_from_file_location(name, SHARED / "tools" / f"{name}.py")
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module

    return load


@pytest.fixture
def zotero(library, home):
    """A running Zotero beside the sample library. `command` runs one of ours against it, and gives its JSON."""
    stand_in = ZoteroStandIn(library.data_directory / "storage")

    def command(*words, status=0, token=TOKEN):
        flags = "--json", "--config", library.config, "--debug-bridge-endpoint", f"{stand_in.url}/debug-bridge/execute"
        done = run("zotero-fulltext", *words, *flags, env={"ZOTERO_DEBUG_BRIDGE_TOKEN": token})
        assert done.returncode == status, done.stdout + done.stderr
        assert "secret" not in done.stdout + done.stderr
        return json.loads(done.stdout)

    with listening(stand_in) as port:
        stand_in.url, stand_in.command = f"http://127.0.0.1:{port}", command
        yield stand_in


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        only_this_machine = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=chromium, args=[only_this_machine])
