"""A worker's peak memory, and how CPU time grows, from a book of 250 pages to one of 1,000.

    python benchmarks/book.py FOLDER

The books are the pages of the PDFs in FOLDER, over and over. It needs Linux or macOS.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from itertools import cycle
from pathlib import Path

import pymupdf

from zotero_fulltext.sample.database import SampleLibrary

PAGES = (250, 1000)


def book(pdfs: list[Path], pages: int) -> bytes:
    with pymupdf.open() as document:
        for pdf in cycle(pdfs):
            with pymupdf.open(pdf) as paper:
                document.insert_pdf(paper, to_page=min(len(paper), pages - len(document)) - 1, links=False)
            if len(document) == pages:
                break
        return bytes(document.tobytes())


def measure(config: Path) -> tuple[float, float]:
    """CPU seconds of the whole command, and the megabytes of its largest process."""
    command = [sys.executable, "-m", "zotero_fulltext", "convert-new", "--config", str(config)]
    # A child starts with its parent's peak, so the command is started by a process that has held no book.
    waiter = (
        "import os, subprocess, sys; child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL);"
        "use = os.wait4(child.pid, 0)[2]; print(use.ru_utime + use.ru_stime, use.ru_maxrss)"
    )
    seconds, peak = subprocess.run(
        [sys.executable, "-c", waiter, *command], check=True, capture_output=True
    ).stdout.split()
    return float(seconds), float(peak) / (1e6 if sys.platform == "darwin" else 1e3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    pdfs = sorted(parser.parse_args().folder.glob("*.pdf"))
    times = []
    for pages in PAGES:
        with tempfile.TemporaryDirectory() as scratch:
            pdf, config = book(pdfs, pages), Path(scratch, "config.json")
            SampleLibrary(Path(scratch, "zotero")).add("BOOK2345", pdf, {"title": "A book"})
            config.write_text(json.dumps({"zotero_data_directory": "zotero", "output_root": "output"}), "utf-8")
            seconds, megabytes = measure(config)
        times.append(seconds)
        print(f"{pages} pages, {len(pdf) / 1e6:.0f} MB: {seconds:.1f} s, {megabytes:.0f} MB")
    print(f"{PAGES[1] / PAGES[0]:.0f} x the pages take {times[1] / times[0]:.1f} x the time.")


if __name__ == "__main__":
    main()
