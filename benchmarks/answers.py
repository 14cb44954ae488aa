"""How often a hard question finds its paper and the passage that answers it, and how large the replies are.

    python benchmarks/answers.py FOLDER [--meaning [MODEL]]

FOLDER holds the papers that `questions.csv` names and any others, each as NAME.pdf, and a `papers.json` with the `slug`
(NAME), `title` and `authors` of each. The questions are model-labelled. Each has a lay wording, keywords in
the paper's terms, and as its key a few words of the answer. A passage is right if its chunk holds the key.
"""

import argparse
import csv
import json
import statistics
import tempfile
from itertools import compress
from pathlib import Path
from typing import Any

from running import COMMAND, SERVER, Call, measured, new_library, served
from scoring import plain, squeezed

from zotero_fulltext.config.settings import DEFAULT_MEANING_MODEL

Question = dict[str, str]
"""A row of `questions.csv`."""
Hit = dict[str, Any]
_QUESTIONS = Path(__file__).with_name("questions.csv")
_SEARCHES = {
    "As typed, default mode": ("question", "all_terms"),
    "As typed, question": ("question", "question"),
    "Keywords, default mode": ("keywords", "all_terms"),
    "Keywords, any_terms": ("keywords", "any_terms"),
    "Keywords, question": ("keywords", "question"),
}
_BY_MEANING = {"As typed, meaning": ("question", "meaning"), "Keywords, meaning": ("keywords", "meaning")}
_COLUMNS = ("No results", "Paper first", "Own passage", "First listed", "Among three")


def build(papers: Path, folder: Path) -> None:
    """Make a library of the papers. Their keys are `P0000000` and so on."""
    library, _ = new_library(folder)
    for number, paper in enumerate(json.loads((papers / "papers.json").read_bytes())):
        fields = {"title": paper["title"]}
        authors = [(author.get("given") or "", author["family"]) for author in paper.get("authors") or []]
        library.add(f"P{number:07}", (papers / f"{paper['slug']}.pdf").read_bytes(), fields, authors)


def make_vectors(config: Path, model: str) -> float:
    """Set up search by meaning, and return the CPU seconds that it took."""
    name_or_folder = str(Path(model).absolute()) if Path(model).is_dir() else model
    config.write_text(json.dumps(json.loads(config.read_bytes()) | {"meaning_model": name_or_folder}), "utf-8")
    return measured(*COMMAND, "convert-new", "--meaning", "--config", config).cpu_seconds


def holds_key(call: Call, hit: Hit, chunk_index: int, question: Question) -> bool:
    chunk, _ = call("get_fulltext_chunk", {"attachment_key": hit["attachment_key"], "chunk_index": chunk_index})
    return squeezed(plain(question["key"])) in squeezed(plain(chunk["text"]))


def judge(call: Call, question: Question, wording: str, mode: str) -> list[bool]:
    """Return a verdict for each of the columns. Where there are no results, `question_results` are judged."""
    reply, _ = call("search_fulltext", {"query": question[wording], "search_mode": mode, "limit": 1, "passages": 3})
    hits = reply["results"] or reply.get("question_results")
    if not hits or hits[0]["attachment_key"] != question["attachment_key"]:
        return [reply["no_results"], False, False, False, False]
    hit = hits[0]
    own = holds_key(call, hit, hit["source_locator"]["chunk_index"], question)
    listed = [holds_key(call, hit, passage["chunk_index"], question) for passage in hit["passages"]]
    return [reply["no_results"], True, own, any(listed[:1]), any(listed)]


def report_accuracy(call: Call, questions: list[Question], searches: dict[str, tuple[str, str]]) -> None:
    is_set_aside = [question["set"] == "set aside" for question in questions]
    print(f"{f'Of {len(questions)} (of {sum(is_set_aside)} set aside)':<26}", *(f"{name:>13}" for name in _COLUMNS))
    for name, (wording, mode) in searches.items():
        verdicts = [judge(call, question, wording, mode) for question in questions]
        cells = [f"{sum(column)} ({sum(compress(column, is_set_aside))})" for column in zip(*verdicts, strict=True)]
        print(f"{name:<26}", *(f"{cell:>13}" for cell in cells), flush=True)


def size(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False).encode("utf-8"))


def report_sizes(call: Call, questions: list[Question]) -> None:
    shares = []
    reply_sizes = []
    for question in questions:
        search = {"query": question["keywords"], "search_mode": "question", "limit": 5}
        full, _ = call("search_fulltext", search)
        brief, _ = call("search_fulltext", search | {"detail": "brief"})
        shares += [size(short) / size(long) for short, long in zip(brief["results"], full["results"], strict=True)]
        with_passages, _ = call("search_fulltext", search | {"detail": "brief", "passages": 3})
        reply_sizes.append(size(with_passages))
    print(f"A brief hit beside a full one: median {statistics.median(shares):.0%}, at most {max(shares):.0%}")
    median_size = statistics.median(reply_sizes)
    print(f"Five brief hits with three passages each: median {median_size:.0f} bytes, at most {max(reply_sizes)}")


def read_questions(papers: Path) -> list[Question]:
    """Return the questions, each with the attachment key that `build` gives its paper."""
    names = [paper["slug"] for paper in json.loads((papers / "papers.json").read_bytes())]
    with _QUESTIONS.open(encoding="utf-8", newline="") as file:
        return [row | {"attachment_key": f"P{names.index(row['paper']):07}"} for row in csv.DictReader(file)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the library, or that has it already")
    parser.add_argument("--meaning", nargs="?", const=DEFAULT_MEANING_MODEL, metavar="MODEL", help="a name or a folder")
    arguments = parser.parse_args()
    questions = read_questions(arguments.folder)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(arguments.keep or scratch).absolute()
        config = folder / "config.json"
        if not config.exists():
            build(arguments.folder, folder)
        measured(*COMMAND, "convert-new", "--config", config)
        if arguments.meaning:
            cpu_seconds = make_vectors(config, arguments.meaning)
            print(f"Making the vectors: {cpu_seconds:.1f} s of CPU time")
        with served(*SERVER, "--config", config) as call:
            report_accuracy(call, questions, _BY_MEANING if arguments.meaning else _SEARCHES)
            if not arguments.meaning:
                report_sizes(call, questions)


if __name__ == "__main__":
    main()
