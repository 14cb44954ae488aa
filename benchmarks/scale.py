"""Build libraries of invented papers, and measure conversion, upkeep and search, beside `zotero-fulltext-mcp` 0.14.

    python benchmarks/scale.py FOLDER [--papers 1000 10000] [--peer ENVIRONMENT]

FOLDER holds real PDFs, whose sentences the invented papers are made of. ENVIRONMENT is a virtual environment with
`zotero-fulltext-mcp[mcp]==0.14.*` in it. 10,000 papers need about 5 GB of disk with the peer, and half an hour.
"""

import argparse
import json
import random
import statistics
import tempfile
from pathlib import Path
from typing import Any

from invented import Inventor, as_pdf, word
from peer import Peer
from running import COMMAND, SERVER, converted, measured, new_library, served

from zotero_fulltext.index.generation import current_generation
from zotero_fulltext.index.pointer import generation_path
from zotero_fulltext.sample.database import SampleLibrary

_COMMON = """
    study patients results data analysis treatment effect risk group significant model time used health higher reported
    compared studies associated based number total different included levels using table age factors however
""".split()  # noqa: SIM905
_COMMONEST = "the, of, and, in, to, a, with, for, was, were, the of and, in the, of a, to the, and in to".split(", ")  # noqa: SIM905
_PHRASES = """
    of the, in the, in this study, confidence interval, the results of the, was associated with, p 0.05, as well as,
    on the other hand, significant difference, control group, the number of, compared with, one of the, at least,
    there was no, the present study, risk factors, in addition, et al
""".split(",")  # noqa: SIM905
_QUESTIONS = [
    "What was the effect of treatment on the risk of death in older patients?",
    "How were the participants recruited and randomised?",
    "Which statistical methods were used to analyse the data?",
    "Does the intervention improve quality of life compared with usual care?",
    "What are the main limitations of the study?",
    "Is anxiety associated with age, sex or education?",
    "How many adverse events were reported in the control group?",
    "Which outcomes were measured at baseline and at follow-up?",
]
_AS_ADVISED = {"search_mode": "question", "passages": 3, "detail": "brief", "limit": 5}
_FIRST_SIMILAR = {"similar_to": "P0000000"}


def workloads() -> dict[str, list[dict[str, Any]]]:
    """No search is repeated. The peer has the first six kinds."""
    draw = random.Random(0)

    def common(count: int) -> list[str]:
        return list(dict.fromkeys(" ".join(draw.sample(_COMMON, count)) for _ in range(100)))[:20]

    kinds: dict[str, tuple[list[str], dict[str, Any]]] = {
        "A rare word": ([word(draw.randrange(5000, 50_000)) for _ in range(20)], {}),
        "A common word": (common(1), {}),
        "The commonest words": (_COMMONEST, {}),
        "Three common words": (common(3), {}),
        "Any of five common words": (common(5), {"search_mode": "any_terms"}),
        "A common phrase": (_PHRASES, {"search_mode": "phrase"}),
        "Three common words, stemmed": (common(3), {"stemming": True}),
        "Two common words in a section, by year": (common(2), {"section": "methods", "year_from": 2010}),
        "Two common words, at offset 100": (common(2), {"offset": 100}),
        "Two common words in a short section": (common(2), {"section": "introduction"}),
        # The invented papers have only the usual headings. These words find two of them as they would any other.
        "Two common words under a custom heading": (common(2), {"section": "discussed"}),
        "Two common words under a short one": (common(2), {"section": "abstracts"}),
        "Two common words in the abstract": (common(2), {"section": "abstract"}),
        "A question": (_QUESTIONS, {"search_mode": "question"}),
        "A question, as the instructions advise": (_QUESTIONS, _AS_ADVISED),
        "A question, five passages a hit": (_QUESTIONS, {"search_mode": "question", "passages": 5}),
        "A question in the default mode": (_QUESTIONS, {}),
        "A question that the default mode misses": ([f"{question} Zzz" for question in _QUESTIONS], {}),
    }
    return {kind: [{"query": query, **more} for query in queries] for kind, (queries, more) in kinds.items()}


def add(library: SampleLibrary, inventor: Inventor, number: int) -> None:
    paper = inventor.paper(number)
    fields = {"title": paper.title, "date": f"{paper.year}-00-00", "DOI": paper.doi, "abstractNote": paper.blocks[3]}
    library.add(paper.key, as_pdf(paper.blocks), fields, paper.authors)


