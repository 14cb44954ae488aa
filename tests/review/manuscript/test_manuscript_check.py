import json
import subprocess
import sys

import pytest

from citeproof import Reviews
from citeproof.api.base import python_author
from citeproof.library import Document
from citeproof.store.home import Home
from harness import Library, files_in, run, serving, sql, sync
from word_files import paragraph, word_file, zotero
from zotero_fulltext.extract.typeset import typeset

ONSET = "Gnomes given moonberry tea fell asleep sooner (mean difference -12.4 minutes, 95% CI -18.2 to -6.6)"
HICCUPS = "Hiccups stopped within a week in 15 of 18 dragons"
TITLE = "Moonberry tea for sleep onset in garden gnomes: a fictional randomised trial"
DOI = "10.5555/fictional.moonberry"
REFERENCES = f"References\n\n1. Gnome A, Troll B. {TITLE}. J Im Med. 2021;4:101-2."
BIB = f"@string{{j = {{J}}}}\n@article{{mine, title = {{{TITLE}}}, author = {{Gnome, Alpha}}, year = 2021}}"
DRAFTS = {
    "field.docx": word_file(paragraph("Results"), paragraph(f"{ONSET} ", zotero("(1)", "5432AMED"), ".")),
    "key.md": f"# 3 Results\n\n{ONSET} [@gnome2021, p. 102].".encode(),
    "bib.tex": ("\\section{Results}" + ONSET.replace("%", "\\%") + " \\citep{mine}.\\bibliography{refs}").encode(),
    "names.txt": f"Results\n{ONSET} (Gnome & Troll, 2021).".encode(),
    "raised.txt": f"Results\n\n{ONSET}.¹\n\n{REFERENCES}".encode(),
}


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    """The sample library, in which the dragons are retracted and one item has the PDF of another paper."""
    library = Library(tmp_path_factory.mktemp("manuscript") / "library")
    sql(library.database, "insert into retractedItems values (?, '', 0)", library.item_id("5432CMED"))
    fields = {
        "title": "Lantern oil prices in the goblin markets of the north",
        "DOI": "10.5555/oil",
        "citationKey": "oil",
    }
    library.add("WRNG2345", library.pdf("DEMC2345").read_bytes(), fields, [("Eta", "Goblin")])
    trial = {"title": TITLE, "DOI": "10.5555/fictional.moonberry", "date": "2021"}
    text = "The owl blinked 417 times during each watch.\n"
    text += "## Introduction\nInsomnia affects 37.5% of toadstool dwellers [4]."
    text += "\n## Results\nMoths visited the lantern in 22 of 55 gardens (60%)."
    supplement = typeset([f"# {TITLE}\ndoi:10.5555/fictional.moonberry\n{text}"])
    library.add("SUPP2345", supplement, trial, [("Alpha", "Gnome"), ("Beta", "Troll")])
    sync(library)
    return library


@pytest.fixture
def reviews(shelf, tmp_path):
    return Reviews(tmp_path / "home", shelf.config)


def statuses(result):
    return [(number["text"], number["status"]) for number in result["numbers"]]


@pytest.mark.parametrize("name", DRAFTS)
def test_every_format_leads_to_the_same_page(reviews, tmp_path, name):
    (tmp_path / "refs.bib").write_text(BIB)
    (tmp_path / name).write_bytes(DRAFTS[name])
    result = reviews.check_file(tmp_path / name)
    assert statuses(result) == [("-12.4", "matched"), ("-18.2", "matched"), ("-6.6", "matched")]
    first = result["numbers"][0]
    assert (first["paragraph"], first["start"], first["cautions"]) == (2, ONSET.index("-12.4"), [])
    assert (first["source"]["attachment_key"], first["source"]["page_label"]) == ("DEMA2345", "102")
    assert result["warnings"] == result["citations_not_followed"] == []


def test_a_number_is_looked_for_only_in_the_pdfs_of_its_own_paper(reviews):
    result = reviews.manuscript_check(
        f"{HICCUPS} [@pixie2023]. {HICCUPS} [@oil]. {HICCUPS} [@nobody]. {HICCUPS} [@nobody].\n\n{HICCUPS}.\n\n"
        "The owl blinked 417 times during each watch [@gnome2021]."
    )
    assert [number["reason"] for number in result["numbers"] if number["text"] in ("15", "417")] == [
        "not_found",
        *["citation_not_followed"] * 3,
        "no_citation",
        "stated",
    ]
    unfollowed = [(each["citation"], each["reason"], each["times_cited"]) for each in result["citations_not_followed"]]
    assert unfollowed == [("@oil", "other_paper", 1), ("@nobody", "not_in_library", 2)]


