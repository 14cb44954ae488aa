"""Tell headings from other short paragraphs, and give them levels."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from zotero_fulltext.extract.body import Body
from zotero_fulltext.extract.lines import MAIN_SECTION, MARKUP
from zotero_fulltext.extract.paragraphs import Block, Paragraph, ends_sentence
from zotero_fulltext.extract.whole_lines import runs_of

# Such as `2. ` or `2.1 | ` before a word.
NUMBERING = re.compile(r"(\d{1,2}(?:\.\d{1,2})*)\.?\s*\|?\s+(?=[^\W\d])")
# Three letters, or two characters of an East Asian script.
_WORD = re.compile(r"[^\W\d]{3}|[^\W\d\x00-\u2fff]{2}")
_NOT_IN_HEADINGS = re.compile(r"[@=∑∫]|^[•●▪(.,;:]|[,;，。]$")
_SECOND_SENTENCE = re.compile(r"\w\w[^\W\d][.:] +[A-Z]")
_BYLINE = re.compile(r"<sup>|[,*†·]|\b[A-Z]\. ")
_OPENING = re.compile(r"[\W\dI]*(?:introdu|background)", re.IGNORECASE)
_ALWAYS_MAIN = re.compile(r"abstract\W*$|refer[eê]nc\w+s$|bibliogra|literature? cit", re.IGNORECASE)
ABSTRACT = re.compile(r"\W*(?:abstract|summary|resum(?:o|en)|zusammenfassung|摘\s*要)\W*$", re.IGNORECASE)
REFERENCES = re.compile(
    r"""
    [\W\d]*
    (?: r[eé]f[eé]r[eêé]nc\w+ (?: [ ]cited | [ ]list | [ ]and[ ]notes )? \W* $
      | bibliogra | literatur[ea]?[ ]cit | works[ ]cited | literatur \W* $ | 参考文献
    )
    """,
    re.IGNORECASE | re.VERBOSE,
)

_TITLE = 1
_SECTION = 2
_SUBSECTION = 3
_SUBSUBSECTION = 4
_RUN_IN = 5

_TITLE_MIN_CHARS = 20
_TITLE_MAX_CHARS = 400
_HEADING_MAX_LINES = 3
_HEADING_MAX_CHARS = 160
_HEADING_MAX_COMMAS = 2
_ACRONYM_CHARS = 4
_TEXT_CHARS = 50
_SENTENCE_CHARS = 25
_FULL_LINE_SHARE = 0.9
_RUNNING_TEXT_CHARS = 250
_BYLINE_MAX_PARAGRAPHS = 30
_BYLINE_MAX_CHARS = 400
_FIRST_AUTHOR_CHARS = 40

_MIN_PLAIN_HEADINGS = 3
_PLAIN_MAX_LINES = 2
# From a plain heading to its text, as multiples of the step from line to line.
_PLAIN_MIN_STEP = 1.4
_PLAIN_MAX_STEP = 2.6

# Sizes, as multiples of that of the running text.
_TITLE_SIZE = 1.15
_LARGE_SIZE = 1.08
_SMALL_SIZE = 0.93
_MIN_HEADING_SIZE = 0.8


class _Style(NamedTuple):
    """How a heading is set. Styles sort from the least prominent to the most."""

    size: float
    in_capitals: bool
    bold: bool
    upright: bool


def mark_headings(blocks: list[Block], body: Body) -> None:
    """Give each heading its level, and move the front matter to the front.

    Level 1 is the paper's title, 2 a main section, and those from 3 on what lies within.
    """
    title = _find_title(_paragraphs(blocks), body)
    if title:
        _lead_with_front_matter(blocks, title)
    set_levels(_find_headings(_paragraphs(blocks), title, body))
    if title:
        title.level = _TITLE
        place = _index_of(title, blocks)
        if any(paragraph.level or _is_text_under(paragraph, title, body) for paragraph in _paragraphs(blocks[:place])):
            blocks.insert(0, blocks.pop(place))


def _is_text_under(paragraph: Paragraph, title: Paragraph, body: Body) -> bool:
    first = paragraph.lines[0]
    return len(paragraph.lines) > 1 and body.sets(first) and first.y > title.lines[0].y


def _paragraphs(blocks: list[Block]) -> list[Paragraph]:
    return [block for block in blocks if isinstance(block, Paragraph)]


def _index_of(paragraph: Paragraph, blocks: Sequence[Block]) -> int:
    """Return the place of this very paragraph. `list.index` would stop at an equal one."""
    return next(i for i, block in enumerate(blocks) if block is paragraph)


def _find_title(paragraphs: list[Paragraph], body: Body) -> Paragraph | None:
    """Return the paragraph in the largest type on the first page with text, if that is larger than the running text."""
    if not paragraphs:
        return None
    first_page = paragraphs[0].lines[0].page
    candidates = []
    for paragraph in paragraphs:
        line = paragraph.lines[0]
        if line.page == first_page and not line.turn and line.size > _TITLE_SIZE * body.size:
            text = paragraph.text
            if _TITLE_MIN_CHARS <= len(text) <= _TITLE_MAX_CHARS and not MAIN_SECTION.fullmatch(text):
                candidates.append(paragraph)
    return max(candidates, key=lambda paragraph: paragraph.lines[0].size, default=None)


def _lead_with_front_matter(blocks: list[Block], title: Paragraph) -> None:
    """Move what stands above the opening section, but is drawn after it, to before that section.

    A title or an abstract would otherwise cut the section short.
    """
    page = title.lines[0].page
    on_page = {
        i: block for i, block in enumerate(blocks) if isinstance(block, Paragraph) and block.lines[0].page == page
    }
    openings = [i for i, paragraph in on_page.items() if _is_opening(paragraph.text)]
    if not openings:
        return
    # A structured abstract has an opening of its own, higher up.
    start = max(openings, key=lambda i: on_page[i].lines[0].y)
    opening = on_page[start].lines[0]
    column = list(on_page[start].lines)
    if start + 1 in on_page:
        column += on_page[start + 1].lines
    right = max(line.x1 for line in column)
    top = opening.y - opening.size
    front_matter: list[Block] = []
    rest = [blocks[start]]
    for i, block in enumerate(blocks[start + 1 :], start + 1):
        paragraph = on_page.get(i)
        if paragraph and paragraph.lines[-1].y < top and paragraph.lines[0].x0 < right:
            front_matter.append(block)
        else:
            rest.append(block)
    blocks[start:] = front_matter + rest


def _is_opening(text: str) -> bool:
    """Return whether this is the heading of an introduction."""
    return bool(MAIN_SECTION.fullmatch(text) and _OPENING.match(text))


def _find_headings(paragraphs: list[Paragraph], title: Paragraph | None, body: Body) -> list[Paragraph]:
    """Return the headings other than the title, in order."""
    front_matter = _front_matter(paragraphs, title) if title else []
    front_matter_ids = {id(paragraph) for paragraph in front_matter}
    plain_ids = {id(paragraph) for paragraph in _plain_headings(paragraphs, body)}
    headings: list[Paragraph] = []
    leads_to_text = False
    following = None
    # Backwards, because a heading is known by what follows it: text, or another heading.
    for paragraph in reversed(paragraphs):
        may_be_heading = id(paragraph) not in front_matter_ids
        is_heading = id(paragraph) in plain_ids or _is_heading(paragraph, body, leads_to_text)
        if may_be_heading and is_heading and not _runs_into(paragraph, following):
            headings.append(paragraph)
            leads_to_text = True
        else:
            leads_to_text = _is_text(paragraph, body)
        following = paragraph
    headings.reverse()
    return headings


def _is_text(paragraph: Paragraph, body: Body) -> bool:
    """Return whether a heading may stand over this: a long paragraph, or a short sentence of the running text."""
    first = paragraph.lines[0]
    # The first line mostly settles it, and saves joining the others.
    if len(first.text) > _TEXT_CHARS or len(paragraph.text) > _TEXT_CHARS:
        return not paragraph.is_caption
    if len(first.text) < _SENTENCE_CHARS or first.font != body.font or not body.sets(first):
        return False
    fills_line = first.width > _FULL_LINE_SHARE * body.width
    return first.text[0].isupper() and (fills_line or ends_sentence(paragraph.lines[-1])) and not paragraph.is_caption


def _plain_headings(paragraphs: list[Paragraph], body: Body) -> list[Paragraph]:
    """Return the headings in the running text's own type. Only a number or the space around them sets them off."""
    numbered = []
    spaced = []
    for previous, paragraph, following in zip(paragraphs, paragraphs[1:], paragraphs[2:], strict=False):
        first = paragraph.lines[0]
        if len(paragraph.lines) > _PLAIN_MAX_LINES or not body.sets(first) or first.font != body.font:
            continue
        text = MARKUP.sub("", paragraph.text)
        if text.endswith((".", ":")) or paragraph.is_caption or not _reads_as_heading(paragraph, text):
            continue
        if not _opens_running_text(following, body) or NUMBERING.match(following.lines[0].text):
            continue
        numbering = NUMBERING.match(text)
        if numbering and "." in numbering[1] and not text[numbering.end()].islower():
            numbered.append(paragraph)
        elif text[0].isupper() and _stands_clear(paragraph, previous, following, body):
            spaced.append(paragraph)
    if len(spaced) < _MIN_PLAIN_HEADINGS:
        return numbered
    return numbered + spaced


