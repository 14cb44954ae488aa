"""List the numbers of a draft's sentence or cell that state something."""

import re
from dataclasses import replace
from functools import lru_cache

from citeproof.rules.binding.sentences import Sentence, results_of
from citeproof.rules.manuscript.numbers.model import ListedNumber, Span, Statement
from citeproof.rules.numbers import Reading, Role, read_numbers
from citeproof.rules.numbers.terms import PEOPLE, UNIT

NEVER_LISTED: tuple[Role, ...] = ("year", "citation", "label", "level")
_YEARS = range(1900, 2100)
_RATE_BASES = (100, 1000, 10_000, 100_000)
_LARGEST_WORD_OF_PROSE = 10
"""In words, a number up to this is often prose and not data: `the two groups`."""
_REACH = 60
"""How many characters on either side of a number show that it is part of a name."""

_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sept?(?:ember)?|Oct(?:ober)?"
    r"|(?:Nov|Dec)(?:ember)?)\b"
)
_NO_STATEMENT = re.compile(
    rf"""
    https?://\S+ | \bwww\.\S+ | \b10\.\d{{4,9}}/\S+
    | \b\d+(?:\.\d+){{2,}}\b (?<!\.\d\d\d)                                      # 4.2.1
    | \b\d{{4}}-\d\d-\d\d\b | \b\d\d?/\d\d?/(?:19|20)\d\d\b
    | \b\d\d?\ {_MONTH} | \b{_MONTH}\.?\ \d\d?\b(?![.,]?\d|\ ?%)
    | \b(?:19|20)\d\d[-–/]\d\d\b(?![.,]?\d) | \b\d+(?:st|nd|rd|th)\b | \b(?:19|20)\d0s\b
    | (?: (?i:\b(?: tables? | fig(?:ure)?s?\.? | appendix | appendices | sections? | chapters? | equations? | eqs?\.
                  | box | panel | pages? | pp\. | refs?\. | version | release | (?:additional|supplementary)\ file ))
        | § | \bAnalysis )
      \ ?\(?[A-Z]?\d+(?:\.\d+)*[a-zA-Z]?\)? (?: (?:[-–]|,\ |,?\ and\ |\ to\ ) [A-Z]?\d\d?(?:\.\d)?[a-zA-Z]?
                                               (?=[).;,]?(?:\ |$))(?!\ (?:of\b|{PEOPLE}|{UNIT})) )*
    | \b(?: RoB | ROB | AMSTAR | QUADAS | RevMan | Review\ Manager | Stata | STATA | SPSS | SAS | Prism | EndNote
          | ICD | DSM | PROSPERO | PMID:? | ISO )\ v?\d+(?:\.\d+)*
    | \b9\d\ ?%(?=\ (?:prediction\ interval|PI)\b)
    | ^\W*\d+(?:\.\d+)*[.)]\ (?=[A-Z]) | (?<![\d%)]\ )(?<!\w)\(\d\)\ (?=[a-zA-Z])  # An item of a list
    """,
    re.VERBOSE,
)
_START_OF_NAME = re.compile(
    r"(?:\b[A-Z]{2,}|(?i:\b(?:group|arm|study|experiment|wave|level|tier|step|site|factor|class|question|item)))[ ]$"
)
_NAME_WITH_NUMBERS = re.compile(
    r"""
    \b[Ft][*_]?\ ?[(\[][\d.,\ ]{1,14}[)\]](?=\ ?=)                                      # F(1, 85)
    | (?i:\b(?:grade|stage|phase|type)s?)\ [≥>]?\ ?\d(?:(?:[-–/]|\ (?:or|to|and)\ )\d)?  # grade 3/4
      (?![.,]?\d|\ ?%|\ of\b|\ \(\d)
    """,
    re.VERBOSE,
)
_REST_OF_NAME = re.compile(r"-(?!IU\b)[A-Z]{2}|D\b|\(OH\)|-hydroxy")
"""What follows the digits of `5-FU` and `3D`, and is no unit."""
_BEFORE_AN_ARTICLE = re.compile(r"(?i)\b(?:least|than|each|any|no) $|^\W*(?:(?:in|according to) )?$")
"""After these, `one` counts nothing: `In one earlier report`."""
_COUNTED = re.compile(
    r"""
    (?:\ [\w-]+){0,2}?
    \ (?:stud(?:y|ies)|trials?|RCTs?|reports?|records?|articles?|papers?|duplicates?|cohorts?|cent(?:re|er)s|sites)\b
    | -?\ ?(?:fold|times)\b | \ (?:were|was|had)\b
    """,
    re.VERBOSE,
)


