"""Read two glyphs that are drawn over each other as the one sign that they show, such as `<` and a bar as ≤."""

import re
from dataclasses import replace

from zotero_fulltext.extract.lines import MARKUP, Line, Run
from zotero_fulltext.extract.placed_line import Edit, Glyph

_BARS = "−–_=-"
# Each sign by its upper part and its lower part.
_SIGNS = {(upper, bar): sign for upper, sign in (("<", "≤"), (">", "≥")) for bar in _BARS}
_SIGNS |= {("+", bar): "±" for bar in _BARS if bar != "="}
_SIGNS |= {("/", "="): "≠", ("|", "="): "≠", ("/", "∈"): "∉", ("<", "∼"): "≲", (">", "∼"): "≳"}

# Either part may be drawn first, and may be tagged as raised or lowered: `<−`, `_>` or `<sup><</sup>=`.
# The `/=` of `>/=` is how some authors type ≥.
_PARTS = re.compile(
    r"""
    (?= (?P<all>
        (?:<su[bp]>)? (?! </?su[bp]> ) (?<! su[bp] ) (?! (?<=[<>]) /= ) (?P<first> [-−–_=<>+/|∈∼] ) (?:</su[bp]>)? [ ]?
        (?:<su[bp]>)? (?! </?su[bp]> ) (?P<second> [-−–_=<>+/|∈∼] ) (?:</su[bp]>)?
    ))
    """,
    re.VERBOSE,
)
_MIN_OVERLAP_SHARE = 0.6
_TOUCHING_EMS = 0.02
_MAX_STACK_EMS = 1
_SIGN_WIDTH_EMS = 0.5


def may_have_built_sign(text: str) -> bool:
    """Return whether two characters that could make one sign follow each other."""
    return any(_sign_of(match["first"], match["second"]) for match in _PARTS.finditer(text))


def built_signs(text: str, glyphs: dict[int, Glyph]) -> list[Edit]:
    """Return an edit for each pair of characters that overlap as the parts of one sign."""
    edits = []
    for match in _PARTS.finditer(text):
        sign = _sign_of(match["first"], match["second"])
        first = glyphs.get(match.start("first"))
        second = glyphs.get(match.start("second"))
        if sign and first and second and _are_overprinted(first.place, second.place):
            edits.append(Edit(*match.span("all"), _with_open_tags(sign, match["all"])))
    return edits


def join_stacked_parts(lines: list[Line]) -> list[Line]:
    """Join the lines that part at a sign whose upper and lower halves lie too far apart for one line."""
    joined: list[Line] = []
    for line in lines:
        sign = _stacked_sign(joined[-1], line) if joined and line.text[:1] in "−–_=-<" else ""
        if not sign:
            joined.append(line)
            continue
        upper = joined.pop()
        head = re.sub(r"(?:<su[bp]>.</su[bp]>|.)$", "", upper.text)
        tail = re.sub(r"^(?:<su[bp]>.</su[bp]>|.)", "", line.text)
        main = upper if head else line
        whole = replace(main, text=head + sign + tail, x0=upper.x0, x1=line.x1, runs=())
        if not head and joined and _leads_up_to(joined[-1], whole):
            lead = joined.pop()
            whole = replace(lead, text=f"{lead.text} {whole.text}", x1=whole.x1, runs=())
        joined.append(whole)
    return joined


def _are_overprinted(first: Run, second: Run) -> bool:
    """Return whether two glyphs share most of a place. One without a width prints over the glyph that it touches."""
    overlap = min(first.x1, second.x1) - max(first.x0, second.x0)
    narrower, wider = sorted((first.x1 - first.x0, second.x1 - second.x0))
    return wider > 0 and overlap > _MIN_OVERLAP_SHARE * narrower - _TOUCHING_EMS * first.size


def _stacked_sign(upper: Line, lower: Line) -> str:
    """Return the sign that the end of one line makes with the start of the next, which lies right under it."""
    size = max(upper.size, lower.size)
    overlap = upper.x1 - lower.x0
    is_stacked = _SIGN_WIDTH_EMS / 2 * size < overlap < size and abs(lower.y - upper.y) < _MAX_STACK_EMS * size
    if not is_stacked or upper.turn != lower.turn:
        return ""
    top = MARKUP.sub("", upper.text)
    bottom = MARKUP.sub("", lower.text)
    if len(top) == len(bottom) == 1:
        return ""  # A column of plus and minus marks.
    return _SIGNS.get((top[-1:], bottom[:1]), "")


def _leads_up_to(lead: Line, line: Line) -> bool:
    return lead.beside(line) and 0 <= line.x0 - lead.x1 < _SIGN_WIDTH_EMS * lead.size


def _sign_of(first: str, second: str) -> str:
    return _SIGNS.get((first, second)) or _SIGNS.get((second, first), "")


def _with_open_tags(sign: str, parts: str) -> str:
    """Return the sign with those tags of its parts that also hold other text."""
    unpaired = MARKUP.findall(re.sub(r"<(su[bp])>.{1,3}?</\1>", "", parts))
    closing = [tag for tag in unpaired if tag.startswith("</")]
    opening = [tag for tag in unpaired if not tag.startswith("</")]
    return "".join([*closing, sign, *opening])
