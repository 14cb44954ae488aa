import json

import pytest

from citeproof_shared.stamps import sha256_text
from harness import Library, convert, run, serving, sql


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    library = Library(tmp_path_factory.mktemp("search") / "library")
    text = "Beta blockers at 0.05 mg eased COVID-19 in trolls. Moonberry was not used."
    library.add_paper(
        "MULL2345", "Blockers for trolls", text, authors=[("Jörg", "Müller")], citationKey="twin", date="2010"
    )
    library.add_paper("CITE2345", "Citing others", "As Muller showed, blockers work.", citationKey="twin")
    library.add_paper("MANY2345", "Too many cooks", "Broth.", authors=[("A", f"Cook{i}") for i in range(3000)])
    convert(library.config)
    return library


@pytest.fixture(scope="module")
def server(indexed):
    with serving("zotero-fulltext-mcp", "--db", indexed.output / "index" / "zotero_text_index.sqlite") as connection:
        yield connection


def keys(server, **arguments):
    return [hit["attachment_key"] for hit in server.call("search_fulltext", **arguments)["results"]]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"query": "onset MOONBERRY"}, {"DEMA2345", "DEMB2345"}),
        ({"query": "hiccups rainwater"}, set()),
        ({"query": "hiccups rainwater", "search_mode": "any_terms"}, {"DEMA2345", "DEMC2345"}),
        ({"query": "warm rainwater", "search_mode": "phrase"}, {"DEMA2345"}),
        ({"query": "rainwater warm", "search_mode": "phrase"}, set()),
        ({"query": "moonberr"}, set()),
        ({"query": "covid-19 0.05"}, {"MULL2345"}),
        ({"query": "muller"}, {"MULL2345", "CITE2345"}),
        ({"query": "jorg eased"}, {"MULL2345"}),
        ({"author": "muller"}, {"MULL2345"}),
        ({"author": "Mueller"}, set()),
        ({"author": "muller", "query": "jorg"}, set()),
        ({"author": "cook2999"}, {"MANY2345"}),
        ({"title": "trolls blockers", "query": "moonberry", "author": " "}, {"MULL2345"}),
        ({"citation_key": "GNOME2021"}, {"DEMA2345"}),
        ({"query": "moonberry", "year_from": 2021, "year_to": 2021}, {"DEMA2345"}),
        ({"query": "blockers", "year_to": 9999}, {"MULL2345"}),
        ({"query": 'hiccups" OR text:"rainwater* NEAR(', "year_from": None}, set()),
        ({"query": "hiccups AND dragons"}, {"DEMC2345"}),
    ],
)
def test_modes_and_filters(server, arguments, expected):
    assert set(keys(server, **arguments)) == expected


def test_a_title_match_ranks_first_and_filters_come_before_the_limit(server):
    hits = server.call("search_fulltext", query="moonberry")["results"]
    assert hits[0]["attachment_key"] == "DEMA2345"
    assert [hit["score"] for hit in hits] == sorted(hit["score"] for hit in hits)
    assert hits[-1]["score"] < 0
    assert keys(server, query="moonberry", limit=1, year_to=2015) == ["MULL2345"]


def test_a_hit_says_what_matched_and_where(server):
    (hit,) = server.call("search_fulltext", query="snoring differ")["results"]
    assert "[Snoring] did not [differ]" in hit["snippet"]
    assert (
        hit.items()
        >= {
            "creators": "Alpha Gnome; Beta Troll",
            "year": "2021",
            "matched_fields": ["text"],
            "pages": [2],
            "page_labels": ["102"],
            "section": "Results",
            "zotero_url": "zotero://open-pdf/library/items/DEMA2345?page=2",
            "warnings": [],
        }.items()
    )
    assert hit["provenance"].items() >= {"content_trust": "untrusted_source", "identity_status": "verified"}.items()
    (by_key,) = server.call("search_fulltext", query="gnome2021")["results"]
    assert (by_key["matched_fields"], by_key["source_locator"]["chunk_index"]) == (["citation_key"], 0)


def test_a_doubtful_identity_is_a_warning(server):
    (hit,) = server.call("search_fulltext", query="broth")["results"]
    assert hit["warnings"] == ["identity_unverified", "attachment_match_unverified"]
    assert hit["creators"].endswith("; et al.")


