"""Part a table from what stands beside it, so that no value gets the label of another table's row."""

from collections import defaultdict
from itertools import chain, groupby, pairwise, takewhile

from zotero_fulltext.extract.artwork import Artwork, Rectangle
from zotero_fulltext.extract.lines import Line
from zotero_fulltext.extract.tables.captioning import Captions
from zotero_fulltext.extract.tables.cells import is_value, left_of, right_of
from zotero_fulltext.extract.tables.ruling import level_rules_near

_MAX_FRAMES = 8
_FRAMED_SHARE = 0.35
_ONE_GO_SHARE = 0.9
_FLUSH_EMS = 1
_MIN_CROSSINGS = 3
_MIN_LABELS = 5


def split_under_captions(area: list[Line], captions: Captions) -> list[list[Line]]:
    """Return the two tables under two captions that stand side by side, if each row is drawn across both."""
    above = captions.over(area) if captions.table_count > 1 else []
    if len(above) != 2:
        return []
    left, right = sorted(above, key=left_of)
    are_set_alike = left[0].font == right[0].font and left[0].size == right[0].size
    are_level = left[0].beside(right[0]) or left[-1].beside(right[-1])
    if not are_set_alike or not are_level or right_of(left) > left_of(right):
        return []
    starts = _column_starts(area)[1:]
    if not starts:
        return []
    border = min(starts, key=lambda x: abs(x - left_of(right)))
    if abs(border - left_of(right)) > _FLUSH_EMS * right[0].size:
        # The captions are centred.
        middle = (left_of(left) + right_of(left) + left_of(right) + right_of(right)) / 4
        border = min((x for x in starts if x >= middle), default=border)
    crossings = sum((before.x0 < border) != (line.x0 < border) for before, line in pairwise(area))
    if crossings < _MIN_CROSSINGS:
        return []
    return [[line for line in area if line.x0 < border], [line for line in area if line.x0 >= border]]


def _column_starts(area: list[Line]) -> list[float]:
    """Return the left edges that have a clear gutter before them, from the top of the area to its foot."""
    starts: list[float] = []
    reached = 0.0
    for line in sorted(area, key=lambda line: line.x0):
        if not starts or line.x0 > reached:
            starts.append(line.x0)
            reached = line.x1
        reached = max(reached, line.x1)
    return starts


def split_at_labels(area: list[Line]) -> list[list[Line]]:
    """Return the panels of an area that is drawn as a column of labels, their values, and then the next labels."""
    panels: list[list[Line]] = []
    for are_values, group in groupby(area, key=is_value):
        run = list(group)
        if not panels or (not are_values and len(run) >= _MIN_LABELS):
            panels.append([])
        panels[-1] += run
    return [_without_axis(panel) for panel in panels] if len(panels) > 1 else []


def _without_axis(panel: list[Line]) -> list[Line]:
    """Return the panel up to the first value that is drawn below its labels, where a plot's axis begins."""
    labels = list(takewhile(lambda line: not is_value(line), panel))
    if not labels:
        return panel
    foot = max(line.y for line in labels) + labels[0].size
    return list(takewhile(lambda line: line.y < foot, panel))


def split_at_rules(area: list[Line], artwork: Artwork) -> list[list[Line]]:
    """Split off what is drawn before or after a table and beside its rules: another table, or notes in the margin."""
    frame = _frame(area, artwork)
    if not frame:
        return [area]
    runs = [list(run) for _, run in groupby(area, key=lambda line: line.x1 > frame.x0 and line.x0 < frame.x1)]
    framed = [sum(_is_in(frame, line) for line in run) for run in runs]
    main = framed.index(max(framed))
    if framed[main] < _ONE_GO_SHARE * sum(framed):
        return [area]
    parts = [list(chain(*runs[:main])), runs[main], list(chain(*runs[main + 1 :]))]
    return [part for part in parts if part]


def _frame(area: list[Line], artwork: Artwork) -> Rectangle | None:
    """Return the widest space between level rules of one length that holds much of the area."""
    heights_by_ends: dict[tuple[int, int], list[float]] = defaultdict(list)
    for rule in level_rules_near(area, artwork):
        heights_by_ends[round(rule.x0), round(rule.x1)].append(rule.y0)
    frames = [Rectangle(left, heights[0], right, heights[-1]) for (left, right), heights in heights_by_ends.items()]
    frames.sort(key=lambda frame: frame.x0 - frame.x1)
    for frame in frames[:_MAX_FRAMES]:
        if sum(_is_in(frame, line) for line in area) > _FRAMED_SHARE * len(area):
            return frame
    return None


def _is_in(frame: Rectangle, line: Line) -> bool:
    return line.x1 > frame.x0 and line.x0 < frame.x1 and frame.y0 < line.y < frame.y1