def test_matched_numbers_that_do_not_fit_each_other_have_a_caution(reviews):
    numbers = reviews.manuscript_check("Moths visited the lantern in 22 of 55 gardens (60%) [@gnome2021].")["numbers"]
    assert [(each["status"], each["cautions"]) for each in numbers] == [("matched", ["numbers_do_not_fit"])] * 3


@pytest.fixture
def review(reviews):
    """A review of the gnomes' trial, with a pooled result and an entry whose quote is not in the paper."""
    review = reviews.create(title="Tea", question="Does moonberry tea help gnomes?")
    for stage in ("title_abstract", "full_text"):
        review.screening_record(DOI, stage, "include")
    effect = {"effect_measure": "md", "effect_estimate": -12.4, "ci_lower": -18.2, "ci_upper": -6.6}
    quote = "mean difference -12.4 minutes, 95% CI -18.2 to -6.6"
    review.evidence_record(DOI, "Sleep onset", "RCT", quote, intervention="Moonberry tea", **effect)
    review.synthesis_record("Sleep onset", "md")
    effect = {"effect_measure": "rr", "effect_estimate": 0.35, "ci_lower": 0.15, "ci_upper": 0.82}
    review.evidence_record(DOI, "Sleepwalking", "RCT", "Sleepwalking was rare (RR 0.35, 0.15-0.82)", **effect)
    return review


def test_an_entry_without_proof_confirms_nothing(review):
    (number,) = review.manuscript_check("The RR for sleepwalking was 0.35 [@gnome2021].")["numbers"]
    assert (number["status"], number["reason"], number["cautions"]) == ("unknown", "doubtful_entry", ["entry_flagged"])


def test_a_pooled_result_is_wrong_under_another_recorded_outcome_but_not_in_other_words(review):
    result = "(pooled MD -12.4, 95% CI -18.2 to -6.6)"
    expected = {
        "Gnomes fell asleep sooner with the tea": "matched",
        "The tea shortened sleep latency": "unknown",
        "The tea reduced sleepwalking": "differs",
    }
    for words, status in expected.items():
        assert {each["status"] for each in review.manuscript_check(f"{words} {result}.")["numbers"]} == {status}


def test_the_paper_decides_against_an_entry_without_proof_and_both_values_are_shown(reviews):
    review = reviews.create(title="Tea", question="Does moonberry tea help gnomes?")
    effect = {"effect_measure": "md", "effect_estimate": -14.2, "ci_lower": -18.2, "ci_upper": -6.6}
    review.evidence_record(DOI, "Sleep onset", "RCT", ONSET.replace("12.4", "14.2"), **effect)
    for value, status in (("-12.4", "matched"), ("-14.2", "differs")):
        text = f"Sleep onset was shorter (mean difference {value} minutes, 95% CI -18.2 to -6.6) [@gnome2021]."
        estimate = review.manuscript_check(text)["numbers"][0]
        assert (estimate["status"], estimate["source"]["value"]) == (status, "-12.4")
        assert "sources_disagree" in estimate["cautions"]
        assert "The record has -14.2" in estimate["note"]


def test_a_changed_number_differs_with_both_values_and_a_cited_one_is_second_hand(reviews):
    changed, *limits = reviews.manuscript_check(f"{ONSET.replace('12.4', '14.2')} [@gnome2021].")["numbers"]
    assert (changed["text"], changed["status"], changed["source"]["value"]) == ("-14.2", "differs", "-12.4")
    assert [limit["status"] for limit in limits] == ["matched", "matched"]
    result = reviews.manuscript_check("Insomnia affects 37.5% of toadstool dwellers [@gnome2021].")
    assert result["numbers"][0]["cautions"] == ["second_hand"]
    assert result["counts"]["second_hand"] == 1


def test_quotations_and_offered_passages(reviews):
    result = reviews.manuscript_check(
        'They wrote that “[s]noring did not differ between the groups,” [@gnome2021] and "Snoring did differ between '
        'the groups" [@gnome2021]. It is "wholly unheard of here" [@nobody], and "nobody said these words".\n\n'
        "Dancing after midnight spoils sleep [@pixie2023]."
    )
    assert [each["status"] for each in result["quotations"]] == ["matched", "differs", "unknown", "unknown"]
    assert "did not differ" in result["quotations"][1]["source"]["passage"]
    assert result["anything_differs"]
    offered = result["passages"][-1]
    assert "danced after midnight" in offered["source"]["passage"]
    assert "status" not in offered


