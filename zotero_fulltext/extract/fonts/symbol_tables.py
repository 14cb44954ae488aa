"""What the characters of symbol fonts really are. Such fonts draw `<` but report `,`, or draw `=` but report `¼`."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Family:
    """A family of symbol fonts."""

    characters: dict[str, str]
    """What it draws for each character that it reports."""
    doubtful: re.Pattern[str] | None = None
    """Characters that this family cannot really draw. If the table lacks one, it is unmapped."""


def _pairs(reported: str, drawn: str) -> dict[str, str]:
    """Pair each reported character with the drawn one in the same place."""
    return dict(zip(reported, drawn, strict=True))


def _from_code(first: int, drawn: str) -> dict[str, str]:
    """Pair the codes from `first` on with these drawn characters."""
    return {chr(first + i): character for i, character in enumerate(drawn)}


_ALPHANUMERIC = re.compile(r"[A-Za-z0-9]")
_ADOBE_GREEK = _pairs("abcdefghijklmnopqrstuvwxyz", "αβχδεφγηιϕκλμνοπθρστυϖωξψζ") | _pairs(
    "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ"
)
_ADOBE_SYMBOL = (
    _ADOBE_GREEK
    | _pairs(" !#%&()+,./0123456789:;<=>?[]_{|}", " !#%&()+,./0123456789:;<=>?[]_{|}")
    | _pairs("*-@~\xa2\xa3\xa5\xab\xac\xad\xae\xaf\xb0\xb1\xb2\xb3\xb4", "∗−≅∼′≤∞↔←↑→↓°±″≥×")
    | _pairs("\xb5\xb6\xb7\xb8\xb9\xba\xbb\xbc\xce\xd2\xd3\xd4\xd6\xd7\xe2\xe3\xe4\xe5", "∝∂•÷≠≡≈…∈®©™√⋅®©™∑")
)
# The Symbol font also reports its codes in the Private Use Area, from U+F000 on.
SYMBOL_PRIVATE_USE = {chr(0xF000 + ord(reported)): drawn for reported, drawn in _ADOBE_SYMBOL.items()}

_TEX_SYMBOLS = (
    _from_code(0, "−·×*÷⋄±∓⊕⊖⊗⊘⊙○°•≍≡⊆⊇≤≥⪯⪰∼≈⊂⊃≪≫≺≻")
    | _pairs('!"#$012389?', "→↑↓↔′∞∈∋∀∃⊥")
    | _pairs("fghijkprxyz¼þðÞ½\x8a", "{}⟨⟩|‖√∇§†‡=+()[]")
)
_TEX_ITALIC = _from_code(0, "ΓΔΘΛΞΠΣΥΦΨΩαβγδϵζηθικλμνξπρστυϕχ") | _pairs('!"#:;=@`', "ωεϑ.,/∂ℓ")
_TEX_ACCENTS = _from_code(18, "`´ˇ˘¯˚¸ßæœøÆŒØ") | _pairs("\x10€~_^", "ı¨˜˙ˆ")
_MATHEMATICAL_PI = _pairs("1234567890,.#$", "+−×÷=±∓°′″<>≤≥") | _pairs("abgdDlmprstx", "αβγδΔλμπρστχ")

_ASCII = _from_code(0x21, "".join(map(chr, range(0x21, 0x7F))))
_TEX_TEXT = _ASCII | _from_code(0, "ΓΔΘΛΞΠΣΥΦΨΩﬀﬁﬂﬃﬄıȷ`´ˇ˘¯˚¸ßæœøÆŒØ") | _pairs("\"'<>\\^_`{|}~\x7f", "”’¡¿“ˆ˙‘–—˝˜¨")
_TEX_CORK = (
    _ASCII
    | _from_code(0, "`´ˆ˜¨˝˚ˇ˘¯˙¸˛‚‹›“”„«»–—")
    | _from_code(0x19, "ıȷﬀﬁﬂﬃﬄ")
    | _from_code(0x7F, "-ĂĄĆČĎĚĘĞĹĽŁŃŇŊŐŔŘŚŠŞŤŢŰŮŸŹŽŻĲİđ§ăąćčďěęğĺľłńňŋőŕřśšşťţűůÿźžżĳ¡¿£")
    | _from_code(0xC0, "".join(map(chr, range(0xC0, 0x100))))
    | _pairs("'`\xd7\xf7\xff", "’‘Œœß")
)
_TEX_COMPANION = _pairs("=\x84\x85\x87\x88\x97\xbf\xd6\xf6", "−†‡‰•™€×÷")
_TEX_LARGE_SIGNS = _from_code(0, "()[]") | _from_code(16, "()()[]") | _pairs("PXQYRZ", "∑∑∏∏∫∫")
# Most TrueType fonts have the printable characters of Mac OS Roman as their glyphs from number 3 on.
_STANDARD_GLYPH_ORDER = _from_code(3, bytes([*range(0x20, 0x7F), *range(0x80, 0x100)]).decode("mac_roman"))
_WINDOWS = _from_code(0x21, bytes(range(0x21, 0x100)).decode("cp1252", "replace"))
_GREEK_WITH_LATIN_SHAPES = "ΑΒΕΖΗΙΚΜΝΟΡΤΥΧο"

ENCODINGS = (
    _TEX_TEXT,
    _TEX_CORK,
    _TEX_COMPANION,
    _ASCII | _TEX_ITALIC,
    _TEX_SYMBOLS,
    _TEX_LARGE_SIGNS,
    {code: drawn for code, drawn in _ADOBE_SYMBOL.items() if drawn not in _GREEK_WITH_LATIN_SHAPES},
    _STANDARD_GLYPH_ORDER,
    _WINDOWS,
)
"""The usual meanings of a font's codes. A code is given as the character with that number.

