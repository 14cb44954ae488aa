"""Whole jobs in Chromium: in the page that `citeproof open` serves, and in the file that `citeproof share` writes."""

import json
import re
import zipfile
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from citeproof import Reviews
from citeproof.cli.demo_review import TEA
from harness import run, sql, sync
from workbenches import HOSTILE, WRONG_RESULT, Opened, opened, ris, to_check, to_screen
from zotero_fulltext.sample import write_sample_library
from zotero_fulltext.sample.papers import MORE_TRIALS, PAPERS

expect.set_options(timeout=60_000)
FIRST, SECOND, THIRD = (f"10.5555/fictional.{number}" for number in range(3))
TWINS = ris("Moonberry tea for sleepless garden gnomes: a randomised trial", "Wren, Q.", 2001) + ris(
    "Moonberry tea for sleepless river pixies: a randomised trial", "Finch, R.", 2002
)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """A converted library, a folder of reviews, and ana's workbench for all of them."""
    folder = tmp_path_factory.mktemp("workbench")
    library = SimpleNamespace(config=write_sample_library(folder / "library", PAPERS + MORE_TRIALS))
    sync(library)
    with opened(folder, "--reviewer", "Ana", "--config", library.config) as workbench:
        yield SimpleNamespace(
            folder=folder, config=library.config, reviews=Reviews(folder, library.config), address=workbench.address
        )


@pytest.fixture
def page(browser):
    """No script may fail or break the page's policy, and nothing may be asked of another machine."""
    problems = []
    context = browser.new_context()
    context.set_default_timeout(60_000)
    context.on("weberror", lambda error: problems.append(str(error.error)))
    context.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
    context.on("request", lambda asked: re.match(r"http(?!://127.0.0.1)", asked.url) and problems.append(asked.url))
    yield context.new_page()
    context.close()
    assert problems == []


def visit(page, lab, review, screen):
    page.goto(f"{lab.address}?review={review.review_id}#{screen}")


def start_screening(page, address):
    page.goto(f"{address}#screening")
    page.get_by_label("Order").select_option("As imported")
    expect(title(page)).to_contain_text("garden gnomes: a randomised trial")


def title(page):
    return page.locator(".record h2")


def saved(page):
    expect(page.locator("#save-state")).to_have_text("Saved")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).last.click()


def votes(review, reviewer="ana"):
    listed = review.screening_list(reviewer=reviewer)["records"]
    return {row["paper_ref"]: row["reason"] or row["decision"] for row in listed}


def ways_in(lab, review, table):
    file = lab.folder / "reviews" / f"{review.review_id}.db"
    return [way for (way,) in sql(file, "select way_in from history where table_name = ? order by id", table)]


def fits_a_phone(page):
    page.set_viewport_size({"width": 320, "height": 640})
    return page.evaluate("document.documentElement.scrollWidth") <= 320


def share(lab, review, *flags):
    arguments = review.review_id, "--reviewer", "Bo", "--config", lab.config, "-o", lab.folder, "--json", *flags
    done = run("citeproof", "share", *arguments, env={"CITEPROOF_MCP_HOME": lab.folder})
    assert done.returncode == 0, done.stderr
    return lab.folder / json.loads(done.stdout)["output"]


def download(page, name):
    with page.expect_download() as started:
        press(page, name)
    return started.value.path()


