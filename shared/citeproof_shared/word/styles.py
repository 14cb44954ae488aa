"""What a Word file's styles and automatic numbering say of its paragraphs and runs."""

import re
from collections.abc import Iterator
from typing import Literal

from docx.oxml.ns import qn

from citeproof_shared.word.package import Element, WordFile, WordPart, find, value

_HEADING_STYLE = re.compile(r"heading \d|title|subtitle")
_MOST_BASE_STYLES = 20
"""Styles may be based on each other in a circle."""
_BODY_TEXT_LEVEL = "9"


def whole_number(text: str | None, default: int) -> int:
    """Return the small whole number that an attribute holds, or else the default."""
    return int(text) if text and re.fullmatch("[0-9]{1,6}", text) else default


def _by_attribute(root: Element, tag: str, attribute: str) -> dict[str | None, Element]:
    return {element.get(qn(attribute)): element for element in root.iterfind(qn(tag))}


def _of_part(part: WordPart | None, tag: str, attribute: str) -> dict[str | None, Element]:
    return _by_attribute(part.root, tag, attribute) if part else {}


class Styles:
    """The styles and lists of one file. Ask for the numbers of its paragraphs in order, since they are counted."""

    def __init__(self, file: WordFile) -> None:
        self._styles = _of_part(file.styles, "w:style", "w:styleId")
        self._lists = _of_part(file.numbering, "w:num", "w:numId")
        self._definitions = _of_part(file.numbering, "w:abstractNum", "w:abstractNumId")
        self._counts: dict[str | None, dict[int, int]] = {}
        self._lists_begun: set[tuple[str | None, int]] = set()

    def kind(self, paragraph: Element) -> Literal["caption", "heading", "reference", "text"]:
        """Return what the paragraph's style makes of it."""
        names = self._names(paragraph)
        if any("caption" in name for name in names):
            return "caption"
        level = self._setting(paragraph, "w:pPr/w:pStyle", "w:pPr/w:outlineLvl")
        if level not in (None, _BODY_TEXT_LEVEL) or any(map(_HEADING_STYLE.fullmatch, names)):
            return "heading"
        if names and names[0].endswith("bibliography"):
            return "reference"
        return "text"

    def heading_level(self, paragraph: Element) -> int:
        """Return 1 for the title, 2 for a main heading and so on, or 0 for a paragraph that is no heading."""
        if self.kind(paragraph) != "heading":
            return 0
        for name in self._names(paragraph):
            if _HEADING_STYLE.fullmatch(name):
                return {"title": 1, "subtitle": 0}.get(name, whole_number(name[-1], 0) + 1)
        return whole_number(self._setting(paragraph, "w:pPr/w:pStyle", "w:pPr/w:outlineLvl"), 0) + 2

    def run_properties(self, run: Element, paragraph: Element) -> dict[object, Element]:
        """Return a run's properties by their tags: its own, else its style's, else those of its paragraph's style."""
        owners = [run, *self._chain(value(run, "w:rPr/w:rStyle")), *self._chain(value(paragraph, "w:pPr/w:pStyle"))]
        properties: dict[object, Element] = {}
        for owner in reversed(owners):
            own = find(owner, "w:rPr")
            if own is not None:
                properties.update({child.tag: child for child in own})
        return properties

    def with_styles(self, element: Element, style_path: str) -> list[Element]:
        """Return an element, and then the styles that it has at a path such as `w:pPr/w:pStyle`."""
        return [element, *self._chain(value(element, style_path))]

    def is_skipped(self, paragraph: Element) -> bool:
        """Return whether the paragraph is code, or a line of a table of contents."""
        return any(re.fullmatch(r"toc \d|table of figures|source code", name) for name in self._names(paragraph))

    def is_raised(self, run: Element) -> bool:
        """Return whether the run is a superscript, by its own format or by its style."""
        return self._setting(run, "w:rPr/w:rStyle", "w:rPr/w:vertAlign") == "superscript"

    def next_number(self, paragraph: Element) -> str:
        """Count a paragraph of a list, and return its number. A bullet or a letter gives an empty text."""
        list_id = self._setting(paragraph, "w:pPr/w:pStyle", "w:pPr/w:numPr/w:numId")
        instance = self._lists.get(list_id)
        if list_id is None or instance is None:
            return ""
        depth = whole_number(self._setting(paragraph, "w:pPr/w:pStyle", "w:pPr/w:numPr/w:ilvl"), 0)
        definition_id = value(instance, "w:abstractNumId")
        definition = self._definitions.get(definition_id)
        level = None if definition is None else _by_attribute(definition, "w:lvl", "w:ilvl").get(str(depth))
        if level is None:
            return ""

        # Lists with one definition count on from each other, unless one says that it starts again.
        counts = {other: count for other, count in self._counts.get(definition_id, {}).items() if other <= depth}
        number = counts[depth] + 1 if depth in counts else whole_number(value(level, "w:start"), 1)
        override = _by_attribute(instance, "w:lvlOverride", "w:ilvl").get(str(depth))
        if override is not None and (list_id, depth) not in self._lists_begun:
            number = whole_number(value(override, "w:startOverride"), number)
        self._lists_begun.add((list_id, depth))
        self._counts[definition_id] = {**counts, depth: number}
        return str(number) if (value(level, "w:numFmt") or "decimal").startswith("decimal") else ""

    def _names(self, paragraph: Element) -> list[str]:
        return [(value(style, "w:name") or "").lower() for style in self._chain(value(paragraph, "w:pPr/w:pStyle"))]

    def _setting(self, element: Element, style_path: str, path: str) -> str | None:
        """Return an element's own setting, or else that of its style."""
        for owner in self.with_styles(element, style_path):
            if (setting := value(owner, path)) is not None:
                return setting
        return None

    def _chain(self, style_id: str | None) -> Iterator[Element]:
        """Yield a style and those that it is based on."""
        for _ in range(_MOST_BASE_STYLES):
            if style_id is None or style_id not in self._styles:
                return
            style = self._styles[style_id]
            yield style
            style_id = value(style, "w:basedOn")
