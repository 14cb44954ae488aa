"""The formats with a tag before each value: RIS, PubMed's, Web of Science's plain text and EndNote's."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from citeproof.importers.fields import FILLER, Entry, line_at, taken, unreadable

Tags = defaultdict[str, list[str]]
"""A record's values by the format's tags."""
Values = dict[str, list[str]]
"""A record's values by our names for the fields."""

_GLUED_FIELD = re.compile(r"\s{2,}[A-Z][A-Z0-9]  - .*", re.DOTALL)
"""A further field on the same line, such as `    LK  - ...`."""
_NLM_CODE = re.compile(r"(?:\w{2,4}, )?\d{7,}\w?(?:, \w+)?")
"""A journal's code at the NLM, such as `0372351`, which some files give as the issue."""
_FROM_MEDLINE = re.compile(r"(?:ovid )?medline|pubmed|nlm|cmedm|mdc|mnh", re.IGNORECASE)
WOS_FIELDS = {
    "title": "TI", "year": "PY PD EA", "journal": "SO SE JI", "volume": "VL", "issue": "IS", "pages": "BP",
    "last_page": "EP", "article_number": "AR", "doi": "DI", "pmid": "PM", "abstract": "AB", "keywords": "DE",
    "accession": "UT", "type": "DT",
}  # fmt: skip
_RIS_FIELDS = {
    "title": "TI T1 CT BT TT ST", "year": "PY Y1 YR DA", "journal": "JF T2 JO JA J2 J1", "volume": "VL", "issue": "IS",
    "pages": "SP", "last_page": "EP", "article_number": "C7", "doi": "DO DI L3 M3", "url": "UR L2", "type": "TY",
    "accession": "AN U2",
}  # fmt: skip
_PUBMED_FIELDS = {
    "title": "TI BTI TT", "year": "DP", "journal": "JT TA BTI", "volume": "VI", "issue": "IP", "pages": "PG",
    "pmid": "PMID", "abstract": "AB OAB", "keywords": "OT", "accession": "PMID",
}  # fmt: skip
_ENDNOTE_FIELDS = {
    "title": "T Q", "authors": "A", "year": "D 8", "journal": "J B", "volume": "V", "issue": "N", "pages": "P",
    "doi": "R", "abstract": "X", "keywords": "K", "url": "U", "type": "0", "accession": "M",
}  # fmt: skip


def _lines(values: list[str]) -> list[str]:
    """Return each line of the values that is not blank."""
    return [line for line in "\n".join(values).split("\n") if line.strip()]


def _preferred(tags: Tags, *choices: str) -> list[str]:
    """Return the values of the first of these tags that the record has."""
    for tag in choices:
        if tags[tag]:
            return tags[tag]
    return []


def is_from_medline(names: list[str]) -> bool:
    """Return whether these names of a record's database say MEDLINE, since only there is an accession number a PMID.

    Embase names MEDLINE too, after itself.
    """
    return any(map(_FROM_MEDLINE.match, names)) and not _is_from_embase(names)


def _is_from_embase(names: list[str]) -> bool:
    return "embase" in " ".join(names).lower()


def _ris_values(tags: Tags) -> Values:
    values = taken(tags, _RIS_FIELDS)
    abstract_parts = [part for part in _preferred(tags, "AB", "N2") if not part.startswith("Copyright of ")]
    values["authors"] = _lines(_preferred(tags, "AU", "A1"))
    values["abstract"] = [" ".join(abstract_parts)]
    values["keywords"] = _lines(tags["KW"])
    values["issue"] = [issue for issue in values["issue"] if not _NLM_CODE.fullmatch(issue)]
    values["pmid"] = _ris_pmids(tags)
    values["url"] = [_GLUED_FIELD.sub("", url) for url in values["url"]]
    values["note"] = tags["N1"] + tags["ID"]
    return values


