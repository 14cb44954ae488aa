"""Bytes into text, a block at a time. The whole text of a large file would take up to four times its size."""

import codecs
import hashlib
import io
import re
import unicodedata
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from citeproof.importers.fields import MAX_RECORD_CHARACTERS, line_at, too_long, unreadable
from citeproof_shared.errors import UserError
from citeproof_shared.files import encoding_of

BLOCK_CHARACTERS = 1_000_000
_END_CHARACTERS = 50_000
_NOT_TEXT = {
    b"PK\x03\x04": "a workbook or a ZIP archive, and no text",
    b"\xd0\xcf\x11\xe0": "an old Excel workbook (.xls), a workbook with a password, or a Word file. "
    "Save it as an Excel workbook (.xlsx) without a password, or as CSV UTF-8",
    b"%PDF-": "a PDF. Export the search's results as RIS or CSV",
    b"\x1f\x8b": "compressed. Unpack it",
}
_UNWANTED = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LINE = re.compile(r".*\n|.+")
_LINE_START = re.compile("^", re.MULTILINE)


@dataclass(frozen=True)
class Encoded:
    """A text that is decoded anew each time that it is read."""

    data: bytes
    encoding: str
    is_guessed: bool
    """Whether the encoding was not given, and is one that the bytes cannot prove."""


Text = Encoded | str
"""A file's text. A string is tidied already."""


class Piece(NamedTuple):
    """A stretch of a text, with the line on which it starts."""

    line: int
    text: str

    def line_at(self, offset: int) -> int:
        """Return the line of the whole text on which this offset in the piece lies."""
        return self.line + line_at(self.text, offset) - 1


def encoded(data: bytes, encoding: str | None = None) -> Encoded:
    """Return the text of a file in this encoding, or else in the likeliest. Refuse a file that is no text."""
    for signature, description in _NOT_TEXT.items():
        if data.startswith(signature):
            raise UserError("invalid_export", f"It is {description}.")
    if encoding:
        return Encoded(data, encoding, is_guessed=False)
    detected = encoding_of(data)
    return Encoded(data, detected, is_guessed=not detected.lower().startswith("utf"))


def check_encoding(encoding: str) -> None:
    """Refuse a name that is no encoding of text."""
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        message = "The encoding is not known. Give a name such as utf-8, windows-1251, gbk or shift_jis."
        raise UserError("invalid_input", message) from None


def decoded(data: bytes) -> tuple[str, bool]:
    """Return the whole text, and whether its encoding had to be guessed."""
    text = encoded(data)
    return "".join(_decoded_blocks(text)), text.is_guessed


def tidied(text: str) -> str:
    """Return the text with one kind of line end, and without byte-order marks or control characters."""
    text = text.replace("\ufeff", "").replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", _UNWANTED.sub(" ", text))


def blocks(text: Text) -> Iterator[str]:
    """Return the tidied text in blocks, which may end anywhere."""
    if isinstance(text, str):
        return (text[start : start + BLOCK_CHARACTERS] for start in range(0, len(text), BLOCK_CHARACTERS))
    return map(tidied, _decoded_blocks(text))


def _decoded_blocks(text: Encoded) -> Iterator[str]:
    stream = io.TextIOWrapper(io.BytesIO(text.data), text.encoding, newline="\n")
    try:
        while block := stream.read(BLOCK_CHARACTERS):
            # A line end of two characters, or a letter and its accent, must reach `tidied` together.
            yield block + stream.readline(BLOCK_CHARACTERS)
    except UnicodeError:
        raise unreadable(
            _first_undecodable_line(text),
            f"the bytes are not {text.encoding}, or the file is cut short",
            "Give the right encoding, or export it again. Files in different encodings must not be joined",
        ) from None


def _first_undecodable_line(text: Encoded) -> int:
    decoder = codecs.getincrementaldecoder(text.encoding)()
    line = 1
    with suppress(UnicodeError):
        for raw_line in io.BytesIO(text.data):
            line += decoder.decode(raw_line).count("\n")
    return line


def pieces(text: Text, record_start: re.Pattern[str]) -> Iterator[Piece]:
    """Yield the text in pieces of about a block, cut only where a record starts."""
    line = 1
    held = ""
    for block in blocks(text):
        # Searching the end first spares a search of the whole block, unless a record is very long.
        late_start = record_start.search(held, max(1, len(held) - _END_CHARACTERS)) or record_start.search(held, 1)
        if late_start:
            cut = late_start.start()
            yield Piece(line, held[:cut])
            line += held.count("\n", 0, cut)
            held = held[cut:]
        if len(held) > MAX_RECORD_CHARACTERS:
            raise too_long(line)
        held += block
    yield Piece(line, held)


def lines(text: Text) -> Iterator[str]:
    """Yield the lines, with their line ends."""
    for piece in pieces(text, _LINE_START):
        yield from _LINE.findall(piece.text)


def opening(text: Text, characters: int) -> str:
    """Return so many characters from the text's start, and at most a block."""
    return next(blocks(text), "")[:characters]


def ends_with_line_end(text: Text) -> bool:
    """Return whether the text's last line is ended."""
    if isinstance(text, str):
        return text.endswith("\n")
    last_block = deque(_decoded_blocks(text), maxlen=1)
    return tidied("".join(last_block)).endswith("\n")


def sha256_stripped(text: Text) -> str:
    """Return the SHA-256 of the text as UTF-8, without the white space at its ends."""
    digest = hashlib.sha256()
    up_to_last_word = None
    for block in blocks(text):
        part = block if up_to_last_word else block.lstrip()
        if words := part.rstrip():
            digest.update(words.encode())
            up_to_last_word = digest.copy()
        digest.update(part[len(words) :].encode())
    return (up_to_last_word or digest).hexdigest()
