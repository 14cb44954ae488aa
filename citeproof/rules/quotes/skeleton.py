"""Reduce a text to its skeleton: the characters that a quote must keep, and a note of what lay between them.

Spaces, dashes and markup are not in the skeleton. They become the *gap* before the next character, because whether
they matter depends on their neighbours: `follow-up` is `followup`, but `12-15` is not `1215`.

A *position* counts the characters of the skeleton, and an *offset* those of the text.
"""

import html
import re
import unicodedata
from array import array
from bisect import bisect_right
from functools import lru_cache
from operator import itemgetter

from citeproof.rules.quotes.superscripts import DASHES, NOTE_SIGNS, RAISED, citation_marks, raised_content
from citeproof_shared.folding import UNSPACED

# The bits of a gap.
SPACE = 1
"""White space, before the dash if there is one."""
SPACE_AFTER = 2
"""White space after the dash."""
CELL = 4
"""A table's cell border or a paragraph's end, before the dash if there is one."""
CELL_AFTER = 8
"""A cell border after the dash."""
THIN = 16
"""A narrow space between groups of thousands."""
EDGE = 32
"""The edge of lowered text or of a mark, which separates digits but not the letters of a word."""
RISE = 64
"""Raised text begins."""
FALL = 128
"""Raised text ends, or a citation mark was taken out."""
EXPONENT_END = 256
"""The raised text that ends here followed a digit."""
MINUS = 512
"""The dash is a minus sign, or raised."""
LONG = 1024
"""The dash is an em dash."""
DASH = 2048
"""Dashes are counted from this bit up: a gap has `gap // DASH` of them, and at least one if `gap >= DASH`."""

_MAX_DASHES = 30
"""The count stops here, so that a gap fits in sixteen bits."""

# Within a number, a point and a comma are characters of their own, which no punctuation matches.
DECIMAL_POINT = "\x01"
NUMBER_COMMA = "\x02"

_TOKEN = re.compile(
    rf"""
    (?P<word>[A-Za-z]+(?![\u0300-\u036f]))
    |(?P<thin>(?<=\d)[\u2009\u200a\u202f\xa0\u2007](?=\d{{3}}(?!\d)))  # The narrow space of 12 480
    |(?P<rule>^\|?(?:[ :]*-{{3,}}[ :]*\|){{1,100}}(?:[ :]*-{{3,}}[ :]*)?$)  # |---|---|
    |(?P<paragraph>[ \t]{{0,9}}\r?\n[ \t]*\r?\n\s*)
    |(?P<space>\s+|[•●▪■‣►]|<br\ ?/?>|^\#{{1,6}}\ |(?<=\d)(?:[*_]|~\\?~)(?=\d))
    |(?P<digits>[0-9]+)
    |(?P<point>
        (?<=\d)[.·∙⋅](?=\d)                           # 0.45
        |(?<![^\s(\[=<>≤≥±+~:,;|*{DASHES}])\.(?=\d)   # p = .45
    )
    |(?P<comma>(?<=\d),(?=\d))
    |(?P<dash>
        [{DASHES}](?:[ \t]*\r?\n\s*(?![\s|\#]))?      # With the line break after it
        |\xad[ \t]*\r?\n\s*                           # A soft hyphen shows at the end of a line.
        |(?<!\w)\xad(?=\d)                            # Before a number, it may be a minus sign.
    )
    |(?P<raised>{RAISED})
    |(?P<lowered><sub>[^<]{{0,200}}</sub>|[₀-₎]+)
    |(?P<invisible></?(?:b|i|u|em|strong|mark|su[bp])>|[*∗_`\xad\u200b-\u200f\u2060-\u2064\ufeff]|~\\?~)
    |(?P<cell>\\?\|)
    |(?P<other>
        &(?:[a-z]{{2,8}}|\#\d{{2,6}});                # &lt;
        |\\[^\w\s]                                    # Markdown's escape
        |[<>!]=|\+/[{DASHES}]|''|‘‘|’’                # One sign, typed as several
        |.[\u0300-\u036f]*                            # Any character, with its accents
    )
    """,
    re.VERBOSE | re.MULTILINE | re.DOTALL,
)
_NOT_AN_EXPONENT = re.compile(f"st|nd|rd|th|o|[+]|{NOTE_SIGNS}")
_DASH = re.compile(f"[{DASHES}]")
_DASH_OR_EMPHASIS = re.compile(f"[{DASHES}*_`]")
_UNSPACED = re.compile(f"[{UNSPACED}]")

