"""The audit report as a co-author meets it: its words, its keyboard, its search and its printed pages."""

import re
from types import SimpleNamespace

import pymupdf
import pytest

from citeproof import Reviews
from citeproof.review.synthesis import summary
from harness import Library, sql, sync
from trials import continuous
from whole_reviews import grade

TEA, GONE, EXCLUDED = "10.5555/tea", "10.5555/gone", "10.5555/excluded"
NAMELESS, TWIN, OTHER_TWIN, DISPUTED = "record:4", "record:5", "record:6", "record:7"
TABLE = "Outcome | Tea | Water\nWaking | 12.5 | 14.5\nSnoring, n (%) | 31 (26) | 29 (25)"
WIDE = "The gnomes were weighed on the same scales each day, and all of them completed the trial in their gardens."
MARKED_UP = "HbA<sub>1c</sub> fell in 10<sup>3</sup> gnomes.\n| Arm | Fall |\n|---|---|\n| Tea \\| milk | 1.5 |"
LONG_TITLE = "A fictional randomised trial of tea against water for sleep in the gnomes of garden number"
REASON = "The gnomes of this trial were made of plaster and could not be shown to sleep at all"
FIELDS = ("Setting", "Country", "Age", "Dose", "Duration", "Funding", "Design", "Follow-up", "Registration")
CODE = re.compile(r"\w*[a-z]_[a-z]\w*|record:\d+|title:\S+|</?su[bp]>|\|---|arms\[|`|\b(?:mcp|rob2?|tau2|reml)\b|=true")


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reading")
    library = Library(folder / "library")
    for key, doi in (("TEAS2345", TEA), ("GONE2345", GONE), ("EXCL2345", EXCLUDED)):
        library.add_paper(key, _title(doi), WIDE, TABLE, DOI=doi)
    sync(library)
    reviews = Reviews(home=folder, config=library.config)
    review = reviews.open(reviews.review_create("Tea", "Does tea help?")["review_id"])
    _screen(review)
    _extract(review)
    _judge(review)
    library.pdf("GONE2345").unlink()
    sql(next(folder.rglob("rev-*.db")), "update searches set date_run = '2020-01-01' where id = 2")
    for name, images in (("report.html", True), ("public.html", False)):
        (folder / name).write_text(review.export_report(images=images)["content"], "utf-8")
    return SimpleNamespace(review=review, folder=folder)


def _title(doi):
    return f"Gnomes in the paper that is called {doi.rpartition('/')[2]}"


def _screen(review):
    review.protocol_record(population="Gnomes", rob_tool="robins_i", inclusion_criteria=["Trials"])
    papers = [("Gnome", TEA), ("Pixie", GONE), ("O'Troll", EXCLUDED), ("", ""), ("Elf", ""), ("Elf", ""), ("Imp", "")]
    records = [
        f"TY  - JOUR\nTI  - {_title(doi) if doi else f'{LONG_TITLE} {number}'}\nPY  - 2021\nDO  - {doi}\n"
        f"AU  - {author}\nER  - \n"
        for number, (author, doi) in enumerate(papers, 1)
    ]
    review.records_import("PubMed", text="".join(records), query="tea", date_run="2024-04-01")
    review.prisma_record_search(source="Citations", query="By hand", date_run="2024-04-02", hits=1, source_kind="other")
    review.dedup_papers()
    for ref in (TEA, GONE, EXCLUDED, NAMELESS, TWIN, OTHER_TWIN):
        review.screening_record(ref, "title_abstract", "include")
        review.screening_record(ref, "full_text", *(("exclude", REASON) if ref == EXCLUDED else ("include",)))
    review.screening_record(DISPUTED, "title_abstract", "include", reviewer="ana")
    review.screening_record(DISPUTED, "title_abstract", "exclude", REASON, "bo")
    review.screening_record("title:Tea among the unlisted|2019", "full_text", "not_retrieved")
    review.protocol_record(rob_tool="rob2", amendment_reason=REASON)


