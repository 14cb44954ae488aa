"""Gather lines into paragraphs, so that a sentence stays whole across columns, floats and pages."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

from citeproof_shared.folding import UNSPACED
from zotero_fulltext.extract.lines import CAPTION, MAIN_SECTION, RIGHT_TO_LEFT, Line, Page
from zotero_fulltext.extract.tables import Table, split_tables

_SENTENCE_END = re.compile(r"[.?!:。！？][\"'”’)\]]*(?: ?<sup>[^<]*</sup>| ?\[[\d,–\- ]+\])*$")
_AFTER_A = frozenset({"total", "number", "recent", "large", "growing", "major", "key", "wide", "common", "new", "few"})
_ABBREVIATION = re.compile(r"\b(?:al|vs|e\.g|i\.e|Figs?|approx|cf|no|[A-Z])\.$")
_ITEM = re.compile(r"[•●▪■◦‣►▶]|\[\d{1,3}\] |\d{1,3}\. +[^\W\d]")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_BEFORE_NUMBER = re.compile(r"(?: [a-z]+| Table| Figure|\d[-–]|[=<>≤≥±−])$")
# Symbols and names such as `p = 0.2`, `β-cells` or `mRNA` can open a sentence.
_LOWER_CASE_START = re.compile(r"[α-ω](?![α-ωά-ώ])|[a-z]{1,2}[A-Z]|[a-z] ?[=<>]")
_SUBSECTION = re.compile(r"\d{1,2}(?:\.\d{1,2})+\.?\s+\|?\s*[A-Z]")
_CAPTION_LEAD = re.compile(CAPTION.pattern + r"(?-i:\s*(?:$|[.:|—–]|[A-Z(]\w*[ .]))", re.IGNORECASE)


@dataclass(frozen=True)
class Body:
    """How the running text is set."""

    size: float
    font: str
    leading: float
    """The distance between baselines, in sizes."""
    width: float

    @classmethod
    def of(cls, pages: list[Page]) -> "Body":
        lines = [line for page in pages for line in page.lines]
        narrow = 0.2 * max((min(page.width, page.height) for page in pages), default=0)
        # The reference list and the tables, often smaller, can be longer than the paper.
        early = lines[: max(len(lines) // 2, 40)]
        styles: Counter[tuple[float, str]] = Counter()
        for line in [line for line in early if line.width > narrow and not line.turn] or early:
            styles[line.size, line.font] += len(line.text)
        size, font = styles.most_common(1)[0][0] if styles else (10.0, "")
        size = size or 10.0
        own = [line for line in lines if line.size == size]
        steps = Counter(round((b.y - a.y) / size, 1) for a, b in pairwise(own) if 0.8 < (b.y - a.y) / size < 3)
        widths = sorted(line.width for line in own if len(line.text) > 30) or [0.0]
        return cls(size, font, steps.most_common(1)[0][0] if steps else 1.2, widths[len(widths) // 2])

    def sets(self, line: Line) -> bool:
        return abs(line.size - self.size) < 0.35


@dataclass
class Paragraph:
    lines: list[Line]
    level: int = 0
    """Above zero for a heading."""

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    @property
    def is_caption(self) -> bool:
        return bool(_CAPTION_LEAD.match(self.lines[0].text))


Block = Paragraph | Table


def page_blocks(page: Page, body: Body) -> list[Block]:
    """The page's tables, and its pieces of paragraph: lines that follow each other down one column."""
    blocks: list[Block] = []
    pieces = _whole_lines(split_tables(page.lines, body.size))
    for i, piece in enumerate(pieces):
        last = blocks[-1] if blocks else None
        following = pieces[i + 1] if i + 1 < len(pieces) else None
        if isinstance(piece, Table):
            blocks.append(piece)
        elif isinstance(last, Paragraph) and _goes_on(last, piece, following, body):
            last.lines.append(piece)
        else:
            blocks.append(Paragraph([piece]))
    return blocks


def _whole_lines(pieces: list[Line | Table]) -> list[Line | Table]:
    """Outside tables, a wide gap is only a loose line or a list's indent. A drop capital joins its word."""
    result: list[Line | Table] = []
    for piece in pieces:
        last = result[-1] if result else None
        if isinstance(last, Table) or isinstance(piece, Table) or last is None:
            result.append(piece)
        elif len(last.text) == 1 and last.text.isupper() and last.size > 1.8 * piece.size and piece.y < last.y + 1:
            space = " " * _is_a_word(last.text, piece, pieces)
            result[-1] = replace(piece, text=last.text + space + piece.text, x0=last.x0)
        elif _is_same_line(last, piece):
            main = max(last, piece, key=lambda line: len(line.text))
            mixed = last.mixed or piece.mixed or (last.font != piece.font and min(len(last.text), len(piece.text)) > 6)
            x0, x1 = min(last.x0, piece.x0), max(last.x1, piece.x1)
            result[-1] = replace(main, text=f"{last.text} {piece.text}", x0=x0, x1=x1, mixed=mixed)
        else:
            result.append(piece)
    return result


