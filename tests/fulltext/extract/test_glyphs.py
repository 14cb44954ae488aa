"""Characters that a PDF reports wrongly, or not at all."""

import gc
from collections import Counter

import pymupdf
import pytest

from drawing import FULL, after, draw
from zotero_fulltext.extract.characters import tidy
from zotero_fulltext.extract.ligatures import restore_ligatures
from zotero_fulltext.extract.lines import Line, Page


def with_glyph(before, glyph, reported, following, face="cour", **options):
    """A sentence with one glyph from an embedded font of an unknown name, which reports the glyph as `reported`."""

    def embed(document):
        page, font = document[0], pymupdf.Font(face)
        xref = page.insert_font("unknown", fontbuffer=font.buffer)
        page.insert_text((after(50, before), 200), glyph, fontname="unknown", fontsize=10, **options)
        x = after(50, before) + font.text_length(glyph, 10)
        page.insert_text((x, 200), following, fontname="tiro", fontsize=10)
        meaning = reported.encode("utf-16-be").hex()
        mapping = f"1 beginbfchar <{font.has_glyph(ord(glyph)):04x}> <{meaning}> endbfchar"
        cmap = f"begincmap 1 begincodespacerange <0000> <ffff> endcodespacerange {mapping} endcmap"
        document.update_stream(int(document.xref_get_key(xref, "ToUnicode")[1].split()[0]), cmap.encode())
        document.xref_set_key(xref, "BaseFont", "/HousePi")

    return draw([(50, 100, FULL), (50, 200, before)], change=embed)[0].split("\n")[-2].removeprefix(FULL).strip()


@pytest.mark.parametrize(
    ("glyph", "reported"), [("<", ","), ("<", "b"), (">", "4"), ("=", "¼"), ("−", "2"), ("±", "6"), ("<", "\ue001")]
)
def test_a_sign_in_an_unknown_font_is_read_by_its_shape(glyph, reported):
    assert with_glyph("We found p", glyph, reported, "0.05.") == f"We found p{glyph}0.05."


def test_micrograms_do_not_become_milligrams():
    assert with_glyph("They took 5", "µ", "m", "g.", "symb") == "They took 5μg."


@pytest.mark.parametrize("glyph", ["4", "b", ",", "p"])
def test_a_lone_character_that_is_what_it_says_is_kept(glyph):
    assert with_glyph("We found x", glyph, glyph, "y.") == f"We found x{glyph}y."


@pytest.mark.parametrize("reported", ["4", "\ue001"])
def test_a_rare_sign_is_read_by_a_name_that_its_shape_bears_out(reported):
    assert with_glyph("We found p", "⊥", reported, "0.05.", "symb") == "We found p⊥0.05."


def test_a_ligature_is_read_and_not_guessed_from_its_word():
    assert with_glyph("Each da", "ﬁ", "\ue001", "y.", "tiro") == "Each dafiy."


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("Each da\ufffdy.", "Each da\ufffdy."),
        ("Afi5 or A\ufffd5", "Afi5 or A\ufffd5"),
        ("A benefit is a bene\ufffdt.", "A benefit is a benefit."),
    ],
)
def test_an_unread_ligature_is_known_only_from_the_same_word_elsewhere(text, read):
    line = Line(text, 1, 0, 50, 300, 200, 10, "", bold=False, italic=False, mixed=False)
    restore_ligatures([Page(1, 595, 842, [line])], Counter(text.split()))
    assert line.text == read


def test_words_split_after_a_ligature_are_joined():
    text = "We fi nd fi ve signifi cant eff ects on confi dence, infl uence and staff members."
    assert (
        draw([(50, 200, text)])[0] == "We find five significant effects on confidence, influence and staff members.\n"
    )
    assert draw([(50, 200, "It was cut off set by set, an offset.")])[0] == "It was cut off set by set, an offset.\n"


@pytest.mark.parametrize(
    ("reported", "meant"),
    [
        ("Naı¨ve Na¨ıve Garcı´a", "Naïve Naïve García"),
        ("vis-`a-vis Lumie`re", "vis-à-vis Lumière"),
        ("Pe´rez P´erez Universite´", "Pérez Pérez Université"),
        ("Mun˜oz Mu˜noz Franc¸ois Fran¸cois", "Muñoz Muñoz François François"),
        ("senno´s´c", "senność"),
        ("the nurse´s `own' reviewers´ 5´ end", "the nurse´s `own' reviewers´ 5´ end"),
        ("𝑃 < 𝟎.05, 𝛽, 10⁶", "P < 0.05, β, 10⁶"),
        ("cli\xad‐", "cli‐"),
    ],
)
def test_characters_are_written_as_a_reader_would_type_them(reported, meant):
    assert tidy(reported) == meant


def test_a_loose_accent_on_the_page_is_composed():
    assert draw([(50, 200, "As Mu¨ller says, vis-`a-vis.")])[0] == "As Müller says, vis-à-vis.\n"


def test_the_garbage_collector_is_left_running():
    draw([(50, 200, FULL)])
    assert gc.isenabled()
