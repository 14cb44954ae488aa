"""Where each float begins and ends in the Markdown: a table or a figure with its caption, notes and labels."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from zotero_fulltext.text.chunks import Span, block_start
from zotero_fulltext.text.float_labels import Caption, Label, read_caption
from zotero_fulltext.text.reference_entries import is_entry, is_table_of_entries

_LONGEST_FRAGMENT_CHARS = 200
_LONGEST_LABEL_CHARS = 40
_MOST_BLOCKS_BETWEEN = 3
"""A title and a subtitle may stand between a table and its label."""

_BLOCK = re.compile(r"\S[^\n]*(?:\n[^\n]+)*")
_ENDS_AS_PROSE = re.compile(r"""[^\W\d]{2} .{0,20} [.?!:。] ["”’)]? (?: <sup>[^<]*</sup> | [ ]?\[[^][]*\] )? $""", re.X)
# A paragraph that ends so goes on in the next, even if that begins with `Table 2.`
_LEADS_TO_CITATION = (" in", " see", " and", " (")
_NOTE = re.compile(
    r"""
      <sup> | [*∗†‡§¶] | \#(?![# ]) | \[[a-z]\] | \(?[a-hA-H]\)[ ] | [a-h][ ][A-Z]      # A note's or a panel's mark.
    | (?i: notes? | notas? | abbreviations? | sources? | fonte | fuente | quelle | legenda? | key ) [ \d]* [.:]
    | (?: All[ ] )? (?i: data | values | numbers | results ) [ ] (?: are | represent | (?:expressed|presented|shown) )
    | (?: Adapted | Reproduced | Reprinted | Modified | Error[ ]bars | Bold ) \b | 注
    | [A-Z][\w/-]{0,8}[A-Z\d] [ ]? [,:=] [^.;]{3,60} (?: ; | \.?$ )                     # `CI, confidence interval;`
    | [A-Z]{2,8} [ ] [^.,;]{3,50} [,;] [ ] [A-Z][A-Z/]{1,8} [ ] [a-z]                   # `HR hazard ratio, CI conf`
    """,
    re.VERBOSE,
)


class Float(NamedTuple):
    """A table or a figure, up to where the next text begins."""

    start: int
    end: int
    label: Label | None
    """None for a table without a caption."""
    caption: str
    """The paragraph or heading that has the label, if one does."""


@dataclass(frozen=True)
class _Block:
    """A paragraph, a heading or a table."""

    start: int
    text: str
    caption: Caption | None

    @property
    def is_table(self) -> bool:
        return self.text.startswith("|")

    @property
    def column_count(self) -> int:
        return self.text.count("|---") if self.is_table else 0

    @property
    def is_heading(self) -> bool:
        return self.text.startswith(("# ", "##"))

    @property
    def is_table_caption(self) -> bool:
        return self.caption is not None and self.caption.label.is_table

    @property
    def is_note(self) -> bool:
        return bool(_NOTE.match(self.text))

    @property
    def is_reference(self) -> bool:
        if self.is_table:
            return is_table_of_entries(self.text)
        return not self.is_note and is_entry(self.text)

    @property
    def is_fragment(self) -> bool:
        """Whether it is a few words that are no sentence, as a figure's labels and a table's stray cells are."""
        if self.is_heading or len(self.text) > _LONGEST_FRAGMENT_CHARS:
            return False
        return not _ENDS_AS_PROSE.search(self.text) and not self.is_reference


def is_heading_of_float(markdown: str, start: int) -> bool:
    """Return whether the heading at this offset is a caption, or the title under a label that has its own line."""
    heading = _BLOCK.match(markdown, start)
    if heading is None or heading[0].startswith("# "):
        return False
    if read_caption(heading[0]):
        return True
    above = markdown[block_start(markdown, max(start - 2, 0)) : start]
    label = read_caption(above) if len(above) < _LONGEST_LABEL_CHARS else None
    if label is None or label.title:
        return False
    return above.startswith("#") or markdown.startswith("\n\n|", heading.end())


def find_floats(markdown: str, span: Span, *, holds_prose: bool) -> list[Float]:
    """Return the floats in a stretch of the text, in order.

    Among prose, a float takes only what looks like a part of it. Among references, or under a heading such as
    `Tables`, it takes all that is no reference.
    """
    finder = _Finder(markdown, span, holds_prose)
    return finder.floats()


