"""Listed passages, brief hits, unmatched words and the hits of a question, through the server."""

import json
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness import Library, Review, run, serving, sync
from zotero_fulltext.index.generation import current_generation
from zotero_fulltext.index.tokens import stream
from zotero_fulltext.search.query import Query
from zotero_fulltext.search.run import Search, search
from zotero_fulltext.search.snippets import brief_snippet
from zotero_fulltext.text.store import ConversionStore

SUBJECT = "Mountain goats were given lichen supplements in the winter, as mountain goats often are. " * 14
ANSWER = "Seven animals were withdrawn because of lameness."
KEYWORDS = {"query": "mountain goats lichen supplements winter withdrawn", "search_mode": "question"}


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    library = Library(tmp_path_factory.mktemp("answers") / "library")
    for number in range(5):
        library.add_paper(
            f"GOA{number}2345",
            "Lichen supplements for mountain goats in winter: " + "a very long subtitle, " * 6,
            f"## Abstract\n{SUBJECT}\n## Methods\n{SUBJECT}",
            f"## Results\n{ANSWER}\n" + "Nothing else befell the herd that year. " * 9 + f"\n## Discussion\n{SUBJECT}",
            DOI=f"10.5555/goats{number}",
            date=f"200{number}-00-00",
        )
    library.add_paper("SHEE2345", "Sheep", "The sheep ate heather on the hill.", date="2020-00-00")
    sync(library)
    return library


@pytest.fixture(scope="module")
def server(indexed):
    with serving("zotero-fulltext-mcp", "--config", indexed.config) as connection:
        yield connection


def test_passages_are_chosen_by_the_words_that_are_rare_in_the_paper(server):
    plain = server.call("search_fulltext", **KEYWORDS)
    listed = server.call("search_fulltext", **KEYWORDS, passages=3)
    hit = listed["results"][0]
    assert "withdrawn" not in hit["snippet"]
    first = hit["passages"][0]
    assert (first["page"], first["section"]) == (2, "Results")
    assert "were [withdrawn] because" in first["snippet"]
    chunk = server.call("get_fulltext_chunk", attachment_key=hit["attachment_key"], chunk_index=first["chunk_index"])
    assert ANSWER in chunk["text"]
    assert len({passage["chunk_index"] for passage in hit["passages"]}) == 3
    for hit in listed["results"]:
        del hit["passages"]
    assert listed == plain


def test_a_list_of_passages_keeps_to_the_section_and_is_empty_without_a_query(server):
    hit = server.call("search_fulltext", **KEYWORDS, passages=5, section="methods")["results"][0]
    assert [passage["section"] for passage in hit["passages"]] == ["Methods"]
    assert server.call("search_fulltext", title="sheep", passages=2)["results"][0]["passages"] == []


@pytest.mark.parametrize(("argument", "value"), [("passages", 6), ("passages", -1), ("detail", "short")])
def test_a_value_out_of_range_is_refused(server, argument, value):
    assert server.error("search_fulltext", query="goats", **{argument: value}).startswith(f"invalid_{argument}")


def test_brief_hits_are_small(server):
    full = server.call("search_fulltext", query="goats")["results"]
    brief = server.call("search_fulltext", query="goats", detail="brief")["results"]
    for short, long in zip(brief, full, strict=True):
        assert len(json.dumps(short)) <= len(json.dumps(long)) / 2
        assert short["source_locator"].items() <= long["source_locator"].items()
        assert short["warnings"] == long["warnings"]
    reply = server.raw("search_fulltext", **KEYWORDS, detail="brief", passages=3, limit=5)
    assert [len(hit["passages"]) for hit in reply.structured_content["results"]] == [3] * 5
    assert len(reply.content[0].text.encode()) < 10_000


