"""Join the pieces of a paragraph, so that a sentence stays whole across columns, floats and pages."""

import re
from itertools import pairwise

from zotero_fulltext.extract.body import SAME_SIZE_POINTS, Body
from zotero_fulltext.extract.lines import Line
from zotero_fulltext.extract.paragraphs import LIST_ITEM, Block, Paragraph, ends_sentence, unbreakable_width
from zotero_fulltext.extract.positions import has_word, lines_of
from zotero_fulltext.extract.tables import Table
from zotero_fulltext.extract.whole_lines import runs_of

# An ending that a number can follow, such as `aged over`, `in Table`, `12–` or `p <`.
_BEFORE_NUMBER = re.compile(r"(?: [a-z]+| Table| Figure|\d[-–]|[=<>≤≥±−])$")
# Symbols and names such as `p = 0.2`, `β-cells` or `mRNA` can open a sentence.
_LOWER_CASE_OPENING = re.compile(r"[α-ω](?![α-ωά-ώ])|[a-z]{1,2}[A-Z]|[a-z] ?[=<>]")
# Such as `<sup>1</sup>The`, but not the isotope in `<sup>13</sup>C`.
_FOOTNOTE = re.compile(r"<sup>[^<]{1,3}</sup> ?(?:[A-Z][a-z]{2}|(?:A|An|In|We|It|To) )")
# Such as `(SD` or `(12%`, but not the mark of a list's item.
_BRACKETED_WORD = re.compile(r"\((?![a-z\d]{1,3}\))")

_MAX_UNFINISHED = 30
_NOTE_STEP_EMS = 1.6
_NOTE_MAX_LINES = 6
_MAX_PAGES_APART = 6
_LINES_COMPARED = 3
_LONG_LINE_CHARS = 40
# Shares of the width of the running text.
_PROSE_WIDTH_SHARE = 0.75
_RUNNING_TEXT_WIDTH_SHARE = 0.6
# A share of the width of the paragraph's own lines.
_FULL_LINE_SHARE = 0.7


def join_across(blocks: list[Block], body: Body) -> list[Block]:
    """Add each piece to the paragraph that it continues. Whatever interrupted that paragraph then follows it."""
    result: list[Block] = []
    unfinished: list[Paragraph] = []
    latest_prose = None
    _mark_notes(blocks)
    for block in blocks:
        if isinstance(block, Table) or block.level:
            result.append(block)
            continue
        paragraph = None
        if result:
            paragraph = _find_continued(block, result[-1], unfinished, latest_prose, body)
        if paragraph:
            paragraph.lines += block.lines
        else:
            paragraph = block
            result.append(block)
        recent = unfinished[-_MAX_UNFINISHED:]
        older_prose = [other for other in unfinished[:-_MAX_UNFINISHED] if other is latest_prose]
        unfinished = [other for other in older_prose + recent if other is not paragraph]
        if _may_be_unfinished(paragraph, body):
            unfinished.append(paragraph)
        if _is_running_text(paragraph, body):
            latest_prose = paragraph
    return result


def _mark_notes(blocks: list[Block]) -> None:
    """Mark the footnotes, and the notes close under a table or a caption. They may be in the text's own type."""
    for previous, block in pairwise(blocks):
        if isinstance(block, Table) or block.lines[0].text[0].islower():
            continue
        first = block.lines[0]
        if _FOOTNOTE.match(first.text):
            block.is_note = True
        elif isinstance(previous, Table) or previous.is_note or previous.is_caption:
            above = max(lines_of(previous) if isinstance(previous, Table) else previous.lines, key=lambda line: line.y)
            is_close = above.page == first.page and 0 < first.y - above.y < _NOTE_STEP_EMS * first.size
            block.is_note = is_close and len(block.lines) <= _NOTE_MAX_LINES


def _find_continued(
    piece: Paragraph, previous: Block, unfinished: list[Paragraph], latest_prose: Paragraph | None, body: Body
) -> Paragraph | None:
    """Return the latest of the unfinished paragraphs that this piece continues, if there is one."""
    first = piece.lines[0]
    starts_mid_sentence = first.text[0].islower() and not _LOWER_CASE_OPENING.match(first.text)
    if (not starts_mid_sentence and _opens_section(first, previous)) or not _is_prose(piece, body):
        return None
    candidates = _candidates(first, unfinished, latest_prose)
    if starts_mid_sentence:
        candidates = _with_text_last(candidates, latest_prose)
    for paragraph in reversed(candidates):
        last = paragraph.lines[-1]
        is_latest = paragraph is previous or (paragraph is latest_prose and body.sets(last))
        if not _is_within_reach(last, first, is_latest=is_latest, starts_mid_sentence=starts_mid_sentence):
            continue
        if _is_set_alike(paragraph, piece) and _continues(paragraph, piece, previous, body):
            return paragraph
    return None


def _is_within_reach(last: Line, first: Line, *, is_latest: bool, starts_mid_sentence: bool) -> bool:
    """Return whether what lies between two lines leaves it likely that they are of one paragraph.

    Past other prose (a box, or a table of sentences) or many pages, only a broken-off sentence is taken up again.
    """
    is_near = first.page - last.page <= _MAX_PAGES_APART
    if is_latest and is_near:
        return True
    return (is_latest or is_near) and starts_mid_sentence and not ends_sentence(last)


