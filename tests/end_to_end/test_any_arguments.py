"""Every tool with bad arguments that are made from its own schema, and the parsers with damaged input."""

import json
from dataclasses import asdict
from itertools import count

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from citeproof.doi_registry import Clock, Registry
from citeproof.importers import read_export
from citeproof.library import Library as Door
from citeproof.rules.effects import Effect
from citeproof.rules.quotes.closest import closest
from citeproof.rules.quotes.match import Quote, Source
from citeproof.server.tools import build_server
from citeproof_shared.errors import UserError
from harness import Library, Review, connected, serving, sync
from stand_ins import listening

ODD = "\x00\x1b[2J\u202e\ufeff\U0001f9d9\u0301 '\"`;-- %s {0} ../.. \\ ²٣ \U0010ffff"
TEXTS = ["", " \n", ODD, "²", "x" * 500_001, "1 " * 100]
NUMBERS = [0, -1, 10**30, -(10**30), 2**63, 1.5, 1e308, "NaN", "²"]
WRONG = [[], [[None]], {}, {"a": 1}, True, 7, "text"]
GOOD = {
    "attachment_key": "DEMA2345", "query": "tea", "citation_key": "gnome2021",
    "paper_ref": "10.5555/fictional.moonberry",
    "quote": "All 240 gnomes completed the trial", "date_run": "2020-02-29", "domain": "D1", "judgement": "low",
    "reviewer_b": "bob", "record_a": "1", "record_b": "2", "dois": ["10.5555/a"], "paper_refs": ["pmid:1", "pmid:2"],
}  # fmt: skip
HELPING = {
    "get_page_image": {"page": 99},
    "records_import": {"text": "TY  - JOUR\nTI  - Tea\nER  -\nTY  - JOUR\nTI  - Hats\nER  -\n"},
    "evidence_record": {"effect_measure": "md"},
}
"""So that a call gets past its first check."""


def good(schema, name=""):
    if name in GOOD:
        return GOOD[name]
    if schema.get("type") == "object":
        return {field: good(schema["properties"][field], field) for field in schema.get("required", ())}
    if schema.get("type") == "array":
        return [good(schema["items"])] * schema.get("minItems", 1)
    return (
        schema.get("const") or schema.get("enum", [{"string": "Tea", "boolean": False}.get(schema.get("type"), 1)])[0]
    )


def beyond_limits(schema):
    makers = {
        "maxLength": lambda most: "x" * (most + 1),
        "maximum": lambda most: most + 1,
        "minimum": lambda least: least - 1,
        "maxItems": lambda most: [good(schema["items"])] * (most + 1),
        "enum": lambda _: "no such choice",
    }
    return [make(schema[limit]) for limit, make in makers.items() if limit in schema]


def bad(schema):
    kind = schema.get("type")
    yield from WRONG
    yield from {"string": TEXTS, "integer": NUMBERS, "number": NUMBERS}.get(kind, ())
    if kind == "array":
        yield from ([item] * schema.get("minItems", 1) for item in bad(schema["items"]))
    for name, field in schema.get("properties", {}).items():
        yield from (good(schema) | {name: value} for value in bad(field))


def problems(server, folder, known):
    """And the number of calls."""
    found, calls = [], 0
    for tool in server.tools().values():
        fields = tool.input_schema["properties"]
        base = good(tool.input_schema) | HELPING.get(tool.name, {}) | {n: v for n, v in known.items() if n in fields}
        for name, schema in fields.items():
            limits = beyond_limits(schema)
            for number, value in enumerate([*limits, *bad(schema)]):
                result, calls = server.raw(tool.name, **base | {name: value}), calls + 1
                text = result.content[-1].text
                is_refused = result.is_error or json.loads(text).get("ok") is False
                if any(mark in text for mark in ("internal_error", "Traceback", "pydantic", folder.name)):
                    found.append((tool.name, name, repr(value)[:60], text[:200]))
                elif (number < len(limits) and not is_refused) or (is_refused and not 15 < len(text) < 3000):
                    found.append((tool.name, name, repr(value)[:60], "not refused clearly", text[:200]))
    return found, calls


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    sync(library := Library(tmp_path_factory.mktemp("arguments") / "library"))
    return library


