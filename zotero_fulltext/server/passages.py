"""Divide a passage that is too long for one reply, so that each piece has its own locator, page and warnings."""

from pathlib import Path

from citeproof_shared.json_parts import Content, size, start_of_text
from citeproof_shared.locator import SourceLocator
from zotero_fulltext.api.replies import Chunk
from zotero_fulltext.index.generation import open_document

_LEAST_ROOM_FOR_TEXT = 300
"""Where a passage's other fields leave less than this, they follow in further parts."""
_ROOM_FOR_PLACE = 150
"""A piece's section, table header and offsets can be longer than those of the whole."""


def shorter_passages(root: Path, passage: Content, room: int) -> list[Content]:
    """Return the passage as consecutive ones. It is refused if the paper's text has changed since it was read."""
    whole = SourceLocator(**passage["source_locator"])
    document = open_document(root, whole.attachment_key)
    document.check(None, None, whole.content_sha256)
    start = passage["start_char"]
    room_for_text = max(room - size(passage | {"text": ""}) - _ROOM_FOR_PLACE, _LEAST_ROOM_FOR_TEXT)
    if size(passage["text"]) <= room_for_text:
        return [passage]

    pieces = []
    while start < passage["end_char"]:
        end = start + len(start_of_text(document.text[start : passage["end_char"]], room_for_text))
        locator = whole.model_copy(update={"char_start": start, "char_end": end, "truncated": True})
        pieces.append(Chunk.at(document, locator).model_dump(mode="json"))
        start = end
    return pieces
