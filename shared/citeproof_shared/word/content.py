"""The elements and characters of a Word file, as it would be with all its tracked changes accepted."""

from collections.abc import Iterator

from docx.oxml.ns import qn

from citeproof_shared.word.package import Element

_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
"""A second copy of a text box, for older programs."""
_NOT_READ = {qn("w:del"), qn("w:moveFrom"), qn("w:pPr"), qn("w:sdtPr"), _FALLBACK}
_CHARACTERS = {qn("w:tab"): "\t", qn("w:ptab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
NOTE_KINDS = {qn("w:footnoteReference"): "footnote", qn("w:endnoteReference"): "endnote"}
_SYMBOL_FONT = {
    0xF000 + code: character
    for code, character in {
        **{ord(same): same for same in " 0123456789%()+,./:;<=>[]"},
        0x2D: "−",
        0x61: "α",
        0x62: "β",
        0x63: "χ",
        0x6B: "κ",
        0x6D: "μ",
        0x74: "τ",
        0xA3: "≤",
        0xB0: "°",
        0xB1: "±",
        0xB3: "≥",
        0xB4: "×",
        0xBB: "≈",
        0xD7: "·",
    }.items()
}
"""The signs of the Symbol font that stand beside numbers, by the private code that Word gives them."""
MOST_COLUMNS = 63
"""Word's own limit."""


def within(element: Element, *tags: str) -> Iterator[Element]:
    """Yield the nearest descendants with these tags, through any wrappers but not through what is deleted."""
    for child in element:
        if child.tag in tags:
            yield child
        elif child.tag not in _NOT_READ:
            yield from within(child, *tags)


def text_of(child: Element) -> str:
    """Return the characters that one child of a run shows."""
    if child.tag == qn("w:t"):
        return (child.text or "").translate(_SYMBOL_FONT)
    if child.tag == qn("w:sym"):
        try:
            code = int(child.get(qn("w:char")) or "", 16)
        except ValueError:
            code = 0
        return _SYMBOL_FONT.get(code | 0xF000, "\N{REPLACEMENT CHARACTER}")
    return _CHARACTERS.get(str(child.tag), "")


def in_symbol_font(text: str) -> str:
    """Return what letters show that are set in the Symbol font, where `³` is `≥`."""
    return "".join(
        _SYMBOL_FONT.get(ord(character) | 0xF000, character) if character <= "ÿ" else character for character in text
    )
