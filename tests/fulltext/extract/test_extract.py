"""The fast extractor on small PDFs drawn for one feature each."""

import re
from itertools import accumulate

import pymupdf
import pytest

from drawing import FULL, after, column, draw
from zotero_fulltext.extract.fast import convert
from zotero_fulltext.extract.hyphenation import Joiner
from zotero_fulltext.extract.typeset import typeset


def test_a_sentence_stays_whole_across_columns_a_table_and_a_page():
    small = {"fontsize": 8}
    table = [(50, 100, "Table 1. Weights of gnomes", small)] + [
        (50 + 100 * j, 120 + 12 * i, cell, small)
        for i, row in enumerate([("Group", "Before", "After"), ("Tea", "1.5", "1.7"), ("Water", "", "1.6")])
        for j, cell in enumerate(row)
        if cell
    ]
    first = column(50, 600, FULL, FULL) + column(310, 200, FULL, FULL)
    markdown, conversion = draw(first, table + column(50, 300, FULL, "nobody complained."))
    assert markdown.split("\n\n") == [
        f"{FULL} " * 5 + "nobody complained.",
        "Table 1. Weights of gnomes",
        "| Group | Before | After |\n|---|---|---|\n| Tea | 1.5 | 1.7 |\n| Water |  | 1.6 |\n",
    ]
    assert [conversion.page_map.page_at(markdown.index(word)) for word in ("The", "nobody", "Water")] == [1, 2, 2]


def test_headings_and_printed_page_numbers_without_the_running_head():
    pages = ["# A study of gnomes and their hats\nBy nobody\n## Methods\n" + f"{FULL} " * 4 + "more."]
    markdown, conversion = convert(typeset([*pages, "## Results\nHats were red.", "Or blue."], "Gnome Weekly", 241))[:2]
    headings = [line for line in markdown.split("\n") if line.startswith("#")]
    assert headings == ["# A study of gnomes and their hats", "## Methods", "## Results"]
    assert f"## Methods\n\n{FULL}" in markdown
    assert ("Weekly" in markdown, "242" in markdown) == (False, False)
    assert conversion.page_map.labels == ["241", "242", "243"]


def test_the_pdfs_own_labels_are_used():
    labels = [{"startpage": 0, "style": "r"}, {"startpage": 1, "style": "D", "prefix": "e", "firstpagenum": 7}]
    assert draw([(50, 200, "One")], [(50, 200, "Two")], labels=labels)[1].page_map.labels == ["i", "e7"]


def test_text_that_merely_looks_alike_from_page_to_page_is_kept():
    pages = [[(50, 60, f"On day {n} the gnomes slept well."), (50, 800, f"{n * n * 7}")] for n in range(1, 5)]
    markdown, _ = draw(*pages)
    assert all(f"On day {n} " in markdown and str(n * n * 7) in markdown for n in range(1, 5))


def test_manuscript_line_numbers_go():
    line = f"{FULL} {FULL.lower()}"

    def numbered(first):
        return [item for n in range(12) for item in ((40, 200 + 24 * n, str(n + first)), (80, 200 + 24 * n, line))]

    assert not any(map(str.isdigit, draw(numbered(1), numbered(13))[0]))
    years = draw(numbered(2001), numbered(2013))[0]
    assert all(str(year) in years for year in range(2001, 2025))


@pytest.mark.parametrize(
    ("items", "kept"),
    [
        (lambda n: [(72, 72, "The same on each page")], "The same on each page"),
        (lambda n: [(72, 72, "The dose was the same for all."), (72, 300, FULL)], "The dose was"),
        (lambda n: [(72, 80, f"Experiment {n}", {"fontsize": 16}), (72, 300, FULL)], "Experiment"),
        (lambda n: [(72, 780, "Total " + "abc"[n - 1]), (300, 780, "120")], "120"),
    ],
)
def test_content_that_recurs_in_the_margin_is_kept(items, kept):
    assert draw(*map(items, (1, 2, 3)))[0].count(kept) == 3


def test_a_readers_annotation_is_not_the_papers_text():
    def annotate(document):
        document[0].add_freetext_annot((50, 300, 400, 340), "Mortality fell by 99 percent.")

    assert draw([(50, 200, FULL)], change=annotate)[0] == FULL + "\n"


