"""Decide whether a quote joins pieces of different sentences or table rows so that they read as one."""

import re
from itertools import pairwise

from citeproof.rules.quotes.cuts import AUXILIARY, CONJUNCTION, PREPOSITION, WORD, Cut, without_brackets
from citeproof.rules.quotes.rows import Row, row_at, rows_between

_Span = tuple[int, int]

_SHORTEST_CLAUSE = 3
"""In words."""

_ENDS_OPEN = re.compile(rf"\b(?:{AUXILIARY}|{PREPOSITION}|the|an?|and|or|that)[ ,:]*$")
_INTRODUCTORY_PHRASE = re.compile(rf" ?(?:{PREPOSITION}|compared)\b[^,]*,?$", re.IGNORECASE)
_VERB_OF_CHANGE = "fell|rose|led|lost|took|gave|(?:reduce|increase|improve|lower|cause|prevent)s"
_VERB = rf"(?:{AUXILIARY}|[a-z]{{2,}}ed|{_VERB_OF_CHANGE})\b"
_HAS_VERB = re.compile(rf"\b{_VERB}")
_OPENS_WITH_VERB = re.compile(rf"(?:(?:also|[a-z]+ly) )?{_VERB}")
_ONLY_CONNECTIVE = re.compile(
    r"""
    [\W\d]*
    (?: (?: however|moreover|furthermore|overall|thus|therefore|also|\w+ly|in\ (?:addition|contrast|total|summary|all)
          | (?:we|(?:our|the|these)\ \w+)\ \w+\ that | \w+\ ?: )
        \W* )?
    (?:(?:the|a\ total\ of|an?)\ )?
    """,
    re.VERBOSE | re.IGNORECASE,
)
_ENDS_AT_CLAUSE = re.compile(rf"(?:[,;:，；：]|\b(?:that|and|{CONJUNCTION})) ?(?:(?:the|an?) )?$")
_CONTINUES_CLAUSE = re.compile(rf"(?:{PREPOSITION}|{CONJUNCTION}|and|or|which|who)\b")
_NEW_CLAUSE = re.compile(rf"[;；]|, and\b|\b(?:{CONJUNCTION})\b")
_OTHER_SUBJECT = re.compile(rf" ?(?!(?:it|they|this|also|not|then|still|\w+ly)\b|{_VERB})\w")
_CONTENT_WORD = re.compile(rf"(?!(?:{AUXILIARY})$)[A-Za-z]+")
_CAPTION = re.compile(r"^[#* ]*(?:Table|Tab\.|Tabla|Tabela|Tabelle|Tableau|表) ?[A-Z]?[\dIVX]", re.I | re.MULTILINE)
_CONTINUED = re.compile(r"\bcont(?:inued|\.)", re.IGNORECASE)
_UNPUNCTUATED_BLOCK_END = re.compile(r"[^\W_][ %)]*\n[\s#•●▪■+-]*(?=[A-Z])")


def is_spliced(text: str, spans: list[_Span], cuts: list[Cut]) -> bool:
    """Return whether the parts of a quote, with these cuts between them, make a statement that the text does not."""
    if _opens_with_bare_values(text, spans[0][0], spans[-1][1]) or _runs_into_next_block(text, spans[0]):
        return True
    for (left, right), cut in zip(pairwise(spans), cuts, strict=True):
        if _joins_strangers(text, left, right, cut):
            return True
    is_prose = row_at(text, spans[0][0]) is None
    return is_prose and any(_is_picked_word(before, after) for before, after in pairwise(cuts))


def _opens_with_bare_values(text: str, start: int, end: int) -> bool:
    """Return whether the quote begins after a row's label and goes on to a later label, which may pass for it."""
    first = row_at(text, start)
    last = row_at(text, end - 1)
    if first is None or last is None or first == last or not _lacks_label(first, start) or _is_header(text, first):
        return False
    return any(row.labels for row in [*rows_between(text, first, last), last])


def _runs_into_next_block(text: str, span: _Span) -> bool:
    """Return whether a part begins with the end of a heading or an item, and goes on as if the next were its own."""
    if text.find("\n", *span) < 0 or row_at(text, span[0]):
        return False
    cut = Cut.before(text, span)
    kept = cut.right_sentence
    block_end = _UNPUNCTUATED_BLOCK_END.search(cut.right)
    if block_end is None or block_end.start() >= len(kept) or _ENDS_OPEN.search(kept.rstrip()):
        return False
    return any(map(str.isalpha, cut.skipped_opening))


def _lacks_label(row: Row, start: int) -> bool:
    """Return whether a quote that begins at this offset leaves out all of the row's labels."""
    return all(label.end <= start for label in row.labels) and bool(row.labels)


def _is_header(text: str, row: Row) -> bool:
    """Return whether the row stands over the table's rule, or has only headings and stands under it."""
    below = row_at(text, row.end + 1)
    if below and below.is_rule:
        return True
    above = row_at(text, row.start - 1) if row.start else None
    has_headings = not row.values and any(cell.text for cell in row.cells[1:])
    return has_headings and (above is None or above.is_rule) and bool(below and below.values)


