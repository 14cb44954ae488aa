"""The labels of tables and figures, as a caption prints them and as the text cites them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from zotero_fulltext.text import captions

_OTHER_WORDS = r"Tabel|Tabella|Abb|Figuu?r|Gr[aá]fico|Табл(?:иц[аеыу])?|Рис(?:ун(?:ок|к[аеи]))?|図|圖|표|그림"
"""Further languages, and the short or inflected forms in which a text cites."""
_WORDS = f"{captions.TABLE_WORDS}|{captions.TABLE_STEMS}|{captions.FIGURE_WORDS}|{_OTHER_WORDS}"
_KIND_LETTERS = 3
"""So many letters tell a label's kind in all its spellings: `tab` of `Tables`, `Tabla` and `Tab.`."""
_SAME_KIND = {"cua": "tab", "таб": "tab", "表": "tab", "표": "tab"} | dict.fromkeys(
    ["abb", "рис", "图", "図", "圖", "그림"], "fig"
)
_ROMAN_DIGITS = {"I": 1, "V": 5, "X": 10}
_LONGEST_RANGE = 30
_LONGEST_PREFIX_CHARS = 32

_NUMBER = r"(?: [A-ES][.-]?)? \d{1,3} (?:\.\d{1,2})? (?!\d) | [IVX]{1,6} (?![A-Za-z]{2})"  # 2, S2, 3.1 or IV
_PANELS = r"(?: (?:\s?\()? [A-Za-z] \)? (?![A-Za-z\d]) (?: [,–-] \s? [A-Za-z] (?![A-Za-z\d]) ){0,9} )?"  # B or a–c
_WORD = rf"(?P<word> (?i-x:{_WORDS}) ) (?P<plural> [sSx] | e?n )? \.? [\s-]{{0,2}} \(?"
# Such as `Supplementary `, `Online Resource 1, ` or the `e` of `eTable`.
_PREFIX = rf"""
    (?: (?i-x:{captions.PREFIXES}|Suppl?\.?|Supporting|Online|Web|Additional) \s
        (?: (?i: materials? | information | resource | file ) (?:\s\d{{1,2}})? [:,]? \s )?
      | e | [补附]
    )
"""
_PREFIX_AT_END = re.compile(rf"(?<![A-Za-z]) (?:{_PREFIX}) $", re.VERBOSE)
_CAPTION = re.compile(
    rf"""
    [#| ]* (?P<prefix>{_PREFIX})? {_WORD} (?P<number>{_NUMBER}) {_PANELS}    # `Table 2` or `## Fig. 3a`
    \s* (?P<mark> [.:|．：] | [–—-](?!\d) )? \s* (?P<title>.*)
    """,
    re.VERBOSE,
)
# Some journals do not number a paper's only table or figure.
_CAPTION_WITHOUT_NUMBER = re.compile(r"[# ]*(?P<word>Table|TABLE|Figure|FIGURE)[.:] (?P<title>[A-Z].*)")
_CITATION_WITHOUT_NUMBER = re.compile(r"(?:(?<=\()|(?<=[a-z;,] ))(?:Table|Figure)\b|(?:table|figure)(?=[);])")
_CONTINUED = re.compile(r"cont(?:inu|\b|d\b)", re.IGNORECASE)
_CITATION = re.compile(rf"{_WORD} (?P<number>{_NUMBER}) {_PANELS}", re.VERBOSE)
_NEXT_NUMBER = re.compile(
    rf"""
    \s? (?: (?P<range> [–—−~-] | (?:to|through|bis|a|à)\s )                   # `Tables 1–3`
          | ,? \s? (?: (?:and|or|und|et|y|e|и)\s | [&和、] )                  # `Tables 1 and 3`
          | (?P<comma> , )                                                    # `Tables 1, 3`
        )
    \s? (?P<number>{_NUMBER}) {_PANELS}
    """,
    re.VERBOSE,
)
# As in `Table 2 of Smith et al.` or `Table 1 in the Supplement`.
_STANDS_ELSEWHERE = re.compile(
    r"""
    ,? [ ] (?:of|in|from) [ ]
    (?: \w+[ ]et[ ]al | [Rr]ef | \[\d | (?:the[ ])? (?:online[ ])? (?:[Ss]upp(?:lement|orting)|[Aa]ppendix) )
    """,
    re.VERBOSE,
)


class Label(NamedTuple):
    """What a table or a figure goes by. `Table II` and `tab. 2` have the same label."""

    kind: str
    """Such as `tab` or `fig`."""
    series: str
    """Empty in the paper itself, `S` in its supplement, `A` in its appendix, and so on."""
    number: str

    @property
    def is_table(self) -> bool:
        """Whether it names a table."""
        return self.kind in ("tab", "qua")


