"""The formats with a tag before each value: RIS, PubMed's, Web of Science's plain text, EndNote's and RefWorks'."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from citeproof.importers.decoding import Piece, Text, pieces
from citeproof.importers.fields import FILLER, Entry, names_in, taken, unreadable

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
_REFWORKS_FIELDS = {
    "title": "T1 OT", "authors": "A1", "year": "YR FD", "journal": "JF JO T2", "volume": "VO vo", "issue": "IS",
    "pages": "SP OP", "doi": "DO", "pmid": "PMID", "abstract": "AB", "keywords": "K1", "url": "UL LK", "type": "RT",
    "accession": "AN", "note": "NO",
}  # fmt: skip
_TWO_TYPES = "record(s) have a second type among their fields, and were each read as one record"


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


def _refworks_values(tags: Tags) -> Values:
    values = taken(tags, _REFWORKS_FIELDS)
    # OP is the last page. Without SP, as CNKI writes it, it is the whole range.
    values["last_page"] = tags["OP"] if any(tags["SP"]) else []
    return values


@dataclass(frozen=True)
class Dialect:
    """How one tagged format marks its records and fields."""

    start: re.Pattern[str]
    """The first line of a record."""
    tag: str
    """A pattern for a line's start, with the tag as its group. `GAP` stands for one space, where the file uses one."""
    first: str
    """The tag that opens a record. If it is empty, that is whichever tag opens the first record."""
    last: str | None
    """The tag that closes a record, if the format has one."""
    once: tuple[tuple[str, str], ...]
    """Pairs of tags. A record that repeats both of a pair is two records that have lost their border."""
    values: Callable[[Tags], Values]
    outside: tuple[str, ...] = ()
    """The tags that belong to the file, and to no record."""
    usual_last: tuple[str, ...] = ()
    """Where no tag must end a record: a whole one mostly has one of these."""
    is_used: Callable[[str], bool] = bool
    """Says whether `values` takes a field from a tag."""
    is_numbered: bool = False
    """Whether the first tag is only the record's number. Nothing before the first number is then a field."""


def at_line_start(pattern: str) -> re.Pattern[str]:
    """Compile a pattern that matches at the start of any line."""
    return re.compile(f"^{pattern}", re.MULTILINE)


_SPACE = "[ \t\xa0]"
_DASH = "[-–]"
_RECORD_NUMBER = rf"\d+\.{_SPACE}*"
_BEFORE_RIS_DASH = f"(?:{_SPACE}{{2,}}|\t|(?<=ER) |GAP)"
DIALECTS = {
    # `TY  - JOUR`, or with a number, `12. TY  - JOUR`
    "ris": Dialect(
        start=at_line_start(f"{_SPACE}*(?:{_RECORD_NUMBER})?TY{_SPACE}+{_DASH}"),
        tag=f"{_SPACE}*(?:{_RECORD_NUMBER}(?=TY))?([A-Z][A-Z0-9]){_BEFORE_RIS_DASH}{_DASH}",
        first="TY",
        last="ER",
        once=(("TI", "PY"), ("T1", "Y1"), ("T1", "PY"), ("TI", "Y1")),
        values=_ris_values,
        outside=("EF",),
        is_used=names_in(_RIS_FIELDS, "AU A1 AB N2 KW PM").__contains__,
    ),
    # `PMID- 123` and `FAU - Smith, Jane`: a tag is padded to four characters
    "nbib": Dialect(
        start=at_line_start(rf"PMID{_SPACE}?-{_SPACE}*\d"),
        tag=f"(?=[A-Z \xa0]{{4}}-|PMID)([A-Z]{{2,4}}){_SPACE}*-",
        first="PMID",
        last=None,
        once=(("TI", "DP"),),
        values=_pubmed_values,
        usual_last=("SO", "BTI"),
        is_used=names_in(_PUBMED_FIELDS, "FAU AU CN LID AID").__contains__,
    ),
    # `PT J`
    "wos": Dialect(
        start=at_line_start(f"PT{_SPACE}[A-Z]{_SPACE}*$"),
        tag=f"([A-Z][A-Z0-9])(?={_SPACE}|$)",
        first="PT",
        last="ER",
        once=(("TI", "PY"),),
        values=_wos_values,
        outside=("FN", "VR", "EF"),
        is_used=names_in(WOS_FIELDS, "AF AU CA").__contains__,
    ),
    # `%0 Journal Article`
    "endnote": Dialect(
        start=at_line_start("%0 [A-Z]"),
        tag=r"%(\S)(?= )",
        first="0",
        last=None,
        once=(("T", "D"),),
        values=_endnote_values,
        is_used=names_in(_ENDNOTE_FIELDS).__contains__,
    ),
    # `RT Journal Article`
    "refworks": Dialect(
        start=at_line_start(rf"RT{_SPACE}\S.{{0,60}}\n+(?:SR|ID|A1|T1|JF|YR|AD){_SPACE}"),
        tag=f"([A-Z][A-Z0-9]|PMC?ID|U1[0-5]|CLC|vo)(?={_SPACE}|$)",
        first="RT",
        last=None,
        once=(("T1", "YR"),),
        values=_refworks_values,
        is_used=names_in(_REFWORKS_FIELDS).__contains__,
    ),
}


