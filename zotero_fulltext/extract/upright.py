"""Draw a page on one of MuPDF's devices, without the rotation with which it is shown."""

import pymupdf
from pymupdf import mupdf


class UprightPage:
    """A page on the axes of its content. With `stretch`, it is that much wider and lower."""

    def __init__(self, page: pymupdf.Page, stretch: float = 1) -> None:
        self._page = page.this
        shown = mupdf.fz_bound_page(page.this)
        unrotate = mupdf.fz_rotate(-page.rotation)
        area = mupdf.fz_transform_rect(shown, unrotate)
        widen = mupdf.FzMatrix(stretch, 0, 0, 1 / stretch, -area.x0 * stretch, -area.y0 / stretch)
        self._transform = mupdf.fz_concat(unrotate, widen)
        self.bounds: mupdf.FzRect = mupdf.fz_transform_rect(shown, self._transform)
        """The area that it is drawn on, whose top left corner is the origin."""

    def run(self, device: mupdf.FzDevice) -> None:
        """Draw the page's content and form fields. What a reader has added as an annotation is left out."""
        cookie = mupdf.FzCookie()
        mupdf.fz_run_page_contents(self._page, device, self._transform, cookie)
        mupdf.fz_run_page_widgets(self._page, device, self._transform, cookie)
