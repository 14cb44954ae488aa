"""With CITEPROOF_MAX_REPLY_CHARS, every reply of both servers fits, and nothing is lost."""

import json
import re
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from harness import Library, Review, run, serving, sql, sync
from reply_parts import content, joined, parts, plain

VARIABLE = "CITEPROOF_MAX_REPLY_CHARS"
LIMIT = 2500
KEY = "LONG2345"
DOI = "10.5555/long"
WORDS = [colour + thing for colour in ("red", "blue", "green", "grey") for thing in ("hats", "boots", "socks", "belts")]
LONG = " ".join(f"Gnome {number} slept {number}.5 hours in the café." for number in range(150))
ARGUMENTS = {
    "attachment_key": KEY,
    "query": "gnome",
    "citation_key": "gnome2021",
    "paper_ref": DOI,
    "paper_refs": [DOI, "pmid:1"],
    "date_run": "2020-02-29",
    "stage": "title_abstract",
    "decisions": [{"paper_ref": f"pmid:{n}", "stage": "title_abstract", "decision": "include"} for n in range(50, 90)],
    "characteristics": [{"field": word, "value": "not reported"} for word in WORDS],
    "dois": [f"no DOI {number}" for number in range(20)],
    "papers": [{"title": word, "authors": [word], "year": 2020} for word in WORDS * 5],
    "text": "As Elf (2020) saw — tea helps.\n" * 60,
    "reviewer_a": "primary",
    "quote": "Gnome 3 slept 3.5 hours",
    "domain": "D1",
    "judgement": "low",
    "record_a": "1",
    "record_b": "2",
}
HELPING = {
    "get_page_image": {"page": 1},
    "get_item_context": {"attachment_key": KEY},
    "protocol_record": {"search_strategy": LONG},
    "records_import": {"text": "TY  - JOUR\nTI  - Tea\nER  -\n"},
}


def export():
    """Return sixteen papers, each twice. The first has an abstract that is longer than a reply."""
    records = []
    for number, word in enumerate(WORDS, 1):
        abstract = LONG if number == 1 else f"Of {word}. " * 20
        records.append(f"TY  - JOUR\nTI  - All about {word}\nDO  - 10.5555/{word}\nAB  - {abstract}\nER  -\n")
    return "".join(records * 2)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """Both servers with the limit and without, on one library and one review."""
    folder = tmp_path_factory.mktemp("limited")
    library = Library(folder / "library")
    sentences = [f"Gnome {number} slept {number}.5 hours in the old mill by the river." for number in range(120)]
    pages = [" ".join(sentences[start : start + 30]) for start in range(0, 120, 30)]
    library.add_paper(KEY, "Sleep of gnomes", *pages, DOI=DOI)
    sync(library)
    with ExitStack() as stack:

        def start(program, limit):
            variables = {"CITEPROOF_MCP_HOME": folder, VARIABLE: limit}
            server = stack.enter_context(serving(program, "--config", library.config, env=variables))
            server.tool_names = list(server.tools())
            return server

        review = Review(start("citeproof-mcp", ""), folder)
        review.records_import(source="PubMed", text=export(), query="hats", date_run="2020-02-29")
        review.dedup_papers()
        review.screen(range(1, 41), "title_abstract", "include", reviewer="ann")
        for number in range(8):
            review.cite(DOI, f"Gnome {number} slept {number}.5 hours")
            review.study_record(paper_ref=f"pmid:{number + 1}", characteristics=ARGUMENTS["characteristics"][:2])
        yield SimpleNamespace(
            review=review,
            small_review=start("citeproof-mcp", LIMIT),
            fulltext=start("zotero-fulltext-mcp", ""),
            small_fulltext=start("zotero-fulltext-mcp", LIMIT),
            start=start,
        )


def example(schema, name=""):
    """Return arguments that a schema allows, so that a new tool is walked too."""
    if name in ARGUMENTS:
        return ARGUMENTS[name]
    if schema["type"] == "object":
        return {field: example(schema["properties"][field], field) for field in schema.get("required", ())}
    if schema["type"] == "array":
        return [example(schema["items"])]
    return schema.get("enum", [{"string": "Tea", "boolean": False}.get(schema["type"], 1)])[0]


def without_times(reply):
    if not isinstance(reply, dict):
        return reply
    return {name: without_times(value) for name, value in reply.items() if not re.search("_at$|cache|^snapshot_", name)}


@pytest.mark.parametrize(
    ("program", "long_ones"),
    [
        ("citeproof-mcp", {"protocol_record", "verify_dois", "prisma_checklist"}),
        ("zotero-fulltext-mcp", {"get_fulltext_chunk", "search_within_fulltext"}),
    ],
)
def test_every_tool_fits_the_smallest_limit_and_its_parts_are_its_whole_reply(served, program, long_ones):
    small = served.start(program, 1000)
    whole = served.review.server if program == "citeproof-mcp" else served.fulltext
    review = Review(served.review.server, served.review.folder)
    review.records_import(source="PubMed", text=export(), query="hats", date_run="2020-02-29")
    divided = set()
    for name, tool in whole.tools().items():
        arguments = example(tool.input_schema) | HELPING.get(name, {})
        if "review_id" in tool.input_schema["properties"]:
            arguments["review_id"] = review.id
        found = parts(small, 1000, name, **arguments)
        if len(found) > 1:
            divided.add(name)
        pages_itself = {"offset", "max_chars"} & tool.input_schema["properties"].keys()
        if tool.annotations.read_only_hint and not pages_itself:
            expected = plain(content(whole.raw(name, **arguments)))
            assert without_times(joined(found)) == without_times(expected), name
    assert divided >= long_ones