def show(name: str, ours: float, unit: str, peers: float | None = None) -> None:
    beside = f"{peers:10.2f} {unit:<7}{peers / ours:6.1f} x" if peers else ""
    print(f"  {name:<42}{ours:10.2f} {unit:<7}{beside}", flush=True)


def upkeep(inventor: Inventor, count: int, folder: Path, peer: Peer | None) -> None:
    (library, config), root = new_library(folder), folder / "output"
    for number in range(count):
        add(library, inventor, number)
    convert = [*COMMAND, "convert-new", "--json", "--config", str(config)]
    first = measured(*convert, until=root / "index" / "current.json")
    show("First run, CPU time for each paper", 1000 * first.cpu_seconds / count, "ms")
    show("First run, memory", first.peak_bytes / 1e6, "MB")
    show("First run, until search works", first.seconds_until or 0, "s")
    unchanged, one_new = [], []
    for number in range(count, count + 3):
        unchanged.append(measured(*convert))
        add(library, inventor, number)
        one_new.append(measured(*convert))
    reports = [json.loads(cost.stdout) for cost in (first, *unchanged, *one_new)]
    assert [(r["converted"], r["published"]) for r in reports] == [(count, True), *[(0, False)] * 3, *[(1, True)] * 3]
    peers = peer.index(root).cpu_seconds if peer else None
    show("Nothing new, CPU time", statistics.median(cost.cpu_seconds for cost in unchanged), "s")
    show("One new paper, CPU time", statistics.median(cost.cpu_seconds for cost in one_new), "s", peers)
    with current_generation(root) as generation:
        size = generation_path(root, generation.id).stat().st_size
    text = sum(file.stat().st_size for file in (root / "text").rglob("*.md"))
    show("Text for each paper", text / count / 1000, "KB")
    show("Index size", size / text, "x text", peer.index_bytes() / text if peer else None)


def p95(server: list[str | Path], searches: list[dict[str, Any]], rounds: int) -> float:
    """In CPU milliseconds. Each round has a new server that has made one other search, so no result is remembered."""
    seconds = []
    for _ in range(rounds):
        with served(*server, cpu_time=True) as call:
            call("search_fulltext", searches[0] | {"query": word(1)} if "query" in searches[0] else _FIRST_SIMILAR)
            seconds += [call("search_fulltext", arguments)[1] for arguments in searches]
    return 1000 * statistics.quantiles(seconds, n=20, method="inclusive")[-1]


def searching(config: Path, peer: Peer | None) -> None:
    for number, (kind, searches) in enumerate(workloads().items()):
        peers = p95(peer.server, searches[:5], 1) if peer and number < 6 else None
        show(f"p95: {kind}", p95([*SERVER, "--config", config], searches, 3), "ms", peers)


def by_meaning(folder: Path, count: int) -> None:
    """Set up search by meaning in a library that `upkeep` has left, and measure it."""
    config = folder / "config.json"
    convert = [*COMMAND, "convert-new", "--config", str(config)]
    show("Vectors, CPU time for each item", 1000 * measured(*convert, "--meaning").cpu_seconds / count, "ms")
    server: list[str | Path] = [*SERVER, "--config", config]
    questions = [{"query": question, "search_mode": "meaning"} for question in _QUESTIONS]
    show("p95: A question, by meaning", p95(server, questions, 3), "ms")
    show("p95: Similar papers", p95(server, [{"similar_to": f"P{number:07}"} for number in range(1, 21)], 3), "ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--papers", type=int, nargs="+", default=[1000, 10_000])
    parser.add_argument("--peer", type=Path, metavar="ENVIRONMENT")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the libraries")
    parser.add_argument("--meaning", action="store_true", help="also measure search by meaning")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        inventor = Inventor(converted(sorted(arguments.folder.glob("*.pdf")), Path(scratch, "real")))
        for count in arguments.papers:
            print(f"{f'{count} papers':<44}{'CiteProof':>10}{'The peer' * bool(arguments.peer):>18}", flush=True)
            folder = Path(arguments.keep or scratch, str(count)).absolute()
            peer = arguments.peer and Peer(arguments.peer, folder / "peer")
            upkeep(inventor, count, folder, peer)
            searching(folder / "config.json", peer)
            if arguments.meaning:
                by_meaning(folder, count)


if __name__ == "__main__":
    main()
