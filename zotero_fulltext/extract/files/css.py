"""How a browser on a wide screen would show each element of a page: whether at all, and whether raised or struck."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import cssselect2
import tinycss2
from tinycss2.color4 import Color, parse_color

from zotero_fulltext.extract.files.blocks import Script
from zotero_fulltext.extract.files.colours import BLACK, FAINTEST, WHITE, Colour, blends_in
from zotero_fulltext.extract.files.opening import Element

Style = dict[str, str]

_PROPERTY = re.compile(
    r"""
    display | (?:content-)?visibility | opacity | color | background(?:-color|-image)? | font(?:-size)?
    | position | left | right | top | margin-left | text-indent | clip(?:-path)? | transform
    | overflow(?:-y)? | (?:max-)?(?:height|width) | vertical-align | text-decoration(?:-line)? | mso-hide
    """,
    re.VERBOSE,
)
_LENGTH = re.compile(r"(-?(?:\d+\.?\d*|\.\d+))(px|pt|r?em|ex|%|vw|vh|)")
_RELATIVE_SIZE = re.compile(r"[\d.]+(?:e[mx]|%)")
_PIXELS = {"pt": 4 / 3, "em": 16, "rem": 16, "ex": 8, "%": 0.16, "vw": 13, "vh": 8}
_SCREEN_PIXELS = 1280
_OFF_SCREEN_PIXELS = -900
_SMALLEST_TEXT_PIXELS = 3
_WIDTH_CONDITION = re.compile(r"\(\s*(min|max)-(?:device-)?width\s*:\s*([^\s)]+)\s*\)")
_OTHER_MEDIUM = re.compile(r"\b(?:print|speech|dark|portrait|forced-colors|amzn-\w+)\b|width\s*<")
_CLIPPED_AWAY = re.compile(r"rect\((?:[01](?:px)?[ ,]*){4}\)|inset\((?:50|100)%\)|scale[xy]?\(0\)")
_SCRIPTS: dict[str, Script] = {"sup": "sup", "super": "sup", "text-top": "sup", "sub": "sub"}


class Look(NamedTuple):
    """What an element's text inherits."""

    script: Script = ""
    is_struck: bool = False
    is_invisible: bool = False
    is_tiny: bool = False
    colour: Colour | None = BLACK
    background: Colour | None = WHITE
    """None where it is not known, as over a picture."""

    @property
    def is_shown(self) -> bool:
        """Whether the text can be seen."""
        return not (self.is_invisible or self.is_tiny or blends_in(self.colour, self.background))

    def within(self, element: Element, style: Style) -> "Look":
        """Return the look of a child that has this style."""
        written_size = style.get("font-size", style.get("font", "").partition("/")[0])
        # A multiple of a tiny size is tiny too.
        size = None if self.is_tiny and _RELATIVE_SIZE.fullmatch(written_size) else _pixels(written_size)
        decoration = style.get("text-decoration-line", style.get("text-decoration", ""))
        visibility = style.get("visibility", "inherit")
        colour = style.get("color", element.get("color", "inherit"))
        return Look(
            script=self.script or _script(element, style),
            is_struck=self.is_struck or element.tag in ("s", "strike", "del") or "line-through" in decoration,
            is_invisible=self.is_invisible if visibility == "inherit" else visibility in ("hidden", "collapse"),
            is_tiny=self.is_tiny if size is None else size < _SMALLEST_TEXT_PIXELS,
            colour=self.colour if colour == "inherit" else _colour(colour),
            background=self._background_under(element, style),
        )

    def _background_under(self, element: Element, style: Style) -> Colour | None:
        if style.get("background-image", "none") != "none" or style.get("position") in ("absolute", "fixed"):
            return None
        written = style.get("background-color", style.get("background", element.get("bgcolor", "none")))
        if written in ("none", "transparent", "inherit", "initial"):
            return self.background
        colour = _colour(written)
        return colour if colour and colour[3] == 1 else None


def is_removed(element: Element, style: Style) -> bool:
    """Return whether nothing within the element can be seen."""
    is_closed = element.get("hidden") is not None or (element.tag == "dialog" and element.get("open") is None)
    default_display = "" if element.get("popover") is None else "none"
    if is_closed or style.get("display", default_display) == "none":
        return True
    if not style:
        return False
    if style.get("content-visibility") == "hidden" or style.get("mso-hide") == "all":
        return True
    if _is_below(style, ["opacity"], FAINTEST):
        return True
    if _is_below(style, ["left", "right", "top", "margin-left", "text-indent"], _OFF_SCREEN_PIXELS):
        return True
    is_cropped = bool({"hidden", "clip"} & {style.get("overflow"), style.get("overflow-y")})
    if is_cropped and _is_below(style, ["height", "max-height", "width", "max-width"], _SMALLEST_TEXT_PIXELS):
        return True
    return any(_CLIPPED_AWAY.fullmatch(style.get(name, "")) for name in ("clip", "clip-path", "transform"))


