"""The pieces of a document, before it is Markdown or HTML. They hold plain text."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeVar

from citeproof.formats.tables import fenced, markdown_table, markdown_text, plain_text

R = TypeVar("R", bound=Mapping[str, object])
Columns = Mapping[str, str | Callable[[Any], object]]
"""Each heading's field, or the function that makes its cell from a row."""


class Text(NamedTuple):
    """A heading, a paragraph, or a block of code."""

    kind: Literal["heading", "paragraph", "code", "mermaid"]
    text: str


class Items(NamedTuple):
    """A list."""

    items: list[tuple[str, str]]
    """Each item has a name, which may be empty, and a text."""
    kind: Literal["items"] = "items"


class Table(NamedTuple):
    """A table with one header row."""

    header: Sequence[str]
    rows: list[list[str]]
    kind: Literal["table"] = "table"


Block = Text | Items | Table
NOTHING = Text("paragraph", "None recorded.")


def cell(value: object) -> str:
    """Write a value for a table's cell. A list or a dict becomes one line."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict):
        return "; ".join(f"{name}: {item}" for name, item in value.items() if item is not None)
    if isinstance(value, list):
        return "; ".join(map(str, value))
    return plain_text(value)


def table(rows: Sequence[R], columns: Mapping[str, str | Callable[[R], object]]) -> Block:
    """Make a table of these rows, or say that there are none."""
    if not rows:
        return NOTHING
    lines = []
    for row in rows:
        values = [row[column] if isinstance(column, str) else column(row) for column in columns.values()]
        lines.append([cell(value) for value in values])
    return Table(list(columns), lines)


def named(facts: Mapping[str, object]) -> list[tuple[str, str]]:
    """Return the facts that have a value, each with its name."""
    return [(name, cell(value)) for name, value in facts.items() if value not in (None, "", [])]


def facts(values: Mapping[str, object]) -> Block:
    """Make a list of the facts that have a value, or say that there are none."""
    items = named(values)
    return Items(items) if items else NOTHING


def as_markdown(block: Block) -> str:
    """Write a block as Markdown."""
    if isinstance(block, Table):
        return markdown_table(block.header, block.rows)
    if isinstance(block, Items):
        return "\n".join(_markdown_item(name, text) for name, text in block.items)
    if block.kind == "code":
        return fenced(block.text)
    if block.kind == "mermaid":
        return fenced(block.text, "mermaid")
    if block.kind == "heading":
        return f"### {markdown_text(block.text)}"
    return markdown_text(block.text)


def _markdown_item(name: str, text: str) -> str:
    opening = f"**{name}:** " if name else ""
    return f"- {opening}{markdown_text(text)}"