# Between two decimals, or degrees of freedom, a comma separates numbers instead of belonging to one.
_LIST_COMMA = re.compile(
    r"""
    \d[.·](?:\d{1,2}|\d{4,}),    # 0.65,1
    |\d[.·]\d+,\d+[.·]           # 0.655,0.981
    |,(?:\d{1,2}|\d{4,})[.·]\d   # 1,12.5
    |\bF\ ?\(\d+,                # F(1,23)
    """,
    re.VERBOSE,
)
_COMMA_CONTEXT = 8
"""How many characters on each side of a comma are searched for `_LIST_COMMA`."""

_EQUIVALENTS = (
    dict.fromkeys("‘’‚‛′ʼ´‹›", "'")
    | dict.fromkeys([*"“”„‟″«»", "''", "‘‘", "’’"], '"')
    | dict.fromkeys(["<=", "⩽", "≦"], "≤")
    | dict.fromkeys([">=", "⩾", "≧"], "≥")
    | dict.fromkeys("∙⋅", "·")
    | {"!=": "≠", "ˆ": "^", "˂": "<", "˃": ">", "℃": "oc", "℉": "of"}
    | dict.fromkeys(map(chr, range(9)), "\ufffd")  # A control character is a glyph that was not mapped.
    | {"∼": "~", "∆": "δ", "⁄": "/", "∕": "/", "×": "x"}
    | dict.fromkeys("°º˚◦", "o")  # Papers also set the degree sign as a raised o.
)
_SIGNS_READ_AS_LETTERS = "×°º˚◦℃℉"


@lru_cache(maxsize=4096)
def is_letter(character: str) -> bool:
    """Return whether this is a letter of a script that separates its words with spaces."""
    if not character:
        return False
    return unicodedata.category(character)[0] in "LM" and not _UNSPACED.match(character)


@lru_cache(maxsize=4096)
def _canonical(token: str) -> str:
    """Return the one spelling of a sign, or of a letter or digit beyond ASCII."""
    if token.startswith("&"):
        token = html.unescape(token)
    elif token.startswith("\\") and len(token) > 1:
        token = token[1:]
    if token.startswith("+/"):
        return "±"
    plain = _EQUIVALENTS.get(token)
    if plain is None:
        plain = unicodedata.normalize("NFKC", token).casefold()
    plain = plain.replace("⁄", "/")
    return "".join(str(unicodedata.decimal(char, char)) for char in plain if not char.isspace())


def _is_list_comma(text: str, offset: int) -> bool:
    """Return whether the comma at this offset, which stands between digits, separates two numbers."""
    start = max(offset - _COMMA_CONTEXT, 0)
    context = text[start : offset + 1 + _COMMA_CONTEXT]
    comma = offset - start
    return any(found.start() <= comma < found.end() for found in _LIST_COMMA.finditer(context))


