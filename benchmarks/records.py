"""The time of each step from an export to the screening queue, through the real programs, at two sizes.

    python benchmarks/records.py FOLDER [--records 10000 100000]

FOLDER holds the sets of benchmarks/dedup.py. Their records are enciphered into as many as are needed, and each is given
an abstract of 1,500 characters.
"""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from dedup import FIELDS, SOURCE_FIELDS, disguised, load
from running import measured, served

from citeproof.rules.dedup import Record

_TAGS = {"TI": "title", "PY": "year", "JO": "journal", "VL": "volume", "IS": "issue", "SP": "pages", "DO": "doi"}


def write_ris(records: Sequence[Record], path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        for record in records:
            fields = [("TY", "JOUR"), *((tag, getattr(record, name)) for tag, name in _TAGS.items())]
            fields += [("AU", author) for author in str(record.authors).split(" and ")]
            fields += [("PM", record.pmid), ("AB", (f"{record.title} and so on. " * 150)[:1500]), ("ER", "")]
            file.writelines(f"{tag}  - {' '.join(value.split())}\n" for tag, value in fields)


def steps(export: Path) -> dict[str, float]:
    seconds: dict[str, float] = {}
    with served(sys.executable, "-m", "citeproof.server") as call:
        review = {"review_id": call("review_create", {"title": "Scale", "question": "How long?"})[0]["review_id"]}

        def tool(name: str, **arguments: object) -> dict[str, Any]:
            result, seconds[name] = call(name, review | arguments)
            assert result["ok"], result
            return result

        def command(name: str, *arguments: str | Path) -> None:
            started = time.monotonic()
            measured(sys.executable, "-m", "citeproof", name, review["review_id"], *arguments)
            seconds[f"citeproof {name}"] = time.monotonic() - started

        command("import", export, "--source", "Benchmark")
        first, second = tool("dedup_papers")["possible_duplicates"][0]["ids"]
        tool("dedup_decide", record_a=first, record_b=second, decision="merge")
        waiting = tool("screening_next", limit=100)["records"]
        vote = {"stage": "title_abstract", "decision": "include"}
        tool("screening_record_many", decisions=[vote | {"paper_ref": record["paper_ref"]} for record in waiting])
        tool("prisma_status")
        tool("review_status")
        command("export", "--records", "all", "--output", export.with_name("all.ris"))
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--records", type=int, nargs=2, default=[10_000, 100_000])
    arguments = parser.parse_args()
    sets = sorted(arguments.folder.glob("*.jsonl.gz"))
    pool = [record for path in sets for record in load(path, FIELDS + SOURCE_FIELDS, 0)[0]][:10_000]
    if not pool:
        parser.error(f"no *.jsonl.gz file in {arguments.folder}")
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["CITEPROOF_MCP_HOME"], export = scratch, Path(scratch, "export.ris")
        for count in arguments.records:
            write_ris(
                [record for seed in range(count // len(pool) + 1) for record in disguised(pool, seed)][:count], export
            )
            results.append(steps(export))
    print(f"{'Seconds for':<24}", *(f"{count:>8}" for count in arguments.records), "  growth")
    for name, small in results[0].items():
        print(f"{name:<24} {small:8.2f} {results[1][name]:8.2f} {results[1][name] / small:6.1f} x")


if __name__ == "__main__":
    main()