def test_screening_by_keyboard_alone_with_other_votes_hidden(page, lab):
    review = to_screen(lab.reviews, 4, ris(HOSTILE, HOSTILE, 2000, HOSTILE))
    review.screening_record(FIRST, "title_abstract", "exclude", "The assistant's own reason", "assistant")
    replies = []
    page.on("requestfinished", lambda asked: asked.method == "POST" and replies.append(asked.response()))
    page.goto(lab.address)
    page.get_by_role("link", name=review.review_id).press("Enter")
    page.get_by_role("link", name="Titles and abstracts 5").press("Enter")
    expect(title(page)).to_contain_text("Moonberry tea for sleepless garden gnomes")
    expect(page.get_by_label("Order")).to_have_value("likely")
    start_screening(page, page.url.partition("#")[0])
    expect(page.get_by_role("region", name="Criteria")).to_contain_text("Garden gnomes with poor sleep")
    assert {"Moonberry", "gnomes", "randomised", "trial"} <= set(title(page).locator("mark.for").all_inner_texts())

    page.locator("body").dispatch_event("keydown", {"key": "ш", "code": "KeyI"})  # The I of a Russian keyboard.
    expect(title(page).locator("mark.against")).to_have_text("pixies")
    page.keyboard.type("1aiu")
    expect(title(page)).to_contain_text("trolls")
    page.keyboard.press("e")
    page.get_by_label("Another reason").press_sequentially("Trolls, in a <b>river\n")
    expect(title(page)).to_contain_text('</script><!--<img src=x onerror="')
    expect(page.locator(".record").locator("img, b")).to_have_count(0)
    assert fits_a_phone(page)
    saved(page)
    assert votes(review) == {
        FIRST: "include",
        SECOND: "Pixies or dragons",
        "10.5555/fictional.3": "Trolls, in a <b>river",
    }
    assert [reply.url for reply in replies if re.search(r'own reason|"votes"', reply.text())] == []

    page.reload()
    expect(page.get_by_role("region", name="Progress")).to_contain_text("3 of 5 screened")
    page.keyboard.type("uii")
    expect(page.get_by_role("heading", name="Only what you put aside is left")).to_be_visible()
    page.keyboard.type("b2")
    expect(page.get_by_role("heading", name="No record waits")).to_be_visible()
    saved(page)
    assert votes(review)[THIRD] == "A survey or a case series"
    assert list(votes(review).values()).count("include") == 3
    assert set(ways_in(lab, review, "screening")[1:]) == {"workbench"}


def test_screening_does_not_wait_for_a_slow_ranking_and_is_told_when_it_may_stop(page, lab):
    review = to_screen(lab.reviews, 48)
    held = []
    page.route(
        "**/queue", lambda route: held.append(route) if "likely" in route.request.post_data else route.fallback()
    )
    visit(page, lab, review, "screening")
    progress = page.get_by_role("region", name="Progress")
    expect(progress).to_contain_text("they come as imported")
    page.keyboard.press("i")
    saved(page)
    page.route("**/queue", lambda route: route.continue_())
    held[0].continue_()
    expect(progress).to_contain_text("The stopping test does not yet show")
    likeliest = review.screening_next("ana", order="likely", limit=48)["records"]
    page.keyboard.press("1")
    expect(title(page)).to_have_text(next(each["title"] for each in likeliest if each["paper_ref"] != SECOND))

    vote = {"stage": "title_abstract", "decision": "exclude", "reason": "No", "reviewer": "ana"}
    review.screening_record_many([vote | {"paper_ref": each["paper_ref"]} for each in likeliest[:-1]])
    stopping = review.screening_next("ana", order="likely")["progress"]["stopping"]
    assert stopping["met"]
    page.reload()
    expect(progress).to_contain_text(stopping["note"])
    expect(title(page)).to_have_text(likeliest[-1]["title"])


def test_a_lost_reply_a_reload_and_a_restart_lose_nothing_and_write_once(page, lab):
    review = to_screen(lab.reviews)
    arguments = lab.folder, review.review_id, "--reviewer", "ana"
    first = Opened(*arguments, "--no-browser")
    try:
        start_screening(page, first.address)
        page.route("**/vote", lambda route: (route.fetch(), route.abort()))
        page.keyboard.press("i")
        expect(page.locator("#save-state")).to_have_text("1 decision not saved")
        assert votes(review) == {FIRST: "include"}
        page.unroute_all(behavior="wait")
        page.reload()
        expect(title(page)).to_contain_text("pixies")
    finally:
        assert "Traceback" not in first.stop()

    page.keyboard.type("1iu2")
    expect(page.locator("#save-state")).to_have_text("4 decisions not saved")
    rescued = json.loads(download(page, "Download them as a file").read_text("utf-8"))
    assert [vote["reason"] for vote in rescued["votes"]] == ["Pixies or dragons", "A survey or a case series"]
    with opened(*arguments) as second:
        assert second.address != first.address
        page.goto(second.address)
        saved(page)
    assert votes(review) == {FIRST: "include", SECOND: "Pixies or dragons", THIRD: "A survey or a case series"}
    assert len(ways_in(lab, review, "screening")) == 5


