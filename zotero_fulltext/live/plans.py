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
from typing import Any, Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel, ConfigDict, ValidationError

from citeproof_shared.errors import UserError
from citeproof_shared.files import write_atomically
from citeproof_shared.stamps import sha256_text
from zotero_fulltext.live.candidates import Candidate, json_objects

FORMAT_VERSION = 1
Status = Literal["already_present", "needs_review", "to_add"]
State = Literal["not_applied", "added", "already_in_library", "error", "unknown"]


class PlanRow(BaseModel):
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
        return sha256_text(json.dumps(asdict(self.candidate)))

    @property
    def is_approved(self) -> bool:
        return self.approval_status == "approved"

    @property
    def was_changed(self) -> bool:
        return self.is_approved and self.approved_sha256 not in (None, self.fingerprint)

    @property
    def obstacle(self) -> str | None:
        """To its being approved."""
        return "It is in Zotero already." if self.status == "already_present" else self.candidate.fault

    @property
    def fault(self) -> str | None:
        if self.was_changed:
            return "It was changed after it was approved. Approve it again."
        return self.obstacle if self.is_approved else None


def faults(rows: Sequence[PlanRow]) -> list[str]:
    return [f"Row {row.row}: {fault}" for row in rows if (fault := row.fault)]


def read_plan(path: Path) -> list[PlanRow]:
    rows, lines = [], json_objects(path, "invalid_plan")
    if any(isinstance(version := line.get("format_version"), int) and version > FORMAT_VERSION for line in lines):
        raise UserError("invalid_plan", f"A newer CiteProof wrote {path}, which was left untouched. Upgrade CiteProof.")
    for number, line in enumerate(lines, 1):
        try:
            if isinstance(edited := line.get("candidate"), dict):
                line["candidate"] = Candidate.of(edited, path.absolute().parent)
            rows.append(PlanRow.model_validate(line))
        except ValidationError as error:
            problem = error.errors()[0]
            where = ".".join(map(str, problem["loc"]))
            raise UserError(
                "invalid_plan",
                f"{path}, entry {number}, {where}: {problem['msg']}. Make a plan with `zotero-write plan`.",
            ) from error
        except ValueError as error:
            raise UserError("invalid_plan", f"{path}, entry {number}: {error} Mend it.") from error
    if repeated := [number for number, count in Counter(row.row for row in rows).items() if count > 1]:
        raise UserError("invalid_plan", f"{path} has row {repeated[0]} twice. Remove one.")
    return rows


def write_plan(path: Path, rows: Sequence[PlanRow]) -> None:
    lines = (json.dumps(row.model_dump(), ensure_ascii=False).replace("\u2028", "\\u2028") + "\n" for row in rows)
    try:
        write_atomically(path, "".join(lines).encode("utf-8", "backslashreplace"))
    except OSError as error:
        raise UserError(
            "invalid_output", f"{path} cannot be written ({error.strerror}). Choose another place."
        ) from error


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Two runs on one plan could both find a paper absent, and both add it."""
    name = sha256_text(ascii(os.path.realpath(path)))[:16]
    try:
        with FileLock(Path(tempfile.gettempdir(), f"citeproof-plan-{name}.lock"), timeout=0):
            yield
    except Timeout:
        raise UserError("already_running", f"Another command is working on {path}. Wait for it.") from None


def approve(path: Path, chosen: str) -> list[PlanRow]:
    """Naming a row whose outcome is unknown says that the user has looked, and that it may be sent again."""
    with locked(path):
        rows = read_plan(path)
        wanted = _chosen(rows, chosen)
        if refused := [f"Row {row.row}: {row.obstacle}" for row in wanted if row.obstacle]:
            raise UserError("invalid_rows", f"{' '.join(refused[:10])} Nothing was approved; leave such rows out.")
        for row in wanted:
            if row.was_changed:
                row.state, row.key, row.pdf_outcome, row.message = "not_applied", None, None, None
            row.approval_status, row.approved_sha256 = "approved", row.fingerprint
            row.state = "not_applied" if row.state == "unknown" else row.state
            row.pdf_outcome = "error" if row.pdf_outcome == "unknown" else row.pdf_outcome
        write_plan(path, rows)
    return rows


def _chosen(rows: list[PlanRow], chosen: str) -> list[PlanRow]:
    if chosen.strip().lower() == "to_add":
        return [row for row in rows if row.status == "to_add" and (row.was_changed or not row.is_approved)]
    numbers, wanted = {row.row for row in rows}, list[PlanRow]()
    for part in re.findall(r"[^\s,;]+", chosen) or [""]:
        span = re.fullmatch(r"([0-9]{1,9})(?:[-–]([0-9]{1,9}))?", part)
        first, last = (int(span[1]), int(span[2] or span[1])) if span else (0, 0)
        if not (span and {first, last} <= numbers and first <= last):
            raise UserError("invalid_rows", f"The plan has no row {part!r}. Give numbers such as 1,3,5-9, or to_add.")
        wanted += [row for row in rows if first <= row.row <= last]
    return wanted


def summary(rows: Sequence[PlanRow]) -> dict[str, Any]:
    statuses, states = Counter(row.status for row in rows), Counter(row.state for row in rows if row.is_approved)
    return {
        "total": len(rows),
        "counts": {status: statuses[status] for status in ("already_present", "needs_review", "to_add")},
        "approved": sum(row.is_approved for row in rows),
        "states": dict(states),
        "rows": [row.model_dump(exclude={"format_version", "approved_sha256"}) for row in rows],
    }
