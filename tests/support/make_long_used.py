"""Store what 0.1.0 leaves only after longer use, and its answers about it.

That is DOI checks, merged papers, stored locators, timeouts, loose PDFs, and conversions by OCR and by layout. Zotero's
folder also holds four facts that 0.1.0 misread. The one change to what it wrote is `{FOLDER}` for the temporary folder
in the paths of `orphans.json`.

Run it with `python -P` of a checkout of 0.1.0. PYTHONPATH names that checkout's `tests` folder, and then this one.
It needs Tesseract.
"""

import json
import os
import random
import shutil
import tempfile
from pathlib import Path

import httpx
import pymupdf
from citeproof.registry import Registry

from citeproof.library import Library as ReviewsLibrary
from citeproof.server.tools import build_server
from citeproof_shared import __version__
from drawing import column, drawn
from harness import Library, Review, command, connected, serving, sql, sync
from make_outdated import SHOWN, scan, slow_paper

TARGET = Path(__file__).resolve().parents[1] / "released" / "long-used" / "0.1.0"
CHAPTER = "Chapters on tea lengthened sleep by 2.5 hours."
LOOSE_TITLES = {
    "GIAN2345": "Sneezing in giants after pepper exposure: a fictional trial",
    "TROL2345": "Trolls and the bridges that they guard: a fictional survey",
}
WORKS = {
    "10.5555/scan": {"title": ["The scan paper"], "author": [{"given": "Zoë", "family": "Müller"}]},
    "10.5555/layout": {"title": ["The layout paper"], "updated-by": [{"type": "retraction", "DOI": "10.5555/notice"}]},
}
REVIEW_PARTS = "history imports dedup dedup_decisions merge_conflicts screening evidence claims doi_checks"


def paper_with_figure():
    def add_figure(document):
        noise = random.Random(1).randbytes(8 * 6 * 3)
        document[0].insert_image((100, 320, 300, 470), pixmap=pymupdf.Pixmap(pymupdf.csRGB, 8, 6, noise, 0))

    prose = column(50, 200, "This is the layout paper about marmalade.", SHOWN)
    return drawn([*prose, (100, 490, "Figure 1. The herd at dawn.")], change=add_figure)


def add_misread_facts(library):
    """Add a chapter whose editor comes first, with a PMID from RIS, a lifted retraction and a key outside Zotero."""
    people = [("Edda", "Editor"), ("Arlo", "Author")]
    fields = {"title": "A chapter about tea", "DOI": "10.5555/chapter", "date": "2020", "archiveLocation": "PMID: 77"}
    library.add("CHAP2345", drawn(column(50, 200, fields["title"], CHAPTER)), fields, people)
    item_id = library.item_id("5432PAHC")
    sql(library.database, "insert into creatorTypes values (2, 'editor')")
    sql(library.database, "update itemCreators set creatorTypeID = 2 where itemID = ? and orderIndex = 0", item_id)
    sql(library.database, "insert into retractedItems values (?, '{}', 1)", item_id)
    keys = library.data_directory / "better-bibtex" / "read-only.json"
    keys.parent.mkdir()
    keys.write_text(json.dumps([{"itemID": item_id, "libraryID": 1, "itemKey": "5432PAHC", "citationKey": "tea2020"}]))


def convert(library):
    for key in ("DEMA2345", "DEMB2345", "DEMC2345"):
        library.trash(key)
        shutil.rmtree(library.pdf(key).parent)
    for key in ("SLOW2345", "SKIP2345"):
        library.add(key, slow_paper() + f"%{key}".encode(), {"title": "The plain paper about marmalade"})
    sync(library, seconds=0.1)
    command(library, "retry-timeout", "--key", "SKIP2345", "--skip", "--reason", "It is a map.")
    library.add("SCAN2345", scan(), {"title": "The scan paper about marmalade", "DOI": "10.5555/scan"})
    library.add("LAYT2345", paper_with_figure(), {"title": "The layout paper about marmalade", "DOI": "10.5555/layout"})
    add_misread_facts(library)
    sync(library)
    sync(library, keys=frozenset(["LAYT2345"]), extractor="layout")


