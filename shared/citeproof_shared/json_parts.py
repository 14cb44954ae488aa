"""Divide a JSON object into parts of a given size, from which it can be put together exactly.

From part to part an object gains fields and a list gains items. An item or a text is cut only if it is too large for a
part, and the next part then says which it continues.
"""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

Content = dict[str, Any]
Path = list[str | int]

AS_TEXT = "reply_as_json"
"""The one field of an object that cannot be divided in any other way, such as one with a very long key."""

_BRACKETS = len("{}")
_SEPARATOR = len(", ")
_GAPS = ("\n", ". ", " ")
"""Where a text is best cut, the best first."""


class Part(NamedTuple):
    """Some of an object."""

    fields: Content
    continues: Path
    """The way to the value with which the part before ended, such as `["records", 0, "abstract"]`, or empty."""


class _Cut(NamedTuple):
    """The start of a value and its rest, each None if there is none, and the way to the place of the cut."""

    head: Any
    rest: Any
    path: Path


def size(value: object) -> int:
    """Return the length of a value as JSON, in the longest form that a client shows: with escapes such as `\\u00e9`."""
    return len(json.dumps(value))


def divide(content: Content, room: int) -> list[Part]:
    """Return the parts of an object, in the order of its fields. No part's fields and path are larger than `room`."""
    parts = []
    rest: Content | None = content
    continues: Path = []
    while rest:
        left = room - size(continues)
        cut = _cut_object(rest, left, keep_whole=left)
        if cut.head is None:
            cut = _cut_object(rest, left, keep_whole=0)
        if cut.head is None:
            return divide({AS_TEXT: json.dumps(content, ensure_ascii=False)}, room)
        parts.append(Part(cut.head, continues))
        rest = cut.rest
        continues = cut.path
    return parts


def _cut(value: object, room: int, keep_whole: int) -> _Cut:
    """Cut a value that is larger than `room`. Only a list is cut if it is no larger than `keep_whole`."""
    if isinstance(value, list):
        return _cut_list(value, room, keep_whole)
    if isinstance(value, dict) and size(value) > keep_whole:
        return _cut_object(value, room, keep_whole)
    if isinstance(value, str) and size(value) > keep_whole:
        head = start_of_text(value, room)
        return _Cut(head or None, value[len(head) :], [])
    return _Cut(None, value, [])


def _cut_object(fields: Content, room: int, keep_whole: int) -> _Cut:
    head: Content = {}
    rest = dict(fields)
    room -= _BRACKETS
    for name, value in fields.items():
        room -= size(name) + len(": ") + _SEPARATOR
        needed = size(value)
        if needed > room:
            cut = _cut(value, room, keep_whole)
            if cut.head is None:
                return _Cut(head or None, rest, [])
            return _Cut(head | {name: cut.head}, rest | {name: cut.rest}, [name, *cut.path])
        head[name] = rest.pop(name)
        room -= needed
    return _Cut(head, None, [])


def _cut_list(items: Sequence[object], room: int, keep_whole: int) -> _Cut:
    room -= _BRACKETS
    count = 0
    for item in items:
        room -= size(item) + _SEPARATOR
        if room < 0:
            break
        count += 1
    if count:
        return _Cut(items[:count], items[count:], [])
    if not items:
        return _Cut(None, items, [])
    cut = _cut(items[0], room + size(items[0]), keep_whole)
    if cut.head is None:
        return _Cut(None, items, [])
    return _Cut([cut.head], [cut.rest, *items[1:]], [0, *cut.path])


def start_of_text(text: str, room: int) -> str:
    """Return as much of a text as fits. It ends with a line or a word, since half a number reads as another number."""
    end = max(room, 0)
    while end and (needed := size(text[:end])) > room:
        end = min(end - 1, end * room // needed)
    if end >= len(text):
        return text
    for gap in _GAPS:
        position = text.rfind(gap, end // 2, end)
        if position >= 0:
            return text[: position + len(gap)]
    return text[:end]
