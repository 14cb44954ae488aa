"""The real programs, run as a user or an MCP client runs them."""

import atexit
import functools
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import sysconfig
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp_types import Implementation

from forking import ENTRY_POINTS, forked
from zotero_fulltext.config import load_config
from zotero_fulltext.extract.typeset import typeset
from zotero_fulltext.index.generation import current_generation
from zotero_fulltext.sample import write_sample_library
from zotero_fulltext.sample.database import SampleLibrary
from zotero_fulltext.search.run import Search, search
from zotero_fulltext.sync.plan import Request
from zotero_fulltext.sync.run import convert_new

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
DATA = SHARED / "data"
_USUAL_PATH = os.environ.get("PYTHONPATH")


def needs_data(part):
    """Skip a test where this file or folder of the corpus is absent."""
    return pytest.mark.skipif(not (DATA / part).exists(), reason=f"../shared/data/{part} is absent")


def program(name):
    return str(Path(sysconfig.get_path("scripts")) / name)


def starting(name, arguments, installed):
    """With `installed`, by the script that a user starts."""
    can_fork = sys.platform == "linux" and name in ENTRY_POINTS and os.environ.get("PYTHONPATH") == _USUAL_PATH
    return [*(forked(name) if can_fork and not installed else [program(name)]), *map(str, arguments)]


def run(name, *arguments, env=None, cwd=None, installed=False):
    command = starting(name, arguments, installed)
    environment = os.environ | {"PYTHONIOENCODING": "utf-8"} | (env or {})
    done = subprocess.run(
        command, capture_output=True, encoding="utf-8", env=environment, cwd=cwd, check=False, stdin=subprocess.DEVNULL
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


def convert(config, *flags):
    done = run("zotero-fulltext", "convert-new", "--config", config, "--json", *flags)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def command(library, name, *flags, status=0):
    """The JSON result of a `zotero-fulltext` command."""
    done = run("zotero-fulltext", name, "--config", library.config, "--json", *flags)
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout)


def sync(library, **request):
    """`convert-new` in this process."""
    return convert_new(load_config(library.config), Request(workers=1, **request))


def wait_until(condition):
    for _ in range(600):
        if condition():
            return
        time.sleep(0.1)
    raise AssertionError("it never happened")


def found(library, query):
    with current_generation(library.output) as generation:
        return {hit.document.paper.item.attachment_key: hit for hit in search(generation, Search.parse(query), 20).hits}


def reasons(report):
    return {problem["attachment_key"]: problem["reason"] for problem in report["problems"]}


def sql(database, statement, *parameters):
    with closing(sqlite3.connect(database)) as db, db:
        return db.execute(statement, parameters).fetchall()


def files_in(folder):
    return {
        path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in [folder, *folder.rglob("*")]
    }


@functools.cache
def _sample_library():
    """Hundreds of tests copy this, which is quicker than setting its PDFs again."""
    folder = tempfile.TemporaryDirectory()
    atexit.register(folder.cleanup)
    return write_sample_library(Path(folder.name))


class Library(SampleLibrary):
    """The sample library, open to changes."""

    def __init__(self, folder):
        sample = _sample_library()
        shutil.copytree(sample.parent, folder, copy_function=shutil.copy, dirs_exist_ok=True)
        self.config = folder / sample.name
        self.output = folder / "converted"
        self.data_directory = folder / "zotero"
        self.database = self.data_directory / "zotero.sqlite"

    def pdf(self, key):
        return self.data_directory / "storage" / key / "paper.pdf"

    def add_paper(self, key, title, *pages, authors=(("Zeta", "Sprite"),), **fields):
        return self.add(key, typeset([f"# {title}\n{pages[0]}", *pages[1:]]), {"title": title, **fields}, authors)

    def item_id(self, key):
        """The key of an attachment's item is the attachment's, backwards."""
        return sql(self.database, "select itemID from items where key = ?", key)[0][0]

    def trash(self, key):
        sql(self.database, "insert into deletedItems values (?)", self.item_id(key))

    def tag(self, key, name, automatic=False):
        sql(self.database, "insert or ignore into tags values (null, ?)", name)
        statement = "insert into itemTags select ?, tagID, ? from tags where name = ?"
        sql(self.database, statement, self.item_id(key), int(automatic), name)

    def set_role(self, key, order, role):
        """Give the item's creator at this place a role that `creatorTypes` has."""
        role_id = sql(self.database, "select creatorTypeID from creatorTypes where creatorType = ?", role)[0][0]
        statement = "update itemCreators set creatorTypeID = ? where itemID = ? and orderIndex = ?"
        sql(self.database, statement, role_id, self.item_id(key), order)

    def generation_file(self):
        name = json.loads((self.output / "index" / "current.json").read_text())["current_generation"]
        return self.output / "index" / "generations" / f"{name}.sqlite"

    def configure(self, **settings):
        self.config.write_text(json.dumps(json.loads(self.config.read_text()) | settings))