A font's shapes show which of them it follows. TeX calls the first six OT1, T1, TS1, OML, OMS and OMX.
"""

# Matched against the end of the font's name, since subsetting adds prefixes.
_FAMILIES = {
    r"AdvP4C4E74|AdvMacMthSyN?|TeX_CM_Maths_Symbols|CMB?SY\d+": Family(_TEX_SYMBOLS),
    r"AdvP4C4E51": Family(_TEX_ITALIC),
    r"AdvP4C4E59": Family(_TEX_ACCENTS),
    r"AdvP4C4E46": Family(_pairs("PXQYRZ", "∑∑∏∏∫∫"), _ALPHANUMERIC),
    r"AdvPS?7DA6|MathematicalPi-One|Universal-Greekwith\w*": Family(_MATHEMATICAL_PI, _ALPHANUMERIC),
    r"AdvPi1": Family(_pairs("45abgdDm", "><αβγδΔμ"), _ALPHANUMERIC),
    r"AdvPi3": Family({"#": "©"}, _ALPHANUMERIC),
    r"AdvPSMP1[03]": Family(_pairs("abcdeghklpqrsvxDR", "αβγδεηθλμπρστχωΔΣ"), _ALPHANUMERIC),
    r"AdvPS4721B4|AdvPS3F4C13": Family(_pairs("abcdghklmnpqrstuDFSU", "αβχδγηκλμνπθρστωΔΦΣΩ"), _ALPHANUMERIC),
    r"AdvPS3FDD77": Family({"z": "≈", "w": "∼"}, _ALPHANUMERIC),
    r"AdvPS44A44B": Family({"$": "·"}, _ALPHANUMERIC),
    r"AdvPS40C6FB": Family({"/": "→"}, _ALPHANUMERIC),
    r"AdvTT454a7a89": Family({"b": "<", "N": ">"}),
    r"AdvEls-ent2": Family({"w": "†", "z": "‡", "y": "§"}, _ALPHANUMERIC),
    r"AdvEls-ent3": Family({"s": "®"}, _ALPHANUMERIC),
    r"AdvEls-ent4": Family({"o": "<", "p": "≤"}, _ALPHANUMERIC),
    r"AdvEls-ent5": Family({"X": "≥"}, _ALPHANUMERIC),
    r"AdvT\d{3}": Family({"\xdf": "©"}),
    r"AdvPSSym": Family({reported: _ADOBE_SYMBOL[reported] for reported in "\xd2\xd3\xd4"}),
    r"MT-Symbol": Family(_pairs("\xa2\xa3\xb2\xb3\xb4", "′≤″≥×")),
    r"AdvOT\w+(?:\.\w+)?\+e[01]": Family({"\ue103": "fi", "\ue104": "fl", "\ue09d": "ft"}),
    r"Wingdings[-\w]*": Family(_pairs("\uf0a7\uf0b7\uf06c\uf0d8\uf0fc\uf0fb\uf0e0\uf020", "••••✓✗→ ")),
}

# Linotype's Mathematical Pi fonts name their glyphs by catalogue number.
_CATALOGUE = (
    "9004Δ 9251α 9252β 9253γ 9254δ 9260κ 9261λ 9262μ 9273χ 11001+ 11002− 11003× 11005= 11006± 11011∼ 11015≈ "
    "11021< 11022> 11032′ 11034° 11349≤ 11350≥"
)
GLYPH_NAMES = {f"H{entry[:-1]}": entry[-1] for entry in _CATALOGUE.split()}


def family_of(font: str) -> Family | None:
    """Return the family of the symbol font with this name, or None if it is not a known one."""
    for name, family in _FAMILIES.items():
        if re.search(f"(?:{name})$", font):
            return family
    return None
