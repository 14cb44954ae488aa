"""Find the spaces that are too narrow for MuPDF to see."""

import re
from collections import Counter
from itertools import accumulate, islice

import pymupdf

from zotero_fulltext.extract.ligatures import restore_ligatures
from zotero_fulltext.extract.lines import Page
from zotero_fulltext.extract.memory import with_sweeps
from zotero_fulltext.extract.reader import plain_text

_LONG_WORD_CHARS = 16
_VERY_LONG_WORD_CHARS = 27
_LONG_TOKEN_CHARS = 30
_LONG_WORD = re.compile(f"[a-z]{{{_LONG_WORD_CHARS}}}")
_VERY_LONG_WORD = re.compile(f"[a-z]{{{_VERY_LONG_WORD_CHARS}}}")
_BETWEEN_MARKUP = re.compile(r"[^\s<>\u3000-\uffff]{3,}")
_SPLIT_NUMBER = re.compile(r"\d[.,]? [.,]?\d")
# Few real words are another word with one of these at its end.
_RARE_ENDINGS = ("the", "and", "of", "with", "that", "were", "was", "from", "for")
_STOP_WORDS = (*_RARE_ENDINGS, "to", "in", "on", "is", "as", "by", "not", "than", "we", "our", "this", "are", "de")
_MIN_HEAD_CHARS = 4
_TRIAL_PAGES = 3
# MuPDF finds a space where a gap exceeds 0.15 of the font's size. Widening by this much at equal area makes that 0.1.
_STRETCH = 1.5


def restore_spaces(document: pymupdf.Document, pages: list[Page]) -> None:
    """Repair words by the paper's own vocabulary. A page is read again only where that shows spaces to be missing."""
    counts: Counter[str] = Counter()
    for page in pages:
        counts.update(_tokens(page))
    unusual = [token for token in counts if token.endswith(_RARE_ENDINGS) or len(token) > _VERY_LONG_WORD_CHARS]
    fused = {token for token in unusual if _is_probably_fused(token, counts)}
    if fused:
        _split_fused_words(document, pages, fused, counts)
    restore_ligatures(pages, counts)


def _split_fused_words(document: pymupdf.Document, pages: list[Page], fused: set[str], counts: Counter[str]) -> None:
    """Try a few pages that have probably fused words, and go on to the other pages if those words do fall apart."""
    with_fused_words = (i for i, page in enumerate(pages) if not fused.isdisjoint(_tokens(page)))
    trial_pages = list(islice(with_fused_words, _TRIAL_PAGES))
    split_words: set[str] = set()
    for i in trial_pages:
        split_words |= _restore_page(document, pages[i])
    # A very long word may be just that. If it proves to be several, pages with milder signs are suspect too.
    if split_words.isdisjoint(fused):
        return
    suspects = fused | {token for token in counts if "/" not in token and _may_be_fused(token, counts)}
    for i, page in enumerate(with_sweeps(pages)):
        if i not in trial_pages and not suspects.isdisjoint(_tokens(page)):
            _restore_page(document, page)


def _tokens(page: Page) -> list[str]:
    return " ".join([line.text for line in page.lines]).split()


def _is_probably_fused(token: str, counts: Counter[str]) -> bool:
    """Return whether a token that occurs once is a known word with a stop word after it, or too long for a word."""
    if counts[token] != 1 or "/" in token:
        return False
    for ending in _RARE_ENDINGS:
        if token.endswith(ending):
            head = token.removesuffix(ending)
            if len(head) >= _MIN_HEAD_CHARS and head.isalpha() and head in counts:
                return True
    return len(token) > _VERY_LONG_WORD_CHARS and bool(_VERY_LONG_WORD.search(token))


def _may_be_fused(token: str, counts: Counter[str]) -> bool:
    """Return whether a token is a known word with a stop word at either end, or is long for a word."""
    word = token.rstrip(".,;:)")
    has_stop_word = word.startswith(_STOP_WORDS) or word.endswith(_STOP_WORDS)
    if has_stop_word and counts[word] <= 1:
        for stop_word in _STOP_WORDS:
            for rest in (word.removeprefix(stop_word), word.removesuffix(stop_word)):
                if 1 < len(rest) < len(word) and rest.isalpha() and counts[rest] > 1:
                    return True
    if len(word) < _LONG_WORD_CHARS:
        return False
    return bool(_LONG_WORD.search(word)) or (len(word) > _LONG_TOKEN_CHARS and "-" not in word)


def _restore_page(document: pymupdf.Document, page: Page) -> set[str]:
    """Read the page again, widened, and add the spaces that this shows. Return the words that fell apart."""
    widened = plain_text(document.load_page(page.number - 1), stretch=_STRETCH)
    pieces = widened.split()
    whole_words = set(pieces)
    letters = "".join(pieces)
    breaks = set(accumulate(map(len, pieces)))
    split_words: set[str] = set()

    def with_spaces(match: re.Match[str]) -> str:
        word = match[0]
        if word in whole_words or word.lstrip("/") in ("sub", "sup") or word in widened:
            return word
        start = letters.find(word)
        if start < 0:
            return word
        spaced = word[0]
        for offset, letter in enumerate(word[1:], start + 1):
            if offset in breaks:
                spaced += " "
            spaced += letter
        if _is_letter_spaced(spaced) or _count_split_numbers(spaced) != _count_split_numbers(word):
            return word
        split_words.add(word)
        return spaced

    for line in page.lines:
        if not whole_words.issuperset(line.text.split()):
            line.text = _BETWEEN_MARKUP.sub(with_spaces, line.text)
    return split_words


def _is_letter_spaced(text: str) -> bool:
    """Return whether at least half of the pieces are single letters or digits."""
    pieces = text.split()
    singles = [piece for piece in pieces if len(piece) == 1 and piece.isalnum() and piece != "a"]
    return 2 * len(singles) >= len(pieces)


def _count_split_numbers(text: str) -> int:
    """Count the spaces between digits. One after a comma parts the items of a list, and is not counted."""
    return len(_SPLIT_NUMBER.findall(text.replace(", ", ",")))
