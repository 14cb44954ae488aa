"""Split a draft into sentences, and decide which citations govern each part of them."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from citeproof.model.draft import Citation, Cited, Draft, Paragraph

Works = tuple[Cited, ...]

_MARK = "\0"
"""Stands for each character of a citation in brackets or raised. One that is part of the sentence reads as a name."""
_LONGEST_SENTENCE = 3000
_SENTENCE_END = re.compile(
    r"""
    (?: (?<!\bvs) (?<!\bal) (?<!\be\.g) (?<!\bi\.e) (?<!\b[Ff]ig) (?<!\b[Nn]o) (?<!\bapprox) (?<!\bca) (?<!\bcf)
        (?<!\bpp) (?<!\bp) (?<!\bv) (?<!\bDr) (?<!\bSt) (?<!\bProf) (?<!\bresp) (?<!\b[A-Z]\.[A-Z])
        [.!?] ["”’)]{0,2}
      | \. (?=\0+\s+[A-Z])   # by Smith et al.³ The
    )
    (?: \s{0,3}\0+ (?:\.(?=\s|$))? )*+   # A citation may follow the full stop,
    (?: \s*$ | \s+(?=["“‘(\[]?(?:[^\W_a-z]|[a-z]+[A-Z])) )
    | [.!?] (?<!al\.) \s+ (?=\0+\s+[a-z])  # unless the next sentence begins with it.
    | 。
    """,
    re.VERBOSE,
)
_VALUE = re.compile(r"(?<![\w-])(?!(?:19|20)\d\d\b)\d")
_AFTER_AUTHORS = re.compile(r"(?:et al\.?|and colleagues|\b(?:trial|study|cohort) (?:by|of) [A-Z]\w+),? ?$")
_SAME_STUDY = re.compile(
    r"""
    (?: (?:In|Within)\ (?:this|that|their|the\ same)\ (?:\w+\ )?(?:study|trial|cohort|sample|paper|analysis|survey)
      | (?:Th(?:is|at|e)|The\ same)\ (?:study|trial|cohort|paper|survey)
      | (?:The|These|The\ same)\ (?:authors|investigators|researchers|trialists)
      | They | Their | Its | It\ (?:also\ )?(?:found|reported|showed|enrolled|included|randomi[sz]ed|recruited)
    )\b
    """,
    re.VERBOSE,
)
_OTHER_SUBJECT = re.compile(
    r"\b(?:we|our|pooled|meta-analys[ie]s|another|elsewhere|studies|trials|(?:other|second|later) (?:study|trial))\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Sentence:
    """A sentence. Offsets are of its paragraph."""

    paragraph_index: int
    start: int
    end: int
    citations: tuple[Citation, ...]
    """Those that stand in it."""
    scopes: tuple[tuple[int, Works], ...]
    """The works that govern it from each offset on. Most sentences have one scope, and an uncited one has none."""
    is_carried: bool = False
    """Whether it has no citation, but goes on about the study of the sentence before it."""
    row_label: str = ""
    """For a cell, the label of its row without its citations."""

    @property
    def works(self) -> Works:
        """All the works that govern any of it."""
        return tuple(dict.fromkeys(work for _, works in self.scopes for work in works))

    def works_at(self, offset: int) -> Works:
        """Return the works that govern a number at this offset."""
        return next((works for start, works in reversed(self.scopes) if start <= offset), ())

    def works_of_quotation(self, end: int) -> Works:
        """Return the works of the first citation after a quotation, or else all that govern the sentence."""
        return next((citation.works for citation in self.citations if citation.start >= end), self.works)


def sentences_of(draft: Draft, citations: Sequence[Sequence[Citation]]) -> Iterator[Sentence]:
    """Yield every sentence outside the reference list. `citations` are those of each paragraph."""
    tables = _TableCitations(draft, citations)
    for index, paragraph in enumerate(draft.paragraphs):
        if paragraph.kind == "reference":
            continue
        inherited = tables.works_of(index)
        own = _sentences(index, paragraph, citations[index])
        for sentence in _with_carried(paragraph.text, own):
            scopes = ((0, inherited),) if inherited and not sentence.scopes else sentence.scopes
            yield replace(sentence, scopes=scopes, row_label=tables.row_label(index))


def _sentences(index: int, paragraph: Paragraph, citations: Sequence[Citation]) -> Iterator[Sentence]:
    masked = _masked(paragraph.text, citations)
    ends = [found.end() for found in _SENTENCE_END.finditer(masked)]
    # A footnote's mark has no length, and belongs to the character before it.
    places = [max(min(each.start, each.end - 1), 0) for each in citations]
    for first, last in pairwise([0, *ends, len(masked)]):
        for start, end in _pieces(masked, first, last):
            own = tuple(citations[bisect_left(places, start) : bisect_left(places, end)])
            text = paragraph.text[start:end]
            if text.strip():
                begins = end - len(text.lstrip())
                yield Sentence(index, begins, start + len(text.rstrip()), own, _scopes(masked, start, end, own))


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Cut text that runs on without a full stop, at spaces where it has any."""
    while end - start > _LONGEST_SENTENCE:
        cut = text.rfind(" ", start, start + _LONGEST_SENTENCE) + 1 or start + _LONGEST_SENTENCE
        yield start, cut
        start = cut
    yield start, end


def _is_narrative(text: str, citation: Citation) -> bool:
    """Return whether a citation is part of the sentence, as in `Smith (2020) found` or `@smith found`."""
    first = text[citation.start : citation.end][:1]
    is_in_brackets = text[citation.end : citation.end + 1] in (")", "]")
    return (first.isalpha() or first == "@") and not is_in_brackets


def _masked(text: str, citations: Sequence[Citation], filler: str = "") -> str:
    characters = list(text)
    for citation in citations:
        mark = "X" if _is_narrative(text, citation) else _MARK
        characters[citation.start : citation.end] = (filler or mark) * (citation.end - citation.start)
    return "".join(characters)


def _scopes(masked: str, start: int, end: int, citations: Sequence[Citation]) -> tuple[tuple[int, Works], ...]:
    """Give each citation its own numbers where all stand after theirs, or all before. Otherwise they share all."""
    groups: list[Citation] = []
    for citation in citations:
        if groups and not _VALUE.search(masked, groups[-1].end, citation.start):
            earlier = groups.pop()
            groups.append(Citation(earlier.start, citation.end, earlier.works + citation.works))
        else:
            groups.append(citation)
    if not groups:
        return ()
    has_first_value = bool(_VALUE.search(masked, start, groups[0].start))
    has_last_value = bool(_VALUE.search(masked, groups[-1].end, end))
    if has_first_value and not has_last_value:  # 12% [1] and 15% [2]
        starts = [start, *(group.end for group in groups[:-1])]
    elif has_last_value and not has_first_value:  # Smith [1] found 12%, and Jones [2] 15%
        starts = [start, *(group.start for group in groups[1:])]
    else:
        return ((start, tuple(work for group in groups for work in group.works)),)
    return tuple(zip(starts, (group.works for group in groups), strict=True))


def _with_carried(text: str, sentences: Iterator[Sentence]) -> Iterator[Sentence]:
    """Let an uncited sentence go on about the one work before it, if it refers back or that work was the subject."""
    works: Works = ()
    is_subject = False
    for sentence in sentences:
        words = text[sentence.start : sentence.end]
        if sentence.citations:
            works = sentence.works if len(sentence.works) == 1 else ()
            is_subject = any(_is_subject(text, sentence, citation) for citation in sentence.citations)
            yield sentence
        elif works and (is_subject or _SAME_STUDY.match(words)) and not _OTHER_SUBJECT.search(words):
            is_subject = True
            yield replace(sentence, scopes=((sentence.start, works),), is_carried=True)
        else:
            works = ()
            yield sentence


def _is_subject(text: str, sentence: Sentence, citation: Citation) -> bool:
    return _is_narrative(text, citation) or bool(_AFTER_AUTHORS.search(text, sentence.start, citation.start))


class _TableCitations:
    """What a cell without a citation goes by: its row's study, else its column's, else the caption's."""

    def __init__(self, draft: Draft, citations: Sequence[Sequence[Citation]]) -> None:
        self._paragraphs = draft.paragraphs
        self._cited: defaultdict[tuple[object, ...], Works] = defaultdict(tuple)
        self._bare_labels: dict[str, str] = {}
        for paragraph, in_paragraph in zip(draft.paragraphs, citations, strict=True):
            works = tuple(work for citation in in_paragraph for work in citation.works)
            cell = paragraph.cell
            if paragraph.kind == "caption":
                self._cited["caption", paragraph.text] = works
            elif cell and cell.is_header:
                for column in range(cell.column, cell.column + cell.columns_spanned):
                    self._cited["column", paragraph.number, column] += works
            elif cell and cell.column == 1:
                self._cited["label", paragraph.number, cell.row_label] = works
                self._bare_labels[cell.row_label] = " ".join(_masked(paragraph.text, in_paragraph, " ").split())
            elif cell and not _VALUE.search(_masked(paragraph.text, in_paragraph)):
                self._cited["row", paragraph.number, cell.row] += works  # A column of references.

    def row_label(self, index: int) -> str:
        """Return the label of a cell's row without its citations."""
        cell = self._paragraphs[index].cell
        return self._bare_labels.get(cell.row_label, "") if cell else ""

    def works_of(self, index: int) -> Works:
        """Return the works that a cell inherits. Any other paragraph inherits none."""
        paragraph = self._paragraphs[index]
        cell = paragraph.cell
        if cell is None:
            return ()
        return (
            self._cited["label", paragraph.number, cell.row_label]
            or self._cited["row", paragraph.number, cell.row]
            or self._cited["column", paragraph.number, cell.column]
            or self._cited["caption", cell.caption]
        )
