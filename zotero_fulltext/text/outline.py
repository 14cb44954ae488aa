"""The sections and tables of a paper, and which of a paper's usual parts each stretch of it is."""

import re
from bisect import bisect_right
from functools import cached_property, lru_cache
from itertools import groupby
from typing import NamedTuple

from citeproof_shared.folding import fold
from zotero_fulltext.text import captions
from zotero_fulltext.text.chunks import HEADING, LIMIT, TABLE_HEAD, Span

_REFERENCES = re.compile(
    r"[\W\d]*(?:references?\b|refer[eê]ncias|références|bibliogra|literatur[ea] cit|works cited|literatur\b|参考文献)"
    r"(?:\w*| cited| list| and notes| bibliográficas)\W*",
    re.IGNORECASE,
)
_BACK_MATTER = re.compile(r"\W*(?:acknowledg|append|supp(?:orting|lement)|funding|author|conflict|competing)", re.I)
# A reference opens with an author, `Smith JA,` or `Smith, J.` or `J. A. Smith`, and has a year.
_REFERENCE = re.compile(
    r"^(?:\[\d{1,3}\] ?|\(?\d{1,3}[.)]? ?|<sup>\d{1,3}</sup> ?)?(?:\(?a\) )?"
    r"(?:(?:[^\W\d][\w'’-]+ ){0,2}[^\W\da-z][\w'’-]+(?:, [A-Z]\.| [A-Z]{1,3}[,.])|(?:[A-Z]\.[ -]?){1,3} ?[^\W\da-z]\w)"
    r".*\b(?:19|20)\d\d[a-z]?\b.*",
    re.MULTILINE,
)
_LIST_ENTRIES, _LIST_GAP = 5, 600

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
    start: int
    path: list[str]
    """Its heading, after those that it stands under."""


class Table(NamedTuple):
    start: int
    end: int
    caption: str


@lru_cache(maxsize=4096)
def parts_named(heading: str) -> frozenset[str]:
    """Such as `methods` for `2. Patients and Methods`, in the commonest languages of journals."""
    if _REFERENCES.fullmatch(heading):
        return frozenset(["references"])
    return frozenset(part for part, pattern in _PART_PATTERNS.items() if pattern.search(fold(heading)))


def parts_of(path: list[str]) -> frozenset[str]:
    """The outermost heading that names a part decides, so the Methods of an abstract are abstract."""
    named = list(filter(None, map(parts_named, path)))
    if any("references" in parts for parts in named):
        return frozenset() if _BACK_MATTER.match(path[-1]) else frozenset(["references"])
    return named[0] if named else frozenset()


class Outline:
    """The title, the only heading of level 1, is not a section."""

    def __init__(self, markdown: str) -> None:
        self._markdown = markdown
        self.sections = [Section(0, [])]
        open_headings: list[tuple[int, str]] = []
        for match in _LINE_OF_HEADING.finditer("\n" + markdown):
            level = len(match[1])
            open_headings = [(above, name) for above, name in open_headings if 1 < above < level]
            open_headings.append((level, match[2]))
            self.sections.append(Section(match.start(), [name for depth, name in open_headings if depth > 1]))

    def section_at(self, offset: int) -> str:
        """Such as `Methods > Statistical analysis`; empty before the first section."""
        return " > ".join(self._path(offset))

    def section_of(self, start: int, end: int) -> str:
        """The section that holds most of a passage."""
        borders = [start, *(section.start for section in self.sections if start < section.start < end), end]
        longest = max(range(len(borders) - 1), key=lambda i: borders[i + 1] - borders[i])
        return self.section_at(borders[longest])

    def in_references(self, offset: int) -> bool:
        return any(start <= offset < end for start, end in self.references)

    @cached_property
    def references(self) -> list[Span]:
        """In order, and none touching the next."""
        headed = self.stretches(["references" in parts_of(section.path) for section in self.sections])
        return headed or self._unheaded_lists()

    def part(self, name: str) -> list[Span]:
        """A subheading can look like a main one, so a part of a study runs on to the next part or the back matter."""
        if name == "references":
            return self.references
        own = [parts_of(section.path) for section in self.sections]
        wanted, runs_on = [], False
        for i, section in enumerate(self.sections):
            if own[i]:
                following = next((parts for parts in own[i:] if parts and parts != own[i]), frozenset())
                is_study = name in _PARTS_OF_A_STUDY or (name == "introduction" and following & {"methods", "results"})
                runs_on = name in own[i] and bool(is_study)
            elif section.path and _BACK_MATTER.match(section.path[0]):
                runs_on = False
            wanted.append(runs_on or name in own[i])
        return self.stretches(wanted)

    def stretches(self, wanted: list[bool]) -> list[Span]:
        """The runs of wanted sections."""
        ends = [*(section.start for section in self.sections[1:]), len(self._markdown)]
        runs = [list(run) for kept, run in groupby(range(len(wanted)), wanted.__getitem__) if kept]
        return [(self.sections[run[0]].start, ends[run[-1]]) for run in runs]

    def extents(self) -> list[tuple[Section, int]]:
        """Each section that has a heading, and where it ends with all those under it."""
        ends, unended = {}, list[Section]()
        for section in [*self.sections, Section(len(self._markdown), [])]:
            while unended and len(unended[-1].path) >= len(section.path):
                ends[unended.pop().start] = section.start
            unended += [section] if section.path else []
        return [(section, ends[section.start]) for section in self.sections if section.path]

    def tables(self) -> list[Table]:
        text, found = self._markdown, []
        for head in TABLE_HEAD.finditer(text):
            end = text.find("\n\n", head.end() - 1) % (len(text) + 1)
            before = text[max(head.start() - LIMIT, 0) : head.start()].rstrip().rpartition("\n")[2].lstrip("# ")
            found.append(Table(head.start(), end, before if _TABLE_CAPTION.match(before) else ""))
        return found

    def _unheaded_lists(self) -> list[Span]:
        """Runs of references that follow each other closely. Some journals print no heading over them."""
        runs: list[list[Span]] = []
        for entry in _REFERENCE.finditer(self._markdown):
            if runs and entry.start() - runs[-1][-1][1] < _LIST_GAP:
                runs[-1].append(entry.span())
            else:
                runs.append([entry.span()])
        return [(run[0][0], run[-1][1]) for run in runs if len(run) >= _LIST_ENTRIES]

    def _path(self, offset: int) -> list[str]:
        return self.sections[bisect_right(self.sections, offset, key=lambda section: section.start) - 1].path
