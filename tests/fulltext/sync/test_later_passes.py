"""OCR and the layout extractor, which run after the other papers are published."""

import random
import shutil

import pymupdf
import pytest

from drawing import drawn
from harness import DATA, convert, found, needs_data, reasons, run, serving
from zotero_fulltext.config import load_config
from zotero_fulltext.extract import Ocr, fast
from zotero_fulltext.extract.tessdata import find_tessdata
from zotero_fulltext.extract.typeset import typeset
from zotero_fulltext.page_images.highlights import Finder
from zotero_fulltext.sync.run import convert_new
from zotero_fulltext.sync.timeouts import candidates
from zotero_fulltext.text.quality import assess
from zotero_fulltext.text.store import line_boxes

needs_tesseract = pytest.mark.skipif(not find_tessdata("eng"), reason="Tesseract's English data is not installed")
FAST = "citeproof.fast"
LAYOUT = "pymupdf4llm.to_markdown"
RESULT = "The walruses slept for 12.5 hours after the treatment, and none of them complained about the noise."
SENTENCES = [f"In week {n} the walruses were weighed again, and they were found to be heavier." for n in range(1, 31)]


def scanned(pdf, degrees=0):
    with pymupdf.open(stream=pdf) as original, pymupdf.open() as scan:
        for page in original:
            page.set_rotation(degrees)
            copy = scan.new_page(width=page.rect.width, height=page.rect.height)
            copy.insert_image(copy.rect, pixmap=page.get_pixmap(dpi=200, colorspace="gray"))
        return scan.tobytes(deflate=True)


def in_two_columns(order=None):
    words = " ".join(SENTENCES).split()
    lines = [" ".join(words[i : i + 9]) for i in range(0, len(words), 9)]
    items = [(50 + 260 * (i // 26), 150 + 12 * (i % 26), line) for i, line in enumerate(lines)]
    if order == "shuffled":
        random.Random(1).shuffle(items)
    return drawn(sorted(items, key=lambda item: item[1]) if order == "row by row" else items)


def tool(library, query="walruses"):
    (hit,) = found(library, query).values()
    return hit.document.conversion.extraction_tool


@needs_tesseract
def test_a_scan_waits_for_tesseract_and_is_read_after_the_others_are_published(library, monkeypatch, tmp_path):
    library.add("SCAN2345", scanned(typeset([RESULT])), {"title": "Tusks at rest", "DOI": "10.5555/tusks"})
    with monkeypatch.context() as patch:
        patch.setenv("TESSDATA_PREFIX", str(tmp_path))
        (problem,) = convert(library.config)["problems"]
    assert (problem["reason"], "Install Tesseract" in problem["message"]) == ("needs_ocr", True)
    assert "no_text_layer" in found(library, "tusks")["SCAN2345"].document.warnings(0, 0)
    assert reasons(convert(library.config, "--no-ocr")) == {"SCAN2345": "needs_ocr"}
    library.add_paper("NEWP2345", "A new paper", "It is about penguins.")
    searchable = {}

    def progress(stage, done, _total):
        searchable[stage, done] = bool(found(library, "penguins")), bool(found(library, "walruses"))

    assert convert_new(load_config(library.config), progress=progress).problems == []
    assert [state for (stage, done), state in searchable.items() if "OCR" in stage and not done] == [(True, False)]
    assert tool(library) == f"{FAST}+tesseract"
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))
    assert not convert(library.config, "--extractor", "fast")["published"]
    with serving("citeproof-mcp", "--config", library.config, env={"CITEPROOF_MCP_HOME": tmp_path}) as reviews:
        review_id = reviews.call("review_create", title="T", question="Q")["review_id"]
        row = {"paper_ref": "10.5555/tusks", "outcome": "Sleep", "study_design": "Trial", "quote": RESULT}
        result = reviews.call("evidence_record", review_id=review_id, **row)
    assert (result["quote_verified"], any("OCR" in warning for warning in result["warnings"])) == (True, True)


@needs_tesseract
@pytest.mark.parametrize("degrees", [0, 90, 270])
def test_ocr_keeps_columns_apart_also_on_a_sideways_page(degrees):
    original = in_two_columns()
    scan = scanned(original, degrees)
    markdown, conversion, boxes, _ = fast.convert(scan, Ocr(find_tessdata("eng"), "eng"))
    assert sum(sentence in markdown for sentence in SENTENCES) >= 27
    assert (conversion.ocr_pages, conversion.quality.label) == ([1], "good")
    start = markdown.index("week 20")
    (place,) = Finder(pymupdf.open(stream=scan), markdown, line_boxes(boxes)).rectangles(start, start + 7)
    with pymupdf.open(stream=original) as document:
        document[0].set_rotation(degrees)
        (truth,) = document[0].search_for("week 20")
        assert pymupdf.Rect(place.x0, place.y0, place.x1, place.y1).intersects(truth * document[0].rotation_matrix)


@needs_tesseract
def test_a_scan_that_ocr_cannot_finish_says_so_at_every_run_and_is_a_candidate(library):
    convert(library.config)
    library.add("SCAN2345", scanned(typeset([RESULT] * 30)), {"title": "Long"})
    convert(library.config, "--no-ocr")
    for flags in (("--timeout-seconds", "1"), ()):
        assert reasons(convert(library.config, *flags)) == {"SCAN2345": "not_improved"}
    (candidate,) = candidates(library.output)
    attempt = candidate.setback
    assert (candidate.status, attempt.fallback, attempt.occurrences) == ("pending", "earlier_text", 1)


def test_damaged_language_data_costs_a_scan_nothing(library, monkeypatch, tmp_path):
    (tmp_path / "eng.traineddata").write_bytes(b"half a download")
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))
    library.add("SCAN2345", scanned(typeset([RESULT])), {"title": "Tusks at rest"})
    assert reasons(convert(library.config)) == {"SCAN2345": "not_improved"}
    assert tool(library, "tusks") == FAST


