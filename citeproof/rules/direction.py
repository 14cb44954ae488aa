"""Whether a passage says in words that something went down, so that its unsigned number may be entered as negative."""

import re

# The word must be tied to a number, because it also names outcomes: falls, hearing loss, lower back pain.
_DECREASE = re.compile(
    r"""
    \b(?: fell | fallen | dropped | declined | decreased | reduced | lowered | shortened | lower (?=\s+by) )
    (?: \s+ (?!\w+ed\b) [\w-]+ ){0,6}?                                              # No other verb comes between.
    \s+ by \s+ (?: [a-z]+ \s+ ){0,3} \d                                             # reduced pain by about 2.1
    | \b(?: fall | drop | decline | decrease | reduction | loss ) \s+ of \s+ \d     # a fall of 24
    | \d %? (?: \s+ [^\s|]+ ){0,2}? \s+ (?: less | fewer | lower | shorter | smaller | sooner )
    (?= \s+ (?: than | in | with | among | at | after )\b | \s* [(.,;] | $ )        # 24 minutes sooner than
    """,
    re.IGNORECASE | re.VERBOSE,
)
_INCREASE_OR_NEGATION = re.compile(
    r"""n['’]t\b | \b(?:
        no | not | never | neither | nor |
        rose | ris(?:e|es|en|ing) | rais\w+ | grew | increas\w+ | gain\w* | higher
        | more | greater | longer | prolong\w* | larger
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)


def states_decrease(passage: str) -> bool:
    """Return whether the passage gives the size of a decrease, with no increase or negation. It knows English."""
    return bool(_DECREASE.search(passage)) and not _INCREASE_OR_NEGATION.search(passage)
