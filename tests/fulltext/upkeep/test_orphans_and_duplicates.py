"""Unattached and duplicate PDFs."""

import json

import pytest

from harness import command, files_in, serving, sql, sync
from zotero_fulltext.extract.typeset import typeset

TITLE = "Sneezing in giants after pepper exposure: a fictional trial"


@pytest.fixture
def linked(library):
    folder = library.output.parent / "linked" / "deep"
    folder.mkdir(parents=True)
    library.configure(linked_attachments="linked")
    for key, title, doi in (("GIAN2345", TITLE, ""), ("TROL2345", "Trolls and bridges", "10.5555/trolls")):
        library.add(key, b"", {"title": title, "DOI": doi}, [("Zeta", "Sprite")]).unlink()
    (folder / "scan 1.PDF").write_bytes(typeset([f"# {TITLE}\nZeta Sprite\nGiants sneeze."]))
    (folder / "trolls.pdf").write_bytes(typeset(["# Trolls and bridges\ndoi:10.5555/trolls"]))
    (folder / "citing.pdf").write_bytes(typeset([f"# Elves\nAda Elf\n## References\n1. Sprite Z. {TITLE}. 2020."]))
    (folder / "broken.pdf").write_bytes(b"not a PDF")
    library.add_paper("LINK2345", "Linked", "Attached already.").rename(folder / "attached.pdf")
    statement = "update itemAttachments set linkMode = 2, path = 'attachments:deep/attached.pdf' where itemID = ?"
    sql(library.database, statement, library.item_id("LINK2345"))
    return folder


def test_unattached_pdfs_are_paired_by_content_and_decisions_last(library, linked, tmp_path):
    def pairs(status):
        listed = server.call("list_orphan_candidates", status=status)["candidates"]
        assert "deep" not in json.dumps(listed)
        return {c["candidate_parent_key"]: c["identity_rule"] for c in listed}

    before = files_in(linked), files_in(library.data_directory)
    with serving("zotero-fulltext-mcp", "--config", library.config) as server:
        assert pairs("all") == {}
        report = command(library, "find-orphan-parents", "--output-dir", tmp_path / "out")
        outcomes = [orphan["outcome"] for orphan in report["orphans"]]
        assert outcomes == ["corrupt", "no_match", "candidates", "candidates"]
        assert json.loads((tmp_path / "out" / "orphan_candidates.json").read_text()) == report
        assert pairs("pending") == {"5432NAIG": "title_author_or_year", "5432LORT": "doi_exact"}
        assert (files_in(linked), files_in(library.data_directory)) == before

        pair = ["--orphan-sha256", report["candidates"][0]["orphan_sha256"], "--parent-key"]
        assert command(library, "orphan-candidate", *pair, "5432naig", "--skip", "--reason", "A draft")["ok"]
        assert command(library, "orphan-candidate", *pair, "5432LORT", "--skip", status=2)["ok"] is False
        assert command(library, "orphan-candidate", *pair, "5432NAIG", status=2)["code"] == "invalid_input"
        (linked / "trolls.pdf").rename(library.pdf("TROL2345"))
        command(library, "find-orphan-parents")
        assert list(pairs("pending")) == []
        assert list(pairs("skipped")) == ["5432NAIG"]
        assert list(pairs("resolved")) == ["5432LORT"]
    assert sync(library, keys=frozenset(["TROL2345"])).converted == 0


def test_a_limit_gives_each_unattached_pdf_its_turn_and_an_empty_folder_settles_nothing(library, linked, tmp_path):
    read = set()
    for _ in range(2):
        report = command(library, "find-orphan-parents", "--limit", 2)
        read.update(orphan["path"] for orphan in report["orphans"])
    assert len(read) == 4
    before = (library.output / "orphans.json").read_text()
    linked.rename(tmp_path / "away")
    assert command(library, "find-orphan-parents")["loose_pdfs"] == 0
    assert (library.output / "orphans.json").read_text() == before


@pytest.mark.parametrize("content", ["{", '{"format_version": 99, "candidates": []}'])
def test_decisions_that_cannot_be_read_are_not_overwritten(library, linked, content):
    library.output.mkdir()
    (library.output / "orphans.json").write_text(content)
    assert command(library, "find-orphan-parents", status=2)["ok"] is False
    assert (library.output / "orphans.json").read_text() == content


def test_attachments_with_the_same_bytes_or_text_are_grouped(library):
    def groups():
        found = command(library, "find-duplicate-attachments")["groups"]
        return [([copy["attachment_key"] for copy in group["attachments"]], group["same_bytes"]) for group in found]

    library.add("SAME2345", library.pdf("DEMA2345").read_bytes(), {"title": "Again"})
    library.add("NOTE2345", library.pdf("DEMB2345").read_bytes() + b"\n% saved again", {"title": "Annotated"})
    for number in (1, 2):
        library.add(f"BLNK234{number}", typeset([""] * number), {"title": "Blank"})
    assert groups() == [(["DEMA2345", "SAME2345"], True)]
    sync(library)
    assert groups() == [(["DEMA2345", "SAME2345"], True), (["DEMB2345", "NOTE2345"], False)]
