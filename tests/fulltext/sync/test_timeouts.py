"""One PDF never stalls a run."""

import json

import pymupdf
import pytest

from harness import command, convert, files_in, found, reasons, run, serving, sql
from zotero_fulltext.config import load_config
from zotero_fulltext.extract.typeset import typeset
from zotero_fulltext.sync.failed_attempts import FailedAttempts
from zotero_fulltext.sync.plan import Request
from zotero_fulltext.sync.run import convert_new

KEY = "SLOW2345"
PAGES = ["Before it came the marmalade.", "This page is endless.", "After it came the porridge."]


def with_endless_page(depth):
    """The second page draws a form that draws another ten times, and so on down."""
    with pymupdf.open(stream=typeset(PAGES)) as document:
        form = None
        for _ in range(depth + 1):
            inner, form = form, document.get_new_xref()
            resources = f"/Resources<</XObject<</F {inner} 0 R>>>>" if inner else ""
            document.update_object(form, f"<</Subtype/Form/BBox[0 0 9 9]{resources}>>")
            document.update_stream(form, b"/F Do " * 10 if inner else b"0 0 m 1 1 l S")
        page = document[1]
        kind, resources = document.xref_get_key(page.xref, "Resources")
        owner, path = (int(resources.split()[0]), "") if kind == "xref" else (page.xref, "Resources/")
        document.xref_set_key(owner, f"{path}XObject", f"<</F {form} 0 R>>")
        stream = page.get_contents()[-1]
        document.update_stream(stream, document.xref_stream(stream) + b" /F Do")
        return document.tobytes()


def test_an_endless_page_costs_that_page_and_is_not_waited_for_again(library):
    convert(library.config)
    library.add(KEY, with_endless_page(12), {"title": "Slow"})
    report = convert(library.config, "--timeout-seconds", "1")
    assert (reasons(report), report["indexed"]) == ({KEY: "damaged"}, 4)
    document = found(library, "marmalade porridge")[KEY].document
    assert (document.conversion.lost_pages, document.conversion.extraction_tool) == ([2], "pymupdf.get_text")
    assert {"pdf_damaged", "plain_text_fallback", "extraction_degraded"} <= set(document.warnings(0, 1))
    library.pdf(KEY).touch()
    assert convert(library.config)["converted"] == 0
    with serving("zotero-fulltext-mcp", "--config", library.config) as server:
        (candidate,) = server.call("list_timeout_candidates")["candidates"]
        assert not {"skip_timeout_extraction", "retry_timeout_extraction"} & server.tools().keys()
        facts = {"title": "Slow", "page_count": 3, "attempted_timeout_seconds": 1, "suggested_next_timeout_seconds": 4}
        states = {
            "fallback_outcome": "plain_text",
            "current_extraction_tool": "pymupdf.get_text",
            "occurrence_count": 1,
        }
        assert candidate.items() >= (facts | states).items()
        library.pdf(KEY).write_bytes(typeset(PAGES))
        convert(library.config)
        assert server.call("list_timeout_candidates")["candidates"] == []
        (resolved,) = server.call("list_timeout_candidates", status="resolved")["candidates"]
        assert (resolved["recorded_status"], resolved["resolved_via"]) == ("pending", "current_index")


@pytest.fixture
def timed_out(library):
    """A sound PDF whose first pass was given no time at all, as no command line would allow."""
    convert(library.config)
    library.add(KEY, with_endless_page(5), {"title": "Slow"})
    report = convert_new(load_config(library.config), Request(seconds=0.1))
    assert [problem.reason for problem in report.problems] == ["plain_text"]
    return library


def tool(library):
    return found(library, "marmalade")[KEY].document.conversion.extraction_tool


def retry_timeout(library, *flags):
    return run("zotero-fulltext", "retry-timeout", "--config", library.config, "--json", *flags)


