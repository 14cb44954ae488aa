"""Join a number to its minus sign, or to its decimals, where a space or a line's end has parted them.

A dash before a number may also be a range, a subtraction, a pause, a bullet or an empty cell. It is a sign only where
a value is due.
"""

import re

from citeproof_shared.folding import UNSPACED

_MINUS = "−"
_CONTEXT_CHARS = 40
# A dash or a point with a space between it and a digit, or a space between a digit and its point.
_PARTED = re.compile(r"[-−–‐‑.．](?:[ \u2006-\u200a\u202f](?=\.?\d)|(?<=\d \.)(?=\d))")
_NUMBER = re.compile(r"\.?\d")
_DECIMAL = re.compile(r"\d*[.,·]\d")
_FOOTNOTE_MARK = re.compile("<sup>.*")
_LONG_WORD = re.compile(r"[^\W\d]{3}")

# These are matched at the end of the text before a dash.
_AFTER_OPERATOR = re.compile(r"(?:[(\[=<≤≥≈±×]|(?<!</su[bp])>) ?$")
_AFTER_LEAD_IN = re.compile(
    r"""
    (?: [,;:] [ ]?
      | \d[-–]                            # The second limit of `−0.5–−0.1`.
      | \b (?: to | was | were | is | are | of | from | and | at | by | between | than | vs\.? | versus
             | CI | [SW]?MD | β | difference | change | coefficient
           ) [ ]
    ) $
    """,
    re.VERBOSE,
)
_AFTER_WORD = re.compile(r"[^\W\d]{2} $")
_IN_FORMULA = re.compile(r"=[^,;)]*$")

# These are matched at the end of the text up to a point.
_LONE_ZERO = re.compile(r"(?:^|[(\[]|\b[Pp] ?[=<>≤≥] ?|± ?)[-−–]?0\.$")
_LABEL_OR_YEAR = re.compile(r"(?:(?:^|[表图圖図。；]) ?[1-9１-９]\d?|\d{4})[.．]$")
_POINT_APART = re.compile(r"(?:(?<![\w.,])(?<!\d )0|[=≤≥<±] ?[-−–]?\d+) \.$")
_NEXT_BARE_DECIMAL = re.compile(r"\d+ \.\d")
_UNSPACED_PROSE = re.compile(f"[{UNSPACED}，。]")
_DECIMALS = re.compile(r"\d+(?![\d.]\d|\d| [^\W\d]{4})")


def with_whole_numbers(line: str, previous: str) -> str:
    """Return the line without the spaces inside its numbers. `previous` is the line before it in its block, if any."""
    is_plain = line.isascii() and "- " not in line and "0. " not in line and " ." not in line
    if is_plain or not _PARTED.search(line):
        return line
    result = ""
    copied = 0
    for match in _PARTED.finditer(line):
        result += line[copied : match.start() + 1]
        copied = match.end()
        before = f"{previous} {result}".lstrip()[-_CONTEXT_CHARS:]
        after = line[copied : copied + _CONTEXT_CHARS]
        is_point_apart = _POINT_APART.search(before) and not _NEXT_BARE_DECIMAL.match(after)
        if is_point_apart:
            result = result.removesuffix(" .") + "."
        elif not (ends_in_decimal_point(before, after) or _ends_in_sign(before, after)):
            result += match[0][1:]
    return result + line[copied:]


def ends_in_decimal_point(before: str, after: str) -> bool:
    """Return whether `before` ends in the point of a number whose decimals begin `after`."""
    if not before.endswith((".", "．")) or not before[-2:-1].isdigit() or not after[:1].isdigit():
        return False
    if before[-1] == "．" or _UNSPACED_PROSE.search(before):
        return not _LABEL_OR_YEAR.search(before)  # There a sentence ends in another stop.
    return bool(_LONE_ZERO.search(before[-_CONTEXT_CHARS:]) and _DECIMALS.match(after))


def wraps_after_sign(line: str, following: str, *, may_follow_any_word: bool) -> bool:
    """Return whether the dash that ends `line` is the sign of a number that begins `following`.

    With `may_follow_any_word`, nothing suggests that the dash is a pause.
    """
    if not _NUMBER.match(following):
        return False
    lead = line[-_CONTEXT_CHARS:-1]
    if not lead:
        # An en dash alone on its line more often stands for a missing value.
        return line != "–" and _ends_in_sign(line, following)
    if _AFTER_OPERATOR.search(lead) or _AFTER_LEAD_IN.search(lead):
        return True
    if not _AFTER_WORD.search(lead) or _IN_FORMULA.search(lead):
        return False
    return line.endswith(_MINUS) or (may_follow_any_word and bool(_DECIMAL.match(following)))


def _ends_in_sign(before: str, after: str) -> bool:
    """Return whether `before` ends in the minus of a number that begins `after`, although a space parts them."""
    if before.endswith((".", "．")):
        return False
    lead = before[:-1]
    if _AFTER_OPERATOR.search(lead):
        return True
    is_minus = before.endswith(_MINUS)
    is_decimal = bool(_DECIMAL.match(after))
    if not is_minus and not is_decimal:
        return False
    if not lead:
        return not _LONG_WORD.search(_FOOTNOTE_MARK.sub("", after))  # Words make it the bullet of a list.
    if _AFTER_LEAD_IN.search(lead):
        return True
    return is_minus and is_decimal and bool(_AFTER_WORD.search(lead)) and not _IN_FORMULA.search(lead)
