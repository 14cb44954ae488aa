"""Kills, full disks and damage: a clear message, and nothing lost."""

import json
import os
import random
import shutil
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace

import pytest

from citeproof_shared.errors import UserError
from harness import files_in, found, program, serving, sql, sync
from zotero_fulltext.index.generation import current_generation
from zotero_fulltext.index.lock import writing_to
from zotero_fulltext.index.writer import IndexWriter
from zotero_fulltext.sync.run import rebuild_index

posix_only = pytest.mark.skipif(os.name == "nt", reason="it needs POSIX limits and permissions")
KILLS, PUBLICATIONS = 8, 100


class Wire:
    """The review server over bare pipes, so that it can be killed with a request under way."""

    def __init__(self, folder, **options):
        environment, pipe = os.environ | {"CITEPROOF_MCP_HOME": str(folder)}, subprocess.PIPE
        self.process = subprocess.Popen([program("citeproof-mcp")], stdin=pipe, stdout=pipe, env=environment, **options)
        client = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "wire", "version": "1"}}
        self.ask("initialize", client)
        self.process.stdin.write(b'{"jsonrpc": "2.0", "method": "notifications/initialized"}\n')

    def ask(self, method, parameters):
        """None once it is dead."""
        with suppress(OSError, ValueError):
            request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}
            self.process.stdin.write(json.dumps(request).encode() + b"\n")
            self.process.stdin.flush()
            return json.loads(self.process.stdout.readline())["result"]
        return None

    def vote(self, review_id, batch):
        vote = {"stage": "title_abstract", "decision": "include", "reviewer": f"batch {batch}", "title": "Tea " * 50}
        arguments = {"review_id": review_id, "decisions": [vote | {"paper_ref": f"pmid:{n}"} for n in range(1, 101)]}
        result = self.ask("tools/call", {"name": "screening_record_many", "arguments": arguments})
        return result and result["structuredContent"]

    def close(self):
        self.process.kill()
        self.process.communicate()


def batches(review):
    return dict(sql(review.file, "select reviewer, count(*) from screening group by 1"))


def test_a_review_server_killed_in_mid_write_keeps_every_acknowledged_write_and_no_half_one(review):
    chance, acknowledged, sent = random.Random(9), set(), 0
    for _ in range(KILLS):
        with closing(Wire(review.folder)) as server:
            sent += 1
            assert server.vote(review.id, sent)["ok"]
            acknowledged.add(f"batch {sent}")
            killer = threading.Timer(chance.uniform(0.02, 0.25), server.process.kill)
            killer.start()
            while reply := server.vote(review.id, sent := sent + 1):
                assert reply["ok"]
                acknowledged.add(f"batch {sent}")
            killer.join()
        assert acknowledged <= batches(review).keys()
        assert set(batches(review).values()) <= {100}
    assert review.command("verify")["holds"]


def test_a_converter_killed_at_any_moment_leaves_a_whole_index_for_the_next_run(library):
    chance, span = random.Random(9), None
    sync(library)
    for turn in range(KILLS + 1):
        keys = {f"T{turn:03}{n:04}" for n in range(3)}
        for key in keys:
            library.add_paper(key, "Giants", f"The giant {key} sneezes in turn{turn}.")
        started = time.monotonic()
        arguments = [program("zotero-fulltext"), "convert-new", "--config", library.config, "--workers", "1"]
        with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            with suppress(subprocess.TimeoutExpired):
                process.wait(span and span * chance.uniform(0.4, 1))
            process.kill()
        span = span or time.monotonic() - started
        assert found(library, "hiccups")["DEMC2345"].document.notices == []
        assert found(library, f"turn{turn}").keys() in (keys, set())
        assert sync(library).problems == []
        assert found(library, f"turn{turn}").keys() == keys


def test_searches_during_many_publications_never_fail_or_mix_generations(library):
    def publish():
        for number in range(1, PUBLICATIONS + 1):
            with writing_to(library.output) as scratch, closing(IndexWriter(library.output, scratch)) as draft:
                for key, paper in list(draft.papers.items()):
                    document = draft.contents.document(paper)
                    changed = replace(paper, item=replace(paper.item, title=f"Edition {number}"))
                    draft.put(changed, draft.contents.details(key), document.text, document.conversion, document.chunks)
                assert draft.publish()

    sync(library)
    seen = []
    with serving("zotero-fulltext-mcp", "--config", library.config) as server, ThreadPoolExecutor(1) as threads:
        publishing = threads.submit(publish)
        while not publishing.done() or seen[-1] != {f"Edition {PUBLICATIONS}"}:
            assert not (publishing.done() and publishing.exception())
            result = server.call("search_fulltext", query="fictional")
            assert (result["total"], result["notices"]) == (3, [])
            seen.append(
                {hit["title"] for hit in result["results"] if hit["title"].startswith("Edition")} or {"Edition 0"}
            )
            assert len({hit["title"] for hit in result["results"]}) in (1, 3)
            assert len(seen[-1]) == 1
    editions = [int(title.split()[1]) for (title,) in seen]
    assert editions == sorted(editions)
    assert len(set(editions)) > 5


