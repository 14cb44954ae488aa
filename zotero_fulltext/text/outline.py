"""The sections and tables of a paper, and which of a paper's usual parts each stretch of it is.

A float, which is a table or a figure with its caption and notes, is printed wherever there is room. So it belongs to
the section that first cites it, or to none, and it is never part of a reference list.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import chain, groupby, pairwise
from typing import Literal, NamedTuple, TypeVar

from citeproof_shared.folding import fold
from zotero_fulltext.text import captions
from zotero_fulltext.text.chunks import HEADING, LIMIT, TABLE_HEAD, Span
from zotero_fulltext.text.float_labels import Label, citations
from zotero_fulltext.text.floats import Float, find_floats, is_heading_of_float
from zotero_fulltext.text.reference_entries import ENTRY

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
# Such as `Tables`, `Figure legends` or `Legends to the figures`.
_FLOATS = re.compile(
    r"""
    [\W\d]*
    (?: (?: main | supplement\w+ | list | of | to | for | the | and | titles? | de | e | y | et | und ) \W+ )*
    (?: tab(?:l[ea]|ela)s? | tableaux | tabellen | cuadros | figur[ea]s? | abbildungen | legends? | captions? )
    (?: \W+ (?: of | to | for | the | and | titles? | e | y | et | und | tab\w+ | figur\w+ | legends? | captions? ) )*
    \W*
    """,
    re.IGNORECASE | re.VERBOSE,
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
PARTS = (*_PART_NAMES, "references")
_PARTS_OF_A_STUDY = ("methods", "results", "discussion")
_PART_PATTERNS = {part: re.compile(pattern) for part, pattern in _PART_NAMES.items()}
_LINE_OF_HEADING = re.compile(rf"\n{HEADING.pattern.removeprefix('^')}")
"""Several times faster to search for than a line's start."""
# Such as `Table 2`, `Tab. 1` or `Supplementary table`. It needs no number, since a table is known to follow.
_TABLE_CAPTION = re.compile(
    rf"(?:(?:{captions.PREFIXES}) )?(?:(?:{captions.TABLE_WORDS})\b|{captions.TABLE_STEMS})", re.IGNORECASE
)
_Value = TypeVar("_Value")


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
    """Empty if it has none."""


class SectionMap(NamedTuple):
    """The section that each stretch of a text belongs to. There is a name for each stretch between two borders."""

    borders: list[int]
    names: list[str]

    def section_at(self, offset: int) -> str:
        """Return the section at this offset, as `Outline.section_at` does."""
        stretch = bisect_right(self.borders, offset, hi=len(self.names)) - 1
        return self.names[stretch] if self.names else ""

    def stretches(self, is_wanted: Callable[[str], bool]) -> list[Span]:
        """Return the spans of the sections whose names are wanted, with their floats."""
        return [span for value, span in _runs(self.borders, list(map(is_wanted, self.names))) if value]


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
            has_ended = _BACK_MATTER.match(path[-1]) or _holds_floats(path)
            return frozenset() if has_ended else parts
        if not outermost:
            outermost = parts
    return outermost


