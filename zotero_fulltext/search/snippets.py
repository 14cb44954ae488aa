"""A passage's best sentence or two as plain prose, with the matches in brackets."""

import re
from collections.abc import Iterable

from zotero_fulltext.index.tokens import source_offsets, stream
from zotero_fulltext.search.query import Term
from zotero_fulltext.text.chunks import Span
from zotero_fulltext.text.store import IMAGE_LINK, MODEL_MARK

SNIPPET_CHARACTERS = 320
_MIN_CONTEXT_SHARE = 3 / 8
"""This share of a snippet's length is shown around the matches, however far apart they stand."""
_BRIEF_SNIPPET_BYTES = 250
_BRIEF_LENGTHS = (220, 190, 160, 120, 70, 50, 30)
"""The lengths in characters that are tried, until a snippet has few enough bytes. A character may take three."""
_MAX_WORD_CHARACTERS = 60
_MAX_TAGGED_CHARACTERS = 80
"""How far back to look for a `<sup>` or `<sub>` that is still open."""
_MAX_NUMBER_CHARACTERS = 200

# What stands between two sentences, as in `was low. The` or `was low.<sup>12</sup> The`.
_SENTENCE_BREAK = re.compile(
    r"""
    (?: (?<=[a-z)\]%]{2}[.?!]) (?<!\bal\.) (?<!\bvs\.) (?<!Fig\.)  # a full stop, but not an abbreviation's
      | (?<=\.</sup>)
    )
    [ ] (?=[A-Z])
    | (?<=。)
    """,
    re.VERBOSE,
)
_LAYOUT_MARKUP = re.compile(rf"^#+ |^\|(?:---\|)+$|{IMAGE_LINK.pattern}|{MODEL_MARK.pattern}", re.MULTILINE)
"""The mark of a heading, the rule under a table's header, an image link, or a mark around model-read text."""
# Raised or lowered text, as in `10<sup>6</sup>`. A snippet may have only one of the two tags.
_SCRIPT = re.compile(
    r"""
    (?P<digit_before> \d \]? )?                 # the bracket is that of a match
    < (?P<tag> su[bp] ) > (?P<content> [^<]* ) (?: </su[bp]> )?
    (?= (?P<digit_after> \[? \d )? )
    | </su[bp]>
    """,
    re.VERBOSE,
)
_NUMBER = re.compile(r"(?:<su[bp]>[^<]*</su[bp]>|[\d.,·%<>≤≥−⁰¹²³⁴-⁹⁻-])+")
_SPACE_IN_NUMBER = re.compile(r"[\d<>≤≥−-] [\d.]")
_HAS_SCRIPT_FORM = "0123456789+-−–=() ,[]"
_SCRIPT_FORMS = {
    "sup": str.maketrans(_HAS_SCRIPT_FORM, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ ,[]"),
    "sub": str.maketrans(_HAS_SCRIPT_FORM, "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎ ,[]"),
}
_SCRIPT_SIGNS = {"sup": "^", "sub": "_"}
_FOOTNOTE_MARKS = "*†‡§¶®™°"


def brief_snippet(text: str, terms: tuple[Term, ...], core: Span | None) -> tuple[str, int]:
    """Return what `snippet` does, but shorter. Of matches that stand far apart it shows the first."""
    for characters in _BRIEF_LENGTHS:
        if core:
            start, end = core
            core = start, min(end, start + round(characters * (1 - _MIN_CONTEXT_SHARE)))
        shown, focus = snippet(text, terms, core, characters)
        if len(shown.encode("utf-8")) <= _BRIEF_SNIPPET_BYTES:
            break
    return shown, focus


def snippet(
    text: str, terms: tuple[Term, ...], core: Span | None, characters: int = SNIPPET_CHARACTERS
) -> tuple[str, int]:
    """Return a snippet of the text, and the offset in the text at which `core` starts.

    The snippet lies around `core`, which is a span of the text's stream. Without one, it is the start of the text.
    """
    source_offset = source_offsets(text)

    def span_in_text(stream_span: Span) -> Span:
        start, end = stream_span
        end = min(source_offset(end - 1) + 1, len(text))
        if text.startswith("</sub>", end):
            end += len("</sub>")
        return source_offset(start), end

    if core:
        focus = span_in_text(core)
        # Within a paragraph, so that the end of one and the start of the next do not read as a sentence.
        paragraph = _paragraph_around(text, focus)
    else:
        focus = (0, 0)
        paragraph = (0, len(text))
    start, end, starts_mid_sentence = _window(text, focus, paragraph, characters)
    matches = map(span_in_text, _match_places(stream(text), terms, core))
    markdown = _with_brackets(text, start, end, matches)

    paragraph_start, paragraph_end = paragraph
    if start > paragraph_start and text.startswith("|", paragraph_start):
        markdown = "| " + markdown  # The rest of a table's row is still a row.
    shown = prose(markdown)
    if starts_mid_sentence:
        shown = "… " + shown
    if end < paragraph_end:
        shown += " …"
    return shown, focus[0]


def prose(markdown: str) -> str:
    """Return Markdown as one line without markup.

    No digit is made part of a number that it was raised, lowered or set apart from.
    """
    text = ""
    follows_row = False
    for raw_line in _LAYOUT_MARKUP.sub("", markdown).split("\n"):
        line = raw_line.strip()
        if not line:
            continue
        is_row = line.startswith("|")
        if is_row:
            line = line.strip("| ").replace(" | ", "; ").replace("\\|", "|")
        if text and (is_row or follows_row or _would_join_numbers(text, line)):
            text += " •"
        text += " " + line
        follows_row = is_row
    without_tags = _SCRIPT.sub(_script_as_text, text)
    return " ".join(without_tags.split())


def _would_join_numbers(before: str, after: str) -> bool:
    """Return whether one text ends in a digit and the other starts with one, apart from the brackets of matches."""
    last = before.rstrip("]")[-1:]
    first = after.lstrip("[")[:1]
    return last.isdigit() and first.isdigit()


def _script_as_text(match: re.Match[str]) -> str:
    """Write raised or lowered text without its tags: `CO2`, `10⁶`, `x^n` or `x^(max)`."""
    tag = match["tag"]
    if not tag:
        return ""
    content = match["content"]
    digit_before = match["digit_before"] or ""
    has_digit_after = bool(match["digit_after"])
    if tag == "sub" and not digit_before and not has_digit_after:
        return content
    characters = set(content)
    if characters.issubset(_HAS_SCRIPT_FORM):
        return digit_before + content.translate(_SCRIPT_FORMS[tag])
    if characters.issubset(_FOOTNOTE_MARKS):
        return digit_before + content
    if len(content) > 1 or has_digit_after:
        content = f"({content})"
    return digit_before + _SCRIPT_SIGNS[tag] + content


def _match_places(tokens: str, terms: tuple[Term, ...], core: Span | None) -> list[Span]:
    """Return the places of all the terms in a stream, in order."""
    places = set()
    for term in terms:
        places.update(term.find(tokens))
    if core and core[1] > len(tokens):  # A phrase that ends in the next chunk.
        places.add(core)
    return sorted(places)


def _with_brackets(text: str, start: int, end: int, matches: Iterable[Span]) -> str:
    """Return `text[start:end]` with brackets around each match that lies in it and overlaps no earlier one."""
    parts = []
    position = start
    for match_start, match_end in matches:
        if position <= match_start and match_end <= end:
            parts.append(text[position:match_start])
            parts.append(f"[{text[match_start:match_end]}]")
            position = match_end
    parts.append(text[position:end])
    return "".join(parts)


def _paragraph_around(text: str, span: Span) -> Span:
    start, end = span
    paragraph_start = text.rfind("\n", 0, start) + 1
    paragraph_end = (text + "\n").index("\n", end)
    return paragraph_start, paragraph_end


def _window(text: str, focus: Span, paragraph: Span, characters: int) -> tuple[int, int, bool]:
    """Return the start and end of what is shown around `focus`, and whether it starts in the middle of a sentence.

    It starts with the sentence if that takes no more than two thirds of the context, and otherwise takes one third.
    """
    focus_start, focus_end = focus
    paragraph_start, paragraph_end = paragraph
    context = max(characters - (focus_end - focus_start), round(characters * _MIN_CONTEXT_SHARE))
    earliest = max(focus_start - context * 2 // 3, paragraph_start)
    start = paragraph_start if earliest == paragraph_start else None
    for sentence_break in _SENTENCE_BREAK.finditer(text, earliest, focus_start + 1):
        if sentence_break.end() <= focus_start:
            start = sentence_break.end()
    starts_mid_sentence = False
    if start is None:
        start = max(_word_edge(text, focus_start - context // 3, step=-1), paragraph_start)
        starts_mid_sentence = start > paragraph_start
    context_after = context - (focus_start - start)
    end = min(_word_edge(text, focus_end + context_after, step=1), paragraph_end)
    return start, end, starts_mid_sentence


def _word_edge(text: str, offset: int, step: int) -> int:
    """Return the nearest place in the direction of `step` at which a cut parts no word, number, sign or tag."""
    for place in range(offset, offset + _MAX_WORD_CHARACTERS * step, step):
        if place <= 0:
            return 0
        if place >= len(text):
            return len(text)
        if text[place].isspace() and _can_cut_at(text, place):
            return place
    # Some scripts have no spaces. There it is enough to keep a number whole.
    search_start = max(offset - _MAX_NUMBER_CHARACTERS, 0)
    for number in _NUMBER.finditer(text, search_start, offset + _MAX_NUMBER_CHARACTERS):
        if number.start() < offset < number.end():
            return number.end() if step > 0 else number.start()
    return offset


def _can_cut_at(text: str, space: int) -> bool:
    """Return whether a space lies neither in a number, as in `< 0.05` or `12 345`, nor in raised or lowered text."""
    if _SPACE_IN_NUMBER.fullmatch(text[space - 1 : space + 2]):
        return False
    opening_tag = text.rfind("<su", max(space - _MAX_TAGGED_CHARACTERS, 0), space)
    return opening_tag < 0 or "</su" in text[opening_tag:space]
