"""Gather the entries of a file into its records, with what the user should know about them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from citeproof.importers.fields import Entry, Reference, reference, too_many
from citeproof.importers.packed import PackedReferences
from citeproof_shared.errors import UserError

_MAX_LINES_IN_WARNING = 10
_MAX_COLUMNS_NAMED = 250
_MAX_COLUMN_CHARACTERS = 60
_EXPONENT = re.compile(r"\d[Ee]\+?\d")
_UNTITLED = "record(s) have no title"
_ROUNDED_PMID = "PMID(s) look like 1.23E+07, as a spreadsheet rounds them, and were left out"
_EXPONENT_YEAR = "year(s) look like 2.02E+03, and were left out"
_MAY_BE_CUT = "record at the end lacks its closing line, so the file may be cut short"
_STRAY_TEXT = "place(s) between records hold other text, which was passed over"


@dataclass(frozen=True)
class Export:
    """The records of one file, and what the user should check about them."""

    format: str
    references: Sequence[Reference]
    sha256: str
    """The hash of its text, which is the same whatever the encoding and line ends."""
    warnings: list[str]
    columns_used: list[str] = field(default_factory=list)
    """The headings, tags or elements that the records were taken from, as the file calls them."""
    columns_not_used: list[str] = field(default_factory=list)


def gather(format_name: str, sha256: str, entries: Iterable[Entry], strays: list[int], most: int) -> Export:
    """Return the export of these entries, which may be at most `most`. Reading them fills `strays`."""
    survey = _Survey()
    references = PackedReferences(survey.references(entries, most))
    if not references:
        raise UserError("invalid_export", "It holds no record. Export the search's results again.")
    lines_by_problem = survey.lines_by_problem | {_STRAY_TEXT: strays}
    warnings = [_warning(problem, lines) for problem, lines in lines_by_problem.items() if lines]
    return Export(format_name, references, sha256, warnings, survey.columns(used=True), survey.columns(used=False))


class _Survey:
    """Notes the columns and the problems of the entries that pass through it."""

    def __init__(self) -> None:
        self.lines_by_problem: dict[str, list[int]] = defaultdict(list)
        self._seen: dict[str, bool] = {}

    def references(self, entries: Iterable[Entry], most: int) -> Iterator[Reference]:
        for count, entry in enumerate(entries, 1):
            if count > most:
                raise too_many()
            record = reference(entry)
            for problem in _problems(entry, record):
                self.lines_by_problem[problem].append(entry.line)
            for name, is_used in entry.columns.items():
                if is_used or len(self._seen) <= 2 * _MAX_COLUMNS_NAMED:
                    self._seen[name] = is_used or self._seen.get(name, False)
            yield record

    def columns(self, *, used: bool) -> list[str]:
        """Return the names of the columns that were used in any record, or of the others, in the file's order."""
        names = [" ".join(name.split()) for name, is_used in self._seen.items() if is_used == used]
        named = [name[:_MAX_COLUMN_CHARACTERS] for name in names[:_MAX_COLUMNS_NAMED]]
        return named if len(named) == len(names) else [*named, "…"]


def _problems(entry: Entry, record: Reference) -> Iterator[str]:
    if not record.title:
        yield _UNTITLED
    if not record.pmid and any(map(_EXPONENT.search, entry.values.get("pmid", ()))):
        yield _ROUNDED_PMID
    if not record.year and any(map(_EXPONENT.search, entry.values.get("year", ()))):
        yield _EXPONENT_YEAR
    if entry.may_be_cut:
        yield _MAY_BE_CUT
    yield from entry.doubts


def _warning(problem: str, lines: list[int]) -> str:
    """Count the lines with this problem, and list the first few."""
    listed = ", ".join(map(str, lines[:_MAX_LINES_IN_WARNING]))
    return f"{len(lines)} {problem}: line {listed}."
