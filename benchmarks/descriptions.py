"""How often a PDF in a plain folder gets the title, DOI, year and authors of its publisher's XML.

    python benchmarks/descriptions.py FOLDER...

Each FOLDER holds papers as NAME.pdf, with the publisher's JATS XML as NAME.xml. In the order of their names, every
third paper is counted apart, as set aside.
"""

import argparse
import json
import shutil
import tempfile
from collections import Counter
from pathlib import Path

from citeproof_shared.folding import title_key
from zotero_fulltext import Library
from zotero_fulltext.index.generation import current_generation
from zotero_fulltext.zotero.items import Item

_SET_ASIDE_EVERY = 3


def items_of(files: list[Path], scratch: Path) -> dict[str, Item]:
    """Return the item that each file gets in a library of its own, by the file's name without its suffix."""
    (scratch / "papers").mkdir(parents=True)
    for file in files:
        shutil.copy(file, scratch / "papers")
    config = scratch / "config.json"
    config.write_text(json.dumps({"folders": ["papers"], "output_root": "output"}), "utf-8")
    Library(config).convert_new(no_ocr=True, workers=1)
    with current_generation(scratch / "output") as generation:
        return {Path(paper.item.file_name).stem: paper.item for paper in generation.all_papers().values()}


def verdicts(found: Item, truth: Item) -> dict[str, str]:
    """Return for each field whether it is right, wrong or empty. An author is right whose family name is."""
    names = [title_key(name) for name in found.creators.split(";") if name]
    named = [title_key(surname) in name for surname, name in zip(truth.surnames, names, strict=False)]
    fields = {
        "title": (found.title != found.file_name, title_key(found.title) == title_key(truth.title)),
        "DOI": (bool(found.doi), found.doi.lower() == truth.doi.lower()),
        "year": (bool(found.year), found.year == truth.year),
        "first author": (bool(names), named[:1] == [True]),
        "all authors": (bool(names), len(names) == len(truth.surnames) and all(named)),
    }
    judged = {}
    for field, (is_given, is_right) in fields.items():
        if is_right:
            judged[field] = "right"
        else:
            judged[field] = "wrong" if is_given else "empty"
    return judged


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    pdfs = [pdf for folder in parser.parse_args().folders for pdf in folder.glob("*.pdf")]
    with tempfile.TemporaryDirectory() as scratch:
        found = items_of(pdfs, Path(scratch) / "pdf")
        truth = items_of([pdf.with_suffix(".xml") for pdf in pdfs], Path(scratch) / "xml")
    counts: dict[tuple[str, str], Counter[str]] = {}
    for number, name in enumerate(sorted(found), 1):
        group = "tuned on" if number % _SET_ASIDE_EVERY else "set aside"
        for field, verdict in verdicts(found[name], truth[name]).items():
            counts.setdefault((group, field), Counter())[verdict] += 1
    for (group, field), count in counts.items():
        print(f"{group:<10}{field:<14}", *(f"{count[verdict]:3} {verdict}" for verdict in ("right", "wrong", "empty")))


if __name__ == "__main__":
    main()
