"""The audit report, as a file and in a browser."""

import base64
import random
import re
from types import SimpleNamespace

import pymupdf
import pytest
from highlights import KINDS, highlighted, letters, quotes, read_under
from rapidfuzz.distance import Levenshtein

from drawing import column, drawn
from harness import DATA, Library, reviewing, sql, sync

GNOMES, PIXIES = "10.5555/fictional.moonberry", "10.5555/fictional.pixies"
TEA = "fell asleep sooner than those given rainwater (mean difference -12.4 minutes, 95% CI -18.2 to -6.6)"
WALK = "walked from the first column into the second, and from there on to the next page"
WORDS = "The gnomes were weighed on the same scales each day and"


def markup(field):
    return f'</script></title></svg><img src=x onerror="window.hit=1"><b>{field}</b> {{{{ 7*7 }}}} &amp; \''


def flowing():
    left = column(50, 700, *[WORDS] * 4, "the gnomes on those scales had walked from the first")
    right = column(310, 100, "column into the second, and from there on to the next")
    top = column(50, 100, "Gnomes on the move", *[WORDS] * 4)
    return drawn([*top, *left, *right], column(50, 100, "page, where they were all weighed again on the scales", WORDS))


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    library = Library(folder / "library")
    library.add(
        "FLOW2345", flowing(), {"title": "Gnomes on the move", "DOI": "10.5555/flow"}, [("A", markup("author"))]
    )
    rows = "\n".join(f"Garden {number} | {number}.5 | {number}.7" for number in range(10, 40))
    library.add_paper("ROWS2345", "Gardens in rows", f"Place | Tea | Water\n{rows}", DOI="10.5555/rows")
    sql(library.database, "insert into retractedItems (itemID) values (?)", library.item_id("5432BMED"))
    sync(library)
    with reviewing(library.config, folder) as review:
        review.id = review.server.call("review_create", title=markup("title"), question=markup("question"))["review_id"]
        review.file = review.file.with_stem(review.id)
        _record(review)
        result = review.command("report", "--config", library.config, "-o", folder / "report.html")
        yield SimpleNamespace(review=review, library=library, path=folder / "report.html", result=result)


def _record(review):
    texts = ("population", "intervention", "search_strategy", "registration", "outcomes", "databases")
    review.protocol_record(**{name: markup(name).replace(";", "") for name in texts})
    review.search(2, markup("source"), query=markup("query"))
    review.prisma_record_dedup(duplicates_removed=0, method=markup("method"))
    review.include(1)
    review.screen([1], "full_text", "exclude", "<i>ann</i>", reason=markup("exclusion"), title=markup("screened"))
    review.protocol_record(population="Gnomes", amendment_reason=markup("amendment"))
    review.study_link(paper_refs=[GNOMES, PIXIES], study=markup("study"))
    described = {name: markup(name) for name in ("result_label", "study_design", "comparator", "timepoint", "notes")}
    review.cite(GNOMES, TEA, markup("outcome"), effect_measure="md", effect_estimate=-12.4, **described)
    review.cite(GNOMES, TEA.replace("12.4", "17.4"), "Altered")
    review.cite(GNOMES, TEA, "Wrong number", effect_measure="md", effect_estimate=-12.5)
    review.cite("10.5555/flow", WALK, "Walking")
    review.cite("10.5555/rows", "Garden 35 | 35.5 | 35.7", "Row", effect_measure="md", effect_estimate=-35.5)
    review.cite("pmid:7", markup("quote"), "Supplied", source_text=markup("quote"))
    review.cite(PIXIES, "Those who danced ... whatever they drank.", "Dancing")
    review.record_retract(kind="evidence", id=review.cite(GNOMES, TEA)["evidence_id"], reason=markup("retraction"))
    review.claim_record(paper_ref=GNOMES, claim_text=markup("claim"), label="unsupported", reason=markup("reason"))
    judged = {"tool": "rob2", "domain": "D3", "judgement": "low", "quote": "All 240 gnomes completed the trial."}
    review.rob_record(paper_ref=GNOMES, rationale=markup("rationale"), outcome=markup("for outcome"), **judged)


