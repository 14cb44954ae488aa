"""What becomes of real pairs of records when one field is damaged.

    python benchmarks/dedup_damage.py FOLDER [--seed N] [--pairs N]

FOLDER is that of dedup.py. A pair of duplicates should still be merged. A pair of different papers with nearly one
title should still be kept apart. DOIs and PMIDs are withheld, since they would settle most pairs.
"""

import argparse
import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from itertools import combinations
from pathlib import Path

from dedup import SOURCE_FIELDS, load

from citeproof.rules.dedup import Record, find_duplicates
from citeproof_shared.folding import title_key

Pair = tuple[Record, Record]
Damage = Callable[[Record, random.Random], Record]
TITLE_START = 40
"""Different papers are taken as a pair when this many letters of their titles agree."""


def mistyped(text: str, rng: random.Random) -> str:
    """Return the text with one digit of its first number changed."""
    number = re.search(r"\d+", text)
    if not number:
        return text
    position = rng.randrange(*number.span())
    digit = rng.choice("123456789".replace(text[position], ""))
    return text[:position] + digit + text[position + 1 :]


def with_first_author_last(record: Record, _: random.Random) -> Record:
    first, *others = str(record.authors).split(" and ")
    return replace(record, authors=" and ".join([*others, first]))


def with_word_lost(record: Record, rng: random.Random) -> Record:
    words = record.title.split()
    del words[rng.randrange(len(words))]
    return replace(record, title=" ".join(words))


def year_before(record: Record) -> str:
    return str(int(record.year) - 1) if record.year.isdigit() else record.year


DAMAGES: dict[str, Damage] = {
    "none": lambda record, _: record,
    "issue mistyped": lambda record, rng: replace(record, issue=mistyped(record.issue, rng)),
    "issue as a date": lambda record, rng: replace(record, issue=rng.choice(["01-Feb", "43102", "2018-01-02"])),
    "volume mistyped": lambda record, rng: replace(record, volume=mistyped(record.volume, rng)),
    "year as volume": lambda record, _: replace(record, volume=record.year),
    "page mistyped": lambda record, rng: replace(record, pages=mistyped(record.pages, rng)),
    "pages as a date": lambda record, rng: replace(record, pages=rng.choice(["03-Oct", "43376", "10/3/2018"])),
    "paged from 1": lambda record, rng: replace(record, pages=f"1-{rng.randint(4, 15)}"),
    "e-locator": lambda record, rng: replace(record, pages=f"e{rng.randint(10, 2000)}"),
    "year before": lambda record, _: replace(record, year=year_before(record)),
    "ahead of print": lambda record, _: replace(record, year=year_before(record), volume="", issue="", pages=""),
    "journal translated": lambda record, _: replace(record, journal="Zhonghua Yi Xue Za Zhi"),
    "authors reordered": with_first_author_last,
    "word lost in title": with_word_lost,
}


def real_pairs(folder: Path, seed: int) -> tuple[list[Pair], list[Pair]]:
    """Return a pair of records for each paper that has two, and the pairs of different papers with like titles."""
    duplicates: list[Pair] = []
    different: list[Pair] = []
    for path in sorted(folder.glob("*.jsonl.gz")):
        records, labels = load(path, ("title", "year", "authors", *SOURCE_FIELDS), seed)
        papers = defaultdict(list)
        for record, label in zip(records, labels, strict=True):
            if record.title.strip():
                papers[label].append(record)
        by_title = defaultdict(list)
        for first, *copies in papers.values():
            by_title[title_key(first.title)[:TITLE_START]].append(first)
            if copies:
                duplicates.append((first, copies[0]))
        for alike in by_title.values():
            different += combinations(alike[:6], 2)
    return duplicates, different


def outcomes(pairs: list[Pair], damage: Damage, seed: int, *, without_pages: bool = False) -> Counter[str]:
    """Count the pairs that are merged, listed as possible duplicates, or neither, after one record is damaged."""
    rng = random.Random(seed)
    counts: Counter[str] = Counter()
    for intact, other in pairs:
        partner = replace(intact, pages="") if without_pages else intact
        found = find_duplicates([partner, damage(other, rng)])
        if found.clusters:
            counts["merged"] += 1
        else:
            counts["listed" if found.doubts else "missed"] += 1
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--pairs", type=int, default=500, help="how many pairs of duplicates to draw")
    arguments = parser.parse_args()
    duplicates, different = real_pairs(arguments.folder, arguments.seed)
    if not duplicates:
        parser.error(f"no duplicates in {arguments.folder}")
    duplicates = random.Random(arguments.seed).sample(duplicates, min(arguments.pairs, len(duplicates)))
    print(f"{len(duplicates)} pairs of duplicates: merged / listed / missed. {len(different)} other pairs: merged.")
    print(f"{'damage':20}{'duplicates':>18}{'one lacks pages':>18}{'other pairs':>14}")
    for name, damage in DAMAGES.items():
        row = name.ljust(20)
        for without_pages in (False, True):
            counts = outcomes(duplicates, damage, arguments.seed, without_pages=without_pages)
            row += f"{counts['merged']} / {counts['listed']} / {counts['missed']}".rjust(18)
        print(f"{row}{outcomes(different, damage, arguments.seed)['merged']:14}")


if __name__ == "__main__":
    main()
