"""Whether a passage says in words that something went down, so that its unsigned number may be entered as negative."""

import re

# The word must be tied to a number, because it also names outcomes: falls, hearing loss, lower back pain.
_DECREASE = re.compile(
    r"""
    \b(?: fell | fall(?:s|en)? | drop(?:s|ped)? | declin\w+ | decreas\w+ | reduc\w+ | lower(?:s|ed)? | shorten\w* )
    (?: \s+ [^\s|]+ ){0,6}? \s+ by \s+ (?: [a-z]+ \s+ ){0,3} \d                     # reduced pain by about 2.1
    | \b(?: fall | drop | decline | decrease | reduction | loss ) \s+ of \s+ \d     # a fall of 24
    | \d %? (?: \s+ [^\s|]+ ){0,2}? \s+ (?: less | fewer | lower | shorter | smaller | sooner )
    (?= \s+ (?: than | in | with | among | at | after )\b | \s* [(.,;] | $ )        # 24 minutes sooner than
    """,
    re.IGNORECASE | re.VERBOSE,
)
_INCREASE = re.compile(
    r"""\b(?:
        rose | ris(?:e|es|en|ing) | rais\w+ | grew | increas\w+ | gain\w* | higher
        | more | greater | longer | prolong\w* | larger
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)


def states_decrease(passage: str) -> bool:
    """Return whether the passage gives the size of a decrease and names no increase. It knows English only."""
    return bool(_DECREASE.search(passage)) and not _INCREASE.search(passage)
