"""Text that nobody can see is left out, and text that only looks suspect stays."""

import random

import pymupdf
import pytest

from drawing import FULL, after, column, draw, drawn
from zotero_fulltext.extract.fast import convert

PROSE = column(72, 100, FULL, FULL, "the results were written down.")
SECRET = "The risk ratio was 0.50 in all."
HIDDEN = "hidden_text_left_out"
WHITE = (1, 1, 1)
NAVY = (0, 0, 0.4)
AREA = pymupdf.Rect(70, 288, 300, 304)


def page_with(paint, *, rotation=0):
    """The Markdown and the record of a page of prose, on which `paint` has drawn some more."""

    def change(document):
        paint(document[0])
        document[0].set_rotation(rotation)

    return draw(PROSE, change=change)


def write(page, text=SECRET, x=72, y=300, **options):
    page.insert_text((x, y), text, **{"fontsize": 10, "fontname": "tiro"} | options)


def box(page, area=AREA, fill=WHITE, **options):
    page.draw_rect(area, fill=fill, color=None, **options)


def picture(shade):
    """A picture whose every pixel has the grey that `shade(x, y)` gives."""
    samples = bytes(shade(x, y) for y in range(60) for x in range(400))
    return pymupdf.Pixmap(pymupdf.csGRAY, 400, 60, samples, False)


def noise():
    chance = random.Random(1)
    return picture(lambda x, y: chance.randrange(256))


def lay(page, pixmap, area=(65, 280, 305, 312)):
    page.insert_image(area, pixmap=pixmap, keep_proportion=False)


def append(page, instructions, **resources):
    """Add raw drawing instructions, in which y runs up the page."""
    document = page.parent
    holder = int(document.xref_get_key(page.xref, "Resources")[1].split()[0])
    for kind, entries in resources.items():
        document.xref_set_key(holder, kind, entries)
    last = page.get_contents()[-1]
    document.update_stream(last, document.xref_stream(last) + b"\n" + instructions.encode())


RAW_SECRET = f"BT /tiro 10 Tf 72 542 Td ({SECRET}) Tj ET"
GRADIENT = (
    "<</Fade <</ShadingType 2 /ColorSpace /DeviceGray /Coords [0 0 600 0]"
    " /Function <</FunctionType 2 /Domain [0 1] /C0 [0.1] /C1 [0.3] /N 1>> >> >>"
)


def in_a_faint_group(page):
    document = page.parent
    form = document.get_new_xref()
    fonts = f"<</Font <</tiro {page.get_fonts()[0][0]} 0 R>> >>"
    document.update_object(
        form, f"<</Subtype /Form /BBox [0 0 600 800] /Group <</S /Transparency>> /Resources {fonts}>>"
    )
    document.update_stream(form, RAW_SECRET.encode())
    append(page, "q /Gone gs /Group Do Q", ExtGState="<</Gone <</ca 0>> >>", XObject=f"<</Group {form} 0 R>>")


def under_a_pattern(page):
    document = page.parent
    pattern = document.get_new_xref()
    cell = "/PatternType 1 /PaintType 1 /TilingType 1 /BBox [0 0 4 4] /XStep 4 /YStep 4 /Resources <<>>"
    document.update_object(pattern, f"<<{cell}>>")
    document.update_stream(pattern, b"0.9 g 0 0 4 4 re f")
    append(page, f"{RAW_SECRET} q /Pattern cs /Tiles scn 60 530 300 30 re f Q", Pattern=f"<</Tiles {pattern} 0 R>>")


