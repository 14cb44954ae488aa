"""A passage's best sentence or two as plain prose, with the matches in brackets."""

import re

from zotero_fulltext.index.tokens import source_offsets, stream
from zotero_fulltext.search.query import Term
from zotero_fulltext.text.chunks import Span
from zotero_fulltext.text.store import IMAGE_LINK, MODEL_MARK

SNIPPET_CHARACTERS = 320
_SENTENCE_START = re.compile(
    r"(?:(?<=[a-z)\]%]{2}[.?!])(?<!\bal\.)(?<!\bvs\.)(?<!Fig\.)|(?<=\.</sup>)) (?=[A-Z])|(?<=。)"
)
_LAYOUT = re.compile(rf"^#+ |^\|(?:---\|)+$|{IMAGE_LINK.pattern}|{MODEL_MARK.pattern}", re.MULTILINE)
_SCRIPT = re.compile(r"(\d\]?)?<(su[bp])>([^<]*)(?:</su[bp]>)?(?=(\[?\d)?)|</su[bp]>")
_NUMBER = re.compile(r"(?:<su[bp]>[^<]*</su[bp]>|[\d.,·%<>≤≥−⁰¹²³⁴-⁹⁻-])+")
_PLAIN = "0123456789+-−–=() ,[]"
_SMALL = {"sup": str.maketrans(_PLAIN, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ ,[]"), "sub": str.maketrans(_PLAIN, "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎ ,[]")}


def snippet(text: str, terms: tuple[Term, ...], core: Span | None) -> tuple[str, int]:
    """Around `core`, a stretch of the text's stream, or else from the start. Also gives where the core starts."""
    source_offset, tokens = source_offsets(text), stream(text)

    def in_text(start: int, end: int) -> Span:
        end = min(source_offset(end - 1) + 1, len(text))
        return source_offset(start), end + len("</sub>") * text.startswith("</sub>", end)

    first, last = in_text(*core) if core else (0, 0)
    # Within a paragraph, so that the end of one and the start of the next do not read as a sentence.
    floor, ceiling = text.rfind("\n", 0, first) + 1, (text + "\n").index("\n", last) if core else len(text)
    start, end, is_cut = _frame(text, (first, last), (floor, ceiling))
    places = {*(place for term in terms for place in term.find(tokens))}
    if core and core[1] > len(tokens):  # A phrase that ends in the next chunk.
        places.add(core)
    parts, done = [], start
    for match_start, match_end in (in_text(*place) for place in sorted(places)):
        if done <= match_start and match_end <= end:
            parts += [text[done:match_start], f"[{text[match_start:match_end]}]"]
            done = match_end
    shown = "| " * (text.startswith("|", floor) and start > floor) + "".join(parts) + text[done:end]
    return "… " * is_cut + prose(shown) + " …" * (end < ceiling), first


def prose(markdown: str) -> str:
    """Without markup, and with no digit made part of a number that it was raised, lowered or set apart from."""
    text, follows_row = "", False
    for line in filter(None, map(str.strip, _LAYOUT.sub("", markdown).split("\n"))):
        is_row = line.startswith("|")
        plain = line.strip("| ").replace(" | ", "; ").replace("\\|", "|") if is_row else line
        is_apart = is_row or follows_row or (text.rstrip("]")[-1:].isdigit() and plain.lstrip("[")[:1].isdigit())
        text, follows_row = text + (" • " if text and is_apart else " ") + plain, is_row
    return " ".join(_SCRIPT.sub(_script, text).split())


def _script(match: re.Match[str]) -> str:
    digit, tag, content = match[1] or "", match[2], match[3]
    if not tag or (tag == "sub" and not digit and not match[4]):
        return content or ""
    if set(content) <= set(_PLAIN):
        return digit + content.translate(_SMALL[tag])
    sign = "" if set(content) <= set("*†‡§¶®™°") else "^" if tag == "sup" else "_"
    return digit + sign + (content if (len(content) == 1 and not match[4]) or not sign else f"({content})")


def _frame(text: str, core: Span, paragraph: Span) -> tuple[int, int, bool]:
    """From the sentence's start if that is near, and whether it was not."""
    (first, last), (floor, ceiling) = core, paragraph
    slack = max(SNIPPET_CHARACTERS - (last - first), 120)
    earliest = max(first - slack * 2 // 3, floor)
    starts = [floor] * (earliest == floor) + [
        found.end() for found in _SENTENCE_START.finditer(text, earliest, first + 1)
    ]
    starts = [start for start in starts if start <= first]
    start = starts[-1] if starts else max(_word_edge(text, first - slack // 3, -1), floor)
    return start, min(_word_edge(text, last + slack - (first - start), 1), ceiling), not starts and start > floor


def _word_edge(text: str, offset: int, step: int) -> int:
    """The nearest space outwards that parts no word, number, sign or tag. Some scripts have none."""
    for place in range(offset, offset + 60 * step, step):
        if place <= 0 or place >= len(text):
            return min(max(place, 0), len(text))
        if text[place].isspace() and not re.fullmatch(r"[\d<>≤≥−-] [\d.]", text[place - 1 : place + 2]):
            opened = text.rfind("<su", max(place - 80, 0), place)
            if opened < 0 or "</su" in text[opened:place]:
                return place
    numbers = (found.span() for found in _NUMBER.finditer(text, max(offset - 200, 0), offset + 200))
    return next((end if step > 0 else start for start, end in numbers if start < offset < end), offset)
