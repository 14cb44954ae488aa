"""The sections and tables of a paper, and which of a paper's usual parts each stretch of it is."""

import re
from bisect import bisect_right
from functools import cached_property, lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from citeproof_shared.folding import fold
from zotero_fulltext.text import captions
from zotero_fulltext.text.chunks import HEADING, LIMIT, TABLE_HEAD, Span

# Such as `References`, `5. Literature cited` or `Bibliography:`.
_REFERENCES = re.compile(
    r"""
    [\W\d]*
    (?: references?\b | refer[eê]ncias | références | bibliogra
      | literatur[ea][ ]cit | works[ ]cited | literatur\b | 参考文献
    )
    (?: \w* | [ ]cited | [ ]list | [ ]and[ ]notes | [ ]bibliográficas )
    \W*
    """,
    re.IGNORECASE | re.VERBOSE,
)
_BACK_MATTER = re.compile(r"\W*(?:acknowledg|append|supp(?:orting|lement)|funding|author|conflict|competing)", re.I)
# An entry of a reference list, such as `12. Smith JA, Jones B. Hats. Hat Res 2011;7:43.`
_REFERENCE = re.compile(
    r"""
    ^
    (?: \[\d{1,3}\] [ ]? | \(?\d{1,3}[.)]? [ ]? | <sup>\d{1,3}</sup> [ ]? )?  # Its number.
    (?: \(?a\) [ ] )?                                     # The first of several works under one number.
    (?: (?: [^\W\d][\w'’-]+ [ ] ){0,2}                    # Words before a surname, such as `van der`.
        [^\W\da-z][\w'’-]+
        (?: ,[ ][A-Z]\. | [ ][A-Z]{1,3}[,.] )             # `Smith, J.` or `Smith JA,`
      | (?: [A-Z]\. [ -]? ){1,3} [ ]? [^\W\da-z]\w        # `J. A. Smith`
    )
    .* \b (?:19|20)\d\d [a-z]? \b .*                      # The year.
    """,
    re.MULTILINE | re.VERBOSE,
)
_LIST_MIN_ENTRIES = 5
_LIST_GAP_CHARS = 600

_PART_NAMES = {
    "abstract": r"^\W*(?:abstract|summary|resum(?:o|en?)|zusammenfassung|摘\s*要)\W*$",
    "introduction": r"\bintrodu[ck]|^[\W\d]*backgrounds?\b|\beinleitung|引言|前言",
    "methods": r"\b(?:meth?od(?:s|e[ns]?|os?|olog\w+)?|experimental(?: section| procedures?| details)?\W*$)\b|方法",
    "results": r"\b(?:results?|resulta(?:dos?|ts?)|findings|ergebnisse)\b|结果",
    "discussion": r"\b(?:discuss?(?:ions?|ao)|diskussion)\b|讨论",
    "conclusion": r"\b(?:conclu(?:sion(?:e?s)?|sao|soes|ding remarks)|schlussfolgerung(?:en)?)\b|结论",
}
_PARTS_OF_A_STUDY = ("methods", "results", "discussion")
_PART_PATTERNS = {part: re.compile(pattern) for part, pattern in _PART_NAMES.items()}
_LINE_OF_HEADING = re.compile(rf"\n{HEADING.pattern.removeprefix('^')}")
"""Several times faster to search for than a line's start."""
# Such as `Table 2`, `Tab. 1` or `Supplementary table`. It needs no number, since a table is known to follow.
_TABLE_CAPTION = re.compile(
    rf"(?:(?:{captions.PREFIXES}|{captions.OUTLINE_PREFIXES}) )?"
    rf"(?:(?:{captions.TABLE_WORDS}|{captions.OUTLINE_TABLE_WORDS})\b"
    rf"|{captions.TABLE_STEMS}|{captions.OUTLINE_TABLE_STEMS})",
    re.IGNORECASE,
)


class Section(NamedTuple):
    """The text from one heading to the next."""

    start: int
    path: list[str]
    """Its heading, after those that it stands under."""


class Table(NamedTuple):
    """Where a table is in the Markdown."""

    start: int
    end: int
    caption: str
    """Empty if the line above the table is not its caption."""


@lru_cache(maxsize=4096)
def parts_named(heading: str) -> frozenset[str]:
    """Return the parts of a paper that a heading names, in the commonest languages of journals.

    `2. Patients and Methods` names `methods`.
    """
    if _REFERENCES.fullmatch(heading):
        return frozenset(["references"])
    folded = fold(heading)
    return frozenset(part for part, pattern in _PART_PATTERNS.items() if pattern.search(folded))


def parts_of(path: list[str]) -> frozenset[str]:
    """Return the parts that a section belongs to.

    The outermost heading that names a part decides, so the Methods of an abstract are abstract.
    """
    outermost: frozenset[str] = frozenset()
    for heading in path:
        parts = parts_named(heading)
        if "references" in parts:
            return frozenset() if _BACK_MATTER.match(path[-1]) else parts
        if not outermost:
            outermost = parts
    return outermost


