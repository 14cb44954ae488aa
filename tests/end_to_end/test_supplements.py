"""Files that are no PDF, from Zotero to a proof."""

from types import SimpleNamespace

import pytest

from harness import Library, command, convert, reasons, reviewing, run, serving, sync
from other_files import attach, jats, workbook

DOI = "10.5555/tea.2020"
TITLE = "Hot tea for the pain of waiting in line"
ROW = "Nausea | 12 (24.0) | 20 (39.2)"
TEA = {"name": "Tea", "role": "intervention", "n": 50}
WATER = {"name": "Water", "role": "comparator", "n": 51}


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    folder = tmp_path_factory.mktemp("supplements")
    library = Library(folder / "library")
    library.add_paper("MAIN2345", TITLE, f"doi:{DOI}\n\nTea eased the pain in most of those who waited.", DOI=DOI)
    rows = [["Table S2. Harms, n (%), as in doi:10.5555/other"], ["Event", "Tea (n=50)", "Water (n=51)"]]
    rows += [ROW.split(" | "), ["Headache", "3 (6.0)", "4 (7.8)"]]
    sheet = attach(library, "MAIN2345", "SHEET234", "harms.xlsx", workbook(rows, title="Table S2"))
    page = "<h2>Results</h2><p>Tea eased the pain in most of those who waited.</p><p hidden>Tea cured all of them.</p>"
    page += "<p>We asked again &lt;b&gt;later. Only 9 of the 50 still drank it. The rest had stopped.</p>"
    attach(library, "MAIN2345", "PAGE2345", "snapshot", page, "text/html")
    other = '<article-id pub-id-type="doi">10.5555/geese</article-id>'
    other += "<title-group><article-title>The flight of geese across the northern sea</article-title></title-group>"
    attach(library, "MAIN2345", "WRNG2345", "a.xml", jats("<p>Geese flew farther in 14 of 20 years.</p>", other))
    attach(library, "MAIN2345", "ZIPS2345", "data.zip", b"PK")
    report = convert(library.config, "--strict")
    with (
        reviewing(library.config, folder) as review,
        serving("zotero-fulltext-mcp", "--config", library.config) as text,
    ):
        yield SimpleNamespace(library=library, report=report, review=review, text=text, sheet=sheet, folder=folder)


def test_what_is_not_indexed_is_named(trial):
    assert (trial.report["pdfs"], trial.report["indexed"], trial.report["other_files"]) == (7, 7, 3)
    assert reasons(trial.report) == {"ZIPS2345": "unsupported_type"}
    (gap,) = trial.text.call("library_status")["library"]["unindexed"]
    assert (gap["attachment_key"], gap["file_name"], gap["reason"]) == ("ZIPS2345", "data.zip", "unsupported_type")
    again = run("zotero-fulltext", "convert-new", "--config", trial.library.config).stdout
    assert "7 of 7 files indexed: 0 converted" in again
    assert "data.zip" in again
    assert command(trial.library, "dry-run")["counts"]["convert"] == 0


def test_a_file_without_pages_is_placed_by_its_section(trial):
    (hit,) = trial.text.call("search_fulltext", query="nausea")["results"]
    assert (hit["title"], hit["page"], hit["pages"], hit["section"]) == (TITLE, None, [], "Table S2")
    assert hit["zotero_url"] == "zotero://open-pdf/library/items/SHEET234"
    assert ROW in trial.text.read(hit)["text"]
    assert trial.text.call("get_outline", attachment_key="SHEET234")["tables"][0]["page"] is None
    assert "has no pages" in trial.text.error("get_page_image", attachment_key="SHEET234", chunk_index=0)
    assert "has no pages" in trial.text.error("get_fulltext_chunk", attachment_key="SHEET234", page=1)


