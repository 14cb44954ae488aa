"""Read search exports. The format is told from the content, and no message repeats any of it.

A reader gives every record of a file or refuses the file, naming the line.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from citeproof.importers import bibtex, endnote_xml, spreadsheet, tagged
from citeproof.importers.decoding import decoded, tidied
from citeproof.importers.fields import MAX_RECORDS, Entry, Reference, line_at, reference, too_many, unreadable
from citeproof_shared.errors import UserError
from citeproof_shared.stamps import sha256_text

__all__ = ["MAX_BYTES", "MAX_RECORDS", "Entry", "Export", "Reference", "read_export", "reference", "too_many"]

MAX_BYTES = 1_000_000_000
_OPENING_CHARACTERS = 200_000
"""A file's format must show within so many characters."""
_MIN_RECORD_CHARACTERS = 10
_MAX_LINES_IN_WARNING = 10
_EXPONENT = re.compile(r"\d[Ee]\+?\d")

Reader = Callable[[str, list[int]], Iterator[Entry]]
"""Its second argument gathers the lines between records that it passed over without knowing them."""
_FORMATS: dict[str, tuple[re.Pattern[str], Reader]] = {
    **{name: (dialect.start, partial(tagged.read, dialect)) for name, dialect in tagged.DIALECTS.items()},
    "bibtex": (bibtex.START, bibtex.read),
    "endnote_xml": (endnote_xml.START, endnote_xml.read),
}
"""For each format but CSV, the pattern of a record's start and the reader."""
_TELLTALES = {
    "ris": "TY  -",
    "nbib": "PMID- ",
    "wos": "\nER\n",
    "endnote": "%0 ",
    "bibtex": "\n@",
    "endnote_xml": "<records>",
}
"""A plain string in each format. Looking for it first spares most files the slower search for the pattern."""


@dataclass(frozen=True)
class Export:
    """The records of one file, and what the user should check about them."""

    format: str
    references: list[Reference]
    sha256: str
    """The hash of its text, which is the same whatever the encoding and line ends."""
    warnings: list[str]


def read_export(content: bytes | str, most: int = MAX_RECORDS) -> Export:
    """Read every record of an export in any known format, or raise a `UserError`. It may have at most `most`."""
    if isinstance(content, bytes):
        text, is_encoding_guessed = decoded(content)
    else:
        text = content
        is_encoding_guessed = False
    text = tidied(text)
    stray_lines: list[int] = []
    format_name, entries = _read_entries(text, stray_lines, most)
    references = []
    rounded_pmid_lines = []
    cut_lines = []
    for entry in entries:
        record = reference(entry)
        references.append(record)
        if not record.pmid and any(map(_EXPONENT.search, entry.values.get("pmid", ()))):
            rounded_pmid_lines.append(entry.line)
        if entry.may_be_cut:
            cut_lines.append(entry.line)
    if not references:
        raise UserError("invalid_export", "It holds no record. Export the search's results again.")
    if len(references) > most:
        raise too_many()

    untitled_lines = [record.line for record in references if not record.title]
    warnings = [
        *_warn_of(untitled_lines, "record(s) have no title"),
        *_warn_of(rounded_pmid_lines, "PMID(s) look like 1.23E+07, as a spreadsheet rounds them, and were left out"),
        *_warn_of(cut_lines, "record at the end lacks its closing line, so the file may be cut short"),
        *_warn_of(stray_lines, "place(s) between records hold other text, which was passed over"),
    ]
    if is_encoding_guessed:
        warnings.append(
            "It is not all UTF-8, and the rest was read as Windows-1252. Check the letters of a name with an accent."
        )
    return Export(format_name, references, sha256_text(text.strip()), warnings)


def _warn_of(lines: list[int], problem: str) -> Iterator[str]:
    """Yield a warning that counts the lines with this problem and lists the first few, if there are any."""
    if lines:
        listed = ", ".join(map(str, lines[:_MAX_LINES_IN_WARNING]))
        yield f"{len(lines)} {problem}: line {listed}."


def _read_entries(text: str, stray_lines: list[int], most: int) -> tuple[str, Iterator[Entry]]:
    """Return the text's format and its entries.

    The format is the one that starts first, unless that is inside a cell of a table.
    """
    format_name, offset = _first_format(text)
    before = text[:offset]
    header = spreadsheet.find_header(before)
    if header and (format_name is None or _ends_inside_cell(before, header.delimiter)):
        return "csv", spreadsheet.read(text, header, most, stray_lines)
    if format_name is None:
        problem = "Its format was not recognised." if text.strip() else "It is empty."
        raise UserError(
            "invalid_export",
            f"{problem} Export the search as RIS, PubMed format, Web of Science plain text, BibTeX, EndNote XML, "
            "or CSV with a header row that has a Title column.",
        )
    record_start, read = _FORMATS[format_name]
    could_have_too_many = len(text) > _MIN_RECORD_CHARACTERS * most
    if could_have_too_many and sum(1 for _ in record_start.finditer(text)) > most:
        raise too_many()
    if format_name != "endnote_xml":
        _refuse_second_format(text, format_name)
    return format_name, read(text, stray_lines)


def _first_format(text: str) -> tuple[str | None, int]:
    """Return the format whose first record starts earliest and where, or None and the end of the opening."""
    first_name = None
    first_offset = _OPENING_CHARACTERS
    for name, (record_start, _) in _FORMATS.items():
        found = record_start.search(text, 0, _OPENING_CHARACTERS)
        if found and found.start() < first_offset:
            first_name = name
            first_offset = found.start()
    return first_name, first_offset


def _ends_inside_cell(text: str, delimiter: str) -> bool:
    """Return whether the text ends between quotation marks, or in a row after its first cell."""
    has_open_quote = text.count('"') % 2 == 1
    last_line = text.rpartition("\n")[2]
    return has_open_quote or delimiter in last_line


def _refuse_second_format(text: str, format_name: str) -> None:
    """Refuse a text that also has records of another format, as when files were joined."""
    for other, (record_start, _) in _FORMATS.items():
        if other == format_name or _TELLTALES[other] not in text:
            continue
        if found := record_start.search(text):
            raise unreadable(line_at(text, found.end()), f"another format ({other}) begins", "Import it apart")
