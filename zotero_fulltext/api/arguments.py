"""The arguments of `Library`'s methods. Their limits and descriptions become the tools' input schemas."""

from typing import Annotated, Literal

from pydantic import Field

from zotero_fulltext.sync.timeouts import LONGEST_SECONDS

MAX_CHARS = 12_000
MAX_OFFSET = 100_000

# Searching
Words = Annotated[str, Field(description="Plain words. There is no query syntax.")]
Filter = Annotated[str, Field(description="Whole words that this field must all hold.")]
Label = Annotated[str, Field(max_length=1000, description="Its whole name in Zotero.")]
Year = Annotated[int | None, Field(ge=1, le=9999, description="Inclusive. Leaves out papers without a year.")]
Section = Annotated[str, Field(description="Search only under this heading, such as methods or results.")]
Stemming = Annotated[bool, Field(description="Also match other forms of each English word.")]
Passages = Annotated[int, Field(ge=0, le=5, description="List so many of its best passages in each hit.")]
SimilarTo = Annotated[str, Field(max_length=64, description="An attachment or item key, in place of a query.")]
Detail = Literal["full", "brief"]
Limit = Annotated[int, Field(ge=1, le=20)]
Offset = Annotated[int, Field(ge=0, le=MAX_OFFSET)]

# Reading
AttachmentKey = Annotated[str, Field(pattern=r"^\s*[\w-]{1,64}\s*$")]
ChunkIndex = Annotated[int | None, Field(ge=0, le=100_000)]
Sha256 = Annotated[str | None, Field(pattern=r"^(?:[0-9a-fA-F]{64})?$", description="From the source_locator.")]
Region = Annotated[
    list[Annotated[float, Field(ge=0, le=1)]] | None,
    Field(min_length=4, max_length=4, description="Left, top, right and bottom, as fractions of the page."),
]

# Listing
ListLimit = Annotated[int, Field(ge=1, le=100)]

# Exporting
CitationKeys = Annotated[list[Annotated[str, Field(max_length=256, pattern=r"\S")]], Field(min_length=1, max_length=50)]
Translator = Literal["Better BibLaTeX", "Better BibTeX"]

# Converting
Count = Annotated[int | None, Field(ge=1)]
Seconds = Annotated[int | None, Field(ge=1, le=LONGEST_SECONDS)]
