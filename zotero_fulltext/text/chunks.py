"""Divide Markdown into passages that follow its sections and paragraphs and do not overlap."""

import re
from collections.abc import Iterator

from citeproof_shared.struck import struck_spans

AIM = 3000
"""The length in characters that a chunk should have."""
LIMIT = 6000
"""No chunk is this long."""
Span = tuple[int, int]

HEADING = re.compile(r"^(#{1,6}) (.+)", re.MULTILINE)
TABLE_HEAD = re.compile(r"(\|.*\|)\n\|(?:---\|)+\n")

_MAX_PIECE_CHARS = LIMIT - 1000  # This leaves room for the headings before a piece.
_MIN_PIECE_CHARS = AIM // 3
# A heading opens a new chunk unless the last is shorter than this.
_MIN_CHARS_BEFORE_SECTION = 200
_MIN_CHARS_BEFORE_SUBSECTION = AIM // 2

_BLOCK = re.compile(r"\S[^\n]*(?:\n[^\n]+)*")
_BETWEEN_TABLE_ROWS = re.compile(r"(?<!---\|)\n(?!\|---)")
_BETWEEN_SENTENCES = re.compile(
    r"""
    (?: (?<=[.?!]) (?<!\bal\.) (?<!\bvs\.) (?<!Fig\.) (?<!\b[A-Z]\.)    # a full stop, but not that of `et al.`
      | (?<=</sup>)                                                     # or the citation after one
    ) [ ] (?=[A-Z\[])
    | (?<=[。！？])
    """,
    re.VERBOSE,
)
_BETWEEN_CLAUSES = re.compile(r"(?<=[;,]) (?!\d)")
_BETWEEN_WORDS = re.compile(r"(?<![\d<>≤≥−-]) ")  # Not after a number or a sign, as in `< 5 mg`.
_BREAKS_BY_PREFERENCE = (_BETWEEN_TABLE_ROWS, _BETWEEN_SENTENCES, _BETWEEN_CLAUSES, _BETWEEN_WORDS, re.compile(r"\s"))


def chunk_spans(markdown: str) -> list[Span]:
    """Return the start and end of each chunk. A text always has a chunk 0, if only an empty one."""
    chunks: list[Span] = []
    ends_in_heading = False
    for start, end in _pieces(markdown):
        heading = HEADING.match(markdown, start, end)
        level = len(heading[1]) if heading else 0
        fits = bool(chunks) and _fits(chunks[-1], end, level, ends_in_heading)
        if fits:
            chunk_start, _ = chunks[-1]
            chunks[-1] = (chunk_start, end)
        else:
            chunks.append((start, end))
        # A title that has joined some front matter does not hold on to what follows it.
        is_title_after_text = level == 1 and fits and not ends_in_heading
        ends_in_heading = level > 0 and not is_title_after_text
    if not chunks:
        return [(0, 0)]
    return chunks


def _fits(chunk: Span, piece_end: int, heading_level: int, ends_in_heading: bool) -> bool:
    """Return whether the next piece joins the chunk. Its `heading_level` is 0 unless it is a heading."""
    start, end = chunk
    length = end - start
    joined_length = piece_end - start
    if ends_in_heading:
        return joined_length < LIMIT
    if heading_level > 2:
        return length < _MIN_CHARS_BEFORE_SUBSECTION
    if heading_level > 0:
        return length < _MIN_CHARS_BEFORE_SECTION
    comes_closer_to_aim = joined_length - AIM < AIM - length
    return comes_closer_to_aim and joined_length < LIMIT


def _pieces(markdown: str) -> Iterator[Span]:
    """Yield the paragraphs, headings and tables, and the parts of those that are too long for a chunk."""
    for block in _BLOCK.finditer(markdown):
        start, end = block.span()
        while end - start > _MAX_PIECE_CHARS:
            cut, resume = _best_break(markdown, start)
            yield start, cut
            start = resume
        yield start, end


def _best_break(markdown: str, start: int) -> Span:
    """Return the gap at which to end a piece: of the best kind that there is, the one nearest the aim."""
    ideal = start + AIM
    earliest = start + _MIN_PIECE_CHARS
    latest = start + _MAX_PIECE_CHARS - 1
    # Struck-out text would read as the paper's own in a chunk that has only one of its marks.
    struck: set[int] = set()
    for first, last in struck_spans(markdown[start : start + LIMIT]):
        struck.update(range(start + first + 1, start + last))
    for pattern in _BREAKS_BY_PREFERENCE:
        gaps = [match.span() for match in pattern.finditer(markdown, earliest, latest) if match.start() not in struck]
        if gaps:
            return min(gaps, key=lambda gap: abs(gap[0] - ideal))
    return ideal, ideal


def block_start(markdown: str, offset: int) -> int:
    """Return where the paragraph or table starts that holds `offset`."""
    blank_line = markdown.rfind("\n\n", 0, offset)
    return 0 if blank_line < 0 else blank_line + 2


def table_header(markdown: str, offset: int) -> str | None:
    """Return the header row of the table that began before `offset` and is still going on there."""
    start = block_start(markdown, offset)
    head = TABLE_HEAD.match(markdown, start)
    if head and start < offset:
        return head[1]
    return None
