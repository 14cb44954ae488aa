"""Shorten a page of a tool that has an `offset`, so that its own `next_offset` leads through every row."""

from collections.abc import Awaitable, Callable, Sequence

from mcp_types import Tool

from citeproof_shared.json_parts import Content, size

Shorten = Callable[[int], Awaitable[Content]]
"""A function that returns the same page with at most so many rows."""

_SIZE_ARGUMENTS = ("limit", "max_chars")
_LEAST_SHARE_OF_ROWS = 0.25
"""If a page's other fields leave its rows less than this share of a reply, they follow in further parts."""
_SHARE_OF_FIRST_PART = 0.6
"""The rows then take this share of the first part."""
_MARGIN = 0.95
"""Rows differ in size, so a page is aimed at this share of its room."""


def rows_of(page: Content, row_fields: Sequence[str]) -> list[str]:
    """Return those of these fields that hold a page's rows. A result without `next_offset` is no page, and has none."""
    if "next_offset" not in page:
        return []
    return [name for name in row_fields if isinstance(page.get(name), list | str)]


def size_argument(tool: Tool) -> str | None:
    """Return the argument by which a tool with an `offset` is asked for a shorter page, if it has one."""
    known = tool.input_schema.get("properties", {})
    return next((name for name in _SIZE_ARGUMENTS if name in known and "offset" in known), None)


def first_rows(page: Content, rows: Sequence[str], offset: int, count: int) -> Content:
    """Return a page with only the first rows of each of these lists, which all begin at `offset`."""
    kept = {name: page[name][:count] for name in rows}
    return page | kept | {"truncated": True, "next_offset": offset + count}


async def shorter_page(page: Content, rows: Sequence[str], limit: int, shorten: Shorten) -> Content:
    """Return a page with as many rows as fit, and at least one. `rows` names the fields that hold them."""
    while count := _fewer_rows(page, rows, limit):
        shorter = await shorten(count)
        has_failed = not all(name in shorter for name in rows)
        if has_failed or _row_count(shorter, rows) >= _row_count(page, rows):
            break
        page = shorter
    return page


def _fewer_rows(page: Content, rows: Sequence[str], limit: int) -> int | None:
    """Return how many rows are likely to fit, or None if the page is to keep those that it has."""
    count = _row_count(page, rows)
    size_of_rows = sum(size(page[name]) for name in rows)
    size_of_others = size(page) - size_of_rows
    room: float = limit - size_of_others
    if room < limit * _LEAST_SHARE_OF_ROWS:
        room = limit * _SHARE_OF_FIRST_PART
    if count <= 1 or size_of_rows <= room:
        return None
    return max(1, int(count * _MARGIN * room / size_of_rows))


def _row_count(page: Content, rows: Sequence[str]) -> int:
    """Return how many rows a page has. A table as text gives its `row_count`; in other text, a character is a row."""
    return int(page.get("row_count") or max(len(page[name]) for name in rows))
