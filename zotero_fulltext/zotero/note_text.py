"""The words of a note, which Zotero stores as HTML."""

from html.parser import HTMLParser

_BLOCKS = ("p", "div", "br", "li", "pre", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6")
_CELLS = ("td", "th")
_KEPT = ("sup", "sub")
"""Without these tags, 10³ would read as 103."""
_NOT_SHOWN = ("script", "style")


def note_text(html: str) -> str:
    """Return the words of a note, with a line for each paragraph, list item or table row."""
    reader = _NoteReader()
    reader.feed(html)
    reader.close()
    lines = (" ".join("".join(pieces).split()) for pieces in reader.lines)
    return "\n".join(filter(None, lines))


class _NoteReader(HTMLParser):
    """Reads tag by tag. A parser that builds a tree drops what follows the `</html>` of a pasted page."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[list[str]] = [[]]
        self._is_in_row = False
        self._is_shown = True

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._is_shown = tag not in _NOT_SHOWN
        if tag in _CELLS:
            self.handle_data(" | " if self._is_in_row else "")
            self._is_in_row = True
        elif tag in _KEPT:
            self.handle_data(f"<{tag}>")
        else:
            self._end_block(tag)

    def handle_endtag(self, tag: str) -> None:
        self._is_shown = True
        if tag in _KEPT:
            self.handle_data(f"</{tag}>")
        else:
            self._end_block(tag)

    def handle_data(self, data: str) -> None:
        if self._is_shown:
            self.lines[-1].append(data)

    def _end_block(self, tag: str) -> None:
        """Begin a new line if the tag asks for one. The paragraphs in a table's cell stay in its row."""
        if tag in ("tr", "table"):
            self._is_in_row = False
            self.lines.append([])
        elif tag in _BLOCKS and self._is_in_row:
            self.handle_data(" ")
        elif tag in _BLOCKS:
            self.lines.append([])