class _Record(NamedTuple):
    line: int
    tags: Tags
    is_closed: bool
    """Whether the format's last tag ends it."""
    doubts: tuple[str, ...] = ()


def read(dialect: Dialect, text: Text, strays: list[int]) -> Iterator[Entry]:
    """Yield the entries, and add to `strays` the line of any unknown text between them.

    A record may lack its first tag or its last, but not both; nor its last at the end, where the file was cut.
    """
    has_seen_last_tag = False
    has_seen_usual_end = False
    held = None
    for record in _records(dialect, text, strays):
        if held and _are_one_record(dialect, held, record):
            held = _Record(held.line, record.tags | held.tags, is_closed=True, doubts=(_TWO_TYPES,))
            continue
        if held:
            has_seen_last_tag |= held.is_closed
            has_seen_usual_end |= _has_usual_end(dialect, held.tags)
            yield _entry(dialect, held)
        held = record
    if held is None:
        return
    if has_seen_last_tag and not held.is_closed:
        raise unreadable(held.line, f"the record has no {dialect.last} line, so the file seems to be cut short")
    lacks_last_tag = bool(dialect.last) and not held.is_closed
    lacks_usual_end = has_seen_usual_end and not _has_usual_end(dialect, held.tags)
    yield _entry(dialect, held, may_be_cut=lacks_last_tag or lacks_usual_end)


def _records(dialect: Dialect, text: Text, strays: list[int]) -> Iterator[_Record]:
    """Gather the fields into records. A last tag ends one, and so does a second first tag."""
    first_tag = dialect.first
    tags: Tags = defaultdict(list)
    first_line = 0
    for line, tag, value in _fields(dialect, text):
        first_tag = first_tag or tag
        is_last_tag = tag == dialect.last
        repeats_type = bool(dialect.last) and len(tags) == 1
        if tags and (is_last_tag or (tag == first_tag and tag in tags and not repeats_type)):
            yield _Record(first_line, tags, is_closed=is_last_tag)
            tags = defaultdict(list)
        if not tags:
            if tag in dialect.outside or (dialect.is_numbered and tag != first_tag):
                continue
            first_line = line
        if is_last_tag:
            _note_stray_text(value, line, strays)
        else:
            stripped = value.strip()
            tags[tag].append(_without_filler(stripped) if "\n\n" in stripped else stripped)
    if tags:
        yield _Record(first_line, tags, is_closed=False)


def _are_one_record(dialect: Dialect, before: _Record, after: _Record) -> bool:
    """Return whether only a second type parts the two: they end together, and have one title and no other tag twice."""
    if before.is_closed or not after.is_closed:
        return False
    if before.tags.keys() & after.tags.keys() != {dialect.first}:
        return False
    return not all(dialect.values(record.tags.copy())["title"] for record in (before, after))


def _refuse_indented_record(dialect: Dialect, piece: Piece) -> None:
    """Refuse a record that is indented, since it would be read as part of the value before it."""
    record_start = dialect.start.pattern.removeprefix("^")
    if indented := re.search(f"\n{_SPACE}+{record_start}", piece.text):
        raise unreadable(piece.line_at(indented.start() + 1), "the record is indented", "Remove the spaces")


def _has_usual_end(dialect: Dialect, tags: Tags) -> bool:
    return any(map(tags.get, dialect.usual_last))


def _note_stray_text(after_record: str, first_line: int, strays: list[int]) -> None:
    """Add to `strays` the first line that is neither blank nor a vendor's filler."""
    for number, line in enumerate(after_record.split("\n"), first_line):
        stripped = line.strip()
        if stripped and not FILLER.fullmatch(stripped):
            strays.append(number)
            return


def _fields(dialect: Dialect, text: Text) -> Iterator[tuple[int, str, str]]:
    """Yield the line, tag and value of each field."""
    for piece in pieces(text, dialect.start):
        if not dialect.last:
            _refuse_indented_record(dialect, piece)
        yield from _fields_of_piece(dialect, piece)


def _fields_of_piece(dialect: Dialect, piece: Piece) -> Iterator[tuple[int, str, str]]:
    line, text = piece
    # A wrapped line like `BP - high` is a tag only in a file that sets all its tags with one space.
    has_one_space = re.search("^ *TY -", text, re.MULTILINE)
    gap = " " if has_one_space else "(?!)"  # The latter never matches.
    tags = at_line_start(dialect.tag.replace("GAP", gap)).finditer(text)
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


def _entry(dialect: Dialect, record: _Record, *, may_be_cut: bool = False) -> Entry:
    tags = record.tags
    for one, other in dialect.once:
        if len(tags.get(one, ())) > 1 and len(tags.get(other, ())) > 1:
            opening = dialect.first or "opening"
            raise unreadable(record.line, f"two records run together here, with no {opening} line between them")
    columns = {tag: dialect.is_used(tag) for tag in tags}
    if dialect.is_numbered:
        del columns[dialect.first]
    return Entry(record.line, dialect.values(tags), may_be_cut, columns, record.doubts)
