"""Read the record that a registry holds for a DOI: Crossref's own JSON, or the CSL JSON that doi.org gives."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from citeproof_shared.folding import without_title_markup
from citeproof_shared.people import PersonName

_JATS_SUB_OR_SUP = re.compile(r"jats:(su[bp])>")
_JATS_TAG = re.compile(r"</?jats:[^<>]*>")
_DATE_PART = re.compile(r"[0-9]{1,4}")


@dataclass(frozen=True)
class Update:
    """A link between a work and a notice about it, such as its retraction."""

    type: str
    """In lower case with underscores: `expression_of_concern`."""
    doi: str
    """Of the other end of the link, in lower case."""
    date: str


@dataclass(frozen=True)
class RegisteredWork:
    """A registry's record as plain text on single lines. What is missing or malformed is empty."""

    doi: str
    """In lower case."""
    type: str
    title: str
    subtitle: str
    authors: tuple[PersonName, ...]
    date: str
    """As much of `2020-02-29` as is known."""
    container_title: str
    """The journal, book or proceedings."""
    volume: str
    issue: str
    pages: str
    publisher: str
    abstract: str
    updated_by: tuple[Update, ...]
    """The notices about this work."""
    update_to: tuple[Update, ...]
    """The works that this one is a notice about."""

    @property
    def year(self) -> int | None:
        """The year of publication."""
        return int(self.date.partition("-")[0]) if self.date else None


def parse_work(record: Mapping[str, object]) -> RegisteredWork:
    """Read a record. Publishers write them, so no field is trusted to have its documented shape."""
    authors = [_author(author) for author in _objects(record.get("author"))]
    return RegisteredWork(
        doi=_doi(record),
        type=_text(record.get("type")),
        title=_text(record.get("title")),
        subtitle=_text(record.get("subtitle")),
        authors=tuple(author for author in authors if author.family),
        date=_date(record.get("issued")) or _date(record.get("published")),
        container_title=_text(record.get("container-title")),
        volume=_text(record.get("volume")),
        issue=_text(record.get("issue")),
        pages=_text(record.get("page")),
        publisher=_text(record.get("publisher")),
        abstract=_abstract(record.get("abstract")),
        updated_by=_updates(record.get("updated-by")),
        update_to=_updates(record.get("update-to")),
    )


def _objects(value: object) -> list[Mapping[str, object]]:
    if not isinstance(value, list):
        return []
    return [item for item in value if isinstance(item, dict)]


def _text(value: object) -> str:
    """Return a field without its markup. Crossref gives a title as a list, and CSL may give a volume as a number."""
    if isinstance(value, list) and value:
        value = value[0]
    if not value or not isinstance(value, str | int):
        return ""
    return " ".join(without_title_markup(str(value)).split())


def _doi(entry: Mapping[str, object]) -> str:
    # Not read as text, because an old DOI may hold what looks like markup.
    return str(entry.get("DOI", "")).lower()


def _abstract(value: object) -> str:
    """Return an abstract without its JATS tags. A superscript is read as in a title, so that a power stays one."""
    if not isinstance(value, str):
        return ""
    with_html_scripts = _JATS_SUB_OR_SUP.sub(r"\1>", value)
    return _text(_JATS_TAG.sub(" ", with_html_scripts))


def _author(author: Mapping[str, object]) -> PersonName:
    """An organisation has a `name` in Crossref's JSON, and a `literal` in CSL."""
    family = author.get("family") or author.get("name") or author.get("literal")
    return PersonName(_text(family), _text(author.get("given")), _text(author.get("suffix")))


def _date(date: object) -> str:
    """Return `{"date-parts": [[2020, 2]]}` as `2020-02`. An unknown date has a null for its year."""
    match date:
        case {"date-parts": [[*parts], *_]}:
            numbers = [int(part) for part in parts if _DATE_PART.fullmatch(str(part))]
            return "-".join(f"{number:02}" for number in numbers if number)
    return ""


def _updates(entries: object) -> tuple[Update, ...]:
    updates = []
    for entry in _objects(entries):
        update_type = re.sub("[ -]", "_", str(entry.get("type", "")).lower())
        updates.append(Update(update_type, _doi(entry), _date(entry.get("updated"))))
    return tuple(updates)
