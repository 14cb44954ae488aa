"""Make a line of the runs of text that stand on it, with tags around those that are raised or lowered.

An em is the font's size.
"""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

import pymupdf

from zotero_fulltext.extract.characters import tidy
from zotero_fulltext.extract.lines import Line, Run

_TAG_OR_IMAGE = re.compile(r"<(?=(?:[/!]?[A-Za-z]|!-)[^<>]*>)|!(?=\[)")
_BOLD_NAME = re.compile(r"bold|black|heavy|demi|semib|smbd|medi\b|[-.](?:Bd|B|BI|Md)(?![a-z])|CMBX", re.IGNORECASE)
_ITALIC_NAME = re.compile(r"ital|obli|(?:It|[-.]B?I)(?![a-z])")
_FAMILY_NAME_CHARS = 12

# A run that is no longer or no larger than this is a symbol or a mark, and does not make a line's fonts mixed.
_SYMBOL_CHARS = 3
_SYMBOL_SIZE_SHARE = 0.85

# The longest run of a line is itself raised or lowered if it is this short, this much smaller and off the baseline.
_SCRIPT_MAX_CHARS = 30
_SCRIPT_SIZE_SHARE = 0.87
_OFF_BASELINE_EMS = 0.1

_SMALL_SIZE_SHARE = 0.92
_SUPERSCRIPT_RISE_EMS = 0.15
_SUBSCRIPT_RISE_EMS = -0.08
_FULL_SIZE_EXPONENT_RISE_EMS = 0.28
_WORD_GAP_EMS = 0.17
_STACKED_SHIFT_EMS = 0.2
_STACKED_OVERLAP_EMS = 0.4

_RINGS = ("◦", "∘", "○")
_ALWAYS_RAISED = ("®", "™", "°", "′")

_Tag = Literal["sup", "sub", ""]


class _Style(NamedTuple):
    family: str
    bold: bool
    italic: bool


def line_from_runs(runs: list[Run], page: int, turn: int) -> Line:
    """Return the line that these runs make, in the style of its main run."""
    if len(runs) == 1:
        main = runs[0]
        mixed = False
        text = main.text
        if ">" in text or "!" in text:  # Saves a call for nearly every line.
            text = escaped(text)
    else:
        main = _main_run(runs)
        mixed = _has_words_in_another_style(runs, main)
        text = _marked_up(runs, main)
    spaced = text[-1:] == " "
    text = tidy(text).strip()
    font, style = font_and_style(main.font, main.flags)
    x1 = runs[-1].x1
    if main.x1 > x1:
        x1 = main.x1
    size = round(main.size, 1)
    parts = runs if len(runs) > 1 else ()
    return Line(text, page, turn, runs[0].x0, x1, main.y, size, font, style.bold, style.italic, mixed, parts, spaced)


def escaped(text: str) -> str:
    """Escape what looks like a tag or an image, so that the paper's own text never turns into markup."""
    if ">" in text or "![" in text:
        return _TAG_OR_IMAGE.sub(r"\\\g<0>", text)
    return text


def _main_run(runs: list[Run]) -> Run:
    """Return the run that gives the line its size and baseline: the longest, unless that is raised or lowered."""
    longest = runs[0]
    for run in runs:
        if len(run.text) > len(longest.text):
            longest = run
    if len(longest.text) >= _SCRIPT_MAX_CHARS:
        return longest
    larger = [
        run
        for run in runs
        if _SCRIPT_SIZE_SHARE * run.size > longest.size and abs(run.y - longest.y) > _OFF_BASELINE_EMS * run.size
    ]
    if larger:
        return max(larger, key=lambda run: len(run.text))
    return longest


def _has_words_in_another_style(runs: list[Run], main: Run) -> bool:
    _, main_style = font_and_style(main.font, main.flags)
    for run in runs:
        if len(run.text) > _SYMBOL_CHARS and run.size > _SYMBOL_SIZE_SHARE * main.size:
            _, style = font_and_style(run.font, run.flags)
            if style != main_style:
                return True
    return False


def _marked_up(runs: list[Run], main: Run) -> str:
    """Join the runs and tag the raised and lowered ones, so that 10⁶ is not 106 and a citation mark is no digit."""
    finished = ""
    open_text = ""
    open_tag: _Tag = ""
    previous = None
    for run in runs:
        tag = "" if run.y == main.y else _tag(run, main)
        text = run.text
        if previous:
            has_gap = run.x0 - previous.x1 > _WORD_GAP_EMS * main.size
            if has_gap or (tag == open_tag and _are_stacked_digits(previous, run)):
                text = " " + text
        if tag == open_tag:
            open_text += text
        else:
            finished += _tagged(open_tag, open_text)
            open_tag = tag
            open_text = text
        previous = run
    return finished + _tagged(open_tag, open_text)


def _tag(run: Run, main: Run) -> _Tag:
    """Return the tag for a run that is raised or lowered against the main one, or else nothing."""
    rise = (main.y - run.y) / main.size if main.size else 0
    if run.size < _SMALL_SIZE_SHARE * main.size:
        if rise > _SUPERSCRIPT_RISE_EMS:
            return "sup"
        if rise < _SUBSCRIPT_RISE_EMS:
            return "sub"
    elif rise > _FULL_SIZE_EXPONENT_RISE_EMS and run.text.strip().lstrip("-−–").isdigit():
        return "sup"
    return ""


def _are_stacked_digits(previous: Run, run: Run) -> bool:
    """Return whether digits meet on different baselines or on top of each other. They are never one number."""
    is_shifted = abs(run.y - previous.y) > _STACKED_SHIFT_EMS * run.size
    if is_shifted or previous.x1 - run.x0 > _STACKED_OVERLAP_EMS * run.size:
        return previous.text[-1].isdigit() and run.text[0].isdigit()
    return False


def _tagged(tag: _Tag, text: str) -> str:
    """Escape the text, and put the tag around it inside any spaces at its ends."""
    text = escaped(text)
    if not tag:
        return text
    inner = text.strip()
    if tag == "sup" and inner in _RINGS:
        return text.replace(inner, "°")
    if inner in _ALWAYS_RAISED:
        return text
    return text.replace(inner, f"<{tag}>{inner}</{tag}>")


@lru_cache(maxsize=1024)
def font_and_style(font: str, flags: int) -> tuple[str, _Style]:
    """Return the name under which a line records this font, and its style."""
    bold = bool(flags & pymupdf.TEXT_FONT_BOLD or _BOLD_NAME.search(font))
    italic = bool(flags & pymupdf.TEXT_FONT_ITALIC or _ITALIC_NAME.search(font))
    # A large font is cut into many Type 3 fonts, which have no name but their object's number.
    name = "Type3" if font.startswith("Type3 (") else font
    return name, _Style(name[:_FAMILY_NAME_CHARS], bold, italic)
