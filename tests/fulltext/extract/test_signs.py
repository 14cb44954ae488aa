"""Signs, decimal points and ligatures that the page shows and the PDF does not report."""

import random
import re

import pymupdf
import pytest

from drawing import FULL, after, drawn
from harness import DATA, needs_data
from zotero_fulltext.extract.artwork import Rectangle
from zotero_fulltext.extract.fast import convert
from zotero_fulltext.extract.fonts.glyph_shapes import read_shape
from zotero_fulltext.extract.fonts.glyphs import GlyphRepair
from zotero_fulltext.extract.fonts.pdf_fonts import fonts_of
from zotero_fulltext.extract.fonts.shape_grid import Shape
from zotero_fulltext.extract.pages import read_pages
from zotero_fulltext.extract.text_layer import WITH_CODES, WITH_SHAPES, WITHOUT_CODES, TextLayer

LEAD_IN = [(50, 100, FULL)]


def last_line(pdf):
    return convert(pdf)[0].partition(FULL)[2].strip()


def embedded(text, reported=None, face="tiro", name="HouseRoman", x=50):
    """A change that sets text in an embedded font, whose map reports some characters as others, or as None."""

    def change(document):
        page = document[0]
        font = pymupdf.Font(face)
        xref = page.insert_font(name, fontbuffer=font.buffer)
        page.insert_text((x, 200), text, fontname=name, fontsize=10)
        meanings = {character: character for character in text} | (reported or {})
        entries = [
            f"<{font.has_glyph(ord(character)):04x}> <{meaning.encode('utf-16-be').hex()}>"
            for character, meaning in meanings.items()
            if meaning
        ]
        mapping = f"{len(entries)} beginbfchar {' '.join(entries)} endbfchar"
        cmap = f"begincmap 1 begincodespacerange <0000> <ffff> endcodespacerange {mapping} endcmap"
        document.update_stream(int(document.xref_get_key(xref, "ToUnicode")[1].split()[0]), cmap.encode())
        descendant = int(re.search(r"\d+", document.xref_get_key(xref, "DescendantFonts")[1])[0])
        for number in (xref, descendant):
            document.xref_set_key(number, "BaseFont", f"/{name}")

    return change


def in_a_text_font(text, reported=None, face="tiro"):
    return last_line(drawn(LEAD_IN, change=embedded(text, reported, face)))


@pytest.mark.parametrize("face", ["tiro", "helv"])
@pytest.mark.parametrize(
    ("sign", "reported"),
    [(">", "<"), ("≥", "‡"), ("≤", "£"), ("≥", "$"), ("×", "+"), ("=", "¼"), ("±", "6"), ("−", "2"), ("<", ",")],
)
def test_a_sign_is_read_in_a_font_that_also_sets_words(sign, reported, face):
    text = f"Doses of 26, or {sign} 50, were given."
    assert in_a_text_font(text, {sign: reported}, face) == text


def test_a_right_sign_is_kept_beside_a_wrong_one_that_is_reported_alike():
    text = "Ages < 18 and > 65 and < 80 were left out."
    assert in_a_text_font(text, {">": "<"}) == text


@pytest.mark.parametrize("face", ["tiro", "tiit", "tibo", "helv", "hebo", "cour"])
def test_right_signs_are_never_changed(face):
    text = "Costs < £5, > $6, ≥ ¥7, ≤ 8‡, #9 = ¼ + 2 × 3 ± 4; the rest: −1 for Theft."
    assert in_a_text_font(text, face=face) == text


@pytest.mark.parametrize("reported", [" ", "\t", "\xa0", "\u200b", "\ue001", None])
def test_a_decimal_point_that_is_reported_as_no_ink_is_read(reported):
    assert in_a_text_font("We found p = 0.088 in all", {".": reported}) == "We found p = 0.088 in all"


@pytest.mark.parametrize("name", ["House-Italic", "House-Bold", "HousePi"])
@pytest.mark.parametrize(
    ("sign", "reported"),
    [("×", "3"), ("≥", "‡"), (">", "<"), ("α", "a"), ("(", "ð"), ("±", "–"), ("°", "0"), ("χ", "x")],
)
def test_a_lone_sign_is_read_whatever_its_font_is_called(sign, reported, name):
    x = after(50, "We found 2 ")
    rest = [(50, 200, "We found 2 ")]

    def change(document):
        embedded(sign, {sign: reported}, "symb", name, x)(document)
        document[0].insert_text(
            (x + pymupdf.Font("symb").text_length(sign, 10), 200), " 5.", fontname="tiro", fontsize=10
        )

    assert last_line(drawn(LEAD_IN + rest, change=change)) == f"We found 2 {sign} 5."


