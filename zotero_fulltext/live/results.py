"""How the outcome of a write is reported."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, TypedDict, Unpack

from citeproof_shared.errors import UserError
from zotero_fulltext.live.client import Busy, Refused, Unanswered, Unavailable

Outcome = Literal[
    "imported",
    "already_in_library",
    "absent",
    "attached",
    "unsettled",
    "refused_existing_pdf",
    "not_found",
    "error",
    "unknown",
]
"""`unsettled` is an attachment whose final key was not seen, and `unknown` a request that got no answer."""


class Result(TypedDict, total=False):
    """What became of adding a paper or a PDF. Besides `ok` and `outcome`, it has the fields that were learned."""

    ok: bool
    outcome: Outcome | None
    key: str | None
    message: str
    error: str
    code: str
    sent: Literal[False]

    # Of adding a paper.
    doi: str
    keys: list[str]
    item_type: str | None
    title: str | None
    key_source: str | None
    duplicate_check: str | None
    route: str | None
    steps: list[dict[str, object]]
    pdf_outcome: str | None

    # Of attaching a PDF.
    attachment_key: str | None
    existing_attachment_keys: list[str]
    file: str
    source_url: str
    final_url: str
    size: int
    sha256: str
    verified_hash: bool | None
    moved: bool
    is_pdf: bool


SUCCESSES = ("attached", "imported", "already_in_library", "already_has_pdf")
_NOT_SENT = "No change was sent, but it may be busy with an earlier one. Look in Zotero first."
_MAY_HAVE_ACTED = "It may have made the change, or may yet. Look in Zotero; do not run this again."


@contextmanager
def failure_as_outcome(**fields: Unpack[Result]) -> Iterator[Result]:
    """Yield a result to fill in. A failure in the block becomes its `outcome`, and what was learned before stays."""
    result: Result = {"ok": False, "outcome": None, **fields}
    try:
        yield result
    except Busy as error:
        result.update({"outcome": "unknown", "sent": False, "message": f"{error} {_NOT_SENT}"})
    except Unanswered as error:
        result.update({"outcome": "unknown", "message": f"{error} {_MAY_HAVE_ACTED}"})
    except (Unavailable, Refused) as error:
        result.update({"outcome": "error", "error": str(error)})
    except UserError as error:
        result.update({"outcome": "error", "code": error.code, "error": error.message})
    except OSError as error:
        file = error.filename or "A file"
        result.update({"outcome": "error", "error": f"{file}: {error.strerror}. Check it and the free space."})
    result["ok"] = result["outcome"] in SUCCESSES