@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_a_rotated_page_reads_the_same(rotation):
    page = column(50, 700, FULL, "no more.")
    assert draw(page, change=lambda document: document[0].set_rotation(rotation))[0] == f"{FULL} no more.\n"


def test_a_number_drawn_twice_for_bold_is_read_once():
    x = after(50, "Deaths were ")
    page = [(50, 200, "Deaths were "), (x, 200, "15"), (x + 0.3, 200, "15"), (x + 12.5, 200, "in all.")]
    assert draw(page)[0] == "Deaths were 15 in all.\n"


def test_a_broken_content_stream_is_known_as_damage():
    pdf = typeset([f"{FULL} {n} " * 40 for n in range(3)])
    with pymupdf.open(stream=pdf) as document:
        stream = document.xref_stream_raw(document[1].get_contents()[-1])
    conversion = convert(pdf.replace(stream, stream[:10] + b"\xff" * (len(stream) - 10)))[1]
    assert (conversion.damaged, conversion.lost_pages) == (True, [2])


def test_a_scan_behind_a_typed_cover_is_known():
    def scan(document):
        for page in document.pages(1):
            page.insert_image(page.rect, pixmap=pymupdf.Pixmap(pymupdf.csGRAY, (0, 0, 8, 8)))

    _, conversion = draw([(50, 200, "Interlibrary loan")], [], [], [], change=scan)
    assert (conversion.shortcoming, conversion.unread_pages) == ("needs_ocr", [2, 3, 4])


def test_raised_and_lowered_digits_are_tagged():
    x = after(50, "Each dose held 10")
    page = [(50, 200, "Each dose held 10"), (x, 196, "6", {"fontsize": 7}), (x + 6, 200, "cells in H")]
    x = after(x + 6, "cells in H")
    page += [(x, 202, "2", {"fontsize": 7}), (x + 3.5, 200, "O.")]
    assert draw(page)[0] == "Each dose held 10<sup>6</sup> cells in H<sub>2</sub>O.\n"


@pytest.mark.parametrize(
    ("font", "differences", "reported", "drawn"),
    [
        ("ABCDEF+AdvP7DA6", None, ",", "<"),
        ("XyzabcAdvP4C4E74", None, "¼", "="),
        ("AdvP4C4E74", "[1/C21]", "\x01", "≥"),
        ("AdvP4C4E74", "[1/C0]", "\x01", "−"),
        ("SomePiFont", "[1/H11021]", "\x01", "<"),
        ("SomePiFont", "[52/nameless]", "4", "\ufffd"),
        ("AdvPi1", None, "7", "\ufffd"),
    ],
)
def test_symbol_fonts_are_repaired_or_marked(font, differences, reported, drawn):
    def rename(document):
        xref = next(entry[0] for entry in document[0].get_fonts() if entry[3] == "Courier")
        document.xref_set_key(xref, "BaseFont", f"/{font}")
        document.xref_set_key(xref, "FirstChar", "0")
        document.xref_set_key(xref, "LastChar", "255")
        document.xref_set_key(xref, "Widths", f"[{'600 ' * 256}]")
        if differences:
            document.xref_set_key(xref, "Encoding", f"<</Differences{differences}>>")

    x = after(50, "We found p")
    markdown, _ = draw(
        [(50, 200, "We found p"), (x, 200, reported, {"fontname": "cour"}), (x + 6, 200, "0.05.")], change=rename
    )
    assert markdown == f"We found p{drawn}0.05.\n"


def test_narrow_word_gaps_are_found():
    def set_tightly(pieces, y):
        starts = accumulate(pieces, lambda x, piece: after(x, piece) + 1.2, initial=50)
        return [(x, y, piece) for x, piece in zip(starts, pieces, strict=False)]

    page = set_tightly(FULL.split(), 200) + set_tightly("1250", 400) + set_tightly("Spaced", 500)
    assert draw(page)[0].split("\n\n") == [FULL, "1250", "Spaced\n"]


def test_a_papers_own_text_never_becomes_markup():
    markdown, _ = draw([(50, 200, "# of cases: <sup>9</sup> ![a](b), p<0.05")])
    assert markdown == r"\# of cases: \<sup>9\</sup> \![a](b), p<0.05" + "\n"