def test_a_vote_from_a_second_tab_or_an_assistant_is_not_overwritten_unseen(page, lab):
    review = to_screen(lab.reviews)
    address = f"{lab.address}?review={review.review_id}"
    start_screening(page, address)
    other = page.context.new_page()
    start_screening(other, address)
    other.keyboard.press("1")
    saved(other)
    page.keyboard.press("i")
    expect(page.get_by_role("alert")).to_contain_text(
        "Meanwhile it was excluded as “Pixies or dragons” under your name"
    )
    assert votes(review) == {FIRST: "Pixies or dragons"}
    press(page, "Use mine")
    saved(page)

    review.screening_record(SECOND, "title_abstract", "include", reviewer="ana")
    page.keyboard.press("2")
    expect(page.locator("#save-state")).to_have_text("1 decision not saved")
    page.reload()
    press(page, "Discard mine")
    assert votes(review) == {FIRST: "include", SECOND: "include"}

    page.get_by_text("Your decisions").press("Enter")
    page.get_by_label("Words of the title").fill("PIXIES tea")
    expect(page.locator(".recent li")).to_have_text([re.compile("river pixies.*Include, by a Python program")])
    press(page, "Reopen")
    expect(page.get_by_text("Your decision is “Include”")).to_be_visible()
    page.keyboard.press("i")
    expect(page.locator(".recent li")).not_to_contain_text("Python")
    press(page, "Reopen")
    page.keyboard.press("1")
    saved(page)
    assert votes(review)[SECOND] == "Pixies or dragons"
    page.keyboard.type("ua")
    saved(page)
    assert votes(review)[SECOND] == "include"
    expect(title(page)).to_contain_text("dragons")
    expect(page.get_by_role("region", name="Progress")).to_contain_text("2 of 6 screened")

    review.screening_record(FIRST, "title_abstract", "exclude", "No", "ana")
    page.get_by_role("link", name="Overview").click()
    told = page.get_by_role("region", name="Under your name")
    expect(told).to_contain_text("1 decision under your name came by a Python program.")
    expect(told).to_contain_text("“Include” was changed to “Exclude”, but not by hand: Moonberry tea")


def test_duplicates_are_merged_and_split_side_by_side(page, lab):
    review = to_screen(lab.reviews, 2)
    review.records_import("Fictional Abstracts", text=TWINS)
    visit(page, lab, review, "duplicates")
    press(page, "Find duplicates")
    expect(page.get_by_role("row", name="Year").locator("mark")).to_have_text(["1970", "2001"])
    expect(page.get_by_role("row", name="Title").locator("mark")).to_have_count(0)
    assert fits_a_phone(page)
    press(page, "Merge")
    expect(page.get_by_role("row", name="Year")).to_contain_text("2002")
    review.dedup_decide("2", "4", "merge")
    page.keyboard.press("s")
    expect(page.get_by_role("alert")).to_contain_text("Meanwhile somebody has decided to merge")
    expect(page.get_by_text("You can still change that")).to_be_visible()
    assert review.prisma_status()["duplicates_removed"] == 2
    page.keyboard.press("s")
    saved(page)
    assert review.prisma_status()["duplicates_removed"] == 1
    assert ways_in(lab, review, "dedup_decisions") == ["workbench", "python", "workbench"]


def test_conflicts_are_settled_and_agreed_votes_accepted(page, lab):
    review = to_screen(lab.reviews, 3)
    for ref in (FIRST, SECOND, THIRD):
        vote = {"paper_ref": ref, "stage": "title_abstract", "wanted": {"decision": "include"}}
        assert page.request.post(f"{lab.address}{review.review_id}/vote", data=vote).ok
    review.screening_record(FIRST, "title_abstract", "include", reviewer="bo")
    review.screening_record(SECOND, "title_abstract", "exclude", "Bo's reason", "bo")
    review.screening_record(THIRD, "title_abstract", "exclude", "Dragons", "bo")
    held = []
    page.route("**/overview", lambda route: held.append(route), times=1)  # noqa: PLW0108 - it refuses a built-in
    with page.expect_request("**/overview"):
        visit(page, lab, review, "overview")
    expect(page.get_by_role("link", name="Disagreements to settle …")).to_be_visible()
    held[0].continue_()
    expect(page.locator("[aria-current=step]")).to_have_text(review.review_status()["phase"])
    expect(page.get_by_role("link", name="Disagreements to settle 2")).to_be_visible()
    page.get_by_role("link", name="Agreed votes to accept 1").click()
    shown = page.get_by_role("list", name="Votes")
    sides = ["anaInclude", "bo, by a Python programExcludeBo's reason"]
    expect(shown.get_by_role("listitem")).to_have_text(sides)
    assert fits_a_phone(page)
    page.keyboard.type("e1")
    expect(shown).to_contain_text("Dragons")
    review.screening_record(THIRD, "title_abstract", "exclude", "Too small", "cy")
    press(page, "Include")
    expect(shown).to_contain_text("Too small")
    assert votes(review, "primary") == {SECOND: "Bo's reason"}
    press(page, "Include")
    expect(shown).to_contain_text("The consensus")
    press(page, "Accept all agreed votes")
    expect(page.get_by_role("alert")).to_contain_text("recorded for 1 agreed decision.")
    assert votes(review, "primary") == {FIRST: "include", SECOND: "Bo's reason", THIRD: "include"}
    assert review.review_status()["screening"]["unsettled_conflicts_count"] == 0
    page.get_by_role("link", name="Overview").click()
    expect(page.get_by_role("alert")).to_be_empty()


