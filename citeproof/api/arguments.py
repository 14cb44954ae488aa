"""The kinds of argument that the review tools take.

A schema shows one type for each, because some model providers reject unions. Where an argument may also come in a
second form, its validator takes that too.
"""

import json
import os
import re
from contextlib import suppress
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    FiniteFloat,
    ValidatorFunctionWrapHandler,
    WithJsonSchema,
    WrapValidator,
)
from pydantic_core import PydanticCustomError

from citeproof.model import states
from citeproof.review.protocol import entries
from citeproof.rules.paper_ref import PaperRef
from citeproof_shared.folding import normalize_name
from citeproof_shared.locator import SourceLocator

MAX_TEXT = 400_000


def paper(text: str | None) -> PaperRef | None:
    """Parse a paper's reference, if one is given."""
    return PaperRef.parse(text) if text else None


def shown_as(kind: str, **more: Any) -> WithJsonSchema:
    """Give an argument this type in the tool's schema, whatever else its validator takes."""
    return WithJsonSchema({"type": kind, **more})


def _filled(text: str) -> str:
    if not text.strip():
        raise PydanticCustomError("blank", "Must not be blank")
    return text.strip()


def _none_if_blank(text: str | None) -> str | None:
    return text if text and text.strip() else None


def _choice(value: object) -> object:
    """Let `Full text` and `title/abstract` name the choices `full_text` and `title_abstract`."""
    if not isinstance(value, str):
        return value
    return re.sub(r"[ /-]+", "_", value.strip().lower()) or None


def _number_as_text(value: object) -> object:
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return str(value) if is_number else value


def _path_as_text(value: object) -> object:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _lines_as_text(value: object) -> object:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "\n".join(value)
    return value


def _text_as_list(value: object) -> object:
    return entries(value) if isinstance(value, str) else value


def _one_as_list(value: object) -> object:
    """Take a list that was sent as JSON text, and one item without a list around it."""
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            parsed = json.loads(value)
            value = parsed if isinstance(parsed, list | dict) else value
    if value == "":
        return []
    return [value] if isinstance(value, str | dict) else value


def _typed_number(value: object) -> object:
    """Take a number that was sent as text with a true minus or a percent sign. An empty text is no number."""
    if isinstance(value, bool):
        raise PydanticCustomError("number", "Must be a number, not true or false")
    if not isinstance(value, str):
        return value
    return value.replace("−", "-").strip().removesuffix("%").strip() or None


def _without_comparison(value: object) -> object:
    """Take `p < 0.001` for 0.001. The quote shows that it is a bound."""
    return _typed_number(value.lstrip("pP =<>≤≥") if isinstance(value, str) else value)


def _optional_name(name: str | None) -> str | None:
    return normalize_name(name) or None


def _allow_empty(value: object, validate: ValidatorFunctionWrapHandler) -> object:
    return value if value == "" else validate(value)


Filled = AfterValidator(_filled)
BlankIsNone = AfterValidator(_none_if_blank)
Choice = BeforeValidator(_choice)
NumberAsText = BeforeValidator(_number_as_text)
OneAsList = BeforeValidator(_one_as_list)
TypedNumber = BeforeValidator(_typed_number)
Clearable = WrapValidator(_allow_empty)
"""An empty text is let through, and clears the field."""

Text = Annotated[str, Field(max_length=MAX_TEXT), Filled]
OptionalText = Annotated[str | None, Field(max_length=MAX_TEXT), BlankIsNone]
Draft = Annotated[str, Field(max_length=MAX_TEXT)]
Name = Annotated[str | None, Field(max_length=4000), BlankIsNone]
FileName = Annotated[Name, BeforeValidator(_path_as_text)]
Count = Annotated[int, Field(ge=0, le=10**12)]
Limit = Annotated[int, Field(ge=1, le=10**12)]
Year = Annotated[int, Field(ge=1800, le=3000)]
Number = FiniteFloat | None
PValue = Annotated[Number, BeforeValidator(_without_comparison)]
Region = Annotated[
    list[Annotated[float, Field(ge=0, le=1)]] | None,
    Field(min_length=4, max_length=4, description="Left, top, right, bottom, as fractions of the page."),
    OneAsList,
]

# It is not `str | None`: with a validator on that, the MCP SDK would take the text "[1]" for JSON.
Prose = Annotated[Draft, BeforeValidator(_lines_as_text)]
Entries = Annotated[list[Draft] | None, Field(max_length=1000), BeforeValidator(_text_as_list)]

SearchSource = Annotated[str, Field(max_length=500), Filled]
OptionalSourceKind = Annotated[states.SourceKind | None, Choice]
RecordRef = Annotated[str, Field(max_length=4000, description="record:<id>"), NumberAsText]

Reviewer = Annotated[str, Field(max_length=40), Filled, AfterValidator(normalize_name)]
OptionalReviewer = Annotated[str | None, Field(max_length=40), AfterValidator(_optional_name)]
CountedReviewer = Annotated[OptionalReviewer, Field(description="Whose decisions count. Default: primary.")]

Stage = Annotated[states.Stage, Choice]
Verdict = Annotated[states.Verdict, Choice]
Reason = Annotated[str | None, Field(max_length=300, description="Required to exclude. Reuse wordings."), BlankIsNone]
Consensus = Annotated[bool, Field(description="Under primary: the agreed outcome, not a vote.")]
Route = Annotated[OptionalSourceKind, Field(description="other: may start at full_text.")]

PaperRefText = Annotated[
    str, Field(max_length=4000, description="A DOI, pmid:<digits>, title:<title>|<year or nd> or record:<id>.")
]
PaperFilter = Annotated[str | None, Field(max_length=4000), BlankIsNone]
Locator = Annotated[SourceLocator | None, Field(description="Exactly as the full-text server gave it.")]
SourceText = Annotated[OptionalText, Field(description="Used only if the library lacks the paper.")]
IsSupplement = bool
