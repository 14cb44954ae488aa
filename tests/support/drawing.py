"""Small PDFs drawn for one feature each."""

import pymupdf

from zotero_fulltext.extract.fast import convert

FULL = "The gnomes were weighed on the same scales each day and"


def drawn(*pages, labels=None, change=None):
    """Each page is a list of (x, y, text), with a dict of text options if need be."""
    with pymupdf.open() as document:
        for items in pages:
            page = document.new_page()
            for x, y, text, *options in items:
                page.insert_text((x, y), text, **{"fontsize": 10, "fontname": "tiro"} | (options[0] if options else {}))
        if labels:
            document.set_page_labels(labels)
        if change:
            change(document)
        return document.tobytes()


def draw(*pages, **options):
    """The Markdown and the record of such a PDF."""
    return convert(drawn(*pages, **options))[:2]


def column(x, y, *lines):
    return [(x, y + 12 * i, line) for i, line in enumerate(lines)]


def after(x, text):
    return x + pymupdf.get_text_length(text, "tiro", 10)
