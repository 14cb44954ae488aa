"""How soon the order `likely` finds the includes, and how fast the queue of a large review is.

    python benchmarks/screening.py FOLDER [--protocols FILE] [--no-priors]
    python benchmarks/screening.py FOLDER --records 50000

FOLDER has labelled sets as NAME.jsonl.gz, one {title, abstract, included} a line, and ASReview's runs in asreview.json.
FILE is a JSON object that gives, by each set's name, the arguments of protocol_record.
"""

import argparse
import gzip
import json
import math
import os
import random
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import mean, median
from typing import Any, NamedTuple

import psutil
from running import converted, served

from citeproof import Review, Reviews

Row = dict[str, Any]
_RECALL = 0.95
_BATCH = 10
_MOST_DECISIONS_A_CALL = 500
_ROUNDS = 9


class Run(NamedTuple):
    """The screening of one set. The time runs to its last include."""

    share_to_95: float
    cpu_seconds: float


def read_set(path: Path) -> list[Row]:
    """Return the records of a labelled set."""
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def as_ris(records: Sequence[Row]) -> str:
    """Return an export in which record n has the DOI 10.5555/n, counted from 1."""
    entries = []
    for number, record in enumerate(records, 1):
        title = " ".join(record["title"].split())
        abstract = " ".join((record["abstract"] or "").split())
        entries.append(f"TY  - JOUR\nTI  - {title}\nAB  - {abstract}\nDO  - 10.5555/{number}\nER  -\n")
    return "".join(entries)


def decisions(records: Sequence[Row], numbers: Sequence[int], stage: str = "title_abstract") -> list[Any]:
    """Return the decisions that the labels give on these records."""
    common = {"stage": stage, "reason": "The label"}
    verdicts = {number: "include" if records[number - 1]["included"] else "exclude" for number in numbers}
    return [common | {"paper_ref": f"record:{number}", "decision": verdict} for number, verdict in verdicts.items()]


def screen(records: Sequence[Row], prior_rows: Sequence[int], protocol: Row | None) -> Run:
    """Screen a set through a new server, until every include is found. The time is the server's, from the import on."""
    with served(sys.executable, "-m", "citeproof.server") as call:
        created, _ = call("review_create", {"title": "Benchmark", "question": "Which are eligible?"})
        review = {"review_id": created["review_id"]}
        if protocol:
            call("protocol_record", review | protocol)
        started = _server_cpu_seconds()
        call("records_import", review | {"source": "Labelled", "text": as_ris(records)})
        includes = sum(record["included"] for record in records)
        labels: list[int] = []
        batch = [row + 1 for row in prior_rows]
        while sum(labels) < includes:
            if not batch:
                page, _ = call("screening_next", review | {"order": "likely", "limit": _BATCH})
                batch = [record["record_id"] for record in page["records"]]
            call("screening_record_many", review | {"decisions": decisions(records, batch)})
            labels += [records[number - 1]["included"] for number in batch]
            batch = []
        seconds = _server_cpu_seconds() - started
    found_at = [screened for screened, label in enumerate(labels, 1) if label]
    return Run(found_at[math.ceil(_RECALL * includes) - 1] / len(records), seconds)


def _server_cpu_seconds() -> float:
    return sum(child.cpu_times().user + child.cpu_times().system for child in psutil.Process().children())


def compare(folder: Path, protocols: Row, *, with_priors: bool) -> None:
    """Print each of ASReview's runs beside ours from the same two records."""
    print(f"{'':<36}{'Screened at 95%':>16}{'ASReview':>10}{'CPU s':>8}{'ASReview':>10}")
    lines = []
    for peer in json.loads((folder / "asreview.json").read_text("utf-8")):
        if not with_priors and peer["seed"] > 1:
            continue
        records = read_set(folder / f"{peer['name']}.jsonl.gz")
        run = screen(records, peer["prior_rows"] if with_priors else [], protocols.get(peer["name"]))
        lines.append((run.share_to_95, peer["share_to_95"], run.cpu_seconds, peer["cpu_s"]))
        _print_line(peer["name"], *lines[-1])
    _print_line("Mean", *map(mean, zip(*lines, strict=True)))


def _print_line(name: str, share: float, peer_share: float, seconds: float, peer_seconds: float) -> None:
    print(f"{name:<36}{share:16.1%}{peer_share:10.1%}{seconds:8.1f}{peer_seconds:10.1f}", flush=True)


def large_set(folder: Path, count: int) -> list[Row]:
    """Make records of real length and vocabulary, each from the halves of two real ones with the same label."""
    real = [record for path in sorted(folder.glob("*.jsonl.gz")) for record in read_set(path)]
    by_label = {label: [record for record in real if record["included"] == label] for label in (0, 1)}
    chance = random.Random(1)
    records = []
    for number, one in enumerate(chance.choices(real, k=count)):
        first = (one["abstract"] or "").split()
        second = (chance.choice(by_label[one["included"]])["abstract"] or "").split()
        abstract = " ".join(first[: len(first) // 2] + second[len(second) // 2 :])
        records.append(one | {"title": f"{one['title']} {number}", "abstract": abstract})
    return records


def time_queue(review: Review, records: Sequence[Row], name: str, **arguments: Any) -> None:
    """Print the time of a first call, and of those that each follow ten new decisions."""
    milliseconds = []
    for _ in range(1 + _ROUNDS):
        started = time.process_time()
        page = review.screening_next(**arguments)
        milliseconds.append((time.process_time() - started) * 1000)
        numbers = [record["record_id"] or 0 for record in page["records"]]
        review.screening_record_many(decisions(records, numbers, page["stage"]))
    first, *later = milliseconds
    megabytes = psutil.Process().memory_info().rss / 1e6
    print(f"{name:<36}{first:8.0f}{median(later):8.0f}{max(later):8.0f}{megabytes:8.0f}", flush=True)


def time_large_review(folder: Path, count: int, scratch: Path) -> None:
    """Time the queue in both orders through the Python API, early and late in the screening."""
    records = large_set(folder, count)
    converted([], scratch)
    review = Reviews(config=scratch / "config.json").create("Benchmark", "Which trials are eligible?")
    export = scratch / "records.ris"
    export.write_text(as_ris(records), "utf-8")
    review.import_files([export], source="Invented")
    print(f"{'CPU milliseconds':<36}{'First':>8}{'Median':>8}{'Most':>8}{'MB':>8}")
    screened = 0
    for target in (0, count // 10, count * 9 // 10):
        for start in range(screened, target, _MOST_DECISIONS_A_CALL):
            numbers = range(start + 1, min(start + _MOST_DECISIONS_A_CALL, target) + 1)
            review.screening_record_many(decisions(records, numbers))
        screened = target
        for order in ("imported", "likely"):
            time_queue(review, records, f"{screened} screened, {order}", order=order)
    for order in ("imported", "likely"):
        time_queue(review, records, f"Full text, {order}", order=order, stage="full_text")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--protocols", type=Path)
    parser.add_argument("--no-priors", action="store_true", help="Begin without a known include and exclude.")
    parser.add_argument("--records", type=int, help="Time the queue of a review of this size instead.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"CITEPROOF_MCP_HOME": scratch, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        if arguments.records:
            time_large_review(arguments.folder, arguments.records, Path(scratch))
        else:
            protocols = json.loads(arguments.protocols.read_text("utf-8")) if arguments.protocols else {}
            compare(arguments.folder, protocols, with_priors=not arguments.no_priors)


if __name__ == "__main__":
    main()
