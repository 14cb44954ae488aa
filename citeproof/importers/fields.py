"""One record, from the values that any format gives for it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote

from citeproof_shared.errors import UserError
from citeproof_shared.folding import bare_doi

MAX_RECORDS = 500_000
FILLER = re.compile(
    r"\W*(?:\d+|record #?\d+(?: of \d+)?)\W*|```\w*|(?:link to |provider:|content:|database:|tagformat:).*", re.I
)
"""The lines that vendors put between records."""

_YEAR = re.compile(r"(?<!\d)(1[5-9]\d\d|2[01]\d\d)(?:[01]\d(?:[0-3]\d)?)?(?!\d)")
_DOI = re.compile(r"(?<![\d.])10\.\d{4,9}(?:\.\d+)*(?:/|%2[fF])\S+")
_DOI_LINK = re.compile(r"doi[.-]org[\w.:-]*/(\S+)", re.IGNORECASE)
_PMID = re.compile(r"(?:(?:pmid|pubmed|medline|nlm)\W{0,3})?0*([1-9]\d{0,8})(?:[.,]0+)?(?: \[.*)?", re.IGNORECASE)
_PMID_LINK = re.compile(
    r"(?:pubmed\.ncbi\.nlm\.nih\.gov/|nih\.gov/pubmed/(?:\?term=)?|[?&]D=(?:med|prem)\w*&\S*?AN=)(\d{1,9})\b"
)
_PMID_NOTE = re.compile(r"(?:(?:Publisher|Place|Number|Citation Key|_eprint): .{0,300}? )?PMID: ?(\d{1,9})\b")
"""At the start, or among Zotero's lines of `Name: value`. Elsewhere it may be that of a comment on the paper."""
_NOTHING = frozenset(["", "n/a", "null", "nan", "#n/a", "[no abstract available]", "[no author name available]"])
_INITIALS = r"(?:[^\W\da-z][.-]{0,2} ?){1,5}(?:Jr|Sr|2nd|3rd)?\.?"
_SURNAME_FIRST, _ONLY_INITIALS = re.compile(rf".*\S {_INITIALS}|et al\.?"), re.compile(_INITIALS)
_KINDS = {"chap": "CHAP", "section": "CHAP", "incoll": "CHAP", "inbook": "CHAP", "conf": "CONF", "proceed": "CONF"}
_KINDS |= {"cpaper": "CONF", "book": "BOOK", "thes": "THES", "dissert": "THES", "rprt": "RPRT", "techreport": "RPRT"}


class Entry(NamedTuple):
    line: int
    values: Mapping[str, Sequence[str]]
    """By our name for the field: the authors in order, and for the rest the candidates, likeliest first."""
    may_be_cut: bool = False


@dataclass(frozen=True, slots=True)
class Reference:
    line: int
    title: str
    authors: list[str]
    year: int | None
    journal: str
    volume: str
    issue: str
    pages: str
    doi: str
    pmid: str
    abstract: str
    keywords: list[str]
    url: str
    ris_type: str
    accession: str
    """What its database calls it."""


def unreadable(line: int, what: str, remedy: str = "Mend it there, or export it again") -> UserError:
    return UserError("invalid_export", f"Line {line}: {what}. {remedy}.")


def too_many() -> UserError:
    return UserError("import_too_large", f"One import takes at most {MAX_RECORDS:,} records. Import it in parts.")


def taken(given: Mapping[str, Sequence[str]], fields: Mapping[str, str]) -> dict[str, list[str]]:
    """The values by our names. `fields` has a format's own names for each of them, with spaces between."""
    return {name: [value for own in names.split() for value in given.get(own, ())] for name, names in fields.items()}


def reference(entry: Entry) -> Reference:
    values = {
        name: [text for value in given if (text := " ".join(value.split())).lower() not in _NOTHING]
        for name, given in entry.values.items()
    }

    def first(name: str) -> str:
        return next(iter(values.get(name, ())), "")

    links, authors = values.get("url", []), values.get("authors", [])
    dois = [*values.get("doi", ()), *(link[1] for url in links if (link := _DOI_LINK.search(unquote(url))))]
    pmids = [*map(_PMID.fullmatch, values.get("pmid", ())), *map(_PMID_LINK.search, links)]
    pmids += [
        found
        for note in values.get("note", ())
        for found in (_PMID_NOTE.match(note), _PMID_LINK.search(note) if note[0].isdigit() else None)
    ]
    years = map(_YEAR.search, values.get("year", ()))
    pages = first("pages")
    if pages and first("last_page") not in ("", "+") and not re.search("[-–]", pages):
        pages = f"{pages}-{first('last_page')}"
    found = Reference(
        line=entry.line,
        title=first("title"),
        authors=_people(authors[0]) if len(authors) == 1 else authors,
        year=int(year) if (year := _group(years)) else None,
        journal=first("journal"),
        volume=first("volume"),
        issue=first("issue"),
        pages=re.sub(" ?(?:--|[-–]) ?", "-", pages or first("article_number")),
        doi=next(filter(None, map(_doi, dois)), ""),
        pmid=_group(pmids),
        abstract=first("abstract"),
        keywords=[word for words in values.get("keywords", ()) for word in map(str.strip, words.split(";")) if word],
        url=first("url").partition(" ")[0],
        ris_type=next((kind for hint, kind in _KINDS.items() if hint in first("type").lower()), "JOUR"),
        accession=first("accession"),
    )
    if not (
        found.title or found.doi or found.pmid or found.abstract or (found.authors and (found.year or found.journal))
    ):
        raise unreadable(entry.line, "the record has no title, DOI, PMID or abstract", "Complete it, or delete it")
    return found


def _group(matches: Iterable[re.Match[str] | None]) -> str:
    return next((match[1] for match in matches if match), "")


def _doi(text: str) -> str:
    """Whatever stands before or after it."""
    found = _DOI.search(text.replace("\\_", "_"))
    doi = bare_doi(found[0].removesuffix("[doi]").rstrip("\"'/")) if found else None
    if doi and doi[-1] in ")]>" and doi.count(doi[-1]) > doi.count("([<"[")]>".index(doi[-1])]):
        doi = doi[:-1]
    return (doi or "").lower()


def _people(text: str) -> list[str]:
    """All the authors may come as one text. One that cannot be divided safely stays whole."""
    if ";" in text or "|" in text:
        return [name for name in map(str.strip, re.split("[;|]", text)) if name]
    by_and, by_comma = text.split(" and "), [part.strip() for part in text.split(",") if part.strip()]
    if len(by_and) > 1 and by_and[0].count(",") == 1 and not _SURNAME_FIRST.fullmatch(by_comma[0]):
        return by_and
    if len(by_comma) > 2 and len(by_comma) % 2 == 0 and all(map(_ONLY_INITIALS.fullmatch, by_comma[1::2])):
        return [
            f"{surname.removeprefix('& ')}, {initials}"
            for surname, initials in zip(by_comma[::2], by_comma[1::2], strict=True)
        ]
    if len(by_comma) > 1 and _SURNAME_FIRST.fullmatch(by_comma[0]) and not _ONLY_INITIALS.fullmatch(by_comma[1]):
        return by_comma
    return [text]
