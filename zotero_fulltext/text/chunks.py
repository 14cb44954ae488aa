"""Divide Markdown into passages that follow its sections and paragraphs and do not overlap."""

import re
from collections.abc import Iterator

AIM, LIMIT = 3000, 6000
Span = tuple[int, int]

_BLOCK = re.compile(r"\S[^\n]*(?:\n[^\n]+)*")
HEADING = re.compile(r"^(#{1,6}) (.+)", re.MULTILINE)
TABLE_HEAD = re.compile(r"(\|.*\|)\n\|(?:---\|)+\n")
# In order of preference: a table row, a sentence, a clause, a word.
_BREAKS = [
    re.compile(pattern)
    for pattern in (
        r"(?<!---\|)\n(?!\|---)",
        r"(?:(?<=[.?!])(?<!\bal\.)(?<!\bvs\.)(?<!Fig\.)(?<!\b[A-Z]\.)|(?<=</sup>)) (?=[A-Z\[])|(?<=[。！？])",
        r"(?<=[;,]) (?!\d)",
        r"(?<![\d<>≤≥−-]) ",
        r"\s",
    )
]


def chunk_spans(markdown: str) -> list[Span]:
    """A text always has a chunk 0, if only an empty one."""
    chunks: list[Span] = []
    only_headings = False
    for start, end in _pieces(markdown):
        heading = HEADING.match(markdown, start, end)
        if not chunks:
            fits = False
        else:
            length, joined = chunks[-1][1] - chunks[-1][0], end - chunks[-1][0]
            if only_headings:
                fits = joined < LIMIT
            elif heading:
                fits = length < (200 if len(heading[1]) <= 2 else AIM // 2)
            else:
                fits = joined - AIM < AIM - length and joined < LIMIT
        if fits:
            chunks[-1] = (chunks[-1][0], end)
        else:
            chunks.append((start, end))
        only_headings = heading is not None and (only_headings or not fits or len(heading[1]) > 1)
    return chunks or [(0, 0)]


def _pieces(markdown: str) -> Iterator[Span]:
    for block in _BLOCK.finditer(markdown):
        start, end = block.span()
        while end - start > LIMIT - 1000:
            cut, resume = _break_near(markdown, start)
            yield start, cut
            start = resume
        yield start, end


def _break_near(markdown: str, start: int) -> Span:
    for pattern in _BREAKS:
        if found := [match.span() for match in pattern.finditer(markdown, start + AIM // 3, start + LIMIT - 1001)]:
            return min(found, key=lambda span: abs(span[0] - start - AIM))
    return start + AIM, start + AIM


def table_header(markdown: str, offset: int) -> str | None:
    """The header row of the table that began before `offset` and is still going on there."""
    before = markdown.rfind("\n\n", 0, offset)
    start = before + 2 if before >= 0 else 0
    head = TABLE_HEAD.match(markdown, start)
    return head[1] if head and start < offset else None