def _ris_pmids(tags: Tags) -> list[str]:
    """Return the values that may be the PMID, likeliest first.

    Vendors keep it in custom fields, which mean something else to other vendors.
    """
    pmids = list(tags["PM"])
    for line in _lines(tags["C3"] + tags["AN"] + tags["N1"] + tags["U1"]):
        if line.lower().startswith(("pubmed", "pmid", "nlm", "medline:")):
            pmids.append(line)
    databases = tags["DB"] + tags["DP"]
    if _is_from_embase(databases):
        pmids += tags["C5"]
    elif "Scopus" in databases:
        pmids += tags["C2"]
    if is_from_medline(databases):
        if tags["AN"]:
            pmids += tags["AN"]
        elif tags["T1"] and tags["A1"]:
            # A reference manager puts its own running number in ID. Ovid's own files have T1 and A1.
            pmids += tags["ID"]
    return pmids


def _pubmed_values(tags: Tags) -> Values:
    values = taken(tags, _PUBMED_FIELDS)
    values["authors"] = _preferred(tags, "FAU", "AU") + tags["CN"]
    dois = [identifier for identifier in tags["LID"] + tags["AID"] if "[doi]" in identifier]
    # A long one is wrapped, and its next line is indented by six spaces.
    values["doi"] = [doi.replace("\n", "").replace("      ", "") for doi in dois]
    return values


def _wos_values(tags: Tags) -> Values:
    values = taken(tags, WOS_FIELDS)
    values["authors"] = _lines(_preferred(tags, "AF", "AU", "CA"))
    return values


def _endnote_values(tags: Tags) -> Values:
    return taken(tags, _ENDNOTE_FIELDS)


@dataclass(frozen=True)
class Dialect:
    """How one tagged format marks its records and fields."""

    start: re.Pattern[str]
    """The first line of a record."""
    tag: str
    """A pattern for a line's start, with the tag as its group. `GAP` stands for one space, where the file uses one."""
    first: str
    """The tag that opens a record."""
    last: str | None
    """The tag that closes a record, if the format has one."""
    once: tuple[tuple[str, str], ...]
    """Pairs of tags. A record that repeats both of a pair is two records that have lost their border."""
    values: Callable[[Tags], Values]
    outside: tuple[str, ...] = ()
    """The tags that belong to the file, and to no record."""
    usual_last: tuple[str, ...] = ()
    """Where no tag must end a record: a whole one mostly has one of these."""


def _at_line_start(pattern: str) -> re.Pattern[str]:
    return re.compile(f"^{pattern}", re.MULTILINE)


_SPACE = "[ \t\xa0]"
_DASH = "[-–]"
_RECORD_NUMBER = rf"\d+\.{_SPACE}*"
_BEFORE_RIS_DASH = f"(?:{_SPACE}{{2,}}|\t|(?<=ER) |GAP)"
DIALECTS = {
    # `TY  - JOUR`, or with a number, `12. TY  - JOUR`
    "ris": Dialect(
        start=_at_line_start(f"{_SPACE}*(?:{_RECORD_NUMBER})?TY{_SPACE}+{_DASH}"),
        tag=f"{_SPACE}*(?:{_RECORD_NUMBER}(?=TY))?([A-Z][A-Z0-9]){_BEFORE_RIS_DASH}{_DASH}",
        first="TY",
        last="ER",
        once=(("TI", "PY"), ("T1", "Y1"), ("T1", "PY"), ("TI", "Y1")),
        values=_ris_values,
        outside=("EF",),
    ),
    # `PMID- 123` and `FAU - Smith, Jane`: a tag is padded to four characters
    "nbib": Dialect(
        start=_at_line_start(rf"PMID{_SPACE}?-{_SPACE}*\d"),
        tag=f"(?=[A-Z \xa0]{{4}}-|PMID)([A-Z]{{2,4}}){_SPACE}*-",
        first="PMID",
        last=None,
        once=(("TI", "DP"),),
        values=_pubmed_values,
        usual_last=("SO", "BTI"),
    ),
    # `PT J`
    "wos": Dialect(
        start=_at_line_start(f"PT{_SPACE}[A-Z]{_SPACE}*$"),
        tag=f"([A-Z][A-Z0-9])(?={_SPACE}|$)",
        first="PT",
        last="ER",
        once=(("TI", "PY"),),
        values=_wos_values,
        outside=("FN", "VR", "EF"),
    ),
    # `%0 Journal Article`
    "endnote": Dialect(
        start=_at_line_start("%0 [A-Z]"),
        tag=r"%(\S)(?= )",
        first="0",
        last=None,
        once=(("T", "D"),),
        values=_endnote_values,
    ),
}


