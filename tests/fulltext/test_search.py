"""Finding the passage, through the server."""

import json

import pytest

from drawing import drawn
from harness import Library, Review, command, run, serving, sql, sync

FILLER = "The herd grazed on the hill until it was dark and then went home. " * 12
CITED = "\n".join(f"{n}. Gnome AB, Elf C. Notes on heather, part {n}. J Fict. 2001;{n}:1-9." for n in range(1, 7))


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    library = Library(tmp_path_factory.mktemp("search") / "library")
    add = library.add_paper
    add("FARA2345", "Far", f"Lichen is common. Lichen again. Lichen!\n{FILLER}\n{FILLER}\nHarvest, harvest, harvest.")
    add("NEAR2345", "Near", f"Lichen grows here.\n{FILLER}", f"## Results\n{FILLER}\nThe lichen harvest failed.")
    add("REFS2345", "Citing", f"{FILLER}\n## References\n{CITED}")
    add("BODY2345", "Using", f"{FILLER}\nThey slept on heather.\n{FILLER}")
    add(
        "TRIA2345",
        "A trial of three feeds for mountain goats",
        f"## Abstract\nWe counted tumours.\n## 2. Patients and Methods\n{FILLER}\nGoats were randomised by coin.",
        f"Nobody saw the coin.\n## Results\n{FILLER}\nIn COVID-19 the level was 0.05 for Müller.",
        "Table 1. Goats by arm\nArm | Goats | Weight\nHay | 12 | 40.5\nOats | 14 | 41.5\nMoss | 9 | 38.0\n"
        f"## Discussion\n{FILLER}\nA second coin was lost.",
        DOI="10.5555/Goats",
        abstractNote="We counted. " * 300,
        publicationTitle="Goat Letters",
        url="file:///home/someone/goats.pdf",
    )
    add("DECO2345", "Decoy", "COVID is 19 days old. The level was 10.05 or 0 to 05. We are running OR near the NOT.")
    add("LONG2345", "Long", *(" ".join(f"Page{p} has sentence{n} in it." for n in range(110)) for p in range(1, 4)))
    add("VITA2345", "One", f"{FILLER}\nVitamin A was given.")
    add("VITD2345", "Other", f"Vitamin D is a vitamin, and was given as a vitamin.\n{FILLER}")
    for number in range(3):
        add(f"MOR{number}2345", "More", FILLER)
    chinese = [
        (72, 100, "治疗组的死亡率显著低于对照组", {"fontname": "china-s"}),
        (72, 130, "TNF-α", {"fontname": "china-s"}),
    ]
    library.add("CHIN2345", drawn(chinese), {"title": "死亡率研究"})
    sql(library.database, "insert into collections values (1, 'Review', null, 'CLLA2345'), (2, 'Kept', 1, 'CLLB2345')")
    for collection, key in ((1, "5432ARAF"), (2, "5432RAEN"), (2, "5432AIRT")):
        sql(library.database, "insert into collectionItems values (?, ?)", collection, library.item_id(key))
    library.tag("5432ARAF", "to read; 100%")
    library.tag("5432AIRT", "Goats", automatic=True)
    sql(library.database, "insert into retractedItems values (?, '{}', 0)", library.item_id("5432AIRT"))
    sql(library.database, "insert into libraries values (2, 'group')")
    sql(library.database, "insert into groups values (77, 2, 'Moss Club')")
    sql(library.database, "update items set libraryID = 2 where key in ('BODY2345', '5432YDOB')")
    sync(library)
    return library


@pytest.fixture(scope="module")
def server(indexed):
    with serving("zotero-fulltext-mcp", "--config", indexed.config) as connection:
        yield connection


