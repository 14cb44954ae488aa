"""Put the values of a filled form by their labels. They are drawn after the blank form, as fields or flattened.

An em is the font's size.
"""

import re
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from zotero_fulltext.extract.body import Body
from zotero_fulltext.extract.lines import Line
from zotero_fulltext.extract.positions import Piece, is_running, is_wide

_BLANK = re.compile(r"_{3,}|\.{4,}|…{2,}")
_PROMPT_ENDINGS = (":", "?", "：", "？")
_MIN_SIZE_SHARE = 0.7
_SIDEBAR_SIZE_SHARE = 0.85
_LEVEL_EMS = 0.7
_NEXT_LINE_EMS = 1.6
_LABEL_ABOVE_EMS = 3
_ALIGNED_EMS = 1.5
_NAME_MAX_CHARS = 45
_MAX_LABEL_LINES = 4
_MAX_VALUE_LINES = 300
_MAX_WRAPPED_LINES = 30
_MAX_UNLABELLED_IN_A_ROW = 2
# A page with fewer is not surely a form, and so is not said to be in an unknown order.
_MIN_PROMPTS = 2


class Filled(NamedTuple):
    """The pieces of a form, with each value after its label."""

    pieces: list[Piece]
    is_sure: bool
    """Whether each value is known to stand where it is read."""


class _Field(NamedTuple):
    value: list[Line]
    label: Line | None
    """The label's last line."""


def with_values_placed(pieces: list[Piece], body: Body) -> Filled | None:
    """Return the page with its values after their labels, or None if it is no form that was filled in."""
    min_size = _MIN_SIZE_SHARE * body.size
    lines = [piece for piece in pieces if isinstance(piece, Line) and piece.size >= min_size and not piece.turn]
    fields = _fields(lines)
    if not fields:
        return None
    labels = [field.label for field in fields if field.label]
    prompts = sum(map(_is_prompt, labels))
    if 2 * len(labels) < len(fields):
        return None
    if prompts < _MIN_PROMPTS and not _are_aligned(labels) and not _is_lone_answer(fields):
        return None
    is_sure = prompts < _MIN_PROMPTS or all(map(_is_sure, fields))
    return Filled(_placed(pieces, fields, body), is_sure)


def _is_lone_answer(fields: list[_Field]) -> bool:
    if len(fields) != 1:
        return False
    value, label = fields[0]
    return label is not None and _is_prompt(label) and len(value) == 1 and not is_wide(value[0])


def _are_aligned(labels: list[Line]) -> bool:
    """Return whether several labels begin under each other, as those of a figure seldom do."""
    starts = {round(label.x0) for label in labels}
    return len(starts) < len({id(label) for label in labels})


def _placed(pieces: list[Piece], fields: list[_Field], body: Body) -> list[Piece]:
    values_by_label: dict[int, list[Line]] = defaultdict(list)
    for value, label in sorted(fields, key=lambda field: field.value[0].x0):
        if label:
            values_by_label[id(label)] += value
    moved = {id(line) for lines in values_by_label.values() for line in lines}
    result: list[Piece] = []
    for piece in pieces:
        if id(piece) not in moved:
            result.append(piece)
            # In a font of its own, a value would pass for a heading.
            values = values_by_label.get(id(piece), [])
            result += [replace(line, font=body.font, bold=False, italic=False, runs=()) for line in values]
    return result


def _fields(lines: list[Line]) -> list[_Field]:
    """Return the values from the first that has a label. The lines of a value follow each other."""
    start = _start_of_values(lines)
    printed = lines[:start]
    fields: list[_Field] = []
    for line in lines[start:]:
        label = _label(line, printed)
        is_wrapped = bool(fields) and _is_under(line, fields[-1].value[-1])
        if is_wrapped and (not label or label is fields[-1].label):
            fields[-1].value.append(line)
        else:
            fields.append(_Field([line], label))
    return fields


