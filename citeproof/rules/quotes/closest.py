"""Find the passage most like a quote that failed, and say where the two first differ."""

from collections import Counter
from dataclasses import dataclass, replace

from rapidfuzz.distance import Levenshtein

from citeproof.rules.quotes.match import MAX_SKIPPED, Quote, Source, first_misfit
from citeproof.rules.quotes.skeleton import Skeleton

_MIN_SIMILARITY = 0.5
"""A passage that is less like the quote than this, on a scale from 0 to 1, is not shown."""

# These limits keep the search quick for any quote and any source.
_MAX_PARTS = 20
_MAX_COMPARED_CHARACTERS = 1500
_SEED_LENGTH = 6
"""A seed is a piece of the quote, of this many characters, that is looked for exactly."""
_MAX_SEEDS = 60
_MAX_HITS_PER_SEED = 200
_MAX_CANDIDATES = 8
_MAX_SHIFT = 40
"""How many characters either end of a passage may move to fit the quote."""

# How much is shown, in characters.
_MAX_SHOWN = 1000
_PASSAGE_MARGIN = 25
_DIFFERENCE_MARGIN = 14
_MAX_WORD_LENGTH = 25

_OUT_OF_ORDER = (
    f"The parts of the quote are not all found in this order and within {MAX_SKIPPED} characters of each other."
)


@dataclass(frozen=True)
class Miss:
    """A passage that resembles a quote, and how the two differ."""

    passage: str
    span: tuple[int, int]
    difference: str
    similarity: float


def closest(source: Source, quote: Quote) -> Miss | None:
    """Return the passage most like the first part of the quote that fails, or None if nothing resembles it."""
    first_found = None
    for index, part in enumerate(quote.parts[:_MAX_PARTS]):
        without_marks = _compare(source.bare, quote.bare_parts[index])
        with_marks = _compare(source.whole, part)
        misses = [miss for miss in (without_marks, with_marks) if miss]
        if not misses:
            return None
        if all(miss.difference for miss in misses):
            return max(misses, key=lambda miss: miss.similarity)
        if first_found is None:
            first_found = misses[0]
    if first_found is None:
        return None
    return replace(first_found, difference=_OUT_OF_ORDER)


def _compare(source: Skeleton, part: Skeleton) -> Miss | None:
    """Return the passage most like one part of a quote. Its `difference` is empty if the part stands there."""
    start = _likeliest_start(source.chars, part.chars)
    if start is None:
        return None
    if source.chars.startswith(part.chars, start):
        end = start + len(part.chars)
        similarity = 1.0
        misfit = first_misfit(source, start, part)
    else:
        wanted = part.chars[:_MAX_COMPARED_CHARACTERS]
        start, end = _fit_ends(source.chars, wanted, start)
        similarity = Levenshtein.normalized_similarity(wanted, source.chars[start:end])
        misfit = _first_difference(part.chars, source.chars[start : start + len(part.chars)])
    if similarity < _MIN_SIMILARITY:
        return None

    difference = ""
    if misfit is not None:
        quoted = _words_at(part, misfit)
        written = _words_at(source, start + misfit)
        difference = f'The quote has "{quoted}" where the source has "{written}".'
    start_offset, end_offset = source.span(start, end)
    shown_end = min(end_offset, start_offset + _MAX_SHOWN)
    passage = _words_around(source.text, start_offset, shown_end, _PASSAGE_MARGIN)
    return Miss(passage, (start_offset, end_offset), difference, similarity)


def _likeliest_start(chars: str, wanted: str) -> int | None:
    """Return where in `chars` the wanted text most likely starts. Short pieces of it vote for the place."""
    if not wanted:
        return None
    exact = chars.find(wanted)
    if exact >= 0:
        return exact

    head = wanted[:_MAX_COMPARED_CHARACTERS]
    possible_seeds = max(len(head) - _SEED_LENGTH + 1, 0)
    step = possible_seeds // _MAX_SEEDS + 1
    votes: Counter[int] = Counter()
    for seed_start in range(0, possible_seeds, step):
        seed = head[seed_start : seed_start + _SEED_LENGTH]
        hit = -1
        for _ in range(_MAX_HITS_PER_SEED):
            hit = chars.find(seed, hit + 1)
            if hit < 0:
                break
            votes[hit - seed_start] += 1

    def distance_from(start: int) -> int:
        return Levenshtein.distance(head, chars[start : start + len(head)])

    candidates = [max(start, 0) for start, _ in votes.most_common(_MAX_CANDIDATES)]
    return min(candidates, key=distance_from, default=None)


def _fit_ends(chars: str, wanted: str, start: int) -> tuple[int, int]:
    """Return the start and end that fit best near `start`. A word that was added or dropped shifts one of them."""
    shift = min(len(wanted) // 2, _MAX_SHIFT)
    end = min(start + len(wanted), len(chars))

    starts = range(max(start - shift, 0), min(start + shift + 1, end))
    best_start = min(starts, key=lambda moved: Levenshtein.distance(wanted, chars[moved:end]))

    ends = range(max(end - shift, best_start + 1), min(end + shift, len(chars)) + 1)
    best_end = min(reversed(ends), key=lambda moved: Levenshtein.distance(wanted, chars[best_start:moved]))
    return best_start, best_end


def _first_difference(quoted: str, written: str) -> int:
    """Return the first position at which the two differ, or at which the shorter one ends."""
    for position, (ours, theirs) in enumerate(zip(quoted, written, strict=False)):
        if ours != theirs:
            return position
    return min(len(quoted), len(written))


def _words_at(skeleton: Skeleton, position: int) -> str:
    """Return the few words of the text around this position."""
    position = min(position, len(skeleton.chars) - 1)
    start, end = skeleton.span(position, position + 1)
    return _words_around(skeleton.text, start, end, _DIFFERENCE_MARGIN)


def _words_around(text: str, start: int, end: int, margin: int) -> str:
    """Return `text[start:end]` on one line, widened by the margin and then to whole words."""
    start = max(start - margin, 0)
    earliest = max(start - _MAX_WORD_LENGTH, 0)
    while start > earliest and not text[start - 1].isspace():
        start -= 1

    end = min(end + margin, len(text))
    latest = min(end + _MAX_WORD_LENGTH, len(text))
    while end < latest and not text[end].isspace():
        end += 1
    return " ".join(text[start:end].split())