def _joins_strangers(text: str, left: _Span, right: _Span, cut: Cut) -> bool:
    """Return whether an ellipsis gives the start of one sentence or row the end of another."""
    left_row = row_at(text, left[1] - 1)
    right_row = row_at(text, right[0])
    if left_row and right_row:
        return left_row != right_row and _joins_rows(text, left_row, right_row, right)
    if right_row:
        return _joins_text_to_row(cut, right_row, right[0])
    if left_row:
        is_only_label = not any(left[0] <= cell.start < left[1] for cell in left_row.cells[1:])
        return is_only_label and not _ONLY_CONNECTIVE.fullmatch(cut.skipped_opening)
    if cut.crosses_sentences:
        return not _resumes_sentence(cut) and _joins_sentences(cut)
    return _joins_clauses(cut)


def _joins_rows(text: str, upper: Row, lower: Row, right: _Span) -> bool:
    """Return whether the quote gives the lower row the header, group or label of another."""
    if _is_header(text, lower):
        return False
    if _names_other_table(text[upper.end : lower.start]):
        return True
    if _is_header(text, upper):
        return False
    between = rows_between(text, upper, lower)
    if not lower.labels:
        return any(row.labels for row in between)
    if upper.is_group_label:
        return _leaves_group(between, lower) or _lacks_label(lower, right[0])
    return all(WORD.search(text, label.start, right[0]) for label in lower.labels)


def _names_other_table(skipped: str) -> bool:
    return bool(_CAPTION.search(skipped)) and not _CONTINUED.search(skipped)


def _leaves_group(between: list[Row], lower: Row) -> bool:
    """Return whether another group begins among the rows between a group's label and the lower row."""
    if not between or lower.is_group_label:
        return False
    has_subgroups = between[0].is_group_label
    return not has_subgroups and any(row.is_group_label for row in between)


def _joins_text_to_row(cut: Cut, row: Row, start: int) -> bool:
    """Return whether the row follows another table's caption, or is made to finish a sentence."""
    if _CAPTION.match(cut.left):
        return _names_other_table(cut.skipped)
    is_headless = _lacks_label(row, start) and bool(row.values)
    return is_headless or bool(_ENDS_OPEN.search(cut.left) and WORD.search(cut.skipped_ending))


def _resumes_sentence(cut: Cut) -> bool:
    """Return whether the ellipsis passes over a figure or a page's end that stands in the middle of a sentence."""
    is_broken_off = re.search(r"[\w,] ?\n$", cut.left + cut.skipped_ending)
    is_new_block = cut.skipped.removesuffix(cut.skipped_opening).endswith("\n")
    return bool(is_broken_off) and is_new_block and (cut.skipped_opening + cut.right).lstrip()[:1].islower()


def _joins_sentences(cut: Cut) -> bool:
    """Return whether the text on one side of the cut needs the other, from another sentence, to make sense."""
    is_left_whole = not WORD.search(without_brackets(cut.skipped_ending))
    if not is_left_whole and _is_unfinished(cut.left_sentence):
        return True
    opening = without_brackets(cut.skipped_opening)
    if not WORD.search(opening) or not WORD.search(cut.right_sentence):
        return False
    if _OPENS_WITH_VERB.match(cut.right):
        return True
    if _ONLY_CONNECTIVE.fullmatch(opening):
        return False
    return not _is_own_clause(cut, opening)


def _is_own_clause(cut: Cut, opening: str) -> bool:
    """Return whether the text after the cut reads as a statement of its own, without the opening of its sentence."""
    if not _HAS_VERB.search(cut.right_sentence) or _CONTINUES_CLAUSE.match(cut.right):
        return False
    is_same_paragraph = "\n" not in cut.skipped
    opens_clause = bool(_ENDS_AT_CLAUSE.search(opening))
    shows_full_stop = not cut.skipped_ending
    if shows_full_stop:
        return is_same_paragraph or opens_clause
    return is_same_paragraph and opens_clause and not _HAS_VERB.search(opening)


def _is_unfinished(words: str) -> bool:
    """Return whether the start of a sentence still waits for its verb or its object."""
    if _ENDS_OPEN.search(words):
        return True
    if _HAS_VERB.search(words):
        return False
    is_short = words.isascii() and len(WORD.findall(words)) <= _SHORTEST_CLAUSE
    return is_short or bool(_INTRODUCTORY_PHRASE.match(words))


def _joins_clauses(cut: Cut) -> bool:
    """Return whether the verb after the cut has its own subject in the text that is left out.

    An example is `The drug [had no effect, whereas surgery] reduced mortality`.
    """
    *earlier, last = _NEW_CLAUSE.split(without_brackets(cut.skipped))
    if not earlier or not _OPENS_WITH_VERB.match(cut.right):
        return False
    first_clause = cut.left_sentence + earlier[0]
    is_aside = last.rstrip().endswith(",")
    return bool(_HAS_VERB.search(first_clause) and _OTHER_SUBJECT.match(last)) and not is_aside


def _is_picked_word(before: Cut, after: Cut) -> bool:
    """Return whether one word stands alone between two cuts, at least one of which leaves out another clause."""
    words = WORD.findall(before.right)
    if len(words) != 1 or not _CONTENT_WORD.fullmatch(words[0]):
        return False
    return any(_HAS_VERB.search(without_brackets(cut.skipped)) for cut in (before, after))