class Skeleton:
    """A text as its significant characters (`chars`) and the gaps between them (`gaps`)."""

    def __init__(self, text: str, *, without_marks: bool = False) -> None:
        self.text = text
        self.marks: dict[int, str] = {}
        """The citation marks that were taken out, by the position that they stood before."""

        # These three have an item for each word, run of digits or sign.
        self._pieces: list[str] = []
        self._positions: list[int] = []
        self._spans: list[tuple[int, int]] = []

        self._gaps: dict[int, int] = {}
        self._length = 0
        self._gap = 0
        """What has been passed since the last character."""

        scanned = 0
        if without_marks:
            for start, end, content in citation_marks(text):
                self._scan(text, scanned, start)
                self.marks[self._length] = self.marks.get(self._length, "") + content
                self._gap |= FALL | EDGE
                scanned = end
        self._scan(text, scanned, len(text))

        self.chars = "".join(self._pieces)
        self.gaps = array("H", [0]) * (self._length + 1)
        """The gap before each character, and one after the last."""
        for position, gap in self._gaps.items():
            self.gaps[position] = gap
        self.gaps[self._length] = self._gap

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Return where `chars[start:end]` stands in the text."""
        first = bisect_right(self._positions, start) - 1
        last = bisect_right(self._positions, end - 1) - 1
        return self._spans[first][0], self._spans[last][1]

    def gap_span(self, position: int) -> tuple[int, int]:
        """Return where the gap before this position stands in the text. Within a word, it runs backwards."""
        start = self.span(position - 1, position)[1] if position else 0
        end = self.span(position, position + 1)[0] if position < self._length else len(self.text)
        return start, end

    def position_after(self, offset: int) -> int:
        """Return the position of the first word or sign that starts after this offset in the text."""
        piece = bisect_right(self._spans, offset, key=itemgetter(0))
        if piece < len(self._positions):
            return self._positions[piece]
        return self._length

    def _scan(self, text: str, start: int, end: int, outer_span: tuple[int, int] | None = None) -> None:
        """Add the tokens of `text[start:end]`.

        `outer_span` is given for the inside of raised or lowered text, where each token stands for the whole of it.
        """
        for token in _TOKEN.finditer(text, start, end):
            kind = token.lastgroup
            if kind == "space":
                self._gap |= SPACE_AFTER if self._gap >= DASH else SPACE
                continue
            span = token.span() if outer_span is None else outer_span
            if kind in ("word", "digits"):
                self._add(token[0].lower(), span)
            elif kind == "other":
                self._add_other(token[0], span)
            elif kind in ("raised", "lowered"):
                self._add_shifted(token[0], kind == "raised", span)
            elif kind == "point":
                self._add(DECIMAL_POINT, span)
            elif kind == "comma":
                comma = "," if _is_list_comma(text, token.start()) else NUMBER_COMMA
                self._add(comma, span)
            elif kind == "dash":
                self._add_dash(token[0][0])
            else:
                self._add_border(kind)

    def _add_border(self, kind: str | None) -> None:
        """Note a token that only separates. One that is invisible leaves no trace."""
        if kind in ("cell", "rule"):
            self._gap |= SPACE_AFTER | CELL_AFTER if self._gap >= DASH else SPACE | CELL
        elif kind == "paragraph":
            self._gap |= SPACE_AFTER if self._gap >= DASH else SPACE | CELL
        elif kind == "thin":
            self._gap |= THIN

    def _add(self, chars: str, span: tuple[int, int]) -> None:
        """Close the present gap and add these characters after it."""
        if self._gap:
            self._gaps[self._length] = self._gap
            self._gap = 0
        self._pieces.append(chars)
        self._positions.append(self._length)
        self._spans.append(span)
        self._length += len(chars)

    def _add_dash(self, dash: str) -> None:
        # Only the last of several dashes can be the next number's sign, so "before" and "after" refer to that one.
        if self._gap & SPACE_AFTER:
            self._gap = (self._gap & ~SPACE_AFTER) | SPACE
        if self._gap & CELL_AFTER:
            self._gap = (self._gap & ~CELL_AFTER) | CELL
        if dash == "−":
            self._gap |= MINUS
        elif dash in "—―":
            self._gap |= LONG
        if self._gap < _MAX_DASHES * DASH:
            self._gap += DASH

    def _add_other(self, token: str, span: tuple[int, int]) -> None:
        """Add a sign, an escaped character, or a letter or digit beyond ASCII."""
        chars = _canonical(token)
        if chars == '"' and not self._ends_with_digit():
            chars = "'"  # Quoting turns inner quotation marks into single ones. After a digit they may be a unit.

        is_escaped = len(token) > 1 and token[0] in "&\\"
        if is_escaped and not chars:
            self._scan(" ", 0, 1, span)
        elif is_escaped and _DASH_OR_EMPHASIS.fullmatch(chars):
            self._scan(chars, 0, 1, span)
        elif token in _SIGNS_READ_AS_LETTERS or ("/" in chars and len(chars) > 2):
            # `2×3` and `1½` must not read as a word or as `11/2`.
            self._gap |= EDGE
            self._add(chars, span)
            self._gap |= EDGE
        elif chars:
            self._add(chars, span)

    def _add_shifted(self, token: str, is_raised: bool, span: tuple[int, int]) -> None:
        """Add raised or lowered text."""
        if is_raised:
            content = raised_content(token)
        elif token.startswith("<"):
            content = token.removeprefix("<sub>").removesuffix("</sub>")
        else:
            content = unicodedata.normalize("NFKC", token)
        content = content.strip()
        rises = is_raised and not _NOT_AN_EXPONENT.fullmatch(content) and not _DASH.fullmatch(content)
        if content.isalpha() and self._ends_with_decimal():
            rises = False  # `0.15` with a raised `ns`, or with the letter of a group.
        is_exponent = rises and self._ends_with_digit()

        self._gap |= RISE if rises else EDGE
        self._scan(content, 0, len(content), span)
        self._gap |= EDGE
        if self._gap >= DASH:
            self._gap |= MINUS
        if is_raised:
            self._gap |= FALL
        if is_exponent:
            self._gap |= EXPONENT_END

    def _ends_with_decimal(self) -> bool:
        return self._ends_with_digit() and self._pieces[-2:-1] in ([DECIMAL_POINT], [NUMBER_COMMA])

    def _ends_with_digit(self) -> bool:
        return bool(self._pieces) and self._pieces[-1][-1].isdigit()