class _Finder:
    """Gathers the blocks of one stretch of text into floats."""

    def __init__(self, markdown: str, span: Span, holds_prose: bool) -> None:
        self._markdown = markdown
        self._holds_prose = holds_prose
        self._blocks = _blocks(markdown, span, holds_prose)
        _, end = span
        self._borders = [*(block.start for block in self._blocks), end]
        self._captions_are_below = _captions_are_below(self._blocks)

    def floats(self) -> list[Float]:
        floats = []
        taken = 0
        for index, block in enumerate(self._blocks):
            if index < taken or not self._is_core(index):
                continue
            first = self._first_block(index, taken)
            taken = self._block_after(index)
            label = block.caption.label if block.caption else None
            caption = "" if block.is_table else block.text.lstrip("# ")
            floats.append(Float(self._borders[first], self._borders[taken], label, caption))
        return floats

    def _is_core(self, index: int) -> bool:
        """Return whether a float forms around this block. Among prose, a table without a caption is in its place."""
        block = self._blocks[index]
        if block.caption:
            return True
        if self._holds_prose or not block.is_table:
            return False
        return not block.is_reference and not self._is_above_its_caption(index)

    def _is_above_its_caption(self, index: int) -> bool:
        following = self._blocks[index + 1 : index + 2]
        if not self._blocks[index].is_table or not following or not following[0].caption:
            return False
        return self._captions_are_below or not following[0].is_table_caption

    def _first_block(self, core: int, earliest: int) -> int:
        """Return where a float starts. A figure's labels, and in some journals a table, stand above the caption."""
        is_table = self._blocks[core].is_table_caption or self._blocks[core].is_table
        if is_table:
            has_table_above = core > earliest and self._is_above_its_caption(core - 1)
            return core - 1 if has_table_above else core
        first = core
        while first > earliest:
            above = self._blocks[first - 1]
            is_part = not above.is_reference if above.is_table else above.is_fragment
            if not is_part:
                break
            first -= 1
        return first

    def _block_after(self, core: int) -> int:
        """Return the index of the first block after a float."""
        end = self._end_of_title(core)
        column_count = max(block.column_count for block in self._blocks[core:end])
        while end < len(self._blocks) and self._goes_on(end, column_count):
            end += 1
        return end

    def _end_of_title(self, core: int) -> int:
        """Return the index after a caption's further paragraphs, and after the table that it announces."""
        caption = self._blocks[core].caption
        if caption is None or self._blocks[core].is_table:
            return core + 1
        following = self._blocks[core + 1 : core + 1 + _MOST_BLOCKS_BETWEEN]
        if caption.label.is_table and not self._captions_are_below:
            for count, block in enumerate(following, 1):
                if block.is_table:
                    return core + 1 + count
                if block.caption or self._is_section_heading(block) or len(block.text) > _LONGEST_FRAGMENT_CHARS:
                    break
        if caption.title or not following:
            return core + 1
        title = following[0]
        is_title = not title.caption and not self._is_section_heading(title) and not title.is_reference
        return core + 2 if is_title else core + 1

    def _goes_on(self, index: int, column_count: int) -> bool:
        """Return whether this block belongs to the float before it, whose table has so many columns."""
        block = self._blocks[index]
        if block.caption:
            return False
        if block.is_table:
            is_next_float = self._captions_are_below and self._is_above_its_caption(index)
            # The rest of a table of studies has names and years too.
            is_continuation = block.column_count == column_count
            return not is_next_float and (is_continuation or not block.is_reference)
        if self._holds_prose:
            return block.is_note or block.is_fragment
        return not block.is_reference

    def _is_section_heading(self, block: _Block) -> bool:
        return block.is_heading and not is_heading_of_float(self._markdown, block.start)


def _blocks(markdown: str, span: Span, holds_prose: bool) -> list[_Block]:
    blocks: list[_Block] = []
    for match in _BLOCK.finditer(markdown, *span):
        above_table = markdown.startswith("\n\n|", match.end())
        caption = read_caption(match[0], above_table=above_table)
        if caption and blocks and holds_prose and not above_table and blocks[-1].text.endswith(_LEADS_TO_CITATION):
            caption = None
        blocks.append(_Block(match.start(), match[0], caption))
    return blocks


def _captions_are_below(blocks: list[_Block]) -> bool:
    """Return whether more of the tables' captions follow a table than precede one."""
    below = 0
    above = 0
    for block, following in pairwise(blocks):
        below += block.is_table and following.is_table_caption
        above += block.is_table_caption and following.is_table
    return below > above
