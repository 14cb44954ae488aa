"""What the full-text server offers only when its flags ask for it."""

from dataclasses import dataclass
from importlib.util import find_spec

from citeproof_shared.errors import UserError

MARKER_SECONDS = 5400
USUAL_TOOL_SECONDS, _RETRY_SECONDS = 120, 3600


@dataclass(frozen=True)
class OptIns:
    retry_timeout: bool = False
    reconvert: bool = False
    bibtex: bool = False
    bibtex_endpoint: str | None = None
    sync: bool = False

    def check(self) -> None:
        if self.bibtex_endpoint is not None:
            from zotero_fulltext.live.bibtex import BetterBibtex

            BetterBibtex.at(self.bibtex_endpoint)
        if self.reconvert:
            require_marker()

    @property
    def flags(self) -> list[str]:
        switches = [f"--enable-{name.replace('_', '-')}" for name, value in vars(self).items() if value is True]
        return switches + (["--bibtex-endpoint", self.bibtex_endpoint] if self.bibtex and self.bibtex_endpoint else [])

    @property
    def changes_index(self) -> bool:
        return self.retry_timeout or self.reconvert

    @property
    def longest_call_seconds(self) -> int:
        return MARKER_SECONDS + 600 if self.reconvert else _RETRY_SECONDS if self.retry_timeout else USUAL_TOOL_SECONDS


def has_marker() -> bool:
    return find_spec("marker") is not None


def require_marker() -> None:
    if not has_marker():
        raise UserError(
            "marker_dependency_missing",
            'marker-pdf is not installed. In the clone, run `pip install ".[marker]"` with CiteProof\'s Python.',
        )