def _start_of_values(lines: list[Line]) -> int:
    """Return the index of the first value, going back from the last line that is drawn until labels give out."""
    start = len(lines)
    unlabelled = 0
    wrapped = 0
    labels = set()
    for i in range(len(lines) - 1, max(len(lines) - _MAX_VALUE_LINES, 0), -1):
        line = lines[i]
        if id(line) in labels or unlabelled > _MAX_UNLABELLED_IN_A_ROW:
            break
        if _is_under(line, lines[i - 1]):
            wrapped += 1
            if wrapped > _MAX_WRAPPED_LINES:
                break
            continue
        wrapped = 0
        label = _label(line, lines[:i])
        if not label:
            unlabelled += 1
        elif label is not lines[i - 1] or (start < len(lines) and label.beside(line)):
            labels.add(id(label))
            start = i
            unlabelled = 0
    return start


def _label(value: Line, printed: list[Line]) -> Line | None:
    """Return the last line of the label that stands to the left of a value, or else over it."""
    top = value.y - _LABEL_ABOVE_EMS * value.size
    level_top = value.y - _LEVEL_EMS * value.size
    level_bottom = value.y + _LEVEL_EMS * value.size
    near = [(i, line) for i, line in enumerate(printed) if top < line.y < level_bottom]
    to_left = [i for i, line in near if line.y > level_top and line.x0 < value.x0]
    above = [line for _, line in near if line.y <= level_top]
    return _label_to_left(value, printed, to_left) or _label_above(value, above)


def _label_to_left(value: Line, printed: list[Line], to_left: list[int]) -> Line | None:
    if not to_left:
        return None
    nearest = max(to_left, key=lambda i: printed[i].x0)
    last = _last_line(printed[nearest : nearest + _MAX_LABEL_LINES])
    is_named = _is_name(last) and last.x1 < value.x0
    if _may_label(printed[nearest], value) and (_is_prompt(last) or is_named):
        return last
    return None


def _label_above(value: Line, above: list[Line]) -> Line | None:
    aligned = [line for line in above if abs(line.x0 - value.x0) < _ALIGNED_EMS * value.size]
    if not aligned:
        return None
    label = max(aligned, key=lambda line: line.y)
    is_named = _is_name(label) and label.font != value.font and label.size <= value.size
    if _may_label(label, value) and (_is_prompt(label) or is_named):
        return label
    return None


def _may_label(label: Line, value: Line) -> bool:
    """Return whether the two lines are neither pieces of the same prose, nor a sidebar and the text beside it."""
    if label.text[0].islower() and not _BLANK.search(label.text):
        return False
    if is_wide(value) and label.size < _SIDEBAR_SIZE_SHARE * value.size:
        return False
    if _is_prompt(label):
        return label.font != value.font or not is_running(value)
    return not is_wide(value) and (label.font != value.font or not value.text[0].isalpha())


def _last_line(lines: list[Line]) -> Line:
    """Return the line on which the label that begins with the first of these ends."""
    last = lines[0]
    for line in lines[1:]:
        if _is_prompt(last) or not _is_under(line, last) or not line.text[0].islower():
            break
        last = line
    return last


def _is_under(line: Line, above: Line) -> bool:
    step = line.y - above.y
    return 0 < step < _NEXT_LINE_EMS * line.size and abs(line.x0 - above.x0) < _ALIGNED_EMS * line.size


def _is_prompt(line: Line) -> bool:
    return line.text.endswith(_PROMPT_ENDINGS) or bool(_BLANK.search(line.text))


def _is_name(line: Line) -> bool:
    """Return whether a line may name a field without a colon, as `Date of birth` does and no line of prose."""
    is_short = len(line.text) < _NAME_MAX_CHARS and not is_running(line)
    return is_short and line.text[0].isalpha() and not line.text.endswith(".")


def _is_sure(field: _Field) -> bool:
    """Return whether a value has a label, and no blank in the middle of that label to fill."""
    if not field.label:
        return False
    _, *after_blanks = _BLANK.split(field.label.text)
    return not any(map(str.isalpha, "".join(after_blanks)))
