"""What the full-text server offers only when its flags ask for it."""

from dataclasses import dataclass
from importlib.util import find_spec

from citeproof_shared.errors import UserError

MARKER_SECONDS = 5400
"""The time that marker is allowed for one paper."""
USUAL_TOOL_SECONDS = 120
_RETRY_SECONDS = 3600
_SECONDS_BESIDE_MARKER = 600
"""What a reconversion may take beyond marker's own time."""


@dataclass(frozen=True)
class OptIns:
    """The optional tools that are enabled."""

    retry_timeout: bool = False
    reconvert: bool = False
    bibtex: bool = False
    bibtex_endpoint: str | None = None
    sync: bool = False

    def check(self) -> None:
        """Refuse an endpoint that is not allowed, and a tool whose package is missing."""
        if self.bibtex_endpoint is not None:
            from zotero_fulltext.live.bibtex import BetterBibtex

            BetterBibtex.at(self.bibtex_endpoint)
        if self.reconvert:
            require_marker()

    @property
    def flags(self) -> list[str]:
        """The server's arguments that enable these tools."""
        flags = []
        if self.retry_timeout:
            flags.append("--enable-retry-timeout")
        if self.reconvert:
            flags.append("--enable-reconvert")
        if self.bibtex:
            flags.append("--enable-bibtex")
        if self.sync:
            flags.append("--enable-sync")
        if self.bibtex and self.bibtex_endpoint:
            flags += ["--bibtex-endpoint", self.bibtex_endpoint]
        return flags

    @property
    def changes_index(self) -> bool:
        """Whether a tool writes to the index from within the server's process."""
        return self.retry_timeout or self.reconvert

    @property
    def longest_call_seconds(self) -> int:
        """How long a client must be willing to wait for a tool."""
        if self.reconvert:
            return MARKER_SECONDS + _SECONDS_BESIDE_MARKER
        if self.retry_timeout:
            return _RETRY_SECONDS
        return USUAL_TOOL_SECONDS


def has_marker() -> bool:
    """Return whether marker-pdf is installed, without loading it."""
    return find_spec("marker") is not None


def require_marker() -> None:
    """Refuse to go on without marker-pdf."""
    if not has_marker():
        raise UserError(
            "marker_dependency_missing",
            'marker-pdf is not installed. In the clone, run `pip install ".[marker]"` with CiteProof\'s Python.',
        )
