"""The LaTeX of a BibTeX value as plain text. What is not known stays as it is, and `%` is never a comment."""

import re
import unicodedata
from contextlib import suppress

_ACCENTS = dict(
    zip(
        "`'^~=u.\"rHvdck",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327\u0328",
        strict=True,
    )
)
_ACCENTED = re.compile(
    r"""\\(?:([`'^~=."])\s*|([urHvdck])(?:\s+|(?=\{)))(?:\{\\?([A-Za-z])\s*\}|\\([ij])\b\s*|([A-Za-z]))"""
)
_COMMAND = re.compile(r"\\([A-Za-z]+)(\{\}| ?)|\\([^A-Za-z])|[{}]")
_MATH = re.compile(r"(?<!\\)\$(?=[\\^_<>{])([^$]{1,80})\$")
_SYMBOLS = {
    "ss": "ß", "o": "ø", "O": "Ø", "l": "ł", "L": "Ł", "ae": "æ", "AE": "Æ", "oe": "œ", "OE": "Œ", "aa": "å", "AA": "Å",
    "i": "ı", "endash": "–", "emdash": "—", "less": "<", "greater": ">", "leq": "≤", "le": "≤", "geq": "≥", "ge": "≥",
    "pm": "±", "times": "×", "degree": "°", "sim": "~", "approx": "≈", "quotesingle": "'", "quoteright": "’",
    "quoteleft": "‘", "quotedblleft": "“", "quotedblright": "”", "registered": "®", "trademark": "™", "copyright": "©",
    "ldots": "…", "backslash": "\\", "asciitilde": "~", "underscore": "_", "bar": "|", "lambda": "λ",
    **dict.fromkeys(["it", "bf", "em", "emph", "rm", "sc", "tt", "mathrm", "mathit", "url", "mbox", "ensuremath"], ""),
    "superscript": "^", "subscript": "",
}  # fmt: skip


def plain(value: str) -> str:
    if "\\" not in value and "{" not in value and "$" not in value:
        return value
    accented = _ACCENTED.sub(lambda m: (m[3] or m[4] or m[5]) + _ACCENTS[m[1] or m[2]], _MATH.sub(r"{\1}", value))
    return unicodedata.normalize("NFC", _COMMAND.sub(_replacement, accented))


def _replacement(command: re.Match[str]) -> str:
    if command[3]:
        return command[3] if command[3] in "&%$#_{}[]" else " " if command[3] in " ,;\\\n" else command[0]
    name = (command[1] or "").removeprefix("text")
    if name in _SYMBOLS or not name:
        return _SYMBOLS.get(name, "")
    with suppress(KeyError):
        return unicodedata.lookup(f"GREEK {'SMALL' if name.islower() else 'CAPITAL'} LETTER {name}") + command[2].strip(
            "{}"
        )
    return command[0] + " " * (not command[2])
