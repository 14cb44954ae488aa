"""The pieces of a document, before it is Markdown or HTML. They hold plain text."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from citeproof.formats.tables import fenced, markdown_table, markdown_text, plain_text
from citeproof.store.history import Row

Columns = Mapping[str, str | Callable[[Row], object]]
"""Each heading's field, or the function that makes its cell."""


class Text(NamedTuple):
    kind: Literal["heading", "paragraph", "code", "mermaid"]
    text: str


class Items(NamedTuple):
    items: list[tuple[str, str]]
    """Each with its name, which may be empty."""
    kind: Literal["items"] = "items"


class Table(NamedTuple):
    header: Sequence[str]
    rows: list[list[str]]
    kind: Literal["table"] = "table"


Block = Text | Items | Table
NOTHING = Text("paragraph", "None recorded.")


def cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict):
        return "; ".join(f"{name}: {item}" for name, item in value.items() if item is not None)
    return "; ".join(map(str, value)) if isinstance(value, list) else plain_text(value)


def table(rows: Sequence[Row], columns: Columns) -> Block:
    cells = [[cell(row[c] if isinstance(c, str) else c(row)) for c in columns.values()] for row in rows]
    return Table(list(columns), cells) if rows else NOTHING


def named(facts: Row) -> list[tuple[str, str]]:
    """Those that have a value."""
    return [(name, cell(value)) for name, value in facts.items() if value not in (None, "", [])]


def facts(values: Row) -> Block:
    return Items(items) if (items := named(values)) else NOTHING


def as_markdown(block: Block) -> str:
    if isinstance(block, Table):
        return markdown_table(block.header, block.rows)
    if isinstance(block, Items):
        return "\n".join(f"- {f'**{name}:** ' * bool(name)}{markdown_text(text)}" for name, text in block.items)
    if block.kind in ("code", "mermaid"):
        return fenced(block.text, "mermaid" * (block.kind == "mermaid"))
    return "### " * (block.kind == "heading") + markdown_text(block.text)
