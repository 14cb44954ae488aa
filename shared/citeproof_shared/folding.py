"""The forms in which DOIs, titles and names are compared."""

import html
import re
import unicodedata
from urllib.parse import unquote

# Scripts written without spaces between words: Thai, Lao, Myanmar, Khmer, kana and Han.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff"
    "\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003134f"
)

DOI_PREFIX = r"10\.\d{4,9}(?:\.\d+){0,9}"
"""What every DOI has before its slash, such as `10.1136`. Where a DOI ends depends on the text around it.

The subdivisions are limited, so that a search through a long run of digits and points stays linear.
"""

_BEFORE_DOI = re.compile(
    r"""
    ^(?: doi\b \s* :? \s*                               # doi: 10.1136/bmj.n71
       | (?:https?://)? (?:dx\.|www\.)? doi\.org/       # https://dx.doi.org/10.1136/bmj.n71
    )+
    """,
    re.IGNORECASE | re.VERBOSE,
)
_AFTER_DOI_IN_URL = re.compile(r"/?(?:\?\w+=.*)?$")  # What a browser adds to the address: a slash, or a query.
_DOI = re.compile(rf"{DOI_PREFIX}/\S+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_ASCII_WORD = re.compile("[a-z0-9]+")
# Unicode does not decompose these into a plain letter and an accent.
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_POWER = re.compile(
    r"""
    (?<=[0-9]) [ ]? <sup\b[^<>]*>       # After a digit, as in 10<sup>-6</sup>,
    ( [^<>0-9]{0,8} [0-9] [^<>]* )      # a superscript with a digit near its start.
    </sup>
    """,
    re.IGNORECASE | re.VERBOSE,
)
_SUPERSCRIPTS = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
_TITLE_MARKUP = re.compile(r"</?(?:i|b|em|sub|sup|sc|span)\b[^<>]*>", re.IGNORECASE)


def bare_doi(text: str) -> str | None:
    """Return the DOI without its prefix or URL encoding, or None if `text` is not one. Compare DOIs in lower case."""
    doi = _BEFORE_DOI.sub("", text.strip())
    if "doi.org/" in text.lower():
        doi = _AFTER_DOI_IN_URL.sub("", doi, count=1)
    doi = unquote(doi).rstrip(".,;")
    if _DOI.fullmatch(doi) and doi.isprintable():
        return doi
    return None


def fold(text: str) -> str:
    """Return the text without case and accents: `Müller` becomes `muller`."""
    decomposed = unicodedata.normalize("NFKD", text).casefold()
    unaccented = _ACCENTS.sub("", decomposed)
    return unicodedata.normalize("NFC", unaccented).translate(_PLAIN_LETTERS)


def normalize_name(text: str | None) -> str:
    """Return a key that is equal for names that differ only in case and spacing."""
    composed = unicodedata.normalize("NFC", text or "")
    return " ".join(composed.casefold().split())


def storable(text: str) -> str:
    """Return the text with `?` for lone surrogates, which arguments and file names can hold and SQLite refuses."""
    return text.encode("utf-8", "replace").decode("utf-8")


def is_word_character(character: str) -> bool:
    """Return whether it is a letter, a digit, or a combining mark such as the vowel signs of Indic scripts."""
    return unicodedata.category(character)[0] in "LNM"


def without_title_markup(title: str) -> str:
    """Return a title without its HTML. A power stays one: `10<sup>6</sup>` becomes `10⁶`, and never `106`."""
    if "<" in title:
        title = _POWER.sub(_plain_exponent, title)
        title = _TITLE_MARKUP.sub("", title)
    return html.unescape(title)


def _plain_exponent(power: re.Match[str]) -> str:
    """Return the exponent in superscript characters, or after a `^` if Unicode lacks one of them."""
    exponent = html.unescape(power[1]).strip()
    if all(ord(character) in _SUPERSCRIPTS for character in exponent):
        return exponent.translate(_SUPERSCRIPTS)
    return f"^{exponent}"


def normal_title(title: str) -> str:
    """Return the folded words of a title in any script, with single spaces and no punctuation."""
    folded = fold(without_title_markup(title))
    if folded.isascii():
        return " ".join(_ASCII_WORD.findall(folded))
    spaced = "".join(character if is_word_character(character) else " " for character in folded)
    return " ".join(spaced.split())


def title_key(title: str) -> str:
    """Return a key that is equal for titles that differ only in case, accents, punctuation and spacing."""
    return normal_title(title).replace(" ", "")