def test_more_time_means_another_try_unless_the_pdf_is_skipped(timed_out):
    assert not convert(timed_out.config)["published"]
    index = files_in(timed_out.output / "index")
    skipped = json.loads(retry_timeout(timed_out, "--key", KEY, "--skip", "--reason", "A map").stdout)
    assert (skipped["previous_status"], skipped["new_status"]) == ("pending", "skipped")
    assert files_in(timed_out.output / "index") == index
    assert not convert(timed_out.config, "--timeout-seconds", "600")["published"]
    retried = json.loads(retry_timeout(timed_out, "--key", KEY.lower(), "--retry", "--timeout-seconds", "600").stdout)
    assert retried["new_status"] == "resolved"
    assert retried["extraction_tool"] == tool(timed_out) == "citeproof.fast"
    assert convert(timed_out.config)["problems"] == []


def test_a_run_with_more_time_tries_again(timed_out):
    assert convert(timed_out.config, "--timeout-seconds", "600")["problems"] == []
    assert tool(timed_out) == "citeproof.fast"


def test_a_retry_that_fails_keeps_the_text(library):
    convert(library.config)
    library.add(KEY, with_endless_page(12), {"title": "Slow"})
    convert(library.config, "--timeout-seconds", "1")
    done = retry_timeout(library, "--key", KEY, "--retry", "--multiplier", "2")
    assert (done.returncode, json.loads(done.stdout)["code"], tool(library)) == (2, "retry_failed", "pymupdf.get_text")
    attempt = FailedAttempts(library.output).timeouts()[KEY]
    assert (attempt.seconds, attempt.occurrences, attempt.fallback) == (2, 2, "plain_text")


def test_mistakes_at_the_command_line(timed_out):
    for flags, code in (
        (("--key", KEY), "invalid_input"),
        (("--key", "DEMA2345", "--skip"), "timeout_candidate_not_found"),
        (("--key", KEY, "--retry", "--multiplier", "2", "--timeout-seconds", "9"), "invalid_multiplier"),
    ):
        assert json.loads(retry_timeout(timed_out, *flags).stdout)["code"] == code


def test_the_opt_in_tools(timed_out):
    with serving("zotero-fulltext-mcp", "--config", timed_out.config, "--enable-retry-timeout") as server:
        retry = {"attachment_key": KEY, "confirm": "retry_timeout", "timeout_seconds": 600}
        for wrong, code in (
            ({"confirm": "yes"}, "confirmation_required"),
            ({"confirm": None}, "confirmation_required"),
            ({"timeout_seconds": 0}, "invalid_timeout_seconds"),
            ({"attachment_key": "DEMA2345"}, "timeout_candidate_not_found"),
        ):
            assert server.error("retry_timeout_extraction", **retry | wrong).startswith(code)
        skip = {"attachment_key": KEY, "confirm": "skip_timeout"}
        assert server.error("skip_timeout_extraction", **skip, reason=" ").startswith("invalid_reason")
        assert server.call("skip_timeout_extraction", **skip, reason="A map")["new_status"] == "skipped"
        result = server.call("retry_timeout_extraction", **retry)
        assert (result["previous_status"], result["provenance"]["extraction_tool"]) == ("skipped", "citeproof.fast")
        assert server.error("retry_timeout_extraction", **retry).startswith("timeout_retry_rate_limited")
        assert server.call("list_timeout_candidates", status="all")["candidates"][0]["resolved_via"] == "retry"
        assert len(server.call("search_fulltext", query="moonberry")["results"]) >= 1


def test_a_newer_record_of_failed_attempts_is_refused_untouched(library):
    convert(library.config)
    (library.output / "setbacks.json").write_text('{"format_version": 99}')
    library.add(KEY, typeset(PAGES), {"title": "New"})
    done = run("zotero-fulltext", "convert-new", "--config", library.config)
    assert (done.returncode, "newer CiteProof" in done.stderr, found(library, "marmalade")) == (2, True, {})


def test_a_skip_outlasts_a_stay_in_the_trash(timed_out):
    command(timed_out, "retry-timeout", "--key", KEY, "--skip")
    timed_out.trash(KEY)
    convert(timed_out.config)
    sql(timed_out.database, "delete from deletedItems")
    convert(timed_out.config)
    assert (FailedAttempts(timed_out.output).timeouts()[KEY].status, tool(timed_out)) == ("skipped", "pymupdf.get_text")
