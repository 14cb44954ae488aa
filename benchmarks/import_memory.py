"""Whether the largest file of each format imports within 1.5 GB of address space. It needs Linux.

    python benchmarks/import_memory.py [FORMAT ...] [--share 1.0]

Each file is as large as an import may be. Every record has a character beyond U+FFFF, for which Python takes four bytes
for every character of a string. `short` has the most records instead, and `gbk` has its encoding detected.
"""

import argparse
import base64
import os
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import openpyxl

from citeproof import Reviews
from citeproof.importers import MAX_BYTES, MAX_RECORDS
from citeproof.importers.workbook import MAX_UNPACKED_BYTES

CAP_BYTES = 1_500_000_000
_RANDOM_BYTES = 1000
"""An abstract is random, so that it compresses worse than any real one."""
_ROOM_FOR_LAST_RECORD = 10_000
_WORKBOOK_BYTES_A_ROW = 1600
_REPORT_PEAK = """
import atexit, runpy, sys
atexit.register(lambda: print(*(line for line in open("/proc/self/status") if "VmPeak" in line), file=sys.stderr))
runpy.run_module("citeproof", run_name="__main__")
"""


class Form(NamedTuple):
    """A record with TITLE and ABSTRACT to be filled in, and what stands around all of them."""

    record: str
    before: str = ""
    after: str = ""
    encoding: str = "utf-8"


_RIS = "TY  - JOUR\nTI  - TITLE\nAU  - Varga, Ilona\nPY  - 2020\nAB  - ABSTRACT\nER  - \n"
FORMS = {
    "ris": Form(_RIS),
    "gbk": Form(_RIS.replace("Varga, Ilona", "王明远;李晓川;赵青禾"), encoding="gb18030"),
    "bibtex": Form("@article{key,\ntitle = {TITLE},\nabstract = {ABSTRACT}\n}\n"),
    "csv": Form('TITLE,2020,"ABSTRACT"\n', "Title,Year,Abstract\n"),
    "html": Form("<tr><td>TITLE<td>ABSTRACT", "<table><tr><td>Title<td>Abstract", "</table>"),
    "json": Form('{"title":"TITLE","abstract":"ABSTRACT"},', '[{"type":"book","title":"A"},', '{"title":"Z"}]'),
    "xml": Form(
        "<PubmedArticle><MedlineCitation><Article><ArticleTitle>TITLE</ArticleTitle><Abstract><AbstractText>ABSTRACT"
        "</AbstractText></Abstract></Article></MedlineCitation></PubmedArticle>",
        "<PubmedArticleSet>",
        "</PubmedArticleSet>",
    ),
}


def papers(random_bytes: int = _RANDOM_BYTES) -> Iterator[tuple[str, str]]:
    """Yield the title and the abstract of as many records as an import takes."""
    for number in range(MAX_RECORDS):
        yield f"Tea and sleep {number}", "𝛽 " + base64.b64encode(os.urandom(random_bytes)).decode()


def write_text(path: Path, form: Form, size: float, random_bytes: int = _RANDOM_BYTES) -> None:
    with path.open("wb") as file:
        file.write(form.before.encode(form.encoding))
        for title, abstract in papers(random_bytes):
            if file.tell() > size - _ROOM_FOR_LAST_RECORD:
                break
            file.write(form.record.replace("TITLE", title).replace("ABSTRACT", abstract).encode(form.encoding))
        file.write(form.after.encode(form.encoding))


def write(path: Path, name: str, share: float) -> None:
    if name == "xlsx":
        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet()
        sheet.append(["Title", "Abstract"])
        for paper in islice(papers(), int(share * MAX_UNPACKED_BYTES / _WORKBOOK_BYTES_A_ROW)):
            sheet.append(paper)
        book.save(path)
    elif name == "zip":
        batch = path.with_name("batch.ris")
        write_text(batch, FORMS["ris"], share * MAX_BYTES)
        with zipfile.ZipFile(path, "w") as archive:
            archive.write(batch, batch.name)
    elif name == "short":
        write_text(path, FORMS["ris"], share * MAX_BYTES, random_bytes=360)
    else:
        write_text(path, FORMS[name], share * MAX_BYTES)


def import_capped(path: Path) -> str:
    """Run `citeproof import` under the cap, and return its count of records, its peak and its time."""
    review = Reviews().create("Memory", "Does it fit?")
    command = [sys.executable, "-c", _REPORT_PEAK, "import", review.review_id, str(path), "--source", "Benchmark"]
    started = time.monotonic()
    done = subprocess.run(
        command,
        capture_output=True,
        text=True,
        check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP_BYTES, CAP_BYTES)),
    )
    if done.returncode:
        sys.exit(done.stderr[-2000:])
    peak_kilobytes = int(done.stderr.split()[-2])
    seconds = time.monotonic() - started
    return f"{done.stdout.splitlines()[0]}, peak {peak_kilobytes * 1024 / CAP_BYTES:.0%} of the cap, {seconds:.0f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("formats", nargs="*", default=[*FORMS, "short", "xlsx", "zip"])
    parser.add_argument("--share", type=float, default=1.0, help="of the largest size")
    arguments = parser.parse_args()
    for name in arguments.formats:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["CITEPROOF_MCP_HOME"] = scratch
            path = Path(scratch, name)
            write(path, name, arguments.share)
            print(f"{path.stat().st_size / 10**6:4.0f} MB", import_capped(path), flush=True)


if __name__ == "__main__":
    main()
