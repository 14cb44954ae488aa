"""Run the real programs, and measure what they use. It needs Linux or macOS."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters, stdio_client

from zotero_fulltext.index.generation import current_generation
from zotero_fulltext.sample.database import SampleLibrary

Call = Callable[[str, dict[str, Any]], tuple[dict[str, Any], float]]
"""A tool's result, and the seconds that the client waited for it."""
COMMAND, SERVER = [sys.executable, "-m", "zotero_fulltext"], [sys.executable, "-m", "zotero_fulltext.server"]


@dataclass(frozen=True)
class Cost:
    stdout: str
    cpu_seconds: float
    peak_bytes: int
    """Of all its processes together, looked at ten times a second."""
    seconds_until: float | None


def measured(*command: str | Path, until: Path | None = None) -> Cost:
    """Also notes when the file `until` appears."""
    before, started, peak, appeared = os.times(), time.monotonic(), 0, None
    with tempfile.TemporaryFile("w+", encoding="utf-8") as out, tempfile.TemporaryFile("w+", encoding="utf-8") as log:
        process = psutil.Popen(command, stdout=out, stderr=log, stdin=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(one.memory_info().rss for one in (process, *process.children(recursive=True))))
            appeared = appeared or (time.monotonic() - started if until and until.exists() else None)
            time.sleep(0.1)
        out.seek(0), log.seek(0)
        if process.returncode:
            sys.exit(f"{command} failed:\n{log.read()[-2000:]}")
        after = os.times()
        return Cost(out.read(), sum(after[2:4]) - sum(before[2:4]), peak, appeared)


def cpu_clock() -> Callable[[], float]:
    """Return a clock of the CPU seconds of this process and its present children. It needs Linux."""
    # This is what `clock_getcpuclockid` computes. psutil's times come in hundredths of a second.
    clocks = [~child.pid << 3 | 2 for child in psutil.Process().children()]
    return lambda: time.process_time() + sum(map(time.clock_gettime, clocks))


@contextmanager
def served(*command: str | Path, cpu_time: bool = False) -> Iterator[Call]:
    """With `cpu_time`, a call's seconds are those that client and server computed, which other programs change less."""
    server = StdioServerParameters(command=str(command[0]), args=list(map(str, command[1:])), env=dict(os.environ))
    with (
        tempfile.TemporaryFile("w+", encoding="utf-8") as log,
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(stdio_client(server, log))) as client,
    ):
        clock = cpu_clock() if cpu_time else time.perf_counter

        def call(tool: str, arguments: dict[str, Any]) -> tuple[dict[str, Any], float]:
            started = clock()
            result = portal.call(client.call_tool, tool, arguments)
            if result.is_error:
                raise RuntimeError(f"{tool} {arguments}: {result.content}")
            return result.structured_content or {}, clock() - started

        yield call


def new_library(folder: Path) -> tuple[SampleLibrary, Path]:
    """And its config file. Its output folder is `folder / "output"`."""
    library, config = SampleLibrary(folder / "zotero"), folder / "config.json"
    config.write_text(json.dumps({"zotero_data_directory": "zotero", "output_root": "output"}), "utf-8")
    return library, config


def converted(pdfs: list[Path], folder: Path) -> list[str]:
    """Make and convert a library of these PDFs, and return their texts. Their keys are `P0000000` and so on."""
    library, config = new_library(folder)
    for number, pdf in enumerate(pdfs):
        library.add(f"P{number:07}", pdf.read_bytes(), {"title": pdf.stem})
    measured(*COMMAND, "convert-new", "--config", config)
    with current_generation(folder / "output") as generation:
        return [generation.document(paper).text for _, paper in sorted(generation.all_papers().items())]
