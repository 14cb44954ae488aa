"""Give each heading its level, by its number or by how it is set."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from zotero_fulltext.extract.lines import MAIN_SECTION
from zotero_fulltext.extract.paragraphs import Paragraph

# Such as `2. ` or `2.1 | ` before a word.
NUMBERING = re.compile(r"(\d{1,2}(?:\.\d{1,2})*)\.?\s*\|?\s+(?=[^\W\d])")
_OPENING = re.compile(r"[\W\dI]*(?:introdu|background)", re.IGNORECASE)
_ALWAYS_MAIN = re.compile(r"abstract\W*$|refer[eê]nc\w+s$|bibliogra|literature? cit", re.IGNORECASE)
ABSTRACT = re.compile(r"\W*(?:abstract|summary|resum(?:o|en)|zusammenfassung|摘\s*要)\W*$", re.IGNORECASE)
REFERENCES = re.compile(
    r"""
    [\W\d]*
    (?: r[eé]f[eé]r[eêé]nc\w+ (?: [ ]cited | [ ]list | [ ]and[ ]notes )? \W* $
      | bibliogra | literatur[ea]?[ ]cit | works[ ]cited | literatur \W* $ | 参考文献
    )
    """,
    re.IGNORECASE | re.VERBOSE,
)

TITLE = 1
_SECTION = 2
_SUBSECTION = 3
_SUBSUBSECTION = 4
_RUN_IN = 5

_ABSTRACT_MAX_PAGES = 3


class _Style(NamedTuple):
    """How a heading is set. Styles sort from the least prominent to the most."""

    size: float
    in_capitals: bool
    bold: bool
    upright: bool


def is_opening(text: str) -> bool:
    """Return whether this is the heading of an introduction."""
    return bool(MAIN_SECTION.fullmatch(text) and _OPENING.match(text))


def set_levels(headings: list[Paragraph]) -> None:
    """Give each of the paper's headings, other than its title, its level."""
    minor_styles = _minor_styles([heading for heading in headings if not heading.is_run_in])
    main_fonts = _main_fonts(headings)
    in_abstract = _within_abstract(headings)
    open_ranks: list[int] = []
    for i, heading in enumerate(headings):
        rank = _rank(heading, minor_styles, main_fonts)
        if i in in_abstract and not ABSTRACT.match(heading.text):
            rank = max(rank, _SUBSECTION)
        # A level is a depth, so none is skipped.
        open_ranks = [above for above in open_ranks if above < rank]
        open_ranks.append(rank)
        heading.level = TITLE + len(open_ranks)


def _within_abstract(headings: list[Paragraph]) -> range:
    """Return the indices of a structured abstract's headings, which a manuscript sets as it does its main ones.

    They are known by the paper's starting again, with an introduction after their methods or results.
    """
    start = next((i for i, heading in enumerate(headings) if ABSTRACT.match(heading.text)), len(headings))
    has_passed_opening = False
    for i, heading in enumerate(headings[start + 1 :], start + 1):
        if heading.lines[0].page > headings[start].lines[0].page + _ABSTRACT_MAX_PAGES:
            break
        if is_opening(heading.text):
            if has_passed_opening:
                return range(start + 1, i)
        elif MAIN_SECTION.fullmatch(heading.text) and not ABSTRACT.match(heading.text):
            has_passed_opening = True
    return range(0)


def _minor_styles(headings: list[Paragraph]) -> set[_Style]:
    """Return the styles that are less prominent than that of the main sections."""
    styles = {_style(heading) for heading in headings}
    main_styles = Counter(_style(heading) for heading in headings if MAIN_SECTION.fullmatch(heading.text))
    repeated = [style for style, count in main_styles.items() if count > 1]
    for candidates in (repeated, main_styles, styles):
        if candidates:
            main_style = max(candidates)
            return {style for style in styles if style < main_style}
    return set()


def _main_fonts(headings: list[Paragraph]) -> dict[_Style, str]:
    """Return the font of each style of the main sections, where several have that style and all in one font."""
    fonts: dict[_Style, list[str]] = defaultdict(list)
    for heading in headings:
        if MAIN_SECTION.fullmatch(heading.text) and not heading.is_run_in and not _ALWAYS_MAIN.match(heading.text):
            fonts[_style(heading)].append(heading.lines[0].font)
    return {style: used[0] for style, used in fonts.items() if len(used) > 1 and len(set(used)) == 1}


def _rank(heading: Paragraph, minor_styles: set[_Style], main_fonts: dict[_Style, str]) -> int:
    """Return the level that a heading's number or style suggests."""
    numbering = NUMBERING.match(heading.text)
    if numbering and "." in numbering[1]:
        return min(_SECTION + numbering[1].count("."), _SUBSUBSECTION)
    if _ALWAYS_MAIN.match(heading.text):
        return _SECTION
    if heading.is_run_in:
        return _SECTION if numbering else _RUN_IN
    style = _style(heading)
    if style not in minor_styles:
        # A font's name need not say that it is bold.
        font = heading.lines[0].font
        return _SECTION if numbering or main_fonts.get(style, font) == font else _SUBSECTION
    is_plain_italic = not style.upright and not style.bold
    if is_plain_italic and any(minor.bold for minor in minor_styles):
        return _SUBSUBSECTION
    return _SUBSECTION


def _style(heading: Paragraph) -> _Style:
    line = heading.lines[0]
    size_to_half_point = round(line.size * 2) / 2
    return _Style(size_to_half_point, heading.text.isupper(), line.bold, not line.italic)
