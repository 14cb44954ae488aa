"""Add a paper to Zotero, unless it is there."""

from citeproof_shared.errors import UserError
from citeproof_shared.folding import bare_doi
from zotero_fulltext.live.client import Unavailable, unknown_form_as_unanswered
from zotero_fulltext.live.items import LibraryItem, WantedPaper
from zotero_fulltext.live.pdfs import PdfAttacher, check_pdf
from zotero_fulltext.live.results import SUCCESSES, Result, failure_as_outcome
from zotero_fulltext.live.zotero import Zotero

_MAX_DOI_CHARACTERS = 500
_NOT_SEEN = (
    "Zotero took it, but it was not seen in My Library. It goes into the selected collection, which may be a group's. "
    "Look in Zotero; do not run this again."
)


def wanted_doi(text: str) -> WantedPaper:
    """Return the paper that a DOI names, as the user typed it."""
    doi = bare_doi(text)
    if not doi or len(doi) > _MAX_DOI_CHARACTERS:
        raise UserError("invalid_doi", "--doi must look like 10.1234/abc, with or without https://doi.org/ before it.")
    return WantedPaper(doi)


def add(zotero: Zotero, wanted: WantedPaper, *, only_look: bool = False) -> Result:
    """Add the paper, but only after a search has shown that the library lacks it.

    With `only_look` nothing is added, and the outcome may be `absent`.
    """
    initial: Result = {"doi": wanted.doi, **_item_fields([], None), "duplicate_check": None, "route": None}
    with failure_as_outcome(**initial) as result:
        try:
            existing = zotero.holding(wanted)
        except Unavailable as error:
            raise Unavailable(f"Nothing was imported, because duplicates could not be looked for. {error}") from error
        result["duplicate_check"] = existing.route.name
        if existing.value:
            result.update({"outcome": "already_in_library", **_item_fields(existing.value, "existing_item")})
        elif only_look:
            result["outcome"] = "absent"
        else:
            with unknown_form_as_unanswered():
                created, route = zotero.create(wanted, existing.route)
            key_source = "connector_lookup" if route == "connector" else "created_item"
            result.update({"outcome": "imported", "route": route, **_item_fields(created, key_source)})
            if not created:
                result["message"] = _NOT_SEEN
    return result


def with_pdf(zotero: Zotero, added: Result, url: str | None, wait: float | None) -> Result:
    """Give the item that `add` reported a PDF, unless it has one. Return that result with the steps taken."""
    if added["ok"] and added["key"]:
        outcome, steps = _get_pdf(PdfAttacher(zotero, added["key"], wait), url)
    else:
        outcome = "skipped"
        steps = []
    return {**added, "ok": outcome in SUCCESSES, "steps": steps, "pdf_outcome": outcome}


def _item_fields(items: list[LibraryItem], key_source: str | None) -> Result:
    """Return the fields that name the items. A single key is given only where it is certain."""
    keys = [item.key for item in items]
    if len(items) != 1:
        key_source = "ambiguous" if items else None
        return {"key": None, "keys": keys, "item_type": None, "title": None, "key_source": key_source}
    item = items[0]
    return {"key": item.key, "keys": keys, "item_type": item.item_type, "title": item.title, "key_source": key_source}


def _get_pdf(attaching: PdfAttacher, url: str | None) -> tuple[str | None, list[dict[str, object]]]:
    """Check for a PDF, have Zotero look for one, and then download it. Return the outcome and each step's result."""
    checked = check_pdf(attaching.zotero, attaching.key)
    steps: list[dict[str, object]] = [{"step": "check-pdf", **checked}]
    if checked["found"] is None:
        return "error", steps
    if checked["found"]:
        return "already_has_pdf", steps
    # Only the bridge can have Zotero look. With no address to fall back on, the step is still taken, to say so.
    if checked["source"] == attaching.zotero.bridge.name or not url:
        found = attaching.found_by_zotero()
        steps.append({"step": "find-pdf", **found})
        if found["outcome"] != "not_found" and found.get("is_pdf", True):  # It may find an EPUB.
            return found["outcome"], steps
    if not url:
        return "not_found", steps
    linked = attaching.from_url(url)
    steps.append({"step": "link-pdf", **linked})
    return linked["outcome"], steps
