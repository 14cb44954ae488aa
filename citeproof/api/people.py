"""What people do with their own hands. None of these methods is an MCP tool.

The history takes the way in from the `Author` of the review's `Home`. So the workbench opens its reviews with
`Reviews.of_workspace(Workspace(Home(folder, lambda: Author(tool, client, "workbench")), library))`.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from citeproof.api.answer_file import (
    ANSWERS_FORMAT,
    ANSWERS_VERSION,
    MAX_ANSWER_BYTES,
    RowVersion,
    parse_answers,
    read_answer_file,
)
from citeproof.api.arguments import Choice, Count, Limit, Name, OptionalReviewer, Reviewer, Stage
from citeproof.api.base import ReviewBase, Workspace, tool
from citeproof.api.findings import FindingTools
from citeproof.kinds import KINDS, KindName
from citeproof.model.people import (
    AnswersResult,
    ImportedDecisions,
    PacketHeader,
    RowsToCheck,
    SignOffAction,
    SignOffResult,
)
from citeproof.model.states import Verdict
from citeproof.review.findings.proof import Correction
from citeproof.review.identification.import_files import read_decision_file
from citeproof.review.people import answers, outside_decisions, signing
from citeproof.store.review_file import OpenReviewFile, ReviewFile, Writer
from citeproof_shared.errors import UserError
from citeproof_shared.files import expanded
from citeproof_shared.validation import checked

_RECORDING_TOOLS = {"evidence": "evidence_record", "claim": "claim_record", "rob": "rob_record"}
"""A characteristic is recorded in a list, by `study_record`."""


class PeopleTools(ReviewBase):
    """Sign-offs, and decisions that come back in a file."""

    @tool
    def rows_to_check(
        self,
        kind: Annotated[KindName | None, Choice] = None,
        id: Limit | None = None,
        limit: Limit | None = None,
        offset: Count = 0,
    ) -> RowsToCheck:
        """List results, characteristics, claims and bias judgements for a person, those with an open flag first.

        Each has the `version` that `sign_off` takes, the `row` as the tables show it, and the `fields` that a
        correction may change. `kind` with `id` gives one row.
        """
        with self._reading() as reader:
            return signing.rows_to_check(reader, self._library, kind, id, limit, offset)

    @tool
    def sign_off(
        self,
        kind: Annotated[KindName, Choice],
        id: Limit,
        version: RowVersion,
        reviewer: Reviewer,
        action: Annotated[SignOffAction, Choice] = "confirm",
        note: Name = None,
        changes: dict[str, Any] | None = None,
    ) -> SignOffResult:
        """Confirm, correct or reject a row of `rows_to_check`, under a person's name.

        A row that has changed since it had `version` is refused with the code `row_changed`.
        `confirm` closes the flags that were shown with that version. `reject` withdraws the row, and needs a `note`.
        `correct` needs `changes`, such as `{"effect_estimate": 0.85}`: the row's `fields` that are wrong, with `arms`
        and `extra_quotes` as whole lists. The row keeps its id and is checked again. A flag that this raises is open
        until the row is confirmed with the `version` of the result.
        """
        given = signing.Signing(kind, id, version, reviewer, action, note, changes or {})
        with self._file().writing() as writer:
            return signing.sign_off(writer, self._library, given, self._record_correction)

    @tool
    def withdraw_sign_off(self, kind: Annotated[KindName, Choice], id: Limit, reviewer: Reviewer) -> SignOffResult:
        """Take back a reviewer's sign-off, which opens its flags again. A rejection cannot be taken back."""
        with self._file().writing() as writer:
            return signing.withdraw_sign_off(writer, self._library, KINDS[kind], id, reviewer)

    @checked
    def packet_header(self, reviewer: Reviewer) -> PacketHeader:
        """Return the fields that a packet's answer file begins with. Call it before reading the packet's rows."""
        with self._reading() as reader:
            _, head_hash = reader.head()
        return {
            "format": ANSWERS_FORMAT,
            "format_version": ANSWERS_VERSION,
            "review_id": self.review_id,
            "head_hash": head_hash,
            "reviewer": reviewer,
        }

    @tool
    def import_answers(
        self,
        file: Path | None = None,
        text: Annotated[str | None, Field(max_length=MAX_ANSWER_BYTES)] = None,
        reviewer: OptionalReviewer = None,
    ) -> AnswersResult:
        """Take a packet's answer file, or its `text`, all or nothing. The way in is `packet`, whoever calls this.

        An answer that was imported before adds nothing. One about a row that has changed since the packet was written
        is left out, and named in `changed_since`. Another review's file is refused with the code `other_review`.
        The file names its reviewer. If `reviewer` is given, it must be that one.
        """
        if (file is None) == (text is None):
            raise UserError("invalid_input", "Give exactly one of file and text.")
        given = read_answer_file(expanded(file)) if file else parse_answers(text or "")
        if reviewer not in (None, given.reviewer):
            raise UserError("invalid_reviewer", f"These are the answers of {given.reviewer}. Leave out the reviewer.")
        return answers.import_answers(self._file(), self._library, given, self._record_correction)

    @tool
    def import_decisions(
        self,
        file: Path,
        reviewer: Reviewer,
        stage: Stage = "title_abstract",
        decision: Annotated[Verdict | None, Choice] = None,
        name_in_file: Name = None,
        encoding: Name = None,
    ) -> ImportedDecisions:
        """Record the decisions in an export of Rayyan, Covidence or ASReview, or a spreadsheet, as this reviewer's.

        `decision` is for a file that is one list, as Covidence's are. `name_in_file` is the reviewer's name in Rayyan,
        or the heading of their column. Every row that gives no decision is named in `left_out`.
        """
        rows = read_decision_file(expanded(file), name_in_file or reviewer, encoding)
        screener = outside_decisions.Screener(reviewer, stage, name_in_file, decision)
        return outside_decisions.import_decisions(self._file(), rows, screener)

    def _record_correction(
        self, writer: Writer, kind: str, arguments: Mapping[str, object], correction: Correction
    ) -> list[str]:
        file = self._file()
        tools = _CorrectingTools(self._workspace, OpenReviewFile(file.path, file.author, writer), correction)
        if kind in _RECORDING_TOOLS:
            return list(getattr(tools, _RECORDING_TOOLS[kind])(**arguments)["warnings"])
        source: dict[str, Any] = dict(arguments)
        item: Any = {name: source.pop(name) for name in ("field", "value", "quote")}
        return tools.study_record(characteristics=[item], **source)["warnings"]


class _CorrectingTools(FindingTools):
    """The recording tools with all their checks, for one row and inside the transaction of its sign-off."""

    def __init__(self, workspace: Workspace, file: OpenReviewFile, correction: Correction) -> None:
        super().__init__(workspace, file.path.stem)
        self._open_file = file
        self._correction = correction

    def _file(self) -> ReviewFile:
        return self._open_file
