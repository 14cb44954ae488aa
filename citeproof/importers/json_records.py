"""CSL JSON and OpenAlex's JSON: a list of records, one record to a line, or a page of results."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from citeproof.importers.decoding import Text, blocks, tidied
from citeproof.importers.fields import MAX_RECORD_CHARACTERS, Entry, names_in, taken, unreadable
from citeproof.importers.spreadsheet_columns import labelled_entry

Record = dict[str, Any]

START = re.compile(r'\A\s*(?:```\w*\s*)?(?:\[\s*[{\]]|\{\s*")')
_BETWEEN_VALUES = re.compile(r"[\s,]*(?:```\w*\s*)?")
"""An assistant may put a Markdown fence around the text."""
_LISTS_IN_PAGE = ("results", "items", "references")
_MAX_PATH_DEPTH = 3
"""That of `primary_location.source.display_name`."""
_CSL_FIELDS = {
    "title": "title title-short", "journal": "container-title container-title-short journalAbbreviation",
    "volume": "volume", "issue": "issue", "pages": "page page-first", "doi": "DOI", "pmid": "PMID",
    "abstract": "abstract", "keywords": "keyword", "url": "URL", "type": "type", "note": "note",
}  # fmt: skip
_CSL_USED = names_in(_CSL_FIELDS, "author issued")
_ONLY_IN_CSL = ("issued", "container-title", "DOI")
_CSL_TYPES = re.compile(
    r"(?:article|entry|post|review)(?:-\w+)?|book|chapter|paper-conference|report|thesis|manuscript|dataset|webpage"
    r"|document|patent|software|speech|standard"
)


def format_of(text: Text) -> str:
    """Return the name of the first record's format, or refuse JSON of any other kind."""
    line, first = next(_records(text), (1, None))
    if first and _is_from_openalex(first):
        return "openalex_json"
    if first is None or any(map(first.get, _ONLY_IN_CSL)) or _CSL_TYPES.fullmatch(str(first.get("type"))):
        return "csl_json"
    raise unreadable(line, "the JSON is neither CSL JSON nor OpenAlex's works", "Export it as one of them, or as RIS")


def read(text: Text, _strays: list[int]) -> Iterator[Entry]:
    """Yield an entry for each record."""
    for line, record in _records(text):
        yield _openalex_entry(line, record) if _is_from_openalex(record) else _csl_entry(line, record)


def _is_from_openalex(record: Record) -> bool:
    return "openalex.org/W" in str(record.get("id")) or "authorships" in record or "publication_year" in record


def _csl_entry(line: int, record: Record) -> Entry:
    values = taken({name: _texts(value) for name, value in record.items()}, _CSL_FIELDS)
    values["authors"] = list(map(_csl_name, _as_list(record.get("author"))))
    issued = record.get("issued")
    dates = [issued.get(form) for form in ("date-parts", "raw", "literal")] if isinstance(issued, dict) else issued
    values["year"] = _texts(dates)
    values["keywords"] = [
        keywords if ";" in keywords else keywords.replace(",", ";") for keywords in values["keywords"]
    ]
    return Entry(line, values, columns={tidied(name): name in _CSL_USED for name in record})


def _csl_name(name: object) -> str:
    if not isinstance(name, dict):
        return " ".join(_texts(name))
    family = _texts([name.get("non-dropping-particle"), name.get("family")])
    given = _texts([name.get("given"), name.get("dropping-particle")])
    parts = [" ".join(words) for words in (family, given, _texts(name.get("suffix"))) if words]
    return ", ".join(parts or _texts([name.get("literal"), name.get("name")]))


def _openalex_entry(line: int, record: Record) -> Entry:
    """Read a work by the dotted paths of its values, which are the headings of OpenAlex's CSV."""
    by_path: dict[str, list[str]] = defaultdict(list)
    for name, value in record.items():
        if name == "abstract_inverted_index":
            by_path["abstract"] += _words_in_order(value)
        else:
            _gather(value, (tidied(name),), by_path)
    entry = labelled_entry(line, by_path)
    columns: dict[str, bool] = {}
    for path, is_used in entry.columns.items():
        name = path.partition(".")[0]
        columns[name] = columns.get(name, False) or is_used
    return entry._replace(columns=columns)


def _gather(value: object, path: tuple[str, ...], by_path: dict[str, list[str]]) -> None:
    for item in _as_list(value):
        if not isinstance(item, dict):
            by_path[".".join(path)] += _texts(item)
        elif len(path) < _MAX_PATH_DEPTH:
            for name, inner in item.items():
                _gather(inner, (*path, name), by_path)


def _words_in_order(inverted_index: object) -> list[str]:
    """Return the abstract that OpenAlex gives as the positions of each word, if it gives one."""
    if not isinstance(inverted_index, dict):
        return []
    words = {}
    for word, positions in inverted_index.items():
        words.update({position: word for position in _as_list(positions) if isinstance(position, int)})
    return _texts(" ".join(words[position] for position in sorted(words)))


def _as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _texts(value: object) -> list[str]:
    """Return the strings and numbers in a value, or in its lists, as text."""
    if isinstance(value, list):
        return [text for item in value for text in _texts(item)]
    if isinstance(value, str | int | float) and value != "":
        return [tidied(str(value))]
    return []


def _records(text: Text) -> Iterator[tuple[int, Record]]:
    """Yield each record with its line. Those of a page have the page's."""
    for line, value in _Values(text):
        items = [value]
        if isinstance(value, dict) and "title" not in value:
            items = next((value[name] for name in _LISTS_IN_PAGE if isinstance(value.get(name), list)), items)
        for item in items:
            if not isinstance(item, dict):
                raise unreadable(line, "the JSON has a value that is no record")
            yield line, item


class _Values:
    """The values of a JSON text, one at a time. An outermost list is taken apart, so that it is never in memory."""

    def __init__(self, text: Text) -> None:
        self._blocks = blocks(text)
        self._held = ""
        self._position = 0
        self._line = 1

    def __iter__(self) -> Iterator[tuple[int, object]]:
        is_in_list = False
        while character := self._next_character():
            if character == ("]" if is_in_list else "["):
                is_in_list = not is_in_list
                self._move_to(self._position + 1)
            else:
                yield self._line, self._next_value()
        if is_in_list:
            raise unreadable(self._line, "the JSON's list is not closed, so the file seems to be cut short")

    def _next_character(self) -> str:
        """Move to the next value or bracket, and return its first character. It is empty at the end."""
        while True:
            between = _BETWEEN_VALUES.match(self._held, self._position)
            self._move_to(between.end() if between else self._position)
            if self._position < len(self._held) or not self._read_more():
                return self._held[self._position : self._position + 1]

    def _next_value(self) -> object:
        while True:
            try:
                value, end = json.JSONDecoder(strict=False).raw_decode(self._held, self._position)
            except ValueError:
                if len(self._held) - self._position > MAX_RECORD_CHARACTERS or not self._read_more():
                    what = f"the JSON is damaged, cut short or over {MAX_RECORD_CHARACTERS:,} characters in one value"
                    raise unreadable(self._line, what) from None
            else:
                self._move_to(end)
                return value

    def _read_more(self) -> bool:
        """Add a block to what is held, and return whether there was one."""
        block = next(self._blocks, None)
        if block is None:
            return False
        self._held = self._held[self._position :] + block
        self._position = 0
        return True

    def _move_to(self, position: int) -> None:
        self._line += self._held.count("\n", self._position, position)
        self._position = position
