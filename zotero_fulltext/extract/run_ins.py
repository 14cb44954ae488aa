"""Make headings of those that run into their paragraph, as in `2.1. Subjects. Forty patients ...`."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from zotero_fulltext.extract.body import SAME_SIZE_POINTS, Body
from zotero_fulltext.extract.heading_levels import ABSTRACT, NUMBERING, REFERENCES, TITLE, set_levels
from zotero_fulltext.extract.headings import reads_as_words
from zotero_fulltext.extract.lead_ins import LeadIn, Place, cut, lead_ins
from zotero_fulltext.extract.lines import CAPTION, MAIN_SECTION, MARKUP, Line
from zotero_fulltext.extract.paragraphs import Block, Paragraph

# Such as `Subjects.` or `Results:`, but not `Salmonella spp.` or `S.`
_CLOSED = re.compile(r"(?<!\b[A-Za-z])(?<!\bal)(?<!\bsp)(?<!\bspp)(?<!\bvs)\.$|[:?—–：]$")
# What labels a note, a statement or a speaker, and no section.
_LABEL = re.compile(
    r"""
    (?: notes? | sources? | abbreviations? | key[ ]?words? | legend | e-?mail | doi
      | theorem | lemma | corollary | proposition | definition | proof | remark | example | algorithm
      | interviewer | participant | respondent | box | scheme | additional[ ]file
    ) [\W\d]* $
    | (?: how[ ]to[ ]cite | citation | correspond | copyright | received | accepted | published )\b
    | S\d+ [ ]  # `S1 Table.`
    """,
    re.IGNORECASE | re.VERBOSE,
)
# Such as `Author contributions` or `CRediT statement`.
_NAMES_AUTHORS = re.compile(r"\bauthors?\b|\bautores\b|^contribut\w+$|^credit\b", re.IGNORECASE)
_OPENING_MARKS = "“\"‘'«"
_MAX_WORDS = 20
_ALONE_MAX_WORDS = 10
_MIN_TEXT_CHARS = 20
_MIN_IN_ONE_FONT = 2
_ABSTRACT_LABEL_MAX_WORDS = 5


class _RunIn(NamedTuple):
    paragraph: Paragraph
    lead_in: LeadIn
    is_sure: bool
    """Whether its words show it to be a heading. Otherwise the paper must have more in its font."""


def split_run_ins(blocks: list[Block], body: Body) -> list[Block]:
    """Return the blocks with each run-in heading as a paragraph of its own. Other headings must be marked already."""
    paragraphs = [block for block in blocks if isinstance(block, Paragraph)]
    start = _start_of_main_text(paragraphs)
    main_text = list(_main_text(paragraphs[start:], body))
    found = _in_abstract(paragraphs[:start], body)
    for paragraph in main_text:
        found += _in_paragraph(paragraph, body, is_abstract=False)
    counts = Counter(run_in.lead_in.font for run_in in found)
    fonts = {font for font, count in counts.items() if count >= _MIN_IN_ONE_FONT}
    by_paragraph: dict[int, list[LeadIn]] = {}
    for paragraph, lead_in, is_sure in found:
        if is_sure or lead_in.font in fonts:
            by_paragraph.setdefault(id(paragraph), []).append(lead_in)
    for paragraph in main_text:
        if _is_left_alone(paragraph, fonts):
            paragraph.level = TITLE + 1
            paragraph.is_run_in = True
    result = _with_split_paragraphs(blocks, by_paragraph)
    set_levels([block for block in result if isinstance(block, Paragraph) and block.level > TITLE])
    return result


def _with_split_paragraphs(blocks: list[Block], headings_by_id: dict[int, list[LeadIn]]) -> list[Block]:
    result: list[Block] = []
    for block in blocks:
        if isinstance(block, Paragraph) and id(block) in headings_by_id:
            result += _split(block.lines, headings_by_id[id(block)])
        else:
            result.append(block)
    return result


def _is_left_alone(paragraph: Paragraph, fonts: set[str]) -> bool:
    """Return whether a line is like the paper's run-in headings, but its text begins only on the next."""
    line = paragraph.lines[0]
    if len(paragraph.lines) > 1 or line.mixed or line.font not in fonts or line.turn:
        return False
    text = MARKUP.sub("", line.text)
    return text.count(" ") < _ALONE_MAX_WORDS and text[0].isupper() and text[-1] == "." and _names_section(text)


def _split(lines: list[Line], headings: list[LeadIn]) -> list[Paragraph]:
    parts = []
    done = Place(0, 0)
    for heading in headings:
        parts.append(Paragraph(cut(lines, done, heading.start)))
        parts.append(Paragraph(cut(lines, heading.start, heading.end), level=TITLE + 1, is_run_in=True))
        done = heading.end
    parts.append(Paragraph(cut(lines, done, Place(len(lines), 0))))
    return [part for part in parts if part.lines]


