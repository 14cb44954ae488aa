"""Write a formula of MathML or of Word on one line, so that the numbers of its parts never run together."""

from citeproof_shared.word.package import is_on
from zotero_fulltext.extract.files.blocks import Inline, Script
from zotero_fulltext.extract.files.opening import Element

_MATHML_SCRIPTS: dict[str, tuple[Script, ...]] = {
    "msup": ("sup",),
    "mover": ("sup",),
    "msub": ("sub",),
    "munder": ("sub",),
    "msubsup": ("sub", "sup"),
    "munderover": ("sub", "sup"),
}
_NOT_SHOWN = ("annotation", "annotation-xml", "mphantom", "del", "moveFrom", "rPr")
_WORD_SCRIPTS: dict[str, Script] = {"sup": "sup", "deg": "sup", "sub": "sub", "lim": "sub"}
_WORD_FRAMES = {"num": ("(", ")/"), "den": ("(", ")"), "rad": ("√(", ")"), "mr": ("", "; "), "e": ("", "")}


def write_mathml(element: Element, inline: Inline, script: Script) -> None:
    """Write an element of MathML, with all that is in it."""
    name = _name(element)
    if name in _NOT_SHOWN:
        return
    opening, separator, closing = _mathml_frame(element, name)
    inline.write(opening, script)
    text = element.text or ""
    inline.write(text if name == "mtext" else text.strip(), script)
    scripts = dict(enumerate(_MATHML_SCRIPTS.get(name, ()), 1))
    for index, child in enumerate(element):
        if index:
            inline.write(separator, script)
        if script and index in scripts:
            inline.write("^" if scripts[index] == "sup" else "_", script)
        write_mathml(child, inline, script or scripts.get(index, ""))
    inline.write(closing, script)


def _mathml_frame(element: Element, name: str) -> tuple[str, str, str]:
    """Return what stands before an element's children, between them and after them."""
    if name == "mfenced":
        return element.get("open", "("), element.get("separators", ",")[:1], element.get("close", ")")
    frames = {
        "mfrac": ("(", ")/(", ")"),
        "msqrt": ("√(", "", ")"),
        "mroot": ("root(", "; ", ")"),
        "mtable": ("", "; ", ""),
        "mtr": ("", " ", ""),
        "mlabeledtr": ("", " ", ""),
        "mmultiscripts": ("", " ", ""),
        "mspace": (" ", "", ""),
    }
    return frames.get(name, ("", "", ""))


def write_word_formula(element: Element, inline: Inline, script: Script = "") -> None:
    """Write an element of one of Word's equations, with all that is in it."""
    name = _name(element)
    if name in _NOT_SHOWN or is_on(element, "w:rPr/w:vanish"):
        return
    opening, closing = _WORD_FRAMES.get(name, ("", ""))
    if name == "d":
        opening = _word_sign(element, "begChr", "(")
        closing = _word_sign(element, "endChr", ")")
    elif name == "nary":
        opening = _word_sign(element, "chr", "∫")
    elif name in ("e", "sup", "sub"):
        inline.gap()
    inline.write(opening, script)
    if name == "t":
        inline.write(element.text, script)
    for child in element:
        write_word_formula(child, inline, script or _WORD_SCRIPTS.get(name, ""))
    inline.write(closing, script)


def _word_sign(element: Element, name: str, default: str) -> str:
    sign = element.find(f"*/{{*}}{name}")
    return default if sign is None else "".join(sign.values())


def _name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2].rpartition(":")[2]