@pytest.fixture
def page(browser, audited):
    """Without its content security policy, so that only the escaping protects it. It must ask for nothing."""
    page, trouble = browser.new_page(bypass_csp=True), []
    page.on("request", lambda request: request.url.startswith("data:") or trouble.append(request.url))
    page.on("pageerror", trouble.append)
    page.goto(audited.path.as_uri())
    yield page
    page.close()
    assert trouble == [audited.path.as_uri()]


def test_it_opens_with_what_needs_a_human_eye(page):
    assert page.locator("main > *").first.get_attribute("id") == "attention"
    found = {c.locator("h3").inner_text().rpartition(" ")[0]: c.text_content() for c in page.locator(".concern").all()}
    for heading, named in {
        "Quotes not found": "Altered",
        "Numbers not in their quote": "estimate -12.5",
        "Inferred signs": "estimate -35.5",
        "Sources that were only supplied": "pmid:7",
        "Unsupported claims": markup("reason"),
        "Retracted or doubted papers": "Pixie 2023",
        "Unresolved conflicts": "pmid:1",
        "Gaps": "Included, with no evidence row",
    }.items():
        assert named in found[heading]
    all_lead_somewhere = "links => links.every(link => document.querySelector(link.getAttribute('href')))"
    assert page.eval_on_selector_all('a[href^="#"]', all_lead_somewhere)


def test_users_text_stays_text(page):
    text = page.locator("body").text_content()
    fields = "title question author source query method exclusion screened amendment study outcome result_label"
    more = "study_design comparator timepoint notes quote retraction claim reason rationale"
    assert [field for field in f"{fields} {more}".split() if markup(field) not in text] == []
    assert "as reviewer “<i>ann</i>”" in text
    assert page.evaluate("[window.hit, document.scripts.length, document.querySelector('img[src=x], i')]") == [
        None,
        1,
        None,
    ]
    assert page.title().endswith(markup("title"))


def test_each_row_stands_beside_its_page(page, audited):
    first = page.locator("#evidence-1")
    assert "Verified in the PDF p. 102 (page 2 of the PDF)" in " ".join(first.inner_text().split())
    assert (
        first.locator("a", has_text="Zotero").get_attribute("href") == "zotero://open-pdf/library/items/DEMA2345?page=2"
    )
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 100)")
    assert [page.locator(f"#evidence-2 {tag}").inner_text() for tag in ("del", "ins")] == ["-17.4", "-12.4"]
    assert page.locator("#evidence-3 .badge").inner_text() == "Quote verified, numbers not"
    assert page.locator("#evidence-4 img").evaluate_all("all => all.map(img => img.dataset.page)") == ["1", "1", "2"]
    assert page.locator("#evidence-5 figcaption").all_inner_texts() == ["The table's header, p. 1", "The quote, p. 1"]
    assert page.locator("#evidence-6 img").count() == 0
    assert "skips: after midnight slept worst of all" in page.locator("#evidence-7").inner_text()
    assert audited.result["head_hash"] in page.locator("#history").inner_text()
    assert "“test client 1.0” recorded" in page.locator("#disclosure").inner_text()
    assert [page.locator(f"#{name} svg").count() for name in ("effects", "bias", "prisma")] == [3, 1, 1]


def test_rows_are_filtered_and_searched_under_the_pages_own_policy(browser, audited):
    page = browser.new_page()
    page.goto(audited.path.as_uri())

    def shown():
        return sorted(page.locator(".card:visible").evaluate_all("all => all.map(card => card.id)"))

    page.fill("[name=words]", "GNÖME −17.4")
    assert (shown(), page.inner_text("output")) == (["evidence-2"], "1 of 9 rows")
    page.fill("[name=words]", "")
    page.select_option("[name=kind]", "rob")
    assert shown() == ["rob-1"]
    page.select_option("[name=flag]", "supplied")
    assert shown() == []
    page.click("#attention a[href='#evidence-6']")
    assert len(shown()) == 9


