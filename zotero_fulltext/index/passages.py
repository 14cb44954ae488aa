"""Rank the chunks of one paper for a query, and cut a snippet from each."""

import math
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import accumulate, pairwise

from zotero_fulltext.conversions import IMAGE_LINK
from zotero_fulltext.index.document import Document
from zotero_fulltext.index.query import Query
from zotero_fulltext.index.tokens import source_offsets, stream

SNIPPET_CHARACTERS = 320
_REFERENCE_WEIGHT = 0.4
_MARKUP = re.compile(rf"^#+ |^\|(?:---\|)+$|{IMAGE_LINK.pattern}", re.MULTILINE)
_Match = tuple[int, int, int]
"""Start and end, and the term's number."""


@dataclass(frozen=True)
class Passage:
    chunk_index: int
    relevance: float
    has_all_terms: bool
    matches: list[_Match]
    """Offsets in the chunk's stream. A phrase may run on into the next chunk."""


def rank_passages(document: Document, query: Query) -> list[Passage]:
    """The chunks that hold any term, best first."""
    streams = [stream(document.text[start:end]) + " " for start, end in document.chunks]
    starts = list(accumulate(map(len, streams), initial=0))
    by_chunk: dict[int, list[_Match]] = defaultdict(list)
    for term, spans in enumerate(query.find("".join(streams))):
        for start, end in spans:
            chunk = bisect_right(starts, start) - 1
            by_chunk[chunk].append((start - starts[chunk], end - starts[chunk], term))
    spread = Counter(term for matches in by_chunk.values() for term in {match[2] for match in matches})
    rarity = {term: 1 + math.log(len(streams) / chunks) for term, chunks in spread.items()}
    passages = []
    for chunk, matches in by_chunk.items():
        matches.sort()
        counts = Counter(term for _, _, term in matches)
        together = _in_order(matches)
        relevance = sum(rarity[term] * (1 + 0.5 * n / (n + 3) + (term in together)) for term, n in counts.items())
        if document.outline.in_references(document.chunks[chunk][1] - 1):
            relevance *= _REFERENCE_WEIGHT
        passages.append(Passage(chunk, relevance, len(counts) == len(query.terms), matches))
    return sorted(passages, key=lambda passage: (-passage.relevance, passage.chunk_index))


def snippet(text: str, matches: list[_Match]) -> tuple[str, int]:
    """The stretch of `text` with the most terms, each in brackets, and the offset of its first match."""
    source_offset = source_offsets(text)

    def in_text(found: list[_Match]) -> list[tuple[int, int]]:
        spans = [(source_offset(start), min(source_offset(end - 1) + 1, len(text))) for start, end, _ in found]
        return [(start, end + len("</sub>") * text.startswith("</sub>", end)) for start, end in spans]

    dense = in_text(_densest(matches))
    first, last = (dense[0][0], max(end for _, end in dense)) if dense else (0, 0)
    slack = max(SNIPPET_CHARACTERS - (last - first), 60)
    start, end = _word_edge(text, first - slack // 3, -1), _word_edge(text, last + slack * 2 // 3, 1)
    # Within a paragraph, so that the end of one and the start of the next do not read as a sentence.
    floor, ceiling = text.rfind("\n", 0, first) + 1, (text + "\n").index("\n", last) if dense else len(text)
    parts, done = [], max(start, floor)
    for match_start, match_end in in_text(matches):
        if done <= match_start and match_end <= end and match_start < ceiling:
            parts += [text[done:match_start], f"[{text[match_start:match_end]}]"]
            done = match_end
    body = " ".join(_MARKUP.sub("", "".join(parts) + text[done : min(end, ceiling)]).split())
    return ("… " if start > floor else "") + body + (" …" if end < ceiling else ""), first


def _in_order(matches: list[_Match]) -> set[int]:
    """The terms that the query's next term follows closely."""
    return {a[2] for a, b in pairwise(matches) if b[2] == a[2] + 1 and b[0] - a[1] <= 4}


def _densest(matches: list[_Match]) -> list[_Match]:
    best: list[_Match] = []
    best_rank = (0, 0)
    for i, (start, _, _) in enumerate(matches):
        window = [match for match in matches[i : i + 30] if match[0] - start < SNIPPET_CHARACTERS * 2 // 3]
        if (rank := (len({match[2] for match in window}), len(_in_order(window)))) > best_rank:
            best, best_rank = window, rank
    return best


def _word_edge(text: str, offset: int, step: int) -> int:
    """The nearest space outwards, so that no word or number is cut. Some scripts have none."""
    for place in range(offset, offset + 40 * step, step):
        if place <= 0 or place >= len(text) or text[place].isspace():
            return min(max(place, 0), len(text))
    return offset
