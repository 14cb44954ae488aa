"""The file in which a co-author's packet saves their decisions. `docs/formats.md` describes it."""

import json
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, ValidationError

from citeproof.api.arguments import Choice, Limit, Name, PaperRefText, Reason, Reviewer, Stage, Verdict
from citeproof.kinds import KindName
from citeproof.model.people import SignOffAction
from citeproof.review.people.answers import Answer, Answers
from citeproof.review.people.signing import Signing
from citeproof.review.screening.decisions import Decision
from citeproof_shared.errors import UserError
from citeproof_shared.files import read_user_text
from citeproof_shared.validation import describe_invalid

ANSWERS_FORMAT: Literal["citeproof-answers"] = "citeproof-answers"
ANSWERS_VERSION = 1
MAX_ANSWER_BYTES = 50_000_000

RowVersion = Annotated[str, Field(max_length=1000)]


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", str_max_length=2**31 - 1)


class AnsweredVote(_Part):
    """The reviewer's last decision on one paper at one stage."""

    paper_ref: PaperRefText
    stage: Stage
    decision: Verdict
    reason: Reason = None
    decided_at: AwareDatetime
    """When the person decided, by their own clock. It must stay the same however often the file is saved."""


class AnsweredSignOff(_Part):
    """The reviewer's last word on one finding, with the arguments of `Review.sign_off`."""

    kind: KindName
    id: Limit
    version: RowVersion
    action: Annotated[SignOffAction, Choice]
    note: Name = None
    changes: dict[str, Any] | None = None
    decided_at: AwareDatetime


class AnswerFile(_Part):
    """One reviewer's answers for one review. The first five fields are those of `Review.packet_header`."""

    format: Literal["citeproof-answers"]
    format_version: Literal[1]
    review_id: Annotated[str, Field(max_length=40)]
    head_hash: Annotated[str, Field(max_length=64)]
    reviewer: Reviewer
    votes: list[AnsweredVote] = []
    sign_offs: list[AnsweredSignOff] = []


def is_answer_file(path: Path) -> bool:
    """Return whether a file says that it is an answer file. One that cannot be read does not."""
    try:
        return f'"{ANSWERS_FORMAT}"' in read_user_text(path, MAX_ANSWER_BYTES)
    except (OSError, ValueError):
        return False


def read_answer_file(path: Path) -> Answers:
    """Read an answer file, or refuse it."""
    try:
        text = read_user_text(path, MAX_ANSWER_BYTES)
    except OSError as error:
        raise UserError(
            "file_unavailable", f"{path.name} cannot be read ({error.strerror}). Check its name."
        ) from error
    except ValueError as error:
        raise _refusal(f"{path.name} is no answer file: {error}") from error
    return parse_answers(text)


def parse_answers(text: str) -> Answers:
    """Read the text of an answer file, or refuse it."""
    try:
        content = json.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        content = None
    if not isinstance(content, dict) or content.get("format") != ANSWERS_FORMAT:
        raise _refusal(
            "It is not an answer file, or not a whole one. Save it again from the packet. "
            "A search export needs --source, and another program's decisions need --reviewer."
        )
    version = content.get("format_version")
    if isinstance(version, int) and version > ANSWERS_VERSION:
        raise _refusal("A newer CiteProof wrote this packet. Upgrade CiteProof.")
    try:
        file = AnswerFile.model_validate(content)
    except ValidationError as error:
        raise _refusal(describe_invalid(error).message) from None
    _refuse_repeats("votes", [(vote.paper_ref, vote.stage) for vote in file.votes])
    _refuse_repeats("sign_offs", [(each.kind, each.id) for each in file.sign_offs])
    return _answers(file)


def _answers(file: AnswerFile) -> Answers:
    votes = []
    for vote in file.votes:
        decision = Decision(vote.paper_ref, vote.stage, vote.decision, vote.reason, file.reviewer)
        votes.append(Answer(decision, vote.decided_at))
    sign_offs = []
    for each in file.sign_offs:
        signing = Signing(each.kind, each.id, each.version, file.reviewer, each.action, each.note, each.changes or {})
        sign_offs.append(Answer(signing, each.decided_at))
    return Answers(file.review_id, file.head_hash, file.reviewer, votes, sign_offs)


def _refuse_repeats(name: str, subjects: Sequence[Hashable]) -> None:
    first_index: dict[Hashable, int] = {}
    for index, subject in enumerate(subjects):
        if first_index.setdefault(subject, index) != index:
            raise _refusal(f"{name}[{index}] is about the same as {name}[{first_index[subject]}]. Keep the later one.")


def _refusal(problem: str) -> UserError:
    return UserError("invalid_answers", f"{problem} Nothing was imported.")