class Outline:
    """The sections and tables of one paper's Markdown. The title, the only heading of level 1, is not a section."""

    def __init__(self, markdown: str, *, has_pages: bool = True) -> None:
        """Without pages nothing floats, so a table belongs to the section in which it stands."""
        self._markdown = markdown
        self._has_pages = has_pages
        self.sections = [Section(0, [])]
        open_headings: list[tuple[int, str]] = []
        for match in _LINE_OF_HEADING.finditer("\n" + markdown):
            if has_pages and is_heading_of_float(markdown, match.start()):
                continue
            level = len(match[1])
            open_headings = [(above, name) for above, name in open_headings if above < level]
            if level > 1:
                open_headings.append((level, match[2]))
            path = [name for _, name in open_headings]
            self.sections.append(Section(match.start(), path))

    def section_at(self, offset: int) -> str:
        """Return the section at this offset, such as `Methods > Statistical analysis`.

        It is empty before the first heading, and in a float that is never cited.
        """
        index = self._section_index(offset)
        return "" if index is None else " > ".join(self.sections[index].path)

    @cached_property
    def section_map(self) -> SectionMap:
        """The section of every stretch of the text."""
        return SectionMap(self._borders, list(map(self.section_at, self._borders[:-1])))

    def section_of(self, start: int, end: int) -> str:
        """Return the section that holds most of a passage."""
        inner_borders = self._borders[bisect_right(self._borders, start) : bisect_left(self._borders, end)]
        lengths: Counter[str] = Counter()
        for piece_start, piece_end in pairwise([start, *inner_borders, end]):
            lengths[self.section_at(piece_start)] += piece_end - piece_start
        return max(lengths, key=lengths.__getitem__)

    def in_references(self, offset: int) -> bool:
        """Return whether this offset is in a reference list."""
        return any(start <= offset < end for start, end in self.references)

    @cached_property
    def references(self) -> list[Span]:
        """The reference lists, in order and with none touching the next."""
        lists = self._headed_reference_lists
        if lists:
            # Indexing asks only for the references, so the rest of the text is not searched for floats.
            floats = [found for span in lists for found in find_floats(self._markdown, span, holds_prose=False)]
        else:
            floats = self._floats
            lists = self._references_without_heading()
        return _without(lists, [(found.start, found.end) for found in floats])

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
            elif section.path and (_BACK_MATTER.match(section.path[0]) or _FLOATS.fullmatch(section.path[0])):
                runs_on = False
            wanted.append(runs_on or name in parts)
        return self.stretches(wanted)

    def stretches(self, wanted: list[bool]) -> list[Span]:
        """Return the spans of the wanted sections, with their floats. `wanted` has a value for each section."""
        if not any(wanted):
            return []
        indices = map(self._section_index, self._borders[:-1])
        is_wanted = [index is not None and wanted[index] for index in indices]
        return [span for value, span in _runs(self._borders, is_wanted) if value]

    def extents(self) -> list[tuple[Section, int]]:
        """Return each section that has a heading, and where it ends with all those under it.

        A reference list ends before the floats that follow it.
        """
        ends = {}
        open_sections: list[Section] = []
        end_of_text = Section(len(self._markdown), [])
        for section in [*self.sections, end_of_text]:
            while open_sections and len(open_sections[-1].path) >= len(section.path):
                ended = open_sections.pop()
                ends[ended.start] = self._end_of(ended, section.start)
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
            tables.append(Table(head.start(), end, self._caption_of_table(head.start())))
        return tables

    def _end_of(self, section: Section, following_start: int) -> int:
        if "references" not in parts_of(section.path):
            return following_start
        last_list = bisect_left(self.references, following_start, key=lambda span: span[0]) - 1
        _, end = self.references[last_list]
        return end if section.start < end < following_start else following_start

    @cached_property
    def _section_borders(self) -> list[int]:
        """Where each section starts, and where the text ends."""
        return [*(section.start for section in self.sections), len(self._markdown)]

    @cached_property
    def _borders(self) -> list[int]:
        """Every offset at which the section can change, in order."""
        float_borders = chain.from_iterable((found.start, found.end) for found in self._floats)
        return sorted({*self._section_borders, *float_borders})

    @cached_property
    def _headed_reference_lists(self) -> list[Span]:
        """The text under each heading of references, with any floats in it."""
        are_references = ["references" in parts_of(section.path) for section in self.sections]
        return [span for value, span in _runs(self._section_borders, are_references) if value]

    @cached_property
    def _floats(self) -> list[Float]:
        contents = [_content_of(section.path) for section in self.sections]
        floats = []
        for content, span in _runs(self._section_borders, contents):
            floats += find_floats(self._markdown, span, holds_prose=content == "prose")
        return floats

    def _float_index(self, offset: int) -> int | None:
        latest = bisect_right(self._floats, offset, key=lambda found: found.start) - 1
        return latest if latest >= 0 and offset < self._floats[latest].end else None

    def _section_index(self, offset: int) -> int | None:
        """Return the index of the section that the text at this offset belongs to, if there is one."""
        float_index = self._float_index(offset) if self._has_pages else None
        if float_index is not None:
            citation = self._first_citations[float_index]
            if citation is None:
                return None
            offset = citation
        return bisect_right(self.sections, offset, key=lambda section: section.start) - 1

    @cached_property
    def _first_citations(self) -> list[int | None]:
        """The offset at which the running text first cites each float."""
        offsets = self._citations()
        first_citations: list[int | None] = []
        last_use: dict[Label | None, int] = {}
        list_starts = [start for start, _ in self._headed_reference_lists]
        for found in self._floats:
            cited_at = offsets.get(found.label, [])
            # The chapters of a book may each have a `Table 1` and a reference list.
            next_list = bisect_right(list_starts, last_use.get(found.label, found.start))
            if next_list < len(list_starts) and list_starts[next_list] < found.start:
                cited_at = cited_at[bisect_left(cited_at, list_starts[next_list]) :] or cited_at
            first_citations.append(cited_at[0] if cited_at else None)
            last_use[found.label] = found.start
        return first_citations

    def _citations(self) -> dict[Label | None, list[int]]:
        """Return where each label is named outside the floats, the references and the title page."""
        floats = [(found.start, found.end) for found in self._floats]
        spans = _without([(self._end_of_title_page(), len(self._markdown))], sorted([*floats, *self.references]))
        borders = list(chain.from_iterable(spans))
        kinds = {found.label.kind for found in self._floats if found.label}
        in_running_text: dict[Label | None, list[int]] = {}
        for label, offsets in citations(self._markdown, kinds).items():
            # An odd number of borders lie before an offset that is inside a span.
            in_running_text[label] = [offset for offset in offsets if bisect_right(borders, offset) % 2]
        return in_running_text

    def _end_of_title_page(self) -> int:
        """Return where the abstract or the introduction starts. A manuscript counts its tables before that."""
        for section in self.sections:
            parts = parts_of(section.path)
            if parts:
                return section.start if parts & {"abstract", "introduction"} else 0
        return 0

    def _caption_of_table(self, offset: int) -> str:
        """Return the caption of the table that starts at this offset, or nothing."""
        index = self._float_index(offset)
        if index is not None and _TABLE_CAPTION.match(self._floats[index].caption):
            return self._floats[index].caption
        before = self._markdown[max(offset - LIMIT, 0) : offset]
        _, _, line = before.rstrip().rpartition("\n")
        line = line.lstrip("# ")
        return line if _TABLE_CAPTION.match(line) else ""

    def _references_without_heading(self) -> list[Span]:
        """Return the runs of references that follow each other closely. Some journals print no heading over them."""
        runs: list[list[re.Match[str]]] = []
        gap = 0
        floats = [(found.start, found.end) for found in self._floats]
        for start, end in _without([(0, len(self._markdown))], floats):
            read_to = start
            for entry in ENTRY.finditer(self._markdown, start, end):
                gap += entry.start() - read_to
                if runs and gap < _LIST_GAP_CHARS:
                    runs[-1].append(entry)
                else:
                    runs.append([entry])
                gap = 0
                read_to = entry.end()
            gap += end - read_to
        return [(run[0].start(), run[-1].end()) for run in runs if len(run) >= _LIST_MIN_ENTRIES]


