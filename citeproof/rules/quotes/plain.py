"""Give a passage one spelling for its signs, spaces and raised text, and remember where each character came from."""

import html
import re
from collections.abc import Callable, Iterable

from citeproof.rules.quotes.separators import THIN_SPACES
from citeproof.rules.quotes.superscripts import DASHES, RAISED, citation_marks, raised_content

_RAISED = re.compile(RAISED)
_ENTITY = re.compile(r"&#?\w{1,32};")
# A subscript states no number, unless it is the level of `CI<sub>90%</sub>`.
_SUBSCRIPT = re.compile(r"<sub>(\d+%)</sub>|<sub>[^<]{0,200}</sub>|[₀-₉]+")
_BREAK = re.compile(r"<br ?/?>")
_BREAK_AFTER_SIGN = re.compile(r"(?:(?<=−)|(?<=[(=|] -)|(?<=[(=|]-))<br ?/?>(?=\.?\d)")
_MARKUP = re.compile(
    r"""
    </?[a-z]+>
    |(?<!\d)[*_]|[*_](?!\ ?\d)  # Emphasis, but not the asterisk of 3.2*10
    |[`\\\xad\u200b-\u200f\u2060\ufeff]
    """,
    re.VERBOSE,
)
_FULL_WIDTH = str.maketrans("０１２３４５６７８９＋％＝＜＞（）［］：；ｅＥＣＩ", "0123456789+%=<>()[]:;eECI")
# Elsewhere these two end a sentence, or part the items of a list.
_FULL_WIDTH_POINT = re.compile(r"(?<=\d)． ?(?=\d)|(?<=[＜＞＝≤≥（－])．(?=\d)")
_FULL_WIDTH_THOUSANDS_COMMA = re.compile(r"(?<=[０-９])(?<![０-９]{4})，(?=[０-９]{3}(?![０-９．]))")
_HYPHEN_OR_EN_DASH = re.compile(f"(?![-−—])[{DASHES}]")
_PLUS_OR_MINUS = re.compile(r"\+/[-−]|plus or minus")
_SWISS_THOUSANDS = re.compile(r"(?<=\d)['’](?=\d{3}(?!\d))")  # 12'480
_PAIR = re.compile(r"(\bF ?\(\d+,|\bCI:? ?[1-9]\d*,)(?=\d{1,3}\))")  # F(2,45) or (95% CI 12,18)
_CLOSED_UP_TO_STATISTIC = re.compile(r"(?<![A-Za-z])(?:CI|IQR)(?=[\d.]{1,9}(?:[-−,:= (]|to){1,4}\d)")  # CI2-8, not CI50
_LINE_BREAK_IN_RANGE = re.compile(r"(?<=\d-)[ \t]{0,9}\r?\n\s*")
_MINUS_IN_WORDS = re.compile(
    r"""
    (?<![\w)])minus\ (?=[\d.$£€])
    | (?: (?<=\bwas\ ) | (?<=\b(?:is|of|to|by|CI)\ ) | (?<==\ ) ) negative\ (?=[\d.$£€])
      (?! \d+ \ \w+ \ (?:after|before|later) | \d+ \ ?[(/] \d+ (?:\.\d+)? \ ?[%)] )  # was negative 3 days later
    """,
    re.VERBOSE,
)
_SPACE_OUTSIDE_NUMBER = re.compile(rf"(?! \S)(?!(?<=\d)[{THIN_SPACES}]\d{{3}}(?!\d))\s+")


class PlainText:
    """A passage without markup. Raised text is spelled `^{6}`, and a citation mark or a `<br>` becomes ` ; `."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.text = source
        self._origins = [(index, index + 1) for index in range(len(source))]

        # The semicolon keeps the numbers on the two sides of a mark apart.
        self._replace((start, end, " ; ") for start, end, _ in citation_marks(source))
        self._substitute(_RAISED, _in_braces)
        self._substitute(_ENTITY, lambda entity: html.unescape(entity[0]))
        self._substitute(_SUBSCRIPT, r" \1")
        self._substitute(_BREAK_AFTER_SIGN, "")
        self._substitute(_BREAK, " ; ")
        self._substitute(_MARKUP, "")
        self._substitute(_FULL_WIDTH_THOUSANDS_COMMA, ",")
        self._substitute(_FULL_WIDTH_POINT, ".")
        self.text = self.text.translate(_FULL_WIDTH)
        self._substitute(_HYPHEN_OR_EN_DASH, "-")
        self._substitute(_PLUS_OR_MINUS, "±")
        self._substitute(_SWISS_THOUSANDS, "")
        self._substitute(_PAIR, r"\1 ")
        self._substitute(_CLOSED_UP_TO_STATISTIC, r"\g<0> ")
        self._substitute(_LINE_BREAK_IN_RANGE, "")
        self._substitute(_MINUS_IN_WORDS, "−")
        self._substitute(_SPACE_OUTSIDE_NUMBER, " ")

    def source_span(self, start: int, end: int) -> tuple[int, int]:
        """Return where `text[start:end]`, which must not be empty, stands in the source."""
        return self._origins[start][0], self._origins[end - 1][1]

    def _substitute(self, pattern: re.Pattern[str], new: str | Callable[[re.Match[str]], str]) -> None:
        self._replace(
            (match.start(), match.end(), match.expand(new) if isinstance(new, str) else new(match))
            for match in pattern.finditer(self.text)
        )

    def _replace(self, changes: Iterable[tuple[int, int, str]]) -> None:
        """Put each new text in the place of a stretch. The stretches come in order, and none is empty."""
        pieces = []
        origins = []
        copied = 0
        for start, end, new in changes:
            old = self.text[start:end]
            kept = len(old) if new.startswith(old) else 0
            pieces += [self.text[copied:start], new]
            origins += self._origins[copied : start + kept]
            origins += [self.source_span(start, end)] * (len(new) - kept)
            copied = end
        if pieces:
            self.text = "".join(pieces) + self.text[copied:]
            self._origins = origins + self._origins[copied:]


def _in_braces(raised: re.Match[str]) -> str:
    """Spell raised text as `^{6}`. A raised dash alone is a minus sign."""
    content = raised_content(raised[0]).replace("}", "")
    if re.fullmatch(f"[{DASHES}]", content):
        return "−"
    return "^{" + content + "}"
