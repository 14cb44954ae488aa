"""PubMed's XML, with articles, books and chapters."""

import re
from collections.abc import Iterator
from itertools import chain
from xml.etree.ElementTree import Element

from citeproof.importers.decoding import Text
from citeproof.importers.fields import Entry
from citeproof.importers.xml_records import records, text_of

START = re.compile(r"<Pubmed(?:ArticleSet|BookArticleSet|Article|BookArticle)[\s>/]")
# The paths below a record, in order of preference. They are exact, since cited and commented papers have ids too.
# `*/` is an article's MedlineCitation or PubmedData, and a book's BookDocument or PubmedBookData.
_ARTICLE = "MedlineCitation/Article"
_ISSUE = f"{_ARTICLE}/Journal/JournalIssue"
_BOOK = "BookDocument/Book"
_PATHS = {
    "title": [f"{_ARTICLE}/ArticleTitle", "*/ArticleTitle", f"{_BOOK}/BookTitle", f"{_ARTICLE}/VernacularTitle"],
    "year": [
        f"{_ISSUE}/PubDate/Year",
        f"{_ISSUE}/PubDate/MedlineDate",
        f"{_ARTICLE}/ArticleDate/Year",
        f"{_BOOK}/PubDate/Year",
        f"{_BOOK}/PubDate/MedlineDate",
    ],
    "journal": [f"{_ARTICLE}/Journal/Title", f"{_ARTICLE}/Journal/ISOAbbreviation", f"{_BOOK}/BookTitle"],
    "volume": [f"{_ISSUE}/Volume", f"{_BOOK}/Volume"],
    "issue": [f"{_ISSUE}/Issue"],
    "pages": [f"{_ARTICLE}/Pagination/MedlinePgn", f"{_ARTICLE}/Pagination/StartPage", "*/Pagination/MedlinePgn"],
    "last_page": [f"{_ARTICLE}/Pagination/EndPage"],
    "doi": ["*/ArticleIdList/ArticleId[@IdType='doi']", f"{_ARTICLE}/ELocationID[@EIdType='doi']"],
    "pmid": ["*/PMID"],
    "accession": ["*/PMID"],
    "keywords": ["*/KeywordList/Keyword"],
}
_AUTHOR_LISTS = [f"{_ARTICLE}/AuthorList", "BookDocument/AuthorList", f"{_BOOK}/AuthorList"]
_ABSTRACTS = [f"{_ARTICLE}/Abstract", "*/Abstract", "*/OtherAbstract"]
_USED = frozenset(re.findall(r"\w+", " ".join(chain(*_PATHS.values(), _AUTHOR_LISTS, _ABSTRACTS))))
_NO_TITLE = "[Not Available]."
"""Stands where a title has not been translated."""


def read(text: Text, _strays: list[int]) -> Iterator[Entry]:
    """Yield an entry for each article and book."""
    for line, record in records(text, ["pubmedarticle", "pubmedbookarticle"]):
        values = {field: list(map(text_of, _find_all(record, paths))) for field, paths in _PATHS.items()}
        values["title"].sort(key=lambda title: title == _NO_TITLE)
        values["authors"] = _authors(record)
        values["abstract"] = list(map(_abstract, _find_all(record, _ABSTRACTS)))
        if record.find("BookDocument") is not None:
            values["type"] = ["book" if record.find("*/ArticleTitle") is None else "chapter"]
        elements = _find_all(record, [f"{_ARTICLE}/*", "*/*"])
        columns = {element.tag: element.tag in _USED for element in elements if element.tag != "Article"}
        yield Entry(line, values, columns=columns)


def _find_all(record: Element, paths: list[str]) -> list[Element]:
    return [element for path in paths for element in record.findall(path)]


def _authors(record: Element) -> list[str]:
    """Return the names in the first list of authors. Editors are none, nor is a name that PubMed has corrected."""
    for author_list in _find_all(record, _AUTHOR_LISTS):
        if author_list.get("Type") != "editors":
            return [_name(author) for author in author_list if author.get("ValidYN") != "N"]
    return []


def _name(author: Element) -> str:
    parts = {part.tag: text_of(part) for part in author}
    given = parts.get("ForeName") or parts.get("Initials")
    personal = ", ".join(filter(None, [parts.get("LastName"), given, parts.get("Suffix")]))
    return personal or parts.get("CollectiveName", "")


def _abstract(abstract: Element) -> str:
    """Return the sections with their labels, as PubMed's text format has them."""
    sections = []
    for section in abstract.findall("AbstractText"):
        label = section.get("Label")
        sections.append(f"{label}: {text_of(section)}" if label else text_of(section))
    return " ".join(sections)
