"""The author's page, in a real browser, and the command that writes it."""

import json

import pymupdf
import pytest

from citeproof import Reviews
from citeproof.cli import demo_review
from citeproof.formats.draft.remarks import remarks_of
from harness import Library, run, sql, sync
from word_files import paragraph, word_file
from zotero_fulltext.extract.typeset import typeset
from zotero_fulltext.sample.papers import MORE_TRIALS

MARKUP = "<img src=x onerror=alert(1)> </script> {{ 7*7 }}"
QUOTE = "mean difference -12.4 minutes, 95% CI -18.2 to -6.6"
DRAFT = f"""\
# Tea and sleep

We screened 3 records. The tea shortened sleep onset (pooled mean difference -12.4 minutes, 95% CI -18.2 to -6.6).

Gnomes given moonberry tea fell asleep sooner (mean difference -14.2 minutes, 95% CI -18.2 to -6.6) [@gnome2021].
They wrote that "Snoring did differ between the groups" [@gnome2021]. The gnomes owned 731 hats [@gnome2021].

Dancing after midnight spoils sleep [@pixie2023].[^a] Insomnia affects 37.5% of toadstool dwellers [@toad2020].
Trolls sleep for 19 hours [@nobody]. {MARKUP.replace("<", "&lt;")}

Table 1. Snoring

| Trial | Note | Moonberry tea, snoring |
|---|---|---|
| Gardens [@gnome2021] | | 31 (26%) |

[^a]: Hiccups stopped within a week in 15 of 18 dragons [@dragon2019].
"""


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    library = Library(tmp_path_factory.mktemp("marked") / "library")
    sql(library.database, "insert into retractedItems values (?, '', 0)", library.item_id("5432CMED"))
    title = "Sleepless nights among the toadstools of the north"
    text = f"# {title}\ndoi:10.5555/toad\nPixie et al. reported that insomnia affects 37.5% of toadstool dwellers."
    fields = {"title": f"{title} {MARKUP}", "DOI": "10.5555/toad", "citationKey": "toad2020"}
    library.add("TQAD2345", typeset([text, MORE_TRIALS[0].pages[0]]), fields, [("Eta", "Toad")])
    sync(library)
    return library


@pytest.fixture(scope="module")
def review(shelf):
    review = Reviews(shelf.config.parent / "home", shelf.config).create("Sleep", "Does tea help?")
    for tool, arguments in demo_review.before_extraction("tea"):
        getattr(review, tool)(**arguments)
    numbers = {"effect_estimate": -12.4, "ci_lower": -18.2, "ci_upper": -6.6, "ci_level": 95}
    review.evidence_record(
        paper_ref=demo_review.TEA,
        outcome="Sleep onset",
        study_design="RCT",
        quote=QUOTE,
        effect_measure="md",
        **numbers,
    )
    review.synthesis_record("Sleep onset", measure="md")
    return review


@pytest.fixture(scope="module")
def marked(review, shelf):
    draft = shelf.config.parent / "draft.md"
    draft.write_text(DRAFT, "utf-8")
    result = review.export_check(draft)
    draft.with_suffix(".html").write_bytes(result["content"])
    return result, draft.with_suffix(".html").as_uri()


@pytest.fixture
def page(browser, marked):
    page = browser.new_page(viewport={"width": 1300, "height": 800})
    faults = []
    page.on("pageerror", faults.append)
    page.on("console", faults.append)
    page.on("request", lambda request: request.url.startswith(("file:", "data:")) or faults.append(request.url))
    page.goto(marked[1])
    yield page
    page.close()
    assert faults == []


def open_mark(page, text):
    page.locator(f'#draft a.spot:text-is("{text}")').first.click()
    return page.locator("#panel").inner_text()


def test_the_draft_is_whole_and_each_number_has_its_sign_and_name(page, marked):
    marks = page.locator("a.number").evaluate_all("all => all.map(a => [a.textContent, a.dataset.sign, a.title])")
    assert [text.rstrip("%") for text, _, _ in marks] == [number["text"] for number in marked[0]["numbers"]]
    for expected in (
        ["-18.2", "✓", "Matched"],
        ["-14.2", "✕", "Differs"],
        ["731", "?", "Not confirmed"],
        ["37.5%", "!", "Second-hand"],
        ["19", "○", "Not compared"],
        ["15", "!", "Matched in a retracted paper"],
    ):
        assert expected in marks
    assert page.locator("#draft h3").inner_text() == "Tea and sleep"
    assert page.locator("#draft td").all_inner_texts() == ["Gardens [@gnome2021]", "", "31 (26%)"]
    assert page.locator(page.locator("#draft sup a").get_attribute("href")).inner_text().startswith("1 Hiccups")
    assert MARKUP in page.locator("#draft").inner_text()
    assert MARKUP in open_mark(page, "37.5%")
    assert page.locator("#problems h3").all_inner_texts() == [
        "✕ Numbers that differ 1",
        "✕ Quotations that differ 1",
        "✕ Retracted papers 1",
        "! Second-hand numbers 1",
        "? Numbers that were looked for and not confirmed 1",
        "? Citations that could not be followed 1",
    ]
    assert (
        page.evaluate(
            """() => [...document.querySelectorAll('a[href^="#"]')]
            .filter(a => document.querySelectorAll(a.getAttribute("href")).length !== 1).length"""
        )
        == 0
    )


