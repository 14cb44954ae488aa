"""Turn any SVG figure into a PDF or a PNG file.

Typst draws it as a browser would, with the computer's fonts. MuPDF's reader of SVG loses dashes, and writes Arabic and
Hebrew backwards.
"""

import math
import struct
import zlib
from xml.etree import ElementTree

_PDF_MARK = "A figure drawn by CiteProof"
"""Every PDF has it as its keyword."""
_PRINT_PPI = 300
"""A figure that is shrunk to a journal's page has more."""
_SVG_PPI = 96
_MOST_PIXELS = 80_000_000
"""A figure of many hundreds of rows gets a lower resolution, so that it fits in memory."""
_METRES_PER_INCH = 0.0254
_PNG_HEADER_BYTES = 33

# The figure is an input, and never part of the program.
_PAGE = f"""
#set document(keywords: "{_PDF_MARK}", date: none)
#set page(width: auto, height: auto, margin: 0pt)
#image(bytes(sys.inputs.figure), format: "svg")
""".encode()


def as_pdf(svg: str) -> bytes:
    """Return the figure as one page of shapes and text, with its fonts embedded."""
    import typst

    return typst.compile(_PAGE, format="pdf", sys_inputs={"figure": svg})


def is_own_pdf(content: bytes) -> bool:
    """Return whether a PDF is one that `as_pdf` made."""
    return _PDF_MARK.encode() in content


def as_png(svg: str) -> bytes:
    """Return the figure as a picture of print resolution."""
    import typst

    width, height = size_in_inches(svg)
    ppi = min(_PRINT_PPI, math.sqrt(_MOST_PIXELS / (width * height)))
    png = typst.compile(_PAGE, format="png", ppi=ppi, sys_inputs={"figure": svg})
    return png[:_PNG_HEADER_BYTES] + _resolution_chunk(ppi) + png[_PNG_HEADER_BYTES:]


def size_in_inches(svg: str) -> tuple[float, float]:
    """Return a figure's width and height."""
    root = ElementTree.fromstring(svg)
    return float(root.attrib["width"]) / _SVG_PPI, float(root.attrib["height"]) / _SVG_PPI


def _resolution_chunk(ppi: float) -> bytes:
    """Return the part of a PNG file that states its resolution. Typst leaves it out, and journals check it."""
    pixels_per_metre = round(ppi / _METRES_PER_INCH)
    data = struct.pack(">2I?", pixels_per_metre, pixels_per_metre, True)
    chunk = b"pHYs" + data
    return struct.pack(">I", len(data)) + chunk + struct.pack(">I", zlib.crc32(chunk))
