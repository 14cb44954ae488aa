"""The formats with a tag before each value: RIS, PubMed's, Web of Science's plain text and EndNote's."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from citeproof.importers.fields import FILLER, Entry, taken, unreadable

Tags = defaultdict[str, list[str]]
Values = dict[str, list[str]]

_GLUED_FIELD = re.compile(r"\s{2,}[A-Z][A-Z0-9]  - .*", re.DOTALL)
_NLM_CODE = re.compile(r"(?:\w{2,4}, )?\d{7,}\w?(?:, \w+)?")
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
    return [line for value in values for line in value.split("\n") if line.strip()]


def is_from_medline(names: list[str]) -> bool:
    """Only there is an accession number a PMID. Embase names MEDLINE too, after itself."""
    return any(map(_FROM_MEDLINE.match, names)) and "embase" not in " ".join(names).lower()


def _ris(tags: Tags) -> Values:
    """Vendors keep the PMID in custom fields, which mean something else to other vendors."""
    values, database = taken(tags, _RIS_FIELDS), tags["DB"] + tags["DP"]
    custom = tags["C5"] if "embase" in str(database).lower() else tags["C2"] if "Scopus" in database else []
    named = [
        value
        for tag in ("C3", "AN", "N1", "U1")
        for value in _lines(tags[tag])
        if value.lower().startswith(("pubmed", "pmid", "nlm", "medline:"))
    ]
    abstract = [part for part in tags["AB"] or tags["N2"] if not part.startswith("Copyright of ")]
    return values | {
        "authors": _lines(tags["AU"] or tags["A1"]),
        "abstract": [" ".join(abstract)],
        "keywords": _lines(tags["KW"]),
        "issue": [issue for issue in values["issue"] if not _NLM_CODE.fullmatch(issue)],
        "pmid": tags["PM"]
        + named
        + custom
        + (tags["AN"] or tags["ID"] if is_from_medline(database) and _has_own_ids(tags) else []),
        "url": [_GLUED_FIELD.sub("", url) for url in values["url"]],
        "note": tags["N1"] + tags["ID"],
    }


def _has_own_ids(tags: Tags) -> bool:
    """A reference manager puts its own running number in ID. Ovid's own files have T1."""
    return bool(tags["AN"] or (tags["T1"] and tags["A1"]))


def _pubmed(tags: Tags) -> Values:
    dois = [value.replace("\n", "").replace("      ", "") for value in tags["LID"] + tags["AID"] if "[doi]" in value]
    return taken(tags, _PUBMED_FIELDS) | {"authors": (tags["FAU"] or tags["AU"]) + tags["CN"], "doi": dois}


def _wos(tags: Tags) -> Values:
    return taken(tags, WOS_FIELDS) | {"authors": _lines(tags["AF"] or tags["AU"] or tags["CA"])}


@dataclass(frozen=True)
class Dialect:
    start: re.Pattern[str]
    tag: str
    """A pattern for a line's start, with the tag as its group."""
    first: str
    last: str | None
    once: tuple[tuple[str, str], ...]
    """Pairs of tags. A record that repeats both of a pair is two records that have lost their border."""
    values: Callable[[Tags], Values]
    outside: tuple[str, ...] = ()
    usual_last: tuple[str, ...] = ()
    """Where no tag must end a record: a whole one mostly has one of these."""


def _at_line_start(pattern: str) -> re.Pattern[str]:
    return re.compile(f"^{pattern}", re.MULTILINE)


