"""The file in which a co-author's packet saves their decisions. `docs/formats.md` describes it."""

from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from citeproof.api.arguments import Choice, Limit, Name, PaperRefText, Reason, Reviewer, Stage, Verdict
from citeproof.kinds import KindName
from citeproof.model.people import SignOffAction

ANSWERS_FORMAT: Literal["citeproof-answers"] = "citeproof-answers"
ANSWERS_VERSION = 1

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
