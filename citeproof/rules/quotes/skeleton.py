"""A text without its typography: the characters that a quote must keep, and a note of what lay between them.

Spaces, dashes and markup are not in the skeleton. They become the *gap* before the next character, because whether
they matter depends on their neighbours: `follow-up` is `followup`, but `12-15` is not `1215`.
"""

import html
import re
import unicodedata
from array import array
from bisect import bisect_right
from functools import lru_cache

from citeproof.rules.quotes.superscripts import DASHES, NOTE_SIGNS, RAISED, citation_marks, raised_content
from citeproof_shared.folding import UNSPACED

# The bits of a gap.
SPACE = 1
"""White space, before the dash if there is one."""
SPACE_AFTER = 2
CELL = 4
"""A table's cell border or a paragraph's end, before the dash if there is one."""
CELL_AFTER = 8
THIN = 16
"""A narrow space between groups of thousands."""
EDGE = 32
"""The edge of lowered text or of a mark, which parts digits but not the letters of a word."""
RISE = 64
FALL = 128
EXPONENT_END = 256
MINUS = 512
"""The dash is a minus sign, or raised."""
LONG = 1024
"""The dash is an em dash."""
DASH = 2048
"""Dashes are counted from this bit up."""

DECIMAL_POINT, NUMBER_COMMA = "\x01", "\x02"

_TOKEN = re.compile(
    rf"""(?P<word>[A-Za-z]+(?![\u0300-\u036f]))
    |(?P<thin>(?<=\d)[\u2009\u200a\u202f\xa0\u2007](?=\d{{3}}(?!\d)))
    |(?P<rule>^\|?(?:[ :]*-{{3,}}[ :]*\|){{1,100}}(?:[ :]*-{{3,}}[ :]*)?$)
    |(?P<paragraph>[ \t]{{0,9}}\r?\n[ \t]*\r?\n\s*)
    |(?P<space>\s+|[•●▪■‣►]|<br\ ?/?>|^\#{{1,6}}\ |(?<=\d)[*_](?=\d))
    |(?P<digits>[0-9]+)
    |(?P<point>(?<=\d)[.·∙⋅](?=\d)|(?<![^\s(\[=<>≤≥±+~:,;|*{DASHES}])\.(?=\d))
    |(?P<comma>(?<=\d),(?=\d))
    |(?P<dash>[{DASHES}](?:[ \t]*\r?\n\s*(?![\s|\#]))?|\xad[ \t]*\r?\n\s*|(?<!\w)\xad(?=\d))
    |(?P<raised>{RAISED})
    |(?P<lowered><sub>[^<]{{0,200}}</sub>|[₀-₎]+)
    |(?P<unseen></?(?:b|i|u|em|strong|mark|su[bp])>|[*∗_`\xad\u200b-\u200f\u2060-\u2064\ufeff]|~~)
    |(?P<cell>\\?\|)
    |(?P<other>&(?:[a-z]{{2,8}}|\#\d{{2,6}});|\\[^\w\s]|[<>!]=|\+/[{DASHES}]|''|‘‘|’’|.[\u0300-\u036f]*)
    """,
    re.VERBOSE | re.MULTILINE | re.DOTALL,
)
_NOT_AN_EXPONENT = re.compile(f"st|nd|rd|th|o|[+]|{NOTE_SIGNS}")
# Between two decimals, or degrees of freedom, a comma parts numbers instead of belonging to one.
_LIST_COMMA = re.compile(r"\d[.·](?:\d{1,2}|\d{4,}),|\d[.·]\d+,\d+[.·]|,(?:\d{1,2}|\d{4,})[.·]\d|\bF ?\(\d+,")
_SAME = (
    dict.fromkeys("‘’‚‛′ʼ´‹›", "'")
    | dict.fromkeys([*"“”„‟″«»", "''", "‘‘", "’’"], '"')
    | dict.fromkeys(["<=", "⩽", "≦"], "≤")
    | dict.fromkeys([">=", "⩾", "≧"], "≥")
    | dict.fromkeys("∙⋅", "·")
    | {"!=": "≠", "˂": "<", "˃": ">", "℃": "oc", "℉": "of"}
    | dict.fromkeys(map(chr, range(9)), "\ufffd")  # A control character is a glyph that was not mapped.
    | {"∼": "~", "∆": "δ", "⁄": "/", "∕": "/", "×": "x"}
    | dict.fromkeys("°º˚◦", "o")  # Papers also set the degree sign as a raised o.
)
_UNSPACED = re.compile(f"[{UNSPACED}]")


@lru_cache(maxsize=4096)
def is_letter(character: str) -> bool:
    """A letter of a script that parts its words with spaces."""
    return bool(character) and unicodedata.category(character)[0] in "LM" and not _UNSPACED.match(character)


@lru_cache(maxsize=4096)
def _canonical(token: str) -> str:
    token = html.unescape(token) if token[0] == "&" else token[1:] if token[0] == "\\" and token[1:] else token
    if token.startswith("+/"):
        return "±"
    plain = _SAME.get(token) or unicodedata.normalize("NFKC", token).casefold()
    return "".join(str(unicodedata.decimal(c, c)) for c in plain.replace("⁄", "/") if not c.isspace())


