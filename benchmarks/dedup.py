"""Duplicates found and papers wrongly merged on labelled sets, beside the three exact rules without guards.

    python benchmarks/dedup.py FOLDER [--seed N] [--sparse] [--no-growth] [--peer ENVIRONMENT]

FOLDER holds `*.jsonl.gz` files with one record a line. Records with an equal `cluster` are the same paper.
ENVIRONMENT is a virtual environment with `bib-dedupe==0.11.*` in it, which is then measured on the same records.
"""

import argparse
import gzip
import json
import random
import string
import tempfile
import time
from collections.abc import Hashable, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from running import measured

from citeproof.rules.dedup import Record, find_duplicates
from citeproof.rules.names import surnames
from citeproof_shared.folding import bare_doi, normal_title

FIELDS = ("doi", "pmid", "title", "year", "authors")
SOURCE_FIELDS = ("journal", "volume", "issue", "pages")
HEADINGS = ("records", "duplicates", "found", "false", "doubts", "CPU s", "exact found", "exact false", "exact CPU s")
PEER_HEADINGS = ("peer found", "peer false", "peer CPU s")
_PEER = """
import json, sys, pandas
from bib_dedupe.bib_dedupe import block, cluster, match, prep
names = {"authors": "author", "issue": "number"}
table = pandas.read_json(sys.argv[1], dtype=False).rename(columns=names).assign(ENTRYTYPE="article")
table["ID"] = table.index.astype(str)
json.dump(cluster(match(block(prep(table, cpu=1), cpu=1), cpu=1)), open(sys.argv[2], "w"))
"""


def load(path: Path, fields: Sequence[str], seed: int) -> tuple[list[Record], list[str]]:
    """Shuffled, because exports often list duplicates side by side."""
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    random.Random(seed).shuffle(rows)
    return [Record(**{name: row.get(name) or "" for name in fields}) for row in rows], [row["cluster"] for row in rows]


def exact_rules(records: Sequence[Record]) -> list[int]:
    """A label for each record, by DOI, PMID, and title with year and first author, applied transitively."""
    parents = list(range(len(records)))

    def root(index: int) -> int:
        while parents[index] != index:
            parents[index] = parents[parents[index]]
            index = parents[index]
        return index

    seen: dict[tuple[str, ...], int] = {}
    for index, record in enumerate(records):
        title, author = normal_title(record.title), "".join(surnames(record.authors)[:1])
        doi = (bare_doi(record.doi) or "").lower()
        for key in (("doi", doi), ("pmid", record.pmid), (title if len(title) >= 20 else "", record.year, author)):
            if all(key):
                parents[root(index)] = root(seen.setdefault(key, index))
    return [root(index) for index in range(len(records))]


def score(true: Sequence[Hashable], predicted: Sequence[Hashable]) -> tuple[int, int]:
    """Records removed in favour of the same paper, and in favour of a different one."""
    groups = len(set(zip(true, predicted, strict=True)))
    return len(true) - groups, groups - len(set(predicted))


def measure(records: list[Record], true: list[str]) -> list[float]:
    """One row under `HEADINGS`."""
    start = time.process_time()
    found = find_duplicates(records)
    middle = time.process_time()
    exact = exact_rules(records)
    end = time.process_time()
    kept = {member: cluster.kept for cluster in found.clusters for member in cluster.members}
    ours = score(true, [kept.get(index, index) for index in range(len(records))])
    duplicates = len(true) - len(set(true))
    return [len(records), duplicates, *ours, len(found.doubts), middle - start, *score(true, exact), end - middle]


def measure_peer(environment: Path, records: list[Record], true: list[str]) -> list[float]:
    """Found, false and CPU seconds, in one process and with its start-up."""
    with tempfile.TemporaryDirectory() as scratch:
        given, result = Path(scratch, "records.json"), Path(scratch, "groups.json")
        given.write_text(json.dumps(list(map(asdict, records))), "utf-8")
        cost = measured(environment.absolute() / "bin" / "python", "-c", _PEER, given, result)
        kept = {int(member): int(group[0]) for group in json.loads(result.read_bytes()) for member in group}
    return [*score(true, [kept.get(index, index) for index in range(len(records))]), cost.cpu_seconds]


def disguised(records: list[Record], seed: int) -> list[Record]:
    """The same pattern of duplicates among other titles, authors and identifiers."""
    letters = "".join(random.Random(seed).sample(string.ascii_lowercase, 26))
    cipher = str.maketrans(string.ascii_letters, letters + letters.upper())
    return [
        replace(
            record,
            title=record.title.translate(cipher),
            authors=" and ".join(part.translate(cipher) for part in str(record.authors).split(" and ")),
            doi=record.doi and f"{record.doi}-{seed}",
            pmid=record.pmid and f"{record.pmid}{seed}",
        )
        for record in records
    ]


def print_growth(pool: list[Record]) -> None:
    sample = pool[:10_000]
    seconds = []
    for copies in (1, 10):
        records = [record for seed in range(copies) for record in disguised(sample, seed)]
        start = time.process_time()
        find_duplicates(records)
        seconds.append(time.process_time() - start)
        print(f"{len(records):,} records: {seconds[-1]:.1f} s")
    print(f"growth: {seconds[1] / seconds[0]:.1f} x")


def print_row(name: str, cells: Sequence[float | str]) -> None:
    texts = (f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(
        name.ljust(20),
        *(text.rjust(len(heading) + 1) for text, heading in zip(texts, HEADINGS + PEER_HEADINGS, strict=False)),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0, help="of the shuffle")
    parser.add_argument("--sparse", action="store_true", help="withhold journal, volume, issue and pages")
    parser.add_argument("--no-growth", action="store_true", help="skip the run on ten times the records")
    parser.add_argument("--peer", type=Path, metavar="ENVIRONMENT")
    arguments = parser.parse_args()
    if not (paths := sorted(arguments.folder.glob("*.jsonl.gz"))):
        parser.error(f"no *.jsonl.gz file in {arguments.folder}")
    print_row("set", HEADINGS + PEER_HEADINGS * bool(arguments.peer))
    rows, pool = [], []
    for path in paths:
        records, true = load(path, FIELDS if arguments.sparse else FIELDS + SOURCE_FIELDS, arguments.seed)
        rows.append(measure(records, true) + (measure_peer(arguments.peer, records, true) if arguments.peer else []))
        pool += records
        print_row(path.name.removesuffix(".jsonl.gz"), rows[-1])
    print_row("all", [sum(column) for column in zip(*rows, strict=True)])
    if not arguments.no_growth:
        print_growth(pool)


if __name__ == "__main__":
    main()
