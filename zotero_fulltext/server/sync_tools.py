"""The opt-in tool that runs `convert-new` for someone who has no terminal. The signatures are the contract."""

import json
import re
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from pathlib import Path
from typing import IO, Literal

from pydantic import BaseModel

from citeproof_shared.errors import UserError
from citeproof_shared.mcp_base import StrictServer
from citeproof_shared.stamps import now
from zotero_fulltext.api.status import Auditor, LibraryStatus
from zotero_fulltext.config import config_of_index, find_config
from zotero_fulltext.upkeep.statistics import IndexStatistics

_PROGRESS = re.compile(r"^([A-Z][A-Za-z ]+) (\d+)/(\d+)\s*$", re.MULTILINE)
_SETTINGS = (
    "Check this server's settings: Zotero's data folder holds zotero.sqlite, and the output folder lies outside it."
)
# The command's own messages hold local paths.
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
    state: Literal["never_started", "running", "finished", "failed"]
    started_at: str | None = None
    stage: str | None = None
    done: int | None = None
    total: int | None = None
    """Of the stage's PDFs."""
    result: dict[str, int] | None = None
    problems: dict[str, int] | None = None
    """How many PDFs have each reason."""
    error: str | None = None


class StatusWithSync(LibraryStatus):
    index: IndexStatistics | None  # type: ignore[assignment]
    """None before the first publication."""
    sync: Sync


class _Run:
    """Its streams go to files, so that it can finish even if the server ends first."""

    def __init__(self, config: Path | None) -> None:
        self._started_at, self._folder = now(), tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        command = [sys.executable, "-P", "-m", "zotero_fulltext", "convert-new", "--json"]
        with self._open("result", "wb") as result, self._open("log", "wb") as log:
            arguments = [*command, "--config", str(config)] if config else command
            no_window = getattr(subprocess, "CREATE_NO_WINDOW", 0)
            self._process = subprocess.Popen(
                arguments, stdin=subprocess.DEVNULL, stdout=result, stderr=log, creationflags=no_window
            )

    def state(self) -> Sync:
        status = self._process.poll()
        stage, done, total = [(None, None, None), *_PROGRESS.findall(self._read("log"))][-1]
        sync = Sync(state="running", started_at=self._started_at, stage=stage, done=done, total=total)
        if status is None:
            return sync
        try:
            report = json.loads(self._read("result"))
        except ValueError:
            report = {"ok": False, "code": "interrupted"}
        if report["ok"]:
            sync.state, sync.problems = "finished", dict(Counter(problem["reason"] for problem in report["problems"]))
            sync.result = {name: report[name] for name in ("pdfs", "indexed", "converted", "updated", "removed")}
        else:
            sync.state, sync.error = "failed", f"{report['code']}: {_FAILURES.get(report['code'], _SETTINGS)}"
        return sync

    def _open(self, name: str, mode: str) -> IO[bytes]:
        return Path(self._folder.name, name).open(mode)

    def _read(self, name: str) -> str:
        with self._open(name, "rb") as file:
            return file.read().decode("utf-8", "replace")


def offer(server: StrictServer, root: Path, config: Path | None) -> None:
    auditor, lock = Auditor(root, config), threading.Lock()
    run: _Run | None = None

    @server.offer(read_only=False)
    def library_sync() -> Sync:
        """Convert the PDFs that are new or changed in Zotero, and index them. It returns at once and works in the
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
        for every PDF that is not indexed. sync: how far library_sync has come.
        """
        sync = run.state() if run else Sync(state="never_started")
        try:
            return StatusWithSync(**dict(auditor.status()), sync=sync)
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
