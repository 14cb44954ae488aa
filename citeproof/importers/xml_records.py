"""The records of an XML file, one element at a time."""

import html
from collections.abc import Collection, Iterator
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from citeproof.importers.decoding import Text, blocks, tidied
from citeproof.importers.fields import MAX_RECORD_CHARACTERS, too_long, unreadable


def records(text: Text, names: Collection[str]) -> Iterator[tuple[int, Element]]:
    """Yield each element of these lower-case names, with its line. Any text before the first tag is skipped."""
    reader = _Reader(names)
    characters_in_record = 0
    for block in blocks(text):
        reader.feed(block)
        characters_in_record = 0 if reader.found else characters_in_record + len(block)
        if characters_in_record > MAX_RECORD_CHARACTERS:
            raise too_long(reader.record_line)
        yield from reader.found
        reader.found.clear()
    reader.feed("", is_final=True)
    yield from reader.found


def text_of(element: Element) -> str:
    """Return an element's text with that of the elements in it, such as italics."""
    return tidied("".join(element.itertext()))


class _Reader:
    """Builds the records from the events of expat, which unlike ElementTree's parser knows the line of each."""

    def __init__(self, names: Collection[str]) -> None:
        self.found: list[tuple[int, Element]] = []
        self.record_line = 1
        self._names = names
        self._builder: TreeBuilder | None = None
        self._has_started = False
        self._lines_before = 0
        self._parser = expat.ParserCreate()
        self._parser.buffer_text = True
        self._parser.StartElementHandler = self._start_element
        self._parser.EndElementHandler = self._end_element
        self._parser.CharacterDataHandler = self._add_text
        self._parser.EntityDeclHandler = self._refuse_entity
        self._parser.SkippedEntityHandler = self._add_named_character

    def feed(self, block: str, *, is_final: bool = False) -> None:
        """Parse more of the text, and add the records that end in it to `found`."""
        if not self._has_started:
            preamble, bracket, rest = block.partition("<")
            self._lines_before += preamble.count("\n")
            self._has_started = bool(bracket)
            block = bracket + rest
        try:
            self._parser.Parse(block, is_final)
        except expat.ExpatError as error:
            what = f"the XML is damaged or cut short at column {error.offset + 1} ({expat.ErrorString(error.code)})"
            raise unreadable(error.lineno + self._lines_before, what) from None

    @property
    def _line(self) -> int:
        return self._parser.CurrentLineNumber + self._lines_before

    def _refuse_entity(self, *_: object) -> None:
        raise unreadable(self._line, "it declares an entity, which no export does")

    def _add_named_character(self, name: str, _is_parameter: bool) -> None:
        """Keep a character such as `&eacute;`, which only a DTD declares. No DTD is ever fetched."""
        self._add_text(html.unescape(f"&{name};"))

    def _start_element(self, name: str, attributes: dict[str, str]) -> None:
        if name.lower() in self._names:
            if self._builder:
                raise unreadable(self._line, "a record starts inside another")
            self._builder = TreeBuilder()
            self.record_line = self._line
        if self._builder:
            self._builder.start(name, attributes)

    def _add_text(self, text: str) -> None:
        if self._builder:
            self._builder.data(text)

    def _end_element(self, name: str) -> None:
        if not self._builder:
            return
        element = self._builder.end(name)
        if name.lower() in self._names:
            self.found.append((self.record_line, element))
            self._builder = None