class Outline:
    """The sections and tables of one paper's Markdown. The title, the only heading of level 1, is not a section."""

    def __init__(self, markdown: str) -> None:
        self._markdown = markdown
        self.sections = [Section(0, [])]
        open_headings: list[tuple[int, str]] = []
        for match in _LINE_OF_HEADING.finditer("\n" + markdown):
            level = len(match[1])
            open_headings = [(above, name) for above, name in open_headings if above < level]
            if level > 1:
                open_headings.append((level, match[2]))
            path = [name for _, name in open_headings]
            self.sections.append(Section(match.start(), path))

    def section_at(self, offset: int) -> str:
        """Return the section at this offset, such as `Methods > Statistical analysis`, or nothing before the first."""
        index = bisect_right(self.sections, offset, key=lambda section: section.start) - 1
        return " > ".join(self.sections[index].path)

    def section_of(self, start: int, end: int) -> str:
        """Return the section that holds most of a passage."""
        headings = [section.start for section in self.sections if start < section.start < end]
        pieces = pairwise([start, *headings, end])
        longest_start, _ = max(pieces, key=lambda piece: piece[1] - piece[0])
        return self.section_at(longest_start)

    def in_references(self, offset: int) -> bool:
        """Return whether this offset is in a reference list."""
        return any(start <= offset < end for start, end in self.references)

    @cached_property
    def references(self) -> list[Span]:
        """The reference lists, in order and with none touching the next."""
        with_heading = self.stretches(["references" in parts_of(section.path) for section in self.sections])
        if with_heading:
            return with_heading
        return self._references_without_heading()

    def part(self, name: str) -> list[Span]:
        """Return the stretches of text that are this part of the paper, such as `methods`.

        A subheading can look like a main one, so a part of a study runs on to the next part or the back matter.
        """
        if name == "references":
            return self.references
        parts_by_section = [parts_of(section.path) for section in self.sections]
        wanted = []
        runs_on = False
        for index, section in enumerate(self.sections):
            parts = parts_by_section[index]
            if parts:
                runs_on = name in parts and _is_part_of_study(name, parts_by_section[index:])
            elif section.path and _BACK_MATTER.match(section.path[0]):
                runs_on = False
            wanted.append(runs_on or name in parts)
        return self.stretches(wanted)

    def stretches(self, wanted: list[bool]) -> list[Span]:
        """Return the span of each run of wanted sections. `wanted` has a value for each section."""
        borders = [section.start for section in self.sections]
        borders.append(len(self._markdown))
        spans = []
        for is_wanted, run in groupby(range(len(wanted)), key=wanted.__getitem__):
            if is_wanted:
                indices = list(run)
                spans.append((borders[indices[0]], borders[indices[-1] + 1]))
        return spans

    def extents(self) -> list[tuple[Section, int]]:
        """Return each section that has a heading, and where it ends with all those under it."""
        ends = {}
        open_sections: list[Section] = []
        end_of_text = Section(len(self._markdown), [])
        for section in [*self.sections, end_of_text]:
            while open_sections and len(open_sections[-1].path) >= len(section.path):
                ended = open_sections.pop()
                ends[ended.start] = section.start
            if section.path:
                open_sections.append(section)
        return [(section, ends[section.start]) for section in self.sections if section.path]

    def tables(self) -> list[Table]:
        """Return the tables in order."""
        tables = []
        for head in TABLE_HEAD.finditer(self._markdown):
            end = self._markdown.find("\n\n", head.end() - 1)
            if end < 0:
                end = len(self._markdown)
            tables.append(Table(head.start(), end, self._caption_before(head.start())))
        return tables

    def _caption_before(self, offset: int) -> str:
        """Return the last line before this offset if it is a table's caption, and otherwise nothing."""
        before = self._markdown[max(offset - LIMIT, 0) : offset]
        _, _, line = before.rstrip().rpartition("\n")
        line = line.lstrip("# ")
        return line if _TABLE_CAPTION.match(line) else ""

    def _references_without_heading(self) -> list[Span]:
        """Return the runs of references that follow each other closely. Some journals print no heading over them."""
        runs: list[list[re.Match[str]]] = []
        for entry in _REFERENCE.finditer(self._markdown):
            if runs and entry.start() - runs[-1][-1].end() < _LIST_GAP_CHARS:
                runs[-1].append(entry)
            else:
                runs.append([entry])
        return [(run[0].start(), run[-1].end()) for run in runs if len(run) >= _LIST_MIN_ENTRIES]


def _is_part_of_study(name: str, parts_from_here: list[frozenset[str]]) -> bool:
    """Return whether this part is one of a study's. An introduction is, if the next part is the methods or results."""
    if name != "introduction":
        return name in _PARTS_OF_A_STUDY
    for parts in parts_from_here:
        if parts and parts != parts_from_here[0]:
            return "methods" in parts or "results" in parts
    return False