def _opens_section(first: Line, previous: Block) -> bool:
    """Return whether a line follows a heading. A table's title may pass for one, so a bracket opens no section."""
    return isinstance(previous, Paragraph) and previous.level > 0 and not _BRACKETED_WORD.match(first.text)


def _with_text_last(candidates: list[Paragraph], latest_prose: Paragraph | None) -> list[Paragraph]:
    """Put captions and notes first while the text breaks off in a sentence. They often have no full stop."""
    if latest_prose and not ends_sentence(latest_prose.lines[-1]):
        return sorted(candidates, key=_is_aside, reverse=True)
    return candidates


def _is_aside(paragraph: Paragraph) -> bool:
    return paragraph.is_note or paragraph.is_caption


def _is_prose(piece: Paragraph, body: Body) -> bool:
    """Return whether the piece could be part of a paragraph, and is not a label, a caption or a row of signs."""
    first = piece.lines[0]
    if len(piece.lines) > 1 or first.width > _PROSE_WIDTH_SHARE * body.width or ends_sentence(first):
        return not piece.is_caption and not piece.is_note and any(map(str.isalnum, first.text))
    return False


def _candidates(first: Line, unfinished: list[Paragraph], latest_prose: Paragraph | None) -> list[Paragraph]:
    """Return the paragraphs that a piece with this first line may continue. The item of a list continues none."""
    if not LIST_ITEM.match(first.text):
        return unfinished
    # `aged over | 65. They` only looks like the start of a list.
    if latest_prose and first.text[0].isdigit() and _awaits_number(latest_prose):
        return [paragraph for paragraph in unfinished if paragraph is latest_prose]
    return []


def _awaits_number(paragraph: Paragraph) -> bool:
    if LIST_ITEM.match(paragraph.lines[0].text):
        return False
    return bool(_BEFORE_NUMBER.search(paragraph.lines[-1].text))


def _is_running_text(paragraph: Paragraph, body: Body) -> bool:
    for line in paragraph.lines[-_LINES_COMPARED:]:
        if line.font == body.font and line.width > _RUNNING_TEXT_WIDTH_SHARE * body.width and body.sets(line):
            return not _is_aside(paragraph) and any(map(has_word, paragraph.lines[-_LINES_COMPARED:]))
    return False


def _may_be_unfinished(paragraph: Paragraph, body: Body) -> bool:
    """Return whether the paragraph fills its last line, or breaks off in a sentence."""
    last = paragraph.lines[-1]
    if len(paragraph.lines) == 1:
        return last.width > _PROSE_WIDTH_SHARE * body.width or len(last.text) > _LONG_LINE_CHARS
    return last.width > _FULL_LINE_SHARE * paragraph.lines[-2].width or not ends_sentence(last)


def _is_set_alike(paragraph: Paragraph, piece: Paragraph) -> bool:
    """Return whether the end of the paragraph and the start of the piece agree in size, direction and font."""
    last = paragraph.lines[-1]
    first = piece.lines[0]
    if abs(last.size - first.size) > SAME_SIZE_POINTS or last.turn != first.turn:
        return False
    fonts = {line.font for line in paragraph.lines[-_LINES_COMPARED:]}
    fonts.add(runs_of(last)[-1].font)
    return any(line.font in fonts for line in piece.lines[:_LINES_COMPARED])


def _continues(paragraph: Paragraph, piece: Paragraph, previous: Block, body: Body) -> bool:
    """Return whether the piece reads as the rest of a paragraph that is set like it."""
    last = paragraph.lines[-1]
    first = piece.lines[0]
    pages_apart = first.page - last.page
    starts_in_lower_case = first.text[0].islower()
    is_adjacent = paragraph is previous
    was_interrupted = not is_adjacent or _is_in_another_column(last, first)
    is_body_text = body.sets(first) and not _is_aside(paragraph)
    if ends_sentence(last):
        return starts_in_lower_case and is_body_text and was_interrupted and len(piece.lines) > 1
    if is_body_text:
        return starts_in_lower_case or (was_interrupted and _fills_last_line(paragraph, first))
    # A caption or small print runs on to the next page at most.
    if pages_apart > 1 or len(paragraph.lines) == 1:
        return False
    return starts_in_lower_case or (is_adjacent and was_interrupted and not paragraph.is_caption)


def _is_in_another_column(last: Line, line: Line) -> bool:
    return line.page != last.page or line.y < last.y or not line.overlaps(last)


def _fills_last_line(paragraph: Paragraph, following: Line) -> bool:
    """Return whether the paragraph's last line is nearly full, or has no room for the first word that follows."""
    last = paragraph.lines[-1]
    full_width = max(line.width for line in paragraph.lines[-_LINES_COMPARED:])
    if last.width > _FULL_LINE_SHARE * full_width:
        return True
    return len(paragraph.lines) > 1 and last.width + unbreakable_width(following) > full_width
