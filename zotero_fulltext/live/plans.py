"""A plan for adding papers: a file with a line for each candidate, its approval, and what became of it."""

import json
import os
import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal, TypedDict, get_args

from filelock import FileLock, Timeout
from pydantic import BaseModel, ConfigDict, ValidationError

from citeproof_shared.errors import UserError
from citeproof_shared.files import write_atomically
from citeproof_shared.stamps import sha256_text
from zotero_fulltext.live.candidates import Candidate, json_objects

FORMAT_VERSION = 1
MAX_FAULTS_SHOWN = 10
Status = Literal["already_present", "needs_review", "to_add"]
"""How a candidate compared with the library when the plan was made."""
State = Literal["not_applied", "added", "already_in_library", "error", "unknown"]
"""What became of a row when the plan was applied."""

_ROW_RANGE = re.compile(r"(?P<first>[0-9]{1,9})(?:[-–](?P<last>[0-9]{1,9}))?")
_LOCK_NAME_DIGITS = 16


class PlanRow(BaseModel):
    """One line of a plan. Fields that a user or a later release has added are kept."""

    model_config = ConfigDict(extra="allow")

    format_version: int = FORMAT_VERSION
    row: int
    status: Status
    reason: str = ""
    matches: list[str] = []
    """The keys of Zotero's items that are, or are like, this paper."""
    candidate: Candidate
    approval_status: Literal["pending", "approved"] = "pending"
    approved_sha256: str | None = None
    state: State = "not_applied"
    key: str | None = None
    pdf_outcome: str | None = None
    message: str | None = None

    @property
    def fingerprint(self) -> str:
        """The hash of the candidate, which an approval records."""
        return sha256_text(json.dumps(asdict(self.candidate)))

    @property
    def is_approved(self) -> bool:
        """Whether the user has approved the row."""
        return self.approval_status == "approved"

    @property
    def was_changed(self) -> bool:
        """Whether the candidate was edited after it was approved."""
        return self.is_approved and self.approved_sha256 not in (None, self.fingerprint)

    @property
    def obstacle(self) -> str | None:
        """Why the row cannot be approved."""
        if self.status == "already_present":
            return "It is in Zotero already."
        return self.candidate.fault

    @property
    def fault(self) -> str | None:
        """Why an approved row cannot be applied."""
        if self.was_changed:
            return "It was changed after it was approved. Approve it again."
        return self.obstacle if self.is_approved else None


class PlanSummary(TypedDict):
    """A plan as the commands report it."""

    total: int
    counts: dict[str, int]
    """The number of rows with each status."""
    approved: int
    states: dict[State, int]
    """The number of approved rows in each state."""
    rows: list[dict[str, Any]]
    """Each `PlanRow` as JSON, with any fields that were added to it."""


def faults(rows: Sequence[PlanRow]) -> list[str]:
    """Return a sentence for each approved row that cannot be applied."""
    return [f"Row {row.row}: {row.fault}" for row in rows if row.fault]


def read_plan(path: Path) -> list[PlanRow]:
    """Read and check a plan, which the user may have edited."""
    entries = json_objects(path, "invalid_plan")
    versions = [entry.get("format_version") for entry in entries]
    if any(isinstance(version, int) and version > FORMAT_VERSION for version in versions):
        raise UserError("invalid_plan", f"A newer CiteProof wrote {path}, which was left untouched. Upgrade CiteProof.")
    rows = [_read_row(entry, path, number) for number, entry in enumerate(entries, 1)]
    for number, count in Counter(row.row for row in rows).items():
        if count > 1:
            raise UserError("invalid_plan", f"{path} has row {number} twice. Remove one.")
    return rows


def _read_row(entry: dict[str, object], path: Path, number: int) -> PlanRow:
    place = f"{path}, entry {number}"
    candidate = entry.get("candidate")
    try:
        if isinstance(candidate, dict):
            entry["candidate"] = Candidate.of(candidate, path.absolute().parent)
        return PlanRow.model_validate(entry)
    except ValidationError as error:
        problem = error.errors()[0]
        field = ".".join(map(str, problem["loc"]))
        message = f"{place}, {field}: {problem['msg']}. Make a plan with `zotero-write plan`."
        raise UserError("invalid_plan", message) from error
    except ValueError as error:
        raise UserError("invalid_plan", f"{place}: {error} Correct it.") from error