WAYS_TO_HIDE = {
    "under a pattern": under_a_pattern,
    "white": lambda page: write(page, color=WHITE),
    "nearly white": lambda page: write(page, color=(0.98, 0.98, 0.97)),
    "transparent": lambda page: write(page, fill_opacity=0),
    "nearly transparent": lambda page: write(page, fill_opacity=0.02),
    "unpainted": lambda page: write(page, render_mode=3),
    "tiny": lambda page: write(page, fontsize=0.2),
    "a point high": lambda page: write(page, fontsize=1),
    "squeezed": lambda page: append(page, f"q 1 Tz {RAW_SECRET} Q"),
    "squashed": lambda page: append(page, f"q 1 0 0 0.01 0 536 cm {RAW_SECRET} Q"),
    "under two boxes that meet": lambda page: (
        write(page),
        box(page, (70, 288, 300, 297.25)),
        box(page, (70, 297.25, 300, 304)),
    ),
    "white and turned": lambda page: write(page, color=WHITE, rotate=90),
    "white under prose": lambda page: write(page, y=112, color=WHITE),
    "white on a white box": lambda page: (box(page), write(page, color=WHITE)),
    "white on a rule": lambda page: (box(page, (60, 297, 400, 297.5), NAVY), write(page, color=WHITE)),
    "white on a white picture": lambda page: (lay(page, picture(lambda x, y: 255)), write(page, color=WHITE)),
    "in the colour of its band": lambda page: (box(page, fill=NAVY), write(page, color=NAVY)),
    "under a white box": lambda page: (write(page), box(page)),
    "under a black box": lambda page: (write(page), box(page, fill=(0, 0, 0))),
    "turned under a box": lambda page: (write(page, y=500, rotate=90), box(page, (60, 300, 80, 510))),
    "under an oval": lambda page: (write(page), page.draw_oval((0, 270, 300, 325), fill=WHITE, color=None)),
    "under a marker": lambda page: (write(page), page.draw_line((60, 297), (300, 297), color=WHITE, width=14)),
    "under a plain picture": lambda page: (write(page), lay(page, picture(lambda x, y: 200))),
    "under a photograph": lambda page: (write(page), lay(page, noise())),
    "under a gradient": lambda page: append(page, f"{RAW_SECRET} q 60 530 300 30 re W n /Fade sh Q", Shading=GRADIENT),
    "unpainted on a photograph": lambda page: (lay(page, noise()), write(page, render_mode=3)),
    "in a faint group": in_a_faint_group,
}


@pytest.mark.parametrize("rotation", [0, 90])
@pytest.mark.parametrize("way", WAYS_TO_HIDE)
def test_hidden_text_is_left_out_with_a_signal(way, rotation):
    markdown, record = page_with(WAYS_TO_HIDE[way], rotation=rotation)
    assert markdown == page_with(lambda page: None)[0]
    assert (record.quality.label, record.quality.signals, record.ocr_pages) == ("good", [HIDDEN], [])


WAYS_TO_SHOW = {
    "small print": lambda page: write(page, fontsize=3),
    "light grey": lambda page: write(page, color=(0.8, 0.8, 0.8)),
    "half transparent": lambda page: write(page, fill_opacity=0.4),
    "white on a dark band": lambda page: (box(page, fill=NAVY), write(page, color=WHITE)),
    "white on two bands": lambda page: (
        box(page, (70, 288, 130, 304), NAVY),
        box(page, (130, 288, 300, 304), (0.5, 0, 0)),
        write(page, color=WHITE),
    ),
    "white on a dark picture": lambda page: (lay(page, picture(lambda x, y: 40)), write(page, color=WHITE)),
    "white on a gradient": lambda page: append(
        page, f"q 60 530 300 30 re W n /Fade sh 1 g {RAW_SECRET} Q", Shading=GRADIENT
    ),
    "white with an outline": lambda page: write(page, render_mode=2, fill=WHITE, color=NAVY, border_width=0.05),
    "a stencil for a gradient": lambda page: append(page, f"q 7 Tr {RAW_SECRET} /Fade sh Q", Shading=GRADIENT),
    "under a translucent highlight": lambda page: (write(page), box(page, fill=(1, 1, 0), fill_opacity=0.4)),
    "under a blended highlight": lambda page: append(
        page, f"{RAW_SECRET} q /Blend gs 1 1 0 rg 70 538 230 16 re f Q", ExtGState="<</Blend <</BM /Multiply>> >>"
    ),
    "in a frame": lambda page: (write(page), page.draw_rect(AREA)),
    "under a box that is clipped away": lambda page: append(
        page, f"{RAW_SECRET} q 0 0 9 9 re W n 1 g 0 0 600 800 re f Q"
    ),
    "on a box that covers nothing": lambda page: (box(page), write(page)),
    "under a reader's frame": lambda page: (write(page), page.add_rect_annot(AREA).update()),
    "under a reader's highlight": lambda page: (write(page), page.add_highlight_annot(AREA)),
    "under a reader's translucent box": lambda page: (
        write(page),
        page.add_rect_annot(AREA).update(fill_color=WHITE, opacity=0.4),
    ),
}


