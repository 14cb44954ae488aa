"""BibTeX as databases write it: with spaces in keys and field names, repeated fields, and braces that do not pair."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from citeproof.importers.fields import FILLER, Entry, taken, unreadable
from citeproof.importers.latex import plain

_USUAL = "article|(?:in)?book|(?:in)?proceedings|incollection|conference|misc|\\w+thesis|techreport|comment|preamble"
# `{Au}@Ag (core)` in a title is no entry: one of an unusual type must go on with a field.
START = re.compile(
    rf"(?:^[ \t]*|(?<=\}})[ ,]*)@({_USUAL}|[a-z]+(?=[ \t]*[{{(](?:[^,={{}}()\n]*,)?\s*[\w-]+\s*=))[ \t]*[{{(]",
    re.MULTILINE | re.IGNORECASE,
)
_NAME = re.compile(r'[\s,]*(?:%.*\n[\s,]*)*([^\s=,{}"#@][^=,{}"\n]*?)\s*=\s*')
_NAME_ON_ITS_LINE = re.compile(r"\},[ \t]*\n[ \t]*([A-Za-z][\w \xa0-]*?)[ \t]*=[ \t]*\{")
_WORD, _JOIN, _END = re.compile(r'[^\s,#{}()"]*'), re.compile(r"\s*#\s*"), re.compile(r"[\s,]*(?:%.*\n\s*)*[})]")
_DELIMITER = re.compile(r'\\.|[{}"]')
_AND = re.compile(r"[{}]|\s+(?:and|AND)\s+")
_LOST_TITLE = re.compile(r'^[^%\n]*\btitle\s*=\s*[{"]', re.IGNORECASE | re.MULTILINE)
_FIELDS = {
    "title": "title", "year": "year date earlyaccessdate", "journal": "journal journaltitle booktitle",
    "volume": "volume", "issue": "number issue", "pages": "pages", "doi": "doi", "pmid": "pmid pubmedid",
    "article_number": "artnumber articlenumber articleno", "abstract": "abstract abstractnote",
    "keywords": "authorkeywords keywords", "url": "url", "accession": "uniqueid", "note": "note",
}  # fmt: skip
Fields = list[tuple[str, str]]


def read(text: str, strays: list[int]) -> Iterator[Entry]:
    starts, macros = list(START.finditer(text)), dict[str, str]()
    if lost := _LOST_TITLE.search(text, 0, starts[0].start()):
        raise unreadable(text.count("\n", 0, lost.end()) + 1, "a field stands before the first entry")
    line, position = 1, 0
    for start, end in zip(starts, [*(start.start() for start in starts[1:]), len(text)], strict=True):
        line, position = line + text.count("\n", position, start.end()), start.end()
        kind, body = start[1].lower(), text[start.end() : end]
        if kind in ("comment", "preamble"):
            continue
        after_key = 0 if kind == "string" or _NAME.match(body) else body.find(",") + 1
        fields, rest = _parsed(body, after_key, macros) or _by_lines(body, line)
        if _LOST_TITLE.search(body, rest):
            fields, rest = _by_lines(body, line)
        if any(
            s and not s.startswith("%") and not FILLER.fullmatch(s)
            for s in map(str.strip, body[rest:].strip(", \n").split("\n"))
        ):
            strays.append(line + body.count("\n", 0, rest))
        if kind == "string":
            macros |= {name.lower(): value for name, value in fields}
        else:
            yield _entry(line, kind, fields)


def _entry(line: int, kind: str, fields: Fields) -> Entry:
    given = defaultdict(list)
    for name, value in fields:
        given[re.sub("[^a-z]", "", name.lower())].append(value)
    if len(given["title"]) > 1 and len(given["year"]) > 1:
        raise unreadable(line, "two entries run together here, with no @ line between them")
    values = {name: list(map(plain, own)) for name, own in taken(given, _FIELDS).items()}
    authors = [plain(name) for listed in given["author"][:1] for name in _names(listed) if name != "others"]
    return Entry(line, values | {"authors": authors, "type": [kind]})


def _names(listed: str) -> Iterator[str]:
    """An `and` in braces is part of a name, unless the braces are around the whole list."""
    if listed.startswith("{") and _closing(listed, 0) == len(listed) and "," in listed:
        listed = listed[1:-1]
    depth = start = 0
    for mark in _AND.finditer(listed):
        depth += {"{": 1, "}": -1}.get(mark[0], 0)
        if not depth and mark[0] != "}":
            yield listed[start : mark.start()]
            start = mark.end()
    yield listed[start:]


def _parsed(body: str, position: int, macros: dict[str, str]) -> tuple[Fields, int] | None:
    """The fields and where the entry ends, if its braces pair."""
    fields = []
    while name := _NAME.match(body, position):
        value, position = "", name.end()
        while True:
            if body.startswith(("{", '"'), position):
                if (end := _closing(body, position)) is None:
                    return None
                value += body[position + 1 : end - 1]
            elif word := _WORD.match(body, position):
                value, end = value + macros.get(word[0].lower(), word[0]), word.end()
            position = end or position
            if not (join := _JOIN.match(body, position)):
                break
            position = join.end()
        fields.append((name[1], value))
    return (fields, ending.end()) if (ending := _END.match(body, position)) else None


def _closing(body: str, start: int) -> int | None:
    """Just past the mark that closes the one at `start`."""
    is_quoted = body[start] == '"'
    depth = 0 if is_quoted else 1
    for mark in _DELIMITER.finditer(body, start + 1):
        depth += {"{": 1, "}": -1}.get(mark[0], 0)
        if not depth and mark[0] == ('"' if is_quoted else "}"):
            return mark.end()
    return None


def _by_lines(body: str, line: int) -> tuple[Fields, int]:
    """For an entry whose braces do not pair, where each field has a line of its own and ends in `},`."""
    entry = "},\n" + body.partition("\n")[2]
    names, ending = list(_NAME_ON_ITS_LINE.finditer(entry)), re.search(r"\},?\s*\},?\s*\Z", entry)
    if not names or names[0].start() or not ending:
        raise unreadable(line, "the entry's braces or commas are out of order, or it is cut short")
    fields = [(name[1], entry[name.end() : following.start()]) for name, following in pairwise([*names, ending])]
    if any(_LOST_TITLE.search(value) for _, value in fields):
        raise unreadable(line, "two entries run together here, with no @ line between them")
    return fields, len(body)
