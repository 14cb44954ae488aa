"""Give a reply that is too long for the client in parts, each of which says how to get the next."""

import json
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from mcp_types import CallToolResult, TextContent

from citeproof_shared.json_parts import Content, Part, divide, size
from citeproof_shared.reply_limit import LIMIT_VARIABLE, USUAL_LIMIT

_WAYS_ON = ("next_offset", "next_chunk_index")
"""A tool's own ways to go on. They lead past the whole reply, so an earlier part must not show them too soon."""
_FRAME_FIELDS = ("ok", "truncated", *_WAYS_ON)
_SHORT_VALUE = 100
"""Counts, verdicts and ids are no larger than this. They come first, since they tell what a call did."""
_LONGEST_LIST_OF_FIELDS = 80
_MOST_PARTS = 999_999


def content_of(reply: CallToolResult) -> Content:
    """Return what a reply says, without its pictures. A failure in plain words becomes the field `error`."""
    if reply.structured_content is not None:
        return dict(reply.structured_content)
    text = _text_of(reply)
    try:
        return dict(json.loads(text))
    except ValueError:
        return {"error": text}


def with_content(reply: CallToolResult, content: Content) -> CallToolResult:
    """Return a reply of the same kind and with the same pictures, that says something else."""
    pictures = [block for block in reply.content if not isinstance(block, TextContent)]
    text = TextContent(type="text", text=json.dumps(content, ensure_ascii=False))
    structured = None if reply.structured_content is None else content
    return CallToolResult(content=[*pictures, text], structured_content=structured, is_error=reply.is_error)


def json_reply(content: Content) -> CallToolResult:
    """Return a reply that gives its content both as text and as structured content."""
    return with_content(CallToolResult(content=[], structured_content={}), content)


def with_length_note(reply: CallToolResult) -> CallToolResult:
    """Begin a long reply with its length. A client that cuts out the middle leaves the start, and need not say so."""
    if len(_text_of(reply)) <= USUAL_LIMIT:
        return reply
    content = content_of(reply)
    stated = 0
    while True:
        note = (
            f"This reply has {stated} characters. If you see fewer, your client has cut it, whatever truncated says. "
            f"Then ask for less, or have the user set {LIMIT_VARIABLE}={USUAL_LIMIT} for this server."
        )
        noted = with_content(reply, {"length_note": note, **content})
        length = len(_text_of(noted))
        if length == stated:
            return noted
        stated = length


def _text_of(reply: CallToolResult) -> str:
    return "".join(block.text for block in reply.content if isinstance(block, TextContent))


def cursor_of(reply_id: str, number: int) -> str:
    """Return the cursor of a reply's part. Parts are counted from 1."""
    return f"{reply_id}-{number}"


@dataclass(frozen=True)
class Framing:
    """Makes the parts of one reply."""

    limit: int
    next_tool: str
    reply_id: str

    def room(self, content: Content) -> int:
        """Return how large the fields of a part can be, beside what every part of this content says."""
        longest_note = self._note("x" * _LONGEST_LIST_OF_FIELDS)
        frame = self._frame(content, Part({}, []), _MOST_PARTS, _MOST_PARTS, longest_note)
        return self.limit - size(frame | _ways_on(content)) - len("null") * len(_WAYS_ON)

    def replies(self, reply: CallToolResult, pieces: Sequence[Content], rows: Sequence[str]) -> list[CallToolResult]:
        """Return the parts of a reply. The first has its pictures, and says whether the call has failed.

        `pieces` is its content, whole or as the tool has divided it. `rows` names the fields that `next_offset` counts.
        """
        first, *others = self._parts(pieces, rows)
        return [with_content(reply, first), *map(json_reply, others)]

    def _parts(self, pieces: Sequence[Content], rows: Sequence[str]) -> list[Content]:
        whole = pieces[-1]
        room = self.room(whole)
        parts = [part for piece in pieces for part in divide(_in_order(piece, rows), room)]
        last_seen = {name: number for number, part in enumerate(parts, 1) for name in part.fields}
        framed = []
        for number, part in enumerate(parts, 1):
            to_come = ", ".join(name for name, last in reversed(last_seen.items()) if last > number)
            note = self._note(textwrap.shorten(to_come, _LONGEST_LIST_OF_FIELDS)) if to_come else None
            frame = self._frame(whole, part, number, len(parts), note)
            has_all_rows = bool(rows) and all(_has_begun(part, whole, name) for name in rows)
            if number == len(parts) or (number == 1 and has_all_rows):
                frame |= _ways_on(whole)
            framed.append(frame | part.fields)
        return framed

    def _frame(self, whole: Content, part: Part, number: int, total: int, note: str | None) -> Content:
        """Return the fields with which a part begins. The last part has no note."""
        frame = {"ok": whole["ok"]} if "ok" in whole else {}
        frame["reply_part"] = {"number": number, "of": total, "continues": part.continues, "note": note}
        frame["truncated"] = bool(note) or whole.get("truncated", False)
        frame["next_cursor"] = cursor_of(self.reply_id, number + 1) if note else None
        return frame | dict.fromkeys(_ways_on(whole))

    def _note(self, to_come: str) -> str:
        return f"Call {self.next_tool} with next_cursor for the rest; do not repeat this call. To come: {to_come}"


def _ways_on(content: Content) -> Content:
    return {name: content[name] for name in _WAYS_ON if name in content}


def _in_order(content: Content, rows: Sequence[str]) -> Content:
    """Return the fields to divide: the short ones, then the rows, then the others from the smallest up."""

    def rank(name: str) -> tuple[int, int]:
        needed = size(content[name])
        if needed <= _SHORT_VALUE:
            return 0, 0
        return (1 if name in rows else 2), needed

    return {name: content[name] for name in sorted(content, key=rank) if name not in _FRAME_FIELDS}


def _has_begun(part: Part, whole: Content, name: str) -> bool:
    """Return whether every row of a field stands in a part, if only with its start."""
    return name in part.fields and len(part.fields[name]) == len(whole[name])
