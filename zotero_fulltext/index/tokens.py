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

VERSION = f"5/unicode-{unicodedata.unidata_version}"

UNSPACED_CHARACTER = re.compile(f"[{UNSPACED}가-힣]")
"""Korean has spaces, but none between a word and its particles."""
_SPECIAL = re.compile(r"[<\x80-\U0010ffff](?:(?<=<)/?su[bp]>)?")
"""What may change its length in the stream: a character beyond ASCII, or a tag for raised or lowered text."""
# The point of a number that lacks its zero, as in `P < .05`.
_BARE_POINT = re.compile(
    r"""
    \. (?=[0-9])
    (?<! [^\s<>=≤≥(\[−–±,-] \. )  # only at the start, or after a space, a sign, a bracket or a comma
    """,
    re.VERBOSE,
)
_BARE_FULL_WIDTH_POINT = re.compile("．(?<=[＜＞＝≤≥（－±]．)(?=[0-9０-９])")
_ZERO_POINT = "\ufdd0"
"""One character that stands for `0.`. Unicode keeps it free for such internal use."""
_TAG = re.compile("</?su[bp]>")
_DECIMAL_POINT = re.compile(rb"\.(?<=[0-9]\.)(?=[0-9])")


def _fold_byte(byte: int) -> int:
    """Put an ASCII letter in lower case, and turn any ASCII punctuation but the full stop into a space."""
    character = chr(byte)
    if not character.isascii() or character == ".":
        return byte
    return ord(character.lower() if character.isalnum() else " ")


_FOLDED_BYTES = bytes(map(_fold_byte, range(256)))


def stream(text: str) -> str:
    """Return the text's tokens, folded and with spaces between them. A decimal point becomes `_`, as in `0_05`."""
    text = _TAG.sub(lambda tag: _fold_special(tag[0]), _prepare(text))
    # The encoder passes over ASCII several times faster than a regular expression does.
    # It hands everything else to the error handler that is registered below.
    folded = text.encode("ascii", __name__).translate(_FOLDED_BYTES)
    folded = _DECIMAL_POINT.sub(b"_", folded)
    return folded.replace(b".", b" ").decode("utf-8")


def _encode_folded(error: UnicodeError) -> tuple[bytes, int]:
    """Give the ASCII encoder the folded form of the characters that it cannot encode."""
    assert isinstance(error, UnicodeEncodeError)
    return _fold_run(error.object[error.start : error.end]), error.end


@lru_cache(maxsize=4096)
def _fold_run(run: str) -> bytes:
    return "".join(map(_fold_special, run)).encode("utf-8")


codecs.register_error(__name__, _encode_folded)


def source_offsets(text: str) -> Callable[[int], int]:
    """Return a function that turns an offset in `stream(text)` into the offset in `text`."""
    # For each special character or tag: its start in the stream; its start and end in the text, and its folded length.
    stream_starts = [0]
    specials = [(0, 0, 0)]
    shift = 0
    for match in _SPECIAL.finditer(_prepare(text)):
        start, end = match.span()
        folded_length = len(_fold_special(match[0]))
        stream_starts.append(start + shift)
        specials.append((start, end, folded_length))
        shift += folded_length - (end - start)

    def source_offset(offset: int) -> int:
        previous = bisect_right(stream_starts, offset) - 1
        start, end, folded_length = specials[previous]
        past_its_end = offset - stream_starts[previous] - folded_length
        if past_its_end < 0:
            return start
        return end + past_its_end

    return source_offset


def _prepare(text: str) -> str:
    """Blank out image links and the marks around model-read text, and mark where `.05` lacks its zero.

    The text keeps its length.
    """
    if "](../" in text:
        text = IMAGE_LINK.sub(_blank_out, text)
    if "<!--" in text:
        text = MODEL_MARK.sub(_blank_out, text)
    if "．" in text:
        text = _BARE_FULL_WIDTH_POINT.sub(_ZERO_POINT, text)
    return _BARE_POINT.sub(_ZERO_POINT, text)


def _blank_out(match: re.Match[str]) -> str:
    return " " * len(match[0])


@cache
def _fold_special(special: str) -> str:
    """Return what a tag, or a character beyond ASCII, becomes in the stream."""
    if special in ("<sub>", "</sub>"):
        return ""  # CO<sub>2</sub> is one word; a raised citation mark is not part of one.
    if special.startswith("<"):
        return " "
    if special == _ZERO_POINT:
        return "0."
    if special in ("·", "∙", "．"):
        return "."
    if unicodedata.decomposition(special).startswith("<super>"):
        return f" {fold(special)} " if special.isdigit() else " "
    if unicodedata.category(special) == "Cf":
        return ""  # An invisible character, such as a soft hyphen.
    if not is_word_character(special):
        return " "
    folded = fold(special)
    letters = "".join(character if is_word_character(character) else " " for character in folded)
    is_fraction = "⁄" in folded
    if is_fraction or UNSPACED_CHARACTER.match(special):
        return f" {letters} "
    return letters