def test_numbers_of_a_supplement_are_bound_to_their_row_and_column(trial):
    arms = [TEA | {"events": 12}, WATER | {"events": 20}]
    right = trial.review.cite(DOI, ROW, "Nausea", arms=arms)
    assert right["quote_verified"]
    assert (right["flags"], right["source"]["attachment_key"], right["source"]["page"]) == ([], "SHEET234", None)
    assert 'in harms.xlsx, under "Table S2"' in right["quote_note"]
    assert {(number["status"], number["page"]) for number in right["numbers"] if number["span"]} == {("bound", None)}
    swapped = trial.review.cite(DOI, ROW, "Nausea again", arms=[TEA | {"events": 20}, WATER | {"events": 12}])
    assert "number_conflict" in [flag["code"] for flag in swapped["flags"]]
    assert trial.review.review_verify()["holds"]


def test_a_pdf_is_cited_before_a_snapshot_and_neither_hidden_text_nor_another_paper_verifies(trial):
    assert trial.review.cite(DOI, "Tea eased the pain in most of those who waited.")["source"]["page"] == 1
    assert not trial.review.cite(DOI, "Tea cured all of them.")["quote_verified"]
    assert not trial.review.cite(DOI, "Geese flew farther in 14 of 20 years.")["quote_verified"]


def test_the_report_shows_such_quotes_in_their_context(trial):
    trial.review.cite(DOI, "Headache | 3 (6.0) | 4 (7.8)", extra_quotes=["Only 9 of the 50 still drank it."])
    trial.review.cite(DOI, "Only 9 of the 50 still drank it.")
    file = trial.folder / "report.html"
    trial.review.command("report", "--output", file, "--config", trial.library.config)
    page = file.read_text("utf-8")
    assert "&lt;b&gt;later. <mark>Only 9 of the 50 still drank it" in page
    assert "Found in snapshot" in page
    for shown in ("harms.xlsx", "Water (n=51)</th>", "items/SHEET234"):
        assert shown in page
    assert "No picture" not in page
    assert "None" not in page.partition("<article")[2].rpartition("</article>")[0]


def test_a_supplement_alone_does_not_stand_for_its_paper(library, tmp_path):
    library.add_paper("MAIN2345", TITLE, "Text.", DOI=DOI)
    attach(library, "MAIN2345", "DATA2345", "data.csv", "Arm,n\nTea,50\n")
    library.trash("MAIN2345")
    sync(library)
    with reviewing(library.config, tmp_path) as review:
        quote = "Tea eased the pain in most of those who waited."
        assert review.cite(DOI, quote, source_text=quote)["quote_verified"]
        assert review.review_verify()["holds"]


def test_an_attached_file_of_notes_verifies_nothing_unless_the_user_vouches_for_it(library, tmp_path):
    library.add_paper("MAIN2345", TITLE, "Text.", DOI=DOI)
    attach(library, "MAIN2345", "MINE2345", "reading_notes.md", f"# {TITLE}\n\nTea cured every one of them.")
    attach(library, "MAIN2345", "SUPP2345", "Supplementary Notes.txt", "Nobody was sick after the tea.")
    sync(library)
    with reviewing(library.config, tmp_path) as review:
        assert review.cite(DOI, "Nobody was sick after the tea.")["quote_verified"]
        refused = review.cite(DOI, "Tea cured every one of them.")
        assert (refused["quote_verified"], "a reader's notes" in refused["quote_note"]) == (False, True)
        library.configure(manually_accepted_attachment_keys=["MINE2345"])
        sync(library)
        assert review.cite(DOI, "Tea cured every one of them.")["quote_verified"]


def test_a_slow_file_times_out_once_and_is_read_with_more_time(library):
    attach(library, "DEMA2345", "SLOW2345", "data.csv", "Site,Tea\n" + "Site,1.5\n" * 20_000)
    timed_out = sync(library, seconds=0.05, keys=frozenset(["SLOW2345"]))
    assert [(problem.attachment_key, problem.reason) for problem in timed_out.problems] == [("SLOW2345", "timeout")]
    steps = command(library, "dry-run")["steps"]
    assert [(step["action"], step["reason"]) for step in steps if step["attachment_key"] == "SLOW2345"] == [
        ("skip", "timeout")
    ]
    assert sync(library, seconds=60, keys=frozenset(["SLOW2345"])).problems == []
