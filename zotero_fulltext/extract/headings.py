"""Tell headings from other short paragraphs, and give them levels."""

import re
from collections import Counter
from itertools import pairwise

from zotero_fulltext.extract.lines import MAIN_SECTION, MARKUP
from zotero_fulltext.extract.paragraphs import Block, Body, Paragraph, ends_sentence

_NUMBERING = re.compile(r"(\d{1,2}(?:\.\d{1,2})*)\.?\s*\|?\s+(?=[^\W\d])")
_WORD = re.compile(r"[^\W\d]{3}|[^\W\d\x00-\u2fff]{2}")
_NOT_IN_HEADINGS = re.compile(r"[@=∑∫]|^[•●▪(.,;:]|[,;，。]$")
_BYLINE = re.compile(r"<sup>|[,*†·]|\b[A-Z]\. ")
_OPENING = re.compile(r"[\W\dI]*(?:introdu|background)", re.IGNORECASE)
_ALWAYS_MAIN = re.compile(r"abstract$|refer[eê]nc\w+s$|bibliogra|literature? cit", re.IGNORECASE)
_Style = tuple[float, bool, bool, bool]


def mark_headings(blocks: list[Block], body: Body) -> None:
    """Level 1 is the paper's title, 2 a main section, 3 and 4 what lies within. Front matter is moved to the front."""
    title = _title([block for block in blocks if isinstance(block, Paragraph)], body)
    if title:
        _lead_with_front_matter(blocks, title)
    paragraphs = [block for block in blocks if isinstance(block, Paragraph)]
    byline = {id(paragraph) for paragraph in _byline(paragraphs, title)} if title else set()
    headings: list[Paragraph] = []
    leads_to_text = False
    # Backwards, because a heading is known by what follows it: text, or another heading.
    for paragraph, following in zip(reversed(paragraphs), [None, *reversed(paragraphs)], strict=False):
        is_front = paragraph is title or id(paragraph) in byline or _is_above(paragraph, title)
        if not is_front and _is_heading(paragraph, body, leads_to_text) and not _runs_into(paragraph, following):
            headings.append(paragraph)
            leads_to_text = True
        else:
            leads_to_text = (len(paragraph.lines[0].text) > 50 or len(paragraph.text) > 50) and not paragraph.is_caption
    _set_levels(headings[::-1])
    if title:
        title.level = 1
        place = next(i for i, block in enumerate(blocks) if block is title)
        if any(isinstance(block, Paragraph) and block.level for block in blocks[:place]):
            blocks.insert(0, blocks.pop(place))


def _set_levels(headings: list[Paragraph]) -> None:
    main = Counter(_style(h) for h in headings if MAIN_SECTION.fullmatch(h.text))
    styles = {_style(h) for h in headings}
    prominent = [style for style, count in main.items() if count > 1] or list(main)
    top = max(prominent, default=max(styles, default=None))
    lesser = [style for style in styles if top and style < top]
    open_ranks: list[int] = []
    for heading in headings:
        style, numbering = _style(heading), _NUMBERING.match(heading.text)
        if numbering and "." in numbering[1]:
            rank = min(2 + numbering[1].count("."), 4)
        elif style not in lesser or _ALWAYS_MAIN.match(heading.text):
            rank = 2
        else:
            rank = 4 if heading.lines[0].italic and any(s[2] for s in lesser) and not style[2] else 3
        # A level is a depth, so none is skipped.
        open_ranks = [*(above for above in open_ranks if above < rank), rank]
        heading.level = 1 + len(open_ranks)


def _lead_with_front_matter(blocks: list[Block], title: Paragraph) -> None:
    """A title or an abstract that is drawn after the opening section would otherwise cut that section short."""
    page = title.lines[0].page
    own = [(i, b) for i, b in enumerate(blocks) if isinstance(b, Paragraph) and b.lines[0].page == page]
    openings = [(i, p.lines[0]) for i, p in own if MAIN_SECTION.fullmatch(p.text) and _OPENING.match(p.text)]
    if not openings:
        return
    # A structured abstract has an opening of its own, higher up.
    start, opening = max(openings, key=lambda pair: pair[1].y)
    right = max(line.x1 for i, p in own if start <= i <= start + 1 for line in p.lines)
    late = {i for i, p in own if i > start and p.lines[-1].y < opening.y - opening.size and p.lines[0].x0 < right}
    if late:
        blocks[start:] = [blocks[i] for i in sorted(range(start, len(blocks)), key=lambda i: i not in late)]


def _byline(paragraphs: list[Paragraph], title: Paragraph) -> list[Paragraph]:
    """The authors: what follows the title up to the first section, short of a plain heading over running text."""
    start = next(i for i, paragraph in enumerate(paragraphs) if paragraph is title) + 1
    found: list[Paragraph] = []
    for paragraph, following in pairwise(paragraphs[start : start + 30]):
        text = paragraph.text
        opens_text = len(following.text) > 250 and "<sup>" not in following.text[:40] and not _BYLINE.search(text)
        is_section = MAIN_SECTION.fullmatch(text) or _NUMBERING.match(text) or opens_text
        if is_section or paragraph.lines[0].page != title.lines[0].page or len(text) > 400:
            break
        found.append(paragraph)
    return found


def _title(paragraphs: list[Paragraph], body: Body) -> Paragraph | None:
    first_page = [p for p in paragraphs if p.lines[0].page == paragraphs[0].lines[0].page and not p.lines[0].turn]
    worded = [p for p in first_page if 20 <= len(p.text) <= 400 and not MAIN_SECTION.fullmatch(p.text)]
    largest = max(worded, key=lambda p: p.lines[0].size, default=None)
    return largest if largest and largest.lines[0].size > 1.15 * body.size else None


def _runs_into(paragraph: Paragraph, following: Paragraph | None) -> bool:
    """A box has a font of its own, in which a lone first line at the foot of a column looks like a heading."""
    if following is None:
        return False
    last, first = paragraph.lines[-1], following.lines[0]
    return first.text[0].islower() and (first.font, first.size) == (last.font, last.size)


def _is_above(paragraph: Paragraph, title: Paragraph | None) -> bool:
    """What stands above the title is the journal's banner."""
    line = paragraph.lines[0]
    return title is not None and line.page == title.lines[0].page and line.y < title.lines[0].y


def _is_heading(paragraph: Paragraph, body: Body, leads_to_text: bool) -> bool:
    lines = paragraph.lines
    if len(lines) > 3 or paragraph.is_caption:
        return False
    first, text = lines[0], MARKUP.sub("", paragraph.text)
    if MAIN_SECTION.fullmatch(text) and not text[0].islower():
        return leads_to_text or first.size >= body.size
    if not leads_to_text or len(text) > 160 or text[0].islower() or first.turn or first.size < 0.8 * body.size:
        return False
    if 2 * sum(c.isalpha() for c in text) <= len(text) or _NOT_IN_HEADINGS.search(text) or text.count(",") > 2:
        return False
    if not _WORD.search(MARKUP.sub(" ", paragraph.text)):
        return False
    # A bold label with plain text after it is a run-in heading.
    if any(line.mixed for line in lines) and (not first.bold or (": " in text and not _NUMBERING.match(text))):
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