def pair_loose_pdfs(library):
    folder = library.output.parent / "linked"
    folder.mkdir()
    library.configure(linked_attachments="linked")
    for key, title in LOOSE_TITLES.items():
        library.add(key, b"", {"title": title}, [("Zeta", "Sprite")]).unlink()
        (folder / f"{title.split()[0]}.pdf").write_bytes(drawn([(50, 100, title), (50, 140, "Zeta Sprite")]))
    first, _ = command(library, "find-orphan-parents")["candidates"]
    pair = ["--orphan-sha256", first["orphan_sha256"], "--parent-key", first["candidate_parent_key"]]
    command(library, "orphan-candidate", *pair, "--skip", "--reason", "It is a draft.")


def ask_library(library):
    """Return calls of the full-text server with their results, and the locator of each quoted paper."""
    calls = []
    locators = {}
    with serving("zotero-fulltext-mcp", "--config", library.config) as server:

        def call(tool, **arguments):
            calls.append({"tool": tool, "arguments": arguments, "result": server.call(tool, **arguments)})
            return calls[-1]["result"]

        call("list_timeout_candidates", status="all")
        call("list_orphan_candidates", status="all")
        for name, key in {"scan": "SCAN2345", "layout": "LAYT2345", "chapter": "CHAP2345"}.items():
            locators[name] = call("get_fulltext_chunk", attachment_key=key, chunk_index=0)["source_locator"]
    return calls, locators


def registries(request):
    doi = request.url.path.removeprefix("/works").removeprefix("/")
    if request.url.host == "api.crossref.org" and doi in WORKS:
        return httpx.Response(200, json={"message": {"DOI": doi, **WORKS[doi]}})
    if request.url.host == "doi.org" and doi == "10.5555/chapter":
        return httpx.Response(302, headers={"location": "https://publisher.invalid/"})
    return httpx.Response(404)


def fill(review, locators):
    titles = ["DO  - 10.5555/scan", "TI  - The scanned paper on marmalade", "TI  - Hats"]
    text = "".join(f"TY  - JOUR\n{line}\nER  -\n" for line in titles)
    review.records_import(source="PubMed", text=text, query="tea", date_run="2020-02-29")
    for record, decision in ((1, "include"), (2, "exclude")):
        review.screening_record(paper_ref=f"record:{record}", stage="title_abstract", decision=decision, reason="So.")
    review.cite("record:2", SHOWN, "merged", source_text=SHOWN)
    for name, quote in (("scan", SHOWN), ("layout", SHOWN), ("chapter", CHAPTER)):
        assert review.cite(f"10.5555/{name}", quote, name, source_locator=locators[name])["quote_verified"]
    claim = {"claim_text": "Tea helps.", "label": "supported", "reason": "It says so.", "quote": SHOWN}
    review.claim_record(paper_ref="10.5555/scan", source_locator=locators["scan"], **claim)
    review.dedup_decide(record_a=1, record_b=2, decision="merge", reason="It is one paper.")
    review.dedup_papers()
    review.verify_dois(dois=[*WORKS, "10.5555/chapter", "10.5555/invented"])
    assert review.review_verify()["holds"]


def main():
    assert __version__ == "0.1.0"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ["CITEPROOF_MCP_HOME"] = scratch
        library = Library(folder / "library")
        convert(library)
        pair_loose_pdfs(library)
        calls, locators = ask_library(library)
        with connected(
            build_server(ReviewsLibrary(library.config), Registry(httpx.MockTransport(registries)))
        ) as server:
            review = Review(server, folder)
            fill(review, locators)
            bundle = json.loads(review.export_bundle(format="json")["content"])
        record = {name: bundle[name] for name in REVIEW_PARTS.split()}
        answers = {"review_id": review.id, "record": record, "calls": calls, "locators": locators}
        (folder / "answers.json").write_text(json.dumps(answers), "ascii")
        ledger = library.output / "orphans.json"
        ledger.write_text(ledger.read_text("ascii").replace(scratch, "{FOLDER}"), "ascii")
        assert not [path for path in folder.rglob("*") if path.is_file() and folder.name.encode() in path.read_bytes()]
        print(shutil.make_archive(TARGET, "zip", folder))


if __name__ == "__main__":
    main()
