"""The whole path on 55 published papers, with their publishers' XML as the truth."""

import json
import random
import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import pairwise

import pymupdf
import pytest

from harness import DATA, serving
from zotero_fulltext.config import load_config
from zotero_fulltext.sources.pdf_identity import check_identity
from zotero_fulltext.text.chunks import table_header
from zotero_fulltext.zotero.attachments import Attachment


def test_the_library_converts_whole(real):
    assert (real.report["indexed"], [problem["reason"] for problem in real.report["problems"]]) == (55, ["missing"])
    assert {document.paper.identity_status for document in real.documents.values()} == {"verified"}


def test_the_text_is_faithful(real, shared_tool):
    scorer = shared_tool("score_text")
    texts = {slug: "\n\n".join(d.text[start:end] for start, end in d.chunks) for slug, d in real.documents.items()}
    totals = scorer.totals(scorer.score(texts))
    floors = {"sentences": 99, "numbers": 99, "rows": 98, "columns": 97.5}
    assert {name: totals[name] for name, floor in floors.items() if totals[name] < floor} == {}


@pytest.mark.parametrize(
    ("slug", "printed"),
    [
        ("plos-one-2014", "p<0.1"),
        ("scielo-bjmbr", ">0.0049"),
        ("tf-renal-failure", "p=0.15"),
        ("lww-medicine", "−0.97"),
    ],
)
def test_signs_in_symbol_fonts_come_out_right(real, slug, printed):
    assert printed in real.documents[slug].text.replace(" ", "")


def test_white_zeros_do_not_pad_a_number(real):
    assert "| Manilva | 7,83 | 11,43 | 9,33 |" in real.documents["scielo-transinfo-pt"].text


def test_spaces_that_take_no_room_do_not_split_a_number(real):
    assert "CVE-3000" in real.documents["elsevier-data-brief"].text


def test_printed_page_numbers(real):
    first = {"lancet-haem": "e110", "oup-mbe": "1777", "iran-j-pub-health": "1615", "springer-ambio": "S276"}
    assert {slug: real.documents[slug].conversion.page_map.label(1) for slug in first} == first


@pytest.mark.parametrize("with_doi", [True, False])
def test_a_pdf_under_another_item_is_never_taken_for_it(real, with_doi):
    config, documents = load_config(real.config), list(real.documents.values())

    def status(item, document):
        attachment = Attachment(item if with_doi else replace(item, doi=""), None, None, "")
        return check_identity(attachment, document.text, document.conversion, config)

    swapped = [status(other.paper.item, own) for own, other in pairwise(documents)]
    assert "verified" not in swapped
    assert swapped.count("possible_mismatch") >= 48
    assert "possible_mismatch" not in [status(own.paper.item, own) for own in documents]


def test_the_publishers_sentences_go_from_search_to_a_verified_row_and_altered_ones_do_not(real, shared_tool):
    chance, truth, verified, tried = random.Random(1), shared_tool("score_text").truth, 0, 0
    env = {"ZOTERO_PDF_TEXT_CONFIG": real.config, "CITEPROOF_MCP_HOME": real.folder / "reviews"}
    with serving("zotero-fulltext-mcp", env=env) as fulltext, serving("citeproof-mcp", env=env) as reviews:
        review_id = reviews.call("review_create", title="Real papers", question="Do quotes hold?")["review_id"]
        for paper in json.loads((DATA / "papers" / "papers.json").read_text(encoding="utf-8")):
            numeric = [s for s in truth(DATA / "papers" / f"{paper['slug']}.xml")[0] if re.search(r"\d\.\d", s)]
            if not numeric:
                continue
            sentence = chance.choice(numeric)
            query = " ".join(re.findall(r"\b[a-z]{5,}\b|\d+\.\d+", sentence)[:12])
            within = {"attachment_key": real.keys[paper["slug"]], "query": query, "search_mode": "any_terms"}
            chunk = fulltext.read(fulltext.call("search_within_fulltext", **within)["results"][0])
            paper_ref = paper["doi"] or f"title:{paper['title']}|{paper['year']}"
            row = {"review_id": review_id, "paper_ref": paper_ref, "outcome": "Any", "study_design": "Any"}
            result = reviews.call("evidence_record", **row, quote=sentence, source_locator=chunk["source_locator"])
            tried, verified = tried + 1, verified + result["quote_verified"]
            assert (result["source"]["identity"], result["source"]["kind"]) == ("confirmed", "library")
            altered = re.sub(r"(?<=\d\.)\d", lambda digit: str((int(digit[0]) + 3) % 10) + "7", sentence, count=1)
            assert not reviews.call("evidence_record", **row, quote=altered, source_text=altered)["quote_verified"]
    assert tried > 40
    assert verified >= 0.9 * tried


def letters(text):
    return Counter(re.findall(r"[a-z]|[0-9]", unicodedata.normalize("NFKD", re.sub("</?su[bp]>", "", text)).lower()))


def inner_spans(page):
    """Bare text, less the margins in which furniture stands, what is as pale as paper, and what is drawn twice."""
    width, height = page.cropbox.width, page.cropbox.height
    blocks = page.get_text("dict", flags=pymupdf.TEXT_MEDIABOX_CLIP)["blocks"]
    drawn = (span for block in blocks for line in block["lines"] for span in line["spans"] if span["color"] < 0xD0D0D0)
    spans = {(span["text"], *map(round, span["origin"])): span for span in drawn}.values()
    return [s for s in spans if 0.09 < s["origin"][0] / width < 0.91 and 0.14 < s["origin"][1] / height < 0.86]


def test_nothing_but_page_furniture_is_dropped(real):
    """Letters and digits are counted page by page, since every step in between may join or part words."""
    losses = {}
    for slug, document in real.documents.items():
        page_map, kept = document.conversion.page_map, defaultdict(str)
        for page, start, end in zip(page_map.pages, page_map.offsets, [*page_map.offsets[1:], None], strict=True):
            # A table that runs on has its header once.
            kept[page] += document.text[start:end] + (table_header(document.text, start) or "")
        with pymupdf.open(DATA / "papers" / f"{slug}.pdf") as pdf:
            pages = list(map(inner_spans, pdf))
        # The letters and digits of a symbol font are really signs.
        worded = {span["font"] for spans in pages for span in spans if re.search("[a-z]{4}", span["text"])}
        for number, spans in enumerate(pages, 1):
            bare = " ".join(span["text"] for span in spans if span["font"] in worded)
            if lost := letters(bare) - letters(kept[number]):
                losses[slug, number] = lost
    assert losses == {}


def test_every_real_paper_is_good(real):
    assert {document.paper.quality for document in real.documents.values()} == {"good"}
