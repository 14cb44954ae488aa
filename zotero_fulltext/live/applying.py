"""Carry out the approved rows of a plan. The plan is saved before and after each write, so none is made twice."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from citeproof_shared.errors import UserError
from zotero_fulltext.live.bridge import script
from zotero_fulltext.live.importing import add
from zotero_fulltext.live.items import Wanted, are_other_titles
from zotero_fulltext.live.pdfs import Attaching, check_pdf
from zotero_fulltext.live.plans import PlanRow, State, faults, locked, read_plan, write_plan
from zotero_fulltext.live.results import Result, reported
from zotero_fulltext.live.zotero import Zotero

_STATES: dict[str, State] = {
    "imported": "added",
    "already_in_library": "already_in_library",
    "error": "error",
    "unknown": "unknown",
}
_IN_ZOTERO = ("added", "already_in_library")
_LOOK_FIRST = "Zotero may have made this change. Look there, and if it has not, approve the row again by its number."
_ANOTHER_PAPER = (
    'This DOI belongs to "{title}", which Zotero has as {key}. Correct the doi or the title, and approve the row again.'
)


def due(rows: Sequence[PlanRow]) -> list[PlanRow]:
    """The approved rows that are not finished. A plan with a fault is refused whole."""
    if found := faults(rows):
        raise UserError("invalid_plan", f"{' '.join(found[:10])} Nothing was applied.")
    if not any(row.is_approved for row in rows):
        raise UserError("nothing_approved", "No row is approved. Run `zotero-fulltext zotero-write approve` first.")
    return [row for row in rows if row.is_approved and not _is_finished(row)]


def _is_finished(row: PlanRow) -> bool:
    return row.state in _IN_ZOTERO and row.pdf_outcome not in ("waiting", "error", "unknown")


def as_script(rows: Sequence[PlanRow]) -> str:
    """It downloads nothing, since Zotero would not check the address. What may have been sent already is left out."""
    requests = [
        {"row": row.row, **vars(wanted), "doi": wanted.doi.lower(), "texts": wanted.search_texts}
        | {"path": row.candidate.pdf_path}
        for row in due(rows)
        for wanted in [_wanted(row)]
        if "unknown" not in (row.state, row.pdf_outcome) and (row.key or row.state != "added")
    ]
    return script("addAll", {"rows": requests})


def apply(zotero: Zotero, path: Path, progress: Callable[[PlanRow], None]) -> tuple[list[PlanRow], Result]:
    """It stops when Zotero does not answer."""
    with locked(path):
        rows, added, is_late = read_plan(path), 0, False
        save = partial(write_plan, path, rows)
        for row in due(rows):
            before = row.state
            is_late = _add(zotero, row, save) or _attach(zotero, row, save)
            added += row.state == "added" and before != "added"
            save()
            progress(row)
            if is_late:
                break
    unfinished = [row.row for row in due(rows)]
    return rows, {"ok": not unfinished, "added": added, "unfinished_rows": unfinished, "auto_run_timed_out": is_late}


def _wanted(row: PlanRow) -> Wanted:
    return row.candidate.wanted(tuple(row.matches))


def _add(zotero: Zotero, row: PlanRow, save: Callable[[], None]) -> bool:
    """Returns whether Zotero left it unanswered."""
    if row.state in _IN_ZOTERO and row.key:
        return False
    earlier, may_be_there = row.state, row.state in ("unknown", "added")
    if not may_be_there:
        row.state, row.message = "unknown", _LOOK_FIRST
        save()
    result = add(zotero, _wanted(row), only_look=may_be_there)
    if may_be_there and not result["ok"]:
        return bool(result["outcome"] == "unknown")
    if result.get("sent") is False:
        row.state, row.message = earlier, result["message"]
        return True
    row.state, row.key = "added" if earlier == "added" else _STATES[result["outcome"]], result["key"]
    row.message = _LOOK_FIRST if row.state == "unknown" else result.get("error") or result.get("message")
    if row.candidate.doi and are_other_titles(row.candidate.title, result["title"] or ""):
        row.state, row.message = "error", _ANOTHER_PAPER.format(**result)
    has_pdf = row.state in _IN_ZOTERO and (row.candidate.pdf_path or row.candidate.pdf_url)
    row.pdf_outcome = "waiting" if has_pdf else None
    return row.state == "unknown"


def _attach(zotero: Zotero, row: PlanRow, save: Callable[[], None]) -> bool:
    """Returns whether Zotero left it unanswered."""
    if row.pdf_outcome not in ("waiting", "error"):
        return False
    if row.key is None:
        row.pdf_outcome, row.message = "error", "Its item cannot be told. Attach the PDF with link-pdf."
        return False
    earlier, row.pdf_outcome, row.message = row.pdf_outcome, "unknown", _LOOK_FIRST
    save()
    attaching, candidate = Attaching(zotero, row.key, wait=0), row.candidate
    with reported() as result:
        result.update(
            attaching.from_file(Path(candidate.pdf_path), beside_others=False)
            if candidate.pdf_path
            else attaching.from_url(candidate.pdf_url)
        )
    if result.get("sent") is False:
        row.pdf_outcome, row.message = earlier, result["message"]
        return True
    if earlier == "error" and result["outcome"] == "refused_existing_pdf":
        result |= _left_empty(zotero, row.key)
    # The attachment's key is not reported, so there is no need to wait for ZotMoov.
    outcomes = {"unsettled": "attached", "refused_existing_pdf": "already_has_pdf"}
    row.pdf_outcome = outcomes.get(result["outcome"], result["outcome"])
    row.message = _LOOK_FIRST if row.pdf_outcome == "unknown" else result.get("error")
    return row.pdf_outcome == "unknown"


def _left_empty(zotero: Zotero, key: str) -> Result:
    """An upload that broke off leaves an attachment without its file, which must not pass for the PDF."""
    pdfs = check_pdf(zotero, key)["attachments"]
    if not pdfs or any(pdf["file_exists"] for pdf in pdfs):
        return {}
    empty = pdfs[0]["attachment_key"]
    return {"outcome": "error", "error": f"The attachment {empty} has no file. Delete it in Zotero, and apply again."}