def _holds_floats(path: list[str]) -> bool:
    return any(_FLOATS.fullmatch(heading) for heading in path)


def _content_of(path: list[str]) -> Literal["references", "floats", "prose"]:
    """Return what a section's heading says that it holds."""
    if "references" in parts_of(path):
        return "references"
    return "floats" if path and _FLOATS.fullmatch(path[-1]) else "prose"


def _runs(borders: list[int], values: Sequence[_Value]) -> Iterator[tuple[_Value, Span]]:
    """Yield each run of equal values with its span. There is a value for each stretch between two borders."""
    for value, run in groupby(range(len(values)), key=values.__getitem__):
        indices = list(run)
        yield value, (borders[indices[0]], borders[indices[-1] + 1])


def _without(spans: list[Span], holes: list[Span]) -> list[Span]:
    """Return what the holes leave of the spans. Both lists are in order, and neither overlaps itself."""
    left: list[Span] = []
    for start, end in spans:
        first = bisect_right(holes, start, key=lambda hole: hole[1])
        last = bisect_left(holes, end, key=lambda hole: hole[0])
        borders = [start, *chain.from_iterable(holes[first:last]), end]
        left += zip(borders[::2], borders[1::2], strict=True)
    return [(start, end) for start, end in left if start < end]


def _is_part_of_study(name: str, parts_from_here: list[frozenset[str]]) -> bool:
    """Return whether this part is one of a study's. An introduction is, if the next part is the methods or results."""
    if name != "introduction":
        return name in _PARTS_OF_A_STUDY
    for parts in parts_from_here:
        if parts and parts != parts_from_here[0]:
            return "methods" in parts or "results" in parts
    return False
