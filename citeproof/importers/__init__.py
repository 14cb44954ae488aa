"""Read search exports. The format is told from the content, and no message repeats any of it.

A reader gives every record of a file or refuses the file, naming the line.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from citeproof.importers import bibtex, endnote_xml, spreadsheet, tagged
from citeproof.importers.decoding import decoded, tidied
from citeproof.importers.fields import MAX_RECORDS, Entry, Reference, reference, too_many, unreadable
from citeproof_shared.errors import UserError
from citeproof_shared.stamps import sha256_text

__all__ = ["MAX_BYTES", "MAX_RECORDS", "Entry", "Export", "Reference", "read_export", "reference", "too_many"]

MAX_BYTES = 1_000_000_000
_OPENING = 200_000
_EXPONENT = re.compile(r"\d[Ee]\+?\d")

Reader = Callable[[str, list[int]], Iterator[Entry]]
"""Its second argument gathers the lines between records that it passed over without knowing them."""
_FORMATS: dict[str, tuple[re.Pattern[str], Reader]] = {
    **{name: (dialect.start, partial(tagged.read, dialect)) for name, dialect in tagged.DIALECTS.items()},
    "bibtex": (bibtex.START, bibtex.read),
    "endnote_xml": (endnote_xml.START, endnote_xml.read),
}


@dataclass(frozen=True)
class Export:
    format: str
    references: list[Reference]
    sha256: str
    """Of its text, so the same whatever the encoding and line ends."""
    warnings: list[str]


def read_export(content: bytes | str, most: int = MAX_RECORDS) -> Export:
    text, is_guessed = decoded(content) if isinstance(content, bytes) else (content, False)
    text, strays = tidied(text), list[int]()
    name, entries = _entries(text, strays, most)
    references, rounded, cut = list[Reference](), list[int](), list[int]()
    for entry in entries:
        references.append(found := reference(entry))
        if not found.pmid and any(map(_EXPONENT.search, entry.values.get("pmid", ()))):
            rounded.append(entry.line)
        if entry.may_be_cut:
            cut.append(entry.line)
    if not references:
        raise UserError("invalid_export", "It holds no record. Export the search's results again.")
    if len(references) > most:
        raise too_many()
    noted = {
        "record(s) have no title": [one.line for one in references if not one.title],
        "PMID(s) look like 1.23E+07, as a spreadsheet rounds them, and were left out": rounded,
        "record at the end lacks its closing line, so the file may be cut short": cut,
        "place(s) between records hold other text, which was passed over": strays,
    }
    warnings = [f"{len(lines)} {what}: line {str(lines[:10])[1:-1]}." for what, lines in noted.items() if lines]
    guess = "It is not all UTF-8, and the rest was read as Windows-1252. Check the letters of a name with an accent."
    return Export(name, references, sha256_text(text.strip()), warnings + [guess] * is_guessed)


def _entries(text: str, strays: list[int], most: int) -> tuple[str, Iterator[Entry]]:
    """Whichever format starts first, unless that is inside a cell of a table."""
    starts = {
        name: found.start() for name, (start, _) in _FORMATS.items() if (found := start.search(text, 0, _OPENING))
    }
    name = min(starts, key=starts.__getitem__, default="")
    before = text[: starts.get(name, _OPENING)]
    header = spreadsheet.find_header(before)
    if header and (not name or before.count('"') % 2 or header.delimiter in before.rpartition("\n")[2]):
        return "csv", spreadsheet.read(text, header, most, strays)
    if not name:
        raise UserError(
            "invalid_export",
            ("It is empty. " if not text.strip() else "Its format was not recognised. ")
            + "Export the search as RIS, PubMed format, Web of Science plain text, BibTeX, EndNote XML, or CSV with a "
            "header row that has a Title column.",
        )
    start, read = _FORMATS[name]
    if len(text) > 10 * most and sum(1 for _ in start.finditer(text)) > most:
        raise too_many()
    for other, (other_start, _) in _FORMATS.items():
        if other != name and name != "endnote_xml" and (found := _second_format(text, other, other_start)):
            raise unreadable(
                text.count("\n", 0, found.end()) + 1, f"another format ({other}) begins", "Import it apart"
            )
    return name, read(text, strays)


def _second_format(text: str, name: str, start: re.Pattern[str]) -> re.Match[str] | None:
    """As when files were joined. A search for a plain string first spares most files the slower one."""
    hint = {"ris": "TY  -", "nbib": "PMID- ", "wos": "\nER\n", "endnote": "%0 ", "bibtex": "\n@"}.get(name, "<records>")
    return start.search(text) if hint in text else None