def _is_a_word(capital: str, line: Line, pieces: list[Line | Table]) -> bool:
    """`A` before `total`, but not before `lthough`: the page has the rest as a word elsewhere, and not the whole."""
    if capital not in ("A", "I"):
        return False
    words = Counter(re.findall(r"[a-z]+", " ".join(p.text for p in pieces if isinstance(p, Line)).lower()))
    rest = line.text.split()[0].lower().rstrip(",.")
    return rest in _AFTER_A or (len(rest) > 4 and words[rest] > 1 and not words[capital.lower() + rest])


def _is_same_line(last: Line, piece: Line) -> bool:
    if last.turn != piece.turn or abs(last.y - piece.y) >= 0.35 * last.size:
        return False
    return 0 <= piece.x0 - last.x1 < 5 * piece.size or bool(RIGHT_TO_LEFT.search(last.text + piece.text))


def ends_sentence(line: Line) -> bool:
    if line.text[-1].isalnum():
        return False
    ending = line.text[-60:]
    return bool(_SENTENCE_END.search(ending)) and not _ABBREVIATION.search(ending)


def _goes_on(paragraph: Paragraph, line: Line, following: Line | Table | None, body: Body) -> bool:
    lines = paragraph.lines
    last = lines[-1]
    step = (line.y - last.y) / (last.size or 1)
    usual = (last.y - lines[-2].y) / (last.size or 1) if len(lines) > 1 else max(body.leading, 1.3)
    if line.turn != last.turn or not 0.3 < step < max(usual, body.leading) + 1.2 or not line.overlaps(last):
        return False
    if abs(line.size - last.size) > 0.12 * last.size:
        return False
    if not last.text[0].isalnum() and len(last.text) > 5 and not any(map(str.isalnum, last.text)):
        return False
    ended = ends_sentence(last)
    reads_on = (line.text[0].islower() and not ended) or (last.text[-1] in "-‐\xad" and len(last.text) > 10)
    if reads_on and step < usual + 0.5:
        return True
    right = max(line.x1, *(other.x1 for other in lines[-3:]))
    stops_short = right - last.x1 > _first_word(line) + 1.5 * line.size
    if not ended and not stops_short and step < usual + 0.35 and _is_unspaced(last) and _is_unspaced(line):
        return last.bold == line.bold  # There is no lower case to go by, and the font changes with every figure.
    if reads_on:
        return not stops_short
    if step > usual + 0.35 or abs(line.size - last.size) > 0.45 or (_ITEM.match(line.text) and (ended or stops_short)):
        return False
    if len(lines) < 3 and _starts_subheading(lines, line, body):
        return False
    if _stands_out(last, line) and (len(lines) < 4 and (stops_short or not line.mixed)):
        return False
    if _stands_out(line, last) and (ended or stops_short):
        return False
    if ended and _is_indented(line, lines, following):
        return False
    return not (stops_short and (ended or last.width < 0.7 * line.width)) or line.size > 1.25 * body.size


def _first_word(line: Line) -> float:
    """Its width, roughly. Text without spaces may be wrapped after any character."""
    return line.size if _is_unspaced(line) else line.first_word_width


def _is_unspaced(line: Line) -> bool:
    return not line.text.isascii() and bool(_UNSPACED.search(line.text))


def _starts_subheading(lines: list[Line], line: Line, body: Body) -> bool:
    """A heading and the subheading right under it often share their font."""
    last = lines[-1]
    if last.mixed or (last.font == body.font and body.sets(last)):
        return False
    leaves_capitals = last.bold and lines[0].text.isupper() and last.text.isupper() and not line.text.isupper()
    return bool(
        (leaves_capitals and len(last.text) > 5 and last.size < 1.5 * body.size)
        or _SUBSECTION.match(line.text)
        or (len(lines) == 1 and MAIN_SECTION.fullmatch(last.text))
    )


def _stands_out(line: Line, other: Line) -> bool:
    return not line.mixed and line.font != other.font