def write_plan(path: Path, rows: Sequence[PlanRow]) -> None:
    """Replace the file with these rows, as JSON Lines."""
    text = "".join(json.dumps(row.model_dump(), ensure_ascii=False) + "\n" for row in rows)
    text = text.replace("\u2028", "\\u2028")  # Some editors take this character for the end of a line.
    try:
        write_atomically(path, text.encode("utf-8", "backslashreplace"))
    except OSError as error:
        message = f"{path} cannot be written ({error.strerror}). Choose another place."
        raise UserError("invalid_output", message) from error


@contextmanager
def lock_plan(path: Path) -> Iterator[None]:
    """Hold the plan for this command alone. Two runs on one plan could both find a paper absent, and both add it."""
    digest = sha256_text(ascii(os.path.realpath(path)))
    lock_file = Path(tempfile.gettempdir(), f"citeproof-plan-{digest[:_LOCK_NAME_DIGITS]}.lock")
    try:
        with FileLock(lock_file, timeout=0):
            yield
    except Timeout:
        raise UserError("already_running", f"Another command is working on {path}. Wait for it.") from None


def approve(path: Path, chosen: str) -> list[PlanRow]:
    """Approve the chosen rows, such as `1,3,5-9` or `to_add`, and return all the rows."""
    with lock_plan(path):
        rows = read_plan(path)
        chosen_rows = _choose_rows(rows, chosen)
        refusals = [f"Row {row.row}: {row.obstacle}" for row in chosen_rows if row.obstacle]
        if refusals:
            shown = " ".join(refusals[:MAX_FAULTS_SHOWN])
            raise UserError("invalid_rows", f"{shown} Nothing was approved; leave such rows out.")
        for row in chosen_rows:
            _approve_row(row)
        write_plan(path, rows)
    return rows


def _approve_row(row: PlanRow) -> None:
    if row.was_changed:  # What became of it was about another candidate.
        row.state = "not_applied"
        row.key = None
        row.pdf_outcome = None
        row.message = None
    row.approval_status = "approved"
    row.approved_sha256 = row.fingerprint
    # Naming a row whose outcome is unknown says that the user has looked, and that it may be sent again.
    if row.state == "unknown":
        row.state = "not_applied"
    if row.pdf_outcome == "unknown":
        row.pdf_outcome = "error"


def _choose_rows(rows: list[PlanRow], chosen: str) -> list[PlanRow]:
    if chosen.strip().lower() == "to_add":
        return [row for row in rows if row.status == "to_add" and (row.was_changed or not row.is_approved)]
    numbers = {row.row for row in rows}
    parts = re.findall(r"[^\s,;]+", chosen) or [""]  # An empty choice is refused like any other.
    chosen_rows = []
    for part in parts:
        span = _parse_range(part)
        if not span or span[0] not in numbers or span[-1] not in numbers:
            raise UserError("invalid_rows", f"The plan has no row {part!r}. Give numbers such as 1,3,5-9, or to_add.")
        chosen_rows += [row for row in rows if row.row in span]
    return chosen_rows


def _parse_range(text: str) -> range:
    """Return the numbers that `3` or `5-9` stands for, and none for any other text."""
    found = _ROW_RANGE.fullmatch(text)
    if found is None:
        return range(0)
    last = found["last"] or found["first"]
    return range(int(found["first"]), int(last) + 1)


def summary(rows: Sequence[PlanRow]) -> PlanSummary:
    """Count the rows by status and by state, and list them."""
    statuses = Counter(row.status for row in rows)
    approved = [row for row in rows if row.is_approved]
    return {
        "total": len(rows),
        "counts": {status: statuses[status] for status in get_args(Status)},
        "approved": len(approved),
        "states": dict(Counter(row.state for row in approved)),
        "rows": [row.model_dump(exclude={"format_version", "approved_sha256"}) for row in rows],
    }
