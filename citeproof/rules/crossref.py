"""What a Crossref record says of a work, above all whether it still stands."""

import re
from dataclasses import dataclass
from typing import Any

from citeproof_shared.folding import without_title_markup

_RETRACTIONS = ("retraction", "withdrawal", "removal")
_CORRECTIONS = ("correction", "corrigendum", "erratum", "partial_retraction")
_MARKED_RETRACTED = re.compile(r"\W{0,2}(?:(?i:retracted|withdrawn)(?i: article| chapter)? ?[:\]—]|RETRACTED\b)")
_NOTICE_TITLE = re.compile(
    r"notice of |(?:retraction|withdrawal)(?: (?:notice|note|statement|to|for)\b| ?[:—–]|$)", re.IGNORECASE
)
_LONGEST_TEXT, _AUTHORS_SHOWN, _UPDATES_SHOWN = 500, 3, 20


@dataclass(frozen=True)
class WorkFacts:
    """Everything is None where Crossref has no record."""

    title: str | None = None
    year: int | None = None
    journal: str | None = None
    authors: str | None = None
    retracted: bool | None = None
    is_retraction_notice: bool | None = None
    expression_of_concern: bool | None = None
    corrected: bool | None = None
    updates: list[dict[str, str | None]] | None = None
    """The notices about this work: `type`, `doi` and `date`."""


def read_work(record: dict[str, Any]) -> WorkFacts:
    """`updated-by` names the notices about a work; `update-to` names the works that it is a notice about."""
    title, own = _text(record.get("title")), str(record.get("DOI", "")).lower()
    about_it, about_others = _updates(record.get("updated-by")), _updates(record.get("update-to"))
    about_it |= {key: date for key, date in about_others.items() if key[1] == own}
    retracts = {doi for kind, doi in about_others if kind in _RETRACTIONS and doi != own}
    retracted_by = {doi for kind, doi in about_it if kind in _RETRACTIONS}
    is_marked = bool(_MARKED_RETRACTED.match(title or ""))
    # Some publishers link an article and its notice in both directions, and some give a notice the article's mark.
    is_notice = bool(retracts) and (not retracted_by or bool(_NOTICE_TITLE.match(title or "")))
    updates = [{"type": kind, "doi": doi, "date": date} for (kind, doi), date in about_it.items()]
    return WorkFacts(
        title=title,
        year=next((parts[0] for name in ("issued", "published") if (parts := _date_parts(record.get(name)))), None),
        journal=_text(record.get("container-title")),
        authors=_text(", ".join(filter(None, map(_author, _objects(record.get("author"))[:_AUTHORS_SHOWN])))),
        retracted=not is_notice and (bool(retracted_by) or is_marked),
        is_retraction_notice=is_notice,
        expression_of_concern=any(kind == "expression_of_concern" for kind, _ in about_it),
        corrected=any(kind in _CORRECTIONS for kind, _ in about_it),
        updates=[u for u in updates if (u["type"], u["doi"]) != ("new_version", own)][:_UPDATES_SHOWN],
    )


def _objects(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _updates(entries: object) -> dict[tuple[str, str], str | None]:
    """Each notice's date, by its type and DOI. The publisher and Retraction Watch may both list one notice."""
    updates: dict[tuple[str, str], str | None] = {}
    for entry in _objects(entries):
        kind = re.sub(r"[ -]", "_", str(entry.get("type", "")).lower())[:60]
        date = "-".join(f"{part:02}" for part in _date_parts(entry.get("updated")))
        updates.setdefault((kind, str(entry.get("DOI", "")).lower()[:_LONGEST_TEXT]), date or None)
    return updates


def _date_parts(date: object) -> list[int]:
    match date:
        case {"date-parts": [[*parts], *_]}:
            return [part for part in parts if isinstance(part, int) and 0 < part < 10_000]
    return []


def _text(value: object) -> str | None:
    first = next(iter(value), None) if isinstance(value, list) else value
    return " ".join(without_title_markup(first).split())[:_LONGEST_TEXT] or None if isinstance(first, str) else None


def _author(author: dict[str, Any]) -> str:
    """Such as `Page MJ`."""
    given = re.findall(r"[^\W\d_]+", str(author.get("given") or ""))
    initials = "".join(word if word.isupper() and len(word) < 4 else word[0].upper() for word in given)
    return f"{author.get('family') or author.get('name') or ''} {initials}".strip()
