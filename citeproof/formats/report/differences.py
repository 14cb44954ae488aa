"""Mark the words in which a failed quote differs from its closest passage."""

from difflib import SequenceMatcher

from citeproof.rules.quotes.skeleton import DASH, RISE, Skeleton

Words = list[tuple[bool, str]]
"""Runs of words, each with whether it differs."""
_MOST_WORDS_COMPARED = 400


def mark_differences(quote: str, passage: str) -> tuple[Words, Words]:
    """Return both texts as runs of words. What the passage has before and after the quote is no difference."""
    quote_words = quote.split()
    passage_words = passage.split()
    matcher = SequenceMatcher(None, _keys(quote_words), _keys(passage_words), autojunk=False)
    changes = matcher.get_opcodes()
    quoted = Words()
    printed = Words()
    for number, (change, start, end, passage_start, passage_end) in enumerate(changes):
        differs = change != "equal"
        is_margin = change == "insert" and number in (0, len(changes) - 1)
        _add_run(quoted, differs, quote_words[start:end])
        _add_run(printed, differs and not is_margin, passage_words[passage_start:passage_end])
    _add_run(quoted, False, quote_words[_MOST_WORDS_COMPARED:])
    _add_run(printed, False, passage_words[_MOST_WORDS_COMPARED:])
    return quoted, printed


def _add_run(runs: Words, differs: bool, words: list[str]) -> None:
    if words:
        runs.append((differs, " ".join(words)))


def _keys(words: list[str]) -> list[tuple[str, tuple[bool, ...]]]:
    """Return each word without its typography, but with where it has a dash or is raised."""
    keys = []
    for word in words[:_MOST_WORDS_COMPARED]:
        skeleton = Skeleton(word.rstrip("."))
        marked_gaps = tuple(gap >= DASH or bool(gap & RISE) for gap in skeleton.gaps)
        keys.append((skeleton.chars, marked_gaps))
    return keys
