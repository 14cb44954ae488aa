"""BibTeX as databases write it: with spaces in keys and field names, repeated fields, and braces that do not pair."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from citeproof.importers.decoding import Piece, Text, pieces
from citeproof.importers.fields import FILLER, Entry, names_in, taken, unreadable
from citeproof.importers.latex import plain

# The start of an entry, such as `@article{`, with its type as the group.
# `{Au}@Ag (core)` in a title is no entry: one of an unusual type must go on with a field.
START = re.compile(
    r"""
    (?: ^[ \t]* | (?<=\})[ ,]* )  # at a line's start, or after the last entry
    @ ( article | (?:in)?book | (?:in)?proceedings | incollection | conference | misc | \w+thesis | techreport
      | comment | preamble
      | [a-z]+ (?= [ \t]* [{(] (?:[^,={}()\n]*,)? \s* [\w-]+ \s* = )
    )
    [ \t]* [{(]
    """,
    re.MULTILINE | re.IGNORECASE | re.VERBOSE,
)
# Such as `, funding text = `.
_FIELD_NAME = re.compile(
    r"""
    [\s,]* (?: %.*\n [\s,]* )*  # commas and comments before it
    ( [^\s=,{}"#@] [^=,{}"\n]*? )
    \s* = \s*
    """,
    re.VERBOSE,
)
# The `},` that ends one line, and the `title = {` that starts the next.
_FIELD_NAME_ON_NEW_LINE = re.compile(
    r"""
    \}, [ \t]* \n
    [ \t]* ( [A-Za-z] [\w \xa0-]*? ) [ \t]* = [ \t]* \{
    """,
    re.VERBOSE,
)
_BARE_VALUE = re.compile(r'[^\s,#{}()"]+')
"""A number or the name of a macro."""
_CONCATENATION = re.compile(r"\s*#\s*")
_ENTRY_END = re.compile(r"[\s,]*(?:%.*\n\s*)*[})]")
_LAST_FIELD_AND_ENTRY_END = re.compile(r"\},?\s*\},?\s*\Z")
_DELIMITER_OR_ESCAPE = re.compile(r'\\.|[{}"]')
_BRACE_OR_AND = re.compile(r"[{}]|\s+(?:and|AND)\s+")
_NOT_A_LETTER = re.compile("[^a-z]")
_TITLE_FIELD = re.compile(r'^[^%\n]*\btitle\s*=\s*[{"]', re.IGNORECASE | re.MULTILINE)
"""Where it stands outside an entry or inside a value, an entry has lost its start."""
_RUN_TOGETHER = "two entries run together here, with no @ line between them"
_FIELDS = {
    "title": "title", "year": "year date earlyaccessdate", "journal": "journal journaltitle booktitle",
    "volume": "volume", "issue": "number issue", "pages": "pages", "doi": "doi", "pmid": "pmid pubmedid",
    "article_number": "artnumber articlenumber articleno", "abstract": "abstract abstractnote",
    "keywords": "authorkeywords keywords", "url": "url", "accession": "uniqueid", "note": "note",
}  # fmt: skip
_USED = names_in(_FIELDS, "author")
Fields = list[tuple[str, str]]
"""The name and value of each field of an entry, as written."""


def read(text: Text, strays: list[int]) -> Iterator[Entry]:
    """Yield the entries, and add to `strays` the line of any unknown text between them."""
    macros: dict[str, str] = {}
    for piece in pieces(text, START):
        yield from _read_piece(piece, macros, strays)


def _read_piece(piece: Piece, macros: dict[str, str], strays: list[int]) -> Iterator[Entry]:
    line, text = piece
    starts = list(START.finditer(text))
    first_start, *ends = [start.start() for start in starts] + [len(text)]
    if lost_title := _TITLE_FIELD.search(text, 0, first_start):
        raise unreadable(piece.line_at(lost_title.end()), "a field stands before the first entry")
    counted_to = 0
    for start, end in zip(starts, ends, strict=True):
        line += text.count("\n", counted_to, start.end())
        counted_to = start.end()
        kind = start[1].lower()
        if kind in ("comment", "preamble"):
            continue
        body = text[start.end() : end]
        fields, entry_end = _parse_entry(kind, body, line, macros)
        if _has_stray_text(body[entry_end:]):
            strays.append(line + body.count("\n", 0, entry_end))
        if kind == "string":
            macros |= {name.lower(): value for name, value in fields}
        else:
            yield _entry(line, kind, fields)


def _parse_entry(kind: str, body: str, line: int, macros: dict[str, str]) -> tuple[Fields, int]:
    """Return the fields in the text after an entry's opening brace, and where in it the entry ends."""
    has_key = kind != "string" and not _FIELD_NAME.match(body)
    after_key = body.find(",") + 1 if has_key else 0
    parsed = _parse_by_braces(body, after_key, macros)
    if parsed is None:
        return _parse_by_lines(body, line)
    _, entry_end = parsed
    if _TITLE_FIELD.search(body, entry_end):  # A stray brace may have closed the entry early.
        return _parse_by_lines(body, line)
    return parsed


def _has_stray_text(between_entries: str) -> bool:
    """Return whether any line is neither blank, a comment nor a vendor's filler."""
    lines = map(str.strip, between_entries.strip(", \n").split("\n"))
    return any(line and not line.startswith("%") and not FILLER.fullmatch(line) for line in lines)


def _entry(line: int, kind: str, fields: Fields) -> Entry:
    given = defaultdict(list)
    columns = {}
    for name, value in fields:
        letters = _NOT_A_LETTER.sub("", name.lower())
        given[letters].append(value)
        columns[name] = letters in _USED
    if len(given["title"]) > 1 and len(given["year"]) > 1:
        raise unreadable(line, _RUN_TOGETHER)
    values = {name: list(map(plain, candidates)) for name, candidates in taken(given, _FIELDS).items()}
    authors = _split_authors(given["author"][0]) if given["author"] else []
    values["authors"] = [plain(name) for name in authors if name != "others"]
    values["type"] = [kind]
    return Entry(line, values, columns=columns)


def _split_authors(authors: str) -> list[str]:
    """Split at each `and`. One in braces is part of a name, unless the braces are around the whole list."""
    is_all_in_braces = authors.startswith("{") and _end_of_group(authors, 0) == len(authors)
    if is_all_in_braces and "," in authors:
        authors = authors[1:-1]
    names = []
    depth = 0
    start = 0
    for match in _BRACE_OR_AND.finditer(authors):
        if match[0] == "{":
            depth += 1
        elif match[0] == "}":
            depth -= 1
            continue
        if depth == 0:
            names.append(authors[start : match.start()])
            start = match.end()
    names.append(authors[start:])
    return names


def _parse_by_braces(body: str, position: int, macros: dict[str, str]) -> tuple[Fields, int] | None:
    """Return the fields from `position` on and where the entry ends, or None if its braces do not pair."""
    fields = []
    while name := _FIELD_NAME.match(body, position):
        parsed = _parse_value(body, name.end(), macros)
        if parsed is None:
            return None
        value, position = parsed
        fields.append((name[1], value))
    entry_end = _ENTRY_END.match(body, position)
    if not entry_end:
        return None
    return fields, entry_end.end()


def _parse_value(body: str, position: int, macros: dict[str, str]) -> tuple[str, int] | None:
    """Return the value at `position` and where it ends, or None if it is not closed. `#` joins its parts."""
    value = ""
    while True:
        if body.startswith(("{", '"'), position):
            end = _end_of_group(body, position)
            if end is None:
                return None
            value += body[position + 1 : end - 1]
            position = end
        elif word := _BARE_VALUE.match(body, position):
            value += macros.get(word[0].lower(), word[0])
            position = word.end()
        concatenation = _CONCATENATION.match(body, position)
        if not concatenation:
            return value, position
        position = concatenation.end()


def _end_of_group(body: str, start: int) -> int | None:
    """Return the offset just past the brace or quotation mark that closes the one at `start`, if any does."""
    is_quoted = body[start] == '"'
    closing_mark = '"' if is_quoted else "}"
    depth = 0 if is_quoted else 1
    for match in _DELIMITER_OR_ESCAPE.finditer(body, start + 1):
        mark = match[0]
        if mark == "{":
            depth += 1
        elif mark == "}":
            depth -= 1
        if depth == 0 and mark == closing_mark:
            return match.end()
    return None


def _parse_by_lines(body: str, line: int) -> tuple[Fields, int]:
    """Parse an entry whose braces do not pair. Each field must start a line of its own and end in `},`."""
    # In place of the key's line stands the end of a field, so that the first field looks like the others.
    entry = "},\n" + body.partition("\n")[2]
    names = list(_FIELD_NAME_ON_NEW_LINE.finditer(entry))
    ending = _LAST_FIELD_AND_ENTRY_END.search(entry)
    if not names or names[0].start() > 0 or not ending:
        raise unreadable(line, "the entry's braces or commas are out of order, or it is cut short")
    fields = []
    for name, following in pairwise([*names, ending]):
        value = entry[name.end() : following.start()]
        if _TITLE_FIELD.search(value):
            raise unreadable(line, _RUN_TOGETHER)
        fields.append((name[1], value))
    return fields, len(body)