def _opens_running_text(paragraph: Paragraph, body: Body) -> bool:
    first = paragraph.lines[0]
    return len(paragraph.lines) > 1 and body.sets(first) and not first.text[0].islower() and not paragraph.is_caption


def _stands_clear(paragraph: Paragraph, previous: Paragraph, following: Paragraph, body: Body) -> bool:
    """Return whether a short line is flush with the text under it, with space around it and no sentence left open."""
    line = paragraph.lines[0]
    above = previous.lines[-1]
    below = following.lines[0]
    if len(paragraph.lines) > 1 or line.width > _FULL_LINE_SHARE * body.width or below.page != line.page:
        return False
    if abs(line.x0 - following.lines[1].x0) > 1 or below.y - line.y < _PLAIN_MIN_STEP * body.leading * body.size:
        return False
    if below.y - line.y > _PLAIN_MAX_STEP * body.leading * body.size:
        return False
    follows_sentence = ends_sentence(above) and not above.text.endswith(":")
    return follows_sentence or bool(MAIN_SECTION.fullmatch(above.text))


def _front_matter(paragraphs: list[Paragraph], title: Paragraph) -> list[Paragraph]:
    """Return the title, the journal's banner above it, and the authors below it."""
    first = title.lines[0]
    on_page = [paragraph for paragraph in paragraphs if paragraph.lines[0].page == first.page]
    banner = [paragraph for paragraph in on_page if paragraph.lines[0].y < first.y]
    return [*banner, title, *_byline(paragraphs, title)]


