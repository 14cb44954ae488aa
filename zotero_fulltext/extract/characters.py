"""Write a line's characters as a reader would type them: plain letters, whole accents, single spaces."""

import re
import string
import unicodedata

_SPACES = re.compile(r"[ \xa0\u2002-\u2005\u2028\u2029\u3000]+")
# Some PDFs report every hyphen as a soft one. Dropping it beside a number would lose a sign or fuse a range.
_UNSEEN_SOFT_HYPHEN = re.compile(r"(?<=[-–—/])\xad+|\xad+(?=[^\W\d]|[-‐])")
_VISIBLE_SOFT_HYPHEN = re.compile(r"\xad(?!$)|(?<![^\W\d])\xad")
# Each accent that stands by itself, and its combining form.
_ACCENTS = dict(
    zip("´`¨˜ˇˆ˘˙˚¯˛¸", "\u0301\u0300\u0308\u0303\u030c\u0302\u0306\u0307\u030a\u0304\u0328\u0327", strict=True)
)
_ACCENT_OR_MATHEMATICAL = re.compile(f"[{''.join(_ACCENTS)}\u20ddℎ\U0001d400-\U0001d7ff]")
_LOOSE_ACCENT = re.compile(f"[{''.join(_ACCENTS)}]")
_MATHEMATICAL = re.compile("[ℎ\U0001d400-\U0001d7ff]")
# TeX draws the stroke of ≠ before the =, where it would combine with whatever went before.
_STROKE_BEFORE_RELATION = re.compile("\u0338( *)([=<>≤≥≡∼≈≃∈⊂⊃⊆⊇])")
_TILDE_AFTER_TILDE = re.compile("(?<=~)~")
_UNACCENTED_LETTERS = string.ascii_letters + "ı"
_COMMONEST_FIRST = "éáóíúñãüöäèàçêôâõïëîûùòìåšžčřěşğćńźýąężőű"
_UNCOMMON_RANK = 99
# An acute before these letters belongs to the first of them, as in Polish `senno´s´c`.
_SLAVIC_ACUTE = re.compile("´(?:s[cćlmnw´]|zn|ns|c\\b)")


def tidy(text: str) -> str:
    """Return the text with plain letters, composed accents, visible hyphens and single spaces."""
    if text.isascii() and "`" not in text:
        return _SPACES.sub(" ", text) if "  " in text else text
    if "\xad" in text:
        text = _UNSEEN_SOFT_HYPHEN.sub("", text.rstrip())
        text = _VISIBLE_SOFT_HYPHEN.sub("-", text)
    if "\u0338" in text:
        text = _STROKE_BEFORE_RELATION.sub("\\1\\2\u0338", text)
    if _ACCENT_OR_MATHEMATICAL.search(text):
        text = _MATHEMATICAL.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
        text = text.replace("c\u20dd", "©")
        text = _compose_accents(text)
    if "  " in text or not text.isprintable():
        text = _SPACES.sub(" ", text)
    return unicodedata.normalize("NFC", text)


def escaped_tildes(text: str) -> str:
    """Return the text with no two tildes together, so that a paper's own `~~` never marks text as struck out."""
    return _TILDE_AFTER_TILDE.sub(r"\\~", text)


def _compose_accents(text: str) -> str:
    """Put each loose accent on the likelier of its neighbours. TeX draws it before its letter, other systems after."""
    letters = [*text, ""]
    for match in _LOOSE_ACCENT.finditer(text):
        i = match.start()
        if _is_punctuation(text, i):
            continue
        accent = match[0]
        before = letters[i - 1]
        after = letters[i + 1]
        # Under an accent that is drawn apart, an i has no dot.
        on_before = _composed(before, accent) if before != "i" else ""
        on_after = _composed(after, accent)
        precedes_vowel = on_after and accent != "˜" and after in "aeiouı"
        is_commoner_before = _frequency_rank(on_before) < _frequency_rank(on_after)
        is_likelier_before = is_commoner_before and not precedes_vowel and not _SLAVIC_ACUTE.match(text, i)
        if on_before and (before == "ı" or is_likelier_before):
            letters[i - 1] = on_before
            letters[i] = ""
        elif on_after:
            letters[i] = ""
            letters[i + 1] = on_after
    return "".join(letters)


def _is_punctuation(text: str, i: int) -> bool:
    """Return whether the acute or grave accent at `i` stands in for an apostrophe or a quotation mark."""
    before = text[i - 1 : i]
    after = text[i + 1 : i + 2]
    if text[i] == "`":
        is_inside_word = (before.isalpha() or before == "-") and after.isalpha()
        return not is_inside_word
    if text[i] == "´" and after == "s":
        after_s = text[i + 2 : i + 3]
        return not after_s.isalpha() and after_s != "´"
    return False


def _composed(letter: str, accent: str) -> str:
    """Return the letter with this accent on it, or nothing if there is no such character."""
    if not letter.isalpha() or letter not in _UNACCENTED_LETTERS:
        return ""
    composed = unicodedata.normalize("NFC", letter.replace("ı", "i") + _ACCENTS[accent])
    return composed if len(composed) == 1 else ""


def _frequency_rank(letter: str) -> int:
    """Return a number that is lower for a commoner accented letter."""
    if letter and letter.lower() in _COMMONEST_FIRST:
        return _COMMONEST_FIRST.index(letter.lower())
    return _UNCOMMON_RANK
