"""CPU time of a whole `convert-new` beside bare PyMuPDF `get_text` over the same PDFs.

    python benchmarks/convert.py CONFIG [--rounds N] [--text-dir DIR]

CONFIG names a Zotero library. Its own output folder is not touched. Children's CPU time needs Linux or macOS.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pymupdf

from zotero_fulltext.config import load_config
from zotero_fulltext.index.generation import current_generation
from zotero_fulltext.zotero.attachments import Attachment, read_attachments


def bare_seconds(pdfs: list[Path]) -> float:
    """The loop alone. Start-up and imports are charged to CiteProof only."""
    start = time.process_time()
    for pdf in pdfs:
        with pymupdf.open(pdf) as document:
            for page in document.pages():
                page.get_text()
    return time.process_time() - start


def convert_seconds(config: Path) -> float:
    """The whole command with its workers, from an empty output folder."""
    before = os.times()
    command = [sys.executable, "-m", "zotero_fulltext", "convert-new", "--config", str(config)]
    subprocess.run(command, check=True, capture_output=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def write_texts(root: Path, attachments: list[Attachment], folder: Path) -> None:
    """Each paper's chunks as the server hands them out, in a file named after its citation key."""
    folder.mkdir(parents=True, exist_ok=True)
    with current_generation(root) as generation:
        for attachment in attachments:
            for paper in generation.papers("attachment_key", attachment.item.attachment_key):
                document = generation.document(paper)
                text = "\n\n".join(document.text[start:end] for start, end in document.chunks)
                (folder / f"{paper.item.citation_key or paper.item.attachment_key}.md").write_text(text, "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("config", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--text-dir", type=Path, help="also write the converted text here, for scoring")
    arguments = parser.parse_args()
    settings = load_config(arguments.config)
    ratios = []
    with tempfile.TemporaryDirectory() as scratch:
        attachments = read_attachments(settings.zotero_data_directory, settings.linked_attachments, Path(scratch))
        pdfs = [attachment.path for attachment in attachments if attachment.path and attachment.path.is_file()]
        bare_seconds(pdfs)  # Warms the file cache for both sides.
        for round_ in range(arguments.rounds):
            root, config = Path(scratch) / f"output-{round_}", Path(scratch) / "config.json"
            config.write_text(json.dumps(settings.model_dump(mode="json") | {"output_root": str(root)}), "utf-8")
            bare, whole = bare_seconds(pdfs), convert_seconds(config)
            ratios.append(whole / bare)
            print(f"get_text {bare:.2f} s   convert-new {whole:.2f} s   {ratios[-1]:.2f} x")
        if arguments.text_dir:
            write_texts(root, attachments, arguments.text_dir)
    print(f"{len(pdfs)} PDFs, median {statistics.median(ratios):.2f} x")


if __name__ == "__main__":
    main()
