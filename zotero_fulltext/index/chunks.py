"""Divide Markdown into passages that follow its sections and paragraphs and do not overlap."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property

AIM, LIMIT = 3000, 6000
Span = tuple[int, int]

_BLOCK = re.compile(r"\S[^\n]*(?:\n[^\n]+)*")
_HEADING = re.compile(r"^(#{1,6}) (.+)", re.MULTILINE)
_TABLE_HEAD = re.compile(r"(\|.*\|)\n\|(?:---\|)+\n")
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
_REFERENCES = re.compile(
    r"[\W\d]*(?:references?\b|refer[eê]ncias|références|bibliogra|literatur[ea] cit|works cited|literatur\b|参考文献)"
    r"(?:\w*| cited| list| and notes| bibliográficas)\W*",
    re.IGNORECASE,
)
_BACK_MATTER = re.compile(r"\W*(?:acknowledg|append|supp(?:orting|lement)|funding|author|conflict|competing)", re.I)
# A reference opens with an author, `Smith JA,` or `Smith, J.` or `J. A. Smith`, and has a year.
_REFERENCE = re.compile(
    r"^(?:\[\d{1,3}\] ?|\(?\d{1,3}[.)]? ?|<sup>\d{1,3}</sup> ?)?(?:\(?a\) )?"
    r"(?:(?:[^\W\d][\w'’-]+ ){0,2}[^\W\da-z][\w'’-]+(?:, [A-Z]\.| [A-Z]{1,3}[,.])|(?:[A-Z]\.[ -]?){1,3} ?[^\W\da-z]\w)"
    r".*\b(?:19|20)\d\d[a-z]?\b.*",
    re.MULTILINE,
)
_LIST_ENTRIES, _LIST_GAP = 5, 600


def chunk_spans(markdown: str) -> list[Span]:
    """A text always has a chunk 0, if only an empty one."""
    chunks: list[Span] = []
    only_headings = False
    for start, end in _pieces(markdown):
        heading = _HEADING.match(markdown, start, end)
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
    head = _TABLE_HEAD.match(markdown, start)
    return head[1] if head and start < offset else None


class Outline:
    """The sections of a paper. The title, the only heading of level 1, is not one."""

    def __init__(self, markdown: str) -> None:
        self._markdown = markdown
        self._starts = [0]
        self._paths: list[list[str]] = [[]]
        open_headings: list[tuple[int, str]] = []
        for match in _HEADING.finditer(markdown):
            level = len(match[1])
            open_headings = [(above, name) for above, name in open_headings if 1 < above < level]
            open_headings.append((level, match[2]))
            self._starts.append(match.start())
            self._paths.append([name for depth, name in open_headings if depth > 1])

    def section_at(self, offset: int) -> str:
        """Such as `Methods > Statistical analysis`; empty before the first section."""
        return " > ".join(self._path(offset))

    def section_of(self, start: int, end: int) -> str:
        """The section that holds most of a passage."""
        borders = [start, *(s for s in self._starts if start < s < end), end]
        longest = max(range(len(borders) - 1), key=lambda i: borders[i + 1] - borders[i])
        return self.section_at(borders[longest])

    def in_references(self, offset: int) -> bool:
        path = self._path(offset)
        if any(map(_REFERENCES.fullmatch, path)):
            return not _BACK_MATTER.match(path[-1])
        return any(start <= offset < end for start, end in self._unheaded_lists)

    @cached_property
    def _unheaded_lists(self) -> list[Span]:
        """Runs of references that follow each other closely. Some journals print no heading over them."""
        if any(_REFERENCES.fullmatch(path[-1]) for path in self._paths if path):
            return []
        runs: list[list[Span]] = []
        for entry in _REFERENCE.finditer(self._markdown):
            if runs and entry.start() - runs[-1][-1][1] < _LIST_GAP:
                runs[-1].append(entry.span())
            else:
                runs.append([entry.span()])
        return [(run[0][0], run[-1][1]) for run in runs if len(run) >= _LIST_ENTRIES]

    def _path(self, offset: int) -> list[str]:
        return self._paths[bisect_right(self._starts, offset) - 1]
