"""For a quote that failed: the passage most like it, and where the two first differ."""

from collections import Counter
from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein

from citeproof.rules.quotes.match import MAX_SKIPPED, Quote, Source, first_misfit
from citeproof.rules.quotes.skeleton import Skeleton

_SEED, _SEEDS, _HITS_PER_SEED = 6, 60, 200
_COMPARED = 1500
_SHOWN = 1000


@dataclass(frozen=True)
class Miss:
    passage: str
    span: tuple[int, int]
    difference: str
    similarity: float


def closest(source: Source, quote: Quote) -> Miss | None:
    """None when nothing in the source resembles the quote."""
    if not quote.parts:
        return None
    views = ((source.bare, quote.bare_parts), (source.whole, quote.parts))
    first = None
    for i in range(min(len(quote.parts), 20)):
        misses = [miss for skeleton, parts in views if (miss := _compare(skeleton, parts[i]))]
        if not misses:
            return None
        if all(miss.difference for miss in misses):
            return max(misses, key=lambda miss: miss.similarity)
        first = first or misses[0]
    order = f"The parts of the quote are not all found in this order and within {MAX_SKIPPED} characters of each other."
    return first and Miss(first.passage, first.span, order, first.similarity)


def _compare(source: Skeleton, part: Skeleton) -> Miss | None:
    wanted = part.chars[:_COMPARED]
    start = _likeliest_start(source.chars, part.chars)
    if start is None:
        return None
    if source.chars.startswith(part.chars, start):
        end, similarity = start + len(part.chars), 1.0
        misfit = first_misfit(source, start, part)
        difference = "" if misfit is None else _describe(part, misfit, source, start + misfit)
    else:
        start, end = _fitted(source.chars, wanted, start)
        found = source.chars[start:end]
        similarity = Levenshtein.normalized_similarity(wanted, found)
        pairs = enumerate(zip(part.chars, source.chars[start : start + len(part.chars)], strict=False))
        at = next((i for i, (mine, theirs) in pairs if mine != theirs), min(len(part.chars), len(source.chars) - start))
        difference = _describe(part, at, source, start + at)
    if similarity < 0.5:
        return None
    span = source.span(start, end)
    return Miss(_words_around(source.text, span[0], min(span[1], span[0] + _SHOWN), 25), span, difference, similarity)


def _likeliest_start(chars: str, wanted: str) -> int | None:
    """Short pieces of the quote vote for where it would start."""
    if wanted and (exact := chars.find(wanted)) >= 0:
        return exact
    votes: Counter[int] = Counter()
    seeds = max(min(len(wanted), _COMPARED) - _SEED + 1, 0)
    for offset in range(0, seeds, seeds // _SEEDS + 1):
        hit = -1
        for _ in range(_HITS_PER_SEED):
            if (hit := chars.find(wanted[offset : offset + _SEED], hit + 1)) < 0:
                break
            votes[hit - offset] += 1
    likely = [max(start, 0) for start, _ in votes.most_common(8)]
    head = wanted[:_COMPARED]
    return min(likely, key=lambda start: Levenshtein.distance(head, chars[start : start + len(head)]), default=None)


def _fitted(chars: str, wanted: str, start: int) -> tuple[int, int]:
    """A word that was added or dropped shifts the start or the end."""
    slack = min(len(wanted) // 2, 40)
    end = min(start + len(wanted), len(chars))
    starts = range(max(start - slack, 0), min(start + slack + 1, end))
    start = min(starts, key=lambda s: Levenshtein.distance(wanted, chars[s:end]))
    ends = range(max(end - slack, start + 1), min(end + slack, len(chars)) + 1)
    return start, min(reversed(ends), key=lambda e: Levenshtein.distance(wanted, chars[start:e]))


def _describe(part: Skeleton, at: int, source: Skeleton, source_at: int) -> str:
    def around(skeleton: Skeleton, position: int) -> str:
        position = min(position, len(skeleton.chars) - 1)
        return _words_around(skeleton.text, *skeleton.span(position, position + 1), 14)

    return f'The quote has "{around(part, at)}" where the source has "{around(source, source_at)}".'


def _words_around(text: str, start: int, end: int, margin: int) -> str:
    start, end = max(start - margin, 0), min(end + margin, len(text))
    for _ in range(25):
        start -= start > 0 and not text[start - 1].isspace()
        end += end < len(text) and not text[end].isspace()
    return " ".join(text[start:end].split())
