"""Tell headings from other short paragraphs."""

import re
from collections.abc import Sequence
from itertools import pairwise

from zotero_fulltext.extract.body import Body
from zotero_fulltext.extract.heading_levels import NUMBERING, TITLE, is_opening, set_levels
from zotero_fulltext.extract.lines import MAIN_SECTION, MARKUP
from zotero_fulltext.extract.paragraphs import Block, Paragraph, ends_sentence
from zotero_fulltext.extract.whole_lines import runs_of

# Three letters, or two characters of an East Asian script.
_WORD = re.compile(r"[^\W\d]{3}|[^\W\d\x00-\u2fff]{2}")
_NOT_IN_HEADINGS = re.compile(r"[@=∑∫]|^[•●▪(.,;:]|[,;，。]$")
_SECOND_SENTENCE = re.compile(r"\w\w[^\W\d][.:] +[A-Z]")
# Such as `mRNA` or `qPCR`.
_LOWER_CASE_NAME = re.compile(r"[a-z]{1,2}[A-Z]{2}")
_BYLINE = re.compile(r"<sup>|[,*†·]|\b[A-Z]\. ")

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


def mark_headings(blocks: list[Block], body: Body) -> None:
    """Give each heading its level, and move the front matter to the front.

    Level 1 is the paper's title, 2 a main section, and those from 3 on what lies within.
    """
    title = _find_title(_paragraphs(blocks), body)
    if title:
        _lead_with_front_matter(blocks, title)
    set_levels(_find_headings(_paragraphs(blocks), title, body))
    if title:
        title.level = TITLE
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
    openings = [i for i, paragraph in on_page.items() if is_opening(paragraph.text)]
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
        if not _may_be_plain_heading(paragraph, body) or not _opens_running_text(following, body):
            continue
        text = paragraph.text
        numbering = NUMBERING.match(text)
        if numbering and "." in numbering[1] and not text[numbering.end()].islower():
            numbered.append(paragraph)
        elif text[0].isupper() and _stands_clear(paragraph, previous, following, body):
            spaced.append(paragraph)
    if len(spaced) < _MIN_PLAIN_HEADINGS:
        return numbered
    return numbered + spaced


def _may_be_plain_heading(paragraph: Paragraph, body: Body) -> bool:
    first = paragraph.lines[0]
    if len(paragraph.lines) > _PLAIN_MAX_LINES or not body.sets(first) or first.font != body.font:
        return False
    text = MARKUP.sub("", paragraph.text)
    return not text.endswith((".", ":")) and not paragraph.is_caption and _reads_as_heading(paragraph, text)


def _opens_running_text(paragraph: Paragraph, body: Body) -> bool:
    first = paragraph.lines[0]
    if len(paragraph.lines) == 1 or not body.sets(first) or paragraph.is_caption:
        return False
    return not first.text[0].islower() and not NUMBERING.match(first.text)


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
    if text[:1].islower() and not _LOWER_CASE_NAME.match(text):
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
