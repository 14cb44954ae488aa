"""How each review tool's time grows with the review, which two reviewers have screened in full.

    python benchmarks/growth.py [--records 5000 50000] [--keep FOLDER]

One record in twenty is a duplicate, one in ten reaches full text, and one in a hundred is included with a finding.
"""

import argparse
import os
import random
import string
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from running import served

Row = dict[str, Any]
QUOTE = "The risk ratio was 0.5 in the end."
PROOF = {"quote": QUOTE, "source_text": QUOTE}
_BATCH, _ROUNDS = 500, 3


def export(count: int) -> str:
    chance, records = random.Random(1), list[str]()
    words = ["".join(chance.choices(string.ascii_lowercase, k=7)) for _ in range(20_000)]
    for n in range(1, count + 1):
        title, author = " ".join(chance.sample(words, 8)), chance.choice(words).title()
        own = f"TY  - JOUR\nTI  - {title}\nAU  - {author}, A.\nPY  - {2000 + n % 25}\nDO  - 10.5555/{n}\nER  -\n"
        records.append(own if n % 20 else records[-1])
    return "".join(records)


def filling(count: int) -> Iterator[tuple[str, Row]]:
    """The calls that make the review."""
    yield "records_import", {"source": "Invented", "text": export(count), "query": "tea", "date_run": "2020-01-01"}
    yield "dedup_papers", {}
    numbers = [n for n in range(1, count + 1) if n % 20]
    for reviewer, doubts in (("primary", 0), ("second", 7)):
        for stage, step, papers in (
            ("title_abstract", 10, numbers),
            ("full_text", 100, [n for n in numbers if n % 10 == 1]),
        ):
            common = {"stage": stage, "reviewer": reviewer, "reason": "Criterion"}
            votes = [
                common
                | {
                    "paper_ref": f"10.5555/{n}",
                    "decision": "include" if n % step == 1 or n % 50 == doubts > 0 else "exclude",
                }
                for n in papers
            ]
            yield from (
                ("screening_record_many", {"decisions": votes[i : i + _BATCH]}) for i in range(0, len(votes), _BATCH)
            )
    for ref in (f"10.5555/{n}" for n in numbers if n % 100 == 1):
        yield from (
            (tool, writes(0)[tool] | {"paper_ref": ref}) for tool in ("evidence_record", "rob_record", "claim_record")
        )


def writes(i: int) -> dict[str, Row]:
    """A single write of each kind, which differs from round to round."""
    paper, vote = {"paper_ref": "10.5555/1"}, {"stage": "title_abstract", "decision": "include", "reviewer": "second"}
    return {
        "protocol_record": {"population": f"Gnomes {i}"},
        "prisma_record_search": {
            "source": "A website",
            "query": "tea",
            "date_run": "2020-01-01",
            "hits": i,
            "source_kind": "other",
        },
        "screening_record": vote | {"paper_ref": f"10.5555/{2 + i}"},
        "screening_record_many": {"decisions": [vote | {"paper_ref": f"10.5555/{12 + i}"}]},
        "study_link": {"paper_refs": ["10.5555/1", f"10.5555/{101 + 100 * (i % 2)}"], "study": f"Study {i}"},
        "evidence_record": paper | PROOF | {"outcome": f"Sleep {i}", "study_design": "Trial"},
        "rob_record": paper | PROOF | {"tool": "rob2", "domain": f"D{1 + i}", "judgement": "low"},
        "claim_record": paper | PROOF | {"claim_text": f"Claim {i}", "label": "supported", "reason": "It says so."},
        "record_retract": {"kind": "screening", "id": 30 + i, "reason": "Mistaken"},
        "dedup_decide": {"record_a": "41", "record_b": "42", "decision": ("merge", "split")[i % 2]},
        "prisma_record_dedup": {"duplicates_removed": 5 + i, "method": "By hand"},
    }


READS: dict[str, Row] = {
    **{
        name: {}
        for name in ("dedup_papers", "screening_next", "screening_list", "prisma_status", "prisma_flow_diagram")
    },
    "screening_next, full text": {"stage": "full_text", "reviewer": "third"},
    "screening_next, conflicts": {"conflicts": True},
    "screening_agreement": {"stage": "title_abstract", "reviewer_a": "primary", "reviewer_b": "second"},
    "prisma_checklist": {"report_text": "We screened 10 records."},
    **{name: {} for name in ("evidence_table", "rob_summary", "claim_report", "review_status", "review_history")},
    **{name: {} for name in ("review_verify", "export_bundle")},
}


def measure(count: int) -> dict[str, float]:
    with served(sys.executable, "-m", "citeproof.server") as call:
        known = call("review_list", {})[0]["reviews"]
        review = next((one for one in known if one["title"] == str(count)), None)
        review_id = (review or call("review_create", {"title": str(count), "question": "How long?"})[0])["review_id"]

        def seconds(name: str, arguments: Row) -> float:
            result, taken = call(name.partition(",")[0], {"review_id": review_id} | arguments)
            assert result["ok"] or result["code"] == "already_retracted", result
            return taken

        for tool, arguments in () if review else filling(count):
            seconds(tool, arguments)
        rounds = [
            {name: seconds(name, given) for name, given in (writes(i + 1) | READS).items()} for i in range(_ROUNDS)
        ]
    return {name: min(one[name] for one in rounds) for name in rounds[0]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--records", type=int, nargs=2, default=[5000, 50_000])
    parser.add_argument("--keep", type=Path, help="Keep the reviews in this folder, and use those that are there.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["CITEPROOF_MCP_HOME"] = str(arguments.keep or scratch)
        small, large = map(measure, arguments.records)
    print(f"{'Milliseconds for':<28}", *(f"{count:>8}" for count in arguments.records), "  growth")
    for name in small:
        print(f"{name:<28} {small[name] * 1000:8.0f} {large[name] * 1000:8.0f} {large[name] / small[name]:6.1f} x")


if __name__ == "__main__":
    main()
