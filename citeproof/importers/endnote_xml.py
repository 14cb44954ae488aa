"""EndNote's XML, which Zotero and Mendeley also write."""

import re
from collections import defaultdict
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from citeproof.importers.decoding import Text
from citeproof.importers.fields import Entry, names_in, taken
from citeproof.importers.tagged import is_from_medline
from citeproof.importers.xml_records import records, text_of

START = re.compile(r"<record[\s>]", re.IGNORECASE)
_FIELDS = {
    "title": "title translated-title short-title", "authors": "authors/author", "year": "year pub-dates/date",
    "journal": "secondary-title full-title alt-title", "volume": "volume", "issue": "number issue", "pages": "pages",
    "doi": "electronic-resource-num", "abstract": "abstract", "keywords": "keywords/keyword",
    "url": "related-urls/url web-urls/url", "accession": "accession-num", "type": "type",
}  # fmt: skip
"""The elements that hold each of our fields, by their name or as `parent/name`."""
_STYLES = frozenset(["style", "i", "b", "sub", "sup", "em"])
"""Elements that only format their text, which belongs to the element around them."""
_USED = names_in(_FIELDS, "ref-type")


def read(text: Text, _strays: list[int]) -> Iterator[Entry]:
    """Yield an entry for each record."""
    for line, record in records(text, ["record"]):
        yield _entry(line, record)


def _entry(line: int, record: Element) -> Entry:
    texts: dict[str, list[str]] = defaultdict(list)
    columns: dict[str, bool] = {}
    for parent in record.iter():
        for element in parent:
            name = element.tag.lower()
            if name == "ref-type":
                texts["type"].append(element.get("name", ""))
            path = f"{parent.tag.lower()}/{name}"
            is_used = name in _USED or path in _USED
            is_group = any(child.tag.lower() not in _STYLES for child in element)
            if name in _STYLES or (is_group and not is_used):
                continue
            text = text_of(element)
            texts[name].append(text)
            texts[path].append(text)
            columns[name if parent is record else path] = is_used
    values = taken(texts, _FIELDS)
    if is_from_medline(texts["remote-database-provider"] + texts["remote-database-name"]):
        values["pmid"] = list(values["accession"])
    else:
        # A bare number is the other database's own, but a value such as `PMID:123` says what it is.
        values["pmid"] = [number for number in values["accession"] if not number.strip().isdigit()]
    return Entry(line, values, columns=columns)
