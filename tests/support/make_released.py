"""Store this version's public names, the files that it writes and its answers about them, for later versions.

python3 bootstrap.py python tests/support/make_released.py
"""

import json
import shutil
import tempfile
from pathlib import Path

import public_names
from citeproof import Reviews
from citeproof.cli.demo_review import CHARACTERISTICS, TEA, after_extraction, before_extraction
from citeproof_shared import __version__
from harness import ROOT, reviewing, run, serving, sync
from trials import binary
from whole_reviews import grade
from zotero_notes import AnnotatedLibrary

QUOTE = "(mean difference -12.4 minutes, 95% CI -18.2 to -6.6)"
SUPPLIED = "Trolls slept for 9.5 hours on average."
PARTS = "review history protocol amendments searches imports dedup_decisions screening study_links evidence claims"


def fill(review):
    records = [f"DO  - {TEA}", f"DO  - {TEA}", "TI  - Hats\nAU  - Müller, J.", "TI  - Caps"]
    text = "".join(f"TY  - JOUR\n{record}\nER  -\n" for record in records)
    review.records_import(source="PubMed", text=text, query="tea", date_run="2020-02-29")
    review.dedup_papers()
    review.dedup_decide(record_a=3, record_b=4, decision="split", reason="Other hats")
    for tool, arguments in before_extraction("tea") + after_extraction():
        getattr(review, tool)(**arguments)
    review.protocol_record(population="Gnomes", amendment_reason="Shorter")
    review.study_link(paper_refs=[TEA, "pmid:7"], study="Gnome trial")
    review.cite(TEA, QUOTE, effect_measure="md", effect_estimate=-12.4, ci_lower=-18.2, ci_upper=-6.6, ci_level=95)
    review.cite(TEA, QUOTE.replace("12", "17"), "Altered")
    review.cite("pmid:7", SUPPLIED, source_text=SUPPLIED)
    review.record_retract(kind="claim", id=1, reason="Mistaken")
    review.claim_record(paper_ref=TEA, claim_text="Tea cures all.", label="unsupported", reason="It does not say so.")


def pool_and_sign(review, config):
    """Add a row with arms, a characteristic, an analysis with its GRADE, and a person's sign-off."""
    review.screening_record(paper_ref="pmid:7", stage="full_text", decision="include")
    result = binary(5, 50, 10, 50)
    review.evidence_record(
        paper_ref="pmid:7", outcome="Waking", study_design="RCT", source_text=result["quote"], **result
    )
    review.study_record(paper_ref=TEA, characteristics=CHARACTERISTICS)
    analysis = review.synthesis_record(outcome="Waking", measure="rr")
    in_python = Reviews(review.folder, config).open(review.id)
    grade(in_python, analysis["synthesis_id"], imprecision="Few events")
    (row,) = in_python.rows_to_check(limit=1)["rows"]
    in_python.sign_off(row["kind"], row["id"], row["version"], "ana", "confirm", note="As printed")


def annotated_library(folder):
    library = AnnotatedLibrary(folder)
    library.open_notebook()
    library.add_item("BOOK2345", "book", title="A history of hats")
    library.add_note("NOTE2345", "BOOK2345", "<p>Lent to the owl.</p>")
    sync(library)
    return library


def main():
    target = ROOT / "tests" / "released" / __version__
    assert not Path(f"{target}.zip").exists(), "This version is stored already."
    public_names.write(Path(f"{target}-names.json"))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        library = annotated_library(folder / "library")
        with reviewing(library.config, folder) as review:
            fill(review)
            pool_and_sign(review, library.config)
            record = json.loads(review.export_bundle(format="json")["content"])
        with serving("zotero-fulltext-mcp", "--config", library.config) as server:
            locator = server.call("search_fulltext", query="thimble")["results"][0]["source_locator"]
            passage = {name: locator[name] for name in ("attachment_key", "chunk_index", "chunk_sha256")}
            chunk = server.call("get_fulltext_chunk", **passage)
            items = server.call("list_items", query="hats")
            notes = server.call("get_annotations", query="owl")
        calls = [
            {"tool": "search_fulltext", "arguments": {"query": "sleep onset"}, "result": {"total": 2, "notices": []}},
            {"tool": "get_fulltext_chunk", "arguments": passage, "result": chunk},
            {"tool": "list_items", "arguments": {"query": "hats"}, "result": items},
            {"tool": "get_annotations", "arguments": {"query": "owl"}, "result": notes},
        ]
        parts = {name: record[name] for name in (*PARTS.split(), "retracted_records", "characteristics")}
        parts["history"].pop("note")
        parts["risk_of_bias"] = {"judgements": record["risk_of_bias"]["judgements"]}
        analysis_fields = ("synthesis_id", "outcome", "measure", "model", "k")
        parts["syntheses"] = [{name: analysis[name] for name in analysis_fields} for analysis in record["syntheses"]]
        parts["summary_of_findings"] = [{"certainty": row["certainty"]} for row in record["summary_of_findings"]]
        answers = {"review_id": review.id, "record": parts, "calls": calls}
        (folder / "answers.json").write_text(json.dumps(answers), "ascii")
        (source := folder / "candidates.json").write_text('[{"doi": "10.5555/new"}]', "ascii")
        plan = folder / "plan.jsonl"
        run("zotero-fulltext", "zotero-write", "plan", "--input", source, "--output", plan, "--config", library.config)
        run("zotero-fulltext", "zotero-write", "approve", "--plan", plan, "--rows", "1")
        print(shutil.make_archive(target, "zip", folder))


if __name__ == "__main__":
    main()
