"""The three FTS5 tables, and what a paper puts in each. All are contentless, with a row for each paper.

`words`    every word of the text in its place: what matches, and what stands close together
`impacts`  each stem once, as `stem_level`, with how much the paper says of it: what ranks. Also pairs of small words
`fields`   the few words of metadata and headings
"""

import sqlite3
from collections import Counter
from itertools import pairwise, starmap

from zotero_fulltext.index import stems, tokens
from zotero_fulltext.index.stop_words import STOP_WORDS
from zotero_fulltext.text.outline import Outline, parts_of
from zotero_fulltext.zotero.items import Item

VERSION = f"2/{tokens.VERSION}/{stems.VERSION}"
"""A contentless row can be deleted only with the very tokens that made it, so another version means re-indexing.

Raise it with any change to what is written here, also by way of the stems, the small words or the outline.
"""
TABLES = {"words": "body, refs", "impacts": "stems", "fields": "title, creators, citation_key, headings"}
SCHEMA = "".join(
    f"""create virtual table {table} using fts5(
        {columns}, content='', columnsize=0, detail={"none" if table == "impacts" else "full"},
        tokenize="ascii tokenchars '_'"
    );"""
    for table, columns in TABLES.items()
)
LEVELS = range(7)
"""0 stands for the reference list alone, and each further one for twice as many mentions as the one before."""

_USUAL_WORDS = 7000
_OVERLAP = 20
"""The references take this many words from either side, so that a phrase across their border is still found."""
_BARRIER = "_"
"""No query has this token, so no phrase runs over it."""


def write_words(db: sqlite3.Connection, row_id: int, item: Item, markdown: str, *, deleting: bool = False) -> None:
    outline = Outline(markdown)
    body, references, overlapping = _divided(markdown, outline)
    headings = {word for _, path in outline.sections for word in _words(" ".join(path[-1:]))}
    parts = {part for _, path in outline.sections for part in parts_of(path)} | (
        {"references"} if references else set()
    )
    rows = {
        "words": [_spelled(body), _spelled(overlapping)],
        "impacts": [f"{_impacts(body, references)} {_small_pairs([*body, _BARRIER, *overlapping])}"],
        "fields": [
            *(_spelled(_words(value)) for value in (item.title, item.creators, item.citation_key)),
            " ".join([_spelled(sorted(headings)), *map(part_token, sorted(parts))]),
        ],
    }
    for table, values in rows.items():
        db.execute(
            f"insert into {table} ({table}, rowid, {TABLES[table]}) values (?, ?{', ?' * len(values)})",
            ("delete" if deleting else None, row_id, *values),
        )


def impact_token(stem: str, level: int) -> str:
    return f"{stem}_{level}"


def pair_token(first: str, second: str) -> str:
    return f"_{first}_{second}"


def part_token(part: str) -> str:
    return f"_{part}"


def _words(text: str) -> list[str]:
    return tokens.stream(text).split()


def _spelled(words: list[str]) -> str:
    return " ".join(map(stems.stored, words))


def _divided(markdown: str, outline: Outline) -> tuple[list[str], list[str], list[str]]:
    """The words of the body, those of the references, and the latter with their overlap."""
    borders = [0, *(border for span in outline.references for border in span), len(markdown)]
    pieces = [_words(markdown[start:end]) for start, end in pairwise(borders)]
    body, references, overlapping = list(pieces[0]), [], []
    for i in range(1, len(pieces), 2):
        body += [_BARRIER, *pieces[i + 1]]
        references += pieces[i]
        overlapping += [*pieces[i - 1][-_OVERLAP:], *pieces[i], *pieces[i + 1][:_OVERLAP], _BARRIER]
    return body, references, overlapping


def _small_pairs(words: list[str]) -> str:
    """To find `of the` by positions, FTS5 would go through a tenth of all the words of the library."""
    pairs = {(first, second) for first, second in pairwise(words) if first in STOP_WORDS and second in STOP_WORDS}
    return " ".join(starmap(pair_token, sorted(pairs)))


def _impacts(body: list[str], references: list[str]) -> str:
    """A mention counts for less in a long text, as in BM25."""
    counts = Counter(map(stems.stem, body))
    weight = 1 / (0.25 + 0.75 * max(len(body) / _USUAL_WORDS, 0.5))
    levels = {n: min(max(round(n * weight).bit_length(), 1), LEVELS[-1]) for n in set(counts.values())}
    endings = {n: impact_token("", level) for n, level in levels.items()}
    cited = sorted(set(map(stems.stem, references)).difference(counts))
    return " ".join([stem + endings[n] for stem, n in counts.items()] + [impact_token(stem, 0) for stem in cited])
