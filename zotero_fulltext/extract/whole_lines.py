"""Put together the pieces of each line outside the tables.

An em is the font's size.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from zotero_fulltext.extract.lines import RIGHT_TO_LEFT, SAME_BASELINE_EMS, Line, Run
from zotero_fulltext.extract.tables import Table

_DROP_CAPITAL_SIZE_RATIO = 1.8
_COMMON_AFTER_A = frozenset(
    {"total", "number", "recent", "large", "growing", "major", "key", "wide", "common", "new", "few"}
)
_SHORT_WORD_CHARS = 4
_WIDEST_GAP_EMS = 5
_LIST_MARK_CHARS = 6


def whole_lines(pieces: list[Line | Table]) -> list[Line | Table]:
    """Join a drop capital to its word, and the pieces of a line to each other.

    Outside tables, a wide gap is only a loose line or a list's indent.
    """
    result: list[Line | Table] = []
    for piece in pieces:
        last = result[-1] if result else None
        if not isinstance(last, Line) or not isinstance(piece, Line):
            result.append(piece)
        elif len(last.text) == 1 and _is_drop_capital(last, piece):
            space = " " if _is_a_word(last.text, piece, pieces) else ""
            result[-1] = replace(piece, text=last.text + space + piece.text, x0=last.x0)
        elif _is_same_line(last, piece):
            result[-1] = _joined(last, piece)
        else:
            result.append(piece)
    return result


def runs_of(line: Line) -> Sequence[Run]:
    """Return the runs of a line. It is its own run if it has only one, or if it has grown beyond them."""
    runs = line.runs
    if runs and runs[0].x0 < line.x0 + line.size and runs[-1].x1 > line.x1 - line.size:
        return runs
    return [Run(line.text, line.font, 0, line.size, line.x0, line.x1, line.y)]


def _is_drop_capital(letter: Line, line: Line) -> bool:
    is_large = letter.size > _DROP_CAPITAL_SIZE_RATIO * line.size
    reaches_down_to_line = line.y < letter.y + 1
    return letter.text.isupper() and is_large and reaches_down_to_line


def _is_a_word(capital: str, line: Line, pieces: list[Line | Table]) -> bool:
    """Return whether a drop capital is a word by itself: `A` before `total`, but not before `lthough`."""
    if capital not in ("A", "I"):
        return False
    rest = line.text.split()[0].lower().rstrip(",.")
    if rest in _COMMON_AFTER_A:
        return True
    # Otherwise the page must have the rest as a word elsewhere, and not the whole.
    page_text = " ".join(piece.text for piece in pieces if isinstance(piece, Line))
    words = Counter(re.findall(r"[a-z]+", page_text.lower()))
    return len(rest) > _SHORT_WORD_CHARS and words[rest] > 1 and not words[capital.lower() + rest]


def _is_same_line(last: Line, piece: Line) -> bool:
    if last.turn != piece.turn or abs(last.y - piece.y) >= SAME_BASELINE_EMS * last.size:
        return False
    if 0 <= piece.x0 - last.x1 < _WIDEST_GAP_EMS * piece.size:
        return True
    return bool(RIGHT_TO_LEFT.search(last.text + piece.text))


def _joined(first: Line, second: Line) -> Line:
    main = max(first, second, key=lambda line: len(line.text))
    both_have_words = min(len(first.text), len(second.text)) > _LIST_MARK_CHARS
    changes_font = both_have_words and first.font != second.font
    return replace(
        main,
        text=f"{first.text} {second.text}",
        x0=min(first.x0, second.x0),
        x1=max(first.x1, second.x1),
        mixed=first.mixed or second.mixed or changes_font,
        runs=[*runs_of(first), *runs_of(second)],
        ends_in_space=second.ends_in_space,
    )
