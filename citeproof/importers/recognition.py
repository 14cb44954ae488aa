"""Tell a text's format from its content. A format must show itself: none is taken for want of another."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from citeproof.importers import (
    bibtex,
    endnote_xml,
    html_table,
    ictrp_xml,
    json_records,
    labelled,
    ovid,
    pubmed_xml,
    spreadsheet,
    tagged,
)
from citeproof.importers.decoding import Piece, Text, opening, pieces
from citeproof.importers.fields import FILLER, Entry, another_format, line_at, too_many
from citeproof.importers.headings import names_citation
from citeproof_shared.errors import UserError

_OPENING_CHARACTERS = 200_000
"""A file's format must show within so many characters."""
_MAX_PREAMBLE_LINES = 10
"""More lines than these before the first record may be records of an unknown format."""
_MAYBE_HEADER = re.compile(
    r"""
    \n (?! [A-Z][A-Z0-9]{1,3} [ -] )                     # not a tag
    ( ["\w(] [^\n,;\t]{0,60} [,;\t] [^ \n] .* )          # no space after the delimiter, which prose would have
    """,
    re.VERBOSE,
)
_JOINED_DOCUMENTS = {
    "json": re.compile(r'\n(?:\[\s*)?\{\s*"[\w-]+"\s*:'),
    "html": re.compile(r"\n<(?:html|table)\b[\s\S]{0,2000}?<t[dh]\b[^>]*>\s*Title\b"),
}
"""How the formats that are known by a file's very start look in its middle."""

Reader = Callable[[Text, list[int]], Iterator[Entry]]
"""Its second argument gathers the lines between records that it passed over without knowing them."""


class _Format(NamedTuple):
    start: re.Pattern[str]
    """The start of a record, or of the file."""
    read: Reader
    telltale: str = ""
    """A plain string in the format. Looking for it first spares most files the slower search for `start`."""
    is_one_document: bool = False
    """Whether its parser notices anything that is joined to it."""


def _tagged(dialect: tagged.Dialect, telltale: str) -> _Format:
    return _Format(dialect.start, partial(tagged.read, dialect), telltale)


_FORMATS = {
    "ris": _tagged(tagged.DIALECTS["ris"], "TY  -"),
    "nbib": _tagged(tagged.DIALECTS["nbib"], "PMID- "),
    "wos": _tagged(tagged.DIALECTS["wos"], "\nER\n"),
    "endnote": _tagged(tagged.DIALECTS["endnote"], "%0 "),
    "refworks": _tagged(tagged.DIALECTS["refworks"], "\nRT "),
    "ovid": _tagged(ovid.DIALECT, "\n<"),
    "cnki": _tagged(labelled.DIALECTS["cnki"], "Title-"),
    "noteexpress": _tagged(labelled.DIALECTS["noteexpress"], "{Reference Type}"),
    "bibtex": _Format(bibtex.START, bibtex.read, "\n@"),
    "endnote_xml": _Format(endnote_xml.START, endnote_xml.read, "<records>", is_one_document=True),
    "pubmed_xml": _Format(pubmed_xml.START, pubmed_xml.read, "<Pubmed", is_one_document=True),
    "ictrp_xml": _Format(ictrp_xml.START, ictrp_xml.read, "<Trials_", is_one_document=True),
    "html": _Format(html_table.START, html_table.read, is_one_document=True),
    "json": _Format(json_records.START, json_records.read, is_one_document=True),
}
"""Every format of text but CSV."""


def read_entries(text: Text, strays: list[int], most: int) -> tuple[str, Iterator[Entry]]:
    """Return the text's format and its entries.

    The format is the one that starts first, unless that is inside a cell of a table.
    """
    start_of_text = opening(text, _OPENING_CHARACTERS)
    name, offset = _first_format(start_of_text)
    before = start_of_text[:offset]
    is_markup = before.lstrip().startswith("<?xml")
    header = None if is_markup else spreadsheet.find_header(before)
    if header and (name is None or _ends_inside_cell(before, header.delimiter)):
        return "csv", spreadsheet.read(text, header, most, strays)
    if name is None:
        raise _not_recognised(start_of_text)
    if header and spreadsheet.has_rows(before, header):
        raise another_format(line_at(before, offset), name)
    found = _FORMATS[name]
    if not found.is_one_document:
        _check_records(text, name, most)
    if name != "ovid" and not is_markup:  # Ovid prints the search there.
        _note_long_preamble(before, strays)
    if name == "json":
        name = json_records.format_of(text)
    return name, found.read(text, strays)


def _not_recognised(start_of_text: str) -> UserError:
    problem = "Its format was not recognised." if start_of_text.strip() else "It is empty."
    return UserError(
        "invalid_export",
        f"{problem} Export the search as RIS, PubMed format, BibTeX or CSL JSON, "
        "or as CSV or an Excel workbook with a header row that has a Title column.",
    )


def _first_format(start_of_text: str) -> tuple[str | None, int]:
    """Return the format whose first record starts earliest and where, or None and the end of the opening."""
    first_name = None
    first_offset = len(start_of_text)
    for name, candidate in _FORMATS.items():
        found = candidate.start.search(start_of_text)
        if found and found.start() < first_offset:
            first_name = name
            first_offset = found.start()
    return first_name, first_offset


def _ends_inside_cell(text: str, delimiter: str) -> bool:
    """Return whether the text ends between quotation marks, or in a row after its first cell."""
    has_open_quote = text.count('"') % 2 == 1
    last_line = text.rpartition("\n")[2]
    return has_open_quote or delimiter in last_line


def _note_long_preamble(preamble: str, strays: list[int]) -> None:
    lines = [line.strip() for line in preamble.split("\n")]
    unknown = [number for number, line in enumerate(lines, 1) if line and line[0] != "%" and not FILLER.fullmatch(line)]
    if len(unknown) > _MAX_PREAMBLE_LINES:
        strays.append(unknown[0])


def _check_records(text: Text, name: str, most: int) -> None:
    """Refuse a text that has too many records, or also those of another format, before any is read."""
    record_start = _FORMATS[name].start
    count = 0
    for piece in pieces(text, record_start):
        count += len(record_start.findall(piece.text))
        if count > most:
            raise too_many()
        _refuse_second_format(piece, name)


def _refuse_second_format(piece: Piece, name: str) -> None:
    for other_name, other in _FORMATS.items():
        if other_name == name or not other.telltale or other.telltale not in piece.text:
            continue
        if found := other.start.search(piece.text):
            raise another_format(piece.line_at(found.start()), other_name)
    for other_name, start in _JOINED_DOCUMENTS.items():
        if found := start.search(piece.text):
            raise another_format(piece.line_at(found.start() + 1), other_name)
    for found in _MAYBE_HEADER.finditer(piece.text):
        if names_citation(re.split("[,;\t]", found[1])):
            raise another_format(piece.line_at(found.end()), "csv")
