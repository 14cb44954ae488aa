"""A Zotero item from a DOI's registered record, for the routes on which Zotero does not look it up itself."""

import json
import re
from collections.abc import Sequence
from typing import Any

from citeproof_shared.errors import UserError
from citeproof_shared.folding import without_title_markup
from citeproof_shared.registries import CROSSREF, DOI_ORG, doi_path
from zotero_fulltext.live.client import Refused
from zotero_fulltext.live.download import Web
from zotero_fulltext.live.items import ItemJson

_REGISTRIES = {CROSSREF: "application/json", DOI_ORG: "application/vnd.citationstyles.csl+json"}
_MOST_BYTES = 20_000_000
_ARTICLE = (
    "journalArticle",
    {"container-title": "publicationTitle", "volume": "volume", "issue": "issue", "page": "pages"},
)
# Zotero's type, and its names for the registry's fields. It refuses a field that the type does not have.
_TYPES: dict[str, tuple[str, dict[str, str]]] = {
    **dict.fromkeys(("journal-article", "article-journal"), _ARTICLE),
    **dict.fromkeys(
        ("proceedings-article", "paper-conference"),
        ("conferencePaper", {"container-title": "proceedingsTitle", "page": "pages"}),
    ),
    **dict.fromkeys(("book-chapter", "chapter"), ("bookSection", {"container-title": "bookTitle", "page": "pages"})),
    **dict.fromkeys(("book", "monograph", "edited-book"), ("book", {"publisher": "publisher"})),
    **dict.fromkeys(("posted-content", "article"), ("preprint", {})),
}
_WITH_DOI_FIELD = ("journalArticle", "conferencePaper", "preprint")


def new_item(item_type: str, doi: str, authors: Sequence[tuple[str, str]], **fields: str) -> ItemJson:
    """An author is a given and a family name. One without the first is an organisation."""
    creators = [
        {"creatorType": "author"} | ({"firstName": given, "lastName": family} if given else {"name": family})
        for given, family in authors
    ]
    fields |= {"DOI": doi} if item_type in _WITH_DOI_FIELD else {"extra": doi and f"DOI: {doi}"}
    return {"itemType": item_type, "creators": creators, **{name: value for name, value in fields.items() if value}}


def item_of_doi(web: Web, doi: str) -> ItemJson:
    work = _registered(web, doi)
    item_type, names = _TYPES.get(str(work.get("type")), ("document", {"publisher": "publisher"}))
    people = [person for person in work.get("author") or () if isinstance(person, dict)]
    authors = [(_text(p.get("given")), _text(p.get("family") or p.get("name") or p.get("literal"))) for p in people]
    parts = ((work.get("issued") or {}).get("date-parts") or [[]])[0]
    if not (title := ": ".join(filter(None, (_text(work.get("title")), _text(work.get("subtitle")))))):
        raise Refused("This DOI's record has no title. Add the paper in Zotero itself.")
    fields = {ours: _text(work.get(theirs)) for theirs, ours in names.items()}
    fields |= {
        "title": title,
        "date": "-".join(f"{part:0>2}" for part in parts if part),
        "url": DOI_ORG + doi_path(doi),
    }
    abstract = re.sub(r"jats:(su[bp])>", r"\1>", str(work.get("abstract") or ""))
    fields["abstractNote"] = _text(re.sub(r"</?jats:[^<>]*>", " ", abstract))
    return new_item(item_type, doi, [author for author in authors if author[1]], **fields)


def _registered(web: Web, doi: str) -> dict[str, Any]:
    """Crossref does not know the DOIs of other agencies."""
    try:
        for registry, accept in _REGISTRIES.items():
            with web.get(registry + doi_path(doi), accept) as (url, response):
                if response.status_code == 404:
                    continue
                body = bytearray()
                for piece in response.iter_bytes() if response.is_success else ():
                    body += piece
                    if len(body) > _MOST_BYTES:
                        break
                work = json.loads(body)
                return dict(work.get("message", work))
    except UserError as error:
        raise Refused(f"The DOI's record could not be fetched. {error.message}") from error
    except (ValueError, TypeError, AttributeError) as error:
        raise Refused(f"{url.host} gave no record (HTTP {response.status_code}). Try again later.") from error
    raise Refused("This DOI is not registered. Check it.")


def _text(value: object) -> str:
    first = next(iter(value), "") if isinstance(value, list) else value
    return " ".join(without_title_markup(str(first or "")).split())