@pytest.mark.parametrize("face", ["tiro", "tiit", "helv"])
@pytest.mark.parametrize("reported", ["f", "\ue001", " ", None])
def test_a_ligature_is_spelt_out_whatever_it_is_reported_as(reported, face):
    text = "The ﬂow of ﬁve staff was signiﬁcant for all."
    read = in_a_text_font(text, {"ﬁ": reported, "ﬂ": reported}, face)
    assert read == "The flow of five staff was significant for all."


@pytest.mark.parametrize("rotation", [0, 90, 180])
def test_a_wrong_sign_is_found_on_a_rotated_page(rotation):
    def change(document):
        embedded("Ages < 18 and > 65 were left out.", {">": "<"})(document)
        document[0].set_rotation(rotation)

    assert last_line(drawn(LEAD_IN, change=change)) == "Ages < 18 and > 65 were left out."


def test_a_ligature_that_is_given_as_actual_text_is_not_spelt_out_twice():
    def change(document):
        embedded("ﬁ first and last.", {"ﬁ": "f"})(document)
        glyph = f"<{pymupdf.Font('tiro').has_glyph(ord('ﬁ')):04x}>"
        ligature = f"/Span <</ActualText (fi)>> BDC {glyph} Tj EMC"
        add_content(document[0], f"BT /HouseRoman 10 Tf 50 630 Td {ligature} ET")

    assert last_line(drawn(LEAD_IN, change=change)).split() == ["fi", "first", "and", "last.", "fi"]


@pytest.mark.parametrize("claim", ["+", "6", None])
def test_a_plus_that_stands_on_a_minus_is_no_plus(claim):
    bars = [Rectangle(0, 0, 0.53, 0.04), Rectangle(0, 0.29, 0.53, 0.33), Rectangle(0.245, 0, 0.285, 0.56)]
    assert read_shape(Shape.of_bars(bars), claim) == "±"


def test_a_font_without_a_map_is_read_by_its_own_names():
    text = "Mean age was 64.5 (SD 3.1) years, and 78% lived in México."
    assert in_a_text_font(text, dict.fromkeys(text)) == text


def test_the_characters_of_a_font_are_those_that_its_page_reports():
    generator = random.Random(15)
    for _ in range(10):
        text = "".join(generator.sample("abcdefghijklmnopqrstuvwxyz0123456789<>=", 12))
        meanings = {character: generator.choice("xyz<‡\ue001\U0001d45d") for character in text[:6]}
        with pymupdf.open(stream=drawn([], change=embedded(text, meanings))) as document:
            page = document[0]
            (font,) = fonts_of(page, {})
            listed = "".join(font.characters[pymupdf.Font("tiro").has_glyph(ord(character))] for character in text)
            assert listed == page.get_text().strip()


def with_type3(codes, glyphs, face="tiro"):
    """A line in a bitmap font that has no map, as TeX makes it. Each code draws the glyph in the same place."""

    def change(document):
        font = pymupdf.Font(face)
        drawings = {}
        widths = [0] * 256
        for code, glyph in dict(zip(codes, glyphs, strict=True)).items():
            if glyph == " ":
                continue
            widths[ord(code)] = round(font.text_length(glyph, 100))
            drawings[ord(code)] = document.get_new_xref()
            document.update_object(drawings[ord(code)], "<<>>")
            document.update_stream(drawings[ord(code)], bitmap(font, glyph, widths[ord(code)]))
        names = " ".join(f"{code} /a{code}" for code in sorted(drawings))
        procedures = " ".join(f"/a{code} {xref} 0 R" for code, xref in drawings.items())
        xref = document.get_new_xref()
        document.update_object(
            xref,
            f"""<< /Type /Font /Subtype /Type3 /FontBBox [-10 -30 110 90] /FontMatrix [.01 0 0 .01 0 0] /FirstChar 0
            /LastChar 255 /Widths {str(widths).replace(",", "")} /Encoding << /Differences [{names}] >>
            /CharProcs << {procedures} >> >>""",
        )
        page = document[0]
        resources = int(document.xref_get_key(page.xref, "Resources")[1].split()[0])
        document.xref_set_key(resources, "Font/T3", f"{xref} 0 R")
        words = " -330 ".join(f"<{word.encode('latin-1').hex()}>" for word in codes.split(" "))
        add_content(page, f"BT /T3 10 Tf 50 640 Td [{words}] TJ ET")

    return last_line(drawn(LEAD_IN, change=change))


