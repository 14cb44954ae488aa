"""A Zotero without a plugin or a writing API gets the PDF of a paper that was just added."""

import json

import httpx
import pytest

from harness import run, sql
from zotero_fulltext.live import importing
from zotero_fulltext.live.applying import apply
from zotero_fulltext.live.download import Web
from zotero_fulltext.live.items import WantedPaper
from zotero_fulltext.live.plans import approve
from zotero_fulltext.live.zotero import Zotero

DOI = "10.5555/new.tea"
PDF = b"%PDF-1.4 of tea"
SAVE_ATTACHMENT = "/connector/saveAttachment"


def the_web(request):
    if request.headers["Host"] == "api.crossref.org":
        return httpx.Response(200, json={"message": {"type": "journal-article", "title": ["Tea"]}})
    return httpx.Response(200, content=PDF)


def import_with_pdf(zotero, library):
    web = Web(lambda *_: ["93.184.216.34"], httpx.MockTransport(the_web))
    live = Zotero.at(library.config, zotero.url, web=web)
    return importing.with_pdf(live, importing.add(live, WantedPaper(DOI)), "https://papers.example/tea.pdf", 0)


def test_a_zotero_as_it_is_installed_gets_the_pdf_once(zotero, library):
    def writing_its_database(request, answer):
        reply = answer()
        if request.path == "/connector/saveItems":
            library.add("TEAS2345", b"", {"title": "Tea", "DOI": DOI})
            library.trash("TEAS2345")
        if request.path == SAVE_ATTACHMENT:
            sql(library.database, "delete from deletedItems")
            library.pdf("TEAS2345").write_bytes(request.body)
        return reply

    zotero.interfere = writing_its_database
    result = import_with_pdf(zotero, library)
    assert (result["route"], result["duplicate_check"]) == ("connector", "database_copy")
    linked = result["steps"][-1]
    assert (linked["outcome"], linked["attachment_key"], linked["verified_hash"]) == ("attached", "TEAS2345", True)
    assert zotero.items[-1]["url"] == f"https://doi.org/{DOI}"
    assert import_with_pdf(zotero, library)["pdf_outcome"] == "already_has_pdf"
    assert zotero.paths().count(SAVE_ATTACHMENT) == 1


@pytest.mark.parametrize(
    ("reply", "outcome", "said"),
    [
        ((404, b"No endpoint found"), "error", "7.0.16"),
        ((200, b"Library files are not editable."), "error", "not editable"),
        ((400, {"error": "SESSION_NOT_FOUND"}), "error", "SESSION_NOT_FOUND"),
        ((201, b""), "unknown", "was not seen"),
        (None, "unknown", "do not run this again"),
    ],
)
def test_a_pdf_that_did_not_arrive_is_never_called_attached(zotero, library, reply, outcome, said):
    zotero.api_version = 7
    zotero.interfere = lambda request, answer: reply if request.path == SAVE_ATTACHMENT else answer()
    result = import_with_pdf(zotero, library)
    assert (result["ok"], result["outcome"], result["pdf_outcome"]) == (False, "imported", outcome)
    assert said in json.dumps(result["steps"][-1])


def test_each_paper_of_a_plan_gets_its_own_file(zotero, library, tmp_path):
    zotero.api_version = 7
    titles = ["Hats among elves", "Ogres in winter"]
    for title in titles:
        (tmp_path / f"{title}.pdf").write_bytes(PDF + title.encode())
    candidates = tmp_path / "candidates.json"
    candidates.write_text(json.dumps([{"title": title, "year": 2020, "pdf_path": f"{title}.pdf"} for title in titles]))
    plan = tmp_path / "plan.jsonl"
    run("zotero-fulltext", "zotero-write", "plan", "--input", candidates, "--output", plan, "--config", library.config)
    approve(plan, "1,2")
    rows, result = apply(Zotero.at(library.config, zotero.url), plan, lambda row: None)
    assert (result["ok"], [row.pdf_outcome for row in rows]) == (True, ["attached", "attached"])
    attachments = {item.get("parentItem"): item["key"] for item in zotero.items}
    assert [library.pdf(attachments[row.key]).read_bytes() for row in rows] == [
        PDF + title.encode() for title in titles
    ]
