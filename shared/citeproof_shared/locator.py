"""The handle on a passage that the full-text server gives out and the review server takes in."""

from pydantic import BaseModel, ConfigDict


class SourceLocator(BaseModel):
    """Names a passage and, by its hashes, the exact text that it held. Offsets count characters of the Markdown."""

    model_config = ConfigDict(extra="forbid", frozen=True, json_schema_serialization_defaults_required=True)

    attachment_key: str
    content_sha256: str | None = None
    chunk_sha256: str | None = None
    chunk_index: int | None = None
    char_start: int | None = None
    char_end: int | None = None
    truncated: bool = False
    stored_chunk_char_start: int | None = None
    stored_chunk_char_end: int | None = None
