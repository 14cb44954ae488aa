"""The objects that tools take in lists: records, decisions, arms, characteristics and judgements, or dicts for them."""

import math
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from citeproof.api.arguments import (
    MAX_TEXT,
    Choice,
    Consensus,
    Filled,
    NumberAsText,
    OptionalText,
    PaperRefText,
    Reason,
    Reviewer,
    Route,
    Stage,
    TypedNumber,
    Verdict,
    shown_as,
)
from citeproof.model.states import ArmRole
from citeproof.model.synthesis import GradeDomain, GradeJudgement, Upgrade
from citeproof.review.findings.characteristics import Characteristic
from citeproof.review.studies import PRIMARY
from citeproof.rules.dedup import Record
from citeproof.rules.entry import Arm

_NAME_PARTS = ("family", "lastName", "name", "literal", "given", "firstName")
"""CSL and Zotero give a name in some of these."""


def _author_names(value: object) -> list[object]:
    """Take all the names as one text, and a name in parts, too."""
    authors = value if isinstance(value, list) else [value]
    return [_author_name(author) for author in authors if author and not _is_missing(author)]


def _is_missing(value: object) -> bool:
    """Return whether a value is None, or the NaN that pandas has for an empty cell."""
    return value is None or (isinstance(value, float) and math.isnan(value))


def _author_name(author: object) -> object:
    if not isinstance(author, dict):
        return author
    return ", ".join(str(author[part]) for part in _NAME_PARTS if author.get(part))


Cell = Annotated[str, Field(max_length=MAX_TEXT), NumberAsText, shown_as("string")]


class CitedPaper(BaseModel):
    """Other fields are ignored."""

    title: Cell = ""
    authors: Annotated[list[Cell], BeforeValidator(_author_names)] = []
    first_author: Cell = ""
    year: Annotated[Cell, shown_as("integer")] = ""
    doi: Cell = ""

    @model_validator(mode="before")
    @classmethod
    def _normalize_fields(cls, fields: object) -> object:
        if not isinstance(fields, dict):
            return fields
        normalized = {}
        for name, value in fields.items():
            # A spreadsheet makes 12345678.0 of a PMID.
            is_whole_float = isinstance(value, float) and value.is_integer()
            if not _is_missing(value):
                normalized[str(name).lower()] = int(value) if is_whole_float else value
        return normalized

    def record(self) -> Record:
        """Return the record as deduplication and the matching of citations take it."""
        return Record(authors=tuple(self.authors), **self.model_dump(exclude={"id", "authors"}))


# A docstring of the classes below would go into the tool list, which has to stay small.
class ExportedRecord(CitedPaper):
    id: Annotated[int | Cell | None, shown_as("string")] = None
    pmid: Cell = ""
    journal: Cell = ""
    volume: Cell = ""
    issue: Cell = ""
    pages: Cell = ""
    abstract: Cell = ""


class _Item(BaseModel):
    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, fields: object) -> object:
        if not isinstance(fields, dict):
            return fields
        return {name: value for name, value in fields.items() if value is not None}


class DecisionItem(_Item):
    paper_ref: PaperRefText
    stage: Stage
    decision: Verdict
    reason: Reason = None
    reviewer: Reviewer = PRIMARY
    title: OptionalText = None
    source_kind: Route = None
    consensus: Consensus = False


_LARGEST = 10**12
_ArmCount = Annotated[Annotated[int, Field(le=_LARGEST)] | None, TypedNumber, shown_as("integer")]
_ArmNumber = Annotated[
    Annotated[float, Field(allow_inf_nan=False, ge=-_LARGEST, le=_LARGEST)] | None, TypedNumber, shown_as("number")
]
_Label = Annotated[str, Field(max_length=300), NumberAsText, Filled, shown_as("string")]


class ArmItem(_Item):
    name: _Label
    role: Annotated[ArmRole, Choice]
    n: _ArmCount = None
    events: _ArmCount = None
    percent: _ArmNumber = None
    mean: _ArmNumber = None
    sd: _ArmNumber = None
    se: _ArmNumber = None
    ci_lower: _ArmNumber = None
    ci_upper: _ArmNumber = None
    median: _ArmNumber = None
    q1: _ArmNumber = None
    q3: _ArmNumber = None
    min: _ArmNumber = None
    max: _ArmNumber = None

    def arm(self) -> Arm:
        """Return the arm as the checks take it."""
        return Arm(**self.model_dump())


class CharacteristicItem(_Item):
    field: _Label
    value: Annotated[str, Field(max_length=4000), NumberAsText, Filled, shown_as("string")]
    quote: Annotated[OptionalText, shown_as("string")] = None

    def characteristic(self) -> Characteristic:
        """Return the characteristic as it is recorded."""
        return Characteristic(self.field, self.value, self.quote)


class JudgementItem(_Item):
    domain: Annotated[Literal[GradeDomain, Upgrade], Choice]
    levels: Annotated[int, Field(description="0 none, 1 serious, 2 very serious.")]
    reason: Annotated[str, Field(max_length=4000), Filled, shown_as("string")]

    def judgement(self) -> GradeJudgement:
        """Return the judgement as it is checked."""
        return {"domain": self.domain, "levels": self.levels, "reason": self.reason}
