"""Whether a passage says in words that something went down, so that its unsigned number may be entered as negative."""

import re

_DECREASE = re.compile(
    r"""\b(?:
        fell | fall(?:s|en|ing)? | drop(?:s|ped|ping)? | declin\w+ | decreas\w+ | reduc\w+ | lower(?:s|ed|ing)?
        | less(?!\s+than) | fewer | shorter | shorten\w* | smaller | sooner | lost | loss(?:es)?
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_INCREASE = re.compile(
    r"""\b(?:
        rose | ris(?:e|es|en|ing) | rais\w+ | grew | increas\w+ | gain\w* | higher
        | more(?!\s+than) | greater | longer | prolong\w* | larger
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)


def states_decrease(passage: str) -> bool:
    """Return whether the passage names a decrease and no increase, as "fell by 24" does. It knows English only."""
    return bool(_DECREASE.search(passage)) and not _INCREASE.search(passage)
