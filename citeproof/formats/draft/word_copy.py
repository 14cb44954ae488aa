"""Copy a Word draft with a comment at each problem. Runs are split where a comment begins or ends, and no more."""

import copy
import io
import itertools
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import docx
from docx.document import Document
from docx.opc.coreprops import CoreProperties
from docx.opc.parts.coreprops import CorePropertiesPart
from docx.oxml.ns import qn
from docx.oxml.parser import OxmlElement
from lxml.etree import _Element as Element

from citeproof.formats.draft.remarks import Problem, excerpt
from citeproof.formats.figures.svg import showable
from citeproof.formats.word.own_files import fingerprint
from citeproof.model.draft import Draft, WordText
from citeproof_shared.errors import UserError

_AUTHOR = "CiteProof"
_RUN = qn("w:r")
_PARAGRAPH = qn("w:p")
_TEXT = qn("w:t")
_ID = qn("w:id")
_KEPT_WHOLE = (qn("w:fldSimple"), qn("w:sdt"), qn("w:hyperlink"))
"""A citation manager rewrites what these hold, so a comment goes around them."""
_NOTE_MARKS = {qn("w:footnoteReference"): "footnote", qn("w:endnoteReference"): "endnote"}
_END = sys.maxsize


class _Point(NamedTuple):
    """A place among the runs: so many characters into a child of a run, or at its `_END`."""

    child: Element
    offset: int


def with_comments(data: bytes, draft: Draft, problems: Sequence[Problem], warnings: Sequence[str]) -> bytes:
    """Return a copy of the Word file that the draft was read from. Warnings are comments at its beginning."""
    if not any(paragraph.word_texts for paragraph in draft.paragraphs):
        raise UserError("invalid_draft", "The draft has no text that can take a comment. Save it again in Word.")
    document = _open(data)
    body = _Body(document, draft)
    comments = [(0, 0, len(draft.paragraphs[0].text), f"Not everything was checked. {each}") for each in warnings]
    for problem in sorted(problems, key=lambda each: (each.first.place["paragraph_index"], each.first.place["start"])):
        place = problem.first.place
        comments.append((place["paragraph_index"], place["start"], problem.remarks[-1].place["end"], _wording(problem)))

    edges = []
    for paragraph_index, start, end, wording in comments:
        text = showable("\n".join(wording.splitlines()))
        comment_id = str(document.comments.add_comment(text, _AUTHOR, "CP").comment_id)
        first, last = body.around(paragraph_index, start, end)
        reference = OxmlElement("w:r")
        reference.append(OxmlElement("w:commentReference", {_ID: comment_id}))
        edges.append((first, [OxmlElement("w:commentRangeStart", {_ID: comment_id})]))
        edges.append((last, [OxmlElement("w:commentRangeEnd", {_ID: comment_id}), reference]))
    # A text that is cut keeps its beginning, so the later cuts are made first.
    for point, markers in sorted(edges, key=lambda edge: -edge[0].offset):
        body.insert(point, markers)

    _properties(document).identifier = fingerprint(document.part.blob)
    saved = io.BytesIO()
    document.save(saved)
    return saved.getvalue()


def _open(data: bytes) -> Document:
    try:
        return docx.Document(io.BytesIO(data))
    except ValueError:
        raise UserError(
            "invalid_draft", "A template or a file with macros cannot take comments. Save it as .docx, and check that."
        ) from None


def _properties(document: Document) -> CoreProperties:
    """Return the file's properties. python-docx misses those that LibreOffice saves, and would add a second part."""
    saved = [part for part in document.part.package.iter_parts() if isinstance(part, CorePropertiesPart)]
    properties: CoreProperties = saved[0].core_properties if saved else document.core_properties
    return properties


def _wording(problem: Problem) -> str:
    """Return a comment that can be understood wherever it stands."""
    remark = problem.first
    within = " (in the note)" if remark.place["paragraph_kind"] == "footnote" else ""
    lines = [f"{remark.topic.name}{within}: {excerpt(problem.title)}", remark.note, *remark.details]
    if paper := remark.paper:
        page = f", p. {paper['page_label']}" if paper["page"] else ""
        lines.append(f"{excerpt(paper['title'])}{page}: “{excerpt(paper['passage'])}”")
    return "\n".join(lines)


