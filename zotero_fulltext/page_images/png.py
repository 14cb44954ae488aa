"""Write small PNG files of text: a few greys, each also in a highlighter's tint. MuPDF writes no palettes."""

import struct
import zlib

import numpy as np
from numpy.typing import NDArray

Colour = tuple[int, int, int]

_WHITE = (255, 255, 255)
_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_BITS_PER_PIXEL = 4
_PALETTE_COLOUR_TYPE = 3


def highlighted_png(greys: NDArray[np.uint8], marked: NDArray[np.bool_], tint: Colour, levels: int) -> bytes:
    """Return a PNG of the grey picture, tinted where it is marked. `levels` is at most 8, so two pixels fit a byte."""
    height, width = greys.shape
    nearest_level = (greys.astype(np.uint16) * (levels - 1) + 127) // 255
    indices = np.where(marked, nearest_level + levels, nearest_level).astype(np.uint8)
    of_even_width = np.pad(indices, ((0, 0), (0, width % 2)))
    packed = of_even_width[:, 0::2] << _BITS_PER_PIXEL | of_even_width[:, 1::2]
    rows = np.pad(packed, ((0, 0), (1, 0)))  # Each opens with its filter: none.
    header = struct.pack(">2I5B", width, height, _BITS_PER_PIXEL, _PALETTE_COLOUR_TYPE, 0, 0, 0)
    palette = _shades(_WHITE, levels) + _shades(tint, levels)
    return (
        _SIGNATURE
        + _chunk(b"IHDR", header)
        + _chunk(b"PLTE", palette)
        + _chunk(b"IDAT", zlib.compress(rows.tobytes()))
        + _chunk(b"IEND", b"")
    )


def _shades(colour: Colour, levels: int) -> bytes:
    """Return the palette entries from black up to the colour."""
    return bytes(channel * level // (levels - 1) for level in range(levels) for channel in colour)


def _chunk(name: bytes, data: bytes) -> bytes:
    length = struct.pack(">I", len(data))
    checksum = struct.pack(">I", zlib.crc32(name + data))
    return length + name + data + checksum
