"""Where a line stands on its page as the page is shown."""

from zotero_fulltext.extract.lines import Line, Page

Box = tuple[float, float, float, float]
_ASCENT_EMS = 0.8
_DESCENT_EMS = 0.2


def shown_box(line: Line, page: Page) -> Box:
    """Return the line's left, top, right and bottom on the page as it is shown."""
    top = line.y - _ASCENT_EMS * line.size
    bottom = line.y + _DESCENT_EMS * line.size
    box = line.x0, top, line.x1, bottom
    if line.turn:
        box = _turned_back(box, line.turn)
    if page.rotation:
        box = _rotated(box, page)
    return box


def shown_direction(line: Line, page: Page) -> int:
    """Return by how many quarter turns anticlockwise the line is turned on the page as it is shown."""
    return (line.turn - page.rotation // 90) % 4


def _turned_back(box: Box, turn: int) -> Box:
    """Take a box from the coordinates of a turned line to those of the upright page."""
    x0, y0, x1, y1 = box
    if turn == 1:
        return y0, -x1, y1, -x0
    if turn == 2:
        return -x1, -y1, -x0, -y0
    return -y1, x0, -y0, x1


def _rotated(box: Box, page: Page) -> Box:
    """Take a box from the upright page to the rotated page that is shown."""
    x0, y0, x1, y1 = box
    if page.rotation == 90:
        return page.height - y1, x0, page.height - y0, x1
    if page.rotation == 180:
        return page.width - x1, page.height - y1, page.width - x0, page.height - y0
    return y0, page.width - x1, y1, page.width - x0
