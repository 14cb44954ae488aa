"""A review of 100 studies and 1,000 quotes from real PDFs: its report's size, highlights and time to open.

python benchmarks/report.py PDF_FOLDER [--seed N] [--keep FOLDER]
"""

import argparse
import json
import os
import random
import shutil
import sys
import tempfile
import time
from collections import defaultdict
from itertools import chain, cycle, islice
from pathlib import Path

from highlights import highlighted, letters, quotes, read_under
from playwright.sync_api import sync_playwright
from rapidfuzz.distance import Levenshtein
from running import COMMAND, measured, new_library, served

from zotero_fulltext.index.generation import open_document

STUDIES, QUOTES_EACH = 100, 10
Quoted = tuple[str, str, Path]
"""Its kind, its text and its PDF."""


def record(pdfs: list[Path], folder: Path, chance: random.Random) -> tuple[str, dict[str, Quoted]]:
    """The review's id, and its verified quotes by their anchors. A quote that fails is withdrawn and replaced."""
    library, config = new_library(folder)
    for number, pdf in enumerate(pdfs):
        fields = {"title": pdf.stem, "DOI": f"10.5555/{number}", "date": "2020"}
        library.add(f"P{number:07}", pdf.read_bytes() + b"\n" * number, fields, [("A", f"Study{number}")])
    accepted = {"manually_accepted_attachment_keys": [f"P{number:07}" for number in range(len(pdfs))]}
    config.write_text(json.dumps(json.loads(config.read_text("utf-8")) | accepted), "utf-8")
    measured(*COMMAND, "convert-new", "--config", config)
    quoted: dict[str, Quoted] = {}
    with served(sys.executable, "-m", "citeproof.server", "--config", config) as call:
        review = {"review_id": call("review_create", {"title": "Benchmark", "question": "How large?"})[0]["review_id"]}
        for number, pdf in enumerate(pdfs):
            document = open_document(folder / "output", f"P{number:07}")
            for i, (kind, quote) in enumerate(quotes(document, chance, 3 * QUOTES_EACH)):
                if len(quoted) < (number + 1) * QUOTES_EACH:
                    row = {"paper_ref": f"10.5555/{number}", "outcome": f"{kind} {i}", "study_design": "Trial"}
                    reply, _ = call("evidence_record", review | row | {"quote": quote})
                    if reply["quote_verified"]:
                        quoted[f"evidence-{reply['evidence_id']}"] = kind, quote, pdf
                    else:
                        call("record_retract", review | {"kind": "evidence", "id": reply["evidence_id"], "reason": "-"})
    return review["review_id"], quoted


def score(report: Path, quoted: dict[str, Quoted], *, verbose: bool) -> None:
    marks, errors = highlighted(report), defaultdict(list)
    for anchor, (kind, quote, pdf) in quoted.items():
        under = read_under(pdf, marks[anchor])
        errors[kind].append(wrong := Levenshtein.distance(letters(quote), letters(under)))
        if wrong and verbose:
            print(f"{anchor} {pdf.stem} {wrong}\n  {quote}\n  {under}")
    print(f"{'Highlights':<26}quotes   exact  within 2 letters")
    for kind, own in (errors | {"all": list(chain(*errors.values()))}).items():
        print(f"{kind:<26}{len(own):>6}{own.count(0) / len(own):>8.1%}{sum(e <= 2 for e in own) / len(own):>8.1%}")


def open_times(reports: list[Path]) -> None:
    with sync_playwright() as playwright:
        flags = ["--host-resolver-rules=MAP * ~NOTFOUND"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        for report in reports:
            page, started = browser.new_page(), time.perf_counter()
            page.goto(report.as_uri())
            loaded = time.perf_counter() - started
            painted = page.evaluate("performance.getEntriesByName('first-contentful-paint')[0].startTime") / 1000
            search = "field => { field.value = 'patients'; field.form.dispatchEvent(new Event('input')); }"
            started = time.perf_counter()
            page.eval_on_selector("[name=words]", search)
            page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
            searched, size = time.perf_counter() - started, report.stat().st_size / 1e6
            print(f"{report.name}: {size:.1f} MB, shown {painted:.2f} s, whole {loaded:.2f} s, search {searched:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pdfs", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="Work in this new folder, and list the wrong highlights.")
    arguments = parser.parse_args()
    pdfs = list(islice(cycle(sorted(arguments.pdfs.glob("*.pdf"))), STUDIES))
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)).absolute()
        os.environ["CITEPROOF_MCP_HOME"] = str(folder)
        review, quoted = record(pdfs, folder, random.Random(arguments.seed))
        program, reports = (
            [sys.executable, "-m", "citeproof", "--config", str(folder / "config.json")],
            [folder / "report.html", folder / "no-images.html"],
        )
        for name, command in {
            "verify": ["verify", review],
            "report": ["report", review, "-o", str(reports[0])],
            "report --no-images": ["report", review, "--no-images", "-o", str(reports[1])],
        }.items():
            cost = measured(*program, *command)
            print(f"{name}: {cost.cpu_seconds:.1f} CPU s, {cost.peak_bytes / 1e6:.0f} MB of memory")
        open_times(reports)
        score(reports[0], quoted, verbose=bool(arguments.keep))


if __name__ == "__main__":
    main()
