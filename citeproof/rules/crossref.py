"""What a Crossref record says of a work, above all whether it still stands."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from citeproof.model.manuscript import Notice
from citeproof_shared.people import PersonName
from citeproof_shared.works import RegisteredWork, Update, parse_work

_RETRACTIONS = frozenset(["retraction", "withdrawal", "removal"])
_CORRECTIONS = frozenset(["correction", "corrigendum", "erratum", "partial_retraction"])
_MARKED_RETRACTED = re.compile(
    r"""
    \W{0,2}
    (?: (?i: retracted | withdrawn ) (?i: [ ]article | [ ]chapter )? [ ]? [:\]—]    # [Retracted article] Tea
      | RETRACTED\b                                                                 # RETRACTED Tea
    )
    """,
    re.VERBOSE,
)
_NOTICE_TITLE = re.compile(
    r"""
    notice[ ]of[ ]                                                  # Notice of retraction
    | (?: retraction | withdrawal )
      (?: [ ](?:notice|note|statement|to|for)\b | [ ]?[:—–] | $ )   # Retraction note to Tea; Withdrawal: Tea
    """,
    re.IGNORECASE | re.VERBOSE,
)
_WORD = re.compile(r"[^\W\d_]+")
_MAX_JOINED_INITIALS = 3  # A given name such as `AJ` is initials already.
# These keep the answer for a hundred DOIs small, whatever their records hold.
_MAX_TEXT_CHARACTERS = 500
_MAX_TYPE_CHARACTERS = 60
_AUTHORS_SHOWN = 3
_NOTICES_SHOWN = 20


@dataclass(frozen=True)
class WorkFacts:
    """What a DOI check reports of a work. Everything is None where Crossref has no record."""

    title: str | None = None
    year: int | None = None
    journal: str | None = None
    authors: str | None = None
    retracted: bool | None = None
    is_retraction_notice: bool | None = None
    expression_of_concern: bool | None = None
    corrected: bool | None = None
    updates: list[Notice] | None = None


def read_work(record: Mapping[str, object]) -> WorkFacts:
    """Return what a DOI check reports of a Crossref record."""
    work = parse_work(record)
    notices = _notices_about(work)
    notice_types = {notice.type for notice in notices}
    has_retraction = not notice_types.isdisjoint(_RETRACTIONS)
    is_notice = _is_retraction_notice(work, has_retraction)
    is_marked = bool(_MARKED_RETRACTED.match(work.title))
    authors = ", ".join(map(_with_initials, work.authors[:_AUTHORS_SHOWN]))
    # A record may name itself as its own new version, which tells the reader nothing.
    shown = [notice for notice in notices if (notice.type, notice.doi) != ("new_version", work.doi)]
    return WorkFacts(
        title=_shortened(work.title),
        year=work.year,
        journal=_shortened(work.container_title),
        authors=_shortened(authors),
        retracted=not is_notice and (has_retraction or is_marked),
        is_retraction_notice=is_notice,
        expression_of_concern="expression_of_concern" in notice_types,
        corrected=not notice_types.isdisjoint(_CORRECTIONS),
        updates=[_reported(notice) for notice in shown[:_NOTICES_SHOWN]],
    )


def _notices_about(work: RegisteredWork) -> list[Update]:
    """Return each notice about the work once. A work that updates its own DOI is a notice about itself."""
    own_updates = [update for update in work.update_to if update.doi == work.doi]
    notices = _by_type_and_doi(work.updated_by) | _by_type_and_doi(own_updates)
    return list(notices.values())


def _by_type_and_doi(updates: Iterable[Update]) -> dict[tuple[str, str], Update]:
    """Keep the first of each, since the publisher and Retraction Watch may both list one notice."""
    distinct: dict[tuple[str, str], Update] = {}
    for update in updates:
        distinct.setdefault((update.type, update.doi), update)
    return distinct


def _is_retraction_notice(work: RegisteredWork, has_retraction: bool) -> bool:
    """Return whether the work announces another's retraction.

    Some publishers link an article and its notice in both directions, and some give a notice the article's mark.
    """
    retracts_another = any(update.type in _RETRACTIONS and update.doi != work.doi for update in work.update_to)
    if not retracts_another:
        return False
    return not has_retraction or bool(_NOTICE_TITLE.match(work.title))


def _reported(notice: Update) -> Notice:
    return {
        "type": notice.type[:_MAX_TYPE_CHARACTERS],
        "doi": notice.doi[:_MAX_TEXT_CHARACTERS],
        "date": notice.date or None,
    }


def _shortened(text: str) -> str | None:
    return text[:_MAX_TEXT_CHARACTERS] or None


def _with_initials(author: PersonName) -> str:
    """Return the name in the form `Page MJ`."""
    initials = ""
    for word in _WORD.findall(author.given):
        is_initials = word.isupper() and len(word) <= _MAX_JOINED_INITIALS
        initials += word if is_initials else word[0].upper()
    return f"{author.family} {initials}".strip()