def test_a_brief_locator_reads_the_chunk_and_proves_a_quote(indexed, server, tmp_path):
    within = server.call("search_within_fulltext", attachment_key="GOA02345", query="lameness", detail="brief")
    (hit,) = within["results"]
    assert ANSWER in server.read(hit)["text"]
    with serving("citeproof-mcp", "--config", indexed.config, env={"CITEPROOF_MCP_HOME": tmp_path}) as connection:
        row = Review(connection, tmp_path).cite("10.5555/goats0", ANSWER, source_locator=hit["source_locator"])
    assert row["quote_verified"]


@given(st.lists(st.sampled_from(["死亡率", "эффект", "effect", "0.05", "lichen", "\n", "。"]), max_size=300))
def test_a_brief_snippet_has_few_bytes_in_any_script_and_shows_its_match(words):
    text = " ".join([*words, "goats", *words])
    (term,) = Query.parse("goats").terms
    shown, focus = brief_snippet(text, (term,), term.find(stream(text))[0])
    assert len(shown.encode()) <= 250
    assert "[goats]" in shown
    assert text.startswith("goats", focus)


@pytest.mark.parametrize("mode", ["question", "any_terms"])
def test_words_that_match_nothing_are_named(server, mode):
    reply = server.call("search_fulltext", query="volcano goats Io heather", search_mode=mode, year_to=2010)
    assert reply["total"] == 5
    assert [notice.partition(". ")[0] for notice in reply["notices"]] == [
        "Found nowhere: volcano, io",
        "In no paper that passes the filters: heather",
    ]
    within = server.call("search_within_fulltext", attachment_key="SHEE2345", query="sheep goats", search_mode=mode)
    assert within["notices"][0].startswith("Not in the searched text: goats.")
    assert server.call("search_fulltext", query="goats heather", search_mode=mode)["notices"] == []


def test_a_question_that_finds_nothing_by_default_gets_hits_in_a_field_of_their_own(indexed, server):
    question = "Why did the sheep eat heather?"
    reply = server.call("search_fulltext", query=question, passages=1)
    assert (reply["no_results"], reply["results"], reply["total"]) == (True, [], 0)
    (hit,) = reply["question_results"]
    assert "heather" in server.read(hit)["text"]
    assert len(hit["passages"]) == 1
    assert server.call("search_within_fulltext", attachment_key="SHEE2345", query=question)["question_results"]
    assert "[heather]" in run("zotero-fulltext", "search-fts", "--config", indexed.config, "--query", question).stdout


@pytest.mark.parametrize(
    "arguments",
    [
        {"query": "sheep"},
        {"query": "sheep", "offset": 1},
        {"query": "heather sheep", "search_mode": "phrase"},
        {"query": "Why did the sheep eat heather?", "year_to": 2010},
    ],
)
def test_other_searches_have_no_such_field(server, arguments):
    assert "question_results" not in server.call("search_fulltext", **arguments)


@pytest.mark.parametrize("section", ["methods", "abstract", "discussed"])
def test_an_index_without_stored_parts_gives_the_same_hits_in_a_section(indexed, section):
    request = Search.parse("goats", section=section)
    with current_generation(indexed.output) as generation, closing(sqlite3.connect(":memory:")) as db:
        generation.db.backup(db)
        db.executescript("drop table parts; update tokenizer set version = 'older'")
        pages = [search(each, request, 10) for each in (generation, replace(generation, db=db))]
    stored, found = ([(hit.focus, hit.snippet, hit.score) for hit in page.hits] for page in pages)
    assert len(stored) == 5
    assert stored == found


@given(st.text("aé死😀 \n", max_size=60), st.integers(0, 60), st.integers(0, 60))
def test_a_glance_holds_its_span_whatever_the_width_of_the_characters(indexed, text, start, length):
    store = ConversionStore(indexed.output.parent / "glanced")
    store.text_path("00").parent.mkdir(parents=True, exist_ok=True)
    store.text_path("00").write_bytes(text.encode())
    spans = [(start, start + length)]
    assert text[start : start + length] in store.glance("00", store.text_state("00"), len(text), spans)
    assert store.glance("00", "another state", len(text), spans) is None
