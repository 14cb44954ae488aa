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
_WESTERN = {chr(0xDC00 + byte): bytes([byte]).decode("cp1252", "ignore") or "\ufffd" for byte in range(128, 256)}
_UNWANTED = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def decoded(data: bytes) -> tuple[str, bool]:
    """And whether any of it was not UTF-8. Those bytes alone are taken for Windows-1252, since files get joined."""
    if what := next((what for magic, what in _NOT_TEXT.items() if data.startswith(magic)), None):
        raise UserError("invalid_export", f"It is {what}.")
    encoding = "utf-8" if data.startswith(codecs.BOM_UTF8) else json.detect_encoding(data)
    try:
        return data.decode(encoding), False
    except UnicodeDecodeError as error:
        if encoding != "utf-8":
            raise UserError(
                "invalid_export", f"It is cut short or damaged at byte {error.start}. Export it again."
            ) from None
    return _ESCAPED_BYTE.sub(lambda byte: _WESTERN[byte[0]], data.decode("utf-8", "surrogateescape")), True


def tidied(text: str) -> str:
    """With one kind of line end, and without byte-order marks or control characters."""
    text = text.replace("\ufeff", "").replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", _UNWANTED.sub(" ", text))