def bitmap(font, glyph, width):
    with pymupdf.open() as document:
        page = document.new_page(width=120, height=120)
        writer = pymupdf.TextWriter(page.rect)
        writer.append((10, 90), glyph, font=font, fontsize=100)
        writer.write_text(page)
        pixels = page.get_pixmap(colorspace="gray").samples
    bits = int("".join("1" if pixel > 127 else "0" for pixel in pixels), 2).to_bytes(120 * 15, "big")
    image = f"BI /IM true /W 120 /H 120 /BPC 1 /F /AHx ID {bits.hex()}> EI"
    return f"{width} 0 -10 -30 110 90 d1 q 120 0 0 120 -10 -30 cm {image} Q".encode()


def add_content(page, content):
    xref = page.get_contents()[-1]
    page.parent.update_stream(xref, page.parent.xref_stream(xref) + b"\n" + content.encode())


@pytest.mark.parametrize(
    ("codes", "glyphs", "read"),
    [
        ("The \x0crst \rows were 65{80|all.", "The ﬁrst ﬂows were 65–80—all.", "The first flows were 65–80—all."),
        (
            "The \x1crst \x1dows were 65\x1580 {all}.",
            "The ﬁrst ﬂows were 65–80 {all}.",
            "The first flows were 65–80 {all}.",
        ),
        ("RMSE<0:05; \x0b=2", "RMSE<0.05, α/2", "RMSE<0.05, α/2"),
        ("\x14 \x00 \x02 \x06 \x15", "≤ − × ± ≥", "≤ − × ± ≥"),
        ("Ratio 1:2; all.", "Ratio 1:2; all.", "Ratio 1:2; all."),
    ],
    ids=["OT1", "T1", "OML", "OMS", "plain"],
)
def test_a_bitmap_font_of_tex_is_read(codes, glyphs, read):
    assert with_type3(codes, glyphs) == read


def test_a_gap_before_an_unmapped_code_stays_a_space():
    assert with_type3("\x02 \x06 \x02", "× ± ×") == "× ± ×"


@pytest.mark.parametrize("code", ["4", "\x80"])
def test_a_shape_that_nothing_explains_is_marked(code):
    assert with_type3(code, "⊥", "symb") == "\ufffd"


@pytest.mark.parametrize(
    ("sign", "matrix", "shift", "shown"),
    [("+", ".707 .707 -.707 .707", 3, "×"), ("<", "-1 0 0 1", 5.6, ">"), ("+", "1 0 0 1", 0, "+")],
)
def test_a_turned_sign_is_the_one_that_it_shows(sign, matrix, shift, shown):
    x = after(50, "They took 2 ")

    def change(document):
        turned = f"{matrix} {x + shift} 642 Tm ({sign}) Tj"
        add_content(document[0], f"BT /tiro 10 Tf {turned} 1 0 0 1 {x + 8.2} 642 Tm (6 tablets.) Tj ET")

    assert last_line(drawn([*LEAD_IN, (50, 200, "They took 2 ")], change=change)) == f"They took 2 {shown} 6 tablets."


def test_a_sign_in_a_line_that_is_all_turned_is_kept():
    upside_down = {"rotate": 180}
    pieces = [(300, 200, "They took", upside_down), (245, 200, "<", upside_down), (225, 200, "6 tablets.", upside_down)]
    assert "<" in last_line(drawn(LEAD_IN + pieces))


