"""Publishers' JATS XML. Its elements are given the tags of HTML, and then read as a page."""

import re

from lxml import etree

from citeproof_shared.folding import bare_doi, without_title_markup
from zotero_fulltext.extract import UnreadablePdf
from zotero_fulltext.extract.files.blocks import Paragraph, Reading, line_of, text_of
from zotero_fulltext.extract.files.markup import MarkupReader
from zotero_fulltext.extract.files.opening import Element, parse_xml
from zotero_fulltext.extract.files.web_pages import year_in
from zotero_fulltext.text.description import Description
from zotero_fulltext.text.quality import UNMAPPED_GLYPH

_SECTIONS = {
    **dict.fromkeys(["sec", "app", "notes", "glossary", "bio"], ""),
    "abstract": "Abstract",
    "trans-abstract": "Abstract",
    "ack": "Acknowledgements",
    "ref-list": "References",
    "floats-group": "Tables and figures",
}
"""The elements whose title is a heading, each with the heading that it gets if it has none."""
_AS_HTML = {
    **dict.fromkeys(_SECTIONS, "div"),
    **dict.fromkeys(["title", "caption", "list-item", "def-item", "fn", "ref", "disp-formula", "attrib"], "div"),
    **dict.fromkeys(["table-wrap", "table-wrap-foot", "fig", "boxed-text", "disp-quote", "preformat"], "div"),
    **dict.fromkeys(["supplementary-material", "verse-line", "statement", "speech", "aff"], "div"),
    "break": "br",
    "array": "table",
    "row": "tr",
    "entry": "td",
}
_NOT_PRINTED = ("object-id", "alt-text", "long-desc", "permissions", "sec-meta", "index-term", "institution-id")
_LABELLED = ("table-wrap", "fig", "supplementary-material", "boxed-text", "fn", "list-item", "def-item", *_SECTIONS)
_TEX_PREAMBLE = re.compile(r"\\documentclass.*?\\begin\{document\}|\\end\{document\}", re.DOTALL)


def read(data: bytes) -> Reading:
    """Return an article's text and what its front matter says. Peer reviews and other sub-articles are left out."""
    articles = [front.getparent() for front in parse_xml(data).iter("front")]
    articles = [article for article in articles if article is not None and article.tag == "article"]
    # The articles of a set would each pass for the item's paper.
    if len(articles) != 1 or articles[0] is None:
        raise UnreadablePdf("unsupported_type")
    article = articles[0]
    etree.strip_elements(article, "sub-article", "response", *_NOT_PRINTED, with_tail=False)
    _place_floats(article)
    _prepare_inline(article)
    meta = article.find("front/article-meta")
    reading = Reading()
    if meta is not None:
        _add_front(meta, article.findtext("front/journal-meta//journal-title", ""), reading)
    for path in ("front//abstract", "front//trans-abstract", "body", "floats-group", "back/*"):
        # A reference list runs on to the next heading, so it comes after the notes that have none.
        for part in sorted(article.findall(path), key=lambda part: part.tag == "ref-list"):
            _add(part, reading)
    return reading


def _add_front(meta: Element, journal: str, reading: Reading) -> None:
    parts = [*meta.findall("title-group/article-title"), *meta.findall("title-group/subtitle")]
    title = ": ".join(map(_line, parts))
    people = [person for person in meta.iterfind("contrib-group/contrib") if person.get("contrib-type") != "editor"]
    names = [name for name in map(_name, people) if any(name)]
    dois = [bare_doi(each.text or "") for each in meta.iterfind("article-id") if each.get("pub-id-type") == "doi"]
    dates = [date for date in meta.iterfind("pub-date") if "pmc" not in date.get("pub-type", "")]
    years = filter(None, (year_in(date.findtext("year", "")) for date in dates))
    reading.description = Description(
        title=without_title_markup(title),
        doi=next(filter(None, dois), ""),
        authors=[", ".join(filter(None, name)) for name in names],
        year=min(years, default=""),
        venue=" ".join(journal.split()),
    )
    byline = ", ".join(f"{given} {family}".strip() for family, given in names)
    reading.blocks += [Paragraph(title, 1), Paragraph(line_of(byline))]


def _name(person: Element) -> tuple[str, str]:
    """Return the family name and the given names. A group has only the first."""
    group = person.find("collab")
    if group is not None:
        return line_of(group.text or ""), ""
    return line_of(person.findtext(".//surname", "")), line_of(person.findtext(".//given-names", ""))


def _line(element: Element) -> str:
    etree.strip_elements(element, "xref", "fn", with_tail=False)
    reading = Reading()
    _add(element, reading)
    return text_of(reading.blocks)


def _add(part: Element, reading: Reading) -> None:
    for element in list(part.iter(*_SECTIONS)):
        _make_heading(element)
    for element in list(part.iter(*_LABELLED)):
        _join_label(element)
    for group in part.iter("tgroup"):
        _make_spans(group)
    for element in part.iter(*_AS_HTML):
        element.tag = _AS_HTML[str(element.tag)]
    MarkupReader(reading, {}).read(part)