@pytest.mark.parametrize("way", WAYS_TO_SHOW)
def test_text_that_can_be_seen_stays(way):
    markdown, record = page_with(WAYS_TO_SHOW[way])
    assert SECRET in markdown
    assert (record.quality.signals, record.ocr_pages) == ([], [])


@pytest.mark.parametrize("rotation", [0, 90])
@pytest.mark.parametrize(
    "annotate",
    [
        lambda page: page.add_rect_annot(AREA).update(fill_color=WHITE),
        lambda page: page.add_freetext_annot(AREA, "It was 0.98.", fill_color=WHITE),
        lambda page: page.add_strikeout_annot(AREA),
    ],
)
def test_text_that_an_annotation_cancels_stays_as_struck(annotate, rotation):
    markdown, record = page_with(lambda page: (write(page), annotate(page)), rotation=rotation)
    assert (markdown.endswith(f"\n\n~~{SECRET}~~\n"), record.quality.signals) == (True, ["struck_text"])


def patch(page, before, old, new, y=300):
    x = after(72, before)
    box(page, (x, y - 9, after(x, old), y + 3))
    write(page, new, x, y)


@pytest.mark.parametrize(
    ("before", "old", "new"),
    [
        ("The risk ratio was ", "0.50", "0.98"),
        ("The risk ratio was 0.", "5", "7"),
        ("The risk ratio was ", "0.50", "1"),
        ("", "The", "Our"),
        ("The risk ratio was 0.50 ", "in all.", "in men."),
        ("", SECRET, "No difference was found."),
    ],
)
def test_a_correction_takes_the_place_of_what_it_covers(before, old, new):
    def paint(page):
        for item in column(72, 288, FULL, SECRET, FULL):
            write(page, item[2], *item[:2])
        patch(page, before, old, new)

    markdown, _ = page_with(paint)
    corrected = before + new + SECRET[len(before + old) :]
    assert f"{FULL} {corrected} {FULL}" in " ".join(markdown.split())


def test_a_box_over_a_minus_takes_only_the_minus():
    def paint(page):
        write(page, "The change was -2.1 points.")
        x = after(72, "The change was ")
        box(page, (x, 296, after(x, "-"), 299))

    assert "The change was 2.1 points." in page_with(paint)[0]


def test_a_watermark_brings_no_covered_text_back():
    def paint(page):
        write(page)
        box(page)
        write(page, "DRAFT", 60, 320, fontsize=60, color=(0.7, 0.7, 0.7))

    markdown, _ = page_with(paint)
    assert markdown.replace("#", "").split() == [*page_with(lambda page: None)[0].split(), "DRAFT"]


@pytest.mark.parametrize("fill", [WHITE, (0.8, 0.8, 0.8), (0, 0, 0)])
@pytest.mark.parametrize("old", ["-", "4.5"])
def test_a_watermark_over_a_whole_page_hides_nothing_but_a_box_under_it_does(old, fill):
    lines = column(72, 100, *[FULL] * 6, "The change was -4.5 points in all of the gnomes and", *[FULL] * 6)
    with pymupdf.open(stream=drawn([(60, 200, "DRAFT", {"fontsize": 90, "fill_opacity": 0.2})])) as mark:
        watermark = mark[0].get_pixmap(alpha=True)

    def paint(document):
        x = after(72, lines[6][2].partition(old)[0])
        box(document[0], (x, 164, after(x, old), 174), fill)
        document[0].insert_image(document[0].rect, pixmap=watermark)

    expected = " ".join(text for _, _, text in lines).replace(old, " ")
    # A small black box before a number may be a sign that cannot be read.
    assert draw(lines, change=paint)[0].replace(" ", "").replace("\ufffd", "").strip() == expected.replace(" ", "")


def test_white_characters_never_pad_a_number():
    chance = random.Random(15)
    for _ in range(20):
        number = f"{chance.uniform(1, 99):.1f}"
        parts = ["The mean was ", chance.choice(["-", "0", "00", "1"]), number, chance.choice(["0", "00"]), " points."]
        items = [
            (after(72, "".join(parts[:i])), 300, part, {"color": WHITE if i % 2 else (0, 0, 0)})
            for i, part in enumerate(parts)
        ]
        assert f"The mean was {number} points." in draw(PROSE + items)[0]


