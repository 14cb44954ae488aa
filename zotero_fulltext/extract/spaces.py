"""Find the spaces that are too narrow for MuPDF to see."""

import re

import pymupdf

from zotero_fulltext.extract.lines import Page
from zotero_fulltext.extract.reader import read_page

_WORD = re.compile(r"[A-Za-z][a-z]+")
_SPLIT_NUMBER = re.compile(r"\d[.,]? [.,]?\d")


def restore_spaces(document: pymupdf.Document, pages: list[Page]) -> None:
    # A very long word may be just that. If it proves to be several, pages with fairly long ones are suspect too.
    suspects = [page for page in pages if _has_word_of(28, page)][:3]
    if any(not _has_word_of(28, _read_widened(document, page)) for page in suspects):
        for page in (page for page in pages if _has_word_of(17, page)):
            _restore_spaces(page, _read_widened(document, page))


def _has_word_of(letters: int, page: Page) -> bool:
    words = " ".join([line.text for line in page.lines if len(line.text) >= letters and "/" not in line.text]).split()
    return any(_WORD.fullmatch(word, 0, letters) for word in words if len(word) >= letters)


def _read_widened(document: pymupdf.Document, page: Page) -> Page:
    """MuPDF finds a space where a gap exceeds 0.15 of the font's size. Widening at equal area makes that 0.1."""
    return read_page(document.load_page(page.number - 1), page.number, stretch=1.5)


def _restore_spaces(page: Page, widened: Page) -> None:
    """Widening also splits letter-spaced text, so a line is taken only if it gains whole words."""
    by_letters = {line.text.replace(" ", ""): line.text for line in widened.lines}
    for line in page.lines:
        text = by_letters.get(line.text.replace(" ", ""), line.text)
        if (
            len(text) > len(line.text)
            and _fragments(text) <= _fragments(line.text) + 2
            and _same_numbers(text, line.text)
        ):
            line.text = text


def _fragments(text: str) -> int:
    return sum(len(word) == 1 and word.isalpha() for word in text.split())


def _same_numbers(one: str, other: str) -> bool:
    return len(_SPLIT_NUMBER.findall(one.replace(", ", ","))) == len(_SPLIT_NUMBER.findall(other.replace(", ", ",")))
