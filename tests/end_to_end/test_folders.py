"""A library of plain folders, alone or beside Zotero."""

import json
import shutil
from types import SimpleNamespace

import pytest

from citeproof import Reviews
from harness import Review, run, serving, sync
from other_files import jats
from zotero_fulltext import Library, UserError
from zotero_fulltext.config import load_config
from zotero_fulltext.extract.typeset import typeset
from zotero_fulltext.sources.file_register import FileRegister
from zotero_fulltext.sources.listing import list_files

DOI = "10.5555/tea.2020.7"
TITLE = "Hot tea for the pain of waiting in line"
QUOTE = "Pain fell in 31 of the 50 people who drank tea."
PAPER = f"J Wait 2020;4:12. doi:{DOI}\n# {TITLE}\nAna Varga, Ben Okoro and Jan van Os\n## Results\n{QUOTE}"


def write(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return path


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    """A home with neither Zotero nor a config, after `convert-new --folder`."""
    home = tmp_path_factory.mktemp("alone")
    papers = home / "My papers"
    write(papers / "trials" / "varga.pdf", typeset([PAPER]))
    write(papers / "trials" / "varga_supplement.csv", "Event,Tea (n=50),Water (n=51)\nNausea,12 (24.0),20 (39.2)\n")
    write(papers / "notes.txt", f"doi:{DOI}\n\nI think that tea cured every one of them.")
    write(papers / "photo.png", b"\x89PNG")
    write(papers / ".DS_Store", b"")
    env = {"CITEPROOF_DEFAULT_OUTPUT_FOLDER": str(home / "output"), "CITEPROOF_MCP_HOME": str(home)}
    done = run("zotero-fulltext", "convert-new", "--folder", "My papers", "--json", env=env, cwd=home)
    with serving("zotero-fulltext-mcp", env=env) as text, serving("citeproof-mcp", env=env) as server:
        report = json.loads(done.stdout)
        yield SimpleNamespace(report=report, papers=papers, env=env, text=text, review=Review(server, home), home=home)


def test_a_paper_is_described_by_its_own_file(alone):
    assert (alone.report["indexed"], alone.report["zotero_data_directory"]) == (3, None)
    assert [(each["title"], each["reason"]) for each in alone.report["problems"]] == [("photo.png", "unsupported_type")]
    (hit,) = alone.text.call("search_fulltext", query="drank")["results"]
    assert (hit["title"], hit["doi"], hit["year"]) == (TITLE, DOI, "2020")
    assert (hit["creators"], hit["zotero_url"], hit["warnings"]) == ("Ana Varga; Ben Okoro; Jan van Os", "", [])
    (item,) = alone.text.call("list_items", collection="My papers/trials")["items"]
    assert (item["title"], len(item["attachment_keys"])) == (TITLE, 2)
    assert alone.text.call("library_status")["library"]["counts"]["current"] == 3
    assert str(alone.home) not in json.dumps([hit, item])


def test_a_supplement_is_proven_but_a_readers_notes_are_not(alone):
    assert alone.review.cite(DOI, "Nausea | 12 (24.0) | 20 (39.2)")["quote_verified"]
    assert not alone.review.cite(DOI, "I think that tea cured every one of them.")["quote_verified"]


def test_notes_that_bear_the_papers_title_or_name_are_not_the_paper(tmp_path):
    opinion = "I think that tea cured every one of them."
    papers = write(tmp_path / "papers" / "varga.pdf", typeset([PAPER])).parent
    write(papers / "titled.txt", f"# {TITLE}\n\n{opinion}")
    write(papers / "clipped.md", f"# {TITLE}\n\nDOI: {DOI}\n\n## Abstract\n\n{QUOTE}\n\n## Mine\n\n{opinion}")
    write(papers / "varga - additional thoughts.txt", opinion)
    write(papers / "varga - Additional file 1.txt", "Nobody was sick.")
    config = write(tmp_path / "config.json", json.dumps({"folders": ["papers"], "output_root": "output"}))
    library = Library(config)
    library.convert_new(workers=1)
    review = Reviews(tmp_path / "home", config).create(title="Tea", question="Does it help?")
    locators = [hit["source_locator"] for hit in library.search_fulltext("cured")["results"]]
    assert len(locators) == 3
    for ref in (DOI, f"title:{TITLE}|2020"):
        assert review.evidence_record(ref, "Sickness", "Trial", quote="Nobody was sick.")["quote_verified"]
        for locator in (None, *locators):
            row = review.evidence_record(ref, "Cure", "Trial", quote=opinion, source_locator=locator)
            assert not row["quote_verified"], row["quote_note"]


def test_a_manuscript_is_checked_against_the_folder(alone):
    draft = write(alone.home / "draft.md", "Pain fell in 31 of 50 people who drank tea (Varga et al., 2020).")
    checked = json.loads(run("citeproof", "check", draft, "--json", env=alone.env).stdout)
    assert [number["status"] for number in checked["numbers"]] == ["matched", "matched"]


def test_a_proof_and_its_picture_outlast_a_move(alone):
    source = alone.review.cite(DOI, QUOTE)["source"]
    assert (source["identity"], source["page"]) == ("confirmed", 1)
    (alone.papers / "trials").rename(alone.papers / "done")
    assert not alone.text.raw("get_page_image", attachment_key=source["attachment_key"], page=1).is_error
    assert alone.review.review_verify()["holds"]

    again = json.loads(run("zotero-fulltext", "convert-new", "--json", env=alone.env).stdout)
    assert (again["indexed"], again["converted"], again["removed"]) == (3, 0, 0)
    report = alone.home / "report.html"
    assert run("citeproof", "report", alone.review.id, "--output", report, env=alone.env).returncode == 0
    assert "data:image/png" in report.read_text("utf-8")
    assert "Open in Zotero" not in report.read_text("utf-8")


def test_a_supplement_stays_with_its_paper_through_renames(tmp_path):
    papers = tmp_path / "papers"
    paper = write(papers / "varga.xml", jats(f"<p>{QUOTE}</p>", f'<article-id pub-id-type="doi">{DOI}</article-id>'))
    supplement = write(papers / "varga_supplement.csv", "Event,Tea\nNausea,12\n")
    library = Library(write(tmp_path / "config.json", json.dumps({"folders": ["papers"], "output_root": "output"})))

    def doi_of_supplement():
        library.convert_new(workers=1)
        return library.search_fulltext("nausea")["results"][0]["doi"]

    assert doi_of_supplement() == DOI
    paper.rename(papers / "Varga 2020.xml")
    write(paper, jats("<p>Geese flew.</p>", '<article-id pub-id-type="doi">10.5555/geese</article-id>'))
    assert doi_of_supplement() == DOI
    supplement = supplement.rename(papers / "harms.csv")
    assert doi_of_supplement() == DOI
    supplement.rename(papers / "okoro_supplement.csv")
    assert doi_of_supplement() == ""


def test_keys_follow_the_bytes_and_then_the_place(tmp_path):
    def keys():
        register = FileRegister(tmp_path)
        found = register.identify([str(path) for path in sorted(tmp_path.glob("*.txt"))])
        register.save()
        return {path[-5]: key for path, key in found.items()}

    a, b = write(tmp_path / "a.txt", "one"), write(tmp_path / "b.txt", "two")
    first = keys()
    a.write_text("two")
    b.write_text("one")
    assert keys() == {"a": first["b"], "b": first["a"]}
    a.write_text("two, edited")
    shutil.copy(b, tmp_path / "0.txt")
    assert keys().items() >= {"a": first["b"], "b": first["a"]}.items()
    assert len(set(keys().values())) == 3
    b.rename(tmp_path / "z.txt")
    write(b, "three")
    assert keys()["z"] == first["a"] != keys()["b"]
    (tmp_path / "files.json").write_text("{")
    assert keys()["0"] == first["a"]


def test_beside_zotero_a_folder_that_is_away_keeps_its_text_until_it_is_forgotten(library, tmp_path):
    meta = f'<article-id pub-id-type="doi">{DOI}</article-id>'
    folder = write(tmp_path / "more" / "a.xml", jats(f"<p>{QUOTE}</p>", meta)).parent
    (folder / "linked.pdf").symlink_to(library.pdf("DEMA2345"))
    opened = Library(library.config)
    assert opened.convert_new(folders=[folder], workers=1)["indexed"] == 4
    assert not sync(library).published
    folder.rename(tmp_path / "away")
    away = sync(library)
    assert [(problem.reason, problem.indexed) for problem in away.problems] == [("missing", True)]
    done = run("zotero-fulltext", "convert-new", "--config", library.config, "--forget-folder", folder)
    assert "1 removed" in done.stdout

    library.configure(zotero_data_directory=None, folders="../away")
    with pytest.raises(UserError, match="other_library"):
        sync(library)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "zotero_data_directory is missing"),
        ({"folders": ["mistyped"]}, "mistyped, under folders in the config, is no folder"),
        ({"folders": ["out"]}, "is output_root or lies inside it"),
        ({"folders": [3]}, "folders.0 must be a folder's path"),
    ],
)
def test_a_wrong_folder_is_refused(tmp_path, settings, message):
    config = write(tmp_path / "config.json", json.dumps({"output_root": "out", **settings}))
    with pytest.raises(UserError, match=message):
        Library(config).convert_new()


def test_the_output_folder_may_lie_in_the_folder(tmp_path):
    config = write(tmp_path / "config.json", json.dumps({"output_root": "out", "folders": ["."]}))
    write(tmp_path / "out" / "text" / "a.md", "Converted")
    write(tmp_path / "page.html", "Page")
    write(tmp_path / "page_files" / "frame.html", "Frame")
    assert [file.file_name for file in list_files(load_config(config))] == ["config.json", "page.html"]
