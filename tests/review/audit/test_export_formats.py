"""Figures as PDF and PNG, and the endings of exported files."""

import pymupdf
import pytest

from citeproof import Reviews
from citeproof.formats.figures import conversion
from citeproof.formats.figures.svg import figure, paragraph


def test_a_figure_is_written_in_the_format_of_its_ending(review, tmp_path):
    review.include(1)
    for _ in range(2):  # Our own PDF may be replaced.
        assert review.command("export", "--figure", "prisma", "-o", tmp_path / "flow.PDF")["format"] == "pdf"
    (page,) = pymupdf.open(tmp_path / "flow.PDF")
    assert "Studies included in review" in page.get_text()
    assert page.get_drawings()
    assert not page.get_images()

    (written,) = review.command("export", "--format", "png", "-o", tmp_path / "figures")["outputs"]
    assert written.endswith(f"{review.id}-prisma.png")
    picture = pymupdf.Pixmap(written)
    assert picture.xres == 300
    assert picture.width == pytest.approx(page.rect.width / 72 * 300, abs=1)
    images = Reviews(review.file.parent.parent).open(review.id).export_images("png", "prisma")
    assert pymupdf.Pixmap(images["files"]["prisma.png"]).digest == picture.digest


@pytest.mark.parametrize(
    "flags",
    [
        ["export", "-o", "x.odt"],
        ["export", "-o", "x.db"],
        ["export", "--format", "json", "-o", "x.md"],
        ["export", "--format", "png", "-o", "x.svg"],
        ["export", "--records", "all", "-o", "x.xlsx"],
        ["export", "--excluded-studies", "-o", "x.odt"],
        ["report", "-o", "x.pdf"],
    ],
)
def test_an_ending_that_is_not_written_is_refused(review, tmp_path, flags):
    *options, name = flags
    assert review.command(*options, tmp_path / "out" / name, status=2)["code"] == "invalid_output"
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", ["bundle", "bundle.txt", "bundle-2026.01.31"])
def test_a_name_that_promises_nothing_else_gets_the_bundle(review, tmp_path, name):
    review.command("export", "-o", tmp_path / name)
    assert (tmp_path / name).read_text("utf-8").startswith("# ")


def test_a_paper_is_never_replaced_by_a_figure(review, tmp_path):
    paper = tmp_path / "paper.pdf"
    paper.write_bytes(b"%PDF-1.7 a paper")
    assert review.command("export", "--figure", "prisma", "-o", paper, status=2)["code"] == "invalid_output"
    assert paper.read_bytes() == b"%PDF-1.7 a paper"


def test_users_text_stays_text_in_a_pdf():
    text = '") #read("x") $a$ <b> & Иванова'
    svg = figure(text, 600, 40, paragraph(text, 10, 10, 580))
    assert pymupdf.open("pdf", conversion.as_pdf(svg))[0].get_text().strip() == text


def test_a_very_long_figure_gets_a_lower_resolution(monkeypatch):
    monkeypatch.setattr(conversion, "_MOST_PIXELS", 40_000)
    picture = pymupdf.Pixmap(conversion.as_png(figure("Long", 100, 400, [])))
    assert (picture.width, picture.height, picture.xres) == (100, 400, 96)
