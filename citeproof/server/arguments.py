"""The kinds of argument that the review tools share.

A schema shows one type for each, because some model providers reject unions. Where an argument may also come in a
second form, its validator takes that too.
"""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema
from pydantic_core import PydanticCustomError

from citeproof.rules.paper_ref import PaperRef
from citeproof_shared.folding import normalize_name
from citeproof_shared.locator import SourceLocator

MAX_TEXT = 400_000


def _filled(text: str) -> str:
    if not text.strip():
        raise PydanticCustomError("blank", "Must not be blank")
    return text.strip()


def _choice(value: object) -> object:
    """`Full text` and `title/abstract` name the choices `full_text` and `title_abstract`."""
    return re.sub(r"[ /-]+", "_", value.strip().lower()) or None if isinstance(value, str) else value


def _as_text(value: object) -> object:
    return str(value) if isinstance(value, int | float) and not isinstance(value, bool) else value


def paper(text: str | None) -> PaperRef | None:
    return PaperRef.parse(text) if text else None


def shown_as(kind: str, **more: Any) -> WithJsonSchema:
    return WithJsonSchema({"type": kind, **more})


Filled = AfterValidator(_filled)
BlankIsNone = AfterValidator(lambda text: text if text and text.strip() else None)
Choice = BeforeValidator(_choice)
NumberAsText = BeforeValidator(_as_text)

Text = Annotated[str, Field(max_length=MAX_TEXT), Filled]
OptionalText = Annotated[str | None, Field(max_length=MAX_TEXT), BlankIsNone]
Draft = Annotated[str, Field(max_length=MAX_TEXT)]
Count = Annotated[int, Field(ge=0, le=10**12)]
Limit = Annotated[int, Field(ge=1, le=10**12)]
Year = Annotated[int, Field(ge=1800, le=3000)]

Reviewer = Annotated[str, Field(max_length=40), Filled, AfterValidator(normalize_name)]
OptionalReviewer = Annotated[
    str | None, Field(max_length=40), AfterValidator(lambda name: normalize_name(name) or None)
]
CountedReviewer = Annotated[OptionalReviewer, Field(description="Whose decisions count. Default: primary.")]

PaperRefText = Annotated[
    str, Field(max_length=4000, description="A DOI, pmid:<digits>, title:<title>|<year or nd> or record:<id>.")
]
PaperFilter = Annotated[str | None, Field(max_length=4000, description="Only this paper."), BlankIsNone]
Locator = Annotated[SourceLocator | None, Field(description="Exactly as the full-text server gave it.")]
SourceText = Annotated[OptionalText, Field(description="Used only if the library lacks the paper.")]
IsSupplement = Annotated[bool, Field(description="source_text is from a supplement.")]
