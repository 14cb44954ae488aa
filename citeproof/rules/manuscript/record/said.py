"""A sentence or a cell of a draft, with what stands around it, and its division into clauses."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Literal

from citeproof.model.draft import Cited
from citeproof.rules.manuscript.citing.sentences import Sentence
from citeproof.rules.manuscript.numbers import Statement
from citeproof.rules.manuscript.numbers.listing import NEVER_LISTED, read_statement
from citeproof.rules.manuscript.numbers.model import Span
from citeproof.rules.numbers import Reading
from citeproof.rules.results.derivations import USUAL_LEVEL

Section = Literal["background", "methods", "results", "discussion", ""]
Owner = Literal["ours", "unsure", "others"]

_REACH = 120
_UNCITED = Sentence(paragraph_index=0, start=0, end=0, citations=(), scopes=())
_SECTIONS = re.compile(
    r"""[\W\d]*(?: (?P<background>introduction|background|rationale) | (?P<methods>(?:materials\ and\ )?methods?)
    | (?P<results>(?:main\ )?results|findings|abstract) | (?P<discussion>discussion|conclusions?) )\s*(?:[:.]|$)""",
    re.VERBOSE | re.IGNORECASE,
)
_REVIEW = r"(?:reviews?|meta-?analys[ie]s|overviews?|synthes[ie]s|versions?)"
_OWNERS = re.compile(
    rf"""
    \b(?: (?P<others> (?:previous(?:ly)?|earlier|prior|recent|another|other|older|published|existing|original|last
                        |their|that|cochrane|(?:19|20)\d\d)(?:\ [\w-]+){{0,2}}?\ {_REVIEW}
                    | (?:an?|one|two|three)(?:\ (?:systematic|large|network|scoping|umbrella))*\ reviews?
                    | (?:two|three|several)\ meta-?analyses
                    | a\ meta-?analysis\ of\ (?!the\b|all\b|these\b|data\b|\w+\ (?:\w+\ )?(?:studies|trials|RCTs)\b)\w+
                    | (?:its|their|those|these)\ authors | {_REVIEW}\ by\ (?-i:[A-Z]) )
        | (?P<ours> we | our | (?:this|present|current)(?:\ systematic)?\ (?:{_REVIEW}|update) ) )
    (?:\b|(?<=by\ \w))
    """,
    re.VERBOSE | re.IGNORECASE,
)
_REFERS_BACK = re.compile(r"(?i)\W*(?:it|its|they|their|these|those|of (?:these|those|them)|the authors)\b")
_SEPARATOR = re.compile(r"(?P<word>,? (?:and|but|whereas|while|than|versus|vs\.?|or|compared (?:with|to)|as) |; )|, ")
_GOES_ON = re.compile(
    r"(?:with|although|corresponding|(?:\w+ ){0,2}heterogeneity|95|CI|[pP]\b(?! ?for)|I ?[²2^]|[nk] ?=|τ)"
)


def section_named(text: str) -> Section:
    """Return the part of a paper that a heading names, or with which a paragraph of an abstract begins."""
    found = _SECTIONS.match(text)
    sections: tuple[Section, ...] = ("background", "methods", "results", "discussion")
    return next((section for section in sections if found and found[section]), "")


@dataclass(frozen=True)
class Said:
    """A statement in its place in the draft."""

    statement: Statement
    section: Section = ""
    heading: str = ""
    earlier: tuple[str, ...] = ()
    """The sentences before it in its paragraph, or the cells before it in its row, the nearest first."""
    row_label: str = ""
    """For a cell, the label of its row with any citation."""
    sentence: Sentence = _UNCITED
    studies: Mapping[Cited, str | None] = field(default_factory=dict)
    """The study of each work that it cites. None stands for a work that is no study of the review."""

    @cached_property
    def text(self) -> str:
        """The text with spaces for its citations."""
        return read_statement(self.statement).words

    @cached_property
    def numbers(self) -> list[Reading]:
        """Its numbers in their order, with those in words that are too small to be listed by themselves."""
        readings = [each for result in read_statement(self.statement).results for each in result.readings]
        return sorted((each for each in readings if each.role not in NEVER_LISTED), key=lambda each: each.span)

    @property
    def is_cell(self) -> bool:
        """Whether it is a cell with a row or a column to name it."""
        return self.statement.is_cell

    @property
    def labels(self) -> str:
        """What a table calls the cell."""
        return f"{self.statement.row}; {self.statement.column}" if self.is_cell else ""

    @property
    def surroundings(self) -> str:
        """All the words that may say which part of the review it is about."""
        return " ".join([self.text, self.labels, self.statement.caption, *self.earlier[:1], self.heading])

    def before(self, number: Reading) -> str:
        """Return the words before a number."""
        return self.text[max(number.span[0] - _REACH, 0) : number.span[0]]

    def after(self, number: Reading) -> str:
        """Return the words after a number."""
        return self.text[number.span[1] : number.span[1] + _REACH]

    def level(self, number: Reading) -> float:
        """Return the level of the interval that a number belongs to."""
        readings = (each for result in read_statement(self.statement).results for each in result.readings)
        levels = (float(each.value) for each in readings if each.role == "level" and each.result == number.result)
        return next(levels, USUAL_LEVEL)

    def studies_cited(self, number: Reading) -> list[str | None]:
        """Return the studies whose citations govern a number."""
        return [self.studies[work] for work in self.sentence.works_at(self.sentence.start + number.span[0])]

    def owner(self, number: Reading) -> Owner:
        """Return whether a number is said of this review, or of another."""
        cues = list(_OWNERS.finditer(self.statement.text))
        passed = [cue for cue in cues if cue.start() < number.span[0]]
        if passed and passed[-1]["others"]:
            return "others"
        if any(cue["others"] for cue in cues[len(passed) :]):
            own_clause = re.split(r"[,;] |\b(?:than|similar|consistent|like)\b", self.after(number))[0]
            if _OWNERS.search(own_clause):
                return "unsure" if passed else "others"
            return "ours" if passed else "unsure"
        if passed:
            return "ours"
        if self.section == "background" or self._goes_on_about_others:
            return "others"
        if set(self.studies_cited(number)) == {None}:
            return "unsure" if self.section in ("methods", "results") else "others"
        return "ours"

    @cached_property
    def _goes_on_about_others(self) -> bool:
        """Whether the last review that its paragraph or table has named is another."""
        for text in (self.labels, *self.earlier):
            if cues := list(_OWNERS.finditer(text)):
                is_near = text in (self.labels, *self.earlier[:1]) or bool(_REFERS_BACK.match(self.text))
                return bool(cues[-1]["others"]) and (is_near or self.section != "results")
        return False


@dataclass(frozen=True)
class Clause:
    """A stretch of a statement that states each thing once."""

    span: Span
    text: str
    fields: dict[Reading, str]
    """What each of its numbers is."""


def clauses(said: Said, fields: Mapping[Reading, str]) -> list[Clause]:
    """Divide a statement wherever a field comes again, as in `less pain (RR 0.5) and nausea (RR 0.7)`."""
    cuts = [0]
    seen: dict[str, Reading] = {}
    for number in sorted(fields, key=lambda each: each.span):
        if earlier := seen.get(fields[number]):
            cuts.append(_cut(said.text, earlier.span[1], number.span[0]))
            seen = {name: each for name, each in seen.items() if each.span[0] >= cuts[-1]}
        seen[fields[number]] = number
    found = []
    for start, end in pairwise([*cuts, len(said.text)]):
        own = {number: name for number, name in fields.items() if start <= number.span[0] < end}
        if own:
            found.append(Clause((start, end), said.text[start:end], own))
    return _respectively(said.text, found) if "respectively" in said.text and len(found) > 1 else found


def _respectively(text: str, found: list[Clause]) -> list[Clause]:
    """Give each clause its own item of the list in `for pain and nausea, it was 0.5 and 0.7, respectively`."""
    first = min(number.span[0] for number in found[0].fields)
    last = max(number.span[1] for number in found[-1].fields)
    for listing in (text[:first], text[last:].partition("respectively")[0]):
        *head, final = listing.strip(" ,)").rsplit(" and ", maxsplit=1)
        items = [*"".join(head).strip(",").split(", "), final]
        if head and len(items) >= len(found):
            return [replace(clause, text=item) for clause, item in zip(found, items[-len(found) :], strict=True)]
    return []


def _cut(text: str, start: int, end: int) -> int:
    """Return where a new clause begins: outside brackets rather than within, and at a word rather than a comma."""
    places = []
    for found in _SEPARATOR.finditer(text, start, end):
        passed = text[: found.start()]
        depth = passed.count("(") + passed.count("[") - passed.count(")") - passed.count("]")
        places.append((depth, bool(_GOES_ON.match(text, found.end())), not found["word"], found.start()))
    return min(places)[-1] if places else start
