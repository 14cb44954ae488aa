"""Small PNG files of text: a few greys, each also in a highlighter's tint. MuPDF writes no palettes."""

import struct
import zlib

import numpy as np
from numpy.typing import NDArray

Colour = tuple[int, int, int]


def highlighted_png(greys: NDArray[np.uint8], marked: NDArray[np.bool_], tint: Colour, levels: int) -> bytes:
    """`levels` is at most 8, so that two pixels fit a byte."""
    height, width = greys.shape
    indices = ((greys.astype(np.uint16) * (levels - 1) + 127) // 255 + marked * levels).astype(np.uint8)
    even = np.pad(indices, ((0, 0), (0, width % 2)))
    rows = np.pad(even[:, 0::2] << 4 | even[:, 1::2], ((0, 0), (1, 0)))  # Each opens with its filter: none.
    palette = bytes(
        part * level // (levels - 1) for colour in ((255, 255, 255), tint) for level in range(levels) for part in colour
    )
    chunks = {
        b"IHDR": struct.pack(">2I5B", width, height, 4, 3, 0, 0, 0),
        b"PLTE": palette,
        b"IDAT": zlib.compress(rows.tobytes()),
        b"IEND": b"",
    }
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
        for name, data in chunks.items()
    )
