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

DOI_PREFIX = r"10\.\d{4,9}(?:\.\d+)*"
"""What every DOI has before its slash, such as `10.1136`. Where a DOI ends depends on the text around it."""

_BEFORE_DOI = re.compile(r"^(?:doi\b\s*:?\s*|(?:https?://)?(?:dx\.|www\.)?doi\.org/)+", re.IGNORECASE)
_DOI = re.compile(rf"{DOI_PREFIX}/\S+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_ASCII_WORD = re.compile("[a-z0-9]+")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_POWER = re.compile(r"(?<=[0-9]) ?<sup\b[^<>]*>([^<>0-9]{0,8}[0-9][^<>]*)</sup>", re.IGNORECASE)
_RAISED = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
_TITLE_MARKUP = re.compile(r"</?(?:i|b|em|sub|sup|sc|span)\b[^<>]*>", re.IGNORECASE)


def bare_doi(text: str) -> str | None:
    """The DOI without its prefix or URL encoding, or None when `text` is not one. Compare DOIs in lower case."""
    doi = _BEFORE_DOI.sub("", text.strip())
    if "doi.org/" in text.lower():
        doi = re.sub(r"/?(?:\?\w+=.*)?$", "", doi, count=1)  # What a browser adds to the address.
    doi = unquote(doi).rstrip(".,;")
    return doi if _DOI.fullmatch(doi) and doi.isprintable() else None


def fold(text: str) -> str:
    """Without case and accents: `Müller` becomes `muller`."""
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


def normalize_name(text: str | None) -> str:
    """Equal for names that differ only in case and spacing."""
    return " ".join(unicodedata.normalize("NFC", text or "").casefold().split())


def storable(text: str) -> str:
    """With `?` for lone surrogates, which arguments and file names can hold and SQLite refuses."""
    return text.encode("utf-8", "replace").decode("utf-8")


def is_word_character(character: str) -> bool:
    """Letters, digits, and the vowel signs that Indic scripts write as combining marks."""
    return unicodedata.category(character)[0] in "LNM"


def without_title_markup(title: str) -> str:
    """A power stays one: `10<sup>6</sup>` becomes `10⁶`, and never `106`."""
    return html.unescape(_TITLE_MARKUP.sub("", _POWER.sub(_raised, title) if "<" in title else title))


def _raised(power: re.Match[str]) -> str:
    exponent = html.unescape(power[1]).strip()
    return exponent.translate(_RAISED) if set(map(ord, exponent)) <= _RAISED.keys() else f"^{exponent}"


def normal_title(title: str) -> str:
    """The folded words of a title in any script, with single spaces and no punctuation."""
    folded = fold(without_title_markup(title))
    if folded.isascii():
        return " ".join(_ASCII_WORD.findall(folded))
    return " ".join("".join(c if is_word_character(c) else " " for c in folded).split())


def title_key(title: str) -> str:
    """Equal for titles that differ only in case, accents, punctuation and spacing."""
    return normal_title(title).replace(" ", "")
