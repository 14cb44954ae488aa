"""The signs by which the titles of two papers may differ, as in `HER2+` and `HER2−`, or `<65` and `≥65`."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from citeproof_shared.folding import normal_title, title_key, without_title_markup

_MINUS = "−"
_HYPHEN = "-"
"""Stands for a hyphen that ends a word and may be meant as a minus. It contradicts a plus, and says nothing else."""
_ANCHOR_LETTERS = 2
_MAX_LENGTH = 1000
"""Signs are read in this many characters of a title."""

_DASHES = str.maketrans(dict.fromkeys("‐‑‒–", _HYPHEN))
_MAY_HAVE_SIGN = re.compile(r"[+<>&]|(?<! )-(?!\w)|[ =]-[\d/]|[^\x00-\x7f]")  # A quick first look.
_SIGN = re.compile(
    r"""
    (?P<markup> </?[a-z][a-z:]*(?:\ [a-z:]+=[^<>]*)?\ ?/?> | <<+ | >>+ | -+> )  # <inf>, a quotation mark, an arrow
    | (?P<at_least> [≥≧⩾] | >\ ?(?:/|or)?\ ?= )                                 # >=, > or =, >/=
    | (?P<at_most> [≤≦⩽] | <\ ?(?:/|or)?\ ?= )
    | (?P<above> > )
    | (?P<below> < )
    | (?P<plus> \+ )
    | (?P<negative_number> (?:(?<![^\s(<>=≤≥])− | (?<=\bat\ )- | (?<=[<>=≤≥])-) (?=\d) )  # at -80
    | (?P<minus>
        (?<!\s) − (?!\w)
        | (?<=\() - (?=\))                                                      # HPV(-)
        | - (?=/[-+−]) | (?<=[-+−]/) -                                          # ApoE-/-
    )
    | (?P<hyphen> (?<=\w) - (?=[\s)\]/,:;.+]|$) )
    """,
    re.VERBOSE | re.IGNORECASE,
)
_SYMBOLS = {
    "at_least": "≥",
    "at_most": "≤",
    "above": ">",
    "below": "<",
    "plus": "+",
    "negative_number": _MINUS,
    "minus": _MINUS,
    "hyphen": _HYPHEN,
}
_BEFORE_ITS_VALUE = frozenset(["at_least", "at_most", "above", "below", "negative_number"])
_MARKER = re.compile(
    r"""
    \b (?! (?:non|pre|mid|sub|co|re|low|one|two|six|ten|all|in|on|out|off|up|end|age|sex|day|use|men)$ )
    (?: [a-z]{2,3} | [a-z]{1,4}-?\d{1,3}[a-z]{0,2} ) $  # ER, HER2, CD45RA
    """,
    re.VERBOSE | re.IGNORECASE,
)
_AFTER_ORDINARY_HYPHEN = re.compile(
    r"""
    (?: (?:,\ \w+-)* ,?\ (?:and|or|to|versus|vs\.?)\ (?:\w+\ )? | / ) \w+-\w  # IL6- and TNF-induced
    | \ (?: an? | the | und | oder                                            # In place of a dash; in German
        | associated | based | dependent | free | induced | infected | like   # A stray space: HIV- infected
        | mediated | negative | positive | related | specific | treated
    )\b
    """,
    re.VERBOSE | re.IGNORECASE,
)
_DIRECTIONS = str.maketrans({"≥": ">", "≤": "<", _HYPHEN: _MINUS})


class Sign(NamedTuple):
    """A sign in a title."""

    anchor: str
    """The nearest letters of what it belongs to: `r2` in `HER2+`, and `65` in `<65`."""
    symbol: str


class SignDifference(IntEnum):
    """How far the signs of two titles differ, from least to most."""

    NONE = 0
    LOST = 1
    """One title lacks some of the other's, as when a database drops them."""
    CHANGED = 2
    """Each has one that the other lacks, such as `>` and `≥`."""
    OPPOSITE = 3