def test_search_within_gives_several_chunks_of_one_paper_and_no_metadata(server):
    hits = server.call("search_within_fulltext", attachment_key="DEMA2345", query="gnomes")["results"]
    assert len({hit["source_locator"]["chunk_index"] for hit in hits}) == len(hits) > 2
    assert server.call("search_within_fulltext", attachment_key="DEMA2345", query="gnome2021")["no_results"]


def test_chunks_can_be_walked_and_add_up_to_the_text(server):
    whole = server.call("get_fulltext_chunk", attachment_key="DEMA2345")
    assert (whole["chunk_index"], whole["has_more"], whole["pages"]) == (None, False, [1, 2])
    assert whole["source_locator"]["content_sha256"] == sha256_text(whole["text"])
    index, texts = 0, []
    while index is not None:
        chunk = server.call("get_fulltext_chunk", attachment_key="DEMA2345", chunk_index=index)
        assert chunk["text"] == whole["text"][chunk["start_char"] : chunk["end_char"]]
        assert chunk["source_locator"]["chunk_sha256"] == sha256_text(chunk["text"])
        assert chunk["previous_chunk_index"] == (index - 1 if index else None)
        index = chunk["next_chunk_index"]
        texts.append(chunk["text"])
    assert (len(texts), "\n\n".join(texts)) == (whole["chunk_count"], whole["text"].strip())


def test_a_cut_chunk_says_so_and_never_ends_in_half_a_number(server):
    hit = server.call("search_fulltext", query="snoring differ")["results"][0]
    full = server.read(hit)
    inside = full["text"].index("12.4") + 2
    cut = server.call(
        "get_fulltext_chunk", attachment_key="DEMA2345", chunk_index=full["chunk_index"], max_chars=inside
    )
    assert cut["text"].endswith("mean difference ")
    assert (cut["has_more"], cut["source_locator"]["truncated"]) == (True, True)
    assert cut["source_locator"]["chunk_sha256"] == full["source_locator"]["chunk_sha256"]


def test_with_both_hashes_the_chunks_decides(server):
    locator = server.call("get_fulltext_chunk", attachment_key="DEMA2345", chunk_index=1)["source_locator"]
    hashes = {"chunk_sha256": locator["chunk_sha256"], "content_sha256": "0" * 64}
    assert (
        server.call("get_fulltext_chunk", attachment_key="DEMA2345", chunk_index=1, **hashes)["source_locator"]
        == locator
    )


def test_context_and_citation_keys(server):
    (record,) = server.call("get_item_context", attachment_key="DEMA2345")["records"]
    assert (record["page_count"], record["doi"]) == ("2", "10.5555/fictional.moonberry")
    assert server.call("get_item_context", parent_key=record["parent_key"])["records"] == [record]
    assert server.call("lookup_citation_key", citation_key="gnome2021")["records"] == [record]
    assert not server.call("lookup_citation_key", citation_key="Gnome2021")["found"]
    twins = server.call("lookup_citation_key", citation_key="twin")
    assert (twins["ambiguous"], twins["parent_keys"]) == (True, ["5432ETIC", "5432LLUM"])


PAPER = {"attachment_key": "DEMA2345"}


