"""Find the spaces that are too narrow for MuPDF to see."""

import re
from collections import Counter
from itertools import accumulate, islice

import pymupdf

from zotero_fulltext.extract.ligatures import restore_ligatures
from zotero_fulltext.extract.lines import Page
from zotero_fulltext.extract.reader import plain_text

_LONG_WORD, _VERY_LONG_WORD = re.compile(r"[a-z]{16}"), re.compile(r"[a-z]{27}")
_BETWEEN_MARKUP = re.compile(r"[^\s<>\u3000-\uffff]{3,}")
_SPLIT_NUMBER = re.compile(r"\d[.,]? [.,]?\d")
# Few real words are another word with one of these at its end.
_RARE_ENDINGS = ("the", "and", "of", "with", "that", "were", "was", "from", "for")
_SHORT_WORDS = (*_RARE_ENDINGS, "to", "in", "on", "is", "as", "by", "not", "than", "we", "our", "this", "are", "de")
_PROBES = 3


def restore_spaces(document: pymupdf.Document, pages: list[Page]) -> None:
    """Mend words by the paper's own vocabulary. A page is read again only where that shows spaces to be missing."""
    counts: Counter[str] = Counter()
    for page in pages:
        counts.update(_tokens(page))
    odd = [token for token in counts if token.endswith(_RARE_ENDINGS) or len(token) > 27]
    telling = {token for token in odd if counts[token] == 1 and "/" not in token and _is_surely_fused(token, counts)}
    suspects = list(islice((i for i, page in enumerate(pages) if telling and telling & set(_tokens(page))), _PROBES))
    # A very long word may be just that. If it proves to be several, pages with milder signs are suspect too.
    split = {word for i in suspects for word in _restore_spaces(pages[i], _read_widened(document, pages[i]))}
    if split & telling:
        doubtful = telling | {token for token in counts if "/" not in token and _may_be_fused(token, counts)}
        for i, page in enumerate(pages):
            if i not in suspects and not doubtful.isdisjoint(_tokens(page)):
                _restore_spaces(page, _read_widened(document, page))
    restore_ligatures(pages, counts)


def _tokens(page: Page) -> list[str]:
    return " ".join([line.text for line in page.lines]).split()


def _is_surely_fused(token: str, counts: Counter[str]) -> bool:
    if token.endswith(_RARE_ENDINGS):
        heads = (token.removesuffix(ending) for ending in _RARE_ENDINGS if token.endswith(ending))
        if any(len(head) > 3 and head.isalpha() and head in counts for head in heads):
            return True
    return len(token) > 27 and bool(_VERY_LONG_WORD.search(token))


def _may_be_fused(token: str, counts: Counter[str]) -> bool:
    word = token.rstrip(".,;:)")
    if len(word) < 16 and not (word.startswith(_SHORT_WORDS) or word.endswith(_SHORT_WORDS)):
        return False
    rests = {rest for short in _SHORT_WORDS for rest in (word.removeprefix(short), word.removesuffix(short))} - {word}
    is_pair = any(len(rest) > 1 and rest.isalpha() and counts[rest] > 1 for rest in rests) and counts[word] <= 1
    return is_pair or bool(_LONG_WORD.search(word)) or (len(word) > 30 and "-" not in word)


def _read_widened(document: pymupdf.Document, page: Page) -> str:
    """MuPDF finds a space where a gap exceeds 0.15 of the font's size. Widening at equal area makes that 0.1."""
    return plain_text(document.load_page(page.number - 1), stretch=1.5)


def _restore_spaces(page: Page, widened: str) -> set[str]:
    """Returns the words that fell apart."""
    pieces = widened.split()
    whole, letters, breaks = set(pieces), "".join(pieces), set(accumulate(map(len, pieces)))
    split: set[str] = set()

    def spaced(match: re.Match[str]) -> str:
        word = match[0]
        if word in whole or word.lstrip("/") in ("sub", "sup") or word in widened or (start := letters.find(word)) < 0:
            return word
        text = word[0] + "".join(" " * (i in breaks) + letter for i, letter in enumerate(word[1:], start + 1))
        if _is_letter_spaced(text) or not _same_numbers(text, word):
            return word
        split.add(word)
        return text

    for line in page.lines:
        if not whole.issuperset(line.text.split()):
            line.text = _BETWEEN_MARKUP.sub(spaced, line.text)
    return split


def _is_letter_spaced(text: str) -> bool:
    pieces = text.split()
    return 2 * sum(len(piece) == 1 and piece.isalnum() and piece != "a" for piece in pieces) >= len(pieces)


def _same_numbers(one: str, other: str) -> bool:
    return len(_SPLIT_NUMBER.findall(one.replace(", ", ","))) == len(_SPLIT_NUMBER.findall(other.replace(", ", ",")))