_GAP, _DASH = "[ \t\xa0]", "[-–]"
DIALECTS = {
    "ris": Dialect(
        _at_line_start(f"{_GAP}*(?:\\d+\\.{_GAP}*)?TY{_GAP}+{_DASH}"),
        f"{_GAP}*(?:\\d+\\.{_GAP}*(?=TY))?([A-Z][A-Z0-9])(?:{_GAP}{{2,}}|\t|(?<=ER) |GAP){_DASH}",
        *("TY", "ER", (("TI", "PY"), ("T1", "Y1"), ("T1", "PY"), ("TI", "Y1")), _ris, ("EF",)),
    ),
    "nbib": Dialect(
        _at_line_start(f"PMID{_GAP}?-{_GAP}*\\d"),
        f"(?=[A-Z \xa0]{{4}}-|PMID)([A-Z]{{2,4}}){_GAP}*-",
        *("PMID", None, (("TI", "DP"),), _pubmed, (), ("SO", "BTI")),
    ),
    "wos": Dialect(
        _at_line_start(f"PT{_GAP}[A-Z]{_GAP}*$"),
        f"([A-Z][A-Z0-9])(?={_GAP}|$)",
        *("PT", "ER", (("TI", "PY"),), _wos, ("FN", "VR", "EF")),
    ),
    "endnote": Dialect(
        _at_line_start("%0 [A-Z]"), r"%(\S)(?= )", "0", None, (("T", "D"),), lambda tags: taken(tags, _ENDNOTE_FIELDS)
    ),
}


def read(dialect: Dialect, text: str, strays: list[int]) -> Iterator[Entry]:
    """A record may lack its first tag or its last, but not both; nor its last at the end, where the file was cut."""
    tags: Tags = defaultdict(list)
    first_line, has_ends, has_usual_ends = 0, False, False
    if not dialect.last and (indented := re.search(f"\n{_GAP}+{dialect.start.pattern[1:]}", text)):
        raise unreadable(text.count("\n", 0, indented.end()) + 1, "the record is indented", "Remove the spaces")
    for line, tag, value in _fields(dialect, text):
        if tags and (tag == dialect.last or (tag == dialect.first and tag in tags)):
            has_usual_ends = has_usual_ends or any(map(tags.get, dialect.usual_last))
            yield _entry(dialect, first_line, tags)
            tags, has_ends = defaultdict(list), has_ends or tag == dialect.last
        if tag in dialect.outside and not tags:
            continue
        if tag == dialect.last:
            own = enumerate(map(str.strip, value.split("\n")), line)
            strays += [number for number, stray in own if stray and not FILLER.fullmatch(stray)][:1]
        else:
            first_line = first_line if tags else line
            tags[tag].append(_without_filler(value) if "\n" in value.rstrip() else value.strip())
    if tags and has_ends:
        raise unreadable(first_line, f"the record has no {dialect.last} line, so the file seems to be cut short")
    if tags:
        lacks_end = bool(dialect.last) or (has_usual_ends and not any(map(tags.get, dialect.usual_last)))
        yield _entry(dialect, first_line, tags)._replace(may_be_cut=lacks_end)


def _fields(dialect: Dialect, text: str) -> Iterator[tuple[int, str, str]]:
    """Each one's line, tag and value. A wrapped line like `BP - high` is a tag only in a file that sets all so."""
    pattern = _at_line_start(dialect.tag.replace("GAP", " " if re.search("^ *TY -", text, re.MULTILINE) else "(?!)"))
    fields, line, position = pattern.finditer(text), 1, 0
    field = next(fields, None)
    while field:
        following = next(fields, None)
        line, position = line + text.count("\n", position, field.start()), field.start()
        yield line, field[1], text[field.end() : following.start() if following else None]
        field = following


def _without_filler(value: str) -> str:
    """Where records have no last tag, what stands between them follows an empty line."""
    own, *others = value.strip().split("\n\n")
    kept = (part for part in others if not all(FILLER.fullmatch(line.strip()) for line in part.strip().split("\n")))
    return "\n".join([own, *kept])


def _entry(dialect: Dialect, line: int, tags: Tags) -> Entry:
    if any(len(tags.get(one, ())) > 1 and len(tags.get(other, ())) > 1 for one, other in dialect.once):
        raise unreadable(line, f"two records run together here, with no {dialect.first} line between them")
    return Entry(line, dialect.values(tags))