def through_offsets(server, tool, **arguments):
    """Return every page that `next_offset` leads to, each with its parts joined."""
    pages = [joined(parts(server, LIMIT, tool, **arguments))]
    while pages[-1]["next_offset"] is not None:
        assert pages[-1]["truncated"]
        pages.append(joined(parts(server, LIMIT, tool, **arguments, offset=pages[-1]["next_offset"])))
    assert len(pages) > 1
    return pages


@pytest.mark.parametrize(
    ("tool", "field", "arguments"),
    [
        ("screening_next", "records", {"limit": 100}),
        ("screening_list", "records", {}),
        ("evidence_table", "table", {"format": "json"}),
        ("study_table", "table", {"format": "json"}),
        ("review_history", "entries", {"kind": "evidence"}),
        ("dedup_papers", "clusters", {}),
        ("manuscript_check", "numbers", {"text": " ".join(f"Of them, {n}.5% slept ({DOI})." for n in range(12))}),
    ],
)
def test_next_offset_leads_to_every_row_once_and_writes_nothing(served, tool, field, arguments):
    expected = getattr(served.review, tool)(**arguments)[field]
    entries = served.review.review_history(limit=1)["total"]
    pages = through_offsets(served.small_review, tool, review_id=served.review.id, **arguments)
    assert [row for page in pages for row in page[field]] == expected
    by_first_call = 1 if tool == "dedup_papers" else 0
    assert served.review.review_history(limit=1)["total"] == entries + by_first_call


def test_each_page_of_a_table_in_text_is_a_table(served):
    header, *rows = served.review.evidence_table(format="csv")["table"].splitlines()
    pages = through_offsets(served.small_review, "evidence_table", review_id=served.review.id, format="csv")
    assert [page["table"].splitlines()[0] for page in pages] == [header] * len(pages)
    assert [row for page in pages for row in page["table"].splitlines()[1:]] == rows


def test_the_pages_of_the_bundle_join_up(served):
    pages = through_offsets(served.small_review, "export_bundle", review_id=served.review.id)
    assert "".join(page["content"] for page in pages) == served.review.export_bundle()["content"]
    assert [page["chars"] for page in pages] == [len(page["content"]) for page in pages]


def test_next_offset_leads_to_every_hit_once(served):
    search = {"attachment_key": KEY, "query": "gnome"}
    pages = through_offsets(served.small_fulltext, "search_within_fulltext", **search)
    hits = served.fulltext.call("search_within_fulltext", **search)["results"]
    assert [hit for page in pages for hit in page["results"]] == hits


@pytest.mark.parametrize("which", [{}, {"chunk_index": 1}], ids=["opening", "chunk"])
def test_each_part_of_a_passage_has_its_own_locator(served, which):
    paper = served.fulltext.call("get_fulltext_chunk", attachment_key=KEY)["text"]
    whole = served.fulltext.call("get_fulltext_chunk", attachment_key=KEY, **which)
    *earlier, last = found = parts(served.small_fulltext, LIMIT, "get_fulltext_chunk", attachment_key=KEY, **which)
    assert "".join(part["text"] for part in found) == whole["text"]
    assert {part["next_chunk_index"] for part in earlier} == {None}
    assert last["next_chunk_index"] == whole["next_chunk_index"]
    for part in found:
        locator = part["source_locator"]
        assert part["text"] == paper[locator["char_start"] : locator["char_end"]]
    number = re.findall(r"Gnome (\d+) slept", found[1]["text"])[0]
    assert found[1]["page"] == int(number) // 30 + 1
    review = Review(served.review.server, served.review.folder)
    row = review.cite(DOI, f"Gnome {number} slept {number}.5 hours", source_locator=found[1]["source_locator"])
    assert (row["quote_verified"], row["flags"]) == (True, [])


def test_going_on_with_a_write_repeats_nothing_and_a_part_can_be_asked_for_again(served):
    review = Review(served.small_review, served.review.folder)
    first = review.protocol_record(search_strategy=LONG)
    history = sql(review.file, "select count(*) from history")
    second = served.small_review.call("review_reply_next", cursor=first["next_cursor"])
    assert served.small_review.call("review_reply_next", cursor=first["next_cursor"]) == second
    assert sql(review.file, "select count(*) from history") == history
    for cursor in ("", "nothing-2", first["next_cursor"] + "00", first["next_cursor"] + "0" * 5000):
        assert served.small_review.call("review_reply_next", cursor=cursor)["code"] == "invalid_cursor"


def test_without_the_limit_a_long_reply_is_whole_and_begins_with_its_length(served):
    review = Review(served.review.server, served.review.folder)
    assert "length_note" not in review.protocol_record(search_strategy=LONG)
    text = review.server.raw("protocol_record", review_id=review.id, population=LONG * 8).content[0].text
    assert text.startswith(f'{{"length_note": "This reply has {len(text)} characters.')
    assert json.loads(text)["protocol"]["population"] == LONG * 8
    assert "review_reply_next" not in review.server.tool_names


def test_the_tool_list_is_small_with_the_limit_too(served):
    assert len(json.dumps([tool.model_dump(by_alias=True) for tool in served.small_review.tools().values()])) < 40_000


@pytest.mark.parametrize(("program", "value"), [("citeproof-mcp", "40k"), ("zotero-fulltext-mcp", "999")])
def test_a_bad_limit_is_refused_at_the_start(program, value):
    done = run(program, env={VARIABLE: value})
    assert (done.returncode, done.stdout) == (2, "")
    assert f"{VARIABLE} must be a whole number of at least 1000" in done.stderr