def styles_of(root: Element, sheets: Iterable[str]) -> dict[Element, Style]:
    """Return the style of each element that has one, from the sheets and from its own attribute."""
    matcher = cssselect2.Matcher()
    has_rules = False
    for sheet in sheets:
        for selector, declarations in _rules(sheet):
            matcher.add_selector(selector, declarations)
            has_rules = True
    styles = {}
    for wrapper in cssselect2.ElementWrapper.from_html_root(root).iter_subtree():
        element = wrapper.etree_element
        declarations = []
        if has_rules:
            declarations = [each for *_, pseudo, matched in matcher.match(wrapper) if not pseudo for each in matched]
        if own := element.get("style"):
            declarations += _declarations(own)
        if declarations:
            declarations.sort(key=lambda declaration: declaration.is_important)
            styles[element] = {declaration.name: declaration.value for declaration in declarations}
    return styles


def applies_on_screen(media: str) -> bool:
    """Return whether a list of media queries, such as `print, (max-width: 600px)`, holds on a wide screen."""
    return any(map(_holds, media.lower().split(",")))


def _holds(query: str) -> bool:
    holds = not _OTHER_MEDIUM.search(query)
    for bound, length in _WIDTH_CONDITION.findall(query):
        pixels = _pixels(length) or 0
        holds &= pixels <= _SCREEN_PIXELS if bound == "min" else pixels >= _SCREEN_PIXELS
    return holds != query.strip().startswith("not ")


class _Declaration(NamedTuple):
    name: str
    value: str
    is_important: bool


def _rules(sheet: Any) -> Iterator[tuple[Any, list[_Declaration]]]:
    for rule in tinycss2.parse_stylesheet(sheet, skip_comments=True, skip_whitespace=True):
        if rule.type == "at-rule" and rule.content:
            is_for_screen = rule.lower_at_keyword == "media" and applies_on_screen(tinycss2.serialize(rule.prelude))
            if is_for_screen or rule.lower_at_keyword in ("layer", "supports"):
                yield from _rules(rule.content)
        elif rule.type == "qualified-rule" and (declarations := _declarations(rule.content)):
            try:
                selectors = cssselect2.compile_selector_list(rule.prelude)
            except cssselect2.SelectorError:
                continue  # A browser also passes over a rule that it does not understand.
            for selector in selectors:
                yield selector, declarations


def _declarations(content: Any) -> list[_Declaration]:
    return [
        _Declaration(each.lower_name, tinycss2.serialize(each.value).strip().lower(), each.important)
        for each in tinycss2.parse_blocks_contents(content, skip_comments=True)
        if each.type == "declaration" and _PROPERTY.fullmatch(each.lower_name)
    ]


def _script(element: Element, style: Style) -> Script:
    """Return whether the element is raised or lowered: by its tag, by its alignment, or by being moved."""
    if element.tag in _SCRIPTS:
        return _SCRIPTS[str(element.tag)]
    if element.tag not in ("span", "a", "small", "font", "i", "em"):
        return ""
    alignment = style.get("vertical-align", "")
    if alignment in _SCRIPTS:
        return _SCRIPTS[alignment]
    rise = _pixels(alignment) or 0
    if style.get("position") == "relative":
        rise -= _pixels(style.get("top", "")) or 0
    if abs(rise) < _SMALLEST_TEXT_PIXELS:
        return ""
    return "sup" if rise > 0 else "sub"


def _is_below(style: Style, names: list[str], limit: float) -> bool:
    lengths = [_pixels(style[name]) for name in names if name in style]
    return any(length is not None and length < limit for length in lengths)


def _pixels(value: str) -> float | None:
    length = _LENGTH.fullmatch(value)
    return float(length[1]) * _PIXELS.get(length[2], 1) if length else None


def _colour(value: str) -> Colour | None:
    colour = parse_color(value)
    if not isinstance(colour, Color) or colour.space not in ("srgb", "hsl", "hwb"):
        return None
    return tuple(part or 0 for part in colour.to("srgb"))