SCANNED = column(
    72, 100, *[f"Gnome {n} was weighed on the same scales each day, and gained 4.{n} g." for n in range(9)]
)


def scan(layer_options, *, under=False, extra=(), change=lambda page: None):
    """A picture of the scanned lines, with a text layer over it or under it."""
    with pymupdf.open(stream=drawn(SCANNED)) as original:
        pixmap = original[0].get_pixmap(dpi=100, colorspace=pymupdf.csGRAY)

    def add_picture(document):
        document[0].insert_image(document[0].rect, pixmap=pixmap, overlay=under)
        change(document[0])

    return draw([(*item, layer_options) for item in [*SCANNED, *extra]], change=add_picture)


@pytest.mark.parametrize(
    ("options", "under"),
    [({"render_mode": 3}, False), ({"render_mode": 3}, True), ({"fill_opacity": 0}, False), ({}, True)],
)
def test_a_scan_keeps_its_text_layer_as_ocr(options, under):
    markdown, record = scan(options, under=under)
    assert markdown == draw(SCANNED)[0]
    assert (record.ocr_pages, record.quality.signals) == ([1], [])


def test_a_white_text_layer_keeps_its_decimal_points():
    assert scan({"color": WHITE})[0] == draw(SCANNED)[0]


def test_a_scan_loses_the_text_that_its_picture_does_not_show():
    markdown, record = scan({"render_mode": 3}, extra=[(72, 500, SECRET)])
    assert (markdown, record.quality.signals) == (draw(SCANNED)[0], [HIDDEN])


def test_a_scan_keeps_a_short_word_that_ocr_placed_beside_its_ink():
    assert "4.8 g. 8" in scan({"render_mode": 3}, extra=[(after(72, SCANNED[-1][2] + " "), SCANNED[-1][1], "8")])[0]


def test_a_scanned_book_keeps_its_text_layer_as_ocr():
    def repeat(page):
        document = page.parent
        for _ in range(50):
            document.fullcopy_page(0)

    assert scan({"render_mode": 3}, change=repeat)[1].ocr_pages == list(range(1, 52))


def test_a_page_under_a_picture_of_something_else_needs_ocr():
    markdown, record = draw(SCANNED, change=lambda document: lay(document[0], noise(), document[0].rect))
    assert (markdown, record.unread_pages) == ("", [1])


def test_a_picture_of_a_new_sentence_replaces_the_old_one():
    with pymupdf.open(stream=drawn([(72, 300, "The risk ratio was 0.98 in all.")])) as new:
        pixmap = new[0].get_pixmap(dpi=200, clip=AREA)
    assert "0.50" not in page_with(lambda page: (write(page), lay(page, pixmap, AREA)))[0]


def with_actual_text(glyphs, actual):
    marked = f"/Span <</ActualText <FEFF{actual.encode('utf-16-be').hex()}> >> BDC ({glyphs}) Tj EMC"
    return page_with(lambda page: append(page, f"BT /tiro 10 Tf 72 542 Td (The mean ) Tj {marked} ( today.) Tj ET"))


@pytest.mark.parametrize(
    ("glyphs", "actual"),
    [
        ("was 0.98", "was 0.50"),
        ("9", "5"),
        ("-2", "2"),
        ("> 5", "< 5"),
        ("did not fall", "did fall"),
        ("not", ""),
    ],
)
def test_actual_text_cannot_overrule_the_glyphs(glyphs, actual):
    markdown, record = with_actual_text(glyphs, actual)
    assert (f"The mean {glyphs} today." in markdown, record.quality.signals) == (True, [HIDDEN])


@pytest.mark.parametrize(("glyphs", "actual"), [("signifcance", "significance"), ("SMALL", "small"), ("mg", "μg")])
def test_actual_text_may_spell_the_glyphs_out(glyphs, actual):
    markdown, record = with_actual_text(glyphs, actual)
    assert (f"The mean {actual} today." in markdown, record.quality.signals) == (True, [])


def test_a_page_of_many_shapes_is_still_read():
    def paint(page):
        write(page)
        dots = " ".join(f"{72 + n % 200} {300 + n // 200} 1 1 re f" for n in range(20_000))
        append(page, dots)

    assert SECRET in convert(drawn(PROSE, change=lambda document: paint(document[0]))).markdown
