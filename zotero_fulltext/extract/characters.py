"""Write a line's characters as a reader would type them: plain letters, whole accents, single spaces."""

import re
import string
import unicodedata

_SPACES = re.compile(r"[ \xa0\u2002-\u2005\u2028\u2029\u3000]+")
# Some PDFs report every hyphen as a soft one. Dropping it beside a number would lose a sign or fuse a range.
_UNSEEN_SOFT_HYPHEN = re.compile(r"(?<=[-–—/])\xad+|\xad+(?=[^\W\d]|[-‐])")
_VISIBLE_SOFT_HYPHEN = re.compile(r"\xad(?!$)|(?<![^\W\d])\xad")
_ACCENTS = dict(
    zip("´`¨˜ˇˆ˘˙˚¯˛¸", "\u0301\u0300\u0308\u0303\u030c\u0302\u0306\u0307\u030a\u0304\u0328\u0327", strict=True)
)
_UNUSUAL = re.compile(f"[{''.join(_ACCENTS)}\u20ddℎ\U0001d400-\U0001d7ff]")
_LOOSE_ACCENT = re.compile(f"[{''.join(_ACCENTS)}]")
_MATHEMATICAL = re.compile("[ℎ\U0001d400-\U0001d7ff]")
# MuPDF turns these digits round like the letters beside them, but a number reads from the left in Arabic too.
_ARABIC_NUMBER = re.compile("[٠-٩]+(?:[٫٬][٠-٩]+)*")
_BARE = string.ascii_letters + "ı"
_COMMONEST_FIRST = "éáóíúñãüöäèàçêôâõïëîûùòìåšžčřěşğćńźýąężőű"
_SLAVIC = re.compile("´(?:s[cćlmnw´]|zn|ns|c\\b)")


def tidy(text: str) -> str:
    if text.isascii() and "`" not in text:
        return _SPACES.sub(" ", text) if "  " in text else text
    text = _ARABIC_NUMBER.sub(lambda number: number[0][::-1], text)
    if "\xad" in text:
        text = _VISIBLE_SOFT_HYPHEN.sub("-", _UNSEEN_SOFT_HYPHEN.sub("", text.rstrip()))
    if _UNUSUAL.search(text):
        text = _MATHEMATICAL.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
        text = _with_accents(text.replace("c\u20dd", "©"))
    if "  " in text or not text.isprintable():
        text = _SPACES.sub(" ", text)
    return unicodedata.normalize("NFC", text)


def _with_accents(text: str) -> str:
    """TeX draws an accent before its letter, other systems after it. The likelier letter takes it."""
    letters = [*text, ""]
    for match in _LOOSE_ACCENT.finditer(text):
        i, accent = match.start(), match[0]
        before, after = letters[i - 1], letters[i + 1]
        if _is_punctuation(text, i):
            continue
        # Under an accent that is drawn apart, an i has no dot.
        earlier, later = _composed(before, accent) if before != "i" else "", _composed(after, accent)
        between_vowels = later and accent != "˜" and after in "aeiouı"
        is_likelier = _rank(earlier) < _rank(later) and not between_vowels and not _SLAVIC.match(text, i)
        if earlier and (before == "ı" or is_likelier):
            letters[i - 1 : i + 1] = earlier, ""
        elif later:
            letters[i : i + 2] = "", later
    return "".join(letters)


def _is_punctuation(text: str, i: int) -> bool:
    """Acute and grave accents also stand in for apostrophes and quotation marks."""
    before, after = text[i - 1 : i], text[i + 1 : i + 3]
    if text[i] == "`":
        return not (before.isalpha() or before == "-") or not after[:1].isalpha()
    return text[i] == "´" and after[:1] == "s" and not after[1:].isalpha() and after != "s´"


def _composed(letter: str, accent: str) -> str:
    composed = unicodedata.normalize("NFC", letter.replace("ı", "i") + _ACCENTS[accent])
    return composed if letter.isalpha() and letter in _BARE and len(composed) == 1 else ""


def _rank(letter: str) -> int:
    return _COMMONEST_FIRST.index(letter.lower()) if letter and letter.lower() in _COMMONEST_FIRST else 99
