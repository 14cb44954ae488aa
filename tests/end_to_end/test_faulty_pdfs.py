"""Small PDFs that each show one fault, through both servers, against their right results."""

import json
from types import SimpleNamespace

import pytest

from harness import DATA, Library, convert, needs_data, reviewing, serving

FOLDER = DATA / "faults"
ALL_CASES = json.loads((FOLDER / "cases.json").read_text("utf-8")) if FOLDER.is_dir() else []
CASES = {f"FAULT{n:03}": case for n, case in enumerate(ALL_CASES) if case["kind"] == "pdf"}

pytestmark = needs_data("faults")


def cases_with(field):
    keys = [key for key, case in CASES.items() if field in case]
    return pytest.mark.parametrize("key", keys, ids=[CASES[key]["file"] for key in keys])


def doi_of(key):
    return CASES[key].get("item", {}).get("doi", f"10.5555/{key.lower()}")


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    library = Library(folder / "library")
    for key, case in CASES.items():
        item = case.get("item", {})
        fields = {"DOI": doi_of(key), "title": item.get("title", ""), "date": str(item.get("year", ""))}
        authors = [(author["given"], author["family"]) for author in item.get("authors", [])]
        library.add(key, (FOLDER / case["file"]).read_bytes(), fields, authors)
    convert(library.config)
    with (
        serving("zotero-fulltext-mcp", "--config", library.config) as texts,
        reviewing(library.config, folder) as review,
    ):
        yield SimpleNamespace(texts=texts, review=review)


@cases_with("must_contain")
def test_the_text_is_what_the_page_shows(servers, key):
    case = CASES[key]
    text = " ".join(servers.texts.call("get_fulltext_chunk", attachment_key=key, chunk_index=0)["text"].split())
    assert [part for part in case["must_contain"] if part not in text] == []
    assert [part for part in case["must_not_contain"] if part in text] == []


@cases_with("search")
def test_a_search_finds_it(servers, key):
    case = CASES[key]
    hits = servers.texts.call("search_fulltext", query=case["search"], limit=20)["results"]
    (hit,) = [hit for hit in hits if hit["attachment_key"] == key]
    assert hit["page_label"] == case.get("page_label", "1")


@cases_with("quote")
def test_a_quote_is_clean_only_if_the_paper_shows_it(servers, key):
    case = CASES[key]
    numbers = {"effect_measure": "other", "effect_estimate": case["number"]} if "number" in case else {}
    reply = servers.review.cite(f"doi:{doi_of(key)}", case["quote"], **numbers)
    assert (reply["quote_verified"] and not reply["needs_checking"]) == case["clean"], reply
