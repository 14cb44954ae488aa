"""Arabic, Persian and Hebrew lines come out in the order in which they are read."""

import pymupdf
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness import DATA, needs_data
from zotero_fulltext.extract.bidi import reading_order
from zotero_fulltext.extract.fast import convert
from zotero_fulltext.extract.pages import read_pages

GLYPH_WIDTH = 6
TITLE = "The same font also sets the words of this title."


def shown(*rows, backwards=False, rotate=0):
    """A PDF with these rows of glyphs, each from left to right. A glyph's name may have several characters."""
    names = sorted({glyph for row in rows for glyph in row} | set(TITLE))
    spare_letters = [code for code in range(0xC0, 0x100) if chr(code).isalpha()]
    codes = {name: ord(name) if name <= "±" else spare_letters.pop() for name in names}
    entries = "".join(f"<{code:02x}> <{name.encode('utf-16-be').hex()}>\n" for name, code in codes.items())
    with pymupdf.open() as document:
        page = document.new_page()
        for number, row in enumerate(rows):
            places = list(enumerate(row))
            for place, glyph in places[::-1] if backwards else places:
                origin = pymupdf.Point(GLYPH_WIDTH * place, 14 * number) * pymupdf.Matrix(-rotate) + (100, 400)
                page.insert_text(origin, chr(codes[glyph]), fontname="cour", fontsize=10, rotate=rotate)
        page.insert_text((100, 100), TITLE, fontname="cour", fontsize=10)
        names_map = document.get_new_xref()
        document.update_object(names_map, "<<>>")
        ranges = "1 begincodespacerange <00> <ff> endcodespacerange"
        document.update_stream(names_map, f"begincmap {ranges} {len(codes)} beginbfchar {entries}endbfchar".encode())
        document.xref_set_key(page.get_fonts()[0][0], "ToUnicode", f"{names_map} 0 R")
        return document.tobytes()


def from_the_right(*parts):
    """The glyphs of these parts, set from the right. A part in a list stands as it is given."""
    glyphs = []
    for part in parts:
        glyphs = [*(part[0] if isinstance(part, list) else part[::-1]), *glyphs]
    return glyphs


def read(pdf):
    """The text, and whether its order is known."""
    with pymupdf.open(stream=pdf) as document:
        return convert(pdf).markdown.replace(TITLE, "").strip(), not read_pages(document)[0].is_order_unknown


@pytest.mark.parametrize("backwards", [False, True])
@pytest.mark.parametrize(
    "parts",
    [
        ["شملت الدراسة ", ["248"], " مريضا من ", ["4"], " مراكز"],
        ["كانت النسبة ", ["٣٢٫٥"], "% بين عامي ", ["2010"], "-", ["2015"], " فقط."],
        ["میانگین ", ["۵۴/۳"], " سال و نمره ", ["12.4"], " ± ", ["3.1"], " بود"],
        ["استخدم برنامج ", ["SPSS version 22"], " للتحليل (", ["p < 0.05"], ") فقط"],
        ["بجرعة ", ["5"], " ", ["mg"], " وكان الفرق ", ["-0.42"], " عند ", ["Smith (2010)"], " فقط"],
        ["המחקר כלל ", ["1,204"], " חולים מ-", ["4"], " מרכזים בשנים ", ["2010-2015"], "."],
    ],
)
def test_numbers_and_latin_words_stand_by_their_words(parts, backwards):
    written = "".join(part[0] if isinstance(part, list) else part for part in parts)
    assert read(shown(from_the_right(*parts), backwards=backwards)) == (written, True)


def test_a_phrase_in_an_english_line_is_read_from_the_right():
    row = [*"They said ", *from_the_right("שלום עולם"), *" to 12 of the nurses."]
    assert read(shown(row)) == ("They said שלום עולם to 12 of the nurses.", True)


@pytest.mark.parametrize("alef", "اأإآ")
@pytest.mark.parametrize("name", ["ل{}", "{}ل"])
def test_a_lam_alef_is_not_turned_round_and_an_alef_lam_stays(alef, name):
    row = ["ج", name.format(alef), *from_the_right("الع"), " ", *from_the_right("قال")]
    assert read(shown(row)) == (f"قال العل{alef}ج", True)


def test_an_alef_before_a_lam_alef_is_kept():
    row = [*from_the_right("سم"), "لا", "ا", " ", *from_the_right("هذا")]
    assert read(shown(row)) == ("هذا الاسم", True)


@pytest.mark.parametrize("named", [") > (", "( < )"])
def test_a_mirrored_sign_is_read_as_the_brackets_are(named):
    closing, sign, opening = named.split()
    row = from_the_right(f"הגיל {opening}שנים{closing} היה {sign} ", ["65"], " אצל כולם")
    assert read(shown(row)) == ("הגיל (שנים) היה > 65 אצל כולם", True)


@pytest.mark.parametrize(
    "pdf",
    [
        lambda: shown(from_the_right("הגיל היה > ", ["65"], " אצל כולם")),
        lambda: shown(from_the_right("العمر    ", ["12.4"], " ± ", ["3.1"])),
        lambda: shown(from_the_right("شملت الدراسة ", ["248"], " مريضا"), rotate=90),
    ],
    ids=["a sign that may be mirrored", "a cell of two numbers", "a turned line"],
)
def test_an_order_that_cannot_be_had_is_noted(pdf):
    assert not read(pdf())[1]


@needs_data("faults")
@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("arabic-lam-alef-a", "خلال فترة العلاج في المستشفى وكانت النتائج جيدة عند معظم الأطفال"),
        ("rtl-numbers-a", "شملت الدراسة 248 مريضا من 4 مراكز صحية وتمت المتابعة لمدة 12 شهرا بعد الجراحة"),
    ],
)
def test_text_in_a_real_font(name, words):
    assert words in convert(DATA / "faults" / f"{name}.pdf").markdown


@given(st.text("אبa1٢ .,-()%<", max_size=30), st.booleans())
def test_every_glyph_is_read_once(glyphs, is_right_to_left):
    steps = reading_order(list(glyphs), is_right_to_left=is_right_to_left)
    assert sorted(step.place for step in steps) == list(range(len(glyphs)))
