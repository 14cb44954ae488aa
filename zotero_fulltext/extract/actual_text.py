"""Judge the words that a PDF offers in place of its glyphs, which it calls ActualText.

They are there to spell out a ligature, a small capital or a glyph that has no character. But they may say anything.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from zotero_fulltext.extract.spans import HAS_CODES
from zotero_fulltext.extract.text_layer import TextLayer
from zotero_fulltext.text.quality import UNMAPPED_GLYPH

_NO_CHARACTER = re.compile(f"[{UNMAPPED_GLYPH}\x00-\x08\x0e-\x1f\ue000-\uf8ff]")
_NOT_LATIN_LETTER = re.compile(r"[^\W\d_a-z\xc0-\u024f]")
_HYPHENS = re.compile("[\xad‐‑‒–−]")
# Spaces, accents, and control and format characters.
_IGNORED_CATEGORIES = ("Z", "M", "Cc", "Cf")
_LONGEST_LIGATURE_TAIL = 2


def contradicts_glyphs(offered: TextLayer, drawn: TextLayer) -> bool:
    """Return whether the page says something else with its ActualText than its glyphs alone do."""
    offered_lines = _plain_lines(offered)
    drawn_lines = _plain_lines(drawn)
    for offered_part, drawn_part in _differences(offered_lines, drawn_lines):
        offered_text = _bare("".join(offered_part))
        drawn_text = _bare("".join(drawn_part))
        if UNMAPPED_GLYPH in drawn_text:
            continue  # The ActualText is the only reading that these lines have.
        for offered_letters, drawn_letters in _differences(offered_text, drawn_text):
            if not _spells_out("".join(offered_letters), "".join(drawn_letters)):
                return True
    return False


def _differences(one: Sequence[str], other: Sequence[str]) -> Iterator[tuple[Sequence[str], Sequence[str]]]:
    """Yield the stretches in which two sequences differ."""
    for change, start, end, other_start, other_end in SequenceMatcher(None, one, other).get_opcodes():
        if change != "equal":
            yield one[start:end], other[other_start:other_end]


def _plain_lines(layer: TextLayer) -> list[str]:
    lines = []
    for line in layer.lines:
        texts = [UNMAPPED_GLYPH if span["char_flags"] & HAS_CODES else span["text"] for span in line["spans"]]
        lines.append("".join(texts))
    return lines


def _spells_out(offered: str, drawn: str) -> bool:
    """Return whether these characters may well be what the glyphs draw, though the font calls them `drawn`."""
    if any(map(str.isdigit, drawn)) and any(map(str.isdigit, offered)):
        return False
    if _NOT_LATIN_LETTER.search(offered + drawn):
        return True
    return not drawn and offered.isalpha() and len(offered) <= _LONGEST_LIGATURE_TAIL


def _bare(text: str) -> str:
    """Return the text without spaces, accents or case, and with one mark for every glyph that has no character."""
    text = _NO_CHARACTER.sub(UNMAPPED_GLYPH, text)
    text = _HYPHENS.sub("-", unicodedata.normalize("NFKD", text).casefold())
    return "".join([each for each in text if not unicodedata.category(each).startswith(_IGNORED_CATEGORIES)])
