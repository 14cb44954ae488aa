"""Learn how a paper's running text is set. Headings, captions and notes are known by how they differ from it."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise

from zotero_fulltext.extract.lines import Line, Page

SAME_SIZE_POINTS = 0.35

_DEFAULT_SIZE = 10.0
_DEFAULT_LEADING = 1.2
_MIN_LEADING = 0.8
_MAX_LEADING = 3
_MIN_SAMPLE_LINES = 40
_NARROW_LINE_SHARE = 0.2
_PROSE_LINE_CHARS = 30


@dataclass(frozen=True)
class Body:
    """How the running text is set."""

    size: float
    font: str
    leading: float
    """The distance between baselines, as a multiple of the size."""
    width: float
    """The width of a typical line."""

    @classmethod
    def of(cls, pages: list[Page]) -> "Body":
        """Measure the running text of these pages."""
        lines = [line for page in pages for line in page.lines]
        page_width = max((min(page.width, page.height) for page in pages), default=0)
        size, font = _commonest_size_and_font(lines, page_width)
        of_that_size = [line for line in lines if line.size == size]
        widths = sorted([line.width for line in of_that_size if len(line.text) > _PROSE_LINE_CHARS])
        median_width = widths[len(widths) // 2] if widths else 0.0
        return cls(size, font, _commonest_leading(of_that_size, size), median_width)

    def sets(self, line: Line) -> bool:
        """Return whether the line has the size of the running text."""
        return abs(line.size - self.size) < SAME_SIZE_POINTS


def _commonest_size_and_font(lines: list[Line], page_width: float) -> tuple[float, str]:
    # The reference list and the tables, often smaller, can be longer than the paper.
    first_half = lines[: max(len(lines) // 2, _MIN_SAMPLE_LINES)]
    narrow = _NARROW_LINE_SHARE * page_width
    sample = [line for line in first_half if line.width > narrow and not line.turn]
    if not sample:
        sample = first_half
    characters: dict[tuple[float, str], int] = defaultdict(int)
    for line in sample:
        characters[line.size, line.font] += len(line.text)
    if not characters:
        return _DEFAULT_SIZE, ""
    size, font = max(characters, key=characters.__getitem__)
    return size or _DEFAULT_SIZE, font


def _commonest_leading(lines: list[Line], size: float) -> float:
    steps = Counter([below.y - above.y for above, below in pairwise(lines)])
    leadings: Counter[float] = Counter()
    for step, count in steps.items():
        if _MIN_LEADING < step / size < _MAX_LEADING:
            leadings[round(step / size, 1)] += count
    if not leadings:
        return _DEFAULT_LEADING
    leading, _ = leadings.most_common(1)[0]
    return leading
