"""Saved web pages, and Markdown files."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator

from lxml import etree

from citeproof_shared.folding import bare_doi
from zotero_fulltext.extract.files.blocks import Reading
from zotero_fulltext.extract.files.css import applies_on_screen, styles_of
from zotero_fulltext.extract.files.markup import MarkupReader
from zotero_fulltext.extract.files.opening import Element, decoded
from zotero_fulltext.text.description import Description

# A snapshot holds its pictures and fonts in Base64, which is most of its size.
_EMBEDDED_FILE = re.compile(rb"(?<=;base64,)[A-Za-z0-9+/=]{100,}")
_YEAR = re.compile(r"\b(?:1[5-9]|20)\d\d")


def read_html(data: bytes) -> Reading:
    """Return what a web page shows without running its scripts, and the work that its `meta` elements describe."""
    return _read(decoded(_EMBEDDED_FILE.sub(b"", data)))


def read_markdown(data: bytes) -> Reading:
    """Return what a Markdown file shows. Asterisks stay, since they may be a footnote's mark or a product's sign."""
    from markdown_it import MarkdownIt
    from mdit_py_plugins.front_matter import front_matter_plugin

    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable(["emphasis", "list", "blockquote"])
    return _read(parser.use(front_matter_plugin).render(decoded(data)))


def _read(text: str) -> Reading:
    reading = Reading()
    root = parse_html(text, reading)
    reading.description = _description(root)
    add_page(root, reading, lambda _: "")
    return reading


def parse_html(text: str, reading: Reading) -> Element:
    """Return the tree of a page. If the parser gives up part of the way, the reading is marked as damaged."""
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # The parser would drop whatever follows these tags, which a browser shows.
    whole = re.sub(r"(?i)</(?:body|html)\s*>", "", text)
    root = etree.fromstring(f"{whole} ".encode(errors="replace"), parser)
    reading.is_damaged |= bool(parser.error_log.filter_from_fatals())
    return etree.Element("html") if root is None else root


def add_page(root: Element, reading: Reading, linked_sheet: Callable[[str], str]) -> None:
    """Add a page's text to a reading. `linked_sheet` gives the style sheet at an address."""
    MarkupReader(reading, styles_of(root, _sheets(root, linked_sheet))).read(root)


def year_in(date: str) -> str:
    """Return the year of a date in any notation, or nothing."""
    year = _YEAR.search(date)
    return year[0] if year else ""


def _sheets(root: Element, linked_sheet: Callable[[str], str]) -> Iterator[str]:
    for element in root.iter("style", "link"):
        is_inert = next(element.iterancestors("noscript", "template"), None) is not None
        if is_inert or not applies_on_screen(element.get("media", "")):
            continue
        if element.tag == "style":
            yield element.text or ""
        elif element.get("rel", "").lower() == "stylesheet":
            yield linked_sheet(element.get("href", ""))


def _description(root: Element) -> Description:
    values: dict[str, list[str]] = defaultdict(list)
    for meta in root.iter("meta"):
        if content := " ".join(meta.get("content", "").split()):
            values[meta.get("name", meta.get("property", "")).lower()].append(content)

    def first_of(*names: str) -> list[str]:
        return next((values[name] for name in names if values[name]), [""])

    identifiers = [*values["citation_doi"], *values["prism.doi"], *values["dc.identifier"]]
    date = first_of("citation_publication_date", "citation_date", "citation_year", "dc.date", "article:published_time")
    heading = root.find(".//h1")
    shown_title = root.findtext(".//title", "") if heading is None else ""
    return Description(
        title=first_of("citation_title", "dc.title", "og:title")[0] or " ".join(shown_title.split()),
        doi=next(filter(None, map(bare_doi, identifiers)), ""),
        authors=list(filter(None, first_of("citation_author", "dc.creator", "author"))),
        year=year_in(date[0]),
        venue=first_of("citation_journal_title", "prism.publicationname")[0],
    )
