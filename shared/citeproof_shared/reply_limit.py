"""The setting that says how long a server's reply may be."""

import os
import re

from citeproof_shared.errors import UserError

LIMIT_VARIABLE = "CITEPROOF_MAX_REPLY_CHARS"
USUAL_LIMIT = 40_000
"""Every client that we know of takes a reply of this many characters whole."""
SMALLEST_LIMIT = 1000
"""Below this, a page would have no room beside the way to the next."""

_WHOLE_NUMBER = re.compile(r"[0-9]{1,12}|[0-9]{1,3}(?:[,_ ][0-9]{3}){1,3}")


def reply_limit() -> int | None:
    """Return the most characters of a reply, or None if the variable is unset or empty. `40,000` is read too."""
    # No shell has read a client's settings, so quotes are still in them.
    typed = os.environ.get(LIMIT_VARIABLE, "").strip().strip('"')
    if not typed:
        return None
    if _WHOLE_NUMBER.fullmatch(typed):
        limit = int(re.sub(r"\D", "", typed))
        if limit >= SMALLEST_LIMIT:
            return limit
    raise UserError(
        "invalid_reply_limit",
        f"{LIMIT_VARIABLE} must be a whole number of at least {SMALLEST_LIMIT}, such as {USUAL_LIMIT}. "
        "Correct it, or remove it to have every reply whole.",
    )