def _main_text(paragraphs: list[Paragraph], body: Body) -> Iterator[Paragraph]:
    """Yield the paragraphs that are no heading or note, and in no list of references or authors."""
    section_size = body.size
    is_list_of_names = False
    follows_heading = False
    for paragraph in paragraphs:
        size = paragraph.lines[-1].size
        if paragraph.level:
            is_list_of_names = bool(REFERENCES.match(paragraph.text) or _NAMES_AUTHORS.search(paragraph.text))
        elif follows_heading:
            section_size = size
        follows_heading = paragraph.level > 0
        # Notes and legends have labels too, and are told from the text by their size.
        is_text = body.sets(paragraph.lines[-1]) or abs(size - section_size) < SAME_SIZE_POINTS
        if is_text and not paragraph.level and not is_list_of_names:
            yield paragraph


def _start_of_main_text(paragraphs: list[Paragraph]) -> int:
    """Return the index of the first main section after the abstract. Without one, all is main text."""
    last_of_abstract = -1
    for i, paragraph in enumerate(paragraphs):
        if not paragraph.level:
            continue
        text = paragraph.text
        if ABSTRACT.match(text):
            last_of_abstract = i
        elif (MAIN_SECTION.fullmatch(text) or NUMBERING.match(text)) and not REFERENCES.match(text):
            return i
    return 0 if last_of_abstract < 0 else last_of_abstract


def _in_abstract(front_matter: list[Paragraph], body: Body) -> list[_RunIn]:
    """Return the headings within the abstract, and its own if that is run in.

    Where the abstract has no heading to stand under, its `Results:` would pass for the paper's, and is left alone.
    """
    found: list[_RunIn] = []
    is_in_abstract = False
    size = 0.0
    for paragraph in front_matter:
        if paragraph.level:
            is_in_abstract = bool(ABSTRACT.match(paragraph.text))
            size = 0
        elif is_in_abstract or _opens_abstract(paragraph, front_matter):
            run_ins = _in_paragraph(paragraph, body, is_abstract=True)
            is_in_abstract = is_in_abstract or any(_heads_abstract(run_in) for run_in in run_ins[:1])
            size = size or paragraph.lines[-1].size
            if is_in_abstract and abs(paragraph.lines[-1].size - size) < SAME_SIZE_POINTS:
                found += run_ins
    return found


def _opens_abstract(paragraph: Paragraph, front_matter: list[Paragraph]) -> bool:
    """Return whether this begins as an abstract does, and a heading follows before that could take in other text."""
    first_word, _, _ = paragraph.lines[0].text.replace("—", " ").partition(" ")
    if not ABSTRACT.match(first_word):
        return False
    return front_matter[-1].lines[0].page <= paragraph.lines[0].page + 1


def _heads_abstract(run_in: _RunIn) -> bool:
    return bool(ABSTRACT.match(_text(run_in.paragraph.lines, run_in.lead_in.start, run_in.lead_in.end)))


def _in_paragraph(paragraph: Paragraph, body: Body, *, is_abstract: bool) -> list[_RunIn]:
    lines = paragraph.lines
    candidates = lead_ins(lines, body, within_lines=is_abstract)
    if not candidates or lines[0].turn or CAPTION.match(lines[0].text):
        return []
    found = []
    for lead_in in candidates:
        heading = _text(lines, lead_in.start, lead_in.end)
        following = _text(lines, lead_in.end, Place(lead_in.end.line + 2, 0))
        if _is_heading(heading, following, lead_in, is_abstract):
            is_sure = bool(_is_numbered(heading) or ABSTRACT.match(heading))
            found.append(_RunIn(paragraph, lead_in, is_sure))
    return found


def _text(lines: list[Line], start: Place, end: Place) -> str:
    return MARKUP.sub("", " ".join([line.text for line in cut(lines, start, end)]))


def _is_numbered(heading: str) -> bool:
    """Return whether the heading has a number such as `2.1`. A list's items have one such as `2.`"""
    numbering = NUMBERING.match(heading)
    return numbering is not None and "." in numbering[1]


def _names_section(heading: str) -> bool:
    """Return whether a text may be the name of a section, and is no label and no item of a list."""
    if not heading[:1].isalnum() or heading.split()[0].islower() or heading.count(" ") >= _MAX_WORDS:
        return False
    if _LABEL.match(heading) or REFERENCES.match(heading) or CAPTION.match(heading):
        return False
    is_item = NUMBERING.match(heading) and not _is_numbered(heading) and not MAIN_SECTION.fullmatch(heading.rstrip("."))
    return not is_item and reads_as_words(heading)


def _is_heading(heading: str, following: str, lead_in: LeadIn, is_abstract: bool) -> bool:
    """Return whether these words in another type are a heading, and no part of the sentence that follows."""
    if not _names_section(heading) or len(following) < _MIN_TEXT_CHARS:
        return False
    if MAIN_SECTION.fullmatch(heading) and heading.endswith(":"):
        return True
    first_word = following.lstrip(_OPENING_MARKS).partition(" ")[0]
    starts_sentence = first_word[:1].isalnum() and not first_word.islower()
    is_label_of_abstract = is_abstract and not lead_in.start.offset and heading.count(" ") < _ABSTRACT_LABEL_MAX_WORDS
    if _CLOSED.search(heading) or (is_label_of_abstract and heading[-1].isalpha() and lead_in.is_bold):
        return starts_sentence
    # An italic name may be followed by a capital, but after no more than a space.
    return starts_sentence and (_is_numbered(heading) or bool(lead_in.end.offset)) and lead_in.is_set_apart