def keys(server, **arguments):
    return [hit["attachment_key"][:4] for hit in server.call("search_fulltext", **arguments)["results"]]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"query": "lichen harvest"}, "NEAR FARA"),
        ({"query": "harvest lichen", "search_mode": "any_terms"}, "NEAR FARA"),
        ({"query": "Why did the harvests of lichens fail?", "search_mode": "question", "limit": 2}, "NEAR FARA"),
        ({"query": "vitamin A"}, "VITA VITD"),
        ({"query": "Was vitamin A given?", "search_mode": "question", "limit": 2}, "VITA VITD"),
        ({"query": "heather"}, "BODY REFS"),
        ({"query": "heather", "section": "references"}, "REFS"),
        ({"query": "tumour"}, ""),
        ({"query": "tumor", "stemming": True}, "TRIA"),
        ({"query": "goat was randomized", "stemming": True, "search_mode": "phrase"}, ""),
        ({"query": "goat were randomizing", "stemming": True, "search_mode": "phrase"}, "TRIA"),
        ({"query": "COVID-19"}, "TRIA"),
        ({"query": "0.05 level"}, "TRIA"),
        ({"query": "MULLER"}, "TRIA"),
        ({"query": "死亡"}, "CHIN"),
        ({"query": "亡死"}, ""),
        ({"query": "tnf-Α"}, "CHIN"),
        ({"query": 'running OR NEAR("the" NOT*'}, "DECO"),
        ({"query": "body: lichen"}, ""),
        ({"query": "near the not", "search_mode": "phrase"}, "DECO"),
        ({"query": "the not", "search_mode": "phrase"}, "DECO"),
        ({"query": "lichen harvest", "collection": "review"}, "NEAR FARA"),
        ({"query": "lichen", "collection": "Review / Kept"}, "NEAR"),
        ({"query": "lichen", "collection": "CLLB2345"}, "NEAR"),
        ({"tag": "To read; 100%"}, "FARA"),
        ({"tag": "%"}, ""),
        ({"query": "heather", "library": "moss club"}, "BODY"),
        ({"query": "heather", "library": "77"}, "BODY"),
        ({"query": "heather", "library": "My Library"}, "REFS"),
        ({"query": "lichen", "section": "results"}, "NEAR"),
        ({"query": "nobody saw", "section": "Methods"}, "TRIA"),
        ({"query": "nobody saw", "section": "patient"}, "TRIA"),
        ({"query": "coin lost", "section": "methods"}, ""),
    ],
)
def test_what_is_found_and_in_which_order(server, arguments, expected):
    assert keys(server, **arguments) == expected.split()


def test_the_hit_is_at_the_best_passage(server):
    hit = server.call("search_fulltext", query="lichen harvest")["results"][0]
    assert (hit["page"], hit["section"], hit["snippet"]) == (2, "Results", "The [lichen] [harvest] failed.")
    assert "The lichen harvest failed." in server.read(hit)["text"]
    hit = server.call("search_fulltext", query="coin", section="discussion")["results"][0]
    assert (hit["page"], hit["snippet"]) == (3, "A second [coin] was lost.")


def test_a_phrase_is_found_across_every_chunk_border(server):
    count = server.call("get_outline", attachment_key="LONG2345")["chunk_count"]
    texts = [server.call("get_fulltext_chunk", attachment_key="LONG2345", chunk_index=i)["text"] for i in range(count)]
    assert count > 2
    for index in range(count - 1):
        phrase = {"query": " ".join(texts[index].split()[-4:] + texts[index + 1].split()[:3]), "search_mode": "phrase"}
        for tool, more in (("search_fulltext", {}), ("search_within_fulltext", {"attachment_key": "LONG2345"})):
            (hit,) = server.call(tool, **phrase, **more)["results"]
            assert (hit["source_locator"]["chunk_index"], "[" in hit["snippet"]) == (index, True)


@pytest.mark.parametrize("size", [1, 3, 10])
def test_pages_of_results_neither_overlap_nor_leave_out(server, size):
    query = {"query": "the in 死亡", "search_mode": "any_terms"}
    everything, walked, offset = keys(server, **query, limit=20), [], 0
    while offset is not None:
        page = server.call("search_fulltext", **query, limit=size, offset=offset)
        walked += [hit["attachment_key"][:4] for hit in page["results"]]
        offset = page["next_offset"]
        assert (page["total"], page["truncated"]) == (15, offset is not None)
    assert walked == everything


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ({"query": "lichen zebra"}, "Found nowhere: zebra."),
        ({"query": "tumour"}, "stemming=true"),
        ({"query": "harvest lichen", "search_mode": "phrase"}, "all_terms"),
        ({"query": "lichen", "collection": "Reveiw"}, "Did you mean: review"),
        ({"query": "vitamin", "section": "methods"}, "2 PDFs match elsewhere"),
        ({"query": "lichen", "offset": 50}, "offset"),
    ],
)
def test_an_empty_result_says_what_to_try(server, arguments, advice):
    reply = server.call("search_fulltext", **arguments)
    assert reply["no_results"]
    assert advice in " ".join(reply["notices"])