def test_retractions_are_named_from_zotero_and_from_the_reviews_doi_checks(reviews):
    review = reviews.create("Sleep", "Does tea help?")
    with Home(reviews.home, python_author).review(review.review_id).writing() as writer:
        writer.record("doi_checks", {"doi": "10.5555/gone", "status": "resolved", "retracted": True}, None)
    text = f"{HICCUPS} [@dragon2019]. Others agree (doi:10.5555/gone)."
    result = review.manuscript_check(text)
    assert [(each["citation"], each["known_from"]) for each in result["retracted"]] == [
        ("@dragon2019", "zotero"),
        ("10.5555/gone", "doi_check"),
    ]
    assert result["numbers"][0]["cautions"] == ["paper_retracted"]
    assert len(reviews.manuscript_check(text)["retracted"]) == 1


@pytest.mark.parametrize(("reader", "caution"), [("is_ocr", "ocr_text"), ("is_model_read", "model_read")])
def test_a_match_in_doubtful_text_says_so(reviews, monkeypatch, reader, caution):
    monkeypatch.setattr(Document, reader, lambda *_: True)
    number = reviews.manuscript_check(f"{ONSET} [@gnome2021].")["numbers"][0]
    assert number["cautions"] == [caution]
    assert "Check the page" in number["note"]


def test_without_a_library_only_the_arithmetic_is_checked(review_server):
    result = review_server.call("manuscript_check", text="In all, 92 of 55 patients slept. It took 12 days [@a].")
    assert statuses(result) == [("92", "differs"), ("55", "differs"), ("12", "unknown")]
    assert not result["library_connected"]
    assert "No library" in result["warnings"][0]
    assert result["citations_not_followed"][0]["reason"] == "no_library"


def test_the_command_exits_with_1_if_anything_differs_and_changes_nothing(shelf, tmp_path):
    draft = tmp_path / "draft.md"
    environment = {"CITEPROOF_MCP_HOME": str(tmp_path / "home")}
    draft.write_text(f"{ONSET} [@gnome2021].")
    before = files_in(shelf.output) | files_in(tmp_path)
    done = run("citeproof", "check", draft, "--config", shelf.config, "--json", env=environment)
    assert (done.returncode, json.loads(done.stdout)["counts"]["matched"]) == (0, 3)
    assert files_in(shelf.output) | files_in(tmp_path) == before

    draft.write_text("Of these, 92 of 55 patients slept [@nobody].")
    done = run("citeproof", "check", draft, "--config", shelf.config, env=environment)
    assert done.returncode == 1
    assert "Paragraph 1: 92." in done.stdout
    assert "@nobody. The paper is not in the library" in done.stdout


def test_the_tool_reads_only_the_inbox_and_pages_its_lists(shelf, tmp_path):
    inbox = tmp_path / "home" / "inbox"
    inbox.mkdir(parents=True)
    (inbox / "a.docx").write_bytes(DRAFTS["field.docx"])
    (tmp_path / "b.docx").write_bytes(DRAFTS["field.docx"])
    with serving("citeproof-mcp", "--config", shelf.config, env={"CITEPROOF_MCP_HOME": inbox.parent}) as server:
        assert server.call("manuscript_check", file="a.docx")["counts"]["matched"] == 3
        assert server.call("manuscript_check", file=str(tmp_path / "b.docx"))["code"] == "file_not_allowed"
        assert server.call("manuscript_check", file="a.docx", text="Both.")["code"] == "invalid_input"
        assert not server.call("manuscript_check", text="A draft.", review_id="none")["ok"]

        long = "It took 12 days. " * 200 + "Then 92 of 55 patients slept."
        assert server.call("manuscript_check", text=long)["next_offset"] == 200
        assert len(server.call("manuscript_check", text=long, offset=200)["numbers"]) == 2
        assert len(server.call("manuscript_check", text=long, status="differs")["numbers"]) == 2
        assert len(json.dumps(server.tools()["manuscript_check"].model_dump(by_alias=True))) <= 750


def test_no_parser_is_loaded_before_a_draft_needs_it():
    code = "import sys, citeproof.api; print({'docx', 'lxml', 'pylatexenc', 'markdown_it', 'yaml'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
