"""Fidelity and CPU time of a whole `convert-new`, beside bare `get_text` and default pymupdf4llm.

    python benchmarks/extraction.py FOLDER [--rounds N] [--without-pymupdf4llm]

FOLDER holds each paper as NAME.pdf, with its publisher's JATS XML as NAME.xml. It needs Linux or macOS.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import pymupdf
from scoring import METRICS, judge, read_article

from zotero_fulltext.index.generation import current_generation
from zotero_fulltext.sample.database import SampleLibrary

Result = tuple[list[str], float]
"""Each paper's text, and the CPU seconds for all."""


def timed(read: Callable[[Path], str], pdfs: list[Path]) -> Result:
    """The loop alone. Start-up and imports are charged to CiteProof only."""
    start = time.process_time()
    return list(map(read, pdfs)), time.process_time() - start


def bare(pdf: Path) -> str:
    with pymupdf.open(pdf) as document:
        return "\n".join(page.get_text() for page in document.pages())


def item_fields(xml: Path) -> dict[str, str]:
    """Return the title and the DOI that the paper's item would have in a library."""
    article = read_article(xml)
    title = article.find(".//article-meta//article-title")
    return {
        "title": xml.stem if title is None else "".join(title.itertext()),
        "DOI": article.findtext(".//article-meta/article-id[@pub-id-type='doi']", ""),
    }


def citeproof(library: Path, output: Path, count: int) -> Result:
    """The whole command with its workers, from an empty output folder; the chunks as the server hands them out."""
    config = output.with_suffix(".json")
    config.write_text(json.dumps({"zotero_data_directory": str(library), "output_root": str(output)}), "utf-8")
    before = os.times()
    command = [sys.executable, "-m", "zotero_fulltext", "convert-new", "--config", str(config)]
    subprocess.run(command, check=True, capture_output=True)
    after = os.times()
    with current_generation(output) as generation:
        documents = [generation.document(generation.paper(f"P{n:07}")) for n in range(count)]
    texts = ["\n\n".join(document.text[start:end] for start, end in document.chunks) for document in documents]
    return texts, after.children_user + after.children_system - before.children_user - before.children_system


def show(name: str, pdfs: list[Path], texts: list[str], ratio: float) -> None:
    scores = [judge(pdf.with_suffix(".xml"), text) for pdf, text in zip(pdfs, texts, strict=True)]
    found = [[ok for score in scores for _, ok in score[metric]] for metric in METRICS]
    print(f"{name:<14}", *(f"{sum(oks) / max(len(oks), 1):9.1%}" for oks in found), f"{ratio:8.1f} x", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=5, help="of get_text and convert-new; pymupdf4llm runs once")
    parser.add_argument("--without-pymupdf4llm", action="store_true", help="it takes about a second a page")
    arguments = parser.parse_args()
    pdfs = [pdf for pdf in sorted(arguments.folder.glob("*.pdf")) if pdf.with_suffix(".xml").is_file()]
    if not pdfs:
        parser.error(f"{arguments.folder} has no PDF with an XML file of the same name")
    rounds = []
    with tempfile.TemporaryDirectory() as scratch:
        library = SampleLibrary(Path(scratch, "zotero"))
        for n, pdf in enumerate(pdfs):
            library.add(f"P{n:07}", pdf.read_bytes(), item_fields(pdf.with_suffix(".xml")))
        bare_texts, _ = timed(bare, pdfs)  # Also warms the file cache.
        for n in range(max(arguments.rounds, 1)):
            _, base = timed(bare, pdfs)
            texts, seconds = citeproof(Path(scratch, "zotero"), Path(scratch, f"output-{n}"), len(pdfs))
            rounds.append((base, seconds))
            print(f"get_text {base:.2f} s, convert-new {seconds:.2f} s: {seconds / base:.2f} x", file=sys.stderr)
    print(f"{f'{len(pdfs)} papers':<14}", *(f"{metric:>9}" for metric in METRICS), "  CPU time")
    show("get_text", pdfs, bare_texts, 1)
    show("convert-new", pdfs, texts, statistics.median(seconds / base for base, seconds in rounds))
    if not arguments.without_pymupdf4llm:
        import pymupdf4llm

        texts, seconds = timed(lambda pdf: pymupdf4llm.to_markdown(str(pdf), use_ocr=False), pdfs)
        show("pymupdf4llm", pdfs, texts, seconds / statistics.median(base for base, _ in rounds))


if __name__ == "__main__":
    main()
