"""Read the signs that a typesetter has made by turning or mirroring another, such as × from +."""

from zotero_fulltext.extract.artwork import Rectangle
from zotero_fulltext.extract.spans import Span, SpanLine

_TURNS: dict[tuple[float, float], int] = {(1, 0): 0, (0, -1): 1, (-1, 0): 2, (0, 1): 3}
_WHEN_DIAGONAL = {"+": "×", "×": "+"}
_WHEN_REVERSED = dict(zip("<>≤≥⩽⩾←→", "><≥≤⩾⩽→←", strict=True))
_COS_45_DEGREES = 0.707
_COSINE_TOLERANCE = 0.05
_MAX_GAP_EMS = 1.0
_SIGN_WIDTH_EMS = 0.56


def turn_of(line: SpanLine) -> int | None:
    """Return by how many quarter turns anticlockwise a line is turned, or None if it is askew."""
    return _TURNS.get(line["dir"])


def baseline_of(span: Span, turn: int) -> float:
    """Return the span's baseline on the axes of the lines that have this `turn`."""
    return Rectangle(*span["origin"], *span["origin"]).turned(turn).y0


def straighten_signs(lines: list[SpanLine]) -> None:
    """Move each lone sign that is turned against its neighbour into that one's line, as the sign that it shows."""
    if len({line["dir"] for line in lines}) < 2:
        return
    for i, line in enumerate(lines):
        span, *others = line["spans"]
        sign = span["text"].strip()
        if others or (sign not in _WHEN_DIAGONAL and sign not in _WHEN_REVERSED):
            continue
        before = [(other, len(other["spans"])) for other in lines[max(i - 1, 0) : i]]
        after = [(other, 0) for other in lines[i + 1 : i + 2]]
        for other, position in before + after:
            shown = _shown(sign, line, other)
            turn = turn_of(other)
            neighbour = other["spans"][max(position - 1, 0)]
            if shown and turn is not None and _is_beside(span, neighbour, turn):
                other["spans"].insert(position, _set_beside(span, neighbour, turn) | {"text": shown})
                span["text"] = ""
                break


def _shown(sign: str, line: SpanLine, other: SpanLine) -> str:
    """Return what the sign on this line shows to a reader of the other line, or nothing if it is not changed."""
    cosine = line["dir"][0] * other["dir"][0] + line["dir"][1] * other["dir"][1]
    if abs(abs(cosine) - _COS_45_DEGREES) < _COSINE_TOLERANCE:
        return _WHEN_DIAGONAL.get(sign, "")
    if cosine < _COSINE_TOLERANCE - 1:
        return _WHEN_REVERSED.get(sign, "")
    return ""


def _is_beside(span: Span, neighbour: Span, turn: int) -> bool:
    box = Rectangle(*span["bbox"]).turned(turn)
    other = Rectangle(*neighbour["bbox"]).turned(turn)
    gap = max(box.x0 - other.x1, other.x0 - box.x1)
    return other.y0 < (box.y0 + box.y1) / 2 < other.y1 and gap < _MAX_GAP_EMS * span["size"]


def _set_beside(span: Span, neighbour: Span, turn: int) -> Span:
    """Return the span on its neighbour's baseline, as wide as a sign. A turned glyph's box is too wide."""
    box = Rectangle(*span["bbox"]).turned(turn)
    other = Rectangle(*neighbour["bbox"]).turned(turn)
    middle = (box.x0 + box.x1) / 2
    half_width = _SIGN_WIDTH_EMS * span["size"] / 2
    baseline = baseline_of(neighbour, turn)
    back = -turn % len(_TURNS)
    place = Rectangle(middle - half_width, other.y0, middle + half_width, other.y1).turned(back)
    start = Rectangle(middle - half_width, baseline, middle - half_width, baseline).turned(back)
    return span | {"bbox": place, "origin": (start.x0, start.y0)}
