"""Load a draft from a file or a text, with the files beside it that it names."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from citeproof import drafts
from citeproof.importers import bibtex, reference
from citeproof.importers.decoding import tidied
from citeproof.model.draft import Cited, Draft
from citeproof.rules.names import surnames
from citeproof_shared.errors import UserError
from citeproof_shared.files import encoding_of
from citeproof_shared.folding import storable

_MEGABYTE = 10**6
_MAX_TEXT_BYTES = 30 * _MEGABYTE
"""A bibliography may be a whole library, with abstracts."""
_MOST_BIBLIOGRAPHIES = 20
_NO_WORKS = ("comment", "preamble", "string")
_KEY = re.compile(r"\s*([^,\s]*)")


@dataclass(frozen=True)
class LoadedDraft:
    """A draft with the records of its bibliography files."""

    draft: Draft
    bibliography: dict[str, Cited]
    """By citation key."""
    warnings: list[str]
    """What was not read, and why."""
    word_file: bytes | None = None
    """The file that was read, if it is a Word file."""


def load_file(path: Path) -> LoadedDraft:
    """Read a draft. Any file that it names is read only from the draft's own folder, or from below it."""
    folder = Path(os.path.realpath(path.parent))

    def beside(name: str) -> str:
        wanted = Path(os.path.normpath(folder / name))
        if not wanted.is_relative_to(folder) or not Path(os.path.realpath(wanted)).is_relative_to(folder):
            raise UserError("file_not_allowed", "Only files in the draft's own folder are read. Copy it there.")
        return _decoded(_content(wanted))

    data = _content(path)
    if drafts.is_word(path.name, data):
        return replace(_with_bibliography(drafts.read_word(data), beside), word_file=data)
    return _with_bibliography(drafts.read_text(_decoded(data), path.name, beside), beside)


def load_text(text: str) -> LoadedDraft:
    """Read a draft that was given as text, beside which no file can stand."""

    def beside(_name: str) -> str:
        raise UserError("file_not_allowed", "The draft was given as text. Give it as a file, with that one beside it.")

    return _with_bibliography(drafts.read_text(storable(text), "", beside), beside)


def _content(path: Path) -> bytes:
    name = storable(path.name)
    if not os.path.isfile(path):
        raise UserError("file_unavailable", f"There is no file {name}. Check its name.")
    try:
        if path.stat().st_size > drafts.MAX_BYTES:
            megabytes = drafts.MAX_BYTES // _MEGABYTE
            raise UserError("draft_too_large", f"{name} has over {megabytes} MB. Check a copy without its pictures.")
        return path.read_bytes()
    except OSError as error:
        raise UserError("file_unavailable", f"{name} cannot be read ({error.strerror}).") from error


def _decoded(data: bytes) -> str:
    if len(data) > _MAX_TEXT_BYTES:
        raise UserError("draft_too_large", f"It has over {_MAX_TEXT_BYTES // _MEGABYTE} MB of text. Check it in parts.")
    try:
        return data.decode(encoding_of(data))
    except UnicodeDecodeError as error:
        raise UserError("invalid_draft", f"It is damaged: byte {error.start} is not text. Save it as UTF-8.") from None


def _with_bibliography(draft: Draft, beside: Callable[[str], str]) -> LoadedDraft:
    if not draft.paragraphs and not draft.warnings:
        raise UserError("invalid_draft", "The draft has no text. Check that it is the right file.")
    records: dict[str, Cited] = {}
    warnings = list(draft.warnings)
    for position, name in enumerate(dict.fromkeys(draft.bibliographies)):
        try:
            if position >= _MOST_BIBLIOGRAPHIES:
                raise UserError("draft_too_large", f"At most {_MOST_BIBLIOGRAPHIES} such files are read.")
            for record in _records(tidied(beside(name))):
                records.setdefault(record.key, record)
        except UserError as error:
            warnings.append(f"{name} was not read, so its keys were looked up in the library alone. {error.message}")
    return LoadedDraft(draft, records, warnings)


def _records(text: str) -> Iterator[Cited]:
    """Yield the entries of a BibTeX file, each with its key."""
    starts = [start for start in bibtex.START.finditer(text) if start[1].lower() not in _NO_WORKS]
    if not starts:
        raise UserError("invalid_export", "It has no BibTeX entry. Export the references as BibTeX.")
    for start, entry in zip(starts, bibtex.read(text, []), strict=True):
        found = _KEY.match(text, start.end())
        key = found[1] if found else ""
        record = reference(entry)
        yield Cited(
            label=f"@{key}",
            key=key,
            doi=record.doi.lower(),
            pmid=record.pmid,
            title=record.title,
            year=str(record.year or ""),
            surnames=tuple(surnames(record.authors[:1])),
        )
