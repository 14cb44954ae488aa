"""The audit bundle, and the commands that read a review."""

import json
import re

import pytest
from markdown_it import MarkdownIt

from harness import run

MARKUP = "<script>x</script> ![a](b) **c** | d\n```\n# e"
QUOTED = {"paper_ref": "pmid:1", "quote": "Sleep came sooner.", "source_text": "Unrepeatable. Sleep came sooner."}


@pytest.fixture
def filled(review):
    review.protocol_record(population="Adults", search_strategy=MARKUP, outcomes=[MARKUP])
    review.protocol_record(population=MARKUP, amendment_reason=MARKUP)
    review.search(1, MARKUP, query=MARKUP)
    review.prisma_record_dedup(duplicates_removed=0, method=MARKUP)
    review.include(1)
    review.screen([1], "full_text", "exclude", "<i>bo</i>", reason=MARKUP, title=MARKUP)
    review.study_link(paper_refs=["pmid:1"], study=MARKUP)
    review.evidence_record(**QUOTED, outcome=MARKUP, study_design=MARKUP, notes=MARKUP)
    review.rob_record(**QUOTED, tool="nos", domain="outcome", judgement=2, rationale=MARKUP, outcome=MARKUP)
    for text in ("Withdrawn", MARKUP):
        review.claim_record(
            **QUOTED | {"source_text": "Sleep came later."}, claim_text=text, label="partial", reason=MARKUP
        )
    review.record_retract(kind="claim", id=1, reason=MARKUP)
    return review


def command(review, *arguments, cwd=None):
    return run("citeproof", *arguments, env={"CITEPROOF_MCP_HOME": str(review.folder)}, cwd=cwd)


def test_the_bundle_holds_the_whole_record_and_no_source_text(filled):
    content = filled.export_bundle(format="json")["content"]
    bundle = json.loads(content)
    sizes = {"amendments": 1, "searches": 1, "screening": 3, "agreement": 1, "study_links": 1, "evidence": 1}
    sizes |= {"claims": 1, "source_changes": 1, "retracted_records": 1}
    assert {name: len(bundle[name]) for name in sizes} == sizes
    assert (bundle["format_version"], bundle["protocol"]["population"], bundle["prisma"]["complete"]) == (
        1,
        MARKUP,
        True,
    )
    assert bundle["risk_of_bias"]["judgements"][0]["source"]["kind"] == "supplied"
    assert bundle["history"]["head_hash"] == filled.review_history()["head_hash"]
    assert "Unrepeatable" not in content


def test_text_stays_text_in_the_markdown(filled):
    result = filled.export_bundle()
    page = MarkdownIt().enable("table").render(result["content"])
    assert not re.search("<script|<img|<i>|<strong>c|<h1>e", page)
    assert page.count("&lt;script&gt;x&lt;/script&gt; ![a](b) **c** | d") >= 18
    assert "quote NOT verified (supplied text only)" in page
    assert result["head_hash"] in page


@pytest.mark.parametrize("form", ["markdown", "json"])
def test_parts_join_up_exactly(filled, form):
    parts, offset = [], 0
    while offset is not None:
        parts.append(filled.export_bundle(format=form, max_chars=3000, offset=offset))
        offset = parts[-1]["next_offset"]
    whole = filled.export_bundle(format=form)
    assert "".join(part["content"] for part in parts) == whole["content"]
    assert [part["truncated"] for part in parts] == [True] * (len(parts) - 1) + [False]
    assert (parts[0]["chars"], parts[0]["total_chars"]) == (3000, whole["chars"])


def test_the_tool_says_what_it_leaves_out_and_the_command_leaves_out_nothing(review, tmp_path):
    for start in range(1, 5002, 500):
        review.screen(range(start, min(start + 500, 5002)), "title_abstract", "exclude")
    capped = review.export_bundle()
    assert (capped["truncated"], capped["omitted"]["screening"]) == (True, 1)
    assert "1 earlier decisions are left out" in capped["content"]
    done = command(review, "export", review.id, "--output", tmp_path / "new folder" / "all.json", "--json")
    assert json.loads(done.stdout)["head_hash"] == capped["head_hash"]
    assert len(json.loads((tmp_path / "new folder" / "all.json").read_text(encoding="utf-8"))["screening"]) == 5001


def test_the_commands_agree_with_the_tools(filled, tmp_path):
    assert filled.id in command(filled, "list").stdout
    assert filled.id in [row["review_id"] for row in json.loads(command(filled, "--json", "list").stdout)["reviews"]]
    assert json.loads(command(filled, "status", filled.id, "--json").stdout) == filled.review_status()
    shown = command(filled, "status", filled.id).stdout
    assert all(text in shown for text in ("1 studies in 1 reports", "not connected", "1 screening conflict"))
    bundle = filled.export_bundle()
    assert bundle["head_hash"] in command(filled, "export", filled.id, cwd=tmp_path).stdout
    assert (tmp_path / bundle["suggested_filename"]).read_text(encoding="utf-8") == bundle["content"]


def test_a_mistake_at_the_command_line_is_named_and_harms_nothing(review):
    before = review.file.read_bytes()
    for arguments, named in (
        (("status", "rev-00000000"), "citeproof list"),
        (("export", review.id, "--output", review.file), "--output"),
        (("export", review.id, "--output", review.file / "inside.md"), "--output"),
    ):
        done = command(review, *arguments)
        assert (done.returncode, named in done.stderr) == (2, True), done.stderr
    assert review.file.read_bytes() == before
