"""The time from a key to the next record on the workbench's screen, and until the decision is saved.

    python benchmarks/workbench.py FOLDER [--records 500 50000] [--decisions 200] [--pause 0.3]

FOLDER holds the sets of benchmarks/screening.py. It runs `citeproof open` and Chromium, with the likely records first.
The first half of the decisions do not wait for the first ranking; the second half do.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Page, sync_playwright
from screening import as_ris, large_set

from citeproof import Reviews

_MILLISECONDS_TO_WAIT = 600_000
_DECISIONS_FOR_AN_INCLUDE = 10
_STOPWATCH = """
() => {
  window.times = { shown: [], saved: [] };
  addEventListener("keydown", ({ timeStamp }) => {
    const before = document.querySelector(".record");
    const note = (name, isDone) => requestAnimationFrame(() => {
      // A timer that is set in a frame's callback runs once that frame is painted.
      isDone() ? setTimeout(() => times[name].push(performance.now() - timeStamp)) : note(name, isDone);
    });
    note("shown", () => ![before, null].includes(document.querySelector(".record")));
    note("saved", () => document.getElementById("save-state").textContent === "Saved");
  }, true);
}
"""


def screen(page: Page, address: str, decisions: int, pause: float) -> dict[str, float]:
    """Decide on some records at a steady pace, and return the milliseconds by their headings."""
    started = time.monotonic()
    page.goto(f"{address}#screening")
    page.wait_for_selector(".record")
    figures = {"First record": 1000 * (time.monotonic() - started)}
    page.evaluate(_STOPWATCH)
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
    for number in range(decisions):
        if number == decisions // 2:
            page.get_by_text("The records are being ranked").wait_for(state="detached")
        page.wait_for_selector(".record")
        page.keyboard.press("1" if number % _DECISIONS_FOR_AN_INCLUDE else "i")
        time.sleep(pause)
    while len(page.evaluate("times.saved")) < decisions:
        time.sleep(pause)
    metrics = {each["name"]: each["value"] for each in devtools.send("Performance.getMetrics")["metrics"]}
    figures["The page's CPU time for a decision"] = 1000 * metrics["TaskDuration"] / decisions
    for name, heading in (("shown", "Next record"), ("saved", "Shown as saved")):
        times = page.evaluate(f"times.{name}")
        figures[f"{heading}, median"] = statistics.median(times)
        figures[f"{heading}, 95th percentile"] = statistics.quantiles(times, n=20)[-1]
        figures[f"{heading}, most"] = max(times)
    return figures


def measure(page: Page, folder: Path, count: int, decisions: int, pause: float) -> dict[str, float]:
    """Make a review of this many records, and screen in it."""
    with tempfile.TemporaryDirectory() as scratch:
        review = Reviews(scratch).create("Benchmark", "Which trials are eligible?")
        review.protocol_record(population="Patients in clinical trials", exclusion_criteria=["Animal models"])
        export = Path(scratch, "records.ris")
        export.write_text(as_ris(large_set(folder, count)), "utf-8")
        review.import_files([export], source="Invented")
        command = [sys.executable, "-m", "citeproof", "open", review.review_id, "--reviewer", "ana", "--no-browser"]
        variables = os.environ | {"CITEPROOF_MCP_HOME": scratch}
        with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True) as server:
            assert server.stdout
            try:
                figures = screen(page, server.stdout.readline().strip(), decisions, pause)
            finally:
                server.terminate()
        assert review.screening_list(limit=1)["total"] == decisions
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--records", type=int, nargs=2, default=[500, 50_000])
    parser.add_argument("--decisions", type=int, default=200)
    parser.add_argument("--pause", type=float, default=0.3, help="Seconds between two keys.")
    arguments = parser.parse_args()
    results = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for count in arguments.records:
            with browser.new_page() as page:
                page.set_default_timeout(_MILLISECONDS_TO_WAIT)
                results.append(measure(page, arguments.folder, count, arguments.decisions, arguments.pause))
    small, large = results
    print(f"{'Milliseconds':<40}", *(f"{count:>8}" for count in arguments.records), "  growth")
    for name in small:
        print(f"{name:<40} {small[name]:8.0f} {large[name]:8.0f} {large[name] / small[name]:6.1f} x")


if __name__ == "__main__":
    main()