def with_files_up_to(size):
    """A write beyond it fails as one on a full disk does."""
    import resource

    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))}


@posix_only
def test_a_review_on_a_full_disk_refuses_the_write_and_keeps_the_rest(review):
    with closing(Wire(review.folder, **with_files_up_to(700_000))) as server:
        replies = [server.vote(review.id, batch) for batch in range(8)]
    saved = [reply["ok"] for reply in replies].count(True)
    assert 0 < saved < 8
    assert (replies[-1]["code"], "space" in replies[-1]["error"]) == ("review_unavailable", True)
    assert list(batches(review).values()) == [100] * saved
    assert review.command("verify")["holds"]


@posix_only
@pytest.mark.parametrize("room", [1000, 90_000])
def test_a_conversion_on_a_full_disk_says_so_and_leaves_the_index(library, room):
    sync(library)
    library.add_paper("NEWP2345", "Giants", "Giants sneeze.")
    arguments = [program("zotero-fulltext"), "convert-new", "--config", library.config]
    done = subprocess.run(arguments, capture_output=True, text=True, check=False, **with_files_up_to(room))
    assert (done.returncode, "free space" in done.stderr, "Traceback" in done.stderr) == (2, True, False), done.stderr
    assert found(library, "hiccups")["DEMC2345"].document.notices == []
    assert sync(library).indexed == 4


def as_a_user(name, *arguments, **variables):
    """Permissions do not bind root, unless it gives up the right to override them."""
    bound = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []
    if bound and not (shutil.which("setpriv") and subprocess.call([*bound, "true"]) == 0):
        pytest.skip("root cannot be bound by permissions here")
    words = [*bound, program(name), *map(str, arguments)]
    return subprocess.run(words, capture_output=True, text=True, check=False, env=os.environ | variables)


@posix_only
def test_a_read_only_folder_is_named_and_can_still_be_read(library, review, tmp_path):
    sync(library)
    library.add_paper("NEWP2345", "Giants", "Giants sneeze.")
    review.include(1)
    (reviews := tmp_path / "home" / "reviews").mkdir(parents=True)
    shutil.copy(review.file, reviews)
    (export := tmp_path / "one.ris").write_text("TY  - JOUR\nTI  - Tea\nER  -\n")
    for path in (library.output, *library.output.rglob("*"), reviews, *reviews.iterdir()):
        path.chmod(0o555)
    before, home = (files_in(library.output), files_in(reviews)), {"CITEPROOF_MCP_HOME": str(reviews.parent)}
    for done in (
        as_a_user("zotero-fulltext", "convert-new", "--config", library.config),
        as_a_user("citeproof", "import", review.id, export, "--source", "PubMed", **home),
    ):
        assert (done.returncode, "permissions" in done.stderr, "Traceback" in done.stderr) == (2, True, False), (
            done.stderr
        )
    assert (
        "DEMC2345"
        in as_a_user("zotero-fulltext", "search-fts", "--config", library.config, "--query", "hiccups").stdout
    )
    assert "The record holds" in as_a_user("citeproof", "verify", review.id, **home).stdout
    assert (files_in(library.output), files_in(reviews)) == before


@pytest.mark.parametrize("share", [0, 0.01, 0.5, 0.999])
@pytest.mark.parametrize("victim", ["generation", "pointer", "markdown"])
def test_a_truncated_file_is_named_with_its_remedy_and_mended(library, victim, share):
    sync(library)
    text = next(path for path in library.output.glob("text/*/*.md") if "Hiccups" in path.read_text("utf-8"))
    path = {
        "generation": library.generation_file(),
        "pointer": library.output / "index" / "current.json",
        "markdown": text,
    }[victim]
    path.write_bytes((data := path.read_bytes()).rstrip()[: int((len(data) - 2) * share)])
    try:
        with current_generation(library.output) as generation:
            said = " ".join(generation.notices()) or generation.document(generation.paper("DEMC2345")).text
    except UserError as error:
        said = error.message
    assert ("convert-new" if victim == "markdown" else "rebuild-index") in said
    assert (sync(library) if victim == "markdown" else rebuild_index(library.output)).indexed == 3
    assert found(library, "hiccups")["DEMC2345"].document.notices == []


@pytest.mark.parametrize(("fault", "said"), [("newer", "Upgrade"), ("truncated", "backup")])
def test_a_review_file_that_cannot_be_used_is_left_untouched(review, tmp_path, fault, said):
    review.include(1, 2, 3)
    if fault == "newer":
        sql(review.file, "pragma user_version = 999")
    else:
        review.file.write_bytes(review.file.read_bytes()[:20_000])
    before = review.file.read_bytes()
    assert said in review.server.call("protocol_record", review_id=review.id, population="Gnomes")["error"]
    assert said in review.command("verify", status=2)["error"]
    assert review.file.read_bytes() == before
    review.file.unlink()
