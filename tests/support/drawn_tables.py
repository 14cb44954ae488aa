"""Tables for small drawn PDFs, and the cells that come out of them."""

import pymupdf

from drawing import FULL, column, draw

SMALL = {"fontsize": 8}
BOLD = {"fontsize": 8, "fontname": "tibo"}
XS = (50, 170, 260, 350, 440)
HEADER = ["Group", "Weight", "Height"]
BODY = [["Garden", "12.5", "30.1"], ["Forest", "14.0", "28.7"], ["Cave", "9.8", "25.2"]]
PROSE = column(50, 640, *[FULL] * 8, "nobody complained.")


def width(text):
    return pymupdf.get_text_length(text, "tiro", 8)


def grid(rows, y=120, xs=XS, across=0.0, down=0.0, style=SMALL):
    """Return the items of a table that is drawn cell by cell.

    `across` and `down` align the cells: 0 at the left or top, 0.5 centred, 1 at the right or foot.
    """
    items = []
    for row in rows:
        cells = [cell.split("\n") for cell in row]
        height = max(map(len, cells))
        for x, lines in zip(xs, cells, strict=False):
            top = y + 9 * down * (height - len(lines))
            for i, text in enumerate(lines):
                if text:
                    items.append((x + across * (70 - width(text)), top + 9 * i, text, style))
        y += 9 * height + 5
    return items


def caption(text="Table 1. Sizes of gnomes", y=100):
    return [(50, y, text, SMALL)]


def blocks(*pages, **options):
    markdown, _ = draw(*pages, **options)
    return markdown.strip().split("\n\n")


def cells_of(block):
    header, rule, *body = block.split("\n")
    assert rule == "|" + "---|" * (header.count("|") - 1)
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in [header, *body]]


def tables(*pages, **options):
    return [cells_of(block) for block in blocks(*pages, **options) if block.startswith("|")]


def table(items, **options):
    (only,) = tables(caption() + items + PROSE, **options)
    return only


def unwrapped(rows):
    return [[cell.replace("\n", " ") for cell in row] for row in rows]
