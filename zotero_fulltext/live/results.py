"""How the outcome of a write is told."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from citeproof_shared.errors import UserError
from zotero_fulltext.live.client import Busy, Refused, Unanswered, Unavailable

Result = dict[str, Any]
SUCCESSES = ("attached", "imported", "already_in_library", "already_has_pdf")
_NOT_SENT = "No change was sent, but it may be busy with an earlier one. Look in Zotero first."
_MAY_HAVE_ACTED = "It may have made the change, or may yet. Look in Zotero; do not run this again."


@contextmanager
def reported(**fields: object) -> Iterator[Result]:
    """A failure inside becomes the result's `outcome`, and what was learned before it stays."""
    result: Result = {"ok": False, "outcome": None, **fields}
    try:
        yield result
    except Busy as error:
        result |= {"outcome": "unknown", "sent": False, "message": f"{error} {_NOT_SENT}"}
    except Unanswered as error:
        result |= {"outcome": "unknown", "message": f"{error} {_MAY_HAVE_ACTED}"}
    except (Unavailable, Refused) as error:
        result |= {"outcome": "error", "error": str(error)}
    except UserError as error:
        result |= {"outcome": "error", "code": error.code, "error": error.message}
    except OSError as error:
        result |= {
            "outcome": "error",
            "error": f"{error.filename or 'A file'}: {error.strerror}. Check it and the free space.",
        }
    result["ok"] = result["outcome"] in SUCCESSES