@pytest.mark.parametrize(
    ("tool", "arguments", "code"),
    [
        ("search_fulltext", {}, "invalid_query"),
        ("search_fulltext", {"query": "?!"}, "invalid_query"),
        ("search_fulltext", {"query": "a " * 21}, "invalid_query"),
        ("search_fulltext", {"query": "a" * 65}, "invalid_query"),
        ("search_fulltext", {"query": "a" + " " * 1000}, "invalid_query"),
        ("search_fulltext", {"year_from": 2000}, "invalid_query"),
        ("search_fulltext", {"query": "a", "limit": 21}, "invalid_limit"),
        ("search_fulltext", {"query": "a", "limit": True}, "invalid_limit"),
        ("search_fulltext", {"query": "a", "search_mode": "fuzzy"}, "invalid_search_mode"),
        ("search_fulltext", {"author": "--"}, "invalid_author"),
        ("search_fulltext", {"title": 7}, "invalid_title"),
        ("search_fulltext", {"query": "a", "year_to": 0}, "invalid_year_to"),
        ("search_fulltext", {"query": "a", "year_from": 2001, "year_to": 2000}, "invalid_year_range"),
        ("search_fulltext", {"query": "a", "authors": "b"}, "invalid_input"),
        ("search_within_fulltext", PAPER | {"query": " "}, "invalid_query"),
        ("search_within_fulltext", {"attachment_key": "NONE2345", "query": "a"}, "attachment_not_found"),
        ("get_fulltext_chunk", {"attachment_key": "../x"}, "invalid_attachment_key"),
        ("get_fulltext_chunk", PAPER | {"max_chars": 12_001}, "invalid_max_chars"),
        ("get_fulltext_chunk", PAPER | {"chunk_index": -1}, "invalid_chunk_index"),
        ("get_fulltext_chunk", PAPER | {"chunk_index": 99}, "chunk_not_found"),
        ("get_fulltext_chunk", PAPER | {"chunk_sha256": "0" * 64}, "invalid_chunk_sha256"),
        ("get_fulltext_chunk", PAPER | {"chunk_index": 0, "chunk_sha256": "abc"}, "invalid_chunk_sha256"),
        ("get_fulltext_chunk", PAPER | {"chunk_index": 0, "content_sha256": "0" * 64}, "invalid_content_sha256"),
        ("get_fulltext_chunk", PAPER | {"chunk_index": 0, "chunk_sha256": "0" * 64}, "stale_locator"),
        ("get_fulltext_chunk", PAPER | {"content_sha256": "0" * 64}, "stale_locator"),
        ("get_item_context", {}, "invalid_context_key"),
        ("get_item_context", PAPER | {"parent_key": "ABCD2345"}, "invalid_context_key"),
        ("lookup_citation_key", {"citation_key": "k" * 257}, "invalid_citation_key"),
    ],
)
def test_error_codes(server, tool, arguments, code):
    assert server.error(tool, **arguments).startswith(f"{code}: ")


def test_the_tool_list_is_small(server):
    assert len(json.dumps([tool.model_dump(by_alias=True) for tool in server.tools().values()])) < 30_000


def test_every_tool_but_the_pictures_has_an_output_schema_and_no_reply_holds_a_path(server, indexed):
    for name, tool in server.tools().items():
        assert tool.annotations.read_only_hint
        assert (tool.output_schema is None) == name.endswith("_image")
    replies = [
        server.call("search_fulltext", query="moonberry"),
        server.call("get_item_context", **PAPER),
        server.call("library_status"),
    ]
    assert indexed.output.parent.parent.name not in json.dumps(replies)


def test_a_running_server_follows_the_index_through_publication_and_damage(library):
    def failure():
        text = server.error("search_fulltext", query="hiccups")
        assert str(library.output.parent) not in text
        return text.partition(":")[0]

    with serving("zotero-fulltext-mcp", "--config", library.config) as server:
        assert failure() == "index_not_published"
        convert(library.config)
        assert keys(server, query="hiccups") == ["DEMC2345"]
        library.add_paper("NEWP2345", "Hiccups in giants", "Giants hiccup loudly.")
        sql(library.database, "insert into deletedItems select itemID from items where key = '5432CMED'")
        convert(library.config)
        assert keys(server, query="hiccups") == ["NEWP2345"]

        pointer = library.output / "index" / "current.json"
        for text in library.output.glob("text/*/*.md"):
            text.write_text("Giants hiccup softly.")
        assert failure() == "index_unavailable"
        convert(library.config)
        assert "loudly" in server.call("get_fulltext_chunk", attachment_key="NEWP2345")["text"]
        pointer.write_text(json.dumps(json.loads(pointer.read_text()) | {"schema_version": 99}))
        assert failure() == "index_schema_unsupported"


@pytest.mark.parametrize("name", ["zotero-fulltext-mcp", "citeproof-mcp"])
def test_a_server_with_a_bad_config_says_so_and_keeps_stdout_clean(name, tmp_path):
    done = run(name, "--config", tmp_path / "absent.json")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("config_unavailable: ")


def test_an_assistant_is_told_what_to_do_where_zotero_links_do_not_open(server):
    assert "Not every client opens a zotero:// link" in server.client.instructions
    guide = " ".join(server.call("guide", topic="citing")["text"].split())
    assert "Claude Desktop, do not open zotero:// links" in guide
    assert "paste into a browser's address bar" in guide
