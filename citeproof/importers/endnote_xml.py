"""EndNote's XML, which Zotero and Mendeley also write."""

import re
from collections import defaultdict
from collections.abc import Iterator
from xml.parsers import expat

from citeproof.importers.fields import Entry, taken, unreadable
from citeproof.importers.tagged import is_from_medline

START = re.compile(r"<record[\s>]", re.IGNORECASE)
_FIELDS = {
    "title": "title translated-title short-title", "authors": "authors/author", "year": "year pub-dates/date",
    "journal": "secondary-title full-title alt-title", "volume": "volume", "issue": "number issue", "pages": "pages",
    "doi": "electronic-resource-num", "abstract": "abstract", "keywords": "keywords/keyword",
    "url": "related-urls/url web-urls/url", "accession": "accession-num", "type": "type",
}  # fmt: skip
_STYLES = frozenset(["style", "i", "b", "sub", "sup", "em"])


def read(text: str, _strays: list[int]) -> Iterator[Entry]:
    start = text.index("<")
    return iter(_Reader(text.count("\n", 0, start)).entries(text[start:]))


class _Reader:
    def __init__(self, lines_before: int) -> None:
        self._parser, self._lines_before = expat.ParserCreate(), lines_before
        self._parser.buffer_text = True
        self._parser.StartElementHandler, self._parser.EndElementHandler = self._start, self._end
        self._parser.CharacterDataHandler, self._parser.EntityDeclHandler = self._characters, self._entity
        self._entries: list[Entry] = []
        self._open: list[tuple[str, list[str]]] = [("", [])]
        self._given: dict[str, list[str]] = defaultdict(list)
        self._first_line = 0

    def entries(self, xml: str) -> list[Entry]:
        try:
            self._parser.Parse(xml, True)
        except expat.ExpatError as error:
            what = f"the XML is damaged or cut short at column {error.offset + 1} ({expat.ErrorString(error.code)})"
            raise unreadable(error.lineno + self._lines_before, what) from None
        return self._entries

    @property
    def _line(self) -> int:
        return self._parser.CurrentLineNumber + self._lines_before

    def _entity(self, *_: object) -> None:
        raise unreadable(self._line, "it declares an entity, which no EndNote export does")

    def _start(self, element: str, attributes: dict[str, str]) -> None:
        name = element.lower()
        if name == "record":
            if any(above == "record" for above, _ in self._open):
                raise unreadable(self._line, "a record starts inside another")
            self._given, self._first_line = defaultdict(list), self._line
        elif name == "ref-type":
            self._given["type"].append(attributes.get("name", ""))
        if name not in _STYLES:
            self._open.append((name, []))

    def _characters(self, text: str) -> None:
        self._open[-1][1].append(text)

    def _end(self, element: str) -> None:
        if element.lower() in _STYLES:
            return
        (name, parts), given = self._open.pop(), self._given
        given[name].append("".join(parts))
        given[f"{self._open[-1][0]}/{name}"].append("".join(parts))
        if name == "record":
            values = taken(given, _FIELDS)
            is_pmid = is_from_medline(given["remote-database-provider"] + given["remote-database-name"])
            pmids = [number for number in values["accession"] if is_pmid or not number.strip().isdigit()]
            self._entries.append(Entry(self._first_line, values | {"pmid": pmids}))