def _byline(paragraphs: list[Paragraph], title: Paragraph) -> list[Paragraph]:
    """Return what follows the title up to the first section, short of a plain heading over running text."""
    start = _index_of(title, paragraphs) + 1
    byline: list[Paragraph] = []
    for paragraph, following in pairwise(paragraphs[start : start + _BYLINE_MAX_PARAGRAPHS]):
        text = paragraph.text
        if paragraph.lines[0].page != title.lines[0].page or len(text) > _BYLINE_MAX_CHARS:
            break
        if MAIN_SECTION.fullmatch(text) or NUMBERING.match(text):
            break
        below = following.text
        is_over_running_text = len(below) > _RUNNING_TEXT_CHARS and "<sup>" not in below[:_FIRST_AUTHOR_CHARS]
        if is_over_running_text and not _BYLINE.search(text):
            break
        byline.append(paragraph)
    return byline


def _runs_into(paragraph: Paragraph, following: Paragraph | None) -> bool:
    """Return whether the next paragraph carries on this one's sentence, in the same type.

    A box has a font of its own, in which a lone first line at the foot of a column looks like a heading.
    """
    if following is None:
        return False
    last = paragraph.lines[-1]
    first = following.lines[0]
    return first.text[0].islower() and first.font == last.font and first.size == last.size


def _is_heading(paragraph: Paragraph, body: Body, leads_to_text: bool) -> bool:
    if len(paragraph.lines) > _HEADING_MAX_LINES or paragraph.is_caption:
        return False
    text = MARKUP.sub("", paragraph.text)
    if text[:1].islower():
        return False
    if MAIN_SECTION.fullmatch(text):
        return leads_to_text or paragraph.lines[0].size >= body.size
    if not leads_to_text or not _is_set_as_heading(paragraph, text, body):
        return False
    return _reads_as_heading(paragraph, text) and not _has_text_run_in(paragraph, text, body)


def _has_text_run_in(paragraph: Paragraph, text: str, body: Body) -> bool:
    """Return whether a sentence of the running text begins after the heading's full stop."""
    last_run = runs_of(paragraph.lines[-1])[-1]
    return last_run.font == body.font != paragraph.lines[0].font and bool(_SECOND_SENTENCE.search(text))