def test_the_full_text_tools(indexed):
    with listening(lambda _: (404, b"")) as port:
        flags = "--enable-retry-timeout", "--enable-bibtex", "--bibtex-endpoint", f"http://127.0.0.1:{port}"
        with serving("zotero-fulltext-mcp", "--config", indexed.config, *flags) as server:
            found, calls = problems(server, indexed.config.parents[1], {})
            assert server.call("search_fulltext", query="hiccups")["total"] == 1
    assert (found, calls > 700) == ([], True), calls


def test_the_review_tools(indexed, monkeypatch):
    """In this process, so that the registry can be handed in."""
    folder = indexed.config.parents[1]
    monkeypatch.setenv("CITEPROOF_MCP_HOME", str(folder))
    registry = Registry(
        httpx.MockTransport(lambda _: httpx.Response(404)), Clock(sleep=lambda _: None, now=count().__next__)
    )
    with connected(build_server(Door(indexed.config), registry)) as server:
        review = Review(server, folder)
        found, calls = problems(server, folder, {"review_id": review.id})
        assert review.review_verify()["history"]["intact"]
    assert (found, calls > 2500) == ([], True), calls


EXPORTS = [
    b"TY  - JOUR\nTI  - Tea\nAU  - Elf, A.\nPY  - 2020\nDO  - 10.5555/a\nER  -\n",
    b"PMID- 12\nTI  - Tea and\n      hats.\nFAU - Elf, A\nDP  - 2020 Jan\nAID - 10.5555/a [doi]\n",
    b"FN Clarivate\nVR 1.0\nPT J\nAU Elf, A\nTI Tea\nPY 2020\nER\nEF\n",
    b'@string{j = "J"}\n@article{a,\n title = {T\\"{e}a $\\alpha$},\n journal = j # "x",\n year = 2020\n}\n',
    b'Title,Authors,Year,DOI,PMID\n"Tea, hot","Elf A; Imp B",2020,10.5555/a,12\n',
    b"<xml><records><record><titles><title>Tea</title></titles><dates><year>2020</year></dates></record></records></xml>",
]
SPLINTERS = [
    b"",
    b"\x00",
    b"\xff\xfe",
    b"\xc3",
    b"\n",
    b"\r",
    b'"',
    b"{",
    b"}",
    b"\\",
    b"@",
    b"<",
    b"&",
    b",",
    b"\t",
    b"9" * 5000,
    "²".encode(),
]


@pytest.mark.parametrize("export", EXPORTS, ids=["ris", "pubmed", "wos", "bibtex", "csv", "xml"])
@given(
    edits=st.lists(
        st.tuples(st.integers(0, 130), st.integers(0, 12), st.sampled_from(SPLINTERS + EXPORTS)), min_size=1, max_size=4
    )
)
def test_a_damaged_export_is_read_or_refused(export, edits):
    assert len(read_export(export).references) == 1
    for start, length, splinter in edits:
        export = export[:start] + splinter + export[start + length :]
    try:
        read = read_export(export)
    except UserError as error:
        assert error.message
    else:
        assert json.dumps(list(map(asdict, read.references)), ensure_ascii=False).encode("utf-8")


PIECES = st.sampled_from(
    [
        *"0123456789.,-−–%<>=±×^()[]|*_\\&;#\n \xa0\u2009\xad²½ﬁİß…",
        "<sup>",
        "</sup>",
        "<sub>",
        "...",
        " the risk ",
        "10",
        "e9",
        "&lt;",
        "&#0;",
    ]
)


@given(
    st.lists(PIECES | st.characters(codec="utf-8"), max_size=40).map("".join),
    st.lists(PIECES, max_size=25).map("".join),
)
def test_any_quote_is_found_within_its_source_or_told_why_not(text, other):
    source = Source(f"Before it. {text} After it.")
    for quote in (Quote(text), Quote(other), Quote(text + other)):
        if match := source.find(quote):
            assert all(0 <= start < end <= len(source.text) for start, end in match.spans)
            assert Source(match.found).whole.chars
        elif miss := closest(source, quote):
            assert miss.difference
    assert set(Effect(1, "md", -0.5).check_against(text).not_in_quote) <= {"sample_size", "effect_estimate"}
