"""Find the caption and the footnotes of a table, and its other parts where it runs over several pages."""

import re
from itertools import pairwise, takewhile

from citeproof.rules.quotes.match import Span
from citeproof.rules.tables.model import Piece

_REACH = 3000
"""How many characters above and below a table are read."""
_REACH_OF_PARTS = 20_000
"""How many characters may lie between two parts of a table: about two pages."""
_LINES_TO_CAPTION = 3
_MAX_NOTES = 8
_LONGEST_UNMARKED_NOTE = 250
"""In characters. A longer paragraph that does not begin like a note is the paper's running text."""

_TABLE = r"(?:Table|TABLE|Tab\.|Tabla|Tabela|Tabelle|Tableau|Cuadro|表)[-\s]{0,2}"
_CAPTION = re.compile(rf"[#* ]*(?:\w+ )?{_TABLE}(?P<number>[A-Z]?\d+|[IVX]+)\b")
_CONTINUED = re.compile(r"(?i)\bcont(?:inued|\.|inuación)")
_NEXT_PART_OF_PAPER = re.compile(r"#|\||\W*Fig(?:ure|\.)? ?\d")
_MARK = re.compile(r"<sup>[^<]{1,8}</sup>|[*∗]+|[†‡§¶#]")
_OPENING_MARK = re.compile(rf"(?<=[\s.;])\\?(?:{_MARK.pattern})(?=\s?\w)")
_NOTE = re.compile(
    r"""
    <sup> | \\?[*∗†‡§¶#^]
    | \W* (?i: notes? | abbreviations? | data | denominators | values | results | numbers | figures
                | (?:all|the)\ (?:data|values) )\b
    | [^.]{0,200} (?i: \b(?:expressed|presented|shown|given|reported)\ as )
    | [*_]* [A-Z][\w-]{0,8}[A-Z] [*_]* (?: [,:] | \ ?= | \ [a-zA-Z][^.]{0,80}[,;]\ [A-Z]{2} )  # BMI, body mass index
    | .{0,1500} <sup>[a-h*†]</sup>\ ?[A-Z]
    """,
    re.VERBOSE,
)


def caption_of(text: str, table: Span) -> Piece | None:
    """Return the caption above the table."""
    lines = _lines(text, max(table[0] - _REACH, 0), table[0])
    for line in reversed(lines[-_LINES_TO_CAPTION:]):
        if _CAPTION.match(line.text):
            return Piece(text[line.span[0] : lines[-1].span[1]], (line.span[0], lines[-1].span[1]))
        if line.text.startswith("|"):
            break
    return None


def notes_of(text: str, table: Span) -> list[Piece]:
    """Return the footnotes under the table."""
    notes: list[Piece] = []
    for line in _lines(text, table[1], table[1] + _REACH)[:_MAX_NOTES]:
        is_marked = bool(_NOTE.match(line.text)) and not line.text.startswith(("# ", "##"))
        if _CAPTION.match(line.text) or (_NEXT_PART_OF_PAPER.match(line.text) and not is_marked):
            break
        if not is_marked and len(line.text) > _LONGEST_UNMARKED_NOTE:
            break
        notes.extend(_split_at_marks(line))
    return notes


def notes_beside(text: str, caption: Piece | None) -> list[Piece]:
    """Return the footnotes that come before a caption, as those do that are printed under it in the margin."""
    if caption is None:
        return []
    lines = _lines(text, max(caption.span[0] - _REACH, 0), caption.span[0])
    notes = list(takewhile(lambda line: _NOTE.match(line.text), reversed(lines)))
    before = lines[: len(lines) - len(notes)][-_LINES_TO_CAPTION:]
    if any(line.text.startswith("|") for line in before):
        return []  # They are the notes of the table before.
    return [note for line in notes for note in _split_at_marks(line) if mark_of(note)]


def marks_in(text: str) -> set[str]:
    """Return the marks by which a cell, a label or a caption points to footnotes."""
    marks = set()
    for mark in _MARK.findall(text.replace("\\", "").replace("∗", "*")):
        marks.update(re.findall(r"\w|\*+|[^\w\s,]", re.sub("</?sup>", "", mark)))
    return marks


def mark_of(note: Piece) -> str | None:
    """Return the mark that a footnote begins with. A note without one is about the whole table."""
    opening = _MARK.match(note.text.lstrip("\\ "))
    return min(marks_in(opening[0]), default=None) if opening else None


def _split_at_marks(line: Piece) -> list[Piece]:
    """Return the footnotes that are run together in one paragraph."""
    starts = [0, *(mark.start() for mark in _OPENING_MARK.finditer(line.text)), len(line.text)]
    offset = line.span[0]
    return [Piece(line.text[start:end], (offset + start, offset + end)) for start, end in pairwise(starts)]


def first_part(text: str, caption: Piece | None) -> int | None:
    """Return where the table begins that this caption says is continued."""
    if caption is None or not _CONTINUED.search(caption.text):
        return None
    start = caption.span[0]
    return _table_under(text, caption, (max(start - _REACH_OF_PARTS, 0), start), is_continued=False)


def next_part(text: str, caption: Piece | None, table: Span) -> int | None:
    """Return where the table with this caption is continued, with more rows or with only its footnotes."""
    if caption is None:
        return None
    return _table_under(text, caption, (table[1], table[1] + _REACH_OF_PARTS), is_continued=True)


def _table_under(text: str, caption: Piece, within: Span, is_continued: bool) -> int | None:
    """Return where the first table begins whose caption has the number of this one."""
    lines = _lines(text, *within)
    for line, next_line in pairwise(lines):
        is_same_table = _number(line) == _number(caption) and (is_continued or next_line.text.startswith("|"))
        if is_same_table and bool(_CONTINUED.search(line.text)) == is_continued:
            return next_line.span[0]
    return None


def _number(caption: Piece) -> str | None:
    match = _CAPTION.match(caption.text)
    return match["number"] if match else None


def _lines(text: str, start: int, end: int) -> list[Piece]:
    """Return the lines between two places that are not blank."""
    lines = []
    for written in text[start:end].split("\n"):
        if written.strip():
            lines.append(Piece(written, (start, start + len(written))))
        start += len(written) + 1
    return lines