def _is_indented(line: Line, lines: list[Line], following: Line | Table | None) -> bool:
    """A first line differs from those around it: inwards in prose, outwards in a list."""
    shift = line.x0 - lines[-1].x0
    if abs(shift) < 0.5 * line.size:
        return False
    if len(lines) > 1:
        return True
    if shift > 0 and _ITEM.match(lines[0].text) and lines[0].x1 > line.x1 - 2 * line.size:
        return False  # The second line of an entry hangs under its number.
    return shift > 0 and not (isinstance(following, Line) and abs(following.x0 - line.x0) < 0.3 * line.size)


def join_across(blocks: list[Block], body: Body) -> list[Block]:
    """Add each piece to the paragraph that it continues. Whatever interrupted that paragraph then follows it."""
    result: list[Block] = []
    unfinished: list[Paragraph] = []
    latest_prose = None
    for block in blocks:
        if isinstance(block, Table) or block.level:
            result.append(block)
            continue
        paragraph = (result and _continued(block, result[-1], unfinished, latest_prose, body)) or block
        if paragraph is block:
            result.append(block)
        else:
            paragraph.lines += block.lines
        unfinished = [p for p in unfinished[-30:] if p is not paragraph]
        if _fills_line(paragraph, body):
            unfinished.append(paragraph)
        if _is_running_text(paragraph, body):
            latest_prose = paragraph
    return result


def _continued(
    piece: Paragraph, previous: Block, unfinished: list[Paragraph], latest_prose: Paragraph | None, body: Body
) -> Paragraph | None:
    first = piece.lines[0]
    resumes = first.text[0].islower() and not _LOWER_CASE_START.match(first.text)
    is_prose = len(piece.lines) > 1 or first.width > 0.75 * body.width or ends_sentence(first)
    opens_section = isinstance(previous, Paragraph) and previous.level and not resumes
    if not is_prose or opens_section or piece.is_caption:
        return None
    if _ITEM.match(first.text):
        # `aged over | 65. They` only looks like the start of a list.
        is_due = latest_prose and first.text[0].isdigit() and _awaits_number(latest_prose)
        unfinished = [paragraph for paragraph in unfinished if is_due and paragraph is latest_prose]
    if not any(map(str.isalnum, first.text)):
        return None
    for paragraph in reversed(unfinished):
        last = paragraph.lines[-1]
        if abs(last.size - first.size) > 0.35 or last.turn != first.turn or first.page - last.page > 6:
            continue
        # Past other prose (a box, or a table of sentences), only a broken-off sentence is taken up again.
        is_latest = paragraph is previous or (paragraph is latest_prose and body.sets(last))
        if (is_latest or (resumes and not ends_sentence(last))) and _continues(paragraph, piece, previous, body):
            return paragraph
    return None


def _awaits_number(paragraph: Paragraph) -> bool:
    return bool(_BEFORE_NUMBER.search(paragraph.lines[-1].text)) and not _ITEM.match(paragraph.lines[0].text)


def _is_running_text(paragraph: Paragraph, body: Body) -> bool:
    lines = paragraph.lines
    wide = [line for line in lines[-3:] if line.width > 0.6 * body.width and body.sets(line)]
    return any(line.font == body.font for line in wide) and not paragraph.is_caption


def _fills_line(paragraph: Paragraph, body: Body) -> bool:
    last = paragraph.lines[-1]
    if len(paragraph.lines) == 1:
        return last.width > 0.75 * body.width or len(last.text) > 40
    return last.width > 0.7 * paragraph.lines[-2].width or not ends_sentence(last)


def _continues(paragraph: Paragraph, piece: Paragraph, previous: Block, body: Body) -> bool:
    last, first, adjacent = paragraph.lines[-1], piece.lines[0], paragraph is previous
    fonts = {line.font for line in paragraph.lines[-3:]}
    if not any(line.font in fonts for line in piece.lines[:3]):
        return False
    lower = first.text[0].islower()
    moved = first.page != last.page or first.y < last.y or not first.overlaps(last) or not adjacent
    if ends_sentence(last):
        return lower and body.sets(first) and moved and len(piece.lines) > 1 and not paragraph.is_caption
    if paragraph.is_caption or not body.sets(first):
        near = first.page - last.page <= 1 and len(paragraph.lines) > 1
        return near and (lower or (adjacent and moved and not paragraph.is_caption))
    measure = max(line.width for line in paragraph.lines[-3:])
    full = last.width > 0.7 * measure or (len(paragraph.lines) > 1 and last.width + _first_word(first) > measure)
    return lower or (moved and full)