def _extract(review):
    def record(ref, quote, outcome, **more):
        return review.evidence_record(paper_ref=ref, quote=quote, outcome=outcome, study_design="Trial", **more)

    arms = [{"name": "Tea", "role": "intervention", "percent": 26}, {"name": "Water", "role": "comparator"}]
    record(TEA, "Snoring, n (%) | 31 (26) | 29 (25)", "Snoring", arms=arms)
    record(GONE, WIDE, "Weight")
    record(EXCLUDED, WIDE, "Weight")
    record(NAMELESS, MARKED_UP, "Sugar", source_text=MARKED_UP, notes="my_own_note on record:7")
    record(TEA, WIDE, "Height", effect_measure="md", effect_estimate=2, ci_lower=1, ci_upper=3)
    for number, ref in enumerate((NAMELESS, TWIN, OTHER_TWIN)):
        result = continuous(21.5 + number, 17.5, 120, 32.1, 19.2, 118)
        record(ref, outcome="Sleep", source_text=result["quote"], **result)
    review.record_retract("evidence", record(TWIN, WIDE, "Withdrawn", source_text=WIDE)["evidence_id"], REASON)
    review.synthesis_record("Sleep", "md", exclude=[OTHER_TWIN])
    grade(review, 1, imprecision="Few gnomes")
    review.study_record(TEA, [{"field": field, "value": "In their gardens", "quote": WIDE} for field in FIELDS])
    for number in range(100):  # A long report lays out only the cards that are in view.
        review.claim_record(paper_ref=TWIN, claim_text="Tea helps. " * (number + 1), label="unsupported", reason="No.")
    version = review.rows_to_check("evidence", 6)["rows"][0]["version"]
    review.sign_off("evidence", 6, version, "ana", note="Seen in the printed journal.")


def _judge(review):
    for domain in ("D1", "D2", "D3", "D4", "D5", "overall"):
        judgement = "some_concerns" if domain == "D2" else "low"
        basis = {"rationale": "So it seems.", "quote": WIDE, "source_text": WIDE}
        review.rob_record(paper_ref=NAMELESS, tool="rob2", domain=domain, judgement=judgement, **basis)


@pytest.fixture(scope="module")
def tab(browser):
    tab = browser.new_page()
    tab.set_default_timeout(10_000)
    return tab


@pytest.fixture
def page(tab, audited):
    tab.goto("about:blank")
    tab.set_viewport_size({"width": 1280, "height": 720})
    tab.goto((audited.folder / "report.html").as_uri())
    return tab


@pytest.fixture(scope="module")
def printed(tab, audited):
    tab.goto((audited.folder / "report.html").as_uri())
    tab.locator("#claim").evaluate("section => section.remove()")
    return pymupdf.open(stream=tab.pdf(format="A4"))


def shown(page):
    return page.locator(".card:not([hidden])").evaluate_all("all => all.map(card => card.id)")


def settled_top(page, selector):
    """Return how far below the top of the window an element comes to rest."""
    page.evaluate("async () => { for (let i = 0; i < 8; i++) await new Promise(requestAnimationFrame); }")
    return page.locator(selector).evaluate("element => element.getBoundingClientRect().top")


def test_readers_see_no_codes_but_their_own_words_stay(page):
    text = page.locator("body").evaluate("body => (body.querySelector('script').remove(), body.textContent)")
    assert CODE.findall(text) == ["my_own_note", "record:7"]
    assert "Imp 2021" in page.locator("#agreement").text_content()
    names = [page.locator(f"#evidence-{number} .paper b").text_content() for number in (6, 7, 8)]
    assert names[0].startswith("A fictional randomised trial")
    assert names[1:] == ["Elf 2021 [a]", "Elf 2021 [b]"]
    assert "Elf 2021 [a]" in page.locator("#analysis-1 > .plot").text_content()


def test_the_bundle_keeps_its_codes(audited):
    bundle = audited.review.export_bundle()["content"].replace("\\", "")
    assert [code for code in ("some_concerns", "full_text", "record:7", "paper_ref: ") if code not in bundle] == []


def test_a_quote_is_shown_as_it_is_printed(page):
    quote = page.locator("#evidence-4 blockquote")
    assert [quote.locator(tag).text_content() for tag in ("sub", "sup")] == ["1c", "3"]
    assert quote.text_content().split() == [
        "HbA1c",
        "fell",
        "in",
        "103",
        "gnomes.",
        "Arm",
        "Fall",
        "Tea",
        "|",
        "milk",
        "1.5",
    ]


def test_without_images_a_row_of_a_table_stands_under_its_headings(page, audited):
    assert page.locator(".excerpt").count() == 0
    page.goto((audited.folder / "public.html").as_uri())
    excerpt = page.locator("#evidence-1 .excerpt")
    assert excerpt.locator("th").all_text_contents() == ["Outcome", "Tea", "Water"]
    assert excerpt.locator("td").all_text_contents() == ["Snoring, n (%)", "31 (26)", "29 (25)"]
    assert excerpt.locator("td").last.get_attribute("data-heading") == "Water"


