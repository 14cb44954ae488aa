"""Find a draft's own reference list, and the number of each entry."""

import re
from itertools import pairwise

from citeproof.drafts.blocks import Block, Content, Table
from citeproof.rules.manuscript.citation_syntax import looks_like_reference

REFERENCE_HEADING = re.compile(
    r"""
    [\d.\s]*
    (?: references?(?:\ list|\ cited|\ and\ notes)? | bibliography | (?:works|literature)\ cited
      | literatur(?:verzeichnis)? | r[ée]f[ée]rences | refer[eê]ncias | bibliograf[ií]a | bibliographie | 参考文献
    ) [:.\s]*
    """,
    re.VERBOSE | re.IGNORECASE,
)
_ENTRY_NUMBER = re.compile(r"\s*(?:[\[(](\d{1,4})[\])]\.?|(\d{1,3})(?:[.)](?!\d)|(?=\s+[^\W\d_a-z])))\s*")
_FIRST_AUTHOR = re.compile(r"[^\W\d_][\w'’ -]{1,40}, [A-Z]\.")  # Smith, J.
_AUTHORS_AND_YEAR = re.compile(
    r"""
    [^\W\d_a-z][\w'’-]+ (?:\ [^\W\d_a-z][\w'’-]+)? ,                  # Smith,
    (?: \ (?: [^\W\d_a-z][\w'’.-]*+ | and | & | et\ al\. ) ,? ){1,60}   # J., and Ann Lee.
    (?<=\.) \ \(? (?:1[6-9]|20)\d\d[a-z]? \)? \.\ \S                   # 2020. or (2020).
    """,
    re.VERBOSE,
)
_SIGN_OF_A_SOURCE = re.compile(r"\b(?:1[6-9]|20)\d\d[a-z]?\b|https?://|\bdoi\b|in press|n\.d\.", re.IGNORECASE)
_FINISHED_ENTRY = re.compile(r"(?:\w\w\.|\d|\)\.|/\S+)\s*$")


def with_references_marked(content: Content) -> Content:
    """Return the content with each reference as a block of its own, whose label is its number if it has one."""
    content = [piece for part in content for piece in _heading_apart(part)]
    marked: Content = []
    is_in_list = False
    unheaded_start = _start_of_unheaded_list(content)
    for index, part in enumerate(content):
        if isinstance(part, Table):
            entries = _entries_of_table(part) if is_in_list else []
            marked += entries or [part]
            is_in_list = False
        elif part.kind != "reference" and REFERENCE_HEADING.fullmatch(part.text):
            part.kind = "heading"
            marked.append(part)
            is_in_list = True
        elif _is_plainly_entry(part) or ((is_in_list or index >= unheaded_start) and _may_be_entry(part)):
            marked += _entries(part)
        else:
            marked.append(part)
            is_in_list = is_in_list and _may_interrupt_list(part, content[index + 1 : index + 2])
    return marked


def _heading_apart(part: Block | Table) -> Content:
    """Split the list's heading from the entries that follow it without an empty line."""
    if not isinstance(part, Block) or not part.wraps or not REFERENCE_HEADING.fullmatch(part.text[: part.wraps[0]]):
        return [part]
    start = part.wraps[0]
    entries = Block.of(part.text[start:])
    entries.wraps = [wrap - start for wrap in part.wraps[1:]]
    return [Block.of(part.text[:start]), entries]


def _is_numbered(block: Block) -> bool:
    return bool(block.label or _ENTRY_NUMBER.match(block.text))


def _is_plainly_entry(block: Block) -> bool:
    """Return whether a block is a reference even without a heading above it."""
    return block.kind == "reference" or (block.kind == "text" and bool(_AUTHORS_AND_YEAR.match(block.text)))


def _may_be_entry(block: Block) -> bool:
    return block.kind == "text" and (_is_numbered(block) or bool(_SIGN_OF_A_SOURCE.search(block.text)))


def _may_interrupt_list(block: Block, following: Content) -> bool:
    """Return whether the list goes on after this, as after `Included studies` but not after `Appendix`."""
    return block.kind != "caption" and any(
        isinstance(part, Block) and looks_like_reference(part.text) for part in following
    )


def _start_of_unheaded_list(content: Content) -> int:
    """Return where the numbered entries at the very end begin, if most of them read like references."""
    entries: list[Block] = []
    for part in reversed(content):
        if not isinstance(part, Block) or part.kind != "text" or not _is_numbered(part):
            break
        entries.append(part)
    references = sum(looks_like_reference(entry.text) for entry in entries)
    return len(content) - len(entries) if 2 * references > len(entries) else len(content)


def _entries_of_table(table: Table) -> list[Block]:
    """Return the rows of a list that is laid out as a table of numbers and entries, as Word's own is."""
    rows = [Block.of(" ".join(cell.block.text for cell in row)) for row in table.rows]
    if not all(_ENTRY_NUMBER.match(row.text) for row in rows if row.text):
        return []
    return [entry for row in rows if row.text for entry in _entries(row)]


def _entries(block: Block) -> list[Block]:
    """Split a block at each line that begins an entry."""
    text = block.text
    line_starts = sorted({*block.wraps, *(line_end.end() for line_end in re.finditer("\n", text))})
    starts = [0]
    number = _typed_number(text, 0)
    for start in line_starts:
        if number is None:
            begins_entry = bool(_FIRST_AUTHOR.match(text, start)) and _is_whole_entry(text[starts[-1] : start])
        else:
            begins_entry = _typed_number(text, start) == number + len(starts)
        if begins_entry:
            starts.append(start)

    entries = []
    for start, end in pairwise([*starts, len(text)]):
        entry = Block.of(text[start:end], "reference") if len(starts) > 1 else block
        entry.kind = "reference"
        entry.label = entry.label or str(_typed_number(text, start) or "")
        entries.append(entry)
    return entries


def _is_whole_entry(text: str) -> bool:
    return bool(_SIGN_OF_A_SOURCE.search(text) and _FINISHED_ENTRY.search(text[-200:]))


def _typed_number(text: str, start: int) -> int | None:
    number = _ENTRY_NUMBER.match(text, start)
    return int(number[1] or number[2]) if number else None
