"""The optional tool that runs `convert-new` for someone who has no terminal. The signatures are the contract."""

import json
import re
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from citeproof_shared.errors import UserError
from citeproof_shared.mcp_base import StrictServer
from citeproof_shared.stamps import now
from citeproof_shared.streams import utf8_environment
from zotero_fulltext.api.library import Library
from zotero_fulltext.api.status import LibraryStatus
from zotero_fulltext.config import config_of_index, find_config
from zotero_fulltext.upkeep.statistics import IndexStatistics

_PROGRESS_LINE = re.compile(
    r"""
    ^ ([A-Z][A-Za-z ]+)  # The stage, as in "Converting 3/40",
    [ ] (\d+)            # how many of its PDFs are done,
    / (\d+) \s* $        # and their total.
    """,
    re.MULTILINE | re.VERBOSE,
)
_COUNTS = ("pdfs", "indexed", "converted", "updated", "removed")
_SETTINGS = (
    "Check this server's settings: Zotero's data folder holds zotero.sqlite, and the output folder lies outside it."
)
# The command's own messages hold local paths, so these take their place.
_FAILURES = {
    "already_running": "Another conversion is running on this library. Wait for it.",
    "zotero_busy": "Zotero kept changing. Wait until it has synced, then try again.",
    "zotero_unreadable": "Zotero's database cannot be read. Run Check Database Integrity in Zotero's settings.",
    "file_unavailable": "The output folder cannot be written. Check its free space and permissions.",
    "index_schema_unsupported": "A newer CiteProof or another program made the output folder. Choose another.",
    "other_library": "The output folder was made from another Zotero folder. Set that one, or another output folder.",
    "interrupted": "It ended before it was done. Its work is kept: call library_sync again.",
}


class Sync(BaseModel):
    """How far the last conversion that this server started has come."""

    state: Literal["never_started", "running", "finished", "failed"]
    started_at: str | None = None
    stage: str | None = None
    done: int | None = None
    total: int | None = None
    """How many PDFs the stage has."""
    result: dict[str, int] | None = None
    problems: dict[str, int] | None = None
    """How many PDFs have each reason."""
    error: str | None = None


class StatusWithSync(LibraryStatus):
    """The library's status, with that of the conversion."""

    index: IndexStatistics | None  # type: ignore[assignment]
    """None before the first publication."""
    sync: Sync


class _Run:
    """A `convert-new` process. Its streams go to files, so that it can finish even if the server ends first."""

    def __init__(self, config: Path | None) -> None:
        self._started_at = now()
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._result_file = Path(self._folder.name, "result")
        self._log_file = Path(self._folder.name, "log")
        command = [sys.executable, "-P", "-m", "zotero_fulltext", "convert-new", "--json"]
        if config:
            command += ["--config", str(config)]
        no_window = getattr(subprocess, "CREATE_NO_WINDOW", 0)
        with self._result_file.open("wb") as result, self._log_file.open("wb") as log:
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=result,
                stderr=log,
                env=utf8_environment(),
                creationflags=no_window,
            )

    def state(self) -> Sync:
        # This is asked first, so that the files of a process that has ended are read whole.
        has_ended = self._process.poll() is not None
        sync = Sync(state="running", started_at=self._started_at)
        progress_lines = _PROGRESS_LINE.findall(_read(self._log_file))
        if progress_lines:
            stage, done, total = progress_lines[-1]
            sync.stage = stage
            sync.done = int(done)
            sync.total = int(total)
        if has_ended:
            self._add_outcome(sync)
        return sync

    def _add_outcome(self, sync: Sync) -> None:
        try:
            report = json.loads(_read(self._result_file))
        except ValueError:
            report = {"ok": False, "code": "interrupted"}
        if not report["ok"]:
            code = report["code"]
            sync.state = "failed"
            sync.error = f"{code}: {_FAILURES.get(code, _SETTINGS)}"
            return
        reasons = [problem["reason"] for problem in report["problems"]]
        sync.state = "finished"
        sync.problems = dict(Counter(reasons))
        sync.result = {name: report[name] for name in _COUNTS}


def _read(file: Path) -> str:
    return file.read_bytes().decode("utf-8", "replace")


def offer(server: StrictServer, root: Path, config: Path | None) -> None:
    """Add `library_sync` to a server, and a `library_status` that also tells of its progress."""
    library = Library(config, output_root=root)
    lock = threading.Lock()
    run: _Run | None = None

    @server.offer(read_only=False)
    def library_sync() -> Sync:
        """Convert the library's new or changed files, and index them. It returns at once and works in the
        background; library_status shows its progress. Zotero is not changed.
        """
        nonlocal run
        try:
            config_of_index(root, config)
        except UserError as error:
            raise UserError(error.code, f"The folders cannot be used as they are set. {_SETTINGS}") from error
        with lock:
            if run is None or run.state().state != "running":
                run = _Run(find_config(config))
            return run.state()

    @server.offer(read_only=True)
    def library_status() -> StatusWithSync:
        """Three answers. index: what is searchable. library: how that differs from Zotero and the disk, with the reason
        for every file that is not indexed. sync: how far library_sync has come.
        """
        sync = run.state() if run else Sync(state="never_started")
        try:
            return StatusWithSync(**library.library_status(), sync=sync)
        except UserError as error:
            return StatusWithSync(
                index=None,
                library=None,
                library_unavailable_reason=f"{error} Or call library_sync.",
                measured_at=now(),
                from_cache=False,
                cache_age_seconds=0,
                notices=[],
                sync=sync,
            )
