"""Repair the lines whose text suggests a fault that only the places of their characters can confirm."""

import re
from functools import cached_property

from zotero_fulltext.extract.built_signs import built_signs, join_stacked_parts, may_have_built_sign
from zotero_fulltext.extract.lines import Line, Page
from zotero_fulltext.extract.memory import with_sweeps
from zotero_fulltext.extract.pdf import PDF_ERRORS
from zotero_fulltext.extract.placed_line import characters_near, edited, glyphs_of
from zotero_fulltext.extract.tracking import gaps_in_numbers, may_be_tracked, may_have_split_number, tracking_gaps
from zotero_fulltext.extract.units import may_lack_thin_space, thin_spaces

# A pattern that begins with a fixed character passes over a page many times faster than one that begins with a choice.
# So these look at the page in ASCII, with `?` for any other character, and with like characters made the same.
_DIGITS_ALIKE = bytes.maketrans(b"123456789", b"000000000")
_ANY_QUANTITY = re.compile(rb"0(?:[a-zA-Z?]|</sup>[a-zA-Z?])")
# Unlike `2d` or `1970s`, such as `5mg` and `30min` can only be quantities.
_SURE_QUANTITY = re.compile(rb"0(?:[kmn?][gLlmM]\b|m?mol|min|mmHg|hours|days|weeks|k[DJPH])")
_DIGITS_APART = re.compile(rb"0 0")
_NEGATIVE_POWER = re.compile(rb"<sup>(?<=[a-zA-Z]{2}<sup>)[?-] ?0")
_INK_ALIKE = bytes(code if code in b" \n" else ord("x") for code in range(256))
_THREE_SINGLES = re.compile(rb" x x(?: x[ \n]|\n)")
_TAG = re.compile(rb"</?su[bp]>")
_PARTS_ALIKE = bytes.maketrans(b">+/|_=?", b"<<<<---")
_TWO_PARTS = re.compile(rb"<(?:[ \n]?-|(?<=-<)|(?<=- <))")

_MAX_LINES = 100
_MAX_LINE_CHARS = 400
# A paper that sets no thin spaces in the quantities of so many pages sets none at all.
_TRIAL_PAGES = 2


class _Vocabulary:
    """The words of a paper in lower case, gathered when one is first asked for."""

    def __init__(self, pages: list[Page]) -> None:
        self._pages = pages

    def __contains__(self, word: object) -> bool:
        return word in self._words

    @cached_property
    def _words(self) -> set[str]:
        text = " ".join([line.text for page in self._pages for line in page.lines])
        return set(text.lower().replace(",", " ").replace(".", " ").split())


def repair_by_places(pages: list[Page]) -> None:
    """Close letter-spacing, add thin spaces, and read signs that are built of two glyphs."""
    words = _Vocabulary(pages)
    pages_without_thin_spaces = 0
    has_thin_spaces = False
    for page in with_sweeps(pages):
        if page.is_ocr:
            continue
        text = _in_ascii(page)
        parts = _lines_with(_TWO_PARTS, _TAG.sub(b"", text).translate(_PARTS_ALIKE), page)
        singles = _lines_with(_THREE_SINGLES, text.translate(_INK_ALIKE), page)
        suspects = [line for line in parts if may_have_built_sign(line.text)]
        suspects += [line for line in singles if may_be_tracked(line.text)]

        text = text.translate(_DIGITS_ALIKE)
        suspects += [line for line in _lines_with(_DIGITS_APART, text, page) if may_have_split_number(line.text)]
        is_on_trial = pages_without_thin_spaces < _TRIAL_PAGES and _SURE_QUANTITY.search(text)
        quantities = _lines_with(_NEGATIVE_POWER, text, page)
        if has_thin_spaces or is_on_trial:
            quantities += _lines_with(_ANY_QUANTITY, text, page)
        quantities = [line for line in quantities if may_lack_thin_space(line.text)]

        if _repair(page, suspects + quantities, words):
            has_thin_spaces = True
        elif quantities:
            pages_without_thin_spaces += 1
        if parts:
            page.lines = join_stacked_parts(page.lines)


def _in_ascii(page: Page) -> bytes:
    """Return the page's lines, each with a line feed after it."""
    text = "\n".join([line.text.replace("\n", " ") for line in page.lines]) + "\n"
    return text.encode("ascii", "replace")


def _lines_with(pattern: re.Pattern[bytes], text: bytes, page: Page) -> list[Line]:
    """Return each line in which the pattern is found. `text` has a line for each of the page's."""
    found = []
    index = 0
    start = 0
    while match := pattern.search(text, start):
        index += text.count(b"\n", start, match.start())
        line = page.lines[index]
        if len(line.text) <= _MAX_LINE_CHARS:
            found.append(line)
        index += 1
        start = text.index(b"\n", match.start()) + 1
    return found


def _repair(page: Page, suspects: list[Line], words: _Vocabulary) -> bool:
    """Repair these lines of the page, and return whether one of them had a thin space."""
    lines = list({id(line): line for line in suspects}.values())[:_MAX_LINES]
    if not lines or not page.places:
        return False
    try:
        characters = characters_near(lines, page.places)
    except PDF_ERRORS:
        return False
    has_thin_space = False
    for line, drawn in zip(lines, characters, strict=True):
        glyphs = glyphs_of(line, drawn)
        spaces = thin_spaces(line.text, glyphs)
        has_thin_space = has_thin_space or bool(spaces)
        edits = spaces + built_signs(line.text, glyphs) + tracking_gaps(line.text, glyphs, words)
        line.text = edited(line.text, edits + gaps_in_numbers(line.text, glyphs))
    return has_thin_space
