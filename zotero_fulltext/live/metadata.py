"""Make a Zotero item from a DOI's registered record, for the routes on which Zotero does not look it up itself."""

import json
from collections.abc import Sequence

import httpx

from citeproof_shared.errors import UserError
from citeproof_shared.registries import CROSSREF, DOI_ORG, doi_path
from citeproof_shared.works import RegisteredWork, parse_work
from zotero_fulltext.live.client import Refused
from zotero_fulltext.live.download import Web
from zotero_fulltext.live.items import ItemJson

# Each registry, with the media type to ask it for. Crossref does not know the DOIs of other agencies.
_REGISTRIES = {CROSSREF: "application/json", DOI_ORG: "application/vnd.citationstyles.csl+json"}
_MAX_BYTES = 20_000_000
_TYPES_WITH_DOI_FIELD = ("journalArticle", "conferencePaper", "preprint")


def new_item(item_type: str, doi: str, authors: Sequence[tuple[str, str]], **fields: str) -> ItemJson:
    """Return a Zotero item without its empty fields. An author is a given name and a family name."""
    if item_type in _TYPES_WITH_DOI_FIELD:
        fields["DOI"] = doi
    elif doi:
        fields["extra"] = f"DOI: {doi}"
    creators = [_creator(given, family) for given, family in authors]
    filled = {name: value for name, value in fields.items() if value}
    return {"itemType": item_type, "creators": creators, **filled}


def item_of_doi(web: Web, doi: str) -> ItemJson:
    """Fetch the DOI's record, and return it as a Zotero item."""
    work = _fetch_work(web, doi)
    title = ": ".join(part for part in (work.title, work.subtitle) if part)
    if not title:
        raise Refused("This DOI's record has no title. Add the paper in Zotero itself.")
    item_type, fields = _type_and_fields(work)
    authors = [(author.given_with_suffix, author.family) for author in work.authors]
    url = DOI_ORG + doi_path(doi)
    return new_item(item_type, doi, authors, **fields, title=title, date=work.date, url=url, abstractNote=work.abstract)


def _creator(given: str, family: str) -> dict[str, str]:
    """A name without a given name goes into Zotero's single field, as an organisation's does."""
    if not given:
        return {"creatorType": "author", "name": family}
    return {"creatorType": "author", "firstName": given, "lastName": family}


def _type_and_fields(work: RegisteredWork) -> tuple[str, dict[str, str]]:
    """Return Zotero's type for the work, and the fields of that type. Zotero refuses a field that the type lacks."""
    match work.type:
        case "journal-article" | "article-journal":
            place = {"volume": work.volume, "issue": work.issue, "pages": work.pages}
            return "journalArticle", {"publicationTitle": work.container_title, **place}
        case "proceedings-article" | "paper-conference":
            return "conferencePaper", {"proceedingsTitle": work.container_title, "pages": work.pages}
        case "book-chapter" | "chapter":
            return "bookSection", {"bookTitle": work.container_title, "pages": work.pages}
        case "book" | "monograph" | "edited-book":
            return "book", {"publisher": work.publisher}
        case "posted-content" | "article":
            return "preprint", {}
        case _:
            return "document", {"publisher": work.publisher}


def _fetch_work(web: Web, doi: str) -> RegisteredWork:
    """Return the record of the first registry that knows the DOI."""
    try:
        for registry, media_type in _REGISTRIES.items():
            with web.get(registry + doi_path(doi), media_type) as (url, response):
                if response.status_code != httpx.codes.NOT_FOUND:
                    return _read_work(url, response)
    except UserError as error:
        raise Refused(f"The DOI's record could not be fetched. {error.message}") from error
    raise Refused("This DOI is not registered. Check it.")


def _read_work(url: httpx.URL, response: httpx.Response) -> RegisteredWork:
    body = _read_json(response) if response.is_success else None
    # Crossref wraps its record, and doi.org does not.
    record = body.get("message", body) if isinstance(body, dict) else None
    if not isinstance(record, dict):
        raise Refused(f"{url.host} gave no record (HTTP {response.status_code}). Try again later.")
    return parse_work(record)


def _read_json(response: httpx.Response) -> object:
    """Return None for a body that is not JSON, or is too large."""
    body = bytearray()
    for piece in response.iter_bytes():
        body += piece
        if len(body) > _MAX_BYTES:
            return None
    try:
        return json.loads(body)
    except ValueError:
        return None
