"""The optional tools that skip or retry a PDF whose conversion ran out of time. The signatures are the contract."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from citeproof_shared.errors import UserError
from citeproof_shared.mcp_base import StrictServer
from zotero_fulltext.api.arguments import AttachmentKey, Seconds
from zotero_fulltext.api.replies import Provenance
from zotero_fulltext.config import config_of_index
from zotero_fulltext.index.generation import current_generation
from zotero_fulltext.server.cooldown import Cooldown
from zotero_fulltext.sync import timeouts

_SECONDS_BETWEEN_RETRIES = 60
_CODES_WITHOUT_PATHS = ("timeout_candidate_not_found", "retry_failed", "attachment_not_found")
"""The messages of these errors name no local path. That of any other may."""


class TimeoutResolution(timeouts.Resolution):
    """What a skip or a retry did, and where the paper's text now comes from."""

    provenance: Provenance | None


def offer_actions(server: StrictServer, root: Path, config_file: Path | None) -> None:
    """Add `skip_timeout_extraction` and `retry_timeout_extraction` to a server."""
    cooldown = Cooldown(_SECONDS_BETWEEN_RETRIES, "timeout_retry_rate_limited")

    @server.offer(read_only=False)
    def skip_timeout_extraction(
        attachment_key: AttachmentKey,
        reason: Annotated[str, Field(max_length=500, pattern=r"\S")],
        confirm: Literal["skip_timeout"],
    ) -> TimeoutResolution:
        """Stop trying to convert a timeout candidate; it keeps the text that it has. Ask the user first."""
        with _hiding_paths("skip_failed"):
            resolution = timeouts.skip(root, attachment_key.strip(), reason)
        return _with_provenance(root, resolution)

    @server.offer(read_only=False, is_slow=True)
    def retry_timeout_extraction(
        attachment_key: AttachmentKey,
        confirm: Literal["retry_timeout"],
        timeout_seconds: Seconds = None,
        multiplier: Annotated[float | None, Field(ge=1, le=1000, description="Of the time that was allowed.")] = None,
    ) -> TimeoutResolution:
        """Convert a timeout candidate again with more time. It blocks until done. Ask the user first."""
        key = attachment_key.strip()
        seconds = timeouts.retry_seconds(root, key, timeout_seconds, multiplier)
        with cooldown.turn(), _hiding_paths("retry_failed"):
            resolution = timeouts.retry(config_of_index(root, config_file), key, seconds)
        return _with_provenance(root, resolution)


@contextmanager
def _hiding_paths(code: str) -> Iterator[None]:
    """Replace an error whose message may name a local path by one with this code."""
    try:
        yield
    except UserError as error:
        if error.code in _CODES_WITHOUT_PATHS:
            raise
        remedy = "Try later" if error.code == "already_running" else "`zotero-fulltext retry-timeout` says more"
        raise UserError(code, f"Nothing was changed ({error.code}). {remedy}.") from error


def _with_provenance(root: Path, resolution: timeouts.Resolution) -> TimeoutResolution:
    with current_generation(root) as generation:
        papers = generation.papers("attachment_key", resolution.attachment_key)
        provenance = Provenance.of(generation.document(papers[0])) if papers else None
    return TimeoutResolution(**resolution.model_dump(), provenance=provenance)