class Connection:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}

    def raw(self, tool, /, **arguments):
        return self.portal.call(self.client.call_tool, tool, arguments)

    def call(self, tool, /, **arguments):
        result = self.raw(tool, **arguments)
        assert not result.is_error, result.content
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    def error(self, tool, /, **arguments):
        result = self.raw(tool, **arguments)
        assert result.is_error, result.structured_content
        assert result.structured_content is None
        return result.content[0].text

    def read(self, hit):
        wanted = {name: hit["source_locator"][name] for name in ("attachment_key", "chunk_index", "chunk_sha256")}
        return self.call("get_fulltext_chunk", **wanted)


class Review:
    """A new review, with its tools as methods that must succeed."""

    def __init__(self, server, folder):
        self.server, self.folder = server, folder
        self.id = server.call("review_create", title="Waiting", question="How long?", year_min=2010)["review_id"]
        self.file = folder / "reviews" / f"{self.id}.db"

    def __getattr__(self, tool):
        def call(**arguments):
            result = self.server.call(tool, review_id=self.id, **arguments)
            assert result["ok"], result
            return result

        return call

    def refusal(self, tool, /, **arguments):
        """The error of a call that must fail and write nothing."""
        before = sql(self.file, "select count(*) from history")
        result = self.server.call(tool, **{"review_id": self.id} | arguments)
        assert not result["ok"], result
        assert sql(self.file, "select count(*) from history") == before
        return result["error"]

    def command(self, name, *flags, status=0):
        """The JSON result of a `citeproof` command on this review."""
        done = run("citeproof", name, self.id, "--json", *flags, env={"CITEPROOF_MCP_HOME": self.folder})
        assert done.returncode == status, done.stdout + done.stderr
        return json.loads(done.stdout)

    def cite(self, paper_ref, quote, outcome=None, **more):
        row = {"paper_ref": paper_ref, "outcome": outcome or quote[:40], "study_design": "Trial", "quote": quote}
        return self.evidence_record(**row | more)

    def search(self, hits, source="PubMed", **more):
        search = {"source": source, "query": "tea", "date_run": "2020-02-29", "hits": hits}
        return self.prisma_record_search(**search | more)

    def screen(self, numbers, stage, decision, reviewer="primary", **more):
        """Decide on the papers with these PMIDs."""
        common = {"stage": stage, "decision": decision, "reviewer": reviewer}
        common |= {"reason": "Wrong population"} if decision == "exclude" else {}
        return self.screening_record_many(decisions=[{"paper_ref": f"pmid:{n}"} | common | more for n in numbers])

    def include(self, *numbers):
        for stage in ("title_abstract", "full_text"):
            self.screen(numbers, stage, "include")


def serving(name, *arguments, env=None, cwd=None, installed=False):
    environment = dict(os.environ) | {key: str(value) for key, value in (env or {}).items()}
    command, *words = starting(name, arguments, installed)
    return connected(StdioServerParameters(command=command, args=words, env=environment, cwd=cwd))


@contextmanager
def reviewing(config, folder):
    """A new review, on a server of its own that has this library."""
    with serving("citeproof-mcp", "--config", config, env={"CITEPROOF_MCP_HOME": folder}) as server:
        yield Review(server, folder)


@contextmanager
def connected(server):
    client = Client(server, client_info=Implementation(name="test client", version="1.0"))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        yield Connection(portal, client)
