"""The one tokenizer, for the index, queries and snippets alike.

A *stream* is a text's tokens with spaces between them, which SQLite's `ascii` tokenizer then only has to split.
"""

import codecs
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable
from functools import cache, lru_cache

from citeproof_shared.folding import UNSPACED, fold, is_word_character
from zotero_fulltext.text.store import IMAGE_LINK, MODEL_MARK

VERSION = f"4/unicode-{unicodedata.unidata_version}"

UNSPACED_CHARACTER = re.compile(f"[{UNSPACED}가-힣]")
"""Korean has spaces, but none between a word and its particles."""
_SPECIAL = re.compile(r"[<\x80-\U0010ffff](?:(?<=<)/?su[bp]>)?")
_BARE_POINT, _ZERO_POINT = re.compile(r"\.(?=[0-9])(?<![^\s<>=≤≥(\[−–±,-]\.)"), "\ufdd0"
_TAG = re.compile("</?su[bp]>")
_DECIMAL_POINT = re.compile(rb"\.(?<=[0-9]\.)(?=[0-9])")
_ASCII = bytes(b if b >= 128 or b == ord(".") else ord(chr(b).lower()) if chr(b).isalnum() else 32 for b in range(256))


def stream(text: str) -> str:
    text = _TAG.sub(lambda tag: _folded(tag[0]), _prepared(text))
    # The encoder passes over ASCII several times faster than a regular expression does.
    plain = text.encode("ascii", __name__).translate(_ASCII)
    return _DECIMAL_POINT.sub(b"_", plain).replace(b".", b" ").decode("utf-8")


def _encode_folded(error: UnicodeError) -> tuple[bytes, int]:
    assert isinstance(error, UnicodeEncodeError)
    return _folded_run(error.object[error.start : error.end]), error.end


@lru_cache(maxsize=4096)
def _folded_run(run: str) -> bytes:
    return "".join(map(_folded, run)).encode("utf-8")


codecs.register_error(__name__, _encode_folded)


def source_offsets(text: str) -> Callable[[int], int]:
    """A function from an offset in `stream(text)` to the offset in `text`."""
    starts, spans = [0], [(0, 0, 0)]
    shift = 0
    for match in _SPECIAL.finditer(_prepared(text)):
        length = len(_folded(match[0]))
        starts.append(match.start() + shift)
        spans.append((match.start(), match.end(), length))
        shift += length - len(match[0])

    def source_offset(offset: int) -> int:
        i = bisect_right(starts, offset) - 1
        start, end, length = spans[i]
        past = offset - starts[i] - length
        return start if past < 0 else end + past

    return source_offset


def _prepared(text: str) -> str:
    """Of the same length, without crops' links or models' marks, and with a mark where `.05` lacks its zero."""
    if "](../" in text:
        text = IMAGE_LINK.sub(lambda link: " " * len(link[0]), text)
    if "<!--" in text:
        text = MODEL_MARK.sub(lambda mark: " " * len(mark[0]), text)
    return _BARE_POINT.sub(_ZERO_POINT, text)


@cache
def _folded(special: str) -> str:
    if special in ("<sub>", "</sub>"):
        return ""  # CO<sub>2</sub> is one word; a raised citation mark is not part of one.
    if special == _ZERO_POINT:
        return "0."
    if special in ("·", "∙"):
        return "."
    if special.startswith("<") or unicodedata.decomposition(special).startswith("<super>"):
        return " " if special.startswith("<") or not special.isdigit() else f" {fold(special)} "
    if unicodedata.category(special) == "Cf":
        return ""
    if not is_word_character(special):
        return " "
    folded = "".join(c if is_word_character(c) else " " for c in fold(special))
    return f" {folded} " if UNSPACED_CHARACTER.match(special) or "⁄" in fold(special) else folded
