"""Bytes into text, as Windows, spreadsheets and editors save it."""

import codecs
import json
import re
import unicodedata

from citeproof_shared.errors import UserError

_NOT_TEXT = {
    b"PK\x03\x04": "a workbook, document or zip archive. Save it as CSV UTF-8, or unpack it",
    b"\xd0\xcf\x11\xe0": "an Excel or Word file. Save it as CSV UTF-8",
    b"%PDF-": "a PDF. Export the search's results as RIS or CSV",
    b"\x1f\x8b": "compressed. Unpack it",
}
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")
_WINDOWS_1252 = {chr(0xDC00 + byte): bytes([byte]).decode("cp1252", "ignore") or "\ufffd" for byte in range(128, 256)}
"""The character for each byte that Python's `surrogateescape` has escaped."""
_UNWANTED = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def decoded(data: bytes) -> tuple[str, bool]:
    """Return the text, and whether any of it was not UTF-8.

    Those bytes alone are taken for Windows-1252, since files get joined.
    """
    for signature, description in _NOT_TEXT.items():
        if data.startswith(signature):
            raise UserError("invalid_export", f"It is {description}.")
    encoding = "utf-8" if data.startswith(codecs.BOM_UTF8) else json.detect_encoding(data)
    try:
        return data.decode(encoding), False
    except UnicodeDecodeError as error:
        if encoding != "utf-8":
            raise UserError(
                "invalid_export", f"It is cut short or damaged at byte {error.start}. Export it again."
            ) from None
    escaped = data.decode("utf-8", "surrogateescape")
    return _ESCAPED_BYTE.sub(lambda byte: _WINDOWS_1252[byte[0]], escaped), True


def tidied(text: str) -> str:
    """Return the text with one kind of line end, and without byte-order marks or control characters."""
    text = text.replace("\ufeff", "").replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", _UNWANTED.sub(" ", text))
