"""Carry out the approved rows of a plan. The plan is saved before and after each write, so none is made twice."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TypedDict

from citeproof_shared.errors import UserError
from zotero_fulltext.live.bridge import script
from zotero_fulltext.live.importing import add
from zotero_fulltext.live.items import WantedPaper, titles_differ
from zotero_fulltext.live.pdfs import PdfAttacher, check_pdf
from zotero_fulltext.live.plans import MAX_FAULTS_SHOWN, PlanRow, State, faults, lock_plan, read_plan, write_plan
from zotero_fulltext.live.results import Result, failure_as_outcome
from zotero_fulltext.live.zotero import Zotero

_STATE_OF_OUTCOME: dict[str | None, State] = {
    "imported": "added",
    "already_in_library": "already_in_library",
    "error": "error",
    "unknown": "unknown",
}
# A plan does not report the attachment's key, so there is no need to wait for ZotMoov to settle it.
_RENAMED_PDF_OUTCOMES: dict[str | None, str] = {"unsettled": "attached", "refused_existing_pdf": "already_has_pdf"}
_IN_ZOTERO = ("added", "already_in_library")
_LOOK_FIRST = "Zotero may have made this change. Look there, and if it has not, approve the row again by its number."
_ANOTHER_PAPER = (
    'This DOI belongs to "{title}", which Zotero has as {key}. Correct the doi or the title, and approve the row again.'
)


class ApplyResult(TypedDict):
    """What one run over a plan achieved."""

    ok: bool
    added: int
    unfinished_rows: list[int]
    auto_run_timed_out: bool


def unfinished_rows(rows: Sequence[PlanRow]) -> list[PlanRow]:
    """Return the approved rows that are not finished. A plan with a fault is refused whole."""
    if found := faults(rows):
        raise UserError("invalid_plan", f"{' '.join(found[:MAX_FAULTS_SHOWN])} Nothing was applied.")
    approved = [row for row in rows if row.is_approved]
    if not approved:
        raise UserError("nothing_approved", "No row is approved. Run `zotero-fulltext zotero-write approve` first.")
    return [row for row in approved if not _is_finished(row)]


def as_script(rows: Sequence[PlanRow]) -> str:
    """Return JavaScript that applies the plan inside Zotero.

    It downloads nothing, since Zotero would not check the address. What may have been sent already is left out.
    """
    requests = [_script_request(row) for row in unfinished_rows(rows) if not _may_be_sent_twice(row)]
    return script("addAll", {"rows": requests})


def apply(zotero: Zotero, path: Path, progress: Callable[[PlanRow], None]) -> tuple[list[PlanRow], ApplyResult]:
    """Add each unfinished row's paper and PDF, and stop when Zotero does not answer."""
    added = 0
    timed_out = False
    with lock_plan(path):
        rows = read_plan(path)
        save = partial(write_plan, path, rows)
        for row in unfinished_rows(rows):
            was_added = row.state == "added"
            timed_out = _add_item(zotero, row, save)
            if not timed_out:
                timed_out = _attach_pdf(zotero, row, save)
            if row.state == "added" and not was_added:
                added += 1
            save()
            progress(row)
            if timed_out:
                break
    unfinished = [row.row for row in unfinished_rows(rows)]
    return rows, {"ok": not unfinished, "added": added, "unfinished_rows": unfinished, "auto_run_timed_out": timed_out}


def _is_finished(row: PlanRow) -> bool:
    return row.state in _IN_ZOTERO and row.pdf_outcome not in ("waiting", "error", "unknown")


def _may_be_sent_twice(row: PlanRow) -> bool:
    """Return whether Zotero may have taken the row's paper or PDF without its being seen there."""
    if "unknown" in (row.state, row.pdf_outcome):
        return True
    return row.state == "added" and not row.key


def _wanted(row: PlanRow) -> WantedPaper:
    return row.candidate.wanted(tuple(row.matches))


def _script_request(row: PlanRow) -> dict[str, object]:
    wanted = _wanted(row)
    return {
        "row": row.row,
        "doi": wanted.doi.lower(),
        "item": wanted.item,
        "despite": wanted.despite,
        "texts": wanted.search_texts,
        "path": row.candidate.pdf_path,
    }


def _add_item(zotero: Zotero, row: PlanRow, save: Callable[[], None]) -> bool:
    """Add the row's paper, or only look for it if it may be there. Return whether Zotero left that unanswered."""
    if row.state in _IN_ZOTERO and row.key:
        return False
    earlier_state = row.state
    may_be_there = earlier_state in ("unknown", "added")
    if not may_be_there:
        row.state = "unknown"
        row.message = _LOOK_FIRST
        save()
    result = add(zotero, _wanted(row), only_look=may_be_there)
    if may_be_there and not result["ok"]:
        return bool(result["outcome"] == "unknown")
    if result.get("sent") is False:
        row.state = earlier_state
        row.message = result["message"]
        return True
    row.state = "added" if earlier_state == "added" else _STATE_OF_OUTCOME[result["outcome"]]
    _record_item(row, result)
    return row.state == "unknown"


def _record_item(row: PlanRow, result: Result) -> None:
    """Note the item's key on the row, refuse it if it is another paper, and say whether a PDF is to follow."""
    candidate = row.candidate
    row.key = result["key"]
    if candidate.doi and titles_differ(candidate.title, result["title"] or ""):
        row.state = "error"
        row.message = _ANOTHER_PAPER.format(title=result["title"], key=result["key"])
    elif row.state == "unknown":
        row.message = _LOOK_FIRST
    else:
        row.message = result.get("error") or result.get("message")
    has_pdf = bool(candidate.pdf_path or candidate.pdf_url)
    row.pdf_outcome = "waiting" if has_pdf and row.state in _IN_ZOTERO else None


def _attach_pdf(zotero: Zotero, row: PlanRow, save: Callable[[], None]) -> bool:
    """Attach the row's PDF, if one is due. Return whether Zotero left that unanswered."""
    if row.pdf_outcome not in ("waiting", "error"):
        return False
    if row.key is None:
        row.pdf_outcome = "error"
        row.message = "Its item cannot be told. Attach the PDF with link-pdf."
        return False
    earlier_outcome = row.pdf_outcome
    row.pdf_outcome = "unknown"
    row.message = _LOOK_FIRST
    save()
    attaching = PdfAttacher(zotero, row.key, wait=0)
    with failure_as_outcome() as result:
        if row.candidate.pdf_path:
            result.update(attaching.from_file(Path(row.candidate.pdf_path), beside_others=False))
        else:
            result.update(attaching.from_url(row.candidate.pdf_url))
    if result.get("sent") is False:
        row.pdf_outcome = earlier_outcome
        row.message = result["message"]
        return True
    if earlier_outcome == "error" and result["outcome"] == "refused_existing_pdf":
        result.update(_error_if_left_empty(zotero, row.key))
    row.pdf_outcome = _RENAMED_PDF_OUTCOMES.get(result["outcome"], result["outcome"])
    row.message = _LOOK_FIRST if row.pdf_outcome == "unknown" else result.get("error")
    return row.pdf_outcome == "unknown"


def _error_if_left_empty(zotero: Zotero, key: str) -> Result:
    """Return an error if an upload that broke off has left an attachment without its file. That is not the PDF."""
    pdfs = check_pdf(zotero, key)["attachments"]
    if not pdfs or any(pdf["file_exists"] for pdf in pdfs):
        return {}
    empty = pdfs[0]["attachment_key"]
    return {"outcome": "error", "error": f"The attachment {empty} has no file. Delete it in Zotero, and apply again."}
