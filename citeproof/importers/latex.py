"""The LaTeX of a BibTeX value as plain text. What is not known stays as it is, and `%` is never a comment."""

import re
import unicodedata
from contextlib import suppress

_ACCENTS = {
    "`": "\N{COMBINING GRAVE ACCENT}",
    "'": "\N{COMBINING ACUTE ACCENT}",
    "^": "\N{COMBINING CIRCUMFLEX ACCENT}",
    "~": "\N{COMBINING TILDE}",
    "=": "\N{COMBINING MACRON}",
    "u": "\N{COMBINING BREVE}",
    ".": "\N{COMBINING DOT ABOVE}",
    '"': "\N{COMBINING DIAERESIS}",
    "r": "\N{COMBINING RING ABOVE}",
    "H": "\N{COMBINING DOUBLE ACUTE ACCENT}",
    "v": "\N{COMBINING CARON}",
    "d": "\N{COMBINING DOT BELOW}",
    "c": "\N{COMBINING CEDILLA}",
    "k": "\N{COMBINING OGONEK}",
}
# Such as `\"u`, `\c{c}` or `\'\i`.
_ACCENTED_LETTER = re.compile(
    r"""
    \\ (?: (?P<sign> [`'^~=."] ) \s*
         | (?P<named> [urHvdck] ) (?: \s+ | (?=\{) )
    )
    (?: \{ \\? (?P<braced> [A-Za-z] ) \s* \}
      | \\ (?P<dotless> [ij] ) \b \s*
      | (?P<bare> [A-Za-z] )
    )
    """,
    re.VERBOSE,
)
_COMMAND_OR_BRACE = re.compile(
    r"""
      \\ (?P<name> [A-Za-z]+ ) (?P<ending> \{\} | [ ]? )  # `\alpha` or `\ss{}`
    | \\ (?P<escaped> [^A-Za-z] )                         # `\&`
    | [{}]
    """,
    re.VERBOSE,
)
_MATH = re.compile(r"(?<!\\)\$(?=[\\^_<>{])([^$]{1,80})\$")
"""A short formula such as `$^2$`. It must start like one, since `$5 to $10` are prices."""
_ESCAPED_LITERALS = "&%$#_{}[]"
_ESCAPED_SPACES = " ,;\\\n"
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
    """Return a BibTeX value without its braces, and with characters in place of the commands that are known."""
    if "\\" not in value and "{" not in value and "$" not in value:
        return value
    text = _MATH.sub(r"{\1}", value)
    text = _ACCENTED_LETTER.sub(_letter_with_accent, text)
    text = _COMMAND_OR_BRACE.sub(_command_as_text, text)
    return unicodedata.normalize("NFC", text)


def _letter_with_accent(match: re.Match[str]) -> str:
    accent = match["sign"] or match["named"]
    letter = match["braced"] or match["dotless"] or match["bare"]
    return letter + _ACCENTS[accent]


def _command_as_text(command: re.Match[str]) -> str:
    """Return what a command stands for, or the command itself if that is not known. A brace stands for nothing."""
    full_name, ending, escaped = command.groups("")
    if escaped:
        if escaped in _ESCAPED_LITERALS:
            return escaped
        if escaped in _ESCAPED_SPACES:
            return " "
        return command[0]
    name = full_name.removeprefix("text")
    if not name:
        return ""
    if name in _SYMBOLS:
        return _SYMBOLS[name]
    case = "SMALL" if name.islower() else "CAPITAL"
    with suppress(KeyError):
        return unicodedata.lookup(f"GREEK {case} LETTER {name}") + ending.strip("{}")
    if ending:
        return command[0]
    # Its argument loses its braces, and must not run into the name.
    return command[0] + " "
