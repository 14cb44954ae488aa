"""What an entry of a reference list looks like."""

import re

# An entry of a reference list, such as `12. Smith JA, Jones B. Hats. Hat Res 2011;7:43.`
ENTRY = re.compile(
    r"""
    ^
    (?: \[\d{1,3}\] [ ]? | \(?\d{1,3}[.)]? [ ]? | <sup>\d{1,3}</sup> [ ]? )?  # Its number.
    (?: \(?a\) [ ] )?                                     # The first of several works under one number.
    (?: (?: [^\W\d][\w'’-]+ [ ] ){0,2}                    # Words before a surname, such as `van der`.
        [^\W\da-z][\w'’-]+
        (?: ,[ ][A-Z]\. | [ ][A-Z]{1,3}[,.] )             # `Smith, J.` or `Smith JA,`
      | (?: [A-Z]\. [ -]? ){1,3} [ ]? [^\W\da-z]\w        # `J. A. Smith`
    )
    .* \b (?:19|20)\d\d [a-z]? \b .*                      # The year.
    """,
    re.MULTILINE | re.VERBOSE,
)
"""It is strict enough to find a list that has no heading."""

_YEAR = r"\b(?:1[89]|20)\d\d[a-z]?\b"
# What tells an entry in any style from a table's note or a figure's label, once a list is known to be near.
_MARK_OF_ENTRY = re.compile(
    rf"""
      {_YEAR} [^;\n]{{0,8}} [;,] [ ]? \d+ [ ]? [:(,]                  # 2011;7:43
    | \d [ ]? (?:\(\d+\))? [:,] [ ]? \d+[-–]\d+ (?: \.(?!\d) | ,?[ ]\(?{_YEAR} )    # 7(2), 43–51.
    | (?:\b[A-Z]\.?|al\.) [ ] \( {_YEAR} \) [.:,]? [ ] [^\W\da-z]\w* [ ] \w   # J. (2011). Hats of
    | [^\W\d] \. [ ] {_YEAR} \. [ ] [^\W\d]                          # Smith, Jo. 2011. Hats
    | [^\W\d] (?: ; | :[^:.]{{3,60}}, ) [ ] {_YEAR} \.? $            # Geneva: WHO; 2011.
    | ^ (?: \[\d{{1,3}}\] | \d{{1,3}}\. ) [ ]? [^\W\d] .* {_YEAR}    # 12. Hats. 2011
    | ^ \[? \d{{1,3}} [].]? [ ] \w+ ,? [ ] [A-Z]{{1,3}} [.,]               # 12. Smith JA,
    | \bpp\.[ ]?\d | \b[Aa]ccessed\b | \bAvailable[ ](?:at|from|online) | \b[Ii]n[ ]press\b
    """,
    re.VERBOSE,
)
_MIN_ENTRY_CHARS = 30
"""A shorter line with a name and a year is a study's label in a plot."""
_MOST_ROWS_PER_ENTRY = 4
"""An entry that is set as a table can have a row for each of its lines."""


def is_entry(paragraph: str) -> bool:
    """Return whether a paragraph in or beside a reference list reads as an entry of it."""
    if len(paragraph) < _MIN_ENTRY_CHARS:
        return False
    return bool(ENTRY.match(paragraph) or _MARK_OF_ENTRY.search(paragraph))


def is_table_of_entries(table: str) -> bool:
    """Return whether a Markdown table is a piece of a reference list, such as one with its numbers in a column."""
    rows = [" ".join(row.replace("|", " ").split()) for row in table.splitlines() if not row.startswith("|---")]
    entries = sum(map(is_entry, rows))
    return entries * _MOST_ROWS_PER_ENTRY >= len(rows)