def _is_set_as_heading(paragraph: Paragraph, text: str, body: Body) -> bool:
    """Return whether the paragraph's type sets it off from the running text. `text` is without markup."""
    first = paragraph.lines[0]
    if first.turn or first.size < _MIN_HEADING_SIZE * body.size:
        return False
    if first.size < _SMALL_SIZE * body.size:
        return first.bold
    is_in_capitals = text.isupper() and len(text) > _ACRONYM_CHARS
    return first.font != body.font or first.size > _LARGE_SIZE * body.size or is_in_capitals


def reads_as_words(text: str) -> bool:
    """Return whether a text without markup is short and mostly letters, and no list or formula."""
    if len(text) > _HEADING_MAX_CHARS or text.count(",") > _HEADING_MAX_COMMAS or _NOT_IN_HEADINGS.search(text):
        return False
    numbering = NUMBERING.match(text)
    words = text[numbering.end() :] if numbering else text
    return 2 * sum(map(str.isalpha, words)) > len(words)


def _reads_as_heading(paragraph: Paragraph, text: str) -> bool:
    """Return whether the paragraph is a few words, and no sentence, list or formula. `text` is without markup."""
    if not reads_as_words(text) or not _WORD.search(MARKUP.sub(" ", paragraph.text)):
        return False
    is_numbered = bool(NUMBERING.match(text))
    if any(line.mixed for line in paragraph.lines):
        # A bold label with plain text after it is a run-in heading.
        is_run_in = ": " in text and not is_numbered
        if is_run_in or not paragraph.lines[0].bold:
            return False
    is_sentence = text.endswith(".") and ends_sentence(paragraph.lines[-1])
    return is_numbered or not is_sentence


def set_levels(headings: list[Paragraph]) -> None:
    """Give each of the paper's headings, other than its title, its level."""
    minor_styles = _minor_styles([heading for heading in headings if not heading.is_run_in])
    main_fonts = _main_fonts(headings)
    open_ranks: list[int] = []
    for heading in headings:
        rank = _rank(heading, minor_styles, main_fonts)
        # A level is a depth, so none is skipped.
        open_ranks = [above for above in open_ranks if above < rank]
        open_ranks.append(rank)
        heading.level = _TITLE + len(open_ranks)


def _minor_styles(headings: list[Paragraph]) -> set[_Style]:
    """Return the styles that are less prominent than that of the main sections."""
    styles = {_style(heading) for heading in headings}
    main_styles = Counter(_style(heading) for heading in headings if MAIN_SECTION.fullmatch(heading.text))
    repeated = [style for style, count in main_styles.items() if count > 1]
    for candidates in (repeated, main_styles, styles):
        if candidates:
            main_style = max(candidates)
            return {style for style in styles if style < main_style}
    return set()


def _main_fonts(headings: list[Paragraph]) -> dict[_Style, str]:
    """Return the font of each style of the main sections, where several have that style and all in one font."""
    fonts: dict[_Style, list[str]] = defaultdict(list)
    for heading in headings:
        if MAIN_SECTION.fullmatch(heading.text) and not heading.is_run_in and not _ALWAYS_MAIN.match(heading.text):
            fonts[_style(heading)].append(heading.lines[0].font)
    return {style: used[0] for style, used in fonts.items() if len(used) > 1 and len(set(used)) == 1}


def _rank(heading: Paragraph, minor_styles: set[_Style], main_fonts: dict[_Style, str]) -> int:
    """Return the level that a heading's number or style suggests."""
    numbering = NUMBERING.match(heading.text)
    if numbering and "." in numbering[1]:
        return min(_SECTION + numbering[1].count("."), _SUBSUBSECTION)
    if _ALWAYS_MAIN.match(heading.text):
        return _SECTION
    if heading.is_run_in:
        return _SECTION if numbering else _RUN_IN
    style = _style(heading)
    if style not in minor_styles:
        # A font's name need not say that it is bold.
        font = heading.lines[0].font
        return _SECTION if numbering or main_fonts.get(style, font) == font else _SUBSECTION
    is_plain_italic = not style.upright and not style.bold
    if is_plain_italic and any(minor.bold for minor in minor_styles):
        return _SUBSUBSECTION
    return _SUBSECTION


def _style(heading: Paragraph) -> _Style:
    line = heading.lines[0]
    size_to_half_point = round(line.size * 2) / 2
    return _Style(size_to_half_point, heading.text.isupper(), line.bold, not line.italic)
