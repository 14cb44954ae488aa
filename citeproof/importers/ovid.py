"""Ovid's text, with `<1>` before each record. A field has a label on a line of its own, or a tag such as `TI  - `."""

import re

from citeproof.importers.fields import author_lines
from citeproof.importers.tagged import Dialect, Tags, Values, at_line_start, is_from_medline

_LABELS = {
    "title": ["Title", "TI", "Original Title", "OT"],
    "authors": ["Authors Full Name", "FA", "Authors", "Author", "AU", "Corporate Author", "CA"],
    "year": ["Year of Publication", "Publication Year", "Year", "YR", "Date of Publication", "Publication Date", "DP"],
    "journal": ["Journal Name", "JN"],
    "volume": ["Volume", "VO", "VI"],
    "issue": ["Issue/Part", "Issue", "IP"],
    "pages": ["Pagination", "Pages", "PG"],
    "doi": ["Digital Object Identifier", "DOI", "DOI Number", "DO", "DI"],
    "pmid": ["PMID", "PubMed ID", "PM"],
    "abstract": ["Abstract", "AB"],
    "keywords": ["Keyword Heading", "Keyword", "Keywords", "Author Keywords", "Key Concepts", "KW"],
    "url": ["Link to the Ovid Full Text or citation", "URL", "XL"],
    "type": ["Publication Type", "PT"],
    "accession": ["Accession Number", "AN", "Unique Identifier", "UI"],
    "source": ["Source", "SO"],
}
_USED = frozenset(label for labels in _LABELS.values() for label in labels)
_NAMES_DATABASE = ("Database", "DB", "Status", "ST", "Record Owner", "RO")
_ONLY_IN_MEDLINE = ("NLM Journal Name", "NLM Journal Code", "NJ")
_MAX_PMID_DIGITS = 8
"""Embase's own numbers are longer, and its records too may have the status MEDLINE."""
_NUMBER = r"<(?=\d+\.? ?> *$)"
_LABEL = r"[A-Z][^\n:]{1,60}?(?=:? *\n[ \t]+\S)"
_TAG = r"[A-Z][A-Z0-9](?= {1,2}-(?: |$))"
_AFTER_LABEL = r"(?: {1,2}-|:)?"
_NEXT_PREAMBLE = re.compile(r"\n(?:Database:|Search Strategy:|\*{5}|-{5}|Link to ).*", re.DOTALL)
"""Where files were joined, it follows a record's last value."""
_AFTER_AUTHOR = re.compile(r"\s*\[[^]]*\]|(?<=\D) [\d,+*]+$", re.MULTILINE)
"""A role, an address or the numbers of affiliations: `Oke, P. [Author]` or `Oke, P. 1,2`."""
_MAX_SOURCE_CHARACTERS = 1000
_MONTHS = r"(?:(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*[/ ])"
_VOLUME_AND_ISSUE = r"(?P<volume>\d[\w-]*(?: Suppl\.?(?: \w+)?)?)? ?(?:\((?!pp |no pag)(?P<issue>[^)]*)\))?"
_PAGES = r"(?P<pages>[A-Za-z]*\d[\w.]*?(?:-\w+)?)\b"
_SOURCES = [
    # Embase: `Sleep. 12(3) (pp 101-109), 2021.`
    re.compile(rf"(?P<journal>.+?)\. {_VOLUME_AND_ISSUE} ?\((?:pp {_PAGES}[^)]*|no pagination)\)(?P<date>.*)"),
    # PsycINFO: `Sleep. Vol.12(3), 2021, pp. 101-109.`
    re.compile(rf"(?P<journal>.+?)[.,] [Vv]ol\. ?{_VOLUME_AND_ISSUE}(?P<date>.*?)(?:pp\. {_PAGES}|$)"),
    # Journals@Ovid: `Sleep March 2021;12(3):101-109`
    re.compile(rf"(?P<journal>.+?)\.? {_MONTHS}*(?P<date>\d{{4}})[^;.]*; ?{_VOLUME_AND_ISSUE}(?:: ?{_PAGES})?"),
    # MEDLINE: `Sleep. 12(3):101-109, 2021 Mar.`
    re.compile(rf"(?P<journal>.+?)\. ?{_VOLUME_AND_ISSUE}(?:: ?{_PAGES}|(?=,))(?P<date>.*)"),
    # Any other: `Sleep. 2021 Mar 1.`
    re.compile(r"(?P<journal>.+?)(?:[.,] (?P<date>[^.]*\d{4}.*)|\.?$)"),
]


def _values(tags: Tags) -> Values:
    values: Values = {}
    for field, labels in _LABELS.items():
        values[field] = [_NEXT_PREAMBLE.sub("", value) for label in labels for value in tags.get(label, ())]
    for field, value in _read_source(" ".join(values.pop("source"))).items():
        values["year" if field == "date" else field].append(value)
    lists = next((tags[label] for label in _LABELS["authors"] if any(tags.get(label, ()))), [])
    names = "\n".join(_NEXT_PREAMBLE.sub("", listed) for listed in lists)
    values["authors"] = author_lines(_AFTER_AUTHOR.sub("", names))
    databases = [name for label in _NAMES_DATABASE for name in tags.get(label, ())]
    if is_from_medline(databases) or any(map(tags.get, _ONLY_IN_MEDLINE)):
        unique_identifiers = tags.get("Unique Identifier", []) + tags.get("UI", [])
        values["pmid"] += [number for number in unique_identifiers if len(number) <= _MAX_PMID_DIGITS]
    values["pmid"] = [number.rstrip(".") for number in values["pmid"]]
    return values


def _read_source(source: str) -> dict[str, str]:
    """Return the journal, volume, issue, pages and date in a citation, as far as it gives them."""
    one_line = " ".join(source.split())[:_MAX_SOURCE_CHARACTERS]
    for form in _SOURCES:
        if found := form.match(one_line):
            return found.groupdict("")
    return {}


DIALECT = Dialect(
    # Ovid numbers the records of its RIS in the same way.
    start=at_line_start(rf"<\d+\.? ?> *\n+(?!TY )(?:{_TAG}|{_LABEL})"),
    tag=f"({_NUMBER}|{_TAG}|{_LABEL}){_AFTER_LABEL}",
    first="<",
    last=None,
    once=(("Title", "Title"), ("TI", "SO")),
    values=_values,
    is_used=_USED.__contains__,
    is_numbered=True,
)
