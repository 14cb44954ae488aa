"""The analyses in the audit report and among the exported figures, from a real review."""

from pathlib import Path
from types import SimpleNamespace

import pymupdf
import pytest

from harness import Library, reviewing, sync
from trials import binary, continuous, enter, reported

MARKUP = '"><img src=x onerror="window.hit=1">'
DOMAINS = ("risk_of_bias", "inconsistency", "indirectness", "imprecision", "publication_bias")
TRIALS = {"GNOM2345": (12, 120, 30, 118), "PIXI2345": (8, 60, 14, 61), "ELFS2345": (21, 200, 25, 199)}


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    folder = tmp_path_factory.mktemp("analyses")
    library = Library(folder / "library")
    results = {key: binary(*numbers) for key, numbers in TRIALS.items()}
    for key, result in results.items():
        library.add_paper(key, f"Snoring in {key}", result["quote"], DOI=f"10.5555/{key.lower()}")
    sync(library)
    with reviewing(library.config, folder) as review:
        for key, result in results.items():
            review.cite(f"10.5555/{key.lower()}", result["quote"], "Snoring", arms=result["arms"])
        enter(review, 1, reported("rr", 0.7, 0.5, 0.98), "Snoring")
        enter(review, 2, binary(1, 10, 2, 10), "Snoring", source_text="Something else entirely.")
        snoring = review.synthesis_record(outcome="Snoring", measure="rr", title=MARKUP, higher_is_better=False)
        judgements = [{"domain": domain, "levels": 0, "reason": "Fine."} for domain in DOMAINS]
        judgements[3] |= {"levels": -1, "reason": MARKUP}
        review.grade_record(synthesis_id=snoring["synthesis_id"], design="randomised", judgements=judgements)
        enter(review, 1, continuous(5.5, 2, 20, 7.5, 2, 20), "Pain")
        review.synthesis_record(outcome="Pain", measure="md", reverse=["pmid:1"])
        withdrawn = enter(review, 1, binary(3, 10, 4, 10), "Itch")
        review.synthesis_record(outcome="Itch", measure="or")
        review.record_retract(kind="evidence", id=withdrawn, reason="Wrong table.")
        library.pdf("ELFS2345").unlink()
        for name, flags in (("report.html", []), ("public.html", ["--no-images"])):
            review.command("report", "--config", library.config, "-o", folder / name, *flags)
        yield SimpleNamespace(review=review, folder=folder, library=library, snoring=snoring)


@pytest.fixture
def page(browser, audited):
    page = browser.new_page()
    page.goto((audited.folder / "report.html").as_uri())
    yield page
    page.close()


def test_an_analysis_is_shown_with_all_that_qualifies_it(page, audited):
    result = "{estimate:.2f} ({ci_lower:.2f} to {ci_upper:.2f})".format(**audited.snoring)
    assert f"RR {result}" in page.locator("#findings").inner_text()
    assert page.locator("#footnote-a").inner_text() == f"a Downgraded one level for imprecision: {MARKUP}"
    shown = page.locator("#analysis-1").text_content()
    for expected in (result, "restricted maximum likelihood", "pmid:2: Its quote is not verified", "need checking"):
        assert expected in shown
    assert page.locator("#analysis-1 details tbody tr").count() == 4
    assert "‡ The study's scale runs the other way" in page.locator("#analysis-2").text_content()
    assert "It has no result" in page.locator("#analysis-3").inner_text()
    assert "Analysis 3 (Itch) has no result" in page.locator("#attention").text_content()
    assert page.locator("#findings img, #analyses img").count() == 0


def test_a_plot_marks_the_rows_whose_cards_are_flagged(page):
    """The third trial's PDF is gone, which only looking for its quote again shows."""
    lines = page.locator("#analysis-1 > .plot a").all()
    marked = {line.get_attribute("href"): "†" in line.text_content() for line in lines}
    assert marked == {target: page.get_attribute(target, "data-needs-checking") == "true" for target in marked}
    assert marked["#evidence-3"]
    assert not marked["#evidence-1"]


@pytest.mark.parametrize(("name", "pictures", "by_keyboard"), [("report.html", 1, False), ("public.html", 0, True)])
def test_a_line_leads_to_its_card_although_the_filter_hides_it(page, audited, name, pictures, by_keyboard):
    page.goto((audited.folder / name).as_uri())
    page.fill("#filter input", "pain")
    card = page.locator("#evidence-1")
    assert card.is_hidden()
    plot = page.locator("#analysis-1 > .plot")
    if by_keyboard:
        plot.focus()
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
    else:
        plot.locator("a").first.click()
    assert page.locator(".card:target").get_attribute("id") == "evidence-1"
    assert 0 <= card.bounding_box()["y"] < page.viewport_size["height"] / 2
    assert "p. " in card.locator(".place").inner_text()
    assert card.locator("img").count() == pictures


def test_every_link_has_a_target_and_a_narrow_page_does_not_scroll_sideways(page):
    targets = page.eval_on_selector_all('a[href^="#"]', "links => links.map(link => link.getAttribute('href'))")
    assert [target for target in set(targets) if page.locator(target).count() != 1] == []
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_the_export_has_the_plots_of_the_analyses_beside_those_of_the_outcomes(audited, tmp_path):
    flags = ["--config", audited.library.config, "--format", "pdf", "-o", tmp_path]
    result = audited.review.command("export", *flags)
    files = {Path(path).stem.removeprefix(f"{audited.review.id}-"): path for path in result["outputs"]}
    assert list(files) == [
        "prisma",
        "forest-snoring-rr",
        "analysis-1-forest-snoring-rr",
        "analysis-1-funnel-snoring-rr",
        "analysis-2-forest-pain-md",
    ]
    plot = pymupdf.open(files["analysis-1-forest-snoring-rr"])[0].get_text()
    assert "Total (4 studies)" in plot
    assert "Left out: pmid:2" in plot
    assert "Not drawn, as no effect is recorded: Snoring, pmid:2 (evidence 5, arms only)." in result["warnings"]
    assert any("Analysis 3 (Itch) has no result" in warning for warning in result["warnings"])
    refusal = audited.review.command("export", "--figure", "funnel", "--outcome", "Pain", status=2)
    assert refusal["code"] == "nothing_to_export"
