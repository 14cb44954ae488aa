"""Find the numbers in a draft, each with the noun and the verb that say what it counts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from citeproof.rules.quotes.number_words import IN_WORDS, value_of_words

NOUN = (
    r"(?:titles?(?: and | or |/)abstracts?|records?|citations?|references?|results|hits|titles|abstracts|articles?"
    r"|papers?|publications?|reports?|stud(?:y|ies)|trials?|rcts?|duplicates?|full.texts?)"
)
"""A pattern for the things that a PRISMA diagram counts."""

# In characters on each side of a number: how much is read, and how much is shown.
_CONTEXT = 160
_SNIPPET_MARGIN = 30

_DIGITS = r"[1-9]\d{0,2}(?:[, \xa0\u2009\u202f]\d{3}){1,2}|\d{1,9}"  # 1,412 or 1412
_NUMBER = re.compile(rf"(?<![\w.,/–-])(?P<digits>{_DIGITS})(?![\w%/–-]|[.,]\d)|{IN_WORDS.pattern}", re.IGNORECASE)

# The pieces of a statement such as `12 randomised trials (n = 450) were finally included`.
_NOT_A_MODIFIER = r"(?!(?:of|and|or|in|on|to|for|from|with|were|was|the|by|at|reviewers?|authors?|databases?)\b)"
_THING = rf"(?P<thing>(?:{_NOT_A_MODIFIER}[a-z-]+ ){{0,3}}{NOUN})\b"
_ASIDE = r"(?:(?:\([^()]{1,40}\)|(?:involving|comprising|including|totall?ing|with) [^;]{1,60}?),? (?=were |met ))?"
_PASSIVE = (
    r"(?:(?:of )?(?:that|which) |of (?:these|them) )?"
    r"(?P<passive>(?:were|was|are|ha[sd] been|have been|could) )?(?:(?:\w+ly|then) )?"
)
_VERB = (
    r"(?P<verb>not (?:be )?(?:retrieved?|obtain(?:ed)?|available|accessed)|unavailable|unobtainable"
    r"|identified|yielded|returned|retrieved|found"
    r"|screened|sought|assessed|reviewed|read|evaluated|examined|checked"
    r"|excluded|include[ds]|remained|leaving|remov(?:ed|ing|al of)"
    r"|(?:met|fulfilled|satisfied) (?:all |the |our ){0,2}(?:inclusion |eligibility |selection )?criteria"
    r"|(?:(?:deemed|judged|considered) )?(?:eligible(?= for inclusion|$|\W\W)|irrelevant)"
    r"|discarded|left(?! out)|underwent"
    r"|after (?:de-?duplication|duplicate\w* \w+))\b"
)

# 325 | records were screened
_VERB_AFTER = re.compile(rf" (?!included (?:\w+ )?{NOUN}\b)(?:{_THING},? {_ASIDE})?{_PASSIVE}{_VERB}")
# 325 | records
_THING_AFTER = re.compile(rf" {_THING}")
# we screened a total of | 325
_VERB_BEFORE = re.compile(rf"\b{_VERB} (?:a total of |a further )?$")
# records screened (n = | 325
_LABEL_BEFORE = re.compile(rf"{_THING} {_PASSIVE}{_VERB}(?P<rest>[^\d.;|=:]{{0,60}}?)(?:\( ?n ?= ?|: (?:n ?= ?)?|\| )$")
# duplicates (n = | 1087
_DUPLICATES_BEFORE = re.compile(r"(?<!after )\bduplicates?(?: records)? \( ?n ?= ?$")

_NO_OBJECT = re.compile(r"$|\W{2}|[^ ]| (?:in|from|through|via|by|at|for|after|during|on|as|because|due|and|were)\b")
"""What follows a verb that has no object."""
_SENTENCE_END = re.compile(r"[.!?](?: |$)|\n")
_CLAUSE_END = re.compile(r"[,;]|\d| and (?!abstract)")
_BLOCK_START = re.compile(r"\n(?=\s*\n|\s*(?:[-*|#]) )")


@dataclass(frozen=True)
class Statement:
    """The words around a number, in lower case. Those that are not found are empty."""

    before: str
    """The sentence up to the number."""
    thing: str = ""
    """The noun, with its modifiers."""
    verb: str = ""
    is_passive: bool = False
    rest: str = ""
    """What follows the noun and the verb in their clause."""
    after: str = ""
    """The sentence from the number on."""


def find_statements(draft: str) -> Iterator[tuple[int, Statement, str]]:
    """Yield each whole number of the draft, with what is said of it and a snippet to show."""
    for match in _NUMBER.finditer(draft):
        start, end = match.span()
        digits = match["digits"]
        number = int(re.sub(r"\D", "", digits)) if digits else value_of_words(match[0])
        statement, length_after = _read_at(draft, start, end)
        snippet = draft[max(start - _SNIPPET_MARGIN, 0) : end + length_after + _SNIPPET_MARGIN]
        yield number, statement, " ".join(snippet.split())


def statement_at(text: str, start: int, end: int) -> Statement:
    """Return what is said of the number at this place."""
    return _read_at(text, start, end)[0]


def _read_at(text: str, start: int, end: int) -> tuple[Statement, int]:
    before = _sentences(text[max(start - _CONTEXT, 0) : start])[-1]
    after = _sentences(text[end : end + _CONTEXT])[0]
    statement, length_after = _read_statement(before, after)
    return replace(statement, after=after), length_after


def _sentences(text: str) -> list[str]:
    """Split the text into sentences, in lower case and without emphasis.

    A line break ends one only where a paragraph, a list item or a table row starts.
    """
    text = _BLOCK_START.sub("\0", text.lower())
    text = re.sub(r"[*_]", "", text)
    text = re.sub(r"\s+", " ", text)
    return _SENTENCE_END.split(text.replace("\0", "\n"))


def _read_statement(before: str, after: str) -> tuple[Statement, int]:
    """Return what the sentence says of the number between its two halves, and how much of `after` says it."""
    if label := _LABEL_BEFORE.search(before):
        return Statement(before, label["thing"], label["verb"], is_passive=True, rest=label["rest"]), 0
    if _DUPLICATES_BEFORE.search(before):
        return Statement(before, "duplicates", is_passive=True), 0

    predicate = _VERB_AFTER.match(after)
    starts_next_clause = predicate and "," in predicate[0] and re.match(r" \d", after[predicate.end() :])
    if predicate and not starts_next_clause:  # We screened 325 records, assessed 48 ...
        words = predicate.groupdict("")
        rest = _first_clause(after[predicate.end() :])
        is_passive = bool(words["passive"])
        is_one_active_verb = not is_passive and " " not in words["verb"]
        if is_one_active_verb and not _NO_OBJECT.match(rest):
            return Statement(before, rest=rest), 0  # The studies did it: "two studies excluded children".
        return Statement(before, words["thing"], words["verb"], is_passive, rest), predicate.end()

    noun = _THING_AFTER.match(after)
    verb_before = _VERB_BEFORE.search(before)
    verb = verb_before["verb"] if verb_before else ""
    if not noun:
        is_bare = _NO_OBJECT.match(after) or after.startswith(
            (" of them", " of these")
        )  # We screened 325 records and excluded 277 by their titles.
        return Statement(before, verb=verb if is_bare else "", rest=_first_clause(after)), 0
    return Statement(before, noun["thing"], verb, rest=_first_clause(after[noun.end() :])), noun.end()


def _first_clause(text: str) -> str:
    return _CLAUSE_END.split(text)[0]
