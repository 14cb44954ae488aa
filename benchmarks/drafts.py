"""A draft of 6,000 words that cites 60 papers, in each format: where its citations lead, and how long its check takes.

python benchmarks/drafts.py CONFIG [--seed N]

CONFIG is that of a converted library. The sentences are the papers' own, so this measures no rate of matching.
"""

import argparse
import random
import re
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import docx
from running import measured

from citeproof.library import Item, Library
from citeproof.review.manuscript.cited_texts import CitedTexts
from citeproof.review.manuscript.draft_files import load_file
from zotero_fulltext.config import output_root
from zotero_fulltext.index.generation import open_document

PAPERS = 60
WORDS_A_PAPER = 100
_PLAIN_SENTENCE = re.compile(r"(?<=\. )[A-Z][a-z]+ (?:[a-z\d,%=;– -]|CI|\.\d|\((?=[a-z\d]+[ .%])|\)){60,250}(?=\. )")

Cite = Callable[[int, Item], str]
STYLES: dict[str, Cite] = {
    "numbers.docx": lambda number, _: f"[{number}]",
    "names.txt": lambda _, item: f"({item.surnames[0]}{' et al.' if len(item.surnames) > 1 else ''}, {item.year})",
    "keys.md": lambda number, _: f"[@ref{number}]",
    "keys.tex": lambda number, _: f"\\cite{{ref{number}}}",
}


def sentences(text: str, chance: random.Random) -> list[str]:
    """Return about `WORDS_A_PAPER` words of a paper, in sentences with a number where it has enough."""
    found = [sentence for sentence in _PLAIN_SENTENCE.findall(text) if sentence.count("(") == sentence.count(")")]
    chance.shuffle(found)
    chosen: list[str] = []
    for sentence in sorted(found, key=lambda each: not re.search(r"\d", each)):
        if len(" ".join(chosen).split()) < WORDS_A_PAPER:
            chosen.append(sentence)
    return chosen or ["The authors describe their work"]


def write(path: Path, items: list[Item], said: list[list[str]]) -> None:
    """Write one paragraph for each paper. The references have no DOI, which would make them easy to follow."""
    cite = STYLES[path.name]
    numbered = list(enumerate(items, 1))
    paragraphs = [" ".join(f"{each} {cite(number, item)}." for each in said[number - 1]) for number, item in numbered]
    entries = [
        f"@article{{ref{number}, title={{{item.title}}}, author={{{item.surnames[0]}, A}}, year={item.year}}}"
        for number, item in numbered
    ]
    path.with_name("refs.bib").write_text("\n".join(entries), "utf-8")
    text = "\n\n".join(paragraphs)
    if path.suffix == ".docx":
        document = docx.Document()
        for paragraph in [*paragraphs, "References"]:
            document.add_paragraph(paragraph)
        for item in items:
            document.add_paragraph(f"{item.surnames[0]} A, et al. {item.title}. J. {item.year};1:1.", "List Number")
        document.save(str(path))
    elif path.suffix == ".tex":
        path.write_text(text.replace("%", "\\%") + "\\bibliography{refs}", "utf-8")
    elif path.suffix == ".md":
        path.write_text(f"---\nbibliography: refs.bib\n---\n\n{text}", "utf-8")
    else:
        path.write_text(text, "utf-8")


def followed(path: Path, items: list[Item], library: Library) -> str:
    """Say how many paragraphs lead to their own paper, and how many to another."""
    citations = CitedTexts(load_file(path), library, set()).citations
    right = 0
    wrong = 0
    for item, in_paragraph in zip(items, citations.by_paragraph, strict=False):
        paper = citations.lead(in_paragraph[-1].works[-1]).paper if in_paragraph else None
        if paper and item in paper.items:
            right += 1
        elif paper:
            wrong += 1
    return f"{right} of {len(items)} followed, {wrong} to another paper"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    chance = random.Random(arguments.seed)
    library = Library(arguments.config)
    items = [item for item in library.all_items() if item.surnames and item.year]
    items = chance.sample(items, min(PAPERS, len(items)))
    root = output_root(arguments.config)
    said = [sentences(open_document(root, item.attachment_key).text, chance) for item in items]
    print(f"{sum(len(each.split()) for paper in said for each in paper)} words, {len(items)} papers")

    check = (
        "import sys, citeproof; print(citeproof.Reviews(*sys.argv[2:]).check_file(sys.argv[1])['counts']['numbers'])"
    )
    start = measured(sys.executable, "-c", "import citeproof.api").cpu_seconds
    with tempfile.TemporaryDirectory() as folder:
        for name in STYLES:
            path = Path(folder, name)
            write(path, items, said)
            began = time.monotonic()
            cost = measured(sys.executable, "-c", check, path, folder, arguments.config)
            seconds = time.monotonic() - began
            print(
                f"{name}: {followed(path, items, library)}; {cost.stdout.strip()} numbers in {seconds:.1f} s, "
                f"{cost.cpu_seconds:.1f} s of CPU, {cost.cpu_seconds / start:.1f} times a bare start"
            )


if __name__ == "__main__":
    main()
