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
"""The elements that hold each of our fields, by their name or as `parent/name`."""
_STYLES = frozenset(["style", "i", "b", "sub", "sup", "em"])
"""Elements that only format their text, which belongs to the element around them."""


def read(text: str, _strays: list[int]) -> Iterator[Entry]:
    """Return the entries of the XML. Any text before its first tag is skipped."""
    start = text.index("<")
    reader = _Reader(lines_before=text.count("\n", 0, start))
    return iter(reader.entries(text[start:]))


class _Reader:
    """Collects the entries from the events of an XML parser, which knows the line of each."""

    def __init__(self, lines_before: int) -> None:
        self._parser = expat.ParserCreate()
        self._parser.buffer_text = True
        self._parser.StartElementHandler = self._start_element
        self._parser.EndElementHandler = self._end_element
        self._parser.CharacterDataHandler = self._add_text
        self._parser.EntityDeclHandler = self._refuse_entity
        self._lines_before = lines_before
        self._entries: list[Entry] = []
        self._open_elements: list[tuple[str, list[str]]] = [("", [])]
        """The name of each element that has not ended, outermost first, with its text so far."""
        self._record_texts: dict[str, list[str]] = defaultdict(list)
        """The texts of the present record's elements, both by `name` and by `parent/name`."""
        self._record_line = 0

    def entries(self, xml: str) -> list[Entry]:
        """Parse the whole document, and return an entry for each record."""
        try:
            self._parser.Parse(xml, True)
        except expat.ExpatError as error:
            what = f"the XML is damaged or cut short at column {error.offset + 1} ({expat.ErrorString(error.code)})"
            raise unreadable(error.lineno + self._lines_before, what) from None
        return self._entries

    @property
    def _line(self) -> int:
        return self._parser.CurrentLineNumber + self._lines_before

    def _refuse_entity(self, *_: object) -> None:
        raise unreadable(self._line, "it declares an entity, which no EndNote export does")

    def _start_element(self, element: str, attributes: dict[str, str]) -> None:
        name = element.lower()
        if name == "record":
            if any(outer == "record" for outer, _ in self._open_elements):
                raise unreadable(self._line, "a record starts inside another")
            self._record_texts = defaultdict(list)
            self._record_line = self._line
        elif name == "ref-type":
            self._record_texts["type"].append(attributes.get("name", ""))
        if name not in _STYLES:
            self._open_elements.append((name, []))

    def _add_text(self, text: str) -> None:
        _, parts = self._open_elements[-1]
        parts.append(text)

    def _end_element(self, element: str) -> None:
        if element.lower() in _STYLES:
            return
        name, parts = self._open_elements.pop()
        parent, _ = self._open_elements[-1]
        text = "".join(parts)
        self._record_texts[name].append(text)
        self._record_texts[f"{parent}/{name}"].append(text)
        if name == "record":
            self._entries.append(_entry(self._record_line, self._record_texts))


def _entry(line: int, texts: dict[str, list[str]]) -> Entry:
    values = taken(texts, _FIELDS)
    if is_from_medline(texts["remote-database-provider"] + texts["remote-database-name"]):
        values["pmid"] = list(values["accession"])
    else:
        # A bare number is the other database's own, but a value such as `PMID:123` says what it is.
        values["pmid"] = [number for number in values["accession"] if not number.strip().isdigit()]
    return Entry(line, values)
