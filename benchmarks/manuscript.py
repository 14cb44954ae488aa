"""How many true numbers of a draft `citeproof check` matches, and how many wrong ones.

    python benchmarks/manuscript.py FOLDER... [--held-out NAME...] [--library FOLDER] [--list]

Each FOLDER holds papers as NAME.pdf, with the publisher's JATS XML as NAME.xml. The sentences are made from the XML,
and checked against the text that is converted from the PDF. The papers under `--held-out` are scored apart, and never
listed. `--library` keeps the converted papers for the next run. It needs Linux or macOS.
"""

import argparse
import random
import sys
import tempfile
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from manuscript_cases import Case, cases_of
from running import COMMAND, measured, new_library

from citeproof import Reviews

WRONG_PAPER = "wrong paper"
STATUSES = ("matched", "differs", "unknown", "not listed")
TIMED_PAPERS = 60
TIMED_WORDS = 6000
TIMED_ROUNDS = 3

Cited = tuple[Case, int]
"""A sentence, and the index of the paper that it cites."""
Tally = dict[tuple[bool, str], Counter[str]]
"""The statuses of the numbers, by whether they are true and by the kind of case."""


def library_of(pdfs: list[Path], folder: Path) -> Path:
    """Return the config of a library of these papers, which is made unless it is there."""
    if not (folder / "config.json").exists():
        folder.mkdir(parents=True, exist_ok=True)
        library, config = new_library(folder)
        for index, pdf in enumerate(pdfs):
            library.add(f"P{index:07}", pdf.read_bytes(), {"title": pdf.stem, "citationKey": f"paper{index}"})
        measured(*COMMAND, "convert-new", "--config", config)
    return folder / "config.json"


def write_draft(cited: list[Cited], file: Path) -> Path:
    """Write each sentence as a paragraph of plain text, with its citation."""
    paragraphs = [f"{case.text.removesuffix('.')} [@paper{index}]." for case, index in cited]
    file.write_text("\n\n".join(paragraphs), "utf-8")
    return file


def statuses(reviews: Reviews, cited: list[Cited], folder: Path) -> list[list[str]]:
    """Return the status of each scored number of each sentence."""
    found = defaultdict(list)
    for number in reviews.check_file(write_draft(cited, folder / "draft.txt"))["numbers"]:
        found[number["paragraph"] - 1].append(number)
    return [
        [
            next((each["status"] for each in found[place] if each["start"] < end <= each["end"]), "not listed")
            for _, end in case.spans
        ]
        for place, (case, _) in enumerate(cited)
    ]


def with_wrong_papers(cases: list[Case], own: int, papers: int) -> list[Cited]:
    """Return the cases citing their paper, and the reworded ones and the rows citing another as well."""
    chance = random.Random(own)
    others = chance.sample([index for index in range(papers) if index != own], min(3, papers - 1))
    moved = [case for case in cases if case.kind in ("reworded", "table row")]
    wrong = [(replace(case, kind=WRONG_PAPER, is_true=False), chance.choice(others)) for case in moved]
    return [(case, own) for case in cases] + wrong


def show(title: str, tally: Tally) -> None:
    print(f"{title:<24}{'numbers':>9}", *(f"{status:>11}" for status in STATUSES))
    groups = {
        "True": [key for key in tally if key[0]],
        "Altered": [key for key in tally if not key[0] and key[1] != WRONG_PAPER],
    }
    for name, keys in groups.items():
        show_line(name, sum((tally[key] for key in keys), Counter()))
        for key in sorted(keys):
            show_line(f"  {key[1]}", tally[key])
    show_line("Cited to another paper", tally[False, WRONG_PAPER])


def show_line(name: str, counts: Counter[str]) -> None:
    total = counts.total()
    print(f"{name:<24}{total:>9}", *(f"{counts[status] / max(total, 1):>11.1%}" for status in STATUSES))


def time_a_draft(cases: list[list[Case]], config: Path, folder: Path) -> None:
    """Print the CPU time of the whole command for a draft in which every sentence has numbers."""
    true = {index: [case for case in own if case.kind in ("reworded", "table row")] for index, own in enumerate(cases)}
    papers = sorted(true, key=lambda index: -len(true[index]))[:TIMED_PAPERS]
    cited: list[Cited] = []
    words = 0
    for turn in range(max(map(len, true.values()))):
        for index in papers:
            if true[index][turn:] and words < TIMED_WORDS:
                cited.append((true[index][turn], index))
                words += len(true[index][turn].text.split())
    draft = write_draft(cited, folder / "timed.txt")
    script = "import sys; from citeproof import Reviews; Reviews(sys.argv[1], sys.argv[2]).check_file(sys.argv[3])"
    costs = [measured(sys.executable, "-c", script, folder / "reviews", config, draft) for _ in range(TIMED_ROUNDS)]
    seconds = ", ".join(f"{cost.cpu_seconds:.1f}" for cost in costs)
    print(f"{words} words in {len(cited)} sentences that cite {len(papers)} papers: {seconds} s of CPU")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--held-out", nargs="+", default=[], metavar="NAME")
    parser.add_argument("--library", type=Path)
    parser.add_argument("--list", action="store_true", help="show each sentence that is answered wrongly")
    parser.add_argument("--only-time", action="store_true", help="only time the long draft")
    arguments = parser.parse_args()

    pdfs = sorted(pdf for folder in arguments.folders for pdf in folder.glob("*.pdf"))
    cases = [cases_of(pdf.with_suffix(".xml")) for pdf in pdfs]
    tallies: dict[bool, Tally] = {False: defaultdict(Counter), True: defaultdict(Counter)}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        config = library_of(pdfs, arguments.library or folder / "library")
        time_a_draft(cases, config, folder)
        if arguments.only_time:
            return
        reviews = Reviews(folder / "reviews", config)
        for index, pdf in enumerate(pdfs):
            is_held_out = pdf.stem in arguments.held_out
            cited = with_wrong_papers(cases[index], index, len(pdfs))
            for (case, _), found in zip(cited, statuses(reviews, cited, folder) if cited else [], strict=True):
                tallies[is_held_out][case.is_true, case.kind].update(found)
                is_wrong = any((status == "matched") != case.is_true for status in found)
                if arguments.list and is_wrong and not is_held_out:
                    print(f"  - {pdf.stem}, {case.kind}, {found}: {case.text}")
    show("Papers", tallies[False])
    if arguments.held_out:
        show("Held-out papers", tallies[True])


if __name__ == "__main__":
    main()