def read(dialect: Dialect, text: str, strays: list[int]) -> Iterator[Entry]:
    """Yield the entries, and add to `strays` the line of any unknown text between them.

    A record may lack its first tag or its last, but not both; nor its last at the end, where the file was cut.
    """
    if not dialect.last:
        _refuse_indented_record(dialect, text)
    tags: Tags = defaultdict(list)
    first_line = 0
    has_seen_last_tag = False
    has_seen_usual_end = False
    for line, tag, value in _fields(dialect, text):
        is_last_tag = tag == dialect.last
        if tags and (is_last_tag or (tag == dialect.first and tag in tags)):
            has_seen_last_tag |= is_last_tag
            has_seen_usual_end |= _has_usual_end(dialect, tags)
            yield _entry(dialect, first_line, tags)
            tags = defaultdict(list)
        if not tags:
            if tag in dialect.outside:
                continue
            first_line = line
        if is_last_tag:
            _note_stray_text(value, line, strays)
        else:
            stripped = value.strip()
            tags[tag].append(_without_filler(stripped) if "\n\n" in stripped else stripped)
    if not tags:
        return
    if has_seen_last_tag:
        raise unreadable(first_line, f"the record has no {dialect.last} line, so the file seems to be cut short")
    lacks_usual_end = has_seen_usual_end and not _has_usual_end(dialect, tags)
    yield _entry(dialect, first_line, tags, may_be_cut=bool(dialect.last) or lacks_usual_end)


def _refuse_indented_record(dialect: Dialect, text: str) -> None:
    """Refuse a record that is indented, since it would be read as part of the value before it."""
    record_start = dialect.start.pattern.removeprefix("^")
    if indented := re.search(f"\n{_SPACE}+{record_start}", text):
        raise unreadable(line_at(text, indented.end()), "the record is indented", "Remove the spaces")


def _has_usual_end(dialect: Dialect, tags: Tags) -> bool:
    return any(map(tags.get, dialect.usual_last))


def _note_stray_text(after_record: str, first_line: int, strays: list[int]) -> None:
    """Add to `strays` the first line that is neither blank nor a vendor's filler."""
    for number, line in enumerate(after_record.split("\n"), first_line):
        stripped = line.strip()
        if stripped and not FILLER.fullmatch(stripped):
            strays.append(number)
            return


def _fields(dialect: Dialect, text: str) -> Iterator[tuple[int, str, str]]:
    """Yield the line, tag and value of each field.

    A wrapped line like `BP - high` is a tag only in a file that sets all its tags with one space.
    """
    has_one_space = re.search("^ *TY -", text, re.MULTILINE)
    gap = " " if has_one_space else "(?!)"  # The latter never matches.
    tags = _at_line_start(dialect.tag.replace("GAP", gap)).finditer(text)
    line = 1
    counted_to = 0
    tag = next(tags, None)
    while tag:
        next_tag = next(tags, None)
        start, value_start = tag.span()
        value_end = next_tag.start() if next_tag else len(text)
        line += text.count("\n", counted_to, start)
        counted_to = start
        yield line, tag[1], text[value_start:value_end]
        tag = next_tag


def _without_filler(value: str) -> str:
    """Return the value without any later paragraph that is all filler.

    Where records have no last tag, what stands between them follows an empty line.
    """
    first_paragraph, *later_paragraphs = value.split("\n\n")
    kept = [first_paragraph]
    for paragraph in later_paragraphs:
        lines = paragraph.strip().split("\n")
        if not all(FILLER.fullmatch(line.strip()) for line in lines):
            kept.append(paragraph)
    return "\n".join(kept)


def _entry(dialect: Dialect, line: int, tags: Tags, *, may_be_cut: bool = False) -> Entry:
    for one, other in dialect.once:
        if len(tags.get(one, ())) > 1 and len(tags.get(other, ())) > 1:
            raise unreadable(line, f"two records run together here, with no {dialect.first} line between them")
    return Entry(line, dialect.values(tags), may_be_cut)