@pytest.mark.parametrize(
    ("lines", "joined"),
    [
        (["were ran-", "domised"], "were randomised"),
        (["at follow-", "up"], "at follow-up"),
        (["from 0.71-", "0.95"], "from 0.71-0.95"),
        (["from 0.71–", "0.95"], "from 0.71–0.95"),
        (["was −", "0.5"], "was −0.5"),
        (["was -", "0.5"], "was -0.5"),
        (["from 12% -", "15%"], "from 12% - 15%"),
        (["风险比为0.", "71"], "风险比为0.71"),
        (["it erodes", "—and fast"], "it erodes—and fast"),
        (["was 12", "15"], "was 12 15"),
        (["of twenty-", "five"], "of twenty-five"),
        (["with COVID-", "19"], "with COVID-19"),
        (["both pre-", "and post-test"], "both pre- and post-test"),
        (["治疗组的", "死亡率"], "治疗组的死亡率"),
    ],
)
def test_line_ends(lines, joined):
    assert Joiner([*lines, "follow-up"]).join(lines) == joined


@pytest.mark.parametrize(
    ("items", "kept"),
    [
        (lambda n: [(72, 70, "Adverse events", {"fontsize": 28})], "Adverse events"),
        (lambda n: [(72, 100, f"Study {n}", {"fontname": "tibo", "fontsize": 12})], "Study "),
        (lambda n: [(72, 780, "Values are in mmol/L; *p < 0.05", {"fontsize": 8})], "mmol/L"),
    ],
)
def test_titles_and_notes_that_recur_are_kept(items, kept):
    pages = [items(n) + column(72, 300, FULL, f"the {word} was done.") for n, word in enumerate(("a", "bb", "ccc"), 1)]
    assert draw(*pages)[0].count(kept) == 3


def test_the_header_of_a_narrow_table_that_runs_on_is_kept():
    def page(n):
        rows = [
            ("Study", "Weight (kg)", "Dose"),
            *((f"Gnome {'abc'[n]}{i}", f"{n}{i}.5", f"{i}.{n}") for i in range(40)),
        ]
        return [(72 + 100 * c, 80 + 16 * r, cell) for r, row in enumerate(rows) for c, cell in enumerate(row)]

    assert draw(*map(page, range(3)))[0].startswith("| Study | Weight (kg) | Dose |\n|---|")


def test_the_numbers_of_a_questionnaire_are_not_line_numbers():
    def page(first):
        return [
            item for n in range(25) for item in ((60, 150 + 20 * n, str(first + n)), (90, 150 + 20 * n, f"{FULL}?"))
        ]

    assert re.findall(r"\d+", draw(page(1), page(26))[0]) == [str(n) for n in range(1, 51)]


def test_a_form_keeps_its_values():
    def fill(document):
        field = pymupdf.Widget()
        field.field_type, field.field_name, field.field_value = pymupdf.PDF_WIDGET_TYPE_TEXT, "weight", "72.5 kg"
        field.rect = pymupdf.Rect(150, 188, 300, 204)
        document[0].add_widget(field)

    assert "72.5 kg" in draw([(72, 200, "Weight:")], change=fill)[0]


@pytest.mark.parametrize(("power", "size", "rise"), [("-3", 10, 4), ("6", 9, 2.5), ("6", 4, 4)])
def test_an_exponent_of_any_size_is_tagged(power, size, rise):
    x = after(72, "The count was 10")
    page = [
        (72, 200, "The count was 10"),
        (x, 200 - rise, power, {"fontsize": size}),
        (after(x, power) + 2, 200, "in all."),
    ]
    assert draw(page)[0] == f"The count was 10<sup>{power}</sup> in all.\n"


@pytest.mark.parametrize(("rest", "opening"), [("total of 12", "A total of"), ("lthough 12", "Although")])
def test_a_drop_capital_may_be_a_word(rest, opening):
    assert draw([(72, 212, "A", {"fontsize": 28}), *column(95, 200, f"{rest} {FULL}", FULL)])[0].startswith(opening)


def test_arabic_digits_keep_their_order():
    with pymupdf.open() as document:
        document.new_page().insert_htmlbox((72, 120, 520, 720), "<p dir=rtl>كانت ٣٧٫٥١ في</p>")
        assert "٣٧٫٥١" in convert(document.tobytes()).markdown
