"""How many mistakes in an extracted result `evidence_record` flags, and how many right entries.

    python benchmarks/results.py FOLDER... --case-maker SCRIPT [--labels FILE] [--quote-cases FILE...] [--list]

Each FOLDER holds papers as NAME.pdf, with the publisher's JATS XML as NAME.xml. They are converted into a library.

`SCRIPT --papers FOLDER` prints a JSON list of {slug, kind, call}. The kinds counts, means and effect are right entries.
The labels are results that people extracted, as a list of {slug, outcome, intervention, comparator, type, numbers,
complete}. Those of other papers are passed over. Quote cases are a list of {why, quote, source, entered}, each with
`clean` or `passes`. It needs Linux or macOS.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from labelled_results import Json, call_for, quotes_for_sizes
from running import converted

from citeproof import Reviews, UserError

RIGHT_KINDS = ("counts", "means", "effect")
SHOWN_CHARACTERS = 160


class Recorder:
    """Records results of the converted papers, each in a review of its own so that no row bears on another."""

    def __init__(self, pdfs: list[Path], folder: Path) -> None:
        self.texts = dict(zip((pdf.stem for pdf in pdfs), converted(pdfs, folder), strict=True))
        self.reviews = Reviews(folder / "reviews", folder / "config.json")
        self.seconds: list[float] = []

    def record(self, title: str, call: Json) -> Mapping[str, Any]:
        """Return the reply. A refusal is answered as a flag."""
        review = self.reviews.create(f"Case {len(self.seconds)}", "Is it flagged?")
        started = time.perf_counter()
        try:
            return review.evidence_record(paper_ref=f"title:{title}|nd", **call)
        except UserError as error:
            return {"flags": [{"code": "refused", "message": str(error)}], "quote_verified": None, "numbers": []}
        finally:
            self.seconds.append(time.perf_counter() - started)


def flags_of(reply: Mapping[str, Any]) -> list[str]:
    return [f"{flag['code']}: {flag['message']}" for flag in reply["flags"] if flag["code"] != "supplied_source"]


def share(part: int, whole: int) -> str:
    return f"{part:>4} of {whole:<4} {part / max(whole, 1):6.1%}"


def show_case(name: str, call: Json, flags: list[str]) -> None:
    print(f"  - {name}: {call['outcome'][:60]}: {call['quote'][:SHOWN_CHARACTERS]!r}")
    for flag in flags:
        print(f"      {flag[: 2 * SHOWN_CHARACTERS]}")


def made_cases(script: Path, folders: list[Path]) -> list[Json]:
    cases = []
    for folder in folders:
        made = subprocess.run([sys.executable, script, "--papers", folder], check=True, capture_output=True)
        cases += json.loads(made.stdout)
    return cases


def score_cases(recorder: Recorder, cases: list[Json], is_listed: bool) -> None:
    """Print the share that is flagged, by kind. A case whose quote fails is flagged, whether right or wrong."""
    total = Counter(case["kind"] for case in cases)
    flagged: Counter[str] = Counter()
    failed_quotes = {}
    for case in cases:
        reply = recorder.record(case["slug"], case["call"])
        flags = flags_of(reply)
        flagged[case["kind"]] += bool(flags)
        if reply["quote_verified"] is False:
            failed_quotes[case["slug"], case["call"]["quote"]] = reply["first_difference"] or reply["quote_note"]
        elif is_listed and bool(flags) == (case["kind"] in RIGHT_KINDS):
            show_case(f"{case['slug']}, {case['kind']}", case["call"], flags)

    mistakes = sorted(kind for kind in total if kind not in RIGHT_KINDS)
    for title, kinds in (("Mistakes flagged", mistakes), ("Right entries flagged", RIGHT_KINDS)):
        print(f"{title:<24}{share(sum(flagged[kind] for kind in kinds), sum(total[kind] for kind in kinds))}")
        for kind in kinds:
            print(f"  {kind:<22}{share(flagged[kind], total[kind])}")
    print(f"Quotes that fail: {len(failed_quotes)}")
    for (slug, _), reason in failed_quotes.items():
        print(f"  {slug}: {reason[:SHOWN_CHARACTERS]}")


def score_labels(recorder: Recorder, labels: list[Json], is_listed: bool) -> None:
    """Print how many complete results can be recorded, how many are clean, and how many swaps are flagged."""
    complete = [label for label in labels if label["slug"] in recorder.texts and label["complete"]]
    counts: Counter[str] = Counter()
    for label in complete:
        text = recorder.texts[label["slug"]]
        call = call_for(label, text)
        if call is None:
            continue
        counts["found"] += 1
        reply = recorder.record(label["slug"], call)
        if any(number["status"] == "missing" for number in reply["numbers"]):
            call["extra_quotes"] = quotes_for_sizes(call, text)
            reply = recorder.record(label["slug"], call)
        flags = flags_of(reply)
        counts["recorded"] += bool(reply["quote_verified"])
        counts["clean"] += not flags
        if flags and is_listed:
            show_case(label["slug"], call, flags)
        if not flags and (swapped := with_arms_swapped(call)):
            counts["swapped"] += 1
            is_flagged = bool(flags_of(recorder.record(label["slug"], swapped)))
            counts["swapped and flagged"] += is_flagged
            if is_listed and not is_flagged:
                show_case(f"{label['slug']}, swapped", call, [])
    print(f"{'Labels found in the text':<24}{share(counts['found'], len(complete))}")
    print(f"  {'recorded':<22}{share(counts['recorded'], counts['found'])}")
    print(f"  {'clean':<22}{share(counts['clean'], counts['recorded'])}")
    print(f"  {'flagged when swapped':<22}{share(counts['swapped and flagged'], counts['swapped'])}")


def with_arms_swapped(call: Json) -> Json | None:
    """Return the call with each arm's numbers under the other's name, or None if that changes nothing."""
    first, second = call["arms"]
    arms = [
        numbers | {key: named[key] for key in ("name", "role")} for numbers, named in ((second, first), (first, second))
    ]
    return None if arms == call["arms"] else call | {"arms": arms}


def score_quote_cases(recorder: Recorder, file: Path) -> None:
    """Print how many cases are answered as labelled, and list the others."""
    cases = json.loads(file.read_text("utf-8"))
    wrong = []
    for case in cases:
        call = {"outcome": "Outcome", "study_design": "study", "quote": case["quote"], **case.get("entered", {})}
        reply = recorder.record(
            "A paper that is not in the library", call | {"source_text": case.get("source", case["quote"])}
        )
        if "clean" in case:
            is_right = case["clean"] == (not flags_of(reply))
        else:
            is_right = case["passes"] == (bool(reply["quote_verified"]) and not reply["numbers_not_in_quote"])
        if not is_right:
            wrong.append(case["why"])
    print(f"{file.name:<24}{share(len(cases) - len(wrong), len(cases))}")
    for why in wrong:
        print(f"  - {why}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--case-maker", type=Path)
    parser.add_argument("--labels", type=Path)
    parser.add_argument("--quote-cases", type=Path, nargs="+", default=[])
    parser.add_argument("--list", action="store_true", help="show each case that is answered wrongly")
    arguments = parser.parse_args()

    pdfs = sorted(pdf for folder in arguments.folders for pdf in folder.glob("*.pdf"))
    with tempfile.TemporaryDirectory() as folder:
        recorder = Recorder(pdfs, Path(folder))
        if arguments.case_maker:
            score_cases(recorder, made_cases(arguments.case_maker, arguments.folders), arguments.list)
        if arguments.labels:
            score_labels(recorder, json.loads(arguments.labels.read_text("utf-8")), arguments.list)
        if seconds := recorder.seconds:
            print(f"A call takes {statistics.median(seconds):.3f} s at the median, and {max(seconds):.3f} s at most.")
        for file in arguments.quote_cases:
            score_quote_cases(recorder, file)


if __name__ == "__main__":
    main()
