"""The report marks each number on its page, and says how it was checked."""

import json
from types import SimpleNamespace

import pymupdf
import pytest
from highlights import read_under

from harness import Library, reviewing, sql, sync

PAPER = "10.5555/arms"
ROW = "Snoring, n (%) | 31 (26) | 29 (25)"
SIZES = "We analysed 120 gnomes in the tea group and 118 gnomes in the water group."
MARKUP = '"><img src=x onerror="window.hit=1">'


def arms(tea, water):
    return [{"name": "Tea", "role": "intervention", **tea}, {"name": "Water", "role": "comparator", **water}]


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    folder = tmp_path_factory.mktemp("numbers")
    library = Library(folder / "library")
    filler = "\n".join(f"Garden {number} | {number}.5 | {number}.7" for number in range(50, 70))
    table = f"Outcome | Tea | Water\n{filler}\n{ROW}"
    library.add_paper("ARMS2345", "Gnomes in two arms", SIZES, table, DOI=PAPER)
    sync(library)
    with reviewing(library.config, folder) as review:
        right = arms({"n": 120, "percent": 26}, {"n": 118, "events": 29})
        review.cite(PAPER, ROW, "Snoring", arms=right, extra_quotes=[SIZES])
        review.cite(PAPER, ROW, "Snoring", result_label="swapped", arms=arms({"events": 29}, {"events": 31}))
        figure = {"figure_page": 2, "figure_region": [0.1, 0.1, 0.9, 0.3]}
        review.cite(PAPER, SIZES, "Height", arms=arms({"mean": 7.7}, {"mean": 8.8}), **figure)
        odd = [{"name": MARKUP, "role": "intervention", "events": 31, "n": 777}]
        review.cite(PAPER, ROW, "Odd", arms=odd, extra_quotes=[f"Not in the paper {MARKUP}"])
        review.cite(PAPER, ROW.replace("31", "41"), "Altered", arms=arms({"events": 41}, {"events": 29}))
        review.study_record(paper_ref=PAPER, characteristics=[{"field": MARKUP, "value": "gnomes", "quote": SIZES}])
        review.command("report", "--config", library.config, "-o", folder / "report.html")
        yield SimpleNamespace(review=review, library=library, path=folder / "report.html")


@pytest.fixture(scope="module")
def page(browser, audited):
    page = browser.new_page(bypass_csp=True)
    page.goto(audited.path.as_uri())
    return page


def marked(page, audited, selector):
    """Return what the PDF prints under each of these marks."""
    texts = []
    for mark in page.locator(selector).all():
        number = int(mark.locator("xpath=../img").get_attribute("data-page"))
        box = json.loads(mark.get_attribute("data-box"))
        texts.append(read_under(audited.library.pdf("ARMS2345"), [(number, box)]).strip())
    return texts


def verdicts(page, card):
    return page.locator(f"{card} .numbers .state").all_inner_texts()


def test_each_number_is_marked_under_its_heading(page, audited):
    assert marked(page, audited, "#evidence-1 .mark.heading") == ["Tea", "Water"]
    assert marked(page, audited, "#evidence-1 .mark:not(.heading)") == ["26", "29", "120", "118"]
    assert marked(page, audited, "#evidence-1 .extra .mark") == ["120", "118"]
    assert page.locator("#evidence-1 figcaption").all_inner_texts() == ["The table's header, p. 2", "The quote, p. 2"]
    assert "Events from the percentage" in page.locator("#evidence-1 .numbers").inner_text()
    for values, verdict in (("percent 26", "Bound"), ("events 29", "Bound"), ("events 31", "Derived")):
        assert page.locator("#evidence-1 .numbers tr", has_text=values).locator(".state").inner_text() == verdict
    assert page.locator("#evidence-1 .badge").inner_text() == "Verified in the PDF"


@pytest.mark.parametrize("width", [1280, 360])
def test_a_mark_lies_on_its_number_at_any_width(page, width):
    page.set_viewport_size({"width": width, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    sheet = page.locator("#evidence-1 .extra .sheet")
    image = sheet.locator("img").bounding_box()
    first, second = sheet.locator(".mark").all()
    assert sheet.bounding_box() == pytest.approx(image)
    points = json.loads(second.get_attribute("data-box"))[0] - json.loads(first.get_attribute("data-box"))[0]
    ((left, _, right, _),) = json.loads(sheet.locator("img").get_attribute("data-rectangles"))
    share = (second.bounding_box()["x"] - first.bounding_box()["x"]) / image["width"]
    assert share == pytest.approx(points / (right - left), rel=0.06)


def test_swapped_arms_are_never_shown_as_verified(page, audited):
    assert marked(page, audited, "#evidence-2 .mark.bad") == ["29", "31"]
    assert verdicts(page, "#evidence-2") == ["In conflict", "In conflict"]
    assert page.locator("#evidence-2 .badge").inner_text() == "Quote verified, numbers not"
    assert "(swapped)" in page.locator(".concern.bad", has_text="Numbers printed as something else").inner_text()
    assert "2 of 6" in page.locator(".totals").inner_text()


def test_a_figure_is_shown_and_an_altered_quote_confirms_nothing(page):
    assert verdicts(page, "#evidence-3") == ["Read from a figure", "Read from a figure"]
    figure = page.locator("#evidence-3 img[alt^='The figure']")
    shape = figure.evaluate("image => image.naturalWidth / image.naturalHeight")
    sheet = pymupdf.paper_rect("a4")
    assert shape == pytest.approx(0.8 * sheet.width / (0.2 * sheet.height), rel=0.02)
    assert set(verdicts(page, "#evidence-5")) == {"Not confirmed"}
    assert page.locator("#evidence-5 .mark").count() == 0


def test_names_and_extra_quotes_stay_text(page):
    assert page.evaluate("[window.hit, document.querySelector('img[src=x]')]") == [None, None]
    assert page.locator("#evidence-4 .extra .state").inner_text() == "Not verified"
    assert "Missing" in verdicts(page, "#evidence-4")
    assert page.locator("#studies th").all_inner_texts() == ["Study", MARKUP]
    assert "gnomes [quote verified (library, p. 1)" in page.locator("#studies").inner_text()


def test_an_edited_row_gets_no_mark(audited, tmp_path):
    sql(audited.review.file, "update evidence set notes = 'edited' where id = 1")
    audited.review.command("report", "--config", audited.library.config, "-o", tmp_path / "edited.html")
    card = (tmp_path / "edited.html").read_text("utf-8").partition('id="evidence-1"')[2].partition("</article>")[0]
    assert ("data-box" in card, ">Bound<" in card, "Not confirmed" in card) == (False, False, True)