def test_from_full_text_through_checking_to_the_results(page, lab):
    review = to_check(lab.reviews)
    visit(page, lab, review, "screening/full_text")
    expect(title(page)).to_contain_text("Moonberry tea for sleep onset in garden gnomes")
    expect(page.get_by_role("img", name="Page 1 of 2")).to_be_visible()
    page.keyboard.press("ArrowRight")
    assert (
        page.get_by_role("img", name="Page 2 of 2").evaluate("img => img.decode().then(() => img.naturalWidth)") > 900
    )
    page.keyboard.press("n")
    saved(page)
    assert votes(review) == {TEA: "not_retrieved"}

    page.get_by_role("link", name="Check").click()
    card = page.locator(".pane .card")
    expect(card).to_contain_text("Not in the quote: estimate -17.4")
    expect(card.locator("img")).to_be_visible()
    review.evidence_record(TEA, "Sleep onset", "Trial", **WRONG_RESULT | {"effect_estimate": -16.4})
    page.keyboard.press("c")
    expect(page.get_by_role("alert")).to_contain_text("has changed since it was shown")
    expect(card).to_contain_text("−16.4")
    page.keyboard.press("e")
    page.get_by_label("Estimate").fill("-12,4")
    page.keyboard.press("Enter")
    expect(page.locator("dialog :invalid:focus")).to_have_value("-12,4")
    page.get_by_label("Estimate").fill("−12.4")
    page.keyboard.press("Enter")
    expect(card).to_contain_text("Verified in the PDF")
    page.keyboard.press("j")
    expect(card).to_contain_text("missing data")
    page.keyboard.press("c")
    expect(card).to_contain_text("Twelve imaginary gardens")
    page.keyboard.press("r")
    page.get_by_label("Reason").press_sequentially("Not the setting\n")
    expect(card).to_contain_text("Goblin 2024")
    assert fits_a_phone(page)
    press(page, "Correct")
    page.get_by_role("group", name="Arm: Rainwater").get_by_label("SD").fill("22.7")
    press(page, "Save correction")
    expect(page.get_by_role("region", name="Rows")).to_contain_text("Corrected, flagged")
    rows = {(each["kind"], each["id"]): each for each in review.rows_to_check()["rows"]}
    signed = {key: [each["verdict"] for each in row["row"]["sign_offs"]] for key, row in rows.items()}
    assert signed == {
        ("evidence", 1): [],
        ("evidence", 2): ["corrected"],
        ("evidence", 3): ["corrected"],
        ("rob", 1): ["confirmed"],
    }
    assert rows["evidence", 3]["fields"]["effect_estimate"] == -12.4
    assert [arm["sd"] for arm in rows["evidence", 2]["fields"]["arms"]] == [20.1, 22.7]
    assert set(ways_in(lab, review, "sign_offs")) == {"workbench"}

    page.get_by_role("link", name="Results").click()
    expect(page.get_by_role("heading", name="Summary of Findings")).to_be_visible()
    expect(page.locator("#prisma svg")).to_be_visible()
    assert fits_a_phone(page)
    assert "data:image/png" in download(page, "Audit report").read_text("utf-8")
    assert "prisma.svg" in zipfile.ZipFile(download(page, "Figures (SVG)")).namelist()
    assert "word/document.xml" in zipfile.ZipFile(download(page, "Word document")).namelist()
    assert any(name.endswith(".R") for name in zipfile.ZipFile(download(page, "R script with its data")).namelist())
    page.locator("#analyses a[href='#evidence-1']").first.press("Enter")
    expect(card).to_contain_text("Sprite 2022")