class Skeleton:
    def __init__(self, text: str, *, without_marks: bool = False) -> None:
        self.text = text
        self.marks: dict[int, str] = {}
        """The citation marks that were taken out, by the position that they stood before."""
        self._pieces: list[str] = []
        self._positions: list[int] = []
        self._spans: list[tuple[int, int]] = []
        self._gaps: dict[int, int] = {}
        self._length = self._gap = 0
        done = 0
        for start, end, content in citation_marks(text) if without_marks else ():
            self._scan(text, done, start)
            self.marks[self._length] = self.marks.get(self._length, "") + content
            self._gap |= FALL | EDGE
            done = end
        self._scan(text, done, len(text))
        self.chars = "".join(self._pieces)
        self.gaps = array("H", bytes(2 * (self._length + 1)))
        """The gap before each character, and one after the last."""
        for position, gap in (self._gaps | {self._length: self._gap}).items():
            self.gaps[position] = gap

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Where `chars[start:end]` stands in the text."""
        first, last = bisect_right(self._positions, start) - 1, bisect_right(self._positions, end - 1) - 1
        return self._spans[first][0], self._spans[last][1]

    def position_after(self, offset: int) -> int:
        """The position of the first word or sign that starts after this offset in the text."""
        token = bisect_right(self._spans, offset, key=lambda span: span[0])
        return self._positions[token] if token < len(self._positions) else self._length

    def _scan(self, text: str, start: int, end: int, span: tuple[int, int] | None = None) -> None:
        """`span` is given for the inside of raised or lowered text, which stands for the whole of it."""
        for token in _TOKEN.finditer(text, start, end):
            kind = token.lastgroup
            if kind == "space":
                self._gap |= SPACE_AFTER if self._gap >= DASH else SPACE
            elif kind in ("word", "digits"):
                self._add(token[0].lower(), span or token.span())
            elif kind in ("raised", "lowered"):
                self._add_shifted(token[0], kind == "raised", span or token.span())
            elif kind == "other":
                self._add_other(token[0], span or token.span())
            elif kind == "point":
                self._add(DECIMAL_POINT, span or token.span())
            elif kind == "comma":
                around = text[max(token.start() - 8, 0) : token.end() + 8]
                listed = any(m.start() <= min(token.start(), 8) < m.end() for m in _LIST_COMMA.finditer(around))
                self._add("," if listed else NUMBER_COMMA, span or token.span())
            elif kind == "dash":
                self._add_dash(token[0][0])
            elif kind in ("cell", "rule"):
                self._gap |= SPACE_AFTER | CELL_AFTER if self._gap >= DASH else SPACE | CELL
            elif kind == "paragraph":
                self._gap |= SPACE_AFTER if self._gap >= DASH else SPACE | CELL
            elif kind == "thin":
                self._gap |= THIN

    def _add(self, chars: str, span: tuple[int, int]) -> None:
        if self._gap:
            self._gaps[self._length] = self._gap
            self._gap = 0
        self._pieces.append(chars)
        self._positions.append(self._length)
        self._spans.append(span)
        self._length += len(chars)

    def _add_dash(self, dash: str) -> None:
        """Only the last of several dashes can be the next number's sign."""
        if self._gap >= DASH:
            self._gap = self._gap & ~(SPACE_AFTER | CELL_AFTER) | (self._gap & (SPACE_AFTER | CELL_AFTER)) >> 1
        self._gap |= MINUS if dash == "−" else LONG if dash in "—―" else 0
        self._gap += DASH if self._gap < 30 * DASH else 0

    def _add_other(self, token: str, span: tuple[int, int]) -> None:
        chars = _canonical(token)
        if chars == '"' and not (self._pieces and self._pieces[-1][-1].isdigit()):
            chars = "'"  # Quoting turns inner quotation marks into single ones. After a digit they may be a unit.
        if len(token) > 1 and token[0] in "&\\" and (not chars or re.fullmatch(f"[{DASHES}*_`]", chars)):
            self._scan(chars or " ", 0, 1, span)
        elif chars:
            # `2×3` and `1½` must not read as a word or as `11/2`.
            parts = EDGE if token in "×°º˚◦℃℉" or ("/" in chars and len(chars) > 2) else 0
            self._gap |= parts
            self._add(chars, span)
            self._gap |= parts

    def _add_shifted(self, token: str, is_raised: bool, span: tuple[int, int]) -> None:
        lowered = token[5:-6] if token[0] == "<" else unicodedata.normalize("NFKC", token)
        content = (raised_content(token) if is_raised else lowered).strip()
        rises = is_raised and not _NOT_AN_EXPONENT.fullmatch(content) and not re.fullmatch(f"[{DASHES}]", content)
        is_exponent = rises and bool(self._pieces) and self._pieces[-1][-1].isdigit()
        self._gap |= RISE if rises else EDGE
        self._scan(content, 0, len(content), span)
        if self._gap >= DASH:
            self._gap |= MINUS
        self._gap |= EDGE | (FALL if is_raised else 0) | (EXPONENT_END if is_exponent else 0)