class _Body:
    """The main text of a document. It alone takes comments, since not every program shows them in notes or boxes."""

    def __init__(self, document: Document, draft: Draft) -> None:
        self._root: Element = document.element
        self._paragraphs = draft.paragraphs
        self._runs = list(self._root.iter(_RUN))
        self._note_marks = {
            f"{_NOTE_MARKS[str(mark.tag)]} {mark.get(_ID)}": mark for mark in self._root.iter(*_NOTE_MARKS)
        }
        self._fields = dict(self._field_ends())
        used = [int(value) for each in self._root.iter() if (value := each.get(_ID, "")).isdecimal()]
        self._new_ids = itertools.count(max(used, default=0) + 1)

    def around(self, paragraph_index: int, start: int, end: int) -> tuple[_Point, _Point]:
        """Return where a comment on a stretch begins and ends. One on a note goes at the note's mark."""
        paragraph = self._paragraphs[paragraph_index]
        if paragraph.kind == "footnote":
            mark = self._note_marks[paragraph.label]
            return self._outside(_Point(mark, 0), _Point(mark, _END))
        if not paragraph.word_texts:
            return self._beside_equation(paragraph_index)
        start = min(start, end - 1)  # A hidden citation has no length, and takes the character before it.
        texts = [text for text in paragraph.word_texts if text.start < end and start < text.end]
        if not texts:
            nearest = min(paragraph.word_texts, key=lambda text: min(abs(text.start - end), abs(text.end - start)))
            return self._outside(self._point(nearest, nearest.start), self._point(nearest, nearest.end))
        return self._outside(self._point(texts[0], start), self._point(texts[-1], end))

    def insert(self, point: _Point, markers: Sequence[Element]) -> None:
        """Put elements between the runs, at a point that `around` gave."""
        child = point.child
        run = _parent(child)
        whole = _whole_around(run)
        is_before = point.offset == 0
        if whole is run:
            if child.tag == _TEXT and 0 < point.offset < len(child.text or ""):
                _split_text(child, point.offset)
            self._split_run(run, run.index(child) if is_before else run.index(child) + 1)
            whole = _parent(child)
        if is_before:
            for marker in markers:
                whole.addprevious(marker)
        else:
            for marker in reversed(markers):
                whole.addnext(marker)

    def _point(self, text: WordText, offset: int) -> _Point:
        child = self._runs[text.run][text.child]
        return _Point(child, _END if offset >= text.end else max(offset - text.start, 0))

    def _beside_equation(self, paragraph_index: int) -> tuple[_Point, _Point]:
        """An equation has no runs, so a comment on a paragraph with nothing else goes on the nearest that has."""
        with_runs = [index for index, paragraph in enumerate(self._paragraphs) if paragraph.word_texts]
        nearest = min(with_runs, key=lambda index: abs(index - paragraph_index))
        return self.around(nearest, 0, len(self._paragraphs[nearest].text))

    def _outside(self, first: _Point, last: _Point) -> tuple[_Point, _Point]:
        """Widen a range so that neither end lies in a text box, a field or anything else that is kept whole."""
        if (box := _box_around(first.child)) is not None:
            first = _Point(box, 0)
        if (box := _box_around(last.child)) is not None:
            last = _Point(box, _END)
        if first.child in self._fields:
            first = _Point(self._fields[first.child][0], 0)
        if last.child in self._fields:
            last = _Point(self._fields[last.child][1], _END)
        if _whole_around(run := _parent(first.child)) is not run:
            first = _Point(first.child, 0)
        return first, last

    def _field_ends(self) -> Iterator[tuple[Element, tuple[Element, Element]]]:
        """Yield each child of a run in a field that ends within its paragraph, with the field's two ends.

        Of nested fields, the outer one comes later.
        """
        for paragraph in self._root.iter(_PARAGRAPH):
            children = [child for run in paragraph.iter(_RUN) for child in run]
            beginnings = []
            for position, child in enumerate(children):
                kind = child.get(qn("w:fldCharType"))
                if kind == "begin":
                    beginnings.append(position)
                elif kind == "end" and beginnings:
                    field = children[beginnings.pop() : position + 1]
                    yield from ((each, (field[0], child)) for each in field)

    def _split_run(self, run: Element, position: int) -> None:
        """Move a run's children from this position on into a new run with the same formatting."""
        properties = run.find(qn("w:rPr"))
        first_position = 0 if properties is None else 1
        if not first_position < position < len(run):
            return
        rest = OxmlElement("w:r", dict(run.attrib))
        if properties is not None:
            rest.append(copy.deepcopy(properties))
            for change in rest.iter():  # A tracked change of formatting has an id, which must stay unique.
                if change.get(_ID) is not None:
                    change.set(_ID, str(next(self._new_ids)))
        rest.extend(run[position:])
        run.addnext(rest)


def _split_text(text: Element, offset: int) -> None:
    characters = text.text or ""
    rest = OxmlElement("w:t")
    for element, part in ((text, characters[:offset]), (rest, characters[offset:])):
        element.text = part
        element.set(qn("xml:space"), "preserve")
    text.addnext(rest)


def _parent(element: Element) -> Element:
    return next(element.iterancestors())


def _box_around(child: Element) -> Element | None:
    """Return the drawing in the main text whose text box holds this child of a run, if there is one."""
    drawings = [each for each in child.iterancestors() if each.getparent() is not None and _parent(each).tag == _RUN]
    return drawings[-1] if drawings else None


def _whole_around(run: Element) -> Element:
    """Return the outermost element within the run's paragraph that is kept whole, or else the run."""
    whole = run
    for ancestor in itertools.takewhile(lambda each: each.tag != _PARAGRAPH, run.iterancestors()):
        if ancestor.tag in _KEPT_WHOLE:
            whole = ancestor
    return whole
