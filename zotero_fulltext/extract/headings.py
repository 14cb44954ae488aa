"""Tell headings from other short paragraphs, and give them levels."""

import re
from collections import Counter

from zotero_fulltext.extract.flow import Block, Body, Paragraph, ends_sentence
from zotero_fulltext.extract.lines import MARKUP

_NUMBERING = re.compile(r"(\d{1,2}(?:\.\d{1,2})*)\.?\s*\|?\s+(?=[^\W\d])")
_MAIN_SECTION = re.compile(
    r"(?:[\dIVX]{1,4}\.?\s*\|?\s*|■\s*)?(?:abstract|introduction|background|(?:(?:materials?|patients|subjects) and )?"
    r"methods?|methodology|results?(?: and discussion)?|discussion|conclusions?|references(?: cited| and notes)?"
    r"|bibliography|reference list|literatura citada"
    r"|literature cited|works cited|introdução|introducción|(?:material e )?métodos?|resultados(?: e discussão)?"
    r"|discussão|discusión|referências(?: bibliográficas)?|referencias|bibliografía|références|literatur|参考文献):?",
    re.IGNORECASE,
)
_Style = tuple[float, bool, bool, bool]


def mark_headings(blocks: list[Block], body: Body) -> None:
    """Level 1 is the paper's title, 2 a main section, 3 and 4 what lies within."""
    paragraphs = [block for block in blocks if isinstance(block, Paragraph)]
    title = _title(paragraphs, body)
    headings: list[Paragraph] = []
    leads_to_text = False
    # Backwards, because a heading is known by what follows it: text, or another heading.
    for paragraph in reversed(paragraphs):
        if paragraph is not title and not _is_above(paragraph, title) and _is_heading(paragraph, body, leads_to_text):
            headings.append(paragraph)
            leads_to_text = True
        else:
            leads_to_text = len(paragraph.text) > 50 and not paragraph.is_caption
    main = Counter(_style(h) for h in headings if _MAIN_SECTION.fullmatch(h.text))
    styles = {_style(h) for h in headings}
    prominent = [style for style, count in main.items() if count > 1] or list(main)
    top = max(prominent, default=max(styles, default=None))
    lesser = sorted((style for style in styles if top and style < top), reverse=True)
    for heading in headings:
        style, numbering = _style(heading), _NUMBERING.match(heading.text)
        if numbering and "." in numbering[1]:
            heading.level = min(2 + numbering[1].count("."), 4)
        elif style not in lesser or re.match(r"(?i)abstract$|refer[eê]nc\w+s$|bibliogra|literature? cit", heading.text):
            heading.level = 2
        else:
            heading.level = 4 if heading.lines[0].italic and any(s[2] for s in lesser) and not style[2] else 3
    if title:
        title.level = 1


def _title(paragraphs: list[Paragraph], body: Body) -> Paragraph | None:
    first_page = [p for p in paragraphs if p.lines[0].page == paragraphs[0].lines[0].page and not p.lines[0].turn]
    worded = [p for p in first_page if 20 <= len(p.text) <= 400 and not _MAIN_SECTION.fullmatch(p.text)]
    largest = max(worded, key=lambda p: p.lines[0].size, default=None)
    return largest if largest and largest.lines[0].size > 1.15 * body.size else None


def _is_above(paragraph: Paragraph, title: Paragraph | None) -> bool:
    """What stands above the title is the journal's banner."""
    line = paragraph.lines[0]
    return title is not None and line.page == title.lines[0].page and line.y < title.lines[0].y


def _is_heading(paragraph: Paragraph, body: Body, leads_to_text: bool) -> bool:
    lines = paragraph.lines
    if len(lines) > 3 or paragraph.is_caption:
        return False
    first, text = lines[0], MARKUP.sub("", paragraph.text)
    if _MAIN_SECTION.fullmatch(text) and not text[0].islower():
        return leads_to_text or first.size >= body.size
    if not leads_to_text or len(text) > 160 or text[0].islower() or first.turn or first.size < 0.8 * body.size:
        return False
    if 2 * sum(c.isalpha() for c in text) <= len(text) or text[-1] in ",;" or "@" in text or text.count(",") > 2:
        return False
    if any(line.mixed for line in lines) and not first.bold:
        return False
    if text[-1] == "." and ends_sentence(lines[-1]) and not _NUMBERING.match(text):
        return False
    if first.size < 0.93 * body.size:
        return first.bold
    return first.font != body.font or first.size > 1.08 * body.size or (text.isupper() and len(text) > 4)


def _style(heading: Paragraph) -> _Style:
    """Sorts from the least prominent to the most."""
    line = heading.lines[0]
    return round(line.size * 2) / 2, heading.text.isupper(), line.bold, not line.italic