def with_path(before, gap, following, path, turn=False):
    """The repaired spans of two pieces of text, with a path that is drawn from the end of the first."""

    def change(document):
        width = after(0, before)
        text = f"BT /tiro 10 Tf ({before}) Tj {width + gap} 0 Td ({following}) Tj ET"
        matrix = "0 1 -1 0" if turn else "1 0 0 1"
        add_content(document[0], f"q {matrix} 100 500 cm {text} 1 0 0 1 {width} 0 cm {path} Q")

    with pymupdf.open(stream=drawn(LEAD_IN, change=change)) as document:
        page = document[0]
        layer = TextLayer(page, WITH_CODES | WITH_SHAPES)
        GlyphRepair(page, layer.lines, lambda: TextLayer(page, WITHOUT_CODES).lines, layer.shapes)
    return "".join(span["text"] for line in layer.lines[1:] for span in line["spans"])


DOT = "1.3 0 m 2 0 2 1.1 1.3 1.1 c .6 1.1 .6 0 1.3 0 c f"
LESS_THAN = "8.2 0 m 3 2.3 l 3 2.9 l 8.2 5.2 l 8.2 4.5 l 4 2.6 l 8.2 .7 l f"
BAR = ".3 2.3 5 .6 re f"


@pytest.mark.parametrize("turn", [False, True])
@pytest.mark.parametrize(
    ("before", "gap", "following", "path", "read"),
    [
        ("We found p = 0", 2.6, "088 in all", DOT, "We found p = 0.088 in all"),
        ("We found p = 0", 2.6, "088 in all", ".8 0 1 1 re f", "We found p = 0.088 in all"),
        ("We found p", 11, "0.05 in all", LESS_THAN, "We found p < 0.05 in all"),
        ("A change of ", 5.6, "3.2 kg", BAR, "A change of −3.2 kg"),
        ("", 5.6, "3.2 kg", BAR, "−3.2 kg"),
        ("We found p", 7, "0.05", "1 0 m 6 0 l 6 5 l 5 1 l 3 6 l 1 5 l f", "We found p \ufffd0.05"),
        ("Of the 10", 2.6, "000 adults", "", "Of the 10 000 adults"),
        ("Of the 10", 2.6, "000 adults", "1 g " + DOT, "Of the 10 000 adults"),
        ("Of the 10", 2.6, "000 adults", "1 0 0 1 -4 0 cm " + DOT, "Of the 10 000 adults"),
        ("", 5.6, "30", BAR + " -.3 -40 .6 80 re f", "30"),
        ("", 8, "10 mg", "0 0 5 5 re f", "10 mg"),
    ],
    ids=["point", "square", "less", "minus", "leading", "unknown", "space", "white", "on a digit", "tick", "legend"],
)
def test_a_path_beside_a_number_is_read_as_the_sign_that_it_is(before, gap, following, path, read, turn):
    assert with_path(before, gap, following, path, turn) == read


@pytest.mark.parametrize(
    ("shown", "read"),
    [
        ("(It was signifi) 125 ( ) 125 (cant for staff members.)", "It was significant for staff members."),
        ("(Th) 250 ( e left side was off) 250 ( set.)", "The left side was offset."),
        ("(The wifi signal was weak.)", "The wifi signal was weak."),
    ],
)
def test_a_space_that_takes_no_room_after_a_ligature_is_closed(shown, read):
    pdf = drawn(LEAD_IN, change=lambda document: add_content(document[0], f"BT /tiro 10 Tf 50 640 Td [{shown}] TJ ET"))
    assert last_line(pdf) == read


@needs_data("more-papers")
@pytest.mark.parametrize(
    ("paper", "shown"),
    [
        ("more-papers/am-j-trop-med", "2 × 6 (12 tablets)"),
        ("more-papers/iran-j-pharm-res", "46 >"),
        ("more-papers/nat-prod-bioprospect", "60 m × 0.32 mm"),
        ("more-papers/salud-publica-mex", "en las actividades científicas"),
        ("faults/type3-ligatures-a", "The effect of tea was significant"),
    ],
)
def test_a_real_paper_reads_as_its_page_does(paper, shown):
    assert shown in convert(DATA / f"{paper}.pdf")[0]


def test_a_font_is_read_alike_after_a_book_has_let_go_of_it():
    with pymupdf.open(stream=drawn(LEAD_IN, change=embedded("In all p < 0.05 or n > 12", {"<": "#", ">": "$"}))) as one:
        for _ in range(60):
            one.fullcopy_page(0)
        pages = read_pages(one)
    assert {page.lines[-1].text for page in pages} == {"In all p < 0.05 or n > 12"}