def _place_floats(article: Element) -> None:
    """Move each table and figure that stands apart to the end of the section that first cites it."""
    sections: dict[str, Element] = {}
    for reference in article.iterfind("body//xref"):
        paragraphs = list(reference.iterancestors("p"))
        for target in reference.get("rid", "").split() if paragraphs else []:
            sections.setdefault(target, paragraphs[-1])
    for moved in article.findall("floats-group/*"):
        if (paragraph := sections.get(moved.get("id", ""))) is not None:
            paragraph.append(moved)
    for group in article.findall("floats-group"):
        if len(group) == 0:
            article.remove(group)
    # One that stands within a sentence would cut it in two.
    for moved in article.findall("body//p/table-wrap") + article.findall("body//p/fig"):
        paragraph = moved.getparent()
        if paragraph is not None and (moved.tail or "").strip():
            rest = etree.Element("span")
            rest.text = moved.tail
            moved.tail = None
            moved.addprevious(rest)
        if paragraph is not None:
            paragraph.append(moved)


def _prepare_inline(article: Element) -> None:
    """Keep one of each set of alternatives, and put in the spaces and signs that a publisher's style sheet adds."""
    for alternatives in article.findall(".//alternatives"):
        preferred = [each for tag in ("table", "math", "tex-math") for each in alternatives.findall(tag)]
        alternatives[:] = preferred[:1] or alternatives[:1]
    for formula in article.iter("tex-math"):
        formula.text = _TEX_PREAMBLE.sub("", formula.text or "")
    for picture in article.findall(".//inline-graphic") + article.findall(".//private-char"):
        picture.text = UNMAPPED_GLYPH  # It may be the sign of a number.
        del picture[:]
    for reference in article.iter("ref"):
        for field in reference.iterdescendants():
            if not field.tail and field.tag not in ("sup", "sub", "italic"):
                field.tail = " "
    for reference in article.iter("xref"):
        _raise_bare_mark(reference)
    for label in article.iterfind(".//table-wrap-foot//fn/label"):
        if len(label) == 0 and (label.text or "").strip().isalnum():
            etree.SubElement(label, "sup").text = label.text
            label.text = None
    for label in article.iter("label", "term"):
        label.tail = f" {label.tail or ''}"


def _raise_bare_mark(reference: Element) -> None:
    """Raise a citation or a footnote's mark that is closed up to a word or a number, as it is in print."""
    if reference.get("ref-type") not in ("bibr", "fn", "table-fn") or len(reference):
        return
    previous = reference.getprevious()
    parent = reference.getparent()
    if previous is not None:
        before = previous.tail or "".join(previous.itertext())
        continues_marks = previous.tag == "sup" and previous.get("rid") and previous.tail in (",", ", ", "–", "-")
    else:
        before = "" if parent is None else parent.text or ""
        continues_marks = False
    if continues_marks and previous is not None:
        reference.text = f"{before}{reference.text or ''}"
        previous.tail = None
    if continues_marks or (re.search(r"[\w.%)]$", before) and (reference.text or "").isalnum()):
        reference.tag = "sup"


def _make_heading(section: Element) -> None:
    title = section.find("title")
    usual = _SECTIONS[str(section.tag)]
    if title is None:
        if not usual or section.find("ref-list") is not None:
            return
        title = etree.Element("title")
        title.text = usual
        section.insert(0, title)
    depth = sum(1 for _ in section.iterancestors(*_SECTIONS))
    title.tag = f"h{min(depth + 2, 6)}"


def _join_label(element: Element) -> None:
    """Make one paragraph of a label and the caption, heading or text that follows it."""
    caption = element.find("caption")
    if caption is not None:
        for piece in caption:
            piece.tag = "span"
            piece.tail = " "
    label = element.find("label") if element.tag != "def-item" else element.find("term")
    following = None if label is None else label.getnext()
    if following is not None and following.tag == "def":
        following = following.find("p")
    if label is None or following is None or not re.fullmatch(r"caption|p|h\d", str(following.tag)):
        return
    label.tail = f" {following.text or ''}"
    following.text = None
    following.insert(0, label)


def _make_spans(group: Element) -> None:
    """Say in the attributes of HTML which columns and rows the cells of an OASIS table span."""
    columns = {column.get("colname"): index for index, column in enumerate(group.iterfind("colspec"))}
    for entry in group.iter("entry"):
        first = columns.get(entry.get("namest", ""))
        last = columns.get(entry.get("nameend", ""))
        if first is not None and last is not None:
            entry.set("colspan", str(last - first + 1))
        if re.fullmatch("[0-9]{1,4}", more_rows := entry.get("morerows", "")):
            entry.set("rowspan", str(int(more_rows) + 1))
