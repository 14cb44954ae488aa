"""Read the works that a Zotero field code cites. Mendeley's codes have the same form."""

import json
import re
from typing import Any

from citeproof.model.draft import Cited
from citeproof_shared.folding import bare_doi, storable

_CITATION = re.compile(r"\s*ADDIN\s+(?:ZOTERO_ITEM\s+)?(?:CSL_CITATION\s*)?(?=\{)")
_BIBLIOGRAPHY = re.compile(r"\s*ADDIN\s+(?:ZOTERO_BIBL|EN\.REFLIST|Mendeley Bibliography)")
_ITEM_ADDRESS = re.compile(r"zotero\.org/(?:groups/(\d{1,12})|users/(?:local/)?\w+)/items/(\w+)")
_TITLE_CHARACTERS_IN_LABEL = 60


def is_bibliography(code: str) -> bool:
    """Return whether the field holds the reference list."""
    return bool(_BIBLIOGRAPHY.match(code))


def cited_works(code: str) -> tuple[Cited, ...]:
    """Return the works of a citation. Any other field has none, and nor has one whose code is damaged."""
    opening = _CITATION.match(code)
    if opening is None:
        return ()
    try:
        citation, _ = json.JSONDecoder(strict=False).raw_decode(code, opening.end())
        return tuple(_work(item) for item in citation["citationItems"])
    except (ValueError, LookupError, TypeError, AttributeError):
        return ()


def _work(item: dict[str, Any]) -> Cited:
    addresses = _ITEM_ADDRESS.findall(str(item.get("uris") or item.get("uri")))
    data = item.get("itemData") or {}
    title = _text(data.get("title"))
    people = data.get("author") or data.get("editor") or ()
    surnames = tuple(_text(person.get("family") or person.get("literal")) for person in people)
    dated = re.search(r"\d{4}", str(data.get("issued")))
    year = dated[0] if dated else ""
    keys = [key for _, key in addresses]
    name = surnames[0] if surnames else title[:_TITLE_CHARACTERS_IN_LABEL]
    return Cited(
        label=f"{name} {year}".strip() or " ".join(["Zotero item", *keys[:1]]),
        items=tuple((int(group) if group else None, key) for group, key in addresses),
        doi=(bare_doi(_text(data.get("DOI"))) or "").lower(),
        pmid=_text(data.get("PMID")),
        title=title,
        year=year,
        surnames=surnames,
    )


def _text(value: object) -> str:
    return storable(str(value or "")).strip()
