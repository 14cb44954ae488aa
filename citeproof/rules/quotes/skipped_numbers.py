"""Decide whether an ellipsis lets one number pass for another."""

import re

from citeproof.rules.numbers import Reading, read_numbers
from citeproof.rules.quotes.cuts import AUXILIARY, BRACKETS, CONJUNCTION, WORD, Cut, without_brackets
from citeproof.rules.quotes.rows import Row, row_at

_Span = tuple[int, int]

_NOT_RESULTS = ("citation", "label", "level")
_OWN_KINDS = ("p", "time", "year", "dose", "statistic")
"""A number with one of these roles can pass only for another with the same."""
_SAYS_NOTHING = re.compile(
    rf"""
    {AUXILIARY}|be|been|it|this|that|they|the|an?|to|of|by|at|in|as|and|with|about|only|some|found|fell|rose|\w+ed|\w+ly
    |a?[ohr]r|s?md|ci|p|n|mean|median|odds|hazard|risk|ratio
    """,
    re.VERBOSE,
)
_OPENS_CLAUSE = re.compile(rf"[,;.]? ?(?:and|{CONJUNCTION})\b")
_CLAUSE_BORDER = re.compile(rf"[,;]\s|\b(?:and|{CONJUNCTION})\b")
_SETS_AGAINST = re.compile(rf"{_CLAUSE_BORDER.pattern}|\b(?:vs|versus|against|compared|than)\b")
_FRACTION = re.compile(r"\b(?:half|thirds?|quarters?|fifths?) of\b")
_DIGITS = re.compile(r"[-−–]?\d+")
_P_VALUE = re.compile(r"0?[.,]\d+")


def skips_to_number(text: str, left: _Span, right: _Span, cut: Cut) -> bool:
    """Return whether the ellipsis between two spans leaves out a number that another then stands in for."""
    row = row_at(text, right[0])
    if row:
        return row.start <= left[1] and _skips_cells(row, left, right)
    if cut.crosses_sentences:
        return False  # If it misleads, it is a splice.
    if not WORD.search(without_brackets(cut.skipped)):
        return False
    kept_before, skipped, kept_after = _numbers(cut)
    if kept_after and _lands_on_rival(cut, skipped, kept_after[0]):
        return True
    return _takes_rivals_words(cut, kept_before, skipped)


def _skips_cells(row: Row, left: _Span, right: _Span) -> bool:
    """Return whether the quote makes one value of two cells, or shows a later cell alone in the place of the first."""
    skipped = [cell for cell in row.values if left[1] <= cell.start and cell.end <= right[0]]
    kept = [cell for cell in row.values if right[0] < cell.end and cell.start < right[1]]
    if not kept:
        return False
    landing = kept[0]
    lands_in_cell = bool(_DIGITS.search(landing.text, 0, right[0] - landing.start))
    if lands_in_cell:
        return left[1] <= landing.start
    follows_label = left[1] <= row.values[0].start
    is_alone = len(kept) == 1
    may_be_p_value = landing == row.cells[-1] and bool(_P_VALUE.fullmatch(landing.text))
    if not skipped or not follows_label or not is_alone or may_be_p_value:
        return False
    return _shape(skipped[0].text) == _shape(landing.text)


def _shape(cell: str) -> str:
    """Return `0.0 (0%)` for `12.5 (8%)`."""
    return _DIGITS.sub("0", cell)


def _lands_on_rival(cut: Cut, skipped: list[Reading], landing: Reading) -> bool:
    """Return whether the first number after the cut has no words of its own, and one of its kind is left out.

    An example is `deaths were [30% with tea and] 12% without`.
    """
    whole = cut.left + cut.skipped + cut.right
    lead = whole[len(cut.left + cut.skipped) : landing.span[0]]
    known_words = set(WORD.findall((cut.left_sentence + " " + cut.skipped).lower()))
    own_words = [word for word in WORD.findall(lead.lower()) if word not in known_words]
    if not all(_SAYS_NOTHING.fullmatch(word) for word in own_words):
        return False
    if not _is_bracketed(whole, landing):
        skipped = [number for number in skipped if not _is_in_aside(cut, number)]
    if landing.role == "estimate":
        return any(number.role in ("estimate", "unknown") for number in skipped)
    if _kind(landing) == "percent" and _FRACTION.search(cut.skipped):
        return True
    return any(_kind(number) == _kind(landing) for number in skipped)


def _takes_rivals_words(cut: Cut, left: list[Reading], skipped: list[Reading]) -> bool:
    """Return whether the words after the cut are said of a number that is left out, and now follow another.

    An example is `twelve patients [relapsed and forty] died`.
    """
    if not left or _OPENS_CLAUSE.match(cut.right) or not cut.right[:1].isalpha():
        return False
    whole = cut.left + cut.skipped
    for number in skipped:
        is_set_against_left = bool(_SETS_AGAINST.search(whole, len(cut.left), number.span[0]))
        is_in_last_clause = not _CLAUSE_BORDER.search(without_brackets(whole[number.span[1] :]))
        is_rival = any(_kind(kept) == _kind(number) for kept in left) and not _is_in_aside(cut, number)
        if is_rival and is_set_against_left and is_in_last_clause:
            return True
    return False


def _numbers(cut: Cut) -> tuple[list[Reading], list[Reading], list[Reading]]:
    """Return the numbers of the sentence before the cut, those in it, and those of the sentence after it."""
    whole = cut.left + cut.skipped + cut.right_sentence
    skip_start = len(cut.left)
    skip_end = skip_start + len(cut.skipped)
    readings = read_numbers(whole, skip_start - len(cut.left_sentence), len(whole))
    numbers = [number for number in readings if number.role not in _NOT_RESULTS]
    return (
        [number for number in numbers if number.span[1] <= skip_start],
        [number for number in numbers if skip_start < number.span[1] <= skip_end],
        [number for number in numbers if skip_end < number.span[1]],
    )


def _kind(number: Reading) -> str:
    if number.role in _OWN_KINDS:
        return number.role
    return "percent" if number.is_percent or number.role == "percent" else "number"


def _is_bracketed(text: str, number: Reading) -> bool:
    before = BRACKETS.sub("", text[: number.span[0]])
    return "(" in before or "[" in before


def _is_in_aside(cut: Cut, number: Reading) -> bool:
    """Return whether the number stands in brackets that are left out whole."""
    offset = number.span[0] - len(cut.left)
    return any(aside.start() < offset < aside.end() for aside in BRACKETS.finditer(cut.skipped))
