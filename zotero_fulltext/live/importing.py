"""Add a paper to Zotero, unless it is there."""

from citeproof_shared.errors import UserError
from citeproof_shared.folding import bare_doi
from zotero_fulltext.live.client import Unavailable, understanding
from zotero_fulltext.live.items import Known, Wanted
from zotero_fulltext.live.pdfs import Attaching, check_pdf
from zotero_fulltext.live.results import SUCCESSES, Result, reported
from zotero_fulltext.live.zotero import Zotero

_NOT_SEEN = (
    "Zotero took it, but it was not seen in My Library. It goes into the selected collection, which may be a group's. "
    "Look in Zotero; do not run this again."
)


def wanted_doi(text: str) -> Wanted:
    if not (doi := bare_doi(text)) or len(doi) > 500:
        raise UserError("invalid_doi", "--doi must look like 10.1234/abc, with or without https://doi.org/ before it.")
    return Wanted(doi)


def add(zotero: Zotero, wanted: Wanted, *, only_look: bool = False) -> Result:
    """Nothing is added unless the library could be searched first. With `only_look`, the outcome may be `absent`."""
    with reported(doi=wanted.doi, **_named([], None), duplicate_check=None, route=None) as result:
        try:
            reading = zotero.holding(wanted)
        except Unavailable as error:
            raise Unavailable(f"Nothing was imported, because duplicates could not be looked for. {error}") from error
        result["duplicate_check"] = reading.route.name
        if reading.value:
            result |= {"outcome": "already_in_library", **_named(reading.value, "existing_item")}
        elif only_look:
            result["outcome"] = "absent"
        else:
            with understanding():
                made, route = zotero.create(wanted, reading.route)
            source = "connector_lookup" if route == "connector" else "created_item"
            result |= {"outcome": "imported", "route": route, **_named(made, source)}
            result.update({} if made else {"message": _NOT_SEEN})
    return result


def _named(items: list[Known], source: str | None) -> Result:
    """One key is given only where it is certain."""
    one = items[0] if len(items) == 1 else None
    return {
        "key": one and one.key,
        "keys": [item.key for item in items],
        "item_type": one and one.item_type,
        "title": one and one.title,
        "key_source": source if one else "ambiguous" if items else None,
    }


def with_pdf(zotero: Zotero, added: Result, url: str | None, wait: float | None) -> Result:
    """The result of `add`, with the steps that then gave the item a PDF."""
    steps: list[Result] = []
    outcome = "skipped"
    if added["ok"] and (key := added["key"]):
        attaching, checked = Attaching(zotero, key, wait), check_pdf(zotero, key)
        outcome = {True: "already_has_pdf", False: "not_found", None: "error"}[checked["found"]]
        steps.append({"step": "check-pdf", **checked})
        # Only the bridge can have Zotero look.
        if outcome == "not_found" and (checked["source"] == zotero.bridge.name or not url):
            steps.append({"step": "find-pdf", **attaching.found_by_zotero()})
            outcome = steps[-1]["outcome"] if steps[-1].get("is_pdf", True) else "not_found"  # It may find an EPUB.
        if outcome == "not_found" and url:
            steps.append({"step": "link-pdf", **attaching.from_url(url)})
            outcome = steps[-1]["outcome"]
    return added | {"ok": outcome in SUCCESSES, "steps": steps, "pdf_outcome": outcome}