class Caption(NamedTuple):
    """The first line of a caption."""

    label: Label
    title: str


def read_caption(line: str, *, above_table: bool = False) -> Caption | None:
    """Return the caption that this line is, or None for any other line, such as `Table 2 shows the results.`"""
    only_one = _CAPTION_WITHOUT_NUMBER.match(line)
    if only_one:
        return Caption(_only_label(only_one["word"]), only_one["title"])
    match = _CAPTION.match(line)
    if not match:
        return None
    title = match["title"].rstrip()
    caption = Caption(_label(match["prefix"] or "", match["word"], match["number"]), title)
    if match["mark"] or not title or _CONTINUED.match(title):
        return caption
    if above_table and not title.endswith((".", ":", "。")):
        return caption
    first_word = title.split()[0].rstrip(",:.")
    is_verb = first_word.islower() and first_word.isalpha() and len(first_word) > 1  # One letter names a panel.
    goes_on_as_sentence = is_verb or title[0] in ",;)" or title.endswith("。")
    return None if goes_on_as_sentence or match["plural"] else caption


def citations(text: str, kinds: set[str]) -> dict[Label, list[int]]:
    """Return the offsets, in order, at which the text names each label of these kinds."""
    offsets: dict[Label, list[int]] = {}
    for offset in sorted(_starts_of_words(text, kinds)):
        citation = _CITATION.match(text, offset)
        if citation is None:
            only_one = _CITATION_WITHOUT_NUMBER.match(text, offset)
            if only_one:
                offsets.setdefault(_only_label(only_one[0]), []).append(offset)
            continue
        prefix = _PREFIX_AT_END.search(text, max(offset - _LONGEST_PREFIX_CHARS, 0), offset)
        letter_before = text[offset - 1 : offset]
        if not prefix and letter_before.isascii() and letter_before.isalpha():
            continue  # Such as `stable 2`.
        for label in _listed_labels(text, citation, prefix[0] if prefix else ""):
            offsets.setdefault(label, []).append(offset)
    return offsets


def _starts_of_words(text: str, kinds: set[str]) -> Iterator[int]:
    """Yield each offset at which a word for these kinds may start. Trying the pattern everywhere is far slower."""
    stems = kinds | {stem for stem, kind in _SAME_KIND.items() if kind in kinds}
    spellings = {spelling for stem in stems for spelling in (stem, stem.title(), stem.upper())}
    for spelling in spellings:
        # One character is looked for many times faster than three, and most texts lack those of other scripts.
        offset = text.find(spelling) if spelling[0] in text else -1
        while offset >= 0:
            yield offset
            offset = text.find(spelling, offset + 1)


def _listed_labels(text: str, citation: re.Match[str], prefix: str) -> list[Label]:
    """Return each label of a citation such as `Tables 1, 2 and 4–6`."""
    labels = [_label(prefix, citation["word"], citation["number"])]
    end = citation.end()
    while following := _NEXT_NUMBER.match(text, end):
        is_count = following["comma"] and not citation["plural"] and text.startswith((" ", "%"), following.end())
        if is_count:
            break  # Such as `In Table 1, 2 patients`.
        label = _label(prefix, citation["word"], following["number"])
        labels += _range(labels[-1], label) if following["range"] else [label]
        end = following.end()
    if _STANDS_ELSEWHERE.match(text, end):
        return [label for label in labels if label.series]
    return labels


def _range(first: Label, last: Label) -> list[Label]:
    """Return the labels after the first, up to the last."""
    if not first.number.isdecimal() or not last.number.isdecimal():
        return [last]
    numbers = range(int(first.number) + 1, int(last.number) + 1)
    return [first._replace(number=str(number)) for number in numbers[:_LONGEST_RANGE]]


def _label(prefix: str, word: str, number: str) -> Label:
    kind = word.replace(" ", "").lower()[:_KIND_LETTERS]
    series = ""
    if prefix:
        series = {"app": "A", "ext": "E"}.get(prefix.lower()[:_KIND_LETTERS], "S")
    if number[0] in _ROMAN_DIGITS:
        number = str(_roman_value(number))
    elif number[0].isalpha():
        series = number[0]
        number = number[1:].lstrip(".-")
    return Label(_SAME_KIND.get(kind, kind), series, str(int(number)) if number.isdecimal() else number)


def _only_label(word: str) -> Label:
    return Label(word.lower()[:_KIND_LETTERS], "", "")


def _roman_value(numeral: str) -> int:
    value = 0
    previous = 0
    for letter in reversed(numeral):
        digit = _ROMAN_DIGITS[letter]
        value += digit if digit >= previous else -digit
        previous = digit
    return value
