"""The three FTS5 tables, and what a paper puts in each. All are contentless, with a row for each paper.

`words`    every word of the text in its place: what matches, and what stands close together
`impacts`  each stem once, as `stem_level`, with how much the paper says of it: what ranks. Also pairs of stop words
`fields`   the few words of metadata and headings
"""

import sqlite3
import unicodedata
from collections import Counter
from itertools import chain, pairwise, starmap

from zotero_fulltext.index import stems, tokens
from zotero_fulltext.index.stop_words import STOP_WORDS
from zotero_fulltext.text.outline import Outline, parts_of
from zotero_fulltext.zotero.items import Item

VERSION = f"5/{tokens.VERSION}/{stems.VERSION}"
"""A contentless row can be deleted only with the very tokens that made it, so another version means re-indexing.

Raise it with any change to what is written here or in `parts`, also by way of the stems, the stop words or the outline.
"""
SEARCHABLE_VERSIONS = (VERSION, f"2/4/unicode-{unicodedata.unidata_version}/{stems.VERSION}")
"""The second is that of 0.1.0. Until it is indexed again, it only misses decimals in full-width digits."""
TABLES = {"words": "body, refs", "impacts": "stems", "fields": "title, creators, citation_key, headings"}
"""The columns of each table."""
SCHEMA = "".join(
    f"""create virtual table {table} using fts5(
        {columns}, content='', columnsize=0, detail={"none" if table == "impacts" else "full"},
        tokenize="ascii tokenchars '_'"
    );"""
    for table, columns in TABLES.items()
)
LEVELS = range(7)
"""0 stands for the reference list alone, and each further one for twice as many mentions as the one before."""

_TYPICAL_PAPER_WORDS = 7000
_LENGTH_EFFECT = 0.75
"""How much a text's length lowers the weight of a mention. It is BM25's `b`."""
_MIN_RELATIVE_LENGTH = 0.5
"""A shorter text counts as half the length of a typical paper."""
_OVERLAP_WORDS = 20
"""The references take this many words from either side, so that a phrase across their border is still found."""
_BARRIER = "_"
"""No query has this token, so no phrase runs over it."""


def write_words(db: sqlite3.Connection, row_id: int, item: Item, markdown: str, *, deleting: bool = False) -> None:
    """Insert a paper's row into each of the three tables, or with `deleting` delete the rows that it once made."""
    outline = Outline(markdown)
    body, references, references_with_overlap = _split_off_references(markdown, outline)
    stop_word_pairs = _stop_word_pairs([*body, _BARRIER, *references_with_overlap])
    rows = {
        "words": [_stored_text(body), _stored_text(references_with_overlap)],
        "impacts": [f"{_impacts(body, references)} {stop_word_pairs}"],
        "fields": [
            _stored_text(_words(item.title)),
            _stored_text(_words(item.creators)),
            _stored_text(_words(item.citation_key)),
            _heading_tokens(outline, has_references=bool(references)),
        ],
    }
    # FTS5 takes a command in the column that has the table's own name.
    command = "delete" if deleting else None
    for table, values in rows.items():
        placeholders = ", ".join("?" for _ in values)
        db.execute(
            f"insert into {table} ({table}, rowid, {TABLES[table]}) values (?, ?, {placeholders})",
            (command, row_id, *values),
        )


def impact_token(stem: str, level: int) -> str:
    """Return the token in `impacts` of a paper that mentions the stem at this level."""
    return f"{stem}_{level}"


def pair_token(first: str, second: str) -> str:
    """Return the token in `impacts` of a paper in which these two stop words follow each other."""
    return f"_{first}_{second}"


def part_token(part: str) -> str:
    """Return the token in `fields` of a paper that has this part, such as `methods`."""
    return f"_{part}"


def _words(text: str) -> list[str]:
    return tokens.stream(text).split()


def _stored_text(words: list[str]) -> str:
    return " ".join(map(stems.stored, words))


def _heading_tokens(outline: Outline, *, has_references: bool) -> str:
    """Return each word of the paper's headings once, and a token for each of the usual parts that it has."""
    words: set[str] = set()
    parts: set[str] = set()
    for section in outline.sections:
        if section.path:
            words.update(_words(section.path[-1]))
        parts.update(parts_of(section.path))
    if has_references:
        parts.add("references")
    part_tokens = map(part_token, sorted(parts))
    return " ".join([_stored_text(sorted(words)), *part_tokens])


def _split_off_references(markdown: str, outline: Outline) -> tuple[list[str], list[str], list[str]]:
    """Return the words of the body, those of the references, and the latter with their overlap."""
    borders = [0, *chain.from_iterable(outline.references), len(markdown)]
    # The pieces alternate between body and references, and the first and the last are body.
    pieces = [_words(markdown[start:end]) for start, end in pairwise(borders)]
    body = list(pieces[0])
    references = []
    references_with_overlap = []
    for i in range(1, len(pieces), 2):
        before, reference_list, after = pieces[i - 1 : i + 2]
        body += [_BARRIER, *after]
        references += reference_list
        references_with_overlap += [*before[-_OVERLAP_WORDS:], *reference_list, *after[:_OVERLAP_WORDS], _BARRIER]
    return body, references, references_with_overlap


def _stop_word_pairs(words: list[str]) -> str:
    """Return a token for each pair of stop words that follow each other.

    To find `of the` by positions, FTS5 would go through a tenth of all the words of the library.
    """
    pairs = {(first, second) for first, second in pairwise(words) if first in STOP_WORDS and second in STOP_WORDS}
    return " ".join(starmap(pair_token, sorted(pairs)))


def _impacts(body: list[str], references: list[str]) -> str:
    """Return a token for each stem, with its level. A mention counts for less in a long text, as in BM25."""
    mentions = Counter(map(stems.stem, body))
    relative_length = max(len(body) / _TYPICAL_PAPER_WORDS, _MIN_RELATIVE_LENGTH)
    weight = 1 / (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * relative_length)
    # Thousands of stems share a few dozen counts, so the ending of a token is made once for each count.
    endings = {count: impact_token("", _level(count * weight)) for count in set(mentions.values())}
    impacts = [stem + endings[count] for stem, count in mentions.items()]
    only_in_references = set(map(stems.stem, references)).difference(mentions)
    impacts += [impact_token(stem, 0) for stem in sorted(only_in_references)]
    return " ".join(impacts)


def _level(weighted_mentions: float) -> int:
    """Return the level of a stem in the body: 1 for one mention, 2 for two or three, 3 for four to seven, and so on."""
    level = round(weighted_mentions).bit_length()
    return min(max(level, 1), LEVELS[-1])
