"""Recognise a reviewer's word that a paper is silent. What a paper does not say cannot be quoted."""

import re

_NOT_REPORTED = r"not[ _-](?:reported|stated|described)"
_NOTHING_ELSE = re.compile(rf"\W*(?:{_NOT_REPORTED}|NR)\W*", re.IGNORECASE)
_ANYWHERE = re.compile(rf"\b{_NOT_REPORTED}\b", re.IGNORECASE)


def is_not_reported(text: str | None) -> bool:
    """Return whether the text is `not reported`, or one of its usual other spellings, and nothing else."""
    return bool(_NOTHING_ELSE.fullmatch(text or ""))


def says_not_reported(text: str | None) -> bool:
    """Return whether the text has those words anywhere."""
    return bool(_ANYWHERE.search(text or ""))