def test_a_row_without_a_picture_comes_with_its_paper_and_its_text_stays_text(page, lab):
    review = lab.reviews.create(HOSTILE, HOSTILE)
    review.evidence_record(TEA, HOSTILE, HOSTILE, **WRONG_RESULT | {"quote": HOSTILE})
    visit(page, lab, review, "check")
    expect(page.get_by_role("img", name="Page 1 of 2")).to_be_visible()
    expect(page.locator(".pane .card")).to_contain_text('</script><!--<img src=x onerror="')
    expect(page.locator("img")).to_have_count(1)
    page.keyboard.press("c")
    saved(page)
    expect(page.locator(".pane .card")).to_contain_text("Not verified")


def test_a_co_author_screens_offline_and_the_workbench_takes_the_file(page, lab):
    review = to_screen(lab.reviews, 2, ris(HOSTILE, HOSTILE, 2000, HOSTILE))
    review.protocol_record(exclusion_criteria=[HOSTILE])
    review.screening_record(FIRST, "title_abstract", "exclude", "Ana's own reason", "ana")
    packet = share(lab, review)
    assert "own reason" not in packet.read_text("utf-8")
    page.goto(packet.as_uri())
    expect(title(page)).to_contain_text("garden gnomes")
    page.keyboard.type("ii")
    page.reload()
    expect(title(page)).to_contain_text("</script><!--<img")
    expect(page.locator("#save-state")).to_contain_text("not yet in a file")
    page.get_by_text("Your decisions").click()
    page.get_by_role("listitem").filter(has_text="pixies").get_by_role("button", name="Reopen").click()
    page.keyboard.type("3u21")
    expect(page.get_by_role("heading", name="You have screened every record")).to_be_visible()
    expect(page.locator("main").locator("img")).to_have_count(0)
    answers = download(page, "Save answers")

    visit(page, lab, review, "overview")
    for told in ("Imported 3 votes", "3 answers had been imported before"):
        page.get_by_label("Import the answer file").set_input_files(answers)
        expect(page.get_by_role("alert")).to_contain_text(told)
    page.get_by_label("Import the answer file").set_input_files(packet)
    expect(page.get_by_role("alert")).to_contain_text("It is not an answer file")
    assert fits_a_phone(page)
    assert sorted(votes(review, "bo").values()) == [
        review.protocol_record()["protocol"]["exclusion_criteria"][0],
        "Wrong population",
        "include",
    ]
    assert ways_in(lab, review, "screening")[1:] == ["packet"] * 3


def test_a_co_author_checks_offline(page, lab):
    review = to_check(lab.reviews)
    (flagged,) = review.rows_to_check(limit=1)["rows"]
    review.sign_off(flagged["kind"], flagged["id"], flagged["version"], "ana", "confirm", "Ana's own note")
    visit(page, lab, review, "overview")
    page.get_by_label("Co-author's name").fill("Bo")
    page.get_by_label("Task").select_option("Checking")
    page.goto(download(page, "Make the file").rename(lab.folder / "checking.html").as_uri())
    card = page.locator(".pane .card")
    expect(card.locator("img")).to_be_visible()
    assert not re.search("own note|by ana|Seen and confirmed", page.content())
    press(page, "Correct")
    page.get_by_label("Estimate").fill("-12.4")
    press(page, "Save correction")
    expect(page.get_by_text("You have corrected this row. Estimate: -12.4.")).to_be_visible()
    page.reload()
    expect(card).to_contain_text("missing data")
    press(page, "Confirm")
    expect(card).to_contain_text("Twelve imaginary gardens")
    press(page, "Confirm")
    expect(card).to_contain_text("Goblin 2024")
    page.keyboard.press("k")
    press(page, "Undo sign-off")
    review.rob_record(TEA, "rob2", "D3", "high", "All 240 gnomes completed the trial.")

    taken = review.import_answers(download(page, "Save answers"))
    assert taken["sign_offs_recorded"] == 1
    assert [row["kind"] for row in taken["changed_since"]] == ["rob"]
    (corrected,) = review.rows_to_check("evidence", 3)["rows"]
    assert corrected["fields"]["effect_estimate"] == -12.4
    assert [(each["reviewer"], each["way_in"]) for each in corrected["row"]["sign_offs"]] == [("bo", "packet")]