@needs_data("awkward")
@needs_tesseract
def test_a_real_scan():
    with pymupdf.open(DATA / "awkward" / "scan-us-patent-7642344.pdf") as document:
        document.select([0])
        page = document.tobytes(garbage=1)
    assert fast.convert(page).conversion.shortcoming == "needs_ocr"
    assert "United States Patent" in fast.convert(page, Ocr(find_tessdata("eng"), "eng")).markdown


def test_only_a_page_without_usable_text_needs_ocr():
    def pictures(document):
        picture = pymupdf.Pixmap(pymupdf.csGRAY, (0, 0, 8, 8))
        document[0].insert_image((9, 9, 590, 780), pixmap=picture, keep_proportion=False)
        for page in (document[1], document[3]):
            page.insert_image(page.rect, pixmap=picture, keep_proportion=False, overlay=False)

    pdf = drawn(
        [(50, 800, "Figure 1. A walrus.")],
        [(50, 820, "Downloaded from a library.")],
        [],
        [(50, 300, "A slide")],
        change=pictures,
    )
    assert fast.convert(pdf).conversion.unread_pages == [2]


@pytest.mark.parametrize(
    ("change", "label", "signal"),
    [
        (lambda text: text, "good", None),
        (lambda text: "海象在治疗后睡得很好。" * 200, "good", None),
        (lambda text: text + "\n\n| 1.5 | (2.5%) |" * 2000, "good", None),
        (lambda text: "Name: " + "_" * 2000 + text[:200], "good", None),
        (lambda text: "GCGCGGCATGCCGGCTGCGGCCGCGGCGTC " * 99, "good", None),
        (lambda text: text.replace("week", "w\ufffdk"), "degraded", "unmapped_glyphs"),
        (lambda text: "\ufffd" * 999, "unusable", "unmapped_glyphs"),
        (lambda text: "".join(chr(ord(c) - 29) if c.isalpha() else c for c in text), "unusable", "garbled_text"),
        (
            lambda text: text.replace("walruses were weighed again", "walruseswereweighedagainand"),
            "degraded",
            "words_run_together",
        ),
        (lambda text: text.replace(" the ", "\n\nthe "), "degraded", "broken_reading_order"),
        (lambda text: "", "unusable", "no_text"),
    ],
)
def test_quality(change, label, signal):
    quality = assess(change(" ".join(SENTENCES)))
    assert (quality.label, quality.signals) == (label, [signal] if signal else [])
    assert (quality.score > 0.99) == (label == "good")


@pytest.mark.parametrize("order", ["shuffled", "row by row"])
def test_lines_that_are_drawn_out_of_order_need_no_second_try(order):
    markdown, record, *_ = fast.convert(in_two_columns(order))
    assert (markdown.strip(), record.quality.label) == (" ".join(SENTENCES), "good")


