"""Where a line stands on its page as the page is shown."""

from zotero_fulltext.extract.lines import Line, Page

Box = tuple[float, float, float, float]
_ASCENT, _DESCENT = 0.8, 0.2


def shown_box(line: Line, page: Page) -> Box:
    x0, y0, x1, y1 = line.x0, line.y - _ASCENT * line.size, line.x1, line.y + _DESCENT * line.size
    if line.turn:
        x0, y0, x1, y1 = ((y0, -x1, y1, -x0), (-x1, -y1, -x0, -y0), (-y1, x0, -y0, x1))[line.turn - 1]
    if not page.rotation:
        return x0, y0, x1, y1
    width, height = page.width, page.height
    return (
        (height - y1, x0, height - y0, x1),
        (width - x1, height - y1, width - x0, height - y0),
        (y0, width - x1, y1, width - x0),
    )[page.rotation // 90 - 1]


def shown_direction(line: Line, page: Page) -> int:
    return (line.turn - page.rotation // 90) % 4