def test_a_row_says_when_it_does_not_count(page):
    assert f"excluded at full text: {REASON}" in page.locator("#evidence-3").text_content()
    overall = page.locator("#rob-6").text_content()
    assert "This judgement is not used" in overall
    assert "Some concerns" in overall
    assert page.locator(".card .standing").count() == 2


def test_a_missing_pdf_is_no_quote_that_fails(page):
    assert "Pixie 2021" in page.locator(".concern", has_text="Quotes whose PDF is missing").text_content()
    assert "no longer" not in page.locator("main").text_content()
    assert page.get_attribute("#evidence-2", "data-needs-checking") == "true"


def test_it_says_what_a_person_has_confirmed(page):
    assert "1 of 123 rows signed off" in page.locator(".totals").text_content()
    page.select_option("[name=flag]", "signed")
    assert shown(page) == ["evidence-6"]
    card = page.locator("#evidence-6").text_content()
    for said in ("confirmed by ana", "Seen in the printed journal.", "Seen and confirmed: Checked against supplied"):
        assert said in card


def test_the_analyses_are_computed_once(audited, monkeypatch):
    calls = []
    analyse = summary.analyse
    monkeypatch.setattr(summary, "analyse", lambda *given, **more: calls.append(1) or analyse(*given, **more))
    audited.review.export_report(images=False)
    assert len(calls) == 1


def test_a_picture_is_reached_by_keyboard_and_focus_shows(page):
    outline = "element => getComputedStyle(element).outlineStyle"
    page.locator("#evidence-1 a", has_text="Zotero").focus()
    page.keyboard.press("Tab")
    assert page.locator("#evidence-1 .crop:focus").count() == 1
    assert page.locator(":focus").evaluate(outline) == "solid"
    page.locator("#prisma figure").focus()
    assert page.locator(":focus").evaluate(outline) == "solid"


def test_a_study_is_found_as_it_is_cited(page):
    citations = ("Pixie, 2021", "(Pixie 2021)", "Pixie et al. (2021)", "[Pixie et al., 2021]", "Pixie & Elf,2021")
    for typed, expected in {**dict.fromkeys(citations, 2), "O’Troll (2021).": 3, "31 (26)": 1}.items():
        page.fill("[name=words]", typed)
        assert (typed, shown(page)) == (typed, [f"evidence-{expected}"])


@pytest.mark.parametrize("width", [1280, 360])
def test_a_link_lands_on_its_section(page, width):
    page.set_viewport_size({"width": width, "height": 720})
    for section in ("#studies", "#rob", "#claim", "#protocol"):
        page.click(f"nav a[href='{section}']")
        top = settled_top(page, f"{section} > h2")
        covered = max(page.locator("#filter").evaluate("form => form.getBoundingClientRect().bottom"), 0)
        assert covered - 1 <= top <= covered + 50, section


def test_back_restores_the_filter_with_its_rows(page, audited):
    def state():
        settled_top(page, "#filter")
        return page.input_value("[name=words]"), len(shown(page))

    page.fill("[name=words]", "Pixie")
    page.goto((audited.folder / "public.html").as_uri())
    page.go_back()
    assert state() == ("Pixie", 1)
    page.locator("#analysis-1 > .plot a").first.click()
    assert state() == ("", 123)
    page.go_back()
    assert state() == ("Pixie", 1)
    page.go_forward()
    assert state() == ("", 123)


def lines(printed):
    for sheet in printed:
        for block in sheet.get_text("dict", flags=0)["blocks"]:
            yield from block["lines"]


def test_printed_tables_keep_several_words_to_a_line(printed):
    texts = ["".join(span["text"] for span in line["spans"]).strip() for line in lines(printed)]
    assert sum("were made of plaster" in text for text in texts) >= 4
    assert [text for text in texts if text in ("plaster", "fictional", "their", "gnomes")] == []


def test_nothing_is_printed_too_small_or_off_the_page(printed):
    spans = [span for line in lines(printed) for span in line["spans"]]
    assert {span["text"] for span in spans if span["size"] < 7 and len(span["text"].strip()) > 2} == set()
    for sheet in printed:
        assert max(word[2] for word in sheet.get_text("words")) < sheet.rect.width - 30
        for image in sheet.get_image_info():
            points_a_pixel = pymupdf.Rect(image["bbox"]).width / image["width"]
            assert points_a_pixel * 20 >= 7  # A line of a picture's text is drawn 20 pixels high.