def test_a_poor_result_gets_a_second_try_that_is_kept_only_if_better(library):
    # These lines are too short to be known as running text, so the fast extractor keeps their order.
    words = " ".join(SENTENCES[:10]).split()
    narrow = [(72, 100 + 4 * i, " ".join(words[i : i + 3])) for i in range(0, len(words), 3)]
    random.Random(1).shuffle(narrow)
    library.add("MIXD2345", drawn(narrow), {"title": "Drawn in any order"})
    library.add("VERS2345", typeset(["\n".join(f"lower case line {n} of a poem about seals." for n in range(25))]), {})
    assert convert(library.config)["problems"] == []
    document = found(library, "walruses")["MIXD2345"].document
    assert (document.conversion.extraction_tool, document.paper.quality) == (LAYOUT, "good")
    assert all(sentence in document.text for sentence in SENTENCES[:10])
    assert tool(library, "seals") == FAST
    stages = []
    convert_new(load_config(library.config), progress=lambda stage, *_: stages.append(stage))
    assert stages == []


def test_layout_is_for_the_keys_named_writes_crops_and_is_never_replaced_by_a_plain_run(library):
    def figure(document):
        noise = random.Random(1).randbytes(40 * 30 * 3)
        document[0].insert_image((100, 320, 500, 620), pixmap=pymupdf.Pixmap(pymupdf.csRGB, 40, 30, noise, 0))

    text = [(72, 100 + 12 * i, sentence) for i, sentence in enumerate(SENTENCES[:15])]
    library.add("FIGS2345", drawn([*text, (100, 640, "Figure 1. The herd at dawn.")], change=figure), {"title": "Herd"})
    assert convert(library.config, "--extractor", "layout", "--keys", "figs2345")["indexed"] == 1
    convert(library.config)
    assert (tool(library), tool(library, "curtains")) == (LAYOUT, FAST)
    with serving("zotero-fulltext-mcp", "--config", library.config) as server:
        chunk = server.call("get_fulltext_chunk", attachment_key="FIGS2345")
        record = server.call("get_item_context", attachment_key="FIGS2345")["records"][0]
    (link,) = chunk["image_links"]
    assert f"![figure]({link})\n\nFigure 1." in chunk["text"]
    crop = pymupdf.Pixmap(str(library.output / "text" / record["markdown_sha256"][:2] / link))
    assert (round(crop.width / crop.height, 1), record["extraction_quality"]["label"]) == (1.3, "good")
    assert found(library, "png") == {}
    assert not convert(library.config, "--extractor", "fast")["published"]
    library.pdf("FIGS2345").touch()
    shutil.rmtree(library.output / "index" / "generations")
    assert (convert(library.config)["converted"], tool(library)) == (0, LAYOUT)
    convert(library.config, "--extractor", "fast", "--keys", "DEMA2345", "FIGS2345")
    library.pdf("FIGS2345").touch()
    convert(library.config)
    assert tool(library) == FAST
    library.configure(extractor="layout")
    convert(library.config)
    assert (tool(library), tool(library, "curtains")) == (FAST, LAYOUT)


@pytest.mark.parametrize("flags", [("--keys", "NOPE2345"), ("--keys", " "), ("--extractor", "best"), ("DEMA2345",)])
def test_a_wrong_choice_is_refused_before_any_work(library, flags):
    done = run("zotero-fulltext", "convert-new", "--config", library.config, *flags)
    assert (done.returncode, (library.output / "index").exists()) == (2, False)


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("sideways", [0, 90, 270])
def test_a_passage_is_found_again_on_its_page(degrees, sideways):
    def turn(document):
        document[0].set_cropbox((20, 30, 580, 800))
        document[0].set_rotation(degrees)

    pdf = drawn([(200, 400, "Will it find all 12.5 walruses here?", {"rotate": sideways})], change=turn)
    markdown, _, boxes, _ = fast.convert(pdf)
    start = markdown.index("all")
    with pymupdf.open(stream=pdf) as document:
        (place,) = Finder(document, markdown, line_boxes(boxes)).rectangles(start, start + len("all 12.5"))
        truth = document[0].search_for("all 12.5")[0] * document[0].rotation_matrix
    assert [place.x0, place.y0, place.x1, place.y1] == pytest.approx(list(truth), abs=3.5)
