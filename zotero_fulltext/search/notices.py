"""What a search says about its results."""

import sqlite3
from contextlib import suppress
from typing import TYPE_CHECKING

from citeproof_shared.errors import UserError
from zotero_fulltext.search.annotations import annotation_notices
from zotero_fulltext.search.filters import Filters
from zotero_fulltext.search.items import textless_notices
from zotero_fulltext.search.query import Term

if TYPE_CHECKING:
    from zotero_fulltext.search.run import Search

_MAX_KEYS_IN_NOTICE = 20


def lost_text_notice(keys: set[str]) -> str:
    """Return a notice on the matching papers whose text cannot be read."""
    listed = ", ".join(sorted(keys)[:_MAX_KEYS_IN_NOTICE])
    return (
        f"The converted text of {listed} is missing or was edited, so matches in "
        f"{len(keys)} PDFs cannot be shown. Run `zotero-fulltext convert-new --keys` with these keys."
    )


def no_hits_advice(request: "Search", offset: int, absent: list[Term]) -> str:
    """Return what to try next, after naming the terms that no paper has."""
    if offset:
        return "There are no hits at this offset. Try a smaller one."
    terms = request.query.terms if request.query else ()
    suggestions = ["another spelling or a synonym"]
    if terms and not terms[0].stemmed:
        suggestions.append("stemming=true for other word forms")
    if request.mode == "phrase":
        suggestions.append('search_mode="all_terms"')
    if request.mode == "all_terms" and len(terms) > 1:
        suggestions.append('fewer words, or search_mode="any_terms" or "question"')
    if request.section or request.filters != Filters():
        suggestions.append("leaving out a filter")
    advice = f"Try {'; '.join(suggestions)}."
    if not absent:
        return advice
    return f"Found nowhere: {_spell(absent)}. {advice}"


def beside_the_text(db: sqlite3.Connection, request: "Search", *, has_hits: bool) -> list[str]:
    """Return notices on the matching items without text, and if no paper matches on the matching notes."""
    notices = textless_notices(db, request.query, request.filters)
    if has_hits:
        return notices
    if not notices and request.mode == "all_terms" and request.query:
        # The reply has the hits of `question` mode too, and the best answer may be an item without text.
        with suppress(UserError):
            notices = textless_notices(db, request.as_question().query, request.filters, "match some of the words")
    return notices + annotation_notices(db, request.query, request.filters)


def unmatched_notice(where: str, terms: list[Term]) -> str:
    """Return a notice on the terms that a search with hits did not find. `where` begins it."""
    return f"{where}: {_spell(terms)}. The hits match only the other words, and may be about something else."


def _spell(terms: list[Term]) -> str:
    # A token has `_` for its decimal point.
    return ", ".join(" ".join(term.words).replace("_", ".") for term in terms)