def test_a_click_shows_the_printed_number_alone_on_its_page(page, shelf):
    page.locator("#problems a", has_text="-14.2").click()
    assert "The paper says -12.4, not -14.2." in page.locator("#panel").inner_text()
    (mark,) = page.locator("#panel .mark:visible").all()
    with pymupdf.open(shelf.pdf("DEMA2345")) as pdf:
        assert pdf[1].get_textbox(json.loads(mark.get_attribute("data-box"))).strip() == "-12.4"
    assert page.locator("#panel img:visible").evaluate("image => image.naturalWidth") > 100

    open_mark(page, "Quotation differs")
    assert page.locator("#panel ins:visible").all_inner_texts() == ["not"]
    offered = open_mark(page, "Closest passage")
    assert "read it and judge" in offered
    assert "Matched" not in offered


def test_the_record_shows_its_diagram_its_forest_plot_and_the_entry_behind_a_study(page):
    open_mark(page, "3")
    assert "Records screened" in page.locator("#panel svg:visible").text_content()
    assert "Analysis 1: Sleep onset" in open_mark(page, "-12.4")
    page.locator("#panel .plot a:visible").first.click()
    assert QUOTE in page.locator("#panel .card:visible").inner_text()
    assert page.locator("#panel .card img:visible").count() == 1


def test_the_keyboard_reaches_each_problem_and_comes_back(page):
    visited = []
    for key in "nnnnnnnp":
        page.keyboard.press(key)
        visited.append(page.locator(":focus").inner_text())
    problems = ["-14.2", "Quotation differs", "731", "37.5%", "Not followed", "Retracted"]
    assert visited == [*problems, "-14.2", "Retracted"]
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    assert page.locator("#panel:focus .remark:visible h3").inner_text() == "18"
    page.keyboard.press("Escape")
    assert page.locator(":focus").inner_text() == "18"
    assert page.locator(".remark:visible").count() == 0


def test_a_phone_shows_the_number_above_its_source_and_paper_shows_each_problem(page):
    page.set_viewport_size({"width": 360, "height": 700})
    for text in ("-12.4", "15", "-14.2"):
        open_mark(page, text)
        spot = page.locator(".spot.current").bounding_box()
        assert 0 <= spot["y"] < page.locator("#panel").bounding_box()["y"] - spot["height"]
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        page.locator("#close").click()
    page.emulate_media(media="print")
    assert page.locator(".remark:visible").count() == 6
    assert page.locator("button:visible").count() == 0


def test_without_its_pdf_a_passage_is_shown_as_text(review, shelf, tmp_path):
    (tmp_path / "draft.md").write_text("We followed 1,204 woodland pixies [@pixie2023].")
    pdf = shelf.pdf("DEMB2345")
    moved = pdf.rename(tmp_path / "moved.pdf")
    try:
        html = review.export_check(tmp_path / "draft.md")["content"].decode()
    finally:
        moved.rename(pdf)
    assert "No picture. The PDF is missing" in html
    assert "three make-believe winters" in html


def test_a_number_from_a_tables_header_is_marked_there(review, tmp_path):
    (tmp_path / "draft.md").write_text("With moonberry tea (n = 46), mean sleep onset was 26.0 (SD 17.5) [@toad2020].")
    result = review.export_check(tmp_path / "draft.md")
    assert result["numbers"][0]["source"]["value"] == "46"
    assert 'title="46: Matched"' in result["content"].decode()


def test_a_flagged_entry_is_one_problem_however_many_numbers_rest_on_it(marked):
    numbers = [
        {**number, "cautions": ["entry_flagged"]}
        for number in marked[0]["numbers"]
        if number["source"] and number["source"].get("fact_kind") == "analysis"
    ]
    remarks = [remark for remark in remarks_of({**marked[0], "numbers": numbers}) if remark.subject == "number"]
    assert [(remark.topic.sign, remark.is_problem) for remark in remarks] == [("!", True), ("!", False), ("!", False)]


def test_the_command_writes_what_the_ending_says_and_never_over_a_draft(shelf, tmp_path):
    content = word_file(paragraph("Of the gnomes, 92 of 55 patients slept."))
    for name in ("draft.docx", "other.docx"):
        (tmp_path / name).write_bytes(content)
    (tmp_path / "draft.md").write_text("It has 12 words.")
    (tmp_path / "linked.html").hardlink_to(tmp_path / "draft.md")

    def check(draft, output):
        done = run("citeproof", "check", tmp_path / draft, "-o", tmp_path / output, "--config", shelf.config, "--json")
        return done.returncode, json.loads(done.stdout)

    for _ in range(2):
        status, reply = check("draft.docx", "copy.docx")
        assert (status, reply["output"], reply["counts"]["differs"]) == (1, str(tmp_path / "copy.docx"), 2)
    assert check("draft.md", ".")[0] == 0
    for draft, output in (
        ("draft.docx", "draft.docx"),
        ("copy.docx", "copy.docx"),
        ("draft.docx", "other.docx"),
        ("draft.md", "linked.html"),
        ("draft.md", "new.docx"),
        ("draft.docx", "new.pdf"),
    ):
        status, reply = check(draft, output)
        assert (status, reply["code"]) == (2, "invalid_output")
    written = {path.name for path in tmp_path.glob("*.*")}
    assert written == {"draft.docx", "other.docx", "draft.md", "linked.html", "copy.docx", "draft-check.html"}
    assert (tmp_path / "draft.docx").read_bytes() == (tmp_path / "other.docx").read_bytes() == content