def listed_numbers(statement: Statement) -> list[ListedNumber]:
    """Return the numbers to check, in their order.

    Years, dates, citations, the level of an interval, the numbers of tables and sections, and those in names are none.
    """
    sentence = read_statement(statement)
    readings = sorted((each for result in sentence.results for each in result.readings), key=lambda each: each.span)
    return [
        ListedNumber(statement.text[slice(*reading.span)], reading)
        for reading in readings
        if _is_listed(sentence.words, reading)
    ]


@lru_cache(maxsize=64)
def read_statement(statement: Statement) -> Sentence:
    """Return a statement with all its results. Its citations, and what only looks like a number, are blanked out."""
    text = statement.text
    for start, end in statement.citations:
        text = text[:start] + " " * len(text[start:end]) + text[end:]
    text = _NO_STATEMENT.sub(lambda found: " " * len(found[0]), text)
    form = "\n".join([statement.column, statement.row, statement.caption]) if statement.is_cell else ""
    return Sentence(0, text, tuple(results_of(with_names(text, once_each(read_numbers(text, 0, len(text), form))))))


def once_each(readings: list[Reading]) -> list[Reading]:
    """Return the first reading of each number. `1.2 million` is also read as 1.2."""
    first = {reading.span: reading for reading in reversed(readings)}
    return [first[span] for span in sorted(first)]


def with_names(text: str, readings: list[Reading]) -> list[Reading]:
    """Return the readings, with the digit of a name such as `Group 2` or `F(1, 85)` as a label."""
    named = []
    names = [found.span() for found in _NAME_WITH_NUMBERS.finditer(text, *_extent(readings))]
    for reading in readings:
        start, end = reading.span
        is_bare = reading.role == "unknown" and sum(each.result == reading.result for each in readings) == 1
        is_digit = end - start == 1 and _START_OF_NAME.search(text[max(start - _REACH, 0) : start])
        is_label = (is_bare and is_digit) or any(first < start < last for first, last in names)
        named.append(replace(reading, role="label") if is_label else reading)
    heads = {each.span[0] for each in named if each.role != "label"}
    return [each if each.result in heads else replace(each, result=each.span[0]) for each in named]


def _extent(readings: list[Reading]) -> Span:
    return (max(readings[0].span[0] - _REACH, 0), readings[-1].span[1] + _REACH) if readings else (0, 0)


def _is_listed(text: str, reading: Reading) -> bool:
    start, end = reading.span
    written = text[start:end]
    after = text[end : end + _REACH]
    if reading.role in NEVER_LISTED or _REST_OF_NAME.match(after):
        return False
    if text.endswith("per ", 0, start) and reading.value in _RATE_BASES:
        return False
    if reading.role != "unknown":
        return True
    if written.isdecimal() and int(reading.value) in _YEARS:
        return bool(_COUNTED.match(after)) and not re.search(r"(?i)\b(?:an?|the|in|their) $", text[:start])
    if written.lower() == "one" and written != text.strip():
        return not _BEFORE_AN_ARTICLE.search(text[:start]) and bool(_COUNTED.match(after))
    is_small_word = written.isalpha() and reading.value <= _LARGEST_WORD_OF_PROSE
    return not is_small_word or written == text.strip() or bool(_COUNTED.match(after))