def test_the_outline_leads_to_its_sections_and_tables(server):
    paper = {"attachment_key": "TRIA2345"}
    outline = server.call("get_outline", **paper)
    assert [(s["title"], s["page"]) for s in outline["sections"] if s["level"] == 1] == [
        ("Abstract", 1),
        ("2. Patients and Methods", 1),
        ("Results", 2),
        ("Discussion", 3),
    ]
    for section in outline["sections"]:
        assert (
            section["title"] in server.call("get_fulltext_chunk", **paper, chunk_index=section["chunk_index"])["text"]
        )
    (table,) = outline["tables"]
    assert (table["caption"], table["page"]) == ("Table 1. Goats by arm", 3)
    assert "| Oats | 14 |" in server.call("get_fulltext_chunk", **paper, chunk_index=table["chunk_index"])["text"]


def test_reading_can_start_at_a_page(server):
    paper = {"attachment_key": "LONG2345"}
    for page in (1, 2, 3):
        chunk = server.call("get_fulltext_chunk", **paper, page=page)
        assert (chunk["page"], f"Page{page} has sentence0 " in chunk["text"]) == (page, True)
        assert server.read(chunk)["text"] == chunk["text"]
        short = server.call("get_fulltext_chunk", **paper, page=page, max_chars=40)
        assert (short["pages"], f"Page{page} has sentence0 " in short["text"]) == ([page], True)
    assert server.error("get_fulltext_chunk", **paper, page=4).startswith("invalid_page: This PDF has pages 1 to 3")
    assert server.error("get_fulltext_chunk", **paper, page=1, chunk_index=0).startswith("invalid_page")


def test_an_items_record_by_its_doi(server):
    (record,) = server.call("get_item_context", doi="https://doi.org/10.5555/GOATS")["records"]
    assert (record["venue"], record["collections"], record["url"]) == ("Goat Letters", ["Review/Kept"], "")
    assert (record["tags"], record["retracted"]) == ([{"name": "Goats", "type": "automatic"}], True)
    assert record["abstract"].startswith("We counted.") and len(record["abstract"]) <= 2000
    assert "retracted" in server.call("search_fulltext", query="goats")["results"][0]["warnings"]
    assert server.call("get_item_context", doi="10.5555/none")["records"] == []
    assert server.error("get_item_context", doi="goats").startswith("invalid_doi")


def test_a_quote_from_a_retracted_paper_is_warned_of(indexed, tmp_path):
    with serving("citeproof-mcp", "--config", indexed.config, env={"CITEPROOF_MCP_HOME": tmp_path}) as reviews:
        claim = {
            "claim_text": "Chance decided.",
            "label": "supported",
            "reason": "It says so",
            "paper_ref": "10.5555/goats",
            "quote": "Goats were randomised by coin.",
        }
        assert "retracted" in json.dumps(Review(reviews, tmp_path).claim_record(**claim)["warnings"])


def test_the_commands_give_what_the_tools_give(server, indexed):
    flags = ["--query", "lichens", "--stemming", "--collection", "Review", "--offset", "1"]
    expected = server.call("search_fulltext", query="lichens", stemming=True, collection="Review", offset=1)
    assert command(indexed, "search-fts", *flags) == expected
    chunk = server.call("get_fulltext_chunk", attachment_key="LONG2345", page=2)
    assert command(indexed, "get-fulltext", "--attachment-key", "long2345", "--page", "2") == chunk
    shown = run(
        "zotero-fulltext", "search-fts", "--db", indexed.output / "index" / "any.sqlite", "--query", "coin lost"
    )
    assert "TRIA2345" in shown.stdout and "[coin] was [lost]" in shown.stdout
    assert command(indexed, "search-fts", "--query", "?!", status=2)["code"] == "invalid_query"
    assert command(indexed, "get-fulltext", "--attachment-key", "NONE", status=2)["code"] == "attachment_not_found"