def read_signs(title: str) -> tuple[Sign, ...]:
    """Return the signs of a title, in their order."""
    if not _MAY_HAVE_SIGN.search(title):
        return ()
    text = _plain(title[:_MAX_LENGTH])
    signs = []
    for found, symbol in _find_signs(text):
        if found.lastgroup in _BEFORE_ITS_VALUE:
            anchor = title_key(text[found.end() :])[:_ANCHOR_LETTERS]
        else:
            anchor = title_key(text[: found.start()])[-_ANCHOR_LETTERS:]
        signs.append(Sign(anchor, symbol))
    return tuple(signs)


def signed_title(title: str) -> str:
    """Return the words of `normal_title` with the signs among them, each in one spelling: `her2+ and aged ≥ 65`."""
    words = normal_title(title)
    if not words or not _MAY_HAVE_SIGN.search(title):
        return words
    text = _plain(title)
    signed = ""
    start = 0
    for found, symbol in _find_signs(text):
        if symbol == _HYPHEN:
            continue
        signed += normal_title(text[start : found.start()])
        start = found.end()
        if found.lastgroup == "negative_number":
            signed += f" {symbol}"
        elif found.lastgroup in _BEFORE_ITS_VALUE:
            signed += f" {symbol} "
        else:
            signed = f"{signed.rstrip()}{symbol} "
    signed = " ".join((signed + normal_title(text[start:])).split())
    # Papers are looked up by their words, so those must not change, even under markup that was escaped twice.
    return signed if normal_title(signed) == words else words


def _plain(title: str) -> str:
    """Return the title without markup, and with superscript and full-width signs as ordinary ones."""
    return unicodedata.normalize("NFKC", without_title_markup(title)).translate(_DASHES)


def _find_signs(text: str) -> Iterator[tuple[re.Match[str], str]]:
    """Yield each sign with its symbol."""
    for found in _SIGN.finditer(text, 0, _MAX_LENGTH):
        if found.lastgroup == "hyphen" and _is_minus(text, found):
            yield found, _MINUS
        elif found.lastgroup in _SYMBOLS:
            yield found, _SYMBOLS[found.lastgroup]


def _is_minus(text: str, hyphen: re.Match[str]) -> bool:
    """Return whether a hyphen at the end of a word is a minus, as in `ER- tumours` and not in `pre- and post-test`."""
    follows_marker = _MARKER.search(text, 0, hyphen.start()) is not None
    return follows_marker and not _AFTER_ORDINARY_HYPHEN.match(text, hyphen.end())


def sign_difference(ours: Sequence[Sign], theirs: Sequence[Sign]) -> SignDifference:
    """Return how far the signs of two titles differ."""
    if ours == theirs:
        return SignDifference.NONE
    our_symbols = _by_anchor(ours)
    their_symbols = _by_anchor(theirs)
    we_have_more = False
    they_have_more = False
    for anchor in our_symbols.keys() | their_symbols.keys():
        a = our_symbols[anchor]
        b = their_symbols[anchor]
        short, long = sorted((a.translate(_DIRECTIONS), b.translate(_DIRECTIONS)), key=len)
        if not _is_within(short, long):
            return SignDifference.OPPOSITE
        we_have_more |= not _is_within(a.replace(_HYPHEN, ""), b.replace(_HYPHEN, _MINUS))
        they_have_more |= not _is_within(b.replace(_HYPHEN, ""), a.replace(_HYPHEN, _MINUS))
    if we_have_more and they_have_more:
        return SignDifference.CHANGED
    return SignDifference.LOST if we_have_more or they_have_more else SignDifference.NONE


def _by_anchor(signs: Sequence[Sign]) -> defaultdict[str, str]:
    symbols: defaultdict[str, str] = defaultdict(str)
    for anchor, symbol in signs:
        symbols[anchor] += symbol
    return symbols


def _is_within(some: str, others: str) -> bool:
    """Return whether the symbols are all among the others, in the same order."""
    remaining = iter(others)
    return all(symbol in remaining for symbol in some)