def test_it_fits_a_phone_and_prints(page):
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    with pymupdf.open(stream=page.pdf(format="A4")) as printed:
        assert sum(len(sheet.get_image_info()) for sheet in printed) == page.locator("img").count()
        assert "<b>exclusion</b>" in "".join(sheet.get_text() for sheet in printed).replace("\n", "")


def test_the_tint_lies_on_the_quote(audited):
    marks, html = highlighted(audited.path), audited.path.read_text("utf-8")
    assert letters(read_under(audited.library.pdf("FLOW2345"), marks["evidence-4"])) == letters(WALK)
    picture = pymupdf.Pixmap(base64.b64decode(re.search(r'id="rob-1".*?base64,([^"]+)', html, re.DOTALL)[1]))
    tinted = [
        x for x in range(picture.width) for y in range(0, picture.height, 4) if picture.pixel(x, y) == (255, 238, 120)
    ]
    ((_, (left, _, right, _)),) = marks["rob-1"]
    assert min(tinted) < 20
    assert (max(tinted) - min(tinted)) / 20 == pytest.approx((right - left) / 10.5, rel=0.1)
    assert str(audited.path.parent) not in html


def test_without_images_or_a_library_and_after_an_edit(audited, tmp_path):
    def written(*flags):
        result = audited.review.command("report", "-o", tmp_path, *flags)
        return result, (tmp_path / f"{audited.review.id}-report.html").read_text("utf-8")

    result, html = written("--no-images", "--config", audited.library.config)
    assert (result["rows_with_images"], "data:image" in html, "Verified in the PDF" in html) == (0, False, True)
    sql(audited.review.file, "update evidence set effect_estimate = -1, zotero_url = 'javascript:1' where id = 1")
    result, html = written()
    assert (result["history_intact"], "Verified in the PDF" in html, "javascript:1" in html) == (False, False, False)
    assert "row 1 of evidence was edited outside CiteProof: estimate" in html
    assert "convert-new" in result["warnings"][0]


def test_without_a_consensus_no_count_is_made_up(review, tmp_path):
    review.search(1)
    for reviewer in ("ann", "bob"):
        for stage in ("title_abstract", "full_text"):
            review.screen([1], stage, "include", reviewer)
    review.cite("pmid:1", WALK, source_text=WALK)
    assert "none is primary" in review.command("report", "-o", tmp_path / "new")["warnings"][0]
    html = (tmp_path / "new" / f"{review.id}-report.html").read_text("utf-8")
    assert [text for text in ("No consensus", "await screening", "not included") if text in html] == ["No consensus"]
    assert review.command("report", "--reviewer", "anne", status=2)["code"] == "invalid_reviewer"


def test_an_empty_review_and_a_bad_place(review, tmp_path):
    assert review.command("report", "-o", tmp_path / "empty.html")["rows"] == 0
    assert "No search is logged." in (tmp_path / "empty.html").read_text("utf-8")
    for place in (review.file, tmp_path / "empty.html" / "below.html"):
        assert review.command("report", "-o", place, status=2)["code"] == "invalid_output"


def test_quotes_from_real_papers_get_the_right_highlight(real, tmp_path):
    chance, quoted = random.Random(7), {}
    with reviewing(real.config, tmp_path) as review:
        for slug, document in list(real.documents.items())[::2]:
            item = document.paper.item
            for kind, quote in quotes(document, chance, len(KINDS)):
                if (reply := review.cite(item.doi or f"title:{item.title}|nd", quote, f"{kind} {len(quoted)}"))[
                    "quote_verified"
                ]:
                    quoted[f"evidence-{reply['evidence_id']}"] = DATA / "papers" / f"{slug}.pdf", quote
        assert review.review_verify()["counts_by_status"]["unchanged"] == len(quoted) > 150
    result = review.command("report", "--config", real.config, "-o", tmp_path / "real.html")
    marks = highlighted(tmp_path / "real.html")
    errors = [
        Levenshtein.distance(letters(quote), letters(read_under(pdf, marks[a]))) for a, (pdf, quote) in quoted.items()
    ]
    assert sum(wrong <= 2 for wrong in errors) >= 0.98 * len(errors)
    assert result["warnings"] == []
